package stages

import (
	"fmt"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// A figure surprises when it is this many times more or less than expected.
const (
	surprisingRows     = 1.5
	surprisingDistinct = 4
)

// A column's values are taken to be all that it can hold once each has come so often.
const saturatingRepeats = 16

// finding is what a stage or a sample showed, beside what was expected.
type finding struct {
	subject            string
	expected, measured float64
	// scanned says that the subject is one table; sampled that only part of it was read.
	scanned, sampled bool
	// keys, if set, is a clause on a key whose values are not as expected.
	keys string
}

func differs(a, b, times float64) bool {
	return max(a, 1) > times*max(b, 1) || max(b, 1) > times*max(a, 1)
}

func (f *finding) surprises() bool {
	return f.keys != "" || differs(f.expected, f.measured, surprisingRows)
}

// learn turns a stage's measurement into a leaf that stands for it in later plans.
func (p *Planner) learn(c *cut, m Measurement) *finding {
	columns := c.stage.Root.Info().Columns
	found := &finding{subject: p.layout.subject(c), expected: c.stage.Root.Info().EstimatedRows, measured: float64(m.Rows)}
	_, found.scanned = withoutProjects(c.node).(*logical.Scan)
	if c.role == roleAggregate {
		found.measured = groupsIn(m, c.keys)
	}
	fact := c.expected.Resized(found.measured).Renamed(expr.IDs(columns), columns)
	if c.role != roleAggregate && m.Rows > 0 {
		fitWidths(fact, columns, float64(m.Bytes)/float64(m.Rows))
	}
	for i, column := range columns {
		if measured, ok := m.Columns[column.ID]; ok {
			if c.role == roleAggregate {
				measured.HotShare = 0
			}
			found.learnColumn(&fact.Columns[i], column, measured, found.measured, p.layout.joinColumns.Has(column.ID))
			fact.Columns[i].Distinct = max(1, min(measured.Distinct, fact.Rows))
		}
	}
	leaf := &logical.Finished{
		Stage: c.stage.ID, Output: columns, Sources: expr.IDs(columns),
		Plain: c.role != roleAggregate && c.role != roleSort, Replaces: c.node,
	}
	p.optimizer.Estimator.Learn(leaf, estimate.Sealed(fact, c.serial))
	p.results[c.stage.ID] = result{stage: c.stage, name: p.shape(c.node), measured: m}
	if c.role == roleShared {
		p.finishedShared[c.sharedID] = leaf
	} else {
		p.finished[c.node] = leaf
	}
	return found
}

// groupsIn estimates the groups among partial states, in which a key may recur.
func groupsIn(m Measurement, keys []expr.Column) float64 {
	if len(keys) == 0 {
		return 1
	}
	combinations := 1.0
	for _, key := range keys {
		column, measured := m.Columns[key.ID]
		if !measured {
			return float64(m.Rows)
		}
		combinations *= max(column.Distinct, 1)
	}
	return min(float64(m.Rows), combinations)
}

// fitWidths makes the text columns as wide as the measured bytes of a row say.
func fitWidths(r *estimate.Relation, columns []expr.Column, rowBytes float64) {
	fixed, text := 0.0, 0.0
	for i, column := range columns {
		if column.Type.Layout() == types.LayoutString {
			text += r.Columns[i].Width
		} else {
			fixed += r.Columns[i].Width
		}
	}
	for i, column := range columns {
		if column.Type.Layout() == types.LayoutString && rowBytes > fixed {
			r.Columns[i].Width *= (rowBytes - fixed) / text
		}
	}
}

// learnColumn takes in what was seen of a column among so many rows.
func (f *finding) learnColumn(c *estimate.Column, column expr.Column, m ColumnMeasurement, rows float64, joins bool) {
	expected := min(c.Distinct, rows)
	if m.Distinct > 0 && m.Distinct*saturatingRepeats <= rows && !c.Known && len(c.Within) == 0 && (!f.sampled || !c.Sorted) {
		c.Domain, c.Distinct, c.Known = m.Distinct, m.Distinct, true
	}
	c.Domain = max(c.Domain, m.Distinct)
	if !m.HasNulls && !f.sampled {
		c.NullFraction = 0
	}
	if m.HotShare > 0 {
		c.Hot, c.HotShare = &m.Hot, m.HotShare
	}
	switch {
	case !joins || f.keys != "" || rows < saturatingRepeats:
	case m.HotShare > 0 && m.HotShare*expected > surprisingDistinct:
		f.keys = fmt.Sprintf("has %s = %s in %.0f%% of its rows", column.Name, m.Hot.SQL(), 100*m.HotShare)
	case differs(expected, m.Distinct, surprisingDistinct) && (!f.sampled || c.Distinct == m.Distinct):
		f.keys = fmt.Sprintf("has %s of %s, not the %s expected", counted(m.Distinct, "distinct value"), column.Name, thousands(expected))
	}
}

// remainingPlan is the plan in force with a leaf for each finished stage. With
// dropEmpty, one that left no rows becomes Values without rows.
func (p *Planner) remainingPlan(dropEmpty bool) logical.Node {
	estimator := p.optimizer.Estimator
	var substitute func(node logical.Node) logical.Node
	substitute = func(node logical.Node) logical.Node {
		leaf := p.finished[node]
		if leaf == nil {
			switch n := node.(type) {
			case *logical.With:
				if p.finishedShared[n.ID] != nil {
					return substitute(n.Body)
				}
			case *logical.SharedRef:
				if whole := p.finishedShared[n.ID]; whole != nil {
					leaf = &logical.Finished{Stage: whole.Stage, Output: n.Output, Sources: n.Sources, Plain: true, Replaces: n}
					estimator.Learn(leaf, estimator.Of(whole).Renamed(n.Sources, n.Output))
				}
			}
		}
		switch {
		case leaf == nil:
			return logical.MapChildren(node, substitute)
		case dropEmpty && p.results[leaf.Stage].isEmpty():
			return logical.NoRows(leaf)
		}
		return leaf
	}
	return substitute(p.layout.root)
}

// isEmpty is false for an aggregate without keys, which gives a row even of no states.
func (r result) isEmpty() bool {
	partial, aggregates := r.stage.Root.(*PartialAggregate)
	return r.measured.Rows == 0 && (!aggregates || len(partial.Keys) > 0)
}
