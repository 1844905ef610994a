package split

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// emit makes the physical stage of a cut whose inputs have theirs.
func (l *Layout) emit(c *Cut) {
	var root stages.Node
	switch n := c.Node.(type) {
	case *logical.Aggregate:
		if c.Role == RoleAggregate {
			input := l.operator(n.Input, logical.NeededBelow(n, nil))
			info := l.info(n, n.Columns())
			root = &stages.PartialAggregate{Operator: info, Input: input, Keys: n.Keys, Calls: n.Calls}
		}
	case *logical.Sort:
		if c.Role == RoleSort {
			input := l.operator(n.Input, logical.NeededBelow(n, c.needed))
			info := l.info(n, c.needed.Keep(input.Info().Columns))
			sort := &stages.Sort{Operator: info, Input: input, Keys: n.Keys, Limit: c.limit}
			if c.limit > 0 {
				sort.EstimatedRows = min(sort.EstimatedRows, float64(c.limit))
			}
			root = sort
		}
	}
	if root == nil {
		columns := c.columns
		if columns == nil {
			columns = c.needed.Keep(c.Node.Columns())
		}
		if l.kept[c.Node] == c {
			root = exactly(l.compute(c.Node, c.needed), columns)
		} else {
			root = exactly(l.operator(c.Node, c.needed), columns)
		}
	}
	c.Stage = &stages.Stage{Root: root, Exchange: l.exchange(c, root)}
	l.splitter.ids.assign(c)
}

// info is what the operator of a node has in common with all others.
func (l *Layout) info(node logical.Node, columns []expr.Column) stages.Operator {
	return stages.Operator{
		Columns: columns, EstimatedRows: l.Estimator.Of(node).Rows,
		Origin: l.splitter.plan.IDs.Origins.Get(logical.Origins(node)...),
	}
}

// operator gives a node's rows, with at least those of its columns that are needed.
func (l *Layout) operator(node logical.Node, needed logical.ColumnSet) stages.Node {
	if l.kept[node] != nil {
		return l.read(node, needed)
	}
	return l.compute(node, needed)
}

// read gives the rows of a node that is kept or stored.
func (l *Layout) read(node logical.Node, needed logical.ColumnSet) *stages.Read {
	all := node.Columns()
	read := &stages.Read{Operator: l.info(node, needed.Keep(all))}
	var sources []expr.ColumnID
	switch n := node.(type) {
	case *logical.Finished:
		read.Stage, sources = n.Stage, n.Sources
	case *logical.SharedRef:
		read.Stage, sources = l.workingIDs[n.ID], n.Sources
		if definition := l.shared[n.ID]; definition != nil {
			read.Stage = definition.Stage.ID
		}
	}
	if c := l.kept[node]; c != nil {
		read.Stage, sources = c.Stage.ID, expr.IDs(all)
	} else {
		read.RuntimeFilters = l.runtimeFilters(node)
	}
	for _, column := range read.Columns {
		read.Sources = append(read.Sources, sources[expr.Position(all, column.ID)])
	}
	return read
}

func (l *Layout) runtimeFilters(leaf logical.Node) []stages.RuntimeFilter {
	var filters []stages.RuntimeFilter
	for _, f := range l.filters[leaf] {
		filters = append(filters, stages.RuntimeFilter{
			Column: f.column, Value: f.value, Stage: f.source.stageID(), Key: f.source.key,
		})
	}
	return filters
}

