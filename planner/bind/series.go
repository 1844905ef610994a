package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog/generated"
	"github.com/daftui/daftui/planner/decorrelate"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// isSeries is true of the functions that make rows of one value.
func isSeries(name string) bool {
	return name == "generate_series" || name == "range" || name == "unnest" || name == "string_to_table"
}

func (s *scope) seriesItem(n *syntax.TableFunction) source {
	if n.Alias.Name != "" {
		defer s.enter(s.inside.CTE, n.Alias.Name)()
	}
	r := s.series(n.Call)
	if s.Failed() {
		return noSource()
	}
	if n.Alias.Name != "" {
		r.columns[0].Name = n.Alias.Name
	}
	if !n.Ordinality {
		r.columns = r.columns[:1]
	}
	bindings := s.aliased(n.At, n.Alias, n.Call.Name, r.columns)
	// DuckDB names the column after the function, and SQLite calls it value.
	for _, name := range []string{n.Call.Name, "value"} {
		synonym := bindings[0]
		synonym.Column.Name, synonym.Synonym = name, true
		bindings = append(bindings, synonym)
	}
	return source{node: r.node, bindings: bindings}
}

func (s *scope) seriesInSelect(n *syntax.Call) *expr.Expr {
	if !s.admitsSeries {
		return s.Unsupported(n.At, n.Name+" in this place", "put it in FROM; it may also appear once in a select list")
	}
	s.admitsSeries = false
	r := s.series(n)
	if s.Failed() {
		return build.Null(types.Null)
	}
	return s.subqueries.Add(&decorrelate.Subquery{
		Kind: decorrelate.Series, Plan: r.node, Column: r.columns[0], At: n.At, Origin: s.at(n.Place).Origin,
	})
}

// series gives the columns value and ordinality.
func (s *scope) series(n *syntax.Call) relation {
	c := seriesCall{Call: n, scope: s, typer: s.typer, b: s.at(n.Place)}
	if n.Name == "unnest" || n.Name == "string_to_table" {
		return c.list()
	}
	return c.progression()
}

// seriesCall makes the plan of one call of such a function.
type seriesCall struct {
	*syntax.Call
	scope *scope
	typer *typing.Typer
	b     build.Builder
}

func (c seriesCall) call(name string, args ...*expr.Expr) *expr.Expr {
	return c.typer.Call(c.At, name, args...)
}

// includesEnd is false for DuckDB's range, which stops before its end.
func (c seriesCall) includesEnd() bool { return c.Name != "range" }

// progression binds generate_series and range.
func (c seriesCall) progression() relation {
	args := c.scope.expressions(c.Args)
	if len(args) == 1 && c.Name == "range" {
		args = slices.Insert(args, 0, build.Integer(0))
	}
	if len(args) == 2 {
		args = append(args, build.Integer(1))
		if args[0].Type.HasDate() {
			args[2] = expr.Const(types.Value{Type: types.Interval, I128: types.PackInterval(0, 1, 0)})
		}
	}
	if len(args) != 3 {
		count := figure.Plural(len(args), "argument")
		c.scope.Fail(sqlerr.At(c.At, "%s takes a start, an end and perhaps a step, not %s", c.Name, count))
		return noRelation()
	}
	if c.castBounds(args); c.scope.Failed() {
		return noRelation()
	}
	varies := func(e *expr.Expr) bool { return !build.IsConstant(e) }
	if slices.ContainsFunc(args, varies) || args[0].Type.Layout() != types.LayoutInt64 || args[0].Type.IsNano() {
		return c.recursive(args)
	}
	values := build.Map(args, func(e *expr.Expr) types.Value { return c.typer.Fold(c.At, e) })
	table, err := generated.NewSeries(c.Name, values[0], values[1], values[2], c.includesEnd())
	if err != nil {
		c.scope.FailWith(c.At, err)
		return noRelation()
	}
	scan := c.scope.scan(c.b, table)
	return relation{node: scan, columns: slices.Clone(scan.Read)}
}

