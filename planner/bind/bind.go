// Package bind turns SQL into a logical plan. It resolves names and types, gives each node and condition its
// origin in the text, and has subqueries rewritten as joins. It is not offered to other programs.
//
// The work is divided so:
//
//   - A binder binds queries and FROM clauses to relations.
//   - A scope is the names that one SELECT can see, and binds expressions.
//   - A block is one SELECT, and stacks its clauses in the order in which SQL evaluates them.
//   - Package typing picks functions and adds casts, and package names finds columns.
//   - Package decorrelate joins subqueries, and package build makes the nodes.
package bind

import (
	"context"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/decorrelate"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// Query parses the one query in sql, and binds it with PostgreSQL's meaning. A fault in it is a *sqlerr.Error.
func Query(ctx context.Context, sql string, cat catalog.Catalog) (*logical.Plan, error) {
	statement, err := parse.Query(sql)
	if err != nil {
		return nil, err
	}
	return Statement(ctx, statement, cat, dialect.Postgres)
}

// Statement binds a parsed query with a dialect's meaning. It ends early once ctx is done.
func Statement(
	ctx context.Context, statement *parse.Statement, cat catalog.Catalog, d *dialect.Dialect,
) (*logical.Plan, error) {
	faults, ids := fault.NewKeeper(ctx, statement), &logical.IDs{}
	b := &binder{
		Keeper: faults, catalog: cat, dialect: d, ids: ids,
		typer: typing.New(faults, d), subqueries: decorrelate.New(ctx, ids),
		rowOfKey: map[expr.ColumnID][]expr.ColumnID{},
		reading:  catalog.Reading{Uses: usedNames(statement.Query)},
	}
	result := b.query(statement.Query, &scope{binder: b})
	if b.Stopped() {
		return nil, b.Err()
	}
	// As in PostgreSQL, a result column of bare NULLs is text.
	resultTypes := expr.Types(result.columns)
	for i, t := range resultTypes {
		if t == types.Null {
			resultTypes[i] = types.Text
		}
	}
	result = result.converted(b.at(statement.Query.Place), resultTypes)
	return &logical.Plan{Root: result.node, Output: result.columns, IDs: ids}, nil
}

// binder holds what all parts of one query share.
type binder struct {
	*fault.Keeper
	catalog    catalog.Catalog
	reading    catalog.Reading
	dialect    *dialect.Dialect
	ids        *logical.IDs
	typer      *typing.Typer
	subqueries *decorrelate.Subqueries
	aliases    aliasTable

	// inside has the CTE and the subquery in FROM whose text is being bound.
	inside origin.Origin
	// rowOfKey has, for a column that identifies its table's rows, all the columns of that table.
	rowOfKey map[expr.ColumnID][]expr.ColumnID
	// work counts the nodes of all expressions so far, which aliases can multiply.
	work int
	// recursing counts the steps of recursive CTEs that are being bound.
	recursing int
}

// at gives a builder for nodes that do the work of some places in the text.
func (b *binder) at(places ...syntax.Place) build.Builder { return b.named(b.inside.Alias, places...) }

// named is at for a table that the query calls by a name.
func (b *binder) named(alias string, places ...syntax.Place) build.Builder {
	spans := build.Map(places, func(p syntax.Place) origin.Span {
		return origin.Span{Offset: p.Start, Length: p.End - p.Start}
	})
	id := b.ids.Origins.Add(origin.Origin{Spans: spans, CTE: b.inside.CTE, Alias: alias})
	return build.Builder{IDs: b.ids, Origin: id}
}

// enter makes origins lie in a CTE and a subquery in FROM, until the function that it gives is called.
func (b *binder) enter(cte, alias string) (leave func()) {
	before := b.inside
	b.inside = origin.Origin{CTE: cte, Alias: alias}
	return func() { b.inside = before }
}

// relation is a bound query.
type relation struct {
	node logical.Node
	// columns are named as the user sees them. One column of node may appear twice.
	columns []expr.Column
	// untyped, if not nil, marks the columns that are bare string literals.
	untyped []bool
}

// noRelation is what binding goes on with after an error.
func noRelation() relation { return relation{node: &logical.Values{}} }

// converted casts each column to a type.
func (r relation) converted(at build.Builder, to []types.Type) relation {
	p, columns := at.Project(r.node), make([]expr.Column, len(r.columns))
	for i, column := range r.columns {
		columns[i] = p.Column(expr.Cast(expr.Ref(column), to[i]), column.Name)
		columns[i].Name = column.Name
	}
	return relation{node: p.Finish(), columns: columns}
}
