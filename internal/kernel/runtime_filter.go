package kernel

import (
	"math/bits"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// RuntimeFilter holds the keys of a join's build side, or a superset of them, so that a scan can drop other rows early.
// It never keeps a NULL. Once built it is only read, by any number of workers.
type RuntimeFilter struct {
	// Keys is the number of rows that the set was made from.
	Keys int64
	// Ranged is set for keys held as int64. None then lies outside Min and Max.
	Ranged   bool
	Min, Max int64
	// Bitmap, if set, is exact: bit k-Min is set for each key k. It has one
	// clear bit past Max, to which keys out of range are clamped.
	Bitmap []uint64
	// Bloom, if set, is a Bloom filter of one word a key. Its length is a power of two.
	Bloom []uint64
}

// Kind names the form of the filter for the run record.
func (f *RuntimeFilter) Kind() string {
	switch {
	case f.Bitmap != nil:
		return "bitmap"
	case f.Bloom != nil:
		return "bloom"
	}
	return "range"
}

// BloomBits is the word of a Bloom filter that a hash falls in, and its bits there.
func BloomBits(hash uint64, words int) (word int, mask uint64) {
	return bloomWord(hash, words), 1<<(hash>>30&63) | 1<<(hash>>24&63) | 1<<(hash>>18&63)
}

func bloomWord(hash uint64, words int) int { return int(hash>>36) & (words - 1) }

// Overlaps reports whether any key may lie between low and high, both included.
func (f *RuntimeFilter) Overlaps(low, high int64) bool {
	if !f.Ranged {
		return f.Keys > 0
	}
	if low, high = max(low, f.Min), min(high, f.Max); low > high {
		return false
	}
	if f.Bitmap == nil {
		return true
	}
	for _, word := range f.Bitmap[uint64(low-f.Min)>>6 : uint64(high-f.Min)>>6+1] {
		if word != 0 {
			return true
		}
	}
	return false
}

// KeyScratch is one worker's storage for RuntimeFilter.Select.
type KeyScratch struct{ hashes []uint64 }

// Select lists, in out's storage, the rows of v that may be in the set.
func (f *RuntimeFilter) Select(v *vector.Vector, out []int32, scratch *KeyScratch) []int32 {
	out = vector.Resize(out, v.Len())
	kept := 0
	switch {
	case f.Keys == 0:
	case f.Bitmap != nil:
		kept = SelectInBitmap(v.I64, f.Min, uint64(f.Max-f.Min)+1, f.Bitmap, out)
		if f.Min > 0 { // The slot of a NULL holds zero, which has not passed.
			return out[:kept]
		}
	case f.Bloom != nil:
		scratch.hashes = Hash([]*vector.Vector{v}, v.Len(), scratch.hashes)
		kept = selectInBloom(scratch.hashes, f.Bloom, out)
	case f.Ranged:
		for i, key := range v.I64 {
			out[kept] = int32(i)
			kept += types.BoolToInt(uint64(key-f.Min) <= uint64(f.Max-f.Min))
		}
	default:
		kept = copy(out, vector.AllRows(v.Len()))
	}
	return DropNulls(out[:kept], v.Valid)
}

// selectInBloom tests 64 rows before it lists any, so that no load waits for the address of a store.
func selectInBloom(hashes, bloom []uint64, out []int32) (kept int) {
	for first := 0; first < len(hashes); first += 64 {
		var passed uint64
		for _, hash := range slices.Backward(hashes[first:min(first+64, len(hashes))]) {
			word := bloom[bloomWord(hash, len(bloom))]
			passed = 2*passed + word>>(hash>>30&63)&(word>>(hash>>24&63))&(word>>(hash>>18&63))&1
		}
		for ; passed != 0; passed &= passed - 1 {
			out[kept] = int32(first + bits.TrailingZeros64(passed))
			kept++
		}
	}
	return kept
}

// SelectInBitmap writes to out the positions of the keys whose bit key-base is
// set, and counts them. Bit number span must exist and be clear.
func SelectInBitmap(keys []int64, base int64, span uint64, bitmap []uint64, out []int32) int {
	done, kept := selectInBitmapStart(keys, base, span, bitmap, out)
	for i, key := range keys[done:] {
		bit := min(uint64(key-base), span)
		out[kept] = int32(done + i)
		kept += int(bitmap[bit>>6] >> (bit & 63) & 1)
	}
	return kept
}

// DropNulls removes from rows, in place, those that are NULL in a validity bitmap.
func DropNulls(rows []int32, valid []uint64) []int32 {
	if valid == nil {
		return rows
	}
	kept := 0
	for first := 0; first < len(rows); first += 64 {
		part := rows[first:min(first+64, len(rows))]
		kept += KeepMarked(rows[kept:], part, vector.NullsAt(valid, part)^(1<<len(part)-1))
	}
	return rows[:kept]
}
