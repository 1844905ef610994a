package page

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/parquet/internal/format"
)

const (
	// SlidingBytes is the usual size of the buffer that a streamed page passes through.
	SlidingBytes = 256 << 10
	// slackBytes past what is asked for let a decompressor finish its step with wide stores.
	slackBytes = 2 << 10
)

// ErrShort says that a page holds less than its header or its content promised.
var ErrShort = errors.New("a page ends too early")

// Streams reports whether pages of a codec are decompressed a piece at a time, as
// they are read. Then neither memory nor the cost of their first rows grows with their size.
func Streams(codec format.Codec) bool { return codec == format.Uncompressed || codec == format.Snappy }

// Reader reads one chunk at a time: Next gives a page's header, and if the page
// is wanted, Open begins its body, which Peek and Advance then walk through.
type Reader struct {
	in     input
	codec  format.Codec
	header format.PageHeader
	// bodyEnd is where the current page ends in the file.
	bodyEnd int64

	out Buffer
	// out[at:end] is decompressed and not yet consumed, and pending bytes are still to come.
	at, end, pending int
	stored           bool
	snappy           snappyStream
}

// NewReader makes a reader whose buffers come from account.
func NewReader(account *memory.Account) *Reader {
	return &Reader{in: input{buffer: Buffer{Account: account}}, out: Buffer{Account: account}}
}

// Close frees the buffers.
func (r *Reader) Close() {
	r.in.ready = nil
	r.in.buffer.Free()
	r.out.Free()
}

// Start moves to the first page of a chunk.
func (r *Reader) Start(file io.ReaderAt, fileBytes int64, chunk *format.Chunk) {
	r.in = input{file: file, buffer: r.in.buffer, end: min(chunk.Start+chunk.Bytes, fileBytes), limit: fileBytes}
	r.codec, r.bodyEnd = chunk.Codec, chunk.Start
}

// Next reads the header of the next page. It is valid until the next call.
func (r *Reader) Next() (*format.PageHeader, error) {
	r.in.seek(r.bodyEnd)
	r.at, r.end, r.pending = 0, 0, 0
	if r.in.at < 0 || r.in.at >= r.in.end {
		return nil, errors.New("its pages end before its rows do")
	}
	const longestHeader = 16 << 20
	for want := 1; ; {
		data, err := r.in.peek(want)
		if err != nil {
			return nil, err
		}
		header, length, err := format.ParsePageHeader(data)
		if most := int(min(longestHeader, r.in.limit-r.in.at)); errors.Is(err, format.ErrShort) && len(data) < most {
			want = min(2*len(data), most)
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("a page header is damaged: %w", err)
		}
		r.in.advance(length)
		r.header, r.bodyEnd = header, r.in.at+int64(header.Bytes)
		if r.bodyEnd > r.in.limit {
			return nil, errPastFile
		}
		return &r.header, nil
	}
}

// Open begins the page's body. The levels of a DataPageV2 are copied to levels.
func (r *Reader) Open(levels *Buffer) error {
	h := &r.header
	if h.HasChecksum {
		data, err := r.in.peek(h.Bytes)
		if err != nil {
			return err
		}
		if crc32.ChecksumIEEE(data[:h.Bytes]) != h.Checksum {
			return errors.New("a page does not match its checksum")
		}
	}
	size := h.RawBytes
	if h.Kind == format.DataPageV2 {
		n := h.RepetitionBytes + h.DefinitionBytes
		if n > min(h.Bytes, h.RawBytes) {
			return ErrShort
		}
		if err := levels.Reserve(n, nil); err != nil {
			return err
		}
		if err := r.in.read(levels.Bytes[:n]); err != nil {
			return err
		}
		size -= n
	}
	return r.openValues(size)
}

func (r *Reader) openValues(size int) error {
	compressed := r.compressedLeft()
	switch r.stored = r.codec == format.Uncompressed || r.header.Stored; {
	case r.stored:
		r.pending = compressed
		return nil
	case size == 0:
		return nil
	case size > compressed*mostExpansion(r.codec):
		return fmt.Errorf("a page claims to hold %d bytes in %d", size, compressed)
	case r.codec == format.Snappy:
		r.pending = size
		return r.openSnappy()
	}
	data, err := r.in.peek(compressed)
	if err != nil {
		return err
	}
	if err := decompress(r.codec, &r.out, size, data[:compressed]); err != nil {
		return err
	}
	r.end = size
	return nil
}

func (r *Reader) compressedLeft() int { return int(r.bodyEnd - r.in.at) }

// Left is the number of the page's bytes that are not yet consumed.
func (r *Reader) Left() int { return r.end - r.at + r.pending }

// Peek gives the next n bytes of the page or more. They stay valid until the next
// call of Peek, Skip or Open.
func (r *Reader) Peek(n int) ([]byte, error) {
	if n > r.end-r.at {
		if n > r.Left() {
			return nil, ErrShort
		}
		if err := r.produce(n); err != nil {
			return nil, err
		}
	}
	return r.out.Bytes[r.at:r.end], nil
}

// Advance consumes n of the bytes that Peek gave.
func (r *Reader) Advance(n int) { r.at += n }

// Skip consumes n bytes.
func (r *Reader) Skip(n int) error {
	if n > r.Left() {
		return ErrShort
	}
	if beyond := n - (r.end - r.at); beyond > 0 && r.stored {
		r.in.advance(beyond)
		r.at, r.end, r.pending = 0, 0, r.pending-beyond
		return nil
	}
	for n > 0 {
		step := min(n, InputBytes)
		if _, err := r.Peek(step); err != nil {
			return err
		}
		r.Advance(step)
		n -= step
	}
	return nil
}

// produce makes n bytes ready.
func (r *Reader) produce(n int) error {
	if !r.stored {
		return r.produceSnappy(n)
	}
	n = min(max(n, InputBytes), r.Left())
	if err := r.makeRoom(n, 0); err != nil {
		return err
	}
	fresh := r.out.Bytes[r.end : r.at+n]
	r.end, r.pending = r.at+n, r.pending-len(fresh)
	return r.in.read(fresh)
}

// makeRoom slides or grows the buffer until n bytes fit after the consumed ones.
// It keeps the last history bytes, consumed or not.
func (r *Reader) makeRoom(n, history int) error {
	if r.at+n+slackBytes <= len(r.out.Bytes) {
		return nil
	}
	drop := min(r.at, max(0, r.end-history))
	at := r.at - drop
	size := max(at+n+slackBytes, min(SlidingBytes, at+r.Left()+slackBytes))
	if err := r.out.Reserve(size, r.out.Bytes[drop:r.end]); err != nil {
		return err
	}
	r.at, r.end = at, r.end-drop
	return nil
}
