package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daftui/daftui/planner/syntax"
)

// Subquery is a query inside a statement, CTEs included.
type Subquery struct {
	// Name is that of a CTE, or the alias of a subquery in FROM. Other subqueries have none.
	Name string
	// Start and End enclose the subquery in the statement's text.
	Start, End int

	statement *Statement
	// node is a *syntax.CTE or a *syntax.Query.
	node syntax.Node
	// scopes are the WITH clauses around the subquery, from the outermost.
	scopes []withScope
}

// withScope has those CTEs of one WITH clause that a subquery can read.
type withScope struct {
	ctes      []*syntax.CTE
	recursive bool
}

// Subqueries lists the statement's CTEs and subqueries in the order of their starts.
func (s *Statement) Subqueries() []Subquery {
	subqueries := s.subqueriesIn(s.Query, nil, nil)
	slices.SortStableFunc(subqueries, func(a, b Subquery) int { return cmp.Compare(a.Start, b.Start) })
	return subqueries
}

func (s *Statement) subqueriesIn(query *syntax.Query, outer []withScope, subqueries []Subquery) []Subquery {
	seeing := func(count int) []withScope {
		if count == 0 {
			return outer
		}
		return append(slices.Clip(outer), withScope{query.With[:count], query.Recursive})
	}
	for i, cte := range query.With {
		subqueries = append(subqueries, Subquery{cte.Name, cte.Start, cte.End, s, cte, seeing(i + 1)})
		subqueries = s.subqueriesIn(cte.Query, seeing(i), subqueries)
	}
	scopes := seeing(len(query.With))
	add := func(name string, inner *syntax.Query) {
		subqueries = append(subqueries, Subquery{name, inner.Start, inner.End, s, inner, scopes})
		subqueries = s.subqueriesIn(inner, scopes, subqueries)
	}
	syntax.Walk(query, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CTE:
		case *syntax.DerivedTable:
			add(n.Alias.Name, n.Query)
		case *syntax.SetOperation:
			subqueries = s.subqueriesIn(n.Right, scopes, s.subqueriesIn(n.Left, scopes, subqueries))
		case *syntax.Query:
			if n == query {
				return true
			}
			add("", n)
		default:
			return true
		}
		return false
	})
	return subqueries
}

// SQL is a query that gives the subquery's rows. It has the CTEs that the subquery needs, and no others.
// Each WITH clause stays a clause of its own, so that an inner name still hides an outer one.
func (q Subquery) SQL() string {
	needed := map[string]bool{}
	need := func(node syntax.Node) {
		syntax.Walk(node, func(n syntax.Node) bool {
			if table, isTable := n.(*syntax.NamedTable); isTable && table.Schema == "" {
				needed[strings.ToLower(table.Name)] = true
			}
			return true
		})
	}
	var sql string
	var hasWith bool
	if query, isQuery := q.node.(*syntax.Query); isQuery {
		sql, hasWith = q.statement.numbered(query), len(query.With) > 0
		need(query)
	} else {
		sql, needed[strings.ToLower(q.Name)] = `SELECT * FROM "`+strings.ReplaceAll(q.Name, `"`, `""`)+`"`, true
	}
	for _, scope := range slices.Backward(q.scopes) {
		var definitions []string
		for _, cte := range slices.Backward(scope.ctes) {
			if name := strings.ToLower(cte.Name); needed[name] {
				delete(needed, name)
				need(cte.Query)
				definitions = append(definitions, q.statement.numbered(cte))
			}
		}
		if len(definitions) == 0 {
			continue
		}
		if hasWith {
			sql = "SELECT * FROM (" + sql + ") AS subquery"
		}
		with := "WITH "
		if scope.recursive {
			with = "WITH RECURSIVE "
		}
		slices.Reverse(definitions)
		sql, hasWith = with+strings.Join(definitions, ",\n")+"\n"+sql, true
	}
	return sql
}

// numbered is a node's text, in which each ? has the number that it has in the whole statement.
func (s *Statement) numbered(node syntax.Node) string {
	var marks []*syntax.Parameter
	syntax.Walk(node, func(n syntax.Node) bool {
		if mark, isMark := n.(*syntax.Parameter); isMark && s.Text(mark.Place) == "?" {
			marks = append(marks, mark)
		}
		return true
	})
	slices.SortFunc(marks, func(a, b *syntax.Parameter) int { return cmp.Compare(a.End, b.End) })
	var text strings.Builder
	at := node.Span().Start
	for _, mark := range marks {
		if mark.End > at {
			text.WriteString(s.source.sql[at:mark.End] + mark.Name)
			at = mark.End
		}
	}
	return text.String() + s.source.sql[at:node.Span().End]
}
