package sorting

import (
	"slices"
	"sort"
	"sync"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// A merge goes in steps. Each run offers its next rows, and the least of their last keys is the step's bound. No row
// that a run has not offered can come before that bound, so the offered rows up to it are the next rows of the result.
// They are copied together and sorted. In the cache that costs a few nanoseconds a row, whereas a heap of runs costs a
// mispredicted branch for each of its levels. The run that sets the bound gives all that it offered, so every step
// makes progress.

// A step takes up to stepBatches, or more if that would be less than a batch for every mostRunsInBatch runs.
const stepBatches, mostRunsInBatch = 4, 32

// Merge emits the kept columns of the rows in a range, in order.
func Merge(env operator.Env, spec *Spec, runs []Run, within Range, emit operator.Emit) error {
	return merge(env, &spec.layout, spec.layout.kept, runs, within, emit)
}

// cursor is a place in a run.
type cursor struct {
	run    *Run
	number int
	reader *exchange.Reader
	// next is the page to read after the current one.
	next    int
	columns []*vector.Vector
	// The current page's rows from row up to end are still to come. If isLast, no others are.
	row, end int
	isLast   bool
	// taken is how many of them the current step takes.
	taken int
}

// advance moves to the next page that has rows in the range, if there is one.
func (c *cursor) advance(keys []Key, within Range) error {
	for c.row == c.end && !c.isLast {
		b, err := c.reader.Read(c.run.Pages[c.next])
		if err != nil {
			return err
		}
		first := c.run.starts[c.next]
		rowsBefore := func(place *cut) int {
			isPast := func(i int) bool { return !place.follows(keys, b.Columns, i, c.number, first+int64(i)) }
			if isPast(0) {
				return 0
			} else if !isPast(b.Rows - 1) {
				return b.Rows
			}
			return sort.Search(b.Rows, isPast)
		}
		c.next++
		c.columns, c.row, c.end = b.Columns, 0, b.Rows
		if within.low != nil {
			c.row = rowsBefore(within.low)
		}
		if within.high != nil {
			c.end = rowsBefore(within.high)
		}
		c.isLast = c.end < b.Rows || c.next == len(c.run.Pages)
	}
	return nil
}

// merger has the storage of a merge, which is too large to make anew for each range.
type merger struct {
	ordering
	step, out vector.Batch
	space     []uint64
	rows      []int32
}

var mergers = sync.Pool{New: func() any { return &merger{} }}

// merge emits so many of the layout's columns.
func merge(env operator.Env, l *layout, columns int, runs []Run, within Range, emit operator.Emit) error {
	m, _ := mergers.Get().(*merger)
	defer mergers.Put(m)
	m.keys = l.keys
	for len(m.step.Columns) < len(l.schema) {
		m.step.Columns = append(m.step.Columns, &vector.Vector{})
		m.out.Columns = append(m.out.Columns, &vector.Vector{})
	}
	var cursors []*cursor
	for i := range runs {
		c := &cursor{
			run: &runs[i], number: i, reader: exchange.NewReader(env.Account, exchange.AllColumns(len(l.schema))),
			isLast: len(runs[i].Pages) == 0,
		}
		defer c.reader.Close()
		if cursors = append(cursors, c); within.low != nil {
			c.next = within.low.pageBefore(l.keys, c.run, i)
		}
	}
	for {
		for _, c := range cursors {
			if err := c.advance(l.keys, within); err != nil {
				return err
			}
		}
		if cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.row == c.end }); len(cursors) == 0 {
			return nil
		}
		chooseStep(l.keys, cursors, max(stepBatches*env.BatchRows/len(cursors), env.BatchRows/mostRunsInBatch, 1))
		if err := m.emitStep(env, l.schema, columns, cursors, emit); err != nil {
			return err
		}
	}
}

// chooseStep gives each cursor up to most rows, such that none of the rows left over belongs before one that is taken.
func chooseStep(keys []Key, cursors []*cursor, most int) {
	var bound *cursor
	var last int
	for _, c := range cursors {
		if c.taken = min(c.end-c.row, most); c.isLast && c.taken == c.end-c.row {
			continue
		}
		if own := c.row + c.taken - 1; bound == nil || compareRows(keys, c.columns, own, bound.columns, last) < 0 {
			bound, last = c, own
		}
	}
	for _, c := range cursors {
		if bound == nil || c == bound {
			continue
		}
		// The earlier run wins a tie, so that a merge is stable.
		least := types.BoolToInt(c.number < bound.number)
		isPast := func(i int) bool { return compareRows(keys, c.columns, c.row+i, bound.columns, last) >= least }
		if isPast(0) {
			c.taken = 0
		} else {
			c.taken = sort.Search(c.taken, isPast)
		}
	}
}

// emitStep passes on the rows that the cursors have taken, before the page of any is let go.
func (m *merger) emitStep(
	env operator.Env, schema []types.Type, columns int, cursors []*cursor, emit operator.Emit,
) error {
	n := 0
	for _, c := range cursors {
		n += c.taken
	}
	step := m.step.Columns[:len(schema)]
	for i, column := range step {
		column.Reset(schema[i], n)
		at := 0
		for _, c := range cursors {
			column.CopyRows(at, c.columns[i], c.row, c.taken)
			at += c.taken
		}
	}
	for _, c := range cursors {
		c.row += c.taken
	}
	m.space = vector.Resize(m.space, 2*n)
	out := vector.Batch{Columns: m.out.Columns[:columns]}
	return emitInOrder(env, step[:columns], m.order(step, n, m.space), &m.rows, &out, emit)
}

// emitInOrder gathers rows of columns into out, a batch at a time.
func emitInOrder(
	env operator.Env, columns []*vector.Vector, order orderedRows, rows *[]int32, out *vector.Batch, emit operator.Emit,
) error {
	for first, n := 0, len(order.entries); first < n; first += env.BatchRows {
		if err := env.Context.Err(); err != nil {
			return err
		}
		*rows = order.slice(*rows, first, min(first+env.BatchRows, n))
		out.Gather(&vector.Batch{Columns: columns}, *rows)
		if err := emit(out); err != nil {
			return err
		}
	}
	return nil
}
