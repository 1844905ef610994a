package operator

import (
	"unsafe"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Arena holds copies of text off the Go heap, until it is freed as a whole.
type Arena struct {
	Account *memory.Account
	blocks  [][]byte
	rest    []byte
	bytes   int64
}

// Take returns n bytes.
func (a *Arena) Take(n int) ([]byte, error) {
	const leastBlock, mostBlock = 4 << 10, 256 << 10
	if n > len(a.rest) {
		block, err := a.Account.Alloc(max(n, min(max(leastBlock, int(a.bytes)), mostBlock)))
		if err != nil {
			return nil, err
		}
		a.blocks, a.rest = append(a.blocks, block), block[:cap(block)]
		a.bytes += int64(cap(block))
	}
	taken := a.rest[:n:n]
	a.rest = a.rest[n:]
	return taken, nil
}

// Bytes is what the arena holds.
func (a *Arena) Bytes() int64 { return a.bytes }

// Free gives everything back. The arena can be used again.
func (a *Arena) Free() {
	for _, block := range a.blocks {
		a.Account.Free(block)
	}
	a.blocks, a.rest, a.bytes = a.blocks[:0], nil, 0
}

// Text views bytes as a string.
func Text(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Regrow moves values, which are off the Go heap or nil, to a block of n that is zero past them.
func Regrow[T any](account *memory.Account, values *[]T, n int) error {
	grown, err := memory.Make[T](account, n)
	if err != nil {
		return err
	}
	copy(memory.Bytes(grown), memory.Bytes(*values))
	Release(account, values)
	*values = grown
	return nil
}

// Release frees values that Regrow made.
func Release[T any](account *memory.Account, values *[]T) {
	if *values != nil {
		account.Free(memory.Bytes(*values))
		*values = nil
	}
}

// Buffer is a batch of any length that rows are appended to, off the Go heap.
// Its vectors are as long as its capacity.
type Buffer struct {
	vector.Batch
	account  *memory.Account
	capacity int
	rowBytes int64
	text     Arena
}

// NewBuffer makes an empty buffer.
func NewBuffer(account *memory.Account, schema []types.Type) *Buffer {
	b := &Buffer{Batch: *vector.NewBatch(len(schema)), account: account, text: Arena{Account: account}}
	for i, t := range schema {
		b.Columns[i].Type, b.Columns[i].Layout = t, t.Layout()
		b.rowBytes += int64(vector.ValueBytes(t.Layout()))
	}
	return b
}

// Capacity is how many rows fit.
func (b *Buffer) Capacity() int { return b.capacity }

// BytesAt is what the buffer would hold at a capacity, with the text that it has now.
func (b *Buffer) BytesAt(capacity int) int64 { return int64(capacity)*b.rowBytes + b.text.Bytes() }

// Grow raises the capacity.
func (b *Buffer) Grow(capacity int) (err error) {
	for _, column := range b.Columns {
		switch column.Layout {
		case types.LayoutInt64:
			err = Regrow(b.account, &column.I64, capacity)
		case types.LayoutFloat64:
			err = Regrow(b.account, &column.F64, capacity)
		case types.LayoutInt128:
			err = Regrow(b.account, &column.I128, capacity)
		case types.LayoutBool:
			err = Regrow(b.account, &column.Bool, capacity)
		case types.LayoutString:
			err = Regrow(b.account, &column.Str, capacity)
		}
		if err != nil {
			return err
		}
		for column.Valid != nil && len(column.Valid) < vector.Words(capacity) {
			column.Valid = append(column.Valid, ^uint64(0))
		}
	}
	b.capacity = capacity
	return nil
}

// Append copies rows of columns, for which there must be room.
func (b *Buffer) Append(columns []*vector.Vector, rows []int32) error {
	for c, from := range columns {
		to := b.Columns[c]
		switch to.Layout {
		case types.LayoutInt64:
			vector.GatherSlice(to.I64[b.Rows:], from.I64, rows)
		case types.LayoutFloat64:
			vector.GatherSlice(to.F64[b.Rows:], from.F64, rows)
		case types.LayoutInt128:
			vector.GatherSlice(to.I128[b.Rows:], from.I128, rows)
		case types.LayoutBool:
			vector.GatherSlice(to.Bool[b.Rows:], from.Bool, rows)
		case types.LayoutString:
			if err := b.appendText(to.Str[b.Rows:], from.Str, rows); err != nil {
				return err
			}
		}
		to.GatherNulls(b.Rows, from.Valid, rows)
	}
	b.Rows += len(rows)
	return nil
}

func (b *Buffer) appendText(to, from []string, rows []int32) error {
	for i, row := range rows {
		text, rest := from[row], b.text.rest
		if len(text) < len(rest) {
			kernel.CopyText(rest, text)
			to[i], b.text.rest = Text(rest[:len(text)]), rest[len(text):]
			continue
		}
		room, err := b.text.Take(len(text))
		if err != nil {
			return err
		}
		copy(room, text)
		to[i] = Text(room)
	}
	return nil
}

// Clear drops the rows and keeps the capacity.
func (b *Buffer) Clear() {
	for _, column := range b.Columns {
		column.Valid = nil
	}
	b.Rows = 0
	b.text.Free()
}

// Free gives back all memory. The buffer can be used again.
func (b *Buffer) Free() {
	b.Clear()
	for _, column := range b.Columns {
		Release(b.account, &column.I64)
		Release(b.account, &column.F64)
		Release(b.account, &column.I128)
		Release(b.account, &column.Bool)
		Release(b.account, &column.Str)
	}
	b.capacity = 0
}

// TextWithin picks some rows from the first on, at least one, whose text takes no more than most bytes. It gives their
// number and that size. A batch holds only views of text, so a copy of all its rows might not fit any limit.
func TextWithin(columns []*vector.Vector, rows []int32, most int64) (n int, bytes int64) {
	for _, column := range columns {
		if column.Layout == types.LayoutString {
			for _, row := range rows {
				bytes += int64(len(column.Str[row]))
			}
		}
	}
	if bytes <= most || len(rows) == 1 {
		return len(rows), bytes
	}
	return TextWithin(columns, rows[:min(max(int64(len(rows))*most/bytes, 1), int64(len(rows))*3/4)], most)
}
