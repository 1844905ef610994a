package record

import (
	"math"
	"slices"
)

// NewTiming sums up the times of repeated runs.
func NewTiming(seconds []float64) Timing {
	timing := Timing{Seconds: append([]float64{}, seconds...)}
	if n := len(seconds); n > 0 {
		sorted := slices.Sorted(slices.Values(seconds))
		timing.Min, timing.Max = &sorted[0], &sorted[n-1]
		timing.Median = Known(sorted[(n-1)/2]/2 + sorted[n/2]/2)
	}
	return timing
}

func speedup(baseline, candidate *float64) *float64 {
	if baseline == nil || candidate == nil || *baseline <= 0 || *candidate <= 0 {
		return nil
	}
	if ratio := *baseline / *candidate; ratio > 0 && !math.IsInf(ratio, 0) {
		return &ratio
	}
	return nil
}

// Total adds up the queries that are Done. Its verdict takes the first
// repetitions of all queries as one run, the second as another, and so on.
func Total(queries []SuiteQuery) SuiteTotal {
	var static, adaptive sideTotal
	var peer []*float64
	for _, query := range queries {
		if query.Status != Done || query.Comparison == nil {
			continue
		}
		static.add(query.Comparison.Baseline)
		adaptive.add(query.Comparison.Candidate)
		var peerMedian *float64
		if query.Peer != nil {
			peerMedian = query.Peer.Timing.Median
		}
		peer = append(peer, peerMedian)
	}
	total := SuiteTotal{
		Queries:       len(peer),
		StaticSeconds: sumIfKnown(static.medians), StaticSpilledBytes: sumIfKnown(static.spills),
		AdaptiveSeconds: sumIfKnown(adaptive.medians), AdaptiveSpilledBytes: sumIfKnown(adaptive.spills),
		PeerSeconds: sumIfKnown(peer),
	}
	judged := Judge(
		Timing{Seconds: static.rounds, Median: total.StaticSeconds},
		Timing{Seconds: adaptive.rounds, Median: total.AdaptiveSeconds}, 1)
	total.Speedup, total.Interval, total.Verdict = judged.Speedup, judged.Interval, judged.Verdict
	return total
}

type sideTotal struct {
	medians []*float64
	spills  []*int64
	rounds  []float64
}

func (t *sideTotal) add(side Side) {
	if len(t.medians) == 0 {
		t.rounds = make([]float64, len(side.Timing.Seconds))
	}
	t.rounds = t.rounds[:min(len(t.rounds), len(side.Timing.Seconds))]
	for i := range t.rounds {
		t.rounds[i] += side.Timing.Seconds[i]
	}
	var spilled *int64
	if side.Run != nil {
		spilled = side.Run.SpilledBytes
	}
	t.medians, t.spills = append(t.medians, side.Timing.Median), append(t.spills, spilled)
}

func sumIfKnown[T int64 | float64](figures []*T) *T {
	if len(figures) == 0 || slices.Contains(figures, nil) {
		return nil
	}
	var sum T
	for _, figure := range figures {
		sum += *figure
	}
	return &sum
}
