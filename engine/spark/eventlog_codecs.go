package spark

// Spark writes lz4, snappy and lzf in the block formats of three Java libraries, which no Go library reads as a stream.

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const (
	lz4Magic    = "LZ4Block"
	snappyMagic = "\x82SNAPPY\x00"
	// mostBlockBytes is the most that lz4-java allows. Spark's blocks have 32 KiB unless it is told otherwise.
	mostBlockBytes = 32 << 20
)

var errDamagedBlock = errors.New("a compressed block is damaged")

// withContent tells a file's compression from its first bytes.
func withContent(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content := bufio.NewReader(file)
	start, _ := content.Peek(len(lz4Magic))
	switch begins := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }; {
	case begins("\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer decoder.Close()
		return read(decoder)
	case begins("\x1f\x8b"):
		decoder, err := gzip.NewReader(content)
		if err != nil {
			return err
		}
		return read(decoder)
	case begins(lz4Magic):
		return read(&blockReader{from: content, next: lz4Block})
	case begins(snappyMagic):
		return read(&blockReader{from: content, next: snappyBlock})
	case begins("ZV"):
		return read(&blockReader{from: content, next: lzfBlock})
	}
	return read(content)
}

// blockReader reads a stream of blocks. One that is cut short gives io.ErrUnexpectedEOF.
type blockReader struct {
	from *bufio.Reader
	next func(*bufio.Reader) ([]byte, error)
	rest []byte
}

func (r *blockReader) Read(into []byte) (n int, err error) {
	for len(r.rest) == 0 {
		if _, err := r.from.Peek(1); err != nil {
			return 0, err
		}
		if r.rest, err = r.next(r.from); err != nil {
			return 0, err
		}
	}
	n = copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// take reads bytes that must be there.
func take(from io.Reader, length uint32) ([]byte, error) {
	if length > mostBlockBytes {
		return nil, errDamagedBlock
	}
	taken := make([]byte, length)
	if _, err := io.ReadFull(from, taken); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return taken, nil
}

// lz4Block reads the magic, a byte for the method, the stored and the plain length, a checksum, and the bytes.
func lz4Block(from *bufio.Reader) ([]byte, error) {
	const headerBytes, uncompressed = 21, 0x10
	header, err := take(from, headerBytes)
	if err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint32(header[13:])
	if string(header[:8]) != lz4Magic || length > mostBlockBytes {
		return nil, errDamagedBlock
	}
	stored, err := take(from, binary.LittleEndian.Uint32(header[9:]))
	if err != nil || header[8]&0xf0 == uncompressed {
		return stored, err
	}
	plain := make([]byte, length)
	if n, err := lz4.UncompressBlock(stored, plain); err != nil || n != len(plain) {
		return nil, errDamagedBlock
	}
	return plain, nil
}

// snappyBlock reads a length and so many bytes, or else the stream's header of 16 bytes.
func snappyBlock(from *bufio.Reader) ([]byte, error) {
	length, err := take(from, 4)
	if err != nil {
		return nil, err
	}
	if string(length) == snappyMagic[:4] {
		_, err := take(from, 12)
		return nil, err
	}
	stored, err := take(from, binary.BigEndian.Uint32(length))
	if err != nil {
		return nil, err
	}
	if n, err := s2.DecodedLen(stored); err != nil || n > mostBlockBytes {
		return nil, errDamagedBlock
	}
	return s2.Decode(nil, stored)
}

// lzfBlock reads "ZV", a byte that is 1 if the block is compressed, the stored length, the plain length if it is
// compressed, and the bytes.
func lzfBlock(from *bufio.Reader) ([]byte, error) {
	header, err := take(from, 5)
	if err != nil {
		return nil, err
	}
	if string(header[:2]) != "ZV" {
		return nil, errDamagedBlock
	}
	isCompressed := uint32(header[2] & 1)
	stored, err := take(from, uint32(binary.BigEndian.Uint16(header[3:]))+2*isCompressed)
	if err != nil || isCompressed == 0 {
		return stored, err
	}
	plain := expandLZF(stored[2:])
	if len(plain) != int(binary.BigEndian.Uint16(stored)) {
		return nil, errDamagedBlock
	}
	return plain, nil
}

// expandLZF gives nil for damaged input. Each step begins with a byte. Below 32, so many literal bytes and one more
// follow. Otherwise its top three bits are the length of a copy, less two, where 7 takes one more byte; and its low
// five bits and the next byte are the distance back, less one.
func expandLZF(in []byte) (out []byte) {
	for len(in) > 0 {
		control, header := int(in[0]), 2
		length := control >> 5
		switch length {
		case 0:
			header = control + 2
		case 7:
			header = 3
		}
		if len(in) < header {
			return nil
		}
		step := in[1:header]
		if in = in[header:]; length == 0 {
			out = append(out, step...)
			continue
		}
		if length == 7 {
			length += int(step[0])
		}
		start := len(out) - (control&31)<<8 - int(step[len(step)-1]) - 1
		if start < 0 {
			return nil
		}
		for i := range length + 2 { // The copy may overlap what it writes.
			out = append(out, out[start+i])
		}
	}
	return out
}
