package ui

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// Off a terminal, reports are laid out for pipedCells, and values and errors are neither cut nor wrapped.
const (
	pipedCells = 120
	unbounded  = 1 << 30
)

// Safe spells out the control characters in text, so that it can be printed.
func Safe(s string) string { return text.Safe(s) }

// Printer writes the explorer's views as text: in colour and at its width to a
// terminal, else plain. It never asks the terminal anything, and so keeps to
// the 16 colours that suit any background. Goroutines may share it.
type Printer struct {
	mutex    sync.Mutex
	out      io.Writer
	theme    *text.Theme
	terminal *os.File
	// progressShown says that the cursor stands at the end of a progress line.
	progressShown bool
}

// NewPrinter makes a printer that writes to out.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: out, theme: text.NewTheme(text.Unstyled, true)}
	if file, ok := out.(*os.File); ok && term.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" {
		p.terminal, p.theme = file, text.NewTheme(min(text.DetectDepth(file), text.Colours16), true)
	}
	return p
}

// Plan prints the logical plans and the stages of a query that has not run.
func (p *Printer) Plan(run *record.Run) error {
	return p.print(view.PlanReport(run, p.width(pipedCells)))
}

// Analyzed prints what was measured in a run, for each stage and operator, and the findings.
func (p *Printer) Analyzed(run *record.Run) error {
	return p.print(view.RunReport(run, p.width(pipedCells)))
}

// Comparison prints the totals of two runs and their aligned plans.
func (p *Printer) Comparison(comparison *record.Comparison) error {
	return p.print(view.CompareReport(comparison, p.width(pipedCells)))
}

// Tuning prints what was tried, and how to make each gain real.
func (p *Printer) Tuning(tuning *record.Tuning) error {
	return p.print(view.TuningReport(tuning, p.width(pipedCells)))
}

// Suite prints each query's times in both modes, and the totals.
func (p *Printer) Suite(suite *record.Suite) error {
	return p.print(view.SuiteReport(suite, p.width(pipedCells)))
}

// Check prints each query's figures beside its baseline, and what got worse.
func (p *Printer) Check(check *record.Check) error {
	return p.print(view.CheckDocument(check).Lines(p.width(unbounded)))
}

// Result prints the first rows of a result that has total rows in all.
func (p *Printer) Result(columns []record.Column, rows Rows, total int64) error {
	const flushCells = 16 << 10
	var lines []text.Line
	held := 0
	err := drawTable(columns, rows, total, p.width(unbounded), func(more ...text.Line) error {
		lines = append(lines, more...)
		if held += more[0].Width(); held < flushCells {
			return nil
		}
		full := lines
		lines, held = nil, 0
		return p.print(full)
	})
	if err != nil {
		return err
	}
	return p.print(lines)
}

// Tables prints tables with their columns.
func (p *Printer) Tables(tables []Table) error { return p.print(tableList(tables)) }

// Error prints a fault, and marks its place in sql if it has one.
func (p *Printer) Error(sql string, fault *record.Error) error {
	return p.print(view.Fault(sql, fault, p.width(unbounded)))
}

// Warning prints a warning.
func (p *Printer) Warning(message string) error {
	return p.print(text.Hang((text.Warn | text.Bold).Text("warning: "), text.Plain.Text(message), p.width(unbounded)))
}

// RunProgress replaces the progress line with the state of a run. Off a terminal it does nothing.
func (p *Printer) RunProgress(run *record.Run) {
	parts := []text.Line{text.Plain.Text(figure.Of(run.Seconds, figure.Seconds))}
	if spilled := figure.Value(run.SpilledBytes); spilled > 0 {
		parts = append(parts, text.Warn.Text("spilled "+figure.Bytes(spilled)))
	}
	if n := len(run.Replans); n > 0 {
		parts = append(parts, text.Change.Text(figure.Plural(n, "re-plan")))
	}
	for i := range run.Stages {
		if run.Stages[i].Status == record.Running {
			parts = append(parts, view.StageTitle(&run.Stages[i]))
		}
	}
	p.showProgress(text.Join(text.Gap(2), meter(run.Progress, 20), text.Dotted(parts...)))
}

// Progress replaces the progress line with a label and a bar. Off a terminal it does nothing.
func (p *Printer) Progress(label string, done, total int64) {
	p.showProgress(text.Join(text.Gap(2), meter(fractionOf(done, total), 20), text.Plain.Text(label)))
}

// ClearProgress removes the progress line. Printing anything else does so too.
func (p *Printer) ClearProgress() { _ = p.print(nil) }

func fractionOf(done, total int64) *float64 {
	if total <= 0 {
		return nil
	}
	return record.Known(float64(done) / float64(total))
}

// meter is a progress bar and its percentage, or nothing if progress is not known.
func meter(fraction *float64, cells int) text.Line {
	if fraction == nil {
		return nil
	}
	return text.Cat(text.Meter(*fraction, cells, text.Accent), text.Plain.Text(figure.Percent(*fraction)).Right(5))
}

func (p *Printer) showProgress(line text.Line) {
	if p.terminal == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.progressShown = true
	_, _ = io.WriteString(p.out, "\r"+p.theme.Render(line.Clip(p.width(80)-1))+ansi.EraseLineRight)
}

func (p *Printer) width(otherwise int) int {
	if p.terminal != nil {
		if cells, _, err := term.GetSize(p.terminal.Fd()); err == nil && cells >= 20 {
			return cells
		}
	}
	return otherwise
}

func (p *Printer) print(lines []text.Line) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var out strings.Builder
	if p.progressShown {
		out.WriteString("\r" + ansi.EraseLineRight)
		p.progressShown = false
	}
	for _, line := range lines {
		out.WriteString(strings.TrimRight(p.theme.Render(line), " ") + "\n")
	}
	if out.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(p.out, out.String())
	return err
}
