package window

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/types"
)

// A percentile needs only the values at two ranks, so it is found by selection, in linear time, and not by sorting.
// Large inputs are first narrowed as in the Floyd-Rivest algorithm: a random sample gives two values that almost surely
// enclose the rank, and one parallel pass collects the few values between them. That pass also counts the smaller
// values, so a misleading sample is detected, and quickselect then runs on all values.

// leastNarrowed is the fewest words for which sampling pays.
const leastNarrowed = 32 << 10

// selectPair gives the words that belong at rank and after it. It reorders the words.
func selectPair(env operator.Env, words []uint64, rank int, parallel exchange.Parallel) (pair [2]uint64, err error) {
	if len(words) > leastNarrowed {
		near, below, err := narrow(env, words, rank, parallel)
		if err != nil {
			return pair, err
		}
		if rank >= below && min(rank+1, len(words)-1) < below+len(near) { // Else the sample misled, which is very rare.
			words, rank = near, rank-below
		}
	}
	if err := selectWord(env, words, rank); err != nil {
		return pair, err
	}
	if pair[0] = words[rank]; rank+1 < len(words) {
		pair[1] = slices.Min(words[rank+1:])
	}
	return pair, nil
}

// narrow moves to the front the few words that a sample puts near a rank, and counts the smaller ones.
func narrow(
	env operator.Env, words []uint64, rank int, parallel exchange.Parallel,
) (near []uint64, below int, err error) {
	const wordsPerSample, mostSamples, stretchWords = 64, 32 << 10, 64 << 10
	sample := make([]uint64, min(len(words)/wordsPerSample, mostSamples))
	for i := range sample {
		sample[i] = words[rand.IntN(len(words))]
	}
	// The margin is at least four standard deviations.
	middle, margin := rank*len(sample)/len(words), 2*int(math.Sqrt(float64(len(sample))))
	limits := [2]uint64{0, math.MaxUint64}
	for i, at := range []int{middle - margin, middle + margin} {
		if at >= 0 && at < len(sample) {
			if err := selectWord(env, sample, at); err != nil {
				return nil, 0, err
			}
			limits[i] = sample[at]
		}
	}
	stretches := slices.Collect(slices.Chunk(words, stretchWords))
	moved, smaller := make([]int, len(stretches)), make([]int, len(stretches))
	err = parallel.Run(len(stretches), func(i int) error {
		moved[i], smaller[i] = moveWithin(stretches[i], limits[0], limits[1])
		return nil
	})
	n := 0
	for i, stretch := range stretches {
		for j := range moved[i] {
			words[n], stretch[j] = stretch[j], words[n]
			n++
		}
		below += smaller[i]
	}
	return words[:n], below, err
}

// moveWithin moves the words from low to high to the front. It counts them, and those below.
func moveWithin(words []uint64, low, high uint64) (moved, below int) {
	for i, word := range words {
		if below += types.BoolToInt(word < low); word-low <= high-low {
			words[i], words[moved] = words[moved], word
			moved++
		}
	}
	return moved, below
}

// selectWord moves to words[rank] the word that belongs there, with none smaller after it.
func selectWord(env operator.Env, words []uint64, rank int) error {
	const fewWords = 12
	for len(words) > fewWords {
		if err := env.Context.Err(); err != nil {
			return err
		}
		pivot := words[rand.IntN(len(words))]
		less := moveAhead(words, pivot)
		if rank < less {
			words = words[:less]
			continue
		}
		if less < len(words)/8 { // The pivot may be a value that most rows have.
			if pivot == math.MaxUint64 {
				return nil
			}
			if less += moveAhead(words[less:], pivot+1); rank < less {
				return nil
			}
		}
		words, rank = words[less:], rank-less
	}
	slices.Sort(words)
	return nil
}

// moveAhead moves the words below limit to the front, and counts them.
func moveAhead(words []uint64, limit uint64) (moved int) {
	for i, word := range words {
		words[i], words[moved] = words[moved], word
		moved += types.BoolToInt(word < limit)
	}
	return moved
}
