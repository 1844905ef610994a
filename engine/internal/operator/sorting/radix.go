package sorting

import "math/bits"

const (
	fewEntries    = 24
	mostDigitBits = 11
)

// radix sorts words. It holds the counts of two digits.
type radix struct{ low, high [1 << mostDigitBits]int32 }

// sort orders entries that ascend in their rowBits low bits. Two passes order them by the
// highest bits in which they differ, taking enough of those that few entries still tie.
func (r *radix) sort(entries, scratch []uint64, rowBits int) {
	const spareBits = 5
	if len(entries) <= fewEntries {
		insertionSort(entries)
		return
	}
	differing, inOrder := survey(entries)
	if inOrder {
		return
	}
	top := bits.Len64(differing)
	width := top - rowBits - bits.TrailingZeros64(differing>>rowBits)
	digitBits := min((bits.Len(uint(len(entries)))+spareBits)/2, mostDigitBits)
	if width <= digitBits {
		counts := r.low[:1<<width]
		count(entries, counts, uint(top-width))
		scatter(scratch, entries, counts, uint(top-width))
		copy(entries, scratch)
		return
	}
	digitBits = min(digitBits, (width+1)/2)
	lowShift := max(top-2*digitBits, rowBits)
	low, high := r.low[:1<<(top-digitBits-lowShift)], r.high[:1<<digitBits]
	count(entries, low, uint(lowShift))
	count(entries, high, uint(top-digitBits))
	scatter(scratch, entries, low, uint(lowShift))
	scatter(entries, scratch[:len(entries)], high, uint(top-digitBits))
	if width > 2*digitBits {
		eachTie(entries, lowShift, func(tied []uint64) { r.sort(tied, scratch, rowBits) })
	}
}

func survey(entries []uint64) (differing uint64, inOrder bool) {
	var last, descents uint64
	first := entries[0]
	for _, entry := range entries {
		_, borrow := bits.Sub64(entry, last, 0)
		differing, descents, last = differing|(entry^first), descents|borrow, entry
	}
	return differing, descents == 0
}

// count leaves in starts the place of the first entry with each digit.
func count(entries []uint64, starts []int32, shift uint) {
	clear(starts)
	mask := uint64(len(starts) - 1)
	for shift &= 63; len(entries) >= 4; entries = entries[4:] {
		a, b, c, d := entries[0]>>shift&mask, entries[1]>>shift&mask, entries[2]>>shift&mask, entries[3]>>shift&mask
		starts[a]++
		starts[b]++
		starts[c]++
		starts[d]++
	}
	for _, entry := range entries {
		starts[entry>>shift&mask]++
	}
	total := int32(0)
	for digit, n := range starts {
		starts[digit] = total
		total += n
	}
}

// scatter finds the places of four entries before it stores any, for machines where loads may not pass stores.
func scatter(to, from []uint64, starts []int32, shift uint) {
	mask := uint64(len(starts) - 1)
	place := func(entry uint64) int32 {
		at := &starts[entry>>(shift&63)&mask]
		*at++
		return *at - 1
	}
	for ; len(from) >= 4; from = from[4:] {
		a, b, c, d := from[0], from[1], from[2], from[3]
		i, j, k, l := place(a), place(b), place(c), place(d)
		to[i], to[j], to[k], to[l] = a, b, c, d
	}
	for _, entry := range from {
		to[place(entry)] = entry
	}
}

func insertionSort(entries []uint64) {
	for i := 1; i < len(entries); i++ {
		entry, at := entries[i], i
		for ; at > 0 && entries[at-1] > entry; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = entry
	}
}
