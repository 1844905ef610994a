package aggregate

import (
	"math/bits"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Groups are found by linear probing, a batch at a time. One pass takes each row to the first slot that is empty, where
// it begins a group, or that holds its hash. Then the keys of all those candidates are compared column by column, so
// the type is dispatched once. The few rows whose keys differ go round again from the next slot. New keys are stored
// before the comparison, so a row can match a group that an earlier row of the same batch began.

// maxGroups keeps a group's number, and twice as many slots, within 32 bits.
const maxGroups = 1 << 30

// groups numbers distinct keys in the order in which they first appear.
type groups struct {
	account *memory.Account
	keys    *operator.Buffer
	// A slot holds the low half of a hash above a group's number plus one. There
	// are none until a key is hashed.
	slots  []uint64
	hashed int

	hashes         []uint64
	places         []uint32
	fresh, retry   []int32
	tested, tester []int32
	same           []bool
}

func newGroups(account *memory.Account, keys []types.Type) *groups {
	return &groups{account: account, keys: operator.NewBuffer(account, keys)}
}

func (g *groups) count() int { return g.keys.Rows }

func (g *groups) bytesAt(capacity int) int64 { return g.keys.BytesAt(capacity) + 16*int64(capacity) }

// findOrAdd writes each of n rows' group to ids. The keys must have room for n more.
// It leaves the rows that began a group in fresh.
func (g *groups) findOrAdd(keys []*vector.Vector, n int, ids []int32) error {
	if err := g.reserveSlots(g.hashed + n); err != nil {
		return err
	}
	g.hashes = kernel.Hash(keys, n, g.hashes)
	g.places, g.fresh = vector.Resize(g.places, n), vector.Resize(g.fresh, n)[:0]
	for i, hash := range g.hashes {
		g.places[i] = uint32(hash)
	}
	for rows := vector.AllRows(n); len(rows) > 0; rows = g.retry {
		known := len(g.fresh)
		g.probe(rows, ids)
		g.hashed += len(g.fresh) - known
		if err := g.keys.Append(keys, g.fresh[known:]); err != nil {
			return err
		}
		g.same = kernel.AllTrue(g.same, len(g.tested))
		for k, key := range keys {
			kernel.MatchPairs(key, g.tested, g.keys.Columns[k], g.tester, g.same)
		}
		g.retry = g.retry[:0]
		for i, same := range g.same {
			if !same {
				g.retry = append(g.retry, g.tested[i])
			}
		}
	}
	return nil
}

// probe takes each row to the next slot that is empty, where it begins a group,
// or that has its hash, where its keys remain to be tested.
func (g *groups) probe(rows, ids []int32) {
	slots, hashes, places, mask := g.slots, g.hashes, g.places, uint32(len(g.slots)-1)
	tested, tester := vector.Resize(g.tested, len(rows)), vector.Resize(g.tester, len(rows))
	fresh, next, found := g.fresh, int32(g.count()), 0
	for _, row := range rows {
		tag := hashes[row] << 32
		for place := places[row]; ; place++ {
			slot := slots[place&mask]
			if slot == 0 {
				ids[row] = next
				next++
				slots[place&mask], fresh = tag|uint64(next), append(fresh, row)
				break
			}
			if (slot^tag)>>32 == 0 {
				ids[row], places[row] = int32(slot)-1, place+1
				tested[found], tester[found] = row, int32(slot)-1
				found++
				break
			}
		}
	}
	g.fresh, g.tested, g.tester = fresh, tested[:found], tester[:found]
}

// reserveSlots keeps the slots at most half full with n groups.
func (g *groups) reserveSlots(n int) error {
	if 2*n <= len(g.slots) {
		return nil
	}
	slots, err := memory.Make[uint64](g.account, 1<<bits.Len(uint(2*n-1)))
	if err != nil {
		return err
	}
	mask := uint64(len(slots) - 1)
	for _, slot := range g.slots {
		if slot != 0 {
			place := slot >> 32
			for slots[place&mask] != 0 {
				place++
			}
			slots[place&mask] = slot
		}
	}
	operator.Release(g.account, &g.slots)
	g.slots = slots
	return nil
}

func (g *groups) clear() {
	if g.hashed > 0 {
		clear(g.slots)
	}
	g.hashed = 0
	g.keys.Clear()
}

func (g *groups) free() {
	operator.Release(g.account, &g.slots)
	g.hashed = 0
	g.keys.Free()
}

func capacityFor(rows int) int { return 1 << bits.Len(uint(max(rows, 64)-1)) }
