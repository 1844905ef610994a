package adaptive

// This file records each decision as facts: the evidence that it rests on, and its effect on the plan.
// Nothing here changes a plan.

import (
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/joinorder"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
)

func (p *Planner) add(replan record.Replan) {
	replan.AfterStage = p.lastFinished
	replan.SetReason()
	p.replans = append(p.replans, replan)
}

// addFor records a decision that rests on an observation.
func (p *Planner) addFor(seen *observation, kind string, effect record.Effect, before, after string) {
	evidence := record.Evidence{Kind: record.EvidenceRows}
	if seen.key != nil && !differs(seen.expected, seen.measured, surprisingDistinct) {
		evidence = *seen.key
	}
	evidence.Table, evidence.Sampled = tableOf(seen.node), seen.isSample()
	if !seen.isSample() {
		evidence.Stages = []int{seen.stage.ID}
	}
	p.add(record.Replan{
		Kind: kind, Evidence: &evidence, Effect: &effect, Subject: subject(seen.node, seen.stage),
		ExpectedRows: stages.WholeRows(seen.expected), MeasuredRows: stages.WholeRows(seen.measured),
		Before: before, After: after,
	})
}

// explainJoins records a new join order, or new build sides.
func (p *Planner) explainJoins(change joinorder.Change, seen *observation) {
	was, now := joinsOf(change.Before, change.Inputs), joinsOf(change.After, change.Inputs)
	kind, effect := record.ReplanJoinOrder, record.Effect{Kind: record.EffectReordered}
	if change.OnlySides {
		kind, effect.Kind = record.ReplanBuildSide, record.EffectSidesSwapped
		was, now = buildSides(was), buildSides(now)
		for _, node := range p.missing(now, was) {
			effect.Now = append(effect.Now, inputNames(node))
		}
		for _, node := range p.missing(was, now) {
			effect.Was = append(effect.Was, inputNames(node))
		}
	} else if added, gone := p.missing(now, was), p.missing(was, now); len(added) > 0 && len(gone) > 0 {
		effect.Now, effect.Was = []string{shape(added[0])}, []string{shape(gone[0])}
	}
	effect.Saving = record.Known(1 - change.CostAfter/change.CostBefore)
	p.addFor(seen, kind, effect, shape(change.Before), shape(change.After))
}

// missing lists the subplans of from that are not among others.
func (p *Planner) missing(from, others []logical.Node) []logical.Node {
	present := map[split.Identity]bool{}
	for _, node := range others {
		present[p.splitter.Identify(node)] = true
	}
	return slices.DeleteFunc(slices.Clone(from), func(node logical.Node) bool {
		return present[p.splitter.Identify(node)]
	})
}

// joinsOf lists the joins above some inputs, in the order in which they run.
func joinsOf(node logical.Node, inputs []logical.Node) []logical.Node {
	if slices.Contains(inputs, node) {
		return nil
	}
	n, joins := node.(*logical.Join)
	if !joins {
		return joinsOf(node.Children()[0], inputs)
	}
	probe, build := split.Sides(n)
	return append(append(joinsOf(build, inputs), joinsOf(probe, inputs)...), n)
}

func buildSides(joins []logical.Node) []logical.Node {
	sides := make([]logical.Node, len(joins))
	for i, join := range joins {
		_, sides[i] = split.Sides(join.(*logical.Join))
	}
	return sides
}

// explainStrategies records each build side that changed between broadcast and shuffle, and reports whether any did.
func (p *Planner) explainStrategies(before *split.Layout, seen *observation) (changed bool) {
	eachJoin := func(l *split.Layout, visit func(n *logical.Join, build logical.Node)) {
		logical.Visit(l.Root, func(node logical.Node) {
			if n, ok := node.(*logical.Join); ok {
				_, build := split.Sides(n)
				visit(n, build)
			}
		})
	}
	wasShuffled := map[split.Identity]bool{}
	eachJoin(before, func(n *logical.Join, build logical.Node) {
		wasShuffled[p.splitter.Identify(build)] = before.IsShuffled(n)
	})
	eachJoin(p.layout, func(n *logical.Join, build logical.Node) {
		was, known := wasShuffled[p.splitter.Identify(build)]
		if !known || was == p.layout.IsShuffled(n) || p.options.TableBudget() == 0 {
			return
		}
		effect := record.Effect{
			Kind: record.EffectShuffled, Now: []string{inputNames(build)},
			TableBytes:   stages.WholeRows(p.layout.TableBytes(n)),
			AllowedBytes: stages.WholeRows(p.options.TableBudget()),
		}
		if was {
			effect.Kind = record.EffectBroadcast
		}
		p.addFor(seen, record.ReplanJoinStrategy, effect, stages.Strategy(was), stages.Strategy(!was))
		changed = true
	})
	return changed
}

