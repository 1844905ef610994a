package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// pushFilters is predicate pushdown: it moves each term of a condition as far down as it can go.
//
//	Filter a.k = b.k AND a.x > 1          Join on a.k = b.k
//	  Join cross                    →       Scan a where x > 1
//	    Scan a                              Scan b
//	    Scan b
//
// A term may pass a node if the rows that it drops below are just those that would have made the
// rows that it drops above:
//
//   - a sort, a union or a projection: always, with the term restated over the input;
//   - a grouping or a window: if it reads only the keys, and so drops whole groups;
//   - an unnest: if it reads no element;
//   - an inner join: into the side whose columns it reads;
//   - any other join but a full one: from above into the left side, and from ON into the right side;
//   - a limit: never.
//
// Below a join, a term meets rows that the join would have dropped. So a term that can fail, or is
// volatile, goes there only where every row would have reached it anyway. See movable.
var pushFilters = Rule{
	Name:        "push_filters",
	Description: "Move each condition down to the scan or the join where it can first be tested.",
	apply:       func(o *Optimizer, root logical.Node) logical.Node { return o.push(root, nil) },
}

// push gives the rows of node for which terms, tested in order, are true. A term
// that can fail never comes to see a row that it would not have seen.
func (o *Optimizer) push(node logical.Node, terms []*expr.Expr) logical.Node {
	if o.cancelled() {
		return logical.Filtered(node, terms)
	}
	switch n := node.(type) {
	case *logical.Filter:
		own := slices.DeleteFunc(slices.Clone(n.Predicate.Conjuncts()), isTrue)
		pushed := o.push(n.Input, append(own, terms...))
		same, ok := pushed.(*logical.Filter)
		if ok && same.Input == n.Input && slices.Equal(same.Predicate.Conjuncts(), n.Predicate.Conjuncts()) {
			return node
		}
		return pushed
	case *logical.Join:
		return o.pushIntoJoin(n, terms)
	case *logical.Scan:
		return o.pushIntoScan(n, terms)
	case *logical.Project:
		if len(terms) > 0 {
			return o.pushThroughProject(n, terms)
		}
	case *logical.Union:
		return o.pushThroughUnion(n, terms)
	case *logical.Unnest:
		return o.pushThroughUnnest(n, terms)
	case *logical.Sort:
		return o.pushBelow(n, terms, func(*expr.Expr) bool { return true })
	case *logical.Aggregate:
		return o.pushBelow(n, terms, groupwise(n.Keys))
	case *logical.Window:
		return o.pushBelow(n, terms, groupwise(n.PartitionBy))
	case *logical.With:
		return withChildren(n, o.push(n.Definition, nil), o.push(n.Body, terms))
	}
	node = logical.MapChildren(node, func(child logical.Node) logical.Node { return o.push(child, nil) })
	return logical.Filtered(node, terms)
}

// withChildren is node over the given children, copied only if they are new.
func withChildren(node logical.Node, children ...logical.Node) logical.Node {
	if slices.Equal(node.Children(), children) {
		return node
	}
	return node.WithChildren(children)
}

// groupwise accepts the terms that keep or drop a group as a whole.
func groupwise(keys []expr.Column) func(*expr.Expr) bool {
	columns := logical.SetOf(keys)
	return func(term *expr.Expr) bool { return len(keys) > 0 && columns.Covers(term) && !term.Volatile() }
}

// divide splits terms into those that go down and those that stay. One that can
// fail does not overtake one that stays.
func (o *Optimizer) divide(terms []*expr.Expr, fits func(*expr.Expr) bool) (down, stay []*expr.Expr) {
	for _, term := range terms {
		if fits(term) && (len(stay) == 0 || o.movable(term)) {
			down = append(down, term)
		} else {
			stay = append(stay, term)
		}
	}
	return down, stay
}

func (o *Optimizer) pushBelow(node logical.Node, terms []*expr.Expr, fits func(*expr.Expr) bool) logical.Node {
	down, stay := o.divide(terms, fits)
	return logical.Filtered(withChildren(node, o.push(node.Children()[0], down)), stay)
}

func (o *Optimizer) pushIntoScan(n *logical.Scan, terms []*expr.Expr) logical.Node {
	down, stay := o.divide(terms, func(term *expr.Expr) bool { return len(term.Columns()) > 0 && !term.Volatile() })
	return logical.Filtered(withFilters(n, down), stay)
}

// withFilters is a scan that also applies terms, after its own filters.
func withFilters(n *logical.Scan, terms []*expr.Expr) *logical.Scan {
	if len(terms) == 0 {
		return n
	}
	scan := *n
	if scan.Filters = newTermSet(slices.Concat(n.Filters, terms)...).list; len(scan.Filters) == len(n.Filters) {
		return n
	}
	return &scan
}

// substituted gives terms over other columns, simplified again.
func substituted(terms []*expr.Expr, with map[expr.ColumnID]*expr.Expr) (result []*expr.Expr) {
	for _, term := range terms {
		if changed := term.Substitute(with); changed != term {
			term = fold(changed)
		}
		if !isTrue(term) {
			result = append(result, term.Conjuncts()...)
		}
	}
	return result
}

