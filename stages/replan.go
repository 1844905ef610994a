package stages

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/joinorder"
	"github.com/daftui/daftui/stages/record"
)

// A plan is changed only for another that saves this share of its cost, and so many nanoseconds.
const (
	leastShare  = 0.2
	leastSaving = 50e3
)

// react takes in a finished stage, and plans again if it was not as expected.
func (p *Planner) react(c *cut, m Measurement) error {
	found := p.learn(c, m)
	if p.results[c.stage.ID].isEmpty() {
		before := p.remainingPlan(false)
		after := p.optimizer.DropEmpty(p.remainingPlan(true))
		if dropped := droppedWork(before, after); dropped != "" {
			p.record(record.ReplanEmptyInput, found, dropped, p.shape(before), p.shape(after))
			return p.replan(after, found, true)
		}
	}
	if !p.joinsRemain() || !found.surprises() && !c.urgent && !p.outgrewStrategy(c) {
		return nil
	}
	return p.replan(p.remainingPlan(false), found, false)
}

func (p *Planner) joinsRemain() bool {
	return slices.ContainsFunc(p.layout.order[p.handedOut:], (*cut).joins)
}

func (c *cut) joins() bool {
	return slices.ContainsFunc(c.members, func(member logical.Node) bool {
		_, joins := member.(*logical.Join)
		return joins
	})
}

// outgrewStrategy reports whether a build side came out near enough to the
// memory budget that even a small error could call for the other strategy.
func (p *Planner) outgrewStrategy(c *cut) bool {
	budget := p.options.tableBytes()
	return c.role == roleBuild && budget > 0 &&
		(p.layout.isShuffled(c.join) || 4*float64(p.results[c.stage.ID].measured.Bytes) > budget/2)
}

// replan optimizes what remains, and records each thing that it changes.
// reshaped says that root already differs from the plan in force.
func (p *Planner) replan(root logical.Node, found *finding, reshaped bool) error {
	var changes []joinorder.Change
	// A surprise of many rows always earns a search. Among many joins, small ones share a budget.
	if math.Abs(found.measured-found.expected)*rowCost > leastStake || p.canAfford(p.reordering, root) {
		before := p.optimizer.Effort
		root, changes = p.optimizer.Reorder(root, p.optimizer.Estimator, leastShare, leastSaving)
		p.reordering += p.optimizer.Effort - before
	}
	for _, change := range changes {
		p.recordOrder(change, found)
	}
	before, waiting := p.layout, p.layout.order[p.handedOut:]
	var ranks map[identity]int
	if reshaped = reshaped || len(changes) > 0; !reshaped {
		ranks = ranksOf(waiting)
	}
	clear(p.examined) // A doubt that did not matter by the old figures may matter by the new.
	if err := p.adopt(root, ranks); err != nil {
		return err
	}
	if !p.recordStrategies(before, found) && !reshaped {
		p.recordStageOrder(waiting, ranks, found)
	}
	return nil
}

// canAfford reports whether the effort that has gone into searches is still small beside the work that remains.
func (p *Planner) canAfford(effort float64, root logical.Node) bool {
	const share, leastBudget = 0.02, 2e6
	return effort < leastBudget || effort < share*p.optimizer.Estimator.Work(root).Total()
}

func ranksOf(cuts []*cut) map[identity]int {
	ranks := make(map[identity]int, len(cuts))
	for i, c := range cuts {
		ranks[c.identity()] = i
	}
	return ranks
}

func (p *Planner) record(kind string, found *finding, consequence, before, after string) {
	p.replans = append(p.replans, record.Replan{
		AfterStage: p.lastFinished, Kind: kind, Reason: found.clause() + ": " + consequence + ".",
		Subject: found.subject, ExpectedRows: wholeRows(found.expected), MeasuredRows: wholeRows(found.measured),
		Before: before, After: after,
	})
}

func (p *Planner) recordOrder(change joinorder.Change, found *finding) {
	saving := fmt.Sprintf("for %.0f%% less work", min(99, 100*(1-change.CostAfter/change.CostBefore)))
	before, after := p.shape(change.Before), p.shape(change.After)
	kind, consequence := record.ReplanBuildSide, p.otherSides(change)
	if !change.OnlySides {
		kind, consequence = record.ReplanJoinOrder, p.otherOrder(change)
	}
	p.record(kind, found, consequence+", "+saving, before, after)
}

// otherOrder names the first join that is new, and the first that is gone.
func (p *Planner) otherOrder(change joinorder.Change) string {
	firstMissing := func(from, in logical.Node) string {
		var others []string
		eachJoin(in, change.Inputs, func(n *logical.Join) { others = append(others, p.inputNames(n)) })
		var first, missing *logical.Join
		eachJoin(from, change.Inputs, func(n *logical.Join) {
			if first = cmp.Or(first, n); !slices.Contains(others, p.inputNames(n)) {
				missing = cmp.Or(missing, n)
			}
		})
		return p.shape(cmp.Or(missing, first))
	}
	added, gone := firstMissing(change.After, change.Before), firstMissing(change.Before, change.After)
	if added == gone { // Several inputs have one name.
		return "the joins are reordered"
	}
	return added + " replaces " + gone
}

