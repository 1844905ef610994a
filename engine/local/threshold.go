package local

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// shareThreshold lets a sort with a limit tell the scans of its first key which rows it no longer wants.
func (x *stageRun) shareThreshold() {
	sort, isSort := x.stage.Root.(*stages.Sort)
	if !isSort || sort.Limit <= 0 || len(sort.Keys) == 0 || !kernel.HasThreshold(sort.Keys[0].Column.Type) {
		return
	}
	key := sort.Keys[0]
	x.threshold = &kernel.Threshold{Descending: key.Descending, NullsFirst: key.NullsFirst}
	x.thresholds = map[*stages.Scan]*catalog.Threshold{}
	x.pushThreshold(sort.Input, key.Column.ID)
}

// pushThreshold follows a column down through operators in which dropping a row only drops rows with its value.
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
