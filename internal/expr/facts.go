package expr

import (
	"encoding/binary"
	"math"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// Fallible reports whether e can fail for some row, so that it must not be
// moved to where it would see rows that the query has ruled out.
func (e *Expr) Fallible() bool { return e.anyNode((*Expr).failsItself) }

// Volatile reports whether e may give different results for the same row.
func (e *Expr) Volatile() bool {
	return e.anyNode(func(node *Expr) bool { return node.Op == OpCall && node.Func.Volatile })
}

func (e *Expr) anyNode(holds func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	for _, arg := range e.Args {
		if arg.anyNode(holds) {
			return true
		}
	}
	return holds(e)
}

func (e *Expr) failsItself() bool {
	f := e.function()
	if f == nil || !f.Fallible {
		return false
	}
	if e.Op == OpCast && e.Args[0].Op == OpConst {
		_, err := Fold(e)
		return err != nil
	}
	return true
}

// function is the code of a call or a cast.
func (e *Expr) function() *function.Bound {
	if e.Op == OpCast || e.Op == OpTryCast {
		return function.Cast(e.Args[0].Type, e.Type, e.Op == OpTryCast)
	}
	return e.Func
}

// facts are what compiling needs to know of a subtree. Equal subtrees share one.
type facts struct {
	id int
	// column is the one column that it reads, or else noColumn or severalColumns.
	column   ColumnID
	volatile bool
	// cheap means that it cannot fail, and that computing all rows costs less than picking some.
	cheap bool
	// laborious means that it has a call or a cast that is not cheap.
	laborious bool
	// makesText means that it has a call or a cast that gives text.
	makesText bool
	// free has the slots that it reads, and that a Let around it defines.
	free []int32
}

const (
	noColumn       ColumnID = 0
	severalColumns ColumnID = math.MinInt32
)

func (f *facts) constant() bool { return f.column == noColumn && !f.volatile && len(f.free) == 0 }

// ofOneColumn reports whether the value depends on one column and on nothing else.
func (f *facts) ofOneColumn() bool {
	return !f.volatile && len(f.free) == 0 && f.column != noColumn && f.column != severalColumns
}

// shape is a node with its arguments reduced to their ids.
type shape struct {
	op         Op
	result     types.Type
	column     ColumnID
	slot       int32
	value      types.Value
	floatBits  uint64
	name, args string
	list       *types.Value
	listLength int
}

// factTable finds facts in time linear in the number of distinct nodes.
type factTable struct {
	byNode  map[*Expr]*facts
	byShape map[shape]*facts
}

func (t *factTable) of(e *Expr) *facts {
	if known := t.byNode[e]; known != nil {
		return known
	}
	if t.byNode == nil {
		t.byNode, t.byShape = map[*Expr]*facts{}, map[shape]*facts{}
	}
	f := &facts{column: e.Column, cheap: e.Op == OpColumn || e.Op == OpConst}
	key := shape{
		op: e.Op, result: e.Type, column: e.Column, value: e.Value, floatBits: math.Float64bits(e.Value.F64),
		listLength: len(e.List),
	}
	key.value.F64, key.slot = 0, e.Slot
	if len(e.List) > 0 {
		key.list = &e.List[0]
	}
	if code := e.function(); code != nil {
		key.name, f.volatile, f.cheap = code.Name, code.Volatile, code.Cheap && !code.Fallible
		f.laborious, f.makesText = !code.Cheap, e.Type.Layout() == types.LayoutString
	}
	var ids []byte
	if e.Lambda != nil {
		ids = binary.AppendUvarint(ids, uint64(t.of(e.Lambda.Body).id))
	}
	for _, arg := range e.Args {
		below := t.of(arg)
		ids = binary.AppendUvarint(ids, uint64(below.id))
		f.volatile, f.cheap = f.volatile || below.volatile, f.cheap && below.cheap
		f.laborious, f.makesText = f.laborious || below.laborious, f.makesText || below.makesText
		if f.column == noColumn {
			f.column = below.column
		} else if below.column != noColumn && below.column != f.column {
			f.column = severalColumns
		}
	}
	key.args, f.id, f.free = string(ids), len(t.byNode), t.freeSlots(e)
	if same := t.byShape[key]; same != nil && !f.volatile {
		f = same
	}
	t.byNode[e], t.byShape[key] = f, f
	return f
}
