package bind

import (
	"context"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/generated"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// isSeries is true of the functions that make rows of one value. DuckDB's range stops before its end.
func isSeries(name string) bool {
	return name == "generate_series" || name == "range" || name == "unnest" || name == "string_to_table"
}

func (b *binder) seriesItem(item, call *parse.Node, s *scope) (logical.Node, []binding) {
	name := functionName(call)
	r := b.series(call, s)
	if b.err != nil {
		return oneRow(), nil
	}
	if alias := item.Child("alias"); alias != nil {
		r.columns[0].Name = alias.Text("aliasname")
	}
	if !item.Flag("ordinality") {
		r.columns = r.columns[:1]
	}
	bindings := b.aliased(item, name, r.columns)
	// DuckDB names the column after the function, and SQLite calls it value.
	for _, name := range []string{name, "value"} {
		synonym := bindings[0]
		synonym.column.Name, synonym.synonym = name, true
		bindings = append(bindings, synonym)
	}
	return r.node, bindings
}

// series gives the columns value and ordinality.
func (b *binder) series(call *parse.Node, s *scope) relation {
	name, at := functionName(call), call.Location()
	if name == "unnest" || name == "string_to_table" {
		return b.listRows(call, s)
	}
	args := b.expressionList(call.List("args"), s)
	if len(args) == 1 && name == "range" {
		args = slices.Insert(args, 0, integer(0))
	}
	if len(args) == 2 {
		args = append(args, integer(1))
		if t := args[0].Type; t == types.Date || t.IsTimestamp() {
			args[2] = expr.Const(types.Value{Type: types.Interval, I128: types.PackInterval(0, 1, 0)})
		}
	}
	if len(args) != 3 {
		b.fail(sqlerr.At(at, "%s takes a start, an end and perhaps a step, not %s", name, plural(len(args), "argument")))
		return noRelation()
	}
	if b.typeSeries(at, name, args); b.err != nil {
		return noRelation()
	}
	if !slices.ContainsFunc(args, func(e *expr.Expr) bool { return !isConstant(e) }) && args[0].Type.Layout() == types.LayoutInt64 {
		values := mapped(args, func(e *expr.Expr) types.Value { return b.fold(at, e) })
		scan := b.scan(b.newSeries(at, name, values[0], values[1], values[2]), "")
		return relation{node: scan, columns: slices.Clone(scan.Read)}
	}
	return b.recursiveSeries(at, name, args)
}

// typeSeries casts the start, the end and the step.
func (b *binder) typeSeries(at int, name string, args []*expr.Expr) {
	temporal := func(e *expr.Expr) bool {
		return e.Type == types.Date || e.Type.IsTimestamp() || e.Type == types.Interval
	}
	if !slices.ContainsFunc(args, temporal) && !b.isLiteral(args[2]) {
		copy(args, b.merge(at, name, append(args, integer(0))))
		if !args[0].Type.IsNumeric() {
			b.fail(sqlerr.At(at, "%s takes numbers, dates or timestamps, not %s", name, args[0].Type))
		}
		if args[0].Type.IsInteger() {
			copy(args, mapped(args, func(e *expr.Expr) *expr.Expr { return b.cast(e, types.BigInt) }))
		}
		return
	}
	copy(args, b.merge(at, name, []*expr.Expr{args[0], args[1], null(types.Timestamp)})[:2])
	if args[2].Type != types.Interval && !b.isLiteral(args[2]) {
		b.fail(sqlerr.At(at, "the step of %s over time must be an interval, not %s", name, args[2].Type).WithHint("write INTERVAL '1 day'"))
	}
	args[2] = b.cast(args[2], types.Interval)
}

// recursiveSeries serves bounds that are not known until the query runs.
func (b *binder) recursiveSeries(at int, name string, args []*expr.Expr) relation {
	input := oneRow()
	args = b.attacher(&input).exprs(args)
	up, down := expr.OpLe, expr.OpGe
	if name == "range" {
		up, down = expr.OpLt, expr.OpGt
	}
	zero := expr.Const(types.Value{Type: args[2].Type})
	round := func(input logical.Node, value, number, end, step *expr.Expr) (logical.Node, []expr.Column) {
		inRange := expr.Or(
			expr.And(expr.Test(expr.OpGt, step, zero), b.compare(at, up, value, end)),
			expr.And(expr.Test(expr.OpLt, step, zero), b.compare(at, down, value, end)))
		columns := []expr.Column{
			b.ids.Column(name, args[0].Type), b.ids.Column("ordinality", types.BigInt),
			b.ids.Column("end", end.Type), b.ids.Column("step", step.Type),
		}
		exprs := []*expr.Expr{b.cast(value, args[0].Type), number, end, step}
		return &logical.Project{Input: filtered(input, inRange), Output: columns, Exprs: exprs}, columns
	}
	anchor, first := round(input, args[0], bigint(1), args[1], args[2])
	output, last := b.fresh(first), b.fresh(first)
	previous, was := shared{id: b.ids.Shared(), name: name, sources: expr.IDs(output)}, refs(last)
	rows, jump, distance := previous.read(last), bigint(1), was[3]
	if args[0].Type == types.BigInt {
		rows, jump = b.branchOut(at, rows, was[1])
		distance = b.call(at, "*", jump, distance)
	}
	step, next := round(rows, b.call(at, "+", was[0], distance), b.call(at, "+", was[1], jump), was[2], was[3])
	node := &logical.Recursive{ID: previous.id, Name: name, Anchor: anchor, Step: step, AnchorSources: expr.IDs(first), StepSources: expr.IDs(next), Output: output}
	return relation{node: &logical.Sort{Input: node, Keys: []expr.SortKey{{Column: output[1]}}}, columns: slices.Clone(output[:2])}
}

// branchOut gives each row of a series the numbers of places from it to its successors. The first
// rows have one. Each later row has two, as in a heap, so that a long series takes few rounds.
func (b *binder) branchOut(at int, rows logical.Node, number *expr.Expr) (logical.Node, *expr.Expr) {
	const singleFile = 64
	beyond := b.call(at, "greatest", b.call(at, "-", number, bigint(singleFile)), bigint(0))
	second := onlyIf(expr.Test(expr.OpGe, number, bigint(singleFile)), b.call(at, "+", beyond, bigint(2)))
	columns, jump := rows.Columns(), b.ids.Column("jump", types.BigInt)
	read := b.fresh(columns)
	expand := &logical.Expand{Input: renaming(columns, read).tree(rows), Output: append(slices.Clip(columns), jump)}
	for _, places := range []*expr.Expr{b.call(at, "+", beyond, bigint(1)), second} {
		expand.Rows = append(expand.Rows, append(refs(read), places.Substitute(substitution(columns, read))))
	}
	return expand, expr.Ref(jump)
}

// seriesTable is a series with constant bounds, of any type that is held as an int64.
type seriesTable struct {
	name              string
	valueType         types.Type
	start, step, rows int64
	// listed has the values when the step has months, which differ in length.
	listed []int64
}

func (b *binder) newSeries(at int, name string, start, end, step types.Value) *seriesTable {
	t := &seriesTable{name: name, valueType: start.Type, start: start.I64, step: step.I64}
	if start.Null || end.Null || step.Null {
		return t
	}
	months, days, micros := types.UnpackInterval(step.I128)
	if step.Type == types.Interval {
		span := types.IntervalSpan(step.I128)
		if t.step = int64(span.Lo); !span.FitsInt64() {
			t.step = math.MaxInt64 * int64(span.Sign())
		}
	}
	if t.step == 0 {
		b.fail(sqlerr.At(at, "the step of %s must not be zero", name))
		return t
	}
	within := func(v int64) bool {
		return v != end.I64 && v < end.I64 == (t.step > 0) || v == end.I64 && name != "range"
	}
	if months != 0 {
		if months > 0 != (t.step > 0) || (days != 0 || micros != 0) && (days < 0 || micros < 0) != (months < 0) {
			b.unsupported(at, "a step whose parts differ in sign", "give months and days the same sign")
			return t
		}
		for v := start.I64; within(v) && v >= types.MinTimestamp && v <= types.MaxTimestamp; {
			t.listed = append(t.listed, v)
			v = addMonths(v, int(months)) + int64(days)*types.MicrosPerDay + micros
		}
		t.rows = int64(len(t.listed))
	} else if within(start.I64) {
		steps, rest := types.Widen(end.I64).Sub(types.Widen(start.I64)).QuoRem(types.Widen(t.step))
		if t.rows = int64(steps.Lo); rest.Sign() != 0 || name != "range" {
			t.rows++
		}
		if !steps.FitsInt64() || t.rows < 0 {
			b.fail(sqlerr.At(at, "overflow: %s would have more than %d rows", name, int64(math.MaxInt64)))
		}
	}
	return t
}

func addMonths(timestamp int64, months int) int64 {
	days, micros := types.SplitTimestamp(timestamp)
	year, month, day := types.CivilFromDays(days)
	total := min(max(year*12+month-1+months, 0), 10_000*12)
	year, month = total/12, total%12+1
	return types.DaysFromCivil(year, month, min(day, types.DaysInMonth(year, month)))*types.MicrosPerDay + micros
}

func (t *seriesTable) Name() string { return t.name }

func (t *seriesTable) Format() string { return "series" }

func (t *seriesTable) Fields() []catalog.Field {
	return []catalog.Field{{Name: t.name, Type: t.valueType}, {Name: "ordinality", Type: types.BigInt}}
}

func (t *seriesTable) Rows() catalog.RowCount { return catalog.RowCount{Rows: t.rows, Exact: true} }

func (t *seriesTable) value(field int, row int64) int64 {
	switch {
	case field == 1:
		return row + 1
	case t.listed != nil:
		return t.listed[row]
	}
	return t.start + row*t.step
}

func (t *seriesTable) Statistics(field int) catalog.Statistics {
	statistics := catalog.Statistics{NoNulls: true, Distinct: float64(t.rows)}
	if t.rows > 0 {
		first, last, fieldType := t.value(field, 0), t.value(field, t.rows-1), t.Fields()[field].Type
		statistics.Min, statistics.Max = &types.Value{Type: fieldType, I64: min(first, last)}, &types.Value{Type: fieldType, I64: max(first, last)}
		statistics.Sorted = first <= last
	}
	return statistics
}

func (t *seriesTable) Scan(_ context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	const taskRows = 1 << 17
	return generated.Scan(request, t.rows, taskRows, func(v *vector.Vector, field int, first int64) {
		for i := range v.I64 {
			v.I64[i] = t.value(field, first+int64(i))
		}
	}), nil
}
