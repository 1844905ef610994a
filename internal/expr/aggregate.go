package expr

import (
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
)

// Aggregate is a call of an aggregate function. Its arguments are evaluated
// only for rows that pass Filter.
type Aggregate struct {
	// Func is the canonical name in the function registry. count(*) is "count" without Args.
	Func     string
	Args     []*Expr
	Distinct bool
	Filter   *Expr
	Output   Column
	// Origin is where the query spells the call, if it does. Both steps of a call that is split have it.
	Origin origin.ID
	// Counted is the origin of x's table, in a count(x) that a rule has turned into count(*).
	Counted origin.ID
}

// Traits says what kind of aggregate is called.
func (a Aggregate) Traits() function.AggregateTraits { return function.TraitsOf(a.Func) }

// SortKey orders rows by a column.
type SortKey struct {
	Column     Column
	Descending bool
	NullsFirst bool
}

// WindowCall is a window function, or an aggregate over a frame.
type WindowCall struct {
	// Func is the canonical name in the function registry.
	Func     string
	Args     []*Expr
	Distinct bool
	Filter   *Expr
	Frame    Frame
	Output   Column
	// FirstRowOnly leaves the result NULL in all rows of a partition but its first. A grouping that picks the result
	// from any row then does not pass a long text along with each.
	FirstRowOnly bool
}

// Traits says what kind of function is called.
func (c WindowCall) Traits() function.AggregateTraits { return function.TraitsOf(c.Func) }

// FrameUnit says what the offsets of a frame count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// BoundKind says where one end of a frame lies.
type BoundKind uint8

// The ends of a frame, in order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Frame is the rows that a window function sees from each row.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
}

// Exclusion is the rows that a frame leaves out between its ends.
type Exclusion uint8

// The exclusions. Ties are the current row's peers, and a group is these and the row.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// FrameBound is one end of a frame. Preceding and Following have an Offset. For
// ROWS and GROUPS it is a constant BIGINT. For RANGE it is the bounding value
// itself, such as key - 5, computed from the current row's one sort key.
type FrameBound struct {
	Kind   BoundKind
	Offset *Expr
}
