package page

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/pierrec/lz4/v4"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/parquet/format"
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
	gzipped := func(data []byte) []byte {
		return compressWith(data, func(to io.Writer) io.WriteCloser { return gzip.NewWriter(to) })
	}
	for name, c := range map[string]struct {
		codec format.Codec
		body  []byte
	}{
		"raw":                  {format.LZ4Raw, lz4Block(data)},
		"raw, by the old name": {format.LZ4, lz4Block(data)},
		"frame": {format.LZ4,
			compressWith(data, func(to io.Writer) io.WriteCloser { return lz4.NewWriter(to) })},
		"Hadoop frames": {format.LZ4,
			slices.Concat(size(first), sized(lz4Block(first)), size(second), sized(lz4Block(second)))},
		"Hadoop blocks": {format.LZ4,
			slices.Concat(size(data), sized(lz4Block(first)), sized(lz4Block(second)))},
		"gzip members": {format.Gzip, slices.Concat(gzipped(first), gzipped(second))},
	} {
		if got := readPage(c.codec, c.body, len(data), steps(1000)); got.err != nil || !bytes.Equal(got.data, data) {
			t.Errorf("%s: got %d bytes, error %v", name, len(got.data), got.err)
		}
		for _, size := range []int{len(data) - 1, len(data) + 1, 1 << 30} {
			if got := readPage(c.codec, c.body, size, steps(1000)); got.err == nil || got.peak > 1<<20 {
				t.Errorf("%s: a claim of %d bytes took %d, error %v", name, size, got.peak, got.err)
			}
		}
	}
}

func compressWith(data []byte, open func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := open(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestLargePagesNeedLittleMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("compresses several megabytes with each codec")
	}
	pages := samplePages(20_000)
	data := bytes.Repeat(slices.Concat(pages["text"], pages["noise"], pages["zeros"], pages["prices"]), 14)
	for codec, body := range map[format.Codec][]byte{
		format.Uncompressed: data,
		format.Snappy:       snappyBlock(data),
		format.Zstd:         zstdFrame(data, zstdBlockBytes),
		format.LZ4Raw:       lz4Block(data),
		format.Gzip:         compressWith(data, func(to io.Writer) io.WriteCloser { return gzip.NewWriter(to) }),
		format.Brotli: compressWith(data, func(to io.Writer) io.WriteCloser {
			return brotli.NewWriterLevel(to, 1)
		}),
	} {
		got := readPage(codec, body, len(data), steps(32<<10))
		planned := BufferBytes(codec, int64(len(body)), int64(len(data)), 32<<10)
		if got.err != nil || !bytes.Equal(got.data, data) || got.peak > planned || planned > int64(len(data))*7/8 {
			t.Errorf("codec %d: held %d bytes of %d planned, for a page of %d; error %v", codec, got.peak, planned,
				len(data), got.err)
		}
		for _, size := range []int{len(data) - 1, len(data) + 1} {
			if codec != format.Uncompressed && readPage(codec, body, size, steps(1<<20)).err == nil {
				t.Errorf("codec %d: %d bytes passed for %d", codec, len(data), size)
			}
		}
	}
}

func FuzzLZ4Stream(f *testing.F) {
	for _, data := range samplePages(300) {
		f.Add(lz4Block(data))
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		want := make([]byte, 256*len(block))
		got, err := io.ReadAll(&lz4Stream{from: bufio.NewReader(bytes.NewReader(block))})
		if n, wantErr := lz4.UncompressBlock(block, want); wantErr == nil &&
			(err != nil || !bytes.Equal(got, want[:n])) {
			t.Fatalf("got %d bytes, want %d; error %v", len(got), n, err)
		}
	})
}

func TestChecksumsAreVerified(t *testing.T) {
	for _, size := range []int64{10, 3 * InputBytes, wholePageBytes + 10} {
		body, header := bytes.Repeat([]byte{1}, int(size)), []byte(nil)
		for _, value := range []int64{int64(format.DataPage), size, size, int64(int32(crc32.ChecksumIEEE(body)))} {
			header = binary.AppendVarint(append(header, 0x15), value) // The next field, of 32 bits.
		}
		read := func() error {
			chunk := slices.Concat(header, []byte{0}, body)
			r := NewReader(memory.NewBudget(1 << 20).NewAccount())
			defer r.Close()
			r.Start(bytes.NewReader(chunk), int64(len(chunk)), &format.Chunk{Bytes: int64(len(chunk))})
			if _, err := r.Next(); err != nil {
				return err
			}
			err := r.Open(nil)
			if err == nil && r.Left() != len(body) {
				t.Errorf("%d of %d bytes are left to read", r.Left(), size)
			}
			return err
		}
		if err := read(); err != nil {
			t.Error(err)
		}
		body[size-1]++
		if err := read(); err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("a damaged page of %d bytes gave error %v", size, err)
		}
	}
}
