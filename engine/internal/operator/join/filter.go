package join

import (
	"math/bits"
	"sync"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/vector"
)

// leastPages is the fewest pages that are worth a task of their own.
const leastPages = 4

// Summarize describes a column from the exchange's sketch, or else by reading it.
func Summarize(
	env operator.Env, source *exchange.Exchange, column int, parallel exchange.Parallel,
) (kernel.Summary, error) {
	if s := source.Sketch(column); s != nil {
		return s.Summary, nil
	}
	var mu sync.Mutex
	var all kernel.Summary
	pages := source.AllPages()
	err := parallel.Shares(len(pages), leastPages, func(first, end int) error {
		var own kernel.Summary
		err := env.Each(pages[first:end], []int{column}, func(b *vector.Batch) error {
			own.Merge(kernel.Summarize(b.Columns[0]))
			return nil
		})
		mu.Lock()
		defer mu.Unlock()
		all.Merge(own)
		return err
	})
	return all, err
}

// NewRuntimeFilter makes the filter of a column's values within env's allowance:
// an exact bitmap if they are dense, else a Bloom filter, else only their range.
func NewRuntimeFilter(
	env operator.Env, source *exchange.Exchange, column int, parallel exchange.Parallel,
) (*kernel.RuntimeFilter, error) {
	const cachedBits, bitsPerKey, keysPerBloomWord, maxBloomKeys = 16 << 20, 256, 6, 16 << 20
	summary, err := Summarize(env, source, column, parallel)
	if err != nil {
		return nil, err
	}
	f := &kernel.RuntimeFilter{Ranged: summary.Ranged, Min: summary.Min, Max: summary.Max}
	f.Keys, _ = exchange.Size(source.AllPages())
	span, bloomWords := uint64(f.Max-f.Min), 1<<bits.Len64(uint64(f.Keys/keysPerBloomWord))
	var add func(*vector.Vector, *[]uint64)
	switch {
	case f.Keys == 0:
		return f, nil
	case f.Ranged && span < max(cachedBits, bitsPerKey*uint64(f.Keys)) && int64(span/8) < env.Allowance:
		f.Bitmap, err = exchange.MakeShared[uint64](env.Account, vector.Words(int(span)+2), parallel)
		add = func(key *vector.Vector, _ *[]uint64) { SetBits(f.Bitmap, f.Min, key, 0, key.Len()) }
	case f.Keys < maxBloomKeys && int64(8*bloomWords) < env.Allowance:
		f.Bloom, err = exchange.MakeShared[uint64](env.Account, bloomWords, parallel)
		add = func(key *vector.Vector, hashes *[]uint64) {
			*hashes = kernel.Hash([]*vector.Vector{key}, key.Len(), *hashes)
			for _, hash := range *hashes {
				word, mask := kernel.BloomBits(hash, bloomWords)
				orWord(&f.Bloom[word], mask)
			}
		}
	default:
		return f, nil
	}
	if err != nil {
		return nil, err
	}
	pages := source.AllPages()
	return f, parallel.Shares(len(pages), leastPages, func(first, end int) error {
		var hashes []uint64
		return env.Each(pages[first:end], []int{column}, func(b *vector.Batch) error {
			add(b.Columns[0], &hashes)
			return nil
		})
	})
}
