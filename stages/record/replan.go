package record

// The kinds of re-plan.
const (
	ReplanJoinOrder    = "join_order"
	ReplanBuildSide    = "build_side"
	ReplanJoinStrategy = "join_strategy"
	ReplanCoalesce     = "coalesce"
	ReplanSkewSplit    = "skew_split"
	ReplanEmptyInput   = "empty_input"
	ReplanStageOrder   = "stage_order"
	// These two change a stage while it runs.
	ReplanProbeOrder     = "probe_order"
	ReplanAbandonedStage = "abandoned_stage"
)

// Replan is a decision that changed the plan while the query ran.
type Replan struct {
	// AfterStage is nil for a decision made before any stage finished.
	AfterStage *int `json:"after_stage"`
	// DuringStage is set for a decision that changed a running stage.
	DuringStage *int   `json:"during_stage,omitempty"`
	Kind        string `json:"kind"`
	// Reason is one sentence for a person. Its wording may change, so programs should read Evidence and Effect.
	Reason    string   `json:"reason"`
	AtSeconds *float64 `json:"at_seconds"`
	// Subject names what was measured, such as "part" or "stage 3".
	Subject      string `json:"subject,omitempty"`
	ExpectedRows *int64 `json:"expected_rows"`
	MeasuredRows *int64 `json:"measured_rows"`
	// Before and After show what changed, such as two join orders.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`

	// Evidence and Effect are the facts from which Reason is made. Records from early releases have neither.
	Evidence *Evidence `json:"evidence,omitempty"`
	Effect   *Effect   `json:"effect,omitempty"`
}

// The kinds of evidence, each with the fields that it sets.
const (
	// EvidenceRows is a count of rows, in the Replan's MeasuredRows and ExpectedRows.
	EvidenceRows = "rows"
	// EvidenceHotKey is a very frequent value of a join key: Column, HotKey.
	EvidenceHotKey = "hot_key"
	// EvidenceDistinctKeys is the number of values of a join key: Column, ExpectedDistinct, MeasuredDistinct.
	EvidenceDistinctKeys = "distinct_keys"
	// EvidenceUncertainRows is an estimate that may be far off: FewestRows, MostRows.
	EvidenceUncertainRows = "uncertain_rows"
	// EvidencePossibleHotKey says that the other side of a join has a hot key, which this side may share.
	EvidencePossibleHotKey = "possible_hot_key"
	// EvidenceSmallPartitions is little data in many partitions: Bytes, Partitions.
	EvidenceSmallPartitions = "small_partitions"
	// EvidenceSkewedPartition is one large partition: its rows in MostRows, Partitions, Column and perhaps HotKey.
	EvidenceSkewedPartition = "skewed_partition"
	// EvidenceOverrun is a running join that gave far more rows than expected: Operator. MeasuredRows are those so
	// far, and MostRows those that it was heading for.
	EvidenceOverrun = "overrun"
	// EvidenceProbes is a running join that made MeasuredRows of ProbeRows: Operator. Subject is its build side.
	EvidenceProbes = "probes"
)

// Evidence is what a decision rests on.
type Evidence struct {
	Kind string `json:"kind"`
	// Stages are the finished stages that were measured.
	Stages []int `json:"stages,omitempty"`
	// Table is set if the subject only reads one table. Sampled says that only a sample of it was read.
	Table   string `json:"table,omitempty"`
	Sampled bool   `json:"sampled,omitempty"`

	Column           string  `json:"column,omitempty"`
	HotKey           *HotKey `json:"hot_key,omitempty"`
	ExpectedDistinct *int64  `json:"expected_distinct,omitempty"`
	MeasuredDistinct *int64  `json:"measured_distinct,omitempty"`
	FewestRows       *int64  `json:"fewest_rows,omitempty"`
	MostRows         *int64  `json:"most_rows,omitempty"`
	Bytes            *int64  `json:"bytes,omitempty"`
	Partitions       int     `json:"partitions,omitempty"`
	Operator         int     `json:"operator,omitempty"`
	ProbeRows        *int64  `json:"probe_rows,omitempty"`
}

// The kinds of effect, each with the fields that it sets.
const (
	// EffectReordered is a new join order. Now is the first new join, and Was the first that is gone: Saving.
	EffectReordered = "reordered"
	// EffectSidesSwapped lists the new build sides in Now and the old in Was: Saving, or on Spark only Condition.
	EffectSidesSwapped = "sides_swapped"
	// EffectBroadcast and EffectShuffled are a new strategy for the build side in Now: TableBytes, AllowedBytes.
	EffectBroadcast = "broadcast"
	EffectShuffled  = "shuffled"
	// EffectRunsFirst moves the subject to the front, to measure it.
	EffectRunsFirst = "runs_first"
	// EffectRunsEarlier moves the stage in Now ahead of that in Was.
	EffectRunsEarlier = "runs_earlier"
	// EffectDropped removes work: Joins, and in Was the tables that are never read.
	EffectDropped = "dropped"
	// EffectMerged reads partitions as fewer tasks, and EffectShared reads a skewed one as several: Tasks.
	EffectMerged = "merged"
	EffectShared = "shared"
	// EffectAbandoned stops the running stage for another order of joins: Saving. If the join that overran is gone,
	// Was has it, and Now has the one in its place.
	EffectAbandoned = "abandoned"
	// EffectProbesEarlier probes the hash table of the build side in Now before that in Was: Saving.
	EffectProbesEarlier = "probes_earlier"
	// EffectReplaced is Spark's: the operator in Was became that in Now, or with no Now was dropped: Condition.
	EffectReplaced = "replaced"
)

// Effect is what a decision changed.
type Effect struct {
	Kind string `json:"kind"`
	// Now and Was name parts of the plan after and before the change.
	Now []string `json:"now,omitempty"`
	Was []string `json:"was,omitempty"`
	// Condition is that of the join concerned.
	Condition string `json:"condition,omitempty"`
	// Saving is the share of the joins' cost that the change saves by the cost model, from 0 to 1.
	Saving       *float64 `json:"saving,omitempty"`
	TableBytes   *int64   `json:"table_bytes,omitempty"`
	AllowedBytes *int64   `json:"allowed_bytes,omitempty"`
	Joins        int      `json:"joins,omitempty"`
	Tasks        int      `json:"tasks,omitempty"`
}
