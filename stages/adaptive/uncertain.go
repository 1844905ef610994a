package adaptive

// Uncertain estimates: which ones could change the plan?
//
// Metadata cannot tell what a LIKE or a HAVING keeps, or whether two conditions repeat each other. The estimator
// gives a range of rows for such an input. Checking every one would cost more than most queries take, and most do
// not matter: the same plan is best over the whole range. So the planner asks the optimizer a what-if question for
// each end of the range. The stake is the work that another plan would save in that case. Only an input with a
// large stake is checked.

import (
	"cmp"
	"context"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages/split"
)

// uncertain is an input of a join whose estimate may be far off.
type uncertain struct {
	node logical.Node
	// cases are what the node may give instead.
	cases        []*estimate.Relation
	fewest, most float64
}

// assumptions gives some nodes other rows than their estimates.
type assumptions map[logical.Node]*estimate.Relation

// uncertainInputs lists those that have not been examined, the widest range first.
func (p *Planner) uncertainInputs(root logical.Node) []*uncertain {
	var inputs []*uncertain
	add := func(node logical.Node, rows *estimate.Relation) {
		if p.estimator.Learned(node) || p.examined[p.splitter.Identify(node)] || p.splitter.RunsFirst(node) {
			return
		}
		at := slices.IndexFunc(inputs, func(u *uncertain) bool { return u.node == node })
		if at < 0 {
			fewest, most := p.estimator.Bounds(node)
			at, inputs = len(inputs), append(inputs, &uncertain{node: node, fewest: fewest, most: most})
		}
		inputs[at].cases = append(inputs[at].cases, rows)
	}
	var visit func(node logical.Node, joined bool)
	visit = func(node logical.Node, joined bool) {
		switch n := node.(type) {
		case *logical.Recursive:
			return
		case *logical.Join:
			p.possibleHotKeys(n, add)
			joined = true
		case *logical.Scan, *logical.Filter:
			if !joined || !isInput(node) {
				break
			}
			fewest, most := p.estimator.Bounds(node)
			for _, extreme := range [2]float64{fewest, most} {
				if differs(extreme, p.estimator.Of(node).Rows, 2) {
					add(node, p.estimator.Supposing(node, extreme))
				}
			}
		}
		for _, child := range node.Children() {
			visit(child, joined)
		}
	}
	visit(root, false)
	slices.SortStableFunc(inputs, func(a, b *uncertain) int { return cmp.Compare(b.most-b.fewest, a.most-a.fewest) })
	return inputs
}

// isInput reports whether a node stays whole when joins are reordered.
func isInput(node logical.Node) bool {
	switch n := node.(type) {
	case *logical.Filter:
		return isInput(n.Input)
	case *logical.Project:
		return isInput(n.Input)
	}
	_, joins := node.(*logical.Join)
	return !joins
}

// possibleHotKeys adds the case that a hot key, measured on one side of a join, is as frequent on the other side.
// The join would then multiply rows.
func (p *Planner) possibleHotKeys(n *logical.Join, add func(logical.Node, *estimate.Relation)) {
	suspect := func(side logical.Node, column expr.ColumnID, partner estimate.Column) {
		if partner.Hot == nil {
			return
		}
		logical.Visit(side, func(node logical.Node) {
			if !makes(node, column) || !isInput(node) {
				return
			}
			rows := p.estimator.Of(node)
			if own := rows.Column(column); own.Hot == nil && !(own.Known && own.Distinct >= rows.Rows/2) {
				skewed := rows.Resized(rows.Rows)
				skewed.Update(column, func(c *estimate.Column) { c.Hot, c.HotShare = partner.Hot, partner.HotShare })
				add(node, skewed)
			}
		})
	}
	keys, _ := n.HashKeys()
	for _, key := range keys {
		suspect(n.Left, key.Left.ID, p.estimator.Of(n.Right).Column(key.Right.ID))
		suspect(n.Right, key.Right.ID, p.estimator.Of(n.Left).Column(key.Left.ID))
	}
}

