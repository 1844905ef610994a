package local

import (
	"math"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// shareThreshold sets up top-N pushdown: the scans that give a sort's first key skip rows that cannot beat the nth best
// so far.
func (x *stageRun) shareThreshold() {
	sort, isSort := x.stage.Root.(*stages.Sort)
	if !isSort || sort.Limit <= 0 || len(sort.Keys) == 0 || !kernel.HasThreshold(sort.Keys[0].Column.Type) {
		return
	}
	key := sort.Keys[0]
	x.threshold = &kernel.Threshold{Descending: key.Descending, NullsFirst: key.NullsFirst}
	x.thresholds = map[*stages.Scan]*catalog.Threshold{}
	x.pushThreshold(sort.Input, key.Column.ID)
	for _, threshold := range x.thresholds {
		threshold.Rows = sort.Limit
	}
}

// pushThreshold follows a column down to its scans. It passes only operators in which dropping an input row drops
// nothing but output rows with the same value.
func (x *stageRun) pushThreshold(node stages.Node, column expr.ColumnID) {
	position := expr.Position(node.Info().Columns, column)
	if position < 0 {
		return
	}
	switch n := node.(type) {
	case *stages.Scan:
		x.thresholds[n] = &catalog.Threshold{Column: position, Threshold: x.threshold}
	case *stages.Filter:
		x.pushThreshold(n.Input, column)
	case *stages.Project:
		if e := n.Exprs[position]; e.Op == expr.OpColumn {
			x.pushThreshold(n.Input, e.Column)
		}
	case *stages.Join:
		if n.Kind == logical.Inner || n.Kind != logical.Full && !n.BuildIsLeft {
			x.pushThreshold(n.Probe, column)
		}
	case *stages.Union:
		for _, input := range n.Inputs {
			x.pushThreshold(input, input.Info().Columns[position].ID)
		}
	}
}

// shareExtremes does the same for an aggregate without keys whose calls are all min or max of a scan's columns.
// The scan skips the integers, dates and the like that cannot beat those seen so far, or reads the ends of an index.
func (x *stageRun) shareExtremes() {
	n, isAggregate := x.stage.Root.(*stages.PartialAggregate)
	if !isAggregate || len(n.Keys) > 0 {
		return
	}
	scan, isScan := n.Input.(*stages.Scan)
	if !isScan {
		return
	}
	hasIndexes := len(catalog.TraitsOf(scan.Table).Indexes) > 0
	var extremes []catalog.Threshold
	for _, call := range n.Calls {
		accumulator := call.Traits().Accumulator
		isMin, isMax := accumulator == function.AccumulatesMin, accumulator == function.AccumulatesMax
		if !isMin && !isMax || call.Filter != nil || call.Args[0].Op != expr.OpColumn {
			return
		}
		if t := call.Args[0].Type; t.Layout() != types.LayoutInt64 && !(hasIndexes && kernel.HasThreshold(t)) {
			return
		}
		column := expr.Position(n.Input.Info().Columns, call.Args[0].Column)
		extremes = append(extremes, catalog.Threshold{Column: column, Threshold: &kernel.Threshold{Descending: isMax}})
	}
	x.extremes = extremes
}

// tightenExtremes tells the scan that only values which beat a batch's are still wanted.
func (x *stageRun) tightenExtremes(b *vector.Batch) {
	for _, extreme := range x.extremes {
		column := b.Columns[extreme.Column]
		if column.Layout != types.LayoutInt64 {
			continue
		}
		switch low, high, found := kernel.Range(column); {
		case !found:
		case extreme.Descending:
			extreme.Tighten(types.Value{Type: column.Type, I64: min(high, math.MaxInt64-1) + 1})
		default:
			extreme.Tighten(types.Value{Type: column.Type, I64: max(low, math.MinInt64+1) - 1})
		}
	}
}
