package text

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestSafe(t *testing.T) {
	for given, want := range map[string]string{
		"plain, 東京, é":         "plain, 東京, é",
		"a\x1b[2Jb":            `a\x1b[2Jb`,
		"one\r\ntwo\tthree\a":  `one\r\ntwo\tthree\x07`,
		"\x7f\u009b31m":        `\x7f\u009b31m`,
		"not \x9b UTF-8 \xff":  `not \x9b UTF-8 \xff`,
		"\u202egnp.exe\u2028.": `\u202egnp.exe\u2028.`,
	} {
		if got := Safe(given); got != want {
			t.Errorf("Safe(%q) = %q, want %q", given, got, want)
		}
	}
}

func awkwardLine() *rapid.Generator[Line] {
	pieces := rapid.SampledFrom([]string{"a", "word", " ", "東", "京都", "e\u0301",
		"🙂", "👩‍🔬", "\x1b[31m", "\n", "\xff", "İ"})
	return rapid.Custom(func(t *rapid.T) Line {
		var line Line
		for i, words := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 6), 0, 5).Draw(t, "spans") {
			line = Cat(line, Style(i).Text(strings.Join(words, "")))
		}
		return line
	})
}

func TestLinesKeepTheirWidthOnTheTerminal(t *testing.T) {
	theme := NewTheme(TrueColour, true)
	rapid.Check(t, func(t *rapid.T) {
		line, cells := awkwardLine().Draw(t, "line"), rapid.IntRange(0, 30).Draw(t, "cells")
		for name, fitted := range map[string]Line{
			"Fit": line.Fit(cells), "Right": line.Right(cells), "Highlight": line.Fit(cells).Highlight("京"),
			"Put": line.Fit(cells+1).Put(cells/2, Plain.Text("|")).Cut(1, cells+1),
		} {
			shown := ansi.Strip(theme.Render(fitted))
			if ansi.StringWidth(shown) != cells || shown != fitted.String() ||
				strings.ContainsFunc(shown, unicode.IsControl) {
				t.Fatalf("%s to %d cells gives %q", name, cells, shown)
			}
		}
	})
}

func TestWrapLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, cells := awkwardLine().Draw(t, "line"), rapid.IntRange(4, 30).Draw(t, "cells")
		joined := ""
		for _, part := range line.Wrap(cells) {
			if joined += part.String(); part.Width() > cells {
				t.Fatalf("%q is wider than %d", part, cells)
			}
		}
		if strings.ReplaceAll(joined, " ", "") != strings.ReplaceAll(line.String(), " ", "") {
			t.Fatalf("%q became %q", line, joined)
		}
	})
}

func TestThemes(t *testing.T) {
	line := Cat((Warn | Bold).Text("a"), Plain.Text("b").With(Selected))
	for _, test := range []struct {
		name  string
		theme *Theme
		want  string
	}{
		{"piped", NewTheme(Unstyled, true), "ab"},
		{"NO_COLOR", NewTheme(Monochrome, true), "\x1b[1mab\x1b[0m"},
		{"16 colours", NewTheme(Colours16, false), "\x1b[1;33ma\x1b[0m\x1b[1mb\x1b[0m"},
		{"256 on dark", NewTheme(Colours256, true), "\x1b[1;38;5;215ma\x1b[0m\x1b[48;5;236mb\x1b[0m"},
		{"256 on light", NewTheme(Colours256, false), "\x1b[1;38;5;130ma\x1b[0m\x1b[48;5;254mb\x1b[0m"},
	} {
		if got := test.theme.Render(line); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestNoColorIsHonoured(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	t.Setenv("COLORTERM", "")
	for value, want := range map[string]Depth{"": Colours256, "1": Monochrome} {
		t.Setenv("NO_COLOR", value)
		if got := DetectDepth(&strings.Builder{}); got != want {
			t.Errorf("NO_COLOR=%q gives depth %d, want %d", value, got, want)
		}
	}
}