// castBounds casts the start, the end and the step.
func (c seriesCall) castBounds(args []*expr.Expr) {
	t := c.typer
	temporal := func(e *expr.Expr) bool {
		return e.Type.HasDate() || e.Type == types.Interval
	}
	if !slices.ContainsFunc(args, temporal) && !t.IsLiteral(args[2]) {
		copy(args, t.Merge(c.At, c.Name, append(args, build.Integer(0))))
		if !args[0].Type.IsNumeric() {
			t.Fail(sqlerr.At(c.At, "%s takes numbers, dates or timestamps, not %s", c.Name, args[0].Type))
		}
		wide := args[0].Type
		if wide.IsInteger() {
			wide = types.BigInt
		} else if wide.IsFloat() {
			wide = types.Double
		}
		copy(args, build.Map(args, func(e *expr.Expr) *expr.Expr { return t.Cast(e, wide) }))
		return
	}
	copy(args, t.Merge(c.At, c.Name, []*expr.Expr{args[0], args[1], build.Null(types.Timestamp)})[:2])
	if args[2].Type != types.Interval && !t.IsLiteral(args[2]) {
		t.Fail(sqlerr.At(c.At, "the step of %s over time must be an interval, not %s", c.Name, args[2].Type).
			WithHint("write INTERVAL '1 day'"))
	}
	args[2] = t.Cast(args[2], types.Interval)
}

// settled gives one row, and the arguments over it with their subqueries joined. Each argument will be used
// several times, so a volatile one becomes a column of that row.
func (c seriesCall) settled(args []*expr.Expr) (logical.Node, []*expr.Expr) {
	joiner := c.scope.subqueries.JoinTo(c.b.OneRow())
	args = joiner.Rewriter().Exprs(args)
	p := c.b.Extend(joiner.Plan())
	for i, arg := range args {
		if arg.Volatile() {
			args[i] = expr.Ref(p.Column(arg, ""))
		}
	}
	return p.Finish(), args
}

// recursive counts from a start to an end that are not known until the query runs. Each round makes the
// successors of the last round's rows.
func (c seriesCall) recursive(args []*expr.Expr) relation {
	input, args := c.settled(args)
	up, down := expr.OpLe, expr.OpGe
	if !c.includesEnd() {
		up, down = expr.OpLt, expr.OpGt
	}
	valueType, zero := args[0].Type, expr.Const(types.Value{Type: args[2].Type})
	// round keeps the values that lie before the end. rest is the end and the step.
	round := func(input logical.Node, value, number *expr.Expr, rest []*expr.Expr) *logical.Project {
		inRange := expr.Or(
			expr.And(expr.Test(expr.OpGt, rest[1], zero), c.typer.Compare(c.At, up, value, rest[0])),
			expr.And(expr.Test(expr.OpLt, rest[1], zero), c.typer.Compare(c.At, down, value, rest[0])))
		p := &logical.Project{Input: c.b.Filter(input, inRange), Origin: c.b.Origin}
		p.Exprs = slices.Concat([]*expr.Expr{c.typer.Cast(value, valueType), number}, rest)
		for i, e := range p.Exprs {
			p.Output = append(p.Output, c.b.IDs.Column([]string{c.Name, "ordinality", "end", "step"}[i], e.Type))
		}
		return p
	}
	anchor := round(input, args[0], build.BigInt(1), args[1:])
	output, last := c.b.Fresh(anchor.Output), c.b.Fresh(anchor.Output)
	previous, was := c.b.Shared(c.Name, nil, output), build.Refs(last)
	rows, jump, distance := logical.Node(c.b.Read(previous, last)), build.BigInt(1), was[3]
	if valueType == types.BigInt {
		rows, jump = c.branchOut(rows, was[1])
		distance = c.call("*", jump, distance)
	}
	step := round(rows, c.call("+", was[0], distance), c.call("+", was[1], jump), was[2:])
	node := &logical.Recursive{
		ID: previous.ID, Name: c.Name, Output: output, Origin: c.b.Origin,
		Anchor: anchor, AnchorSources: expr.IDs(anchor.Output),
		Step: step, StepSources: expr.IDs(step.Output),
	}
	sorted := &logical.Sort{Input: node, Keys: []expr.SortKey{{Column: output[1]}}, Origin: c.b.Origin}
	return relation{node: sorted, columns: slices.Clone(output[:2])}
}

