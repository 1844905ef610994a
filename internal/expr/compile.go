package expr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// compiler turns expressions into nodes and selectors. After a fault it goes on, and err says what it was.
type compiler struct {
	input     []Column
	positions map[ColumnID]int
	facts     factTable
	err       error
	// unfolded is set within a constant expression, whose leaves then get a row for each row.
	unfolded bool
	// uncoded is set within an expression that already runs once per dictionary.
	uncoded bool
	// room bounds the text of a batch. It is nil for Fold.
	room *textRoom
	// text is where the calls being compiled put their text, and textLookups counts the lookups that may keep some.
	text        *function.TextStore
	textLookups int
	// locals has the value of each slot that the enclosing Lets define, and letDepth counts those Lets.
	locals                map[int32]*lazyValue
	letDepth, definitions int
	// origin is that of the innermost expression being compiled that has one.
	origin  origin.ID
	timings *Timings
	watch   *stopwatch
}

func newCompiler(account *memory.Account, input []Column, timings *Timings) *compiler {
	room := newTextRoom(account)
	return &compiler{input: input, room: room, text: &room.store, timings: timings, watch: &stopwatch{}}
}

func (c *compiler) fail(format string, args ...any) *node {
	if c.err == nil {
		c.err = fmt.Errorf("internal error: "+format, args...)
	}
	return constantNode(types.NullOf(types.Null))
}

// while sets a flag until the function that it gives is called.
func while(flag *bool) (restore func()) {
	before := *flag
	*flag = true
	return func() { *flag = before }
}

// position finds an input column, and notes that s reads it.
func (c *compiler) position(s *scope, id ColumnID) (int, bool) {
	if c.positions == nil {
		c.positions = make(map[ColumnID]int, len(c.input))
		for i, column := range slices.Backward(c.input) {
			c.positions[column.ID] = i
		}
	}
	position, found := c.positions[id]
	if !found {
		c.fail("the plan uses column #%d where it is not available", id)
		return 0, false
	}
	s.reads(position)
	return position, true
}

func (c *compiler) fold(e *Expr) (value types.Value, err error) {
	if e.Op == OpConst {
		return e.Value, nil
	}
	store, done := c.foldingStore()
	defer func() { done(len(value.Str)) }()
	defer c.makingTextIn(store)()
	defer while(&c.unfolded)()
	s := &scope{}
	n := c.value(s, e)
	if c.err != nil {
		return types.Value{}, c.err
	}
	s.enter(&vector.Batch{Rows: 1})
	v, err := n.eval()
	if err != nil {
		return types.Value{}, err
	}
	value = v.Value(0)
	value.Type = e.Type
	return value, nil
}

// value compiles e to run over all rows of s.
func (c *compiler) value(s *scope, e *Expr) *node {
	defer c.within(e)()
	if s.nodes == nil {
		s.nodes, s.coded = map[*facts]*node{}, map[*facts]*node{}
	}
	f := c.facts.of(e)
	if position, found := c.codedColumn(s, e); found {
		if s.coded[f] == nil {
			s.coded[f] = c.codedValue(s, e, position, &textDomain{})
		}
		return s.coded[f]
	}
	if position, found := c.dateColumn(s, e); found {
		if s.coded[f] == nil {
			s.coded[f] = c.codedValue(s, e, position, &dayDomain{})
		}
		return s.coded[f]
	}
	if s.nodes[f] == nil {
		s.nodes[f] = c.foldOrBuild(s, e)
	}
	if c.unfolded {
		return s.expanded(s.nodes[f])
	}
	return s.nodes[f]
}

func (c *compiler) foldOrBuild(s *scope, e *Expr) *node {
	if e.Op == OpConst || c.facts.of(e).constant() && !c.unfolded {
		if v, err := c.fold(e); err == nil {
			return constantNode(v)
		}
		// The error is raised only if a row gets here.
		defer while(&c.unfolded)()
	}
	switch e.Op {
	case OpColumn:
		position, _ := c.position(s, e.Column)
		return s.node(func() (*vector.Vector, error) { return s.batch.Columns[position], nil })
	case OpCall, OpCast, OpTryCast:
		return c.call(s, e)
	case OpAnd, OpOr:
		return c.connective(s, e)
	case OpCase:
		return c.choice(s, e)
	case OpCoalesce:
		return c.coalesce(s, e)
	case OpLet:
		return c.let(s, e)
	case OpLocal:
		return c.local(s, e)
	}
	return c.testValue(s, e)
}

func (c *compiler) values(s *scope, exprs []*Expr) []*node {
	nodes := make([]*node, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.value(s, e)
	}
	return nodes
}

// allNull is not a constant node, so that no kernel meets arguments that are all constant.
func (s *scope) allNull(t types.Type) *node { return s.expanded(constantNode(types.NullOf(t))) }

func (c *compiler) call(s *scope, e *Expr) *node {
	f, args := e.function(), c.values(s, e.Args)
	switch {
	case f == nil || f.NewKernel == nil:
		return c.fail("cannot evaluate %s", e)
	case f.Strict && slices.ContainsFunc(args, (*node).isNull):
		return s.allNull(e.Type)
	case e.Op != OpCall && function.CastIsFree(e.Args[0].Type, e.Type):
		return s.retyped(args[0], e.Type)
	}
	for i := range args {
		if !f.Narrow {
			args[i] = s.widened(args[i], e.Args[i].Type)
		}
	}
	kernel := timed(c, f.Name, f.NewKernel())
	call := &function.Call{Args: make([]function.Arg, len(args)), Out: &vector.Vector{}, Text: c.text}
	if e.Lambda != nil {
		call.Lambda = c.lambda(e.Lambda)
	}
	return s.node(func() (*vector.Vector, error) {
		if err := evalAll(args, call.Args); err != nil {
			return nil, err
		}
		if call.Begin(e.Type, s.batch.Rows); f.Strict {
			inheritNulls(call.Out, call.Args)
		}
		if err := kernel(call); err != nil || call.Text.Err() != nil {
			return nil, cmp.Or(call.Text.Err(), err)
		}
		call.Out.ZeroNulls()
		return call.Out, nil
	})
}

func (s *scope) retyped(n *node, t types.Type) *node {
	var view vector.Vector
	return s.then(n, func(v *vector.Vector) *vector.Vector {
		view = *v
		view.Type = t
		return &view
	})
}

// testValue computes NOT, a comparison, IS NULL or IN as a value.
func (c *compiler) testValue(s *scope, e *Expr) *node {
	t := c.testOf(e, true)
	operands := c.values(s, t.operands)
	if t.strict && slices.ContainsFunc(operands, (*node).isNull) {
		return s.allNull(types.Boolean)
	}
	args := make([]function.Arg, len(operands))
	unknownIfAbsent := slices.ContainsFunc(e.List, isNull)
	var out vector.Vector
	var passed []int32
	return s.node(func() (*vector.Vector, error) {
		if err := evalAll(operands, args); err != nil {
			return nil, err
		}
		out.Reset(types.Boolean, s.batch.Rows)
		clear(out.Bool)
		passed = t.run(args, vector.AllRows(s.batch.Rows), vector.Resize(passed, s.batch.Rows))
		for _, row := range passed {
			out.Bool[row] = true
		}
		if unknownIfAbsent {
			clear(out.Validity())
			setValid(&out, passed)
		}
		if t.strict {
			inheritNulls(&out, args)
			out.ZeroNulls()
		}
		return &out, nil
	})
}

func isNull(v types.Value) bool { return v.Null }
