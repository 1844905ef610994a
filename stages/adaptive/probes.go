package adaptive

// The order of probes: which of a running stage's joins should see a row first?
//
// A join that decides about each probe row by that row alone commutes with others of its kind, once the columns that
// it reads are there. Their hash tables are already built, so a new order costs nothing but new probers, and can begin
// at any batch. The best order of independent steps is by rank (Monma and Sidney's rule): the change in rows that a
// step makes, over its cost. A join that drops most goes first, and one that multiplies rows goes last.

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
)

const (
	probeTrialRows = 32 << 10
	// A join that has taken fewer rows than leastProbed is taken to keep them all.
	leastProbed = 256
	// leastProbeSaving is the work that a new order must save, in nanoseconds.
	leastProbeSaving = 1e6
)

func (p *Planner) trialRows() int64 { return cmp.Or(p.options.EagerRows, probeTrialRows) }

// movableJoins is nil for a stage with fewer than two.
func (p *Planner) movableJoins() map[int]bool {
	movable := map[int]bool{}
	for _, n := range p.runningJoins() {
		switch join := p.splitter.Operator(n); n.Kind {
		case logical.Inner, logical.Left, logical.Semi, logical.Anti, logical.Mark:
			if !n.BuildLeft && len(join.Keys) > 0 && p.optimizer.Movable(n.Condition) {
				movable[join.ID] = true
			}
		default:
		}
	}
	if len(movable) < 2 {
		return nil
	}
	return movable
}

// step is a join as a step of a pipeline. Both figures are for one probe row.
type step struct {
	stages.Probe
	growth, cost float64
}

func (s step) rank() float64 { return (s.growth - 1) / s.cost }

func (p *Planner) stepOf(probe stages.Probe) step {
	const valueBytes = 8
	n, s := probe.Join, step{Probe: probe, growth: 1}
	if probe.In >= min(leastProbed, p.trialRows()) {
		s.growth = float64(probe.Out) / float64(probe.In)
	}
	key := n.Build.Columns[expr.Position(n.Build.Columns, n.Keys[0].Build)]
	dense := len(n.Keys) == 1 && key.Type.IsInteger()
	s.cost = estimate.ProbeCost(1, float64(p.results[n.Build.Stage].measured.Rows), dense) +
		estimate.PairCost*float64(len(n.Residual.Conjuncts())) +
		estimate.OutputCost(s.growth, valueBytes*float64(len(n.Columns)))
	return s
}

func costOf(steps []step) (cost float64) {
	for _, s := range slices.Backward(steps) {
		cost = s.cost + s.growth*cost
	}
	return cost
}

// byRank takes, again and again, the step of the lowest rank among those whose columns are there.
func byRank(steps []step) (ordered []step) {
	for left := slices.Clone(steps); len(left) > 0; {
		ready := slices.DeleteFunc(slices.Clone(left), func(s step) bool {
			return slices.ContainsFunc(left, func(other step) bool { return other != s && feeds(other.Join, s.Join) })
		})
		best := slices.MinFunc(ready, func(a, b step) int { return cmp.Compare(a.rank(), b.rank()) })
		ordered, left = append(ordered, best), slices.DeleteFunc(left, func(s step) bool { return s == best })
	}
	return ordered
}

// feeds reports whether a join adds a column that another reads.
func feeds(first, second *stages.Join) bool {
	return slices.ContainsFunc(second.Reads(), func(id expr.ColumnID) bool {
		return id == first.Mark || expr.Position(first.Build.Columns, id) >= 0
	})
}

// OrderProbes gives a clearly better order for movable joins that follow each other in the running stage, or nil.
// probes are in the order in force, with what each has done since the last call.
func (p *Planner) OrderProbes(probes []stages.Probe) []*stages.Join {
	steps := make([]step, len(probes))
	for i, probe := range probes {
		steps[i] = p.stepOf(probe)
	}
	ordered := byRank(steps)
	before, after := costOf(steps), costOf(ordered)
	rows := max(float64(probes[0].In), probes[0].Join.Probe.Info().EstimatedRows)
	isClear := before-after > split.LeastShare*before && (before-after)*rows > leastProbeSaving
	if slices.Equal(steps, ordered) || !isClear && !p.isEager() {
		return nil
	}
	p.explainProbes(steps, ordered, 1-after/before)
	joins := make([]*stages.Join, len(ordered))
	for i, s := range ordered {
		joins[i] = s.Join
	}
	return joins
}

// explainProbes records a new order by the first join that has moved ahead, and the one whose place it took.
func (p *Planner) explainProbes(before, after []step, saving float64) {
	names := map[int]string{}
	for _, n := range p.runningJoins() {
		_, build := split.Sides(n)
		names[p.splitter.Operator(n).ID] = nameOf(build).operand()
	}
	chain := func(steps []step) (text string) {
		for _, s := range steps {
			text += " ⋈ " + names[s.Join.ID]
		}
		return stages.Clip("…"+text, maxNameBytes)
	}
	at := 0
	for before[at] == after[at] {
		at++
	}
	ahead, behind := after[at], before[at]
	measured := ahead
	if behind.growth*ahead.growth > 1 { // The one multiplies rows more than the other drops them.
		measured = behind
	}
	p.add(record.Replan{
		Kind: record.ReplanProbeOrder, DuringStage: &p.running.Stage.ID, Subject: names[measured.Join.ID],
		Evidence:     &record.Evidence{Kind: record.EvidenceProbes, Operator: measured.Join.ID, ProbeRows: &measured.In},
		MeasuredRows: &measured.Out, Before: chain(before), After: chain(after),
		Effect: &record.Effect{
			Kind: record.EffectProbesEarlier, Saving: &saving,
			Now: []string{names[ahead.Join.ID]}, Was: []string{names[behind.Join.ID]},
		},
	})
}
