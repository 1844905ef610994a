package join

import (
	"sync/atomic"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// The hashed index uses linear probing. All rows of a batch take one step at a time, so that their cache misses
// overlap. Rows are chained only if they share a hash, so with unique keys a join never follows a chain. Workers insert
// with compare-and-swap. A bucket never changes its hash or becomes empty, so all rows with one hash end in the same
// bucket.

type hashScratch struct {
	hashes, met []uint64
	places      []uint32
	pending     []int32
}

// start hashes n rows and finds the first bucket of each.
func (s *hashScratch) start(keys []*vector.Vector, n, buckets int) {
	s.hashes = kernel.Hash(keys, n, s.hashes)
	s.places = vector.Resize(s.places, n)
	s.pending = vector.Resize(s.pending, n)
	for i, hash := range s.hashes {
		s.places[i] = uint32(uint64(uint32(hash)) * uint64(buckets) >> 32)
	}
}

func (x *index) buildHashed(keys []*vector.Vector, nullsMatch []bool, spare int64) (err error) {
	const sparseBuckets = 32 << 10 // While a table fits the cache, emptier is faster.
	buckets := max(x.size*5/2+1, min(8*x.size, sparseBuckets, int(spare/8)))
	if x.buckets, err = allocate[uint64](x, min(buckets, 1<<32-1)); err != nil {
		return err
	}
	if x.next, err = allocate[int32](x, x.size); err != nil {
		return err
	}
	return x.eachRange(func(first, end int) {
		var s hashScratch
		part := vector.NewBatch(len(keys))
		for ; first < end; first += vector.BatchRows {
			n := min(vector.BatchRows, end-first)
			for i, key := range keys {
				part.Columns[i].View(key, first, n)
			}
			s.start(part.Columns, n, len(x.buckets))
			copy(s.pending, vector.AllRows(n))
			x.insert(&s, dropNullKeys(s.pending, part.Columns, nullsMatch), first)
		}
	})
}

func (x *index) insert(s *hashScratch, rows []int32, first int) {
	shared, chained := x.isShared(), false
	if shared { // Atomic writes would take their cache misses one at a time.
		for _, place := range s.places {
			atomic.LoadUint64(&x.buckets[place])
		}
	}
	for _, i := range rows {
		row, place, tag := first+int(i), int(s.places[i]), s.hashes[i]>>32
		for {
			old := atomic.LoadUint64(&x.buckets[place])
			if old != 0 && old>>32 != tag {
				if place++; place == len(x.buckets) {
					place = 0
				}
				continue
			}
			if old != 0 {
				x.next[row], chained = int32(old), true
			}
			if updated := tag<<32 | uint64(row+1); !shared {
				x.buckets[place] = updated
			} else if !atomic.CompareAndSwapUint64(&x.buckets[place], old, updated) {
				continue
			}
			break
		}
	}
	if chained {
		x.chained.Store(true)
	}
}

func (x *index) lookUpHashed(keys []*vector.Vector, out pairs, s *hashScratch) int {
	s.start(keys, len(out.probe), len(x.buckets))
	for rows := vector.AllRows(len(out.probe)); len(rows) > 0; {
		rows = s.pending[:s.step(x.buckets, rows, out.build)]
	}
	return out.listFound()
}

// step stores the head in each row's bucket, and lists in pending the rows that met another hash.
func (s *hashScratch) step(buckets []uint64, rows, heads []int32) (left int) {
	hashes, places, pending := s.hashes, s.places, s.pending
	met := vector.Resize(s.met, len(rows))
	s.met = met
	for i, row := range rows { // A loop of its own, so that no load waits for a store's address.
		met[i] = buckets[places[row]]
	}
	for i, row := range rows {
		bucket, place := met[i], places[row]+1
		heads[row] = int32(bucket) - 1
		places[row] = place & -uint32(types.BoolToInt(int(place) < len(buckets)))
		pending[left] = row
		left += types.BoolToInt(bucket != 0) & types.BoolToInt((bucket^hashes[row])>>32 != 0)
	}
	return left
}
