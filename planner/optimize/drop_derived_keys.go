package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// dropDerivedKeys takes a key out of a grouping if it is a function of other keys.
//
//	GROUP BY ip, ip - 1      →      GROUP BY ip, and then ip - 1 for each group
//
// Rows that agree on the other keys agree on this one too, so it splits no group.
var dropDerivedKeys = Rule{
	Name:        "drop_derived_keys",
	Description: "Compute a key that follows from other keys once for each group, instead of grouping by it.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if !ok {
			return node
		}
		project, ok := n.Input.(*logical.Project)
		if !ok {
			return node
		}
		defined := project.Definitions()
		// Floats and intervals can be equal and yet be told apart, as 0 and -0 are.
		isPlainKey := func(id expr.ColumnID) bool {
			at := expr.Position(n.Keys, id)
			return at >= 0 && defined[id] == nil && !n.Keys[at].Type.IsFloat() && n.Keys[at].Type != types.Interval
		}
		var kept, derived []expr.Column
		for _, key := range n.Keys {
			if e := defined[key.ID]; e != nil && !e.Volatile() && all(e.Columns(), isPlainKey) {
				derived = append(derived, key)
			} else {
				kept = append(kept, key)
			}
		}
		// Without any key there would be a group even of no rows.
		if len(derived) == 0 || len(kept) == 0 {
			return node
		}
		grouped := &logical.Aggregate{Input: project, Keys: kept, Calls: slices.Clone(n.Calls), Origin: n.Origin}
		computed := &logical.Project{
			Input: grouped, Output: n.Columns(), Exprs: expr.Refs(n.Columns()), Origin: project.Origin,
		}
		for _, key := range derived {
			computed.Exprs[expr.Position(computed.Output, key.ID)] = defined[key.ID]
		}
		return computed
	}),
}
