package record

// Stage is a fused run of operators between exchanges.
type Stage struct {
	ID int `json:"id"`
	// Name is made of the stage's tables and operators: "lineitem ⋈ 1 ⋈ 2 · aggregate".
	Name string `json:"name"`
	// NameParts are the words of Name. Records from early releases have none.
	NameParts []NamePart `json:"name_parts,omitempty"`
	Inputs    []int      `json:"inputs"`
	Status    Status     `json:"status"`

	StartSeconds  *float64 `json:"start_seconds"`
	Seconds       *float64 `json:"seconds"`
	Progress      *float64 `json:"progress"`
	Tasks         *int     `json:"tasks"`
	TasksDone     *int     `json:"tasks_done"`
	EstimatedRows *int64   `json:"estimated_rows"`
	// Rows counts what the stage wrote to its exchange, or returned.
	Rows            *int64 `json:"rows"`
	PeakMemoryBytes *int64 `json:"peak_memory_bytes"`
	// SpilledBytes counts bytes before compression.
	SpilledBytes  *int64 `json:"spilled_bytes"`
	ReadBackBytes *int64 `json:"read_back_bytes"`
	// PagesRead is set where SQLite ran the stage.
	PagesRead *int64 `json:"pages_read,omitempty"`
	// TaskRows is given by Spark's web UI and event logs, for a stage that reads a shuffle.
	TaskRows *TaskRows `json:"task_rows,omitempty"`

	// Exchange is nil for the stage that returns the result.
	Exchange *Exchange `json:"exchange"`
	Root     *Operator `json:"root"`
}

// TaskRows says how evenly a stage's tasks shared the rows that it read from shuffles.
type TaskRows struct {
	Tasks int   `json:"tasks"`
	Total int64 `json:"total"`
	// Most is the rows of the largest task. Median leaves out the tasks that read none.
	Most   int64 `json:"most"`
	Median int64 `json:"median"`
}

// IsInPlan is false for a stage that a re-plan skipped or abandoned.
func (s *Stage) IsInPlan() bool { return s.Status != Skipped && s.Status != Abandoned }

// The kinds of exchange. A shared one is a subplan that is read more than once.
const (
	ExchangeHash      = "hash"
	ExchangeBroadcast = "broadcast"
	ExchangeRange     = "range"
	ExchangeGather    = "gather"
	ExchangeShared    = "shared"
)

// Exchange is where a stage leaves its rows for later stages.
type Exchange struct {
	Kind string   `json:"kind"`
	Keys []string `json:"keys"`
	// PlannedPartitions is known before the stage runs; Partitions only after.
	PlannedPartitions *int        `json:"planned_partitions"`
	Partitions        []Partition `json:"partitions"`
	Bytes             *int64      `json:"bytes"`
	// HotKey is the most frequent key, where one holds a large share of the rows.
	HotKey *HotKey `json:"hot_key,omitempty"`
}

// Partition is the measured size of one partition of an exchange.
type Partition struct {
	Rows  *int64 `json:"rows"`
	Bytes *int64 `json:"bytes"`
}

// HotKey is a key and its share of the rows, from 0 to 1.
type HotKey struct {
	Value string  `json:"value"`
	Share float64 `json:"share"`
}

// The kinds of operator that the local engine writes. Spark's own names pass through.
const (
	OpScan             = "Scan"
	OpValues           = "Values"
	OpRead             = "Read"
	OpFilter           = "Filter"
	OpProject          = "Project"
	OpJoin             = "Join"
	OpAggregate        = "Aggregate"
	OpPartialAggregate = "PartialAggregate"
	OpExpand           = "Expand"
	OpUnnest           = "Unnest"
	OpSort             = "Sort"
	OpMerge            = "Merge"
	OpWindow           = "Window"
	OpLimit            = "Limit"
	OpUnion            = "Union"
	OpWith             = "With"
	OpRecursive        = "Recursive"
)

// The further kinds of operator in SQLite's plans. A Search reads some of a table's rows, by a key or an index.
const (
	OpResult    = "Result"
	OpSearch    = "Search"
	OpTempBTree = "TempBTree"
	OpSubquery  = "Subquery"
)