// makes reports whether a node reads a column from a table or computes it.
func makes(node logical.Node, column expr.ColumnID) bool {
	switch n := node.(type) {
	case *logical.Scan:
		return expr.Position(n.Columns(), column) >= 0
	case *logical.Project:
		at := expr.Position(n.Output, column)
		return at >= 0 && n.Exprs[at].Column != column
	}
	return false
}

// firstAtStake finds an uncertain input on which the choice of plan depends, and gives its stake in nanoseconds.
func (p *Planner) firstAtStake(ctx context.Context, root logical.Node) (*uncertain, float64) {
	canSearch := true
	for _, u := range p.uncertainInputs(root) {
		if ctx.Err() != nil {
			break
		}
		p.examined[p.splitter.Identify(u.node)] = true
		if canSearch = canSearch && p.budget.allows(false) && p.canSearch(p.budget.whatIfs, root); canSearch {
			if stake := p.stakeOf(u, root); stake > 0 {
				return u, stake
			}
		} else if p.canSample(u.node) {
			// Among many joins, a sample costs less than finding out whether it is needed.
			if work := p.estimator.Work(u.node).Total(); work > p.leastSaving() {
				return u, work
			}
		}
	}
	return nil, 0
}

// stakeOf is the work that depends on an uncertain input, or zero if that is too little to check it.
func (p *Planner) stakeOf(u *uncertain, root logical.Node) float64 {
	for _, rows := range u.cases {
		if stake := p.whatIf(root, assumptions{u.node: rows}); stake > 0 {
			return stake
		}
	}
	next := p.waiting[0]
	if stake := p.filterStake(u, next); stake > 0 {
		return stake
	}
	// Two errors may matter only together: this input is tiny, and the one that is about to run is large.
	both := p.scansAtTheirLargest(next)
	mayBeTiny := differs(u.fewest, p.estimator.Of(u.node).Rows, 2)
	if len(both) == 0 || both[u.node] != nil || !mayBeTiny || p.whatIf(root, both) > 0 {
		return 0
	}
	both[u.node] = p.estimator.Supposing(u.node, u.fewest)
	return p.whatIf(root, both)
}

// whatIf is the work that another join order would save under some assumptions, or zero if that is little.
func (p *Planner) whatIf(root logical.Node, assumed assumptions) (saving float64) {
	if !p.budget.spend(false) {
		return 0
	}
	estimator := p.estimator.Fork()
	for node, rows := range assumed {
		estimator.Learn(node, rows)
	}
	before := p.optimizer.Effort
	_, changes := p.optimizer.Reorder(root, estimator, split.LeastShare, p.leastSaving())
	p.budget.whatIfs += p.optimizer.Effort - before
	for _, change := range changes {
		saving += change.CostBefore - change.CostAfter
	}
	return saving
}

// filterStake is the work that a stage would save by waiting for a runtime filter from an uncertain input, if that
// input turned out tiny. It is zero if that is little.
func (p *Planner) filterStake(u *uncertain, next *split.Cut) float64 {
	if !p.mayBeTiny(u.node) {
		return 0
	}
	saving := p.layout.Work(next).Avoidable
	if saving <= p.leastSaving() {
		return 0
	}
	input := p.splitter.Identify(u.node)
	for source, leaf := range next.PossibleFilters() {
		if source.Position < next.Position {
			continue
		}
		hasInput, needsLeaf := false, false
		logical.Visit(source.Node, func(node logical.Node) {
			hasInput = hasInput || p.splitter.Identify(node) == input
			needsLeaf = needsLeaf || node == leaf
		})
		if hasInput && !needsLeaf {
			return saving
		}
	}
	return 0
}

// scansAtTheirLargest assumes the most rows for each scan of a stage that may keep far more than expected.
func (p *Planner) scansAtTheirLargest(c *split.Cut) assumptions {
	largest := assumptions{}
	for _, member := range c.Members {
		if scan, ok := member.(*logical.Scan); ok {
			if _, most := p.estimator.Bounds(scan); differs(most, p.estimator.Of(scan).Rows, 2) {
				largest[scan] = p.estimator.Supposing(scan, most)
			}
		}
	}
	return largest
}
