// Package typing builds typed expressions from operands that are already bound. It picks functions, adds
// casts, and spells out the constructs that the evaluator lacks. It knows nothing of names or of queries.
package typing

import (
	"slices"
	"strconv"
	"time"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/syntax"
)

// Typer serves one query. Its methods take the offset in the text at which to report an error.
type Typer struct {
	*fault.Keeper
	system
	dialect *dialect.Dialect
	now     time.Time
	// written has the offset of each column reference and string literal.
	written map[*expr.Expr]int
	// notes and columns have what is known about nodes and columns, beside their types.
	notes   map[*expr.Expr]note
	columns map[expr.ColumnID]Facts
	// timestamps has the text of each literal that is cast to a timestamp, by its offset.
	timestamps map[int]string
	// typed has the text of each parameter that was typed as a number or a boolean.
	typed map[*expr.Expr]*expr.Expr
	// madeJSON says that a call that GivesJSON has been bound.
	madeJSON bool
}

// system is all that differs between type systems. There are two: static and classes.
type system interface {
	Literal(n *syntax.Literal) *expr.Expr
	// Value gives an expression one of the types that a result or a column can have.
	Value(e *expr.Expr) *expr.Expr
	// Truth takes a value as a condition.
	Truth(at int, clause string, e *expr.Expr) *expr.Expr
	// Cast converts a value to a type that it can have.
	Cast(e *expr.Expr, to types.Type) *expr.Expr
	// ExplicitCast applies a cast that the query spells, to its bound operand.
	ExplicitCast(n *syntax.Cast, value *expr.Expr) *expr.Expr
	// Merge casts the branches of a CASE, or the like, to one type.
	Merge(at int, what string, exprs []*expr.Expr) []*expr.Expr
	// Common gives the type that holds the values of two others, and Widen converts to such a type.
	Common(a, b types.Type) (types.Type, bool)
	Widen(e *expr.Expr, to types.Type) *expr.Expr
	// Unary applies a prefix operator.
	Unary(at int, operator string, operand *expr.Expr) *expr.Expr
	// Function applies a scalar function that the query names.
	Function(at int, name string, args []*expr.Expr) *expr.Expr
	// Macros lists the functions that are not in the registry, because they become CASE, COALESCE or a constant.
	Macros() []string

	// operate applies a binary operator that is not a comparison.
	operate(at int, operator string, left, right *expr.Expr) *expr.Expr
	compare(at int, op expr.Op, left, right *expr.Expr, collation string) *expr.Expr
	// listed prepares an item of an IN list, and among tests for those that are constants.
	listed(item *expr.Expr) *expr.Expr
	among(at int, subject *expr.Expr, constants []*expr.Expr) *expr.Expr
	// aggregated prepares the arguments of an aggregate or a window function.
	aggregated(at int, name string, args []*expr.Expr) []*expr.Expr
}

// static is PostgreSQL's type system, in which few types convert unless a cast says so.
type static struct{ *Typer }

func (static) Value(e *expr.Expr) *expr.Expr { return e }

func (static) Common(a, b types.Type) (types.Type, bool) { return types.Common(a, b) }

func (static) Widen(e *expr.Expr, to types.Type) *expr.Expr { return expr.Cast(e, to) }

func (static) listed(item *expr.Expr) *expr.Expr { return item }

func (static) aggregated(_ int, _ string, args []*expr.Expr) []*expr.Expr { return args }

// New makes a Typer. All clocks of the query show the moment of this call.
func New(faults *fault.Keeper, d *dialect.Dialect) *Typer {
	t := &Typer{
		Keeper: faults, dialect: d, now: time.Now(),
		written: map[*expr.Expr]int{}, notes: map[*expr.Expr]note{}, columns: map[expr.ColumnID]Facts{},
	}
	if t.system = (static{t}); d.StorageClasses {
		t.system = classes{t}
	}
	return t
}

// WrittenAt notes the offset at which e was written.
func (t *Typer) WrittenAt(at int, e *expr.Expr) *expr.Expr {
	t.written[e] = at
	return e
}

// Offset gives what WrittenAt noted, or else sqlerr.NoPlace.
func (t *Typer) Offset(e *expr.Expr) int {
	if at, found := t.written[e]; found {
		return at
	}
	return sqlerr.NoPlace
}

// From is e.From, for an expression whose offset and notes may still be needed.
func (t *Typer) From(id origin.ID, e *expr.Expr) *expr.Expr {
	if at, found := t.written[e]; found {
		return t.Like(t.WrittenAt(at, e.From(id)), e)
	}
	return t.Like(e.From(id), e)
}

