package parse

import "strconv"

// Node is a node of PostgreSQL's raw parse tree, with the kinds and field names
// of libpg_query's JSON. A field that is absent reads as its zero value, and so
// does every field of a nil Node.
type Node struct {
	kind     string
	location int
	fields   []field
}

type field struct {
	name string
	// text is a string, or the digits of a number, or "true".
	text string
	node *Node
	list []*Node
}

// Kind is the node's type, such as "ColumnRef". It is empty where a field can
// hold only one type. TRY_CAST is "TryCast", with the fields of a "TypeCast".
func (n *Node) Kind() string {
	if n == nil {
		return ""
	}
	return n.kind
}

// Location is the offset in the user's text of the node's own token, or else of
// that of the first node below it that has one, or else -1.
func (n *Node) Location() int {
	if n == nil {
		return -1
	}
	if n.location >= 0 {
		return n.location
	}
	for _, f := range n.fields {
		if at := f.node.Location(); at >= 0 {
			return at
		}
		for _, item := range f.list {
			if at := item.Location(); at >= 0 {
				return at
			}
		}
	}
	return -1
}

func (n *Node) field(name string) *field {
	if n != nil {
		for i := range n.fields {
			if n.fields[i].name == name {
				return &n.fields[i]
			}
		}
	}
	return nil
}

// Child reads a field that holds a node.
func (n *Node) Child(name string) *Node {
	if f := n.field(name); f != nil {
		return f.node
	}
	return nil
}

// List reads a field that holds nodes.
func (n *Node) List(name string) []*Node {
	if f := n.field(name); f != nil {
		return f.list
	}
	return nil
}

// Text reads a field that holds a string or the name of an enumeration's value.
func (n *Node) Text(name string) string {
	if f := n.field(name); f != nil {
		return f.text
	}
	return ""
}

// Flag reads a boolean field.
func (n *Node) Flag(name string) bool { return n.Text(name) == "true" }

// Int reads an integer field.
func (n *Node) Int(name string) int {
	text := n.Text(name)
	if text == "" {
		return 0
	}
	i, _ := strconv.Atoi(text) // libpg_query wrote it from a C int
	return i
}

// Names reads a list of names, such as the parts of a.b.c. A star is the empty name.
func (n *Node) Names(name string) []string {
	list := n.List(name)
	names := make([]string, len(list))
	for i, item := range list {
		names[i] = item.Text("sval")
	}
	return names
}

// Walk visits n and the nodes below it, parents first. It skips what lies below
// a node for which visit gives false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, f := range n.fields {
		f.node.Walk(visit)
		for _, item := range f.list {
			item.Walk(visit)
		}
	}
}

// Same reports whether two trees say the same, wherever they stand in the text.
func Same(a, b *Node) bool {
	if a == nil || b == nil || a.kind != b.kind || len(a.fields) != len(b.fields) {
		return a == b
	}
	for i, f := range a.fields {
		g := b.fields[i]
		if f.name != g.name || f.text != g.text || len(f.list) != len(g.list) || !Same(f.node, g.node) {
			return false
		}
		for j := range f.list {
			if !Same(f.list[j], g.list[j]) {
				return false
			}
		}
	}
	return true
}