// Operator is a node of a logical plan or of a stage. In a stage, a join's
// children are its probe side, then its build side.
type Operator struct {
	// ID is unique among a run's stages, and is the operator's name on every
	// screen and in every export. It is zero in a logical plan.
	ID   int    `json:"id,omitempty"`
	Kind string `json:"kind"`
	// Detail follows the kind on one line: a table, a join condition, the sort keys.
	Detail     string     `json:"detail"`
	Properties []Property `json:"properties,omitempty"`
	Columns    []string   `json:"columns,omitempty"`
	// ColumnCount is the full number of columns, and is set only if the list was cut.
	ColumnCount int `json:"column_count,omitempty"`
	// Origin is nil where the engine gives none.
	Origin *Origin `json:"origin"`
	// JoinName is set on the inputs of joins in the optimized plan. It is what --join-order calls the input.
	JoinName string `json:"join_name,omitempty"`
	// Stage is the stage whose exchange this operator reads, if any.
	Stage *int `json:"stage,omitempty"`

	EstimatedRows *int64 `json:"estimated_rows"`
	Rows          *int64 `json:"rows"`
	// Seconds is the operator's own time, summed over workers.
	Seconds         *float64 `json:"seconds"`
	PeakMemoryBytes *int64   `json:"peak_memory_bytes"`
	SpilledBytes    *int64   `json:"spilled_bytes"`
	ReadBackBytes   *int64   `json:"read_back_bytes"`
	// Notes say what the operator chose while it ran: "array index on dense keys".
	Notes []string `json:"notes,omitempty"`

	// Expressions are part of Seconds. Of very many, only the costliest are listed.
	Expressions []Expression `json:"expressions,omitempty"`

	Scan     *Scan       `json:"scan,omitempty"`
	Join     *Join       `json:"join,omitempty"`
	Children []*Operator `json:"children,omitempty"`
}

// Origin is the part of the query whose work an operator does.
type Origin struct {
	// CTE names the innermost WITH query that the operator belongs to, if any.
	CTE string `json:"cte,omitempty"`
	// Spans are in the order of the text, and do not overlap.
	Spans []TextSpan `json:"spans"`
	// Anchor is the span at which the operator's own time is counted: a scan's table, and not its conditions.
	Anchor TextSpan `json:"anchor,omitzero"`
	// Keyword is set on the grouping by which DISTINCT or UNION removes duplicates.
	Keyword string `json:"keyword,omitempty"`
}

// The keywords of an Origin.
const (
	KeywordDistinct = "DISTINCT"
	KeywordUnion    = "UNION"
)

// TextSpan is a range of bytes in a run's SQL.
type TextSpan struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
}

// Property is a named detail of an operator, such as a join's "kind" or "strategy".
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Scan is what a scan set out to read, and what it read.
type Scan struct {
	Table  string `json:"table"`
	Format string `json:"format"`
	// Version is the Delta version or the id of the Iceberg snapshot that was read, as PATH@VERSION takes it.
	Version string `json:"version,omitempty"`
	// Filters are all conditions applied in the scan. Unpushed are those among
	// them that the source could not use to read less.
	Filters     []string     `json:"filters,omitempty"`
	Unpushed    []string     `json:"unpushed,omitempty"`
	JoinFilters []JoinFilter `json:"join_filters,omitempty"`

	TableRows        *int64 `json:"table_rows"`
	RowsRead         *int64 `json:"rows_read"`
	BytesRead        *int64 `json:"bytes_read"`
	Files            *int64 `json:"files"`
	FileBytes        *int64 `json:"file_bytes"`
	FilesSkipped     *int64 `json:"files_skipped"`
	RowGroupsRead    *int64 `json:"row_groups_read"`
	RowGroupsSkipped *int64 `json:"row_groups_skipped"`
	// FilesSkippedByPartition are among FilesSkipped. The others were ruled out by statistics.
	FilesSkippedByPartition *int64 `json:"files_skipped_by_partition,omitempty"`
	// RowGroupsSkippedByBloomFilter are among RowGroupsSkipped.
	RowGroupsSkippedByBloomFilter int64 `json:"row_groups_skipped_by_bloom_filter,omitempty"`
	// RowsSkippedByPageIndex lie in row groups that statistics and Bloom filters did not rule out.
	RowsSkippedByPageIndex int64 `json:"rows_skipped_by_page_index,omitempty"`
	// Remote is what the scan asked of a remote store. What opening the table asked is in Planning.
	Remote *Traffic `json:"remote,omitempty"`
	// RowsDeleted are among RowsRead. A table's log has deleted them, but their files still hold them.
	RowsDeleted int64 `json:"rows_deleted,omitempty"`
	// A scan of nested columns reads LeavesRead of their leaves. Leaves names them; a long list is cut.
	Leaves        []string `json:"leaves,omitempty"`
	LeavesRead    int64    `json:"leaves_read,omitempty"`
	LeavesSkipped int64    `json:"leaves_skipped,omitempty"`
	// SplitColumn is the column by whose ranges a SQLite table is read.
	SplitColumn  string `json:"split_column,omitempty"`
	SplitIndexed *bool  `json:"split_indexed,omitempty"`
	// Indexes names those through which a SQLite table is read. The table's own order is "rowid".
	Indexes []string `json:"indexes,omitempty"`

	// TaskCount may exceed len(Tasks): a long list is cut.
	TaskCount int        `json:"task_count"`
	Tasks     []ScanTask `json:"tasks"`
}

