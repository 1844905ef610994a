package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// measure is one of the figures by which a query is judged.
type measure struct {
	kind string
	// does completes "The query ...", around the spelt figure.
	does  string
	spell func(int64) string
	// least is the growth that is never worth a failure.
	least int64
	total func(record.Work) *int64
	// ofTable and ofJoin give a part's share of the total, where it has one.
	ofTable, ofJoin func(*Part) int64
}

var measures = []measure{
	{
		kind: "rows_read", does: "reads %s rows", spell: figure.Exact, least: 10,
		total: func(w record.Work) *int64 { return w.RowsRead }, ofTable: func(p *Part) int64 { return p.RowsRead },
	},
	{
		kind: "files_read", does: "reads %s files", spell: figure.Exact,
		total: func(w record.Work) *int64 { return w.FilesRead }, ofTable: func(p *Part) int64 { return p.FilesRead },
	},
	{
		kind: "bytes_read", does: "reads %s", spell: figure.Bytes, least: 16 << 10,
		total: func(w record.Work) *int64 { return w.BytesRead }, ofTable: func(p *Part) int64 { return p.BytesRead },
	},
	{
		kind: "join_rows", does: "passes %s rows through joins", spell: figure.Exact, least: 10,
		total: func(w record.Work) *int64 { return w.JoinRows }, ofJoin: func(p *Part) int64 { return p.JoinRows },
	},
	{
		kind: "spilled_bytes", does: "spills %s", spell: figure.Bytes, least: 64 << 10,
		total: func(w record.Work) *int64 { return w.SpilledBytes },
	},
	{
		kind: "pages_read", does: "reads %s pages", spell: figure.Exact, least: 4,
		total: func(w record.Work) *int64 { return w.PagesRead },
	},
}

// judge sets what a query did beside what it did for the baseline.
//
// Totals are judged, not tables or joins, since a new plan may move work from one to another and be no worse. A table
// that has grown may be read that much more, since new data is not the query's fault.
func judge(before, after *Footprint, tolerance float64) (record.Outcome, []record.Problem) {
	var problems []record.Problem
	if before.Engine != after.Engine {
		problems = append(problems, engineChange(after))
	}
	outcome, blamed := record.OutcomeSame, map[*Part]bool{}
	for _, m := range measures {
		was, now := m.total(before.Work), m.total(after.Work)
		if was == nil || now == nil {
			continue
		}
		switch expected := m.expected(before, after); {
		case float64(*now) > expected*(1+tolerance)+float64(m.least):
			// More files, rows and bytes in one scan are one problem.
			if problem, part := m.problem(before, after); part == nil || !blamed[part] {
				problems, blamed[part] = append(problems, problem), true
			}
		case float64(*now)*(1+tolerance)+float64(m.least) < float64(*was):
			outcome = record.OutcomeBetter
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after.found)) {
		// Where there are more of a kind than before, any may be the new one.
		if len(after.found[key]) > before.Findings[key] {
			for _, finding := range after.found[key] {
				problems = append(problems, record.Problem{
					Kind: record.ProblemFinding, Line: finding.Line, Message: finding.Problem, Advice: finding.Advice,
				})
			}
		}
	}
	if len(problems) > 0 {
		return record.OutcomeWorse, problems
	}
	return outcome, nil
}

func engineChange(after *Footprint) record.Problem {
	message := "The query runs on the " + after.Engine + " engine now"
	if after.handover != nil {
		message += ", because " + after.handover.Detail
	}
	return record.Problem{
		Kind: record.ProblemEngine, Message: message + ".",
		Advice: "Its figures cannot be set beside the baseline's. If that is intended, run with --update.",
	}
}

// growth is the factor by which a table has grown, in rows or in files. It is 1 for one that has not.
func (m measure) growth(table string, before, after *Footprint) float64 {
	was, now := figure.Value(before.Tables[table]), figure.Value(after.Tables[table])
	if (m.kind == "files_read" || was.TableRows == 0 || now.TableRows == 0) && was.TableFiles > 0 {
		return max(float64(now.TableFiles)/float64(was.TableFiles), 1)
	}
	if was.TableRows == 0 {
		return 1
	}
	return max(float64(now.TableRows)/float64(was.TableRows), 1)
}

// expected is the baseline's total, grown as the tables have. Joins and spill may grow as the fastest table did.
func (m measure) expected(before, after *Footprint) float64 {
	sum, most := 0.0, 1.0
	for _, table := range slices.Sorted(maps.Keys(before.Tables)) {
		growth := m.growth(table, before, after)
		if most = max(most, growth); m.ofTable != nil {
			sum += growth * float64(m.ofTable(before.Tables[table]))
		}
	}
	if m.ofTable != nil {
		return sum
	}
	return most * float64(*m.total(before.Work))
}

// problem blames the table or the join that added most to a total.
func (m measure) problem(before, after *Footprint) (record.Problem, *Part) {
	was, now := *m.total(before.Work), *m.total(after.Work)
	problem := record.Problem{Kind: m.kind}
	problem.Message = fmt.Sprintf("The query "+m.does+", up from %s.", m.spell(now), m.spell(was))
	old, parts, share, subject := before.Tables, after.Tables, m.ofTable, "The scan of "
	if m.ofJoin != nil {
		old, parts, share, subject = before.Joins, after.Joins, m.ofJoin, "The join of "
	}
	if share == nil {
		problem.Line = after.spill.line
		return problem, nil
	}
	added := func(name string) int64 { return share(parts[name]) - share(cmp.Or(old[name], &Part{})) }
	name := slices.MaxFunc(slices.Sorted(maps.Keys(parts)), func(a, b string) int {
		return cmp.Compare(added(a), added(b))
	})
	problem.Line = parts[name].line
	problem.Message += fmt.Sprintf(" %s%s adds %s.", subject, cmp.Or(name, "generated rows"), m.spell(added(name)))
	if was, now := old[name], parts[name]; was != nil && now.FilesRead > was.FilesRead && now.TableFiles > 1 {
		problem.Message += fmt.Sprintf(" The table has %s, and it reads %s where it read %s.",
			figure.Plural(now.TableFiles, "file"), figure.Exact(now.FilesRead), figure.Exact(was.FilesRead))
	}
	return problem, parts[name]
}
