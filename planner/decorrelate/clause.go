package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// Filter applies a condition, which may be nil or hold stand-ins. The terms without subqueries come first,
// so that the subqueries see fewer rows.
func (s *Subqueries) Filter(b build.Builder, input logical.Node, condition *expr.Expr) logical.Node {
	plain, nested := s.split(condition)
	input = s.filterEarly(b, input, plain)
	for _, term := range nested {
		j := s.JoinTo(input)
		if j.semiJoin(term) {
			input = j.Plan()
			continue
		}
		term = j.Attach(term)
		if term.Origin != 0 {
			b = b.At(term.Origin)
		}
		input = b.Filter(j.Plan(), term)
	}
	return input
}

// split parts the terms of a condition into those without subqueries and those with.
func (s *Subqueries) split(condition *expr.Expr) (plain, nested []*expr.Expr) {
	for _, term := range condition.Conjuncts() {
		if s.In(term) {
			nested = append(nested, term)
		} else {
			plain = append(plain, term)
		}
	}
	return plain, nested
}

// Join joins two items of FROM. The right side may read the left side's columns, and the condition may be nil
// or hold stand-ins. It gives false for a full join with a subquery that reads both sides.
func (s *Subqueries) Join(
	b build.Builder, kind logical.JoinKind, left, right logical.Node, condition *expr.Expr,
) (logical.Node, bool) {
	switch {
	case !s.In(condition):
		return s.apply(b, kind, left, right, condition), true
	case kind == logical.Inner:
		plain, nested := s.split(condition)
		return s.Filter(b, s.apply(b, kind, left, right, build.AllOf(plain...)), build.AllOf(nested...)), true
	case kind != logical.Full && s.holdsRisk(condition):
		// The guard may read both sides, so the whole condition becomes a correlated filter.
		return s.apply(b, kind, left, s.Filter(b, right, condition), nil), true
	}
	// A subquery that reads one side is joined to that side.
	l, r, needsBoth := s.JoinTo(left), s.JoinTo(right), false
	condition = condition.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch q := s.Of(e); {
		case q == nil:
		case !s.dependsOn(q, logical.Given(l.rows)):
			return r.Attach(e)
		case !s.dependsOn(q, logical.Given(r.rows)):
			return l.Attach(e)
		default:
			needsBoth = true
		}
		return e
	})
	switch {
	case !needsBoth:
		return s.apply(b, kind, l.Plan(), r.Plan(), condition), true
	case kind == logical.Full:
		return left, false
	}
	return s.apply(b, kind, l.Plan(), s.Filter(b, r.Plan(), condition), nil), true
}

func (s *Subqueries) apply(
	b build.Builder, kind logical.JoinKind, left, right logical.Node, condition *expr.Expr,
) logical.Node {
	j := s.JoinTo(left)
	j.b = b
	j.apply(kind, right, condition)
	return j.Plan()
}

// semiJoin makes a semi or an anti join of a term that is just EXISTS or ANY, or its negation.
// It gives false for any other term.
func (j *Joiner) semiJoin(term *expr.Expr) bool {
	kind := logical.Semi
	if term.Op == expr.OpNot {
		kind, term = logical.Anti, term.Args[0]
	}
	q := j.subqueries.Of(term)
	if q == nil || q.value != nil || q.Kind != Exists && q.Kind != Any || j.subqueries.ctx.Err() != nil {
		return false
	}
	correlated := len(Correlation(j.rows, q.Plan)) > 0
	if q.Kind == Any && !correlated && (kind == logical.Anti || !isEquality(q.Test)) {
		return false
	}
	q.Test = j.Attach(q.Test)
	j.b = j.b.At(q.Origin)
	j.prepare(q, nil)
	right, test := matchable(q, correlated)
	if kind == logical.Anti && test != nil {
		// NOT IN also drops a row for which the test is NULL.
		test = build.Coalesce(test, build.Boolean(true))
	}
	j.apply(kind, right, test)
	return true
}

// isEquality reports whether a test is one or more equalities, on which a join can hash.
func isEquality(test *expr.Expr) bool {
	return !slices.ContainsFunc(test.Conjuncts(), func(term *expr.Expr) bool { return term.Op != expr.OpEq })
}

// matchable strips from the top of EXISTS or ANY what cannot change whether a row matches.
// With pullable, the subquery's select list moves into the test, so that its conditions can be pulled up.
func matchable(q *Subquery, pullable bool) (logical.Node, *expr.Expr) {
	node, test := q.Plan, q.Test
	for {
		switch n := node.(type) {
		case *logical.Project:
			merged, small := inlined(test, n)
			if test != nil && (!pullable || !small || slices.ContainsFunc(n.Exprs, (*expr.Expr).Volatile)) {
				return node, test
			}
			test = merged
		case *logical.Aggregate:
			if len(n.Calls) > 0 {
				return node, test
			}
		case *logical.Limit:
			if test != nil || !pullable || n.Offset > 0 || n.Count == 0 {
				return node, test
			}
		case *logical.Sort:
		default:
			return node, test
		}
		node = node.Children()[0]
	}
}
