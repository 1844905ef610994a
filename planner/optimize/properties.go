package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// The properties in this file are proven from the plan, never estimated, so a rule may rest on them.

// nullWith reports whether e is NULL whenever all the given columns are.
func nullWith(e *expr.Expr, columns logical.ColumnSet) bool {
	follows := func(arg *expr.Expr) bool { return nullWith(arg, columns) }
	switch e.Op {
	case expr.OpColumn:
		return columns.Has(e.Column)
	case expr.OpCall:
		return e.Func.Strict && slices.ContainsFunc(e.Args, follows)
	case expr.OpCast, expr.OpTryCast, expr.OpNot, expr.OpIn,
		expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe:
		return slices.ContainsFunc(e.Args, follows)
	case expr.OpAnd, expr.OpOr, expr.OpCoalesce:
		return all(e.Args, follows)
	}
	return false
}

// rejectsNulls reports whether a condition cannot be true when all the given columns are NULL.
func rejectsNulls(e *expr.Expr, columns logical.ColumnSet) bool {
	rejects := func(arg *expr.Expr) bool { return rejectsNulls(arg, columns) }
	switch {
	case e == nil:
		return false
	case e.Op == expr.OpAnd:
		return slices.ContainsFunc(e.Args, rejects)
	case e.Op == expr.OpOr:
		return all(e.Args, rejects)
	case e.Op == expr.OpNot && e.Args[0].Op == expr.OpIsNull:
		return nullWith(e.Args[0].Args[0], columns)
	}
	return nullWith(e, columns)
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// neverNull reports whether an expression over a node's columns is never NULL.
func neverNull(node logical.Node, e *expr.Expr) bool {
	switch e.Op {
	case expr.OpConst:
		return !e.Value.Null
	case expr.OpIsNull, expr.OpNotDistinct:
		return true
	case expr.OpCast:
		return e.Args[0].Type.IsNumeric() && neverNull(node, e.Args[0])
	case expr.OpCoalesce:
		return slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return neverNull(node, arg) })
	case expr.OpColumn:
		return columnNeverNull(node, e)
	}
	return false
}

func columnNeverNull(node logical.Node, ref *expr.Expr) bool {
	rejects := func(condition *expr.Expr) bool {
		return rejectsNulls(condition, logical.ColumnSet(nil).With(ref.Column))
	}
	switch n := node.(type) {
	case *logical.Scan:
		field := n.Fields[expr.Position(n.Read, ref.Column)]
		return rejects(conjunction(n.Filters)) || n.Table.Statistics(field).NoNulls
	case *logical.Values:
		at := expr.Position(n.Output, ref.Column)
		return all(n.Rows, func(row []*expr.Expr) bool { return neverNull(n, row[at]) })
	case *logical.Filter:
		return rejects(n.Predicate) || neverNull(n.Input, ref)
	case *logical.Project:
		return neverNull(n.Input, n.Exprs[expr.Position(n.Output, ref.Column)])
	case *logical.Sort, *logical.Limit:
		return neverNull(node.Children()[0], ref)
	case *logical.With:
		return neverNull(n.Body, ref)
	case *logical.Aggregate:
		if at := expr.Position(n.Columns(), ref.Column) - len(n.Keys); at >= 0 {
			return n.Calls[at].Traits().Counts()
		}
		return neverNull(n.Input, ref)
	case *logical.Join:
		if (n.Kind == logical.Inner || n.Kind == logical.Semi) && rejects(n.Condition) {
			return true
		}
		if logical.Gives(n.Left, ref.Column) {
			return n.Kind != logical.Full && neverNull(n.Left, ref)
		}
		return n.Kind == logical.Inner && neverNull(n.Right, ref) || n.Kind == logical.Mark && !n.NullAware
	}
	return false
}

// uniqueOn reports whether no two rows of a node agree on all the given columns.
func uniqueOn(node logical.Node, columns logical.ColumnSet) bool {
	switch n := node.(type) {
	case *logical.Aggregate:
		return all(n.Keys, func(key expr.Column) bool { return columns.Has(key.ID) })
	case *logical.Values:
		return len(n.Rows) <= 1
	case *logical.Limit:
		return n.Count == 0 || n.Count == 1 || uniqueOn(n.Input, columns)
	case *logical.Filter, *logical.Sort, *logical.Window:
		return uniqueOn(node.Children()[0], columns)
	case *logical.With:
		return uniqueOn(n.Body, columns)
	case *logical.Project:
		var sources logical.ColumnSet
		for i, e := range n.Exprs {
			if e.Op == expr.OpColumn && columns.Has(n.Output[i].ID) {
				sources = sources.With(e.Column)
			}
		}
		return uniqueOn(n.Input, sources)
	case *logical.Join:
		switch n.Kind {
		case logical.Semi, logical.Anti, logical.Mark, logical.Single, logical.AsOf:
			return uniqueOn(n.Left, columns)
		case logical.Inner, logical.Left:
			return atMostOneMatch(n) && uniqueOn(n.Left, columns)
		}
	}
	return false
}

// atMostOneMatch reports whether no left row of a join can match two right rows.
func atMostOneMatch(n *logical.Join) bool {
	left := logical.Given(n.Left)
	var fixed logical.ColumnSet
	for _, term := range n.Condition.Conjuncts() {
		if term.Op != expr.OpEq && term.Op != expr.OpNotDistinct || term.Volatile() {
			continue
		}
		for side, operand := range term.Args {
			if operand.Op == expr.OpColumn && left.Covers(term.Args[1-side]) {
				fixed = fixed.With(operand.Column)
			}
		}
	}
	return uniqueOn(n.Right, fixed)
}

// exactlyOneRow reports whether a node always gives one row.
func exactlyOneRow(node logical.Node) bool {
	switch n := node.(type) {
	case *logical.Aggregate:
		return len(n.Keys) == 0
	case *logical.Values:
		return len(n.Rows) == 1
	case *logical.Project:
		return exactlyOneRow(n.Input)
	case *logical.With:
		return exactlyOneRow(n.Body)
	}
	return false
}

// volatile reports whether a subplan may give other rows each time it runs.
func volatile(root logical.Node) (found bool) {
	logical.Visit(root, func(node logical.Node) {
		found = found || slices.ContainsFunc(logical.OwnExprs(node), (*expr.Expr).Volatile)
	})
	return found
}
