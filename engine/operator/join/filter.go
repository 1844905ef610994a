package join

import (
	"math/bits"
	"sync"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// KeySummary is what one pass over a column of an exchange finds.
type KeySummary struct {
	HasNulls bool
	// Ranged is set for a column held as int64 that has a value.
	Ranged   bool
	Min, Max int64
}

// Summarize describes a column from the exchange's sketch, or else by reading it.
func Summarize(env operator.Env, source *exchange.Exchange, column int, parallel exchange.Parallel) (KeySummary, error) {
	if s := source.Sketch(column); s != nil {
		return KeySummary{HasNulls: s.HasNulls, Ranged: s.Ranged, Min: s.Min, Max: s.Max}, nil
	}
	var mu sync.Mutex
	var all KeySummary
	err := eachKey(env, source, column, parallel, func(key *vector.Vector, _ *[]uint64) {
		part := KeySummary{HasNulls: kernel.CountNulls(key) > 0}
		if key.Layout == types.LayoutInt64 {
			part.Min, part.Max, part.Ranged = kernel.Range(key)
		}
		mu.Lock()
		defer mu.Unlock()
		all.HasNulls = all.HasNulls || part.HasNulls
		if part.Ranged && all.Ranged {
			all.Min, all.Max = min(all.Min, part.Min), max(all.Max, part.Max)
		} else if part.Ranged {
			all.Min, all.Max, all.Ranged = part.Min, part.Max, true
		}
	})
	return all, err
}

func eachKey(env operator.Env, source *exchange.Exchange, column int, parallel exchange.Parallel, visit func(key *vector.Vector, scratch *[]uint64)) error {
	const pagesPerTask = 32
	pages := source.AllPages()
	return parallel((len(pages)+pagesPerTask-1)/pagesPerTask, func(task int) error {
		var scratch []uint64
		return env.Each(pages[task*pagesPerTask:min(len(pages), (task+1)*pagesPerTask)], []int{column}, func(b *vector.Batch) error {
			visit(b.Columns[0], &scratch)
			return nil
		})
	})
}

// NewKeyFilter makes the filter of a column's values within env's allowance:
// an exact bitmap if they are dense, else a Bloom filter, else only their range.
func NewKeyFilter(env operator.Env, source *exchange.Exchange, column int, parallel exchange.Parallel) (*kernel.KeyFilter, error) {
	const cachedBits, bitsPerKey, keysPerBloomWord, maxBloomKeys = 16 << 20, 256, 6, 16 << 20
	summary, err := Summarize(env, source, column, parallel)
	if err != nil {
		return nil, err
	}
	f := &kernel.KeyFilter{Ranged: summary.Ranged, Min: summary.Min, Max: summary.Max}
	f.Keys, _ = exchange.Size(source.AllPages())
	span, bloomWords := uint64(f.Max-f.Min), 1<<bits.Len64(uint64(f.Keys/keysPerBloomWord))
	var add func(*vector.Vector, *[]uint64)
	switch {
	case f.Keys == 0:
		return f, nil
	case f.Ranged && span < max(cachedBits, bitsPerKey*uint64(f.Keys)) && int64(span/8) < env.Allowance:
		f.Bitmap, err = memory.Make[uint64](env.Account, vector.Words(int(span)+2))
		add = func(key *vector.Vector, _ *[]uint64) { SetBits(f.Bitmap, f.Min, key, 0, key.Len()) }
	case f.Keys < maxBloomKeys && int64(8*bloomWords) < env.Allowance:
		f.Bloom, err = memory.Make[uint64](env.Account, bloomWords)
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
	return f, eachKey(env, source, column, parallel, add)
}
