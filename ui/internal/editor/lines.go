package editor

import "strings"

// Cursor is the byte offset of the cursor.
func (e *Editor) Cursor() int { return e.cursor }

// Line is the cursor's line, from 1.
func (e *Editor) Line() int { return strings.Count(e.text[:e.cursor], "\n") + 1 }

// LineStart is the offset of the cursor's line.
func (e *Editor) LineStart() int { return strings.LastIndexByte(e.text[:e.cursor], '\n') + 1 }

// MoveToLine puts the cursor at the start of a line, or of the nearest that there is.
func (e *Editor) MoveToLine(number int) {
	start := 0
	for ; number > 1; number-- {
		length := strings.IndexByte(e.text[start:], '\n')
		if length < 0 {
			break
		}
		start += length + 1
	}
	e.MoveTo(start)
}

// ShowLine is MoveToLine, after which the next Layout brings the line to the middle.
func (e *Editor) ShowLine(number int) {
	e.MoveToLine(number)
	e.layout.centre = true
}

// Kept pairs the lines that an edit left alone. Lines count from 1, and 0 stands for none.
type Kept struct {
	// Before is by line of the new text, and After by line of the old.
	Before, After map[int]int
}

// KeptLines compares two texts by Heckel's algorithm, in linear time. A line that stands once in each text is taken to
// be the same line. So are equal lines next to a pair, and equal lines at the start and at the end of both texts.
func KeptLines(before, after string) Kept {
	split := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") }
	old, edited := split(before), split(after)
	kept := Kept{map[int]int{}, map[int]int{}}
	pair := func(was, is int) {
		inRange := was >= 1 && was <= len(old) && is >= 1 && is <= len(edited)
		if inRange && kept.After[was] == 0 && kept.Before[is] == 0 && old[was-1] == edited[is-1] {
			kept.After[was], kept.Before[is] = is, was
		}
	}
	once := onlyPlaces(old)
	for line, is := range onlyPlaces(edited) {
		pair(once[line], is)
	}
	pair(1, 1)
	for is := 1; is < len(edited); is++ {
		if was := kept.Before[is]; was > 0 {
			pair(was+1, is+1)
		}
	}
	pair(len(old), len(edited))
	for is := len(edited); is > 1; is-- {
		pair(kept.Before[is]-1, is-1)
	}
	return kept
}

// onlyPlaces gives the number of each line that stands once, and 0 for the others.
func onlyPlaces(lines []string) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, seen := places[line]; seen {
			places[line] = 0
		} else {
			places[line] = i + 1
		}
	}
	return places
}
