package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// supplyFromAny is supply for the one of some nodes that gives the column, which it replaces in the list.
func (p *parts) supplyFromAny(nodes []logical.Node, id expr.ColumnID, path catalog.Path) (expr.Column, bool) {
	for i, node := range nodes {
		if !logical.Gives(node, id) {
			continue
		}
		wider, part := p.supply(node, id, path)
		if wider != nil {
			nodes[i] = wider
		}
		return part, wider != nil
	}
	return expr.Column{}, false
}

// supply makes a node also give a part of one of its columns. The node is nil if the column does not come
// straight from scans that can read parts.
func (p *parts) supply(node logical.Node, id expr.ColumnID, path catalog.Path) (logical.Node, expr.Column) {
	switch n := node.(type) {
	case *logical.Scan:
		return p.supplyByScan(*n, id, path)
	case *logical.Project:
		return p.supplyByProject(*n, id, path)
	case *logical.Union:
		return p.supplyByUnion(*n, id, path)
	case *logical.SharedRef:
		return p.supplyByShared(*n, id, path)
	case *logical.Unnest:
		return p.supplyByUnnest(*n, id, path)
	case *logical.With:
		p.definitions[n.ID] = n.Definition
		if body, part := p.supply(n.Body, id, path); body != nil {
			return withChildren(n, p.definitions[n.ID], body), part
		}
	case *logical.Filter, *logical.Join, *logical.Sort, *logical.Limit, *logical.Window:
		inputs := slices.Clone(node.Children())
		if part, found := p.supplyFromAny(inputs, id, path); found {
			return withChildren(node, inputs...), part
		}
	}
	return nil, expr.Column{}
}

func (p *parts) newColumn(whole expr.Column, path catalog.Path) expr.Column {
	return p.ids.Column(path.Name(whole.Name), path.Type(whole.Type))
}

func (p *parts) supplyByScan(n logical.Scan, id expr.ColumnID, path catalog.Path) (logical.Node, expr.Column) {
	table, hasParts := n.Table.(catalog.Nested)
	if !hasParts {
		return nil, expr.Column{}
	}
	at := expr.Position(n.Read, id)
	field := table.Part(n.Fields[at], path)
	if !slices.Contains(n.Fields, field) {
		n.Read, n.Fields = appended(n.Read, p.newColumn(n.Read[at], path)), appended(n.Fields, field)
	}
	n.Output = len(n.Read)
	return &n, n.Read[slices.Index(n.Fields, field)]
}

func (p *parts) supplyByProject(n logical.Project, id expr.ColumnID, path catalog.Path) (logical.Node, expr.Column) {
	at := expr.Position(n.Output, id)
	switch definition := n.Exprs[at]; {
	case isConst(definition) && definition.Value.Null,
		definition.Op == expr.OpCast && definition.Args[0].Type == types.Null:
		part := p.newColumn(n.Output[at], path)
		if i := slices.IndexFunc(n.Exprs, func(e *expr.Expr) bool { return expr.Equal(e, null(part.Type)) }); i >= 0 {
			return &n, n.Output[i]
		}
		n.Output, n.Exprs = appended(n.Output, part), appended(n.Exprs, null(part.Type))
		return &n, part
	case definition.Op == expr.OpColumn:
		var part expr.Column
		if n.Input, part = p.supply(n.Input, definition.Column, path); n.Input == nil {
			break
		}
		if expr.Position(n.Output, part.ID) < 0 {
			n.Output, n.Exprs = appended(n.Output, part), appended(n.Exprs, expr.Ref(part))
		}
		return &n, part
	case definition.Op == expr.OpCast && definition.Args[0].Op == expr.OpColumn && !definition.Fallible():
		// A union casts its inputs to one type. The part of a cast is the cast of the part, if that exists.
		whole, part := definition.Args[0], p.newColumn(n.Output[at], path)
		if !leadsAlike(path, whole.Type, definition.Type) {
			break
		}
		var uncast expr.Column
		if n.Input, uncast = p.supply(n.Input, whole.Column, path); n.Input == nil {
			break
		}
		n.Output, n.Exprs = appended(n.Output, part), appended(n.Exprs, expr.Cast(expr.Ref(uncast), part.Type))
		return &n, part
	}
	return nil, expr.Column{}
}

