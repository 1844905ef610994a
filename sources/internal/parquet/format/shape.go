package format

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
)

// Kind is what a node stands for, whichever of the format's conventions its writer followed.
type Kind uint8

// The kinds. A map has one child, a struct of "key" and "value", as a list has its element. A variant has the
// children of a struct.
const (
	KindLeaf Kind = iota
	KindStruct
	KindList
	KindMap
	KindVariant
)

// Shape is a column, or a part of one, without the groups that only wrap a list's elements. It has at least one leaf.
type Shape struct {
	Name string
	// Path names it from its column on, such as items[*].price.
	Path     string
	Kind     Kind
	Node     *Node
	Children []*Shape
	// Present is the definition level from which it is not NULL.
	Present uint32
	// Elements has, for each list around it from the outermost, the definition level of an element.
	Elements []uint32
}

// Child finds a child by its exact name, or gives nil.
func (s *Shape) Child(name string) *Shape {
	if i := slices.IndexFunc(s.Children, func(child *Shape) bool { return child.Name == name }); i >= 0 {
		return s.Children[i]
	}
	return nil
}

// depth counts the lists, structs and maps that lie inside each other. A variant's own levels are no SQL type.
func (s *Shape) depth() (depth int) {
	if s.Kind == KindLeaf || s.Kind == KindVariant {
		return 0
	}
	for _, child := range s.Children {
		depth = max(depth, child.depth())
	}
	return depth + types.BoolToInt(s.Kind != KindMap) // A map's entries count for it.
}

// shapesOf describes the fields of a group. One without leaves is left out: it stores nothing, not even NULL.
func shapesOf(group *Node, prefix string, elements []uint32) (fields []*Shape) {
	for _, node := range group.Children {
		if node.Leaf < node.LeafEnd {
			fields = append(fields, fieldShape(node, prefix+types.QuoteField(node.Name), elements))
		}
	}
	return fields
}

// fieldShape describes a node that no annotated list explains. If it repeats, it is a list that cannot be NULL.
func fieldShape(node *Node, path string, elements []uint32) *Shape {
	if !node.Repeated {
		return valueShape(node, path, elements)
	}
	element := valueShape(node, path+"[*]", append(slices.Clip(elements), node.Definition))
	return &Shape{
		Name: node.Name, Path: path, Kind: KindList, Node: node, Children: []*Shape{element},
		Present: node.Definition - 1, Elements: elements,
	}
}

// valueShape describes one occurrence of a node.
func valueShape(node *Node, path string, elements []uint32) *Shape {
	s := &Shape{Name: node.Name, Path: path, Node: node, Present: node.Definition, Elements: elements}
	if node.IsLeaf {
		return s
	}
	if inner := node.Children[0]; len(node.Children) == 1 && inner.Repeated {
		within := append(slices.Clip(elements), inner.Definition)
		switch {
		case node.Meaning == List && wrapsElement(node, inner):
			s.Kind, s.Children = KindList, []*Shape{valueShape(inner.Children[0], path+"[*]", within)}
			return s
		case node.Meaning == List:
			s.Kind, s.Children = KindList, []*Shape{valueShape(inner, path+"[*]", within)}
			return s
		case node.Meaning == Map && holdsEntries(inner):
			s.Kind, s.Children = KindMap, []*Shape{entryShape(inner, path, within)}
			return s
		}
	}
	s.Kind, s.Children = KindStruct, shapesOf(node, path+".", elements)
	if metadata := s.Child("metadata"); node.Meaning == Variant && metadata != nil && metadata.Kind == KindLeaf {
		s.Kind = KindVariant
	}
	return s
}

// wrapsElement tells today's lists of three levels from older ones, whose repeated node is the element.
func wrapsElement(list, inner *Node) bool {
	return len(inner.Children) == 1 && !inner.Children[0].Repeated &&
		inner.Name != "array" && inner.Name != list.Name+"_tuple"
}

// holdsEntries reports whether a map's repeated node has a key, and at most a value besides.
func holdsEntries(inner *Node) bool {
	return (len(inner.Children) == 1 || len(inner.Children) == 2) && inner.Children[0].Leaf < inner.Children[0].LeafEnd
}

// entryShape describes a map's entries. Key and value are known by their places, as writers name them freely.
func entryShape(inner *Node, path string, elements []uint32) *Shape {
	s := &Shape{Path: path, Kind: KindStruct, Node: inner, Present: inner.Definition, Elements: elements}
	for i, node := range inner.Children {
		if name := [...]string{"key", "value"}[i]; node.Leaf < node.LeafEnd {
			child := fieldShape(node, path+"."+name, elements)
			child.Name, s.Children = name, append(s.Children, child)
		}
	}
	return s
}
