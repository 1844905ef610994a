package decorrelate

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// filterEarly applies the terms of a WHERE. Over a LATERAL join, it first tests the outer rows by those that read
// nothing else. Each result row has the values of one outer row, so that drops the same rows. It also keeps their values
// out of the domain, which no later rule could do: the domain is then just another reader of the outer rows.
func (s *Subqueries) filterEarly(b build.Builder, input logical.Node, terms []*expr.Expr) logical.Node {
	with, ok := input.(*logical.With)
	if !ok || !s.isOuterRows[with.ID] {
		return b.Filter(input, terms...)
	}
	rows := leftmost(with.Body)
	if rows == nil || rows.ID != with.ID {
		return b.Filter(input, terms...)
	}
	sources := map[expr.ColumnID]*expr.Expr{}
	for i, column := range rows.Output {
		sources[column.ID] = expr.Ref(expr.Column{ID: rows.Sources[i], Name: column.Name, Type: column.Type})
	}
	var early, late []*expr.Expr
	for _, term := range terms {
		if logical.Given(rows).Covers(term) && !term.Fallible() && !term.Volatile() {
			early = append(early, term.Substitute(sources))
		} else {
			late = append(late, term)
		}
	}
	narrowed := *with
	narrowed.Definition = s.filterEarly(b, with.Definition, early)
	return b.Filter(&narrowed, late...)
}

// leftmost gives the shared rows to which a subquery was joined, or nil if anything else has been done to them.
func leftmost(node logical.Node) *logical.SharedRef {
	switch n := node.(type) {
	case *logical.SharedRef:
		return n
	case *logical.With:
		return leftmost(n.Body)
	case *logical.Project, *logical.Filter:
		return leftmost(n.Children()[0])
	case *logical.Join:
		if n.Kind == logical.Inner || n.Kind == logical.Left {
			return leftmost(n.Left)
		}
	}
	return nil
}
