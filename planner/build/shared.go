package build

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
)

// Shared is a subplan that is computed once and may be read several times.
type Shared struct {
	ID         int
	Name       string
	Definition logical.Node
	// Sources are the columns of the definition that a reader gets.
	Sources []expr.ColumnID
	// Materialized says that the query asks for one evaluation. ReadInLoop says that a recursive step reads
	// it in every round. Either way, it is not put in the place of its only reader.
	Materialized, ReadInLoop bool
	Origin                   origin.ID
}

// Shared makes a shared subplan of the given columns of a definition.
func (b Builder) Shared(name string, definition logical.Node, columns []expr.Column) *Shared {
	return &Shared{ID: b.IDs.Shared(), Name: name, Definition: definition, Sources: expr.IDs(columns), Origin: b.Origin}
}

// Share moves a subplan into a definition under other column ids, so that one reader can go on under the old ones.
func (b Builder) Share(name string, n logical.Node) *Shared {
	columns := n.Columns()
	moved := b.Fresh(columns)
	return b.Shared(name, Renaming(columns, moved).Tree(n), moved)
}

// Read gives the rows of a shared subplan as the given columns.
func (b Builder) Read(s *Shared, as []expr.Column) *logical.SharedRef {
	return &logical.SharedRef{ID: s.ID, Name: s.Name, Sources: s.Sources, Output: as, Origin: b.LeafOrigin()}
}

// Around defines the subplan above a body that holds all its readers.
func (s *Shared) Around(body logical.Node) logical.Node {
	return &logical.With{
		ID: s.ID, Name: s.Name, Definition: s.Definition, Body: body, Materialized: s.Materialized, Origin: s.Origin,
	}
}

// Define puts shared subplans in reach of their readers, which are in the body and in later subplans of the list.
// One without a reader is dropped, and one with a single reader takes that reader's place.
func Define(body logical.Node, subplans []*Shared) logical.Node {
	if len(subplans) == 0 {
		return body
	}
	readers, inlined := map[int]int{}, map[int]*Shared{}
	count := func(n logical.Node) {
		if ref, isRef := n.(*logical.SharedRef); isRef {
			readers[ref.ID]++
		}
	}
	logical.Visit(body, count)
	for _, s := range slices.Backward(subplans) {
		if readers[s.ID] > 0 {
			logical.Visit(s.Definition, count)
		}
		if readers[s.ID] == 1 && !s.Materialized && !s.ReadInLoop {
			inlined[s.ID] = s
		}
	}
	body = inline(body, inlined)
	for _, s := range slices.Backward(subplans) {
		if readers[s.ID] > 0 && inlined[s.ID] == nil {
			s.Definition = inline(s.Definition, inlined)
			body = s.Around(body)
		}
	}
	return body
}

func inline(tree logical.Node, subplans map[int]*Shared) logical.Node {
	return logical.Transform(tree, func(n logical.Node) logical.Node {
		ref, isRef := n.(*logical.SharedRef)
		if !isRef || subplans[ref.ID] == nil {
			return n
		}
		definition := inline(subplans[ref.ID].Definition, subplans)
		columns := byID(definition.Columns())
		exprs := Map(ref.Sources, func(id expr.ColumnID) *expr.Expr { return expr.Ref(columns[id]) })
		return &logical.Project{Input: definition, Output: ref.Output, Exprs: exprs, Origin: ref.Origin}
	})
}
