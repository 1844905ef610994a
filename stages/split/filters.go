package split

// Runtime filters: which scans may skip rows by the keys of another stage?
//
// If a join drops the unmatched rows of one side, then a row of that side matters only if its key occurs on the
// other side. And if the other side's keys all occur in some stage's exchange, that exchange can filter the row
// at its scan. The stage need not be the join's direct input: an equality carries its keys across any number of
// joins. So one pass up the plan tracks, for each column, the stages that bound its values, and at each join
// passes them down the other side to the leaves. Those are the candidates. Which of them exist in time is up to
// the schedule.

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
)

const (
	// maxFiltersPerColumn bounds the tests that a scan makes on one column.
	maxFiltersPerColumn = 2
	// maxCandidates bounds the sources that are tracked for one column. Without it, n joins on one key would
	// give n² candidates.
	maxCandidates = 16
)

// keySource is a column of a stage's exchange.
type keySource struct {
	// cut is nil if the stage has already run.
	cut   *Cut
	stage int
	key   expr.ColumnID
	// node and column are where the values can be estimated.
	node   logical.Node
	column expr.ColumnID
}

func (s *keySource) isReady() bool { return s.cut == nil || s.cut.isScheduled() }

func (s *keySource) stageID() int {
	if s.cut != nil {
		return s.cut.Stage.ID
	}
	return s.stage
}

// candidate is a runtime filter that is correct if its source runs before the stage of its leaf.
type candidate struct {
	source *keySource
	leaf   logical.Node
	column expr.ColumnID
	// value, if set, is computed from the column, and is what the filter tests.
	value *expr.Expr
	// share is the part of the leaf's rows that it is expected to keep.
	share float64
}

// PossibleFilters lists each stage of the layout whose keys could filter a leaf of c, with that leaf.
func (c *Cut) PossibleFilters() iter.Seq2[*Cut, logical.Node] {
	return func(yield func(*Cut, logical.Node) bool) {
		for _, filter := range c.candidates {
			if filter.source.cut != nil && !yield(filter.source.cut, filter.leaf) {
				return
			}
		}
	}
}

// bounds says of some columns that each of their values is NULL or occurs in all the listed sources.
type bounds map[expr.ColumnID][]*keySource

// findCandidates gives each stage below node its candidates, and returns the bounds of the node's output.
func (l *Layout) findCandidates(node logical.Node) bounds {
	var found bounds
	switch n := node.(type) {
	case *logical.Join:
		found = l.acrossJoin(n, l.findCandidates(n.Left), l.findCandidates(n.Right))
	case *logical.Filter, *logical.Sort, *logical.Limit, *logical.Window, *logical.Unnest:
		found = l.findCandidates(node.Children()[0])
	case *logical.With:
		l.findCandidates(n.Definition)
		found = l.findCandidates(n.Body)
	case *logical.Project:
		below := l.findCandidates(n.Input)
		for i, e := range n.Exprs {
			if e.Op == expr.OpColumn {
				found = l.bound(found, n.Output[i].ID, below[e.Column]...)
			}
		}
	case *logical.Aggregate:
		below := l.findCandidates(n.Input)
		for _, key := range n.Keys {
			found = l.bound(found, key.ID, below[key.ID]...)
		}
		found = l.boundByStage(found, keySource{cut: l.halves[n], node: n}, n.Keys, expr.IDs(n.Keys))
	case *logical.SharedRef:
		if definition := l.shared[n.ID]; definition != nil {
			found = l.boundByStage(nil, keySource{cut: definition, node: n}, n.Output, n.Sources)
		}
	case *logical.Finished:
		source := keySource{stage: n.Stage, node: n}
		if partial, ok := l.splitter.finished[n.Stage].Root.(*stages.PartialAggregate); ok {
			found = l.boundByStage(nil, source, partial.Keys, expr.IDs(partial.Keys))
		} else if n.Plain {
			found = l.boundByStage(nil, source, n.Output, n.Sources)
		}
	default:
		for _, child := range node.Children() {
			l.findCandidates(child)
		}
	}
	if c := l.kept[node]; c != nil {
		columns := c.needed.Keep(node.Columns())
		found = l.boundByStage(found, keySource{cut: c, node: node}, columns, expr.IDs(columns))
	}
	return found
}

// bound adds sources to a column's bounds. Past maxCandidates, the one with the most rows gives way.
func (l *Layout) bound(b bounds, column expr.ColumnID, sources ...*keySource) bounds {
	rows := func(s *keySource) float64 { return l.splitter.estimator.Of(s.node).Rows }
	for _, source := range sources {
		if b == nil {
			b = bounds{}
		}
		switch list := b[column]; {
		case slices.Contains(list, source):
		case len(list) < maxCandidates:
			b[column] = append(list, source)
		default:
			largest := slices.MaxFunc(list, func(x, y *keySource) int { return cmp.Compare(rows(x), rows(y)) })
			if rows(source) < rows(largest) {
				list[slices.Index(list, largest)] = source
			}
		}
	}
	return b
}

