package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

// The kinds of finding.
const (
	// These say that the result is probably wrong.
	FindingFanOut        = "fan_out"
	FindingUnjoinedTable = "unjoined_table"

	// These name a cause of slowness.
	FindingCostlyExpression = "costly_expression"
	FindingCostlySubquery   = "costly_subquery"
	FindingHotKey           = "hot_key"
	FindingRowsMultiplied   = "rows_multiplied"
	FindingNeedlessDistinct = "needless_distinct"
	FindingSlowPlanning     = "slow_planning"
	FindingParsedText       = "parsed_text"
	FindingSpill            = "spill"
	FindingSkew             = "skew"
	FindingUnindexedSplit   = "unindexed_split"
	FindingTinyFiles        = "tiny_files"
	FindingTooManyRequests  = "too_many_requests"
	FindingDeletedRows      = "deleted_rows"
	FindingUnpushedFilter   = "unpushed_filter"
	FindingMissedPartition  = "missed_partition"
	FindingUnsorted         = "unsorted"
	FindingMissingIndex     = "missing_index"

	// These only inform. A query with no others has nothing wrong with it that daftui can see.
	FindingSlowOperator = "slow_operator"
	FindingMisestimate  = "misestimate"
)

// Finding is something in a run that a user may want to act on.
type Finding struct {
	Kind string `json:"kind"`
	// Problem says what was measured, and Advice what to try. Both are for people, and Advice may be empty.
	Problem string `json:"problem"`
	Advice  string `json:"advice"`
	// Line, Stage and Operator say where. Each is nil when the finding has no such place.
	Line     *int `json:"line"`
	Stage    *int `json:"stage"`
	Operator *int `json:"operator"`
	// Seconds is the measured time, summed over workers, of the work that the advice would cut.
	Seconds *float64 `json:"seconds"`
	// Figure is the measurement that matters most, as Problem spells it. Flag is an option to try, as Advice
	// spells it. Either may be empty.
	Figure string `json:"figure,omitempty"`
	Flag   string `json:"flag,omitempty"`
	// Change is set where the advice is a condition, an index or a sort.
	Change *Change `json:"change,omitempty"`
}

// Severity says how much a finding matters.
type Severity int

// The severities, from the least.
const (
	SeverityNote Severity = iota
	SeveritySlow
	SeverityWrong
)

// Severity says whether the finding only informs, names a cause of slowness, or doubts the result.
func (f Finding) Severity() Severity {
	switch f.Kind {
	case FindingFanOut, FindingUnjoinedTable:
		return SeverityWrong
	case FindingSlowOperator, FindingMisestimate:
		return SeverityNote
	}
	return SeveritySlow
}

// Findings says what is wrong with a run, or with a plan that has not run. It draws nothing from a figure that is
// not known. A likely wrong result comes first, and then what cost the most time.
func (r *Run) Findings() []Finding {
	d := newDiagnosis(r)
	findings := slices.Concat(
		d.fanOuts(), d.unjoinedTables(), d.costlyJoins(), d.costlyExpressions(), d.needlessDistincts(),
		d.spill(), d.wastefulScans(), d.eachScan(d.unindexedSplit), d.eachScan(d.smallReads),
		d.eachScan(d.deletedRows),
	)
	findings = slices.Concat(findings, d.slowPlanning(findings), d.skew(findings))
	findings = slices.Concat(findings, d.slowOperator(findings), d.misestimates())
	findings = d.withSpark(findings)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Severity() != b.Severity() || a.Severity() == SeverityNote {
			return cmp.Compare(b.Severity(), a.Severity())
		}
		return cmp.Compare(figure.Value(b.Seconds), figure.Value(a.Seconds))
	})
	return findings
}

// Work is worth a finding from leastSeconds, and from leastShare of all the operators' time.
const (
	leastSeconds = 0.005
	leastShare   = 0.1
)

