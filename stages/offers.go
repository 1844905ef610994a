package stages

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// keySource is a column of a stage's exchange.
type keySource struct {
	// cut is nil if the stage has already run.
	cut   *cut
	stage int
	key   expr.ColumnID
	// node and column are where the values can be estimated.
	node   logical.Node
	column expr.ColumnID
}

// offer is a runtime filter that is right if its source runs before its leaf's stage.
type offer struct {
	source *keySource
	leaf   logical.Node
	column expr.ColumnID
	// share is the part of the leaf's rows that it is expected to keep.
	share float64
}

// bound says that each value of a column is NULL or occurs in a source.
type bound struct {
	column expr.ColumnID
	source *keySource
}

// findOffers carries the keys of every stage up the plan, and at each join down
// the other side. It returns the bounds that hold for the node's output.
func (l *layout) findOffers(node logical.Node) []bound {
	var bounds []bound
	switch n := node.(type) {
	case *logical.Join:
		bounds = l.offerAcross(n, l.findOffers(n.Left), l.findOffers(n.Right))
	case *logical.Filter, *logical.Sort, *logical.Limit, *logical.Window:
		bounds = l.findOffers(node.Children()[0])
	case *logical.With:
		l.findOffers(n.Definition)
		bounds = l.findOffers(n.Body)
	case *logical.Project:
		for _, b := range l.findOffers(n.Input) {
			for i, e := range n.Exprs {
				if e.Op == expr.OpColumn && e.Column == b.column {
					bounds = append(bounds, bound{n.Output[i].ID, b.source})
				}
			}
		}
	case *logical.Aggregate:
		bounds = slices.DeleteFunc(l.findOffers(n.Input), func(b bound) bool { return expr.Position(n.Keys, b.column) < 0 })
		bounds = l.addSources(bounds, keySource{cut: l.halves[n], node: n}, n.Keys, expr.IDs(n.Keys))
	case *logical.SharedRef:
		if definition := l.shared[n.ID]; definition != nil {
			bounds = l.addSources(nil, keySource{cut: definition, node: n}, n.Output, n.Sources)
		}
	case *logical.Finished:
		if partial, ok := l.results[n.Stage].stage.Root.(*PartialAggregate); ok {
			bounds = l.addSources(nil, keySource{stage: n.Stage, node: n}, partial.Keys, expr.IDs(partial.Keys))
		} else if n.Plain {
			bounds = l.addSources(nil, keySource{stage: n.Stage, node: n}, n.Output, n.Sources)
		}
	default:
		for _, child := range node.Children() {
			l.findOffers(child)
		}
	}
	if c := l.kept[node]; c != nil {
		columns := c.needed.Keep(node.Columns())
		bounds = l.addSources(bounds, keySource{cut: c, node: node}, columns, expr.IDs(columns))
	}
	return bounds
}

func (l *layout) addSources(bounds []bound, stage keySource, columns []expr.Column, keys []expr.ColumnID) []bound {
	if stage.cut != nil && len(stage.cut.working) > 0 {
		return bounds
	}
	for i, column := range columns {
		if l.joinColumns.Has(column.ID) {
			source := stage
			source.key, source.column = keys[i], column.ID
			bounds = append(bounds, bound{column.ID, &source})
		}
	}
	return bounds
}

// offerAcross filters each side of a join that loses its unmatched rows by the other side's bounds.
func (l *layout) offerAcross(n *logical.Join, left, right []bound) []bound {
	bounds := slices.Concat(left, right)
	if n.Kind == logical.Full || n.NullAware {
		return bounds
	}
	dropsLeft := n.Kind == logical.Inner || n.Kind == logical.Semi
	keys, _ := n.HashKeys()
	for _, key := range keys {
		if key.NullsMatch { // A runtime filter drops NULLs.
			continue
		}
		onRight := l.offerTo(n.Right, key.Right.ID, left, key.Left.ID)
		if dropsLeft {
			bounds = slices.Concat(bounds, onRight, l.offerTo(n.Left, key.Left.ID, right, key.Right.ID))
		}
	}
	return bounds
}

