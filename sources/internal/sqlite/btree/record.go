package btree

import (
	"encoding/binary"
	"math"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// recordDecoder picks columns out of records. A record is a header of serial
// types, which give each value's kind and size, and then the values.
type recordDecoder struct {
	// stored has, for each of the table's columns up to the last one wanted, its column in the cells, or -1.
	stored []int
	// leastColumns is how many columns a record needs to hold every wanted one that has a default.
	leastColumns int
	rowidColumn  int
	// assembled is where the next overflowing record goes.
	assembled int
}

func newRecordDecoder(columns []Column) recordDecoder {
	d := recordDecoder{rowidColumn: -1}
	for i, column := range columns {
		if column.IsRowid {
			d.rowidColumn = i
			continue
		}
		for len(d.stored) <= column.Position {
			d.stored = append(d.stored, -1)
		}
		d.stored[column.Position] = i
		if column.HasDefault {
			d.leastColumns = max(d.leastColumns, column.Position+1)
		}
	}
	return d
}

// The serial types. 1 to 6 are integers. From firstString on, even ones are blobs and odd ones texts.
const (
	serialNull  = 0
	serialReal  = 7
	serialZero  = 8
	serialOne   = 9
	firstString = 12
)

// shortSizes has the size of a value whose serial type takes one byte.
const shortSizes = "\x00\x01\x02\x03\x04\x06\x08\x08\x00\x00\x00\x00" +
	"\x00\x00\x01\x01\x02\x02\x03\x03\x04\x04\x05\x05\x06\x06\x07\x07\x08\x08\x09\x09\x0a\x0a\x0b\x0b" +
	"\x0c\x0c\x0d\x0d\x0e\x0e\x0f\x0f\x10\x10\x11\x11\x12\x12\x13\x13\x14\x14\x15\x15\x16\x16\x17\x17" +
	"\x18\x18\x19\x19\x1a\x1a\x1b\x1b\x1c\x1c\x1d\x1d\x1e\x1e\x1f\x1f\x20\x20\x21\x21\x22\x22\x23\x23" +
	"\x24\x24\x25\x25\x26\x26\x27\x27\x28\x28\x29\x29\x2a\x2a\x2b\x2b\x2c\x2c\x2d\x2d\x2e\x2e\x2f\x2f" +
	"\x30\x30\x31\x31\x32\x32\x33\x33\x34\x34\x35\x35\x36\x36\x37\x37\x38\x38\x39\x39"

func sizeOf(serial uint64) int {
	if serial < firstString {
		return int(shortSizes[serial])
	}
	return int(min(serial-firstString, math.MaxUint32) / 2)
}

// neededBytes is how much of a record holds the wanted columns, judged by its start.
func (d *recordDecoder) neededBytes(start []byte) int {
	headerSize, at := varint(start, 0)
	if at < 0 || headerSize > uint64(len(start)) {
		return math.MaxInt
	}
	needed := int(headerSize)
	for range d.stored {
		var serial uint64
		if serial, at = varint(start[:headerSize], at); at < 0 {
			break
		}
		needed += sizeOf(serial)
	}
	return needed
}

// decode writes the record between start and end of the cells' bytes to a row, and reports whether it could.
func (d *recordDecoder) decode(cells *capi.Cells, row, start, end int) bool {
	bytes, kinds, values, stride := cells.Bytes, cells.Kinds, cells.Values, cells.Stride
	headerSize, at := varint(bytes, start)
	if at < 0 || headerSize > uint64(end-start) {
		return false
	}
	body := start + int(headerSize)
	header := bytes[:body]
	for position, column := range d.stored {
		if uint(at) >= uint(len(header)) {
			return at == len(header) && d.padWithNulls(cells, row, position)
		}
		serial, size := uint64(header[at]), 0
		if serial < 0x80 {
			size = int(shortSizes[serial])
			at++
		} else {
			if serial, at = varint(header, at); at < 0 {
				return false
			}
			size = sizeOf(serial)
		}
		if body += size; column < 0 {
			continue
		}
		if body > end {
			return false
		}
		var kind capi.Kind
		var value int64
		if serial >= firstString {
			kind, value = capi.Blob-capi.Kind(serial&1), int64(body-size)<<32|int64(size)
		} else {
			// A record never starts within a page's first eight bytes, unless it is damaged.
			if body < 8 {
				return false
			}
			// The value is the last of the eight bytes before body. A shift by 64, for size 0, gives zero.
			unused := uint(64 - 8*size)
			value = int64(binary.BigEndian.Uint64(bytes[body-8:body])<<unused) >> (unused & 63)
			kind, value = fixedKinds[serial], value|int64(oneIf(serial == serialOne))
			if kind == capi.Real && value&math.MaxInt64 > infinityBits {
				kind, value = capi.Null, 0 // SQLite reads a NaN as NULL.
			}
		}
		kinds[column*stride+row], values[column*stride+row] = kind, value
	}
	return true
}

const infinityBits = 0x7ff << 52

var fixedKinds = [firstString]capi.Kind{
	serialNull: capi.Null,
	1:          capi.Integer, capi.Integer, capi.Integer, capi.Integer, capi.Integer, capi.Integer,
	serialReal: capi.Real,
	serialZero: capi.Integer,
	serialOne:  capi.Integer,
	10:         capi.Null, capi.Null,
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// padWithNulls completes a record that is older than some of its table's columns.
func (d *recordDecoder) padWithNulls(cells *capi.Cells, row, columns int) bool {
	for _, column := range d.stored[columns:] {
		if column >= 0 {
			cells.Kinds[column*cells.Stride+row], cells.Values[column*cells.Stride+row] = capi.Null, 0
		}
	}
	return columns >= d.leastColumns
}
