package record

// ComparisonFormat and SuiteFormat identify those JSON documents, which share Version with a run.
const (
	ComparisonFormat = "daftui.comparison"
	SuiteFormat      = "daftui.suite"
)

// Comparison sets two ways of running a query side by side: static and
// adaptive planning, or any two saved runs.
type Comparison struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Label   string `json:"label,omitempty"`

	// Baseline is the static or the first run; Candidate is judged against it.
	Baseline  Side `json:"baseline"`
	Candidate Side `json:"candidate"`
	// Speedup is the baseline's median time over the candidate's.
	Speedup *float64  `json:"speedup"`
	Verdict Verdict   `json:"verdict"`
	Rows    Agreement `json:"rows"`

	// Settings lists what was set differently, the SQL and the sources included.
	Settings []SettingChange `json:"settings"`
	// Plan is the two physical plans, aligned line by line from the result down.
	Plan []PlanChange `json:"plan"`
}

// Side is one contender of a comparison.
type Side struct {
	// Name is "static" or "adaptive", or whatever else tells the two apart.
	Name   string `json:"name"`
	Timing Timing `json:"timing"`
	// Run is the repetition whose time is nearest to the median.
	Run *Run `json:"run"`
}

// Timing is the wall time of repeated runs. Its figures are nil when there were none.
type Timing struct {
	Seconds []float64 `json:"seconds"`
	Median  *float64  `json:"median"`
	Min     *float64  `json:"min"`
	Max     *float64  `json:"max"`
}

// Verdict says how the candidate's time stands to the baseline's.
type Verdict string

// Untimed means that a side has not run to its end.
const (
	Faster      Verdict = "faster"
	Slower      Verdict = "slower"
	WithinNoise Verdict = "within_noise"
	Untimed     Verdict = "untimed"
)

// Agreement says whether two runs gave the same rows.
type Agreement string

// Unchecked means that a run has no digest, and the row counts do not differ.
const (
	Agree     Agreement = "agree"
	Differ    Agreement = "differ"
	Unchecked Agreement = "unchecked"
)

// SettingChange is a setting and its two values, as text.
type SettingChange struct {
	Name      string `json:"name"`
	Baseline  string `json:"baseline"`
	Candidate string `json:"candidate"`
}

// The kinds of PlanChange. Removed has only a baseline, and Added only a candidate.
const (
	ChangeSame    = "same"
	ChangeChanged = "changed"
	ChangeRemoved = "removed"
	ChangeAdded   = "added"
)

// PlanChange is one line of two aligned plans.
type PlanChange struct {
	Kind      string    `json:"kind"`
	Baseline  *PlanLine `json:"baseline"`
	Candidate *PlanLine `json:"candidate"`
	// Replans are indexes into the candidate's Replans: the decisions that
	// belong to this line. Each decision is given on one line at most.
	Replans []int `json:"replans,omitempty"`
}

// PlanLine is an operator in a plan whose stages are joined into one tree.
type PlanLine struct {
	Depth    int    `json:"depth"`
	Stage    int    `json:"stage"`
	Operator int    `json:"operator"`
	Kind     string `json:"kind"`
	Detail   string `json:"detail"`
	// Exchange is the kind of exchange that this operator fills, if it is the root of a stage.
	Exchange      string   `json:"exchange,omitempty"`
	EstimatedRows *int64   `json:"estimated_rows"`
	Rows          *int64   `json:"rows"`
	Seconds       *float64 `json:"seconds"`
}

// SettingSQL names the entry of a comparison's Settings that says that the two sides ran different SQL.
const SettingSQL = "sql"
