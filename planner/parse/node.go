package parse

import "strconv"

// node is a node of PostgreSQL's raw parse tree, with the kinds and field names of libpg_query's JSON.
// A field that is absent reads as its zero value, and so does every field of a nil node.
type node struct {
	// kind is the node's type, such as "ColumnRef". It is empty where a field can hold only one type.
	kind   string
	fields []field
	// at is the node's own token, or else that of the first node below it that has one, or else noToken.
	// While the node is being read, it is the offset in the translation.
	at int32
	// first and last are the tokens at which the construct starts and ends.
	first, last int32
}

const noToken = -1

type field struct {
	name string
	// text is a string, or the digits of a number, or "true".
	text string
	node *node
	list []*node
}

func (n *node) is(kind string) bool { return n != nil && n.kind == kind }

func (n *node) field(name string) *field {
	if n != nil {
		for i := range n.fields {
			if n.fields[i].name == name {
				return &n.fields[i]
			}
		}
	}
	return nil
}

func (n *node) child(name string) *node {
	if f := n.field(name); f != nil {
		return f.node
	}
	return nil
}

func (n *node) list(name string) []*node {
	if f := n.field(name); f != nil {
		return f.list
	}
	return nil
}

// text reads a field that holds a string or the name of an enumeration's value.
func (n *node) text(name string) string {
	if f := n.field(name); f != nil {
		return f.text
	}
	return ""
}

func (n *node) flag(name string) bool { return n.text(name) == "true" }

func (n *node) number(name string) int {
	i, _ := strconv.Atoi(n.text(name)) // libpg_query leaves out a zero
	return i
}

// names reads a list of names, such as the parts of a.b.c. A star is the empty name.
func (n *node) names(name string) []string {
	return each(n.list(name), func(item *node) string { return item.text("sval") })
}

func (n *node) lastName(name string) string {
	if list := n.list(name); len(list) > 0 {
		return list[len(list)-1].text("sval")
	}
	return ""
}

// each converts the nodes of a list, and gives nil for an empty one.
func each[T any](list []*node, convert func(*node) T) []T {
	if len(list) == 0 {
		return nil
	}
	converted := make([]T, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
