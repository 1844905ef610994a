package parse

import (
	"cmp"
	"maps"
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
	// seesRows says that it stands in an expression, and so may use the columns of the query around it.
	seesRows bool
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
	end := 0
	for i, q := range subqueries {
		if q.seesRows {
			end = max(end, q.End)
		}
		subqueries[i].seesRows = q.Start < end
	}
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
		subqueries = append(subqueries, Subquery{cte.Name, cte.Start, cte.End, s, cte, seeing(i + 1), false})
		subqueries = s.subqueriesIn(cte.Query, seeing(i), subqueries)
	}
	scopes := seeing(len(query.With))
	add := func(name string, inner *syntax.Query, seesRows bool) {
		subqueries = append(subqueries, Subquery{name, inner.Start, inner.End, s, inner, scopes, seesRows})
		subqueries = s.subqueriesIn(inner, scopes, subqueries)
	}
	syntax.Walk(query, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CTE:
		case *syntax.DerivedTable:
			add(n.Alias.Name, n.Query, n.Lateral)
		case *syntax.Describe:
			subqueries = s.subqueriesIn(n.Query, scopes, subqueries)
		case *syntax.Summarize:
			subqueries = s.subqueriesIn(n.Query, scopes, subqueries)
		case *syntax.SetOperation:
			subqueries = s.subqueriesIn(n.Right, scopes, s.subqueriesIn(n.Left, scopes, subqueries))
		case *syntax.Query:
			if n == query {
				return true
			}
			add("", n, true)
		default:
			return true
		}
		return false
	})
	return subqueries
}

// SQL is a query that gives the subquery's rows. It has the CTEs that the subquery needs, and no others.
// Each WITH clause stays a clause of its own, so that an inner name still hides an outer one.
// isColumn tells whether any table has a column of a name.
func (q Subquery) SQL(isColumn func(name string) bool) string {
	staysName := func(string) bool { return false }
	if q.seesRows {
		aliases := q.statement.aliases()
		staysName = func(name string) bool { return aliases[strings.ToLower(name)] || isColumn(name) }
	}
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
		sql, hasWith = q.statement.lifted(query, staysName), len(query.With) > 0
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
				definitions = append(definitions, q.statement.lifted(cte, staysName))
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

// aliases are the names, in lower case, that the statement gives to columns.
func (s *Statement) aliases() map[string]bool {
	aliases := map[string]bool{}
	syntax.Walk(s.Query, func(node syntax.Node) bool {
		var names []string
		switch n := node.(type) {
		case *syntax.Item:
			names = []string{n.Alias}
		case *syntax.CTE:
			names = n.Columns
		}
		for _, name := range names {
			aliases[strings.ToLower(name)] = true
		}
		return true
	})
	return aliases
}

// lifted is a node's text, spelt so that it means the same outside the statement. Each ? gets the number that it has
// in the whole. SQLite takes a "name" that it cannot resolve for a string, which would hide that a subquery is
// correlated, so one that must stay a name is put in backticks.
func (s *Statement) lifted(node syntax.Node, staysName func(string) bool) string {
	spellings := map[syntax.Place]string{}
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Parameter:
			if s.Text(n.Place) == "?" {
				spellings[n.Place] = "?" + n.Name
			}
		case *syntax.ColumnRef:
			if len(n.Qualifier) == 0 && strings.HasPrefix(s.Text(n.Place), `"`) && staysName(n.Name) {
				spellings[n.Place] = "`" + strings.ReplaceAll(n.Name, "`", "``") + "`"
			}
		}
		return true
	})
	var text strings.Builder
	at, byStart := node.Span().Start, func(a, b syntax.Place) int { return cmp.Compare(a.Start, b.Start) }
	for _, place := range slices.SortedFunc(maps.Keys(spellings), byStart) {
		text.WriteString(s.source.sql[at:place.Start] + spellings[place])
		at = place.End
	}
	return text.String() + s.source.sql[at:node.Span().End]
}
