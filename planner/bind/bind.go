// Package bind turns SQL into a logical plan: it resolves names and types, and
// rewrites subqueries as joins so that no correlation is left.
// It is not offered to other programs.
package bind

import (
	"context"
	"errors"
	"time"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// Query binds the one query in sql. A fault in it is a *sqlerr.Error.
func Query(ctx context.Context, sql string, cat catalog.Catalog) (*logical.Plan, error) {
	statement, err := parse.Query(sql)
	if err != nil {
		return nil, err
	}
	b := &binder{
		ctx: ctx, catalog: cat, statement: statement, ids: &logical.IDs{}, now: time.Now(),
		places: map[*expr.Expr]int{}, subqueries: map[expr.ColumnID]*subquery{}, rowOfKey: map[expr.ColumnID][]expr.ColumnID{},
	}
	result := b.query(statement.Select, &scope{})
	if b.err != nil {
		return nil, b.err
	}
	// As in PostgreSQL, a result column of bare NULLs is text.
	resultTypes := expr.Types(result.columns)
	for i, t := range resultTypes {
		if t == types.Null {
			resultTypes[i] = types.Text
		}
	}
	result = b.convert(result, resultTypes)
	whole := b.ids.Origins.Add(origin.Origin{Spans: []origin.Span{{Length: len(sql)}}})
	logical.FillOrigins(result.node, whole, &b.ids.Origins)
	return &logical.Plan{Root: result.node, Output: result.columns, IDs: b.ids}, nil
}

// binder keeps the first fault and goes on: a method that fails gives a NULL or
// an empty relation, so only callers that index into a result need to look at err.
type binder struct {
	ctx       context.Context
	catalog   catalog.Catalog
	statement *parse.Statement
	ids       *logical.IDs
	now       time.Time
	err       error

	// places has where each column reference and string literal was written.
	places map[*expr.Expr]int
	// subqueries are keyed by the column that stands in for each until it is joined.
	subqueries map[expr.ColumnID]*subquery
	// rowOfKey has, for a column that identifies its table's rows, all the columns of that table.
	rowOfKey map[expr.ColumnID][]expr.ColumnID
	// expressions counts those bound, which aliases can multiply.
	expressions int
	// recursing counts the steps of recursive CTEs that are being bound.
	recursing int
}

// relation is a bound query.
type relation struct {
	node logical.Node
	// columns are named as the user sees them. One column of node may appear twice.
	columns []expr.Column
	// untyped, if not nil, marks the columns that are bare string literals.
	untyped []bool
}

// oneRow is the input of a SELECT without FROM.
func oneRow() logical.Node { return &logical.Values{Rows: [][]*expr.Expr{{}}} }

func noRelation() relation { return relation{node: oneRow()} }

func null(t types.Type) *expr.Expr { return expr.Const(types.NullOf(t)) }

func boolean(value bool) *expr.Expr { return expr.Const(types.BoolValue(value)) }

func bigint(value int64) *expr.Expr { return expr.Const(types.IntValue(value)) }

func integer(value int) *expr.Expr {
	return expr.Const(types.Value{Type: types.Integer, I64: int64(value)})
}

func text(value string) *expr.Expr { return expr.Const(types.TextValue(value)) }

// fail records a fault, and gives an expression to go on with.
func (b *binder) fail(fault *sqlerr.Error) *expr.Expr {
	if b.err == nil {
		fault.Length = b.statement.Extent(fault.Offset)
		b.err = fault
	}
	return null(types.Null)
}

// failWith records another package's error at a place. Cancellation stays as it is.
func (b *binder) failWith(at int, err error) *expr.Expr {
	if b.err == nil && b.ctx.Err() != nil {
		b.err = b.ctx.Err()
	}
	if fault := (*sqlerr.Error)(nil); errors.As(err, &fault) && fault.Error() == err.Error() {
		return b.fail(&sqlerr.Error{Message: fault.Message, Hint: fault.Hint, Offset: at})
	}
	return b.fail(sqlerr.At(at, "%v", err))
}

// unsupported refuses a construct by name.
func (b *binder) unsupported(at int, what, instead string) *expr.Expr {
	return b.fail(sqlerr.At(at, "%s is not supported", what).WithHint("%s", instead))
}

// stopped reports whether there is no point in binding more.
func (b *binder) stopped() bool {
	if b.err == nil {
		b.err = b.ctx.Err()
	}
	return b.err != nil
}
