package column

import (
	"io"
	"unsafe"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/encoding"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// form is how the open page's values are read.
type form uint8

const (
	plainValues form = iota
	codedValues
	viewedValues
	otherValues
)

// Reader reads windows of one leaf, chunk after chunk. It reads nothing of a chunk
// until a window is asked for, and passes over pages that no window touches.
type Reader struct {
	converter
	account *memory.Account
	pages   *page.Reader
	// position is the index in the chunk of the next value, and left counts the values that remain in the open page.
	position int64
	left     int
	total    int64
	// locations, if set, is the chunk's offset index.
	locations []format.PageLocation

	form                            form
	definitions, repetitions, codes encoding.Hybrid
	plainer                         encoding.Plainer
	levelBytes                      page.Buffer
	// meanBytes is about the size of a plain byte array in the open page.
	meanBytes  int
	dictionary dictionary

	window Window
	// own holds the window's values, unless they can be viewed in the page.
	own, view vector.Vector
	codeSpace []uint32
	validity  []uint64
	// text holds copies of the window's text. The values from own.Str[inPage] on may still point into the page.
	text   page.Arena
	inPage int

	definition []uint32
	// keepLevels makes each window leave its levels in definition, and onlyLevels leaves the values undecoded.
	keepLevels, onlyLevels bool
}

// NewReader makes a reader whose buffers come from account.
func NewReader(account *memory.Account) *Reader {
	r := &Reader{account: account, pages: page.NewReader(account)}
	r.levelBytes.Account, r.text.Account, r.dictionary.text.Account = account, account, account
	return r
}

// Close frees the buffers.
func (r *Reader) Close() {
	r.pages.Close()
	r.levelBytes.Free()
	r.text.Free()
	r.dictionary.text.Free()
	r.account.Release(r.dictionary.reserved)
	r.dictionary.reserved = 0
}

// Start moves to the beginning of a chunk.
func (r *Reader) Start(file io.ReaderAt, fileBytes int64, leaf *Leaf, chunk *format.Chunk) {
	r.leaf, r.position, r.left, r.total = leaf, 0, 0, chunk.Values
	r.dictionary.identity, r.locations = nil, nil
	r.pages.Start(file, fileBytes, chunk)
}

// Locate gives the offset index of a flat chunk, by which the reader goes straight to the pages that it needs.
func (r *Reader) Locate(pages []format.PageLocation) { r.locations = pages }

// Truncated reports whether digits finer than a microsecond have been dropped.
func (r *Reader) Truncated() bool { return r.truncated }

// Load gives the n rows from first on, which lie after those of the last window.
// The window is valid until the next call, and a dictionary until the next chunk is read.
func (r *Reader) Load(first int64, n int) (*Window, error) {
	if err := r.seek(first); err != nil {
		return nil, err
	}
	r.text.Reset()
	r.inPage = 0
	r.window = Window{Rows: n}
	r.definition = vector.Resize(r.definition, n)
	for at := 0; at < n; {
		if r.left == 0 {
			if err := r.detachText(at); err != nil {
				return nil, err
			}
			if err := r.openPage(r.position); err != nil {
				return nil, err
			}
		}
		count := min(n-at, r.left)
		if err := r.loadPart(at, count); err != nil {
			return nil, err
		}
		at, r.left, r.position = at+count, r.left-count, r.position+int64(count)
	}
	if r.window.Codes == nil && !r.onlyLevels {
		r.window.Values.Valid = r.window.Valid
	}
	return &r.window, nil
}

// detachText copies the window's first rows out of the page that is about to be replaced.
func (r *Reader) detachText(rows int) (err error) {
	pointsIntoPage := (r.form == plainValues || r.form == viewedValues) && r.leaf.conversion == fromBytes
	if r.window.Values == &r.own && pointsIntoPage {
		err = KeepText(r.own.Str[r.inPage:rows], &r.text)
	}
	r.inPage = rows
	return err
}

// KeepText copies text to an arena, and makes the values point there.
func KeepText(values []string, arena *page.Arena) error {
	size := 0
	for _, value := range values {
		size += len(value)
	}
	space, err := arena.Take(size)
	if err != nil {
		return err
	}
	for i, value := range values {
		if values[i] = ""; value != "" {
			values[i] = unsafe.String(&space[0], copy(space, value))
			space = space[len(value):]
		}
	}
	return nil
}

// loadPart reads count rows of the open page to a position in the window.
func (r *Reader) loadPart(at, count int) error {
	w := &r.window
	present, err := r.readLevels(at, count)
	if err != nil || r.onlyLevels {
		return err
	}
	if r.form == codedValues {
		r.codeSpace = vector.Resize(r.codeSpace, w.Rows)
		codes := r.codeSpace[at : at+count]
		if err := r.codes.Read(codes[:present]); err != nil {
			return err
		}
		s := spreading{valid: r.validity, from: at + present, end: at + count}
		spreadNumbers(&s, r.codeSpace, at, r.dictionary.size)
		if w.Values == &r.own {
			r.decode(at, codes)
		} else {
			w.Values, w.Codes, w.Dictionary = &r.dictionary.values, r.codeSpace, r.dictionary.identity
		}
		return nil
	}
	if present == w.Rows && r.form == plainValues && r.leaf.needsNoConversion() {
		return r.viewPage()
	}
	if w.Values != &r.own {
		r.own.Reset(r.leaf.Type, w.Rows)
		if at > 0 {
			r.decode(0, w.Codes[:at])
		}
		w.Values, w.Codes, w.Dictionary = &r.own, nil, nil
	}
	if err := r.readValues(at, present); err != nil {
		return err
	}
	r.spreadValues(at, count, present)
	return nil
}

// decode puts values in place of codes, in a window that has both.
func (r *Reader) decode(at int, codes []uint32) {
	part := Window{Rows: len(codes), Values: &r.dictionary.values, Codes: codes}
	part.CopyTo(&r.own, at, nil)
	r.own.Dict = nil
}

func (r *Reader) viewPage() error {
	n := r.window.Rows
	data, err := r.pages.Peek(8 * n)
	if err != nil {
		return err
	}
	r.pages.Advance(8 * n)
	r.view = vector.Vector{Type: r.leaf.Type, Layout: r.leaf.Type.Layout()}
	if r.view.Layout == types.LayoutInt64 {
		r.view.I64 = viewAs[int64](data, n)
	} else {
		r.view.F64 = viewAs[float64](data, n)
	}
	r.window.Values = &r.view
	return nil
}

// readValues reads n values that are not codes to a position in r.own.
func (r *Reader) readValues(at, n int) error {
	if n == 0 {
		return nil
	}
	if r.form == viewedValues {
		return r.plainer.View(r.own.Str[at : at+n])
	}
	if r.form == otherValues {
		data, err := r.plainer.Read(n, r.text.Take)
		if err != nil {
			return err
		}
		return r.convert(&r.own, at, n, data)
	}
	if size := n * r.leaf.width; size > 0 {
		data, err := r.pages.Peek(size)
		if err != nil {
			return err
		}
		r.pages.Advance(size)
		return r.convert(&r.own, at, n, data)
	}
	items := r.byteArrays(&r.own, at, n)
	if err := r.readByteArrays(items); err != nil {
		return err
	}
	return r.convertByteArrays(&r.own, at, items)
}

// readByteArrays fills out with views of the page. How many bytes they take shows
// only on the way, so it guesses, and starts over with more if they do not suffice.
func (r *Reader) readByteArrays(out []string) error {
	for want := len(out)*r.meanBytes + len(out)*r.meanBytes/16; ; {
		data, err := r.pages.Peek(min(want, r.pages.Left()))
		if err != nil {
			return err
		}
		made, used := splitByteArrays(out, data)
		if made == len(out) {
			r.pages.Advance(used)
			return nil
		}
		if len(data) == r.pages.Left() {
			return page.ErrShort
		}
		want = len(data) + len(data)/2 + 64
	}
}
