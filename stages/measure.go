package stages

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/stages/record"
)

// Measurement describes what a finished stage left in its exchange.
type Measurement struct {
	Rows, Bytes int64
	Partitions  []PartitionSize
	// Columns has an entry for each of the exchange's Keys.
	Columns map[expr.ColumnID]ColumnMeasurement
}

// PartitionSize is the size of one partition.
type PartitionSize struct{ Rows, Bytes int64 }

// ColumnMeasurement describes the values of a key column.
type ColumnMeasurement struct {
	// Distinct is from a sketch, and is right to a few percent.
	Distinct float64
	HasNulls bool
	// Ranged says that the values are integers, dates or the like, and that Min and Max are as they are stored.
	Ranged   bool
	Min, Max int64
	// HotShare is about the share of rows that hold Hot, or zero if no value stands out.
	Hot      types.Value
	HotShare float64
}

// HotKey gives the most frequent value for the record, or nil if no value stands out.
func (m ColumnMeasurement) HotKey() *record.HotKey {
	if m.HotShare <= 0 {
		return nil
	}
	return &record.HotKey{Value: Clip(m.Hot.SQL(), maxDetailBytes), Share: m.HotShare}
}

// Sampler reads about so many rows from several parts of a table, without runtime filters. It describes the given
// output columns of the rows that the scan's conditions kept.
type Sampler func(scan *Scan, rows int64, columns []expr.ColumnID) (Sample, error)

// Sample is what a Sampler found. Its figures are those of the sample, not scaled up.
type Sample struct {
	RowsRead, RowsKept int64
	Columns            map[expr.ColumnID]ColumnMeasurement
}
