package joinorder

import (
	"maps"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/logical"
)

// Forced is an order that the user asked for, as the parts of its shapes. Each part comes after those inside it.
//
// A plan has a shape if, looking only at the named relations, every join's set of them lies inside a part, holds all
// of it, or is apart from it. That is tested on sets of leaves, which stay the same in every re-plan. The search only
// leaves out joins that fail the test, so a forced order is as right as any other.
type Forced []part

// part is a name or a parenthesis of a shape.
type part struct {
	shape *joinshape.Shape
	// leaves are those of the part, and named those of the whole shape.
	leaves, named []origin.ID
}

func refuse(format string, args ...any) *joinshape.Error {
	return &joinshape.Error{Cause: sqlerr.New("join order: "+format, args...)}
}

func hinted(e *joinshape.Error, format string, args ...any) error {
	e.Cause = e.Cause.WithHint(format, args...)
	return e
}

// Force resolves the names of shapes. A name of which rules have left no leaf is refused, unless mayBeGone.
func (n *Names) Force(shapes []*joinshape.Shape, mayBeGone bool) (forced Forced, err error) {
	for _, shape := range shapes {
		readings, err := n.readings(shape.Names())
		if err != nil {
			return nil, err
		}
		for _, reading := range readings {
			parts, err := partsOf(shape, reading, mayBeGone)
			if err != nil {
				return nil, err
			}
			forced = append(forced, parts...)
		}
	}
	return forced, nil
}

// reading says what each name of a shape means.
type reading map[joinshape.Name]*item

// readings settles the names that the query has several times. Such a name means the one that is in the same group
// of joins as the shape's other names. If all names are of that kind, the shape holds in each group that has them all.
func (n *Names) readings(names []joinshape.Name) ([]reading, error) {
	certain := reading{}
	var doubtful []joinshape.Name
	for _, name := range names {
		switch items := n.find(name); len(items) {
		case 0:
			known := n.spellings(slices.Concat(slices.Collect(maps.Values(n.leaves)), n.blocks))
			return nil, hinted(refuse("the query has no table, CTE or alias %s", name), "it has %s", known)
		case 1:
			certain[name] = items[0]
		default:
			doubtful = append(doubtful, name)
		}
	}
	if len(doubtful) == 0 {
		return []reading{certain}, nil
	}
	var readings []reading
	for _, first := range n.find(doubtful[0]) {
		apart := func(i *item) bool { return i.group == nil || i.group != first.group }
		here := maps.Clone(certain)
		for _, name := range doubtful {
			if items := slices.DeleteFunc(slices.Clone(n.find(name)), apart); len(items) == 1 {
				here[name] = items[0]
			}
		}
		neighbours := slices.DeleteFunc(slices.Collect(maps.Values(certain)), apart)
		if len(here) == len(names) && (len(certain) == 0 || len(neighbours) > 0) {
			readings = append(readings, here)
		}
	}
	if len(readings) == 1 || len(readings) > 1 && len(certain) == 0 {
		return readings, nil
	}
	items := n.find(doubtful[0])
	return nil, hinted(refuse("%s is ambiguous: the query reads it %d times", doubtful[0], len(items)),
		"name one of %s", n.spellings(items))
}

// spellings lists names for a message.
func (n *Names) spellings(items []*item) string {
	const most = 20
	var words []string
	for _, i := range items {
		if name, found := n.spell(i); found {
			words = append(words, name.String())
		}
	}
	slices.Sort(words)
	if words = slices.Compact(words); len(words) > most {
		words = append(words[:most], "…")
	}
	return strings.Join(words, ", ")
}

func partsOf(shape *joinshape.Shape, meant reading, mayBeGone bool) (parts Forced, err error) {
	var named []origin.ID
	owners := map[origin.ID]joinshape.Name{}
	for _, name := range shape.Names() {
		if len(meant[name].leaves) == 0 && !mayBeGone {
			return nil, refuse("%s is no longer in the plan", name)
		}
		for _, leaf := range meant[name].leaves {
			if other, taken := owners[leaf]; taken {
				return nil, hinted(refuse("%s and %s name the same table", other, name), "leave one of them out")
			}
			owners[leaf], named = name, append(named, leaf)
		}
	}
	shape.Walk(func(s *joinshape.Shape) {
		p := part{shape: s, named: named}
		for _, name := range s.Names() {
			p.leaves = append(p.leaves, meant[name].leaves...)
		}
		parts = append(parts, p)
	})
	return parts, nil
}

