package format

import "encoding/binary"

const (
	// BloomBlockBytes is the size of a block of a Bloom filter. A value's bits all lie in one block.
	BloomBlockBytes = 32
	// BloomHeaderBytes is more than a filter's header takes.
	BloomHeaderBytes = 64
)

// ParseBloomHeader gives the length of a BloomFilterHeader structure, and the number of blocks that follow it.
// It refuses all but the one kind that the format defines: split blocks of XXH64 hashes, not compressed.
func ParseBloomHeader(data []byte) (length int, blocks int64, err error) {
	t, bytes, usual := &thrift{data: data}, int32(0), 0
	for f := (field{}); t.next(&f); {
		switch {
		case f.id == 1:
			bytes = t.int32(f)
		case f.id >= 2 && f.id <= 4 && f.wire == wireStruct:
			for choice := (field{}); t.next(&choice); t.skip(choice) {
				if choice.id == 1 {
					usual |= 1 << (f.id - 2)
				}
			}
		default:
			t.skip(f)
		}
	}
	if bytes <= 0 || bytes%BloomBlockBytes != 0 || usual != 0b111 {
		t.fail(errMalformed)
	}
	return t.at, int64(bytes / BloomBlockBytes), t.err
}

// BloomBlock is the block in which a hash falls.
func BloomBlock(hash uint64, blocks int64) int64 { return int64(hash >> 32 * uint64(blocks) >> 32) }

var bloomSalts = [...]uint32{
	0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
}

// BloomBlockHas reports whether a block has a hash's bits: one in each of its words.
func BloomBlockHas(block []byte, hash uint64) bool {
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}
