// Package assembly puts nested values, or parts of them, together from the leaves of a Parquet file.
//
// It works a column at a time. Each node of a column has a slot for every place where a value of it could stand: a
// top-level node has one for each row, and a list's element one for each element of all the lists in the window. The
// levels of any leaf below a node tell its slots, which of them are NULL, and where each list begins. A node is asked
// for some of its slots, and asks its children for those that it needs. So a path such as items[1].price only
// translates numbers on its way down, and copies nothing but the prices that it gives.
package assembly

import (
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// Op is what a plan computes.
type Op uint8

// The operations, with the children that each has.
const (
	Null    Op = iota // NULL, for what the file does not have
	Leaf              // the values of Plan.Leaf
	Convert           // its child, changed by a Converter
	Struct            // a struct of its children
	List              // a list or map of its child
	Index             // its child, for the element at Argument
	Lookup            // its second child, for the first entry in which the first equals Argument
	Length            // the number of elements
	Present           // TRUE, or NULL
	Variant           // JSON from its children: metadata, value and typed_value; Argument may name a member
)

// Plan says how to compute a column from the leaves of one schema. It is immutable.
type Plan struct {
	Op   Op
	Type types.Type
	// Shape is the node of the schema that the operation looks at. Null and Convert have none.
	Shape    *format.Shape
	Children []*Plan

	Leaf         *column.Leaf
	Argument     types.Value
	NewConverter func(*memory.Account) (Converter, error)
}

// Converter changes the type of a vector. The result is lent until the next call.
type Converter func(*vector.Vector) (*vector.Vector, error)

// Leaves calls visit for each leaf that the plan reads, if only for its levels, and maybe more than once.
func (p *Plan) Leaves(visit func(*format.Shape)) {
	if p.Shape != nil {
		visit(p.guide())
	}
	for _, child := range p.Children {
		child.Leaves(visit)
	}
}

// guide is the leaf whose levels give the plan's slots: one that it reads anyway, if there is any.
// It is nil if the plan reads nothing.
func (p *Plan) guide() *format.Shape {
	for _, child := range p.Children {
		if leaf := child.guide(); leaf != nil {
			return leaf
		}
	}
	if p.Shape == nil {
		return nil
	}
	return cheapestLeaf(p.Shape)
}

// cheapestLeaf prefers a leaf in few lists, which has few levels, and then one whose values are short.
func cheapestLeaf(s *format.Shape) *format.Shape {
	cost := func(leaf *format.Shape) int {
		return 2*len(leaf.Elements) + types.BoolToInt(leaf.Node.Physical == format.ByteArray)
	}
	best := s
	for _, child := range s.Children {
		if leaf := cheapestLeaf(child); best == s || cost(leaf) < cost(best) {
			best = leaf
		}
	}
	return best
}