// explainStageOrder records the first stage that has moved ahead of another, if the stages are otherwise the same.
func (p *Planner) explainStageOrder(before []*split.Cut, seen *observation) {
	if len(before) != len(p.waiting) {
		return
	}
	for i, c := range p.waiting {
		if c.Identity == before[i].Identity {
			continue
		}
		if slices.ContainsFunc(before, func(old *split.Cut) bool { return old.Identity == c.Identity }) {
			effect := record.Effect{
				Kind: record.EffectRunsEarlier,
				Now:  []string{subject(c.Node, c.Stage)}, Was: []string{inputNames(before[i].Node)},
			}
			p.addFor(seen, record.ReplanStageOrder, effect, stageList(before), stageList(p.waiting))
		}
		return
	}
}

// explainRunFirst records that an uncertain input has moved to the front.
func (p *Planner) explainRunFirst(u *uncertain, before []*split.Cut) {
	evidence := &record.Evidence{Kind: record.EvidencePossibleHotKey, Table: tableOf(u.node)}
	if u.fewest != u.most {
		evidence.Kind = record.EvidenceUncertainRows
		evidence.FewestRows, evidence.MostRows = stages.WholeRows(u.fewest), stages.WholeRows(u.most)
	}
	p.add(record.Replan{
		Kind: record.ReplanStageOrder, Evidence: evidence, Effect: &record.Effect{Kind: record.EffectRunsFirst},
		Subject: shape(u.node), ExpectedRows: stages.WholeRows(p.estimator.Of(u.node).Rows),
		Before: stageList(before), After: stageList(p.waiting),
	})
}

// explainDropped records the joins and scans that an empty input made needless, and reports whether there are any.
func (p *Planner) explainDropped(before, after logical.Node, seen *observation) bool {
	count := func(root logical.Node) (scans []logical.Node, joins int) {
		logical.Visit(root, func(node logical.Node) {
			switch node.(type) {
			case *logical.Scan:
				scans = append(scans, node)
			case *logical.Join:
				joins++
			}
		})
		return scans, joins
	}
	scansBefore, joinsBefore := count(before)
	scansAfter, joinsAfter := count(after)
	effect := record.Effect{Kind: record.EffectDropped, Joins: max(joinsBefore-joinsAfter, 0)}
	for _, scan := range p.missing(scansBefore, scansAfter) {
		effect.Was = append(effect.Was, shape(scan))
	}
	if effect.Joins == 0 && len(effect.Was) == 0 {
		return false
	}
	p.addFor(seen, record.ReplanEmptyInput, effect, shape(before), shape(after))
	return true
}

func (p *Planner) explainCoalesce(inputs []result, bytes int64, tasks int) {
	evidence := &record.Evidence{Kind: record.EvidenceSmallPartitions, Bytes: &bytes}
	p.addForTasks(record.ReplanCoalesce, inputs, evidence, &record.Effect{Kind: record.EffectMerged, Tasks: tasks})
}

// addForTasks records a decision on how the partitions of some stages are read.
func (p *Planner) addForTasks(kind string, inputs []result, evidence *record.Evidence, effect *record.Effect) {
	first := inputs[0]
	for _, input := range inputs {
		evidence.Stages = append(evidence.Stages, input.stage.ID)
	}
	evidence.Partitions = len(first.measured.Partitions)
	p.add(record.Replan{
		Kind: kind, Evidence: evidence, Effect: effect, Subject: stageNames(evidence.Stages),
		ExpectedRows: stages.WholeRows(first.stage.Root.Info().EstimatedRows),
		MeasuredRows: record.Known(first.measured.Rows),
		Before:       figure.Plural(evidence.Partitions, "task"), After: figure.Plural(effect.Tasks, "task"),
	})
}