// IsLiteral reports whether e is a quoted string as written, which takes its type from its surroundings.
func (t *Typer) IsLiteral(e *expr.Expr) bool {
	return e.Op == expr.OpConst && e.Type == types.Text && t.Offset(e) != sqlerr.NoPlace
}

func (t static) Literal(n *syntax.Literal) *expr.Expr {
	switch n.Kind {
	case syntax.Integer, syntax.Number:
		return t.number(n)
	case syntax.String:
		return t.WrittenAt(n.At, build.Text(n.Text))
	case syntax.Boolean:
		return build.Boolean(n.Text == "true")
	case syntax.Blob:
		return expr.Const(types.Value{Type: types.Blob, Str: n.Text})
	default:
		return build.Null(types.Null)
	}
}

// Fold computes a constant expression.
func (t *Typer) Fold(at int, e *expr.Expr) types.Value {
	if e.Op == expr.OpConst {
		return e.Value
	}
	if !t.Failed() {
		value, err := expr.Fold(e)
		if err == nil {
			return value
		}
		t.FailWith(at, err)
	}
	return types.NullOf(e.Type)
}

// Truth follows SQLite and DuckDB in that an integer is true unless it is zero.
func (t static) Truth(at int, clause string, e *expr.Expr) *expr.Expr {
	switch {
	case e.Type.IsInteger() && e.Op == expr.OpConst:
		return t.Cast(e, types.Boolean)
	case e.Type.IsInteger():
		return expr.Test(expr.OpNe, e, expr.Const(types.Value{Type: e.Type}))
	case e.Type == types.Boolean, e.Type == types.Null, t.IsLiteral(e):
		return t.Cast(e, types.Boolean)
	}
	t.Fail(sqlerr.At(at, "%s needs a BOOLEAN condition, and %s is of type %s", clause, build.Label(e.String()), e.Type).
		WithHint("compare it with something"))
	return build.Null(types.Boolean)
}

// Types lists the types of expressions.
func Types(exprs []*expr.Expr) []types.Type {
	return build.Map(exprs, func(e *expr.Expr) types.Type { return e.Type })
}

// CopyBudget is how many nodes may be added to an expression by writing a value out more than once.
// The optimizer sees through a copy, as it must for x BETWEEN a AND b, and does not see through a Let.
const CopyBudget = 32

// once is body, with each of the values that it repeats computed a single time. A small value that gives the
// same result each time is left as copies. The Let uses negative slots, which leaves the positive ones to aliases.
func once(body *expr.Expr, values ...*expr.Expr) *expr.Expr {
	isLeaf := func(e *expr.Expr) bool { return len(e.Args) == 0 && !e.Volatile() }
	values = slices.DeleteFunc(slices.Clone(values), isLeaf)
	if len(values) == 0 {
		return body
	}
	uses, locals := map[*expr.Expr]int{}, map[*expr.Expr]*expr.Expr{}
	for _, value := range values {
		uses[value] = 0
	}
	replace(body, func(e *expr.Expr) *expr.Expr {
		if _, isValue := uses[e]; !isValue {
			return nil
		}
		uses[e]++
		return e
	})
	var definitions []expr.Definition
	for _, value := range values {
		copies := uses[value] - 1
		large := copies*build.Size(value, CopyBudget) > CopyBudget
		if copies > 0 && locals[value] == nil && (large || value.Volatile()) {
			number := len(definitions) + 1
			locals[value] = expr.Local(int32(-number), "v"+strconv.Itoa(number), value.Type)
			definitions = append(definitions, expr.Definition{Local: locals[value], Value: value})
		}
	}
	if len(definitions) == 0 {
		return body
	}
	return expr.Let(definitions, replace(body, func(e *expr.Expr) *expr.Expr { return locals[e] }))
}

// once is the function of that name, for a body with notes.
func (t *Typer) once(body *expr.Expr, values ...*expr.Expr) *expr.Expr {
	return t.Like(once(body, values...), body)
}

// replace changes the topmost nodes for which change gives an expression. It does not enter a Let,
// whose slots would hide those of the Let being made.
func replace(e *expr.Expr, change func(*expr.Expr) *expr.Expr) *expr.Expr {
	if changed := change(e); changed != nil {
		return changed
	}
	if e.Op == expr.OpLet {
		return e
	}
	return build.MapArgs(e, func(arg *expr.Expr) *expr.Expr { return replace(arg, change) })
}
