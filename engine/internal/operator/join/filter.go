package join

import (
	"math/bits"
	"sync"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// leastPages are worth a task.
const leastPages = 4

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
	pages := source.AllPages()
	err := parallel.Shares(len(pages), leastPages, func(first, end int) error {
		var own KeySummary
		err := env.Each(pages[first:end], []int{column}, func(b *vector.Batch) error {
			own.merge(summaryOf(b.Columns[0]))
			return nil
		})
		mu.Lock()
		defer mu.Unlock()
		all.merge(own)
		return err
	})
	return all, err
}

func summaryOf(key *vector.Vector) KeySummary {
	s := KeySummary{HasNulls: kernel.CountNulls(key) > 0}
	if key.Layout == types.LayoutInt64 {
		s.Min, s.Max, s.Ranged = kernel.Range(key)
	}
	return s
}

func (s *KeySummary) merge(other KeySummary) {
	s.HasNulls = s.HasNulls || other.HasNulls
	if other.Ranged && s.Ranged {
		s.Min, s.Max = min(s.Min, other.Min), max(s.Max, other.Max)
	} else if other.Ranged {
		s.Min, s.Max, s.Ranged = other.Min, other.Max, true
	}
}

// NewRuntimeFilter makes the filter of a column's values within env's allowance:
// an exact bitmap if they are dense, else a Bloom filter, else only their range.
func NewRuntimeFilter(env operator.Env, source *exchange.Exchange, column int, parallel exchange.Parallel) (*kernel.RuntimeFilter, error) {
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
