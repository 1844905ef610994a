package text

import (
	"context"
	"errors"
	"io"
	"unsafe"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/store"
)

// mostRecordBytes is the longest row or JSON record.
const mostRecordBytes = 256 << 20

// parser finds records and their values. Offsets in its faults are into the text that it was given.
type parser interface {
	// split parses one batch: the whole records at the start of a text that begin no later than offset last.
	// It gives their number and the offset of the next record, which is 0 if it needs more text.
	split(text string, last int, atEnd bool) (rows, next int, err error)
	// guess gives an offset above 0 at which a record probably begins, in a text that is cut from anywhere.
	guess(text string) (offset int, found bool)
	// cells gives one column's values in some rows of the batch, and the places among those of the NULLs.
	// They stay valid until that column is asked for again.
	cells(column int, rows []int32) (values []string, nulls []int32)
	// startOf is the offset of a row of the batch.
	startOf(row int) int
	// observe adds a batch, whose text begins at an offset of the file, to what a survey has found.
	observe(found *tally, rows int, offset int64)
}

// window is a buffer that moves over a text. It grows to hold the longest record.
type window struct {
	account *memory.Account
	buffer  []byte
	from    io.Reader
	// The unread text is buffer[low:high], and begins at offset.
	low, high int
	offset    int64
	atEnd     bool
	// most is the size past which it does not grow.
	most int
}

// windowSize fits the cache for a local file. For a remote one each filling is a request.
func (s *Source) windowSize(f *file) int {
	const least, local, remote = 32 << 10, 256 << 10, 4 << 20
	if s.windowBytes > 0 {
		return s.windowBytes
	}
	size := local
	if f.isFetched() {
		size = remote
	}
	for size > least && int64(size) > s.Account.Budget().Limit()/64 {
		size /= 2
	}
	return size
}

// open moves to a text that begins at an offset of its file.
func (w *window) open(from io.Reader, offset int64, size int) (err error) {
	w.from, w.offset, w.low, w.high, w.atEnd, w.most = from, offset, 0, 0, false, mostRecordBytes
	if len(w.buffer) != size {
		w.free()
		w.buffer, err = w.account.Alloc(size)
	}
	return err
}

func (w *window) free() {
	w.account.Free(w.buffer)
	w.buffer = nil
}

func (w *window) text() string {
	unread := w.buffer[w.low:w.high]
	return unsafe.String(unsafe.SliceData(unread), len(unread))
}

func (w *window) advance(n int) { w.low, w.offset = w.low+n, w.offset+int64(n) }

// fill reads on, but not much past offset last. It at least doubles an unread text that lies beyond, so a long
// record is parsed only a few times.
func (w *window) fill(last int64) (err error) {
	const slack = 4 << 10
	unread, old := w.buffer[w.low:w.high], w.buffer
	if len(unread) == len(w.buffer) {
		if len(w.buffer) >= w.most {
			return &fault{w.offset, "begins a record of more than " + figure.Bytes(int64(w.most)) +
				", which is the limit; is a quote or a bracket not closed?"}
		}
		larger, err := w.account.Alloc(2 * len(w.buffer))
		if err != nil {
			return err
		}
		w.buffer = larger
		defer w.account.Free(old)
	}
	w.low, w.high = 0, copy(w.buffer, unread)
	end := min(max(last-w.offset, 2*int64(w.high))+slack, int64(len(w.buffer)))
	n, atEnd, err := readFull(w.from, w.buffer[w.high:end])
	w.high, w.atEnd = w.high+n, atEnd
	return err
}

// batches calls visit for the records that begin no later than offset last. The window is at the batch's text
// meanwhile, and afterwards at the next record.
func (w *window) batches(ctx context.Context, p parser, last int64, visit func(text string, rows int) error) error {
	for starved := false; w.offset <= last; {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Filling early keeps the batches long.
		isLow := w.high-w.low < len(w.buffer)/4 && w.offset+int64(w.high-w.low) <= last
		if !w.atEnd && (starved || isLow) {
			if err := w.fill(last); err != nil {
				return err
			}
		}
		text := w.text()
		rows, next, err := p.split(text, int(min(last-w.offset, int64(len(text)))), w.atEnd)
		if err == nil && next > 0 {
			err = visit(text[:next], rows)
		}
		if starved = next == 0; err != nil || starved && w.atEnd {
			return w.locate(err)
		}
		w.advance(next)
	}
	return nil
}

// locate turns the offset of a fault in the unread text into one of the file.
func (w *window) locate(err error) error {
	if found, is := errors.AsType[*fault](err); is {
		found.offset += w.offset
	}
	return err
}

// isOfTheHost reports an error that says nothing about a file's content.
func isOfTheHost(err error) bool {
	_, ofStore := errors.AsType[*store.Error](err)
	_, ofMemory := errors.AsType[*memory.LimitError](err)
	return ofStore || ofMemory
}
