package join

import (
	"math/bits"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
)

// Entries are sorted in place, by a radix sort from the highest bits in which they differ (American flag sort).

const digitBits = 8

func (e *entry) sortsBefore(other *entry) bool {
	return e.group < other.group || e.group == other.group && e.first < other.first
}

// sortEntries orders entries by group and first word, and then by tieBreaker, which may be nil.
func sortEntries(entries []entry, tieBreaker func(a, b entry) int, parallel exchange.Parallel) error {
	const tasksPerWorker = 4
	most := max(len(entries)/(tasksPerWorker*parallel.Workers), leastRows)
	// Each round sorts the small pieces, and cuts the others by one digit.
	for pieces := [][]entry{entries}; len(pieces) > 0; {
		cut := make([][][]entry, len(pieces))
		err := parallel.Run(len(pieces), func(i int) error {
			if len(pieces[i]) <= most {
				sortPiece(pieces[i])
			} else if distribute(pieces[i], func(bucket []entry) { cut[i] = append(cut[i], bucket) }) {
				return nil
			}
			breakTies(pieces[i], tieBreaker)
			return nil
		})
		if err != nil {
			return err
		}
		pieces = slices.Concat(cut...)
	}
	return nil
}

func sortPiece(entries []entry) {
	const fewEntries = 48
	if len(entries) > fewEntries {
		distribute(entries, sortPiece)
		return
	}
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && e.sortsBefore(&entries[at-1]); at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}

// distribute moves entries into buckets by their highest digit, and visits those that hold several.
// It does nothing and gives false if they are in order already.
func distribute(entries []entry, visit func(bucket []entry)) bool {
	var groupBits, firstBits uint64
	inOrder := true
	for i := 1; i < len(entries); i++ {
		e, before := &entries[i], &entries[i-1]
		groupBits, firstBits = groupBits|uint64(e.group^before.group), firstBits|(e.first^before.first)
		inOrder = inOrder && !e.sortsBefore(before)
	}
	if inOrder {
		return false
	}
	if groupBits != 0 {
		firstBits = 0
	}
	shift := max(bits.Len64(groupBits|firstBits)-digitBits, 0) & 63
	digit := func(e *entry) uint8 { return uint8((uint64(e.group)&groupBits | e.first&firstBits) >> shift) }
	var next, ends [1 << digitBits]int32
	for i := range entries {
		ends[digit(&entries[i])]++
	}
	var total int32
	for d, count := range ends {
		next[d], ends[d] = total, total+count
		total += count
	}
	var start int32
	for d, end := range ends {
		// Each swap puts one entry in its place. A pass does not wait for the entry that comes back.
		for next[d] < end {
			for at := next[d]; at < end; at++ {
				to := &next[digit(&entries[at])]
				entries[at], entries[*to] = entries[*to], entries[at]
				*to++
			}
		}
		if end-start > 1 {
			visit(entries[start:end])
		}
		start = end
	}
	return true
}

func breakTies(sorted []entry, tieBreaker func(a, b entry) int) {
	for first, end := 0, 1; tieBreaker != nil && first < len(sorted); first, end = end, end+1 {
		for end < len(sorted) && !sorted[first].sortsBefore(&sorted[end]) {
			end++
		}
		slices.SortFunc(sorted[first:end], tieBreaker)
	}
}
