package btree

import "math"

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
	const absurd = 1 << 48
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
