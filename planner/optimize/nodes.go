package optimize

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// conjunction is the AND of terms, or nil if there are none.
func conjunction(terms []*expr.Expr) *expr.Expr {
	if len(terms) == 0 {
		return nil
	}
	return expr.And(terms...)
}

// extend passes a node's columns through and computes some more.
func extend(node logical.Node, columns []expr.Column, exprs []*expr.Expr) *logical.Project {
	passed, from := node.Columns(), logical.OriginOf(node)
	if len(exprs) > 0 {
		from = cmp.Or(exprs[0].Origin, from)
	}
	output, all := slices.Concat(passed, columns), append(expr.Refs(passed), exprs...)
	return &logical.Project{Input: node, Output: output, Exprs: all, Origin: from}
}

// padWithNulls adds columns that are always NULL.
func padWithNulls(node logical.Node, columns []expr.Column) logical.Node {
	return extend(node, columns, mapSlice(columns, func(c expr.Column) *expr.Expr { return null(c.Type) }))
}

// rename gives the columns of a node that sources name as the columns of output.
func rename(node logical.Node, sources []expr.ColumnID, output []expr.Column, from origin.ID) *logical.Project {
	return &logical.Project{Input: node, Output: output, Exprs: expr.Refs(logical.ColumnsByID(node, sources)), Origin: from}
}

// renamings maps each of output to the column of a node that sources names in its place.
func renamings(node logical.Node, sources []expr.ColumnID, output []expr.Column) map[expr.ColumnID]*expr.Expr {
	return rename(node, sources, output, 0).Definitions()
}

func null(t types.Type) *expr.Expr { return expr.Const(types.NullOf(t)) }
func boolean(b bool) *expr.Expr    { return expr.Const(types.BoolValue(b)) }

func isTrue(e *expr.Expr) bool { return e.Op == expr.OpConst && !e.Value.Null && e.Value.Bool }

// neverTrue reports whether a condition is the constant FALSE or NULL.
func neverTrue(e *expr.Expr) bool { return e != nil && e.Op == expr.OpConst && !isTrue(e) }

func mapSlice[From, To any](list []From, change func(From) To) []To {
	mapped := make([]To, len(list))
	for i, item := range list {
		mapped[i] = change(item)
	}
	return mapped
}

// only lists the items of which holds is true.
func only[T any](list []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !holds(item) })
}

// pick lists the items at the given positions.
func pick[T any](list []T, positions []int) []T {
	return mapSlice(positions, func(i int) T { return list[i] })
}

// mapExprs applies change to each of a node's own expressions, and copies the node only if one changed.
func mapExprs(node logical.Node, change func(*expr.Expr) *expr.Expr) logical.Node {
	changed := false
	one := func(e *expr.Expr) *expr.Expr {
		if e == nil {
			return nil
		}
		result := change(e)
		if result == e {
			return e
		}
		changed = true
		return result.From(cmp.Or(e.Origin, e.Conjuncts()[0].Origin))
	}
	all := func(list []*expr.Expr) []*expr.Expr { return mapSlice(list, one) }
	var result logical.Node
	switch n := node.(type) {
	case *logical.Scan:
		scan := *n
		scan.Filters, result = all(n.Filters), &scan
	case *logical.Values:
		result = &logical.Values{Output: n.Output, Rows: mapSlice(n.Rows, all), Origin: n.Origin}
	case *logical.Expand:
		result = &logical.Expand{Input: n.Input, Output: n.Output, Rows: mapSlice(n.Rows, all), Origin: n.Origin}
	case *logical.Unnest:
		result = n.WithSequences(func(s expr.Sequence) expr.Sequence {
			s.Args = all(s.Args)
			return s
		})
	case *logical.Project:
		result = &logical.Project{Input: n.Input, Output: n.Output, Exprs: all(n.Exprs), Origin: n.Origin}
	case *logical.Filter:
		result = &logical.Filter{Input: n.Input, Predicate: one(n.Predicate), Origin: n.Origin}
	case *logical.Join:
		join := *n
		join.Condition, result = one(n.Condition), &join
	case *logical.Aggregate:
		result = withCalls(n, mapSlice(n.Calls, func(call expr.Aggregate) expr.Aggregate {
			call.Args, call.Filter = all(call.Args), one(call.Filter)
			return call
		}))
	case *logical.Window:
		window := *n
		window.Calls, result = mapSlice(n.Calls, func(call expr.WindowCall) expr.WindowCall {
			call.Args, call.Filter = all(call.Args), one(call.Filter)
			call.Frame.Start.Offset, call.Frame.End.Offset = one(call.Frame.Start.Offset), one(call.Frame.End.Offset)
			return call
		}), &window
	}
	if !changed {
		return node
	}
	return result
}

// withCalls is the same grouping with other calls.
func withCalls(n *logical.Aggregate, calls []expr.Aggregate) *logical.Aggregate {
	return &logical.Aggregate{Input: n.Input, Keys: n.Keys, Calls: calls, Origin: n.Origin}
}

// references counts the reads of a shared subplan.
func references(body logical.Node, id int) (count int) {
	logical.Visit(body, func(node logical.Node) {
		if ref, ok := node.(*logical.SharedRef); ok && ref.ID == id {
			count++
		}
	})
	return count
}

// replace gives root with one node of it exchanged for another.
func replace(root, old, with logical.Node) logical.Node {
	if root == old {
		return with
	}
	return logical.MapChildren(root, func(child logical.Node) logical.Node { return replace(child, old, with) })
}
