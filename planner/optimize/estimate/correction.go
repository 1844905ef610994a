package estimate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// Correction says that two relations give Factor times the rows that their statistics suggest, wherever they meet.
// Each is named by one of its columns, so that the correction holds in any order of joins.
type Correction struct {
	Left, Right expr.ColumnID
	Factor      float64
}

// CorrectJoin notes that a join gives so many times its estimated rows. That is put down to its first key, or else to
// the first columns that its condition reads.
func (e *Estimator) CorrectJoin(n *logical.Join, factor float64) {
	ids := n.Condition.Columns()
	if keys, _ := n.HashKeys(); len(keys) > 0 {
		ids = []expr.ColumnID{keys[0].Left.ID, keys[0].Right.ID}
	}
	left, right := slices.IndexFunc(ids, e.Of(n.Left).has), slices.IndexFunc(ids, e.Of(n.Right).has)
	if left >= 0 && right >= 0 {
		e.corrections = append(slices.Clip(e.corrections), Correction{ids[left], ids[right], factor})
		clear(e.memo)
	}
}

// Concentrate notes that the keys of a source keep so many times more of a target's rows than their number suggests,
// as the keys of best-sellers do. Both columns are put in a key set of the size that gives that share. Since no more
// than all rows can be kept, it gives the part of the factor that is left unexplained.
func (e *Estimator) Concentrate(target, source logical.Node, column, key expr.ColumnID, factor float64) float64 {
	a, b := e.Of(target).Column(column), e.Of(source).Column(key)
	domain := CommonDomain(&a, &b)
	set := KeySet{Owner: -int(column), Column: key, Distinct: max(domain/factor, b.Distinct)}
	if set.Distinct >= domain {
		return factor
	}
	confine := func(node logical.Node, id expr.ColumnID) {
		fact := e.Of(node).Resized(e.Of(node).Rows)
		fact.Update(id, func(c *Column) { c.Within = slices.Concat([]KeySet{set}, c.Within) })
		e.Learn(node, fact)
	}
	confine(target, column)
	confine(source, key)
	return factor * set.Distinct / domain
}

// Corrections lists what CorrectJoin has noted.
func (e *Estimator) Corrections() []Correction { return e.corrections }

// correction is the factor for a join of two relations.
func (e *Estimator) correction(a, b *Relation) float64 {
	factor := 1.0
	for _, c := range e.corrections {
		if a.has(c.Left) && b.has(c.Right) || a.has(c.Right) && b.has(c.Left) {
			factor *= c.Factor
		}
	}
	return factor
}

func (r *Relation) has(id expr.ColumnID) bool {
	return slices.ContainsFunc(r.Columns, func(c Column) bool { return c.ID == id })
}
