package stages

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages/record"
)

// Describe gives the record of a stage that has not run. Its operators have the
// ids of the stage's nodes. Any goroutine may call it.
func Describe(s *Stage) record.Stage {
	described := record.Stage{
		ID: s.ID, Inputs: Inputs(s), Status: record.Planned,
		EstimatedRows: WholeRows(s.Root.Info().EstimatedRows), Root: shortenLists(describeOperator(s.Root)),
	}
	described.SetName(stageName(s))
	if s.Exchange != nil {
		keys := make([]string, 0, len(s.Exchange.Keys))
		for _, key := range s.Exchange.Keys {
			keys = append(keys, nameOf(s.Root.Info().Columns, key))
		}
		if sort, ok := s.Root.(*Sort); ok && s.Exchange.Kind == record.ExchangeRange {
			for _, key := range sort.Keys {
				keys = append(keys, key.Column.Name)
			}
		}
		described.Exchange = &record.Exchange{
			Kind: s.Exchange.Kind, Keys: keys, PlannedPartitions: record.Known(s.Exchange.Partitions),
		}
	}
	return described
}

// WholeRows rounds an estimate for the record.
func WholeRows(rows float64) *int64 {
	const largestExact = 1 << 53
	return record.Known(int64(math.Round(min(rows, largestExact))))
}

func nameOf(columns []expr.Column, id expr.ColumnID) string {
	if at := expr.Position(columns, id); at >= 0 {
		return columns[at].Name
	}
	return "?"
}

func names(columns []expr.Column) []string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = column.Name
	}
	return list
}

// KindOf gives an operator's kind, as the record names it.
func KindOf(node Node) string {
	switch node.(type) {
	case *Scan:
		return record.OpScan
	case *Values:
		return record.OpValues
	case *Read:
		return record.OpRead
	case *Filter:
		return record.OpFilter
	case *Project:
		return record.OpProject
	case *Expand:
		return record.OpExpand
	case *Unnest:
		return record.OpUnnest
	case *Join:
		return record.OpJoin
	case *PartialAggregate:
		return record.OpPartialAggregate
	case *FinalAggregate:
		return record.OpAggregate
	case *Sort:
		return record.OpSort
	case *Merge:
		return record.OpMerge
	case *Window:
		return record.OpWindow
	case *Limit:
		return record.OpLimit
	case *Union:
		return record.OpUnion
	}
	return record.OpRecursive
}

func describeOperator(node Node) *record.Operator {
	info := node.Info()
	operator := &record.Operator{
		ID: info.ID, Kind: KindOf(node), Detail: Clip(detailOf(node), maxDetailBytes),
		Properties: propertiesOf(node), Origin: describeOrigin(info.Origin),
		Columns: names(info.Columns), EstimatedRows: WholeRows(info.EstimatedRows),
	}
	if stage, reads := StageRead(node); reads {
		operator.Stage = &stage
	}
	for _, child := range Children(node) {
		operator.Children = append(operator.Children, describeOperator(child))
	}
	switch n := node.(type) {
	case *Scan:
		operator.Scan = describeScan(n)
	case *Join:
		operator.Join = &record.Join{Probe: n.ProbeName, Build: n.BuildName, Cross: n.IsCross()}
	case *Recursive:
		describeRounds(n, operator)
	}
	return operator
}

func describeOrigin(o origin.Origin) *record.Origin {
	if len(o.Spans) == 0 {
		return nil
	}
	described := &record.Origin{CTE: o.CTE, Anchor: record.TextSpan(o.Anchor), Keyword: o.Keyword}
	described.Spans = make([]record.TextSpan, min(len(o.Spans), maxSpans))
	for i := range described.Spans {
		described.Spans[i] = record.TextSpan(o.Spans[i])
	}
	last := &described.Spans[len(described.Spans)-1]
	last.Length = o.Spans[len(o.Spans)-1].End() - last.Offset
	return described
}

// describeRounds adds a round's stages as children. They are not among the run's
// stages, so an operator that reads one names it only in its detail.
func describeRounds(n *Recursive, operator *record.Operator) {
	own := map[int]string{n.Working: "the last round of " + n.Name}
	for i, round := range n.Round {
		root := describeOperator(round.Root)
		root.Walk(func(o *record.Operator) {
			if o.Stage != nil && own[*o.Stage] != "" {
				o.Detail, o.Stage = own[*o.Stage], nil
			}
		})
		own[round.ID] = fmt.Sprintf("step %d of this round", i+1)
		operator.Children = append(operator.Children, root)
	}
}

