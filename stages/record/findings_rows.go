package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

// Row counts under leastRows cost too little to be worth a finding.
const (
	leastRows         = 1000
	misestimateFactor = 10
	maxMisestimates   = 3
)

// inputs are an operator's children, or else the root of the stage that it reads.
func (d diagnosis) inputs(o *Operator) []*Operator {
	if o.Stage != nil && len(o.Children) == 0 {
		if stage := d.stages[*o.Stage]; stage != nil && stage.Root != nil {
			return []*Operator{stage.Root}
		}
	}
	return o.Children
}

// anyBelow reports whether holds is true of o, or of anything that feeds it in any stage.
func (d diagnosis) anyBelow(o *Operator, holds func(*Operator) bool) bool {
	seen := map[*Operator]bool{}
	var search func(*Operator) bool
	search = func(o *Operator) bool {
		if o == nil || seen[o] {
			return false
		}
		seen[o] = true
		return holds(o) || slices.ContainsFunc(d.inputs(o), search)
	}
	return search(o)
}

// missFactor says by what factor an estimate was wrong, either way. It is 1 where that is not known.
func (o *Operator) missFactor() float64 {
	if o == nil || o.Rows == nil || o.EstimatedRows == nil {
		return 1
	}
	actual, estimated := float64(max(*o.Rows, 1)), float64(max(*o.EstimatedRows, 1))
	return max(actual/estimated, estimated/actual)
}

// misestimates blames the operator where an error began, not those that inherit it.
func (d diagnosis) misestimates() []Finding {
	heldBack := d.run.HeldBack()
	// A partial aggregate's rows depend on the number of workers, and a Read only repeats a count.
	isBlamed := func(o *Operator) bool {
		return o.Kind != OpPartialAggregate && o.Kind != OpRead &&
			o.missFactor() >= misestimateFactor && max(*o.Rows, *o.EstimatedRows) >= leastRows &&
			(*o.Rows > *o.EstimatedRows || !heldBack[o.ID])
	}
	var wrong []placed
	for _, o := range d.operators {
		if o.stage.Status != Done || !isBlamed(o.Operator) {
			continue
		}
		isWrongBelow := func(input *Operator) bool { return d.anyBelow(input, isBlamed) }
		if !slices.ContainsFunc(d.inputs(o.Operator), isWrongBelow) {
			wrong = append(wrong, o)
		}
	}
	slices.SortStableFunc(wrong, func(a, b placed) int { return cmp.Compare(b.missFactor(), a.missFactor()) })
	var findings []Finding
	for _, o := range wrong[:min(len(wrong), maxMisestimates)] {
		direction := "more"
		if *o.Rows < *o.EstimatedRows {
			direction = "fewer"
		}
		factor := figure.Exact(int64(o.missFactor()+0.5)) + "×"
		problem := fmt.Sprintf("%s gave %s, %s %s than the %s estimated.",
			o.subject(), figure.Plural(*o.Rows, "row"), factor, direction, figure.Exact(*o.EstimatedRows))
		advice, flag := d.estimateAdvice(o)
		finding := d.finding(o, FindingMisestimate, problem, advice)
		finding.Figure, finding.Flag, finding.Seconds = factor, flag, nil
		findings = append(findings, finding)
	}
	return findings
}

func (d diagnosis) estimateAdvice(o placed) (advice, flag string) {
	switch {
	case o.isInRound():
		return "The rounds of a recursion are planned once, from its first rows.", ""
	case o.stage.Exchange == nil:
		return "No later stage depended on it.", ""
	case d.run.Mode == ModeStatic:
		flag = "--mode adaptive"
		return "Try " + flag + ", which plans the rest from the true count.", flag
	}
	return "Later stages were planned from the true count.", ""
}

// isInRound reports whether the operator is part of a recursion's step. A recursion's first child gives its first rows.
func (o placed) isInRound() (is bool) {
	o.stage.Root.Walk(func(loop *Operator) {
		for i := 1; loop != nil && loop.Kind == OpRecursive && i < len(loop.Children); i++ {
			loop.Children[i].Walk(func(member *Operator) { is = is || member == o.Operator })
		}
	})
	return is
}
