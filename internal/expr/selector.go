package expr

import (
	"slices"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/vector"
)

// selector narrows some rows of a batch, at least one, to those that pass. The
// result is rows itself or lies in out, which is as long as rows and may share its storage.
type selector func(b *vector.Batch, rows, out []int32) ([]int32, error)

func selectAll(_ *vector.Batch, rows, _ []int32) ([]int32, error) { return rows, nil }
func selectNone(_ *vector.Batch, _, out []int32) ([]int32, error) { return out[:0], nil }

// selector compiles the search for the rows where e is want, and so not NULL.
// Looking for FALSE is how NOT is done: it turns AND into OR, and < into >=.
func (c *compiler) selector(s *scope, e *Expr, want bool) selector {
	defer c.within(e)()
	e = asBoolean(e)
	if position, found := c.codedColumn(s, e); found {
		return c.codedSelector(s, e, want, position)
	}
	if c.facts.of(e).constant() && !c.unfolded {
		switch v, err := c.fold(e); {
		case err != nil:
			defer while(&c.unfolded)()
		case v.Null || v.Bool != want:
			return selectNone
		default:
			return selectAll
		}
	}
	switch {
	case e.Op == OpNot:
		return c.selector(s, e.Args[0], !want)
	case e.Op == OpAnd && want, e.Op == OpOr && !want:
		return c.selectEvery(s, e.Args, want)
	case e.Op == OpAnd, e.Op == OpOr:
		return c.selectAny(s, e.Args, want)
	}
	return c.selectBy(s, c.testOf(e, want))
}

// selectEvery narrows the rows term by term. Bounds on one value, as in BETWEEN, become one test.
func (c *compiler) selectEvery(s *scope, terms []*Expr, want bool) selector {
	var steps []selector
	ranges := map[*facts]*valueRange{}
	for _, term := range terms {
		operand, r := c.rangeOf(term, want)
		if _, coded := c.codedColumn(s, term); coded || r == nil || r.outside {
			steps = append(steps, c.timedTerm(term, c.selector(s, term, want)))
		} else if earlier := ranges[c.facts.of(operand)]; earlier != nil {
			earlier.intersect(r)
		} else {
			ranges[c.facts.of(operand)] = r
			steps = append(steps, c.timedTerm(term, c.selectBy(s, r.test(operand.From(term.Origin)))))
		}
	}
	return func(b *vector.Batch, rows, out []int32) (_ []int32, err error) {
		for i := 0; i < len(steps) && len(rows) > 0 && err == nil; i++ {
			rows, err = steps[i](b, rows, out)
		}
		return rows, err
	}
}

func (c *compiler) selectAny(s *scope, terms []*Expr, want bool) selector {
	steps := make([]selector, len(terms))
	for i, term := range terms {
		steps[i] = c.selector(s, term, want)
	}
	var open undecided
	return func(b *vector.Batch, rows, out []int32) ([]int32, error) {
		open.begin(rows, b.Rows)
		for i := 0; i < len(steps) && len(open.rows) > 0; i++ {
			switch passed, err := steps[i](b, open.rows, open.scratch); {
			case err != nil:
				return nil, err
			case i < len(steps)-1:
				open.drop(passed)
			default:
				open.claim(passed)
			}
		}
		return out[:kernel.SelectFlagsAmong(open.claimed, true, rows, out)], nil
	}
}

// selectBy runs a test. Columns are tested where they lie; anything computed is computed for the given rows alone.
func (c *compiler) selectBy(s *scope, t test) selector {
	own := &scope{}
	operands := c.values(own, t.operands)
	s.reads(own.columns...)
	if t.strict && slices.ContainsFunc(operands, (*node).isNull) {
		return selectNone
	}
	inPlace := true
	for i, operand := range t.operands {
		inPlace = inPlace && (operands[i].constant || isStored(operand))
	}
	args := make([]function.Arg, len(operands))
	run := func(rows, out []int32) ([]int32, error) {
		if err := evalAll(operands, args); err != nil {
			return nil, err
		}
		out = t.run(args, rows, out)
		for _, arg := range args {
			if t.strict && !arg.Constant {
				out = kernel.DropNulls(out, arg.Valid)
			}
		}
		return out, nil
	}
	var scratch []int32
	return func(b *vector.Batch, rows, out []int32) ([]int32, error) {
		if inPlace || len(rows) == b.Rows {
			own.enter(b)
			return run(rows, out)
		}
		own.enterRows(b, rows)
		scratch = vector.Resize(scratch, len(rows))
		passed, err := run(vector.AllRows(len(rows)), scratch)
		vector.GatherSlice(out, rows, passed)
		return out[:len(passed)], err
	}
}

// isStored reports whether e's values are a column's, with nothing to compute.
func isStored(e *Expr) bool {
	return e.Op == OpColumn || e.Op == OpCast && e.Args[0].Op == OpColumn && function.CastIsFree(e.Args[0].Type, e.Type)
}
