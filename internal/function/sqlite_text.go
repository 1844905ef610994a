package function

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

func sqliteTextTopic() topic {
	flipping := func(first byte) []form {
		return []form{takes{text}.gives(text, each1(func(c *Call, s string) string {
			return c.withCaseFlipped(s, first)
		}))}
	}
	return topic{title: "Text", kind: KindScalar,
		intro: "Positions count from 1, in characters of a text and in bytes of a blob.",
		definitions: []definition{
			{
				names: "length", usage: "length(x)", doc: "The number of characters.", example: "length('né')",
				traits: Traits{Indexable: true},
				forms: []form{
					onBlobs(1, takes{blob}.gives(bigint, pure1(byteCount))),
					takes{text}.gives(bigint, each1(func(c *Call, s string) int64 { return length(c.characters(s)) })),
				},
			},
			{
				names: "octet_length", usage: "octet_length(x)", doc: "The number of bytes.",
				example: "octet_length('né')", forms: []form{takes{text}.gives(bigint, pure1(byteCount))},
			},
			{
				names: "lower", usage: "lower(x)", doc: "With ASCII letters in lower case.", example: "lower('ÉTÉ')",
				traits: Traits{Indexable: true},
				forms:  flipping('A'),
			},
			{
				names: "upper", usage: "upper(x)", doc: "With ASCII letters in upper case.", example: "upper('été')",
				traits: Traits{Indexable: true},
				forms:  flipping('a'),
			},
			{
				names: "substr substring", usage: "substr(x, start [, count])", example: "substr('daftui', -2)",
				traits: Traits{Trend: TrendSubstring, Indexable: true},
				doc:    "A part. A negative start counts from the end, and a negative count goes backward.",
				forms: []form{
					onBlobs(1, takes{blob, bigint, bigint}.gives(blob, each1(partOfBlob)).optional(1)),
					takes{text, bigint, bigint}.gives(text, each1(partOfText)).optional(1),
				},
			},
			{
				names: "instr", usage: "instr(x, part)", doc: "The position of the part, or 0.",
				example: "instr('daftui', 'ui')",
				forms: []form{
					onBlobs(2, takes{blob, blob}.gives(bigint, pure2(func(s, part string) int64 {
						return int64(strings.Index(s, part)) + 1
					}))),
					takes{text, text}.gives(bigint, each2(func(c *Call, s, part string) int64 {
						return position(c.validText(s), c.validText(part))
					})),
				},
			},
			{
				names: "trim", usage: "trim(x [, characters])",
				traits:  Traits{Indexable: true},
				doc:     "Without spaces, or those characters, at its ends.",
				example: "trim('--a-', '-')", forms: sqliteTrim(strings.Trim),
			},
			{
				names: "ltrim", usage: "ltrim(x [, characters])", doc: "Trims the start.", example: "ltrim('007', '0')",
				forms: sqliteTrim(strings.TrimLeft),
			},
			{
				names: "rtrim", usage: "rtrim(x [, characters])", doc: "Trims the end.", example: "rtrim('1.50', '0')",
				forms: sqliteTrim(strings.TrimRight),
			},
			{
				names: "replace", usage: "replace(x, old, new)", doc: "With each occurrence replaced.",
				example: "replace('a-b-c', '-', '+')",
				forms:   []form{takes{text, text, text}.gives(text, each(sqliteReplace)).with(takingNulls)},
			},
			{
				names: "concat", usage: "concat(x, ...)", doc: "The values that are not NULL, joined.",
				example: "concat('a', NULL, 1)",
				forms:   []form{takes{text}.gives(text, each(concat)).variadic().with(takingNulls)},
			},
			{
				names: "concat_ws", usage: "concat_ws(separator, x, ...)", doc: "The same, with a separator.",
				example: "concat_ws('-', 'a', NULL, 1)",
				forms:   []form{takes{text, text}.gives(text, each(concatWith)).variadic().with(takingNulls)},
			},
			{
				names: "printf format", usage: "printf(format, x, ...)",
				example: "printf('%,d rows, %.1f%%', 12345, 9.25)",
				doc: "Fills in a constant format. It may have `%d`, `%i`, `%u`, `%x`, `%X`, `%o`, `%f`, `%e`, `%E`, " +
					"`%g`, `%G`, `%s`, `%z`, `%c`, `%q`, `%Q` and `%w`, with flags, a width and a precision. " +
					"NULL counts as zero or as empty text.",
				forms: []form{sqlitePrintf},
			},
			{
				names: "quote", usage: "quote(x)", doc: "The value, or NULL, as a literal.", example: "quote('it''s')",
				traits: Traits{SeesStorageClass: true},
				forms: []form{ofOne(func(arg types.Type) form {
					return takes{arg}.gives(text, each(quoteValue)).with(takingNulls)
				})},
			},
			{
				names: "char", usage: "char(code, ...)",
				doc:     "The characters with these code points. NULL counts as 0.",
				example: "char(72, 105)",
				forms:   []form{takes{bigint}.gives(text, each(fromCodePoints)).variadic().with(takingNulls)},
			},
			{
				names: "unicode", usage: "unicode(x)", doc: "The code point of the first character.",
				example: "unicode('é')", forms: []form{takes{text}.gives(bigint, each1(firstCodePoint))},
			},
			{
				names: "hex", usage: "hex(x)", doc: "The bytes in hexadecimal, and no text for NULL.",
				example: "hex('Hi')",
				forms: []form{takes{blob}.gives(text, each1(func(c *Call, s string) string {
					return c.keep(appendUpperHex(c.buffer(), bytesOf(s)))
				})).with(takingNulls)},
			},
			{
				names: "unhex", usage: "unhex(x)", doc: "The blob that the digits spell, or NULL.",
				example: "CAST(unhex('4869') AS TEXT)",
				forms: []form{takes{text}.gives(blob, each1(func(c *Call, s string) string {
					return unhex(c, beforeNUL(s))
				}))},
			},
		}}
}

