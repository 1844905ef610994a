package adaptive

import (
	"math"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
)

// A figure is a surprise when it is this many times more or less than expected.
const (
	surprisingRows     = 1.5
	surprisingDistinct = 4
)

// Once each value of a column has been seen this often on average, the column is taken to have no other values.
const saturatingRepeats = 16

// observation is what a stage or a sample showed, beside what was expected.
type observation struct {
	node logical.Node
	// stage is nil for a sample.
	stage              *stages.Stage
	expected, measured float64
	// key is set if the values of a join key were a surprise.
	key *record.Evidence
}

func (o *observation) isSample() bool { return o.stage == nil }

func (o *observation) isSurprise() bool {
	return o.key != nil || differs(o.expected, o.measured, surprisingRows)
}

// isLarge reports whether the estimate was off by so many rows that a better plan may save much.
func (o *observation) isLarge() bool { return math.Abs(o.measured-o.expected)*rowCost > leastStake }

func differs(a, b, times float64) bool {
	return max(a, 1) > times*max(b, 1) || max(b, 1) > times*max(a, 1)
}

// observeStage makes the leaf that stands for a finished stage in later plans, and gives the estimator its figures.
func (p *Planner) observeStage(c *split.Cut, m stages.Measurement) *observation {
	info, aggregates := c.Stage.Root.Info(), c.Role == split.RoleAggregate
	columns := info.Columns
	seen := &observation{node: c.Node, stage: c.Stage, expected: info.EstimatedRows, measured: float64(m.Rows)}
	if aggregates {
		seen.measured = groupsIn(m, c.Keys)
	}
	fact := c.Expected.Resized(seen.measured).Renamed(expr.IDs(columns), columns)
	if !aggregates && m.Rows > 0 {
		fitWidths(fact, columns, float64(m.Bytes)/float64(m.Rows))
	}
	for i, column := range columns {
		measured, ok := m.Columns[column.ID]
		if !ok {
			continue
		}
		if aggregates {
			measured.HotShare = 0
		}
		seen.observeColumn(&fact.Columns[i], column, measured, seen.measured, p.layout.JoinColumns.Has(column.ID))
		fact.Columns[i].Distinct = max(1, min(measured.Distinct, fact.Rows))
	}
	leaf := &logical.Finished{
		Stage: c.Stage.ID, Output: columns, Sources: expr.IDs(columns), Plain: !c.IsPartial(), Replaces: c.Node,
	}
	p.estimator.Learn(leaf, estimate.Sealed(fact, c.Serial))
	p.splitter.Finish(c.Stage)
	p.results[c.Stage.ID] = result{stage: c.Stage, measured: m}
	if c.Role == split.RoleShared {
		p.finishedShared[c.SharedID] = leaf
	} else {
		p.finished[c.Node] = leaf
	}
	return seen
}

// groupsIn estimates the groups among partial states, in which a key may occur several times.
func groupsIn(m stages.Measurement, keys []expr.Column) float64 {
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

// fitWidths scales the widths of the text columns so that a row has its measured size.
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

// observeColumn corrects a column's estimate by what was seen of it in so many rows.
// The first join key whose values are a surprise is noted.
func (o *observation) observeColumn(
	c *estimate.Column, column expr.Column, m stages.ColumnMeasurement, rows float64, isJoinKey bool,
) {
	expected := min(c.Distinct, rows)
	// A sample of a sorted column sees only a few runs of its values.
	saturated := m.Distinct > 0 && m.Distinct*saturatingRepeats <= rows && (!o.isSample() || !c.Sorted)
	if saturated && !c.Known && len(c.Within) == 0 {
		c.Domain, c.Distinct, c.Known = m.Distinct, m.Distinct, true
	}
	if m.Ranged && !o.isSample() && (column.Type.IsInteger() || column.Type.HasDate()) {
		c.Measure(float64(m.Min), float64(m.Max))
	}
	c.Domain = max(c.Domain, m.Distinct)
	if !m.HasNulls && !o.isSample() {
		c.NullFraction = 0
	}
	if m.HotShare > 0 {
		c.Hot, c.HotShare = &m.Hot, m.HotShare
	}
	switch {
	case !isJoinKey || o.key != nil || rows < saturatingRepeats:
	case m.HotShare > 0 && m.HotShare*expected > surprisingDistinct:
		o.key = &record.Evidence{Kind: record.EvidenceHotKey, Column: column.Name, HotKey: m.HotKey()}
	case differs(expected, m.Distinct, surprisingDistinct) && (!o.isSample() || c.Distinct == m.Distinct):
		o.key = &record.Evidence{
			Kind: record.EvidenceDistinctKeys, Column: column.Name,
			ExpectedDistinct: stages.WholeRows(expected), MeasuredDistinct: stages.WholeRows(m.Distinct),
		}
	}
}
