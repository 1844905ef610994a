package local

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/stages"
)

// output is what a finished stage left: plain rows, partial states, or sorted
// runs. That of the result's stage holds nothing.
type output struct {
	// columns are the exchange's, or for partial states those of its keys.
	columns []expr.Column
	rows    *exchange.Exchange

	aggregation *aggregate.Spec

	sort *sorting.Spec
	runs []sorting.Run

	// largest is zero until largestPage has been asked.
	largest int
}

// largestPage is the most bytes in one page.
func (o *output) largestPage() int {
	if o.largest == 0 {
		for _, pages := range o.partitions() {
			for _, page := range pages {
				o.largest = max(o.largest, page.Bytes())
			}
		}
	}
	return o.largest
}

func (o *output) free() {
	if o.rows != nil {
		o.rows.Free()
	}
	sorting.Free(o.runs)
}

// partitions lists the pages of each partition. A sorted run counts as one.
func (o *output) partitions() (parts [][]*exchange.Page) {
	for _, run := range o.runs {
		parts = append(parts, run.Pages)
	}
	if o.rows != nil {
		for i := range o.rows.Partitions() {
			parts = append(parts, o.rows.Pages(i, 1))
		}
	}
	return parts
}

func (o *output) measure(
	stage *stages.Stage, log *stageLog, codebooks map[expr.ColumnID]*function.Codebook,
) stages.Measurement {
	m := stages.Measurement{Columns: map[expr.ColumnID]stages.ColumnMeasurement{}}
	for _, pages := range o.partitions() {
		rows, bytes := exchange.Size(pages)
		m.Rows, m.Bytes = m.Rows+rows, m.Bytes+bytes
		m.Partitions = append(m.Partitions, stages.PartitionSize{Rows: rows, Bytes: bytes})
	}
	if o.sort != nil {
		log.root.addRows(m.Rows - log.root.rows())
	}
	if o.rows == nil {
		return m
	}
	for _, key := range stage.Exchange.Keys {
		column := measureColumn(o.rows.Sketch(expr.Position(o.columns, key)))
		if book := codebooks[key]; book != nil && column.HotShare > 0 {
			column.Hot = book.Text(column.Hot)
		}
		m.Columns[key] = column
	}
	return m
}

// measureColumn takes a nil sketch as that of no rows.
func measureColumn(s *exchange.Sketch) stages.ColumnMeasurement {
	if s == nil {
		return stages.ColumnMeasurement{}
	}
	m := stages.ColumnMeasurement{Distinct: s.Distinct(), HasNulls: s.HasNulls, Ranged: s.Ranged, Min: s.Min, Max: s.Max}
	m.Hot, m.HotShare = s.Hot()
	return m
}
