package estimate

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// leastAntiShare is the least share of rows that an anti join is estimated to keep. People write one
// because they expect unmatched rows, even if the ranges of the keys suggest that there are none.
const leastAntiShare = 0.1

// Match says how the rows of a join's left side meet those of its right.
type Match struct {
	// Partners is the mean number of matching right rows for a left row.
	Partners float64
	// Share of the left rows have at least one.
	Share float64
}

// Growth is how many rows a join of the given kind gives for each left row,
// not counting a full join's unmatched right rows.
func (m Match) Growth(kind logical.JoinKind) float64 {
	switch kind {
	case logical.Inner:
		return m.Partners
	case logical.Left, logical.Full:
		return m.Partners + 1 - m.Share
	case logical.Semi:
		return m.Share
	case logical.Anti:
		return max(1-m.Share, leastAntiShare)
	}
	return 1
}

// Match estimates a join of two relations on keys, and on the rest of its condition.
func (e *Estimator) Match(left, right *Relation, keys []logical.HashKey, rest []*expr.Expr) Match {
	partners, share := right.Rows, 1.0
	var composite Composite
	for _, key := range keys {
		a, b := left.Column(key.Left.ID), right.Column(key.Right.ID)
		if key.NullsMatch {
			a.NullFraction, b.NullFraction = 0, 0
		}
		partners *= MatchChance(&a, &b)
		share *= MatchedShare(&a, &b)
		composite.Add(e, [2]*Column{&a, &b}, [2]float64{left.Rows, right.Rows})
	}
	if len(keys) > 1 && e.isComposite(keys) {
		partners *= composite.Factor()
		partners = min(partners, right.Rows)
	}
	share = min(share, partners)
	if len(rest) > 0 {
		pairs := &Relation{Rows: left.Rows * right.Rows, Columns: slices.Concat(left.Columns, right.Columns)}
		kept := Selectivity(pairs, rest)
		share *= 1 - math.Pow(1-kept, max(1, partners/share))
		partners *= kept
	}
	return Match{Partners: max(partners, 1e-15), Share: max(share, 1e-15)}
}

// isComposite is false where one side of a join takes its keys from different tables.
func (e *Estimator) isComposite(keys []logical.HashKey) bool {
	apart := func(a, b expr.Column) bool {
		x, y := e.tables.origin[a.ID].table, e.tables.origin[b.ID].table
		return x != nil && y != nil && x != y
	}
	return !slices.ContainsFunc(keys[1:], func(key logical.HashKey) bool {
		return apart(key.Left, keys[0].Left) || apart(key.Right, keys[0].Right)
	})
}

func (e *Estimator) joined(n *logical.Join) *Relation {
	left, right := e.Of(n.Left), e.Of(n.Right)
	keys, rest := n.HashKeys()
	match := e.Match(left, right, keys, rest)
	rows := left.Rows * match.Growth(n.Kind) * e.correction(left, right)

	var r *Relation
	switch n.Kind {
	case logical.Semi, logical.Anti:
		r = left.Resized(rows)
		r.Restricted = true
	case logical.Mark:
		r = left.Resized(rows)
		r.Columns = append(r.Columns, Column{ID: n.Mark.ID, Distinct: 2, Domain: 2, Known: true, Width: 1})
	case logical.Inner:
		r = left.Resized(min(rows, left.Rows*match.Share))
		r.Columns = append(r.Columns, right.Resized(min(rows, right.Rows)).Columns...)
		r.Restricted = left.Restricted || right.Restricted || len(rest) > 0
	default:
		if n.Kind == logical.Full {
			rows = max(rows, right.Rows)
		}
		r = &Relation{Columns: slices.Concat(left.Columns, right.Resized(rows).Columns), Restricted: left.Restricted}
		for i := range left.Columns {
			r.Columns[i].NoNulls = r.Columns[i].NoNulls && n.Kind != logical.Full
		}
		for i := len(left.Columns); i < len(r.Columns); i++ {
			r.Columns[i].NullFraction = max(r.Columns[i].NullFraction, 1-match.Share, leastAntiShare)
		}
	}
	r.Rows = clampRows(rows)
	if n.Kind == logical.Inner || n.Kind == logical.Semi {
		for _, key := range keys {
			a, b := left.Column(key.Left.ID), right.Column(key.Right.ID)
			r.Update(a.ID, func(c *Column) { *c = a.Equated(&b); c.Distinct = min(c.Distinct, r.Rows) })
			r.Update(b.ID, func(c *Column) { *c = b.Equated(&a); c.Distinct = min(c.Distinct, r.Rows) })
		}
	}
	return r
}

// RuntimeFiltered estimates the rows of r whose target column has a value that occurs in source.
// The estimate is not below least, unless r itself is.
func RuntimeFiltered(r *Relation, target expr.ColumnID, source *Column, least float64) *Relation {
	column := r.Column(target)
	kept := r.Resized(max(r.Rows*MatchedShare(&column, source), min(r.Rows, least)))
	kept.Update(target, func(c *Column) { *c = column.Equated(source); c.Distinct = min(c.Distinct, kept.Rows) })
	kept.Restricted = true
	return kept
}

// Sealed notes, on each column of a finished stage, that its values are a subset of that column's.
// A later join with the same column then knows that every row matches.
func Sealed(r *Relation, owner int) *Relation {
	sealed := r.Resized(r.Rows)
	for i := range sealed.Columns {
		c := &sealed.Columns[i]
		c.addWithin(KeySet{Owner: owner, Column: c.ID, Distinct: c.Distinct})
	}
	return sealed
}