// leadsAlike reports whether a path leads to the same place in a value before and after a cast.
func leadsAlike(path catalog.Path, from, to types.Type) bool {
	for _, step := range path {
		switch {
		case !from.IsNested() || from.Kind != to.Kind || from.IsRow() || to.IsRow():
			return false
		case step.Kind == catalog.StepKey && from.Key() != to.Key():
			return false
		case step.Kind == catalog.StepField:
			name := step.Argument.Str
			if i := from.FieldIndex(name); i < 0 || i != from.PartnerIndex(to, to.FieldIndex(name)) {
				return false
			}
		case step.Kind == catalog.StepEach:
			step.Kind = catalog.StepIndex
		}
		from, to = catalog.Path{step}.Type(from), catalog.Path{step}.Type(to)
	}
	return true
}

// supplyByUnnest gives a part of an element by unnesting, beside the whole list, the list of those parts.
func (p *parts) supplyByUnnest(n logical.Unnest, id expr.ColumnID, path catalog.Path) (logical.Node, expr.Column) {
	var part expr.Column
	for i, s := range n.Sequences {
		at := expr.Position(s.Output, id)
		if at < 0 || s.Args[at].Op != expr.OpColumn {
			continue
		}
		each := slices.Concat(catalog.Path{{Kind: catalog.StepEach}}, path)
		if n.Input, part = p.supply(n.Input, s.Args[at].Column, each); n.Input == nil {
			return nil, part
		}
		own := slices.IndexFunc(s.Args, func(list *expr.Expr) bool { return list.Column == part.ID })
		if own < 0 {
			own = len(s.Args)
			s.Args, s.Output = appended(s.Args, expr.Ref(part)), appended(s.Output, p.newColumn(s.Output[at], path))
			n.Sequences = slices.Clone(n.Sequences)
			n.Sequences[i] = s
		}
		return &n, s.Output[own]
	}
	if !logical.Gives(n.Input, id) {
		return nil, part
	}
	if n.Input, part = p.supply(n.Input, id, path); n.Input == nil {
		return nil, part
	}
	return &n, part
}

// withPresence gives each list of nested values a twin that has no values. If nothing reads the elements, as in
// count(*), prune_columns keeps only that one.
func (p *parts) withPresence(node logical.Node) logical.Node {
	if n, ok := node.(*logical.Unnest); ok {
		for _, s := range n.Sequences {
			if !s.Output[0].Type.IsNested() {
				continue
			}
			if wider, _ := p.supply(node, s.Output[0].ID, catalog.Path{present}); wider != nil {
				node = wider
			}
		}
	}
	return node
}

func (p *parts) supplyByUnion(n logical.Union, id expr.ColumnID, path catalog.Path) (logical.Node, expr.Column) {
	at, added := expr.Position(n.Output, id), len(n.Output)
	n.Inputs, n.Sources = slices.Clone(n.Inputs), slices.Clone(n.Sources)
	for i, sources := range n.Sources {
		var part expr.Column
		if n.Inputs[i], part = p.supply(n.Inputs[i], sources[at], path); n.Inputs[i] == nil {
			return nil, part
		}
		n.Sources[i] = appended(sources, part.ID)
	}
	for j, column := range n.Output {
		if all(n.Sources, func(sources []expr.ColumnID) bool { return sources[j] == sources[added] }) {
			n.Sources = mapSlice(n.Sources, func(sources []expr.ColumnID) []expr.ColumnID { return sources[:added] })
			return &n, column
		}
	}
	n.Output = appended(n.Output, p.newColumn(n.Output[at], path))
	return &n, n.Output[added]
}

func (p *parts) supplyByShared(n logical.SharedRef, id expr.ColumnID, path catalog.Path) (logical.Node, expr.Column) {
	// The round of a recursion has no definition here, and so supplies nothing.
	at := expr.Position(n.Output, id)
	definition, source := p.supply(p.definitions[n.ID], n.Sources[at], path)
	if definition == nil {
		return nil, source
	}
	p.definitions[n.ID] = definition
	if !slices.Contains(n.Sources, source.ID) {
		n.Sources, n.Output = appended(n.Sources, source.ID), appended(n.Output, p.newColumn(n.Output[at], path))
	}
	return &n, n.Output[slices.Index(n.Sources, source.ID)]
}

// appended is append that never writes to a slice which another plan may share.
func appended[T any](list []T, item T) []T { return append(slices.Clip(list), item) }
