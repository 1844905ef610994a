package record

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

// TuningFormat identifies that JSON document, which shares Version with a run.
const TuningFormat = "daftui.tuning"

// The kinds of experiment.
const (
	// ExperimentCondition adds a condition that drops no row which the query needs.
	ExperimentCondition = "condition"
	// These run on a copy of a table, or of a SQLite file.
	ExperimentSort      = "sort"
	ExperimentPartition = "partition"
	ExperimentCompact   = "compact"
	ExperimentParquet   = "parquet"
	ExperimentIndex     = "index"
	// These change a setting.
	ExperimentMemory    = "memory"
	ExperimentJoinOrder = "join_order"
)

// ExperimentKinds lists them all.
func ExperimentKinds() []string {
	return []string{
		ExperimentCondition, ExperimentSort, ExperimentPartition, ExperimentCompact, ExperimentParquet,
		ExperimentIndex, ExperimentMemory, ExperimentJoinOrder,
	}
}

// Experiments gives the kinds of experiment that try what a finding advises. Most findings have none.
func (f Finding) Experiments() []string {
	switch f.Kind {
	case FindingMissedPartition, FindingUnpushedFilter:
		return []string{ExperimentCondition}
	case FindingUnsorted:
		return []string{ExperimentSort, ExperimentPartition}
	case FindingTinyFiles:
		return []string{ExperimentCompact}
	case FindingParsedText:
		return []string{ExperimentParquet}
	case FindingMissingIndex:
		return []string{ExperimentIndex}
	case FindingSpill:
		return []string{ExperimentMemory}
	case FindingMisestimate, FindingRowsMultiplied:
		return []string{ExperimentJoinOrder}
	}
	return nil
}

// Tuning is the changes that were tried on one query, each timed by turns with the query as it is.
type Tuning struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Label   string `json:"label,omitempty"`
	// Seconds is how long the tuning took, of BudgetSeconds.
	Seconds       float64 `json:"seconds"`
	BudgetSeconds float64 `json:"budget_seconds"`
	// Incomplete says that the tuning was interrupted, or is still going on.
	Incomplete bool `json:"incomplete,omitempty"`

	// Baseline is the query as it is. Its timing has the runs of all experiments on the same engine.
	Baseline Side `json:"baseline"`
	// Experiments has all that were tried: the winners first, and the best of those first.
	Experiments []Experiment `json:"experiments"`
	Untried     []Untried    `json:"untried"`
	// JoinRanks has an entry for each group of joins of which other orders were tried.
	JoinRanks []JoinRank `json:"join_ranks"`
	// Memory is time against the memory limit, from the lowest limit. Each point is one run.
	Memory []MemoryPoint `json:"memory"`
}

// Experiment is one change, and what came of it.
type Experiment struct {
	Kind string `json:"kind"`
	// Change says it in words: "orders sorted by coupon".
	Change string `json:"change"`
	// Finding is the kind of the finding that proposed it, if one did.
	Finding string `json:"finding,omitempty"`

	// These are as in a Comparison. The verdict is Faster only if fresh runs confirmed it, and the figures are then
	// those of the fresh runs.
	Speedup        *float64  `json:"speedup"`
	Interval       *Interval `json:"interval"`
	Verdict        Verdict   `json:"verdict"`
	CutOffSeconds  *float64  `json:"cut_off_seconds,omitempty"`
	Rows           Agreement `json:"rows"`
	Order          Agreement `json:"order,omitempty"`
	Timing         Timing    `json:"timing"`
	BaselineTiming Timing    `json:"baseline_timing"`

	// Cost is set where the change needs a copy or an index.
	Cost *Cost `json:"cost,omitempty"`
	// Command is a shell command that makes the change real: one that writes the table or the index, or else one that
	// runs the query with the change. Statement is set for an index, and Option, the one flag, for a setting.
	Command   string `json:"command"`
	Statement string `json:"statement,omitempty"`
	Option    string `json:"option,omitempty"`
	// Caveat says in words what else the change needs, or when it may not hold.
	Caveat string `json:"caveat,omitempty"`
	// Kept is the folder of its copy, if that was kept.
	Kept string `json:"kept,omitempty"`
	// Args are all the arguments with which daftui run repeats the experiment. A copy is there only if it was kept.
	Args []string `json:"args"`
	// Run is the repetition whose time is nearest to the median, or the one that was cut off.
	Run *Run `json:"run"`

	// Comparison is not stored.
	Comparison *Comparison `json:"-"`
}

