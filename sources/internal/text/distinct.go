package text

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// fewValues estimates a column's distinct values by linear counting, if they are no more than a few thousand.
// Each value sets the bit of its hash, so the share of bits that stay clear tells how many there were.
type fewValues struct {
	bitmap [32]uint64
	set    int
}

const fewValuesBits = 64 * len(fewValues{}.bitmap)

func (f *fewValues) areMany() bool { return f.set > fewValuesBits*7/8 }

func (f *fewValues) add(values []string) {
	if f.areMany() {
		return
	}
	var others fewValues
	for _, value := range values {
		var hash uint64
		if len(value) == 1 {
			hash = uint64(value[0])
		} else if value != "" {
			hash = xxh3.HashString(value)
		}
		others.bitmap[hash/64%uint64(len(f.bitmap))] |= 1 << (hash % 64)
	}
	f.merge(&others)
}

func (f *fewValues) merge(other *fewValues) {
	f.set = 0
	for i, word := range other.bitmap {
		f.bitmap[i] |= word
		f.set += bits.OnesCount64(f.bitmap[i])
	}
}

// estimate is 0 if there are too many to tell.
func (f *fewValues) estimate() float64 {
	if f.areMany() {
		return 0
	}
	const n = float64(fewValuesBits)
	return math.Round(-n * math.Log(1-float64(f.set)/n))
}
