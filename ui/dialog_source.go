package ui

import (
	"context"
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// sourceDialog asks for one more source.
type sourceDialog struct {
	form
	path *editor.Editor
}

func newSourceDialog(w *workspace, path string) *sourceDialog {
	return &sourceDialog{form: form{work: w}, path: editor.New(path)}
}

func (d *sourceDialog) layout(cells, height int) block {
	const note = "A Parquet, CSV, JSON or SQLite file, a folder, a glob, or tpch:1 for test data."
	cells = formWidth(cells)
	prompt := text.Accent.Text("[NAME=]PATH  ")
	field := text.Cat(prompt, d.path.DrawField(cells-paneMargin-prompt.Width()))
	return d.frame("Add a source", []text.Line{field}, note, cells, height)
}

func (d *sourceDialog) actions() []action {
	return []action{bind("enter", "add", "", d.add), d.work.closeKey("esc", "cancel")}
}

func (d *sourceDialog) typed(message tea.KeyMsg) {
	d.problem = nil
	typeInto(d.path, message)
}

// add closes the dialog, and opens it again if the source cannot be used.
func (d *sourceDialog) add() tea.Cmd {
	w, source := d.work, strings.TrimSpace(d.path.Text())
	if source == "" {
		return nil
	}
	w.dialog = nil
	return w.whenIdle(func() tea.Cmd {
		return w.addSources([]string{source}, func(err error) tea.Cmd {
			if err != nil && !errors.Is(err, context.Canceled) {
				w.dialog, d.problem = d, err
			} else if w.succeeded(err) {
				w.say("Added %s.", source)
			}
			return tea.Batch(w.loadTables(), w.planAgain())
		})
	})
}
