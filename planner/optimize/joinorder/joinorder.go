// Package joinorder chooses the order of joins, and the side that each builds its hash table from.
// It serves the first plan and every re-plan. It is not offered to other programs.
//
// # Terms
//
// A region is a connected part of a plan that holds only joins, other than full joins, and movable
// filters. The inputs of a region are its relations. A class is a set of columns that inner joins
// make equal: a.k = b.k and b.k = c.k give the class {a.k, b.k, c.k}. Any other condition is a
// predicate. A relation is attached if it is the right side of a semi, anti, left, mark, single or as-of join.
//
// # Why any order that is tried is right
//
// Inner joins are commutative and associative, so their result is the cross product of the relations
// under all the conditions. A predicate is tested at the lowest join that has its columns. Each join
// compares one column of each class that both sides have, which by transitivity makes the whole class
// equal, and lets a join a with c although no condition names both.
//
// The join of an attached relation decides about each left row by that row alone, so it commutes
// with the other joins, once the relations that its condition reads are joined. It is never
// reassociated: the attached relation always stays the whole right side. If the join can fail, it
// waits for all that was below it in the query, so that it sees no new row.
//
// # The search
//
// Up to 12 relations are searched by dynamic programming over subsets (DPsub): the best tree for a
// set is the cheapest join of the best trees for two parts of it. Parts that no condition connects
// are joined only when neither connects to anything else. A larger region is first shrunk by greedy
// operator ordering (GOO; Fegaras, 1998), which joins the two parts with the smallest result until
// 12 are left. It is shrunk further while those could be joined in too many ways.
// A region has at most 64 relations; the joins below those are ordered as a region of their own.
//
// # The cost
//
// Cost is nanoseconds of one core, for scanning, building, probing and copying. A build side runs
// before its probe side, and its keys become a runtime filter on the scans there. Filters that keep
// very few rows spare a scan most of its pages, which favours reading the largest table last. So the
// cost of a subtree depends on the joins above it, and each candidate is priced as a whole tree. For
// the same reason the search is a heuristic: a part that is not the cheapest alone may be so under a
// filter.
//
// A re-plan prices the present order too, and keeps it unless another is clearly cheaper.
package joinorder

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// Options says what an order is chosen by.
type Options struct {
	Estimator *estimate.Estimator
	// Movable reports whether a condition may see rows that it did not see before.
	Movable func(*expr.Expr) bool
	// RuntimeFilters says that a build side's keys will filter the scans after it.
	RuntimeFilters bool
	// TableBytes, if positive, is the most that one hash table can take unshuffled.
	TableBytes float64
	// LeastShare and LeastSaving, if set, keep the present order unless another
	// saves that share of the cost that an order can change, and that many nanoseconds.
	LeastShare, LeastSaving float64
	// Forced, if set, is an order that the joins must keep to.
	Forced Forced
	// Other, if set, is given further orders of each region that are worth a trial.
	Other func(order logical.Node)
	// Effort, if set, has the nanoseconds that the search is reckoned to take added to it.
	Effort *float64
	// Cancelled reports whether the query has been given up. The joins then stay as they are.
	Cancelled func() bool
}

// Change is a group of joins that Reorder has changed.
type Change struct {
	Before, After logical.Node
	// Inputs are what the joins join.
	Inputs []logical.Node
	// OnlySides says that the same joins are done, with other build sides.
	OnlySides bool
	// CostBefore and CostAfter are in nanoseconds of one core.
	CostBefore, CostAfter float64
}

type orderer struct {
	Options
	changes []Change
	scratch tree
	// changing has the ids of the shared subplans that differ in each round of the recursion being ordered.
	changing []int
}

// Reorder orders all the joins of a plan, of which the given columns are read.
func Reorder(root logical.Node, needed logical.ColumnSet, options Options) (logical.Node, []Change) {
	o := &orderer{Options: options}
	return o.reorder(root, needed), o.changes
}

func (o *orderer) reorder(node logical.Node, needed logical.ColumnSet) logical.Node {
	if o.Cancelled() {
		return node
	}
	if o.inRegion(node) {
		return o.reorderRegion(node, needed)
	}
	below := logical.NeededBelow(node, needed)
	if loop, ok := node.(*logical.Recursive); ok {
		return o.reorderRecursive(loop, below)
	}
	node = logical.MapChildren(node, func(child logical.Node) logical.Node { return o.reorder(child, below) })
	if join, ok := node.(*logical.Join); ok {
		return o.chooseSide(join, below)
	}
	return node
}

func (o *orderer) reorderRegion(root logical.Node, needed logical.ColumnSet) logical.Node {
	g := &graph{orderer: o, needed: needed, owner: map[expr.ColumnID]int{}, sizes: map[set]*size{}}
	g.origin = logical.OriginOf(root)
	var terms []*expr.Expr
	g.current = g.extract(root, maxRelations, &terms)
	below := needed.WithReads(terms...)
	for _, r := range g.relations {
		if r.attached != nil {
			below = logical.NeededBelow(r.attached, below)
		}
	}
	inputs := make([]logical.Node, len(g.relations))
	reordered := map[logical.Node]logical.Node{}
	for i, r := range g.relations {
		inputs[i] = o.reorder(r.node, below)
		reordered[r.node], r.node = inputs[i], inputs[i]
	}
	var replaceInputs func(logical.Node) logical.Node
	replaceInputs = func(node logical.Node) logical.Node {
		if input, found := reordered[node]; found {
			return input
		}
		return logical.MapChildren(node, replaceInputs)
	}
	if root = replaceInputs(root); o.Cancelled() {
		return root
	}

	g.classify(terms)
	g.connect()
	g.measure()
	g.bind()
	g.spend(pairEffort * float64(len(g.relations)*len(g.relations)) / 4)
	before := g.priceAll(g.current)
	fixed, pairs := g.fixedCost(), exhaustivePairs
	if o.LeastShare > 0 {
		if !o.clearGain(before, fixed, fixed) {
			return root
		}
		pairs = int(min(max(searchShare*before/pairEffort, fewestPairs), exhaustivePairs))
	}
	best := g.search(pairs)
	if best == nil || o.LeastShare > 0 && !o.clearGain(before, best.cost, fixed) {
		return root
	}
	if o.Other != nil {
		for _, order := range g.others() {
			o.Other(order)
		}
	}
	after := g.assemble(best)
	o.changes = append(o.changes, Change{
		Before: root, After: after, Inputs: inputs,
		OnlySides:  slices.Equal(joinedSets(g.current), joinedSets(best)),
		CostBefore: before, CostAfter: best.cost,
	})
	return after
}

