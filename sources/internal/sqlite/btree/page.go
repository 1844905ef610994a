// Package btree decodes the rows of a rowid table straight from its pages, as
// https://www.sqlite.org/fileformat.html lays them out. It takes no locks: its
// caller holds a read transaction.
package btree

import (
	"encoding/binary"
	"errors"
)

// ErrIrregular says that the pages are damaged, or hold something that is left
// to SQLite. Whatever it is, SQLite can read on from there, or name the fault.
var ErrIrregular = errors.New("irregular table page")

// File is one committed state of a database's pages.
type File struct {
	PageSize int
	// Usable is a page's size without the bytes that extensions reserve at its end.
	Usable int
	// Read fills to with consecutive pages. They count from 1.
	Read func(to []byte, first uint32) error
}

const (
	interiorType = 0x05
	leafType     = 0x0d
	// The pages of an index, and of a table WITHOUT ROWID.
	keyInteriorType = 0x02
	keyLeafType     = 0x0a
	// maxDepth is the deepest tree that SQLite itself reads.
	maxDepth = 20
)

// child is a subtree, whose rowids are at most high.
type child struct {
	page uint32
	high int64
}

// cellPointers gives the two-byte offsets of a page's cells, or nil and false if it is not of the given type.
func cellPointers(page []byte, pageType byte) ([]byte, bool) {
	start := 8
	if pageType == interiorType || pageType == keyInteriorType {
		start = 12
	}
	end := start + 2*int(binary.BigEndian.Uint16(page[3:]))
	if page[0] != pageType || end > len(page) {
		return nil, false
	}
	return page[start:end], true
}

// appendChildren lists the children of an interior page, whose own rowids are at most high.
func appendChildren(children []child, page []byte, high int64) ([]child, error) {
	pointers, ok := cellPointers(page, interiorType)
	if !ok {
		return nil, ErrIrregular
	}
	for i := 0; i < len(pointers); i += 2 {
		at := int(binary.BigEndian.Uint16(pointers[i:]))
		key, end := varint(page, at+4)
		if end < 0 || int64(key) > high || i > 0 && int64(key) <= children[len(children)-1].high {
			return nil, ErrIrregular
		}
		children = append(children, child{binary.BigEndian.Uint32(page[at:]), int64(key)})
	}
	return append(children, child{binary.BigEndian.Uint32(page[8:]), high}), nil
}

// read gives the usable part of one page. Page 1 holds the schema and is never part of a table.
func (f *File) read(buffer []byte, number uint32) ([]byte, error) {
	if number < 2 {
		return nil, ErrIrregular
	}
	return buffer[:f.Usable], f.Read(buffer[:f.PageSize], number)
}

// varint reads SQLite's variable-length integer. The end is -1 if data is too short, or at is -1.
func varint(data []byte, at int) (value uint64, end int) {
	for n := 0; uint(at) < uint(len(data)); n++ {
		b := data[at]
		at++
		if n == 8 {
			return value<<8 | uint64(b), at
		}
		if value = value<<7 | uint64(b&0x7f); b < 0x80 {
			return value, at
		}
	}
	return 0, -1
}

// localSize is how much of a record lies in its leaf. The rest is in a chain of overflow pages.
func (f *File) localSize(size int) int {
	most := f.Usable - 35
	if size <= most {
		return size
	}
	least := (f.Usable-12)*32/255 - 23
	if local := least + (size-least)%(f.Usable-4); local <= most {
		return local
	}
	return least
}