// diagnosis is a run's stages and operators, without those that were skipped or abandoned.
type diagnosis struct {
	run       *Run
	lines     LineIndex
	stages    map[int]*Stage
	operators []placed
	byID      map[int]placed
	parents   map[*Operator]*Operator
	// total is the time of all operators.
	total float64
	// waste has the wasteful scans that get a finding.
	waste []WastefulScan
}

func newDiagnosis(r *Run) diagnosis {
	d := diagnosis{
		run: r, lines: IndexLines(r.SQL), stages: map[int]*Stage{}, byID: map[int]placed{},
		parents: map[*Operator]*Operator{},
	}
	for i := range r.Stages {
		stage := &r.Stages[i]
		if !stage.IsInPlan() {
			continue
		}
		d.stages[stage.ID] = stage
		stage.Root.Walk(func(o *Operator) {
			if o == nil {
				return
			}
			d.operators, d.byID[o.ID] = append(d.operators, placed{stage, o}), placed{stage, o}
			d.total += figure.Value(o.Seconds)
			for _, child := range o.Children {
				d.parents[child] = o
			}
		})
	}
	d.waste = d.wasteThatMatters()
	return d
}

// placed is an operator in its stage.
type placed struct {
	stage *Stage
	*Operator
}

// finding makes a finding at an operator, about the operator's own time.
func (d diagnosis) finding(o placed, kind, problem, advice string) Finding {
	f := Finding{Kind: kind, Stage: Known(o.stage.ID), Operator: Known(o.ID), Problem: problem, Advice: advice}
	if offset, known := o.Offset(); known {
		f.Line = Known(d.lines.Line(offset))
	}
	if o.Seconds != nil {
		f.Seconds = Known(*o.Seconds)
	}
	return f
}

func (f Finding) about(figure string) Finding {
	f.Figure = figure
	return f
}

func (f Finding) onLine(line int) Finding {
	f.Line = &line
	return f
}

func (f Finding) costing(seconds float64) Finding {
	f.Seconds = &seconds
	return f
}

// matters reports whether so much time is worth a finding.
func (d diagnosis) matters(seconds float64) bool {
	return seconds >= leastSeconds && seconds >= leastShare*d.total
}

func (d diagnosis) share(seconds float64) string { return percent(seconds / d.total) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// quote gives some SQL on one line, cut short if it is long.
func (d diagnosis) quote(span TextSpan) string {
	const mostCharacters = 60
	text := []rune(strings.Join(strings.Fields(d.run.Text(span)), " "))
	if len(text) > mostCharacters {
		return string(text[:mostCharacters-1]) + "…"
	}
	return string(text)
}

// name calls an operator what the user would: "the scan of orders", "the join of o and p", "the sort in ranked".
// An operator without an origin, as on Spark, goes by its kind and id.
func (p placed) name() string {
	if p.Origin == nil {
		if p.Scan != nil {
			return fmt.Sprintf("%s %s #%d", p.Kind, p.Scan.Table, p.ID)
		}
		return fmt.Sprintf("%s #%d", p.Kind, p.ID)
	}
	name := "the " + cmp.Or(operatorNouns[p.Kind], strings.ToLower(p.Kind))
	switch {
	case p.Scan != nil:
		return name + " of " + p.Scan.Table
	case p.Join != nil && p.Join.Probe != "" && p.Join.Build != "" && p.Join.Probe != p.Join.Build:
		return name + " of " + p.Join.Probe + " and " + p.Join.Build
	case p.Origin.Keyword != "":
		name = p.Origin.Keyword
	}
	if p.Origin.CTE != "" {
		return name + " in " + p.Origin.CTE
	}
	return name
}

var operatorNouns = map[string]string{
	OpProject: "select list", OpAggregate: "grouping", OpPartialAggregate: "grouping", OpExpand: "grouping",
	OpMerge: "sort", OpRead: "reading of stored rows", OpRecursive: "recursion", OpValues: "list of values",
}

// subject is name at the start of a sentence.
func (p placed) subject() string {
	if rest, found := strings.CutPrefix(p.name(), "the "); found {
		return "The " + rest
	}
	return p.name()
}
