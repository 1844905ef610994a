package tpch

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/daftui/daftui/internal/parquetfile"
)

const (
	// pageRows keeps a page of the widest column near 1 MiB.
	pageRows = 8192
	// dictionarySpan is the widest range of numbers that gets a dictionary.
	dictionarySpan = 1 << 14
)

type parquetEncoder struct {
	files  map[*table]*parquetfile.File
	chunks []parquetfile.Chunk
	page   []byte
	// codes gives the dictionary position of each number, by its distance from the least.
	codes     [dictionarySpan]uint16
	pageCodes [pageRows]uint32
}

func (e *parquetEncoder) write(b *batch) error {
	return e.files[b.table].WriteRowGroup(b.rows(), e.chunks[:len(b.columns)])
}

func (e *parquetEncoder) encode(b *batch) {
	for len(e.chunks) < len(b.columns) {
		e.chunks = append(e.chunks, parquetfile.Chunk{})
	}
	for i := range b.columns {
		c := &e.chunks[i]
		c.Reset()
		e.encodeColumn(c, &b.table.columns[i], &b.columns[i])
	}
}

func (e *parquetEncoder) encodeColumn(c *parquetfile.Chunk, col *column, v *values) {
	c.Statistics.SetNullCount(0)
	least, greatest := v.numbers[0], v.numbers[0]
	for _, number := range v.numbers {
		least, greatest = min(least, number), max(greatest, number)
	}
	if col.kind != labelled && col.kind != freeText {
		ends := appendPlain(nil, col, []int64{least, greatest})
		c.Statistics.Signed = true
		c.Statistics.SetMin(ends[:len(ends)/2]).SetMax(ends[len(ends)/2:])
	}
	if col.kind != freeText && greatest-least < dictionarySpan {
		if distinct := e.numberDistinct(v.numbers, least, greatest); len(distinct) <= len(v.numbers)/2 {
			c.Entries = len(distinct)
			c.Dictionary = appendPlain(c.Dictionary, col, distinct)
			c.Statistics.SetDistinctCount(int64(c.Entries))
			widenTextBounds(c, col, c.Dictionary)
		}
	}

	textStart := int64(0)
	for numbers := range slices.Chunk(v.numbers, pageRows) {
		page := e.page[:0]
		switch {
		case c.Entries > 0:
			for i, number := range numbers {
				e.pageCodes[i] = uint32(e.codes[number-least])
			}
			page = c.AppendCodes(page, e.pageCodes[:len(numbers)])
		case col.kind == freeText:
			for _, end := range numbers {
				page = append(binary.LittleEndian.AppendUint32(page, uint32(end-textStart)), v.text[textStart:end]...)
				textStart = end
			}
		default:
			page = appendPlain(page, col, numbers)
		}
		if c.Entries == 0 {
			widenTextBounds(c, col, page)
		}
		c.AddPage(page, len(numbers))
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
func widenTextBounds(c *parquetfile.Chunk, col *column, plain []byte) {
	if col.kind != labelled && col.kind != freeText {
		return
	}
	for len(plain) > 0 {
		end := 4 + binary.LittleEndian.Uint32(plain)
		text := plain[4:end]
		if !c.Statistics.HasMin || bytes.Compare(text, c.Statistics.Min) < 0 {
			c.Statistics.SetMin(bytes.Clone(text))
		}
		if !c.Statistics.HasMax || bytes.Compare(text, c.Statistics.Max) > 0 {
			c.Statistics.SetMax(bytes.Clone(text))
		}
		plain = plain[end:]
	}
}
