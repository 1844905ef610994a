package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// parameters has values by name, as they were typed.
type parameters struct {
	// current are for the query in the editor. earlier are those of other queries, which are only offered.
	current, earlier map[string]string
}

func newParameters(assignments []string) parameters {
	p := parameters{current: map[string]string{}, earlier: map[string]string{}}
	for _, assignment := range assignments {
		name, value := param.Cut(assignment)
		p.current[name] = param.Parse(value).String()
	}
	return p
}

// replace begins another query, whose :id or ? need not mean what the last one's did.
func (p *parameters) replace(values map[string]string) {
	maps.Copy(p.earlier, p.current)
	clear(p.current)
	maps.Copy(p.current, values)
}

// querySettings are the settings, with the values of the query's parameters and any order that is forced on its joins.
func (w *workspace) querySettings() Settings {
	settings := w.settingsFor(w.query.SQL)
	settings.JoinOrder = w.joinOrder
	return settings
}

// settingsFor gives the settings with the values of the parameters, for the query or one of its subqueries.
func (w *workspace) settingsFor(sql string) Settings {
	settings := w.settings
	settings.Params = nil
	for _, name := range w.bench.Parameters(sql) {
		settings.Params = append(settings.Params, name+"="+w.parameters.current[name])
	}
	return settings
}

// needsValues asks for the parameters' values if any is missing, and reports that one was.
func (w *workspace) needsValues(verb string, then func() tea.Cmd) bool {
	missing := slices.ContainsFunc(w.bench.Parameters(w.query.SQL), func(name string) bool {
		return w.parameters.current[name] == ""
	})
	if missing && w.dialog == nil {
		w.dialog = newParametersDialog(w, verb, then)
	}
	return missing
}

func (w *workspace) parametersKey() action {
	return bind("v", "parameters", "the values of the parameters", just(func() {
		if w.commitEdit(); len(w.bench.Parameters(w.query.SQL)) == 0 {
			w.warn("The query has no parameters, such as :id or ?.")
		} else {
			w.dialog = newParametersDialog(w, "run", w.startRun)
		}
	}))
}

// parametersDialog has a field for each parameter of the query.
type parametersDialog struct {
	form
	names  []string
	fields []*editor.Editor
	// then is the work that waits for the values, and verb its name.
	then func() tea.Cmd
	verb string
}

func newParametersDialog(w *workspace, verb string, then func() tea.Cmd) *parametersDialog {
	d := &parametersDialog{form: form{work: w}, names: w.bench.Parameters(w.query.SQL), then: then, verb: verb}
	for _, name := range d.names {
		value, given := w.parameters.current[name]
		if !given {
			value = w.parameters.earlier[name]
		}
		d.fields = append(d.fields, editor.New(value))
	}
	d.cursor = max(d.firstEmpty(), 0)
	return d
}

func (d *parametersDialog) value(i int) string { return strings.TrimSpace(d.fields[i].Text()) }

func (d *parametersDialog) firstEmpty() int {
	for i := range d.fields {
		if d.value(i) == "" {
			return i
		}
	}
	return -1
}

func (d *parametersDialog) layout(cells, height int) block {
	const note = "A number, NULL, or any text, such as 2024-06-01. In quotes, '17' is text and '' is empty."
	const frameLines = 5
	cells = formWidth(cells)
	labels := 0
	for _, name := range d.names {
		labels = min(max(labels, text.Plain.Text(name).Width()+2), cells/3)
	}
	rows, width := max(height-frameLines, 1), cells-paneMargin-labels-2
	first := max(d.cursor+1-rows, 0)
	var lines []text.Line
	for i := first; i < min(first+rows, len(d.names)); i++ {
		value := text.Plain.Text(d.fields[i].Text()).Clip(width)
		if i == d.cursor {
			value = d.fields[i].DrawField(width)
		}
		lines = append(lines, d.row(i, text.Cat(text.Accent.Text(d.names[i]).Fit(labels), value), cells))
	}
	return d.frame("Parameters", lines, note, cells, height)
}

func (d *parametersDialog) actions() []action {
	return []action{
		bind("enter", d.verb, "", d.accept),
		d.work.closeKey("esc", "cancel"),
		bindPair(formRows, "parameter", "", func(step int) { d.move(step, len(d.fields)) }).when(len(d.fields) > 1),
		clearKey(d, "clear"),
	}
}

func (d *parametersDialog) typed(message tea.KeyMsg) {
	d.problem = nil
	typeInto(d.fields[d.cursor], message)
}

// accept goes on to a field that is still empty, or else to the work.
func (d *parametersDialog) accept() tea.Cmd {
	if empty := d.firstEmpty(); empty >= 0 {
		if empty == d.cursor {
			d.problem = fmt.Errorf("%s needs a value; write '' for empty text", d.names[empty])
		}
		d.cursor = empty
		return nil
	}
	for i, name := range d.names {
		d.work.parameters.current[name] = d.value(i)
	}
	d.work.dialog = nil
	return d.then()
}
