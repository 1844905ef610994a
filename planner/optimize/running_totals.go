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
				return o.totalEarlier(root, n)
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

func (o *Optimizer) totalEarlier(root logical.Node, n *logical.Aggregate) logical.Node {
	join, inline := joinBelow(n.Input)
	for _, way := range eitherWay(join) {
		calls, keys := mapExprs(n, inline).(*logical.Aggregate).Calls, mapSlice(expr.Refs(n.Keys), inline)
		levels := twoLevels{ids: o.plan.IDs, from: n.Origin}
		earlier, found := o.earlierRows(&way)
		if !found || earlier.bounds > 1 || !all(keys, logical.Given(way.Left).Covers) ||
			!o.repaysSorting(way, earlier) || !o.splitCalls(&levels, calls, &way, isOneRowEach(root, way.Left, keys)) {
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

// earlier is a join's condition, if it reads the right side only by keys, and as one operand of inequalities.
type earlier struct {
	keys []expr.Column
	// nearest orders the right rows that match, by that operand. Its direction is that of the last inequality.
	nearest build.Ordering
	// bounds counts the inequalities, and others has the remaining terms.
	bounds int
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
		if term.Op < expr.OpLt || term.Op > expr.OpGe || term.Args[own].Type.IsNested() ||
			left.Touches(term.Args[own]) || right.Touches(term.Args[1-own]) || !o.movable(term.Args[own]) ||
			e.bounds > 0 && !expr.Equal(term.Args[own], e.nearest.Value) {
			return e, false
		}
		isLess := (term.Op == expr.OpLt || term.Op == expr.OpLe) == (own == 0)
		e.nearest, e.bounds = build.Ordering{Value: term.Args[own], Descending: isLess}, e.bounds+1
	}
	return e, e.bounds > 0
}

// isOneRowEach reports whether no two rows of a node have the same keys. It sees through a read of a shared subplan,
// as the outer values of a correlated subquery are.
func isOneRowEach(root, node logical.Node, keys []*expr.Expr) bool {
	var columns, sources logical.ColumnSet
	columns = columns.WithReads(only(keys, func(key *expr.Expr) bool { return key.Op == expr.OpColumn })...)
	ref, isShared := node.(*logical.SharedRef)
	if !isShared {
		return uniqueOn(node, columns)
	}
	for i, column := range ref.Output {
		if columns.Has(column.ID) {
			sources = sources.With(ref.Sources[i])
		}
	}
	isUnique := false
	logical.Visit(root, func(n logical.Node) {
		if with, ok := n.(*logical.With); ok && with.ID == ref.ID {
			isUnique = uniqueOn(with.Definition, sources)
		}
	})
	return isUnique
}

// splitCalls gives false if a call cannot be begun on the right side of a join, or left until after it.
func (o *Optimizer) splitCalls(levels *twoLevels, calls []expr.Aggregate, n *logical.Join, oneRowEach bool) bool {
	left, right := logical.Given(n.Left), logical.Given(n.Right)
	for _, call := range calls {
		// An unmatched row has no partial result, so it must count for nothing.
		skipsPadding := n.Kind == logical.Inner ||
			slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return nullWith(arg, right) })
		switch read := operands(call); {
		case ignoresRepeats(call) && all(read, left.Covers) && !slices.ContainsFunc(read, (*expr.Expr).Volatile):
			levels.calls = append(levels.calls, call)
		case !skipsPadding || !all(read, right.Covers) || !all(read, o.movable):
			return false
		case decomposable(call):
			levels.split(call)
		case call.Traits().Compensated && !call.Distinct && oneRowEach: // A group's one part is the result, rounded once.
			call.Func, call.Args, call.Filter = "min", []*expr.Expr{levels.part(call)}, nil
			levels.calls = append(levels.calls, call)
		default:
			return false
		}
	}
	return true
}

// fewRepeats is how often a join may repeat the rows of both sides before it is taken to be quadratic.
const fewRepeats = 3

// repeats estimates the pairs of a join on some terms, for each row of its larger side.
func (o *Optimizer) repeats(n logical.Join, terms []*expr.Expr) float64 {
	n.Kind, n.Condition = logical.Inner, conjunction(terms)
	return o.Estimator.Of(&n).Rows / max(1, o.Estimator.Of(n.Left).Rows, o.Estimator.Of(n.Right).Rows)
}

// repaysSorting reports whether a join's pairs would cost more than to sort its right side and search it. Sorting a row
// takes as long as dozens of pairs. With keys and sides of like size the bar is far lower, since a few frequent keys
// make many more pairs than the estimate says.
func (o *Optimizer) repaysSorting(n logical.Join, e earlier) bool {
	const likeSize, repeatsPerSort, repeatsPerSearch = 16, 64, 24
	left, right, repeats := o.Estimator.Of(n.Left).Rows, o.Estimator.Of(n.Right).Rows, o.repeats(n, e.others)
	switch {
	case right > likeSize*left:
		return repeats >= repeatsPerSort
	case left > likeSize*right || len(e.keys) == 0:
		return repeats >= repeatsPerSearch
	}
	return repeats >= fewRepeats
}

// joinTotals gives each left row with the results of some calls over its matches.
func (o *Optimizer) joinTotals(n *logical.Join, e earlier, parts []expr.Aggregate) logical.Node {
	b := build.Builder{IDs: o.plan.IDs, Origin: n.Origin}
	join := b.AsOfJoin(n.Left, b.Extend(n.Right), []build.Ordering{e.nearest}, n.Condition)
	compared := join.Order.Keys()[0].Column
	running := func(input logical.Node, calls []expr.Aggregate) logical.Node {
		if len(calls) == 0 {
			return input
		}
		return &logical.Window{
			Input: input, PartitionBy: e.keys, Origin: n.Origin,
			OrderBy: []expr.SortKey{{Column: compared, Descending: !e.nearest.Descending}},
			Calls: mapSlice(calls, func(c expr.Aggregate) expr.WindowCall {
				return expr.WindowCall{Func: c.Func, Args: c.Args, Filter: c.Filter, Frame: build.DefaultFrame, Output: c.Output}
			}),
		}
	}
	// Where peers are many, as the sales of one day are, grouping them first leaves few rows to sort.
	levels := twoLevels{ids: o.plan.IDs, from: n.Origin}
	for _, part := range parts {
		levels.split(part)
	}
	keys := build.AppendNew(slices.Clone(e.keys), compared)
	peers := &logical.Aggregate{Input: join.Right, Keys: keys, Calls: levels.parts, Origin: n.Origin}
	if !all(parts, decomposable) || leastReduction*o.Estimator.Of(peers).Rows > o.Estimator.Of(n.Right).Rows {
		join.Right = running(join.Right, parts)
	} else if join.Right = running(peers, levels.calls); len(levels.columns) > 0 {
		join.Right = extend(join.Right, levels.columns, levels.exprs)
	}
	if n.Kind == logical.Left {
		return join
	}
	return b.Filter(join, build.Not(build.IsNull(expr.Ref(compared))))
}
