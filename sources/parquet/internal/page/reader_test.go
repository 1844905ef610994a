package page

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/pierrec/lz4/v4"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/parquet/internal/format"
)

func lz4Block(data []byte) []byte {
	block := make([]byte, lz4.CompressBlockBound(len(data)))
	n, _ := lz4.CompressBlock(data, block, nil)
	return block[:n]
}

func TestFormsOfLZ4AndGzip(t *testing.T) {
	data := samplePages(2000)["text"]
	first, second := data[:3000], data[3000:]
	size := func(b []byte) []byte { return binary.BigEndian.AppendUint32(nil, uint32(len(b))) }
	sized := func(b []byte) []byte { return append(size(b), b...) }
	var frame, members bytes.Buffer
	lz4Writer := lz4.NewWriter(&frame)
	_, _ = lz4Writer.Write(data)
	_ = lz4Writer.Close()
	for _, part := range [][]byte{first, second} {
		gzipWriter := gzip.NewWriter(&members)
		_, _ = gzipWriter.Write(part)
		_ = gzipWriter.Close()
	}
	for name, c := range map[string]struct {
		codec format.Codec
		body  []byte
	}{
		"raw":                  {format.LZ4Raw, lz4Block(data)},
		"raw, by the old name": {format.LZ4, lz4Block(data)},
		"frame":                {format.LZ4, frame.Bytes()},
		"Hadoop frames":        {format.LZ4, slices.Concat(size(first), sized(lz4Block(first)), size(second), sized(lz4Block(second)))},
		"Hadoop blocks":        {format.LZ4, slices.Concat(size(data), sized(lz4Block(first)), sized(lz4Block(second)))},
		"gzip members":         {format.Gzip, members.Bytes()},
	} {
		step := func() int { return 1000 }
		if got, _, err := readBody(c.codec, c.body, len(data), step); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s: got %d bytes, error %v", name, len(got), err)
		}
		for _, size := range []int{len(data) - 1, len(data) + 1, 1 << 30} {
			if _, peak, err := readBody(c.codec, c.body, size, step); err == nil || peak > 1<<20 {
				t.Errorf("%s: a claim of %d bytes took %d, error %v", name, size, peak, err)
			}
		}
	}
}

func TestChecksumsAreVerified(t *testing.T) {
	body := []byte("some values")
	var header []byte
	for _, value := range []int64{int64(format.DataPage), int64(len(body)), int64(len(body)), int64(int32(crc32.ChecksumIEEE(body)))} {
		header = binary.AppendVarint(append(header, 0x15), value) // The next field, of 32 bits.
	}
	read := func(body []byte) error {
		chunk := slices.Concat(header, []byte{0}, body)
		r := NewReader(memory.NewBudget(1 << 20).NewAccount())
		defer r.Close()
		r.Start(bytes.NewReader(chunk), int64(len(chunk)), &format.Chunk{Bytes: int64(len(chunk))})
		if _, err := r.Next(); err != nil {
			return err
		}
		return r.Open(nil)
	}
	if err := read(body); err != nil {
		t.Error(err)
	}
	if err := read([]byte("some valves")); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("a damaged page gave error %v", err)
	}
}
