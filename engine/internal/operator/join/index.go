package join

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// leastRows is the fewest rows that are worth a task of their own in building an index.
const leastRows = 8 << 10

// index leads from a key to a chain of build rows. Stored row numbers are one
// too high, so that zero ends a chain. All forms but the hashed one are exact:
// every row of a chain has the key.
type index struct {
	account  *memory.Account
	parallel exchange.Parallel
	blocks   [][]byte
	size     int

	next []int32
	// chained says that some chain has more than one row.
	chained atomic.Bool

	// For dense keys, heads is indexed by key-base. With a bitmap, it is indexed by the rank of the key's bit: the
	// number of set bits before it.
	base   int64
	span   uint64
	heads  []int32
	bitmap []uint64
	ranks  []int32

	// For other keys, a bucket holds the high half of a hash, and below it the first row that has the hash.
	buckets []uint64
}

// eachRange shares out the rows, in ranges that begin at multiples of 64.
func (x *index) eachRange(work func(first, end int)) error {
	return x.parallel.Shares(x.size, leastRows, func(first, end int) error {
		work(first, end)
		return nil
	})
}

// isShared reports whether building takes atomic writes.
func (x *index) isShared() bool { return x.parallel.Workers > 1 && x.size > leastRows }

func (x *index) summarize(key *vector.Vector) (all kernel.Summary, err error) {
	var mu sync.Mutex
	err = x.eachRange(func(first, end int) {
		var part vector.Vector
		part.View(key, first, end-first)
		own := kernel.Summarize(&part)
		mu.Lock()
		defer mu.Unlock()
		all.Merge(own)
	})
	return all, err
}

func (x *index) chainAll() (err error) {
	if x.next, err = allocate[int32](x, x.size); err != nil {
		return err
	}
	x.chained.Store(x.size > 1)
	return x.eachRange(func(first, end int) {
		for row := first; row < min(end, x.size-1); row++ {
			x.next[row] = int32(row + 2)
		}
	})
}

func (x *index) buildArray(key *vector.Vector, base int64, span uint64) error {
	x.base, x.span = base, span
	return x.chainDense(key, int(span)+1)
}

func (x *index) buildBitmap(key *vector.Vector, base int64, span uint64) (err error) {
	x.base, x.span = base, span
	if x.bitmap, err = allocate[uint64](x, vector.Words(int(span)+1)); err != nil {
		return err
	}
	return x.eachRange(func(first, end int) { SetBits(x.bitmap, base, key, first, end) })
}

// SetBits sets bit key-base for rows first up to end of key. Workers may share the bitmap.
func SetBits(bitmap []uint64, base int64, key *vector.Vector, first, end int) {
	var at, pending uint64
	for i, k := range key.I64[first:end] {
		if key.IsNull(first + i) {
			continue
		}
		bit := uint64(k - base)
		if bit>>6 != at {
			orWord(&bitmap[at], pending)
			at, pending = bit>>6, 0
		}
		pending |= 1 << (bit & 63)
	}
	orWord(&bitmap[at], pending)
}

func orWord(word *uint64, mask uint64) {
	if atomic.LoadUint64(word)&mask != mask {
		atomic.OrUint64(word, mask)
	}
}

func (x *index) buildRanked(key *vector.Vector, base int64, span uint64) error {
	err := x.buildBitmap(key, base, span)
	if err == nil {
		x.ranks, err = allocate[int32](x, len(x.bitmap))
	}
	if err != nil {
		return err
	}
	distinct, err := x.fillRanks()
	if err != nil {
		return err
	}
	return x.chainDense(key, distinct)
}

// fillRanks counts the bits of each stretch of the bitmap, and then ranks the stretches at once.
func (x *index) fillRanks() (distinct int, err error) {
	const stretchWords = 16 << 10
	stretches := slices.Collect(slices.Chunk(x.bitmap, stretchWords))
	before := make([]int, len(stretches)+1)
	err = x.parallel.Run(len(stretches), func(i int) error {
		count := 0
		for _, word := range stretches[i] {
			count += bits.OnesCount64(word)
		}
		before[i+1] = count
		return nil
	})
	if err != nil {
		return 0, err
	}
	for i := range stretches {
		before[i+1] += before[i]
	}
	return before[len(stretches)], x.parallel.Run(len(stretches), func(i int) error {
		rank, ranks := before[i], x.ranks[i*stretchWords:]
		for w, word := range stretches[i] {
			ranks[w] = int32(rank)
			rank += bits.OnesCount64(word)
		}
		return nil
	})
}

