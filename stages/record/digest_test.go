package record

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestSealedSumsKeepTheirTolerance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := func(sums FloatDigest) (all []string) {
		for grid := range grids {
			all = append(all, string(rune('a'+grid))+sums.cell(grid))
		}
		return all
	}
	for range 20_000 {
		magnitude := math.Exp(600 * (2*random.Float64() - 1))
		sums := FloatDigest{Sum: magnitude * min(4*random.Float64()-1, 1), Magnitude: magnitude}
		noise := func() float64 { return magnitude * 1e-9 * (2*random.Float64() - 1) }
		near := FloatDigest{sums.Sum + noise(), magnitude + noise()}
		if !shareCell(cells(sums), cells(near)) {
			t.Fatalf("%v and %v differ", sums, near)
		}
		for _, far := range []FloatDigest{{sums.Sum + 1e-8*magnitude, magnitude}, {sums.Sum, magnitude * (1 + 1e-8)}} {
			if shareCell(cells(sums), cells(far)) {
				t.Fatalf("%v and %v agree", sums, far)
			}
		}
	}
}

func TestStoredDigestsCompareWithSealedOnes(t *testing.T) {
	done := func(digest *Digest) *Run { return &Run{Status: Done, Digest: digest} }
	stored := &Digest{Hash: "146a18992b0bf0f1", Floats: []FloatDigest{{Sum: -12.5, Magnitude: 80}}}
	// Users keep sealed digests too, so these values are fixed for good.
	want := &Digest{Hash: "f888d58f4ee2e4fe162d6653191a1d26", Seal: sealName, FloatHashes: [][]string{{
		"ccb4b1ad36533dd959bd6279994035a5", "e0975c8dcbecc5d351f1eb909fc6ea1d", "9b38e46946a30ff40dd7c5366da13731",
	}}}
	if got := stored.Sealed(); !reflect.DeepEqual(got, want) {
		t.Errorf("sealed, it is %q", append(got.FloatHashes[0], got.Hash))
	}
	for agreement, other := range map[Agreement]*Digest{
		Agree:     want,
		Differ:    (&Digest{Hash: stored.Hash, Floats: []FloatDigest{{Sum: 12.5, Magnitude: 80}}}).Sealed(),
		Unchecked: {Hash: want.Hash, Seal: "of a later release"},
	} {
		if got := SameRows(done(stored), done(other)); got != agreement {
			t.Errorf("got %s, want %s", got, agreement)
		}
	}
}
