package function

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

func textTopic() topic {
	one, two, three, counted := takes{text}, takes{text, text}, takes{text, text, text}, takes{text, bigint}
	size := func(s string) int64 { return int64(len(s)) }
	return topic{title: "Text", kind: KindScalar, lenient: true,
		intro: "Positions count characters, from 1. As in SQLite, these functions take a date or a timestamp as " +
			"its text. They also take an integer as their first argument.",
		definitions: []definition{
			{
				names:   "||",
				usage:   "x || y",
				doc:     "Joins two texts, or a text and any value. NULL if either is.",
				example: "'Q' || 17",
				forms:   []form{joinForm},
			},
			{
				names:   "concat",
				usage:   "concat(x, ...)",
				doc:     "Joins values as text, and skips NULLs.",
				example: "concat('a', NULL, 1)",
				forms:   []form{anyValues(0, each(concat))},
			},
			{
				names:   "concat_ws",
				usage:   "concat_ws(separator, x, ...)",
				doc:     "Joins values with a separator, and skips NULLs.",
				example: "concat_ws('-', 'a', NULL, 1)",
				forms:   []form{anyValues(1, each(concatWith))},
			},
			{
				names:   "length char_length character_length len",
				usage:   "length(text); length(blob)",
				doc:     "The number of characters, or of a blob's bytes.",
				example: "length('été')",
				forms: []form{
					one.gives(integer, pure1(length)), takes{blob}.gives(integer, pure1(size)),
				},
			},
			{
				names:   "octet_length strlen",
				usage:   "octet_length(text)",
				doc:     "The number of bytes.",
				example: "octet_length('été')",
				forms: []form{
					one.gives(integer, pure1(size)), takes{blob}.gives(integer, pure1(size)),
				},
			},
			{
				names:   "bit_length",
				usage:   "bit_length(text)",
				doc:     "The number of bits.",
				example: "bit_length('ab')",
				forms:   []form{one.gives(bigint, pure1(func(s string) int64 { return 8 * size(s) }))},
			},
			{
				names:   "lower lcase",
				traits:  Traits{LowersCase: true, Indexable: true},
				usage:   "lower(text)",
				doc:     "In lower case.",
				example: "lower('ÉTÉ')",
				forms:   []form{one.gives(text, each1(lower))},
			},
			{
				names:   "upper ucase",
				usage:   "upper(text)",
				doc:     "In upper case.",
				example: "upper('été')",
				forms:   []form{one.gives(text, each1(upper))},
			},
			{
				names:   "initcap",
				usage:   "initcap(text)",
				doc:     "Each word with a capital, and the rest in lower case.",
				example: "initcap('new YORK')",
				forms:   []form{one.gives(text, each1(initcap))},
			},
			{
				names:  "substring",
				traits: Traits{Trend: TrendSubstring},
				usage: "substring(text FROM start [FOR count]); substring(text, start [, count]); " +
					"substring(text FROM pattern)",
				doc: "The characters from start on; positions before 1 count, but hold nothing. " +
					"With a regular expression, its first group, or its match if it has no group.",
				example: "substring('daftui' FROM 2 FOR 3)",
				forms:   substringForms(span),
			},
			{
				names:   "substr",
				traits:  Traits{Trend: TrendSubstring},
				usage:   "substr(text, start [, count])",
				example: "substr('daftui', -2)",
				forms:   substringForms(spanFromEitherEnd),
				doc: "Like `substring`, but as in SQLite and DuckDB a negative start counts from the end, and a " +
					"negative count goes backward.",
			},
			{
				names:   "left",
				traits:  Traits{Trend: TrendLeft},
				usage:   "left(text, n)",
				doc:     "The first n characters, or all but the last -n.",
				example: "left('daftui', 4)",
				forms:   []form{counted.gives(text, pure2(left))},
			},
			{
				names:   "right",
				usage:   "right(text, n)",
				doc:     "The last n characters, or all but the first -n.",
				example: "right('daftui', 2)",
				forms:   []form{counted.gives(text, pure2(right))},
			},
			{
				names:   "strpos position instr",
				usage:   "strpos(text, part); position(part IN text)",
				doc:     "Where the part first starts, or 0.",
				example: "instr('daftui', 'ui')",
				forms:   []form{two.gives(integer, pure2(position))},
			},
			{
				names:   "contains",
				usage:   "contains(text, part)",
				doc:     "Whether the part occurs.",
				example: "contains('daftui', 'aft')",
				forms:   []form{two.gives(boolean, pure2(strings.Contains))},
			},
			{
				names:   "starts_with prefix ^@",
				usage:   "starts_with(text, part)",
				doc:     "Whether it starts with the part.",
				example: "starts_with('daftui', 'daft')",
				traits:  Traits{TestsPrefix: true},
				forms:   []form{two.gives(boolean, pure2(strings.HasPrefix))},
			},
			{
				names:   "ends_with suffix",
				usage:   "ends_with(text, part)",
				doc:     "Whether it ends with the part.",
				example: "ends_with('daftui', 'daft')",
				forms:   []form{two.gives(boolean, pure2(strings.HasSuffix))},
			},
			{
				names:   "btrim trim",
				usage:   "trim(text [, characters]); trim(BOTH characters FROM text)",
				doc:     "Without spaces, or the given characters, at either end.",
				example: "trim('  a b ')",
				forms:   trimForms(strings.Trim, strings.TrimFunc),
			},
			{
				names:   "ltrim",
				usage:   "ltrim(text [, characters])",
				doc:     "Without spaces, or the given characters, at the start.",
				example: "ltrim('007', '0')",
				forms:   trimForms(strings.TrimLeft, strings.TrimLeftFunc),
			},
			{
				names:   "rtrim",
				usage:   "rtrim(text [, characters])",
				doc:     "Without spaces, or the given characters, at the end.",
				example: "rtrim('1.500', '0')",
				forms:   trimForms(strings.TrimRight, strings.TrimRightFunc),
			},
			{
				names:   "lpad",
				usage:   "lpad(text, n [, fill])",
				doc:     "Filled at the start, or cut, to n characters.",
				example: "lpad('7', 3, '0')",
				forms:   padForms(true),
			},
			{
				names:   "rpad",
				usage:   "rpad(text, n [, fill])",
				doc:     "Filled at the end, or cut, to n characters.",
				example: "rpad('7', 3, '.')",
				forms:   padForms(false),
			},
			{
				names:   "replace",
				usage:   "replace(text, old, new)",
				doc:     "With every old replaced.",
				example: "replace('a-b-c', '-', '+')",
				forms:   []form{three.gives(text, each3(replace))},
			},
			{
				names: "translate",
				usage: "translate(text, from, to)",
				doc: "Replaces each character of `from` with the one at the same place in `to`, or drops it if " +
					"`to` is shorter.",
				example: "translate('12345', '143', 'ax')",
				forms:   []form{three.gives(text, each3(translate))},
			},
			{
				names:   "overlay",
				usage:   "overlay(text PLACING new FROM start [FOR count])",
				doc:     "With count characters replaced; by default as many as new has.",
				example: "overlay('daftui' PLACING 'TUI' FROM 4)",
				forms:   []form{takes{text, text, bigint, bigint}.gives(text, each3(overlay)).optional(1).fallible()},
			},
			{
				names:   "split_part",
				usage:   "split_part(text, separator, n)",
				doc:     "Field n, counted from the end if negative, or the empty text.",
				example: "split_part('a,b,c', ',', 2)",
				forms: []form{
					takes{text, text, bigint}.gives(text, each3(splitPart)).fallible(),
				},
			},
			{
				names:   "repeat",
				usage:   "repeat(text, n)",
				doc:     "The text n times.",
				example: "repeat('ab', 3)",
				forms:   []form{counted.gives(text, each2(repeat)).fallible()},
			},
			{
				names:   "reverse",
				usage:   "reverse(text)",
				doc:     "The characters in reverse order.",
				example: "reverse('été!')",
				forms:   []form{one.gives(text, each1(reverse))},
			},
			{
				names:   "ascii unicode ord",
				usage:   "ascii(text)",
				doc:     "The code point of the first character, or 0.",
				example: "ascii('é')",
				forms:   []form{one.gives(integer, pure1(codePoint))},
			},
			{
				names:   "chr char",
				usage:   "chr(code, ...)",
				doc:     "The characters with these code points.",
				example: "chr(233)",
				forms:   []form{takes{bigint}.gives(text, each(characters)).variadic().fallible()},
			},
			{
				names:   "levenshtein editdist3",
				usage:   "levenshtein(text, text)",
				doc:     "The fewest insertions, deletions and changes that turn one into the other.",
				example: "levenshtein('kitten', 'sitting')",
				forms: []form{
					two.gives(integer, each2(editDistance)),
				},
			},
		}}
}

