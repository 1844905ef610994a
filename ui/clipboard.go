package ui

import (
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/ui/internal/text"
)

// clipboardBytes is the most that is copied. Terminals drop an OSC 52 sequence that is too long for them, and say
// nothing. In base 64, this much makes a sequence of 100,000 bytes, which is the customary limit.
const clipboardBytes = 74_994

// copy asks the terminal to set the clipboard, which also works over SSH. The terminal does not answer.
func (w *workspace) copy(what, content string) tea.Cmd {
	if content == "" {
		w.warn("There is nothing to copy here.")
		return nil
	}
	if !w.fitsClipboard(len(content)) {
		return nil
	}
	send := func() (int, error) { return io.WriteString(w.terminal, ansi.SetSystemClipboard(content)) }
	return background(w, send, func(_ int, err error) tea.Cmd {
		if w.succeeded(err) {
			w.say("Copied %s, if the terminal allows it.", what)
		}
		return nil
	})
}

func (w *workspace) copyLines(what string, lines []text.Line) tea.Cmd {
	return w.copy(what, plainText(lines))
}

// fitsClipboard warns of a size that is too large to copy.
func (w *workspace) fitsClipboard(size int) bool {
	if size > clipboardBytes {
		w.warn("Too large to copy: %s, and terminals take %s. x exports to a file.",
			figure.Bytes(int64(size)), figure.Bytes(clipboardBytes))
	}
	return size <= clipboardBytes
}

func plainText(lines []text.Line) string {
	var plain strings.Builder
	for _, line := range lines {
		plain.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return plain.String()
}
