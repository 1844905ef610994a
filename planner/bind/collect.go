package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// collectInGroups gives the call by which a grouping computes array_agg. With an order, that call collects elements
// behind their sort keys, and sorted makes the result from its output. Otherwise sorted is nil.
func (c *aggregateCall) collectInGroups(at build.Builder) (call expr.Aggregate, sorted *expr.Expr) {
	if call = c.Aggregate; len(c.order) == 0 {
		return call, nil
	}
	args, directions := c.withSortKeys(false)
	keyed := expr.Call(function.Keyed(typing.Types(args), directions), args...)
	call.Args, call.Output = []*expr.Expr{keyed}, at.IDs.Column("elements and keys", keyed.Type)
	return call, expr.Call(function.SortedByKeys(c.Output.Type), expr.Ref(call.Output))
}

// withSorted puts the sorted lists beside the other columns of a grouping.
func withSorted(at build.Builder, groups logical.Node, lists []expr.Column, values []*expr.Expr) logical.Node {
	if len(lists) == 0 {
		return groups
	}
	return &logical.Project{
		Input: groups, Origin: at.Origin,
		Output: slices.Concat(groups.Columns(), lists), Exprs: append(expr.Refs(groups.Columns()), values...),
	}
}
