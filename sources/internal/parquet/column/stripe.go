package column

import (
	"errors"
	"fmt"
	"io"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// ErrLevels says that levels describe no nested value, or that two leaves describe different ones.
var ErrLevels = errors.New("the levels of its nested values do not agree")

const (
	// WindowEntries is about the most that a window should have, and how many levels are decoded ahead.
	WindowEntries = 16 << 10
	// mostEntries lets an int32 number a window's entries.
	mostEntries = 1 << 30
)

// Stripe reads one leaf of a nested column, a window of whole rows at a time. A row has one or more entries: one for
// each value, and one for each NULL or empty list on the way to the leaf. A repetition level of zero begins a row.
type Stripe struct {
	// Definition and Repetition have the levels of each entry of the window.
	Definition, Repetition []uint32
	// LeastDefinition is the lowest of Definition. Nothing above that level is NULL or empty.
	LeastDefinition uint32
	// Values has a value for each entry, unless only levels are read.
	Values *Window

	reader *Reader
	// elements[r] is the definition level of an element of the list that repeats at level r.
	elements []uint32
	// first is the first row of the window, and rows counts those of the chunk.
	first, rows int64
	// row rows have begun before the entry at position. Ahead has the repetition levels from there on, as far as
	// they are decoded, and undecoded counts those that remain in the open page.
	row, position int64
	ahead, space  []uint32
	undecoded     int

	// A window that spans pages is copied from each to one of parts, and then joined.
	parts       []*vector.Vector
	definitions []uint32
	text        page.Arena
	joined      vector.Vector
	window      Window
	held        Held
}

// NewStripe makes a reader of a leaf's levels, whose buffers come from account.
func NewStripe(account *memory.Account, leaf *format.Shape) *Stripe {
	s := &Stripe{reader: NewReader(account), elements: append([]uint32{0}, leaf.Elements...)}
	s.reader.leaf, s.reader.keepLevels, s.reader.onlyLevels = NewLeaf(leaf.Node, format.Calendar{}), true, true
	s.text.Account, s.held.Account = account, account
	return s
}

// ReadValues makes it read the leaf's values too. It is called before Start.
func (s *Stripe) ReadValues(leaf *Leaf) { s.reader.leaf, s.reader.onlyLevels = leaf, false }

// Close frees the buffers.
func (s *Stripe) Close() {
	s.reader.Close()
	s.text.Free()
	s.held.Free()
}

// Start moves to the beginning of a row group.
func (s *Stripe) Start(file io.ReaderAt, fileBytes int64, group *format.RowGroup) {
	leaf := s.reader.leaf
	s.reader.Start(file, fileBytes, leaf, &group.Chunks[leaf.node.Leaf])
	s.first, s.rows = -1, group.Rows
	s.row, s.position, s.ahead, s.undecoded = 0, 0, nil, 0
}

// Truncated reports whether digits finer than a microsecond have been dropped.
func (s *Stripe) Truncated() bool { return s.reader.Truncated() }

// RowsFitting is how many rows from first on make a window of moderate size. Where the chunk has so many entries
// that a few long lists could fill memory, it looks at the levels. Otherwise it reads nothing.
func (s *Stripe) RowsFitting(first int64) (int, error) {
	const harmless = 128 << 10
	if total := s.reader.total; total-s.rows <= harmless {
		return int(max(WindowEntries*s.rows/total, 1)), nil
	}
	if err := s.skipTo(first); err != nil {
		return 0, err
	}
	if err := s.decodeAhead(); err != nil {
		return 0, err
	}
	return max(countEqual(s.ahead, 0), 1), nil
}

// Load makes the window the n rows from first on. It does nothing if the window begins there already.
func (s *Stripe) Load(first int64, n int) (err error) {
	if first == s.first {
		return nil
	}
	s.first = first
	if len(s.elements) == 1 {
		s.Repetition = vector.Resize(s.Repetition, n) // Nothing writes to it, so it stays zero.
		if err := s.hold(n); err != nil {
			return err
		}
		err = s.loadEntries(first, n)
	} else if err = s.skipTo(first); err == nil {
		err = s.loadRows(first + int64(n))
	}
	if err != nil {
		return err
	}
	s.LeastDefinition = least(s.Definition)
	return s.checkLevels()
}

func least(levels []uint32) uint32 {
	lowest := levels[0]
	for ; len(levels) >= 4; levels = levels[4:] {
		lowest = min(lowest, min(min(levels[0], levels[1]), min(levels[2], levels[3])))
	}
	for _, level := range levels {
		lowest = min(lowest, level)
	}
	return lowest
}

// SlotsAreEntries reports whether a node above the leaf has a value or a NULL for each entry of the window.
// Elements are those of the node's shape.
func (s *Stripe) SlotsAreEntries(elements []uint32) bool {
	hasNoInnerList := len(elements) == len(s.elements)-1
	return hasNoInnerList && s.LeastDefinition >= s.elements[len(elements)]
}

func (s *Stripe) hold(entries int) error {
	const levelsAndCode = 12
	return s.held.AtLeast(int64(4*cap(s.space)) + int64(entries)*(levelsAndCode+SlotBytes(s.reader.leaf.Type)))
}

func (s *Stripe) loadEntries(position int64, n int) (err error) {
	s.Values, err = s.reader.Load(position, n)
	s.Definition = s.reader.definition
	return err
}

// decodeAhead fills s.ahead from the open page, or from the next if all of that has been passed.
func (s *Stripe) decodeAhead() error {
	if len(s.ahead) == 0 && s.undecoded == 0 {
		if err := s.reader.seek(s.position); err != nil {
			return err
		}
		s.undecoded = s.reader.left
	}
	s.space = vector.Resize(s.space, int(min(WindowEntries, s.reader.total)))
	kept := copy(s.space, s.ahead)
	n := min(s.undecoded, len(s.space)-kept)
	s.ahead, s.undecoded = s.space[:kept+n], s.undecoded-n
	if err := s.reader.repetitions.Read(s.ahead[kept:]); err != nil {
		return err
	}
	if s.position == 0 && s.ahead[0] != 0 {
		return ErrLevels
	}
	return nil
}

// advance passes over the next entries that come before the row end, and gives their repetition levels.
// It stops at the end of a page, or sooner. Done says that it has reached that row.
func (s *Stripe) advance(end int64) (levels []uint32, done bool, err error) {
	if len(s.ahead) == 0 {
		if err := s.decodeAhead(); err != nil {
			return nil, false, err
		}
	}
	n, begun := entriesOfRows(s.ahead, end-s.row)
	levels, s.ahead = s.ahead[:n], s.ahead[n:]
	s.row, s.position = s.row+begun, s.position+int64(n)
	isLast := s.position == s.reader.total
	if done = isLast || len(s.ahead) > 0; done && (s.row != end || isLast != (end == s.rows)) {
		return nil, false, errors.New("its pages hold more or fewer rows than the footer gives")
	}
	return levels, done, nil
}

// entriesOfRows counts the leading entries in which at most the given number of rows begin, and those rows.
func entriesOfRows(levels []uint32, rows int64) (n int, begun int64) {
	for i, level := range levels {
		if begun += int64(types.BoolToInt(level == 0)); begun > rows {
			return i, rows
		}
	}
	return len(levels), begun
}

// skipTo moves to a row. It decodes repetition levels alone.
func (s *Stripe) skipTo(row int64) (err error) {
	for done := false; !done && err == nil; {
		_, done, err = s.advance(row)
	}
	return err
}

func (s *Stripe) loadRows(end int64) error {
	s.text.Reset()
	s.Repetition, s.definitions = s.Repetition[:0], s.definitions[:0]
	start, parts := s.position, 0
	for {
		levels, done, err := s.advance(end)
		if err != nil {
			return err
		}
		entries := len(s.Repetition) + len(levels)
		if entries > mostEntries {
			return fmt.Errorf("a row has more than %d nested values, which is the limit", mostEntries)
		}
		if err := s.hold(entries * min(parts+1, 2)); err != nil { // Parts are a second copy.
			return err
		}
		s.Repetition = append(s.Repetition, levels...)
		if pageGoesOn := s.undecoded > 0; pageGoesOn && !done {
			continue
		}
		if s.position > start {
			if err := s.loadEntries(start, int(s.position-start)); err != nil || done && parts == 0 {
				return err
			}
			if err := s.keepPart(parts); err != nil {
				return err
			}
			start, parts = s.position, parts+1
		}
		if done {
			s.join(s.parts[:parts])
			return nil
		}
	}
}

// keepPart copies the entries that were just loaded, since the next page will replace them.
func (s *Stripe) keepPart(i int) error {
	if i == len(s.parts) {
		s.parts = append(s.parts, &vector.Vector{})
	}
	if s.definitions = append(s.definitions, s.Definition...); s.reader.onlyLevels {
		return nil
	}
	part := s.parts[i]
	part.Reset(s.reader.leaf.Type, s.Values.Rows)
	if s.Values.CopyTo(part, 0, nil); part.Layout == types.LayoutString && s.Values.Codes == nil {
		return KeepText(part.Str, &s.text)
	}
	return nil
}

func (s *Stripe) join(parts []*vector.Vector) {
	if s.Definition = s.definitions; s.reader.onlyLevels {
		return
	}
	s.joined.Reset(s.reader.leaf.Type, len(s.Definition))
	at := 0
	for _, part := range parts {
		s.joined.CopyRows(at, part, 0, part.Len())
		at += part.Len()
	}
	s.window = Window{Rows: at, Values: &s.joined, Valid: s.joined.Valid}
	s.Values = &s.window
}

// checkLevels demands that an entry which repeats a list lies in an element of it, as does the entry before.
func (s *Stripe) checkLevels() error {
	if s.LeastDefinition >= s.elements[len(s.elements)-1] {
		return nil
	}
	definitions, faults, before := s.Definition[:len(s.Repetition)], 0, uint32(0)
	for i, level := range s.Repetition {
		faults |= types.BoolToInt(min(before, definitions[i]) < s.elements[level])
		before = definitions[i]
	}
	if faults != 0 {
		return ErrLevels
	}
	return nil
}

// Held is an account's charge for slices on the Go heap that only grow.
type Held struct {
	Account *memory.Account
	bytes   int64
}

// AtLeast raises the charge to so many bytes. It is called before the slices grow.
func (h *Held) AtLeast(bytes int64) error {
	if bytes <= h.bytes {
		return nil
	}
	if err := h.Account.Reserve(bytes - h.bytes); err != nil {
		return err
	}
	h.bytes = bytes
	return nil
}

// Free ends the charge.
func (h *Held) Free() {
	h.Account.Release(h.bytes)
	h.bytes = 0
}
