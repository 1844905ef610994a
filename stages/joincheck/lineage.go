package joincheck

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// lineage says where each column of a physical plan comes from, across its stages.
type lineage struct {
	roots  map[int]stages.Node
	finals map[int]*stages.FinalAggregate
	scans  []*stages.Scan
	// computed has the expressions of each column that is made from other columns of the same row.
	computed map[expr.ColumnID][]*expr.Expr
	// makers has the operator of each other column, and calls the aggregate of those that are one's result.
	makers map[expr.ColumnID]stages.Node
	calls  map[expr.ColumnID]expr.Aggregate
}

// newLineage takes stages in the order in which they ran.
func newLineage(ran []*stages.Stage) *lineage {
	l := &lineage{
		roots: map[int]stages.Node{}, finals: map[int]*stages.FinalAggregate{},
		computed: map[expr.ColumnID][]*expr.Expr{}, makers: map[expr.ColumnID]stages.Node{},
		calls: map[expr.ColumnID]expr.Aggregate{},
	}
	for _, stage := range ran {
		l.roots[stage.ID] = stage.Root
		stages.Walk(stage.Root, l.add)
	}
	return l
}

func (l *lineage) add(node stages.Node) {
	columns := node.Info().Columns
	define := func(values []*expr.Expr) {
		for i, value := range values {
			if id := columns[i].ID; value.Op != expr.OpColumn || value.Column != id {
				l.computed[id] = append(l.computed[id], value)
			}
		}
	}
	switch n := node.(type) {
	case *stages.Project:
		define(n.Exprs)
	case *stages.Expand:
		for _, row := range n.Rows {
			define(row)
		}
	case *stages.Unnest:
		for _, sequence := range n.Sequences {
			for _, column := range sequence.Output {
				l.computed[column.ID] = sequence.Args
			}
		}
	case *stages.Union:
		for _, input := range n.Inputs {
			define(expr.Refs(input.Info().Columns))
		}
	case *stages.Read:
		sources := make([]expr.Column, len(n.Sources))
		for i, id := range n.Sources {
			sources[i].ID = id
		}
		define(expr.Refs(sources))
	case *stages.FinalAggregate:
		l.finals[n.Stage] = n
	case *stages.PartialAggregate:
		for _, call := range n.Calls {
			l.makers[call.Output.ID], l.calls[call.Output.ID] = n, call
		}
	case *stages.Scan, *stages.Values, *stages.Recursive:
		for _, column := range columns {
			l.makers[column.ID] = n
		}
		if scan, ok := n.(*stages.Scan); ok {
			l.scans = append(l.scans, scan)
		}
	}
}

// inputs lists the operators whose rows go on through a node. A grouping and a recursion make rows of their own.
func (l *lineage) inputs(node stages.Node) []stages.Node {
	switch n := node.(type) {
	case *stages.Read:
		return []stages.Node{l.roots[n.Stage]}
	case *stages.Merge:
		return stages.Children(l.roots[n.Stage])
	case *stages.Recursive:
		return nil
	}
	return stages.Children(node)
}

// reaches reports whether the rows of target go on into those of node.
func (l *lineage) reaches(node, target stages.Node) bool {
	seen := map[stages.Node]bool{}
	var from func(stages.Node) bool
	from = func(node stages.Node) bool {
		if seen[node] {
			return false
		}
		seen[node] = true
		return node == target || slices.ContainsFunc(l.inputs(node), from)
	}
	return from(node)
}

// with adds to a set the columns that expressions read, and all that those are computed from.
func (l *lineage) with(set logical.ColumnSet, exprs ...*expr.Expr) logical.ColumnSet {
	for _, e := range exprs {
		set = l.withColumns(set, e.Columns()...)
	}
	return set
}

func (l *lineage) withColumns(set logical.ColumnSet, ids ...expr.ColumnID) logical.ColumnSet {
	for _, id := range ids {
		if !set.Has(id) {
			set = l.with(set.With(id), l.computed[id]...)
		}
	}
	return set
}

// sourceOfCall gives the first operator whose data a call adds up, or nil if it only counts rows. Regrouped says that
// the optimizer split the call, and that this is its second step.
func (l *lineage) sourceOfCall(call expr.Aggregate, origins *origin.Table) (source stages.Node, regrouped bool) {
	if call.Counted != 0 {
		table := origins.Get(call.Counted).Anchor
		if at := slices.IndexFunc(l.scans, func(s *stages.Scan) bool { return s.Origin.Anchor == table }); at >= 0 {
			return l.scans[at], false
		}
	}
	column := l.dataIn(call.Args, map[expr.ColumnID]bool{})
	if first, ok := l.calls[column]; ok && first.Origin == call.Origin {
		source, _ = l.sourceOfCall(first, origins)
		return source, true
	}
	return l.makers[column], false
}

// dataIn gives the first stored column that the values of expressions are made from, or zero for constants.
// The conditions of a CASE only choose among values, and a test only gives true or false, so neither counts.
func (l *lineage) dataIn(exprs []*expr.Expr, seen map[expr.ColumnID]bool) expr.ColumnID {
	for _, e := range exprs {
		parts := e.Args
		switch {
		case e.Op == expr.OpColumn && l.makers[e.Column] != nil:
			return e.Column
		case e.Op == expr.OpColumn && !seen[e.Column]:
			seen[e.Column], parts = true, l.computed[e.Column]
		case e.Op == expr.OpCase:
			parts = e.Branches()
		case e.IsTest():
			parts = nil
		}
		if column := l.dataIn(parts, seen); column != 0 {
			return column
		}
	}
	return 0
}

// sourceOf gives the operator that some of a node's columns come from, or else its first table or grouping.
func (l *lineage) sourceOf(node stages.Node, columns []expr.ColumnID) stages.Node {
	for _, id := range columns {
		column := l.dataIn([]*expr.Expr{expr.Ref(expr.Column{ID: id})}, map[expr.ColumnID]bool{})
		if source := l.makers[column]; source != nil {
			return source
		}
	}
	for inputs := l.inputs(node); len(inputs) > 0; inputs = l.inputs(node) {
		node = inputs[0]
	}
	return node
}

// nameOf names rows as the query does. It is empty for rows that have no name there.
func nameOf(node stages.Node) string {
	if scan, ok := node.(*stages.Scan); ok {
		return scan.Table.Name()
	}
	return cmp.Or(node.Info().Origin.Alias, node.Info().Origin.CTE)
}
