package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

const (
	manyFiles     = 100
	tinyFileBytes = 1 << 20
)

func (d diagnosis) eachScan(examine func(placed) []Finding) []Finding {
	var findings []Finding
	told := map[string]bool{}
	for _, o := range d.operators {
		if o.Scan == nil || told[o.Scan.Table] {
			continue
		}
		found := examine(o)
		findings, told[o.Scan.Table] = append(findings, found...), len(found) > 0
	}
	return findings
}

func (d diagnosis) unindexedSplit(o placed) []Finding {
	scan := o.Scan
	if scan.SplitIndexed == nil || *scan.SplitIndexed || scan.TaskCount < 2 {
		return nil
	}
	return []Finding{d.finding(o, FindingUnindexedSplit,
		fmt.Sprintf("%s is split by %s, which has no index, so each of its %d tasks reads the whole table.",
			o.subject(), scan.SplitColumn, scan.TaskCount),
		"Create an index on that column, or split by one that has an index.")}
}

// tinyFiles counts only the files that were read. Their cost is that of opening the table, and of the scan.
func (d diagnosis) tinyFiles(o placed) []Finding {
	scan := o.Scan
	files := figure.Value(scan.Files) - figure.Value(scan.FilesSkipped)
	if files < manyFiles || scan.Files == nil || scan.FileBytes == nil || *scan.FileBytes >= tinyFileBytes**scan.Files {
		return nil
	}
	size := figure.Bytes(*scan.FileBytes / *scan.Files)
	problem := fmt.Sprintf("%s reads %s files of %s on average.", o.subject(), figure.Exact(files), size)
	finding := d.finding(o, FindingTinyFiles, problem, "Merge them into fewer, larger files.").about(size)
	if o.Seconds == nil {
		return []Finding{finding}
	}
	opening := d.openingSeconds(scan.Table)
	seconds, whole := opening+o.ownSeconds(nil), opening+d.total
	if seconds < leastShare*whole {
		return nil
	}
	if opening > 0 {
		finding.Problem += fmt.Sprintf(" Opening and reading them took %s of the time.", percent(seconds/whole))
	}
	return []Finding{finding.costing(seconds)}
}

// deletedRows finds a scan of which much is rows that a table's log has deleted. Their cost is their share of its time.
func (d diagnosis) deletedRows(o placed) []Finding {
	const fewestRows, leastDeleted = 10_000, 0.25
	deleted, read := o.Scan.RowsDeleted, figure.Value(o.Scan.RowsRead)
	share := float64(deleted) / float64(max(read, deleted, 1))
	if deleted < fewestRows || share < leastDeleted {
		return nil
	}
	advice := "Have its writer rewrite those files: OPTIMIZE or REORG TABLE ... APPLY (PURGE)."
	if o.Scan.Format == "iceberg" {
		advice = "Have its writer rewrite those files: rewrite_data_files."
	}
	problem := fmt.Sprintf("%s read %s rows, and %s of them are deleted but still in their files.",
		o.subject(), figure.Exact(read), percent(share))
	finding := d.finding(o, FindingDeletedRows, problem, advice).about(percent(share))
	if o.Seconds == nil {
		return []Finding{finding}
	}
	if seconds := share * o.ownSeconds(nil); seconds >= max(leastSeconds, leastShare*d.total) {
		return []Finding{finding.costing(seconds)}
	}
	return nil
}

// ownSeconds is an operator's time without that of its expressions, but for those in some spans.
func (o *Operator) ownSeconds(with []TextSpan) float64 {
	seconds := figure.Value(o.Seconds)
	for _, e := range o.Expressions {
		if !anyHolds(with, e.Span.Offset) {
			seconds -= e.Seconds
		}
	}
	return max(seconds, 0)
}

func anyHolds(spans []TextSpan, offset int) bool {
	return slices.ContainsFunc(spans, func(span TextSpan) bool { return span.Holds(offset) })
}

// saving is the time that a wasteful scan spent on rows that it need not have read.
func (d diagnosis) saving(w WastefulScan) float64 {
	needless := 1 - float64(figure.Value(w.RowsNeeded))/float64(max(w.RowsRead, 1))
	return d.byID[w.Scan].ownSeconds(w.Spans) * needless
}

// wasteThatMatters lists the wasteful scans that cost enough, or whose cost the engine does not measure.
func (d diagnosis) wasteThatMatters() []WastefulScan {
	return slices.DeleteFunc(slices.Clone(d.run.WastefulScans), func(w WastefulScan) bool {
		o := d.byID[w.Scan]
		return o.Operator == nil || o.Seconds != nil && d.saving(w) < leastShare*d.total
	})
}

