package text

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// class is what a value looks like.
type class uint8

const (
	blank class = iota
	word
	// code is digits that would change as a number, such as 01234.
	code
	number
	moment
	clock
	boolean
	// The rest are JSON's.
	list
	object
	classes
)

func (c class) isTyped() bool { return c >= number }

// signs are what values have shown. Each is set by one value and never taken back, so the signs of a column are
// those of its pieces together, in any order.
type signs uint32

const (
	hasDigits signs = 1 << iota // a number other than NaN or Infinity
	hasPoint
	hasComma
	notPoint // no number if the point is the decimal separator, and commas group thousands
	notComma // no number if it is the other way round
	hasFloat // an exponent, NaN or Infinity
	hasPlus  // a whole number with +
	hasMinus
	hasBareE   // 12E3, which may be a code
	sureGroups // groups of thousands that are no list of three-digit numbers
	pastInt64
	pastFloat64 // digits that a DOUBLE would lose
	longWhole   // a whole number with such digits
	exactWhole  // one that no program would print for a DOUBLE
	lastZero    // decimals such as .10, which a number would shorten

	hasClock
	hasZone
	lacksZone
	hasNanos
	pastNanos // a year that TIMESTAMP_NS cannot hold
	notDayFirst
	notMonthFirst
	orderMatters // a date that is another one with day and month swapped
	shortYear
	patterned // a date that dateformat or timestampformat reads
)

// example is a value and its place.
type example struct {
	value  string
	file   *file
	offset int64
}

// evidence is what a column's values say about its type.
type evidence struct {
	counts [classes]int64
	// first has the first value of each class, once there is any.
	first *[classes]example
	signs signs
	// wholeDigits and scale are the most digits before and after a number's decimal separator.
	wholeDigits, scale int
	// minors has a bit for each number of one or two digits that follows a point, as in a version.
	minors uint64
	// low and high bound the ranged values: plain integers, and dates as days.
	low, high, ranged int64
	bytes             int64
}

func (e *evidence) has(s signs) bool { return e.signs&s != 0 }

func (e *evidence) values() (n int64) {
	for _, count := range e.counts[word:] {
		n += count
	}
	return n
}

// add takes a CSV field. It reports whether that is the first of its class, which the caller may then note.
func (e *evidence) add(value string, o *Options) (c class, isFirst bool) {
	e.bytes += int64(len(value))
	return e.count(e.classify(trim(value), o))
}

func (e *evidence) count(c class) (_ class, isFirst bool) {
	e.counts[c]++
	return c, e.counts[c] == 1
}

func (e *evidence) note(c class, value string, f *file, offset int64) {
	const mostBytes = 200
	if e.first == nil {
		e.first = new([classes]example)
	}
	e.first[c] = example{strings.Clone(strings.ToValidUTF8(value[:min(len(value), mostBytes)], "")), f, offset}
}

func trim(value string) string {
	if value != "" && (value[0] <= ' ' || value[len(value)-1] <= ' ') {
		return strings.TrimSpace(value)
	}
	return value
}

func (e *evidence) classify(value string, o *Options) class {
	switch {
	case value == "":
		return blank
	case o.hasPatterns() && e.addFormatted(value, o):
		return moment
	}
	switch first := value[0]; {
	case types.IsDigit(first):
		if e.addPlainNumber(value, 1) {
			return number
		}
		if c := e.addTemporal(value, o.Format == CSV); c != word {
			return c
		}
	case first == '-':
		if e.addPlainNumber(value[1:], -1) {
			e.signs |= hasMinus
			return number
		}
	case first == '+' || first == '.' || first == ',' || first == minusSign[0]:
	case len(value) > len("infinity") || len(value) < len("nan"):
		return word
	case first|0x20 == 't' && strings.EqualFold(value, "true"), first|0x20 == 'f' && strings.EqualFold(value, "false"):
		return boolean
	case first|0x20 != 'n' && first|0x20 != 'i':
		return word
	}
	return e.addNumber(o.withoutGroups(value))
}

func (e *evidence) addToRange(v int64) {
	if e.ranged++; e.ranged == 1 {
		e.low, e.high = v, v
	}
	e.low, e.high = min(e.low, v), max(e.high, v)
}

func (e *evidence) merge(other *evidence) {
	for c, count := range other.counts {
		if e.counts[c] == 0 && count > 0 && other.first != nil {
			e.note(class(c), other.first[c].value, other.first[c].file, other.first[c].offset)
		}
		e.counts[c] += count
	}
	if other.ranged > 0 {
		e.addToRange(other.low)
		e.addToRange(other.high)
	}
	e.signs, e.minors, e.bytes = e.signs|other.signs, e.minors|other.minors, e.bytes+other.bytes
	e.wholeDigits, e.scale = max(e.wholeDigits, other.wholeDigits), max(e.scale, other.scale)
}

// commonest is the class of the most values, and odd that of the next most, or blank if there is only one.
func (e *evidence) commonest() (usual, odd class) {
	count := func(c class) int64 { return e.counts[c] * int64(types.BoolToInt(c != blank)) }
	for c := word; c < classes; c++ {
		if count(c) > 0 && count(c) >= count(usual) {
			usual, odd = c, usual
		} else if count(c) > count(odd) {
			odd = c
		}
	}
	return usual, odd
}