func (x *index) rank(bit uint64) uint64 {
	return uint64(x.ranks[bit>>6]) + uint64(bits.OnesCount64(x.bitmap[bit>>6]&(1<<(bit&63)-1)))
}

func (x *index) chainDense(key *vector.Vector, slots int) (err error) {
	if x.heads, err = allocate[int32](x, slots); err != nil {
		return err
	}
	if x.next, err = allocate[int32](x, x.size); err != nil {
		return err
	}
	shared := x.isShared()
	return x.eachRange(func(first, end int) {
		chained := false
		for row := first; row < end; row++ {
			if key.IsNull(row) {
				continue
			}
			slot := uint64(key.I64[row] - x.base)
			if x.ranks != nil {
				slot = x.rank(slot)
			}
			var before int32
			if shared {
				before = atomic.SwapInt32(&x.heads[slot], int32(row+1))
			} else {
				before, x.heads[slot] = x.heads[slot], int32(row+1)
			}
			if before != 0 { // With unique keys, next is never touched and takes no real memory.
				x.next[row], chained = before, true
			}
		}
		if chained {
			x.chained.Store(true)
		}
	})
}

func dropNullKeys(rows []int32, keys []*vector.Vector, nullsMatch []bool) []int32 {
	for i, key := range keys {
		if !nullsMatch[i] {
			rows = kernel.DropNulls(rows, key.Valid)
		}
	}
	return rows
}

// pairs is probe rows, each with a build row.
type pairs struct{ probe, build []int32 }

func (p *pairs) resize(n int) {
	p.probe, p.build = vector.Resize(p.probe, n), vector.Resize(p.build, n)
}

func (p pairs) head(n int) pairs { return pairs{p.probe[:n], p.build[:n]} }

// keep drops, in place, the pairs whose flag is not set.
func (p pairs) keep(flags []bool) pairs {
	if bytes.IndexByte(memory.Bytes(flags[:len(p.probe)]), 0) < 0 {
		return p
	}
	kept := 0
	for i, flag := range flags[:len(p.probe)] {
		p.probe[kept], p.build[kept] = p.probe[i], p.build[i]
		kept += types.BoolToInt(flag)
	}
	return p.head(kept)
}

// lookUp pairs each probe row that has a chain with the chain's first row.
// A bitmap without ranks has no chains, and fills only the probe rows.
func (x *index) lookUp(keys []*vector.Vector, out pairs, scratch *hashScratch) pairs {
	found := 0
	switch {
	case x.size == 0:
	case len(keys) == 0:
		found = copy(out.probe, vector.AllRows(len(out.probe)))
		clear(out.build)
	case x.buckets != nil:
		found = x.lookUpHashed(keys, out, scratch)
	case x.bitmap == nil:
		found = lookUpArray(x.heads, x.base, keys[0].I64, out)
	default:
		values := keys[0].I64
		found = kernel.SelectInBitmap(values, x.base, x.span, x.bitmap, out.probe)
		if x.ranks != nil {
			for i, row := range out.probe[:found] {
				out.build[i] = x.heads[x.rank(uint64(values[row]-x.base))] - 1
			}
		}
	}
	return out.head(found)
}

// lookUpArray clamps keys out of range to the last slot, which is empty.
func lookUpArray(heads []int32, base int64, keys []int64, out pairs) int {
	last, build := uint64(len(heads)-1), out.build[:len(keys)]
	for i, key := range keys {
		build[i] = heads[min(uint64(key-base), last)] - 1
	}
	return out.listFound()
}

// listFound takes build as each probe row's partner or -1, and packs the pairs.
// It is a pass of its own, so that no cache miss waits for the address of a store.
func (p pairs) listFound() (found int) {
	rows := vector.AllRows(len(p.build))
	for first := 0; first < len(rows); first += 64 {
		end := min(first+64, len(rows))
		marks := kernel.MarkEqual(p.build[first:end], -1) ^ (1<<(end-first) - 1)
		if found == first && marks == math.MaxUint64 {
			found += copy(p.probe[found:], rows[first:end])
			continue
		}
		kernel.KeepMarked(p.build[found:], p.build[first:end], marks)
		found += kernel.KeepMarked(p.probe[found:], rows[first:end], marks)
	}
	return found
}
