package text

import (
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/vector"
)

const byteOrderMark = "\xef\xbb\xbf"

// dialect is how a CSV file marks its fields. Quote is 0 if it has no quoted ones.
type dialect struct{ delimiter, quote, escape byte }

// csvParser splits CSV. A line ends in LF, CR LF or CR. A quote opens a quoted field only at a field's start, and is
// otherwise a character like any other, as in 5" nail.
type csvParser struct {
	*layout
	options   *Options
	batchRows int

	text string
	// bounds has width+1 offsets for each row. Field i begins at bounds[i], and ends one byte before bounds[i+1].
	bounds []int32
	marks  [64]uint64
	// collect, if set, takes every row, whatever its width. Its bounds begin at first.
	collect func(first, fields int) (hasEnough bool)
	left    leftOut
	columns []cellBuffer
}

// cellBuffer is what cells gives for one column.
type cellBuffer struct {
	values []string
	nulls  []int32
	// unescaped has the text of the values that are not as in the file.
	unescaped []byte
}

func (c *cellBuffer) reset(rows int) {
	c.values, c.nulls, c.unescaped = vector.Resize(c.values, rows), c.nulls[:0], c.unescaped[:0]
}

func newCSVParser(l *layout, options *Options, batchRows int) *csvParser {
	const mostFields = 64 << 10
	return &csvParser{layout: l, options: options, batchRows: min(batchRows, mostFields/(l.width()+1)+1)}
}

func (p *csvParser) split(text string, last int, atEnd bool) (rows, next int, err error) {
	if p.text = text; !atEnd {
		text = strings.TrimSuffix(text, "\r") // LF may follow.
	}
	p.bounds = append(p.bounds[:0], 0)
	const segment = 64 * len(p.marks)
	width, delimiter, quote := p.width(), p.delimiter, p.quote
	if quote == 0 {
		quote = delimiter
	}
	// Marks before resume lie inside a quoted field, or are the LF of CR LF.
	n, resume := 1, 0
	for base := 0; base < len(text); base += segment {
		part := text[base:min(base+segment, len(text))]
		findMarks(p.marks[:], part, delimiter, quote)
		for i, word := range p.marks[:(len(part)+63)/64] {
			p.bounds = slices.Grow(p.bounds[:n], 64*(width+2))
			bounds := p.bounds[:cap(p.bounds)]
			for first := base + 64*i; ; word &= word - 1 {
				word &= ^uint64(0) << max(resume-first, 0)
				if word, n = noteDelimiters(text[first:], word, delimiter, int32(first), bounds, n); word == 0 {
					break
				}
				at := first + bits.TrailingZeros64(word)
				if text[at] == quote {
					if resume, err = p.passQuoted(text, next, int(bounds[n-1]), at, atEnd); resume < 0 {
						return rows, next, err
					}
					continue
				}
				bounds[n] = int32(at + 1)
				p.bounds = bounds[:n+1]
				if rows, err = p.endRow(rows); err != nil {
					return 0, 0, err
				}
				if next = at + 1; text[at] == '\r' && next < len(text) && text[next] == '\n' {
					next++
				}
				if rows == p.batchRows || next > last {
					return rows, next, nil
				}
				n, resume = rows*(width+1)+1, next
				bounds[n-1] = int32(next)
			}
		}
	}
	if !atEnd || next == len(text) {
		return rows, next, nil
	}
	p.bounds = slices.Grow(append(p.bounds[:n], int32(len(text)+1)), width)
	rows, err = p.endRow(rows)
	return rows, len(text), err
}

// noteDelimiters adds bounds for a word's marks up to the first that is no delimiter. It gives the marks that are
// left, and the new number of bounds. Its loop keeps to registers only in a function of its own.
//
//go:noinline
func noteDelimiters(text string, word uint64, delimiter byte, offset int32, bounds []int32, n int) (uint64, int) {
	for ; word != 0; word &= word - 1 {
		at := bits.TrailingZeros64(word)
		if text[at] != delimiter {
			break
		}
		bounds[n] = offset + int32(at) + 1
		n++
	}
	return word, n
}

