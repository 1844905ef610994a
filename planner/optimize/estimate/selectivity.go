package estimate

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// The shares of rows that conditions are taken to keep where statistics say nothing.
const (
	guessEqual = 0.05
	guessRange = 1.0 / 3
	guessOther = 0.5
)

// share is the part of the rows that a condition keeps.
type share struct {
	expected float64
	// guessed says that no statistic stands behind the figure.
	guessed bool
}

// span gathers the bounds that conditions put on one column.
type span struct {
	column    Column
	low, high float64
	step      float64
	// operand is the column, or a value that is computed from columns.
	operand *expr.Expr
}

// Selectivity is the share of a relation's rows for which all terms are true.
func Selectivity(r *Relation, terms []*expr.Expr) float64 {
	shares, _ := sharesOf(r, terms)
	return product(shares).expected
}

func product(shares []share) share {
	all := share{expected: 1}
	for _, s := range shares {
		all = share{all.expected * s.expected, all.guessed || s.guessed}
	}
	return all
}

// sharesOf gives one share for each term, but one for all the bounds on a column.
func sharesOf(r *Relation, terms []*expr.Expr) (shares []share, spans []span) {
	for _, term := range terms {
		operand, op, constant, ok := againstConstant(term)
		if !ok || op == expr.OpEq || op == expr.OpNe {
			shares = append(shares, shareOf(r, term))
			continue
		}
		column := computed(r, operand)
		if !column.Ranged {
			column.Low, column.High, column.Ranged = trendRange(r, operand)
		}
		whole, at, placed := place(column, operand.Type, constant)
		if !placed {
			shares = append(shares, share{guessRange, true})
			continue
		}
		i := slices.IndexFunc(spans, func(s span) bool { return expr.Equal(s.operand, operand) })
		if i < 0 {
			whole.operand = operand
			i, spans = len(spans), append(spans, whole)
		}
		spans[i].bound(op, at)
	}
	for _, s := range spans {
		shares = append(shares, s.share())
	}
	return shares, spans
}

// place puts a constant on the line of a column's values, and gives that whole line.
func place(c Column, t types.Type, constant types.Value) (whole span, at float64, ok bool) {
	if c.Text != nil && !constant.Null {
		c.Low, c.High = 0, 1
		return span{column: c, high: 1, step: 1 / c.Domain}, c.Text.place(constant.Str), true
	}
	at, ok = Number(constant)
	step := math.Pow10(-int(t.Scale))
	if t.IsFloat() {
		step = 1e-9
	}
	return span{column: c, low: c.Low, high: c.High, step: step}, at, ok && c.Ranged
}

func (s *span) bound(op expr.Op, at float64) {
	switch op {
	case expr.OpLt:
		s.high = min(s.high, at-s.step)
	case expr.OpLe:
		s.high = min(s.high, at)
	case expr.OpGt:
		s.low = max(s.low, at+s.step)
	case expr.OpGe:
		s.low = max(s.low, at)
	}
}

func (s *span) share() share {
	kept := (s.high - s.low + s.step) / (s.column.High - s.column.Low + s.step)
	if !(kept > 0) {
		kept = 0
	}
	// Texts, amounts and the results of arithmetic are seldom spread evenly over their range.
	uneven := s.column.Text != nil || s.column.ID == 0 || s.step < 1
	return share{min(kept, 1) * (1 - s.column.NullFraction), uneven && kept < 1}
}

// againstConstant takes apart a comparison with a constant on either side.
func againstConstant(e *expr.Expr) (operand *expr.Expr, op expr.Op, constant types.Value, ok bool) {
	if e.Op < expr.OpEq || e.Op > expr.OpGe {
		return nil, 0, constant, false
	}
	if e.Args[0].Op == expr.OpConst {
		return e.Args[1], Mirrored(e.Op), e.Args[0].Value, true
	}
	return e.Args[0], e.Op, e.Args[1].Value, e.Args[1].Op == expr.OpConst
}

// Mirrored is the comparison that holds with its operands swapped.
func Mirrored(op expr.Op) expr.Op {
	switch op {
	case expr.OpLt:
		return expr.OpGt
	case expr.OpLe:
		return expr.OpGe
	case expr.OpGt:
		return expr.OpLt
	case expr.OpGe:
		return expr.OpLe
	}
	return op
}

