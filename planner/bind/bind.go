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
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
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
	statement, err := dialect.Postgres.Parse(sql)
	if err != nil {
		return nil, err
	}
	return Statement(ctx, statement, cat, dialect.Postgres)
}

// Statement binds a parsed query with a dialect's meaning. It ends early once ctx is done.
func Statement(
	ctx context.Context, statement *parse.Statement, cat catalog.Catalog, d *dialect.Dialect,
) (*logical.Plan, error) {
	if d.Tentative && castsToMoment(statement.Query) {
		return nil, dialect.ErrNotMeant
	}
	shared := binder{
		Keeper: fault.NewKeeper(ctx, statement), catalog: cat, dialect: d,
		reading:      catalog.Reading{AsStored: d.StorageClasses, Uses: usedNames(statement.Query)},
		foundEntries: map[*syntax.PivotKey][]*syntax.PivotEntry{},
	}
	return shared.another().plan(statement.Query)
}

// another gives a binder for one more plan from the same statement.
func (b *binder) another() *binder {
	ids := &logical.IDs{}
	return &binder{
		Keeper: b.Keeper, catalog: b.catalog, dialect: b.dialect, reading: b.reading, foundEntries: b.foundEntries,
		ids: ids, typer: typing.New(b.Keeper, b.dialect), subqueries: decorrelate.New(b.Ctx, ids),
		rowOfKey: map[expr.ColumnID][]expr.ColumnID{}, rowIDs: map[expr.ColumnID]bool{},
		pivotConditions: map[*syntax.Item][]syntax.Expr{}, qualified: map[string]string{},
	}
}

func (b *binder) plan(query *syntax.Query) (*logical.Plan, error) {
	result := b.query(query, &scope{binder: b})
	if b.openChoice != "" {
		b.HandOver(sqlerr.ReasonConstruct, "%s", b.openChoice)
	}
	if b.Stopped() {
		return nil, b.Err()
	}
	at := b.at(query.Place)
	if result.order.sorted && !result.order.applied {
		result.node = sortedBy(at, result.node, result.order.keys)
	}
	collations := build.Map(result.columns, func(c expr.Column) string {
		if collation := b.typer.Declared(c).Collation; collation != dialect.Binary && c.Type == types.Text {
			return collation
		}
		return ""
	})
	result = b.projected(at, result, build.Map(result.columns, b.typer.Shown))
	return &logical.Plan{
		Root: result.node, Output: result.columns, IDs: b.ids, Collations: collations, SortedBy: b.sortedBy,
	}, nil
}

// castsToMoment reports whether a query casts to a date or a time.
func castsToMoment(query *syntax.Query) (found bool) {
	syntax.Walk(query, func(node syntax.Node) bool {
		if cast, isCast := node.(*syntax.Cast); isCast {
			found = found || strings.HasPrefix(cast.Type.Name, "date") || strings.HasPrefix(cast.Type.Name, "time")
		}
		return !found
	})
	return found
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
	rowIDs   map[expr.ColumnID]bool
	// work counts the nodes of all expressions so far, which aliases can multiply.
	work int
	// recursing counts the steps of recursive CTEs that are being bound.
	recursing int
	// depth counts the queries that are being bound, and nesting those of them that stand in expressions.
	depth, nesting int
	// sortedBy is the plan's.
	sortedBy []int
	// collation is the one that COLLATE names in the expression being bound, as far as it has been read.
	collation string
	// joining has the select list whose FROM clause is being bound.
	joining []*syntax.Item
	// pivotConditions has the rows of each select item that a PIVOT stands for.
	// foundEntries has the entries that a query was run for.
	pivotConditions map[*syntax.Item][]syntax.Expr
	foundEntries    map[*syntax.PivotKey][]*syntax.PivotEntry
	// qualified has the name of three parts by which each table was found.
	qualified map[string]string
	// readsSQLite is set once a table of SQLite's is read. openChoice then says why only SQLite's own plan
	// decides the answer, if it does.
	readsSQLite bool
	openChoice  string
}

// at gives a builder for nodes that do the work of some places in the text.
func (b *binder) at(places ...syntax.Place) build.Builder { return b.named(b.inside.Alias, places...) }

// named is at for a table that the query calls by a name.
func (b *binder) named(alias string, places ...syntax.Place) build.Builder {
	id := b.ids.Origins.Add(origin.Origin{Spans: build.Map(places, spanOf), CTE: b.inside.CTE, Alias: alias})
	return build.Builder{IDs: b.ids, Origin: id}
}

// removingDuplicates is at for the grouping that a keyword asks for.
func (b *binder) removingDuplicates(keyword string, place syntax.Place) build.Builder {
	here := b.inside
	here.Spans, here.Keyword = []origin.Span{spanOf(place)}, keyword
	return build.Builder{IDs: b.ids, Origin: b.ids.Origins.Add(here)}
}

// noteListed records the tables of a FROM clause with commas, where a condition is easily forgotten.
func (b *binder) noteListed(from []syntax.Table) {
	for _, item := range from {
		if table, ok := item.(*syntax.NamedTable); ok && len(from) > 1 {
			listed := origin.Block{Name: table.Name, Span: spanOf(table.Place)}
			b.ids.Origins.Listed = append(b.ids.Origins.Listed, listed)
		}
	}
}

func spanOf(p syntax.Place) origin.Span { return origin.Span{Offset: p.Start, Length: p.End - p.Start} }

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
	// collations, if not nil, has that of each column as a set operation sees it: a computed column may have none.
	collations []string
	// order is over columns of node, which the user need not see.
	order rowOrder
}

// noRelation is what binding goes on with after an error.
func noRelation() relation { return relation{node: &logical.Values{}} }

// converted casts each column to a type.
func (b *binder) converted(at build.Builder, r relation, to []types.Type) relation {
	values := expr.Refs(r.columns)
	for i, value := range values {
		values[i] = b.typer.Widen(value, to[i])
	}
	return b.projected(at, r, values)
}

// projected gives each column another value.
func (b *binder) projected(at build.Builder, r relation, values []*expr.Expr) relation {
	p, columns := at.Project(r.node), make([]expr.Column, len(r.columns))
	for i, column := range r.columns {
		columns[i] = p.Column(values[i], column.Name)
		columns[i].Name = column.Name
		b.typer.Declare(columns[i], b.typer.Facts(values[i]))
	}
	return relation{node: p.Finish(), columns: columns}
}

// fresh makes new columns like the given ones, with their facts.
func (b *binder) fresh(columns []expr.Column) []expr.Column {
	return build.Map(columns, func(c expr.Column) expr.Column {
		column := b.ids.Column(c.Name, c.Type)
		b.typer.Declare(column, b.typer.Declared(c))
		return column
	})
}
