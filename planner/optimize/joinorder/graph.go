package joinorder

import (
	"math/bits"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// set is a set of a graph's relations.
type set uint64

const maxRelations = 64

func only(i int) set             { return 1 << i }
func (s set) has(other set) bool { return s&other == other }
func (s set) first() int         { return bits.TrailingZeros64(uint64(s)) }
func (s set) single() bool       { return s&(s-1) == 0 }

// graph is a region of a plan within which joins can be done in any order.
type graph struct {
	*orderer
	relations  []*relation
	classes    []*class
	predicates []*predicate
	// needed is the columns that are read above the region.
	needed logical.ColumnSet
	owner  map[expr.ColumnID]int
	// origin is that of the region's top, which its cross joins take.
	origin origin.ID
	// current is the order that the plan has now.
	current *tree
	sizes   map[set]*size
	// bounds are what a forced order demands of the region.
	bounds []bound
	// passing is the runtime filters in force while a tree is priced, by class.
	passing []float64
	undo    []passed
	// changingRelations differ in each round of a recursion.
	changingRelations set
	// hasBlindKey says that a key is computed, so its values may be far from even. No order may then count on
	// leaving so few rows that a scan skips pages.
	hasBlindKey bool
}

// relation is an input of the region.
type relation struct {
	node logical.Node
	// attached, if set, is the semi, anti, left, mark, single or as-of join whose right
	// side the relation is. Such a join works on each left row by itself, so it
	// commutes with the others once the relations that it needs are joined.
	attached *logical.Join
	needs    set

	estimate   *estimate.Relation
	work       estimate.Work
	stored     bool
	match      estimate.Match
	keys       int
	neighbours set
	composites []composite
	// uses has, for each column, the relations that must be joined before it can be dropped.
	uses []set
}

// composite corrects the estimate for two relations that share several keys.
type composite struct {
	with   set
	factor float64
}

// class is columns of different relations that inner joins make equal.
type class struct {
	members   []member
	relations set
	// equalities are the terms of the query that made the class.
	equalities []*expr.Expr
	// attached are the right keys of attached relations. They only pass runtime filters.
	attached []member
}

type member struct {
	relation   int
	column     expr.Column
	estimate   estimate.Column
	filterable bool
}

// predicate is any other condition. It is applied as soon as its relations are joined.
type predicate struct {
	term        *expr.Expr
	relations   set
	selectivity float64
	// sides, for an equality that can be a hash key, are the relations of its operands.
	sides [2]set
}

// inRegion reports whether a node's place among the joins is free.
func (o *orderer) inRegion(node logical.Node) bool {
	switch n := node.(type) {
	case *logical.Join:
		return n.Kind != logical.Full
	case *logical.Filter:
		return o.inRegion(n.Input) && o.Movable(n.Predicate)
	}
	return false
}

// extract takes a region apart. room is how many relations it may still add.
func (g *graph) extract(node logical.Node, room int, terms *[]*expr.Expr) *tree {
	if room < 2 || !g.inRegion(node) {
		return g.addRelation(node)
	}
	if filter, ok := node.(*logical.Filter); ok {
		*terms = append(*terms, filter.Predicate.Conjuncts()...)
		return g.extract(filter.Input, room, terms)
	}
	join := node.(*logical.Join)
	before := len(g.relations)
	left := g.extract(join.Left, room-1, terms)
	if join.Kind == logical.Inner {
		*terms = append(*terms, join.Condition.Conjuncts()...)
		return pair(left, g.extract(join.Right, room-(len(g.relations)-before), terms), false)
	}
	right := g.addRelation(join.Right)
	r := g.relations[right.set.first()]
	r.attached = join
	if join.Kind == logical.Mark {
		g.owner[join.Mark.ID] = right.set.first()
	}
	r.needs = g.relationsOf(join.Condition) &^ right.set
	// A join that can fail must see no row that it did not see before.
	if r.needs == 0 || join.Kind == logical.Single || join.Condition != nil && !g.Movable(join.Condition) {
		r.needs = left.set
	}
	return pair(left, right, join.BuildLeft)
}

func (g *graph) addRelation(node logical.Node) *tree {
	for _, column := range node.Columns() {
		g.owner[column.ID] = len(g.relations)
	}
	if g.changesEachRound(node) {
		g.changingRelations |= only(len(g.relations))
	}
	g.relations = append(g.relations, &relation{node: node})
	return &tree{set: only(len(g.relations) - 1)}
}

func (g *graph) relationsOf(e *expr.Expr) (s set) {
	e.Walk(func(node *expr.Expr) {
		if node.Op == expr.OpColumn {
			s |= only(g.owner[node.Column])
		}
	})
	return s
}

// classify sorts the region's conditions into classes and predicates.
func (g *graph) classify(terms []*expr.Expr) {
	for _, term := range terms {
		if a, b, ok := logical.ComparedColumns(term); ok && term.Op == expr.OpEq && g.equate(a, b) {
			c := g.classOf(a)
			c.equalities = append(c.equalities, term)
			continue
		}
		p := &predicate{term: term, relations: g.relationsOf(term)}
		if p.relations == 0 {
			p.relations = g.current.set
		}
		if term.Op == expr.OpEq || term.Op == expr.OpNotDistinct {
			p.sides = [2]set{g.relationsOf(term.Args[0]), g.relationsOf(term.Args[1])}
		}
		g.predicates = append(g.predicates, p)
	}
	g.classes = slices.DeleteFunc(g.classes, func(c *class) bool { return len(c.members) < 2 })
	for i, r := range g.relations {
		if r.attached == nil || r.attached.NullAware {
			continue
		}
		keys, _ := r.attached.HashKeys()
		for _, key := range keys {
			if !key.NullsMatch {
				c := g.classOf(key.Left)
				c.attached = append(c.attached, member{relation: i, column: key.Right})
			}
		}
	}
}

// equate merges two columns' classes, unless a relation would then have two members.
func (g *graph) equate(a, b expr.Column) bool {
	if g.relations[g.owner[a.ID]].attached != nil || g.relations[g.owner[b.ID]].attached != nil {
		return false
	}
	x, y := g.classOf(a), g.classOf(b)
	if x == y || x.relations&y.relations != 0 {
		return x == y && a.ID != b.ID
	}
	x.members, x.relations = append(x.members, y.members...), x.relations|y.relations
	x.equalities, y.members = append(x.equalities, y.equalities...), nil
	return true
}

func (g *graph) classOf(column expr.Column) *class {
	for _, c := range g.classes {
		if slices.ContainsFunc(c.members, func(m member) bool { return m.column.ID == column.ID }) {
			return c
		}
	}
	owner := g.owner[column.ID]
	c := &class{members: []member{{relation: owner, column: column}}, relations: only(owner)}
	g.classes = append(g.classes, c)
	return c
}

// connect notes which relations a condition joins directly.
func (g *graph) connect() {
	link := func(s set) {
		for rest := s; rest != 0; rest &= rest - 1 {
			g.relations[rest.first()].neighbours |= s &^ only(rest.first())
		}
	}
	for _, c := range g.classes {
		link(c.relations)
	}
	for _, p := range g.predicates {
		link(p.relations)
	}
	for i, r := range g.relations {
		for rest := r.needs; rest != 0; rest &= rest - 1 {
			link(only(i) | only(rest.first()))
		}
	}
}

// attachedAt is the relation of s if s is just one attached relation.
func (g *graph) attachedAt(s set) *relation {
	if s.single() && g.relations[s.first()].attached != nil {
		return g.relations[s.first()]
	}
	return nil
}

// joinable reports whether left and right may be joined in that order.
func (g *graph) joinable(left, right set) bool {
	r := g.attachedAt(right)
	return g.attachedAt(left) == nil && (r == nil || left.has(r.needs)) && g.allows(left|right)
}