// among counts the ids that are also in all.
func among(ids, all []origin.ID) (count int) {
	for _, id := range ids {
		if slices.Contains(all, id) {
			count++
		}
	}
	return count
}

// isMet reports whether some node of a plan has all of a part's leaves, and no other of its shape's.
func (p part) isMet(root logical.Node) (met bool) {
	logical.Visit(root, func(node logical.Node) {
		if _, joins := node.(*logical.Join); joins && !met {
			leaves := logical.Relations(node)
			met = among(p.leaves, leaves) == len(p.leaves) && among(p.named, leaves) == len(p.leaves)
			// A join that has them all on one side has not brought them together.
			for _, side := range node.Children() {
				met = met && among(p.leaves, logical.Relations(side)) < len(p.leaves)
			}
		}
	})
	return met
}

// isJoin reports whether a part joins two others of which rules have left something.
func (f Forced) isJoin(p part) bool {
	return !p.shape.IsName() && !slices.ContainsFunc(f, func(inner part) bool {
		return (inner.shape == p.shape.Left || inner.shape == p.shape.Right) && len(inner.leaves) == 0
	})
}

// Holds reports whether a plan has the forced order.
func (f Forced) Holds(root logical.Node) bool {
	return !slices.ContainsFunc(f, func(p part) bool { return f.isJoin(p) && !p.isMet(root) })
}

// Blame names the first join of the forced order that cannot be done. order orders the joins of root.
func (f Forced) Blame(root logical.Node, names *Names, order func(Forced) logical.Node) error {
	last := 0
	for last < len(f)-1 && f[:last+1].Holds(order(f[:last+1])) {
		last++
	}
	p := f[last]
	refusal := refuse("cannot do the join (%s) at that point", p.shape)
	hint := "they are not inputs of the same joins: a grouping, a limit, a union, a full join, a stored CTE " +
		"or an expression that can fail keeps them apart"
	logical.Visit(root, func(node logical.Node) {
		join, ok := node.(*logical.Join)
		if !ok || join.Kind == logical.Inner || join.Kind == logical.Full {
			return
		}
		if inside := among(p.leaves, logical.Relations(join.Right)); inside > 0 && inside < len(p.leaves) {
			whole := "the subquery on " + names.Of(join.Right).String()
			if join.Kind == logical.Left {
				whole = "the outer join's side with " + names.Of(join.Right).String()
			}
			hint = whole + " can only be joined as a whole, and after the tables that its condition reads"
		}
	})
	return hinted(refusal, "%s", hint)
}

// bound is a part of a forced order, as relations of one region.
type bound struct{ part, named set }

// bind finds the parts of the forced order that bear on the region.
func (g *graph) bind() {
	if len(g.Forced) == 0 {
		return
	}
	g.bounds = make([]bound, len(g.Forced))
	for i, r := range g.relations {
		leaves := logical.Relations(r.node)
		for j, p := range g.Forced {
			if among(leaves, p.leaves) > 0 {
				g.bounds[j].part |= only(i)
			}
			if among(leaves, p.named) > 0 {
				g.bounds[j].named |= only(i)
			}
		}
	}
	g.bounds = slices.DeleteFunc(g.bounds, func(b bound) bool { return b.part.single() })
}

// allows reports whether the forced order lets just these relations be joined.
func (g *graph) allows(s set) bool {
	for _, b := range g.bounds {
		if named := s & b.named; named&b.part != 0 && !named.has(b.part) && !b.part.has(named) {
			return false
		}
	}
	return true
}

// demands reports whether the forced order joins a and b, even if that is a cross product.
func (g *graph) demands(a, b set) bool {
	return slices.ContainsFunc(g.bounds, func(p bound) bool {
		return a&p.part != 0 && b&p.part != 0 && (a|b)&p.named == p.part
	})
}