// offerTo offers the sources that bound one column to the leaves under a column
// that must equal it, and gives the bounds that then hold for that one.
func (l *layout) offerTo(node logical.Node, column expr.ColumnID, bounds []bound, equal expr.ColumnID) (carried []bound) {
	for _, b := range bounds {
		if b.column == equal && !slices.Contains(carried, bound{column, b.source}) {
			carried = append(carried, bound{column, b.source})
		}
	}
	if len(carried) == 0 {
		return nil
	}
	estimator := l.optimizer.Estimator
	estimate.Descend(node, column, func(leaf logical.Node, id expr.ColumnID) {
		home := l.home[leaf]
		if home == nil || len(home.working) > 0 {
			return
		}
		target := estimator.Of(leaf).Column(id)
		for _, b := range carried {
			keys := estimator.Of(b.source.node).Column(b.source.column)
			home.offers = append(home.offers, &offer{source: b.source, leaf: leaf, column: id, share: estimate.MatchedShare(&target, &keys)})
		}
	})
	return carried
}

// maxFiltersPerColumn bounds the tests that a scan makes on one column.
const maxFiltersPerColumn = 2

// acceptOffers picks a stage's runtime filters, the most selective first, and lowers its leaves' estimates.
func (l *layout) acceptOffers(c *cut) {
	type candidate struct {
		*offer
		rows *estimate.Relation
		keys estimate.Column
	}
	var candidates []candidate
	for _, o := range c.offers {
		if !o.source.isReady() {
			continue
		}
		rows := l.estimator.Of(o.source.node)
		keys, target := rows.Column(o.source.column), l.estimator.Of(o.leaf).Column(o.column)
		o.share = estimate.MatchedShare(&target, &keys)
		if worthFiltering(rows, &keys, l.rowsRead(o.leaf), &target, o.share) {
			candidates = append(candidates, candidate{o, rows, keys})
		}
	}
	// Of two sources with as many keys, the one that lies within the other comes first.
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.share, b.share), cmp.Compare(len(b.keys.Within), len(a.keys.Within)))
	})
	for _, o := range candidates {
		rows := l.estimator.Of(o.leaf)
		onColumn, least := 0, 0.0
		for _, accepted := range l.filters[o.leaf] {
			if accepted.column == o.column {
				onColumn++
			} else if accepted.source.node == o.source.node { // The parts of one key are far from independent.
				least = o.rows.Rows
			}
		}
		if target := rows.Column(o.column); onColumn < maxFiltersPerColumn && !target.LiesWithin(&o.keys) {
			l.filters[o.leaf] = append(l.filters[o.leaf], o.offer)
			l.estimator.Assume(o.leaf, estimate.RuntimeFiltered(rows, o.column, &o.keys, least))
		}
	}
}

func (s *keySource) isReady() bool { return s.cut == nil || s.cut.expected != nil }

func (s *keySource) stageID() int {
	if s.cut != nil {
		return s.cut.stage.ID
	}
	return s.stage
}

func (l *layout) rowsRead(leaf logical.Node) float64 {
	if scan, ok := leaf.(*logical.Scan); ok {
		return estimate.TableRows(scan.Table)
	}
	return l.optimizer.Estimator.Of(leaf).Rows
}

// worthFiltering errs toward a filter: the engine sees the real keys, and drops one that would not pay.
func worthFiltering(source *estimate.Relation, keys *estimate.Column, targetRows float64, target *estimate.Column, share float64) bool {
	const clearlySelective, farSmaller = 0.8, 16
	switch {
	case source.Rows > 2*targetRows:
		return false
	case source.Restricted || share < clearlySelective:
		return true
	}
	return (!keys.Known || !target.Known) && farSmaller*source.Rows <= targetRows
}
