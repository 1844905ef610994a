package difftest

import (
	"fmt"
	"strings"
)

type dialect int

const (
	postgres dialect = iota
	sqlite
)

// node is a piece of SQL that knows what simpler pieces could take its place.
type node struct {
	// formats are by dialect, for fmt.Sprintf with the parts.
	formats [2]string
	parts   []*node
	simpler []*node
}

// both makes a node that the dialects spell alike. Parts are nodes, or values to print.
func both(format string, parts ...any) *node { return either(format, format, parts...) }

// either makes a node with two spellings. One that leaves out a part must number the others.
func either(postgresFormat, sqliteFormat string, parts ...any) *node {
	n := &node{formats: [2]string{postgresFormat, sqliteFormat}}
	for _, part := range parts {
		child, isNode := part.(*node)
		if !isNode {
			child = text(fmt.Sprint(part))
		}
		n.parts = append(n.parts, child)
	}
	return n
}

func text(sql string) *node { return &node{formats: [2]string{sql, sql}} }

// or adds to what may replace n.
func (n *node) or(simpler ...*node) *node {
	n.simpler = append(n.simpler, simpler...)
	return n
}

// optional is a clause that a query stays valid without.
func optional(format string, parts ...any) *node { return both(format, parts...).or(text("")) }

func list(separator string, items []*node) *node {
	if len(items) == 0 {
		return text("")
	}
	format := strings.Repeat(separator+"%s", len(items))[len(separator):]
	return &node{formats: [2]string{format, format}, parts: items}
}

func (n *node) render(d dialect) string {
	if len(n.parts) == 0 {
		return n.formats[d]
	}
	parts := make([]any, len(n.parts))
	for i, part := range n.parts {
		parts[i] = part.render(d)
	}
	return fmt.Sprintf(n.formats[d], parts...)
}
