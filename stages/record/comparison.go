package record

// ComparisonFormat and SuiteFormat identify those JSON documents, which share Version with a run.
const (
	ComparisonFormat = "daftui.comparison"
	SuiteFormat      = "daftui.suite"
)

// Comparison sets two variants side by side: two queries, one query under
// other settings, sources or engines, or any two saved runs.
type Comparison struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Label   string `json:"label,omitempty"`

	// Baseline is the static or the first run; Candidate is judged against it.
	Baseline  Side `json:"baseline"`
	Candidate Side `json:"candidate"`
	// Speedup is the baseline's median time over the candidate's.
	Speedup *float64 `json:"speedup"`
	// Interval holds the true speedup. It is nil where there were too few runs to tell.
	Interval *Interval `json:"interval"`
	Verdict  Verdict   `json:"verdict"`
	// CutOffSeconds is set if the candidate was stopped for taking longer than this. It is then Slower.
	CutOffSeconds *float64  `json:"cut_off_seconds,omitempty"`
	Rows          Agreement `json:"rows"`
	// Order is set where both sides have the same rows, and the baseline sorts them. If it is Differ, so is Rows.
	Order Agreement `json:"order,omitempty"`
	// Difference is set where both sides were run, and their rows differ in more than their order.
	Difference *Difference `json:"difference,omitempty"`

	// Settings lists what was set differently, the SQL and the sources included.
	Settings []SettingChange `json:"settings"`
	// SQL is the two texts, aligned line by line. It is empty if they differ only in white space.
	SQL []SQLChange `json:"sql"`
	// CTEs sets the time of each CTE beside that of its namesake. It is empty if neither side has one.
	CTEs []CTEChange `json:"ctes"`
	// Plan is the two physical plans, aligned line by line from the result down.
	Plan []PlanChange `json:"plan"`
}

// FirstSide and SecondSide are the names of two sides that no engine, dialect, mode or label tells apart.
const (
	FirstSide  = "first"
	SecondSide = "second"
)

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

// WithinNoise means that no difference was shown. Unproven means that the times are far apart, but in too few runs
// to prove it. Untimed means that a side has not run to its end.
const (
	Faster      Verdict = "faster"
	Slower      Verdict = "slower"
	WithinNoise Verdict = "within_noise"
	Unproven    Verdict = "unproven"
	Untimed     Verdict = "untimed"
)

// Interval is a range of speedups. The true one lies outside it with a probability of at most 1 - Confidence,
// whenever the runs were stopped. Of a number of Comparisons, that is the probability that any is outside its own.
type Interval struct {
	Low         float64 `json:"low"`
	High        float64 `json:"high"`
	Confidence  float64 `json:"confidence"`
	Comparisons int     `json:"comparisons"`
}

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

// SQLChange is one line of two aligned queries. Its Kind is ChangeSame, ChangeRemoved or ChangeAdded.
type SQLChange struct {
	Kind string `json:"kind"`
	// BaselineLine and CandidateLine count from 1, and are 0 on the side that lacks the line.
	BaselineLine  int    `json:"baseline_line,omitempty"`
	CandidateLine int    `json:"candidate_line,omitempty"`
	Text          string `json:"text"`
}

// CTEChange is one CTE in the middle run of each side. A side that lacks it has nil.
// The last one has no name, and stands for the rest of the query.
type CTEChange struct {
	Name      string `json:"name"`
	Baseline  *Block `json:"baseline"`
	Candidate *Block `json:"candidate"`
}

// The kinds of change. Removed has only a baseline, and Added only a candidate.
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
