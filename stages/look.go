package stages

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages/record"
)

const (
	// A sample reads so many rows. A table of a few times that is measured whole instead.
	fileSampleRows     = 16 << 10
	databaseSampleRows = 4 << 10
	sampledTableFactor = 4
	// leastStake is the nanoseconds of each core that must hang on an estimate
	// before it is worth a look: several times what a sample costs.
	leastStake = 8e6
	// rowCost is about the nanoseconds that it takes to keep a row and to join it.
	rowCost = 30
)

// look settles the doubts on which the plan hangs, before the next stage
// commits to it: by a sample, or by running the doubtful input first.
func (p *Planner) look() error {
	for !p.options.Minimal && p.joinsRemain() && p.isRisky(p.layout.order[p.handedOut]) {
		root := p.remainingPlan(false)
		d, stake := p.firstWeighty(root)
		if d == nil {
			return nil
		}
		var err error
		if p.canSample(d.node) {
			err = p.sample(root, d.node.(*logical.Scan), d)
		} else if p.isCheapToMeasure(d, stake) {
			err = p.measure(root, d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isRisky reports whether running a stage now could waste much. One that only
// keeps a small input is itself the cheapest way to learn more.
func (p *Planner) isRisky(c *cut) bool {
	if c.urgent {
		return false
	}
	rows := 0.0
	for _, member := range c.members {
		switch member.(type) {
		case *logical.Join:
			return true
		case *logical.Scan, *logical.Filter:
			_, most := p.optimizer.Estimator.Bounds(member)
			rows = max(rows, most)
		}
	}
	return rows*rowCost > leastStake
}

// firstWeighty finds a doubt under which another plan would be far better, and says by how many nanoseconds.
func (p *Planner) firstWeighty(root logical.Node) (*doubt, float64) {
	doubts, next := p.doubts(root), p.layout.order[p.handedOut]
	for _, d := range doubts {
		p.examined[identify(d.node, false)] = true
		// Among many joins, a sample costs less than finding out whether it is needed.
		if !p.canAfford(p.supposing, root) {
			if work := p.optimizer.Estimator.Work(d.node).Total(); p.canSample(d.node) && work > leastStake {
				return d, work
			}
			continue
		}
		for _, rows := range d.cases {
			if stake := p.stake(root, map[logical.Node]*estimate.Relation{d.node: rows}); stake > 0 {
				return d, stake
			}
		}
		if stake := p.filterStake(d, next); stake > 0 {
			return d, stake
		}
		// Two errors may matter only together: this input is tiny, and the one that is about to run is not.
		both := p.atTheirLargest(next)
		if len(both) > 0 && both[d.node] == nil && differs(d.fewest, p.optimizer.Estimator.Of(d.node).Rows, 2) && p.stake(root, both) == 0 {
			both[d.node] = p.optimizer.Estimator.Supposing(d.node, d.fewest)
			if stake := p.stake(root, both); stake > 0 {
				return d, stake
			}
		}
	}
	return nil, 0
}

// stake is what another plan would save if some nodes gave other rows, or zero if that is not worth a look.
func (p *Planner) stake(root logical.Node, supposed map[logical.Node]*estimate.Relation) float64 {
	estimator := p.optimizer.Estimator.Fork()
	for node, rows := range supposed {
		estimator.Learn(node, rows)
	}
	before := p.optimizer.Effort
	_, changes := p.optimizer.Reorder(root, estimator, leastShare, leastStake*float64(p.options.Threads))
	p.supposing += p.optimizer.Effort - before
	saving := 0.0
	for _, change := range changes {
		saving += change.CostBefore - change.CostAfter
	}
	return saving
}

// filterStake is what a stage would save by waiting for the keys of a doubtful
// input that turned out tiny, or zero if that is not worth a look.
func (p *Planner) filterStake(d *doubt, c *cut) float64 {
	const tiny = 100
	if !differs(d.fewest, p.optimizer.Estimator.Of(d.node).Rows, tiny) {
		return 0
	}
	doubted := identify(d.node, false)
	for _, o := range c.offers {
		if source := o.source.cut; source == nil || slices.Index(p.layout.order, source) < p.handedOut {
			continue
		}
		holds, waits := false, false
		logical.Visit(o.source.cut.node, func(node logical.Node) {
			holds, waits = holds || isDoubtable(node) && identify(node, false) == doubted, waits || node == o.leaf
		})
		if saving := c.work(p.layout.estimator).Avoidable; holds && !waits && saving > leastStake*float64(p.options.Threads) {
			return saving
		}
	}
	return 0
}

// atTheirLargest gives the scans of a stage that may keep far more rows than expected, as they would be then.
func (p *Planner) atTheirLargest(c *cut) map[logical.Node]*estimate.Relation {
	estimator, largest := p.optimizer.Estimator, map[logical.Node]*estimate.Relation{}
	for _, member := range c.members {
		if scan, ok := member.(*logical.Scan); ok {
			if _, most := estimator.Bounds(scan); differs(most, estimator.Of(scan).Rows, 2) {
				largest[scan] = estimator.Supposing(scan, most)
			}
		}
	}
	return largest
}

func (p *Planner) canSample(node logical.Node) bool {
	scan, ok := node.(*logical.Scan)
	return ok && p.options.Sampler != nil && estimate.TableRows(scan.Table) > sampledTableFactor*sampleRows(scan)
}

func sampleRows(scan *logical.Scan) float64 {
	if scan.Table.Format() == "sqlite" {
		return databaseSampleRows
	}
	return fileSampleRows
}

// sample looks at a few morsels of a scan, and re-plans if they are not as expected.
func (p *Planner) sample(root logical.Node, scan *logical.Scan, d *doubt) error {
	estimator := p.optimizer.Estimator
	keys := p.layout.joinColumns.Keep(scan.Columns())
	narrow := exactly(&Scan{
		Operator: Operator{Columns: scan.Columns(), EstimatedRows: estimator.Of(scan).Rows}, Table: scan.Table, Alias: scan.Alias,
		Request: catalog.ScanRequest{Columns: scan.Read, Fields: scan.Fields, Output: scan.Output, Filters: scan.Filters},
	}, keys).(*Scan)
	dropUnread(&narrow.Request)
	sample, err := p.options.Sampler(narrow, int64(sampleRows(scan)), expr.IDs(keys))
	if err != nil {
		// The scan itself will meet the fault, if the plan ever needs those rows.
		estimator.Learn(scan, estimator.Of(scan))
		return nil //nolint:nilerr // A sample must not fail a query that would succeed without it.
	}
	found := &finding{subject: scanName(scan), expected: estimator.Of(scan).Rows, sampled: true}
	found.measured = found.expected
	if perRow := estimate.TableRows(scan.Table) / float64(sample.RowsRead); sample.RowsKept > 0 {
		found.measured = min(perRow*float64(sample.RowsKept), d.most)
	} else if sample.RowsRead > 0 {
		found.measured = min(perRow/2, found.expected)
	}
	fact := estimator.Supposing(scan, found.measured)
	for _, key := range keys {
		if measured, ok := sample.Columns[key.ID]; ok {
			fact.Update(key.ID, func(c *estimate.Column) { found.learnColumn(c, key, measured, float64(sample.RowsKept), true) })
		}
	}
	estimator.Learn(scan, fact)
	if !found.surprises() {
		return nil
	}
	return p.replan(root, found, false)
}

// dropUnread takes the columns that are neither given nor tested out of a request.
func dropUnread(request *catalog.ScanRequest) {
	tested := logical.ColumnSet(nil).WithReads(request.Filters...)
	var kept []int
	for i, column := range request.Columns {
		if i < request.Output || tested.Has(column.ID) {
			kept = append(kept, i)
		}
	}
	request.Columns, request.Fields = pick(request.Columns, kept), pick(request.Fields, kept)
}

// isCheapToMeasure reports whether running an input first costs less than is at
// stake: its rows are kept, and it loses the runtime filters that it would have had.
func (p *Planner) isCheapToMeasure(d *doubt, stake float64) bool {
	estimator := p.optimizer.Estimator
	kept := 1.0
	logical.Visit(d.node, func(node logical.Node) {
		if scan, ok := node.(*logical.Scan); ok {
			kept = min(kept, p.layout.estimator.Of(scan).Rows/estimator.Of(scan).Rows)
		}
	})
	rows := estimator.Of(d.node)
	return (1-kept)*estimator.Work(d.node).Avoidable+estimate.CopyCost(d.most, rows.Width(logical.Given(d.node))) < stake
}

// measure moves a doubtful input to the front, in a stage of its own.
func (p *Planner) measure(root logical.Node, d *doubt) error {
	p.measureFirst[identify(d.node, false)] = true
	waiting := p.layout.order[p.handedOut:]
	ranks := ranksOf(waiting)
	if err := p.adopt(root, ranks); err != nil {
		return err
	}
	sameStage := func(a, b *cut) bool { return a.stage.ID == b.stage.ID }
	if slices.EqualFunc(waiting, p.layout.order, sameStage) {
		return nil
	}
	subject := p.shape(d.node)
	reason := fmt.Sprintf("%s may keep from %s to %s", subject, thousands(d.fewest), counted(d.most, "row"))
	if d.fewest == d.most {
		reason = subject + " may share a frequent key with the other side of its join"
	}
	p.replans = append(p.replans, record.Replan{
		AfterStage: p.lastFinished, Kind: record.ReplanStageOrder, Subject: subject, ExpectedRows: wholeRows(p.optimizer.Estimator.Of(d.node).Rows),
		Reason: reason + ": it runs first, because the best plan depends on it.",
		Before: stageList(waiting), After: stageList(p.layout.order),
	})
	return nil
}
