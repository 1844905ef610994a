package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// footprintOf takes the steady figures from a finished run.
func footprintOf(run *record.Run) *Footprint {
	f := &Footprint{
		Engine: run.Engine, Tables: map[string]*Part{}, Joins: map[string]*Part{}, Findings: map[string]int{},
		found: map[string][]record.Finding{}, handover: run.Handover,
	}
	f.addFindings(run)
	if run.Engine == record.EngineSQLite { // It counts for the whole statement only.
		f.PagesRead = run.Stages[0].PagesRead
		return f
	}
	lines, tablesOfStage := record.IndexLines(run.SQL), map[int][]string{}
	for _, stage := range run.Stages {
		tablesOfStage[stage.ID] = f.addOperator(stage.Root, lines, tablesOfStage)
	}
	var sum Part
	for _, part := range slices.Concat(slices.Collect(maps.Values(f.Tables)), slices.Collect(maps.Values(f.Joins))) {
		sum.RowsRead += part.RowsRead
		sum.BytesRead += part.BytesRead
		sum.FilesRead += part.FilesRead
		sum.JoinRows += part.JoinRows
	}
	f.Work = record.Work{
		RowsRead: &sum.RowsRead, BytesRead: &sum.BytesRead, FilesRead: &sum.FilesRead, JoinRows: &sum.JoinRows,
		SpilledBytes: run.SpilledBytes,
	}
	return f
}

// addOperator counts an operator and those below it, and gives the tables from which its rows come, in order.
func (f *Footprint) addOperator(o *record.Operator, lines record.LineIndex, ofStage map[int][]string) []string {
	if o == nil {
		return nil
	}
	var tables []string
	for _, child := range o.Children {
		tables = append(tables, f.addOperator(child, lines, ofStage)...)
	}
	if o.Stage != nil {
		tables = append(tables, ofStage[*o.Stage]...)
	}
	if o.Scan != nil {
		tables = append(tables, o.Scan.Table)
	}
	slices.Sort(tables)
	tables = slices.Compact(tables)

	f.spill.blame(o, lines, figure.Value(o.SpilledBytes))
	switch scan := o.Scan; {
	case scan != nil && scan.RowsRead != nil:
		part := partOf(f.Tables, scan.Table)
		part.RowsRead += *scan.RowsRead
		part.BytesRead += figure.Value(scan.BytesRead)
		part.FilesRead += figure.Value(scan.Files) - figure.Value(scan.FilesSkipped)
		part.TableRows = max(part.TableRows, figure.Value(scan.TableRows))
		part.TableFiles = max(part.TableFiles, figure.Value(scan.Files))
		part.blame(o, lines, *scan.RowsRead)
	case o.Kind == record.OpJoin && o.Rows != nil:
		rows := max(*o.Rows, figure.Value(figure.Value(o.Join).PairsTested))
		part := partOf(f.Joins, strings.Join(tables, ", "))
		part.JoinRows += rows
		part.blame(o, lines, rows)
	}
	return tables
}

func partOf(parts map[string]*Part, name string) *Part {
	if parts[name] == nil {
		parts[name] = new(Part)
	}
	return parts[name]
}

// blame takes an operator's line, if it did more than any before it.
func (p *Part) blame(o *record.Operator, lines record.LineIndex, weight int64) {
	if offset, known := o.Offset(); known && weight > p.weight {
		p.line, p.weight = new(lines.Line(offset)), weight
	}
}

// addFindings keeps those that need no clock. Findings draws nothing from a figure that is not known, so they are
// the findings of the same run without its times.
func (f *Footprint) addFindings(run *record.Run) {
	untimed, tableOf := run.Clone(), map[int]string{}
	untimed.Seconds, untimed.PlanningSeconds, untimed.Planning = nil, nil, nil
	untimed.Lines, untimed.Timeline = nil, record.Timeline{}
	for _, blocks := range [][]record.Block{untimed.CTEs, untimed.Subqueries} {
		for i := range blocks {
			blocks[i].Seconds = nil
		}
	}
	for i := range untimed.Stages {
		untimed.Stages[i].Seconds = nil
		untimed.Stages[i].Root.Walk(func(o *record.Operator) {
			o.Seconds, o.Expressions = nil, nil
			if o.Scan != nil {
				tableOf[o.ID] = o.Scan.Table
			}
		})
	}
	for _, finding := range untimed.Findings() {
		// Spill is judged by its size.
		if finding.Severity() == record.SeverityNote || finding.Kind == record.FindingSpill {
			continue
		}
		key := strings.TrimSpace(finding.Kind + " " + tableOf[figure.Value(finding.Operator)])
		f.Findings[key]++
		f.found[key] = append(f.found[key], finding)
	}
}
