package adaptive

// Inputs that may be empty: should one go first?
//
// If the build side of an inner or a semi join is empty, all that ran before it was wasted, whatever the order of the
// joins. A stage that only scans a table, and takes no runtime filter, costs the same in any place. So where much work
// comes before such a stage and its estimate is a guess, a sample is taken. If that keeps nothing, the stage goes first.

import (
	"context"

	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/split"
)

// lateScans lists the scans that could run now, may be empty, and wait behind much work that they would then spare.
func (p *Planner) lateScans() (late []*logical.Scan) {
	// Beside the scan itself, which must run in any case, less than this share is not worth a sample.
	const leastShare = 0.3
	before := 0.0
	for _, c := range p.waiting {
		work := p.layout.Work(c)
		scan, isScan := split.WithoutProjects(c.Node).(*logical.Scan)
		if isScan && before > max(leastStake, leastShare*work.Fixed) && endsJoinIfEmpty(c) && p.canSample(scan) &&
			len(stages.FilterSources(c.Stage)) == 0 && p.mayBeTiny(scan) {
			late = append(late, scan)
		}
		before += work.Total()
	}
	return late
}

func endsJoinIfEmpty(c *split.Cut) bool {
	return c.Role == split.RoleBuild && (c.Join.Kind == logical.Inner || c.Join.Kind == logical.Semi)
}

func (p *Planner) mayBeTiny(node logical.Node) bool {
	const tiny = 100
	fewest, _ := p.estimator.Bounds(node)
	return differs(fewest, p.estimator.Of(node).Rows, tiny)
}

// checkLateScans samples those of the first plan, until one seems empty.
func (p *Planner) checkLateScans(ctx context.Context) error {
	const mostSamples = 3
	late := p.lateScans()
	for _, scan := range late[:min(len(late), mostSamples)] {
		u := &uncertain{node: scan}
		u.fewest, u.most = p.estimator.Bounds(scan)
		if err := p.sample(ctx, p.remainingPlan(false), u); err != nil || p.waiting[0].Urgent {
			return err
		}
	}
	return nil
}

// runFirstIfFree moves a scan whose sample kept nothing to the front, if its stage is the same there.
// A sample cannot prove that it is empty, but the stage can.
func (p *Planner) runFirstIfFree(ctx context.Context, scan *logical.Scan, mostRows float64) error {
	for _, c := range p.waiting[1:] {
		isFree := split.WithoutProjects(c.Node) == scan && len(stages.FilterSources(c.Stage)) == 0
		if isFree && endsJoinIfEmpty(c) && p.budget.spend(true) {
			return p.runFirst(ctx, p.remainingPlan(false), &uncertain{node: scan, most: mostRows})
		}
	}
	return nil
}
