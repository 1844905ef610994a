package text

import (
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// wholeRecord names the one column of a file whose records are not objects.
const wholeRecord = "json"

var tooManyKeys = "brings the keys to more than " + figure.Exact(mostColumns) + ", which is the limit; " +
	"read_json with records = false gives each record as one value"

func (s *Source) layOutJSON(f *file, head string, atEnd bool) error {
	at := passSpace(head, len(head)-len(strings.TrimPrefix(head, byteOrderMark)))
	opens := at < len(head) && head[at] == '['
	if s.InArray.Value && !opens && at < len(head) {
		return faultAt(at, "does not begin an array, as format = 'array' says")
	}
	f.inArray = s.InArray.Or(opens) && opens
	first := at
	if f.inArray {
		first = passSpace(head, at+1)
	}
	if f.inArray && first < len(head) && head[first] == ']' && passSpace(head, first+1) == len(head) {
		f.inArray, first = false, len(head) // It has no records.
	}
	switch {
	case first == len(head) && !atEnd:
		return errShortHead
	case first == len(head) && f.inArray:
		return faultAt(at, unclosedArray)
	}
	f.start, f.unpack = int64(first), s.Unpack.Or(first == len(head) || head[first] == '{' || head[first] == 'n')
	return nil
}

const unclosedArray = "is the last, but the array of records is not closed; the file is cut short"

// jsonParser splits a sequence of JSON values, or the elements of an array. A value may span lines.
type jsonParser struct {
	*file
	options   *Options
	batchRows int
	surveyed  bool
	wanted    func(key string) bool

	text   string
	starts []int32
	// keys are in the order of their appearance. Before stands for the start of an object.
	keys    []*key
	byName  map[string]*key
	before  key
	records int64
	// filled are the keys that have cells.
	filled []*key
	left   leftOut
}

// key is a key of the records.
type key struct {
	name string
	// spelled is how it was last written, up to its value, and next the key that then followed. Records mostly
	// repeat both, so one comparison stands for parsing a key and looking it up.
	spelled string
	next    *key
	wanted  bool
	// record is the last that had it.
	record int64
	cells  []cell
	buffer cellBuffer
}

// cell is where a row's value lies in the text.
type cell struct{ row, start, end int32 }

func newJSONParser(f *file, o *Options, batchRows int, surveyed bool, wanted func(string) bool) *jsonParser {
	return &jsonParser{
		file: f, options: o, batchRows: batchRows, surveyed: surveyed, wanted: wanted, byName: map[string]*key{},
	}
}

// column gives the number by which cells knows a key.
func (p *jsonParser) column(name string) int {
	p.key(name)
	for i := len(p.keys) - 1; ; i-- {
		if p.keys[i].name == name {
			return i
		}
	}
}

func (p *jsonParser) key(name string) *key {
	k := p.byName[name]
	if k == nil {
		k = &key{name: strings.Clone(name), wanted: p.wanted(name)}
		p.byName[k.name], p.keys = k, append(p.keys, k)
	}
	return k
}

func (p *jsonParser) split(text string, last int, atEnd bool) (rows, next int, err error) {
	p.text, p.starts = text, p.starts[:0]
	for _, k := range p.filled {
		k.cells = k.cells[:0]
	}
	p.filled = p.filled[:0]
	for rows < p.batchRows && next <= last && next < len(text) {
		known := len(p.keys)
		end, err := p.record(next, int32(rows))
		if err == nil && end >= 0 {
			end, err = p.passSeparator(end, atEnd)
		}
		if err == nil && end < 0 && (^end < len(text) || atEnd) {
			err = p.notJSON(next, ^end)
		}
		isRow := err == nil && end >= 0
		if !isRow {
			p.drop(int32(rows), known)
		}
		if err != nil && p.options.IgnoreErrors && !p.inArray {
			if end, err = passSpace(text, next+lineLength(text[next:])), nil; end == len(text) && !atEnd {
				break
			}
			p.left.malformed++
		}
		if err != nil || end < 0 {
			return rows, next, err
		}
		if isRow {
			p.starts, rows = append(p.starts, int32(next)), rows+1
		}
		next = end
	}
	return rows, next, nil
}

// drop takes back what a record that is not whole has added.
func (p *jsonParser) drop(row int32, knownKeys int) {
	for _, k := range p.filled {
		if n := len(k.cells); n > 0 && k.cells[n-1].row == row {
			k.cells = k.cells[:n-1]
		}
	}
	if len(p.keys) == knownKeys {
		return
	}
	for _, k := range p.keys[knownKeys:] {
		delete(p.byName, k.name)
	}
	p.keys, p.before.next = p.keys[:knownKeys], nil
	for _, k := range p.keys {
		k.next = nil
	}
}

func (p *jsonParser) notJSON(start, at int) error {
	const shown = 24
	advice := "; read_json with ignore_errors = true leaves such lines out"
	if p.inArray {
		advice = ""
	}
	if at == len(p.text) {
		return faultAt(start, "begins a JSON value that does not end; the file is cut short%s", advice)
	}
	rest := p.text[at:min(at+shown, len(p.text))]
	rest = strings.ToValidUTF8(strings.TrimRight(rest[:lineLength(rest)], "\r\n"), "")
	switch {
	case strings.Count(p.text[start:at], "[")+strings.Count(p.text[start:at], "{") >= mostJSONDepth &&
		strings.IndexByte("[{", p.text[at]) >= 0:
		return faultAt(at, "is not valid JSON, or is nested more than %d deep, which is the limit", mostJSONDepth)
	case rest == "":
		return faultAt(at, "is not valid JSON: it ends inside a string%s", advice)
	case p.text[at-min(at, 1)] == '\n' && strings.Count(p.text[start:at], "\n") == 1:
		return faultAt(start, "is not valid JSON: its value does not end%s", advice)
	}
	return faultAt(at, "is not valid JSON at %s%s", types.TextValue(rest).Brief(), advice)
}

// passSeparator goes from the end of a record to the start of the next.
func (p *jsonParser) passSeparator(end int, atEnd bool) (int, error) {
	text := p.text
	at := passSpace(text, end)
	isClosed := false
	if p.inArray && at < len(text) {
		if isClosed = text[at] == ']'; !isClosed && text[at] != ',' {
			return ^at, nil
		}
		at = passSpace(text, at+1)
	}
	switch {
	case at == len(text) && !atEnd:
		return ^at, nil
	case isClosed && at < len(text):
		return 0, faultAt(at, "goes on after the array of records; if each line is an array, "+
			"use read_json with format = 'newline_delimited'")
	case p.inArray && !isClosed && at == len(text) && !p.surveyed:
		return 0, faultAt(end, unclosedArray)
	case at == end && at < len(text) && text[end-1] != '}' && text[end-1] != ']':
		return ^at, nil
	}
	return at, nil
}

// record parses the value at an offset, as the pass functions do. Among objects, null is a row of NULLs.
func (p *jsonParser) record(start int, row int32) (end int, err error) {
	if p.unpack && p.text[start] == '{' {
		return p.members(start, row)
	}
	switch end = passValue(p.text, start, 0); {
	case end < 0:
	case !p.unpack:
		p.addCell(p.key(wholeRecord), cell{row, int32(start), int32(end)})
	case p.text[start] != 'n':
		err = faultAt(start, "is not a JSON object, as the first record is; "+
			"read_json with records = false gives each record as one value")
	}
	return end, err
}

func (p *jsonParser) addCell(k *key, c cell) {
	if !k.wanted {
		return
	}
	if len(k.cells) == 0 {
		p.filled = append(p.filled, k)
	}
	k.cells = append(k.cells, c)
}

func (p *jsonParser) members(start int, row int32) (int, error) {
	text, previous := p.text, &p.before
	at := passSpace(text, start+1)
	if at < len(text) && text[at] == '}' {
		return at + 1, nil
	}
	for p.records++; ; {
		k := previous.next
		if k != nil && strings.HasPrefix(text[at:], k.spelled) {
			at = passSpace(text, at+len(k.spelled))
		} else {
			end := passKey(text, at)
			if end < 0 {
				return end, nil
			}
			if k = p.key(unescape(text[at:passString(text, at)])); k.spelled != text[at:end] {
				k.spelled = strings.Clone(text[at:end])
			}
			if previous.next, at = k, end; len(p.keys) > mostColumns {
				return 0, &fault{int64(start), tooManyKeys}
			}
		}
		if k.record == p.records {
			return 0, faultAt(at, "has the key %q twice in one record; "+
				"read_json with records = false gives each record as one value", k.name)
		}
		var end int
		switch {
		case at < len(text) && text[at] == '"':
			end = passString(text, at)
		case at < len(text) && types.IsDigit(text[at]):
			end = passNumber(text, at)
		default:
			end = passValue(text, at, 1)
		}
		if end < 0 {
			return end, nil
		}
		if k.record, previous = p.records, k; k.wanted {
			p.addCell(k, cell{row, int32(at), int32(end)})
		}
		switch at = passSpace(text, end); {
		case at < len(text) && text[at] == ',':
			at = passSpace(text, at+1)
		case at < len(text) && text[at] == '}':
			return at + 1, nil
		default:
			return ^at, nil
		}
	}
}

// cells gives values as JSON.
func (p *jsonParser) cells(column int, rows []int32) ([]string, []int32) {
	return p.cellsOf(p.keys[column], rows)
}

func (p *jsonParser) cellsOf(k *key, rows []int32) ([]string, []int32) {
	cells, out := k.cells, &k.buffer
	out.reset(len(rows))
	for i, row := range rows {
		for len(cells) > 0 && cells[0].row < row {
			cells = cells[1:]
		}
		if len(cells) > 0 && cells[0].row == row && p.text[cells[0].start] != 'n' {
			out.values[i] = p.text[cells[0].start:cells[0].end]
		} else {
			out.values[i], out.nulls = "", append(out.nulls, int32(i))
		}
	}
	return out.values, out.nulls
}

func (p *jsonParser) startOf(row int) int { return int(p.starts[row]) }

// guess takes the first line, or in an array the first object after a comma, from which a few records parse.
// An array inside a record fails that where it ends.
func (p *jsonParser) guess(text string) (int, bool) {
	const mostTries, rowsTried = 1024, 64
	strict := *p.options
	strict.IgnoreErrors = false
	separator, offset := byte('\n'), 0
	if p.inArray {
		separator = ','
	}
	trial := newJSONParser(p.file, &strict, rowsTried, false, func(string) bool { return false })
	for range mostTries {
		found := strings.IndexByte(text[offset:], separator)
		if found < 0 {
			break
		}
		if offset = passSpace(text, offset+found+1); offset == len(text) || p.unpack && text[offset] != '{' {
			continue
		}
		if rows, _, err := trial.split(text[offset:], len(text), false); rows > 0 && err == nil {
			return offset, true
		}
	}
	return 0, false
}

func (p *jsonParser) observe(found *tally, rows int, offset int64) {
	found.left.add(p.left)
	p.left = leftOut{}
	for _, k := range p.keys[len(found.root.fields):] {
		found.column(k.name, k.name)
	}
	for _, k := range p.filled {
		if len(k.cells) == 0 {
			continue
		}
		column := found.root.byKey[k.name]
		if found.extract != nil { // The query names its columns, so they are few.
			values, nulls := p.cellsOf(k, vector.AllRows(rows))
			found.cells = append(found.cells, cellsOf{k.name, values, nulls})
			column.distinct.add(values)
		}
		for _, c := range k.cells {
			place := example{file: p.file, offset: offset + int64(p.starts[c.row])}
			column.addJSON(p.text, int(c.start), p.options, &place, 0)
		}
		k.cells = k.cells[:0] // A key whose only cell was dropped is in the list again.
	}
}
