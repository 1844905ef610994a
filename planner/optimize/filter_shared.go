package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

var filterShared = Rule{
	Name:        "filter_shared",
	Description: "Compute only those rows of a WITH query that one of its readers wants.",
	// A reader may lie in a later WITH query, which is below this one and so is filtered first.
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		with, ok := node.(*logical.With)
		if !ok {
			return node
		}
		wanted := o.wantedOf(with)
		if len(wanted) == 0 || len(wanted) < references(with.Body, with.ID) {
			return node
		}
		// One condition for each column can go down alone, where the whole OR cannot.
		var terms []*expr.Expr
		for _, column := range with.Definition.Columns() {
			if term := impliedOn(logical.ColumnSet(nil).With(column.ID), wanted); term != nil {
				terms = append(terms, term.Conjuncts()...)
			}
		}
		return withChildren(with, o.push(with.Definition, terms), with.Body)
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
			sources := definitions(rename(with.Definition, ref.Sources, ref.Output).(*logical.Project))
			terms := slices.DeleteFunc(slices.Clone(above.Predicate.Conjuncts()), func(term *expr.Expr) bool { return !o.movable(term) })
			wanted = append(wanted, substituted(terms, sources))
		}
	})
	return wanted
}
