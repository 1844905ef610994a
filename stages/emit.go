package stages

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// emit makes the physical stage of a cut whose inputs have theirs. It has no ids yet.
func (l *layout) emit(c *cut) *Stage {
	var root Node
	switch n := c.node.(type) {
	case *logical.Aggregate:
		if c.role == roleAggregate {
			input := l.operator(n.Input, logical.NeededBelow(n, nil))
			root = &PartialAggregate{Operator: l.describe(n, n.Columns()), Input: input, Keys: n.Keys, Calls: n.Calls}
		}
	case *logical.Sort:
		if c.role == roleSort {
			input := l.operator(n.Input, logical.NeededBelow(n, c.needed))
			sort := &Sort{Operator: l.describe(n, c.needed.Keep(input.Info().Columns)), Input: input, Keys: n.Keys, Limit: c.limit}
			if c.limit > 0 {
				sort.EstimatedRows = min(sort.EstimatedRows, float64(c.limit))
			}
			root = sort
		}
	}
	if root == nil {
		columns := c.columns
		if columns == nil {
			columns = c.needed.Keep(c.node.Columns())
		}
		if l.kept[c.node] == c {
			root = exactly(l.compute(c.node, c.needed), columns)
		} else {
			root = exactly(l.operator(c.node, c.needed), columns)
		}
	}
	return &Stage{Root: root, Exchange: l.exchange(c, root)}
}

func (l *layout) describe(node logical.Node, columns []expr.Column) Operator {
	return Operator{Columns: columns, EstimatedRows: l.estimator.Of(node).Rows}
}

// operator gives a node's rows, with at least those of its columns that are needed.
func (l *layout) operator(node logical.Node, needed logical.ColumnSet) Node {
	if l.kept[node] != nil {
		return l.read(node, needed)
	}
	return l.compute(node, needed)
}

// read gives the rows of a node that is kept or stored.
func (l *layout) read(node logical.Node, needed logical.ColumnSet) *Read {
	all := node.Columns()
	read := &Read{Operator: l.describe(node, needed.Keep(all))}
	var sources []expr.ColumnID
	switch n := node.(type) {
	case *logical.Finished:
		read.Stage, sources = n.Stage, n.Sources
	case *logical.SharedRef:
		read.Stage, sources = l.workingIDs[n.ID], n.Sources
		if definition := l.shared[n.ID]; definition != nil {
			read.Stage = definition.stage.ID
		}
	}
	if c := l.kept[node]; c != nil {
		read.Stage, sources = c.stage.ID, expr.IDs(all)
	} else {
		read.RuntimeFilters = l.runtimeFilters(node)
	}
	for _, column := range read.Columns {
		read.Sources = append(read.Sources, sources[expr.Position(all, column.ID)])
	}
	return read
}

func (l *layout) runtimeFilters(leaf logical.Node) []RuntimeFilter {
	var filters []RuntimeFilter
	for _, o := range l.filters[leaf] {
		filters = append(filters, RuntimeFilter{Column: o.column, Stage: o.source.stageID(), Key: o.source.key})
	}
	return filters
}

// compute gives the operator that makes a node's rows.
func (l *layout) compute(node logical.Node, needed logical.ColumnSet) Node {
	below := logical.NeededBelow(node, needed)
	switch n := node.(type) {
	case *logical.Scan:
		request := catalog.ScanRequest{Columns: n.Read, Fields: n.Fields, Output: n.Output, Filters: n.Filters}
		return &Scan{Operator: l.describe(n, n.Columns()), Table: n.Table, Alias: n.Alias, Request: request, RuntimeFilters: l.runtimeFilters(n)}
	case *logical.Values:
		return &Values{Operator: Operator{Columns: n.Output, EstimatedRows: float64(len(n.Rows))}, Rows: n.Rows}
	case *logical.SharedRef:
		return l.read(n, needed)
	case *logical.Finished:
		if n.Plain {
			return l.read(n, needed)
		}
		return secondHalf(l.results[n.Stage].stage, l.estimator.Of(n).Rows)
	case *logical.Aggregate:
		return secondHalf(l.halves[n].stage, l.estimator.Of(n).Rows)
	case *logical.Sort:
		return secondHalf(l.halves[n].stage, l.halves[n].stage.Root.Info().EstimatedRows)
	case *logical.Filter:
		input := l.operator(n.Input, below)
		return &Filter{Operator: l.describe(n, needed.Keep(input.Info().Columns)), Input: input, Predicate: n.Predicate}
	case *logical.Project:
		return &Project{Operator: l.describe(n, n.Output), Input: l.operator(n.Input, below), Exprs: n.Exprs}
	case *logical.Expand:
		return &Expand{Operator: l.describe(n, n.Output), Input: l.operator(n.Input, below), Rows: n.Rows}
	case *logical.Join:
		return l.join(n, needed, below)
	case *logical.Window:
		input := l.read(n.Input, below)
		columns := slices.Concat(input.Columns, n.Columns()[len(n.Input.Columns()):])
		return &Window{Operator: l.describe(n, columns), Input: input, PartitionBy: n.PartitionBy, OrderBy: n.OrderBy, Calls: n.Calls}
	case *logical.Limit:
		input := l.operator(n.Input, below)
		hintLimit(input, rowsWanted(n))
		return &Limit{Operator: l.describe(n, input.Info().Columns), Input: input, Offset: n.Offset, Count: n.Count}
	case *logical.Union:
		union := &Union{Operator: l.describe(n, n.Output)}
		for i, input := range n.Inputs {
			union.Inputs = append(union.Inputs, exactly(l.operator(input, below), logical.ColumnsByID(input, n.Sources[i])))
		}
		return union
	case *logical.With:
		return l.operator(n.Body, needed)
	case *logical.Recursive:
		return l.recursive(n, below)
	}
	panic(fmt.Sprintf("stages: no operator for %T", node))
}

