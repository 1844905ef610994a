package aggregate

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// codeIndex finds groups without hashing when each key is a dictionary code, a boolean, or an integer in a narrow
// range. Such keys are the digits of one small number, which indexes an array of groups. When a dictionary's numbering
// or a range changes, the array is cleared, so a key may get a second group. That is harmless, because only Partial
// uses the index, and Final merges equal keys. Where ranges only widen, the groups are entered again.
//
// Where keys are many or some are text, a number too large for the array is still worth having. It is looked up in a
// codeTable, and only the first row with each number has its keys stored, or its text hashed and compared.
type codeIndex struct {
	groups *groups
	limit  uint64
	// known has each code's group plus one.
	known []int32
	size  int
	// sparse takes the place of known if size is zero.
	sparse     codeTable
	hasText    bool
	dimensions []dimension
	numberings []numbering
	// seen has the values that each integer key has taken since its range last moved.
	seen []span
	// digits lists the keys from the highest digit to the lowest. The widest is lowest, so that rows in its order go
	// through the array in order.
	digits []int
	// rest is the number of batches still to be hashed, after one whose keys did not fit the array.
	rest int
	// credit is how many more entries of the array may be cleared. Rows earn it, so that a wide range that keeps
	// changing, as with sorted keys beside a hot one, costs no more than hashing would.
	credit int64
	// first is the first of the groups that the index has made since it was cleared.
	first int
	// growing says that the last batch had a new code.
	growing bool

	codes     []uint32
	wideCodes []uint64
	missing   []int32
	missedIDs []int32
	missed    *vector.Batch
}

type span struct{ low, high int64 }

func (s span) holds(other span) bool { return s.low <= other.low && other.high <= s.high }

// dimension is the codes of one key. Zero stands for NULL, but of an integer key only once it has been NULL. Of text
// with a large dictionary, the dictionary's own code is one digit, and whether the key is NULL is then another.
type dimension struct {
	span
	era      uint64
	size     uint64
	nullable bool
	// follows is an earlier key that has the same codes, plus one. The columns of a join's build side are coded by
	// their row, so together they take one digit.
	follows int
}

// An array of cheapEntries needs no credit. Each row earns entriesPerRow, and each expected group as many in advance.
const cheapEntries, entriesPerRow, mostCredit = 64 << 10, 8, 4 << 20

// manyKeys take longer to hash and compare one by one than to make into one number.
const manyKeys = 3

func newCodeIndex(g *groups, bytes int64, expectedGroups float64) *codeIndex {
	const mostCodes = 4 << 20
	keys := len(g.keys.Columns)
	return &codeIndex{
		groups: g, limit: uint64(min(bytes/4, mostCodes)), sparse: codeTable{account: g.account, room: bytes},
		hasText:    slices.ContainsFunc(g.keys.Columns, isText),
		dimensions: make([]dimension, keys), numberings: make([]numbering, keys), missed: vector.NewBatch(keys),
		seen: make([]span, keys), credit: int64(min(entriesPerRow*expectedGroups, mostCredit)),
	}
}

func isText(key *vector.Vector) bool { return key.Layout == types.LayoutString }

