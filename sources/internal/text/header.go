package text

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
)

// classOf tells a name from a value. A code such as 01234 counts as a number here.
func (o *Options) classOf(cell string) class {
	var e evidence
	c, _ := e.add(cell, o)
	if c == code {
		return number
	}
	return c
}

func (o *Options) countTyped(r row) (n int) {
	for _, cell := range r.cells {
		n += types.BoolToInt(o.classOf(cell).isTyped())
	}
	return n
}

// usualClass is the class of most of a column's values, or word.
func (o *Options) usualClass(rows []row, column int) class {
	var counts [classes]int
	for _, r := range rows {
		if column < len(r.cells) {
			counts[o.classOf(r.cells[column])]++
		}
	}
	counts[blank] = 0
	if most := slices.Max(counts[:]); most > counts[word] {
		return class(slices.Index(counts[:], most))
	}
	return word
}

// standsOut reports whether the first row has a name, or a date, above a column of something else that is typed.
func (o *Options) standsOut(rows []row) bool {
	for i, cell := range rows[0].cells {
		own, usual := o.classOf(cell), o.usualClass(rows[1:], i)
		if own != blank && usual != word && own != usual && !isMissingMark(cell) {
			return true
		}
	}
	return false
}

func isMissingMark(cell string) bool {
	marks := []string{"NA", "N/A", "#N/A", "NULL", "NONE", `\N`, "-", "--", "?", "."}
	return slices.Contains(marks, strings.ToUpper(cell))
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		n += types.BoolToInt(!isBlank(cell))
	}
	return n
}

// isProse reports a row that is one text, or that only the commas of a sentence divide.
func (r row) isProse() bool {
	return !isBlank(r.cells[0]) &&
		!slices.ContainsFunc(r.cells[1:], func(cell string) bool { return cell != "" && cell[0] != ' ' })
}

// hasYears reports a row such as country,2022,2023: all of its numbers are years, which rise or fall evenly.
func (o *Options) hasYears(r row) bool {
	var years []int
	for _, cell := range r.cells {
		if !o.classOf(cell).isTyped() {
			continue
		}
		year, _ := strconv.Atoi(strings.TrimSpace(cell)) // What is no integer is no year.
		if n := len(years); year < 1800 || year > 2200 || n > 1 && year-years[n-1] != years[1]-years[0] {
			return false
		}
		years = append(years, year)
	}
	return len(years) > 1 && years[0] != years[1]
}

// countTitles counts the rows above the header. Leaving out a row of data would be worse than an error, so a row
// is taken for the header only if it has nothing but names, the rows below it agree with it, and the rows above it
// are plainly of another kind.
func (o *Options) countTitles(rows []row) (titles int) {
	const mostTitles = 40
	fullest, widest, allProse, allSentences := 0, 0, true, true
	for i := 1; i < min(len(rows), mostTitles); i++ {
		above, r, rest := rows[i-1], rows[i], rows[i:]
		fullest, allProse = max(fullest, above.filled()), allProse && above.isProse()
		widest, allSentences = max(widest, len(above.cells)), allSentences && strings.ContainsAny(above.cells[0], " #")
		isNames := (o.countTyped(r) == 0 || o.hasYears(r)) && 2*r.filled() > len(r.cells)
		if !isNames || 2*agreeing(rest) <= len(rest) {
			continue
		}
		isApart := r.afterEmpty && (len(rest) == 1 || !rest[1].afterEmpty)
		isFuller := r.filled() > fullest
		switch {
		case isApart && isFuller,
			isApart && allProse && titles == 0 && o.standsOut(rest),
			fullest == 1 && allProse && len(above.cells) > 2 && r.filled() == len(above.cells),
			allProse && allSentences && widest < len(r.cells) && !r.isProse() && titles == 0,
			isFuller && !isBlank(rows[0].cells[0]) && (allProse || 2*fullest <= r.filled()) && o.standsOut(rest):
			titles = i
		}
	}
	return titles
}

// valueForms match text that nobody names a column by: an e-mail address, a URL, a UUID or a hash, an IP address or a
// version, a phone number, an amount and a date.
var valueForms = []func() *regexp.Regexp{
	onFirstUse(`^[^@\s]+@[^@\s]+\.\pL+$`), onFirstUse(`^[a-z][a-z0-9]*://\S+$`),
	onFirstUse(`^(?i)[0-9a-f]{8}[-0-9a-f]{16,}$`), onFirstUse(`^v?\d+(\.\d+){2,}$`),
	onFirstUse(`^[+(]?\d+([-) ]+\d+){2,}$`), formattedAmount, formattedDate,
}

// sharesForm reports whether a cell of the first row has a form of values, as most of those below it do.
// Rates and percentiles do name columns, so 5% is no such form.
func sharesForm(rows []row, column int) bool {
	cell := trim(rows[0].cells[column])
	if !strings.ContainsAny(cell, "@:0123456789") { // Most names need no pattern compiled.
		return false
	}
	return slices.ContainsFunc(valueForms, func(form func() *regexp.Regexp) bool {
		hasForm := func(cell string) bool { return !strings.HasSuffix(cell, "%") && form().MatchString(cell) }
		if !hasForm(cell) {
			return false
		}
		lead := 0
		for _, r := range rows[1:] {
			if column < len(r.cells) && !isBlank(r.cells[column]) {
				lead += 2*types.BoolToInt(hasForm(trim(r.cells[column]))) - 1
			}
		}
		return lead > 0
	})
}

