package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// maxImpliedTerms bounds the conditions that a CTE takes from its readers, or a scan from the tables
// that it is joined with. Without it, each link of a chain would get those of all the others.
const maxImpliedTerms = 16

// maxImpliedNodes bounds the size of each condition that a CTE takes from a reader.
const maxImpliedNodes = 200

// filterShared filters a CTE that has several readers by the OR of their conditions.
//
//	WITH c AS (SELECT … FROM t)                     WITH c AS (SELECT … FROM t WHERE y IN (1, 2))
//	… c WHERE y = 1 … c WHERE y = 2          →      … c WHERE y = 1 … c WHERE y = 2
//
// A row that fails every reader's condition reaches no result. The readers keep their own
// conditions, so any weaker condition is right too, and one that grows too large is left out.
// A CTE that is declared AS MATERIALIZED is computed as it is written.
var filterShared = Rule{
	Name:        "filter_shared",
	Description: "Compute only those rows of a CTE that one of its readers wants.",
	// A reader may lie in a later CTE, which is below this one and so is filtered first.
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		with, ok := node.(*logical.With)
		if !ok || with.Materialized {
			return node
		}
		wanted := o.wantedOf(with)
		if len(wanted) == 0 || len(wanted) < references(with.Body, with.ID) {
			return node
		}
		// One condition for each column can go down alone, where the whole OR cannot.
		terms := newTermSet()
		for _, column := range with.Definition.Columns() {
			implied := impliedOn(logical.ColumnSet(nil).With(column.ID), wanted)
			if implied == nil {
				continue
			}
			for _, term := range o.factor(implied).Conjuncts() {
				if nodesIn(term) <= maxImpliedNodes && len(terms.list) < maxImpliedTerms {
					terms.add(term)
				}
			}
		}
		return withChildren(with, o.push(with.Definition, terms.list), with.Body)
	}),
}

// wantedOf gives the conditions of each reader that has some, over the definition's columns.
func (o *Optimizer) wantedOf(with *logical.With) (wanted [][]*expr.Expr) {
	logical.Visit(with.Body, func(node logical.Node) {
		above, ok := node.(*logical.Filter)
		if !ok {
			return
		}
		if ref, ok := above.Input.(*logical.SharedRef); ok && ref.ID == with.ID {
			sources := renamings(with.Definition, ref.Sources, ref.Output)
			wanted = append(wanted, substituted(only(above.Predicate.Conjuncts(), o.movable), sources))
		}
	})
	return wanted
}
