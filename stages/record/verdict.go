package record

// A verdict rests on an interval for the speedup. The two sides are run in rounds, one run of each, so whatever slows
// the machine for a while slows both. Each round gives one number: the logarithm of the ratio of its two times.
//
// The caller looks at the interval after every round, and stops when it is clear. An ordinary confidence interval
// would sooner or later be clear by chance. So these are confidence sequences, which hold at all rounds at once. Each
// comes from a martingale that starts at 1, and by Ville's inequality ever reaches 1/risk with a probability of at
// most risk. The interval is the speedups under which the martingale is still below that.
//
// There are two. A sequential t-test needs only five rounds, but one stalled run widens it a lot. A sequential sign
// test ignores such runs, but needs eleven rounds. Each gets half of the risk, so the narrower may be taken. The risk
// is also divided by the number of comparisons (Bonferroni).

import (
	"fmt"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

const (
	confidence = 0.99
	// A difference under noiseShare or noiseSeconds is not worth a verdict, however certain it is.
	noiseShare   = 0.03
	noiseSeconds = 0.0002
	// Once the interval is inside alikeShare of no difference, more rounds would show nothing that matters.
	alikeShare = 0.06
	// Without a clear interval, times that are further apart than both of these are Unproven.
	unrepeatedShare   = 0.25
	unrepeatedSeconds = 0.005
	// priorPrecision tunes the t-test. A small one expects large effects, and so decides in few rounds.
	priorPrecision = 0.05
)

// FewestRounds is how often each side must have run for an Interval: 5 times in one comparison, and 7 in one of 22.
//
// The t-test believes rounds that agree closely. But on a machine with two speeds, one side may get the slow one and
// the other the fast one in each of n rounds, with a probability of up to 2/4^n. That too must be within the risk.
func FewestRounds(comparisons int) int {
	return int(math.Ceil(math.Log(2/riskOfEachTest(comparisons)) / math.Log(4)))
}

func riskOfEachTest(comparisons int) float64 {
	return (1 - confidence) / float64(max(comparisons, 1)) / 2
}

// Judgement is what the times of two sides show.
type Judgement struct {
	Speedup  *float64
	Interval *Interval
	Verdict  Verdict
	// Clear says that the interval shows a difference, or rules out one that matters.
	Clear bool
}

// Judge weighs the times of two sides, of which the nth were taken in the same round. It may be asked after every
// round. comparisons is the number of verdicts that will be read together.
func Judge(baseline, candidate Timing, comparisons int) Judgement {
	j := Judgement{Speedup: speedup(baseline.Median, candidate.Median), Verdict: WithinNoise}
	if j.Speedup == nil {
		return Judgement{Verdict: Untimed}
	}
	shorter := min(*baseline.Median, *candidate.Median)
	beyond := func(share, seconds float64) float64 { return 1 + max(share, seconds/shorter) }
	j.Interval = intervalOf(logRatios(baseline.Seconds, candidate.Seconds), max(comparisons, 1))
	farApart := max(*j.Speedup, 1 / *j.Speedup) > beyond(unrepeatedShare, unrepeatedSeconds)
	if j.Interval == nil {
		if farApart {
			j.Verdict = Unproven
		}
		return j
	}
	// The ratio of the medians is not quite the middle of the ratios. Widening an interval never makes it wrong.
	j.Interval.Low, j.Interval.High = min(j.Interval.Low, *j.Speedup), max(j.Interval.High, *j.Speedup)
	switch noise := beyond(noiseShare, noiseSeconds); {
	case j.Interval.Low > noise:
		j.Verdict = Faster
	case j.Interval.High < 1/noise:
		j.Verdict = Slower
	case farApart && (*baseline.Max < *candidate.Min || *candidate.Max < *baseline.Min):
		j.Verdict = Unproven // Every run of one side beat every run of the other, which is hardly noise.
		return j
	}
	j.Clear = j.Verdict != WithinNoise || max(j.Interval.High, 1/j.Interval.Low) < beyond(alikeShare, noiseSeconds)
	return j
}

func logRatios(baseline, candidate []float64) (ratios []float64) {
	for i := range min(len(baseline), len(candidate)) {
		if ratio := speedup(&baseline[i], &candidate[i]); ratio != nil {
			ratios = append(ratios, math.Log(*ratio))
		}
	}
	return ratios
}

func intervalOf(ratios []float64, comparisons int) *Interval {
	if len(ratios) < FewestRounds(comparisons) {
		return nil
	}
	risk := riskOfEachTest(comparisons)
	low, high := meanBounds(ratios, risk)
	if least, most := medianBounds(ratios, risk); most-least < high-low {
		low, high = least, most
	}
	if low, high = math.Exp(low), math.Exp(high); low == 0 || math.IsInf(high, 0) {
		return nil
	}
	return &Interval{Low: low, High: high, Confidence: confidence, Comparisons: comparisons}
}

// meanBounds inverts the t-test's likelihood ratio, mixed over a normal prior on mean / deviation whose precision is c.
// For n values with the sum S and the sum of squares V, that martingale is
//
//	sqrt(c / (n+c)) * ((n+c)V / ((n+c)V - S²))^(n/2)
func meanBounds(values []float64, risk float64) (low, high float64) {
	const c = priorPrecision
	n, mean, variance := float64(len(values)), 0.0, 0.0
	for _, value := range values {
		mean += value / n
	}
	for _, value := range values {
		variance += (value - mean) * (value - mean) / n
	}
	q := math.Pow(risk*risk*c/(n+c), 1/n)
	if q*(n+c) <= c {
		return math.Inf(-1), math.Inf(1)
	}
	radius := math.Sqrt(variance * (n + c) * (1 - q) / (q*(n+c) - c))
	return mean - radius, mean + radius
}

// medianBounds inverts the sign test's likelihood ratio, mixed over Jeffreys' prior. With k of n values below the
// median, that martingale is 2^n * Beta(k + ½, n - k + ½) / π.
func medianBounds(values []float64, risk float64) (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	logGamma := func(x float64) float64 {
		log, _ := math.Lgamma(x)
		return log
	}
	low, high = math.Inf(-1), math.Inf(1)
	for k := 0; 2*k < n-1; k++ {
		logBeta := logGamma(float64(k)+0.5) + logGamma(float64(n-k)+0.5) - logGamma(float64(n)+1)
		if float64(n)*math.Ln2+logBeta-math.Log(math.Pi) < -math.Log(risk) {
			break
		}
		low, high = sorted[k], sorted[n-1-k]
	}
	return low, high
}

func summarize(verdict Verdict, ratio *float64) string {
	switch {
	case verdict == Faster && ratio != nil:
		return fmt.Sprintf("%.2f× faster", *ratio)
	case verdict == Slower && ratio != nil:
		return fmt.Sprintf("%.2f× slower", 1 / *ratio)
	case verdict == WithinNoise:
		return "within noise"
	case verdict == Unproven:
		return "unproven"
	}
	return "not timed"
}

// Summary is the verdict on the candidate in words: "1.26× faster", "within noise".
func (c *Comparison) Summary() string {
	if c.CutOffSeconds != nil {
		return "cut off"
	}
	return summarize(c.Verdict, c.Speedup)
}

// Summary is the verdict on adaptive mode in words.
func (t SuiteTotal) Summary() string { return summarize(t.Verdict, t.Speedup) }

// Evidence says in words what the verdict rests on: "1.21× to 1.32× faster, with 99% confidence".
func (c *Comparison) Evidence() string {
	switch {
	case c.CutOffSeconds != nil:
		return "stopped after " + figure.Seconds(*c.CutOffSeconds)
	case c.Speedup == nil:
		return ""
	case c.Interval == nil:
		return fmt.Sprintf("%.2f× the time, in too few runs to tell that from noise", 1 / *c.Speedup)
	}
	return fmt.Sprintf("%s, with %.0f%% confidence", c.Interval, 100*c.Interval.Confidence)
}

// String gives the interval in words: "1.21× to 1.32× faster", "1.04× slower to 1.02× faster".
func (i *Interval) String() string {
	switch {
	case i.Low >= 1:
		return fmt.Sprintf("%.2f× to %.2f× faster", i.Low, i.High)
	case i.High <= 1:
		return fmt.Sprintf("%.2f× to %.2f× slower", 1/i.High, 1/i.Low)
	}
	return fmt.Sprintf("%.2f× slower to %.2f× faster", 1/i.Low, i.High)
}
