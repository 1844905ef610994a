package estimate

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// surprise is how far below a guess the truth is allowed to lie.
const surprise = 1000

// Bounds gives the fewest and the most rows that a scan or a filter may
// plausibly keep. They lie apart where a condition's share is a guess, and where
// conditions on several columns may exclude or repeat each other.
func (e *Estimator) Bounds(node logical.Node) (fewest, most float64) {
	var input *Relation
	var terms []*expr.Expr
	switch n := node.(type) {
	case *logical.Scan:
		input, terms = e.unfiltered(n), n.Filters
	case *logical.Filter:
		input, terms = e.Of(n.Input), n.Predicate.Conjuncts()
	}
	expected := e.Of(node).Rows
	if len(terms) == 0 || e.Learned(node) {
		return expected, expected
	}
	shares, _ := sharesOf(input, terms)
	ceiling := 1.0
	for _, s := range shares {
		if !s.guessed {
			ceiling = min(ceiling, s.expected)
		}
	}
	if len(shares) == 1 && !shares[0].guessed {
		return expected, expected
	}
	return clampRows(expected / surprise), max(expected, input.Rows*ceiling)
}

// Supposing gives a new estimate for a scan or a filter that keeps so many rows.
func (e *Estimator) Supposing(node logical.Node, rows float64) *Relation {
	expected := e.Of(node)
	r := expected.Resized(rows)
	if r.Rows > expected.Rows {
		for i := range r.Columns {
			c := &r.Columns[i]
			c.Distinct = min(c.Domain, c.Distinct*r.Rows/expected.Rows)
		}
	}
	return r
}
