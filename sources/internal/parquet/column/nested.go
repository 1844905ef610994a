package column

import (
	"errors"
	"io"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

var errLevels = errors.New("the levels of its nested values do not agree")

// Nested reads a list, map or struct as JSON text, by putting its leaves together again.
type Nested struct {
	account *memory.Account
	root    *format.Node
	// cursors has one for each leaf under root, and maybe spare ones.
	cursors   []*cursor
	row, rows int64
	err       error

	json     []byte
	reserved int
	ends     []int
	values   vector.Vector
	window   Window
}

// cursor walks through a leaf's values with their levels.
type cursor struct {
	*Reader
	at int
}

// NewNested makes a reader whose buffers come from account.
func NewNested(account *memory.Account) *Nested { return &Nested{account: account} }

// Close frees the buffers.
func (n *Nested) Close() {
	for _, c := range n.cursors {
		c.Close()
	}
	n.account.Release(int64(n.reserved))
	n.reserved = 0
}

// Start moves to the beginning of a row group.
func (n *Nested) Start(
	file io.ReaderAt, fileBytes int64, schema *format.Schema, root *format.Node, group *format.RowGroup,
) {
	n.root, n.row, n.rows, n.err = root, 0, group.Rows, nil
	for i, node := range schema.Leaves[root.Leaf:root.LeafEnd] {
		if i == len(n.cursors) {
			n.cursors = append(n.cursors, &cursor{Reader: NewReader(n.account)})
		}
		c := n.cursors[i]
		c.Start(file, fileBytes, NewLeaf(node, schema.Calendar), &group.Chunks[root.Leaf+i])
		c.keepLevels, c.window.Rows, c.at = true, 0, 0
	}
}

// Truncated reports whether digits finer than a microsecond have been dropped.
func (n *Nested) Truncated() bool {
	for _, c := range n.cursors {
		if c.truncated {
			return true
		}
	}
	return false
}

// Load gives the rows from first on, as Reader.Load does.
func (n *Nested) Load(first int64, rows int) (*Window, error) {
	n.skipRows(first - n.row)
	n.json, n.ends = n.json[:0], n.ends[:0]
	for len(n.ends) < rows && n.err == nil {
		n.appendRow()
		n.ends = append(n.ends, len(n.json))
	}
	if n.row == n.rows {
		for leaf := n.root.Leaf; leaf < n.root.LeafEnd; leaf++ {
			if n.cursor(leaf) != nil {
				n.fail(errLevels)
			}
		}
	}
	if n.err != nil {
		return nil, n.err
	}
	n.values.Reset(types.Text, rows)
	start := 0
	for i, end := range n.ends {
		if n.values.Str[i] = viewText(n.json[start:end]); n.values.Str[i] == "null" {
			n.values.SetNull(i)
		}
		start = end
	}
	n.window = Window{Rows: rows, Values: &n.values, Valid: n.values.Valid}
	return &n.window, nil
}

// skipRows goes by the repetition levels alone, in which a zero begins a row.
func (n *Nested) skipRows(rows int64) {
	for leaf := n.root.Leaf; leaf < n.root.LeafEnd && rows > 0; leaf++ {
		begun := int64(0)
		for c := n.cursor(leaf); c != nil; c = n.cursor(leaf) {
			if begun += int64(types.BoolToInt(c.repetition[c.at] == 0)); begun > rows {
				break
			}
			c.at++
		}
	}
	n.row += rows
}

// RowsFitting guesses how many rows give so many bytes of JSON. The footer cannot
// tell, as dictionaries hide the size of values, so it goes by the last window.
func (n *Nested) RowsFitting(bytes int) int {
	const mostGrowth = 16
	rows := max(len(n.ends), 1)
	return max(min(bytes*rows/(len(n.json)+1), mostGrowth*rows), 1)
}

func (n *Nested) fail(err error) {
	if n.err == nil {
		n.err = err
	}
}

// cursor gives a leaf's cursor, on a value. It is nil at the leaf's end, or after a fault.
func (n *Nested) cursor(leaf int) *cursor {
	const windowValues = 1024
	c := n.cursors[leaf-n.root.Leaf]
	if n.err == nil && c.at == c.window.Rows {
		if c.position == c.total {
			return nil
		}
		_, n.err = c.Load(c.position, int(min(windowValues, c.total-c.position)))
		c.at = 0
	}
	if n.err != nil {
		return nil
	}
	return c
}

func (n *Nested) appendRow() {
	for leaf := n.root.Leaf; leaf < n.root.LeafEnd; leaf++ {
		if c := n.cursor(leaf); c == nil || c.repetition[c.at] != 0 {
			n.fail(errLevels)
		}
	}
	n.appendField(n.root)
	n.chargeJSON()
	n.row++
}

func (n *Nested) chargeJSON() {
	if more := cap(n.json) - n.reserved; more > 0 && n.err == nil {
		if n.err = n.account.Reserve(int64(more)); n.err == nil {
			n.reserved += more
		}
	}
}

// absent reports whether a node is NULL or an empty list here, and then passes over its mark in each leaf.
func (n *Nested) absent(node *format.Node) bool {
	if node.Leaf == node.LeafEnd {
		return true
	}
	if c := n.cursor(node.Leaf); c != nil && c.definition[c.at] >= node.Definition {
		return false
	}
	for leaf := node.Leaf; leaf < node.LeafEnd; leaf++ {
		if c := n.cursor(leaf); c != nil {
			c.at++
		} else {
			n.fail(errLevels)
		}
	}
	return true
}

func (n *Nested) appendField(node *format.Node) {
	switch {
	case node.Repeated:
		n.appendRepeats(node, "[]", n.appendContent)
	case n.absent(node):
		n.json = append(n.json, "null"...)
	default:
		n.appendContent(node)
	}
}

// appendRepeats writes each occurrence of a repeated node with one, between a pair of brackets.
func (n *Nested) appendRepeats(node *format.Node, brackets string, one func(*format.Node)) {
	n.json = append(n.json, brackets[0])
	for more := !n.absent(node); more; {
		one(node)
		n.chargeJSON()
		c := n.cursor(node.Leaf)
		if more = c != nil && c.repetition[c.at] >= node.Repetition; more {
			n.json = append(n.json, ',')
		}
	}
	n.json = append(n.json, brackets[1])
}

// appendContent writes one occurrence of a node that is there.
func (n *Nested) appendContent(node *format.Node) {
	if node.IsLeaf {
		n.appendLeaf(node)
		return
	}
	if len(node.Children) == 1 && node.Children[0].Repeated {
		switch inner := node.Children[0]; {
		case node.Meaning == format.List && wrapsElement(node, inner):
			n.appendRepeats(inner, "[]", n.appendOnlyChild)
			return
		case node.Meaning == format.List:
			n.appendRepeats(inner, "[]", n.appendContent)
			return
		case node.Meaning == format.Map && (len(inner.Children) == 1 || len(inner.Children) == 2):
			n.appendRepeats(inner, "{}", n.appendEntry)
			return
		}
	}
	n.json = append(n.json, '{')
	for i, child := range node.Children {
		if i > 0 {
			n.json = append(n.json, ',')
		}
		n.json = append(appendJSONText(n.json, child.Name), ':')
		n.appendField(child)
	}
	n.json = append(n.json, '}')
}

// wrapsElement tells today's lists of three levels from older ones, whose repeated node is the element.
func wrapsElement(list, inner *format.Node) bool {
	return len(inner.Children) == 1 && !inner.Children[0].Repeated &&
		inner.Name != "array" && inner.Name != list.Name+"_tuple"
}

func (n *Nested) appendOnlyChild(node *format.Node) { n.appendField(node.Children[0]) }

func (n *Nested) appendEntry(entry *format.Node) {
	start := len(n.json)
	n.appendField(entry.Children[0])
	if key := n.json[start:]; len(key) > 0 && key[0] != '"' {
		n.json = appendJSONText(n.json[:start], string(key))
	}
	if n.json = append(n.json, ':'); len(entry.Children) == 1 {
		n.json = append(n.json, "null"...)
	} else {
		n.appendField(entry.Children[1])
	}
}

func (n *Nested) appendLeaf(node *format.Node) {
	c := n.cursor(node.Leaf)
	if c == nil || c.definition[c.at] != node.Definition {
		n.fail(errLevels)
		return
	}
	row := c.at
	if c.at++; c.window.Codes != nil {
		row = int(c.window.Codes[row])
	}
	n.json = appendJSONValue(n.json, c.window.Values, row)
}
