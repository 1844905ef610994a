package optimize

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// mostMergedTotals bounds the conditions that one pass tests for each row.
const mostMergedTotals = 32

// mergeTotals computes in one pass the totals of several subqueries that differ only in how they filter one table.
//
//	(SELECT sum(x) FROM t WHERE p),          Aggregate sum(part) FILTER (p), sum(part) FILTER (q)
//	(SELECT sum(x) FROM t WHERE q)     →       Aggregate sum(x) AS part by p, q
//	                                             Scan t where p OR q
//
// A filter below inner joins may as well be tested above them. So each subquery's rows are those of the merged
// input that meet its condition, and they make up whole groups. Conditions and arguments then also see the rows of
// the other subqueries, so none may be able to fail. The merged input has no more rows than the others had together.
var mergeTotals = Rule{
	Name:        "merge_totals",
	Description: "Compute totals of the same tables under different conditions in one pass.",
	regroups:    true,
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		var totals []*logical.Aggregate
		logical.Visit(root, func(node logical.Node) {
			if n, ok := node.(*logical.Aggregate); ok && o.isMergeable(n) {
				totals = append(totals, n)
			}
		})
		for len(totals) > 1 && !o.cancelled() {
			var alike []*logical.Aggregate
			var place int
			if alike, totals, place = o.alikeTotals(totals); place >= 0 {
				root = o.mergeAlike(root, alike, place)
			}
		}
		return root
	},
}

// isMergeable holds for totals of scans and inner joins. It leaves out those that a table's index or statistics serve.
func (o *Optimizer) isMergeable(n *logical.Aggregate) bool {
	isSplittable := func(call expr.Aggregate) bool { return decomposable(call) && all(operands(call), o.movable) }
	if len(n.Keys) > 0 || !all(n.Calls, isSplittable) || all(n.Calls, isExtremeOfColumn) {
		return false
	}
	inputs, terms := innerJoins(n.Input)
	return all(terms, o.movable) && all(inputs, func(input logical.Node) bool {
		scan, ok := input.(*logical.Scan)
		return ok && !catalog.TraitsOf(scan.Table).StoresRows() && all(scan.Filters, o.movable)
	}) && o.Estimator.Work(n).Total() > leastSharedWork
}

// unfiltered gives joins of scans with all that the scans read, and without their filters.
func unfiltered(joins logical.Node) logical.Node {
	return logical.Transform(joins, func(node logical.Node) logical.Node {
		n, ok := node.(*logical.Scan)
		if !ok {
			return node
		}
		scan := *n
		scan.Filters, scan.Output = nil, len(n.Read)
		return &scan
	})
}

// scanFilters lists the filters of each scan below a total, in the columns of its twin.
func scanFilters(n *logical.Aggregate, pairs twins) [][]*expr.Expr {
	scans, _ := innerJoins(n.Input)
	return mapSlice(scans, func(scan logical.Node) []*expr.Expr {
		return substituted(scan.(*logical.Scan).Filters, pairs)
	})
}

func hasTerm(terms []*expr.Expr, term *expr.Expr) bool {
	return slices.ContainsFunc(terms, func(other *expr.Expr) bool { return expr.Equal(term, other) })
}

// alikeTotals parts the totals that differ from the first at most in the filters of one scan from the others. The
// scan's place among the joined ones is -1 if there is no difference.
func (o *Optimizer) alikeTotals(totals []*logical.Aggregate) (alike, others []*logical.Aggregate, place int) {
	alike, place = totals[:1:1], -1
	own, joins := scanFilters(totals[0], nil), unfiltered(totals[0].Input)
	for _, other := range totals[1:] {
		pairs := twins{}
		if len(alike) == mostMergedTotals || pairs.merge(joins, unfiltered(other.Input), &o.plan.IDs.Origins) == nil {
			others = append(others, other)
			continue
		}
		var places []int
		for i, filters := range scanFilters(other, pairs) {
			if !slices.EqualFunc(own[i], filters, expr.Equal) {
				places = append(places, i)
			}
		}
		switch {
		case len(places) == 0:
			alike = append(alike, other)
		case len(places) == 1 && (place < 0 || place == places[0]) &&
			len(own[places[0]]) > 0 && len(scanFilters(other, pairs)[places[0]]) > 0:
			alike, place = append(alike, other), places[0]
		default:
			others = append(others, other)
		}
	}
	return alike, others, place
}

