package local

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// reviewedScan is a scan whose source has found a way to read less.
type reviewedScan struct {
	*stages.Scan
	remedy *catalog.Remedy
}

// review asks a scan that has ended what would have let it read less.
func (x *stageRun) review(n *stages.Scan, complete bool) {
	if reviewer, can := x.scans[n].(catalog.Reviewer); can && !x.inRound {
		if remedy := reviewer.Review(complete); remedy != nil {
			r := x.query.recorder
			r.change(func() { r.reviewed = append(r.reviewed, reviewedScan{n, remedy}) })
		}
	}
}

// wastefulScans describes the remedies of a finished query.
func (r *recorder) wastefulScans() (described []record.WastefulScan) {
	if len(r.reviewed) == 0 {
		return nil
	}
	// A CTE that is inlined twice has two scans of one piece of text.
	scansAt := map[origin.Span]int{}
	for _, stage := range r.initial {
		for _, scan := range scansOf(stage) {
			scansAt[scan.Origin.Anchor]++
		}
	}
	for _, scan := range r.reviewed {
		w := describeRemedy(scan, r.origins)
		if scansAt[scan.Origin.Anchor] == 1 {
			w.Change.TableAt = record.TextSpan(scan.Origin.Anchor)
		} else if scan.remedy.ByPartition {
			continue
		}
		described = append(described, w)
	}
	return described
}

func describeRemedy(scan reviewedScan, origins *origin.Table) record.WastefulScan {
	remedy := scan.remedy
	w := record.WastefulScan{
		Scan: scan.ID, Cause: record.WasteWrapped, Columns: remedy.Columns,
		JoinKeys: remedy.JoinKeys, FirstRows: remedy.FirstRows,
		RowsRead: remedy.RowsRead, RowsNeeded: record.Known(remedy.RowsNeeded),
		PartsRead: remedy.PartsRead, PartsNeeded: remedy.PartsNeeded,
		Change: record.Change{
			Table: scan.Table.Name(), Condition: conditionSQL(remedy.Condition), AssumesISO: remedy.AssumesISO,
			Statement: remedy.CreateIndex,
		},
	}
	switch {
	case remedy.ByPartition:
		w.Cause = record.WastePartition
	case remedy.SortBy:
		w.Cause, w.Change.SortBy = record.WasteUnsorted, parse.Quote(remedy.Columns[0])
	case remedy.CreateIndex != "":
		w.Cause = record.WasteUnindexed
	}
	var parts []origin.ID
	for _, filter := range remedy.Filters {
		filter.Walk(func(e *expr.Expr) { parts = append(parts, e.Origin) })
	}
	for _, span := range origins.Get(parts...).Spans {
		w.Spans = append(w.Spans, record.TextSpan(span))
	}
	if len(remedy.Filters) > 0 && !remedy.FirstRows {
		w.At = record.TextSpan(origins.Get(remedy.Filters[0].Origin).Anchor)
	}
	return w
}

// conditionSQL writes a remedy's condition so that both dialects take it: names are quoted, and dates are plain text.
func conditionSQL(condition *expr.Expr) string {
	if condition == nil {
		return ""
	}
	plain := func(v types.Value) types.Value {
		if v.Type.HasDate() {
			return types.TextValue(strings.TrimSuffix(v.String(), " 00:00:00"))
		}
		return v
	}
	return condition.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch e.Op {
		case expr.OpColumn:
			return expr.Ref(expr.Column{Name: parse.Quote(e.Name), Type: e.Type})
		case expr.OpConst:
			return expr.Const(plain(e.Value))
		case expr.OpIn:
			in := *e
			in.List = slices.Clone(e.List)
			for i, v := range e.List {
				in.List[i] = plain(v)
			}
			return &in
		}
		return e
	}).String()
}
