package bind

import (
	"strings"

	"github.com/daftui/daftui/planner/syntax"
)

// usedNames gives a test for the names of the columns that a query may read, from whichever table.
// It is nil if the query can reach a column without naming it: by *, by NATURAL or by a list of new names.
func usedNames(query *syntax.Query) func(name string) bool {
	used, all := map[string]bool{}, false
	syntax.Walk(query, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ColumnRef:
			used[strings.ToLower(n.Name)] = true
			for _, name := range n.Qualifier { // In s.a, the column may be s.
				used[strings.ToLower(name)] = true
			}
		case *syntax.Star, *syntax.Pivot, *syntax.Unpivot:
			all = true
		case *syntax.NamedTable:
			all = all || len(n.Alias.Columns) > 0
		case *syntax.TableFunction:
			all = all || len(n.Alias.Columns) > 0
		case *syntax.Join:
			all = all || n.Natural || len(n.Alias.Columns) > 0
			for _, name := range n.Using {
				used[strings.ToLower(name)] = true
			}
		}
		return !all
	})
	if all {
		return nil
	}
	return func(name string) bool { return used[strings.ToLower(name)] }
}
