package btree

import (
	"encoding/binary"
	"math"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// LeafBytes is the part of a Cells' Bytes that a cursor reads leaves into. Text
// is not copied out of them. Records that overflow are put together after it.
const LeafBytes = 256 << 10

// Column says where a column of the cells comes from.
type Column struct {
	// Position counts the table's columns from 0.
	Position int
	// IsRowid marks an INTEGER PRIMARY KEY, which is not stored in the record.
	IsRowid bool
	// HasDefault says that the column is not NULL in rows older than itself.
	HasDefault bool
}

// Cursor reads ranges of one table's rows, in order.
type Cursor struct {
	file *File
	root uint32
	recordDecoder
	scratch []byte

	// next is the least rowid that has not been given out, and high the last that is wanted.
	next, high int64
	done       bool
	// levels holds the subtrees still to visit at each depth. Leaves lie at leafDepth.
	levels    [maxDepth][]child
	storage   [maxDepth][]child
	depth     int
	leafDepth int
	// loaded bytes of leaves are in the cells. The next row is number cell of the leaf at offset leaf.
	loaded, leaf, cell int
	// firstLeaf is the only one that may hold rowids below next.
	firstLeaf bool
	pagesRead int64
}

// NewCursor makes a cursor on the table at root.
func (f *File) NewCursor(root uint32, columns []Column) *Cursor {
	return &Cursor{file: f, root: root, recordDecoder: newRecordDecoder(columns), scratch: make([]byte, f.PageSize)}
}

// Start begins a range of rowids, both ends included.
func (c *Cursor) Start(low, high int64) {
	c.next, c.high, c.done = low, high, low > high
	c.levels[0] = append(c.storage[0][:0], child{c.root, math.MaxInt64})
	c.depth, c.leafDepth, c.firstLeaf = 0, -1, true
	c.loaded, c.leaf, c.cell = 0, 0, 0
}

// Next is the rowid at which SQLite should take over after ErrIrregular.
func (c *Cursor) Next() int64 { return c.next }

// TakePagesRead is how many pages were read since the last call.
func (c *Cursor) TakePagesRead() int64 {
	pages := c.pagesRead
	c.pagesRead = 0
	return pages
}

// Fill replaces the rows in cells by up to maxRows further ones. It must be given
// the same Bytes each time, or a longer copy. No rows without done means that
// the next row needs a longer one. Rows that come with ErrIrregular are good.
func (c *Cursor) Fill(cells *capi.Cells, maxRows int) (rows int, done bool, err error) {
	maxRows = min(maxRows, cells.Stride)
	c.assembled = LeafBytes
	for !c.done && rows < maxRows {
		if c.leaf == c.loaded {
			if rows > 0 {
				break // The rows' text points into the loaded leaves, which load would overwrite.
			}
			if err := c.load(cells.Bytes, maxRows); err != nil {
				return 0, true, err
			}
			continue
		}
		var full bool
		if rows, full, err = c.decodeLeaf(cells, rows, maxRows); full || err != nil {
			break
		}
	}
	return rows, c.done || err != nil, err
}

// load reads the next leaves. Those that are adjacent in the file take one read.
func (c *Cursor) load(to []byte, maxRows int) error {
	leaves, err := c.nextLeaves()
	if c.done = len(leaves) == 0; c.done {
		return err
	}
	size := c.file.PageSize
	const fewRowsInLeaf = 8
	leaves = leaves[:min(len(leaves), LeafBytes/size, 1+maxRows/fewRowsInLeaf)]
	c.levels[c.depth] = c.levels[c.depth][len(leaves):]
	for first := 0; first < len(leaves); {
		end := first + 1
		for end < len(leaves) && leaves[end].page == leaves[end-1].page+1 {
			end++
		}
		if leaves[first].page < 2 {
			return ErrIrregular
		}
		if err := c.file.Read(to[first*size:end*size], leaves[first].page); err != nil {
			return err
		}
		first = end
	}
	c.pagesRead += int64(len(leaves))
	c.loaded, c.leaf, c.cell = len(leaves)*size, 0, 0
	return nil
}

// nextLeaves walks on to the next leaves that share a parent, and gives none after the last.
func (c *Cursor) nextLeaves() ([]child, error) {
	for c.depth >= 0 {
		level := c.levels[c.depth]
		if len(level) == 0 {
			c.depth--
			continue
		}
		if c.depth == c.leafDepth {
			return level, nil
		}
		page, err := c.file.read(c.scratch, level[0].page)
		if err != nil {
			return nil, err
		}
		if page[0] == leafType && c.leafDepth < 0 {
			c.leafDepth = c.depth
			continue
		}
		c.pagesRead++
		c.levels[c.depth] = level[1:]
		if c.depth++; c.depth == maxDepth {
			return nil, ErrIrregular
		}
		children, err := appendChildren(c.storage[c.depth][:0], page, level[0].high)
		if err != nil {
			return nil, err
		}
		c.storage[c.depth] = children
		c.levels[c.depth] = c.inRange(children)
	}
	return nil, nil
}

func (c *Cursor) inRange(children []child) []child {
	for len(children) > 1 && children[0].high < c.next {
		children = children[1:]
	}
	for len(children) > 1 && children[len(children)-2].high >= c.high {
		children = children[:len(children)-1]
	}
	return children
}

// decodeLeaf adds rows of the current leaf to cells. Full means that there is no room for the next.
func (c *Cursor) decodeLeaf(cells *capi.Cells, rows, maxRows int) (_ int, full bool, _ error) {
	page := cells.Bytes[c.leaf : c.leaf+c.file.Usable]
	pointers, ok := cellPointers(page, leafType)
	if !ok || len(pointers) == 0 && c.leafDepth > 0 {
		return rows, false, ErrIrregular
	}
	for ; 2*c.cell < len(pointers); c.cell++ {
		if rows == maxRows {
			return rows, true, nil
		}
		size, at := varint(page, int(binary.BigEndian.Uint16(pointers[2*c.cell:])))
		key, at := varint(page, at)
		rowid := int64(key)
		switch {
		case at < 0 || size > math.MaxInt32 || rowid < c.next && !c.firstLeaf:
			return rows, false, ErrIrregular
		case rowid < c.next:
			continue
		case rowid > c.high:
			c.done = true
			return rows, false, nil
		}
		if len(c.stored) > 0 {
			start, end := c.leaf+at, c.leaf+at+int(size)
			if int(size) > c.file.Usable-35 {
				var err error
				if start, end, err = c.assemble(cells.Bytes, page, at, int(size)); err != nil || start < 0 {
					return rows, true, err
				}
			} else if at+int(size) > len(page) {
				return rows, false, ErrIrregular
			}
			if !c.decode(cells, rows, start, end) {
				return rows, false, ErrIrregular
			}
		}
		if c.rowidColumn >= 0 {
			cell := c.rowidColumn*cells.Stride + rows
			cells.Kinds[cell], cells.Values[cell] = capi.Integer, rowid
		}
		rows++
		if c.done = rowid == c.high; c.done {
			return rows, false, nil
		}
		c.next, c.firstLeaf = rowid+1, false
	}
	c.leaf, c.cell, c.firstLeaf = c.leaf+c.file.PageSize, 0, false
	return rows, false, nil
}

// assemble finds as much of an overflowing record as holds the wanted columns,
// and gives its place in bytes, or -1 if it has no room there.
func (c *Cursor) assemble(bytes, page []byte, at, size int) (start, end int, err error) {
	local := c.file.localSize(size)
	if at+local+4 > len(page) {
		return 0, 0, ErrIrregular
	}
	needed := min(c.neededBytes(page[at:at+local]), size)
	if needed <= local {
		return c.leaf + at, c.leaf + at + local, nil
	}
	if start, end = c.assembled, c.assembled+needed; end > len(bytes) {
		return -1, 0, nil
	}
	rest := bytes[start+copy(bytes[start:], page[at:at+local]) : end]
	for next := binary.BigEndian.Uint32(page[at+local:]); len(rest) > 0; c.pagesRead++ {
		overflow, err := c.file.read(c.scratch, next)
		if err != nil {
			return 0, 0, err
		}
		next, rest = binary.BigEndian.Uint32(overflow), rest[copy(rest, overflow[4:]):]
	}
	c.assembled = end
	return start, end, nil
}
