package joinorder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
)

// Names translates between the names of a forced order and the relations of an optimized plan.
type Names struct {
	// levels are tried in turn: what the query calls each leaf; its CTEs and subqueries, which rules may have
	// dissolved; and the tables behind aliases.
	levels [3]map[string][]*item
	leaves map[origin.ID]*item
	// blocks lists the second level in the order of the plan as bound.
	blocks []*item
}

// item is one use of a table, a CTE or a subquery.
type item struct {
	name string
	from origin.Origin
	// leaves is empty if rules have dropped all of them.
	leaves []origin.ID
	// group is the top of the joins of which the item is an input, or nil.
	group logical.Node
}

// NewNames finds the names of root, which was optimized from bound.
func NewNames(bound, root logical.Node, origins *origin.Table) *Names {
	n := &Names{levels: [3]map[string][]*item{{}, {}, {}}, leaves: map[origin.ID]*item{}}
	// present has the leaf of root that each leaf of bound became.
	present := map[origin.ID]origin.ID{}
	var visit func(node, group logical.Node)
	visit = func(node, group logical.Node) {
		switch node.(type) {
		case *logical.Join:
			group = cmp.Or(group, node)
		case *logical.Filter, *logical.Project:
		case *logical.Scan, *logical.SharedRef, *logical.Values:
			present[n.addLeaf(node, group, origins)] = logical.OriginOf(node)
		default:
			group = nil
		}
		for _, child := range node.Children() {
			visit(child, group)
		}
	}
	visit(root, nil)
	n.addBlocks(bound, present, origins)
	for _, level := range n.levels {
		for _, items := range level {
			slices.SortStableFunc(items, func(a, b *item) int { return a.from.Anchor.Offset - b.from.Anchor.Offset })
		}
	}
	return n
}

// addLeaf gives the id of the place where the query names the leaf.
func (n *Names) addLeaf(node, group logical.Node, origins *origin.Table) origin.ID {
	id := logical.OriginOf(node)
	named := cmp.Or(origins.Get(id).Reader, id)
	leaf := &item{from: origins.Get(named), leaves: []origin.ID{id}, group: group}
	leaf.name = cmp.Or(leaf.from.Alias, tableOf(node), "values")
	n.leaves[id] = leaf
	n.add(0, leaf.name, leaf)
	n.add(2, tableOf(node), leaf)
	return named
}

func tableOf(node logical.Node) string {
	switch n := node.(type) {
	case *logical.Scan:
		return n.Table.Name()
	case *logical.SharedRef:
		return n.Name
	}
	return ""
}

func (n *Names) add(level int, name string, found *item) {
	if name = strings.ToLower(name); name != "" {
		n.levels[level][name] = append(n.levels[level][name], found)
	}
}

// addBlocks adds all that the query names in FROM, each with the leaves that are left of it.
func (n *Names) addBlocks(bound logical.Node, present map[origin.ID]origin.ID, origins *origin.Table) {
	definitions := map[int][]origin.ID{}
	var visit func(node logical.Node, inside string) []origin.ID
	visit = func(node logical.Node, inside string) (leaves []origin.ID) {
		from := origins.Get(logical.OriginOf(node))
		if with, defines := node.(*logical.With); defines {
			definitions[with.ID] = visit(with.Definition, "")
			return visit(with.Body, inside)
		}
		for _, child := range node.Children() {
			leaves = append(leaves, visit(child, cmp.Or(from.Alias, inside))...)
		}
		isLeaf := len(node.Children()) == 0
		if leaf, remains := present[logical.OriginOf(node)]; isLeaf && remains {
			leaves = []origin.ID{leaf}
		} else if ref, reads := node.(*logical.SharedRef); reads {
			leaves = slices.Clone(definitions[ref.ID])
			delete(definitions, ref.ID) // It was inlined for one reader.
		}
		if from.Alias == "" || from.Alias == inside && tableOf(node) == "" {
			return leaves
		}
		block := &item{name: from.Alias, from: from, leaves: slices.Sorted(slices.Values(leaves))}
		if len(leaves) > 0 {
			block.group = n.leaves[leaves[0]].group
		}
		n.blocks = append(n.blocks, block)
		n.add(1, block.name, block)
		if _, reads := node.(*logical.SharedRef); reads && !strings.EqualFold(tableOf(node), block.name) {
			n.add(1, tableOf(node), block)
		}
		return leaves
	}
	visit(bound, "")
}

// find lists all that a name may mean.
func (n *Names) find(name joinshape.Name) []*item {
	for _, level := range n.levels {
		items := level[strings.ToLower(name.Table)]
		if name.CTE != "" {
			elsewhere := func(i *item) bool { return !strings.EqualFold(i.from.CTE, name.CTE) }
			items = slices.DeleteFunc(slices.Clone(items), elsewhere)
		}
		switch {
		case len(items) < max(name.Nth, 1):
		case name.Nth > 0:
			return items[name.Nth-1 : name.Nth]
		default:
			return items
		}
	}
	return nil
}

// spell gives the shortest name that means only the item.
func (n *Names) spell(target *item) (_ joinshape.Name, found bool) {
	isTarget := func(i *item) bool { return slices.Equal(i.leaves, target.leaves) }
	plain := joinshape.Name{Table: target.name}
	for _, name := range []joinshape.Name{plain, {CTE: target.from.CTE, Table: target.name}} {
		if items := n.find(name); len(items) == 1 && isTarget(items[0]) {
			return name, true
		}
	}
	plain.Nth = slices.IndexFunc(n.find(plain), isTarget) + 1
	return plain, plain.Nth > 0
}

// Of names an input of joins: as the query calls all of it, or else by one of its tables.
func (n *Names) Of(node logical.Node) joinshape.Name {
	leaves := logical.Relations(node)
	_, isTable := unwrapped(node).(*logical.Scan)
	for _, block := range slices.Backward(n.blocks) {
		if !isTable && slices.Equal(block.leaves, leaves) {
			if name, found := n.spell(block); found {
				return name
			}
		}
	}
	name, _ := n.spell(n.leaves[leaves[0]])
	return name
}

// unwrapped looks through the nodes that have no bearing on the order of joins.
func unwrapped(node logical.Node) logical.Node {
	switch n := node.(type) {
	case *logical.Finished:
		return unwrapped(n.Replaces)
	case *logical.Filter:
		return unwrapped(n.Input)
	}
	return node
}

// Groups visits the top of each group of joins in a plan, with the shape that would force its order and the input
// that each name stands for.
func (n *Names) Groups(root logical.Node, visit func(top logical.Node, shape *joinshape.Shape, inputs []logical.Node)) {
	root = unwrapped(root)
	shape, inputs := n.shapeOf(root)
	if shape.IsName() {
		inputs = root.Children()
	} else {
		visit(root, shape, inputs)
	}
	for _, input := range inputs {
		n.Groups(input, visit)
	}
}

func (n *Names) shapeOf(top logical.Node) (_ *joinshape.Shape, inputs []logical.Node) {
	var shape func(node logical.Node, whole bool) *joinshape.Shape
	shape = func(node logical.Node, whole bool) *joinshape.Shape {
		if join, ok := unwrapped(node).(*logical.Join); ok && join.Kind != logical.Full && !whole {
			return joinshape.Join(shape(join.Left, false), shape(join.Right, join.Kind != logical.Inner))
		}
		if node == top {
			return &joinshape.Shape{}
		}
		inputs = append(inputs, node)
		return &joinshape.Shape{Name: n.Of(node)}
	}
	return shape(top, false), inputs
}
