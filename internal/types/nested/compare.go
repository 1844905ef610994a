package nested

import (
	"cmp"
	"strings"
)

const (
	positiveZero = "\x03\x80\x00\x00\x00\x00\x00\x00\x00"
	negativeZero = "\x03\x7f\xff\xff\xff\xff\xff\xff\xff"
	// spanSize is that of an interval's tag and length.
	spanSize = 17
)

// MayHoldNegativeZero is true of each value that holds one, and of few others.
func MayHoldNegativeZero(value string) bool { return strings.Contains(value, negativeZero) }

// Equal reports whether two items of one type are equal.
func Equal(a, b string) bool {
	return a == b || len(a) == len(b) && maySpellTwice(a) && Compare(a, b) == 0
}

func maySpellTwice(item string) bool {
	return item[0] == tagOpen || item[0] == tagFloat || item[0] == tagInterval
}

// Compare orders two items, or two values, of one type. It differs from the order of their bytes only where one value
// has several spellings: -0.0 equals 0.0, and '1 day' equals '24 hours'.
func Compare(a, b string) int {
	for a != "" && b != "" {
		var x, y string
		x, a = cutToken(a)
		y, b = cutToken(b)
		if x != y {
			return strings.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

// cutToken splits off a scalar, or the start or end of a nested item. It gives those of its bytes that order it.
func cutToken(items string) (token, rest string) {
	if items[0] == tagOpen || items[0] == tagEnd {
		return items[:1], items[1:]
	}
	switch token, rest = Cut(items); {
	case token == negativeZero:
		return positiveZero, rest
	case token[0] == tagInterval:
		return token[:spanSize], rest
	}
	return token, rest
}