func describeScan(n *Scan) *record.Scan {
	scan := &record.Scan{Table: n.Table.Name(), Format: n.Table.Format()}
	if table, is := n.Table.(catalog.Versioned); is {
		scan.Version = table.Version()
	}
	if rows := n.Table.Rows(); rows.Exact {
		scan.TableRows = &rows.Rows
	}
	for _, filter := range n.Request.Filters {
		scan.Filters = append(scan.Filters, Clip(filter.String(), maxDetailBytes))
	}
	for _, filter := range n.RuntimeFilters {
		column := nameOf(n.Request.Columns, filter.Column)
		scan.JoinFilters = append(scan.JoinFilters, record.JoinFilter{Column: column, Stage: filter.Stage})
	}
	return scan
}

// detailOf describes an operator in the words of its logical counterpart.
func detailOf(node Node) string {
	var like logical.Node
	switch n := node.(type) {
	case *Scan:
		like = &logical.Scan{Table: n.Table, Alias: n.Alias}
	case *Values:
		like = &logical.Values{Output: n.Columns, Rows: n.Rows}
	case *Filter:
		like = &logical.Filter{Predicate: n.Predicate}
	case *Project:
		like = &logical.Project{Output: n.Columns, Exprs: n.Exprs}
	case *Expand:
		like = &logical.Expand{Output: n.Columns, Rows: n.Rows}
	case *Unnest:
		like = &logical.Unnest{Unnesting: n.Unnesting}
	case *Join:
		mark := expr.Column{Name: nameOf(n.Columns, n.Mark)}
		like = &logical.Join{Kind: n.Kind, Condition: conditionOf(n), NullAware: n.NullAware, Mark: mark, Order: n.Order}
	case *PartialAggregate:
		like = &logical.Aggregate{Keys: n.Keys, Calls: n.Calls}
	case *Sort:
		if like = (&logical.Sort{Keys: n.Keys}); n.Limit > 0 {
			return fmt.Sprintf("top %d by %s", n.Limit, logical.DescribeSortKeys(n.Keys))
		}
	case *Window:
		like = &logical.Window{PartitionBy: n.PartitionBy, OrderBy: n.OrderBy, Calls: n.Calls}
	case *Limit:
		like = &logical.Limit{Offset: n.Offset, Count: n.Count}
	case *Union:
		like = &logical.Union{Inputs: make([]logical.Node, len(n.Inputs))}
	case *Recursive:
		like = &logical.Recursive{Name: n.Name, Distinct: n.Distinct}
	default:
		stage, _ := StageRead(node)
		return "stage " + strconv.Itoa(stage)
	}
	_, detail := logical.Describe(like)
	return detail
}

func conditionOf(n *Join) *expr.Expr {
	columns := slices.Concat(n.Probe.Info().Columns, n.Build.Columns)
	var terms []*expr.Expr
	for _, key := range n.Keys {
		op := expr.OpEq
		if key.NullsMatch {
			op = expr.OpNotDistinct
		}
		probe, build := columns[expr.Position(columns, key.Probe)], columns[expr.Position(columns, key.Build)]
		terms = append(terms, expr.Test(op, expr.Ref(probe), expr.Ref(build)))
	}
	if terms = append(terms, n.Residual.Conjuncts()...); len(terms) == 0 {
		return nil
	}
	return qualified(expr.And(terms...), n)
}

// qualified puts the name of its side before each column that shares its name with one of the other side.
func qualified(condition *expr.Expr, n *Join) *expr.Expr {
	if n.ProbeName == "" || n.BuildName == "" || n.ProbeName == n.BuildName {
		return condition
	}
	read := logical.ColumnSet(nil).WithReads(condition)
	probe, build := read.Keep(n.Probe.Info().Columns), read.Keep(n.Build.Columns)
	return condition.Rewrite(func(e *expr.Expr) *expr.Expr {
		side, others := n.ProbeName, build
		if expr.Position(build, e.Column) >= 0 {
			side, others = n.BuildName, probe
		}
		if e.Op != expr.OpColumn || !slices.Contains(names(others), e.Name) {
			return e
		}
		return e.Qualified(side)
	})
}

func propertiesOf(node Node) (properties []record.Property) {
	add := func(name, value string) { properties = append(properties, record.Property{Name: name, Value: value}) }
	var tasks []PartitionTask
	switch n := node.(type) {
	case *Join:
		add("kind", n.Kind.String())
		add("strategy", Strategy(n.Shuffled))
		if n.BuildIsLeft {
			add("builds", "left side")
		}
		tasks = n.Tasks
	case *FinalAggregate:
		tasks = n.Tasks
	case *Read:
		for _, filter := range n.RuntimeFilters {
			column := nameOf(n.Columns, filter.Column)
			add(record.PropertyRuntimeFilter, fmt.Sprintf("%s in stage %d", column, filter.Stage))
		}
	}
	if len(tasks) > 0 {
		add("tasks", strconv.Itoa(len(tasks)))
	}
	return properties
}

// Strategy names the strategy of a join.
func Strategy(shuffled bool) string {
	if shuffled {
		return "shuffle"
	}
	return "broadcast"
}