// longestText keeps a slip such as repeat(x, 1e12) from taking all memory.
const longestText = 1 << 28

// tooLong fails if the current row's text would have too many bytes.
func (c *Call) tooLong(bytes int64) bool {
	if bytes > longestText {
		c.fail(fmt.Errorf("a text of over %d MiB would be made from %s", longestText>>20, c.value(0).Brief()))
	}
	return bytes > longestText || !c.mayMake(int(bytes))
}

func joinForm(r *request) *Bound {
	t := text
	if slices.Contains(r.args, blob) {
		t = blob
	}
	b := takes{t, t}.gives(t, each(concat))(r)
	if t == text && len(r.args) == 2 {
		b.Params = r.args
	}
	return b
}

// anyValues makes a form that takes the given number of texts, then any values, NULLs too. It gives text.
func anyValues(texts int, kernel func() Kernel) form {
	return func(r *request) *Bound {
		if len(r.args) == 0 {
			return nil
		}
		return &Bound{Params: slices.Concat(r.all(text)[:texts], r.args[texts:]), Result: text, NewKernel: kernel}
	}
}

func (c *Call) isNull(arg int) bool { return c.Args[arg].IsNull(c.row & c.Args[arg].mask()) }

func concat(c *Call) string { return c.join(0, "") }

