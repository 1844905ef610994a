package sorting

import (
	"slices"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Range is the keys from Low up to High. An empty High is past all keys.
type Range struct{ Low, High string }

// Ranges cuts runs into ranges that are each worth a task. In order they give all rows.
func Ranges(runs []Run) []Range {
	// A range reads about one batch of each run in vain.
	marksPerRange := max(16, 8*len(runs))
	var keys []string
	for _, run := range runs {
		for _, m := range run.marks {
			keys = append(keys, m.key)
		}
	}
	slices.Sort(keys)
	ranges := []Range{{}}
	for at := marksPerRange; at < len(keys); at += marksPerRange {
		if last := &ranges[len(ranges)-1]; keys[at] > last.Low {
			last.High = keys[at]
			ranges = append(ranges, Range{Low: keys[at]})
		}
	}
	return ranges
}

// Reduce merges runs until so few are left that Merge can read all at once
// within env's allowance. It frees the runs that it merges.
func Reduce(env operator.Env, spec *Spec, runs []Run, parallel exchange.Parallel) ([]Run, error) {
	for fanIn := fanIn(env, runs); len(runs) > fanIn; {
		env.Note("merged in several passes")
		groups := slices.Collect(slices.Chunk(runs, min(fanIn, (len(runs)+fanIn-1)/fanIn)))
		merged := make([]Run, len(groups))
		err := parallel.Run(len(groups), func(i int) (err error) {
			out := newRunWriter(env, spec)
			if err := merge(env, spec.schema(), len(spec.Types), groups[i], Range{}, out.Push); err != nil {
				return err
			}
			Free(groups[i])
			merged[i], err = out.finish()
			return err
		})
		if err != nil {
			return nil, err
		}
		runs = merged
	}
	return runs, nil
}

func fanIn(env operator.Env, runs []Run) int {
	largest := 1
	for _, run := range runs {
		for _, page := range run.Pages {
			largest = max(largest, page.Bytes())
		}
	}
	return max(2, int(env.Allowance/int64(largest+largest/2)))
}

// Free gives up the pages of runs.
func Free(runs []Run) {
	for _, run := range runs {
		exchange.Free(run.Pages)
	}
}

// Merge emits the kept columns of the rows in a range, in order.
func Merge(env operator.Env, spec *Spec, runs []Run, keys Range, emit operator.Emit) error {
	return merge(env, spec.Types, len(spec.Types), runs, keys, emit)
}

// cursor is a place in a run.
type cursor struct {
	reader *exchange.Reader
	pages  []*exchange.Page
	batch  *vector.Batch
	// keys are those of the batch, up to the end of the range.
	keys []string
	row  int
}

// advance moves to the next page that has rows in the range, if there is one.
func (c *cursor) advance(within Range) (found bool, err error) {
	for len(c.pages) > 0 {
		if c.batch, err = c.reader.Read(c.pages[0]); err != nil {
			return false, err
		}
		c.pages, c.keys = c.pages[1:], c.batch.Columns[len(c.batch.Columns)-1].Str
		if within.High != "" && c.keys[len(c.keys)-1] >= within.High {
			end, _ := slices.BinarySearch(c.keys, within.High)
			c.pages, c.keys = nil, c.keys[:end]
		}
		if c.row, _ = slices.BinarySearch(c.keys, within.Low); c.row < len(c.keys) {
			return true, nil
		}
	}
	return false, nil
}

// head is a cursor's place in the heap, with the start of its key.
type head struct {
	first, second uint64
	cursor        int32
}

type merger struct {
	cursors []cursor
	heap    []head
	// sources and rows are the picks since the last batch.
	sources, rows []int32
	schema        []types.Type
	out           *vector.Batch
	emit          operator.Emit
}

func merge(env operator.Env, schema []types.Type, keyColumn int, runs []Run, within Range, emit operator.Emit) error {
	m := merger{cursors: make([]cursor, len(runs)), schema: schema, out: vector.NewBatch(len(schema)), emit: emit}
	for i, run := range runs {
		c := &m.cursors[i]
		c.reader, c.pages = exchange.NewReader(env.Account, exchange.AllColumns(keyColumn+1)), run.pagesFrom(within.Low)
		defer c.reader.Close()
		if found, err := c.advance(within); err != nil {
			return err
		} else if found {
			m.heap = append(m.heap, m.headOf(int32(i)))
		}
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.siftDown(i, m.heap[i])
	}
	for len(m.heap) > 0 {
		source := m.heap[0].cursor
		c := &m.cursors[source]
		m.sources, m.rows = append(m.sources, source), append(m.rows, int32(c.row))
		c.row++
		if c.row == len(c.keys) || len(m.rows) == env.BatchRows {
			if err := m.flush(env); err != nil {
				return err
			}
		}
		if err := m.replaceTop(c, within); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) replaceTop(c *cursor, within Range) (err error) {
	found := c.row < len(c.keys)
	if !found {
		if found, err = c.advance(within); err != nil {
			return err
		}
	}
	if found {
		m.siftDown(0, m.headOf(m.heap[0].cursor))
		return nil
	}
	last := m.heap[len(m.heap)-1]
	if m.heap = m.heap[:len(m.heap)-1]; len(m.heap) > 0 {
		m.siftDown(0, last)
	}
	return nil
}

func (m *merger) headOf(source int32) head {
	key := m.keyOf(source)
	return head{wordAt(key, 0), wordAt(key, 8), source}
}

func (m *merger) keyOf(source int32) string { return m.cursors[source].keys[m.cursors[source].row] }

func (m *merger) before(a, b *head) bool {
	if a.first != b.first {
		return a.first < b.first
	}
	return m.beforeByRest(a, b)
}

// beforeByRest lets the earlier run win a tie, so that a merge is stable.
func (m *merger) beforeByRest(a, b *head) bool {
	switch {
	case a.second != b.second:
		return a.second < b.second
	case a.cursor < b.cursor:
		return m.keyOf(a.cursor) <= m.keyOf(b.cursor)
	}
	return m.keyOf(a.cursor) < m.keyOf(b.cursor)
}

func (m *merger) siftDown(at int, moving head) {
	for heap := m.heap; 2*at+1 < len(heap); {
		child := 2*at + 1
		if child+1 < len(heap) {
			child += types.BoolToInt(m.before(&heap[child+1], &heap[child]))
		}
		if !m.before(&heap[child], &moving) {
			break
		}
		heap[at], at = heap[child], child
	}
	m.heap[at] = moving
}

// flush emits the picks, before the page of any of them is let go.
func (m *merger) flush(env operator.Env) error {
	if err := env.Context.Err(); err != nil {
		return err
	}
	for c, out := range m.out.Columns {
		out.Reset(m.schema[c], len(m.rows))
		for i, source := range m.sources {
			from, row := m.cursors[source].batch.Columns[c], m.rows[i]
			switch out.Layout {
			case types.LayoutInt64:
				out.I64[i] = from.I64[row]
			case types.LayoutString:
				out.Str[i] = from.Str[row]
			case types.LayoutFloat64:
				out.F64[i] = from.F64[row]
			case types.LayoutInt128:
				out.I128[i] = from.I128[row]
			case types.LayoutBool:
				out.Bool[i] = from.Bool[row]
			}
			if from.IsNull(int(row)) {
				out.SetNull(i)
			}
		}
	}
	m.out.Rows = len(m.rows)
	m.sources, m.rows = m.sources[:0], m.rows[:0]
	return m.emit(m.out)
}
