package record

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestVerdicts(t *testing.T) {
	steady := []float64{1, 1.02, 0.99, 1.01, 0.98}
	times := func(factor float64) (scaled []float64) {
		for _, seconds := range slices.Backward(steady) {
			scaled = append(scaled, factor*seconds)
		}
		return scaled
	}
	const few = " the time, in too few runs to tell that from noise"
	for _, test := range []struct {
		name                string
		baseline, candidate []float64
		summary, evidence   string
	}{
		{"apart", times(2), steady, "2.00× faster", "1.86× to 2.15× faster, with 99% confidence"},
		{"apart the other way", steady, times(1.5), "1.50× slower", "1.40× to 1.61× slower, with 99% confidence"},
		{"overlapping", times(1.05), steady, "within noise", "1.02× slower to 1.13× faster, with 99% confidence"},
		{"certain, but by a hair", slices.Repeat([]float64{1.02}, 5), slices.Repeat([]float64{1}, 5),
			"within noise", "1.02× to 1.02× faster, with 99% confidence"},
		{"too brief to matter", times(2e-4), times(1e-4), "within noise", "2.00× to 2.00× faster, with 99% confidence"},
		{"one stall among many", slices.Repeat([]float64{2}, 16), append(slices.Repeat([]float64{1}, 15), 90),
			"2.00× faster", "2.00× to 2.00× faster, with 99% confidence"},
		{"far apart, but unsteady", []float64{0.014, 0.04, 0.059, 0.03, 0.05}, []float64{0.16, 0.136, 0.129, 0.14, 0.13},
			"unproven", "74.87× slower to 4.67× faster, with 99% confidence"},
		{"once each, close", []float64{1}, []float64{1.2}, "within noise", "1.20×" + few},
		{"once each, far", []float64{1}, []float64{3.72}, "unproven", "3.72×" + few},
	} {
		c := Compare(timedRuns(ModeStatic, test.baseline...), timedRuns(ModeAdaptive, test.candidate...))
		if c.Summary() != test.summary || c.Evidence() != test.evidence {
			t.Errorf("%s: got %s (%s)", test.name, c.Summary(), c.Evidence())
		}
	}
}

// machine gives the factor by which each run in turn is slowed.
type machine func(random *rand.Rand) func() float64

func jitter(random *rand.Rand, deviation float64) float64 {
	return math.Exp(deviation * random.NormFloat64())
}

var machines = map[string]machine{
	"quiet": func(r *rand.Rand) func() float64 { return func() float64 { return jitter(r, 0.02) } },
	"noisy": func(r *rand.Rand) func() float64 { return func() float64 { return jitter(r, 0.3) } },
	"stalling": func(r *rand.Rand) func() float64 {
		return func() float64 { return jitter(r, 0.03) * (1 + float64(r.IntN(10)/9)*5*r.ExpFloat64()) }
	},
	"two speeds": func(r *rand.Rand) func() float64 {
		return func() float64 { return jitter(r, 0.01) * float64(1+r.IntN(2)) }
	},
	"drifting": func(r *rand.Rand) func() float64 {
		load := 1.0
		return func() float64 {
			load = math.Pow(load, 0.95) * jitter(r, 0.1)
			return load
		}
	},
	"collecting every fourth run": func(r *rand.Rand) func() float64 {
		runs := 0
		return func() float64 {
			runs++
			return jitter(r, 0.02) * (1 + 0.5*float64(runs%4/3))
		}
	},
}

// simulate races as eagerly as a caller may: it looks after every round, and stops at the first clear verdict.
func simulate(random *rand.Rand, m machine, speedup float64, comparisons, mostRounds int) (judged Judgement) {
	slowdown, seconds := m(random), [2][]float64{}
	for round := 0; round < mostRounds && !judged.Clear; round++ {
		first := random.IntN(2)
		for _, side := range []int{first, 1 - first} {
			seconds[side] = append(seconds[side], slowdown()*[]float64{speedup, 1}[side])
		}
		judged = Judge(NewTiming(seconds[0]), NewTiming(seconds[1]), comparisons)
	}
	return judged
}

func TestFalseVerdictsAreRare(t *testing.T) {
	const races, suites, queries = 500, 100, 22
	for name, m := range machines {
		random := rand.New(rand.NewPCG(1, 2))
		isFalse := func(comparisons, mostRounds int) bool {
			return simulate(random, m, 1, comparisons, mostRounds).Verdict != WithinNoise
		}
		alone, inSuites := 0, 0
		for range races {
			if isFalse(1, 40) {
				alone++
			}
		}
		for range suites * queries {
			if isFalse(queries, 12) {
				inSuites++
			}
		}
		t.Logf("%s: %d in %d races, and %d in %d suites", name, alone, races, inSuites, suites)
		if alone > races/100 || inSuites > suites/100 {
			t.Errorf("%s: more than 1%% of the races or of the suites had a false verdict", name)
		}
	}
}

func TestTrueDifferencesAreFoundInsideTheirInterval(t *testing.T) {
	const races, speedup = 300, 3
	for name, m := range machines {
		random := rand.New(rand.NewPCG(3, 4))
		found, outside := 0, 0
		for range races {
			judged := simulate(random, m, speedup, 1, 40)
			if judged.Verdict == Faster {
				found++
			}
			if judged.Interval.Low > speedup || judged.Interval.High < speedup {
				outside++
			}
		}
		if found < races*99/100 || outside > races/100 {
			t.Errorf("%s: of %d races, %d found the speedup, and %d intervals missed it", name, races, found, outside)
		}
	}
}