func takingNulls(_ *request, b *Bound) { b.Strict = false }

// onBlobs applies a form only if the first count arguments are blobs.
func onBlobs(count int, f form) form {
	return func(r *request) *Bound {
		if len(r.args) < count || slices.ContainsFunc(r.args[:count], func(t types.Type) bool { return t != blob }) {
			return nil
		}
		return f(r)
	}
}

func byteCount(s string) int64 { return int64(len(s)) }

// partBounds gives the part that substr takes, counted from 0.
func (c *Call) partBounds(size func(string) int64, s string) (from, to int64) {
	start, count := at[int64](c, 1), atOr[int64](c, 2, 4*farthestPlace)
	if start < -farthestPlace || start > farthestPlace || count < -farthestPlace {
		c.handOver("substr is given a position far outside any text")
		return 0, 0
	}
	from, to = spanFromEitherEnd(c, size, s, start, min(count, 4*farthestPlace))
	return max(from, 0), max(to, 0)
}

func partOfText(c *Call, s string) string {
	s = c.characters(s)
	from, to := c.partBounds(length, s)
	s = s[offset(s, from):]
	return s[:offset(s, to-from)]
}

func partOfBlob(c *Call, s string) string {
	if s == "" {
		c.null()
	}
	from, to := c.partBounds(byteCount, s)
	return s[min(from, byteCount(s)):min(to, byteCount(s))]
}

func sqliteTrim(trim func(s, set string) string) []form {
	return []form{
		takes{text}.gives(text, pure1(func(s string) string { return trim(s, " ") })),
		takes{text, text}.gives(text, each2(func(c *Call, s, set string) string {
			// The time is the product of the two lengths, unless the set is ASCII.
			if set = c.characters(set); !isASCII(set) && len(c.validText(s))*len(set) > bytesBetweenPolls {
				c.handOver("trim is given a very long text")
				return ""
			}
			return trim(s, set)
		})),
	}
}

// sqliteReplace does not look at the replacement if there is nothing to replace.
func sqliteReplace(c *Call) string {
	s, old := at[string](c, 0), at[string](c, 1)
	isEmpty := old == "" || old[0] == 0
	if c.isNull(0) || c.isNull(1) || c.isNull(2) && !isEmpty {
		c.null()
		return ""
	}
	if isEmpty {
		return s
	}
	return replace(c, s, old, at[string](c, 2))
}

func quoteValue(c *Call) string {
	out := c.buffer()
	switch t := c.Args[0].Type; {
	case c.isNull(0):
		return "NULL"
	case t == text:
		out = append(appendDoubling(append(out, '\''), beforeNUL(at[string](c, 0)), '\''), '\'')
	case t == blob:
		out = append(appendUpperHex(append(out, "X'"...), bytesOf(at[string](c, 0))), '\'')
	default:
		out = c.appendLiteralNumber(out, 0)
	}
	return c.keep(out)
}

// appendLiteralNumber writes an integer or a real so that it can be read back, even if it is infinite.
func (c *Call) appendLiteralNumber(out []byte, arg int) []byte {
	if c.Args[arg].Layout == types.LayoutInt64 {
		return types.AppendInt(out, at[int64](c, arg))
	}
	switch f := at[float64](c, arg); {
	case isFinite(f):
		return AppendSQLiteReal(out, f)
	case f < 0:
		out = append(out, '-')
	}
	return append(out, "9.0e+999"...)
}

func appendDoubling(out []byte, s string, quote byte) []byte {
	for i := range len(s) {
		if out = append(out, s[i]); s[i] == quote {
			out = append(out, quote)
		}
	}
	return out
}

func fromCodePoints(c *Call) string {
	out := c.buffer()
	for i := range c.Args {
		code := at[int64](c, i)
		if code < 0 || code > utf8.MaxRune {
			code = utf8.RuneError
		}
		if !utf8.ValidRune(rune(code)) {
			c.handOver(invalidText)
		}
		out = utf8.AppendRune(out, rune(code))
	}
	return c.keep(out)
}

func firstCodePoint(c *Call, s string) int64 {
	r, _ := utf8.DecodeRuneInString(c.characters(s))
	if s == "" || s[0] == 0 {
		c.null()
	}
	return int64(r)
}
