package function

import (
	"fmt"
	"math"
)

// spanFunc turns a start and count into the characters from one place up to another, counted from 0.
type spanFunc func(c *Call, size func(string) int64, s string, start, count int64) (from, to int64)

// farthestPlace is beyond the end of any text. Positions are clamped to it, so that their sums cannot overflow.
const farthestPlace = math.MaxInt64 / 8

func span(c *Call, _ func(string) int64, _ string, start, count int64) (from, to int64) {
	if count < 0 {
		c.fail(fmt.Errorf("%s has a negative count", c.describe("substring")))
	}
	return start - 1, start - 1 + count
}

func spanFromEitherEnd(_ *Call, size func(string) int64, s string, start, count int64) (from, to int64) {
	if start < 0 {
		start += size(s) + 1
	}
	return start - 1 + min(count, 0), start - 1 + max(count, 0)
}

func substringForms(place spanFunc) []form {
	const toTheEnd = 4 * farthestPlace
	bounds := func(c *Call, size func(string) int64, s string, start int64) (from, to int64) {
		count := int64(toTheEnd)
		if len(c.Args) > 2 {
			count = min(max(c.Args[2].I64[c.row&c.Args[2].mask()], -farthestPlace), farthestPlace)
		}
		from, to = place(c, size, s, min(max(start, -farthestPlace), farthestPlace), count)
		return max(from, 0), max(to, from, 0)
	}
	ofText := each2(func(c *Call, s string, start int64) string {
		from, to := bounds(c, length, s, start)
		s = s[offset(s, from):]
		return s[:offset(s, to-from)]
	})
	ofBlob := each2(func(c *Call, s string, start int64) string {
		from, to := bounds(c, func(s string) int64 { return int64(len(s)) }, s, start)
		return s[min(from, int64(len(s))):min(to, int64(len(s)))]
	})
	failsOnNegativeCount := func(r *request, b *Bound) {
		b.Fallible = len(r.args) == 3 && (r.constants[2] == nil || r.constants[2].I64 < 0 || !r.args[2].IsInteger())
	}
	return []form{
		takes{text, bigint, bigint}.gives(text, ofText).optional(1).with(failsOnNegativeCount),
		takes{blob, bigint, bigint}.gives(blob, ofBlob).optional(1).with(failsOnNegativeCount),
		regexpForm(takes{text, text}, text, "", regexpSubstring),
	}
}

func left(s string, n int64) string {
	if n < 0 {
		n += length(s)
	}
	return s[:offset(s, n)]
}

func right(s string, n int64) string {
	if n < 0 {
		return s[offset(s, -max(n, -farthestPlace)):]
	}
	return s[offset(s, length(s)-n):]
}
