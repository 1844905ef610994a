package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// query binds a SELECT, a VALUES list or a set operation, with its WITH, ORDER BY and LIMIT.
func (b *binder) query(n *syntax.Query, outer *scope) relation {
	if b.Stopped() {
		return noRelation()
	}
	b.depth++
	defer func() { b.depth-- }()
	s := b.with(n, outer)
	var r relation
	switch body := n.Body.(type) {
	case *syntax.SetOperation:
		r = b.sortedByOutput(n, b.setOperation(body, s), s)
	case *syntax.Values:
		r = b.sortedByOutput(n, b.values(body, s), s)
	case *syntax.Select:
		r = b.selectBlock(n, body, s)
	}
	if b.Failed() {
		return noRelation()
	}
	r.node = s.defineCTEs(r.node)
	return r
}

func (b *binder) values(n *syntax.Values, outer *scope) relation {
	s := outer.within("VALUES", nil)
	rows := build.Map(n.Rows, func(row *syntax.Row) []*expr.Expr { return s.expressions(row.Items) })
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			count := figure.Plural(len(row), "value")
			b.Fail(sqlerr.At(n.Rows[i].At, "this row of VALUES has %s, and the first has %d", count, len(rows[0])))
			return noRelation()
		}
	}
	columns, constant := make([]expr.Column, len(rows[0])), true
	untyped := make([]bool, len(columns))
	for c := range columns {
		untyped[c] = len(rows) == 1 && b.typer.IsLiteral(rows[0][c])
		column := build.Map(rows, func(row []*expr.Expr) *expr.Expr { return row[c] })
		column = b.typer.Merge(n.Rows[0].Items[c].Span().At, "VALUES", column)
		for r, e := range column {
			rows[r][c], constant = e, constant && build.IsConstant(e)
		}
		columns[c] = b.ids.Column("column"+strconv.Itoa(c+1), column[0].Type)
		b.typer.Declare(columns[c], b.typer.OfAny(column))
	}
	switch at := b.at(n.Place); {
	case b.Failed():
		return noRelation()
	case constant:
		return relation{node: at.Values(columns, rows), columns: columns, untyped: untyped}
	default:
		return relation{node: b.computedRows(at, columns, rows), columns: columns}
	}
}

// computedRows is Values for rows that may hold subqueries, or read the columns of an outer query.
func (b *binder) computedRows(at build.Builder, columns []expr.Column, rows [][]*expr.Expr) logical.Node {
	joiner := b.subqueries.JoinTo(at.OneRow())
	rows = build.Map(rows, joiner.Rewriter().Exprs)
	return at.Expand(joiner.Plan(), columns, rows)
}

// asUnion gives the union that a query is, or nil.
func asUnion(n *syntax.Query) *syntax.SetOperation {
	if union, is := n.Body.(*syntax.SetOperation); is && union.Operator == syntax.Union {
		return union
	}
	return nil
}

// unionBranches flattens the unions below one that keeps duplicates (all) or drops them.
func unionBranches(branches []*syntax.Query, n *syntax.SetOperation, all bool) []*syntax.Query {
	for _, side := range []*syntax.Query{n.Left, n.Right} {
		bare := side.With == nil && side.OrderBy == nil && side.Limit == nil && side.Offset == nil
		if union := asUnion(side); union != nil && bare && (union.All || !all) && union.ByName == n.ByName {
			branches = unionBranches(branches, union, all)
		} else {
			branches = append(branches, side)
		}
	}
	return branches
}

func (b *binder) setOperation(n *syntax.SetOperation, s *scope) relation {
	branches := []*syntax.Query{n.Left, n.Right}
	if n.Operator == syntax.Union {
		branches = unionBranches(nil, n, n.All)
	}
	inputs := build.Map(branches, func(branch *syntax.Query) relation { return b.query(branch, s) })
	if n.ByName && !b.Failed() {
		b.alignByName(branches, inputs)
	}
	common := b.commonTypes(n.Operator, branches, inputs)
	if b.Failed() {
		return noRelation()
	}
	collations := b.shareCollations(inputs)
	for i, input := range inputs {
		inputs[i] = b.converted(b.at(branches[i].Place), input, common)
	}
	var result relation
	at := b.at(n.Keywords)
	switch n.Operator {
	case syntax.Union:
		result = unionAll(at, inputs)
	case syntax.Intersect:
		result = b.matchRows(at, logical.Semi, inputs[0], inputs[1], n.All)
	case syntax.Except:
		result = b.matchRows(at, logical.Anti, inputs[0], inputs[1], n.All)
	}
	if n.Operator == syntax.Union {
		for c, column := range result.columns {
			b.typer.Declare(column, b.typer.OfAny(build.Map(inputs, func(r relation) *expr.Expr {
				return expr.Ref(r.columns[c])
			})))
		}
	}
	if result.collations = collations; n.All {
		result.order.joined = b.dialect.KeepsRowOrder
		return result
	}
	if n.Operator == syntax.Union {
		at = b.removingDuplicates("UNION", n.Place)
	}
	// SQLite finds equal rows by sorting.
	result, _ = b.distinct(at, result, nil)
	if b.dialect.KeepsRowOrder {
		result.order = rowOrder{sorted: true, keys: build.Map(result.columns, func(c expr.Column) build.Ordering {
			return build.Ordering{Value: b.keyOf(c), NullsFirst: true}
		})}
	}
	return result
}

