// Package record is the run record: the plain data that describes one query,
// from its plans to what was measured while it ran. Every screen, report and
// export is drawn from it.
//
// The package is public API. Its JSON form is versioned: fields are added but
// never renamed or removed, and readers ignore fields and kinds that they do
// not know. A figure that is not known is nil (null in JSON), never zero.
// Times are seconds since the query began, planning included.
package record

import "time"

// Format and Version identify the JSON document.
const (
	Format  = "daftui.run"
	Version = 1
)

// Status is the state of a run or of a stage.
type Status string

// A stage is Skipped when a re-plan replaced it or made it needless. It is Abandoned when one stopped it and dropped
// its rows.
const (
	Planned   Status = "planned"
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Skipped   Status = "skipped"
	Abandoned Status = "abandoned"
)

// The planning modes, the engines and the dialects.
const (
	ModeAdaptive = "adaptive"
	ModeStatic   = "static"

	EngineLocal  = "local"
	EngineSpark  = "spark"
	EngineSQLite = "sqlite"

	DialectPostgres = "postgres"
	DialectSQLite   = "sqlite"
)

// Run describes one query. Until it has run it holds nothing that depends on
// the clock, so the same plan always gives the same bytes.
type Run struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	SQL     string `json:"sql"`
	// Label is a short name for the query, such as "Q5" or a file's name.
	Label string `json:"label,omitempty"`
	// Parameters has the values of the query's parameters by name, each spelt as --param takes it.
	Parameters map[string]string `json:"parameters,omitempty"`
	// Mode is empty where SQLite ran the query, since it has none.
	Mode   string `json:"mode"`
	Engine string `json:"engine"`
	// Dialect says whose meaning the SQL has. It is empty where Spark ran the query, in a query that failed before
	// one was chosen, and in records from early releases.
	Dialect string `json:"dialect,omitempty"`
	// Handover is set where the local engine was asked, and passed the query on to SQLite.
	Handover *Handover `json:"handover,omitempty"`
	Status   Status    `json:"status"`

	StartedAt *time.Time `json:"started_at"`
	Seconds   *float64   `json:"seconds"`
	// PlanningSeconds covers parsing, optimizing, sampling and re-planning.
	PlanningSeconds *float64 `json:"planning_seconds"`
	// Planning is nil in a plan that has not run, and where another engine planned it.
	Planning        *Planning `json:"planning,omitempty"`
	FirstRowSeconds *float64  `json:"first_row_seconds"`
	// Progress runs from 0 to 1 and never goes backwards.
	Progress        *float64 `json:"progress"`
	Rows            *int64   `json:"rows"`
	PeakMemoryBytes *int64   `json:"peak_memory_bytes"`
	SpilledBytes    *int64   `json:"spilled_bytes"`
	ReadBackBytes   *int64   `json:"read_back_bytes"`
	// NoSpillMemoryBytes, set when the run spilled, is a limit under which it would not have.
	NoSpillMemoryBytes *int64 `json:"no_spill_memory_bytes"`
	// Remote is all that planning and the scans asked of remote stores, if anything.
	Remote *Traffic `json:"remote,omitempty"`

	Settings Settings `json:"settings"`
	Sources  []Source `json:"sources"`
	Columns  []Column `json:"columns"`
	// Digest is the same for two runs with the same rows, in any order.
	Digest *Digest `json:"digest"`
	// SortedBy has the keys of the outermost ORDER BY, as numbers of Columns from 1. It ends with 0 at a key that is
	// not known to be a column as it stands.
	SortedBy []int `json:"sorted_by,omitempty"`
	// OrderHashes comes with the Digest of two rows or more, and has a list for each column. Where two runs have the
	// same rows, a column's values come in the same order if its lists share a hash.
	OrderHashes [][]string `json:"order_hashes,omitempty"`

	Plans Plans `json:"plans"`
	// Stages lists every stage after its inputs; the result's stage is last.
	Stages []Stage `json:"stages"`
	// InitialStages is the plan as first made, kept only when a re-plan changed it.
	InitialStages []Stage  `json:"initial_stages,omitempty"`
	Replans       []Replan `json:"replans"`
	Samples       []Sample `json:"samples,omitempty"`
	Timeline      Timeline `json:"timeline"`
	// JoinGroups is there only if it was asked for.
	JoinGroups []JoinGroup `json:"join_groups,omitempty"`

	// Lines shares out all of the operators' time, once. It is empty where the engine gives no origins.
	Lines []Line `json:"lines"`
	// CTEs and Subqueries are in the order of the text.
	CTEs       []Block `json:"ctes"`
	Subqueries []Block `json:"subqueries,omitempty"`
	// FanOuts, Unjoined and WastefulScans are found when a run is done.
	FanOuts       []FanOut       `json:"fan_outs,omitempty"`
	Unjoined      []Unjoined     `json:"unjoined,omitempty"`
	WastefulScans []WastefulScan `json:"wasteful_scans,omitempty"`
	// StoredFindings is what Findings gave when the record was written, for programs that read its JSON.
	StoredFindings []Finding `json:"findings"`

	Warnings []string `json:"warnings"`
	Error    *Error   `json:"error"`
}

// Handover says why SQLite ran a query that the local engine was given.
type Handover struct {
	// Reason is "syntax", "construct", "function", "full_text", "mixed_types", "overflow", "few_rows" or "value".
	Reason string `json:"reason"`
	// Detail completes "SQLite ran the query, because ...".
	Detail string `json:"detail"`
	// Seconds is the time that the local engine had spent on the query. It is nil in a plan that has not run.
	Seconds *float64 `json:"seconds"`
}

// Settings are the options that the query ran under, with defaults resolved.
type Settings struct {
	Threads          *int   `json:"threads"`
	MemoryLimitBytes *int64 `json:"memory_limit_bytes"`
	Join             string `json:"join"`
	// Partitions is nil when the planner chose.
	Partitions     *int     `json:"partitions"`
	RuntimeFilters *bool    `json:"runtime_filters"`
	Splits         []string `json:"splits,omitempty"`
	// JoinOrder is the order that was forced, if any.
	JoinOrder      string   `json:"join_order,omitempty"`
	TimeoutSeconds *float64 `json:"timeout_seconds,omitempty"`
	// Extra holds settings that only one engine has.
	Extra map[string]string `json:"extra,omitempty"`
}

// ExtraSparkVersion is the key in Settings.Extra of the version of the Spark that ran a query.
const ExtraSparkVersion = "Spark version"

// Source is one SOURCE argument.
type Source struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Format string `json:"format"`
}

// Column is a column of the result or of a table.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Collation is set for text in a result of the local engine that does not compare by its bytes.
	Collation string `json:"collation,omitempty"`
}

// Error says why a run failed.
type Error struct {
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Offset is the place of the fault in SQL, in bytes; Length may be zero.
	Offset *int `json:"offset"`
	Length int  `json:"length,omitempty"`
}

// Plans holds the logical plan before and after optimizing.
type Plans struct {
	Bound     *Operator `json:"bound"`
	Optimized *Operator `json:"optimized"`
	// Rules lists each rule that changed the plan, in order.
	Rules []RuleStep `json:"rules"`
}

// RuleStep is the plan as one optimizer rule left it. For a very large query, Plan may be nil.
type RuleStep struct {
	Rule        string    `json:"rule"`
	Description string    `json:"description"`
	Plan        *Operator `json:"plan"`
}

// Known marks a figure as measured.
func Known[T any](figure T) *T { return &figure }
