package ui

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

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

// setting is a field of the settings dialog: one of its choices, or without any, free text.
type setting struct {
	name, about string
	choices     []string
	value       *editor.Editor
}

type settingsDialog struct {
	m                                                             *model
	mode, memory, threads, join, partitions, filters, runs, mouse setting
	cursor                                                        int
	problem                                                       error
}

func newSettingsDialog(m *model) *settingsDialog {
	now, onOff := m.settings, []string{"on", "off"}
	number := func(n int) *editor.Editor {
		if n == 0 {
			return editor.New("")
		}
		return editor.New(strconv.Itoa(n))
	}
	flag := func(on bool) *editor.Editor { return editor.New(map[bool]string{true: "on", false: "off"}[on]) }
	return &settingsDialog{
		m:          m,
		memory:     setting{"memory limit", "Past it, the query spills to disk. For example 64MiB or 2GiB; the default is half of the machine's.", nil, editor.New(now.MemoryLimit)},
		threads:    setting{"threads", "The number of workers. The default is one for each core.", nil, number(now.Threads)},
		mode:       setting{"mode", "Adaptive plans again between stages; static plans once.", []string{record.ModeAdaptive, record.ModeStatic}, editor.New(now.Mode)},
		join:       setting{"joins", "Shuffle repartitions both sides of each join, as a cluster would.", []string{"auto", "shuffle", "broadcast"}, editor.New(now.Join)},
		partitions: setting{"partitions", "Of a hash exchange. By default the planner chooses.", nil, number(now.Partitions)},
		filters:    setting{"join filters", "Whether a join's keys are pushed into the scan of its other side.", onOff, flag(now.RuntimeFilters)},
		runs:       setting{"repeats", "How often a comparison runs each mode.", nil, number(now.Repeat)},
		mouse:      setting{"mouse", "Off leaves the mouse to the terminal, for selecting text.", onOff, flag(now.Mouse)},
	}
}

func (d *settingsDialog) fields() []*setting {
	return []*setting{&d.memory, &d.threads, &d.mode, &d.join, &d.partitions, &d.filters, &d.runs, &d.mouse}
}

func (d *settingsDialog) draw(cells, height int) []text.Line {
	cells = min(cells-2, formCells)
	var lines []text.Line
	for i, field := range d.fields() {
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
			option := text.Dim.Text("○ " + choice)
			if choice == field.value.Text() {
				option = (text.Accent | text.Bold).Text("● " + choice)
			}
			value = text.Join(text.Gap(2), value, option)
		}
		lines = append(lines, formRow(i == d.cursor, text.Cat(text.Plain.Text(field.name).Fit(15), value), cells))
	}
	return drawForm("Settings", lines, d.fields()[d.cursor].about, d.problem, cells, height)
}

func (d *settingsDialog) press(message tea.KeyMsg) tea.Cmd {
	fields, key := d.fields(), message.String()
	field := fields[d.cursor]
	d.problem = nil
	switch step := stepOf(key, "up", "down") + stepOf(key, "shift+tab", "tab") + stepOf(key, "k", "j"); {
	case key == "esc":
		d.m.dialog = nil
	case key == "enter":
		return d.save()
	case step != 0 && (key != "k" || field != &d.memory): // A size may be given in kB.
		d.cursor = (d.cursor + step + len(fields)) % len(fields)
	case field.choices == nil:
		typeInto(field.value, message)
	default:
		step = stepOf(keyName(message), "left", "right") + stepOf(key, "", " ")
		field.value = editor.New(field.choices[(max(slices.Index(field.choices, field.value.Text()), 0)+step+len(field.choices))%len(field.choices)])
	}
	return nil
}

func (d *settingsDialog) save() tea.Cmd {
	number := func(field setting) int {
		given := strings.TrimSpace(field.value.Text())
		n, err := strconv.Atoi(given)
		if given != "" && (err != nil || n < 1) {
			d.problem = fmt.Errorf("%s must be a whole number from 1 up, or empty for the default", field.name)
		}
		return n
	}
	m, settings := d.m, Settings{
		Mode: d.mode.value.Text(), MemoryLimit: strings.TrimSpace(d.memory.value.Text()), Join: d.join.value.Text(),
		Threads: number(d.threads), Partitions: number(d.partitions), Repeat: number(d.runs),
		RuntimeFilters: d.filters.value.Text() == "on", Mouse: d.mouse.value.Text() == "on",
	}
	if d.problem != nil {
		return nil
	}
	return background(m, func() (Settings, error) { return settings, m.bench.SaveSettings(m.ctx, settings) }, func(settings Settings, err error) tea.Cmd {
		if d.problem = err; err != nil {
			return nil
		}
		m.settings = settings
		m.closeDialog(d)
		m.say("Settings saved; they hold from the next run.")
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