// findOrAdd does what groups.findOrAdd does, or reports false if the keys do not fit the index.
func (x *codeIndex) findOrAdd(keys []*vector.Vector, n int, ids []int32) (suits bool, err error) {
	const batchesToRest = 16
	x.credit = min(x.credit+entriesPerRow*int64(n), mostCredit)
	if x.rest > 0 {
		x.rest--
		return false, nil
	}
	if suits, err = x.cover(keys, n); suits && err == nil && x.size == 0 {
		suits, err = x.sparse.makeRoom(n)
	}
	if !suits || err != nil {
		x.forget()
		x.rest = batchesToRest
		return false, err
	}
	x.missing = vector.Resize(x.missing, n)
	known := x.place(keys, n)
	if !x.growing && lookUp(known, x.codes, ids) {
		return true, nil
	}
	before := x.groups.count()
	missing := x.missing[:claim(known, x.codes, ids, x.missing, int32(before))]
	if x.growing = len(missing) > 0; !x.hasText {
		return true, x.groups.keys.Append(keys, missing)
	}
	// A numbering can change often, so text is looked up by hash as well. A new code may then be of an old group.
	x.missed.Gather(&vector.Batch{Columns: keys}, missing)
	x.missedIDs = vector.Resize(x.missedIDs, len(missing))
	if err := x.groups.findOrAdd(x.missed.Columns, len(missing), x.missedIDs); err != nil {
		return false, err
	}
	for i, row := range missing {
		known[x.codes[row]] = x.missedIDs[i] + 1
	}
	lookUp(known, x.codes, ids)
	return true, nil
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

// claim gives each unknown code the next group after count, writes every row's group to ids, and lists the first rows
// of the new codes. It lists them 64 at a time, so that no lookup waits for the address of a store.
func claim(known []int32, codes []uint32, ids, missing []int32, count int32) (n int) {
	for first := 0; first < len(codes); first += 64 {
		part := codes[first:min(first+64, len(codes))]
		var fresh uint64
		fresh, count = claimSome(known, part, ids[first:], count)
		for fresh = bits.Reverse64(fresh) >> (64 - len(part)); fresh != 0; fresh &= fresh - 1 {
			missing[n] = int32(first + bits.TrailingZeros64(fresh))
			n++
		}
	}
	return n
}

// claimSome has a bit in fresh for each new code, the last one lowest.
func claimSome(known []int32, codes []uint32, ids []int32, count int32) (fresh uint64, _ int32) {
	ids = ids[:len(codes)]
	for i, code := range codes {
		id := known[code]
		isNew := int32(uint32(id-1) >> 31)
		count += isNew
		id |= count & -isNew
		known[code], ids[i], fresh = id, id-1, 2*fresh+uint64(isNew)
	}
	return fresh, count
}

// cover widens the dimensions to hold n rows of keys. It reports false if their codes would be too many.
func (x *codeIndex) cover(keys []*vector.Vector, n int) (bool, error) {
	size, most, changed, widened := uint64(1), x.limit, false, !x.hasText
	maySpread := x.hasText || len(keys) >= manyKeys
	if maySpread {
		most = 1 << 62
	}
	for k, key := range keys {
		d, seen := x.dimensions[k], x.seen[k]
		switch {
		case key.Layout == types.LayoutBool:
			d.size = 3
		case isText(key) && key.Dict != nil:
			d = x.textDimension(keys, k, n)
		case key.Layout == types.LayoutInt64:
			d = d.holding(key, &x.seen[k], most/size)
		default:
			return false, nil
		}
		if d.size == 0 || d.size > most/size {
			return false, nil
		}
		old := x.dimensions[k]
		size, changed = size*d.size, changed || d != old
		widened = widened && old.size > 0 && x.seen[k].holds(seen)
		x.dimensions[k] = d
	}
	isCheap := size <= cheapEntries
	if !maySpread && !isCheap && changed && x.credit < int64(size)/4 {
		return false, nil
	}
	if !changed {
		return true, nil
	}
	x.digits = x.digits[:0]
	for k := range keys {
		x.digits = append(x.digits, k)
	}
	slices.SortStableFunc(x.digits, func(a, b int) int { return cmp.Compare(x.dimensions[a].size, x.dimensions[b].size) })
	first := x.first
	x.clear()
	err := x.resize(size, size <= x.limit && (isCheap || !maySpread || x.credit >= int64(size)/2))
	if err == nil && widened && (x.credit >= 0 || x.first-first <= cachedGroups) {
		err = x.learnAgain(first)
	}
	return true, err
}

// resize readies an empty index for so many codes.
func (x *codeIndex) resize(size uint64, isArray bool) error {
	if x.size = 0; !isArray {
		operator.Release(x.groups.account, &x.known)
		return nil
	}
	if x.sparse.free(); int(size) > len(x.known) {
		operator.Release(x.groups.account, &x.known)
		if err := operator.Regrow(x.groups.account, &x.known, int(size)); err != nil {
			return err
		}
	}
	x.size = int(size)
	return nil
}

// learnAgain enters the groups from first on, whose keys all lie within the ranges, under their new codes.
func (x *codeIndex) learnAgain(first int) error {
	const entriesPerGroup = 4
	x.first, x.credit = first, x.credit-entriesPerGroup*int64(x.groups.count()-first)
	part := vector.NewBatch(len(x.dimensions)).Columns
	for ; first < x.groups.count(); first += vector.BatchRows {
		n := min(vector.BatchRows, x.groups.count()-first)
		if x.size == 0 {
			if fits, err := x.sparse.makeRoom(n); !fits || err != nil {
				return err
			}
		}
		for k, key := range x.groups.keys.Columns {
			part[k].View(key, first, n)
		}
		known := x.place(part, n)
		for i, code := range x.codes {
			known[code] = int32(first + i + 1)
		}
	}
	return nil
}

// place leaves in x.codes the place of each of n rows, in the array that it gives.
func (x *codeIndex) place(keys []*vector.Vector, n int) (known []int32) {
	if x.codes = vector.Resize(x.codes, n); x.size > 0 {
		encode(x, keys, x.codes)
		return x.known
	}
	x.wideCodes = vector.Resize(x.wideCodes, n)
	encode(x, keys, x.wideCodes)
	return x.sparse.place(x.wideCodes, x.codes)
}

func (x *codeIndex) textDimension(keys []*vector.Vector, k, n int) dimension {
	key, numbers := keys[k], &x.numberings[k]
	numbers.follow(key.Dict)
	d := dimension{era: numbers.era, size: numbers.size}
	if !numbers.isDirect() {
		return d
	}
	for j, other := range keys[:k] {
		if x.numberings[j].isDirect() && bytes.Equal(memory.Bytes(other.Codes[:n]), memory.Bytes(key.Codes[:n])) {
			d.follows, d.size = j+1, 1
			break
		}
	}
	if d.nullable = x.dimensions[k].nullable || key.Valid != nil; d.nullable {
		d.size *= 2
	}
	return d
}

// holding widens a range to hold a key's values, with room to spare. If they lie wholly above it, as in sorted data,
// the range moves up instead. A narrow one never does: such keys often come round again, as months do.
func (d dimension) holding(key *vector.Vector, seen *span, limit uint64) dimension {
	const narrowSpan = 64
	low, high, found := kernel.Range(key)
	if !found {
		low, high = seen.low, seen.high
	}
	both, nullable := span{min(low, seen.low), max(high, seen.high)}, d.nullable || key.Valid != nil
	if d.size > 0 && d.holds(both) {
		*seen = both
		return newDimension(d.span, nullable)
	}
	ascending := d.size > 0 && low >= d.low && uint64(low-d.low) >= d.size/2 && uint64(high-d.low) > narrowSpan
	if d.size > 0 && !ascending && uint64(both.high-both.low) < limit/2 {
		low, high = both.low, both.high
	}
	*seen = span{low, high}
	width := uint64(high - low)
	if width >= limit || low < math.MinInt64/2 || high > math.MaxInt64/2 {
		return dimension{}
	}
	spare := int64(limit-width-1) / 4
	if ascending {
		high += min(spare, 7*int64(width))
	} else {
		margin := min(spare, int64(width)/8)
		low, high = low-margin, high+margin
	}
	return newDimension(span{low, high}, nullable)
}

func newDimension(s span, nullable bool) dimension {
	return dimension{span: s, nullable: nullable, size: uint64(s.high-s.low) + 1 + uint64(types.BoolToInt(nullable))}
}

// encode gives each row the number whose digits are its keys.
func encode[Code uint32 | uint64](x *codeIndex, keys []*vector.Vector, codes []Code) {
	clear(codes)
	for _, k := range x.digits {
		key, d, numbers := keys[k], x.dimensions[k], x.numberings[k].codes
		size, base := Code(d.size), d.low-int64(types.BoolToInt(d.nullable))
		// onNull takes back what the zero in a NULL's slot adds, and gives NULL its own digit.
		onNull := func(int) Code { return Code(base) }
		switch {
		case key.Layout == types.LayoutBool:
			for i, flag := range key.Bool[:len(codes)] {
				codes[i] = codes[i]*size + 1 + Code(types.BoolToInt(flag))
			}
			onNull = func(int) Code { return ^Code(0) }
		case !isText(key) && size == 1:
		case !isText(key):
			for i, value := range key.I64[:len(codes)] {
				codes[i] = codes[i]*size + Code(value-base)
			}
		case !x.numberings[k].isDirect():
			for i, code := range key.Codes[:len(codes)] {
				codes[i] = codes[i]*size + Code(numbers[code])
			}
			onNull = func(row int) Code { return -Code(numbers[key.Codes[row]]) }
		default:
			if step := Code(types.BoolToInt(d.follows == 0) << types.BoolToInt(d.nullable)); size > 1 {
				for i, code := range key.Codes[:len(codes)] {
					codes[i] = codes[i]*size + Code(code)*step
				}
			}
			onNull = func(int) Code { return 1 }
		}
		for w, word := range key.Valid {
			for nulls := ^word; nulls != 0; nulls &= nulls - 1 {
				if row := w<<6 + bits.TrailingZeros64(nulls); row < len(codes) {
					codes[row] += onNull(row)
				}
			}
		}
	}
}

// forget drops the ranges and all that is known under them.
func (x *codeIndex) forget() {
	x.clear()
	clear(x.dimensions)
	clear(x.seen)
	x.size = 0
}

func (x *codeIndex) clear() {
	x.credit, x.first = x.credit-int64(x.size), x.groups.count()
	clear(x.known[:x.size])
	x.sparse.clear()
}

func (x *codeIndex) free() {
	x.forget()
	x.sparse.free()
	operator.Release(x.groups.account, &x.known)
}
