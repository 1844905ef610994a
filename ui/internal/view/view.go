// Package view draws run records as lines of text. Its functions are pure, and
// serve both the explorer and the commands that print.
package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// Mark is a glyph for a status, so that colour never carries it alone.
func Mark(status record.Status) text.Line {
	switch status {
	case record.Done:
		return text.Good.Text("✓")
	case record.Running:
		return text.Accent.Text("●")
	case record.Failed:
		return text.Bad.Text("✗")
	case record.Cancelled:
		return text.Warn.Text("■")
	case record.Skipped:
		return text.Faint.Text("⊘")
	case record.Abandoned:
		return text.Change.Text("↯")
	}
	return text.Dim.Text("○")
}

// Status is the mark and the record's word for it.
func Status(status record.Status) text.Line {
	style := map[record.Status]text.Style{
		record.Done: text.Good, record.Running: text.Accent, record.Failed: text.Bad, record.Cancelled: text.Warn,
		record.Abandoned: text.Change,
	}[status]
	return text.Cat(Mark(status), (style | text.Bold).Text(" "+string(status)))
}

// Sources names what a run read, without the folders.
func Sources(sources []record.Source) string {
	var names []string
	for _, source := range sources {
		names = append(names, cmp.Or(source.Name, filepath.Base(source.Path)))
	}
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	return strings.Join(names, ", ")
}

// Context says what ran, and under which settings, as far as a width allows.
func Context(run *record.Run, cells int) text.Line {
	parts := []text.Line{text.Bold.Text(run.Label), text.Plain.Text(Sources(run.Sources)), text.Change.Text(run.Mode)}
	switch {
	case run.Handover != nil:
		parts = append(parts, text.Warn.Text("handed to SQLite"))
	case run.Engine == record.EngineSQLite:
		parts = append(parts, text.Info.Text("run by SQLite"))
	case run.Engine != record.EngineLocal:
		parts = append(parts, text.Info.Text(run.Engine))
	}
	if run.Dialect != "" {
		parts = append(parts, text.Dim.Text(run.Dialect+" dialect"))
	}
	if run.Handover != nil { // The reason is worth having in part.
		return text.Dotted(append(parts, text.Dim.Text(run.Handover.Detail))...).Clip(cells)
	}
	parts = append(parts, text.Dim.Text(run.VersionList()))
	if run.Settings.JoinOrder != "" {
		parts = append(parts, text.Change.Text("forced join order"))
	}
	if len(run.Parameters) > 0 {
		parts = append(parts, text.Dim.Text(text.OneLine(run.ParameterList())))
	}
	if limit := run.Settings.MemoryLimitBytes; limit != nil {
		parts = append(parts, text.Dim.Text(figure.Bytes(*limit)))
	}
	if threads := run.Settings.Threads; threads != nil {
		parts = append(parts, text.Dim.Text(figure.Plural(*threads, "thread")))
	}
	if join := run.Settings.Join; join != "" && join != "auto" {
		parts = append(parts, text.Dim.Text(join+" joins"))
	}
	if filters := run.Settings.RuntimeFilters; filters != nil && !*filters {
		parts = append(parts, text.Dim.Text("no runtime filters"))
	}
	return Leading(parts, cells)
}

// Totals are the known figures of a whole run, the most telling first.
func Totals(run *record.Run) []text.Line {
	if run.Status == record.Planned {
		return []text.Line{text.Dim.Text(figure.Plural(len(run.Stages), "stage"))}
	}
	var totals []text.Line
	add := func(name, value string) {
		if value != "" {
			totals = append(totals, fact(name, value))
		}
	}
	if run.SpilledBytes != nil {
		totals = append(totals, text.Cat(text.Dim.Text("spilled "), spill(run.SpilledBytes, "0 B")))
	}
	add("peak memory", optional(run.PeakMemoryBytes, figure.Bytes))
	add("fetched", downloads(run))
	if run.Status == record.Running {
		return totals
	}
	add("rows", optional(run.Rows, figure.Count))
	if n := len(run.Replans); n > 0 {
		totals = append(totals, text.Change.Text("↻ "+figure.Plural(n, "re-plan")))
	}
	add("planning", optional(run.PlanningSeconds, figure.Seconds))
	add("first row", optional(run.FirstRowSeconds, figure.Seconds))
	return totals
}

// Leading joins as many parts as fit a width.
func Leading(parts []text.Line, cells int) text.Line {
	for len(parts) > 1 && text.Dotted(parts...).Width() > cells {
		parts = parts[:len(parts)-1]
	}
	return text.Dotted(parts...)
}

// stress makes one part of a sentence stand out.
func stress(sentence, part string, plain, stressed text.Style) text.Line {
	before, after, found := strings.Cut(sentence, part)
	if part == "" || !found {
		return plain.Text(sentence)
	}
	return text.Cat(plain.Text(before), stressed.Text(part), plain.Text(after))
}

// FindStage returns the stage with an id, or nil.
func FindStage(run *record.Run, id int) *record.Stage {
	for i := range run.Stages {
		if run.Stages[i].ID == id {
			return &run.Stages[i]
		}
	}
	return nil
}

func fact(name, value string) text.Line {
	return text.Cat(text.Dim.Text(name+" "), text.Plain.Text(value))
}

// known draws a figure, and fades it if it is unknown.
func known[T any](value *T, spell func(T) string) text.Line {
	if value == nil {
		return text.Faint.Text(figure.Unknown)
	}
	return text.Plain.Text(spell(*value))
}

func spill(bytes *int64, none string) text.Line {
	switch {
	case bytes == nil:
		return text.Faint.Text(figure.Unknown)
	case *bytes == 0:
		return text.Dim.Text(none)
	}
	return text.Warn.Text(figure.Bytes(*bytes))
}

// closeEnough is the factor within which an estimate counts as right.
const closeEnough = 1.25

// miss is how rows stand to their estimate: ×12 for more, ÷3.7 for fewer.
func miss(estimated, actual *int64) text.Line {
	if estimated == nil || actual == nil {
		return text.Faint.Text(figure.Unknown)
	}
	ratio, sign := float64(max(*actual, 1))/float64(max(*estimated, 1)), "×"
	if ratio < 1 {
		ratio, sign = 1/ratio, "÷"
	}
	switch {
	case ratio < closeEnough:
		return text.Dim.Text("≈")
	case ratio < 10:
		return text.Dim.Text(sign + figure.Factor(ratio))
	}
	return (text.Warn | text.Bold).Text(sign + figure.Factor(ratio))
}

// Estimate draws an estimated row count.
func Estimate(rows *int64) text.Line {
	if rows == nil {
		return text.Faint.Text(figure.Unknown)
	}
	return text.Dim.Text("~" + figure.Count(*rows))
}

// ratio is part over whole, and zero if there is no whole.
func ratio[N int64 | float64](part, whole N) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func hasStarted(status record.Status) bool {
	return status != record.Planned && status != record.Skipped
}