// Cost is what a change takes once: the time to write a copy or an index, and its size.
type Cost struct {
	Seconds float64 `json:"seconds"`
	Bytes   int64   `json:"bytes"`
}

// Untried is a change that was not timed.
type Untried struct {
	Kind   string `json:"kind"`
	Change string `json:"change"`
	Reason string `json:"reason"`
}

// JoinRank says how the planner's order of a group of joins stands among those that were tried.
type JoinRank struct {
	Order string `json:"order"`
	// Rank is one more than the number of orders that were confirmed to be faster. Of counts the planner's too.
	Rank int `json:"rank"`
	Of   int `json:"of"`
	// Unproven counts the orders that seemed faster, but had too few runs to prove it.
	Unproven int `json:"unproven,omitempty"`
	// Times has each order's time over the planner's, from the least. One that was cut off has that at which it was.
	Times []float64 `json:"times"`
}

// MemoryPoint is a run under a memory limit. Seconds is nil if the query failed, or was cut off.
type MemoryPoint struct {
	LimitBytes   int64    `json:"limit_bytes"`
	Seconds      *float64 `json:"seconds"`
	SpilledBytes int64    `json:"spilled_bytes"`
}

// Wins reports whether the change gives the same rows, and in less time.
func (e Experiment) Wins() bool { return e.Verdict == Faster && e.Rows == Agree }

// Summary is the verdict in words: "13.20× faster", "within noise", "other rows".
func (e Experiment) Summary() string {
	switch {
	case e.Order == Differ:
		return "other order"
	case e.Rows == Differ:
		return "other rows"
	case e.Verdict == Unproven && *e.Speedup > 1:
		return "maybe " + summarize(Faster, e.Speedup)
	case e.Verdict == Unproven:
		return "maybe " + summarize(Slower, e.Speedup)
	}
	return (&Comparison{Verdict: e.Verdict, Speedup: e.Speedup, CutOffSeconds: e.CutOffSeconds}).Summary()
}

// Note gives the one-off cost in words, "2.1 s once, 96 MiB", or for a memory limit whether the query spills.
func (e Experiment) Note() string {
	switch {
	case e.Cost != nil:
		return figure.Seconds(e.Cost.Seconds) + " once, " + figure.Bytes(e.Cost.Bytes)
	case e.Kind != ExperimentMemory || e.Run == nil:
		return ""
	case figure.Value(e.Run.SpilledBytes) > 0:
		return "spills " + figure.Bytes(*e.Run.SpilledBytes)
	}
	return "no spill"
}

// String gives the rank in words: "the planner's is 2nd of 8".
func (r JoinRank) String() string {
	suffix := "th"
	if last := r.Rank % 10; last >= 1 && last <= 3 && r.Rank%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	words := fmt.Sprintf("the planner's is %d%s of %d", r.Rank, suffix, r.Of)
	if r.Unproven > 0 {
		words += fmt.Sprintf(", but %d more may be faster", r.Unproven)
	}
	return words
}

// Rank puts the winners first and the changes that give other rows last, and within each part the quickest first.
func (t *Tuning) Rank() {
	part := func(e Experiment) int {
		switch {
		case e.Wins():
			return 0
		case e.Rows == Differ:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(t.Experiments, func(a, b Experiment) int {
		return cmp.Or(part(a)-part(b), cmp.Compare(figure.Value(b.Speedup), figure.Value(a.Speedup)))
	})
}

// Write encodes the tuning, with the run of each experiment, as JSON.
func (t *Tuning) Write(w io.Writer) error {
	own := *t
	own.Experiments = slices.Clone(t.Experiments)
	for i := range own.Experiments {
		own.Experiments[i].Comparison = nil
	}
	own = deepCopy(own)
	own.Format, own.Version = TuningFormat, Version
	neverNull(&own.Baseline.Timing.Seconds)
	neverNull(&own.Experiments)
	neverNull(&own.Untried)
	neverNull(&own.JoinRanks)
	neverNull(&own.Memory)
	own.Baseline.Run.normalize()
	for i := range own.Experiments {
		e := &own.Experiments[i]
		neverNull(&e.Timing.Seconds)
		neverNull(&e.BaselineTiming.Seconds)
		e.Run.normalize()
	}
	return writeJSON(w, own, own.Baseline.Run.isDeep())
}
