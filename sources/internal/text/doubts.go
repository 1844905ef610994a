package text

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
)

// This file warns of what is read as it is written, although the user probably means something else. No value changes.

const (
	amountDigits = `\d[\d.,'’\pZ]*`
	currency     = `(\p{Sc}|R\$|(USD|EUR|GBP|CHF)\pZ)`
	monthName    = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
)

// onFirstUse spares the program's start the compiling of a pattern.
func onFirstUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// formattedAmount matches $1,234.50, 12,50 €, 5%, (5.00), 5,00- and 1,23,456.
	formattedAmount = onFirstUse(`^(` +
		`[-+−(]?` + currency + `[-(\pZ]*` + amountDigits + `\)?|` +
		`[-+−]?` + amountDigits + `(\p{Sc}|%|USD|EUR|GBP|CHF|kr|zł|Kč)|` +
		`\(\d[\d.,]*[.,]\d+\)|\d[\d.,]*[.,]\d+-|-?\d\d?(,\d\d)+,\d{3}(\.\d+)?)$`)
	// formattedDate matches 31-Jan-24, Jan 31, 2024, 31. 1. 2024, 2024. 01. 31. and 31/Jan/2024:08:30:00.
	formattedDate = onFirstUse(`^(` +
		`\d\d?[-/ ]` + monthName + `[-/ ]\d\d(\d\d)?|` + monthName + ` \d\d?, \d{4}|` +
		`\d\d?\. \d\d?\. \d{4}|\d{4}\. \d\d?\. \d\d?\.)(,?[ :]\d\d?:\d\d.{0,16})?$`)
)

// doubtSpelling warns of a CSV column that is TEXT for the way that it shows amounts or dates, since max and
// ORDER BY then put $99 above $100. It goes by the first such value.
func (t *typist) doubtSpelling(name string, s *shape) {
	if t.Options.Format != CSV || s.counts[word] == 0 {
		return
	}
	var what, advice string
	switch value := trim(s.first[word].value); {
	case formattedAmount().MatchString(value):
		what, advice = "amounts", "take out the other characters with replace, and cast the rest"
	case formattedDate().MatchString(value):
		what, advice = "dates", "give their pattern to read_csv as dateformat or timestampformat"
	default:
		return
	}
	t.doubt(name, types.Text, func() string {
		return fmt.Sprintf("it has %s such as %s, and so it sorts by spelling; %s", what, t.quote(s, word), advice)
	})
}

// clockPattern gives the pattern of strptime for what follows a date, such as " 8:30:00 PM".
func clockPattern(rest string) string {
	if rest == "" {
		return ""
	}
	after := strings.TrimLeft(rest[1:], "0123456789:.")
	clock, hour, pattern := rest[:len(rest)-len(after)], "%H", ":%M"
	if strings.Count(clock, ":") > 1 {
		pattern += ":%S"
	}
	if strings.Contains(clock, ".") {
		pattern += ".%f"
	}
	for _, part := range clockSuffix().FindAllStringSubmatch(after, 2) {
		if part[2] != "" {
			hour, pattern = "%I", pattern+part[1]+"%p"
		} else {
			pattern += part[1] + "%z"
		}
	}
	return rest[:1] + hour + pattern
}

var clockSuffix = onFirstUse(`( ?)(?:([AaPp][Mm])|[-+][\d:]+)`)

var totalLabel = onFirstUse(`(?i)^((grand )?total(s|e|es| général| general)?|sum|summe|` +
	`gesamt(summe|ergebnis)?|totaal|totalt|summa|suma|razem|итого|合计|合計):?$`)

// beginsWithTotal reports a row of the batch whose first value is a word such as Total.
func (p *csvParser) beginsWithTotal(row int) bool {
	bounds := p.bounds[row*(p.width()+1) : cap(p.bounds)]
	for at := range p.width() {
		if value := strings.Trim(p.text[bounds[at]:max(bounds[at+1]-1, bounds[at])], `" `); value != "" {
			return totalLabel().MatchString(value)
		}
	}
	return false
}

// warnOfTotals tells of the first file that ends as a spreadsheet with a row of totals does.
func (s *Source) warnOfTotals(ctx context.Context, pieces []piece) {
	for i, p := range pieces {
		if p.total > 0 && (i+1 == len(pieces) || pieces[i+1].file != p.file) {
			s.Warn(s.place(ctx, p.file, p.total) + " seems to be a row of totals; it is read like the others, " +
				"so a sum counts it too unless WHERE leaves it out")
			return
		}
	}
}

// doubtHeader says why the first of some rows may not be their header, or gives "".
func (o *Options) doubtHeader(rows []row) string {
	if len(rows) < 2 {
		return ""
	}
	first, second := rows[0], rows[1]
	isNames := o.countTyped(second) == 0 && second.filled() > 1 && !slices.Equal(first.cells, second.cells)
	isFuller := first.filled() == 1 && second.filled() > 2
	standsOut := len(rows) > 3 && 2*second.filled() > len(second.cells) && o.standsOut(rows[1:])
	if isNames && !o.Skip.Given && (isFuller || standsOut) {
		return "may have its header in its second row; if the first is a title, use read_csv with skip = 1"
	}
	if o.Header.Given || o.Names != nil || o.countTyped(first) > 0 || o.standsOut(rows) {
		return ""
	}
	for _, r := range rows[1:] {
		for i, cell := range r.cells[:min(len(r.cells), len(first.cells))] {
			if cell == first.cells[i] && !isBlank(cell) && (len(r.cells) == 1 || !sameNames(r, first)) {
				return fmt.Sprintf("has %s both as a name and as a value; if its first row is data, "+
					"use read_csv with header = false", types.TextValue(cell).Brief())
			}
		}
	}
	return ""
}

func sameNames(a, b row) bool {
	return slices.EqualFunc(a.cells, b.cells, func(a, b string) bool {
		return strings.TrimPrefix(a, byteOrderMark) == b
	})
}
