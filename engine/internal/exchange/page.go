// Package exchange holds the rows that pass between stages, and is the only code that spills.
//
// Rows are copied into pages. A page holds no pointers and never changes once it is full, so it can be written to disk
// and read back as plain bytes, at any moment and by any worker. Operators therefore need no spill code of their own:
// what does not fit their allowance they write to an exchange, and the Store decides what stays in memory.
package exchange

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Page is at most one batch of rows in one block. Once full it never changes.
//
// The block holds a flag for each column that has NULLs, then each column's
// values and validity bitmap with room for capacity rows, then the bytes of all text.
type Page struct {
	owner          *Exchange
	rows, capacity int
	textBytes      int

	// A page has a block, or a place on disk, or was freed. Its state says which, and who may touch them.
	state atomic.Int32
	block []byte
	disk  extent
	// displaced is the size of the block that a page on disk had.
	displaced int64
	// older is the page that was admitted before this one, and depth is the length of that list. See Store.newest.
	older *Page
	depth int
}

// A page's state is the number of its readers, and these flags. Only a page whose state is zero can be evicted.
const (
	evicting = 1 << (28 + iota)
	onDisk
	freed
)

// span places a text value among a page's text bytes.
type span struct{ offset, length uint32 }

// Rows is the number of rows in the page.
func (p *Page) Rows() int { return p.rows }

// Bytes is the size of the page's values.
func (p *Page) Bytes() int { return p.rows*p.owner.rowWidth + p.textBytes }

// IsOnDisk reports whether reading the page now would mean reading it back.
func (p *Page) IsOnDisk() bool { return p.state.Load()&onDisk != 0 }

// Size adds up pages.
func Size(pages []*Page) (rows, bytes int64) {
	for _, page := range pages {
		rows += int64(page.rows)
		bytes += int64(page.Bytes())
	}
	return rows, bytes
}

// valueWidth is the size of a value in a page.
func valueWidth(layout types.Layout) int {
	if layout == types.LayoutString {
		return int(unsafe.Sizeof(span{}))
	}
	return vector.ValueBytes(layout)
}

func align(n int) int { return (n + 7) &^ 7 }

// textStart is where text begins in a block laid out for capacity rows.
func textStart(schema []types.Type, capacity int) int {
	size := align(len(schema))
	for _, t := range schema {
		size += align(capacity*valueWidth(t.Layout())) + 8*vector.Words(capacity)
	}
	return size
}

// regions walks the columns of a block.
type regions struct {
	rest     []byte
	capacity int
}

func regionsOf(block []byte, columns, capacity int) regions {
	return regions{rest: block[align(columns):], capacity: capacity}
}

func (r *regions) next(layout types.Layout) (values []byte, valid []uint64) {
	split := align(r.capacity * valueWidth(layout))
	end := split + 8*vector.Words(r.capacity)
	values, valid = r.rest[:split:split], memory.View[uint64](r.rest[split:end:end])
	r.rest = r.rest[end:]
	return values, valid
}

// pack appends the page's block to out as if its capacity were its rows. It leaves out, and gives apart, any text
// past the first extentBytes.
func (p *Page) pack(out []byte) (packed, rest []byte) {
	schema := p.owner.schema
	out = append(out, p.block[:align(len(schema))]...)
	walk := regionsOf(p.block, len(schema), p.capacity)
	for c, t := range schema {
		values, valid := walk.next(t.Layout())
		out = append(out, values[:align(p.rows*valueWidth(t.Layout()))]...)
		out = append(out, memory.Bytes(valid[:vector.Words(p.rows)])...)
		if p.block[c] == 0 {
			clear(out[len(out)-8*vector.Words(p.rows):])
		}
	}
	head := min(p.textBytes, extentBytes)
	return append(out, walk.rest[:head]...), walk.rest[head:p.textBytes]
}

// view points v at n values of a column's region. Only text needs v's own storage.
func view(v *vector.Vector, t types.Type, values, text []byte, n int) {
	v.Type, v.Layout = t, t.Layout()
	switch v.Layout {
	case types.LayoutInt64:
		v.I64 = slices.Clip(memory.View[int64](values)[:n])
	case types.LayoutFloat64:
		v.F64 = slices.Clip(memory.View[float64](values)[:n])
	case types.LayoutInt128:
		v.I128 = slices.Clip(memory.View[types.Int128](values)[:n])
	case types.LayoutBool:
		v.Bool = slices.Clip(memory.View[bool](values)[:n])
	case types.LayoutString:
		v.Str = vector.Resize(v.Str, n)
		viewText(v.Str, memory.View[span](values), text)
	}
}

func viewText(out []string, spans []span, text []byte) {
	all := unsafe.String(unsafe.SliceData(text), len(text))
	for i, s := range spans[:len(out)] {
		out[i] = all[s.offset : s.offset+s.length]
	}
}
