package catalog

import (
	"context"
	"sync/atomic"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// ScanRequest says what to read from a table.
type ScanRequest struct {
	// Columns are all that the scan reads; Fields has the table's field for each.
	Columns []expr.Column
	Fields  []int
	// Output is how many of Columns, from the first, go into batches. The rest
	// are read only for filters. It may be zero.
	Output int
	// Filters are over Columns. The scan applies every one exactly. It may
	// reorder them, but runs one that can fail only after those before it.
	Filters []*expr.Expr
	// RuntimeFilters may be applied in full, in part or not at all.
	RuntimeFilters []RuntimeFilter
	// Threshold, if set, may be applied in full, in part or not at all. The rows
	// are sorted afterwards, so the scan may then give its tasks in any order.
	Threshold *Threshold
	// Extremes, if set, say that a row is wanted only if it is within one of these
	// thresholds, and not NULL there if that is Complete. Like Threshold they are a hint, and free the order.
	Extremes []Threshold
	// Spans lists output columns of lists that are only unnested, and that no filter reads. In any batch, the scan
	// may give such a column as spans, which saves encoding the elements. See vector.Batch.
	Spans []int
	// Limit, if positive, says that no more rows are wanted. It is a hint.
	Limit int64
	// SampleRows, if positive, asks for only about that many rows before
	// filters, from several places across the table, at the least cost.
	SampleRows int64
	// Timings, if set, compiles the Filters, and so measures the time of each.
	Timings *expr.Timings
	// Workers is how many readers may run at once.
	Workers int
	// AheadBytes is how much memory all readers together may fill with what they fetch ahead from a remote store.
	AheadBytes int64
}

// RuntimeFilter is a join's keys, to be applied to one of a scan's Columns.
type RuntimeFilter struct {
	Column int
	// Value, if set, is computed from that column, and is tested in its place. Only a table with indexes gets one.
	Value *expr.Expr
	Keys  *kernel.RuntimeFilter
	// List has each key once, if the table stores rows and there are at most MaxListedKeys.
	List []types.Value
	// Counts receives how many rows the filter tested and kept.
	Counts *FilterCounts
}

// MaxListedKeys is the most keys that a table is asked to look up one by one.
const MaxListedKeys = 16 << 10

// Threshold is a bound on one of a scan's Columns that tightens while the scan runs.
type Threshold struct {
	// Column is -1 if the bound is on the first of Order, which is computed. Only a table that stores rows gets that.
	Column int
	*kernel.Threshold

	// Order has as many of a sort's first keys as the scan gives, or the argument of a min or a max.
	Order []SortKey
	// Complete says that Order has all keys, so that of two rows which tie in them either will do.
	Complete bool
	// Rows is how many a top-N keeps. Alone says that all the rows that it sorts come from this scan.
	Rows  int64
	Alone bool
}

// SortKey is a key of a sort, over a scan's Columns.
type SortKey struct {
	Value                  *expr.Expr
	Descending, NullsFirst bool
}

// FilterCounts says how well a key filter worked.
type FilterCounts struct{ In, Kept atomic.Int64 }

// Scan is a read of a table, cut into tasks that can run in parallel. Tasks
// in order give the table's rows in order.
type Scan interface {
	Tasks() []Task
	// Summary may be called at any time, while readers run too.
	Summary() ScanSummary
	// NewReader makes one worker's reader, whose buffers come from account.
	NewReader(account *memory.Account, batchRows int) (Reader, error)
}

// Reader runs tasks one after another, on one goroutine at a time.
type Reader interface {
	// Read passes each batch of a task, never an empty one, to emit. An error
	// from emit ends the task and is returned as it is.
	Read(ctx context.Context, task int, emit func(*vector.Batch) error) error
	// Close frees the reader's buffers.
	Close()
}

// Task describes one unit of a scan. Rows and Bytes are -1 when not known.
type Task struct {
	Paths     []string
	RowGroups []int
	// SQL is the statement that the task runs, without the keys and ranges of runtime filters.
	SQL         string
	Rows, Bytes int64
}

// ScanSummary is what a scan set out to read, and has read so far.
type ScanSummary struct {
	// RowsRead counts rows before the scan's own filters.
	RowsRead, BytesRead int64
	// RowsDeleted are among RowsRead. A table's log has deleted them, but their files still hold them.
	RowsDeleted int64
	// Unpushed are the filters that the source could not use to read less.
	Unpushed []*expr.Expr
	// ReaderBytes is about how much memory one reader needs.
	ReaderBytes int64

	// For files.
	Files, FileBytes, FilesSkipped int64
	// FilesSkippedByPartition are among FilesSkipped. The others were ruled out by statistics.
	FilesSkippedByPartition         int64
	RowGroupsRead, RowGroupsSkipped int64
	// RowGroupsSkippedByBloomFilter are among RowGroupsSkipped.
	RowGroupsSkippedByBloomFilter int64
	// RowsSkippedByPageIndex lie in row groups that statistics and Bloom filters did not rule out.
	RowsSkippedByPageIndex int64
	// Leaves names those that the scan reads of nested columns, which have AllLeaves in all.
	Leaves    []string
	AllLeaves int64

	// For a database.
	SplitColumn  string
	SplitIndexed bool
	// Indexes names those that the scan reads through.
	Indexes []string
}