// clearGain reports whether a new order saves enough to replace the present one. The saving is set
// against the cost that an order can change, plus a quarter of the cost that all orders pay: beside
// scans that take far longer, even a sure gain is not worth a change.
func (o *orderer) clearGain(before, after, fixed float64) bool {
	const fixedWeight = 0.25
	return before-after > max(o.LeastShare*(before-(1-fixedWeight)*fixed), o.LeastSaving)
}

// fixedCost is what the inputs cost in any order.
func (g *graph) fixedCost() (cost float64) {
	for _, r := range g.relations {
		cost += r.work.Fixed
	}
	return cost
}

// chooseSide builds the smaller side of a join that cannot move.
func (o *orderer) chooseSide(join *logical.Join, needed logical.ColumnSet) logical.Node {
	cost := func(build, probe logical.Node) float64 {
		b, p := o.Estimator.Of(build), o.Estimator.Of(probe)
		total := estimate.BuildCost(b.Rows, false) + estimate.ProbeCost(p.Rows, b.Rows, false)
		total += estimate.LoadCost(b.Rows, b.Width(needed))
		if !isStored(build) {
			total += estimate.CopyCost(b.Rows, b.Width(needed))
		}
		return total
	}
	now, flipped := cost(join.Right, join.Left), cost(join.Left, join.Right)
	if join.BuildLeft {
		now, flipped = flipped, now
	}
	if !o.clearGain(now, flipped, 0) {
		return join
	}
	after := *join
	after.BuildLeft = !join.BuildLeft
	o.changes = append(o.changes, Change{
		Before: join, After: &after, Inputs: join.Children(), OnlySides: true, CostBefore: now, CostAfter: flipped,
	})
	return &after
}

func canBuildLeft(join *logical.Join) bool {
	return join.Kind != logical.Single && join.Kind != logical.AsOf && !join.NullAware
}

// joinedSets lists the relations under each join of a tree, in a fixed order.
func joinedSets(t *tree) []set {
	if t.left == nil {
		return nil
	}
	sets := slices.Concat(joinedSets(t.left), joinedSets(t.right), []set{t.set})
	slices.Sort(sets)
	return sets
}

// assemble turns a tree back into a plan.
func (g *graph) assemble(t *tree) logical.Node {
	var terms []*expr.Expr
	for _, p := range g.predicates {
		if g.appliesAt(p, t) {
			terms = append(terms, p.term)
		}
	}
	if t.left == nil {
		return logical.Filtered(g.relations[t.set.first()].node, terms)
	}
	left, right := g.assemble(t.left), g.assemble(t.right)
	if r := g.attachedAt(t.right.set); r != nil {
		join := *r.attached
		join.Left, join.Right, join.BuildLeft = left, right, t.buildLeft
		return logical.Filtered(&join, terms)
	}
	var keys []*expr.Expr
	for _, i := range t.keys {
		a, b := g.representative(g.classes[i], t.left.set), g.representative(g.classes[i], t.right.set)
		keys = append(keys, expr.Test(expr.OpEq, expr.Ref(a), expr.Ref(b)).From(g.originOfKey(g.classes[i], t)))
	}
	join := &logical.Join{Kind: logical.Inner, Left: left, Right: right, Origin: g.origin}
	if terms = append(keys, terms...); len(terms) > 0 {
		join.Condition, join.Origin = expr.And(terms...), terms[0].Origin
	}
	return join
}

// originOfKey finds the equality that the query wrote between the two sides of a join. If the key
// only follows from others, it gives one that names the right side.
func (g *graph) originOfKey(c *class, t *tree) (id origin.ID) {
	for _, term := range c.equalities {
		switch joined := g.relationsOf(term); {
		case joined&t.right.set == 0:
		case joined&t.left.set != 0:
			return term.Origin
		case !t.right.set.has(joined):
			id = term.Origin
		}
	}
	return id
}

// representative picks a class's column in s. It prefers one that is read above the region anyway.
func (g *graph) representative(c *class, s set) expr.Column {
	for _, m := range c.members {
		if s.has(only(m.relation)) && g.needed.Has(m.column.ID) {
			return m.column
		}
	}
	return c.memberIn(s).column
}

// appliesAt reports whether t is the lowest place where a predicate can be applied.
// An attached relation's columns have their final values only once it is joined.
func (g *graph) appliesAt(p *predicate, t *tree) bool {
	covers := func(t *tree) bool { return t != nil && t.set.has(p.relations) && g.attachedAt(t.set) == nil }
	return covers(t) && !covers(t.left) && !covers(t.right)
}