// otherSides names the inputs that are now built into hash tables, and those that no longer are.
func (p *Planner) otherSides(change joinorder.Change) string {
	built := func(root logical.Node) (inputs []string) {
		eachJoin(root, change.Inputs, func(n *logical.Join) {
			_, build, _, _ := sides(n)
			inputs = append(inputs, p.inputNames(build))
		})
		return inputs
	}
	was, now := built(change.Before), built(change.After)
	switch was, now = without(was, now), without(now, was); {
	case len(was) == 0 || len(now) == 0:
		return "the hash table is built from the other side"
	case len(now) > 1:
		return fmt.Sprintf("%d joins swap sides, the first to build from %s", len(now), now[0])
	}
	return fmt.Sprintf("the hash table is built from %s instead of %s", now[0], listed(was))
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}

// eachJoin visits the joins between inputs in the order in which they run.
func eachJoin(node logical.Node, inputs []logical.Node, visit func(*logical.Join)) {
	if slices.Contains(inputs, node) {
		return
	}
	n, joins := node.(*logical.Join)
	if !joins {
		eachJoin(node.Children()[0], inputs, visit)
		return
	}
	probe, build, _, _ := sides(n)
	eachJoin(build, inputs, visit)
	eachJoin(probe, inputs, visit)
	visit(n)
}

// recordStrategies records the joins that are as before but for their strategy, and reports whether there are any.
func (p *Planner) recordStrategies(before *layout, found *finding) (changed bool) {
	if len(before.shuffled) == 0 && len(p.layout.shuffled) == 0 {
		return false
	}
	was := map[identity]bool{}
	logical.Visit(before.root, func(node logical.Node) {
		if n, ok := node.(*logical.Join); ok {
			_, build, _, _ := sides(n)
			was[identify(build, false)] = before.shuffled[n]
		}
	})
	logical.Visit(p.layout.root, func(node logical.Node) {
		n, ok := node.(*logical.Join)
		if !ok {
			return
		}
		_, build, _, _ := sides(n)
		shuffled, known := was[identify(build, false)]
		if !known || shuffled == p.layout.shuffled[n] {
			return
		}
		changed = true
		bytes, budget := p.layout.tableBytes(n), p.options.tableBytes()
		verdict := "fits in memory, so it is broadcast"
		switch {
		case !shuffled && bytes > budget:
			verdict = "is over the " + byteSize(budget) + " allowed, so it is shuffled"
		case !shuffled:
			verdict = "does not fit beside the others, so it is shuffled"
		}
		consequence := fmt.Sprintf("the %s hash table of %s %s", byteSize(bytes), p.inputNames(build), verdict)
		p.record(record.ReplanJoinStrategy, found, consequence, strategyName(shuffled), strategyName(!shuffled))
	})
	return changed
}

// recordStageOrder records the first stage that has moved ahead of another.
func (p *Planner) recordStageOrder(waiting []*cut, ranks map[identity]int, found *finding) {
	expected := 0
	for _, c := range p.layout.order {
		rank, known := ranks[c.identity()]
		if !known || len(p.layout.order) != len(waiting) {
			return
		}
		if rank != expected {
			ahead, behind := p.layout.subject(c), p.inputNames(waiting[expected].node)
			consequence := fmt.Sprintf("%s now runs before %s, so that its keys filter more rows", ahead, behind)
			p.record(record.ReplanStageOrder, found, consequence, stageList(waiting), stageList(p.layout.order))
			return
		}
		expected++
	}
}

// droppedWork says what an empty input has made needless, or is empty if nothing.
func droppedWork(before, after logical.Node) string {
	count := func(root logical.Node) (scans []*logical.Scan, joins int) {
		logical.Visit(root, func(node logical.Node) {
			switch n := node.(type) {
			case *logical.Scan:
				scans = append(scans, n)
			case *logical.Join:
				joins++
			}
		})
		return scans, joins
	}
	scansBefore, joinsBefore := count(before)
	scansAfter, joinsAfter := count(after)
	var unread, work []string
	for _, scan := range scansBefore {
		if !slices.Contains(scansAfter, scan) {
			unread = append(unread, scanName(scan))
		}
	}
	if joins := joinsBefore - joinsAfter; joins > 0 {
		work = append(work, counted(float64(joins), "join")+toBe(joins)+"dropped")
	}
	if len(unread) > 0 {
		work = append(work, listed(unread)+toBe(len(unread))+"never read")
	}
	return strings.Join(work, ", and ")
}
