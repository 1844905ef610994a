package page

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// This decodes the Zstandard frames (RFC 8878) that Parquet's writers make, a block at
// a time. Whatever is unusual or invalid it leaves to the library, which also finds the fault.

// The kinds of literals. The first three are also those of blocks.
const (
	kindStored = iota
	kindRepeated
	kindCompressed
	kindTreeless
)

// zstdStream is what the blocks of a frame pass on to the next.
type zstdStream struct {
	ended   bool
	repeats repeatedOffsets
	tables  [codeKinds]fseTable
	// tree describes the latest Huffman code.
	tree []byte
}

// blockDecoder is the storage for one block.
type blockDecoder struct {
	moves     moves
	sequences sequences
	huffman   huff0.Scratch
	literals  [underreach + zstdBlockBytes + overreach]byte
}

var blockDecoders = sync.Pool{New: func() any { return new(blockDecoder) }}

// openZstd passes over a frame's header, if the frame is one for this decoder.
func (r *Reader) openZstd(header *zstd.Header) (ours bool) {
	if !hasKernels || header.HeaderSize == 0 || header.Skippable || header.HasCheckSum || header.DictionaryID != 0 {
		return false
	}
	r.in.advance(header.HeaderSize)
	r.zstd = zstdStream{repeats: firstOffsets, tree: r.zstd.tree[:0]}
	return true
}

// produceZstd gives errNotOurs if the library should start over.
func (r *Reader) produceZstd(n int) error {
	if err := r.makeRoom(min(n+zstdBlockBytes, r.Left()), min(r.history, r.size)); err != nil {
		return err
	}
	d := blockDecoders.Get().(*blockDecoder)
	defer blockDecoders.Put(d)
	for r.end < r.at+n || r.pending == 0 && !r.zstd.ended {
		if err := r.nextZstdBlock(d); err != nil {
			return err
		}
	}
	if r.pending == 0 && r.compressedLeft() > 0 {
		return errNotOurs
	}
	return nil
}

func (r *Reader) nextZstdBlock(d *blockDecoder) error {
	const headBytes = 3
	if r.zstd.ended || r.compressedLeft() < headBytes {
		return errNotOurs
	}
	var head [4]byte
	if err := r.in.read(head[:headBytes]); err != nil {
		return err
	}
	kind, size := int(head[0]>>1&3), int(binary.LittleEndian.Uint32(head[:])>>3)
	stored, room := size, min(r.pending, zstdBlockBytes)
	if kind == kindRepeated {
		stored = 1
	}
	if kind > kindCompressed || stored > min(r.compressedLeft(), zstdBlockBytes) ||
		kind != kindCompressed && size > room {
		return errNotOurs
	}
	end := r.end + size
	if kind == kindCompressed {
		block, err := r.in.peek(stored)
		if err != nil {
			return err
		}
		var valid bool
		if end, valid = d.decode(&r.zstd, r.out.Bytes[:r.end+room+overreach], r.end, block[:stored]); !valid {
			return errNotOurs
		}
		r.in.advance(stored)
	} else {
		if err := r.in.read(r.out.Bytes[r.end : r.end+stored]); err != nil {
			return err
		}
		repeat(r.out.Bytes, r.end+stored, 1, size-stored)
	}
	r.end, r.pending, r.zstd.ended = end, r.pending-(end-r.end), head[0]&1 == 1
	return nil
}

// decode writes a compressed block at dst[at:], which has overreach bytes to spare, and gives its end.
func (d *blockDecoder) decode(frame *zstdStream, dst []byte, at int, block []byte) (end int, valid bool) {
	section, rest, valid := parseLiterals(block)
	if !valid {
		return 0, false
	}
	literals, s := d.literals[underreach:][:section.size], &d.sequences
	if !d.decodeLiterals(frame, literals, section) || !s.begin(frame, rest) {
		return 0, false
	}
	for s.left > 0 {
		n, valid := s.list(&d.moves)
		if !valid || s.literal > len(literals) {
			return 0, false
		}
		if at, valid = d.moves.run(n, &d.literals[underreach], dst, at); !valid {
			return 0, false
		}
	}
	frame.repeats, literals = s.repeats, literals[s.literal:]
	end = at + len(literals)
	copy(dst[at:], literals)
	return end, end+overreach <= len(dst)
}

// literalSection describes size literals: stored, one byte repeated, or Huffman-coded.
type literalSection struct {
	kind      int
	size      int
	data      []byte
	oneStream bool
}

// parseLiterals gives the section at the start of a block, and what follows it.
func parseLiterals(block []byte) (l literalSection, rest []byte, valid bool) {
	var bytes [8]byte
	copy(bytes[:5], block)
	head := int(binary.LittleEndian.Uint64(bytes[:]))
	l.kind = head & 3
	form := head >> 2 & 3
	var headBytes, dataBytes int
	if l.kind >= kindCompressed {
		width := [4]int{10, 10, 14, 18}[form]
		headBytes, l.oneStream = (4+2*width)/8, form == 0
		l.size, dataBytes = head>>4&(1<<width-1), head>>(4+width)&(1<<width-1)
	} else {
		headBytes = [4]int{1, 2, 1, 3}[form]
		l.size = [4]int{head >> 3 & 31, head >> 4 & 0xfff, head >> 3 & 31, head >> 4 & 0xfffff}[form]
		if dataBytes = l.size; l.kind == kindRepeated {
			dataBytes = 1
		}
	}
	if l.size > zstdBlockBytes || headBytes+dataBytes >= len(block) {
		return l, nil, false
	}
	l.data = block[headBytes : headBytes+dataBytes]
	return l, block[headBytes+dataBytes:], true
}

func (d *blockDecoder) decodeLiterals(frame *zstdStream, out []byte, l literalSection) bool {
	if l.kind < kindCompressed {
		made := copy(out, l.data)
		repeat(out, made, 1, len(out)-made)
		return true
	}
	described := l.data
	if l.kind == kindTreeless {
		described = frame.tree
	}
	_, rest, err := huff0.ReadTable(described, &d.huffman)
	if err != nil || len(out) == 0 {
		return false
	}
	if l.kind == kindCompressed {
		frame.tree, l.data = append(frame.tree[:0], l.data[:len(l.data)-len(rest)]...), rest
	}
	decode := d.huffman.Decoder().Decompress4X
	if l.oneStream {
		decode = d.huffman.Decoder().Decompress1X
	}
	got, err := decode(out[:0:len(out)], l.data)
	return err == nil && len(got) == len(out) && &got[0] == &out[0]
}