// wastefulScans gives one finding for each change, however many scans it would help.
func (d diagnosis) wastefulScans() (findings []Finding) {
	for _, w := range d.waste {
		o := d.byID[w.Scan]
		finding := d.describeWaste(o, w)
		if o.Seconds != nil {
			finding = finding.costing(d.saving(w))
		}
		if at := cmp.Or(w.At, w.Change.TableAt); at.Length > 0 {
			finding = finding.onLine(d.lines.Line(at.Offset))
		}
		finding.Change = &w.Change
		same := slices.IndexFunc(findings, func(f Finding) bool {
			return f.Change.Table == w.Change.Table && f.Change.Condition == w.Change.Condition &&
				f.Change.Statement == w.Change.Statement && f.Change.SortBy == w.Change.SortBy
		})
		if same < 0 {
			findings = append(findings, finding)
		} else if o.Seconds != nil {
			findings[same] = findings[same].costing(figure.Value(findings[same].Seconds) + *finding.Seconds)
		}
	}
	return findings
}

func (d diagnosis) describeWaste(o placed, w WastefulScan) Finding {
	change, columns, condition := w.Change, strings.Join(w.Columns, " and "), "its condition"
	if w.At.Length > 0 {
		condition = d.quote(d.withAdjacent(w.At, w.Spans))
	}
	scan, parts, rows := "The scan of "+change.Table, figure.Exact(w.PartsRead), figure.Exact(w.RowsRead)
	if d.run.Engine == EngineSQLite { // It does not count the rows of each loop.
		rows = "about " + figure.Count(w.RowsRead)
	}
	switch w.Cause {
	case WastePartition:
		problem := fmt.Sprintf("%s read %s files and needed %s: it is partitioned by %s, which %s does not use.",
			scan, parts, figure.Exact(w.PartsNeeded), columns, condition)
		advice := fmt.Sprintf("Add %s. Every row that the scan kept meets it.", change.Condition)
		return d.finding(o, FindingMissedPartition, problem, advice).about(parts + " files")
	case WasteWrapped:
		problem := fmt.Sprintf("%s read %s rows: %s hides %s from its index.", scan, rows, condition, columns)
		if w.PartsRead > 0 {
			problem = fmt.Sprintf("%s read %s rows: %s hides %s from the statistics that rule out %s of %s row groups.",
				scan, rows, condition, columns, figure.Exact(w.PartsRead-w.PartsNeeded), parts)
		}
		return d.finding(o, FindingUnpushedFilter, problem, change.restating("Write")+".").about(rows)
	case WasteUnsorted:
		problem := fmt.Sprintf("%s read %s row groups for %s: the values of %s are spread over all of them.",
			scan, parts, condition, columns)
		advice := fmt.Sprintf("Sort the table by %s when it is written, and about %s would be read.",
			change.SortBy, figure.Exact(w.PartsNeeded))
		if change.Condition != "" {
			advice += " " + change.restating("Also write") + "."
		}
		return d.finding(o, FindingUnsorted, problem, advice).about(parts + " row groups")
	}
	advice := change.Statement + ";"
	if change.Condition != "" {
		advice += " " + change.restating("Also write") + "."
	}
	return d.finding(o, FindingMissingIndex, w.unindexed(scan, rows, columns, condition), advice).about(rows)
}

// withAdjacent extends a condition over those that follow it with only AND between, such as the other end of a range.
func (d diagnosis) withAdjacent(condition TextSpan, others []TextSpan) TextSpan {
	for _, next := range others {
		between := d.run.Text(TextSpan{Offset: condition.End(), Length: next.Offset - condition.End()})
		if strings.EqualFold(strings.TrimSpace(between), "AND") {
			condition.Length = next.End() - condition.Offset
		}
	}
	return condition
}

func (w WastefulScan) unindexed(scan, rows, columns, condition string) string {
	switch {
	case w.Cause == WasteAutomaticIndex:
		return fmt.Sprintf("SQLite indexed %s rows of %s for this query alone: it has no index on %s.",
			rows, w.Change.Table, columns)
	case w.FirstRows:
		return fmt.Sprintf("%s read %s rows to find the first in order: it has no index on %s.", scan, rows, columns)
	case w.JoinKeys > 0:
		return fmt.Sprintf("%s read %s rows to join %s: it has no index on %s.",
			scan, rows, figure.Plural(w.JoinKeys, "key"), columns)
	case len(w.Columns) != 1 || !strings.Contains(strings.ToLower(condition), strings.ToLower(w.Columns[0])):
		// The condition is one of several, or the optimizer derived it from one on another table.
		return fmt.Sprintf("%s read %s rows: it has no index on %s.", scan, rows, columns)
	}
	return fmt.Sprintf("%s read %s rows for %s: it has no index on %s.", scan, rows, condition, columns)
}

// restating advises a condition that means what the user's does.
func (c Change) restating(verb string) string {
	advice := verb + " the condition as " + c.Condition
	if c.AssumesISO {
		advice += ", if the column holds ISO dates without zones"
	}
	return advice
}
