package page

import (
	"bufio"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// streamBytes is about what a library's stream holds on the Go heap, beside its history.
const streamBytes = 1 << 20

// errNotOurs says that a library must decompress the page from its start.
var errNotOurs = errors.New("a page is not of the usual form")

// peekZstdHeader sets r.history by the header of the page's first frame. That is empty if it is not valid.
func (r *Reader) peekZstdHeader() (header zstd.Header, err error) {
	data, err := r.peekCompressed(zstd.HeaderMaxSize)
	if err != nil || header.Decode(data) != nil {
		return zstd.Header{}, err
	}
	if r.history = int(header.WindowSize); header.SingleSegment {
		r.history = int(min(header.FrameContentSize, uint64(r.size)))
	}
	return header, nil
}

// openLibrary has a library decompress the page from its start: a large one as it is read, if it can.
func (r *Reader) openLibrary() error {
	r.in.seek(r.valuesStart)
	r.at, r.end, r.pending = 0, 0, r.size
	if r.size > max(wholePageBytes, r.history) && r.codec != format.LZ4 {
		return r.openStream()
	}
	data, err := r.peekCompressed(r.compressedLeft())
	if err == nil {
		err = decompress(r.codec, &r.out, r.size, data)
	}
	if err == nil {
		r.method, r.end, r.pending = asWhole, r.size, 0
	}
	return err
}

func (r *Reader) openStream() (err error) {
	if more := int64(r.history) + streamBytes - r.reserved; more > 0 {
		if err := r.out.Account.Reserve(more); err != nil {
			return err
		}
		r.reserved += more
	}
	switch r.method = byStream; r.codec {
	case format.Zstd:
		// Without concurrency it has no goroutines, and so needs no Close.
		window := max(r.history, 4*usualHistory(r.codec))
		r.stream, err = zstd.NewReader(body{r},
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(window)))
	case format.Gzip:
		r.stream, err = gzip.NewReader(body{r})
	case format.Brotli:
		r.stream = brotli.NewReader(body{r})
	case format.LZ4Raw:
		r.stream = &lz4Stream{from: bufio.NewReader(body{r})}
	default:
		return Supported(r.codec)
	}
	return undecompressed(err)
}

// startOver has a library bring the page to where it was, and make n bytes ready.
func (r *Reader) startOver(n int) error {
	consumed := r.size - r.Left()
	if err := r.openLibrary(); err != nil {
		return err
	}
	if err := r.Skip(consumed); err != nil {
		return err
	}
	_, err := r.Peek(n)
	return err
}

// body reads the rest of the open page as the file has it.
type body struct{ *Reader }

func (b body) Read(p []byte) (int, error) {
	if b.compressedLeft() == 0 {
		return 0, io.EOF
	}
	p = p[:min(len(p), b.compressedLeft())]
	if err := b.in.read(p); err != nil {
		return 0, err
	}
	return len(p), nil
}
