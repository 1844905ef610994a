package expr

import (
	"slices"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// branch is an expression that is wanted for only some rows.
type branch struct {
	node *node
	// own is nil for a cheap branch, which runs over all rows.
	own *scope
}

func (c *compiler) branch(s *scope, e *Expr) branch {
	if c.facts.of(e).cheap {
		return branch{node: c.value(s, e)}
	}
	own := &scope{}
	n := c.value(own, e)
	s.reads(own.columns...)
	if n.constant {
		own = nil
	}
	return branch{n, own}
}

// eval gives the values for some rows of b: that of rows[k] is at places[k], or at 0 for a constant.
func (br branch) eval(b *vector.Batch, rows []int32) (values function.Arg, places []int32, err error) {
	if places = rows; br.own != nil {
		br.own.enterRows(b, rows)
		places = vector.AllRows(len(rows))
	}
	values, err = br.node.arg()
	return values, places, err
}

// merger puts a result together from the values of branches.
type merger struct {
	out, widened vector.Vector
}

func (m *merger) begin(t types.Type, rows int) {
	if isWideDecimal(t) {
		m.out.ResetAs(t, types.LayoutInt64, rows)
	} else {
		m.out.Reset(t, rows)
	}
}

// take writes a branch's values to some rows of the result.
func (m *merger) take(br branch, b *vector.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	from, places, err := br.eval(b, rows)
	if err != nil {
		return err
	}
	out := &m.out
	if from.Type == types.Null {
		from = function.Arg{Vector: vector.FromValues(out.Type, types.NullOf(out.Type)), Constant: true}
	}
	if from.Layout != out.Layout {
		widen(out, out)
		from.Vector = widen(from.Vector, &m.widened)
	}
	switch out.Layout {
	case types.LayoutInt64:
		scatter(out.I64, rows, from.I64, places)
	case types.LayoutFloat64:
		scatter(out.F64, rows, from.F64, places)
	case types.LayoutInt128:
		scatter(out.I128, rows, from.I128, places)
	case types.LayoutBool:
		scatter(out.Bool, rows, from.Bool, places)
	case types.LayoutString:
		scatter(out.Str, rows, from.Str, places)
	}
	if from.Valid == nil {
		setValid(out, rows)
		return nil
	}
	valid, mask := out.Validity(), maskOf(from)
	if from.Constant && from.IsNull(0) && len(rows) == out.Len() { // The ELSE NULL that goes in first.
		clear(valid)
		return nil
	}
	for k, row := range rows {
		place := places[k] & mask
		valid[row>>6] = valid[row>>6]&^(1<<(row&63)) | from.Valid[place>>6]>>(place&63)&1<<(row&63)
	}
	return nil
}

// maskOf turns the number of a row into an index of an argument's values.
func maskOf(a function.Arg) int32 { return int32(types.BoolToInt(a.Constant)) - 1 }

// scatter sets to[rows[k]] to from[places[k]], or to from's only value.
func scatter[T any](to []T, rows []int32, from []T, places []int32) {
	switch {
	case len(from) == 1:
		value := from[0]
		for _, row := range rows {
			to[row] = value
		}
	case len(rows) == len(to):
		copy(to, from)
	default:
		places = places[:len(rows)]
		for k, row := range rows {
			to[row] = from[places[k]]
		}
	}
}

func setValid(v *vector.Vector, rows []int32) {
	if len(rows) == v.Len() {
		v.Valid = nil
	} else if v.Valid != nil {
		for _, row := range rows {
			v.Valid[row>>6] |= 1 << (row & 63)
		}
	}
}

// undecided is the rows that no alternative has claimed yet.
type undecided struct {
	rows             []int32
	claimed          []bool
	storage, scratch []int32
}

func (u *undecided) begin(rows []int32, batchRows int) {
	u.rows, u.claimed = rows, vector.Resize(u.claimed, batchRows)
	u.storage, u.scratch = vector.Resize(u.storage, len(rows)), vector.Resize(u.scratch, len(rows))
	clear(u.claimed)
}

// claim marks rows. They leave u.rows only with drop.
func (u *undecided) claim(rows []int32) {
	for _, row := range rows {
		u.claimed[row] = true
	}
}

func (u *undecided) drop(rows []int32) {
	if len(rows) > 0 {
		u.claim(rows)
		u.rows = u.storage[:kernel.SelectFlagsAmong(u.claimed, false, u.rows, u.storage)]
	}
}

// choice is a compiled CASE.
type choice struct {
	conditions []selector
	// branches has the ELSE last.
	branches []branch
	merger
	open undecided
	// labels is the texts of the branches if all are constant, and then the result's dictionary.
	labels *vector.Dictionary
}

func (c *compiler) choice(s *scope, e *Expr) *node {
	ch, last := &choice{}, len(e.Args)-1
	for i := 0; i < last; i += 2 {
		ch.conditions = append(ch.conditions, c.selector(s, e.Args[i], true))
		ch.branches = append(ch.branches, c.branch(s, e.Args[i+1]))
	}
	ch.branches = append(ch.branches, c.branch(s, e.Args[last]))
	if e.Type == types.Text && !slices.ContainsFunc(ch.branches, func(br branch) bool { return !br.node.constant }) {
		ch.labels = vector.NewDictionary(make([]string, len(ch.branches)))
		for i, br := range ch.branches {
			ch.labels.Values[i] = br.node.result.Value(0).Str
		}
	}
	return s.node(func() (*vector.Vector, error) { return &ch.out, ch.run(e.Type, s.batch) })
}

func (ch *choice) run(t types.Type, b *vector.Batch) error {
	ch.begin(t, b.Rows)
	ch.open.begin(vector.AllRows(b.Rows), b.Rows)
	// A cheap ELSE goes in first, for all rows, which spares finding out which are left for it.
	last := len(ch.conditions)
	elseFirst := ch.branches[last].own == nil
	if elseFirst {
		if err := ch.choose(last, b, ch.open.rows); err != nil {
			return err
		}
	}
	for i := 0; i < last && len(ch.open.rows) > 0; i++ {
		rows, err := ch.conditions[i](b, ch.open.rows, ch.open.scratch)
		if err == nil {
			err = ch.choose(i, b, rows)
		}
		if err != nil || elseFirst && i == last-1 {
			return err
		}
		ch.open.drop(rows)
	}
	if elseFirst {
		return nil
	}
	return ch.choose(last, b, ch.open.rows)
}

func (ch *choice) choose(i int, b *vector.Batch, rows []int32) error {
	if ch.labels != nil {
		ch.out.Dict, ch.out.Codes = ch.labels, vector.Resize(ch.out.Codes, b.Rows)
		scatter(ch.out.Codes, rows, []uint32{uint32(i)}, nil)
	}
	return ch.take(ch.branches[i], b, rows)
}

func (c *compiler) coalesce(s *scope, e *Expr) *node {
	first := s.expanded(c.value(s, e.Args[0]))
	branches := []branch{{node: first}}
	for _, arg := range e.Args[1:] {
		branches = append(branches, c.branch(s, arg))
	}
	var m merger
	var missing []int32
	whole := s.retyped(first, e.Type)
	return s.node(func() (*vector.Vector, error) {
		if v, err := whole.eval(); err != nil || v.Valid == nil && e.Args[0].Type != types.Null {
			return v, err
		}
		rows := vector.AllRows(s.batch.Rows)
		m.begin(e.Type, len(rows))
		missing = vector.Resize(missing, len(rows))
		for _, br := range branches {
			if err := m.take(br, s.batch, rows); err != nil {
				return nil, err
			}
			rows = selectNulls(m.out.Valid, true, rows, missing)
		}
		return &m.out, nil
	})
}

// connective computes AND or OR as a value. A term runs only for the rows that earlier ones leave open.
func (c *compiler) connective(s *scope, e *Expr) *node {
	terms := []branch{{node: c.value(s, asBoolean(e.Args[0]))}}
	for _, arg := range e.Args[1:] {
		terms = append(terms, c.branch(s, asBoolean(arg)))
	}
	decisive := e.Op == OpOr
	var out vector.Vector
	var open []int32
	return s.node(func() (*vector.Vector, error) {
		rows := vector.AllRows(s.batch.Rows)
		out.Reset(types.Boolean, len(rows))
		open = vector.Resize(open, len(rows))
		for i := 0; i < len(terms) && len(rows) > 0; i++ {
			term, places, err := terms[i].eval(s.batch, rows)
			if err != nil {
				return nil, err
			}
			rows = applyTerm(&out, decisive, term, places, rows, open)
		}
		out.ZeroNulls()
		return &out, nil
	})
}

// applyTerm writes a term's values to some rows of out, and lists those that it does not decide.
func applyTerm(out *vector.Vector, decisive bool, term function.Arg, places, rows, open []int32) []int32 {
	kept, mask := 0, maskOf(term)
	nullable := term.Valid != nil || out.Valid != nil
	for k, row := range rows {
		place := places[k] & mask
		value := term.Bool[place]
		switch {
		case !nullable:
		case term.IsNull(int(place)):
			value = !decisive
			out.Validity()[row>>6] &^= 1 << (row & 63)
		case value == decisive:
			out.Validity()[row>>6] |= 1 << (row & 63)
		}
		out.Bool[row], open[kept] = value, row
		kept += types.BoolToInt(value != decisive)
	}
	return open[:kept]
}

// asBoolean gives an untyped NULL the layout of a condition.
func asBoolean(e *Expr) *Expr { return Cast(e, types.Boolean) }
