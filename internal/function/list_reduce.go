package function

import (
	"github.com/daftui/daftui/internal/types/nested"
)

// Reduce is the function that folds a list. The first value that its lambda captures is the accumulator: the call
// gives its start, and the body its next value.
const Reduce = "list_reduce"

// reducer runs the body over the first elements of all rows' lists, then over the second ones, and so on.
type reducer struct {
	mapper
	// rests has the elements that each row has left, and results the last accumulator of each row that has none.
	rests, results []string
	// accumulators has an item for each of the mapper's rows. They are views of current, while the next are built.
	accumulators  []string
	current, next []byte
}

func reducing() Kernel { return new(reducer).run }

func (r *reducer) run(c *Call) error {
	r.rests, r.results, r.rows, r.next = r.rests[:0], r.results[:0], r.rows[:0], r.next[:0]
	for c.row = 0; c.row < c.Rows; c.row++ {
		r.rests, r.results = append(r.rests, at[string](c, 0)), append(r.results, nested.Null)
		if !c.isNull(0) {
			r.rows, r.next = append(r.rows, int32(c.row)), c.appendItem(r.next, 1)
		}
		if !c.mayMake(len(r.next)) {
			return c.err
		}
	}
	for r.advance(c); len(r.rows) > 0 && c.running(); r.advance(c) {
		batch := r.bodyBatch(c)
		batch.Columns[LambdaParameters].SetItems(c.Out.Type, r.accumulators)
		values, err := c.Lambda(batch)
		if err != nil {
			return err
		}
		for add, i := values.ItemAppender(), 0; i < len(r.rows) && c.mayMake(len(r.next)); i++ {
			r.next = add(r.next, values, i, i+1)
		}
	}
	c.Out.SetItems(c.Out.Type, r.results)
	return c.err
}

// advance takes the next accumulators, and the next element of each row. A row that has none is finished.
func (r *reducer) advance(c *Call) {
	r.current, r.next = r.next, r.current[:0]
	rows, accumulators := r.rows, stringOf(r.current)
	r.rows, r.items, r.accumulators = r.rows[:0], r.items[:0], r.accumulators[:0]
	for _, row := range rows {
		var accumulator, item string
		if accumulator, accumulators = nested.Cut(accumulators); r.rests[row] != "" {
			item, r.rests[row] = nested.Cut(r.rests[row])
			r.rows, r.items = append(r.rows, row), append(r.items, item)
			r.accumulators = append(r.accumulators, accumulator)
		} else if kept := c.keep(append(c.buffer(), accumulator...)); c.err == nil {
			r.results[row] = kept
		}
	}
}
