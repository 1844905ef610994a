package decorrelate

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// joinScalar joins a subquery that gives one value. In general that takes a single join, which gives NULL for
// no match and fails for a second. A plan whose shape rules those out gets a plainer join.
func (j *Joiner) joinScalar(q *Subquery) *expr.Expr {
	q.Plan = j.byRowNumber(q.Plan)
	value, outer := expr.Ref(q.Column), Correlation(j.rows, q.Plan)
	if len(outer) > 0 && !j.risky {
		if result := j.joinAggregate(q.Plan, value, logical.SetOf(outer)); result != nil {
			return result
		}
	}
	least, most := rowBounds(q.Plan)
	kind := logical.Single
	switch {
	case least == 1 && most == 1 && j.guard == nil:
		kind = logical.Inner
	case most == 1 && (len(outer) > 0 || j.risky):
		kind = logical.Left
	}
	j.apply(kind, q.Plan, nil)
	return value
}

// many stands for any number of rows above one.
const many = 2

// rowBounds gives the least and the most rows of a plan, as far as its shape tells.
func rowBounds(node logical.Node) (least, most int) {
	switch n := node.(type) {
	case *logical.Values:
		return min(len(n.Rows), many), min(len(n.Rows), many)
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			return 1, 1
		}
	case *logical.Project, *logical.Sort, *logical.Window:
		return rowBounds(n.Children()[0])
	case *logical.With:
		return rowBounds(n.Body)
	case *logical.Filter:
		_, most = rowBounds(n.Input)
		return 0, most
	case *logical.Limit:
		if _, most = rowBounds(n.Input); n.Count == 0 || n.Count == 1 {
			most = 1
		}
		return 0, most
	}
	return 0, many
}

// joinAggregate handles an aggregate without GROUP BY that is correlated by equalities: it groups by their
// inner sides, and joins to the groups. What lies above the aggregate is computed after the join, so that an
// outer row without a group sees what the aggregates give over no rows. It gives nil for other shapes.
func (j *Joiner) joinAggregate(node logical.Node, value *expr.Expr, outer logical.ColumnSet) *expr.Expr {
	for {
		switch n := node.(type) {
		case *logical.Project:
			var small bool
			if value, small = inlined(value, n); !small {
				return nil
			}
		case *logical.Filter:
			value = build.OnlyIf(n.Predicate, value)
		case *logical.Sort:
		case *logical.Limit:
			if n.Offset > 0 || n.Count == 0 {
				return nil
			}
		case *logical.Aggregate:
			if len(n.Keys) > 0 || value.Volatile() {
				return nil
			}
			grouped, conditions, ok := puller{outer, j.b}.aggregate(n)
			if !ok {
				if j.joinExtreme(n) {
					return value
				}
				return nil
			}
			j.rows = j.b.Join(logical.Left, j.rows, grouped, conditions...)
			return value.Substitute(overNoRows(n.Calls))
		default:
			return nil
		}
		node = node.Children()[0]
	}
}

// overNoRows corrects the counts among aggregates that an outer join has made NULL.
func overNoRows(calls []expr.Aggregate) map[expr.ColumnID]*expr.Expr {
	with := map[expr.ColumnID]*expr.Expr{}
	for _, call := range calls {
		if call.Traits().Counts() {
			with[call.Output.ID] = build.Coalesce(expr.Ref(call.Output), build.BigInt(0))
		}
	}
	return with
}
