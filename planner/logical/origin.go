package logical

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
)

// originField points at a node's Origin. A Finished node has that of the subplan that it stands for.
func originField(node Node) *origin.ID {
	switch n := node.(type) {
	case *Scan:
		return &n.Origin
	case *Values:
		return &n.Origin
	case *Filter:
		return &n.Origin
	case *Project:
		return &n.Origin
	case *Join:
		return &n.Origin
	case *Aggregate:
		return &n.Origin
	case *Expand:
		return &n.Origin
	case *Unnest:
		return &n.Origin
	case *Window:
		return &n.Origin
	case *Sort:
		return &n.Origin
	case *Limit:
		return &n.Origin
	case *Union:
		return &n.Origin
	case *With:
		return &n.Origin
	case *SharedRef:
		return &n.Origin
	case *Recursive:
		return &n.Origin
	case *Finished:
		return originField(n.Replaces)
	}
	return new(origin.ID)
}

// OriginOf gives the origin of a node itself.
func OriginOf(node Node) origin.ID { return *originField(node) }

// SetOrigin changes the origin of a node that was just made.
func SetOrigin(node Node, id origin.ID) { *originField(node) = id }

// Origins lists all the places whose work a node does, the main one first. Rules move conditions and values from
// node to node, and substitute one into another, so each of those has an origin of its own.
//
// A Project that computes something is known by just those values. Its own origin may be that of any of the
// projections that were merged into it.
func Origins(node Node) []origin.ID {
	var ids []origin.ID
	collect := func(e *expr.Expr) {
		if e.Origin != 0 && len(e.Args) > 0 {
			ids = append(ids, e.Origin)
		}
	}
	if project, ok := node.(*Project); ok {
		for _, e := range project.Exprs {
			e.Walk(collect)
		}
		if len(ids) > 0 {
			return ids
		}
	}
	ids = append(ids, OriginOf(node))
	for _, term := range Conditions(node) {
		ids = append(ids, term.Origin)
		for _, arg := range term.Args {
			arg.Walk(collect)
		}
	}
	return ids
}

// Conditions lists the terms that a scan, a filter or a join tests.
func Conditions(node Node) []*expr.Expr {
	switch n := node.(type) {
	case *Scan:
		return n.Filters
	case *Filter:
		return n.Predicate.Conjuncts()
	case *Join:
		return n.Condition.Conjuncts()
	}
	return nil
}

// FillOrigins gives an origin to nodes that were just made, and to their conditions. It changes
// them in place, and stops at each node that has one already. A leaf gets an id of its own.
func FillOrigins(node Node, id origin.ID, table *origin.Table) Node {
	field := originField(node)
	if *field != 0 {
		return node
	}
	*field = id
	switch n := node.(type) {
	case *Scan:
		n.Origin = table.Copy(id)
		n.Filters = slices.Clone(n.Filters)
		for i, term := range n.Filters {
			n.Filters[i] = term.From(id)
		}
	case *Values, *SharedRef:
		*field = table.Copy(id)
	case *Filter:
		n.Predicate = n.Predicate.From(id)
	case *Join:
		n.Condition = n.Condition.From(id)
	}
	for _, child := range node.Children() {
		FillOrigins(child, id, table)
	}
	return node
}

// Relations lists, in order, the origins of the leaves below a node. No two leaves of a plan share
// one, so the list identifies a join whatever its order and sides, and in every re-plan.
func Relations(node Node) []origin.ID {
	var ids []origin.ID
	var collect func(Node)
	collect = func(node Node) {
		switch n := node.(type) {
		case *Finished:
			Visit(n.Replaces, collect)
		case *Scan, *Values, *SharedRef:
			ids = append(ids, OriginOf(node))
		}
	}
	Visit(node, collect)
	slices.Sort(ids)
	return ids
}

// NoRows replaces a subplan that is known to be empty. It takes over the identity of one of its leaves.
func NoRows(node Node) *Values { return &Values{Output: node.Columns(), Origin: Relations(node)[0]} }
