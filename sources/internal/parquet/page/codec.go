package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/daftui/daftui/sources/internal/parquet/format"
)

const zstdBlockBytes = 128 << 10

var errSize = errors.New("it is not of the size that its header gives")

// mostExpansion bounds how many bytes one byte of a codec can stand for.
func mostExpansion(codec format.Codec) int {
	switch codec {
	case format.Snappy:
		return 22
	case format.LZ4, format.LZ4Raw:
		return 256
	case format.Gzip:
		return 1032
	case format.Zstd:
		return 1 << 15
	}
	return 1 << 22
}

// Supported gives an error for a codec that cannot be read.
func Supported(codec format.Codec) error {
	switch {
	case codec == format.LZO:
		return errors.New("it is compressed with LZO, which is not supported; write it again with Snappy or Zstandard")
	case codec < format.Uncompressed || codec > format.LZ4Raw:
		return fmt.Errorf("it is compressed with the unknown codec number %d", codec)
	}
	return nil
}

// usualHistory is how far back copies reach with the settings that writers use by default.
func usualHistory(codec format.Codec) int {
	switch codec {
	case format.Zstd:
		return 2 << 20
	case format.Brotli:
		return 4 << 20
	}
	return 64 << 10
}

// decompress writes exactly size bytes to the start of out.
func decompress(codec format.Codec, out *Buffer, size int, src []byte) error {
	if err := out.Reserve(size+slackBytes, nil); err != nil {
		return err
	}
	var err error
	switch dst := out.Bytes[: size : size+slackBytes]; codec {
	case format.Zstd:
		err = unzstd(dst, src)
	case format.Gzip:
		err = gunzip(dst, src)
	case format.Brotli:
		err = readExactly(dst, brotli.NewReader(bytes.NewReader(src)))
	case format.LZ4Raw:
		err = unlz4(dst, src)
	case format.LZ4:
		// Writers have meant three things by this codec.
		if !unlz4Hadoop(dst, src) && unlz4(dst, src) != nil {
			err = readExactly(dst, lz4.NewReader(bytes.NewReader(src)))
		}
	default:
		return Supported(codec)
	}
	return undecompressed(err)
}

func undecompressed(err error) error {
	if err != nil {
		return fmt.Errorf("a page cannot be decompressed: %w", err)
	}
	return nil
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func unzstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	got, err := decoder.DecodeAll(src, dst[:0])
	switch {
	case err != nil:
		return err
	case len(got) != len(dst):
		return errSize
	case &got[0] != &dst[0]:
		copy(dst, got)
	}
	return nil
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func gunzip(dst, src []byte) error {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readExactly(dst, reader)
}

// readExactly fills dst and reads on to the end, where a stream's own checksum is.
func readExactly(dst []byte, from io.Reader) error {
	if _, err := io.ReadFull(from, dst); err != nil {
		return err
	}
	switch n, err := io.ReadFull(from, make([]byte, 1)); {
	case n > 0:
		return errSize
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