func concatWith(c *Call) string {
	if c.isNull(0) {
		c.null()
	}
	return c.join(1, at[string](c, 0))
}

func (c *Call) join(first int, separator string) string {
	out, before := c.buffer(), ""
	for i := first; i < len(c.Args); i++ {
		switch a := c.Args[i]; {
		case c.isNull(i):
			continue
		case a.Type == c.Out.Type:
			out = append(append(out, before...), a.Str[c.row&a.mask()]...)
		default:
			out = c.appendText(append(out, before...), i)
		}
		before = separator
	}
	c.tooLong(int64(len(out)))
	return c.keep(out)
}

func length(s string) int64 {
	if isASCII(s) {
		return int64(len(s))
	}
	return int64(utf8.RuneCountInString(s))
}

// offset is the number of bytes in the first n characters.
func offset(s string, n int64) int {
	ascii := int(min(max(n, 0), int64(len(s))))
	if isASCII(s[:ascii]) {
		return ascii
	}
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

func lower(c *Call, s string) string { return changeCase(c, s, 'A', unicode.ToLower) }
func upper(c *Call, s string) string { return changeCase(c, s, 'a', unicode.ToUpper) }

func changeCase(c *Call, s string, firstLetter byte, change func(rune) rune) string {
	if !isASCII(s) {
		return mapRunes(c, s, change)
	}
	out := append(c.buffer(), s...)
	flipCase(out, firstLetter)
	return c.keep(out)
}

// mapRunes changes each character, and drops those for which change is negative.
// A byte that is not UTF-8 stays as it is.
func mapRunes(c *Call, s string, change func(rune) rune) string {
	out := c.buffer()
	for i, r := range s {
		if c.cancelled() {
			break
		}
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			out = append(out, s[i])
		} else if r = change(r); r >= 0 {
			out = utf8.AppendRune(out, r)
		}
	}
	return c.keep(out)
}

func initcap(c *Call, s string) string {
	inWord := false
	return mapRunes(c, s, func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r) || unicode.IsDigit(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	})
}

func position(s, part string) int64 {
	if found := strings.Index(s, part); found >= 0 {
		return length(s[:found]) + 1
	}
	return 0
}

// trimForms takes one of package strings' pairs of functions: by a set of characters, and by a test.
func trimForms(bySet func(s, set string) string, byTest func(s string, drop func(rune) bool) string) []form {
	trim := func(c *Call, s string) string {
		// The time can be the product of the two lengths.
		set := atOr(c, 1, " ")
		if len(s)*len(set) <= bytesBetweenPolls {
			return bySet(s, set)
		}
		return byTest(s, func(r rune) bool { return strings.ContainsRune(set, r) && !c.cancelled() })
	}
	return []form{takes{text, text}.gives(text, each1(trim)).optional(1)}
}

