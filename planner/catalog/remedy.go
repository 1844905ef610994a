package catalog

import "github.com/daftui/daftui/internal/expr"

// Reviewer is implemented by a Scan that can say what would have let it read far fewer rows.
type Reviewer interface {
	// Review is called when all readers are closed, and reads nothing. Complete says that every task ran to its end.
	// It gives nil if the scan measured nothing that calls for a remedy.
	Review(complete bool) *Remedy
}

// Remedy is a change to a query or to a table by which a scan would read less. It has at least one of Condition,
// SortBy and CreateIndex, and needs all that it has.
type Remedy struct {
	// Filters are those of the request by which the source could have read less. JoinKeys counts the keys of a
	// runtime filter by which it could, and FirstRows says that it could by a threshold.
	Filters   []*expr.Expr
	JoinKeys  int64
	FirstRows bool
	// Columns are those by which rows would be found.
	Columns []string

	// Condition means what Filters do, but compares a bare column. If ByPartition is set, it is instead a condition on
	// partition columns that every kept row met. AssumesISO says that a text column must hold ISO dates without zones.
	Condition               *expr.Expr
	ByPartition, AssumesISO bool
	// SortBy says that the rows should be stored in the order of Columns.
	SortBy      bool
	CreateIndex string

	// RowsRead is how many rows the source went through, and RowsNeeded about how many it would with the remedy.
	RowsRead, RowsNeeded int64
	// PartsRead and PartsNeeded count files if ByPartition is set, and otherwise row groups.
	PartsRead, PartsNeeded int64
}

// Indexable is implemented by a Table to which its owner can add indexes.
type Indexable interface {
	// CreateIndex gives the statement that would index some fields. It is empty if none can, or none need.
	CreateIndex(fields []int) string
}
