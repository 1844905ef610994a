package function

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

func listsAndText() []definition {
	texts := types.List(text)
	return []definition{
		{
			names:   "string_split str_split split",
			usage:   "string_split(text, separator)",
			doc:     "The pieces between the separators. An empty separator gives the characters.",
			example: "string_split('a,,b', ',')",
			forms:   []form{takes{text, text}.gives(texts, each2(splitText))},
		},
		{
			names:   "string_to_array",
			usage:   "string_to_array(text, separator)",
			doc:     "The same, except that the empty text has no pieces, as in PostgreSQL.",
			example: "string_to_array('', ',')",
			forms: []form{takes{text, text}.gives(texts, each2(func(c *Call, s, separator string) string {
				if s == "" {
					return ""
				}
				return splitText(c, s, separator)
			}))},
		},
		{
			names:   "regexp_split_to_array string_split_regex str_split_regex",
			usage:   "regexp_split_to_array(text, pattern [, flags])",
			doc:     "The pieces between the matches.",
			example: `regexp_split_to_array('a  b', '\s+')`,
			forms: []form{
				regexpForm(takes{text, text}, texts, "", regexpSplit),
				regexpForm(takes{text, text, text}, texts, "", regexpSplit),
			},
		},
		{
			names:   "regexp_extract_all",
			usage:   "regexp_extract_all(text, pattern [, group [, flags]])",
			doc:     "All matches, or one group of each.",
			example: `regexp_extract_all('a1b22', '\d+')`,
			forms: []form{
				regexpForm(takes{text, text, bigint}, texts, "", regexpExtractAll).optional(1).fallible(),
				regexpFormWithFlags(takes{text, text, bigint, text}, texts, "", 3, regexpExtractAll).fallible(),
			},
		},
		{
			names:   "array_to_string array_join",
			usage:   "array_to_string(list, separator [, null])",
			doc:     "Joins the elements as text. NULLs are skipped, unless a text is given for them.",
			example: "array_to_string([1, NULL, 2], '-')",
			forms:   []form{onList(always(text), each2(joinElements), text, text).optional(1)},
		},
	}
}

func splitText(c *Call, s, separator string) string {
	out := c.buffer()
	if s == "" {
		out = nested.AppendText(out, "")
	} else {
		for piece := range strings.SplitSeq(s, separator) {
			out = nested.AppendText(out, piece)
		}
	}
	return c.keepNested(out)
}

func regexpSplit(c *Call, p *compiledRegexp, s string) string {
	out, done := c.buffer(), 0
	p.find(c, s, allMatches, false, func(match []int) {
		// An empty match at either end parts nothing.
		if match[1] > 0 && match[0] < len(s) {
			out, done = nested.AppendText(out, s[done:match[0]]), match[1]
		}
	})
	return c.keepNested(nested.AppendText(out, s[done:]))
}

func regexpExtractAll(c *Call, p *compiledRegexp, s string) string {
	out, group := c.buffer(), atOr(c, 2, int64(0))
	if group < 0 || group > int64(p.NumSubexp()) {
		c.fail(fmt.Errorf("the pattern %s has no group %d", c.value(1).Brief(), group))
		return ""
	}
	p.find(c, s, allMatches, group > 0, func(match []int) {
		if start, end := match[2*group], match[2*group+1]; start < 0 {
			out = nested.AppendNull(out)
		} else {
			out = nested.AppendText(out, s[start:end])
		}
	})
	return c.keepNested(out)
}

func joinElements(c *Call, list, separator string) string {
	out, before, element := c.buffer(), "", c.Args[0].Type.Element()
	for item := range nested.Items(list) {
		switch {
		case !nested.IsNull(item):
			out = types.ItemValue(element, item).Append(append(out, before...))
		case len(c.Args) > 2:
			out = append(append(out, before...), at[string](c, 2)...)
		default:
			continue
		}
		if before = separator; c.tooLong(int64(len(out))) {
			return ""
		}
	}
	return c.keep(out)
}