func shareOf(r *Relation, e *expr.Expr) share {
	switch e.Op {
	case expr.OpConst:
		return share{expected: float64(types.BoolToInt(e.Value.Bool))}
	case expr.OpAnd:
		shares, _ := sharesOf(r, e.Args)
		return product(shares)
	case expr.OpOr:
		missed := share{expected: 1}
		for _, arg := range e.Args {
			s := shareOf(r, arg)
			missed = share{missed.expected * (1 - s.expected), missed.guessed || s.guessed}
		}
		return missed.complement()
	case expr.OpNot:
		return shareOf(r, e.Args[0]).complement()
	case expr.OpIsNull:
		if c := computed(r, e.Args[0]); c.NullFraction > 0 || c.NoNulls {
			return share{expected: c.NullFraction}
		}
		return share{guessEqual, true}
	case expr.OpIn:
		return amongValues(computed(r, e.Args[0]), e.List...)
	case expr.OpEq, expr.OpNotDistinct:
		return equalShare(r, e)
	case expr.OpNe:
		s := equalShare(r, e)
		present := (1 - computed(r, e.Args[0]).NullFraction) * (1 - computed(r, e.Args[1]).NullFraction)
		return share{max(present-s.expected, 0), s.guessed}
	case expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe:
		if _, _, _, ok := againstConstant(e); ok {
			shares, _ := sharesOf(r, []*expr.Expr{e})
			return shares[0]
		}
		low, high := computed(r, e.Args[0]), computed(r, e.Args[1])
		if e.Op == expr.OpGt || e.Op == expr.OpGe {
			low, high = high, low
		}
		if kept, settled := orderShare(&low, &high); settled {
			return share{expected: kept}
		}
		return share{guessRange, true}
	case expr.OpCall:
		if e.Func.Pattern != function.PatternNone {
			return patternShare(r, e)
		}
	}
	return share{guessOther, true}
}

func (s share) complement() share { return share{1 - s.expected, s.guessed} }

func equalShare(r *Relation, e *expr.Expr) share {
	a, b := computed(r, e.Args[0]), computed(r, e.Args[1])
	switch {
	case e.Args[1].Op == expr.OpConst:
		return amongValues(a, e.Args[1].Value)
	case e.Args[0].Op == expr.OpConst:
		return amongValues(b, e.Args[0].Value)
	case a.Known || b.Known:
		return share{MatchChance(&a, &b), true}
	}
	return share{guessEqual, true}
}

// amongValues is the share of rows that hold one of the given values.
func amongValues(c Column, list ...types.Value) share {
	values := 0
	for _, v := range list {
		values += types.BoolToInt(!c.excludes(v))
	}
	if values == 0 { // The range may come from a sample, so this is not sure.
		return share{0, true}
	}
	if c.Known || c.Dense && c.Ranged {
		return share{expected: min(1, float64(values)/c.Domain) * (1 - c.NullFraction)}
	}
	return share{1 - math.Pow(1-max(guessEqual, 1/c.Domain), float64(values)), true}
}

// filtered estimates the rows for which all terms are true.
func filtered(input *Relation, terms []*expr.Expr) *Relation {
	if len(terms) == 0 {
		return input
	}
	shares, spans := sharesOf(input, terms)
	r := input.Resized(input.Rows * product(shares).expected)
	r.Restricted = true
	for _, s := range spans {
		r.Update(s.column.ID, func(c *Column) {
			c.confine(s.column.Domain * s.share().expected)
			if c.Ranged && s.low <= s.high {
				c.Low, c.High = s.low, s.high
			}
		})
	}
	for _, term := range terms {
		if operand, op, _, ok := againstConstant(term); ok && op == expr.OpEq {
			r.Update(operand.Column, func(c *Column) { c.confine(1) })
		} else if term.Op == expr.OpIn {
			r.Update(term.Args[0].Column, func(c *Column) { c.confine(float64(len(term.List))) })
		}
	}
	return r
}

// confine narrows a column's domain to what a condition on the column itself allows.
func (c *Column) confine(values float64) {
	c.Domain = max(1, min(c.Domain, values))
	c.Distinct, c.NullFraction = min(c.Distinct, c.Domain), 0
}
