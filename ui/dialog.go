package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/text"
)

// dialog lies over the screen, and has the keyboard until it is closed.
type dialog interface {
	layout(cells, height int) block
	actions() []action
	// typed is given a key that no action took.
	typed(tea.KeyMsg)
}

func (w *workspace) closeKey(keys, hint string) action {
	return bind(keys, hint, "", just(func() { w.dialog = nil }))
}

// reader is a dialog of text that scrolls.
type reader struct {
	work    *workspace
	title   text.Line
	content func(cells int) []text.Line
	copy    func() tea.Cmd
	widest  int
	scroll  list
	// lines is the content as it was last wrapped, for a width of cells.
	lines []text.Line
	cells int
}

func newReader(w *workspace, title text.Line, content func(cells int) []text.Line) *reader {
	return &reader{
		work: w, title: title, content: content, widest: 96, scroll: list{pager: true},
		copy: func() tea.Cmd { return w.copyLines("the text", content(pipedCells)) },
	}
}

// read opens a reader.
func (w *workspace) read(title text.Line, content func(cells int) []text.Line) {
	w.dialog = newReader(w, title, content)
}

func (r *reader) layout(cells, height int) block {
	if cells = min(cells-2, r.widest); cells != r.cells {
		r.lines, r.cells = r.content(cells-paneMargin), cells
	}
	p := pane{title: r.title, items: singles(r.lines), focused: true}
	return r.scroll.layout(p, cells, min(len(r.lines)+2, height))
}

func (r *reader) actions() []action {
	closeKey := r.work.closeKey("esc|enter q ? space", "close")
	return slices.Concat([]action{closeKey}, r.scroll.actions("scroll"), []action{copyKey(r.copy)})
}

func (r *reader) typed(tea.KeyMsg) {}

// form is the part that the dialogs with fields have.
type form struct {
	work *workspace
	// cursor is the row that has the keyboard.
	cursor int
	// problem is shown until the user types or moves on.
	problem error
}

// formTag keeps a click inside a form from closing it.
type formTag struct{}

func formWidth(cells int) int { return min(cells-2, 76) }

// frame boxes lines, and below them the problem or else a note.
func (f *form) frame(title string, lines []text.Line, note string, cells, height int) block {
	below := text.Dim.Text(note)
	if f.problem != nil {
		below = text.Bad.Text("✗ " + f.problem.Error())
	}
	wrapped := below.Wrap(cells - paneMargin)
	lines = slices.Concat(lines, []text.Line{nil}, wrapped, make([]text.Line, max(2-len(wrapped), 0)))
	box := text.Box{Title: text.Plain.Text(title), Focused: true, Tag: formTag{}}
	return boxed(box, text.Indent(lines, 1), cells, min(len(lines)+2, height))
}

func (f *form) row(index int, line text.Line, cells int) text.Line {
	if index == f.cursor {
		return text.Cat((text.Accent | text.Bold).Text("▸ "), line).Fit(cells - paneMargin).With(text.Selected)
	}
	return text.Cat(text.Gap(2), line)
}

func (f *form) move(step, rows int) { f.cursor, f.problem = around(f.cursor+step, rows), nil }

// formRows are the keys that move between a form's rows.
const formRows = "up down|shift+tab tab"

// clearKey empties the text field of a form.
func clearKey(d dialog, hint string) action {
	return bind("ctrl+u", hint, "", just(func() { d.typed(tea.KeyMsg{Type: tea.KeyCtrlU}) }))
}
