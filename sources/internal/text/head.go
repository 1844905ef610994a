package text

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/store"
)

// mostColumns is how many columns a table may have.
const mostColumns = 20_000

// errShortHead says that more of a file is needed to tell its layout.
var errShortHead = errors.New("the head is too short")

// readHead finds how a file is laid out, and where its records begin.
func (s *Source) readHead(ctx context.Context, f *file, stored store.File) error {
	const headBytes = 64 << 10
	from, err := s.read(ctx, f, stored, 0, toEnd)
	if err != nil {
		return err
	}
	defer from.close()
	w := window{account: s.Account}
	defer w.free()
	if err = w.open(from, 0, headBytes); err != nil {
		return err
	}
	for err = errShortHead; errors.Is(err, errShortHead); {
		if err = w.fill(toEnd); err != nil {
			return err
		}
		head := w.text()
		if f.lineEnd = '\n'; strings.Count(head, "\r") > 2*strings.Count(head, "\n") {
			f.lineEnd = '\r'
		}
		if err = s.refuseOtherBytes(f, head); err != nil {
			return err
		}
		if s.Options.Format == JSON {
			err = s.layOutJSON(f, head, w.atEnd)
		} else {
			err = s.layOutCSV(f, head, w.atEnd)
		}
		if err == nil {
			err = s.checkUTF8(head[:f.start])
		}
	}
	return err
}

// refuseOtherBytes names what a file holds in place of UTF-8, where its first bytes tell.
func (s *Source) refuseOtherBytes(f *file, head string) error {
	begins := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(head, mark) })
	}
	var message string
	switch {
	case begins("\xff\xfe", "\xfe\xff"):
		message = "is not UTF-8: it begins as UTF-16 does; use %s with encoding = 'utf-16'"
	case begins("\x1f\x8b"):
		message = "is compressed; end its name in .gz, or use %s with compression = 'gzip'"
	case begins("\x28\xb5\x2f\xfd"):
		message = "is compressed; end its name in .zst, or use %s with compression = 'zstd'"
	case strings.IndexByte(head[:min(len(head), 8)], 0) >= 0 || begins("PAR1\x15", "PK\x03\x04", "SQLite format 3\x00"):
		message = "is not UTF-8 text; if it is text, use %s with an encoding, such as encoding = 'utf-16le'"
	default:
		return nil
	}
	return &fault{0, fmt.Sprintf(message, s.function())}
}

func (o *Options) checkUTF8(text string) error {
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			return faultAt(at, "is not UTF-8: it has the byte 0x%02X; use %s with the file's encoding, "+
				"such as encoding = 'windows-1252'", text[at], o.function())
		}
		at += size
	}
}

// layout is what the head of a CSV file says about all of it.
type layout struct {
	dialect
	names []string
	// header is the line of names, or is empty. Files that were joined with cat repeat it.
	header string
	// trailing says that rows end in delimiters that begin no column.
	trailing bool
	habits   habits
	// doubts are what was guessed that the user may want otherwise. Each goes on from the file's path.
	doubts []string
}

func (l *layout) width() int { return len(l.names) }

// row is a line of a file's head.
type row struct {
	cells      []string
	start, end int
	// afterEmpty says that an empty row comes before it.
	afterEmpty bool
}

// sample is the head of a file, as one dialect reads it.
type sample struct {
	dialect
	// rows begin with the header, if there is one. Titles counts those above it.
	rows   []row
	titles int
	failed bool
}

func (s *Source) layOutCSV(f *file, head string, atEnd bool) error {
	const fewestRows, enoughBytes = 16, 1 << 20
	start := len(head) - len(strings.TrimPrefix(head, byteOrderMark))
	for range s.Skip.Value {
		if start += lineLength(head[start:]); start == len(head) {
			break
		}
	}
	delimiters := []byte{'\t', ';', '|', ','}
	// Excel takes a first line such as sep=; for the delimiter.
	line := head[start : start+lineLength(head[start:])]
	if named, found := strings.CutPrefix(strings.Trim(line, "\"\r\n"), "sep="); found && len(named) == 1 {
		delimiters, start = []byte(named), start+len(line)
	}
	if s.Delimiter.Given {
		delimiters = []byte{s.Delimiter.Value}
	}
	samples := make([]*sample, len(delimiters))
	for i, delimiter := range delimiters {
		samples[i] = s.sampleWith(delimiter, head[start:], atEnd)
	}
	best := slices.MaxFunc(samples, func(a, b *sample) int { return slices.Compare(a.merit(s), b.merit(s)) })
	if len(best.rows) == 0 || len(best.rows[0].cells) == 1 { // No delimiter shows, so the name decides.
		usual := map[bool]byte{false: ',', true: '\t'}[extension(f.info.Path) == ".tsv"]
		best = samples[max(slices.Index(delimiters, usual), 0)]
	}
	if !atEnd && !best.failed && len(best.rows) < fewestRows && (len(best.rows) < 2 || len(head) < enoughBytes) {
		return errShortHead
	}
	if best.failed && len(best.rows) == 0 {
		_, err := s.collect(best.dialect, head[start:], atEnd)
		return (&window{offset: int64(start)}).locate(err)
	}
	f.csv, f.start = &layout{dialect: best.dialect}, int64(len(head))
	if len(best.rows) == 0 {
		return nil
	}
	isTable := func(m *sample) bool {
		return len(m.rows) > 2 && len(m.rows[1].cells) > 1 && agreeing(m.rows[1:]) == len(m.rows)-1
	}
	if len(best.rows[0].cells) == 1 && len(samples) > 1 && !s.Skip.Given && slices.ContainsFunc(samples, isTable) {
		f.csv.doubts = append(f.csv.doubts, mayBeTitle)
	}
	first, err := s.nameColumns(f.csv, best, head[start:])
	f.start = int64(start + first)
	return (&window{offset: int64(start)}).locate(err)
}

