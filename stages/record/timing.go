package record

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// What counts as noise. With fewer than minRepeats runs a side the spread is
// not known, so only a large difference is believed.
const (
	minRepeats           = 3
	noiseShare           = 0.03
	noiseSeconds         = 0.0002
	unrepeatedShare      = 0.25
	unrepeatedSeconds    = 0.005
	significantDeviation = 1.96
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

func judge(baseline, candidate Timing) Verdict {
	if speedup(baseline.Median, candidate.Median) == nil {
		return Untimed
	}
	gain, shorter := *baseline.Median-*candidate.Median, min(*baseline.Median, *candidate.Median)
	believed := math.Abs(gain) > max(unrepeatedShare*shorter, unrepeatedSeconds)
	if min(len(baseline.Seconds), len(candidate.Seconds)) >= minRepeats {
		believed = math.Abs(gain) > max(noiseShare*shorter, noiseSeconds) &&
			math.Copysign(1, gain)*rankDeviation(baseline.Seconds, candidate.Seconds) >= significantDeviation
	}
	switch {
	case !believed:
		return WithinNoise
	case gain > 0:
		return Faster
	}
	return Slower
}

// rankDeviation is the Mann-Whitney statistic in standard deviations. It is
// positive when the baseline's times tend to be the longer.
func rankDeviation(baseline, candidate []float64) float64 {
	lead := 0
	for _, a := range baseline {
		for _, b := range candidate {
			lead += cmp.Compare(a, b)
		}
	}
	n, m := float64(len(baseline)), float64(len(candidate))
	return float64(lead) / 2 / math.Sqrt(n*m*(n+m+1)/12)
}

func summarize(verdict Verdict, ratio *float64) string {
	switch {
	case verdict == Faster && ratio != nil:
		return fmt.Sprintf("%.2f× faster", *ratio)
	case verdict == Slower && ratio != nil:
		return fmt.Sprintf("%.2f× slower", 1 / *ratio)
	case verdict == WithinNoise:
		return "within noise"
	}
	return "not timed"
}

// Summary is the verdict on the candidate in words: "1.26× faster", "within noise".
func (c *Comparison) Summary() string { return summarize(c.Verdict, c.Speedup) }

// Summary is the verdict on adaptive mode in words.
func (t SuiteTotal) Summary() string { return summarize(t.Verdict, t.Speedup) }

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
	total.Speedup = speedup(total.StaticSeconds, total.AdaptiveSeconds)
	total.Verdict = judge(
		Timing{Seconds: static.rounds, Median: total.StaticSeconds},
		Timing{Seconds: adaptive.rounds, Median: total.AdaptiveSeconds})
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
