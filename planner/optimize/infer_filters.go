package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// inferFilters carries a comparison with a constant across a join's equality.
//
//	a JOIN b ON a.k = b.k WHERE a.k < 10      →      … and the scan of b gets b.k < 10
//
// A row of b that fails the comparison equals no row of a. It can be dropped unless the join keeps
// unmatched rows of b, or is a null-aware IN, where a NULL in b changes the answer.
var inferFilters = Rule{
	Name:        "infer_filters",
	Description: "Apply a condition on a join key to the tables on the other side too.",
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		inferred := map[logical.Node]*termSet{}
		carry := func(from logical.Node, source expr.Column, to logical.Node, target expr.Column) {
			bounds := boundsOn(from, source.ID)
			if len(bounds) == 0 {
				return
			}
			estimate.Descend(to, target.ID, func(leaf logical.Node, id expr.ColumnID) {
				if inferred[leaf] == nil {
					inferred[leaf] = newTermSet()
				}
				key := expr.Ref(logical.ColumnsByID(leaf, []expr.ColumnID{id})[0])
				for _, bound := range bounds {
					if len(inferred[leaf].list) >= maxImpliedTerms {
						break
					}
					term := *bound
					term.Args = append([]*expr.Expr{key}, bound.Args[1:]...)
					inferred[leaf].add(&term)
				}
			})
		}
		logical.Visit(root, func(node logical.Node) {
			n, ok := node.(*logical.Join)
			if !ok || n.Kind == logical.Full || n.NullAware || o.cancelled() {
				return
			}
			keys, _ := n.HashKeys()
			for _, key := range keys {
				carry(n.Left, key.Left, n.Right, key.Right)
				if n.Kind == logical.Inner || n.Kind == logical.Semi {
					carry(n.Right, key.Right, n.Left, key.Left)
				}
			}
		})
		return logical.Transform(root, func(node logical.Node) logical.Node {
			if scan, ok := node.(*logical.Scan); ok && inferred[node] != nil {
				return withFilters(scan, inferred[node].list)
			}
			return node
		})
	},
}

// boundsOn lists comparisons with constants that every value of a column
// passes. Each has as its first operand some column that is equal to it.
func boundsOn(node logical.Node, column expr.ColumnID) []*expr.Expr {
	among := func(terms []*expr.Expr) []*expr.Expr {
		return only(terms, func(term *expr.Expr) bool {
			bound := term.Op == expr.OpIn || isComparison(term) && isConst(term.Args[1])
			return bound && term.Args[0].Op == expr.OpColumn && term.Args[0].Column == column
		})
	}
	switch n := node.(type) {
	case *logical.Scan:
		return among(n.Filters)
	case *logical.Filter:
		return append(among(n.Predicate.Conjuncts()), boundsOn(n.Input, column)...)
	case *logical.Sort, *logical.Limit, *logical.Unnest:
		return boundsOn(node.Children()[0], column)
	case *logical.Project:
		if source, copied := n.SourceOf(column); copied {
			return boundsOn(n.Input, source)
		}
	case *logical.Aggregate:
		if expr.Position(n.Keys, column) >= 0 {
			return boundsOn(n.Input, column)
		}
	case *logical.Join:
		return boundsThroughJoin(n, column)
	}
	return nil
}

func boundsThroughJoin(n *logical.Join, column expr.ColumnID) []*expr.Expr {
	onLeft := !logical.Gives(n.Right, column) && column != n.Mark.ID
	if n.Kind == logical.Full || !onLeft && n.Kind != logical.Inner {
		return nil
	}
	near, far := n.Left, n.Right
	if !onLeft {
		near, far = far, near
	}
	bounds := boundsOn(near, column)
	if len(bounds) >= maxImpliedTerms {
		return bounds
	}
	if n.Kind == logical.Inner || n.Kind == logical.Semi {
		keys, _ := n.HashKeys()
		for _, key := range keys {
			if key.Left.ID == column {
				return append(bounds, boundsOn(far, key.Right.ID)...)
			} else if key.Right.ID == column {
				return append(bounds, boundsOn(far, key.Left.ID)...)
			}
		}
	}
	return bounds
}
