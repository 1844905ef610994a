package sorting

import (
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Rows are ordered by sorting one 64-bit entry for each. An entry has the row's number in its low bits, which makes the
// sort stable. Above them go as many keys as fit, most significant first. Each key is reduced to its distance from the
// least value among the rows, in no more bits than those distances need. Comparing entries is then the same as
// comparing those keys, so one radix sort usually orders several keys. Rows that still tie are packed again, from the
// point in the keys at which the packing stopped.

const (
	// entryBytes is what ordering takes for a row.
	entryBytes = 16
	// fewRows are ordered sooner by comparing them.
	fewRows = 6
	// textStep is the bytes of text in one part. With three bits for its length, a part fits an entry of a full run.
	textStep = 5
)

// ordering finds the stable order of the rows of some columns.
type ordering struct {
	keys    []Key
	columns []*vector.Vector
	// rowBits is the width of a row's number.
	rowBits int
	radix   radix
}

// part is a place in the keys. Each key begins with whether it is NULL. Then a
// number has one word, a wide one two, and text one for every textStep bytes.
type part struct {
	key int
	// depth is atNull, or else counts words or bytes.
	depth int
}

const atNull = -1

// order leaves the first n rows in order in half of space, which holds 2n words.
func (o *ordering) order(columns []*vector.Vector, n int, space []uint64) orderedRows {
	o.columns, o.rowBits = columns, bits.Len(uint(n))
	entries := space[:n]
	for row := range entries {
		entries[row] = uint64(row)
	}
	o.sort(entries, space[n:2*n], part{0, atNull})
	return orderedRows{entries, 1<<o.rowBits - 1}
}

type orderedRows struct {
	entries []uint64
	mask    uint64
}

func (r orderedRows) at(i int) int { return int(r.entries[i] & r.mask) }

// slice lists the rows from first up to end, in rows' storage.
func (r orderedRows) slice(rows []int32, first, end int) []int32 {
	rows = vector.Resize(rows, end-first)
	for i, entry := range r.entries[first:end] {
		rows[i] = int32(entry & r.mask)
	}
	return rows
}

// sort orders entries whose rows ascend, and agree in the keys before a part.
func (o *ordering) sort(entries, scratch []uint64, from part) {
	if len(entries) <= fewRows {
		o.sortByComparing(entries, o.keys[from.key:])
		return
	}
	scratch = scratch[:len(entries)]
	next := o.pack(entries, scratch, from)
	o.radix.sort(entries, scratch, o.rowBits)
	if next.key < len(o.keys) {
		eachTie(entries, o.rowBits, func(tied []uint64) { o.sort(tied, scratch, next) })
	}
}

func (o *ordering) sortByComparing(entries []uint64, keys []Key) {
	mask := uint64(1)<<o.rowBits - 1
	for i := 1; i < len(entries); i++ {
		entry, at := entries[i], i
		for ; at > 0 && compareRows(keys, o.columns, int(entries[at-1]&mask), o.columns, int(entry&mask)) > 0; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = entry
	}
}

// pack fills the entries with parts from at on, and gives the first that did not fit whole.
func (o *ordering) pack(entries, words []uint64, at part) part {
	// Less room than this is not worth a pass over the rows.
	const leastRoom = 8
	free, keep := 64, uint64(1)<<o.rowBits-1
	for at.key < len(o.keys) && free-o.rowBits >= leastRoom {
		key := o.keys[at.key]
		column := o.columns[key.Column]
		if at.depth == atNull && column.Valid == nil {
			at.depth = 0
		}
		textGoesOn := o.load(key, at.depth, entries, words)
		low, width, zeros := spread(words)
		if width == 0 && textGoesOn {
			at.depth += o.sharedBytes(column.Str, entries, at.depth)
			continue
		}
		if width > 0 {
			taken := min(width, free-o.rowBits)
			free -= taken
			place(entries, words, keep, low, uint(zeros+width-taken), uint(free))
			if keep = math.MaxUint64; taken < width {
				return at
			}
		}
		switch {
		case textGoesOn:
			// The next part of the text fits only in an entry of its own.
			return part{at.key, at.depth + textStep}
		case at.depth == atNull, at.depth == 0 && column.Layout == types.LayoutInt128:
			at.depth++
		default:
			at = part{at.key + 1, atNull}
		}
	}
	return at
}

// load gives each entry's row the word of one part, and reports whether any row has text past it.
func (o *ordering) load(key Key, depth int, entries, words []uint64) (textGoesOn bool) {
	column, mask, flips := o.columns[key.Column], uint64(1)<<o.rowBits-1, key.flips()
	words = words[:len(entries)]
	switch {
	case depth == atNull:
		for i, entry := range entries {
			words[i] = uint64(types.BoolToInt(column.IsNull(int(entry&mask)) != key.NullsFirst))
		}
	case column.Layout == types.LayoutInt64:
		values := column.I64
		for i, entry := range entries {
			words[i] = uint64(values[entry&mask]) ^ (signBit ^ flips)
		}
	case column.Layout == types.LayoutFloat64:
		for i, entry := range entries {
			words[i] = floatWord(column.F64[entry&mask]) ^ flips
		}
	case column.Layout == types.LayoutBool:
		for i, entry := range entries {
			words[i] = uint64(types.BoolToInt(column.Bool[entry&mask])) ^ flips
		}
	case column.Layout == types.LayoutInt128 && depth == 0:
		for i, entry := range entries {
			words[i] = uint64(wideAt(column, int(entry&mask)).Hi) ^ signBit ^ flips
		}
	case column.Layout == types.LayoutInt128:
		for i, entry := range entries {
			words[i] = wideAt(column, int(entry&mask)).Lo ^ flips
		}
	default:
		longest, values := 0, column.Str
		for i, entry := range entries {
			text := values[entry&mask]
			left := max(len(text)-depth, 0)
			longest = max(longest, left)
			words[i] = (wordAt(text, depth)>>(64-8*textStep)<<3 | uint64(min(left, textStep+1))) ^ flips
		}
		return longest > textStep
	}
	return false
}

// sharedBytes counts the bytes from depth on that all rows have in common. All have at least one.
func (o *ordering) sharedBytes(values []string, entries []uint64, depth int) int {
	mask := uint64(1)<<o.rowBits - 1
	shared := values[entries[0]&mask][depth:]
	for _, entry := range entries[1:] {
		text := values[entry&mask][depth:]
		if shared = shared[:min(len(shared), len(text))]; shared != text[:len(shared)] {
			n := 0
			for shared[n] == text[n] {
				n++
			}
			shared = shared[:n]
		}
	}
	return len(shared)
}

// spread finds the least word, and the bits that the others' distances from it take, above zeros that all share.
func spread(words []uint64) (low uint64, width, zeros int) {
	first := words[0]
	low, high, differing := first, first, uint64(0)
	for _, word := range words {
		low, high, differing = min(low, word), max(high, word), differing|(word^first)
	}
	if differing == 0 {
		return low, 0, 0
	}
	zeros = bits.TrailingZeros64(differing)
	return low, bits.Len64(high-low) - zeros, zeros
}

func place(entries, words []uint64, keep, low uint64, down, up uint) {
	for i, word := range words[:len(entries)] {
		entries[i] = entries[i]&keep | (word-low)>>(down&63)<<(up&63)
	}
}

// eachTie visits every stretch of several entries that agree above so many low bits.
func eachTie(entries []uint64, lowBits int, visit func(tied []uint64)) {
	apart := uint64(1) << lowBits
	for i := 1; i < len(entries); i++ {
		if entries[i]^entries[i-1] >= apart {
			continue
		}
		first := i - 1
		for i++; i < len(entries) && entries[i]^entries[first] < apart; {
			i++
		}
		visit(entries[first:i])
	}
}