// branchOut gives each row of a series the numbers of places from it to its successors. The first rows have
// one successor. Each later row has two, as in a heap, so that a long series takes few rounds.
func (c seriesCall) branchOut(rows logical.Node, number *expr.Expr) (logical.Node, *expr.Expr) {
	singleFile := build.BigInt(64)
	beyond := c.call("greatest", c.call("-", number, singleFile), build.BigInt(0))
	first := c.call("+", beyond, build.BigInt(1))
	second := build.OnlyIf(expr.Test(expr.OpGe, number, singleFile), c.call("+", beyond, build.BigInt(2)))
	columns, jump := rows.Columns(), c.b.IDs.Column("jump", types.BigInt)
	read := c.b.Fresh(columns)
	rename := build.Renaming(columns, read)
	jumps := build.Map([]*expr.Expr{first, second}, func(places *expr.Expr) []*expr.Expr {
		return append(build.Refs(read), rename.Expr(places))
	})
	return c.b.Expand(rename.Tree(rows), append(slices.Clip(columns), jump), jumps), expr.Ref(jump)
}

// list binds unnest and string_to_table, for the lists that need no type of their own: one that is written out,
// and the pieces of a text.
func (c seriesCall) list() relation {
	if c.Name == "string_to_table" {
		return c.pieces(c.scope.expressions(c.Args))
	}
	if len(c.Args) == 1 {
		switch n := c.Args[0].(type) {
		case *syntax.Array:
			if len(n.Items) > 0 {
				return c.elements(c.typer.Merge(c.At, c.Name, c.scope.expressions(n.Items)))
			}
		case *syntax.Call:
			if slices.Contains([]string{"string_to_array", "string_split", "str_split", "split"}, n.Name) {
				return c.pieces(c.scope.expressions(n.Args))
			}
		}
	}
	c.scope.Unsupported(c.At, "unnest of this value", "it takes ARRAY[...] or string_to_array(text, separator)")
	return noRelation()
}

func (c seriesCall) elements(elements []*expr.Expr) relation {
	if c.scope.Failed() {
		return noRelation()
	}
	rows := make([][]*expr.Expr, len(elements))
	for i, e := range elements {
		rows[i] = []*expr.Expr{e, build.BigInt(int64(i + 1))}
	}
	columns := []expr.Column{c.b.IDs.Column("unnest", elements[0].Type), c.b.IDs.Column("ordinality", types.BigInt)}
	return relation{node: c.scope.computedRows(c.b, columns, rows), columns: slices.Clone(columns)}
}

// pieces counts the separators in a text, and takes split_part for each number up to that count.
func (c seriesCall) pieces(args []*expr.Expr) relation {
	constant := len(args) == 2 && build.IsConstant(args[1]) && c.typer.Fold(c.At, args[1]).Str != ""
	if !constant || c.scope.subqueries.In(args[0]) {
		c.scope.Unsupported(c.At, "this way of splitting a text",
			"give a column or an expression without subqueries, and a constant separator")
		return noRelation()
	}
	whole, separator := c.typer.Convert(c.At, args[0], types.Text), args[1]
	drawn, texts := c.settled([]*expr.Expr{whole})
	text := texts[0]
	size := func(e *expr.Expr) *expr.Expr { return c.call("octet_length", e) }
	removed := c.call("-", size(text), size(c.call("replace", text, separator, build.Text(""))))
	// As in PostgreSQL, the empty text has no pieces.
	count := c.call("+", c.call("/", removed, size(separator)), c.call("sign", size(text)))
	if c.scope.Failed() {
		return noRelation()
	}
	numbers := c.recursive([]*expr.Expr{build.BigInt(1), c.typer.Cast(count, types.BigInt), build.BigInt(1)})
	if text != whole {
		numbers.node, _ = c.scope.subqueries.Join(c.b, logical.Inner, drawn, numbers.node, nil)
	}
	p := c.b.Project(numbers.node)
	piece := p.Column(c.call("split_part", text, separator, expr.Ref(numbers.columns[0])), c.Name)
	p.Pass(numbers.columns[1])
	return relation{node: p.Finish(), columns: []expr.Column{piece, numbers.columns[1]}}
}
