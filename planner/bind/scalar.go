package bind

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/logical"
)

// joinScalar joins a subquery that gives one value.
func (b *binder) joinScalar(input logical.Node, q *subquery) (logical.Node, *expr.Expr) {
	right, value := q.node, expr.Ref(q.column)
	outer := correlation(input, right)
	if len(outer) > 0 {
		if node, value := b.joinScalarAggregate(input, right, value, logical.SetOf(outer)); node != nil {
			return node, value
		}
	}
	least, most := rowBounds(right)
	kind := logical.Single
	switch {
	case least == 1 && most == 1:
		kind = logical.Inner
	case most == 1 && len(outer) > 0:
		kind = logical.Left
	}
	return b.apply(kind, input, right, nil), value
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

// joinScalarAggregate handles an aggregate without GROUP BY that is correlated by
// equalities: it groups by their inner sides, and joins to the groups. What lies
// above the aggregate is computed after the join, so that an outer row without
// a group sees what the aggregates give over no rows. It gives nil for other shapes.
func (b *binder) joinScalarAggregate(input, node logical.Node, value *expr.Expr, outer logical.ColumnSet) (logical.Node, *expr.Expr) {
	for {
		switch n := node.(type) {
		case *logical.Project:
			value = b.repeatable(sqlerr.NoPlace, value.Substitute(definitions(n)))
		case *logical.Filter:
			value = onlyIf(n.Predicate, value)
		case *logical.Sort:
		case *logical.Limit:
			if n.Offset > 0 || n.Count == 0 {
				return nil, nil
			}
		case *logical.Aggregate:
			if len(n.Keys) > 0 || value.Volatile() {
				return nil, nil
			}
			grouped, conditions, ok := puller{b, outer}.aggregate(n)
			if !ok {
				return nil, nil
			}
			return &logical.Join{Kind: logical.Left, Left: input, Right: grouped, Condition: allOf(conditions...)}, value.Substitute(overNoRows(n.Calls))
		default:
			return nil, nil
		}
		node = node.Children()[0]
	}
}

// overNoRows corrects the counts among aggregates that an outer join has made NULL.
func overNoRows(calls []expr.Aggregate) map[expr.ColumnID]*expr.Expr {
	with := map[expr.ColumnID]*expr.Expr{}
	for _, call := range calls {
		if call.Func == "count" {
			with[call.Output.ID] = coalesce(expr.Ref(call.Output), bigint(0))
		}
	}
	return with
}