func padForms(atStart bool) []form {
	pad := func(c *Call, s string, n int64) string {
		fill, missing := atOr(c, 2, " "), max(n, 0)-length(s)
		if missing <= 0 || fill == "" {
			return s[:offset(s, n)]
		}
		step := length(fill)
		copies := min(missing, farthestPlace/utf8.UTFMax) / step
		if c.tooLong(int64(len(s)) + copies*int64(len(fill))) {
			return ""
		}
		out := c.buffer()
		if !atStart {
			out = append(out, s...)
		}
		out = append(appendRepeated(out, fill, int(copies)), fill[:offset(fill, missing%step)]...)
		if atStart {
			out = append(out, s...)
		}
		return c.keep(out)
	}
	return []form{takes{text, bigint, text}.gives(text, each2(pad)).optional(1).fallible()}
}

func replace(c *Call, s, old, replacement string) string {
	before, after, found := strings.Cut(s, old)
	if !found || old == "" {
		return s
	}
	out := c.buffer()
	for ; found && !c.cancelled() && !c.tooLong(int64(len(out))); before, after, found = strings.Cut(after, old) {
		out = append(append(out, before...), replacement...)
	}
	return c.keep(append(out, before...))
}

func translate(c *Call, s, from, to string) string {
	return mapRunes(c, s, func(r rune) rune {
		found := strings.IndexRune(from, r)
		if found < 0 {
			return r
		}
		if r, size := utf8.DecodeRuneInString(to[offset(to, length(from[:found])):]); size > 0 {
			return r
		}
		return -1
	})
}

func overlay(c *Call, s, replacement string, start int64) string {
	if start < 1 {
		c.fail(fmt.Errorf("%s starts before position 1", c.describe("overlay")))
	}
	end := min(start, farthestPlace) - 1 + min(atOr(c, 3, length(replacement)), farthestPlace)
	return c.keep(append(append(append(c.buffer(), s[:offset(s, start-1)]...), replacement...), s[offset(s, end):]...))
}

func splitPart(c *Call, s, separator string, n int64) string {
	switch {
	case n == 0:
		c.fail(fmt.Errorf("%s asks for field 0; fields count from 1, or from -1 at the end", c.describe("split_part")))
	case separator == "" && (n == 1 || n == -1):
		return s
	case separator == "":
		return ""
	case n < 0:
		n += int64(strings.Count(s, separator)) + 2
	}
	for field := range strings.SplitSeq(s, separator) {
		if n--; n == 0 || c.cancelled() {
			return field
		}
	}
	return ""
}

func repeat(c *Call, s string, n int64) string {
	if s == "" || n <= 0 || c.tooLong(int64(len(s))*min(n, longestText+1)) {
		return ""
	}
	return c.keep(appendRepeated(c.buffer(), s, int(n)))
}

// appendRepeated appends n copies of s, by doubling those that it has made.
func appendRepeated(out []byte, s string, n int) []byte {
	start, size := len(out), len(s)*n
	out = slices.Grow(out, size)[:start+size]
	copies := out[start:]
	for done := copy(copies, s); done < size; {
		done += copy(copies[done:], copies[:done])
	}
	return out
}

func reverse(c *Call, s string) string {
	out := c.buffer()
	if isASCII(s) {
		out = append(out, s...)
		slices.Reverse(out)
		return c.keep(out)
	}
	for s != "" && !c.cancelled() {
		_, size := utf8.DecodeLastRuneInString(s)
		out, s = append(out, s[len(s)-size:]...), s[:len(s)-size]
	}
	return c.keep(out)
}

func codePoint(s string) int64 {
	for _, r := range s {
		return int64(r)
	}
	return 0
}

func characters(c *Call) string {
	out := c.buffer()
	for i := range c.Args {
		code := at[int64](c, i)
		if code < 0 || code > unicode.MaxRune || !utf8.ValidRune(rune(code)) {
			c.fail(fmt.Errorf("%d is not the code point of a character", code))
		}
		out = utf8.AppendRune(out, rune(code))
	}
	return c.keep(out)
}

// editDistance is the Wagner-Fischer algorithm. It keeps one row of the table, along the shorter text.
func editDistance(c *Call, a, b string) int64 {
	if len(b) > len(a) {
		a, b = b, a
	}
	var short [64]int32
	row := append(short[:0], 0)
	for range b {
		if c.cancelled() {
			return 0
		}
		row = append(row, int32(len(row)))
	}
	for _, x := range a {
		if c.cancelled() {
			return 0
		}
		diagonal, j := row[0], 0
		row[0]++
		for _, y := range b {
			j++
			diagonal, row[j] = row[j], min(row[j]+1, row[j-1]+1, diagonal+int32(types.BoolToInt(x != y)))
		}
	}
	return int64(row[len(row)-1])
}
