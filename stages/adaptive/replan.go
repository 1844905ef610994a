package adaptive

import (
	"context"

	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/joinorder"
	"github.com/daftui/daftui/stages/split"
)

// afterStage decides whether a finished stage calls for a new plan.
func (p *Planner) afterStage(ctx context.Context, c *split.Cut, seen *observation) error {
	if p.results[c.Stage.ID].isEmpty() && p.budget.spend(true) {
		before := p.remainingPlan(false)
		after := p.optimizer.DropEmpty(p.remainingPlan(true))
		if p.explainDropped(before, after, seen) {
			return p.replan(ctx, after, seen, true)
		}
	}
	matters := seen.isSurprise() && p.budget.allows(true) && p.mayPayForReplan(seen)
	// The inputs of a stage that runs first in order to be measured are urgent too, but settle nothing.
	settles := c.Urgent && !p.waiting[0].Urgent
	if !matters && !settles && !p.mayChangeStrategy(c) {
		return nil
	}
	if !p.joinsRemain() || !p.budget.spend(seen.isLarge() || settles) {
		return nil
	}
	return p.replan(ctx, p.remainingPlan(false), seen, false)
}

// mayPayForReplan is false where a new plan could save little more than it costs to make. Every plan has the same
// scans, so it can save only the rest of the work, which grows at most as the measured rows did. A surprising key
// has no such bound. The first few passes are too short to count.
func (p *Planner) mayPayForReplan(seen *observation) bool {
	const leastPasses, free = 25, 0.5e6
	if seen.key != nil || p.budget.spent < free || p.isEager() {
		return true
	}
	avoidable := 0.0
	for _, c := range p.waiting {
		avoidable += p.layout.Work(c).Avoidable
	}
	growth := max(1, seen.measured/max(seen.expected, 1))
	return growth*avoidable > leastPasses*p.budget.passCost
}

// mayChangeStrategy reports whether a build side is so near the memory budget that even a small error in its
// estimate could decide between broadcast and shuffle.
func (p *Planner) mayChangeStrategy(c *split.Cut) bool {
	const nearShare = 1.0 / 8
	budget, bytes := p.options.TableBudget(), float64(p.results[c.Stage.ID].measured.Bytes)
	return c.Role == split.RoleBuild && budget > 0 && (p.layout.IsShuffled(c.Join) || bytes > nearShare*budget)
}

// replan orders the joins of the remaining plan by the corrected estimates, splits it again, and records each
// thing that changed. reshaped says that root already differs from the plan in force.
func (p *Planner) replan(ctx context.Context, root logical.Node, seen *observation, reshaped bool) error {
	var changes []joinorder.Change
	if seen.isLarge() || p.canSearch(p.budget.reorders, root) {
		before := p.optimizer.Effort
		root, changes = p.optimizer.Reorder(root, p.estimator, split.LeastShare, split.LeastSaving)
		p.budget.reorders += p.optimizer.Effort - before
	}
	reshaped = reshaped || len(changes) > 0
	clear(p.examined) // An uncertain estimate that did not matter by the old figures may matter by the new ones.

	layout, waiting := p.layout, p.waiting
	if err := p.adopt(ctx, root, !reshaped); err != nil {
		return err
	}
	for _, change := range changes {
		p.explainJoins(change, seen)
	}
	if !p.explainStrategies(layout, seen) && !reshaped {
		p.explainStageOrder(waiting, seen)
	}
	return nil
}
