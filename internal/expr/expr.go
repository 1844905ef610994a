// Package expr holds bound expressions and their one evaluator, which constant
// folding, scans and operators all use.
package expr

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
)

// ColumnID names a column throughout one query. No two columns share one, and none is zero.
type ColumnID int32

// Column is a column of a plan. Its name is only for display.
type Column struct {
	ID   ColumnID
	Name string
	Type types.Type
}

// Op is the kind of an expression.
type Op uint8

// Operands that are compared or merged have one type: the binder adds the
// casts. Integers of different widths count as one type, as do decimals of one
// scale and layout.
const (
	OpColumn      Op = iota // Column, Name
	OpConst                 // Value
	OpCall                  // Func over Args; arithmetic, || and LIKE too
	OpCast                  // Args[0] to Type, or an error
	OpTryCast               // the same, or NULL
	OpAnd                   // two or more Args
	OpOr                    // two or more Args
	OpNot                   // Args[0]
	OpEq                    // Args[0] = Args[1]
	OpNe                    // <>
	OpLt                    // <
	OpLe                    // <=
	OpGt                    // >
	OpGe                    // >=
	OpNotDistinct           // IS NOT DISTINCT FROM
	OpIsNull                // Args[0] IS NULL
	OpIn                    // Args[0] IN (List), where List may hold NULLs
	OpCase                  // WHEN, THEN, WHEN, THEN, ..., ELSE; only chosen branches run
	OpCoalesce              // later Args run only for rows still NULL
	OpLet                   // Local, its value, Local, its value, ..., the body; see Let
	OpLocal                 // Slot, Name
)

// Expr is a typed expression. It is immutable, so trees may share nodes.
type Expr struct {
	Op   Op
	Type types.Type
	Args []*Expr

	Column ColumnID
	Slot   int32
	Name   string
	// Table, if set, is shown before the Name of a column.
	Table  string
	Value  types.Value
	List   []types.Value
	Func   *function.Bound
	Lambda *Lambda

	// Origin is where the query spells the expression. It plays no part in its meaning.
	Origin origin.ID
}

// From gives e with an origin, unless it has one. The terms of an AND get it too, since rules move them apart.
func (e *Expr) From(id origin.ID) *Expr {
	if e == nil || id == 0 {
		return e
	}
	unknown := func(term *Expr) bool { return term.Origin == 0 }
	termsUnknown := e.Op == OpAnd && slices.ContainsFunc(e.Args, unknown)
	if !unknown(e) && !termsUnknown {
		return e
	}
	clone := *e
	clone.Origin = cmp.Or(e.Origin, id)
	if termsUnknown {
		clone.Args = make([]*Expr, len(e.Args))
		for i, term := range e.Args {
			clone.Args[i] = term.From(clone.Origin)
		}
	}
	return &clone
}

// Ref refers to a column.
func Ref(c Column) *Expr { return &Expr{Op: OpColumn, Type: c.Type, Column: c.ID, Name: c.Name} }

// Refs refers to each of some columns.
func Refs(columns []Column) []*Expr {
	refs := make([]*Expr, len(columns))
	for i, column := range columns {
		refs[i] = Ref(column)
	}
	return refs
}

// Qualified gives a reference that is shown with the name of its table.
func (e *Expr) Qualified(table string) *Expr {
	clone := *e
	clone.Table = table
	return &clone
}

// Const is a constant.
func Const(v types.Value) *Expr { return &Expr{Op: OpConst, Type: v.Type, Value: v} }

// Call applies a function to arguments that already have its parameters' types.
func Call(f *function.Bound, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: f.Result, Func: f, Args: args}
}

// Cast converts e, or returns it if it has the type already.
func Cast(e *Expr, to types.Type) *Expr {
	if e.Type == to {
		return e
	}
	return &Expr{Op: OpCast, Type: to, Args: []*Expr{e}}
}

// Test is a comparison, NOT or IS NULL.
func Test(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Type: types.Boolean, Args: args} }

// And joins conditions, flattened. Of none it is TRUE.
func And(terms ...*Expr) *Expr { return connect(OpAnd, terms) }

// Or joins alternatives, flattened. Of none it is FALSE.
func Or(terms ...*Expr) *Expr { return connect(OpOr, terms) }

func connect(op Op, terms []*Expr) *Expr {
	var flat []*Expr
	for _, term := range terms {
		flat = append(flat, term.split(op)...)
	}
	switch len(flat) {
	case 0:
		return Const(types.BoolValue(op == OpAnd))
	case 1:
		return flat[0]
	}
	return Test(op, flat...)
}

// Conjuncts lists the terms of an AND, or else e alone. A nil e has none.
func (e *Expr) Conjuncts() []*Expr { return e.split(OpAnd) }

// Disjuncts lists the terms of an OR, or else e alone.
func (e *Expr) Disjuncts() []*Expr { return e.split(OpOr) }

func (e *Expr) split(op Op) []*Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == op:
		return slices.Clip(e.Args)
	}
	return []*Expr{e}
}

// Branches lists the values among which a CASE chooses.
func (e *Expr) Branches() []*Expr {
	var values []*Expr
	for i, arg := range e.Args {
		if i%2 == 1 || i == len(e.Args)-1 {
			values = append(values, arg)
		}
	}
	return values
}

// IsTest reports whether e is a comparison or a connective.
func (e *Expr) IsTest() bool { return e.Op >= OpAnd && e.Op <= OpIn }

// Walk visits e and everything below it, parents first. A nil e visits nothing.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Rewrite applies change to every node, children first, and copies only what changes.
// A replacement without an origin takes that of the node that it replaces.
func (e *Expr) Rewrite(change func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	result := e
	for i, arg := range e.Args {
		if rewritten := arg.Rewrite(change); rewritten != arg {
			if result == e {
				clone := *e
				clone.Args = slices.Clone(e.Args)
				result = &clone
			}
			result.Args[i] = rewritten
		}
	}
	if changed := change(result); changed != result {
		return changed.From(e.Origin)
	}
	return result
}

// Substitute replaces references to the given columns.
func (e *Expr) Substitute(with map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(node *Expr) *Expr {
		if replacement, found := with[node.Column]; found && node.Op == OpColumn {
			return replacement
		}
		return node
	})
}

// Columns lists the columns that e reads, each once, in order of appearance.
func (e *Expr) Columns() []ColumnID {
	var ids []ColumnID
	e.Walk(func(node *Expr) {
		if node.Op == OpColumn && !slices.Contains(ids, node.Column) {
			ids = append(ids, node.Column)
		}
	})
	return ids
}

// Equal reports whether two expressions are the same tree.
func Equal(a, b *Expr) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	if a.Op != b.Op || a.Type != b.Type || a.Column != b.Column || a.Slot != b.Slot || a.Value != b.Value {
		return false
	}
	if a.Op == OpCall && (a.Func.Name != b.Func.Name || a.Func.Volatile || !Equal(a.Lambda.body(), b.Lambda.body())) {
		return false
	}
	return slices.Equal(a.List, b.List) && slices.EqualFunc(a.Args, b.Args, Equal)
}

// IDs lists the ids of columns.
func IDs(columns []Column) []ColumnID {
	ids := make([]ColumnID, len(columns))
	for i, column := range columns {
		ids[i] = column.ID
	}
	return ids
}

// Types lists the types of columns.
func Types(columns []Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type
	}
	return list
}

// Position finds a column by id, or gives -1.
func Position(columns []Column, id ColumnID) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.ID == id })
}