// hasHeader takes the first row for names, unless it has a number, a date or a form of values where the rows below
// have them too.
func (o *Options) hasHeader(rows []row) bool {
	if o.hasYears(rows[0]) || o.standsOut(rows) {
		return true
	}
	for i, cell := range rows[0].cells {
		own := o.classOf(cell)
		if own.isTyped() && (len(rows) == 1 || own == o.usualClass(rows[1:], i)) || own == word && sharesForm(rows, i) {
			return false
		}
	}
	return true
}

const mayBeTitle = "has one name in its first line; if that is a title, use read_csv with skip = 1"

// nameColumns fills in a layout, and gives the offset in head of the first row of data.
func (s *Source) nameColumns(l *layout, m *sample, head string) (start int, err error) {
	first, data := m.rows[0], m.rows
	if len(first.cells) > mostColumns {
		return 0, faultAt(first.start, "has more than %s fields, which is the limit", figure.Exact(mostColumns))
	}
	if m.titles > 0 {
		l.doubts = append(l.doubts, "has a title above its header, which is left out; "+
			"in read_csv, skip says how many lines to leave out")
	}
	names := make([]string, len(first.cells))
	start = first.start
	if s.Header.Or(s.hasHeader(m.rows) && (s.Names == nil || s.isHeaderBesideNames(m.rows))) {
		l.header, data = strings.Clone(head[first.start:first.end]), data[1:]
		start = first.end + lineLength(head[first.end:])
		for i, cell := range first.cells {
			names[i] = strings.Clone(strings.TrimSpace(cell))
		}
	} else if !s.Header.Given && s.Names == nil {
		l.doubts = append(l.doubts, "seems to have no header, so its columns are column0 and so on; "+
			"in read_csv, header = true or false says which it is")
	}
	for _, r := range data {
		if s.NullPadding && len(r.cells) > len(names) {
			names = slices.Concat(names, make([]string, len(r.cells)-len(names)))
		}
	}
	names, l.trailing = cutTrailing(names, data, len(s.Names))
	if s.OnlyNamed && len(s.Names) != len(names) && !s.NullPadding || len(s.Names) > len(names) && !s.NullPadding {
		return 0, faultAt(first.start, "has %s, but read_csv names %s",
			figure.Plural(len(names), "field"), figure.Plural(len(s.Names), "column"))
	}
	names = append(slices.Clone(s.Names), names[min(len(s.Names), len(names)):]...)
	for i, name := range names {
		if s.NormalizeNames {
			names[i] = normalize(name)
		}
	}
	if l.header != "" && len(names) > 1 && first.filled() == 1 && first.isProse() && s.Names == nil && !s.Skip.Given {
		l.doubts = append(l.doubts, mayBeTitle)
	} else if doubt := s.doubtHeader(m.rows); doubt != "" && l.doubts == nil {
		l.doubts = append(l.doubts, doubt)
	}
	l.names, l.habits = uniqueNames(names), s.habitsOf(data, len(names), l.delimiter)
	return start, nil
}

// isHeaderBesideNames is for a file whose columns the query names. Such a file often has no header, so a first row
// of text is data, unless it stands out or has one of those names.
func (o *Options) isHeaderBesideNames(rows []row) bool {
	return o.standsOut(rows) || slices.ContainsFunc(rows[0].cells, func(cell string) bool {
		return slices.ContainsFunc(o.Names, func(name string) bool { return strings.EqualFold(name, cell) })
	})
}

// cutTrailing drops the last columns that have neither a name nor a value, but keeps some. It reports whether rows
// end in a delimiter by habit. A single row that does has more likely a delimiter in a value.
func cutTrailing(names []string, data []row, keep int) (_ []string, trailing bool) {
	for len(names) > max(keep, 1) && names[len(names)-1] == "" {
		last := len(names) - 1
		if slices.ContainsFunc(data, func(r row) bool { return last < len(r.cells) && !isBlank(r.cells[last]) }) {
			break
		}
		names, trailing = names[:last], true
	}
	longer := 0
	for _, r := range data {
		longer += types.BoolToInt(len(r.cells) > len(names))
	}
	return names, trailing || 2*longer > len(data)
}

// uniqueNames names columns as DuckDB does: column3 for one without a name, and a_1 for a second a or A.
func uniqueNames(names []string) []string {
	width := len(strconv.Itoa(len(names) - 1))
	return types.UniqueNames(names, func(i int) string { return fmt.Sprintf("column%0*d", width, i) })
}

// normalize makes a name that needs no quotes: "Größe (m)" becomes groe_m.
func normalize(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (r == '_' || unicode.IsSpace(r) || isLetterOrDigit(byte(r))) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(name))
	if plain = strings.Join(strings.Fields(plain), "_"); plain != "" && types.IsDigit(plain[0]) {
		return "_" + plain
	}
	return plain
}

func isLetterOrDigit(c byte) bool { return types.IsDigit(c) || c|0x20-'a' < 26 }

// habitsOf looks at all columns of a file's first rows, so that it does not depend on which of them a query uses.
func (o *Options) habitsOf(data []row, width int, delimiter byte) habits {
	h := habits{semicolons: delimiter == ';', commas: delimiter == ','}
	for column := range width {
		var e evidence
		for _, r := range data {
			if column < len(r.cells) {
				c, _ := e.add(r.cells[column], o)
				p, _ := cutDate(r.cells[column])
				h.likelyComma = h.likelyComma || c == moment && p.separator == '.' && len(p.first) <= 2
			}
		}
		if e.counts[word] > 0 || e.counts[code] > 0 {
			continue
		}
		h.decimalPoint = h.decimalPoint || e.has(hasPoint) && e.has(notComma) && !e.has(notPoint)
		if e.has(hasComma) && e.has(notPoint) && !e.has(notComma) {
			h.likelyComma, h.decimalComma = true, h.decimalComma || !h.commas || e.has(sureGroups)
		}
	}
	return h
}
