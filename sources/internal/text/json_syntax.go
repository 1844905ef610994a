package text

import (
	"math/bits"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/types"
)

// mostJSONDepth is how deep arrays and objects may lie inside each other.
const mostJSONDepth = 1000

// Each pass function takes the offset at which something begins, and gives the one after it. Where the text is not
// JSON, it gives the complement of the offset at which that shows, which is negative. If that offset is the text's
// length, the text may only be cut short.

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func passSpace(text string, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}

func passString(text string, at int) int {
	for at++; at < len(text); {
		if at+8 <= len(text) {
			// The lowest high bit is that of the first quote, backslash or control character.
			word := wordAt(text, at)
			quotes, slashes := word^lowBits*'"', word^lowBits*'\\'
			found := ((quotes - lowBits) | (slashes - lowBits) | (word - lowBits*' ')) &^ word & highBits
			if at += bits.TrailingZeros64(found) / 8; found == 0 {
				continue
			}
		}
		switch c := text[at]; {
		case c == '"':
			return at + 1
		case c == '\\':
			if at = passEscape(text, at); at < 0 {
				return at
			}
		case c < ' ':
			return ^at
		default:
			at++
		}
	}
	return ^len(text)
}

func passEscape(text string, at int) int {
	switch at++; {
	case at == len(text):
		return ^at
	case strings.IndexByte(`"\/bfnrt`, text[at]) >= 0:
		return at + 1
	case text[at] != 'u':
		return ^at
	}
	for range 4 {
		if at++; at == len(text) || !types.IsDigit(text[at]) && text[at]|0x20-'a' > 5 {
			return ^at
		}
	}
	return at + 1
}

func passDigits(text string, at int) int {
	start := at
	for at < len(text) && types.IsDigit(text[at]) {
		at++
	}
	if at == start {
		return ^at
	}
	return at
}

func passNumber(text string, at int) int {
	if text[at] == '-' {
		if at++; at < len(text) && text[at] == 'I' {
			return passWord(text, at, "Infinity")
		}
	}
	if at < len(text) && text[at] == '0' {
		at++
	} else if at = passDigits(text, at); at < 0 {
		return at
	}
	if at < len(text) && text[at] == '.' {
		at = passDigits(text, at+1)
	}
	if at >= 0 && at < len(text) && text[at]|0x20 == 'e' {
		if at++; at < len(text) && (text[at] == '+' || text[at] == '-') {
			at++
		}
		at = passDigits(text, at)
	}
	return at
}

func passWord(text string, at int, word string) int {
	for i := range len(word) {
		if at+i == len(text) || text[at+i] != word[i] {
			return ^(at + i)
		}
	}
	return at + len(word)
}

// passValue takes NaN and Infinity too, which Python writes.
func passValue(text string, at, depth int) int {
	if at == len(text) {
		return ^at
	}
	switch text[at] {
	case '"':
		return passString(text, at)
	case '{', '[':
		return passItems(text, at, depth)
	case 't':
		return passWord(text, at, "true")
	case 'f':
		return passWord(text, at, "false")
	case 'n':
		return passWord(text, at, "null")
	case 'N':
		return passWord(text, at, "NaN")
	case 'I':
		return passWord(text, at, "Infinity")
	}
	return passNumber(text, at)
}

// passKey passes a key, its colon, and the space after that.
func passKey(text string, at int) int {
	if at == len(text) || text[at] != '"' {
		return ^at
	}
	if at = passString(text, at); at < 0 {
		return at
	}
	if at = passSpace(text, at); at == len(text) || text[at] != ':' {
		return ^at
	}
	return passSpace(text, at+1)
}

func passItems(text string, at, depth int) int {
	if depth == mostJSONDepth {
		return ^at
	}
	closing := text[at] + '}' - '{'
	if at = passSpace(text, at+1); at < len(text) && text[at] == closing {
		return at + 1
	}
	for {
		if closing == '}' {
			at = passKey(text, at)
		}
		if at >= 0 {
			at = passValue(text, at, depth+1)
		}
		if at < 0 {
			return at
		}
		switch at = passSpace(text, at); {
		case at < len(text) && text[at] == closing:
			return at + 1
		case at == len(text) || text[at] != ',':
			return ^at
		}
		at = passSpace(text, at+1)
	}
}

// nextItem passes space and a comma, in an array or an object that has been checked.
func nextItem(text string, at int) int {
	for text[at] <= ' ' || text[at] == ',' {
		at++
	}
	return at
}

// memberAt reads a key that has been checked, and gives the offset of its value.
func memberAt(text string, start int) (key string, value int) {
	end := start + 1
	for text[end] != '"' && text[end] != '\\' {
		end++
	}
	if key, end = text[start+1:end], end+1; text[end-1] != '"' {
		end = passString(text, start)
		key = unescape(text[start:end])
	}
	for text[end] <= ' ' || text[end] == ':' {
		end++
	}
	return key, end
}

// unescape gives the text of a string that has been checked.
func unescape(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return gjson.Parse(quoted).Str
}
