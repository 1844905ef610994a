package text

import (
	"fmt"
	"slices"
	"strings"
)

// Line is a row of styled text. Its methods never change it.
type Line []Span

// Span is a stretch of a line in one style.
type Span struct {
	text  string
	cells int
	style Style
	// tag says what a click here means.
	tag any
}

// Parts gives a span's text, its style and its tag.
func (s Span) Parts() (content string, style Style, tag any) { return s.text, s.style, s.tag }

// Text makes a line of s, with its control characters spelled out.
func (s Style) Text(content string) Line {
	if content == "" {
		return nil
	}
	safe := Safe(content)
	return Line{{text: safe, cells: width(safe), style: s}}
}

// Textf is Text with formatting.
func (s Style) Textf(format string, args ...any) Line { return s.Text(fmt.Sprintf(format, args...)) }

// Repeat draws a glyph of one cell n times.
func (s Style) Repeat(glyph string, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(Safe(glyph), n), cells: n, style: s}}
}

// Gap is n blank cells.
func Gap(n int) Line { return Plain.Repeat(" ", n) }

// Cat puts lines end to end.
func Cat(parts ...Line) Line { return slices.Concat(parts...) }

// Join puts a separator between those parts that are not empty.
func Join(separator Line, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		if len(joined) > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// Dotted joins parts with a middle dot.
func Dotted(parts ...Line) Line { return Join(Faint.Text(" · "), parts...) }

// Spread puts left and right at the two ends of a line, and cuts left if they do not fit.
func Spread(left, right Line, cells int) Line {
	if len(right) == 0 {
		return left.Fit(cells)
	}
	return Cat(left.Fit(cells-right.Width()-1), Gap(1), right).Fit(cells)
}

// Width counts terminal cells.
func (l Line) Width() int {
	cells := 0
	for _, span := range l {
		cells += span.cells
	}
	return cells
}

// String is the text without its styles.
func (l Line) String() string {
	var plain strings.Builder
	for _, span := range l {
		plain.WriteString(span.text)
	}
	return plain.String()
}

// Cut keeps the cells from one column up to another. The half of a wide
// character that is cut through becomes a blank.
func (l Line) Cut(from, to int) Line {
	var kept Line
	at := 0
	for _, span := range l {
		start, end := max(from-at, 0), min(to-at, span.cells)
		at += span.cells
		if start < end {
			kept = append(kept, span.cut(start, end))
		}
	}
	return kept
}

func (s Span) cut(from, to int) Span {
	switch {
	case from == 0 && to == s.cells:
		return s
	case isPrintableASCII(s.text):
		s.text = s.text[from:to]
	default:
		var kept strings.Builder
		for rest, at := s.text, 0; rest != "" && at < to; {
			character, cells := FirstCharacter(rest)
			if at >= from && at+cells <= to {
				kept.WriteString(character)
			} else if inside := min(at+cells, to) - max(at, from); inside > 0 {
				kept.WriteString(strings.Repeat(" ", inside))
			}
			rest, at = rest[len(character):], at+cells
		}
		s.text = kept.String()
	}
	s.cells = to - from
	return s
}

// Clip shortens a line that is too wide, and ends it with an ellipsis.
func (l Line) Clip(cells int) Line {
	if l.Width() <= cells {
		return l
	}
	kept := l.Cut(0, cells)
	if len(kept) == 0 {
		return nil
	}
	last := kept[len(kept)-1]
	last.text, last.cells = "…", 1
	return append(kept.Cut(0, cells-1), last)
}

// Fit clips or pads a line to a width.
func (l Line) Fit(cells int) Line {
	clipped := l.Clip(cells)
	return Cat(clipped, Gap(cells-clipped.Width()))
}

// Right is Fit with the padding on the left.
func (l Line) Right(cells int) Line {
	clipped := l.Clip(cells)
	return Cat(Gap(cells-clipped.Width()), clipped)
}

// Center is Fit with the padding on both sides.
func (l Line) Center(cells int) Line { return Cat(Gap((cells-l.Width())/2), l).Fit(cells) }

// Put draws other over the line, from a column on.
func (l Line) Put(column int, other Line) Line {
	cells := l.Width()
	return Cat(l.Cut(0, column), Gap(column-cells), other, l.Cut(column+other.Width(), cells))
}

// Over shows a glyph of one cell, in a style, through the line's blanks.
func (l Line) Over(style Style, glyph string) Line {
	var shown Line
	for _, span := range l {
		for rest := span.text; rest != ""; {
			drawn := strings.TrimLeft(rest, " ")
			word, _, _ := strings.Cut(drawn, " ")
			shown = slices.Concat(shown, style.Repeat(glyph, len(rest)-len(drawn)), span.style.Text(word))
			rest = drawn[len(word):]
		}
	}
	return shown
}

// With adds attributes, such as Bold or Selected, to the whole line.
func (l Line) With(attributes Style) Line {
	return l.each(func(span *Span) { span.style |= attributes })
}

// As gives the whole line one style.
func (l Line) As(style Style) Line { return l.each(func(span *Span) { span.style = style }) }

// Tag says what a click means, on those parts of the line that have no tag yet.
func (l Line) Tag(tag any) Line {
	return l.each(func(span *Span) {
		if span.tag == nil {
			span.tag = tag
		}
	})
}

// Untagged is the line without its tags.
func (l Line) Untagged() Line { return l.each(func(span *Span) { span.tag = nil }) }

func (l Line) each(change func(*Span)) Line {
	changed := slices.Clone(l)
	for i := range changed {
		change(&changed[i])
	}
	return changed
}

// TagAt returns the tag at a column, or nil.
func (l Line) TagAt(column int) any {
	for _, span := range l {
		if column -= span.cells; column < 0 {
			return span.tag
		}
	}
	return nil
}

// Contains reports whether the line holds needle, in any letter case.
func (l Line) Contains(needle string) bool {
	return strings.Contains(strings.ToLower(l.String()), strings.ToLower(needle))
}

// Highlight marks each place where the line holds needle, in any letter case.
func (l Line) Highlight(needle string) Line {
	if needle == "" {
		return l
	}
	needle = strings.ToLower(needle)
	column, cells := 0, width(needle)
	pieces := strings.Split(strings.ToLower(l.String()), needle)
	for _, before := range pieces[:len(pieces)-1] {
		column += width(before)
		l = l.Put(column, l.Cut(column, column+cells).As(Warn|Reverse))
		column += cells
	}
	return l
}

// Wrap breaks a line at spaces into lines of at most a width.
func (l Line) Wrap(cells int) []Line {
	if cells < 2 || l.Width() <= cells {
		return []Line{l}
	}
	var lines []Line
	start, lastSpace, at := 0, 0, 0
	for rest := l.String(); rest != ""; {
		character, size := FirstCharacter(rest)
		if character == " " {
			lastSpace = at
		}
		if at+size-start > cells {
			end, next := at, at
			if lastSpace > start {
				end, next = lastSpace, lastSpace+1
			}
			lines, start = append(lines, l.Cut(start, end)), next
		}
		rest, at = rest[len(character):], at+size
	}
	if start < at {
		lines = append(lines, l.Cut(start, at))
	}
	return lines
}

// Hang wraps body to the right of head, so that together they fit a width.
func Hang(head, body Line, cells int) []Line {
	return HangUnder(head, Gap(head.Width()), body, cells)
}

// HangUnder is Hang with the start of the later lines given.
func HangUnder(head, later, body Line, cells int) []Line {
	lines := body.Wrap(max(cells-head.Width(), 10))
	for i := range lines {
		lines[i], head = Cat(head, lines[i]), later
	}
	return lines
}
