// Package editor is a text buffer with a cursor, undo and soft wrapping. Unlike
// Bubbles' text area it can colour ranges, and it keeps every byte it is given.
package editor

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/daftui/daftui/ui/internal/text"
)

const maxUndo = 200

type state struct {
	text string
	// cursor is a byte offset in text.
	cursor int
}

// Editor is usable as it is, empty.
type Editor struct {
	state
	undo, redo []state
	// typing says that the last edit added to a word, which undo takes back whole.
	typing bool
	layout layout
}

// New makes an editor with its cursor at the end of content.
func New(content string) *Editor { return &Editor{state: state{content, len(content)}} }

// Text is the content.
func (e *Editor) Text() string { return e.text }

// Replace changes the whole content, in a way that undo takes back.
func (e *Editor) Replace(content string) {
	if content != e.text {
		e.edit(0, len(e.text), content)
		e.cursor = 0
	}
}

// MoveTo puts the cursor at a byte offset, or as near as there is a character.
func (e *Editor) MoveTo(offset int) {
	e.cursor, e.typing = min(max(offset, 0), len(e.text)), false
	for e.cursor > 0 && e.cursor < len(e.text) && !utf8.RuneStart(e.text[e.cursor]) {
		e.cursor--
	}
}

// Insert adds text at the cursor.
func (e *Editor) Insert(content string) {
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	inWord := content != "" && strings.TrimFunc(content, isWordRune) == ""
	continues := e.typing && inWord
	e.edit(e.cursor, e.cursor, content)
	if continues {
		e.undo = e.undo[:len(e.undo)-1]
	}
	e.typing = inWord
}

// Word is the part of a name that stands before the cursor.
func (e *Editor) Word() string {
	before := e.text[:e.cursor]
	return before[len(strings.TrimRightFunc(before, isWordRune)):]
}

// Complete puts name in the place of Word.
func (e *Editor) Complete(name string) { e.edit(e.cursor-len(e.Word()), e.cursor, name) }

// Find moves to the next place, in any letter case, where needle stands: forwards
// for a direction of 1, backwards for -1, and from the cursor itself on for 0.
func (e *Editor) Find(needle string, direction int) bool {
	size, start := len(e.text), e.cursor+direction
	if direction == 0 {
		direction = 1
	}
	for distance := range size {
		at := (start + direction*distance + 2*size) % size
		if strings.EqualFold(e.text[at:min(at+len(needle), size)], needle) {
			e.MoveTo(at)
			return true
		}
	}
	return false
}

// Press acts on a key that moves or deletes, and reports whether it was one.
func (e *Editor) Press(key string) bool {
	if target, moves := e.target(key); moves {
		e.MoveTo(target)
		return true
	}
	switch key {
	case "enter":
		line := e.text[e.LineStart():e.cursor]
		e.Insert("\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))])
	case "backspace", "ctrl+h":
		e.edit(e.previous(), e.cursor, "")
	case "delete", "ctrl+d":
		e.edit(e.cursor, e.next(), "")
	case "ctrl+w", "alt+backspace":
		e.edit(e.wordStart(), e.cursor, "")
	case "ctrl+u":
		e.edit(e.LineStart(), e.cursor, "")
	case "ctrl+k":
		e.edit(e.cursor, max(e.lineEnd(), e.next()), "")
	case "ctrl+l":
		e.edit(0, len(e.text), "")
	case "ctrl+z":
		e.travel(&e.undo, &e.redo)
	case "ctrl+y":
		e.travel(&e.redo, &e.undo)
	default:
		return false
	}
	return true
}

func (e *Editor) target(key string) (offset int, moves bool) {
	switch key {
	case "left", "ctrl+b":
		return e.previous(), true
	case "right", "ctrl+f":
		return e.next(), true
	case "ctrl+left", "alt+left", "alt+b":
		return e.wordStart(), true
	case "ctrl+right", "alt+right", "alt+f":
		rest := strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.cursor:], isBetweenWords), isWordRune)
		return len(e.text) - len(rest), true
	case "home", "ctrl+a":
		return e.LineStart(), true
	case "end", "ctrl+e":
		return e.lineEnd(), true
	case "ctrl+home":
		return 0, true
	case "ctrl+end":
		return len(e.text), true
	case "up":
		return e.rowsAway(-1), true
	case "down":
		return e.rowsAway(1), true
	case "pgup":
		return e.rowsAway(-max(e.layout.height, 1)), true
	case "pgdown":
		return e.rowsAway(max(e.layout.height, 1)), true
	}
	return 0, false
}

func (e *Editor) edit(from, to int, content string) {
	if from == to && content == "" {
		return
	}
	e.undo, e.redo = append(e.undo[max(len(e.undo)-maxUndo, 0):], e.state), nil
	e.text, e.cursor, e.typing = e.text[:from]+content+e.text[to:], from+len(content), false
}

func (e *Editor) travel(from, to *[]state) {
	if n := len(*from); n > 0 {
		*to = append(*to, e.state)
		e.state, *from, e.typing = (*from)[n-1], (*from)[:n-1], false
	}
}

func (e *Editor) lineEnd() int {
	line, _, _ := strings.Cut(e.text[e.cursor:], "\n")
	return e.cursor + len(strings.TrimSuffix(line, "\r"))
}

func (e *Editor) wordStart() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.text[:e.cursor], isBetweenWords), isWordRune))
}

func (e *Editor) next() int {
	if strings.HasPrefix(e.text[e.cursor:], "\r\n") {
		return e.cursor + 2
	}
	character, _ := text.FirstCharacter(e.text[e.cursor:])
	return e.cursor + len(character)
}

func (e *Editor) previous() int {
	at := e.LineStart()
	if at == e.cursor {
		return len(strings.TrimSuffix(e.text[:max(at-1, 0)], "\r"))
	}
	for {
		character, _ := text.FirstCharacter(e.text[at:])
		if at+len(character) >= e.cursor {
			return at
		}
		at += len(character)
	}
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isBetweenWords(r rune) bool { return !isWordRune(r) }

// AfterDot reports whether a dot stands before Word.
func (e *Editor) AfterDot() bool { return strings.HasSuffix(e.text[:e.cursor-len(e.Word())], ".") }

// Qualifier is the name before the dot that precedes Word, past any subscripts, or "" if there is none.
func (e *Editor) Qualifier() string {
	before, found := strings.CutSuffix(e.text[:e.cursor-len(e.Word())], ".")
	if !found {
		return ""
	}
	for strings.HasSuffix(before, "]") {
		before = before[:max(strings.LastIndexByte(before, '['), 0)]
	}
	return before[len(strings.TrimRightFunc(before, isWordRune)):]
}
