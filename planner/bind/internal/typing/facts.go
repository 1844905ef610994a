package typing

import (
	"cmp"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
)

// Facts are what decides the meaning of a value, beside its type. They serve only while binding: what follows from
// them is spelled out in the expressions. The zero value is that of a literal.
type Facts struct {
	// Collation is a value of Dialect.Collations, or a declared name. Explicit says that COLLATE names it.
	Collation string
	Explicit  bool
	Affinity  catalog.Affinity
	Class     Class
	// Moment marks a date or a time that is held as text.
	Moment bool
}

// Class says which storage classes of SQLite a DOUBLE stands for.
type Class uint8

// Each class admits the values of an integer, but for the first.
const (
	AlwaysReal Class = iota
	IntegerIfWhole
	IntegerOrReal
)

// note is what is known about one node of an expression. A copy of the node gets it only through Like.
type note struct {
	Facts
	// isInteger, if set, builds the test of whether an IntegerOrReal is an integer in a row.
	isInteger func() *expr.Expr
	// text and isNumber are set for a value that is a number in some rows and text in others, as json_extract gives.
	// The node itself hands over where it is a number, so only code that knows better can go wrong.
	text, isNumber *expr.Expr
}

func (t *Typer) noteOf(e *expr.Expr) note {
	if n, found := t.notes[e]; found || e.Op != expr.OpColumn {
		return n
	}
	return note{Facts: t.columns[e.Column]}
}

// Facts gives the facts about a value.
func (t *Typer) Facts(e *expr.Expr) Facts { return t.noteOf(e).Facts }

// noted gives e with another note. It copies the node, which other expressions may share.
func (t *Typer) noted(e *expr.Expr, n note) *expr.Expr {
	clone := *e
	if at, found := t.written[e]; found {
		t.written[&clone] = at
	}
	t.notes[&clone] = n
	return &clone
}

// With gives e with other facts.
func (t *Typer) With(e *expr.Expr, facts Facts) *expr.Expr {
	n := t.noteOf(e)
	if n.Facts == facts {
		return e
	}
	n.Facts = facts
	return t.noted(e, n)
}

// Like gives an expression all that is known about another, which has the same value.
func (t *Typer) Like(e, original *expr.Expr) *expr.Expr {
	if n := t.noteOf(original); e != original && (n.Facts != Facts{} || n.text != nil) {
		return t.noted(e, n)
	}
	return e
}

// Declare sets the facts of a column.
func (t *Typer) Declare(column expr.Column, facts Facts) {
	if facts != t.columns[column.ID] {
		t.columns[column.ID] = facts
	}
}

// Declared gives what Declare set.
func (t *Typer) Declared(column expr.Column) Facts { return t.columns[column.ID] }

// DeclareField sets the facts of a column that a scan reads.
func (t *Typer) DeclareField(column expr.Column, field catalog.Field) {
	facts := Facts{Collation: field.Collation}
	if t.dialect.StorageClasses {
		facts.Affinity = field.Affinity
		facts.Moment = field.Type == types.Text && field.Affinity == catalog.AffinityNumeric
	}
	if field.WholeIsInteger {
		facts.Class = IntegerIfWhole
	}
	t.Declare(column, facts)
}

// Named gives the collation if COLLATE names it, and else "".
func (f Facts) Named() string {
	if f.Explicit {
		return f.Collation
	}
	return ""
}

// AsColumn gives the facts that a value keeps as a column of a query's result.
func (f Facts) AsColumn() Facts {
	if f.Collation == dialect.Binary && !f.Explicit {
		f.Collation = ""
	}
	return f
}

// OfResult gives the facts of a function's result that is one of the values of its argument.
func (f Facts) OfResult() Facts { return Facts{Class: f.Class, Moment: f.Moment} }

// OfAny gives the facts of a column that takes its values from several, as that of a UNION does.
func (t *Typer) OfAny(values []*expr.Expr) Facts {
	facts := Facts{Collation: t.firstCollation(values), Class: t.ClassOf(values...)}
	for _, e := range values {
		own := t.Facts(e)
		facts.Affinity, facts.Moment = cmp.Or(facts.Affinity, own.Affinity), facts.Moment || own.Moment
	}
	// Not all the text of such a column was stored under that affinity, which comparisons count on.
	if len(values) > 1 && facts.Affinity.IsNumeric() && values[0].Type == types.Text {
		facts.Affinity = catalog.AffinityBlob
	}
	return facts.AsColumn()
}

// Named gives the value of a column that the query names. Unlike a computed value it has a collation in any case.
func (t *Typer) Named(ref *expr.Expr) *expr.Expr {
	facts := t.Facts(ref)
	if facts.Explicit = false; facts.Collation == "" && (ref.Type == types.Text || t.dialect.StorageClasses) {
		facts.Collation = dialect.Binary
	}
	return t.Value(t.With(ref, facts))
}
