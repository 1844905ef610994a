package record

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

// An operator is named from slowShare of the time. A partition is skewed at skewFactor times the median.
const (
	slowShare     = 0.25
	skewFactor    = 4
	skewLeastRows = 10_000
)

// slowOperator says where most of the time went, unless one of the causes that were found lies there.
// It knows no cause, and so gives no advice.
func (d diagnosis) slowOperator(causes []Finding) []Finding {
	var slowest placed
	timed := 0
	for _, o := range d.operators {
		if o.Seconds == nil {
			continue
		}
		if timed++; slowest.Operator == nil || *o.Seconds > *slowest.Seconds {
			slowest = o
		}
	}
	if d.run.Status == Running || d.total < leastSeconds || *slowest.Seconds < slowShare*d.total {
		return nil
	}
	explains := func(f Finding) bool {
		return f.Kind == FindingSlowPlanning || f.Operator != nil && *f.Operator == slowest.ID ||
			f.Operator != nil && figure.Value(f.Seconds) >= *slowest.Seconds
	}
	if slices.ContainsFunc(causes, explains) {
		return nil
	}
	whole := "the time"
	if 2*timed < len(d.operators) {
		whole = "the time that was measured"
	}
	share := d.share(*slowest.Seconds)
	if handing, found := slowest.handOver(); found && 2*handing.seconds > *slowest.Seconds {
		share = d.share(handing.seconds)
		problem := fmt.Sprintf("Handing on this line's rows took %s of %s.", share, whole)
		finding := d.finding(slowest, FindingSlowOperator, problem, "").about(share).costing(handing.seconds)
		return []Finding{finding.onLine(d.lines.Line(handing.offset))}
	}
	problem := fmt.Sprintf("%s took %s of %s.", slowest.subject(), share, whole)
	return []Finding{d.finding(slowest, FindingSlowOperator, problem, "").about(share)}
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

// isSkewTold reports whether workers have shared a stage's large partition, or a join's finding names its hot key.
func (d diagnosis) isSkewTold(stage Stage, causes []Finding) bool {
	splits := func(replan Replan) bool {
		isOfStage := replan.Evidence == nil || slices.Contains(replan.Evidence.Stages, stage.ID)
		return replan.Kind == ReplanSkewSplit && isOfStage
	}
	names := func(f Finding) bool {
		if f.Kind != FindingHotKey || stage.Exchange.HotKey == nil {
			return false
		}
		named := figure.Value(d.byID[*f.Operator].Join).HotKey
		return named != nil && named.Value == stage.Exchange.HotKey.Value
	}
	for _, o := range d.operators {
		if reader := d.parents[o.Operator]; o.Stage != nil && *o.Stage == stage.ID && reader != nil &&
			figure.Value(reader.Join).HeavyPartitions > 0 {
			return true
		}
	}
	return slices.ContainsFunc(d.run.Replans, splits) || slices.ContainsFunc(causes, names)
}

// lineOfReader gives the line of the operator that takes a stage's rows, which spells the keys of its partitions.
func (d diagnosis) lineOfReader(stage int) *int {
	for _, o := range d.operators {
		if reader := o.Operator; o.Stage != nil && *o.Stage == stage {
			if o.Kind == OpRead && d.parents[reader] != nil {
				reader = d.parents[reader]
			}
			if offset, known := reader.Offset(); known {
				return Known(d.lines.Line(offset))
			}
		}
	}
	return nil
}

func (d diagnosis) skew(causes []Finding) []Finding {
	var findings []Finding
	for _, stage := range d.run.Stages {
		exchange := stage.Exchange
		if stage.Status != Done || exchange == nil || exchange.Kind != ExchangeHash || d.isSkewTold(stage, causes) {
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
		// A partition within one worker's fair share keeps no other waiting.
		if threads := d.run.Settings.Threads; threads != nil && largest*int64(*threads) <= total {
			continue
		}
		share := percent(float64(largest) / float64(total))
		problem := fmt.Sprintf("Stage %d is skewed: one of %d partitions holds %s of its rows",
			stage.ID, len(rows), share)
		advice := "Look for a very common key, such as a placeholder, and filter it out or treat it apart."
		if hot := exchange.HotKey; hot != nil && 2*hot.Share*float64(total) > float64(largest) {
			problem += ", most of them with the key " + hot.Value
			advice = "If that key is a placeholder, leave it out: more partitions cannot split it."
		}
		findings = append(findings, Finding{
			Kind: FindingSkew, Stage: Known(stage.ID), Problem: problem + ".", Advice: advice, Figure: share,
			Line: d.lineOfReader(stage.ID),
		})
	}
	return findings
}
