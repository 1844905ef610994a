package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

const formCells = 76

// formTag keeps a click inside a form from closing it.
type formTag struct{}

// drawForm frames lines, and below them a problem or else a note.
func drawForm(title string, lines []text.Line, note string, problem error, cells, height int) []text.Line {
	below := text.Dim.Text(note)
	if problem != nil {
		below = text.Bad.Text("✗ " + problem.Error())
	}
	wrapped := below.Wrap(cells - paneMargin)
	lines = slices.Concat(lines, []text.Line{nil}, wrapped, make([]text.Line, max(2-len(wrapped), 0)))
	return text.Box{Title: text.Plain.Text(title), Focused: true, Tag: formTag{}}.Draw(text.Indent(lines, 1), cells, min(len(lines)+2, height))
}

func formRow(selected bool, line text.Line, cells int) text.Line {
	if selected {
		return text.Cat((text.Accent | text.Bold).Text("▸ "), line).Fit(cells - paneMargin).With(text.Selected)
	}
	return text.Cat(text.Gap(2), line)
}

// settingField is a row of the settings form: one of its choices, or without any, free text.
type settingField struct {
	setting.Entry
	choices []string
	value   *editor.Editor
}

type settingsDialog struct {
	m       *model
	fields  []settingField
	cursor  int
	problem error
}

// switchWords are the form's words for the values of a setting.Switch.
var switchWords = map[string]string{"true": "on", "false": "off"}

func newSettingsDialog(m *model) *settingsDialog {
	d := &settingsDialog{m: m}
	for _, entry := range setting.Stored() {
		value := entry.Of(&m.settings)
		field := settingField{Entry: entry, value: editor.New(value.String())}
		switch value := value.(type) {
		case setting.Choice:
			field.choices = value.Words
		case setting.Switch:
			field.choices = []string{"true", "false"}
		}
		d.fields = append(d.fields, field)
	}
	return d
}

func (d *settingsDialog) draw(cells, height int) []text.Line {
	cells = min(cells-2, formCells)
	var lines []text.Line
	for i, field := range d.fields {
		value := text.Plain.Text(field.value.Text())
		if i == d.cursor {
			value = field.value.DrawField(cells / 2)
		}
		if field.value.Text() == "" {
			value = text.Cat(value, text.Dim.Text("default"))
		}
		if field.choices != nil {
			value = nil
		}
		for _, choice := range field.choices {
			word := cmp.Or(switchWords[choice], choice)
			option := text.Dim.Text("○ " + word)
			if choice == field.value.Text() {
				option = (text.Accent | text.Bold).Text("● " + word)
			}
			value = text.Join(text.Gap(2), value, option)
		}
		lines = append(lines, formRow(i == d.cursor, text.Cat(text.Plain.Text(field.Label()).Fit(17), value), cells))
	}
	return drawForm("Settings", lines, d.fields[d.cursor].About, d.problem, cells, height)
}

func (d *settingsDialog) press(message tea.KeyMsg) tea.Cmd {
	field, key := &d.fields[d.cursor], message.String()
	_, isSize := field.Of(&d.m.settings).(setting.Size)
	d.problem = nil
	switch step := stepOf(key, "up", "down") + stepOf(key, "shift+tab", "tab") + stepOf(key, "k", "j"); {
	case key == "esc":
		d.m.dialog = nil
	case key == "enter":
		return d.save()
	case step != 0 && (key != "k" || !isSize): // A size may be given in kB.
		d.cursor = (d.cursor + step + len(d.fields)) % len(d.fields)
	case field.choices == nil:
		typeInto(field.value, message)
	default:
		step = stepOf(keyName(message), "left", "right") + stepOf(key, "", " ")
		field.value = editor.New(field.choices[(max(slices.Index(field.choices, field.value.Text()), 0)+step+len(field.choices))%len(field.choices)])
	}
	return nil
}

func (d *settingsDialog) save() tea.Cmd {
	m, texts := d.m, map[string]string{}
	for _, field := range d.fields {
		texts[field.Name] = strings.TrimSpace(field.value.Text())
	}
	settings, err := setting.WithStored(m.settings, func(entry setting.Entry) string { return texts[entry.Name] })
	if d.problem = err; err != nil {
		return nil
	}
	return background(m, func() (Settings, error) { return settings, m.bench.SaveSettings(m.ctx, settings) }, func(settings Settings, err error) tea.Cmd {
		m.settings = settings
		m.closeDialog(d)
		if err != nil {
			m.fail(fmt.Errorf("the settings hold until you quit, but were not saved: %w", err))
		} else {
			m.say("Settings saved; they hold from the next run.")
		}
		return tea.Batch(m.mouseMode(), m.planAgain())
	})
}

func (d *settingsDialog) hints() []hint {
	return []hint{{"enter", "save"}, {"esc", "cancel"}, {"↑↓", "setting"}, {"←→", "choose"}, {"ctrl+u", "clear"}}
}

// closeDialog closes d, unless the user has moved on to another dialog.
func (m *model) closeDialog(d dialog) {
	if m.dialog == d {
		m.dialog = nil
	}
}

type sourceDialog struct {
	m       *model
	path    *editor.Editor
	problem error
}

func newSourceDialog(m *model, path string) *sourceDialog {
	return &sourceDialog{m: m, path: editor.New(path)}
}

