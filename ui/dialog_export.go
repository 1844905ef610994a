package ui

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// exportDialog has a row, with a file's name, for each thing that can be exported.
type exportDialog struct {
	form
	choices []exportChoice
}

type exportChoice struct {
	name, about string
	export      Export
	path        *editor.Editor
}

// existsError asks before a file is overwritten. While it is on show, enter says yes.
type existsError struct{ path string }

func (e existsError) Error() string { return e.path + " exists; enter again overwrites it" }

// chooseExport offers whatever there is to export, starting at what the screen shows.
func (w *workspace) chooseExport() {
	const asPage = "as one page to send: .html, or .md for Markdown."
	d := &exportDialog{form: form{work: w}}
	offer := func(onShow bool, name, about string, export Export) {
		if onShow {
			d.cursor = len(d.choices)
		}
		d.choices = append(d.choices, exportChoice{name, about, export, editor.New(export.Path)})
	}
	if w.hasStages() {
		offer(w.active == onStages, "Run record",
			"The whole run as JSON. daftui open shows it again, without the data.",
			Export{Kind: ExportRecord, Path: "run.json", Run: w.run})
		offer(w.active == onQuery || w.active == onTimeline, "Report", "The SQL with its costs, "+asPage,
			Export{Kind: ExportReport, Path: "run.html", Run: w.run})
		offer(w.active == onPlan, "Mermaid", "The stages and their operators as a diagram.",
			Export{Kind: ExportMermaid, Path: "plan.mmd", Run: w.run})
		offer(false, "Daft JSON", "The physical plan in the shape of Daft's.",
			Export{Kind: ExportDaftJSON, Path: "plan.daft.json", Run: w.run})
	}
	if run, job := w.rows(); job != nil && run.Status == record.Done {
		offer(w.active == onResults, "Results",
			"All rows, in the query's order. The name's ending chooses: .csv, .json, .parquet or .arrow.",
			Export{Kind: ExportResults, Path: "results.csv", Run: run, Job: job})
	}
	if w.comparison != nil {
		offer(w.active == onCompare, "Comparison", "The verdict and the plans, "+asPage,
			Export{Kind: ExportComparison, Path: "comparison.html", Comparison: w.comparison})
	}
	if w.suite != nil {
		offer(w.active == onSuite, "TPC-H suite", "Each query's times, "+asPage,
			Export{Kind: ExportSuite, Path: "tpch.md", Suite: w.suite})
	}
	if t := w.tuned.Tuning.Tuning; t != nil {
		offer(w.active == onTune, "Tuning", "What was tried, and each gain, "+asPage,
			Export{Kind: ExportTuning, Path: "tuning.html", Tuning: t})
	}
	if len(d.choices) == 0 {
		w.warn("There is nothing to export yet.")
		return
	}
	w.dialog = d
}

func (d *exportDialog) layout(cells, height int) block {
	cells = formWidth(cells)
	var lines []text.Line
	for i, choice := range d.choices {
		path := text.Dim.Text(choice.path.Text())
		if i == d.cursor {
			path = choice.path.DrawField(cells - paneMargin - 16)
		}
		lines = append(lines, d.row(i, text.Cat(text.Plain.Text(choice.name).Fit(14), path), cells))
	}
	return d.frame("Export", lines, d.choices[d.cursor].about, cells, height)
}

func (d *exportDialog) actions() []action {
	return []action{
		bind("enter", "write", "", d.write),
		d.work.closeKey("esc", "cancel"),
		bindPair(formRows, "what to export", "", func(step int) { d.move(step, len(d.choices)) }),
		clearKey(d, "clear the name"),
	}
}

func (d *exportDialog) typed(message tea.KeyMsg) {
	d.problem = nil
	typeInto(d.choices[d.cursor].path, message)
}

// write closes the dialog, and opens it again if the file cannot be written.
func (d *exportDialog) write() tea.Cmd {
	w, choice := d.work, d.choices[d.cursor]
	export := choice.export
	if export.Path = strings.TrimSpace(choice.path.Text()); export.Path == "" {
		return nil
	}
	export.Overwrite = errors.Is(d.problem, existsError{export.Path})
	w.dialog = nil
	write := func(ctx context.Context, _ *activity) (string, error) { return w.bench.Export(ctx, export) }
	finish := func(note string, err error) tea.Cmd { return d.finish(export.Path, note, err) }
	return w.whenIdle(func() tea.Cmd { return begin(w, exporting, "exporting", write, finish) })
}

func (d *exportDialog) finish(path, note string, err error) tea.Cmd {
	switch w := d.work; {
	case errors.Is(err, fs.ErrExist):
		w.dialog, d.problem = d, existsError{path}
	case err != nil && !errors.Is(err, context.Canceled):
		w.dialog, d.problem = d, err
	case err == nil && note != "":
		w.warn("Wrote %s, and %s.", path, note)
	case w.succeeded(err):
		w.say("Wrote %s.", path)
	}
	return nil
}