// passQuoted gives the offset after the field that a quote opens, if it opens one. It gives -1 at a fault, or if
// the text ends too soon to tell.
func (p *csvParser) passQuoted(text string, row, field, open int, atEnd bool) (int, error) {
	if field < open && strings.Trim(text[field:open], " ") != "" || p.isComment(text[row:]) {
		return 0, nil
	}
	end := p.closingQuote(text, open+1)
	if end < 0 && atEnd {
		return -1, faultAt(open, "opens a quote that is never closed; if quotes are plain text here, "+
			"use read_csv with quote = ''")
	}
	after := end + 1
	for end >= 0 && after < len(text) && text[after] == ' ' && p.delimiter != ' ' {
		after++
	}
	switch {
	case end < 0 || after == len(text) && !atEnd:
		return -1, nil
	case after == len(text) || text[after] == p.delimiter || text[after] == '\n' || text[after] == '\r':
		return after, nil
	}
	return -1, faultAt(open, "has a quoted field with text after its closing quote; if quotes are plain text here, "+
		`use read_csv with quote = '', and if they are written \", with escape = '\'`)
}

// closingQuote finds the end of a quoted field whose content begins at an offset, or gives -1.
func (d dialect) closingQuote(text string, start int) int {
	for at := start; ; {
		found := strings.IndexByte(text[at:], d.quote)
		if found < 0 {
			return -1
		}
		at += found + 1
		escapes := 0
		for d.escape != d.quote && at-2-escapes >= start && text[at-2-escapes] == d.escape {
			escapes++
		}
		switch {
		case escapes%2 == 1:
		case at < len(text) && text[at] == d.quote:
			at++
		default:
			return at - 1
		}
	}
}

func (p *csvParser) isComment(line string) bool {
	return p.options.Comment != 0 && line != "" && line[0] == p.options.Comment
}

// endRow takes or drops the row whose bounds come last, and gives the new number of rows.
func (p *csvParser) endRow(rows int) (int, error) {
	width := p.width()
	first := rows * (width + 1)
	fields := len(p.bounds) - first - 1
	line := p.text[p.bounds[first] : p.bounds[first+fields]-1]
	switch {
	case p.isComment(line):
	case p.collect != nil:
		if p.collect(first, fields) {
			return p.batchRows, nil
		}
	case p.isEmptyRow(line, first, fields):
		if width == 1 {
			p.left.blank++
		}
	case width > 1 && p.header != "" && strings.TrimPrefix(line, byteOrderMark) == p.header:
		p.left.headers++
	case fields == width, fields > width && p.trailing && p.areBlank(first+width, fields-width):
		return rows + 1, nil
	case fields < width && p.options.NullPadding:
		for ; fields < width; fields++ {
			p.bounds = append(p.bounds, p.bounds[first+fields])
		}
		return rows + 1, nil
	case p.options.IgnoreErrors:
		p.left.malformed++
	default:
		return 0, p.wrongWidth(first, fields)
	}
	return rows, nil
}

// isEmptyRow reports a line without a value. In a file of one column, "" is how writers keep a row that is NULL.
func (p *csvParser) isEmptyRow(line string, first, fields int) bool {
	if line != "" && line[0] > '"' && line[0] != p.delimiter && line[0] != p.quote {
		return false
	}
	if fields == 1 {
		return strings.Trim(line, " \t\x1a") == "" // DOS ends a file with 1A.
	}
	return p.areBlank(first, fields)
}

func (p *csvParser) areBlank(first, fields int) bool {
	for i := first; i < first+fields; i++ {
		field := strings.Trim(p.field(i), " ")
		if field != "" && (len(field) != 2 || field[0] != p.quote || field[1] != p.quote) {
			return false
		}
	}
	return true
}

func (p *csvParser) wrongWidth(first, fields int) error {
	advice := "in read_csv, null_padding = true fills the rest with NULL"
	if fields > p.width() {
		advice = "is a value with " + spell(p.delimiter) + " not in quotes? In read_csv, delim names another delimiter"
	}
	return faultAt(int(p.bounds[first]), "has %s, but the table has %s; %s, skip passes over lines above the header, "+
		"and ignore_errors = true leaves such rows out",
		figure.Plural(fields, "field"), figure.Plural(p.width(), "column"), advice)
}

func spell(delimiter byte) string {
	if delimiter == '\t' {
		return "a tab"
	}
	return "'" + string(rune(delimiter)) + "'"
}

// field is as the file has it, with any quotes.
func (p *csvParser) field(i int) string {
	start := p.bounds[i]
	return p.text[start:max(p.bounds[i+1]-1, start)]
}

