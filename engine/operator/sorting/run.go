package sorting

import (
	"sort"
	"strings"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/vector"
)

// Run is rows in order.
type Run struct {
	Pages []*exchange.Page
	// marks are the first keys of the batches written, cut to markBytes, by which ranges are chosen and found.
	marks []mark
}

type mark struct {
	key string
	row int64
}

const markBytes = 64

// runPageBytes is small enough that a page of each of many runs fits the allowance.
func runPageBytes(env operator.Env) int64 { return min(max(env.Allowance/256, 16<<10), 128<<10) }

type runWriter struct {
	writer *exchange.Writer
	run    Run
	rows   int64
}

func newRunWriter(env operator.Env, spec *Spec) *runWriter {
	return &runWriter{writer: env.Store.New(env.Account, spec.schema(), exchange.Options{}).NewWriter(runPageBytes(env))}
}

// Push appends rows.
func (w *runWriter) Push(b *vector.Batch) error {
	key := b.Columns[len(b.Columns)-1].Str[0]
	w.run.marks = append(w.run.marks, mark{strings.Clone(key[:min(len(key), markBytes)]), w.rows})
	w.rows += int64(b.Rows)
	return w.writer.Push(b)
}

func (w *runWriter) finish() (run Run, err error) {
	w.run.Pages, err = w.writer.Take()
	return w.run, err
}

// pagesFrom drops the pages that are known to lie before a key of at most markBytes.
func (r Run) pagesFrom(key string) []*exchange.Page {
	var before int64
	if at := sort.Search(len(r.marks), func(i int) bool { return r.marks[i].key >= key }); at > 0 {
		before = r.marks[at-1].row
	}
	pages := r.Pages
	for ; len(pages) > 0 && int64(pages[0].Rows()) <= before; pages = pages[1:] {
		before -= int64(pages[0].Rows())
	}
	return pages
}
