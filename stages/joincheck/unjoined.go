package joincheck

import (
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// A join without a condition does not show that one was forgotten: the optimizer may cross two small tables, and
// join both to a large one later. So a table counts as unjoined only if no condition above reads it either. It must
// also stand in a list with commas, because CROSS JOIN says that every pair is meant.

// Unjoined finds the tables that no condition joins to the others. The last of the stages gives the result.
func (c *Checker) Unjoined() (found []record.Unjoined) {
	visited := map[stages.Node]bool{}
	var descend func(stages.Node, logical.ColumnSet)
	descend = func(node stages.Node, tested logical.ColumnSet) {
		if node == nil || visited[node] || len(found) == maxFound {
			return
		}
		visited[node] = true
		switch n := node.(type) {
		case *stages.Filter:
			tested = c.with(tested, n.Predicate)
		case *stages.Join:
			if table := c.unjoinedSide(n, tested); table != nil {
				found = append(found, *table)
			}
			tested = c.withCondition(tested, n)
		}
		for _, input := range c.below(node) {
			descend(input, tested)
		}
	}
	descend(c.ran[len(c.ran)-1].Root, nil)
	return found
}

// unjoinedSide gives the side of a cross join that nothing above tests. Of two, it gives the later in the query.
func (c *Checker) unjoinedSide(n *stages.Join, tested logical.ColumnSet) (found *record.Unjoined) {
	if !n.IsCross() || c.counts(n.Probe.Info().ID).Rows < 2 || c.counts(n.Build.ID).Rows < 2 {
		return nil
	}
	for _, side := range stages.Children(n) {
		if touches(tested, side) {
			continue
		}
		table := c.listedAs(side)
		if table == nil && c.isOneRelation(side) {
			return nil // Such as a series, which is meant to multiply rows.
		}
		if table != nil && (found == nil || table.At.Offset > found.At.Offset) {
			found, table.Join = table, n.ID
		}
	}
	return found
}

// listedAs gives the item of a FROM list that a side stands for, or nil unless it is one table or one CTE.
func (c *Checker) listedAs(side stages.Node) *record.Unjoined {
	for {
		from := side.Info().Origin
		for _, item := range c.origins.Listed {
			if item.Span.Holds(from.Anchor) || strings.EqualFold(item.Name, from.CTE) {
				rows := c.counts(side.Info().ID).Rows
				return &record.Unjoined{Table: item.Name, At: record.TextSpan(item.Span), Rows: rows}
			}
		}
		inputs := c.below(side)
		if len(inputs) != 1 {
			return nil
		}
		side = inputs[0]
	}
}

func (l *lineage) isOneRelation(node stages.Node) bool {
	inputs := l.below(node)
	return len(inputs) == 0 || len(inputs) == 1 && l.isOneRelation(inputs[0])
}

// below is inputs, but it also looks through a grouping.
func (l *lineage) below(node stages.Node) []stages.Node {
	if final, ok := node.(*stages.FinalAggregate); ok {
		return stages.Children(l.roots[final.Stage])
	}
	return l.inputs(node)
}

func (l *lineage) withCondition(set logical.ColumnSet, n *stages.Join) logical.ColumnSet {
	var keys []expr.ColumnID
	for _, key := range n.Keys {
		keys = append(keys, key.Probe, key.Build)
	}
	return l.withColumns(l.with(set, n.Residual), keys...)
}
