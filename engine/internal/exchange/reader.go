package exchange

import (
	"slices"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

// Reader gives pages as batches, one at a time, without copying those in memory.
type Reader struct {
	account *memory.Account
	columns []int
	batch   *vector.Batch
	// regions has one for each of columns, and inPageOrder lists their indexes as they lie in a page.
	regions     []region
	inPageOrder []int
	pinned      *Page
	buffer      []byte
}

type region struct {
	values []byte
	valid  []uint64
}

// NewReader makes a reader of the columns at the given positions.
func NewReader(account *memory.Account, columns []int) *Reader {
	r := &Reader{account: account, columns: columns, batch: vector.NewBatch(len(columns))}
	r.regions, r.inPageOrder = make([]region, len(columns)), AllColumns(len(columns))
	slices.SortFunc(r.inPageOrder, func(a, b int) int { return columns[a] - columns[b] })
	return r
}

// AllColumns is the positions 0 to n-1.
func AllColumns(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// Read lends the rows of a page until the next Read or Close.
func (r *Reader) Read(page *Page) (*vector.Batch, error) {
	text, err := r.locate(page)
	if err != nil {
		return nil, err
	}
	for i, c := range r.columns {
		column := r.batch.Columns[i]
		view(column, page.owner.schema[c], r.regions[i].values, text, page.rows)
		column.Valid = r.regions[i].valid
	}
	r.batch.Rows = page.rows
	return r.batch, nil
}

// Each passes the rows of pages to emit, in order.
func (r *Reader) Each(pages []*Page, emit func(*vector.Batch) error) error {
	defer r.unpin()
	for _, page := range pages {
		batch, err := r.Read(page)
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// locate pins a page or reads it back, finds its regions, and returns its text.
func (r *Reader) locate(page *Page) (text []byte, err error) {
	r.unpin()
	store, schema, capacity := page.owner.store, page.owner.schema, page.capacity
	block, err := store.pin(page)
	if err != nil {
		return nil, err
	}
	if block != nil {
		r.pinned = page
	} else {
		capacity = page.rows
		size := textStart(schema, capacity) + page.textBytes
		if size > cap(r.buffer) || r.buffer == nil {
			r.account.Free(r.buffer)
			if r.buffer, err = r.account.Alloc(size); err != nil {
				return nil, err
			}
		}
		block = r.buffer[:size]
		if err := store.readBack(page, block); err != nil {
			return nil, err
		}
	}
	walk := regionsOf(block, len(schema), capacity)
	wanted := r.inPageOrder
	for c, t := range schema {
		values, valid := walk.next(t.Layout())
		for ; len(wanted) > 0 && r.columns[wanted[0]] == c; wanted = wanted[1:] {
			r.regions[wanted[0]] = region{values: values}
			if block[c] != 0 {
				r.regions[wanted[0]].valid = valid[:vector.Words(page.rows)]
			}
		}
	}
	return walk.rest[:page.textBytes], nil
}

func (r *Reader) unpin() {
	if r.pinned != nil {
		r.pinned.unpin()
		r.pinned = nil
	}
}

// Close frees what the reader holds. It can be used again afterwards.
func (r *Reader) Close() {
	r.unpin()
	r.account.Free(r.buffer)
	r.buffer = nil
}
