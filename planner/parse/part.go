package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daftui/daftui/planner/syntax"
)

// Part is a CTE or a subquery of a statement.
type Part struct {
	// Name is that of a CTE, or the alias of a subquery in FROM. Other subqueries have none.
	Name string
	// Start and End enclose the part in the statement's text.
	Start, End int

	statement *Statement
	// node is a *syntax.CTE or a *syntax.Query.
	node syntax.Node
	// scopes are the WITH clauses around the part, from the outermost.
	scopes []withScope
}

// withScope has those CTEs of one WITH clause that a part can read.
type withScope struct {
	ctes      []*syntax.CTE
	recursive bool
}

// Parts lists the statement's CTEs and subqueries in the order of their starts.
func (s *Statement) Parts() []Part {
	parts := s.partsIn(s.Query, nil, nil)
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(a.Start, b.Start) })
	return parts
}

func (s *Statement) partsIn(query *syntax.Query, outer []withScope, parts []Part) []Part {
	seeing := func(count int) []withScope {
		if count == 0 {
			return outer
		}
		return append(slices.Clip(outer), withScope{query.With[:count], query.Recursive})
	}
	for i, cte := range query.With {
		parts = append(parts, Part{cte.Name, cte.Start, cte.End, s, cte, seeing(i + 1)})
		parts = s.partsIn(cte.Query, seeing(i), parts)
	}
	scopes := seeing(len(query.With))
	add := func(name string, inner *syntax.Query) {
		parts = s.partsIn(inner, scopes, append(parts, Part{name, inner.Start, inner.End, s, inner, scopes}))
	}
	syntax.Walk(query, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CTE:
		case *syntax.DerivedTable:
			add(n.Alias.Name, n.Query)
		case *syntax.SetOperation:
			parts = s.partsIn(n.Right, scopes, s.partsIn(n.Left, scopes, parts))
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
	return parts
}

// SQL is a query that gives the part's rows. It has the CTEs that the part needs, and no others.
// Each WITH clause stays a clause of its own, so that an inner name still hides an outer one.
func (p Part) SQL() string {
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
	if query, isQuery := p.node.(*syntax.Query); isQuery {
		sql, hasWith = p.statement.numbered(query), len(query.With) > 0
		need(query)
	} else {
		sql, needed[strings.ToLower(p.Name)] = `SELECT * FROM "`+strings.ReplaceAll(p.Name, `"`, `""`)+`"`, true
	}
	for _, scope := range slices.Backward(p.scopes) {
		var definitions []string
		for _, cte := range slices.Backward(scope.ctes) {
			if name := strings.ToLower(cte.Name); needed[name] {
				delete(needed, name)
				need(cte.Query)
				definitions = append(definitions, p.statement.numbered(cte))
			}
		}
		if len(definitions) == 0 {
			continue
		}
		if hasWith {
			sql = "SELECT * FROM (" + sql + ") AS part"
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
