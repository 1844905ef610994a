package sorting

import "math/bits"

const fewEntries = 32

// entry is a row, and eight bytes of its key.
type entry struct {
	word uint64
	row  int32
}

// lookAhead is how many words of the keys are searched at once for bytes that differ.
const lookAhead = 4

// sortEntries orders entries by their rows' keys, which agree before depth. It is stable.
func sortEntries(entries, scratch []entry, keys []string, depth int) {
	for len(keys[entries[0].row]) > depth {
		var ended bool
		if len(entries) > 4*fewEntries {
			depth, ended = packWords(entries, keys, depth)
		} else {
			for i := range entries {
				entries[i].word = wordAt(keys[entries[i].row], depth)
			}
			depth += 8
		}
		if sortWords(entries, scratch); ended {
			return
		}
		if entries[0].word == entries[len(entries)-1].word {
			continue
		}
		for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
			for end < len(entries) && entries[end].word == entries[start].word {
				end++
			}
			if end-start > 1 {
				sortEntries(entries[start:end], scratch, keys, depth)
			}
		}
		return
	}
}

// packWords gives each entry the next bits, up to 64, in which the keys differ.
// Most bits of most keys are the same in all rows, so one word often orders them.
// It returns the depth up to which equal words mean equal keys, and whether all keys end by then.
func packWords(entries []entry, keys []string, depth int) (next int, ended bool) {
	var first, differing [lookAhead]uint64
	for w := range first {
		first[w] = wordAt(keys[entries[0].row], depth+8*w)
	}
	longest := 0
	for _, e := range entries {
		key := keys[e.row]
		longest = max(longest, len(key))
		for w := 0; w < lookAhead && depth+8*w < len(key); w++ {
			differing[w] |= wordAt(key, depth+8*w) ^ first[w]
		}
	}
	fields, bytes := packedFields(differing)
	for i := range entries {
		key, word := keys[entries[i].row], uint64(0)
		for _, f := range fields {
			word = word<<f.width | wordAt(key, depth+f.at)>>f.shift&(1<<f.width-1)
		}
		entries[i].word = word
	}
	return depth + bytes, depth+bytes >= longest
}

// field is some bits of the word at a place in a key.
type field struct {
	at           int
	shift, width uint8
}

// packedFields covers the first differing bytes with fields of 64 bits in all, and counts the bytes that those settle.
func packedFields(differing [lookAhead]uint64) (fields []field, bytes int) {
	for room := 64; bytes < 8*lookAhead; bytes++ {
		width := bits.Len8(uint8(differing[bytes/8] >> (56 - bytes%8*8)))
		if width == 0 {
			continue
		}
		last := len(fields) - 1
		joins := last >= 0 && fields[last].shift > 0 && fields[last].at+8-int(fields[last].shift)/8 == bytes
		if joins {
			width = 8
		}
		if room -= width; room < 0 {
			break
		}
		if joins {
			fields[last].shift, fields[last].width = fields[last].shift-8, fields[last].width+8
		} else {
			fields = append(fields, field{bytes, 56, uint8(width)})
		}
	}
	return fields, bytes
}

// sortWords is a radix sort on the highest bits in which the words differ, with about a digit for every few entries.
func sortWords(entries, scratch []entry) {
	switch n := len(entries); {
	case n <= fewEntries:
		insertionSort(entries)
	case n <= 256:
		sortByDigit(entries, scratch, make([]int32, 64))
	case n <= 2048:
		sortByDigit(entries, scratch, make([]int32, 512))
	case n <= 32<<10:
		sortByDigit(entries, scratch, make([]int32, 4096))
	default: // Past the cache, each digit is a stream of writes to memory.
		sortByDigit(entries, scratch, make([]int32, 256))
	}
}

func sortByDigit(entries, scratch []entry, ends []int32) {
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	if differing == 0 {
		return
	}
	mask := uint64(len(ends) - 1)
	shift := uint(max(bits.Len64(differing)-bits.Len64(mask), 0)) & 63
	for _, e := range entries {
		ends[e.word>>shift&mask]++
	}
	total := int32(0)
	for digit, count := range ends {
		ends[digit] = total
		total += count
	}
	for _, e := range entries {
		at := &ends[e.word>>shift&mask]
		scratch[*at] = e
		*at++
	}
	copy(entries, scratch)
	if shift == 0 {
		return
	}
	start := int32(0)
	for _, end := range ends {
		if end-start > 1 {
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
