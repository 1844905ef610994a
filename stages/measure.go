package stages

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// Options are the settings that shape a physical plan.
type Options struct {
	Adaptive bool
	// Join is "auto", "shuffle" or "broadcast".
	Join string
	// Partitions is zero when the planner chooses.
	Partitions     int
	Threads        int
	MemoryLimit    int64
	RuntimeFilters bool
	// Sampler, if set, lets adaptive mode look at a scan before its stage starts.
	Sampler Sampler
	// Minimal runs only the optimizer's rules that are needed to run at all.
	Minimal bool
	// CheckPlans validates the plan after each rule, and each stage.
	CheckPlans bool
}

// Measurement is what sealing a stage's exchange yields.
type Measurement struct {
	Rows, Bytes int64
	Partitions  []PartitionSize
	// Columns has an entry for each of the exchange's Keys.
	Columns map[expr.ColumnID]ColumnMeasurement
	// OperatorRows is the rows that each operator of the stage gave, by its id.
	OperatorRows map[int]int64
}

// PartitionSize is the size of one partition.
type PartitionSize struct{ Rows, Bytes int64 }

// ColumnMeasurement describes the values of a key column.
type ColumnMeasurement struct {
	// Distinct is from a sketch, good to a few percent.
	Distinct float64
	HasNulls bool
	// Ranged is set for a column held as int64 that has a value.
	Ranged   bool
	Min, Max int64
	// HotShare is about the share of rows that hold Hot, or zero if no value stands out.
	Hot      types.Value
	HotShare float64
}

// Sampler runs a few morsels of a scan, without its runtime filters, and describes
// the given output columns of the rows that its filters kept.
type Sampler func(scan *Scan, rows int64, columns []expr.ColumnID) (Sample, error)

// Sample is what a Sampler found. Its figures are of the sample, not scaled up.
type Sample struct {
	RowsRead, RowsKept int64
	Columns            map[expr.ColumnID]ColumnMeasurement
}
