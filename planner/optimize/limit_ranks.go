package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// mostRanks is the highest rank for which a heap for each partition is worth trying.
const mostRanks = 4096

// limitRanks tells a window that only the first rows of each partition are read.
//
//	Filter r <= 3                            Filter r <= 3
//	  Window rank() AS r by k order x    →     Window rank() AS r by k order x, top 3
//
// A row with three rows before its peers has a rank and a row number above 3, so the filter drops it. So does
// every row after it. The rows before it do not depend on it, as long as all of the window's calls only count the
// rows that come first. The filter stays, because the engine may keep more rows than it must.
var limitRanks = Rule{
	Name:        "limit_ranks",
	Description: "Keep only the first rows of each window partition, where a filter on the rank drops the others.",
	apply: bottomUp(func(_ *Optimizer, node logical.Node) logical.Node {
		filter, ok := node.(*logical.Filter)
		if !ok {
			return node
		}
		n, ok := filter.Input.(*logical.Window)
		if !ok || len(n.OrderBy) == 0 || !all(n.Calls, countsEarlierRows) {
			return node
		}
		limited := *n
		for _, term := range filter.Predicate.Conjuncts() {
			if top := highestRank(term, n.Calls); top > 0 && top <= mostRanks && (limited.Top == 0 || top < limited.Top) {
				limited.Top = top
			}
		}
		if limited.Top == n.Top {
			return node
		}
		return withChildren(filter, &limited)
	}),
}

func countsEarlierRows(call expr.WindowCall) bool {
	return countsRows(call) || call.Func == "dense_rank"
}

// countsRows reports whether a call's value is above the number of rows before the current row's peers.
func countsRows(call expr.WindowCall) bool { return call.Func == "row_number" || call.Func == "rank" }

// highestRank gives the bound that a condition puts on the rank or the row number of some calls, or zero.
func highestRank(term *expr.Expr, calls []expr.WindowCall) int64 {
	var rank, bound *expr.Expr
	switch term.Op {
	case expr.OpLt, expr.OpLe, expr.OpEq:
		rank, bound = term.Args[0], term.Args[1]
	case expr.OpGt, expr.OpGe:
		rank, bound = term.Args[1], term.Args[0]
	default:
		return 0
	}
	isRank := func(call expr.WindowCall) bool { return countsRows(call) && call.Output.ID == rank.Column }
	if rank.Op != expr.OpColumn || !slices.ContainsFunc(calls, isRank) || !isConst(bound) || !bound.Type.IsInteger() {
		return 0
	}
	if term.Op == expr.OpLt || term.Op == expr.OpGt {
		return bound.Value.I64 - 1
	}
	return bound.Value.I64
}
