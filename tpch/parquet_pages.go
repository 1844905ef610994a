package tpch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/klauspost/compress/s2"
)

const (
	// pageRows keeps a page of the widest column near 1 MiB.
	pageRows = 8192
	// dictionarySpan is the widest range of numbers that gets a dictionary.
	dictionarySpan = 1 << 14
)

// chunk is one column of one row group, encoded.
type chunk struct {
	// dictionary holds so many entries, uncompressed; without any, the pages are plain.
	dictionary []byte
	entries    int
	// data holds the compressed pages, end to end.
	data       []byte
	pages      []pageSize
	statistics metadata.EncodedStatistics
}

type pageSize struct{ rows, compressed, uncompressed int }

type parquetEncoder struct {
	files  map[*table]*parquetFile
	chunks []chunk
	page   []byte
	// codes gives the dictionary position of each number, by its distance from the least.
	codes [dictionarySpan]uint16
}

func (e *parquetEncoder) write(b *batch) error {
	return e.files[b.table].writeRowGroup(b.rows(), e.chunks[:len(b.columns)])
}

func (e *parquetEncoder) encode(b *batch) {
	for len(e.chunks) < len(b.columns) {
		e.chunks = append(e.chunks, chunk{})
	}
	for i := range b.columns {
		c := &e.chunks[i]
		*c = chunk{dictionary: c.dictionary[:0], data: c.data[:0], pages: c.pages[:0]}
		e.encodeColumn(c, &b.table.columns[i], &b.columns[i])
	}
}

func (e *parquetEncoder) encodeColumn(c *chunk, col *column, v *values) {
	c.statistics.SetNullCount(0)
	least, greatest := v.numbers[0], v.numbers[0]
	for _, number := range v.numbers {
		least, greatest = min(least, number), max(greatest, number)
	}
	if col.kind != labelled && col.kind != freeText {
		ends := appendPlain(nil, col, []int64{least, greatest})
		c.statistics.Signed = true
		c.statistics.SetMin(ends[:len(ends)/2]).SetMax(ends[len(ends)/2:])
	}
	if col.kind != freeText && greatest-least < dictionarySpan {
		if distinct := e.numberDistinct(v.numbers, least, greatest); len(distinct) <= len(v.numbers)/2 {
			c.entries = len(distinct)
			c.dictionary = appendPlain(c.dictionary, col, distinct)
			c.statistics.SetDistinctCount(int64(c.entries))
			c.widenTextBounds(col, c.dictionary)
		}
	}

	textStart := int64(0)
	for numbers := range slices.Chunk(v.numbers, pageRows) {
		page := e.page[:0]
		switch {
		case c.entries > 0:
			page = e.appendCodes(page, numbers, least, max(1, bits.Len(uint(c.entries-1))))
		case col.kind == freeText:
			for _, end := range numbers {
				page = append(binary.LittleEndian.AppendUint32(page, uint32(end-textStart)), v.text[textStart:end]...)
				textStart = end
			}
		default:
			page = appendPlain(page, col, numbers)
		}
		if c.entries == 0 {
			c.widenTextBounds(col, page)
		}
		c.addPage(page, len(numbers))
		e.page = page
	}
}

// numberDistinct fills e.codes, and returns the distinct numbers in ascending order.
func (e *parquetEncoder) numberDistinct(numbers []int64, least, greatest int64) []int64 {
	codes := e.codes[:greatest-least+1]
	clear(codes)
	for _, number := range numbers {
		codes[number-least] = 1
	}
	var distinct []int64
	for distance, seen := range codes {
		if seen == 1 {
			codes[distance] = uint16(len(distinct))
			distinct = append(distinct, least+int64(distance))
		}
	}
	return distinct
}

// appendCodes writes one bit-packed run, which Parquet pads to groups of eight values.
func (e *parquetEncoder) appendCodes(dst []byte, numbers []int64, least int64, width int) []byte {
	groups := (len(numbers) + 7) / 8
	dst = binary.AppendUvarint(append(dst, byte(width)), uint64(groups<<1|1))
	end := len(dst) + groups*width
	var pending uint64
	var count int
	for _, number := range numbers {
		pending |= uint64(e.codes[number-least]) << count
		if count += width; count >= 32 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(pending))
			pending, count = pending>>32, count-32
		}
	}
	for ; len(dst) < end; pending >>= 8 {
		dst = append(dst, byte(pending))
	}
	return dst
}

// appendPlain writes the values of any column but free text.
func appendPlain(dst []byte, col *column, numbers []int64) []byte {
	switch col.kind {
	case integer, date:
		for _, number := range numbers {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(number))
		}
	case labelled:
		for _, number := range numbers {
			start := len(dst)
			dst = col.label(append(dst, 0, 0, 0, 0), number)
			binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
		}
	default:
		for _, number := range numbers {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(number))
		}
	}
	return dst
}

// widenTextBounds makes the statistics of a text column cover its plain-encoded values.
func (c *chunk) widenTextBounds(col *column, plain []byte) {
	if col.kind != labelled && col.kind != freeText {
		return
	}
	for len(plain) > 0 {
		end := 4 + binary.LittleEndian.Uint32(plain)
		text := plain[4:end]
		if !c.statistics.HasMin || bytes.Compare(text, c.statistics.Min) < 0 {
			c.statistics.SetMin(bytes.Clone(text))
		}
		if !c.statistics.HasMax || bytes.Compare(text, c.statistics.Max) > 0 {
			c.statistics.SetMax(bytes.Clone(text))
		}
		plain = plain[end:]
	}
}

func (c *chunk) addPage(page []byte, rows int) {
	start := len(c.data)
	c.data = slices.Grow(c.data, s2.MaxEncodedLen(len(page)))
	compressed := s2.EncodeSnappy(c.data[start:cap(c.data)], page)
	c.data = c.data[:start+len(compressed)]
	c.pages = append(c.pages, pageSize{rows, len(compressed), len(page)})
}
