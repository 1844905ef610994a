package bind

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// keyedTable has fields that each identify a row.
type keyedTable interface{ KeyFields() []int }

func (b *binder) noteKeys(scan *logical.Scan) {
	keyed, ok := scan.Table.(keyedTable)
	if !ok {
		return
	}
	for _, field := range keyed.KeyFields() {
		b.rowOfKey[scan.Read[field].ID] = expr.IDs(scan.Read)
	}
}

// determinedBy finds the columns that have one value in each group because the groups
// fix a key of their table: as a key of their own, or through the equalities of joins.
func (b *binder) determinedBy(g *groups, input logical.Node) map[expr.ColumnID]bool {
	if len(b.rowOfKey) == 0 || len(g.sets) != 1 || len(g.keys.Exprs) == 0 {
		return nil
	}
	fixes, fixed, determined := b.equalities(input), map[expr.ColumnID]bool{}, map[expr.ColumnID]bool{}
	waiting := build.Map(g.keys.Exprs, b.comparedColumn)
	for ; len(waiting) > 0; waiting = waiting[1:] {
		if column := waiting[0]; !fixed[column] {
			fixed[column], waiting = true, append(append(waiting, fixes[column]...), b.rowOfKey[column]...)
			for _, other := range b.rowOfKey[column] {
				determined[other] = true
			}
		}
	}
	return determined
}

// comparedColumn gives the column that an expression is, as the column's own collation compares it, or else 0.
func (b *binder) comparedColumn(e *expr.Expr) expr.ColumnID {
	collation := ""
	if e.Op == expr.OpCall && e.Func.Collation != "" {
		e, collation = e.Args[0], e.Func.Collation
	}
	if e.Type == types.Text && b.typer.Declared(expr.Column{ID: e.Column}).Collation != collation {
		return 0
	}
	return e.Column
}

// equalities lists, for each column, those whose value follows from its own in every row of a plan.
func (b *binder) equalities(plan logical.Node) map[expr.ColumnID][]expr.ColumnID {
	fixes := map[expr.ColumnID][]expr.ColumnID{}
	add := func(term *expr.Expr, follows func(from, to expr.ColumnID) bool) {
		if term.Op != expr.OpEq || b.comparedColumn(term.Args[0]) == 0 || b.comparedColumn(term.Args[1]) == 0 {
			return
		}
		for side, arg := range term.Args {
			if from, to := b.comparedColumn(arg), b.comparedColumn(term.Args[1-side]); follows(from, to) {
				fixes[from] = append(fixes[from], to)
			}
		}
	}
	logical.Visit(plan, func(node logical.Node) {
		var holds *expr.Expr
		switch n := node.(type) {
		case *logical.Filter:
			holds = n.Predicate
		case *logical.Join:
			if n.Kind == logical.Inner {
				holds = n.Condition
			} else if n.Kind == logical.Left && n.Condition != nil {
				// With a further term, rows of one value could differ in whether they match.
				left := logical.SetOf(n.Left.Columns())
				add(n.Condition, func(from, to expr.ColumnID) bool { return left.Has(from) && !left.Has(to) })
			}
		}
		for _, term := range holds.Conjuncts() {
			add(term, func(_, _ expr.ColumnID) bool { return true })
		}
	})
	return fixes
}
