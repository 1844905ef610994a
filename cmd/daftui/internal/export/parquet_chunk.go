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

func (e *chunkEncoder) encode(c *parquetfile.Chunk, batches []arrow.Record, column int) error {
	defer e.values.reset()
	for _, batch := range batches {
		e.values.add(batch.Column(column))
	}
	v := &e.values
	c.Statistics.SetNullCount(int64(len(v.levels) - len(v.words) - len(v.texts)))
	_, physical := parquetType(batches[0].Column(column).DataType())
	if physical == parquet.Types.ByteArray || physical == parquet.Types.FixedLenByteArray {
		distinct, err := encodeValues(e, c, v.texts, plainBytes(physical))
		boundBytes(&c.Statistics, physical, distinct)
		return err
	}
	distinct, err := encodeValues(e, c, v.words, e.plainWords(physical))
	boundWords(&c.Statistics, physical, distinct)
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
	for levels, first := e.values.levels, 0; len(levels) > 0; {
		rows, end, size := 0, first, 0
		for ; rows < min(len(levels), pageRows) && size < pageBytes; rows++ {
			if end += int(levels[rows]); c.Entries == 0 && levels[rows] != 0 {
				size += p.size(values[end-1])
			}
		}
		if size > math.MaxInt32/2 {
			return nil, fmt.Errorf("a value of %d bytes is too long for Parquet, where the most is 1 GiB",
				p.size(values[end-1]))
		}
		if e.page = appendLevels(e.page[:0], levels[:rows], end-first); c.Entries > 0 {
			e.page = c.AppendCodes(e.page, e.codes[first:end])
		} else {
			e.page = p.append(e.page, values[first:end])
		}
		c.AddPage(e.page, rows)
		levels, first = levels[rows:], end
	}
	return distinct, nil
}

func appendLevels(dst []byte, levels []uint32, present int) []byte {
	start := len(dst) + 4
	if dst = append(dst, 0, 0, 0, 0); present == 0 || present == len(levels) {
		dst = append(binary.AppendUvarint(dst, uint64(len(levels))<<1), byte(levels[0]))
	} else {
		dst = parquetfile.AppendRun(dst, levels, 1)
	}
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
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
