package record

// The causes for which a scan reads far more rows than the query needs.
const (
	// WastePartition is a condition whose rows lie in few partitions, but that names no partition column.
	WastePartition = "partition"
	// WasteWrapped is a condition on a function of a column, where one on the column itself would skip rows.
	WasteWrapped = "wrapped"
	// WasteUnsorted is a condition on a column whose values are spread over the row groups.
	WasteUnsorted = "unsorted"
	// WasteUnindexed is a search for which a SQLite table has no index.
	WasteUnindexed = "unindexed"
	// WasteAutomaticIndex is an index that SQLite built for one query.
	WasteAutomaticIndex = "automatic_index"
)

// WastefulScan is a scan that a change would let read far fewer rows.
type WastefulScan struct {
	// Scan is the id of the operator.
	Scan  int    `json:"scan"`
	Cause string `json:"cause"`
	// Columns are those by which the rows would be found.
	Columns []string `json:"columns"`
	// At is the condition concerned, if there is one. Spans has all its parts, some of which a CTE may spell.
	At    TextSpan   `json:"at,omitzero"`
	Spans []TextSpan `json:"spans,omitempty"`
	// JoinKeys counts the keys whose rows a join wanted. FirstRows says that only the first in some order were wanted.
	JoinKeys  int64 `json:"join_keys,omitempty"`
	FirstRows bool  `json:"first_rows,omitempty"`

	// RowsNeeded is about how many of RowsRead the change would leave.
	RowsRead   int64  `json:"rows_read"`
	RowsNeeded *int64 `json:"rows_needed"`
	// PartsRead and PartsNeeded count files for WastePartition, and otherwise row groups.
	PartsRead   int64 `json:"parts_read,omitempty"`
	PartsNeeded int64 `json:"parts_needed,omitempty"`

	Change Change `json:"change"`
}

// Change is what would carry out a finding's advice. All of its parts that are set are needed together.
type Change struct {
	Table string `json:"table"`
	// Condition is SQL over the table's columns, which drops no row that the query needs. TableAt is where the query
	// names the table. It is absent if that text is read several times, since Condition may hold for only one.
	Condition string   `json:"condition,omitempty"`
	TableAt   TextSpan `json:"table_at,omitzero"`
	// AssumesISO says that Condition is right only if its column holds ISO dates without zones.
	AssumesISO bool `json:"assumes_iso,omitempty"`
	// Statement is a CREATE INDEX for the table's database.
	Statement string `json:"statement,omitempty"`
	// SortBy is the column, as SQL, in whose order the table's files should be written.
	SortBy string `json:"sort_by,omitempty"`
}

// Planning says where the time of planning went. The time of samples is in a run's Samples.
type Planning struct {
	// Tables has the time that it took to list each table's files, and to read their footers or its schema.
	Tables       []Opening `json:"tables"`
	ParseSeconds float64   `json:"parse_seconds"`
	// BindSeconds is for resolving names and types, without Tables.
	BindSeconds     float64 `json:"bind_seconds"`
	OptimizeSeconds float64 `json:"optimize_seconds"`
	// ReplanSeconds is the time between stages, without samples.
	ReplanSeconds float64 `json:"replan_seconds"`
}

// Opening is the time that it took to open a table.
type Opening struct {
	Table   string   `json:"table"`
	Seconds float64  `json:"seconds"`
	Remote  *Traffic `json:"remote,omitempty"`
}
