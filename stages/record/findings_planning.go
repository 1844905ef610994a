package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

// slowPlanningSeconds is the least planning that a person notices.
const slowPlanningSeconds = 0.25

// planningPart is one thing that planning spent time on.
type planningPart struct {
	seconds      float64
	what, advice string
	// table is set for the opening of one.
	table string
}

// IsText reports whether the scan parses CSV or JSON.
func (s *Scan) IsText() bool { return s.Format == "csv" || s.Format == "json" }

func (d diagnosis) openingSeconds(table string) (seconds float64) {
	for _, opening := range figure.Value(d.run.Planning).Tables {
		if opening.Table == table {
			seconds += opening.Seconds
		}
	}
	return seconds
}

// slowPlanning names the part of planning that took most of it, if that was measured and no other finding names it.
func (d diagnosis) slowPlanning(causes []Finding) []Finding {
	planning, whole := figure.Value(d.run.PlanningSeconds), figure.Value(d.run.Seconds)
	planning -= figure.Value(figure.Value(d.run.Handover).Seconds) // The local engine's attempt was no planning.
	if d.run.Status == Running || planning < slowPlanningSeconds || planning <= whole/2 || planning > whole {
		return nil
	}
	share := percent(planning / whole)
	finding := Finding{Kind: FindingSlowPlanning, Problem: "Planning took " + share + " of the time."}
	part := slices.MaxFunc(d.planningParts(), func(a, b planningPart) int { return cmp.Compare(a.seconds, b.seconds) })
	if part.seconds < planning/2 {
		return []Finding{finding.about(share).costing(planning)}
	}
	share = percent(part.seconds / whole)
	finding.Problem, finding.Advice = fmt.Sprintf("%s took %s of the time.", part.what, share), part.advice
	if scan, found := d.scanOf(part.table); found {
		isTold := func(f Finding) bool {
			isOfFiles := f.Kind == FindingTinyFiles || f.Kind == FindingTooManyRequests
			return isOfFiles && figure.Value(d.byID[*f.Operator].Scan).Table == part.table
		}
		if slices.ContainsFunc(causes, isTold) {
			return nil
		}
		finding = d.finding(scan, FindingSlowPlanning, finding.Problem, finding.Advice)
		if scan.Scan.IsText() {
			finding.Kind, finding.Advice = FindingParsedText, "A Parquet copy needs no parsing; daftui tune tries one."
			finding.Problem = fmt.Sprintf("Parsing the text of %s, to check it and find its types, took %s of the time.",
				part.table, share)
		}
	}
	return []Finding{finding.about(share).costing(part.seconds)}
}

func (d diagnosis) scanOf(table string) (scan placed, found bool) {
	at := slices.IndexFunc(d.operators, func(o placed) bool { return o.Scan != nil && o.Scan.Table == table })
	if at < 0 || table == "" {
		return scan, false
	}
	return d.operators[at], true
}

func (d diagnosis) planningParts() []planningPart {
	p := figure.Value(d.run.Planning)
	sampling := planningPart{what: "Sampling tables, to check estimates,", advice: "--mode static takes no samples."}
	for _, sample := range d.run.Samples {
		sampling.seconds += sample.Seconds
	}
	text, plan := figure.Bytes(int64(len(d.run.SQL))), figure.Plural(len(d.operators), "operator")
	parts := []planningPart{
		sampling,
		{seconds: p.ParseSeconds, what: "Parsing " + text + " of SQL"},
		{seconds: p.BindSeconds, what: "Finding the columns and types of " + text + " of SQL"},
		{seconds: p.OptimizeSeconds, what: "Optimizing a plan of " + plan + ", with the statistics for it,"},
		{seconds: p.ReplanSeconds, what: "Re-planning between stages", advice: "--mode static keeps the first plan."},
	}
	for _, opening := range p.Tables {
		part := planningPart{seconds: opening.Seconds, what: "Opening " + opening.Table, table: opening.Table}
		remote := figure.Value(opening.Remote)
		switch o, found := d.scanOf(opening.Table); {
		case found && logAdvice[o.Scan.Format] != "":
			part.what = "Reading the log of " + opening.Table
		case found && figure.Value(o.Scan.Files) >= manyFiles:
			files, skipped := *o.Scan.Files, figure.Value(o.Scan.FilesSkipped)
			part.what = fmt.Sprintf("Reading the footers of the %s files of %s", figure.Exact(files), opening.Table)
			if skipped >= files/2 {
				part.advice = "The query needs " + figure.Exact(files-skipped) + " of them. " +
					"Name only their folders, with read_parquet and a glob."
			}
		}
		if 2*remote.WaitSeconds > opening.Seconds {
			part.what += ", mostly waiting for " + figure.Plural(remote.Requests, "request") + ","
		}
		parts = append(parts, part)
	}
	return parts
}
