package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// settingsDialog has a row for each stored setting.
type settingsDialog struct {
	form
	fields []settingField
}

// settingField holds one of its choices, or without any, free text.
type settingField struct {
	setting.Entry
	choices []string
	value   *editor.Editor
	// letters are those of j and k that its text may hold, and which therefore do not move the cursor.
	letters string
}

// switchWords are the form's words for the values of a setting.Switch.
var switchWords = map[string]string{"true": "on", "false": "off"}

func newSettingsDialog(w *workspace) *settingsDialog {
	d := &settingsDialog{form: form{work: w}}
	for _, entry := range setting.Stored() {
		value := entry.Of(&w.settings)
		field := settingField{Entry: entry, value: editor.New(value.String())}
		switch value := value.(type) {
		case setting.Choice:
			field.choices = value.Words
		case setting.Switch:
			field.choices = []string{"true", "false"}
		case setting.Count:
		case setting.Size:
			field.letters = "k"
		default:
			field.letters = "jk"
		}
		d.fields = append(d.fields, field)
	}
	return d
}

func (d *settingsDialog) layout(cells, height int) block {
	cells = formWidth(cells)
	labels := 0
	for _, field := range d.fields {
		labels = max(labels, len(field.Label())+2)
	}
	var lines []text.Line
	for i, field := range d.fields {
		label := text.Plain.Text(field.Label()).Fit(labels)
		lines = append(lines, d.row(i, text.Cat(label, field.line(i == d.cursor, cells/2)), cells))
	}
	return d.frame("Settings", lines, d.fields[d.cursor].About, cells, height)
}

func (f settingField) line(selected bool, cells int) (line text.Line) {
	for _, choice := range f.choices {
		word := cmp.Or(switchWords[choice], choice)
		option := text.Dim.Text("○ " + word)
		if choice == f.value.Text() {
			option = (text.Accent | text.Bold).Text("● " + word)
		}
		line = text.Join(text.Gap(2), line, option)
	}
	if f.choices != nil {
		return line
	}
	if line = text.Plain.Text(f.value.Text()); selected {
		line = f.value.DrawField(cells)
	}
	if f.value.Text() == "" {
		line = text.Cat(line, text.Dim.Text("default"))
	}
	return line
}

func (d *settingsDialog) actions() []action {
	field := &d.fields[d.cursor]
	move := func(step int) { d.move(step, len(d.fields)) }
	letter := func(key string, step int) action {
		return bind(key, "", "", just(func() { move(step) })).when(!strings.Contains(field.letters, key))
	}
	choose := func(step int) {
		next := around(slices.Index(field.choices, field.value.Text())+step, len(field.choices))
		field.value = editor.New(field.choices[next])
	}
	return []action{
		bind("enter", "save", "", d.save),
		d.work.closeKey("esc", "cancel"),
		bindPair(formRows, "setting", "", move), letter("k", -1), letter("j", 1),
		bindPair(leftRight, "choose", "", choose).when(field.choices != nil),
		bind("space", "", "", just(func() { choose(1) })).when(field.choices != nil),
		clearKey(d, "clear").when(field.choices == nil),
	}
}

func (d *settingsDialog) typed(message tea.KeyMsg) {
	if field := d.fields[d.cursor]; field.choices == nil {
		d.problem = nil
		typeInto(field.value, message)
	}
}

func (d *settingsDialog) save() tea.Cmd {
	w, texts := d.work, map[string]string{}
	for _, field := range d.fields {
		texts[field.Name] = strings.TrimSpace(field.value.Text())
	}
	settings, err := setting.WithStored(w.settings, func(entry setting.Entry) string { return texts[entry.Name] })
	if d.problem = err; err != nil {
		return nil
	}
	w.settings, w.dialog = settings, nil
	store := func() (Settings, error) { return settings, w.bench.SaveSettings(w.ctx, settings) }
	return tea.Batch(w.mouseMode(), w.planAgain(), background(w, store, func(_ Settings, err error) tea.Cmd {
		if err != nil {
			w.fail(fmt.Errorf("the settings hold until you quit, but were not saved: %w", err))
		} else {
			w.say("Settings saved; they hold from the next run.")
		}
		return nil
	}))
}
