package parquetfile

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/klauspost/compress/s2"
)

// Chunk is one column of one row group, encoded.
type Chunk struct {
	// Dictionary holds so many Entries, uncompressed; without any, the pages are plain.
	Dictionary []byte
	Entries    int
	Statistics metadata.EncodedStatistics

	// data holds the compressed pages, end to end.
	data  []byte
	pages []pageSize
}

type pageSize struct{ rows, compressed, uncompressed int }

// Reset empties the chunk and keeps its storage.
func (c *Chunk) Reset() {
	*c = Chunk{Dictionary: c.Dictionary[:0], data: c.data[:0], pages: c.pages[:0]}
}

// AddPage compresses the body of a version 1 data page.
func (c *Chunk) AddPage(page []byte, rows int) {
	start := len(c.data)
	c.data = slices.Grow(c.data, s2.MaxEncodedLen(len(page)))
	compressed := s2.EncodeSnappy(c.data[start:cap(c.data)], page)
	c.data = c.data[:start+len(compressed)]
	c.pages = append(c.pages, pageSize{rows, len(compressed), len(page)})
}

// AppendCodes writes a page's positions in the chunk's dictionary.
func (c *Chunk) AppendCodes(dst []byte, codes []uint32) []byte {
	width := max(1, bits.Len(uint(c.Entries-1)))
	if dst = append(dst, byte(width)); len(codes) == 0 {
		return dst
	}
	return AppendRun(dst, codes, width)
}

// AppendRun writes one bit-packed run of the hybrid encoding.
func AppendRun(dst []byte, values []uint32, width int) []byte {
	return AppendBits(binary.AppendUvarint(dst, uint64((len(values)+7)/8<<1|1)), values, width)
}

// AppendBits packs values, which Parquet pads to groups of eight.
func AppendBits(dst []byte, values []uint32, width int) []byte {
	end := len(dst) + (len(values)+7)/8*width
	var pending uint64
	var count int
	for _, value := range values {
		pending |= uint64(value) << count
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
