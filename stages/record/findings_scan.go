package record

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

const (
	manyFiles     = 100
	tinyFileBytes = 1 << 20
	// A filter that was not pushed down matters when it keeps at most one row in unpushedWaste,
	// in a stage that took unpushedShare of the run.
	unpushedShare     = 0.1
	unpushedWaste     = 10
	unpushedLeastRows = 10_000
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

func (d diagnosis) tinyFiles(o placed) []Finding {
	scan := o.Scan
	if scan.Files == nil || scan.FileBytes == nil || *scan.Files < manyFiles {
		return nil
	}
	average := *scan.FileBytes / *scan.Files
	if average >= tinyFileBytes {
		return nil
	}
	size := figure.Bytes(average)
	return []Finding{d.finding(o, FindingTinyFiles,
		fmt.Sprintf("%s has %s files of %s on average.", o.subject(), figure.Exact(*scan.Files), size),
		"Each costs an open and a footer: merge them into fewer, larger files.").about(size)}
}

// keptAtMost reports whether a scan's own conditions are known to have kept at most one row in n.
func keptAtMost(o *Operator, n int64) bool {
	if o.Scan.RowsRead == nil || o.Rows == nil {
		return false
	}
	// Rows that a runtime filter dropped might have passed the conditions.
	kept := *o.Rows
	for _, filter := range o.Scan.JoinFilters {
		if filter.RowsIn == nil {
			return false
		}
		kept = max(kept, *filter.RowsIn)
	}
	return kept <= *o.Scan.RowsRead/n
}

func (d diagnosis) unpushedFilter(o placed) []Finding {
	scan := o.Scan
	if d.run.Status == Running || o.stage.Status != Done || len(scan.Unpushed) == 0 ||
		!keptAtMost(o.Operator, unpushedWaste) || *scan.RowsRead < unpushedLeastRows {
		return nil
	}
	if took, whole := o.stage.Seconds, d.run.Seconds; took != nil && whole != nil && *took < unpushedShare**whole {
		return nil
	}
	return []Finding{d.finding(o, FindingUnpushedFilter,
		fmt.Sprintf("%s read %s to keep %s: %s could not be pushed down.",
			o.subject(), figure.Plural(*scan.RowsRead, "row"), figure.Exact(*o.Rows),
			strings.Join(scan.Unpushed, " AND ")),
		"A source can skip data only when a bare column is compared with a constant.")}
}