// growthLimit gives a test of whether a term may be rewritten over one projection's input. Nested projections can
// double a term at each level, and each step of a chain of CTEs would rewrite the terms of all later steps.
// So a term may grow only by a little, and those that grow may have only so many nodes in all.
func growthLimit(nodes int) func(term, inlined *expr.Expr) bool {
	const mostGain = 200
	return func(term, inlined *expr.Expr) bool {
		before, after := nodesIn(term), nodesIn(inlined)
		if after <= before {
			return true
		}
		if after > min(before+mostGain, nodes) {
			return false
		}
		nodes -= after
		return true
	}
}

func (o *Optimizer) pushThroughProject(n *logical.Project, terms []*expr.Expr) logical.Node {
	const mostNodes = 1000
	defined, fits := n.Definitions(), growthLimit(mostNodes)
	down, stay := o.divide(terms, func(term *expr.Expr) bool {
		inlined := term.Substitute(defined)
		return !inlined.Volatile() && fits(term, inlined)
	})
	return logical.Filtered(withChildren(n, o.push(n.Input, substituted(down, defined))), stay)
}

func nodesIn(e *expr.Expr) (count int) {
	e.Walk(func(*expr.Expr) { count++ })
	return count
}

func (o *Optimizer) pushThroughUnion(n *logical.Union, terms []*expr.Expr) logical.Node {
	inputs := make([]logical.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = o.push(input, substituted(terms, renamings(input, n.Sources[i], n.Output)))
	}
	return withChildren(n, inputs...)
}

func (o *Optimizer) pushIntoJoin(n *logical.Join, terms []*expr.Expr) logical.Node {
	left, right := logical.Given(n.Left), logical.Given(n.Right)
	var toLeft, toRight, on, stay []*expr.Expr
	if n.Kind == logical.Inner {
		for _, term := range slices.Concat(n.Condition.Conjuncts(), terms) {
			switch movable := o.movable(term); {
			case isTrue(term):
			case movable && left.Covers(term):
				toLeft = append(toLeft, term)
			case movable && right.Covers(term):
				toRight = append(toRight, term)
			case movable:
				on = append(on, term)
			default:
				stay = append(stay, term)
			}
		}
		toLeft, toRight, on, stay = keepKeys(n, toLeft, toRight, on, stay)
	} else {
		keepsLeft := n.Kind.KeepsLeftRows()
		toLeft, stay = o.divide(terms, func(term *expr.Expr) bool {
			return n.Kind != logical.Full && left.Covers(term) && (o.movable(term) || keepsLeft && !term.Volatile())
		})
		for _, term := range n.Condition.Conjuncts() {
			switch movable := n.Kind != logical.Full && !n.NullAware && o.movable(term); {
			case movable && isTrue(term):
			case movable && right.Covers(term):
				toRight = append(toRight, term)
			case movable && n.Kind == logical.Semi && left.Covers(term):
				toLeft = append(toLeft, term)
			default:
				on = append(on, term)
			}
		}
	}
	join := *n
	join.Left, join.Right = o.push(n.Left, toLeft), o.push(n.Right, toRight)
	if !slices.Equal(on, n.Condition.Conjuncts()) {
		join.Condition = conjunction(on)
	}
	if join == *n {
		return logical.Filtered(n, stay)
	}
	return logical.Filtered(&join, stay)
}

// keepKeys moves an equality down although it can fail, if nothing else connects the two inputs.
// The only other way to run that join is a cross product.
func keepKeys(n *logical.Join, toLeft, toRight, on, stay []*expr.Expr) (_, _, _, rest []*expr.Expr) {
	if len(stay) == 0 {
		return toLeft, toRight, on, nil
	}
	left, right := logical.Given(n.Left), logical.Given(n.Right)
	for _, term := range stay {
		switch {
		case (isKey(term, left, right) || isListKey(term, left, right)) && !hasKey(on, left, right):
			on = append(on, term)
		case left.Covers(term) && connectsCrossJoin(n.Left, term, toLeft):
			toLeft = append(toLeft, term)
		case right.Covers(term) && connectsCrossJoin(n.Right, term, toRight):
			toRight = append(toRight, term)
		default:
			rest = append(rest, term)
		}
	}
	return toLeft, toRight, on, rest
}

// isKey reports whether a term equates a value of one side of a join with a value of the other.
func isKey(term *expr.Expr, left, right logical.ColumnSet) bool {
	if term.Op != expr.OpEq && term.Op != expr.OpNotDistinct || term.Volatile() {
		return false
	}
	within := func(e *expr.Expr, side logical.ColumnSet) bool { return side.Covers(e) && side.Touches(e) }
	a, b := term.Args[0], term.Args[1]
	return within(a, left) && within(b, right) || within(b, left) && within(a, right)
}

func hasKey(terms []*expr.Expr, left, right logical.ColumnSet) bool {
	return slices.ContainsFunc(terms, func(term *expr.Expr) bool { return isKey(term, left, right) })
}

// connectsCrossJoin reports whether a term would be the only key of a join below node.
func connectsCrossJoin(node logical.Node, term *expr.Expr, others []*expr.Expr) bool {
	join, ok := node.(*logical.Join)
	if !ok || join.Kind == logical.Full {
		return false
	}
	left, right := logical.Given(join.Left), logical.Given(join.Right)
	switch {
	case left.Covers(term):
		return connectsCrossJoin(join.Left, term, others)
	case join.Kind != logical.Inner:
		return false
	case right.Covers(term):
		return connectsCrossJoin(join.Right, term, others)
	}
	return isKey(term, left, right) && !hasKey(slices.Concat(join.Condition.Conjuncts(), others), left, right)
}