func (o *Optimizer) mergeAlike(root logical.Node, alike []*logical.Aggregate, place int) logical.Node {
	joins, origins := unfiltered(alike[0].Input), &o.plan.IDs.Origins
	filters, from := scanFilters(alike[0], nil), alike[0].Origin
	pairs, wanted := make([]twins, len(alike)), make([][]*expr.Expr, len(alike))
	for i, n := range alike {
		if pairs[i] = (twins{}); i > 0 {
			joins, from = pairs[i].merge(joins, unfiltered(n.Input), origins), origins.Merge(from, n.Origin)
		}
		wanted[i] = scanFilters(n, pairs[i])[place]
	}
	common := only(wanted[0], func(term *expr.Expr) bool {
		return all(wanted, func(terms []*expr.Expr) bool { return hasTerm(terms, term) })
	})

	levels := twoLevels{ids: o.plan.IDs, from: from, early: logical.Given(joins)}
	var conditions []*expr.Expr
	var keys []expr.Column
	uses := map[logical.Node]twins{}
	for i, n := range alike {
		condition := expr.And(only(wanted[i], func(term *expr.Expr) bool { return !hasTerm(common, term) })...)
		at := slices.IndexFunc(conditions, func(other *expr.Expr) bool { return expr.Equal(other, condition) })
		if at < 0 {
			at, conditions = len(conditions), append(conditions, condition.From(n.Origin))
			keys = append(keys, o.plan.IDs.Column(fmt.Sprintf("condition_%d", at+1), condition.Type))
		}
		uses[n] = twins{}
		restated := mapExprs(n, func(e *expr.Expr) *expr.Expr { return e.Substitute(pairs[i]) })
		for _, call := range restated.(*logical.Aggregate).Calls {
			output := o.plan.IDs.Column(call.Output.Name, call.Output.Type)
			uses[n][call.Output.ID], call.Output = expr.Ref(output), output
			call.Args, call.Filter = onlyValuesWhere(call), expr.Ref(keys[at])
			levels.split(call)
		}
	}

	if filters[place] = common; !slices.ContainsFunc(conditions, isTrue) {
		filters[place] = append(common, expr.Or(conditions...).From(conditions[0].Origin))
	}
	scans, _ := innerJoins(joins)
	for i, node := range scans {
		scan := *node.(*logical.Scan)
		scan.Filters = filters[i]
		joins = replace(joins, node, &scan)
	}
	// A CASE only selects the rows where its condition is true. It need not tell false from NULL.
	flags := mapSlice(conditions, func(condition *expr.Expr) *expr.Expr {
		args := []*expr.Expr{condition, boolean(true), boolean(false)}
		return &expr.Expr{Op: expr.OpCase, Type: condition.Type, Args: args, Origin: condition.Origin}
	})
	groups := &logical.Aggregate{Input: extend(joins, keys, flags), Keys: keys, Calls: levels.parts, Origin: from}
	return o.share(root, levels.over(groups, nil), uses)
}

// onlyValuesWhere gives arguments by which a call needs no FILTER: they are NULL where that would fail.
func onlyValuesWhere(call expr.Aggregate) []*expr.Expr {
	if call.Filter != nil && len(call.Args) == 0 {
		return []*expr.Expr{onlyWhere(call.Filter, boolean(true))}
	}
	return mapSlice(call.Args, func(arg *expr.Expr) *expr.Expr { return onlyWhere(call.Filter, arg) })
}
