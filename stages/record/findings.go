package record

import (
	"fmt"
	"slices"
)

// The kinds of finding, in the order that Findings gives them.
const (
	FindingSlowPlanning   = "slow_planning"
	FindingSlowOperator   = "slow_operator"
	FindingSpill          = "spill"
	FindingSkew           = "skew"
	FindingRowsMultiplied = "rows_multiplied"
	FindingMisestimate    = "misestimate"
	FindingUnindexedSplit = "unindexed_split"
	FindingTinyFiles      = "tiny_files"
	FindingUnpushedFilter = "unpushed_filter"
)

// Finding is something in a run that a user may want to act on.
type Finding struct {
	Kind string
	// Stage and Operator say where. Each is nil when the finding has no such place.
	Stage, Operator *int
	// Problem says what was measured, and Advice what to try. Both are for people.
	Problem, Advice string
	// Figure is the measurement that matters most, as Problem spells it. Flag is an option to try, as Advice
	// spells it. Either may be empty.
	Figure, Flag string
}

// Findings says what is wrong with a run, or with a plan that has not run.
// It draws nothing from a figure that is not known.
func (r *Run) Findings() []Finding {
	d := diagnosis{run: r, stages: map[int]*Stage{}}
	for i := range r.Stages {
		stage := &r.Stages[i]
		if stage.Status == Skipped {
			continue
		}
		d.stages[stage.ID] = stage
		stage.Root.Walk(func(o *Operator) { d.operators = append(d.operators, placed{stage, o}) })
	}
	return slices.Concat(d.slowOperator(), d.spill(), d.skew(), d.multipliedRows(), d.misestimates(),
		d.eachScan(unindexedSplit), d.eachScan(tinyFiles), d.eachScan(d.unpushedFilter))
}

// diagnosis is a run's stages and operators, without those that were skipped.
type diagnosis struct {
	run       *Run
	stages    map[int]*Stage
	operators []placed
}

// placed is an operator in its stage.
type placed struct {
	stage *Stage
	*Operator
}

func (p placed) finding(kind, problem, advice string) Finding {
	return Finding{Kind: kind, Stage: Known(p.stage.ID), Operator: Known(p.ID), Problem: problem, Advice: advice}
}

func (f Finding) about(figure string) Finding {
	f.Figure = figure
	return f
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// name is "Scan lineitem #4" or "Join #7".
func (p placed) name() string {
	if p.Scan != nil {
		return fmt.Sprintf("%s %s #%d", p.Kind, p.Scan.Table, p.ID)
	}
	return fmt.Sprintf("%s #%d", p.Kind, p.ID)
}