// secondHalf finishes what a stage's PartialAggregate or Sort began.
func secondHalf(first *Stage, rows float64) Node {
	operator := Operator{Columns: first.Root.Info().Columns, EstimatedRows: rows}
	if _, sorted := first.Root.(*Sort); sorted {
		return &Merge{Operator: operator, Stage: first.ID}
	}
	return &FinalAggregate{Operator: operator, Stage: first.ID}
}

func hintLimit(node Node, rows int64) {
	switch n := node.(type) {
	case *Scan:
		n.Request.Limit = rows
	case *Project:
		hintLimit(n.Input, rows)
	}
}

func (l *layout) join(n *logical.Join, needed, below logical.ColumnSet) *Join {
	probe, build, probeKeys, buildKeys := sides(n)
	join := &Join{
		Operator: l.describe(n, needed.Keep(n.Columns())),
		Kind:     n.Kind, Probe: l.operator(probe, below), Build: l.read(build, below), BuildIsLeft: n.BuildLeft,
		Mark: n.Mark.ID, NullAware: n.NullAware, Shuffled: l.isShuffled(n),
	}
	keys, rest := n.HashKeys()
	for i, key := range keys {
		join.Keys = append(join.Keys, JoinKey{Probe: probeKeys[i].ID, Build: buildKeys[i].ID, NullsMatch: key.NullsMatch})
	}
	if len(rest) > 0 {
		join.Residual = expr.And(rest...)
	}
	return join
}

func (l *layout) recursive(n *logical.Recursive, below logical.ColumnSet) *Recursive {
	anchor := exactly(l.read(n.Anchor, below), logical.ColumnsByID(n.Anchor, n.AnchorSources)).(*Read)
	anchor.Columns = n.Output
	loop := &Recursive{Operator: l.describe(n, n.Output), Name: n.Name, Anchor: anchor, Working: l.ids.nextStage(), Distinct: n.Distinct}
	l.workingIDs[n.ID] = loop.Working
	for _, c := range l.rounds[n] {
		c.stage = l.emit(c)
		l.ids.assign(c.stage)
		loop.Round = append(loop.Round, c.stage)
	}
	return loop
}

// exactly makes a new operator give just these columns, in order, with a Project only if it must.
func exactly(node Node, columns []expr.Column) Node {
	info := node.Info()
	if slices.Equal(expr.IDs(info.Columns), expr.IDs(columns)) {
		return node
	}
	var positions []int
	repeats := false
	for _, column := range columns {
		at := expr.Position(info.Columns, column.ID)
		repeats, positions = repeats || slices.Contains(positions, at), append(positions, at)
	}
	switch n := node.(type) {
	case *Project:
		n.Columns, n.Exprs = columns, pick(n.Exprs, positions)
		return n
	case *Read:
		if !repeats || len(n.RuntimeFilters) == 0 {
			n.Columns, n.Sources = columns, pick(n.Sources, positions)
			return n
		}
	case *Join, *Filter:
		if !repeats {
			info.Columns = columns
			return n
		}
	case *Scan:
		if !repeats {
			for i := range n.Request.Columns {
				if !slices.Contains(positions, i) {
					positions = append(positions, i)
				}
			}
			n.Request.Columns, n.Request.Fields = pick(n.Request.Columns, positions), pick(n.Request.Fields, positions)
			n.Columns, n.Request.Output = n.Request.Columns[:len(columns):len(columns)], len(columns)
			return n
		}
	}
	project := &Project{Operator: Operator{Columns: columns, EstimatedRows: info.EstimatedRows}, Input: node}
	for _, at := range positions {
		project.Exprs = append(project.Exprs, expr.Ref(info.Columns[at]))
	}
	return project
}

func pick[T any](list []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = list[at]
	}
	return picked
}
