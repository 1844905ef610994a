package record

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

// An operator is blamed for the time from slowShare of a run that took at
// least slowSeconds. A partition is skewed at skewFactor times the median.
const (
	slowShare           = 0.25
	slowSeconds         = 0.005
	slowPlanningSeconds = 0.05
	skewFactor          = 4
	skewLeastRows       = 10_000
)

func (d diagnosis) slowOperator() []Finding {
	if d.run.Status == Running {
		return nil
	}
	planning, elapsed := d.run.PlanningSeconds, d.run.Seconds
	if planning != nil && elapsed != nil && *planning > *elapsed/2 {
		return d.slowPlanning(*planning, *elapsed)
	}
	var slowest placed
	total, timed := 0.0, 0
	for _, o := range d.operators {
		if o.Seconds == nil {
			continue
		}
		total, timed = total+*o.Seconds, timed+1
		if slowest.Operator == nil || *o.Seconds > *slowest.Seconds {
			slowest = o
		}
	}
	if total < slowSeconds || *slowest.Seconds < slowShare*total {
		return nil
	}
	whole := "the time"
	if 2*timed < len(d.operators) {
		whole = "the time that was measured"
	}
	share := percent(*slowest.Seconds / total)
	problem := fmt.Sprintf("%s took %s of %s.", slowest.name(), share, whole)
	return []Finding{slowest.finding(FindingSlowOperator, problem, speedAdvice(slowest.Operator)).about(share)}
}

// slowPlanning takes the place of a slow operator, since no operator then took much of the time.
func (d diagnosis) slowPlanning(planning, whole float64) []Finding {
	if planning < slowPlanningSeconds || planning > whole {
		return nil
	}
	share := percent(planning / whole)
	return []Finding{{
		Kind: FindingSlowPlanning, Problem: "Planning took " + share + " of the time.", Figure: share,
		Advice: "It grows with the number of joins, and with the files whose footers are read.",
	}}
}

func speedAdvice(o *Operator) string {
	switch {
	case o.SpilledBytes != nil && *o.SpilledBytes > 0:
		return "It spilled: give the query more memory."
	case o.Scan != nil && o.Scan.Format == "sqlite":
		return "Select fewer columns, filter on an indexed one, or keep a Parquet copy."
	case o.Scan != nil && skippedNothing(o.Scan) && keptAtMost(o, 2):
		return "No row group was skipped: files sorted by the filtered column would let it read less."
	case o.Family() == OpScan:
		return "Select fewer columns, or filter on a column by which the files are sorted."
	case o.Family() == OpJoin:
		return "Filter or aggregate its inputs before the join."
	case o.Family() == OpAggregate:
		return "Group by fewer or narrower columns, or filter first."
	case o.Family() == OpSort, o.Family() == OpMerge:
		return "Add a LIMIT, or sort fewer and narrower rows."
	}
	return "Let fewer rows reach it."
}

// skippedNothing reports whether a scan had conditions that could skip row groups, and skipped none.
func skippedNothing(scan *Scan) bool {
	return len(scan.Filters) > len(scan.Unpushed) && scan.RowGroupsSkipped != nil && *scan.RowGroupsSkipped == 0
}

func (d diagnosis) spill() []Finding {
	run := d.run
	if run.SpilledBytes == nil || *run.SpilledBytes <= 0 {
		return nil
	}
	size := figure.Bytes(*run.SpilledBytes)
	finding := Finding{
		Kind: FindingSpill, Problem: "Spilled " + size, Figure: size, Advice: "More memory would lessen it.",
	}
	var most int64
	for _, stage := range run.Stages {
		if stage.SpilledBytes != nil && *stage.SpilledBytes > most {
			most, finding.Stage = *stage.SpilledBytes, Known(stage.ID)
		}
	}
	switch {
	case most >= *run.SpilledBytes:
		finding.Problem += fmt.Sprintf(" in stage %d", *finding.Stage)
	case most > 0:
		finding.Problem += fmt.Sprintf(", %s of it in stage %d", figure.Bytes(most), *finding.Stage)
	}
	finding.Problem += "."
	if enough := run.NoSpillMemoryBytes; enough != nil && run.Status == Done {
		// Rounded up, so that the limit as it is printed is enough.
		finding.Flag = fmt.Sprintf("--memory-limit %dMiB", (*enough+1<<20-1)>>20)
		finding.Advice = finding.Flag + " would avoid it."
	}
	return []Finding{finding}
}

func (d diagnosis) skew() []Finding {
	var findings []Finding
	for _, stage := range d.run.Stages {
		exchange := stage.Exchange
		if stage.Status != Done || exchange == nil || exchange.Kind != ExchangeHash {
			continue
		}
		var rows []int64
		var total int64
		for _, partition := range exchange.Partitions {
			if partition.Rows != nil {
				rows, total = append(rows, *partition.Rows), total+*partition.Rows
			}
		}
		if len(rows) < 2 || len(rows) < len(exchange.Partitions) {
			continue
		}
		// A key of few values leaves partitions empty, and that alone is no skew.
		used := slices.DeleteFunc(slices.Sorted(slices.Values(rows)), func(n int64) bool { return n <= 0 })
		if len(used) == 0 {
			continue
		}
		largest, median := used[len(used)-1], used[(len(used)-1)/2]
		if largest < skewLeastRows || len(used) > 1 && largest < skewFactor*median {
			continue
		}
		share := percent(float64(largest) / float64(total))
		problem := fmt.Sprintf("Stage %d is skewed: one of %d partitions holds %s of its rows",
			stage.ID, len(rows), share)
		advice := "Look for a very common key, such as a placeholder, and filter it out or treat it apart."
		if hot := exchange.HotKey; hot != nil {
			problem += fmt.Sprintf(", and the key %s alone %.0f%%", hot.Value, hot.Share*100)
			advice = "Filter that key out, or treat it apart: more partitions cannot split it."
		}
		findings = append(findings, Finding{
			Kind: FindingSkew, Stage: Known(stage.ID), Problem: problem + ".", Advice: advice, Figure: share,
		})
	}
	return findings
}
