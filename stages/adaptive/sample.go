package adaptive

import (
	"context"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages/split"
)

const (
	// A sample reads this many rows.
	fileSampleRows     = 16 << 10
	databaseSampleRows = 4 << 10
	// A table of up to this many samples is measured whole instead.
	sampledTableFactor = 4
)

// checkUncertainInputs checks each input whose estimate, if wrong, would change the plan. It does so before the
// next stage commits to that plan: by a sample, or else by running the input first.
func (p *Planner) checkUncertainInputs(ctx context.Context) error {
	if p.options.Minimal {
		return nil
	}
	if p.lastFinished == nil && p.joinsRemain() {
		if err := p.checkLateScans(ctx); err != nil {
			return err
		}
	}
	for p.budget.allows(false) && p.joinsRemain() && p.isCostly(p.waiting[0]) {
		p.budget.spend(false)
		root := p.remainingPlan(false)
		u, stake := p.firstAtStake(ctx, root)
		err := ctx.Err()
		switch {
		case u == nil || err != nil:
			return err
		case p.canSample(u.node):
			err = p.sample(ctx, root, u)
		case p.isCheapToRunFirst(u, stake) && p.budget.spend(true):
			err = p.runFirst(ctx, root, u)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isCostly reports whether a stage could waste much if the plan is wrong. A stage that only stores a small input
// cannot, and running it is the cheapest way to know more.
func (p *Planner) isCostly(c *split.Cut) bool {
	if c.Urgent {
		return false
	}
	return hasJoin(c) || slices.ContainsFunc(c.Members, func(member logical.Node) bool {
		switch member.(type) {
		case *logical.Scan, *logical.Filter:
			_, most := p.estimator.Bounds(member)
			return most*rowCost > leastStake
		}
		return false
	})
}

func (p *Planner) canSample(node logical.Node) bool {
	scan, ok := node.(*logical.Scan)
	return ok && p.options.Sampler != nil && estimate.TableRows(scan.Table) > sampledTableFactor*sampleRows(scan)
}

func sampleRows(scan *logical.Scan) float64 {
	if catalog.TraitsOf(scan.Table).StoresRows() {
		return databaseSampleRows
	}
	return fileSampleRows
}

// sample reads a few parts of a table, corrects the scan's estimate, and re-plans if that was a surprise.
func (p *Planner) sample(ctx context.Context, root logical.Node, u *uncertain) error {
	scan := u.node.(*logical.Scan)
	keys, expected := p.layout.JoinColumns.Keep(scan.Columns()), p.estimator.Of(scan)
	sample, err := p.options.Sampler(p.layout.SampleScan(scan, keys), int64(sampleRows(scan)), expr.IDs(keys))
	if err != nil {
		// A sample must not fail a query that would succeed without it. If the plan needs the damaged rows, the scan
		// itself will report them.
		p.estimator.Learn(scan, expected)
		return ctx.Err()
	}
	seen := &observation{node: scan, expected: expected.Rows, measured: expected.Rows}
	perRow := estimate.TableRows(scan.Table) / float64(sample.RowsRead)
	if sample.RowsKept > 0 {
		seen.measured = min(perRow*float64(sample.RowsKept), u.most)
	} else if sample.RowsRead > 0 {
		seen.measured = min(perRow/2, expected.Rows) // A sample cannot prove a scan empty, so it counts half a row.
	}
	fact := p.estimator.Supposing(scan, seen.measured)
	for _, key := range keys {
		if measured, ok := sample.Columns[key.ID]; ok {
			fact.Update(key.ID, func(c *estimate.Column) {
				seen.observeColumn(c, key, measured, float64(sample.RowsKept), true)
			})
		}
	}
	p.estimator.Learn(scan, fact)
	if seen.isSurprise() && p.budget.spend(true) {
		err = p.replan(ctx, root, seen, false)
	}
	if err != nil || sample.RowsKept > 0 || sample.RowsRead == 0 {
		return err
	}
	const missedRows = 3 // A sample that should keep so many rows seldom keeps none.
	return p.runFirstIfFree(ctx, scan, min(missedRows*perRow, u.most))
}

// isCheapToRunFirst reports whether running an input first costs less than is at stake. Its rows must then be
// stored, and it loses the runtime filters that it would have had.
func (p *Planner) isCheapToRunFirst(u *uncertain, stake float64) bool {
	kept := 1.0
	logical.Visit(u.node, func(node logical.Node) {
		if scan, ok := node.(*logical.Scan); ok {
			kept = min(kept, p.layout.Estimator.Of(scan).Rows/p.estimator.Of(scan).Rows)
		}
	})
	lostFilters := (1 - kept) * p.estimator.Work(u.node).Avoidable
	storing := estimate.CopyCost(u.most, p.estimator.Of(u.node).Width(logical.Given(u.node)))
	return lostFilters+storing < stake
}

// runFirst moves an uncertain input to the front, in a stage of its own.
func (p *Planner) runFirst(ctx context.Context, root logical.Node, u *uncertain) error {
	p.splitter.RunFirst(u.node)
	waiting := p.waiting
	if err := p.adopt(ctx, root, true); err != nil {
		return err
	}
	if !slices.EqualFunc(waiting, p.waiting, func(a, b *split.Cut) bool { return a.Stage.ID == b.Stage.ID }) {
		p.explainRunFirst(u, waiting)
	}
	return nil
}
