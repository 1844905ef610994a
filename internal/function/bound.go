// Package function is the registry of SQL's functions and operators.
// It is not offered to other programs.
package function

import "github.com/daftui/daftui/internal/types"

// Bound is a scalar function or operator, resolved for the types of its arguments.
type Bound struct {
	// Name is the canonical one in lower case, or an operator such as "+" or "like".
	Name string
	// Params are the types to which the binder casts the arguments.
	Params []types.Type
	Result types.Type
	// Strict means that any NULL argument gives NULL.
	Strict bool
	// Fallible means that some arguments give an error, so a call must not be
	// moved to where it would see rows that the query has ruled out.
	Fallible bool
	// Volatile means that equal arguments may give different results.
	Volatile bool
}
