package kernel

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMarkingAndKeepingAgreeWithTheirTwins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{64, 64, 64, 63, 1}).Draw(t, "rows")
		values := rapid.SliceOfN(rapid.Int32Range(-1, 2), n, n).Draw(t, "values")
		wanted := rapid.Int32Range(-2, 2).Draw(t, "wanted")
		marks := MarkEqual(values, wanted)
		if want := markEqualPlain(values, wanted); marks != want {
			t.Fatalf("marked %b, want %b", marks, want)
		}
		before := rapid.IntRange(0, 9).Draw(t, "before")
		storage, want := rapid.SliceOfN(rapid.Int32(), before+n, before+n).Draw(t, "storage"), make([]int32, n)
		want = want[:keepMarkedPlain(want, storage[before:], marks)]
		if got := storage[:KeepMarked(storage, storage[before:], marks)]; !slices.Equal(got, want) {
			t.Fatalf("kept %v, want %v", got, want)
		}
	})
}