// alignByName gives each input the columns of all, in the order in which their names first appear.
// One that an input lacks is NULL there.
func (b *binder) alignByName(branches []*syntax.Query, inputs []relation) {
	var all []string
	position := map[string]int{}
	for _, input := range inputs {
		for _, column := range input.columns {
			if _, seen := position[names.Fold(column.Name)]; !seen {
				position[names.Fold(column.Name)], all = len(all), append(all, column.Name)
			}
		}
	}
	for i, input := range inputs {
		aligned := relation{
			columns: make([]expr.Column, len(all)), untyped: make([]bool, len(all)), collations: make([]string, len(all)),
		}
		filled := make([]bool, len(all))
		for c, column := range input.columns {
			at := position[names.Fold(column.Name)]
			if filled[at] {
				b.Fail(sqlerr.At(branches[i].At, "this side of UNION BY NAME has two columns named %q", column.Name).
					WithHint("give each its own name with AS"))
			}
			filled[at], aligned.columns[at], aligned.untyped[at] = true, column, input.untyped != nil && input.untyped[c]
			if input.collations != nil {
				aligned.collations[at] = input.collations[c]
			}
		}
		p := b.at(branches[i].Place).Extend(input.node)
		for at, name := range all {
			if !filled[at] {
				aligned.columns[at] = b.ids.Column(name, types.Null)
				p.Define(aligned.columns[at], build.Null(types.Null))
			}
			aligned.columns[at].Name = name
		}
		aligned.node = p.Finish()
		inputs[i] = aligned
	}
}

// shareCollations gives each column of a set operation's inputs the collation of the first input that has one.
func (b *binder) shareCollations(inputs []relation) []string {
	collations := make([]string, len(inputs[0].columns))
	for _, input := range inputs {
		for c, collation := range input.collations {
			collations[c] = cmp.Or(collations[c], collation)
		}
	}
	for _, input := range inputs {
		for c, column := range input.columns {
			facts := b.typer.Declared(column)
			facts.Collation, facts.Explicit = collations[c], false
			b.typer.Declare(column, facts.AsColumn())
		}
	}
	return collations
}

// commonTypes gives the types of a set operation's columns.
func (b *binder) commonTypes(operator syntax.SetOperator, branches []*syntax.Query, inputs []relation) []types.Type {
	common := make([]types.Type, len(inputs[0].columns))
	literals := make([]bool, len(common))
	for i, input := range inputs {
		if len(input.columns) != len(common) {
			const message = "each side of %s must have the same number of columns: " +
				"this one has %d, and the first has %d"
			b.Fail(sqlerr.At(branches[i].At, message, operator, len(input.columns), len(common)))
			return nil
		}
		for c, column := range input.columns {
			if input.untyped != nil && input.untyped[c] {
				literals[c] = true
				continue
			}
			t, ok := b.typer.Common(common[c], column.Type)
			if !ok {
				const message = "%s types %s and %s cannot be matched in column %d, %q"
				name := inputs[0].columns[c].Name
				b.Fail(sqlerr.At(branches[i].At, message, operator, common[c], column.Type, c+1, name).
					WithHint("convert one side with CAST(... AS %s)", common[c]))
				return nil
			}
			common[c] = t
		}
	}
	for c := range common {
		if common[c] == types.Null && literals[c] {
			common[c] = types.Text
		}
	}
	return common
}

func unionAll(at build.Builder, inputs []relation) relation {
	union := &logical.Union{Output: at.Fresh(inputs[0].columns), Origin: at.Origin}
	for _, input := range inputs {
		union.Inputs, union.Sources = append(union.Inputs, input.node), append(union.Sources, expr.IDs(input.columns))
	}
	return relation{node: union, columns: union.Output}
}

// matchRows keeps the left rows that are (Semi) or are not (Anti) on the right.
// With all, the copies of a row are numbered, so that each matches only once.
func (b *binder) matchRows(at build.Builder, kind logical.JoinKind, left, right relation, all bool) relation {
	// keyed gives the columns by which rows are matched.
	keyed := func(r relation) relation {
		p := at.Extend(r.node)
		columns := build.Map(r.columns, func(c expr.Column) expr.Column {
			if key := b.keyOf(c); key.Op != expr.OpColumn {
				return p.Column(key, "")
			}
			return c
		})
		return relation{node: p.Finish(), columns: columns}
	}
	numbered := func(r relation) relation {
		node, number := at.Numbered(r.node, "row_number", r.columns, nil)
		return relation{node: node, columns: append(slices.Clip(r.columns), number)}
	}
	columns := left.columns
	if left, right = keyed(left), keyed(right); all {
		left, right = numbered(left), numbered(right)
	}
	join := at.Join(kind, left.node, right.node, build.SameValues(left.columns, right.columns))
	return relation{node: at.Keep(join, columns), columns: columns}
}
