package joinorder

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// size describes the join of a set of relations, in whatever order it is done.
type size struct {
	rows, width float64
	neighbours  set
	// keys has an entry for each class, which is zero if the set has no member of it.
	keys []keySize
}

// keySize says how many values a class takes in a set, out of how many.
type keySize struct {
	// distinct leaves out the values that lie outside of the ranges of the class's other members.
	distinct, universe float64
	dense              bool
}

// measure estimates the graph's relations and conditions.
func (g *graph) measure() {
	all := &estimate.Relation{Rows: 1e15}
	for _, r := range g.relations {
		r.estimate, r.work = g.Estimator.Of(r.node), g.Estimator.Work(r.node)
		r.stored = isStored(r.node)
		r.uses = make([]set, len(r.estimate.Columns))
		for _, column := range r.estimate.Columns {
			column.NoNulls = column.NoNulls && r.attached == nil
			all.Columns = append(all.Columns, column)
		}
	}
	for _, c := range g.classes {
		for _, members := range [][]member{c.members, c.attached} {
			for i := range members {
				m := &members[i]
				r := g.relations[m.relation]
				m.estimate, m.filterable = r.estimate.Column(m.column.ID), estimate.Filterable(r.node, m.column.ID)
				g.use(m.column.ID, c.relations)
				_, _, inTable := g.Estimator.TableColumn(m.column.ID)
				g.hasBlindKey = g.hasBlindKey || !inTable && m.estimate.Source.Rows == 0
			}
		}
	}
	for _, p := range g.predicates {
		p.selectivity = g.selectivity(all, p)
		for _, id := range p.term.Columns() {
			g.use(id, p.relations)
		}
	}
	for i, r := range g.relations {
		if r.attached == nil {
			g.findComposites(i)
			continue
		}
		keys, rest := r.attached.HashKeys()
		r.match, r.keys = g.Estimator.Match(all, r.estimate, keys, rest), len(keys)
		for _, id := range r.attached.Condition.Columns() {
			g.use(id, r.needs|only(i))
		}
	}
	g.passing = make([]float64, len(g.classes))
}

// isStored reports whether a node's rows already lie in an exchange.
func isStored(node logical.Node) bool {
	if finished, ok := node.(*logical.Finished); ok {
		return finished.Plain
	}
	_, shared := node.(*logical.SharedRef)
	return shared
}

func (g *graph) selectivity(all *estimate.Relation, p *predicate) float64 {
	if a, b, ok := logical.ComparedColumns(p.term); ok && !p.relations.single() {
		x, y := all.Column(a.ID), all.Column(b.ID)
		return estimate.MatchChance(&x, &y)
	}
	return max(estimate.Selectivity(all, []*expr.Expr{p.term}), 1e-15)
}

func (g *graph) use(id expr.ColumnID, until set) {
	r := g.relations[g.owner[id]]
	for i := range r.estimate.Columns {
		if r.estimate.Columns[i].ID == id {
			r.uses[i] |= until
		}
	}
}

// findComposites looks for earlier relations that share several keys with relation i.
func (g *graph) findComposites(i int) {
	r := g.relations[i]
	for j := range i {
		var keys estimate.Composite
		rows := [2]float64{r.estimate.Rows, g.relations[j].estimate.Rows}
		for _, c := range g.classes {
			if c.relations.has(only(i) | only(j)) {
				keys.Add(g.Estimator, [2]*estimate.Column{&c.memberIn(only(i)).estimate, &c.memberIn(only(j)).estimate}, rows)
			}
		}
		if keys.Keys > 1 {
			r.composites = append(r.composites, composite{only(j), keys.Factor()})
		}
	}
}

// memberIn is the class's first member among the given relations.
func (c *class) memberIn(s set) *member {
	for i := range c.members {
		if s.has(only(c.members[i].relation)) {
			return &c.members[i]
		}
	}
	return nil
}

func (g *graph) sizeOf(s set) *size {
	if known := g.sizes[s]; known != nil {
		return known
	}
	z := &size{rows: 1, keys: make([]keySize, len(g.classes))}
	for rest := s; rest != 0; rest &= rest - 1 {
		r := g.relations[rest.first()]
		z.neighbours |= r.neighbours &^ s
		z.rows = min(z.rows*r.factor(s), 1e300)
		for i, until := range r.uses {
			if column := &r.estimate.Columns[i]; !s.has(until) || g.needed.Has(column.ID) {
				z.width += column.Width
			}
		}
	}
	for i, c := range g.classes {
		z.rows *= g.joinClass(c, s, &z.keys[i])
	}
	for _, p := range g.predicates {
		if s.has(p.relations) && g.attachedAt(s) == nil {
			z.rows *= p.selectivity
		}
	}
	for _, c := range g.Estimator.Corrections() {
		left, hasLeft := g.owner[c.Left]
		right, hasRight := g.owner[c.Right]
		if hasLeft && hasRight && left != right && s.has(only(left)|only(right)) {
			z.rows *= c.Factor
		}
	}
	z.rows = min(max(z.rows, 1), 1e30)
	for i, c := range g.classes {
		z.keys[i].distinct = min(z.keys[i].distinct, g.surviving(c, s, z.rows))
	}
	g.sizes[s] = z
	return z
}

// surviving bounds the values of a class in a join of s that gives so many rows. A relation that has more loses some,
// and those that it keeps repeat each other's values, so even as many rows as values do not have them all.
func (g *graph) surviving(c *class, s set, rows float64) float64 {
	distinct := rows
	for i := range c.members {
		if m := &c.members[i]; s.has(only(m.relation)) {
			distinct = min(distinct, estimate.Surviving(m.estimate.Distinct, g.relations[m.relation].estimate.Rows, rows))
		}
	}
	return distinct
}

// factor is what the relation multiplies the size of a set by.
func (r *relation) factor(s set) float64 {
	if r.attached != nil && !s.single() {
		return r.match.Growth(r.attached.Kind)
	}
	factor := 1.0
	for _, c := range r.composites {
		if s.has(c.with) {
			factor = max(factor, c.factor)
		}
	}
	return r.estimate.Rows * factor
}

// joinClass gives the chance that the members of a class in s are all equal, and describes their values.
func (g *graph) joinClass(c *class, s set, key *keySize) (chance float64) {
	chance = 1
	members := c.members
	if g.attachedAt(s) != nil && !c.relations.has(s) {
		members = c.attached
	}
	var joined estimate.Column
	for i := range members {
		switch m := &members[i]; {
		case !s.has(only(m.relation)):
		case joined.ID == 0:
			joined = m.estimate
		default:
			chance *= estimate.MatchChance(&joined, &m.estimate)
			joined = joined.Equated(&m.estimate)
		}
	}
	if joined.ID == 0 {
		return 1
	}
	for i := range c.attached {
		m := &c.attached[i]
		if !s.single() && s.has(only(m.relation)) && g.relations[m.relation].attached.Kind == logical.Semi {
			joined.Distinct = min(joined.Distinct, m.estimate.Distinct)
		}
	}
	overlap := 0.0
	for _, others := range [2][]member{c.members, c.attached} {
		for i := range others {
			if m := &others[i]; !s.has(only(m.relation)) {
				overlap = max(overlap, joined.Overlap(&m.estimate))
			}
		}
	}
	*key = keySize{distinct: max(1, overlap*joined.Distinct), universe: joined.Universe(), dense: joined.Dense}
	return chance
}
