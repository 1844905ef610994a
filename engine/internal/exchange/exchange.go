package exchange

import (
	"slices"
	"sync"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
)

// Exchange is rows in partitions. Writers fill it at once; it is read after
// the last of them has closed.
type Exchange struct {
	store    *Store
	account  *memory.Account
	schema   []types.Type
	rowWidth int
	options  Options

	mu         sync.Mutex
	partitions [][]*Page
	sketches   []*Sketch
}

// Options says how rows are spread over an exchange.
type Options struct {
	// Partitions defaults to one. With more, rows go by the hash of Keys.
	Partitions int
	// Keys are positions of columns.
	Keys []int
	// Level picks the hash function, so that a partition can be split again.
	Level int
	// Measure asks for a sketch of each key.
	Measure bool
}

// New makes an empty exchange whose pages are charged to account.
func (s *Store) New(account *memory.Account, schema []types.Type, options Options) *Exchange {
	options.Partitions = max(options.Partitions, 1)
	e := &Exchange{
		store: s, account: account, schema: schema, options: options, partitions: make([][]*Page, options.Partitions),
	}
	for _, t := range schema {
		e.rowWidth += valueWidth(t.Layout())
	}
	return e
}

// Schema is the types of the columns.
func (e *Exchange) Schema() []types.Type { return e.schema }

// Partitions is the number of partitions.
func (e *Exchange) Partitions() int { return len(e.partitions) }

// HashedOn reports whether rows are partitioned by just these columns.
func (e *Exchange) HashedOn(keys []int) bool {
	return len(e.partitions) == 1 || slices.Equal(keys, e.options.Keys)
}

// Pages lists the pages of count partitions from first. One writer's pages keep their order.
func (e *Exchange) Pages(first, count int) []*Page {
	return slices.Concat(e.partitions[first : first+count]...)
}

// AllPages lists every page.
func (e *Exchange) AllPages() []*Page { return e.Pages(0, len(e.partitions)) }

// Sketch describes a column, or is nil if that was not measured.
func (e *Exchange) Sketch(column int) *Sketch {
	if key := slices.Index(e.options.Keys, column); key >= 0 && e.sketches != nil {
		return e.sketches[key]
	}
	return nil
}

// Free gives up all pages. Their sizes can still be read.
func (e *Exchange) Free() { Free(e.AllPages()) }

// Free gives up pages that nobody reads any more. Freeing one twice is harmless.
func Free(pages []*Page) {
	for _, page := range pages {
		page.owner.store.free(page)
	}
}

func (e *Exchange) adopt(w *Writer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range w.parts {
		e.partitions[i] = append(e.partitions[i], w.parts[i].full...)
	}
	if e.sketches == nil {
		e.sketches = w.sketches
		return
	}
	for i, sketch := range w.sketches {
		e.sketches[i].Merge(sketch)
	}
}
