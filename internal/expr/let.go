package expr

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Definition gives a value a name within a Let.
type Definition struct{ Local, Value *Expr }

// Local refers to the value that the nearest enclosing Let defines for a slot. Its name is only for display.
func Local(slot int32, name string, t types.Type) *Expr {
	return &Expr{Op: OpLocal, Type: t, Slot: slot, Name: name}
}

// Let is body, in which each Local stands for its definition. A definition may refer to earlier ones.
//
// A definition is computed at most once for a row, and only when that row reaches one of its Locals. So a Let
// fails for exactly the rows for which the body would, with each value written out in place of its Local.
func Let(definitions []Definition, body *Expr) *Expr {
	if len(definitions) == 0 {
		return body
	}
	args := make([]*Expr, 0, 2*len(definitions)+1)
	for _, d := range definitions {
		args = append(args, d.Local, d.Value)
	}
	return &Expr{Op: OpLet, Type: body.Type, Args: append(args, body)}
}

// Definitions takes a Let apart.
func (e *Expr) Definitions() (definitions []Definition, body *Expr) {
	last := len(e.Args) - 1
	for i := 0; i < last; i += 2 {
		definitions = append(definitions, Definition{Local: e.Args[i], Value: e.Args[i+1]})
	}
	return definitions, e.Args[last]
}

func (w *writer) let(e *Expr) {
	definitions, body := e.Definitions()
	separator := "(LET "
	for _, d := range definitions {
		w.text(separator, d.Local.Name, " := ")
		w.expr(d.Value, 0)
		separator = ", "
	}
	w.text(" IN ")
	w.expr(body, 0)
	w.text(")")
}

// freeSlots lists, in order, the slots that e reads and does not define.
func (t *factTable) freeSlots(e *Expr) []int32 {
	if e.Op == OpLocal {
		return []int32{e.Slot}
	}
	var free []int32
	for _, arg := range e.Args {
		free = append(free, t.of(arg).free...)
	}
	slices.Sort(free)
	if free = slices.Compact(free); e.Op != OpLet {
		return free
	}
	defined := map[int32]bool{}
	for i := 0; i < len(e.Args)-1; i += 2 {
		defined[e.Args[i].Slot] = true
	}
	return slices.DeleteFunc(free, func(slot int32) bool { return defined[slot] })
}

// frame holds the definitions of all the Lets of one scope. Its batch is the scope's with one more column,
// the number of each row. A branch gathers that column along with the others, and so a Local in it knows
// which rows of the definition it needs.
type frame struct {
	scope
	outer *scope
	// position is that of the row numbers.
	position int
	// values lets two Lets share a definition that is the same in both.
	values map[definitionKey]*lazyValue

	extended vector.Batch
	numbers  vector.Vector
	// entered is the epoch of the outer scope whose rows the frame holds.
	entered uint64
}

// definitionKey identifies a definition by its expression, and by the values of the slots that it reads.
type definitionKey struct {
	value *facts
	slots string
}

// follow moves on to the outer scope's batch.
func (f *frame) follow() {
	if f.entered == f.outer.epoch {
		return
	}
	b := f.outer.batch
	if f.numbers.Len() != b.Rows || f.entered == 0 {
		f.numbers.Reset(types.BigInt, b.Rows)
		for i := range f.numbers.I64 {
			f.numbers.I64[i] = int64(i)
		}
	}
	f.extended.Rows, f.extended.Columns = b.Rows, vector.Resize(f.extended.Columns, f.position+1)
	copy(f.extended.Columns, b.Columns)
	f.extended.Columns[f.position], f.entered = &f.numbers, f.outer.epoch
	f.enter(&f.extended)
}

// lazyValue is a compiled definition, with its results for those rows of the frame that have asked for it.
type lazyValue struct {
	id     int
	frame  *frame
	branch branch
	result types.Type

	epoch uint64
	// whole is the result if the first request was for all rows. Otherwise parts collects it.
	whole   *vector.Vector
	parts   merger
	known   []bool
	missing []int32
}

// at computes the value for some rows of the frame. The result has a place for each of the frame's rows.
func (v *lazyValue) at(rows []int32) (*vector.Vector, error) {
	b := v.frame.batch
	if v.epoch != v.frame.epoch {
		if len(rows) == b.Rows && !v.branch.node.constant {
			values, _, err := v.branch.eval(b, rows)
			if err == nil {
				v.epoch, v.whole = v.frame.epoch, values.Vector
			}
			return values.Vector, err
		}
		v.epoch, v.whole, v.known = v.frame.epoch, nil, vector.Resize(v.known, b.Rows)
		v.parts.begin(v.result, b.Rows)
		clear(v.known)
	}
	if v.whole != nil {
		return v.whole, nil
	}
	v.missing = v.missing[:0]
	for _, row := range rows {
		if !v.known[row] {
			v.known[row], v.missing = true, append(v.missing, row)
		}
	}
	if err := v.parts.take(v.branch, b, v.missing); err != nil {
		return nil, err
	}
	out := &v.parts.out
	if out.Layout == types.LayoutString && !v.branch.node.constant {
		// A kernel lends its texts only until its next call, which may come within this batch.
		for _, row := range v.missing {
			out.Str[row] = strings.Clone(out.Str[row])
		}
	}
	return out, nil
}

func (c *compiler) let(s *scope, e *Expr) *node {
	if s.frame == nil {
		s.frame = &frame{outer: s, position: len(c.input) + c.letDepth, values: map[definitionKey]*lazyValue{}}
	}
	if c.locals == nil {
		c.locals = map[int32]*lazyValue{}
	}
	c.letDepth++
	defer func() { c.letDepth-- }()

	f, own := s.frame, &scope{}
	definitions, body := e.Definitions()
	for _, d := range definitions {
		shadowed := c.locals[d.Local.Slot]
		c.locals[d.Local.Slot] = c.define(f, d.Value)
		defer func() { c.locals[d.Local.Slot] = shadowed }()
	}
	result := own.expanded(c.value(own, body))
	for _, position := range slices.Concat(f.columns, own.columns) {
		if position != f.position {
			s.reads(position)
		}
	}
	return s.node(func() (*vector.Vector, error) {
		f.follow()
		own.enter(f.batch)
		return result.eval()
	})
}

func (c *compiler) define(f *frame, value *Expr) *lazyValue {
	var slots []byte
	for _, slot := range c.facts.of(value).free {
		if read := c.locals[slot]; read != nil {
			slots = binary.AppendUvarint(slots, uint64(read.id))
		}
	}
	key := definitionKey{value: c.facts.of(value), slots: string(slots)}
	if f.values[key] == nil {
		c.definitions++
		v := &lazyValue{id: c.definitions, frame: f, result: value.Type}
		v.branch, f.values[key] = c.branch(&f.scope, value), v
	}
	return f.values[key]
}

func (c *compiler) local(s *scope, e *Expr) *node {
	v := c.locals[e.Slot]
	if v == nil {
		return c.fail("%s is used outside its LET", e.Name)
	}
	s.reads(v.frame.position)
	var out vector.Vector
	var rows []int32
	return s.node(func() (*vector.Vector, error) {
		if s.batch.Rows == v.frame.batch.Rows {
			return v.at(vector.AllRows(s.batch.Rows))
		}
		rows = vector.Resize(rows, s.batch.Rows)
		for i, number := range s.batch.Columns[v.frame.position].I64 {
			rows[i] = int32(number)
		}
		values, err := v.at(rows)
		if err != nil {
			return nil, err
		}
		out.Gather(values, rows)
		return &out, nil
	})
}