// unquote gives a field's value. It appends to buffer what it has to rewrite.
func (d dialect) unquote(field string, buffer *[]byte) (value string, quoted bool) {
	value = strings.Trim(field, " ")
	if len(value) < 2 || value[0] != d.quote || d.quote == 0 {
		return field, false
	}
	value = value[1 : len(value)-1]
	if strings.IndexByte(value, d.quote) < 0 && (d.escape == d.quote || strings.IndexByte(value, d.escape) < 0) {
		return value, true
	}
	start := len(*buffer)
	for d.escape == d.quote && value != "" {
		end := strings.IndexByte(value, d.quote) + 1
		if end == 0 {
			end = len(value)
		}
		*buffer, value = append(*buffer, value[:end]...), value[min(end+1, len(value)):]
	}
	for i := 0; i < len(value); i++ {
		if c := value[i]; (c == d.escape || c == d.quote) && i+1 < len(value) &&
			(value[i+1] == c || value[i+1] == d.quote) {
			i++
		}
		*buffer = append(*buffer, value[i])
	}
	return unsafe.String(&(*buffer)[start], len(*buffer)-start), true
}

func (p *csvParser) cells(column int, rows []int32) ([]string, []int32) {
	if p.columns == nil {
		p.columns = make([]cellBuffer, p.width())
	}
	out, stride, nullTexts := &p.columns[column], p.width()+1, p.options.NullTexts
	out.reset(len(rows))
	bounds := p.bounds[:cap(p.bounds)]
	for i, row := range rows {
		at := int(row)*stride + column
		start, end := bounds[at], bounds[at+1]-1
		value, isNull, quoted := "", end < start, false
		if end > start {
			if value = p.text[start:end]; value[0] == p.quote || value[0] == ' ' {
				value, quoted = p.unquote(value, &out.unescaped)
			}
		}
		if value == "" || nullTexts != nil {
			isNull = isNull || (nullTexts == nil || slices.Contains(nullTexts, value)) &&
				(!quoted || !p.options.QuotedIsNotNull)
		}
		if out.values[i] = value; isNull {
			out.values[i], out.nulls = "", append(out.nulls, int32(i))
		}
	}
	return out.values, out.nulls
}

func (p *csvParser) startOf(row int) int { return int(p.bounds[:cap(p.bounds)][row*(p.width()+1)]) }

// guess takes the first line from which a few rows parse. A line inside a quoted field seldom passes that.
func (p *csvParser) guess(text string) (int, bool) {
	const mostTries, rowsTried, bytesTried = 256, 8, 64 << 10
	strict := *p.options
	strict.IgnoreErrors = false
	trial, offset := newCSVParser(p.layout, &strict, rowsTried), 0
	for range mostTries {
		end := strings.IndexAny(text[offset:], "\r\n")
		if end < 0 {
			break
		}
		if offset += end + 1; strings.HasPrefix(text[offset-1:], "\r\n") {
			offset++
		}
		rest := text[offset:min(offset+bytesTried, len(text))]
		if rows, _, err := trial.split(rest, len(rest), false); rows > 0 && err == nil {
			return offset, true
		}
	}
	return 0, false
}

func (p *csvParser) observe(found *tally, rows int, offset int64) {
	found.left.add(p.left)
	p.left = leftOut{}
	if rows > 0 {
		const mostBytes = 16 << 10
		start, end := p.startOf(rows-1), int(p.bounds[:cap(p.bounds)][rows*(p.width()+1)-1])-1
		found.lastRow, found.lastStart = found.lastRow[:0], offset+int64(start)
		if end-start <= mostBytes {
			found.lastRow = append(found.lastRow, p.text[start:end]...)
		}
	}
	for i, name := range p.names {
		if len(found.root.fields) == i {
			found.column(strings.ToLower(name), name)
		}
		column := found.root.fields[i]
		if column.unsurveyed {
			continue
		}
		values, nulls := p.cells(i, vector.AllRows(rows))
		found.cells = append(found.cells, cellsOf{column.key, values, nulls})
		column.distinct.add(values)
		for row, value := range values {
			if c, isFirst := column.add(value, p.options); isFirst {
				column.note(c, value, found.file, offset+int64(p.startOf(row)))
			}
		}
	}
}
