package kernel

import (
	"math"
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/daftui/daftui/internal/types"
)

// setBits lists the set bits of each byte, lowest first.
var setBits = func() (lists [256][8]byte) {
	for mask := range lists {
		list := lists[mask][:0]
		for bit := range byte(8) {
			if mask>>bit&1 != 0 {
				list = append(list, bit)
			}
		}
	}
	return lists
}()

//go:noescape
func selectRangeAVX2(values *int64, n int, low int64, span uint64, out *int32, lists *[256][8]byte) (kept int)

//go:noescape
func selectInBitmapAVX2(
	keys *int64, n int, base int64, span uint64, bitmap *uint64, out *int32, lists *[256][8]byte, lastStart int,
) (kept int)

//go:noescape
func selectLessAVX2(a, b *int64, n int, flip int, out *int32, lists *[256][8]byte) (kept int)

//go:noescape
func selectFlagsAVX2(flags *bool, n int, flip int, out *int32, lists *[256][8]byte) (kept int)

// selectRangeStart does the part of SelectRange that goes eight rows at a time.
func selectRangeStart(values []int64, low int64, span uint64, out []int32) (done, kept int) {
	if done = len(values) &^ 7; done == 0 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return done, selectRangeAVX2(&values[0], done, low, span, &out[:done][0], &setBits)
}

// selectInBitmapStart is the same for SelectInBitmap, 64 rows at a time.
func selectInBitmapStart(keys []int64, base int64, span uint64, bitmap []uint64, out []int32) (done, kept int) {
	if done = len(keys) &^ 63; done == 0 || span > math.MaxUint32 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	// Eight 32-bit words of the bitmap are loaded at once, if they start no later than this one.
	lastStart := -1
	if risesSlowly(keys[:done]) {
		lastStart = int(span>>5) - 7
	}
	words := bitmap[:span>>6+1]
	return done, selectInBitmapAVX2(&keys[0], done, base, span, &words[0], &out[:done][0], &setBits, lastStart)
}

// risesSlowly guesses from a few places whether eight keys in a row most often lie a little above the first.
func risesSlowly(keys []int64) bool {
	const places, reach = 8, 128
	for at := 0; at < len(keys); at += len(keys) / places {
		if uint64(keys[at+3]-keys[at]) > reach || uint64(keys[at+7]-keys[at+3]) > reach {
			return false
		}
	}
	return true
}

func selectLessStart(a, b []int64, want bool, out []int32) (done, kept int) {
	if done = len(a) &^ 7; done == 0 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return done, selectLessAVX2(&a[0], &b[:done][0], done, 0xff*types.BoolToInt(!want), &out[:done][0], &setBits)
}

func selectFlagsStart(flags []bool, want bool, out []int32) (done, kept int) {
	if done = len(flags) &^ 7; done == 0 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return done, selectFlagsAVX2(&flags[0], done, 0xff*types.BoolToInt(!want), &out[:done][0], &setBits)
}

//go:noescape
func rangeAVX2(values *int64, n int, lows, highs *[8]int64)

// rangeOf gives the least and the greatest of values.
func rangeOf(values []int64) (low, high int64) {
	if len(values) < 32 || !cpu.X86.HasAVX2 {
		return rangeOfPlain(values)
	}
	lows := [8]int64(values[len(values)-8:])
	highs := lows
	rangeAVX2(&values[0], len(values)&^7, &lows, &highs)
	return slices.Min(lows[:]), slices.Max(highs[:])
}

//go:noescape
func keepMarkedAVX2(out, rows *int32, marks uint64, lists *[256][8]byte)

//go:noescape
func markEqualAVX2(values *int32, wanted int32) (marks uint64)

// KeepMarked writes to out those of at most 64 rows whose bits are set, and counts them. Out has room for all of
// the rows, and may begin at or before them in the same storage.
func KeepMarked(out, rows []int32, marks uint64) int {
	switch {
	case marks == 0:
	case len(rows) == 64 && cpu.X86.HasAVX2:
		keepMarkedAVX2(&out[:64][0], &rows[0], marks, &setBits)
	default:
		return keepMarkedPlain(out, rows, marks)
	}
	return bits.OnesCount64(marks)
}

// MarkEqual has a bit set for each of at most 64 values that is the wanted one.
func MarkEqual(values []int32, wanted int32) uint64 {
	if len(values) == 64 && cpu.X86.HasAVX2 {
		return markEqualAVX2(&values[0], wanted)
	}
	return markEqualPlain(values, wanted)
}
