package parquet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/assembly"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/prune"
)

// part is what a path leads to in a column of the table.
type part struct {
	of   *tableColumn
	path catalog.Path
	// stored says how each schema gives it.
	stored map[*layout]*storedColumn
}

// Part gives a field for a part of a nested column, which a scan then reads as it does any column.
func (t *table) Part(field int, path catalog.Path) int {
	of := t.field(field)
	if of.part != nil {
		of, path = of.part.of, of.part.path.Then(path)
	}
	t.partsMutex.Lock()
	defer t.partsMutex.Unlock()
	key := fmt.Sprintf("%d %#v", of.index, path)
	if t.partsByPath[key] == nil {
		c := &tableColumn{index: len(t.columns) + len(t.parts), partitionKey: -1}
		c.Name, c.Type = path.Name(of.Name), path.Type(of.Type)
		c.part = &part{of: of, path: path, stored: map[*layout]*storedColumn{}}
		for _, l := range t.layouts {
			c.part.stored[l] = l.store(c, of, path)
		}
		t.parts, t.partsByPath[key] = append(t.parts, c), c
	}
	return t.partsByPath[key].index
}

// field finds a column or a part by its number.
func (t *table) field(number int) *tableColumn {
	if number < len(t.columns) {
		return t.columns[number]
	}
	t.partsMutex.Lock()
	defer t.partsMutex.Unlock()
	return t.parts[number-len(t.columns)]
}

// store works out how a schema gives c, which is what a path leads to in a column. A leaf that lies in no list has
// an entry for each row, and so is read as a flat column is.
func (l *layout) store(c, of *tableColumn, path catalog.Path) *storedColumn {
	planner := &planner{layout: l, target: c}
	plan := planner.part(of, path)
	if plan.Op == assembly.Null {
		return &storedColumn{typ: types.Null}
	}
	stored := &storedColumn{typ: c.Type, plan: plan}
	plan.Leaves(func(leaf *format.Shape) { stored.leaves = append(stored.leaves, leaf) })
	slices.SortFunc(stored.leaves, func(a, b *format.Shape) int { return a.Node.Leaf - b.Node.Leaf })
	stored.leaves = slices.Compact(stored.leaves)
	// These give values of their last child, so that child's statistics bound them, or the list's elements.
	for plan.Op == assembly.Index || plan.Op == assembly.Lookup || plan.Op == assembly.List {
		plan = plan.Children[len(plan.Children)-1]
	}
	if plan.Op == assembly.Convert {
		plan = plan.Children[0]
	}
	if plan.Op == assembly.Leaf {
		stored.node, stored.column = plan.Shape.Node, planner.lastLeaf
		if stored.leaf = column.NewLeaf(stored.node, l.schema.Calendar); len(plan.Shape.Elements) == 0 {
			stored.typ, stored.plan = stored.leaf.Type, nil
		}
	}
	return stored
}

// planner makes the plan of a column or part for one schema.
type planner struct {
	*layout
	target, lastLeaf *tableColumn
}

// part plans what a path leads to from a node.
func (p *planner) part(c *tableColumn, path catalog.Path) *assembly.Plan {
	if (c.refusal != nil || c.conflict != "") && !slices.Contains(p.target.troubled, c) {
		p.target.troubled = append(p.target.troubled, c)
	}
	plan := &assembly.Plan{Type: path.Type(c.Type), Shape: p.shapes[c]}
	switch {
	case plan.Shape == nil || c.refusal != nil:
		return &assembly.Plan{Op: assembly.Null, Type: plan.Type}
	case len(path) == 0:
		return p.whole(c, plan.Shape)
	}
	step, rest := path[0], path[1:]
	switch plan.Argument = step.Argument; step.Kind {
	case catalog.StepField:
		return p.part(c.nested.columns[c.Type.FieldIndex(step.Argument.Str)], rest)
	case catalog.StepIndex:
		plan.Op, plan.Children = assembly.Index, []*assembly.Plan{p.part(c.nested.columns[0], rest)}
	case catalog.StepEach:
		plan.Op, plan.Children = assembly.List, []*assembly.Plan{p.part(c.nested.columns[0], rest)}
	case catalog.StepKey:
		entry := c.nested.columns[0].nested.columns
		plan.Op, plan.Children = assembly.Lookup, []*assembly.Plan{p.part(entry[0], nil), p.part(entry[1], rest)}
	case catalog.StepLength:
		plan.Op = assembly.Length
	case catalog.StepPresent:
		plan.Op = assembly.Present
	case catalog.StepMember:
		return assembly.MemberPlan(plan.Shape, p.schema.Calendar, step.Argument.Str)
	}
	return plan
}

// whole plans all of a node, in the table's type.
func (p *planner) whole(c *tableColumn, shape *format.Shape) *assembly.Plan {
	plan := &assembly.Plan{Shape: shape}
	switch shape.Kind {
	case format.KindLeaf:
		p.lastLeaf = c
		plan.Op, plan.Leaf = assembly.Leaf, column.NewLeaf(shape.Node, p.schema.Calendar)
		plan.Type = plan.Leaf.Type
	case format.KindVariant:
		plan = assembly.VariantPlan(shape, p.schema.Calendar)
	case format.KindStruct:
		plan.Op, plan.Type, plan.Children = assembly.Struct, c.nested.typ, p.children(c)
	case format.KindList, format.KindMap:
		plan.Op, plan.Type, plan.Children = assembly.List, c.nested.typ, p.children(c)
	}
	from := plan.Type
	if prune.HeldAlike(from, c.Type) {
		if plan.Type = c.Type; plan.Leaf != nil {
			plan.Leaf.Type = c.Type
		}
	}
	if !needsConverter(from, c.Type) {
		return plan
	}
	return &assembly.Plan{
		Op: assembly.Convert, Type: c.Type, Children: []*assembly.Plan{plan},
		NewConverter: func(account *memory.Account) (assembly.Converter, error) { return c.converter(account, from) },
	}
}

func (p *planner) children(c *tableColumn) (plans []*assembly.Plan) {
	for _, child := range c.nested.columns {
		plans = append(plans, p.part(child, nil))
	}
	return plans
}

// unreadable says why a scan cannot read a column or part, if it cannot.
func (c *tableColumn) unreadable() error {
	for _, node := range append([]*tableColumn{c}, c.troubled...) {
		if node.refusal != nil {
			return fmt.Errorf("column %q %w", node.Name, node.refusal)
		}
	}
	return nil
}

// leavesRead names the leaves of nested columns that the scan reads, and counts all that those columns have.
func (s *scan) leavesRead() (names []string, all int64) {
	read, existing := map[string]int{}, map[string]bool{}
	for _, c := range s.columns {
		whole := c
		if c.part != nil {
			whole = c.part.of
		}
		for _, l := range s.table.layouts {
			if shape := l.shapes[whole]; shape == nil || shape.Kind == format.KindLeaf {
				continue
			}
			for _, leaf := range l.stored(c).leaves {
				read[leaf.Path] = cmp.Or(read[leaf.Path], leaf.Node.Leaf+1)
			}
			for _, leaf := range l.stored(whole).leaves {
				existing[leaf.Path] = true
			}
		}
	}
	inFileOrder := func(a, b string) int { return cmp.Or(read[a]-read[b], cmp.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(read), inFileOrder), int64(max(len(existing), len(read)))
}

// mostLeaves is how many leaves a column has in the schema where it has most, and at least one.
func (t *table) mostLeaves(c *tableColumn) int {
	most := 1
	for _, l := range t.layouts {
		if stored := l.stored(c); stored != nil {
			most = max(most, len(stored.leaves))
		}
	}
	return most
}