// compute gives the operator that makes a node's rows.
func (l *Layout) compute(node logical.Node, needed logical.ColumnSet) stages.Node {
	below := neededBelow(node, needed)
	switch n := node.(type) {
	case *logical.Scan:
		return &stages.Scan{
			Operator: l.info(n, n.Columns()), Table: n.Table, Alias: n.Alias,
			Request: scanRequest(n), RuntimeFilters: l.runtimeFilters(n),
		}
	case *logical.Values:
		values := &stages.Values{Operator: l.info(n, n.Output), Rows: n.Rows}
		values.EstimatedRows = float64(len(n.Rows))
		return values
	case *logical.SharedRef:
		return l.read(n, needed)
	case *logical.Finished:
		if n.Plain {
			return l.read(n, needed)
		}
		return secondHalf(l.splitter.finished[n.Stage], l.Estimator.Of(n).Rows)
	case *logical.Aggregate:
		return secondHalf(l.halves[n].Stage, l.Estimator.Of(n).Rows)
	case *logical.Sort:
		return secondHalf(l.halves[n].Stage, l.halves[n].Stage.Root.Info().EstimatedRows)
	case *logical.Filter:
		input := l.operator(n.Input, below)
		info := l.info(n, needed.Keep(input.Info().Columns))
		if join, ok := input.(*stages.Join); ok && canTest(join, n.Predicate) {
			info.Origin = l.splitter.plan.IDs.Origins.Get(append(logical.Origins(n.Input), logical.Origins(n)...)...)
			join.Operator, join.Residual = info, expr.And(join.Residual, n.Predicate)
			return join
		}
		return &stages.Filter{Operator: info, Input: input, Predicate: n.Predicate}
	case *logical.Project:
		return &stages.Project{Operator: l.info(n, n.Output), Input: l.operator(n.Input, below), Exprs: n.Exprs}
	case *logical.Expand:
		return &stages.Expand{Operator: l.info(n, n.Output), Input: l.operator(n.Input, below), Rows: n.Rows}
	case *logical.Unnest:
		info := l.info(n, needed.Keep(n.Columns()))
		return &stages.Unnest{Operator: info, Input: l.operator(n.Input, below), Unnesting: n.Unnesting}
	case *logical.Join:
		return l.join(n, needed, below)
	case *logical.Window:
		input := l.read(n.Input, below)
		columns := slices.Concat(input.Columns, n.Columns()[len(n.Input.Columns()):])
		return &stages.Window{
			Operator: l.info(n, columns), Input: input, PartitionBy: n.PartitionBy, OrderBy: n.OrderBy, Calls: n.Calls,
		}
	case *logical.Limit:
		input := l.operator(n.Input, below)
		hintLimit(input, rowsWanted(n))
		return &stages.Limit{Operator: l.info(n, input.Info().Columns), Input: input, Offset: n.Offset, Count: n.Count}
	case *logical.Union:
		union := &stages.Union{Operator: l.info(n, n.Output)}
		for i, input := range n.Inputs {
			columns := logical.ColumnsByID(input, n.Sources[i])
			union.Inputs = append(union.Inputs, exactly(l.operator(input, below), columns))
		}
		return union
	case *logical.With:
		return l.operator(n.Body, needed)
	case *logical.Recursive:
		return l.recursive(n, below)
	}
	panic(fmt.Sprintf("split: no operator for %T", node))
}

// canTest reports whether a join should take over the filter above it. A comparison of its sides stays above a join if
// it can fail. As the last term of the residual it meets no further pair, and the join can search by it.
func canTest(join *stages.Join, predicate *expr.Expr) bool {
	probe, build := logical.SetOf(join.Probe.Info().Columns), logical.SetOf(join.Build.Columns)
	comparesSides := false
	predicate.Walk(func(e *expr.Expr) {
		_, prefixed, _ := e.PrefixRange()
		isComparison := e.Op >= expr.OpEq && e.Op <= expr.OpNotDistinct || prefixed != nil
		comparesSides = comparesSides || isComparison && probe.Touches(e) && build.Touches(e)
	})
	return join.Kind == logical.Inner && !predicate.Volatile() && comparesSides
}

// secondHalf finishes what a stage's PartialAggregate or Sort began.
func secondHalf(first *stages.Stage, rows float64) stages.Node {
	half := first.Root.Info()
	operator := stages.Operator{Columns: half.Columns, EstimatedRows: rows, Origin: half.Origin}
	if partial, groups := first.Root.(*stages.PartialAggregate); groups {
		return &stages.FinalAggregate{Operator: operator, Stage: first.ID, Keys: partial.Keys}
	}
	return &stages.Merge{Operator: operator, Stage: first.ID}
}

