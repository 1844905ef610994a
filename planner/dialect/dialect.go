// Package dialect holds what SQL means where databases disagree.
// The binder takes every such decision from a Dialect, and reaches the functions only through it.
// It is not offered to other programs.
package dialect

import (
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

// Dialect is one database's meaning of SQL.
type Dialect struct {
	Name string
	// Parse reads the one query in a text.
	Parse func(sql string) (*parse.Statement, error)
	// Tentative says that the dialect is a guess, which the query may refute: see ErrNotMeant.
	Tentative bool

	// StorageClasses says that values are integers, reals, text or blobs, which convert as in SQLite.
	// Types and Operators then play no part.
	StorageClasses bool
	// NullsHighest says that NULL sorts after every value, unless a sort key says otherwise.
	NullsHighest bool
	// Types has the types that CAST can name, but for decimals, which take sizes.
	Types []NamedType
	// Operators has the function behind each operator that is not itself the name of one.
	Operators map[string]Operator
	// Collations has the collation that each name after COLLATE stands for: Binary, Lower, or one of SQLite's.
	Collations map[string]string
	Functions  Functions

	// JSONEachGivesText says that json_each gives a string without its quotes, as ->> and SQLite do.
	JSONEachGivesText bool
	// QuotedStrings says that a name in double quotes is a string if nothing has that name.
	QuotedStrings bool
	// NamesByText says that a computed column is named as it is written, and that a subquery numbers repeated names.
	NamesByText bool
	// LateAliases says that the select list cannot use its own aliases. In other clauses an alias comes after
	// the columns of FROM, and before those of an outer query.
	LateAliases bool
	// SortsUnionByItem says that an expression in the ORDER BY of a set operation names a select item of a branch.
	SortsUnionByItem bool
	// CTEsSeeLater says that a CTE can read one that is defined after it.
	CTEsSeeLater bool
	// UsingInPlace says that a column of USING keeps its place on the left side, and does not come first.
	UsingInPlace bool
	// OnActsAsWhere says that the condition of an inner join can use all that WHERE can.
	OnActsAsWhere bool

	// KeepsRowOrder says that where SQL leaves an order open, rows come as SQLite's loops would give them.
	KeepsRowOrder bool
	// Loops has those of the query, if SQLite has planned it.
	Loops []Loop
	// BareColumns says that a column that is neither grouped nor aggregated has the value of one of the group's rows.
	BareColumns bool
	// ScalarTakesFirst says that a subquery as a value gives its first row, however many it has.
	ScalarTakesFirst bool
	// NegativeLimits says that a negative LIMIT or OFFSET is none.
	NegativeLimits bool
}

// The collations that are not only SQLite's.
const (
	// Binary compares by bytes.
	Binary = "binary"
	// Lower compares the results of the function lower.
	Lower = "lower"
)

// NamedType is a type with its names, in lower case and one space apart.
type NamedType struct {
	Names string
	Type  types.Type
}

// Operator is the call that a binary operator stands for.
type Operator struct {
	Function string
	// Swapped says that the function takes the right operand first.
	Swapped bool
	Negated bool
}

// Functions is the registry of functions as a dialect sees it. Names are in lower case.
type Functions interface {
	Names() []string
	KindOf(name string) function.Kind
	// Scalar picks a function or an operator by its arguments. constants[i] is nil unless argument i is one.
	Scalar(name string, args []types.Type, constants []*types.Value) (*function.Bound, error)
	// Aggregate picks an aggregate or a window function.
	Aggregate(name string, args []types.Type) (*function.Aggregate, error)
}
