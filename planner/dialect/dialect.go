// Package dialect holds what SQL means where databases disagree. The grammar is the same for all dialects.
// The binder takes every such decision from a Dialect, and reaches the functions only through it.
// It is not offered to other programs.
package dialect

import (
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// Dialect is one database's meaning of SQL.
type Dialect struct {
	Name string
	// NullsHighest says that NULL sorts after every value, unless a sort key says otherwise.
	NullsHighest bool
	// Types has the types that CAST can name, but for decimals, which take sizes.
	Types []NamedType
	// Operators has the function behind each operator that is not itself the name of one.
	Operators map[string]Operator
	// Collations has the function by whose results each collation compares. It is "" for comparison by bytes.
	Collations map[string]string
	Functions  Functions
}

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