func hintLimit(node stages.Node, rows int64) {
	switch n := node.(type) {
	case *stages.Scan:
		n.Request.Limit = rows
	case *stages.Project:
		hintLimit(n.Input, rows)
	}
}

func (l *Layout) join(n *logical.Join, needed, below logical.ColumnSet) *stages.Join {
	probe, build := Sides(n)
	probeKeys, buildKeys := sideKeys(n)
	join := &stages.Join{
		Operator: l.info(n, needed.Keep(n.Columns())),
		Kind:     n.Kind, Probe: l.operator(probe, below), Build: l.read(build, below), BuildIsLeft: n.BuildLeft,
		Mark: n.Mark.ID, NullAware: n.NullAware, Order: n.Order, Shuffled: l.IsShuffled(n),
	}
	keys, rest := n.HashKeys()
	for i, key := range keys {
		pair := stages.JoinKey{Probe: probeKeys[i].ID, Build: buildKeys[i].ID, NullsMatch: key.NullsMatch}
		join.Keys = append(join.Keys, pair)
	}
	if len(rest) > 0 {
		join.Residual = expr.And(rest...)
	}
	tested := n.Condition.Columns()
	join.ProbeName = l.splitter.sideName(join.Probe.Info().Columns, tested, join.Origin.CTE)
	join.BuildName = l.splitter.sideName(join.Build.Columns, tested, join.Origin.CTE)
	l.splitter.joins[n] = join
	return join
}

func (l *Layout) recursive(n *logical.Recursive, below logical.ColumnSet) *stages.Recursive {
	anchor := exactly(l.read(n.Anchor, below), logical.ColumnsByID(n.Anchor, n.AnchorSources)).(*stages.Read)
	anchor.Columns = n.Output
	loop := &stages.Recursive{
		Operator: l.info(n, n.Output), Name: n.Name, Anchor: anchor,
		Working: l.splitter.ids.nextStage(), Distinct: n.Distinct,
	}
	l.workingIDs[n.ID] = loop.Working
	for _, c := range l.rounds[n] {
		l.emit(c)
		loop.Round = append(loop.Round, c.Stage)
	}
	return loop
}

// exactly makes a new operator give just these columns, in order, with a Project only if it must.
func exactly(node stages.Node, columns []expr.Column) stages.Node {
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
	case *stages.Project:
		n.Columns, n.Exprs = columns, pick(n.Exprs, positions)
		return n
	case *stages.Read:
		if !repeats || len(n.RuntimeFilters) == 0 {
			n.Columns, n.Sources = columns, pick(n.Sources, positions)
			return n
		}
	case *stages.Join, *stages.Filter, *stages.Unnest:
		if !repeats {
			info.Columns = columns
			return n
		}
	case *stages.Scan:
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
	project := &stages.Project{Operator: *info, Input: node}
	project.Columns = columns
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

// SampleScan makes a scan of its own for a sample: it gives only some columns, and reads only those and the ones
// that its conditions test.
func (l *Layout) SampleScan(n *logical.Scan, columns []expr.Column) *stages.Scan {
	scan := exactly(&stages.Scan{
		Operator: stages.Operator{Columns: n.Columns(), EstimatedRows: l.splitter.estimator.Of(n).Rows},
		Table:    n.Table, Alias: n.Alias, Request: scanRequest(n),
	}, columns).(*stages.Scan)
	request, tested := &scan.Request, logical.ColumnSet(nil).WithReads(n.Filters...)
	var kept []int
	for i, column := range request.Columns {
		if i < request.Output || tested.Has(column.ID) {
			kept = append(kept, i)
		}
	}
	request.Columns, request.Fields = pick(request.Columns, kept), pick(request.Fields, kept)
	return scan
}

func scanRequest(n *logical.Scan) catalog.ScanRequest {
	return catalog.ScanRequest{Columns: n.Read, Fields: n.Fields, Output: n.Output, Filters: n.Filters}
}
