package export

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/internal/parquetfile"
)

const (
	pageRows        = 16 << 10
	pageBytes       = 256 << 10
	dictionaryBytes = 1 << 20
	// A dictionary is used if its entries stand for at least this many values each, on average.
	leastRepeats = 5
)

// chunkEncoder is one worker's storage for encoding column chunks.
type chunkEncoder struct {
	levels       levels
	values       storedValues
	codes, slots []uint32
	page         []byte
}

// plain is how one physical type is written.
type plain[T comparable] struct {
	hash   func(T) uint64
	size   func(T) int
	append func(dst []byte, values []T) []byte
}

func (e *chunkEncoder) encode(c *parquetfile.Chunk, batches []arrow.Record, leaf *parquetLeaf) error {
	v := &e.values
	e.levels.reset(leaf)
	defer v.reset()
	for _, batch := range batches {
		values, present := e.levels.add(batch.Column(leaf.column))
		v.add(leaf, values, present)
	}
	c.Statistics.SetNullCount(int64(len(e.levels.definitions) - len(v.words) - len(v.texts)))
	if leaf.physical == parquet.Types.ByteArray || leaf.physical == parquet.Types.FixedLenByteArray {
		distinct, err := encodeValues(e, c, v.texts, plainBytes(leaf.physical))
		boundBytes(&c.Statistics, leaf, distinct)
		return err
	}
	distinct, err := encodeValues(e, c, v.words, e.plainWords(leaf.physical))
	boundWords(&c.Statistics, leaf.physical, distinct)
	return err
}

func plainBytes(physical parquet.Type) plain[string] {
	return plain[string]{
		hash: xxh3.HashString,
		size: func(text string) int { return 4 + len(text) },
		append: func(dst []byte, texts []string) []byte {
			for _, text := range texts {
				if physical == parquet.Types.ByteArray {
					dst = binary.LittleEndian.AppendUint32(dst, uint32(len(text)))
				}
				dst = append(dst, text...)
			}
			return dst
		},
	}
}

// plainWords gives no hash for BOOLEAN, which never has a dictionary.
func (e *chunkEncoder) plainWords(physical parquet.Type) plain[uint64] {
	const goldenRatio = 0x9e3779b97f4a7c15
	width := physical.ByteSize()
	if physical == parquet.Types.Boolean {
		return plain[uint64]{append: func(dst []byte, words []uint64) []byte {
			e.codes = e.codes[:0]
			for _, word := range words {
				e.codes = append(e.codes, uint32(word))
			}
			return parquetfile.AppendBits(dst, e.codes, 1)
		}, size: func(uint64) int { return 1 }}
	}
	return plain[uint64]{
		hash: func(word uint64) uint64 { return (word ^ word>>32) * goldenRatio },
		size: func(uint64) int { return width },
		append: func(dst []byte, words []uint64) []byte {
			for _, word := range words {
				dst = binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+width]
			}
			return dst
		},
	}
}

// encodeValues writes the pages, and gives all distinct values, perhaps with repeats.
func encodeValues[T comparable](e *chunkEncoder, c *parquetfile.Chunk, values []T, p plain[T]) ([]T, error) {
	distinct := values
	if entries := dictionaryOf(e, values, p); entries != nil {
		c.Entries, c.Dictionary, distinct = len(entries), p.append(nil, entries), entries
	}
	l := &e.levels
	for slot, first := 0, 0; slot < len(l.definitions); {
		start, end, size := slot, first, 0
		// A page ends only where a row does.
		for ; slot < len(l.definitions) && (slot-start < pageRows && size < pageBytes || l.continuesRow(slot)); slot++ {
			if l.definitions[slot] == l.present {
				if end++; c.Entries == 0 {
					size += p.size(values[end-1])
				}
			}
		}
		if size > math.MaxInt32/2 {
			return nil, fmt.Errorf("a value of %d bytes is too long for Parquet, where the most is 1 GiB", size)
		}
		if e.page = l.append(e.page[:0], start, slot); c.Entries > 0 {
			e.page = c.AppendCodes(e.page, e.codes[first:end])
		} else {
			e.page = p.append(e.page, values[first:end])
		}
		c.AddPage(e.page, slot-start)
		first = end
	}
	return distinct, nil
}

// dictionaryOf leaves each value's code in e.codes and gives the entries, or nil if a dictionary would save no space.
func dictionaryOf[T comparable](e *chunkEncoder, values []T, p plain[T]) (entries []T) {
	most, room := len(values)/leastRepeats, dictionaryBytes
	if p.hash == nil || most == 0 {
		return nil
	}
	// A slot holds a code plus one. At most half are ever in use.
	slotBits := bits.Len(uint(2 * most))
	e.slots = slices.Grow(e.slots[:0], 1<<slotBits)[:1<<slotBits]
	e.codes = slices.Grow(e.codes[:0], len(values))[:len(values)]
	slots, codes := e.slots, e.codes
	clear(slots)
	for i, value := range values {
		at := int(p.hash(value) >> (64 - slotBits))
		for slots[at] != 0 && entries[slots[at]-1] != value {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			if room -= p.size(value); room < 0 || len(entries) == most {
				return nil
			}
			entries = append(entries, value)
			slots[at] = uint32(len(entries))
		}
		codes[i] = slots[at] - 1
	}
	return entries
}
