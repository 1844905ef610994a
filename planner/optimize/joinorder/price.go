package joinorder

import (
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// tree is one order of joins. A leaf has no children.
type tree struct {
	set         set
	left, right *tree
	// buildLeft is set only where right is an attached relation.
	buildLeft bool
	size      *size
	cost      float64

	// keys are the classes by which the two sides are joined.
	keys []int
	// hashed says that the join has some key, of a class or not.
	hashed, dense bool
}

func pair(left, right *tree, buildLeft bool) *tree {
	return &tree{set: left.set | right.set, left: left, right: right, buildLeft: buildLeft}
}

func (t *tree) sides() (probe, build *tree) {
	if t.buildLeft {
		return t.right, t.left
	}
	return t.left, t.right
}

// passed is the state of one class's runtime filter before it was narrowed.
type passed struct {
	class    int
	distinct float64
}

// prepare works out what is needed to price t, whose children are prepared.
func (g *graph) prepare(t *tree) {
	t.size = g.sizeOf(t.set)
	if t.left == nil {
		return
	}
	t.keys = t.keys[:0]
	for i := range g.classes {
		if t.left.size.keys[i].universe > 0 && t.right.size.keys[i].universe > 0 {
			t.keys = append(t.keys, i)
		}
	}
	others := 0
	if r := g.attachedAt(t.right.set); r != nil {
		others = r.keys - len(t.keys)
	} else {
		for _, p := range g.predicates {
			a, b := p.sides[0], p.sides[1]
			if a != 0 && b != 0 &&
				(t.left.set.has(a) && t.right.set.has(b) || t.left.set.has(b) && t.right.set.has(a)) {
				others++
			}
		}
	}
	_, build := t.sides()
	t.hashed = len(t.keys)+others > 0
	t.dense = len(t.keys) == 1 && others == 0 && build.size.keys[t.keys[0]].dense
}

// priceAll prepares and prices a tree that was not made by a search.
func (g *graph) priceAll(t *tree) float64 {
	var prepare func(t *tree)
	prepare = func(t *tree) {
		if t.left != nil {
			prepare(t.left)
			prepare(t.right)
		}
		g.prepare(t)
	}
	prepare(t)
	t.cost, _ = g.price(t)
	return t.cost
}

// price gives the cost and the rows of a tree under the runtime filters in force.
// A build side runs first, so its keys filter every leaf of the probe side.
func (g *graph) price(t *tree) (cost, rows float64) {
	share, filters := g.keptShare(t)
	rows = max(1, t.size.rows*share)
	if t.left == nil {
		r := g.relations[t.set.first()]
		cost = r.work.Fixed + r.work.Avoidable*rows/t.size.rows
		if rows < t.size.rows {
			cost += t.size.rows * estimate.RuntimeFilterCost
		}
		if !g.hasBlindKey {
			cost -= r.work.Skipped(t.size.rows, share, filters)
		}
		return cost, rows
	}
	probe, build := t.sides()
	buildCost, buildRows := g.price(build)
	mark := len(g.undo)
	if g.filtersProbe(t) {
		g.narrow(t.keys, build.size, buildRows)
	}
	probeCost, probeRows := g.price(probe)
	for ; len(g.undo) > mark; g.undo = g.undo[:len(g.undo)-1] {
		last := g.undo[len(g.undo)-1]
		g.passing[last.class] = last.distinct
	}
	return buildCost + probeCost + g.joinCost(t, probeRows, buildRows, rows), rows
}

// filtersProbe reports whether a join drops the probe rows that have no match.
func (g *graph) filtersProbe(t *tree) bool {
	r := g.attachedAt(t.right.set)
	_, build := t.sides()
	return g.RuntimeFilters && g.runs(build.set) == 1 && (r == nil || t.buildLeft || r.attached.Kind == logical.Semi)
}

func (g *graph) narrow(classes []int, source *size, rows float64) {
	for _, i := range classes {
		before := g.passing[i]
		distinct := estimate.Surviving(source.keys[i].distinct, source.rows, rows)
		if before > 0 {
			distinct = min(distinct, before, max(1, source.keys[i].distinct*before/source.keys[i].universe))
		}
		g.undo = append(g.undo, passed{i, before})
		g.passing[i] = distinct
	}
}

// keptShare is the share of a tree's rows that the runtime filters in force keep, and how many of them drop some.
func (g *graph) keptShare(t *tree) (share float64, filters int) {
	share = 1
	for _, entry := range g.undo {
		i := entry.class
		universe := t.size.keys[i].universe
		if entry.distinct == 0 && g.passing[i] < universe && g.classes[i].reaches(t.set) {
			share, filters = share*g.passing[i]/universe, filters+1
		}
	}
	return share, filters
}

// reaches reports whether a runtime filter on the class can be applied within s.
func (c *class) reaches(s set) bool {
	for i := range c.members {
		if c.members[i].filterable && s.has(only(c.members[i].relation)) {
			return true
		}
	}
	for i := range c.attached {
		if c.attached[i].filterable && s == only(c.attached[i].relation) {
			return true
		}
	}
	return false
}

func (g *graph) joinCost(t *tree, probeRows, buildRows, rows float64) float64 {
	probe, build := t.sides()
	runs, builds := g.runs(t.set), g.runs(build.set)
	cost := runs*estimate.OutputCost(rows, t.size.width) + builds*estimate.LoadCost(buildRows, build.size.width)
	if build.left != nil || !g.relations[build.set.first()].stored {
		cost += builds * estimate.CopyCost(buildRows, build.size.width)
	}
	if !t.hashed {
		cost += (runs - 1) * estimate.ProbeCost(probeRows, buildRows, false) // Each further round searches again.
		return cost + probeRows*buildRows*estimate.PairCost + builds*estimate.BuildCost(buildRows, false)
	}
	shuffled := g.TableBytes > 0 && estimate.TableBytes(buildRows, build.size.width) > g.TableBytes
	if shuffled { // No table outlasts its round.
		builds = g.loads(t)
	}
	cost += builds*estimate.BuildCost(buildRows, t.dense) + runs*estimate.ProbeCost(probeRows, buildRows, t.dense)
	if t.buildLeft { // The table is read once more, for the rows that it marked.
		cost += builds * estimate.OutputCost(buildRows, 0)
	}
	if shuffled { // Both sides are copied, and probably spilled.
		cost += 3 * runs * estimate.CopyCost(probeRows, probe.size.width)
		cost += 3 * builds * estimate.CopyCost(buildRows, build.size.width)
	}
	return cost
}
