package function

import (
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/daftui/daftui/internal/types"
)

// How SQLite reads a number from text: it takes the longest prefix that is one, after any spaces, or else zero.

func isSpace(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' }

func skipSpaces(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

// integerPrefix reads only digits. If they do not fit, it gives the nearest integer that does.
func integerPrefix(s string) (n int64, fits bool) {
	s, negative := types.CutSign(skipSpaces(s))
	var size uint64
	for i := 0; i < len(s) && types.IsDigit(s[i]) && size != math.MaxUint64; i++ {
		if size > math.MaxInt64/10 {
			size = math.MaxUint64
		} else {
			size = size*10 + uint64(s[i]-'0')
		}
	}
	if negative {
		return int64(-min(size, 1<<63)), size <= 1<<63
	}
	return int64(min(size, math.MaxInt64)), size <= math.MaxInt64
}

// numberInText is the number with which a text starts.
type numberInText struct {
	real    float64
	integer int64
	// isInteger means that it has no point or exponent, and fits 64 bits.
	isInteger bool
	// isWhole means that the text has a number, and nothing else but spaces.
	isWhole bool
}

func readNumber(whole string) numberInText {
	// Digits past those that fit 64 bits are dropped.
	const full = (math.MaxUint64 - 9) / 10
	s, negative := types.CutSign(skipSpaces(whole))
	var significand uint64
	i, exponent, digits, plain := 0, 0, 0, true
	for ; i < len(s) && (types.IsDigit(s[i]) || s[i] == '.' && plain); i++ {
		switch {
		case s[i] == '.':
			plain = false
			continue
		case significand < full:
			significand = significand*10 + uint64(s[i]-'0')
			exponent -= types.BoolToInt(!plain)
		default:
			exponent += types.BoolToInt(plain)
		}
		digits++
	}
	if digits == 0 {
		return numberInText{isInteger: true}
	}
	s = s[i:]
	if power, rest, found := cutExponent(s); found {
		exponent, s, plain = exponent+power, rest, false
	}
	s = skipSpaces(s)
	n := numberInText{real: scaleByTen(significand, exponent), isWhole: s == "" || s[0] == 0}
	if negative {
		n.real = -n.real
	}
	if plain && !strings.HasPrefix(s, "\x00") {
		n.integer, n.isInteger = integerPrefix(whole)
	}
	return n
}

func cutExponent(s string) (power int, rest string, found bool) {
	const largest = 10000
	if s == "" || s[0]|0x20 != 'e' {
		return 0, s, false
	}
	rest, negative := types.CutSign(s[1:])
	for ; rest != "" && types.IsDigit(rest[0]); rest, found = rest[1:], true {
		if power < largest {
			power = power*10 + int(rest[0]-'0')
		} else {
			power = largest
		}
	}
	if negative {
		power = -power
	}
	return power, rest, found
}

// scaleByTen is the double nearest to significand × 10^exponent.
func scaleByTen(significand uint64, exponent int) float64 {
	const exactPowers = 22
	switch exact := significand < 1<<53; {
	case exact && 0 <= exponent && exponent <= exactPowers:
		return float64(significand) * math.Pow10(exponent)
	case exact && -exactPowers <= exponent && exponent < 0:
		return float64(significand) / math.Pow10(-exponent)
	}
	var buffer [48]byte
	spelt := strconv.AppendInt(append(strconv.AppendUint(buffer[:0], significand, 10), 'e'), int64(exponent), 10)
	f, _ := strconv.ParseFloat(stringOf(spelt), 64) // Out of range gives infinity.
	return f
}

// realToInteger cuts toward zero, and gives the nearest integer for a real that is out of range.
func realToInteger(f float64) int64 {
	switch {
	case f >= 0x1p63:
		return math.MaxInt64
	case f <= -0x1p63:
		return math.MinInt64
	}
	return int64(f)
}

// stringOf views bytes as text, without a copy.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
