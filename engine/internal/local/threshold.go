package local

import (
	"math"
	"slices"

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
	top := catalog.Threshold{Threshold: x.threshold, Rows: sort.Limit, Alone: true, Complete: true}
	for _, key := range sort.Keys {
		top.Order = append(top.Order, catalog.SortKey{
			Value: expr.Ref(key.Column), Descending: key.Descending, NullsFirst: key.NullsFirst,
		})
	}
	x.pushThreshold(sort.Input, top)
}

// pushThreshold follows a sort's keys down to their scans. It passes only operators in which dropping an input row
// drops nothing but output rows with the same values.
func (x *stageRun) pushThreshold(node stages.Node, top catalog.Threshold) {
	const mostNodes = 32
	columns := node.Info().Columns
	given := logical.SetOf(columns)
	if lost := slices.IndexFunc(top.Order, func(key catalog.SortKey) bool {
		nodes := 0
		key.Value.Walk(func(*expr.Expr) { nodes++ })
		return nodes > mostNodes || !given.Covers(key.Value) || key.Value.Volatile()
	}); lost == 0 {
		return
	} else if lost > 0 {
		top.Order, top.Complete = top.Order[:lost], false
	}
	// below restates the keys, given what each of the node's columns is in an input.
	below := func(value func(column int) *expr.Expr) catalog.Threshold {
		values, restated := map[expr.ColumnID]*expr.Expr{}, top
		for i, column := range columns {
			values[column.ID] = value(i)
		}
		restated.Order = slices.Clone(top.Order)
		for i, key := range top.Order {
			restated.Order[i].Value = key.Value.Substitute(values)
		}
		return restated
	}
	switch n := node.(type) {
	case *stages.Scan:
		top.Column = -1
		if first := top.Order[0].Value; first.Op == expr.OpColumn {
			top.Column = expr.Position(columns, first.Column)
		}
		if top.Column >= 0 || catalog.TraitsOf(n.Table).StoresRows() {
			x.thresholds[n] = &top
		}
	case *stages.Filter:
		x.pushThreshold(n.Input, top)
	case *stages.Unnest:
		x.pushThreshold(n.Input, top)
	case *stages.Project:
		x.pushThreshold(n.Input, below(func(column int) *expr.Expr { return n.Exprs[column] }))
	case *stages.Join:
		if n.Kind == logical.Inner || n.Kind != logical.Full && !n.BuildIsLeft {
			x.pushThreshold(n.Probe, top)
		}
	case *stages.Union:
		top.Alone, top.Complete = false, false
		for _, input := range n.Inputs {
			x.pushThreshold(input, below(func(column int) *expr.Expr { return expr.Ref(input.Info().Columns[column]) }))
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
		key, isPlain := extremeOf(call)
		if key.Value == nil || !kernel.HasThreshold(key.Value.Type) {
			return
		}
		extreme := catalog.Threshold{
			Column: -1, Threshold: &kernel.Threshold{Descending: key.Descending, NullsFirst: key.NullsFirst},
			Order: []catalog.SortKey{key}, Complete: isPlain,
		}
		if key.Value.Op == expr.OpColumn {
			extreme.Column = expr.Position(scan.Columns, key.Value.Column)
		}
		if !hasIndexes && !isTightened(extreme) {
			return
		}
		extremes = append(extremes, extreme)
	}
	x.extremes = extremes
}

// extremeOf gives the key by which a call wants only the first row, or none. A plain min or max wants neither NULLs nor
// ties. The other kind is the min of a packed value, as for a column beside a max, or for a max in a collation.
func extremeOf(call expr.Aggregate) (key catalog.SortKey, isPlain bool) {
	accumulator := call.Traits().Accumulator
	isMin, isMax := accumulator == function.AccumulatesMin, accumulator == function.AccumulatesMax
	if !isMin && !isMax || call.Args[0].Volatile() {
		return key, false
	}
	arg := call.Args[0]
	if arg.Op != expr.OpCall || !arg.Func.PacksValue {
		if call.Filter == nil {
			key = catalog.SortKey{Value: arg, Descending: isMax}
		}
		return key, true
	}
	value, first, direction := arg.Args[0], arg.Args[1], arg.Func.FirstDirection
	// A filter that drops only the rows which sort last changes nothing about the first.
	dropsLast := first.Op == expr.OpCall && first.Func.Collation != "" && expr.Equal(first.Args[0], value) &&
		!direction.NullsFirst && expr.Equal(call.Filter, expr.Test(expr.OpNot, expr.Test(expr.OpIsNull, value)))
	if isMin && len(arg.Args) > 2 && (call.Filter == nil || dropsLast) {
		key = catalog.SortKey{Value: first, Descending: direction.Descending, NullsFirst: direction.NullsFirst}
	}
	return key, false
}

// isTightened reports whether an extreme gets a bound, by which a scan without an index can skip rows.
func isTightened(extreme catalog.Threshold) bool {
	return extreme.Complete && extreme.Column >= 0 && extreme.Order[0].Value.Type.Layout() == types.LayoutInt64
}

// tightenExtremes tells the scan that only values which beat a batch's are still wanted.
func (x *stageRun) tightenExtremes(b *vector.Batch) {
	for _, extreme := range x.extremes {
		if !isTightened(extreme) {
			continue
		}
		column := b.Columns[extreme.Column]
		switch low, high, found := kernel.Range(column); {
		case !found:
		case extreme.Descending:
			extreme.Tighten(types.Value{Type: column.Type, I64: min(high, math.MaxInt64-1) + 1})
		default:
			extreme.Tighten(types.Value{Type: column.Type, I64: max(low, math.MinInt64+1) - 1})
		}
	}
}
