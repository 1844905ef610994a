package sorting

import "math/bits"

// entry is a row, and eight bytes of its key.
type entry struct {
	word uint64
	row  int32
}

// sortEntries orders entries by their rows' keys, which agree before depth. It is stable.
func sortEntries(entries, scratch []entry, keys []string, depth int) {
	for ; len(keys[entries[0].row]) > depth; depth += 8 {
		for i := range entries {
			entries[i].word = wordAt(keys[entries[i].row], depth)
		}
		sortWords(entries, scratch)
		if entries[0].word == entries[len(entries)-1].word {
			continue
		}
		for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
			for end < len(entries) && entries[end].word == entries[start].word {
				end++
			}
			if end-start > 1 {
				sortEntries(entries[start:end], scratch, keys, depth+8)
			}
		}
		return
	}
}

// sortWords is a radix sort on the highest eight bits in which the words differ.
func sortWords(entries, scratch []entry) {
	const fewEntries = 32
	if len(entries) <= fewEntries {
		insertionSort(entries)
		return
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	if differing == 0 {
		return
	}
	shift := uint(max(bits.Len64(differing)-8, 0)) & 63
	var ends [256]int32
	for _, e := range entries {
		ends[byte(e.word>>shift)]++
	}
	total := int32(0)
	for digit, count := range &ends {
		ends[digit] = total
		total += count
	}
	for _, e := range entries {
		at := &ends[byte(e.word>>shift)]
		scratch[*at] = e
		*at++
	}
	copy(entries, scratch)
	start := int32(0)
	for _, end := range &ends {
		if end-start > 1 && shift > 0 {
			sortWords(entries[start:end], scratch)
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].word > e.word; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}
