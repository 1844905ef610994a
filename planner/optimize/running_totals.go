package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// runningTotals aggregates over all earlier rows without pairing each row with them.
//
//	Aggregate sum(p.amount) by d.day        Aggregate sum(part) by d.day
//	  Join on p.day <= d.day           →      Join as-of on p.day <= d.day, by p.day DESC
//	    Scan d                                  Scan d
//	    Scan p                                  Window sum(p.amount) AS part, by p.day
//	                                              Scan p
//
// Among the rows with its keys, a row matches the nearest one, that one's peers, and all beyond. Those are the nearest
// row's frame in a running window, so the window's result there can stand for them all. The calls must be as for
// aggregate_early, and nothing else above the join may read the rows that are summed. A correlated subquery with such
// an inequality has this shape too.
var runningTotals = Rule{
	Name:        "running_totals",
	Description: "Aggregate over all earlier rows with a window, and join only the nearest.",
	regroups:    true,
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		return logical.Transform(root, func(node logical.Node) logical.Node {
			if n, ok := node.(*logical.Aggregate); ok && !o.cancelled() {
				return o.totalEarlier(n)
			}
			return node
		})
	},
}

// joinBelow finds a join under at most one projection, or else gives nil. inline restates a value over the join.
func joinBelow(node logical.Node) (_ *logical.Join, inline func(*expr.Expr) *expr.Expr) {
	var computed map[expr.ColumnID]*expr.Expr
	if project, ok := node.(*logical.Project); ok && !slices.ContainsFunc(project.Exprs, (*expr.Expr).Volatile) {
		node, computed = project.Input, project.Definitions()
	}
	join, _ := node.(*logical.Join)
	return join, func(e *expr.Expr) *expr.Expr { return e.Substitute(computed) }
}

// eitherWay gives a left join as it is, an inner join also with its sides swapped, and nothing for any other.
func eitherWay(n *logical.Join) []logical.Join {
	switch {
	case n == nil || n.Kind != logical.Inner && n.Kind != logical.Left:
		return nil
	case n.Kind == logical.Left:
		return []logical.Join{*n}
	}
	swapped := *n
	swapped.Left, swapped.Right = n.Right, n.Left
	return []logical.Join{*n, swapped}
}

func (o *Optimizer) totalEarlier(n *logical.Aggregate) logical.Node {
	join, inline := joinBelow(n.Input)
	for _, way := range eitherWay(join) {
		calls, keys := mapExprs(n, inline).(*logical.Aggregate).Calls, mapSlice(expr.Refs(n.Keys), inline)
		levels := twoLevels{ids: o.plan.IDs, from: n.Origin}
		earlier, found := o.earlierRows(&way)
		if !found || !all(keys, logical.Given(way.Left).Covers) || !o.splitCalls(&levels, calls, &way) ||
			!o.makesManyPairs(way, earlier.others) {
			continue
		}
		grouped := build.Builder{IDs: o.plan.IDs, Origin: n.Origin}.Extend(o.joinTotals(&way, earlier, levels.parts))
		for i, key := range n.Keys {
			if !logical.Gives(way.Left, key.ID) {
				grouped.Define(key, keys[i])
			}
		}
		return levels.over(grouped.Finish(), n.Keys)
	}
	return n
}

// earlier is a join's condition, if it reads the right side only by keys and in one inequality.
type earlier struct {
	keys []expr.Column
	// nearest orders the right rows that match, by the inequality's operand.
	nearest build.Ordering
	// others has the terms apart from the inequality.
	others []*expr.Expr
}

func (o *Optimizer) earlierRows(n *logical.Join) (e earlier, found bool) {
	left, right := logical.Given(n.Left), logical.Given(n.Right)
	keys, _ := n.HashKeys()
	e.keys = build.AppendNew(nil, mapSlice(keys, func(key logical.HashKey) expr.Column { return key.Right })...)
	for _, term := range n.Condition.Conjuncts() {
		if term.Volatile() {
			return e, false
		}
		if _, _, plain := logical.ComparedColumns(term); !right.Touches(term) || plain && isKey(term, left, right) {
			e.others = append(e.others, term)
			continue
		}
		own := slices.IndexFunc(term.Args, right.Touches)
		if term.Op < expr.OpLt || term.Op > expr.OpGe || e.nearest.Value != nil || term.Args[own].Type.IsNested() ||
			left.Touches(term.Args[own]) || right.Touches(term.Args[1-own]) || !o.movable(term.Args[own]) {
			return e, false
		}
		isLess := (term.Op == expr.OpLt || term.Op == expr.OpLe) == (own == 0)
		e.nearest = build.Ordering{Value: term.Args[own], Descending: isLess}
	}
	return e, e.nearest.Value != nil
}

// splitCalls gives false if a call cannot be begun on the right side of a join, or left until after it.
func (o *Optimizer) splitCalls(levels *twoLevels, calls []expr.Aggregate, n *logical.Join) bool {
	left, right := logical.Given(n.Left), logical.Given(n.Right)
	for _, call := range calls {
		// An unmatched row has no partial result, so it must count for nothing.
		skipsPadding := n.Kind == logical.Inner ||
			slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return nullWith(arg, right) })
		switch read := operands(call); {
		case ignoresRepeats(call) && all(read, left.Covers) && !slices.ContainsFunc(read, (*expr.Expr).Volatile):
			levels.calls = append(levels.calls, call)
		case decomposable(call) && skipsPadding && all(read, right.Covers) && all(read, o.movable):
			levels.split(call)
		default:
			return false
		}
	}
	return true
}

// makesManyPairs reports whether a join on some terms is estimated to repeat the rows of both sides. With keys the bar
// is lower, since a few frequent ones make far more pairs than the estimate says.
func (o *Optimizer) makesManyPairs(n logical.Join, terms []*expr.Expr) bool {
	const leastWithKeys, leastWithout = 3.0, 24.0
	least := leastWithout
	n.Kind, n.Condition = logical.Inner, conjunction(terms)
	if keys, _ := n.HashKeys(); len(keys) > 0 {
		least = leastWithKeys
	}
	return o.Estimator.Of(&n).Rows >= least*max(o.Estimator.Of(n.Left).Rows, o.Estimator.Of(n.Right).Rows)
}

// joinTotals gives each left row with the results of some calls over its matches.
func (o *Optimizer) joinTotals(n *logical.Join, e earlier, parts []expr.Aggregate) logical.Node {
	b := build.Builder{IDs: o.plan.IDs, Origin: n.Origin}
	right := b.Extend(n.Right)
	join := b.AsOfJoin(n.Left, right, []build.Ordering{e.nearest}, n.Condition)
	compared := join.Order.Keys()[0].Column
	if len(parts) > 0 {
		join.Right = &logical.Window{
			Input: join.Right, PartitionBy: e.keys, Origin: n.Origin,
			OrderBy: []expr.SortKey{{Column: compared, Descending: !e.nearest.Descending}},
			Calls: mapSlice(parts, func(c expr.Aggregate) expr.WindowCall {
				return expr.WindowCall{Func: c.Func, Args: c.Args, Filter: c.Filter, Frame: build.DefaultFrame, Output: c.Output}
			}),
		}
	}
	if n.Kind == logical.Left {
		return join
	}
	return b.Filter(join, build.Not(build.IsNull(expr.Ref(compared))))
}
