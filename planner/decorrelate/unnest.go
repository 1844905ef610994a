package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// An Unnest works on each row alone, as a Filter and a Project do. So a lateral join to a stack of these needs no
// join: the stack can stand on the outer rows themselves.
//
// Any other subquery over an outer row's list must keep the elements of each row apart. The domain would do that by
// the list itself, which would then be hashed once for each of its elements, in quadratic time. So the outer rows are
// numbered, the Unnest reads a second copy of them, and the subquery is left correlated by the number:
//
//	SELECT (SELECT sum(x) FROM unnest(o.items) u(x)) FROM orders o
//
//	Dependent join                    Dependent join
//	  Scan orders                       numbered orders
//	  Aggregate sum(x)        =>        Aggregate sum(x)
//	    Unnest items AS x                 Unnest items2 AS x
//	      one row                           Filter number2 = number
//	                                          numbered orders

func isOneRow(node logical.Node) bool {
	values, ok := node.(*logical.Values)
	return ok && len(values.Rows) == 1 && len(values.Output) == 0
}

func isUnnestOf(node logical.Node, outer logical.ColumnSet) bool {
	_, unnests := node.(*logical.Unnest)
	return unnests && readAt(node, outer)
}

// stacksUnnest reports whether a plan has an Unnest of outer columns, with only operators on single rows above it.
func stacksUnnest(node logical.Node, outer logical.ColumnSet) bool {
	switch node.(type) {
	case *logical.Unnest, *logical.Project, *logical.Filter:
		return isUnnestOf(node, outer) || stacksUnnest(node.Children()[0], outer)
	}
	return false
}

// stack makes an inner join to a plan for which stacksUnnest holds.
func (j *Joiner) stack(right logical.Node) {
	columns := j.rows.Columns()
	if input := right.Children()[0]; !isOneRow(input) {
		j.apply(logical.Inner, input, nil)
	}
	if project, ok := right.(*logical.Project); ok {
		j.rows = build.Passing(project, j.rows, columns)
	} else {
		j.rows = right.WithChildren([]logical.Node{j.rows})
	}
}

// keepingEmpty gives a left join of rows to an Unnest of one row, perhaps below projections. It is nil for any other
// plan. The projections see the row that stands for no elements too, so ordinality tells them to give NULL for it.
func keepingEmpty(rows, right logical.Node) (_ logical.Node, ordinality expr.Column) {
	switch n := right.(type) {
	case *logical.Unnest:
		if isOneRow(n.Input) && !n.Outer {
			outer := *n
			outer.Input, outer.Outer = rows, true
			return &outer, n.Ordinality
		}
	case *logical.Project:
		input, ordinality := keepingEmpty(rows, n.Input)
		if input == nil {
			break
		}
		guarded, own := *n, logical.Given(n.Input)
		guarded.Exprs = build.Map(n.Exprs, func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpColumn && own.Has(e.Column) {
				return e
			}
			return build.OnlyIf(build.Not(build.IsNull(expr.Ref(ordinality))), e).From(e.Origin)
		})
		return build.Passing(&guarded, input, append(slices.Clip(rows.Columns()), ordinality)), ordinality
	}
	return nil, ordinality
}

// applyUnnest is apply for the plans that need no join. It gives false for any other.
func (j *Joiner) applyUnnest(kind logical.JoinKind, right logical.Node, condition *expr.Expr) bool {
	switch {
	case j.guard != nil || !stacksUnnest(right, logical.Given(j.rows)):
	case kind == logical.Inner:
		j.stack(right)
		j.rows = j.b.Filter(j.rows, condition)
		return true
	case kind == logical.Left && condition == nil:
		if joined, _ := keepingEmpty(j.rows, right); joined != nil {
			j.rows = joined
			return true
		}
	}
	return false
}

// byRowNumber gives a plan in which no Unnest reads a column of j.rows. It may add a column to j.rows.
func (j *Joiner) byRowNumber(right logical.Node) logical.Node {
	outer := logical.Given(j.rows)
	if !anyNode(right, func(n logical.Node) bool { return isUnnestOf(n, outer) }) {
		return right
	}
	guardReads := logical.ColumnSet{}.WithReads(j.guard).Keep(j.rows.Columns())
	if !outer.Has(j.number.ID) || !j.base.has(append(Correlation(j.rows, right), guardReads...)) {
		j.rows, j.number = j.b.Numbered(j.rows, "row_number", nil, nil)
		j.shareRows()
	}
	return logical.Transform(right, func(node logical.Node) logical.Node {
		if _, loops := node.(*logical.Recursive); loops {
			j.base.ReadInLoop = true
		}
		if !isUnnestOf(node, outer) {
			return node
		}
		n := node.(*logical.Unnest)
		read := build.AppendNew(logical.ColumnSet{}.WithReads(n.Args()...).Keep(j.rows.Columns()), guardReads...)
		read = append(read, j.number)
		ref := j.readBase(read)
		restate := build.Substituting(read, ref.Output)
		sameRow := expr.Test(expr.OpEq, expr.Ref(j.number), expr.Ref(ref.Output[len(read)-1]))
		input := j.b.Filter(ref, sameRow, restate.Expr(j.guard))
		if !isOneRow(n.Input) {
			input = j.b.Join(logical.Inner, n.Input, input)
		}
		return restate.Node(n).WithChildren([]logical.Node{input})
	})
}
