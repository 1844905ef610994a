package stages

// This file keeps the record in proportion to the query. In a chain of n joins each operator may give the columns
// of all before it, so full lists would take n² bytes.

import (
	"slices"
	"unicode/utf8"

	"github.com/daftui/daftui/stages/record"
)

const (
	// maxDetailBytes bounds the text of one detail or condition, such as a long IN list.
	maxDetailBytes = 4 << 10
	// If the operators of one plan or stage give over maxColumnNames in all, each lists only fewColumnNames,
	// and its detail is cut to shortDetailBytes.
	maxColumnNames   = 5000
	fewColumnNames   = 8
	shortDetailBytes = 400
	// maxSpans bounds the spans of one origin. The last that is kept reaches to the end of all later ones.
	maxSpans = 100
)

// Clip cuts text that is longer than so many bytes, and marks the cut.
func Clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	for bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	return text[:bytes] + "…"
}

// shortenLists cuts the lists of columns in a tree that has too many, and returns the tree.
func shortenLists(root *record.Operator) *record.Operator {
	total := 0
	root.Walk(func(o *record.Operator) { total += len(o.Columns) })
	if total <= maxColumnNames {
		return root
	}
	root.Walk(func(o *record.Operator) {
		if len(o.Columns) > fewColumnNames {
			o.ColumnCount, o.Columns = len(o.Columns), slices.Clone(o.Columns[:fewColumnNames])
			o.Detail = Clip(o.Detail, shortDetailBytes)
		}
	})
	return root
}
