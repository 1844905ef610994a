package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// unnestKeys gives a key to a join that looks for a value in a list.
//
//	Join on t.id = ANY (p.tags)         Join on t.id = element
//	  Scan t                       →      Scan t
//	  Scan p                              Unnest list_distinct(p.tags) AS element
//	                                        Scan p
//
// A value equals at most one of a list's distinct elements, so each pair is made once. Where the join keeps or marks
// the rows that have the lists, those must not be repeated. Then the distinct lists are joined to the other side in
// this way, and each row finds its pairs by its whole list.
var unnestKeys = Rule{
	Name:        "unnest_keys",
	Description: "Join on the elements of a list, where a join has no other key.",
	apply: byEstimates(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Join)
		if !ok || n.Kind == logical.Full || n.Kind == logical.AsOf || n.NullAware ||
			!slices.ContainsFunc(n.Condition.Conjuncts(), findsElement) {
			return node
		}
		return o.joinElements(n)
	}),
}

func findsElement(term *expr.Expr) bool {
	return term.Op == expr.OpCall && term.Func.Nested == function.FindsElement &&
		term.Args[0].Type.Kind == types.KindList && !term.Args[1].Type.IsNested() && !term.Volatile()
}

// isListKey reports whether a term looks for a value of one side of a join in a list of the other.
func isListKey(term *expr.Expr, left, right logical.ColumnSet) bool {
	return findsElement(term) && isKey(&expr.Expr{Op: expr.OpEq, Args: term.Args}, left, right)
}

func (o *Optimizer) joinElements(n *logical.Join) logical.Node {
	const leastValues = 8 // Fewer are quicker to look for in each list.
	left, right, terms := logical.Given(n.Left), logical.Given(n.Right), n.Condition.Conjuncts()
	at := slices.IndexFunc(terms, func(term *expr.Expr) bool { return isListKey(term, left, right) })
	if at < 0 || hasKey(terms, left, right) {
		return n
	}
	term, join, b := terms[at], *n, build.Builder{IDs: o.plan.IDs, Origin: n.Origin}
	list, value := term.Args[0], term.Args[1]
	lists, values, isOnRight := &join.Left, &join.Right, right.Touches(list)
	if isOnRight {
		lists, values = values, lists
	}
	if o.Estimator.Of(*values).Rows < leastValues {
		return n
	}
	// A row that fails a test of its own side has no pairs, and that test may be there to keep its list from failing.
	isGuard := func(term *expr.Expr) bool { return logical.Given(*lists).Covers(term) && !term.Volatile() }
	if guards := only(terms, isGuard); len(guards) > 0 {
		list = build.OnlyIf(conjunction(guards), list)
	}
	element := o.plan.IDs.Column("element", value.Type)
	unnest := func(input logical.Node, list *expr.Expr) logical.Node {
		elements := []*expr.Expr{expr.Call(function.DistinctElements(list.Type), list)}
		return b.Unnest(input, expr.Sequence{Kind: expr.SequenceLists, Args: elements, Output: []expr.Column{element}})
	}
	terms = slices.Clone(terms)
	terms[at] = expr.Test(expr.OpEq, value, expr.Ref(element)).From(term.Origin)
	if n.Kind == logical.Inner || isOnRight {
		*lists, join.Condition = unnest(*lists, list), conjunction(terms)
		return &join
	}
	extended := b.Extend(n.Left)
	whole := extended.Column(list, "")
	definition := extended.Finish()
	rows := b.Shared("rows with lists", definition, definition.Columns())
	distinct := b.Read(rows, b.Fresh([]expr.Column{whole}))
	distinct.Sources = []expr.ColumnID{whole.ID}
	copied := expr.Ref(distinct.Output[0])
	join.Left = b.Read(rows, definition.Columns())
	join.Right = b.Join(logical.Inner, unnest(b.Distinct(distinct, distinct.Output), copied), n.Right, terms[at])
	terms[at] = expr.Test(expr.OpNotDistinct, expr.Ref(whole), copied).From(term.Origin)
	join.Condition = conjunction(terms)
	return rows.Around(&join)
}