// Traffic is what was asked of S3 or HTTP servers.
type Traffic struct {
	// Requests includes Retries.
	Requests int64 `json:"requests"`
	Retries  int64 `json:"retries"`
	// Bytes counts what was received of files.
	Bytes int64 `json:"bytes"`
	// WaitSeconds is how long workers could only wait for answers, summed over workers.
	WaitSeconds float64 `json:"wait_seconds"`
}

// Plus is the sum of two.
func (t Traffic) Plus(u Traffic) Traffic {
	return Traffic{t.Requests + u.Requests, t.Retries + u.Retries, t.Bytes + u.Bytes, t.WaitSeconds + u.WaitSeconds}
}

// Index is an index of a table, or its primary key.
type Index struct {
	// Name is as in Scan.Indexes.
	Name string `json:"name"`
	// Keys are columns or expressions in SQL, such as "email COLLATE NOCASE".
	Keys    []string `json:"keys"`
	Primary bool     `json:"primary"`
	Unique  bool     `json:"unique"`
	// Where is the condition of a partial index.
	Where string `json:"where,omitempty"`
}

// JoinFilter is a runtime filter: the set of a finished stage's keys, applied inside a scan.
type JoinFilter struct {
	Column string `json:"column"`
	Stage  int    `json:"stage"`
	// Kind is "bitmap", "bloom" or "range", and is empty until the filter is built.
	Kind     string `json:"kind,omitempty"`
	RowsIn   *int64 `json:"rows_in"`
	RowsKept *int64 `json:"rows_kept"`
}

// ScanTask is one unit of a scan: row groups of Parquet files, or a SQL statement.
type ScanTask struct {
	Paths     []string `json:"paths,omitempty"`
	RowGroups []int    `json:"row_groups,omitempty"`
	SQL       string   `json:"sql,omitempty"`
	Rows      *int64   `json:"rows"`
	Bytes     *int64   `json:"bytes"`
}

// Sample is a read of a few parts of a table, to check an estimate before the scan's stage started.
type Sample struct {
	Table        string  `json:"table"`
	StartSeconds float64 `json:"start_seconds"`
	Seconds      float64 `json:"seconds"`
	RowsRead     int64   `json:"rows_read"`
	RowsKept     int64   `json:"rows_kept"`
}

// Timeline is the run against time. The lists are thinned to stay bounded.
type Timeline struct {
	Spans  []Span  `json:"spans"`
	Points []Point `json:"points"`
	// Waits are the parts of Spans that went to waiting for a remote store. Those of planning have Stage 0.
	Waits []Span `json:"waits,omitempty"`
}

// Span is a stretch of time that one worker spent on one stage.
type Span struct {
	Stage  int     `json:"stage"`
	Worker int     `json:"worker"`
	Start  float64 `json:"start"`
	End    float64 `json:"end"`
}

// Point is the state of a run at one moment.
type Point struct {
	Seconds float64 `json:"seconds"`
	// MemoryBytes is the most memory in use since the point before.
	MemoryBytes *int64 `json:"memory_bytes"`
	// SpilledBytes is the total so far.
	SpilledBytes *int64 `json:"spilled_bytes"`
	// Stage was running then, and had reached Progress and written Rows.
	Stage    *int     `json:"stage"`
	Progress *float64 `json:"progress"`
	Rows     *int64   `json:"rows"`
}

// Walk visits o and everything below it, parents first. A nil o visits nothing.
func (o *Operator) Walk(visit func(*Operator)) {
	if o == nil {
		return
	}
	visit(o)
	for _, child := range o.Children {
		child.Walk(visit)
	}
}

// Operator finds the operator of an id in the run's stages, or gives nil.
func (r *Run) Operator(id int) (found *Operator) {
	for _, stage := range r.Stages {
		stage.Root.Walk(func(o *Operator) {
			if o.ID == id && (found == nil || stage.Status != Skipped) {
				found = o
			}
		})
	}
	return found
}