// lineLength includes the line's end.
func lineLength(text string) int {
	end := strings.IndexAny(text, "\r\n")
	if end < 0 {
		return len(text)
	}
	return end + 1 + types.BoolToInt(strings.HasPrefix(text[end:], "\r\n"))
}

// sampleWith reads a head with a delimiter. Where RFC 4180's quotes fail, it tries a backslash before quotes, and
// for tabs no quoting at all, which is how TSV is defined.
func (s *Source) sampleWith(delimiter byte, head string, atEnd bool) *sample {
	quote := s.Quote.Or('"')
	dialects := []dialect{{delimiter, quote, cmp.Or(s.Escape.Value, quote)}}
	if !s.Escape.Given && strings.Contains(head, `\`+string(rune(quote))) {
		dialects = append(dialects, dialect{delimiter, quote, '\\'})
	}
	if !s.Quote.Given && delimiter == '\t' {
		dialects = append(dialects, dialect{delimiter: delimiter})
	}
	var taken *sample
	for _, d := range dialects {
		if rows, err := s.collect(d, head, atEnd); taken == nil || taken.failed && err == nil {
			taken = &sample{dialect: d, rows: rows, failed: err != nil}
		}
		if !taken.failed {
			break
		}
	}
	if !s.Skip.Given && s.Header.Or(true) {
		taken.titles = s.countTitles(taken.rows)
		taken.rows = taken.rows[taken.titles:]
	}
	return taken
}

// collect gives the first rows of a text that are not empty, up to any fault.
func (s *Source) collect(d dialect, head string, atEnd bool) (rows []row, err error) {
	const mostRows = 200
	p := newCSVParser(&layout{dialect: d}, &s.Options, 1)
	afterEmpty := false
	p.collect = func(first, fields int) bool {
		r := row{start: int(p.bounds[first]), end: int(p.bounds[first+fields] - 1), afterEmpty: afterEmpty}
		if afterEmpty = p.isEmptyRow(head[r.start:r.end], first, fields); afterEmpty {
			return false
		}
		r.cells = make([]string, fields)
		for i := range r.cells {
			r.cells[i], _ = d.unquote(p.field(first+i), new([]byte))
		}
		rows = append(rows, r)
		return len(rows) == mostRows
	}
	_, _, err = p.split(head, len(head), atEnd)
	return rows, err
}

// merit orders the delimiters. The right one gives several columns, and as many in each row. Of two that do, it needs
// no title to be explained away, and gives more numbers and dates: 1,5;2,5 has two, and not the "5;2" between two.
func (m *sample) merit(s *Source) []int {
	if len(m.rows) == 0 || len(m.rows[0].cells) == 1 {
		return nil
	}
	const whole = 1000
	typed, cells := 0, 0
	for _, r := range m.rows[:min(len(m.rows), 20)] {
		typed, cells = typed+s.countTyped(r), cells+len(r.cells)
	}
	return []int{
		types.BoolToInt(!m.failed), whole * agreeing(m.rows) / len(m.rows), types.BoolToInt(m.titles == 0),
		whole * typed / cells,
	}
}

// agreeing counts the rows that have as many fields as the first, apart from a delimiter at the end.
func agreeing(rows []row) (n int) {
	for _, r := range rows {
		long, short := r.cells, rows[0].cells
		if len(long) < len(short) {
			long, short = short, long
		}
		n += types.BoolToInt(len(long) == len(short) || len(long) == len(short)+1 && isBlank(long[len(short)]))
	}
	return n
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }
