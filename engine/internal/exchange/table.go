package exchange

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// MaxTableRows keeps a table's row numbers within an int32.
const MaxTableRows = math.MaxInt32 - 1

// Table is pages copied into one batch of any length, off the Go heap, for
// operators that need any row at any time. It cannot be spilled.
type Table struct {
	vector.Batch
	account *memory.Account
	blocks  [][]byte
}

// TableBytes is about what Load needs for pages.
func TableBytes(pages []*Page, columns []int) int64 {
	var total int64
	for _, page := range pages {
		width, text := 0, 0
		for _, c := range columns {
			layout := page.owner.schema[c].Layout()
			if layout == types.LayoutString {
				text = page.textBytes
			}
			width += vector.ValueBytes(layout)
		}
		total += int64(page.rows*width + text)
	}
	return total
}

// Load copies the given columns of pages, in order, into a table.
func Load(
	account *memory.Account, schema []types.Type, pages []*Page, columns []int, parallel Parallel,
) (*Table, error) {
	const leastPages = 4
	l := loader{Table: &Table{account: account, Batch: *vector.NewBatch(len(columns))}, columns: columns}
	rowStarts, textStarts := make([]int, len(pages)+1), make([]int, len(pages)+1)
	for i, page := range pages {
		rowStarts[i+1], textStarts[i+1] = rowStarts[i]+page.rows, textStarts[i]+page.textBytes
	}
	l.Rows = rowStarts[len(pages)]
	err := l.allocate(schema, textStarts[len(pages)], parallel)
	if err == nil {
		err = parallel.Shares(len(pages), leastPages, func(first, end int) error {
			reader := NewReader(account, columns)
			defer reader.Close()
			for i := first; i < end; i++ {
				if err := l.copyPage(reader, pages[i], rowStarts[i], textStarts[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err != nil {
		l.Free()
		return nil, err
	}
	for i, column := range l.Columns {
		if !l.hasNulls[i].Load() {
			column.Valid = nil
		}
	}
	return l.Table, nil
}

// Free gives back the table's memory.
func (t *Table) Free() {
	for _, block := range t.blocks {
		t.account.Free(block)
	}
	t.blocks = nil
}

type loader struct {
	*Table
	columns  []int
	values   [][]byte
	text     []byte
	hasNulls []atomic.Bool
}

func (l *loader) allocate(schema []types.Type, textBytes int, parallel Parallel) error {
	size, validBytes, hasText := 0, 8*vector.Words(l.Rows), false
	for _, c := range l.columns {
		size += align(l.Rows*vector.ValueBytes(schema[c].Layout())) + validBytes
		hasText = hasText || schema[c].Layout() == types.LayoutString
	}
	if !hasText {
		textBytes = 0
	}
	rest, err := l.account.Alloc(size + textBytes)
	if err != nil {
		return err
	}
	l.blocks, l.hasNulls = append(l.blocks, rest), make([]atomic.Bool, len(l.columns))
	cut := func(n int) (part []byte) {
		part, rest = rest[:n:n], rest[n:]
		return part
	}
	for i, c := range l.columns {
		column, layout := l.Columns[i], schema[c].Layout()
		values := cut(align(l.Rows * vector.ValueBytes(layout)))
		l.values = append(l.values, values)
		if layout == types.LayoutString {
			column.Str = memory.View[string](values)
			column.Type, column.Layout = schema[c], layout
		} else {
			view(column, schema[c], values, nil, l.Rows)
		}
		column.Valid = memory.View[uint64](cut(validBytes))
	}
	if hasText {
		l.text = cut(textBytes)
	}
	const leastWords = 16 << 10
	return parallel.Shares(vector.Words(l.Rows), leastWords, func(first, end int) error {
		for _, column := range l.Columns {
			for w := first; w < end; w++ {
				column.Valid[w] = math.MaxUint64
			}
		}
		return nil
	})
}

func (l *loader) copyPage(reader *Reader, page *Page, firstRow, firstText int) error {
	text, err := reader.locate(page)
	if err != nil {
		return err
	}
	if l.text != nil {
		text = l.text[firstText : firstText+copy(l.text[firstText:], text)]
	}
	for i, column := range l.Columns {
		from := reader.regions[i]
		if column.Layout == types.LayoutString {
			texts := column.Str[firstRow : firstRow+page.rows]
			clear(memory.Bytes(texts)) // The collector's write barrier reads what a string replaces.
			viewText(texts, memory.View[span](from.values), text)
		} else {
			width := valueWidth(column.Layout)
			copy(l.values[i][firstRow*width:], from.values[:page.rows*width])
		}
		for w, word := range from.valid {
			l.hasNulls[i].Store(true)
			for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
				if row := w<<6 + bits.TrailingZeros64(nulls); row < page.rows {
					atomic.AndUint64(&column.Valid[(firstRow+row)>>6], ^(1 << ((firstRow + row) & 63)))
				}
			}
		}
	}
	return nil
}
