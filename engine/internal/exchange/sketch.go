package exchange

import (
	"hash/maphash"
	"math"
	"math/bits"
	"strings"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Distinct values are counted by HyperLogLog. The top bits of a hash pick a register, which keeps the longest run of
// leading zeros seen in the other bits. A run of n zeros takes about 2^n distinct values, repeats change nothing, and
// two sketches merge by taking the greater of each register. With 1,024 registers the error is about 3%.
//
// A hot value is found in a systematic sample. When the sample is full, every other entry is dropped and the survivors
// double their weight, so it stays an even sample of all rows so far.

const (
	registerBits = 10
	maxSamples   = 256
	// textRowsHashed is how many rows of text a sketch hashes itself, when partitioning has not hashed them already.
	textRowsHashed = 32 << 10
	thinning       = 8
	// mostSampledKeys bounds the memory of samples where there are hundreds of keys, as in a wide DISTINCT.
	mostSampledKeys = 16
)

// Sketch describes a column in constant space: its range, its number of distinct values, and any hot value.
type Sketch struct {
	kernel.Summary
	rows int64

	registers  [1 << registerBits]uint8
	rowsHashed int64
	unsampled  bool
	// thinned is for one of many keys. Past textRowsHashed, it hashes only one row in thinning, in whole batches.
	thinned bool
	samples []sample
	stride  int
	skip    int
	hashes  []uint64
}

type sample struct {
	value  types.Value
	hash   uint64
	weight int
}

var sampleSeed = maphash.MakeSeed()

// Add takes in a vector.
func (s *Sketch) Add(v *vector.Vector) {
	s.hashes = s.hashes[:0]
	isDue := !s.thinned || thinning*(s.rowsHashed-textRowsHashed) < s.rows
	if v.Layout != types.LayoutString && isDue || s.rowsHashed < textRowsHashed {
		s.hashes = kernel.Hash([]*vector.Vector{v}, v.Len(), s.hashes)
	}
	s.addHashed(v, s.hashes)
}

func (s *Sketch) addHashed(v *vector.Vector, hashes []uint64) {
	s.rows += int64(v.Len())
	s.rowsHashed += int64(len(hashes))
	for _, hash := range hashes {
		register := &s.registers[hash>>(64-registerBits)]
		if rank := uint8(bits.LeadingZeros64(hash<<registerBits|1) + 1); rank > *register {
			*register = rank
		}
	}
	s.Summary.Merge(kernel.Summarize(v))
	if !s.unsampled {
		s.sample(v)
	}
}

// sample takes about every stride-th row, and halves its rate whenever it is full.
func (s *Sketch) sample(v *vector.Vector) {
	n := v.Len()
	s.stride = max(s.stride, 1+n/maxSamples)
	for ; s.skip < n; s.skip += s.stride {
		// The jitter keeps the sample from falling in step with periodic data.
		row := min(n-1, s.skip+int(kernel.Mix(uint64(s.rows)+uint64(s.skip))>>33)%s.stride)
		s.samples = append(s.samples, sampleOf(v, row, s.stride))
		if len(s.samples) == maxSamples {
			for i := range maxSamples / 2 {
				s.samples[2*i].weight += s.samples[2*i+1].weight
				s.samples[i] = s.samples[2*i]
			}
			s.samples, s.stride = s.samples[:maxSamples/2], 2*s.stride
		}
	}
	s.skip -= n
}

// sampleOf keeps only the head of a long text. Samples are told apart by their hashes, and the value is for showing.
func sampleOf(v *vector.Vector, row, weight int) sample {
	const mostBytes = 256
	if v.Layout != types.LayoutString || len(v.Str[row]) <= mostBytes {
		value := v.Value(row)
		return sample{value, maphash.Comparable(sampleSeed, value), weight}
	}
	head := strings.ToValidUTF8(v.Str[row][:mostBytes], "") + "…"
	return sample{types.Value{Type: v.Type, Str: head}, maphash.String(sampleSeed, v.Str[row]), weight}
}

// Merge takes in another sketch of the same column.
func (s *Sketch) Merge(other *Sketch) {
	s.rows += other.rows
	s.rowsHashed += other.rowsHashed
	s.Summary.Merge(other.Summary)
	for i, rank := range other.registers {
		s.registers[i] = max(s.registers[i], rank)
	}
	s.samples = append(s.samples, other.samples...)
}

// Distinct estimates the number of distinct values.
func (s *Sketch) Distinct() float64 {
	const m = 1 << registerBits
	sum, empty := 0.0, 0.0
	for _, rank := range s.registers {
		sum += 1 / float64(uint64(1)<<rank)
		empty += float64(types.BoolToInt(rank == 0))
	}
	estimate := 0.7213 / (1 + 1.079/m) * m * m / sum
	if estimate < 2.5*m && empty > 0 {
		estimate = m * math.Log(m/empty)
	}
	if estimate > float64(s.rowsHashed)/2 { // Values were still new where hashing stopped.
		estimate *= float64(s.rows) / float64(s.rowsHashed)
	}
	return min(estimate, float64(s.rows))
}

// Hot gives the most frequent value and its share of the rows, or a share of
// zero if no value stands out from the others.
func (s *Sketch) Hot() (types.Value, float64) {
	const leastShare, leastSamples, timesTheMean = 0.05, 8, 4
	type tally struct{ samples, weight int }
	tallies := make(map[uint64]tally, len(s.samples))
	var hot types.Value
	var best tally
	total := 0
	for _, sample := range s.samples {
		t := tallies[sample.hash]
		t = tally{t.samples + 1, t.weight + sample.weight}
		tallies[sample.hash] = t
		total += sample.weight
		if t.weight > best.weight {
			hot, best = sample.value, t
		}
	}
	share := float64(best.weight) / float64(max(total, 1))
	if best.samples < leastSamples || share < leastShare || (share < 0.75 && share*s.Distinct() < timesTheMean) {
		return types.Value{}, 0
	}
	return hot, share
}
