package stages

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// doubt is an estimate that may be far off.
type doubt struct {
	node logical.Node
	// cases are what the node may give instead.
	cases        []*estimate.Relation
	fewest, most float64
}

// isDoubtable reports whether a node is of a kind that a doubt can be about.
func isDoubtable(node logical.Node) bool {
	switch node.(type) {
	case *logical.Scan, *logical.Filter, *logical.Project:
		return true
	}
	return false
}

// doubts lists those not yet examined among the inputs of joins, the widest first.
func (p *Planner) doubts(root logical.Node) []*doubt {
	estimator := p.optimizer.Estimator
	var doubts []*doubt
	add := func(node logical.Node, cases ...*estimate.Relation) {
		if id := identify(node, false); estimator.Learned(node) || p.examined[id] || p.measureFirst[id] {
			return
		}
		at := slices.IndexFunc(doubts, func(d *doubt) bool { return d.node == node })
		if at < 0 {
			fewest, most := estimator.Bounds(node)
			at, doubts = len(doubts), append(doubts, &doubt{node: node, fewest: fewest, most: most})
		}
		doubts[at].cases = append(doubts[at].cases, cases...)
	}
	var visit func(node logical.Node, joined bool)
	visit = func(node logical.Node, joined bool) {
		switch n := node.(type) {
		case *logical.Recursive:
			return
		case *logical.Join:
			p.doubtKeys(n, add)
			joined = true
		case *logical.Scan, *logical.Filter:
			rows := estimator.Of(node)
			fewest, most := estimator.Bounds(node)
			for _, extreme := range [2]float64{fewest, most} {
				if joined && isInput(node) && differs(extreme, rows.Rows, 2) {
					add(node, estimator.Supposing(node, extreme))
				}
			}
		}
		for _, child := range node.Children() {
			visit(child, joined)
		}
	}
	visit(root, false)
	slices.SortStableFunc(doubts, func(a, b *doubt) int { return cmp.Compare(b.most-b.fewest, a.most-a.fewest) })
	return doubts
}

// isInput reports whether a node keeps its place when joins are reordered.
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

// doubtKeys suspects a key of the repeats that were measured on the other side of its join: then the join explodes.
func (p *Planner) doubtKeys(n *logical.Join, add func(logical.Node, ...*estimate.Relation)) {
	estimator := p.optimizer.Estimator
	suspect := func(side logical.Node, column expr.ColumnID, partner estimate.Column) {
		if partner.Hot == nil {
			return
		}
		logical.Visit(side, func(node logical.Node) {
			if !makes(node, column) || !isInput(node) {
				return
			}
			rows := estimator.Of(node)
			if own := rows.Column(column); own.Hot == nil && !(own.Known && own.Distinct >= rows.Rows/2) {
				skewed := rows.Resized(rows.Rows)
				skewed.Update(column, func(c *estimate.Column) { c.Hot, c.HotShare = partner.Hot, partner.HotShare })
				add(node, skewed)
			}
		})
	}
	keys, _ := n.HashKeys()
	for _, key := range keys {
		suspect(n.Left, key.Left.ID, estimator.Of(n.Right).Column(key.Right.ID))
		suspect(n.Right, key.Right.ID, estimator.Of(n.Left).Column(key.Left.ID))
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
