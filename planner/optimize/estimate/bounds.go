package estimate

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// worstOverestimate is the factor by which a guessed row count is assumed to be too high at worst.
const worstOverestimate = 1000

// Bounds gives the fewest and the most rows that a scan or a filter may
// plausibly keep. The two differ where no statistic backs a condition's selectivity, and where
// conditions on several columns may be correlated.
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
	return clampRows(expected / worstOverestimate), max(expected, input.Rows*ceiling)
}

// Supposing gives the estimate that a scan or a filter would have if it kept the given number of rows.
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
