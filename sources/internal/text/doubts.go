package text

import (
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

var (
	versionName = onFirstUse(`(^|\PL)(?i:version)$|\p{Ll}Version$`)
	// releaseName also matches the names of measures, such as price_at_release. Its group is empty for a lone word.
	releaseName = onFirstUse(`(^|\PL)(?i:ver|release)$`)
)

// noteMinor takes the one or two digits after a number's point.
func (e *evidence) noteMinor(digits string) {
	minor := digits[0] - '0'
	if len(digits) == 2 {
		if minor = 10*minor + digits[1] - '0'; minor < 10 {
			minor = noMinor
		}
	}
	e.minors |= 1 << min(minor, noMinor)
}

// noMinor stands for decimals such as .05 and .99, which amounts have and versions seldom do.
const noMinor = 63

// mixesMinors reports one digit after the point beside two, and no cents. A program writes amounts either all with
// two decimals or all without a last zero, so it never mixes .9 with .10.
func (e *evidence) mixesMinors() bool {
	const oneDigit = 1<<10 - 1
	return e.scale == 2 && e.minors>>noMinor == 0 && e.minors&oneDigit != 0
}

// countsMinors reports that .10, .20 or .30 has a neighbour in the count, or that .10 has .1 as its twin.
// Amounts that a person typed seldom do.
func (e *evidence) countsMinors() bool {
	const tens, twinned = 1<<10 | 1<<20 | 1<<30, 1<<1 | 1<<10
	return e.minors&tens&(e.minors<<1|e.minors>>1) != 0 || e.minors&twinned == twinned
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
	numbered := make([]string, len(first.cells))
	for i, cell := range first.cells {
		if strings.ContainsAny(cell, "0123456789") {
			numbered[i] = withoutNumbers(cell)
		}
	}
	for _, r := range rows[1:] {
		for i, cell := range r.cells[:min(len(r.cells), len(first.cells))] {
			isAlike := cell == first.cells[i] || numbered[i] != "" && withoutNumbers(cell) == numbered[i]
			if isBlank(cell) || !isAlike || len(r.cells) > 1 && sameNames(r, first) {
				continue
			}
			what := types.TextValue(cell).Brief() + " both as a name and as a value"
			if cell != first.cells[i] {
				what = fmt.Sprintf("the name %s above values such as %s",
					types.TextValue(first.cells[i]).Brief(), types.TextValue(cell).Brief())
			}
			return "has " + what + "; if its first row is data, use read_csv with header = false"
		}
	}
	return ""
}

var anyNumber = onFirstUse(`\d+([.,]\d+)*`)

// withoutNumbers makes INV-9 and INV-10 alike.
func withoutNumbers(cell string) string { return anyNumber().ReplaceAllLiteralString(cell, "0") }

func sameNames(a, b row) bool {
	return slices.EqualFunc(a.cells, b.cells, func(a, b string) bool {
		return strings.TrimPrefix(a, byteOrderMark) == b
	})
}
