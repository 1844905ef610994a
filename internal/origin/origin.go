// Package origin records which part of a query's text each plan node and condition came from.
//
// A node holds only an integer, so rules copy origins for free. The query's one Table turns
// that integer into spans when a plan is shown.
package origin

import (
	"cmp"
	"slices"
)

// ID is an entry of a query's Table. The zero ID means that the origin is not known.
type ID int32

// Span is a range of bytes in the query's text.
type Span struct{ Offset, Length int }

// End is the offset of the first byte after the span.
func (s Span) End() int { return s.Offset + s.Length }

// Holds reports whether another span begins in this one.
func (s Span) Holds(other Span) bool { return s.Offset <= other.Offset && other.Offset < s.End() }

// Origin is a place in the query.
type Origin struct {
	Spans []Span
	// Anchor is the one span that best stands for all: a scan's table, and not its conditions.
	Anchor Span
	// Keyword is DISTINCT or UNION for the grouping by which that word removes duplicates.
	Keyword string
	// CTE is the name of the innermost WITH query that holds the spans, if any does.
	CTE string
	// Alias is the name by which the query refers to a table or a subquery in FROM.
	Alias string
	// Reader is set on a scan that was copied out of a CTE, and is the use of the CTE that the copy serves.
	Reader ID
}

// Table holds the origins of one query. Its zero value is empty and ready to use.
type Table struct {
	// CTEs and Subqueries list the query's named steps, and the subqueries of its expressions.
	CTEs, Subqueries []Block
	// Listed has the tables and CTEs that stand in a FROM clause with commas.
	Listed []Block

	entries []Origin
}

// Block is a part of the query that gives rows.
type Block struct {
	Name string
	Span Span
}

// Add gives a new id for an origin. Unless it has an anchor, that is its first span.
func (t *Table) Add(o Origin) ID {
	if o.Anchor == (Span{}) && len(o.Spans) > 0 {
		o.Anchor = o.Spans[0]
	}
	t.entries = append(t.entries, o)
	return ID(len(t.entries))
}

// Copy gives a new id for the same place. Two scans that one piece of text gave rise to are told apart by it.
func (t *Table) Copy(id ID) ID { return t.Add(t.Get(id)) }

// Merge gives an id for all the given places together.
func (t *Table) Merge(ids ...ID) ID {
	ids = slices.Compact(slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return id == 0 }))
	switch len(ids) {
	case 0:
		return 0
	case 1:
		return ids[0]
	}
	return t.Add(t.Get(ids...))
}

// Has reports whether id is an entry of the table.
func (t *Table) Has(id ID) bool { return id > 0 && int(id) <= len(t.entries) }

// Get gives the spans of all ids in the order of the text, with those that overlap made one.
// All else is that of the first id.
func (t *Table) Get(ids ...ID) Origin {
	var merged Origin
	first := true
	for _, id := range ids {
		if id == 0 {
			continue
		}
		entry := t.entries[id-1]
		if first {
			merged, first = entry, false
			merged.Spans = nil
		}
		merged.Spans = append(merged.Spans, entry.Spans...)
	}
	merged.Spans = coalesce(merged.Spans)
	return merged
}

// coalesce sorts spans and joins those that overlap, in place.
func coalesce(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Offset, b.Offset) })
	joined := spans[:0]
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Offset <= joined[last].End() {
			joined[last].Length = max(joined[last].End(), span.End()) - joined[last].Offset
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}
