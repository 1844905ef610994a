package editor

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// act presses a key, or types what is not one.
func act(e *Editor, key string) {
	if !e.Press(key) {
		e.Insert(key)
	}
}

func TestKeys(t *testing.T) {
	// In given and want, | is the cursor.
	for _, test := range []struct{ given, keys, want string }{
		{"  a|", "enter b", "  a\n  b|"},
		{"e\u0301👩‍🔬|", "backspace", "e\u0301|"},
		{"a\r\n|b", "backspace", "a|b"},
		{"東京|都\nabcdefg", "down", "東京都\nabcd|efg"},
		{"select a.b|", "ctrl+w ctrl+w", "select |"},
		{"a|b\nc", "ctrl+k ctrl+k", "a|c"},
		{"|", "a b , c ctrl+z", "ab,|"},
		{"|", "a b , ctrl+z ctrl+z ctrl+y", "ab|"},
		{"a|b", "ctrl+l ctrl+z", "a|b"},
		{"|", "backspace delete left up", "|"},
	} {
		e := New(strings.Replace(test.given, "|", "", 1))
		e.MoveTo(strings.Index(test.given, "|"))
		e.Layout(40, 5)
		for key := range strings.FieldsSeq(test.keys) {
			act(e, key)
		}
		if got := e.text[:e.cursor] + "|" + e.text[e.cursor:]; got != test.want {
			t.Errorf("%q after %s is %q, want %q", test.given, test.keys, got, test.want)
		}
	}
}

func TestTheCursorStaysInSightAndUndoRestoresEverything(t *testing.T) {
	keys := rapid.SampledFrom(strings.Split("left right up down home end pgup pgdown ctrl+left ctrl+right "+
		"enter backspace delete ctrl+w ctrl+u ctrl+k x 東 \t \x1b a_long_name_that_must_wrap", " "))
	rapid.Check(t, func(t *rapid.T) {
		const original = "SELECT 'é',\r\n\tb\n\nFROM t"
		e := New(original)
		cells, height := rapid.IntRange(14, 40).Draw(t, "cells"), rapid.IntRange(1, 6).Draw(t, "height")
		for _, key := range rapid.SliceOfN(keys, 0, 60).Draw(t, "keys") {
			act(e, key)
			e.Layout(cells, height)
			view := e.Draw(nil, Range{}, true)
			if view.Y < 0 || view.Y >= len(view.Lines) || view.X >= cells || !utf8.ValidString(e.text[:e.cursor]) {
				t.Fatalf("the cursor is at %d, %d in %q", view.X, view.Y, e.text)
			}
		}
		for range 60 {
			e.Press("ctrl+z")
		}
		if e.Text() != original {
			t.Fatalf("undo left %q", e.Text())
		}
	})
}
