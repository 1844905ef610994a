package assembly

import (
	"io"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// Reader runs plans on the row groups of files that have one schema. A leaf that several plans need is read once.
type Reader struct {
	account *memory.Account
	stripes []*column.Stripe
	byLeaf  map[*format.Shape]*column.Stripe
	nodes   []*node
	// The current window is so many rows from first.
	first int64
	rows  int
	// offsets has those of the lists that have been read in it.
	offsets map[listKey][]int32
}

type listKey struct {
	list  *format.Shape
	guide *column.Stripe
}

// NewReader makes a reader whose buffers come from account.
func NewReader(account *memory.Account) *Reader {
	return &Reader{account: account, byLeaf: map[*format.Shape]*column.Stripe{}, offsets: map[listKey][]int32{}}
}

// Close frees the buffers.
func (r *Reader) Close() {
	for _, s := range r.stripes {
		s.Close()
	}
	for _, n := range r.nodes {
		n.held.Free()
		n.buffer.Free()
	}
}

// LeafBytes estimates what a reader holds for a leaf of so many entries in so many rows, apart from its pages.
func LeafBytes(entries, rows int64, windowRows int) int64 {
	const entryBytes = 100
	return entryBytes * min(entries, int64(windowRows)*(entries/rows+1), column.WindowEntries)
}

// Column is one plan's values.
type Column struct {
	reader  *Reader
	root    *node
	stripes []*column.Stripe
	slots   []int32
	window  column.Window
	// spans says that the window has the span of each list in elements.
	spans    bool
	elements *vector.Vector
	// The last window had so many rows, and so many bytes of text or nested values in each that was wanted.
	lastRows, rowBytes int
}

// Add makes a column of a plan. All are added before the first Start.
func (r *Reader) Add(plan *Plan) (c *Column, err error) {
	c = &Column{reader: r, lastRows: 1}
	plan.Leaves(func(leaf *format.Shape) { c.stripes = append(c.stripes, r.stripe(leaf)) })
	c.root, err = r.newNode(plan)
	return c, err
}

// PreferSpans makes a column of lists give spans, unless the lists must be converted as a whole.
func (c *Column) PreferSpans() { c.spans = c.root.Op == List }

// Elements gives what the spans of the last window lie in, or nil if the column does not give spans.
func (c *Column) Elements() *vector.Vector { return c.elements }

func (r *Reader) stripe(leaf *format.Shape) *column.Stripe {
	if leaf != nil && r.byLeaf[leaf] == nil {
		r.byLeaf[leaf] = column.NewStripe(r.account, leaf)
		r.stripes = append(r.stripes, r.byLeaf[leaf])
	}
	return r.byLeaf[leaf]
}

// Start moves to the beginning of a row group.
func (r *Reader) Start(file io.ReaderAt, fileBytes int64, group *format.RowGroup) {
	clear(r.offsets)
	for _, s := range r.stripes {
		s.Start(file, fileBytes, group)
	}
}

// Truncated reports whether digits finer than a microsecond have been dropped.
func (c *Column) Truncated() bool {
	for _, s := range c.stripes {
		if s.Truncated() {
			return true
		}
	}
	return false
}

// RowsFitting is how many rows from first on make a window of about so many bytes. The footer cannot tell their
// size, as dictionaries hide that of values, so it goes by the last window.
func (c *Column) RowsFitting(first int64, bytes int) (int, error) {
	const mostGrowth = 16
	rows := max(min(bytes/(c.rowBytes+1), mostGrowth*c.lastRows), 1)
	for _, s := range c.stripes {
		fitting, err := s.RowsFitting(first)
		if err != nil {
			return 0, err
		}
		rows = min(rows, fitting)
	}
	return rows, nil
}

// Load gives the n rows from first on, which lie after those of the last window. Unless wanted is nil, only the
// rows that it lists are put together, and the others are NULL. The window is valid until the next call.
func (c *Column) Load(first int64, n int, wanted []int32) (*column.Window, error) {
	slots, count := vector.AllRows(n), n
	if wanted != nil {
		c.slots = vector.Resize(c.slots, n)
		for i := range c.slots {
			c.slots[i] = none
		}
		for _, row := range wanted {
			c.slots[row] = row
		}
		slots, count = c.slots, len(wanted)
	}
	if c.reader.first != first {
		clear(c.reader.offsets)
	}
	c.reader.first, c.reader.rows = first, n
	values, text, err := c.read(slots)
	if err != nil {
		return nil, err
	}
	c.lastRows, c.rowBytes = max(c.lastRows, n), textBytes(text)/max(count, 1)
	c.window = column.Window{Rows: n, Values: values, Valid: values.Valid}
	return &c.window, nil
}

// read gives the window's values, and the vector that holds their text.
func (c *Column) read(slots []int32) (values, text *vector.Vector, err error) {
	if c.spans {
		c.elements, err = c.root.readSpans(slots)
		return &c.root.out, c.elements, err
	}
	values, err = c.root.read(slots)
	return values, values, err
}
