package page

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

const (
	// SlidingBytes is the usual size of the buffer that a streamed page passes through.
	SlidingBytes = 256 << 10
	// wholePageBytes is the largest page that a library decompresses at once, which is faster.
	wholePageBytes = 2 << 20
	// slackBytes past what is asked for let a decompressor finish its step with wide stores.
	slackBytes = 2 << 10
)

// ErrShort says that a page holds less than its header or its content promised.
var ErrShort = errors.New("a page ends too early")

// BufferBytes estimates the buffers for a page of these sizes, of which so many bytes are needed at once.
func BufferBytes(codec format.Codec, stored, raw, atOnce int64) int64 {
	input, onHeap := int64(InputBytes), int64(0)
	output := max(SlidingBytes, atOnce+atOnce/8+InputBytes)
	switch {
	case codec == format.Uncompressed || codec == format.Snappy:
	case raw <= wholePageBytes || codec == format.LZ4:
		input, output = stored, raw
	case codec == format.Zstd:
		input, output = zstdBlockBytes, max(output, 2*int64(usualHistory(codec)))
	default:
		onHeap = int64(usualHistory(codec)) + streamBytes
	}
	return onHeap + int64(memory.BlockSize(int(min(input, stored)))+memory.BlockSize(int(min(output, raw))))
}

// method is how the open page is decompressed.
type method uint8

const (
	asStored method = iota
	bySnappy
	byZstd
	byStream
	asWhole
)

// Reader reads one chunk at a time: Next gives a page's header, and if the page
// is wanted, Open begins its body, which Peek and Advance then walk through.
type Reader struct {
	in     input
	codec  format.Codec
	header format.PageHeader
	// The current page's values lie between these places in the file, and have size bytes when decompressed.
	valuesStart, bodyEnd int64
	size                 int

	out Buffer
	// out[at:end] is decompressed and not yet consumed, and pending bytes are still to come.
	at, end, pending int
	method           method
	snappy           snappyStream
	zstd             zstdStream
	stream           io.Reader
	// history is how far back the copies of the page may reach.
	history int
	// reserved is what the account has been charged for stream.
	reserved int64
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
	r.out.Account.Release(r.reserved)
	r.stream, r.reserved = nil, 0
}

// Start moves to the first page of a chunk.
func (r *Reader) Start(file io.ReaderAt, fileBytes int64, chunk *format.Chunk) {
	r.in = input{file: file, buffer: r.in.buffer, end: min(chunk.Start+chunk.Bytes, fileBytes), limit: fileBytes}
	r.codec, r.bodyEnd = chunk.Codec, chunk.Start
}

// MoveTo makes the page at a place in the file the next one.
func (r *Reader) MoveTo(start int64) { r.bodyEnd = start }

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
		if err := r.verify(); err != nil {
			return err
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

// verify compares the body with its checksum. A large one is read twice rather than held.
func (r *Reader) verify() error {
	start, sum, step := r.in.at, uint32(0), r.header.Bytes
	if step > wholePageBytes {
		step = InputBytes
	}
	for left := r.header.Bytes; left > 0; {
		data, err := r.peekCompressed(step)
		if err != nil {
			return err
		}
		if sum, left = crc32.Update(sum, crc32.IEEETable, data), left-len(data); left > 0 {
			r.in.advance(len(data))
		}
	}
	if r.in.seek(start); sum != r.header.Checksum {
		return errors.New("a page does not match its checksum")
	}
	return nil
}

func (r *Reader) openValues(size int) error {
	compressed := r.compressedLeft()
	r.valuesStart, r.size, r.pending, r.history = r.in.at, size, size, usualHistory(r.codec)
	switch {
	case r.codec == format.Uncompressed || r.header.Stored:
		r.method, r.pending = asStored, compressed
		return nil
	case size == 0:
		return nil
	case size > compressed*mostExpansion(r.codec):
		return fmt.Errorf("a page claims to hold %d bytes in %d", size, compressed)
	case r.codec == format.Snappy:
		r.method = bySnappy
		return r.openSnappy()
	case r.codec == format.Zstd:
		header, err := r.peekZstdHeader()
		if r.method = byZstd; err != nil || r.openZstd(&header) {
			return err
		}
	}
	return r.openLibrary()
}

func (r *Reader) compressedLeft() int { return int(r.bodyEnd - r.in.at) }

// peekCompressed gives what is at hand of the page's body: n bytes or more, unless it ends before.
func (r *Reader) peekCompressed(n int) ([]byte, error) {
	data, err := r.in.peek(min(n, r.compressedLeft()))
	return data[:min(len(data), r.compressedLeft())], err
}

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
	if beyond := n - (r.end - r.at); beyond > 0 && r.method == asStored {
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
	switch r.method {
	case bySnappy:
		return r.produceSnappy(n)
	case byZstd:
		if err := r.produceZstd(n); !errors.Is(err, errNotOurs) {
			return err
		}
		return r.startOver(n)
	}
	n = min(max(n, InputBytes), r.Left())
	if err := r.makeRoom(n, 0); err != nil {
		return err
	}
	fresh := r.out.Bytes[r.end : r.at+n]
	r.end, r.pending = r.at+n, r.pending-len(fresh)
	switch {
	case r.method == asStored:
		return r.in.read(fresh)
	case r.pending == 0:
		return undecompressed(readExactly(fresh, r.stream))
	}
	_, err := io.ReadFull(r.stream, fresh)
	return undecompressed(err)
}

// makeRoom slides or grows the buffer until n bytes fit after the consumed ones.
// It keeps the last history bytes, consumed or not.
func (r *Reader) makeRoom(n, history int) error {
	if r.at+n+slackBytes <= len(r.out.Bytes) {
		return nil
	}
	drop := min(r.at, max(0, r.end-history))
	at := r.at - drop
	size := max(at+n+slackBytes, min(max(SlidingBytes, 2*history), at+r.Left()+slackBytes))
	if err := r.out.Reserve(size, r.out.Bytes[drop:r.end]); err != nil {
		return err
	}
	r.at, r.end = at, r.end-drop
	return nil
}
