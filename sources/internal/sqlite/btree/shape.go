package btree

import (
	"encoding/binary"
	"math"
)

// Shape is a table's size and its division into parts, estimated from a few of its pages.
type Shape struct {
	Rows, Leaves int64
	// Exact says that every leaf was counted.
	Exact bool
	// Cuts ascend to the largest int64. Each is the highest rowid of a part
	// of the table, and the parts are about equal whatever gaps the rowids have.
	Cuts []int64
}

const (
	enoughParts = 256
	probes      = 48
	// absurd is more rows than a file can hold.
	absurd = 1 << 48
)

// Measure reads the top of the tree at root, and follows a few paths down to leaves.
func (f *File) Measure(root uint32) (Shape, error) {
	buffer := make([]byte, f.PageSize)
	level, err := f.wideLevel(root, buffer)
	if err != nil {
		return Shape{}, err
	}
	// The last part is usually only partly full, so it is measured on its own and not extrapolated.
	last := len(level) - 1
	rows, leaves, err := f.probe(level[last].page, buffer)
	n := min(probes, last)
	for i := 0; i < n && err == nil; i++ {
		var partRows, partLeaves float64
		partRows, partLeaves, err = f.probe(level[(2*i+1)*last/(2*n)].page, buffer)
		rows += partRows * float64(last) / float64(n)
		leaves += partLeaves * float64(last) / float64(n)
	}
	if err == nil && rows > absurd {
		err = ErrIrregular
	}
	shape := Shape{Rows: int64(math.Round(rows)), Leaves: int64(math.Round(leaves))}
	shape.Exact = n == last && shape.Leaves == int64(len(level))
	for i, part := range level {
		if i == 0 || part.high > shape.Cuts[len(shape.Cuts)-1] {
			shape.Cuts = append(shape.Cuts, part.high)
		}
	}
	return shape, err
}

// wideLevel lists the highest level of the tree that has enough pages, or else its leaves.
func (f *File) wideLevel(root uint32, buffer []byte) ([]child, error) {
	level := []child{{root, math.MaxInt64}}
	for depth := 0; len(level) < enoughParts; depth++ {
		var below []child
		for i, part := range level {
			page, err := f.read(buffer, part.page)
			switch {
			case err != nil:
				return nil, err
			case depth > maxDepth:
				return nil, ErrIrregular
			case i == 0 && page[0] == leafType:
				return level, nil
			}
			if below, err = appendChildren(below, page, part.high); err != nil {
				return nil, err
			}
		}
		level = below
	}
	return level, nil
}

// probe sizes a subtree as if every path through it were like its middle one.
func (f *File) probe(number uint32, buffer []byte) (rows, leaves float64, err error) {
	leaves = 1
	var children []child
	for range maxDepth {
		page, err := f.read(buffer, number)
		if err != nil {
			return 0, 0, err
		}
		if pointers, isLeaf := cellPointers(page, leafType); isLeaf {
			return leaves * float64(len(pointers)/2), leaves, nil
		}
		if children, err = appendChildren(children[:0], page, math.MaxInt64); err != nil {
			return 0, 0, err
		}
		leaves *= float64(len(children))
		number = children[(len(children)-1)/2].page
	}
	return 0, 0, ErrIrregular
}

// EstimateKeys sizes an index or a table WITHOUT ROWID, as if every path through it were like a few evenly spread ones.
func (f *File) EstimateKeys(root uint32) (int64, error) {
	const paths = 16
	buffer, total := make([]byte, f.PageSize), 0.0
	for i := range paths {
		keys, err := f.probeKeys(root, (float64(i)+0.5)/paths, buffer)
		if err != nil {
			return 0, err
		}
		total += keys
	}
	return int64(min(total/paths, absurd)), nil
}

// probeKeys follows the path to a place in the tree, which is between 0 and 1.
func (f *File) probeKeys(number uint32, place float64, buffer []byte) (float64, error) {
	keys, pages := 0.0, 1.0
	for range maxDepth {
		page, err := f.read(buffer, number)
		if err != nil {
			return 0, err
		}
		if pointers, isLeaf := cellPointers(page, keyLeafType); isLeaf {
			return keys + pages*float64(len(pointers)/2), nil
		}
		pointers, ok := cellPointers(page, keyInteriorType)
		if !ok {
			break
		}
		cells := len(pointers) / 2
		keys, pages = keys+pages*float64(cells), pages*float64(cells+1)
		next, rest := math.Modf(place * float64(cells+1))
		at := 8 // The last child is in the page's header, and each other at the start of a cell.
		if int(next) < cells {
			at = int(binary.BigEndian.Uint16(pointers[2*int(next):]))
		}
		if at+4 > len(page) {
			break
		}
		number, place = binary.BigEndian.Uint32(page[at:]), rest
	}
	return 0, ErrIrregular
}
