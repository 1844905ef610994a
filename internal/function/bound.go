// Package function is the registry of SQL's functions and operators.
//
// A function is one entry in the list of its topic: its names, its line in the
// manual, its signatures and its code. docs/functions.md is made from the lists.
package function

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"sync/atomic"
)

// Bound is a scalar function or operator, resolved for the types of its arguments.
type Bound struct {
	// Name is the canonical one in lower case, or an operator such as "+" or "like".
	Name string
	Traits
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
	// Cheap means that a row costs no more than it would cost to skip it.
	Cheap bool
	// Narrow means that the kernel takes wide decimals in either layout. Any kernel may give them as int64.
	Narrow bool
	// DistinctValues is how many different results there can be, such as 12 for a month. Zero means unknown.
	DistinctValues int
	// DaysPerValue is about how many consecutive dates in the last argument share a result. Zero means unknown.
	DaysPerValue int
	// IsNumber is set if SQLite's result is a number in some rows and text in others. The call then gives the value
	// as text, and IsNumber, which takes the same arguments, tells whether it is a number.
	IsNumber *Bound
	// Guess is set with IsNumber if the call can be bound as a number instead: see SQLiteFunctions.After.
	Guess string
	// MixesNumbers means that the result, a DOUBLE, stands for integers and reals.
	MixesNumbers bool
	// NewKernel makes the code for one place in one worker's expression.
	NewKernel func() Kernel

	warnings *Warnings
}

// Kernel computes c.Out from c.Args.
type Kernel func(c *Call) error

// Arg is an argument. A constant has one row, which stands for all.
type Arg struct {
	*vector.Vector
	Constant bool
}

// mask turns the number of a row into an index of the argument's values.
func (a Arg) mask() int { return types.BoolToInt(a.Constant) - 1 }

// Call is a kernel's arguments and result for one batch. At least one argument is not constant.
type Call struct {
	Args []Arg
	Rows int
	// Out has room for Rows values. For a strict function its NULLs are marked
	// already. The kernel may leave anything in their slots, and must not fail on them.
	Out *vector.Vector
	// Text holds the text that the kernel makes.
	Text *TextStore
	// Lambda computes the body of the call's lambda, if it has one. The result is lent until it is called again.
	Lambda func(*vector.Batch) (*vector.Vector, error)

	// cancel is set by a kernel that stops when its query does.
	cancel *atomic.Bool

	row int
	err error
}

// Begin readies Out for a batch.
func (c *Call) Begin(result types.Type, rows int) {
	c.Out.Reset(result, rows)
	c.Rows, c.err = rows, nil
}

// narrow switches Out to int64, and keeps its NULLs.
func (c *Call) narrow() []int64 {
	c.relayout(types.LayoutInt64)
	return c.Out.I64
}

// wide switches Out to Int128, and keeps its NULLs.
func (c *Call) wide() []types.Int128 {
	c.relayout(types.LayoutInt128)
	return c.Out.I128
}

func (c *Call) relayout(layout types.Layout) {
	valid := c.Out.Valid
	c.Out.ResetAs(c.Out.Type, layout, c.Rows)
	c.Out.Valid = valid
}

// null makes the current row NULL.
func (c *Call) null() { c.Out.Validity()[c.row>>6] &^= 1 << (c.row & 63) }

// fail ends the batch with an error after the current row. A nil error does nothing.
func (c *Call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// value is an argument in the current row, for messages and slow paths.
func (c *Call) value(arg int) types.Value { return c.Args[arg].Value(c.row & c.Args[arg].mask()) }
