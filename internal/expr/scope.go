package expr

import (
	"slices"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// scope is the nodes that run over one set of rows. What runs for only some
// rows, such as a branch of a CASE, has a scope of its own into which those
// rows are gathered, so every kernel sees dense vectors.
type scope struct {
	batch *vector.Batch
	// epoch counts batches, so that a node knows whether its result is current.
	epoch uint64
	// columns are the positions that it, and the scopes within it, read.
	columns []int
	// nodes and coded hold what is compiled already: as it is, and behind a dictionary.
	nodes, coded map[*facts]*node
	gathered     vector.Batch
	// frame is nil unless the scope has a Let.
	frame *frame
}

func (s *scope) enter(b *vector.Batch) {
	s.batch = b
	s.epoch++
}

// enterRows enters some rows of a batch.
func (s *scope) enterRows(b *vector.Batch, rows []int32) {
	if len(rows) == b.Rows {
		s.enter(b)
		return
	}
	if s.gathered.Columns == nil {
		s.gathered.Columns = make([]*vector.Vector, len(b.Columns))
		for _, position := range s.columns {
			s.gathered.Columns[position] = &vector.Vector{}
		}
	}
	for _, position := range s.columns {
		s.gathered.Columns[position].Gather(b.Columns[position], rows)
	}
	s.gathered.Rows = len(rows)
	s.enter(&s.gathered)
}

func (s *scope) reads(positions ...int) {
	for _, position := range positions {
		if !slices.Contains(s.columns, position) {
			s.columns = append(s.columns, position)
		}
	}
}

// node is a compiled expression. Its result may hold a wide decimal as int64.
type node struct {
	scope *scope
	run   func() (*vector.Vector, error)
	// A constant has no run, and its result has one row.
	constant bool
	result   *vector.Vector
	epoch    uint64
}

func (s *scope) node(run func() (*vector.Vector, error)) *node { return &node{scope: s, run: run} }

func constantNode(v types.Value) *node {
	result := vector.FromValues(v.Type, v)
	if isWideDecimal(v.Type) && v.I128.FitsInt64() {
		result.Layout, result.I64 = types.LayoutInt64, []int64{int64(v.I128.Lo)}
	}
	return &node{constant: true, result: result}
}

func (n *node) isNull() bool { return n.constant && n.result.IsNull(0) }

func (n *node) eval() (_ *vector.Vector, err error) {
	if !n.constant && n.epoch != n.scope.epoch {
		if n.result, err = n.run(); err != nil {
			return nil, err
		}
		n.epoch = n.scope.epoch
	}
	return n.result, nil
}

func (n *node) arg() (function.Arg, error) {
	v, err := n.eval()
	return function.Arg{Vector: v, Constant: n.constant}, err
}

func evalAll(nodes []*node, into []function.Arg) (err error) {
	for i, n := range nodes {
		if into[i], err = n.arg(); err != nil {
			return err
		}
	}
	return nil
}

// then is a node that passes n's result through change.
func (s *scope) then(n *node, change func(*vector.Vector) *vector.Vector) *node {
	if n.constant {
		return &node{constant: true, result: change(n.result)}
	}
	return s.node(func() (*vector.Vector, error) {
		v, err := n.eval()
		if err != nil {
			return nil, err
		}
		return change(v), nil
	})
}

// expanded gives a constant as many rows as the batch has.
func (s *scope) expanded(n *node) *node {
	if !n.constant {
		return n
	}
	var filled, view vector.Vector
	return s.node(func() (*vector.Vector, error) {
		if rows := s.batch.Rows; filled.Len() < max(rows, 1) {
			filled.Fill(n.result.Value(0), max(rows, 1))
		}
		view.View(&filled, 0, s.batch.Rows)
		return &view, nil
	})
}

func isWideDecimal(t types.Type) bool {
	return t.Kind == types.KindDecimal && t.Precision > types.MaxNarrowPrecision
}

// widened gives n's result in the layout of its type t.
func (s *scope) widened(n *node, t types.Type) *node {
	if !isWideDecimal(t) {
		return n
	}
	var storage vector.Vector
	return s.then(n, func(v *vector.Vector) *vector.Vector { return widen(v, &storage) })
}

// widen gives a decimal vector as Int128: itself, or a copy in storage.
func widen(v, storage *vector.Vector) *vector.Vector {
	if v.Layout == types.LayoutInt128 {
		return v
	}
	narrow, valid := v.I64, v.Valid
	storage.ResetAs(v.Type, types.LayoutInt128, len(narrow))
	wide := storage.I128[:len(narrow)]
	for i, x := range narrow {
		wide[i] = types.Widen(x)
	}
	storage.Valid = valid
	return storage
}

// inheritNulls makes out NULL wherever an argument is. No constant among them is NULL.
func inheritNulls(out *vector.Vector, args []function.Arg) {
	for _, arg := range args {
		if arg.Valid == nil || arg.Constant {
			continue
		}
		valid := out.Validity()
		for w := range vector.Words(out.Len()) {
			valid[w] &= arg.Valid[w]
		}
	}
}