func (d *sourceDialog) draw(cells, height int) []text.Line {
	cells = min(cells-2, formCells)
	field := text.Cat(text.Accent.Text("[NAME=]PATH  "), d.path.DrawField(cells-paneMargin-13))
	return drawForm("Add a source", []text.Line{field}, "A Parquet file, folder or glob, a SQLite file, or tpch:1 for generated data.", d.problem, cells, height)
}

func (d *sourceDialog) press(message tea.KeyMsg) tea.Cmd {
	m, source := d.m, strings.TrimSpace(d.path.Text())
	d.problem = nil
	switch {
	case message.Type == tea.KeyEsc:
		m.dialog = nil
	case message.Type != tea.KeyEnter:
		typeInto(d.path, message)
	case source != "":
		m.dialog = nil
		return m.whenIdle(func() tea.Cmd {
			return m.addSources([]string{source}, func(err error) tea.Cmd {
				if err != nil && !errors.Is(err, context.Canceled) {
					m.dialog, d.problem = d, err
				} else if m.succeeded(err) {
					m.say("Added %s.", source)
				}
				return tea.Batch(m.editor.loadTables(), m.planAgain())
			})
		})
	}
	return nil
}

func (d *sourceDialog) hints() []hint { return []hint{{"enter", "add"}, {"esc", "cancel"}} }

type exportChoice struct {
	name, about string
	export      Export
	path        *editor.Editor
}

type exportDialog struct {
	m       *model
	choices []exportChoice
	cursor  int
	problem error
	// exists says that the file is there, and that enter again overwrites it.
	exists bool
}

// chooseExport offers whatever there is to export, starting at what the screen shows.
func (m *model) chooseExport() {
	d := &exportDialog{m: m}
	offer := func(screen int, name, about, path string, export Export) {
		if screen == m.active {
			d.cursor = len(d.choices)
		}
		d.choices = append(d.choices, exportChoice{name, about, export, editor.New(path)})
	}
	if m.hasStages() {
		offer(onStages, "Plan JSON", "The whole run record. daftui open shows it again, without the data.", "run.json", Export{Kind: ExportRecord, Run: m.run})
		offer(onPlan, "Mermaid", "The stages and their operators as a diagram.", "plan.mmd", Export{Kind: ExportMermaid, Run: m.run})
		offer(-1, "Daft JSON", "The physical plan in the shape of Daft's.", "plan.daft.json", Export{Kind: ExportDaftJSON, Run: m.run})
	}
	if m.job != nil && m.run.Status == record.Done {
		offer(onResults, "Results", "All rows. The name's ending chooses: .csv, .json, .parquet or .arrow.", "results.csv", Export{Kind: ExportResults, Run: m.run, Job: m.job})
	}
	if m.comparison != nil {
		offer(onCompare, "Comparison", "Totals and plans as Markdown.", "comparison.md", Export{Kind: ExportComparison, Comparison: m.comparison})
	}
	if suite := m.suite.suites[m.suite.format]; suite != nil {
		offer(onSuite, "TPC-H suite", "Each query's times as Markdown.", "tpch.md", Export{Kind: ExportSuite, Suite: suite})
	}
	if len(d.choices) == 0 {
		m.warn("There is nothing to export yet.")
		return
	}
	m.dialog = d
}

func (d *exportDialog) draw(cells, height int) []text.Line {
	cells = min(cells-2, formCells)
	var lines []text.Line
	for i, choice := range d.choices {
		path := text.Dim.Text(choice.path.Text())
		if i == d.cursor {
			path = choice.path.DrawField(cells - paneMargin - 16)
		}
		lines = append(lines, formRow(i == d.cursor, text.Cat(text.Plain.Text(choice.name).Fit(14), path), cells))
	}
	return drawForm("Export", lines, d.choices[d.cursor].about, d.problem, cells, height)
}

func (d *exportDialog) press(message tea.KeyMsg) tea.Cmd {
	m, key, choice := d.m, message.String(), d.choices[d.cursor]
	export := choice.export
	export.Path, export.Overwrite = strings.TrimSpace(choice.path.Text()), d.exists
	d.problem, d.exists = nil, false
	switch step := stepOf(key, "up", "down") + stepOf(key, "shift+tab", "tab"); {
	case key == "esc":
		m.dialog = nil
	case step != 0:
		d.cursor = (d.cursor + step + len(d.choices)) % len(d.choices)
	case key != "enter":
		typeInto(choice.path, message)
	case export.Path != "":
		m.dialog = nil
		return m.whenIdle(func() tea.Cmd {
			return begin(m, exporting, "exporting", func(ctx context.Context, _ *activity) (string, error) {
				return export.Path, m.bench.Export(ctx, export)
			}, d.finish)
		})
	}
	return nil
}

func (d *exportDialog) finish(path string, err error) tea.Cmd {
	switch d.exists = errors.Is(err, fs.ErrExist); {
	case d.exists:
		d.m.dialog, d.problem = d, fmt.Errorf("%s exists; enter again overwrites it", path)
	case err != nil && !errors.Is(err, context.Canceled):
		d.m.dialog, d.problem = d, err
	case d.m.succeeded(err):
		d.m.say("Wrote %s.", path)
	}
	return nil
}

func (d *exportDialog) hints() []hint {
	return []hint{{"enter", "write"}, {"esc", "cancel"}, {"↑↓", "what to export"}, {"ctrl+u", "clear the name"}}
}
