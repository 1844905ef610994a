package parquet

import (
	"github.com/cespare/xxhash/v2"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/prune"
)

// bloomFilter is the Bloom filter of a chunk. It reads nothing until it is asked about a value.
type bloomFilter struct {
	from   *indexReader
	stored *storedColumn
	chunk  *format.Chunk

	// opened says that the header has been read. Blocks is then zero if the filter is of no use.
	opened        bool
	start, blocks int64
	// held is the blocks from the first on, as far as they have been read.
	held  []byte
	reads int
}

const (
	// smallBloomBytes of a local filter, and all of a remote one, are read along with the header.
	smallBloomBytes = 16 << 10
	// A local filter is read a block at a time for so many values, and then whole.
	mostBlockReads = 8
	// A remote filter of fewer bytes is not worth a request: its column has few values, and probably has them all.
	leastRemoteBloomBytes = 1 << 10
)

// hasBloomFilter reports whether a chunk has a filter that is worth reading.
func (f *file) hasBloomFilter(chunk *format.Chunk) bool {
	isTiny := chunk.Bloom.Bytes > 0 && chunk.Bloom.Bytes < leastRemoteBloomBytes
	return chunk.Bloom.Start > 0 && (!f.isRemote || !isTiny)
}

// mayHold is false only if no row of the chunk has the value.
func (b *bloomFilter) mayHold(value types.Value) bool {
	leaf := b.stored.leaf
	if !prune.HeldAlike(leaf.Type, value.Type) && !prune.HeldAlike(value.Type, leaf.Type) {
		return true
	}
	plain, can := leaf.Plain(value)
	if !can || b.has(plain) {
		return true
	}
	// A filter that lacks the chunk's least value was made in some other way. The bounds of text may be cut short.
	return leaf.Type.Layout() != types.LayoutString && b.chunk.Min != nil && !b.has(b.chunk.Min)
}

func (b *bloomFilter) has(plain []byte) bool {
	if !b.opened {
		b.open()
	}
	if b.blocks == 0 {
		return true
	}
	hash := xxhash.Sum64(plain)
	block := b.block(format.BloomBlock(hash, b.blocks) * format.BloomBlockBytes)
	return block == nil || format.BloomBlockHas(block, hash)
}

func (b *bloomFilter) open() {
	b.opened = true
	span, most := b.chunk.Bloom, int64(smallBloomBytes)
	if b.from.file.isRemote {
		most = mostIndexBytes
	}
	span.Bytes = min(max(span.Bytes, format.BloomHeaderBytes), most, b.from.file.Size-span.Start)
	data := b.from.read(span)
	if length, blocks, err := format.ParseBloomHeader(data); err == nil {
		b.start, b.blocks, b.held = span.Start+int64(length), blocks, data[length:]
	}
}

// block gives the block at an offset, or nil if it cannot be read.
func (b *bloomFilter) block(offset int64) []byte {
	end := offset + format.BloomBlockBytes
	if end > int64(len(b.held)) {
		if b.reads++; b.reads <= mostBlockReads && !b.from.file.isRemote {
			return b.from.read(format.Span{Start: b.start + offset, Bytes: format.BloomBlockBytes})
		}
		if b.held = b.from.read(format.Span{Start: b.start, Bytes: b.blocks * format.BloomBlockBytes}); b.held == nil {
			b.blocks = 0
			return nil
		}
	}
	return b.held[offset:end]
}