// boundByStage bounds the join keys among columns by a stage, in whose exchange they have the ids keys.
func (l *Layout) boundByStage(b bounds, stage keySource, columns []expr.Column, keys []expr.ColumnID) bounds {
	if stage.cut != nil && len(stage.cut.working) > 0 {
		return b
	}
	for i, column := range columns {
		if l.JoinColumns.Has(column.ID) {
			source := stage
			source.key, source.column = keys[i], column.ID
			b = l.bound(b, column.ID, &source)
		}
	}
	return b
}

// acrossJoin filters each side of a join that loses its unmatched rows by the bounds of the other side.
func (l *Layout) acrossJoin(n *logical.Join, left, right bounds) bounds {
	carried := bounds{}
	if n.Kind != logical.Full && !n.NullAware {
		keys, _ := n.HashKeys()
		for _, key := range keys {
			if key.NullsMatch { // A runtime filter drops NULLs.
				continue
			}
			fromLeft, fromRight := left[key.Left.ID], right[key.Right.ID]
			l.passDown(n.Right, key.Right.ID, fromLeft)
			if n.Kind == logical.Inner || n.Kind == logical.Semi {
				l.passDown(n.Left, key.Left.ID, fromRight)
				l.bound(carried, key.Right.ID, fromLeft...)
				l.bound(carried, key.Left.ID, fromRight...)
			}
		}
	}
	if len(left) < len(right) {
		left, right = right, left
	}
	maps.Copy(left, right)
	for column, sources := range carried {
		left = l.bound(left, column, sources...)
	}
	return left
}

// passDown makes sources candidates of the leaves from which a column of node comes.
func (l *Layout) passDown(node logical.Node, column expr.ColumnID, sources []*keySource) {
	if len(sources) == 0 {
		return
	}
	estimator := l.splitter.estimator
	add := func(leaf logical.Node, id expr.ColumnID, value *expr.Expr) {
		home := l.home[leaf]
		if home == nil || len(home.working) > 0 {
			return
		}
		target, key := estimator.Of(leaf).Column(id), leafColumn{leaf, id}
		for _, source := range sources {
			keys := estimator.Of(source.node).Column(source.column)
			filter := candidate{source: source, leaf: leaf, column: id, value: value}
			filter.share = estimate.MatchedShare(&target, &keys)
			if rivals := l.candidates[key]; len(rivals) < 2*maxCandidates {
				added := new(filter)
				l.candidates[key], home.candidates = append(rivals, added), append(home.candidates, added)
			} else if weakest := slices.MaxFunc(rivals, byShare); filter.share < weakest.share {
				*weakest = filter
			}
		}
	}
	estimate.Descend(node, column, func(leaf logical.Node, id expr.ColumnID) { add(leaf, id, nil) })
	estimate.DescendToIndex(node, column, add)
}

// leafColumn is a column that can be filtered.
type leafColumn struct {
	leaf   logical.Node
	column expr.ColumnID
}

func byShare(a, b *candidate) int { return cmp.Compare(a.share, b.share) }

// chooseFilters picks a stage's runtime filters, the most selective first, and lowers the estimates of its leaves.
func (l *Layout) chooseFilters(c *Cut) {
	type usable struct {
		*candidate
		rows *estimate.Relation
		keys estimate.Column
	}
	var filters []usable
	for _, f := range c.candidates {
		if !f.source.isReady() {
			continue
		}
		rows := l.Estimator.Of(f.source.node)
		keys, target := rows.Column(f.source.column), l.Estimator.Of(f.leaf).Column(f.column)
		f.share = estimate.MatchedShare(&target, &keys)
		if worthFiltering(rows, &keys, l.rowsRead(f.leaf), &target, f.share) {
			filters = append(filters, usable{f, rows, keys})
		}
	}
	// Of two sources with as many keys, the one that lies within the other comes first.
	slices.SortStableFunc(filters, func(a, b usable) int {
		return cmp.Or(cmp.Compare(a.share, b.share), cmp.Compare(len(b.keys.Within), len(a.keys.Within)))
	})
	for _, f := range filters {
		rows := l.Estimator.Of(f.leaf)
		onColumn, least := 0, 0.0
		for _, chosen := range l.filters[f.leaf] {
			if chosen.column == f.column {
				onColumn++
			} else if chosen.source.node == f.source.node { // The parts of one key are far from independent.
				least = f.rows.Rows
			}
		}
		if target := rows.Column(f.column); onColumn < maxFiltersPerColumn && !target.LiesWithin(&f.keys) {
			l.filters[f.leaf] = append(l.filters[f.leaf], f.candidate)
			l.Estimator.Assume(f.leaf, estimate.RuntimeFiltered(rows, f.column, &f.keys, least))
		}
	}
}

func (l *Layout) rowsRead(leaf logical.Node) float64 {
	if scan, ok := leaf.(*logical.Scan); ok {
		return estimate.TableRows(scan.Table)
	}
	return l.splitter.estimator.Of(leaf).Rows
}

// worthFiltering errs toward a filter, because the engine sees the real keys and drops one that would not pay.
func worthFiltering(
	source *estimate.Relation, keys *estimate.Column, targetRows float64, target *estimate.Column, share float64,
) bool {
	const clearlySelective, farSmaller = 0.8, 16
	switch {
	case source.Rows > 2*targetRows:
		return false
	case source.Restricted || share < clearlySelective:
		return true
	}
	return (!keys.Known || !target.Known) && farSmaller*source.Rows <= targetRows
}
