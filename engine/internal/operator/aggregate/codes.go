package aggregate

import (
	"math"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// codeIndex finds groups without hashing when each key is a dictionary code, a boolean, or an integer in a narrow
// range. Such keys are the digits of one small number, which indexes an array of groups. When a dictionary's numbering
// or a range changes, the array is cleared, so a key may get a second group. That is harmless, because only Partial
// uses the index, and Final merges equal keys.
type codeIndex struct {
	groups *groups
	limit  uint64
	// known has each code's group plus one.
	known      []int32
	size       int
	dimensions []dimension
	numberings []numbering
	// rest is the number of batches still to be hashed, after one whose keys did not fit the array.
	rest int

	codes     []uint32
	missing   []int32
	missedIDs []int32
	missed    *vector.Batch
}

// dimension is the codes of one key. Zero stands for NULL.
type dimension struct {
	era       uint64
	low, high int64
	size      uint64
}

func newCodeIndex(g *groups, bytes int64) *codeIndex {
	const mostCodes = 4 << 20
	keys := len(g.keys.Columns)
	return &codeIndex{
		groups: g, limit: uint64(min(bytes/4, mostCodes)),
		dimensions: make([]dimension, keys), numberings: make([]numbering, keys), missed: vector.NewBatch(keys),
	}
}

// findOrAdd does what groups.findOrAdd does, or reports false if the keys do not fit the array.
func (x *codeIndex) findOrAdd(keys []*vector.Vector, n int, ids []int32) (suits bool, err error) {
	const batchesToRest = 16
	if x.rest > 0 {
		x.rest--
		return false, nil
	}
	if suits, err = x.cover(keys); !suits || err != nil {
		x.forget()
		x.rest = batchesToRest
		return false, err
	}
	x.encode(keys, n)
	if lookUp(x.known, x.codes, ids) {
		return true, nil
	}
	x.missing = vector.Resize(x.missing, n)
	missing := x.missing[:claim(x.known, x.codes, x.missing)]
	if err := x.add(keys, missing); err != nil {
		return false, err
	}
	for i, row := range missing {
		x.known[x.codes[row]] = x.missedIDs[i] + 1
	}
	lookUp(x.known, x.codes, ids)
	return true, nil
}

// add finds the groups of rows whose codes are new. A numbering can change
// often, so text is looked up by hash as well.
func (x *codeIndex) add(keys []*vector.Vector, rows []int32) error {
	for _, key := range keys {
		if key.Layout == types.LayoutString {
			x.missed.Gather(&vector.Batch{Columns: keys}, rows)
			x.missedIDs = vector.Resize(x.missedIDs, len(rows))
			return x.groups.findOrAdd(x.missed.Columns, len(rows), x.missedIDs)
		}
	}
	x.missedIDs = operator.Ascending(x.missedIDs, x.groups.count(), x.groups.count()+len(rows))
	return x.groups.keys.Append(keys, rows)
}

func lookUp(known []int32, codes []uint32, ids []int32) (allFound bool) {
	var signs int32
	ids = ids[:len(codes)]
	for i, code := range codes {
		id := known[code] - 1
		ids[i] = id
		signs |= id
	}
	return signs >= 0
}

// claim lists the first row of each unknown code, and marks the code as taken.
func claim(known []int32, codes []uint32, missing []int32) int {
	n := 0
	for i, code := range codes {
		id := known[code]
		isNew := types.BoolToInt(id == 0)
		known[code], missing[n] = id-int32(isNew), int32(i)
		n += isNew
	}
	return n
}

// cover widens the dimensions to hold a batch's keys. It reports false if the array would exceed the limit.
func (x *codeIndex) cover(keys []*vector.Vector) (bool, error) {
	size, changed := uint64(1), false
	for k, key := range keys {
		d := x.dimensions[k]
		switch {
		case key.Layout == types.LayoutBool:
			d.size = 3
		case key.Layout == types.LayoutString && key.Dict != nil:
			n := &x.numberings[k]
			n.follow(key.Dict)
			d = dimension{era: n.era, size: n.size}
		case key.Layout == types.LayoutInt64:
			d = d.holding(key, x.limit/size)
		default:
			return false, nil
		}
		if d.size == 0 || d.size > x.limit/size {
			return false, nil
		}
		size, changed = size*d.size, changed || d != x.dimensions[k]
		x.dimensions[k] = d
	}
	if !changed {
		return true, nil
	}
	clear(x.known[:x.size])
	if x.size = int(size); x.size > len(x.known) {
		operator.Release(x.groups.account, &x.known)
		x.size = 0
		if err := operator.Regrow(x.groups.account, &x.known, int(size)); err != nil {
			return false, err
		}
		x.size = int(size)
	}
	return true, nil
}

// holding widens a range to hold a key's values, with room to spare. If they
// lie wholly above it, as in sorted data, the range moves up instead.
func (d dimension) holding(key *vector.Vector, limit uint64) dimension {
	low, high, found := kernel.Range(key)
	switch {
	case !found && d.size > 0, d.size > 0 && low >= d.low && high <= d.high:
		return d
	case !found:
		low, high = 0, 0
	}
	ascending := d.size > 0 && low >= d.low && uint64(low-d.low) >= d.size/2
	if d.size > 0 && !ascending && uint64(max(high, d.high)-min(low, d.low)) < limit/2 {
		low, high = min(low, d.low), max(high, d.high)
	}
	span := uint64(high - low)
	if span >= limit || low < math.MinInt64/2 || high > math.MaxInt64/2 {
		return dimension{}
	}
	spare := int64(limit-span-1) / 4
	if ascending {
		high += min(spare, 7*int64(span))
	} else {
		margin := min(spare, int64(span)/8)
		low, high = low-margin, high+margin
	}
	return dimension{low: low, high: high, size: uint64(high-low) + 2}
}

func (x *codeIndex) encode(keys []*vector.Vector, n int) {
	x.codes = vector.Resize(x.codes, n)
	codes := x.codes
	clear(codes)
	for k, key := range keys {
		size, base := uint32(x.dimensions[k].size), x.dimensions[k].low-1
		switch key.Layout {
		case types.LayoutBool:
			for i, flag := range key.Bool[:n] {
				codes[i] = codes[i]*size + 1 + uint32(types.BoolToInt(flag))
			}
		case types.LayoutString:
			numbers := x.numberings[k].codes
			for i, code := range key.Codes[:n] {
				codes[i] = codes[i]*size + numbers[code]
			}
		default:
			for i, value := range key.I64[:n] {
				codes[i] = codes[i]*size + uint32(value-base)
			}
		}
		if key.Valid != nil {
			x.encodeNulls(key, base, x.numberings[k].codes)
		}
	}
}

// encodeNulls takes back what encode added for the zero in each NULL's slot.
func (x *codeIndex) encodeNulls(key *vector.Vector, base int64, numbers []uint32) {
	for i := range x.codes {
		if !key.IsNull(i) {
			continue
		}
		switch key.Layout {
		case types.LayoutBool:
			x.codes[i]--
		case types.LayoutString:
			x.codes[i] -= numbers[key.Codes[i]]
		default:
			x.codes[i] -= uint32(-base)
		}
	}
}

// forget drops the ranges and all that is known under them.
func (x *codeIndex) forget() {
	x.clear()
	clear(x.dimensions)
	x.size = 0
}

func (x *codeIndex) clear() { clear(x.known[:x.size]) }

func (x *codeIndex) free() {
	x.forget()
	operator.Release(x.groups.account, &x.known)
}
