package stages

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// role says why a stage's rows are kept.
type role uint8

const (
	roleResult role = iota
	roleBuild
	roleProbe // the probe side of a shuffled join
	roleAggregate
	roleSort
	roleWindow
	roleShared
	roleAnchor
	roleRound   // the rows of one round of a recursive query
	roleSteady  // the probe side of a join that is the same in each round
	roleMeasure // kept only to be counted before the plan above it is settled
)

// cut is a stage, in terms of the logical plan.
type cut struct {
	role role
	// node gives the stage's rows. An Aggregate or a Sort runs half here and half in its reader.
	node   logical.Node
	needed logical.ColumnSet
	// serial is unique in the query.
	serial int
	// members are the nodes that run in the stage, children first.
	members []logical.Node
	inputs  []*cut

	join     *logical.Join
	keys     []expr.Column
	limit    int64
	sharedID int
	// columns, if set, are what the stage must give, in order.
	columns []expr.Column

	// working lists the recursive queries whose last round the stage depends on.
	// Such a stage runs once a round, as part of the stage with the Recursive.
	working []int
	urgent  bool
	offers  []*offer
	// expected is the estimate for node under the stage's runtime filters.
	expected *estimate.Relation
	stage    *Stage
}

// layout is a logical plan cut into stages, with their order and runtime filters.
type layout struct {
	*Planner
	root logical.Node
	// cuts lists each stage after its inputs; order is the same in the order in which they run.
	cuts, order []*cut
	// kept has the stage that holds a node's rows; halves the first half of an Aggregate or Sort.
	kept, halves map[logical.Node]*cut
	shared       map[int]*cut
	rounds       map[*logical.Recursive][]*cut
	workingIDs   map[int]int
	// home has the stage in which a leaf streams, and can so be filtered.
	home     map[logical.Node]*cut
	shuffled map[*logical.Join]bool
	// joinColumns are the columns that some join has as a key.
	joinColumns logical.ColumnSet
	filters     map[logical.Node][]*offer
	// estimator counts what runtime filters drop, unlike the optimizer's.
	estimator *estimate.Estimator
}

func (p *Planner) layOut(root logical.Node, shuffled map[*logical.Join]bool, ranks map[identity]int) *layout {
	l := &layout{
		Planner: p, root: root, shuffled: shuffled,
		kept: map[logical.Node]*cut{}, halves: map[logical.Node]*cut{}, shared: map[int]*cut{},
		rounds: map[*logical.Recursive][]*cut{}, workingIDs: map[int]int{},
		home: map[logical.Node]*cut{}, filters: map[logical.Node][]*offer{},
		estimator: p.optimizer.Estimator.Fork(),
	}
	l.joinColumns = joinColumns(root, nil)
	l.newCut(&cut{role: roleResult, node: root, needed: logical.SetOf(p.plan.Output), columns: p.plan.Output}, nil)
	if p.options.RuntimeFilters {
		l.findOffers(root)
	}
	l.schedule(ranks)
	return l
}

// joinColumns adds the keys of all joins to found, and the columns that are renamed to one.
func joinColumns(node logical.Node, found logical.ColumnSet) logical.ColumnSet {
	switch n := node.(type) {
	case *logical.Join:
		keys, _ := n.HashKeys()
		for _, key := range keys {
			found = found.With(key.Left.ID, key.Right.ID)
		}
	case *logical.Project:
		for i, e := range n.Exprs {
			if e.Op == expr.OpColumn && found.Has(n.Output[i].ID) {
				found = found.With(e.Column)
			}
		}
	case *logical.SharedRef:
		for i, source := range n.Sources {
			if found.Has(n.Output[i].ID) {
				found = found.With(source)
			}
		}
	}
	for _, child := range slices.Backward(node.Children()) { // A With's body comes before its definition.
		found = joinColumns(child, found)
	}
	return found
}

// newCut lays out a stage, and makes it an input of reader.
func (l *layout) newCut(c *cut, reader *cut) *cut {
	c.serial = l.ids.nextSerial()
	if c.role == roleAggregate || c.role == roleSort {
		l.place(c.node.Children()[0], logical.NeededBelow(c.node, c.needed), c)
		c.members = append(c.members, c.node)
	} else {
		l.place(c.node, c.needed, c)
	}
	l.cuts = append(l.cuts, c)
	reader.read(c)
	return c
}

func (c *cut) read(input *cut) {
	if c != nil && !slices.Contains(c.inputs, input) {
		c.inputs, c.working = append(c.inputs, input), append(c.working, input.working...)
	}
}

// isStored reports whether a node's rows lie in an exchange without a stage of its own.
func isStored(node logical.Node) bool {
	if finished, ok := node.(*logical.Finished); ok {
		return finished.Plain
	}
	_, shared := node.(*logical.SharedRef)
	return shared
}

// keep has the rows of c's node in an exchange before reader runs.
func (l *layout) keep(c *cut, reader *cut) {
	if isStored(c.node) {
		l.readShared(c.node, reader)
		return
	}
	l.kept[c.node] = c
	l.newCut(c, reader)
}

func (l *layout) readShared(node logical.Node, reader *cut) {
	if ref, ok := node.(*logical.SharedRef); ok {
		if definition := l.shared[ref.ID]; definition != nil {
			reader.read(definition)
		} else {
			reader.working = append(reader.working, ref.ID)
		}
	}
}

// place runs a node in a stage, and makes the stages that it needs before.
func (l *layout) place(node logical.Node, needed logical.ColumnSet, in *cut) {
	if len(l.measureFirst) > 0 && l.measureFirst[identify(node, false)] && isDoubtable(node) {
		if in.role == roleAggregate || in.role == roleSort || in.role == roleResult || withoutProjects(in.node) != withoutProjects(node) {
			l.keep(&cut{role: roleMeasure, node: node, needed: needed}, in)
			return
		}
		in.urgent = true
	}
	below := logical.NeededBelow(node, needed)
	switch n := node.(type) {
	case *logical.Scan, *logical.Finished, *logical.SharedRef:
		l.home[node] = in
		l.readShared(node, in)
	case *logical.Join:
		l.placeJoin(n, below, in)
	case *logical.Aggregate:
		l.halves[n] = l.newCut(&cut{role: roleAggregate, node: n, needed: needed, keys: n.Keys}, in)
		return
	case *logical.Sort:
		l.halves[n] = l.newCut(&cut{role: roleSort, node: n, needed: needed}, in)
		return
	case *logical.Limit:
		l.place(n.Input, below, in)
		if sort := l.halves[withoutProjects(n.Input)]; sort != nil && sort.role == roleSort {
			sort.limit = rowsWanted(n)
		}
	case *logical.Window:
		l.keep(&cut{role: roleWindow, node: n.Input, needed: below, keys: n.PartitionBy}, in)
	case *logical.With:
		l.shared[n.ID] = l.newCut(&cut{role: roleShared, node: n.Definition, needed: logical.NeededBelow(n, nil), sharedID: n.ID}, nil)
		l.place(n.Body, needed, in)
	case *logical.Recursive:
		l.placeRecursive(n, below, in)
	default:
		for _, child := range node.Children() {
			l.place(child, below, in)
		}
	}
	in.members = append(in.members, node)
}

func withoutProjects(node logical.Node) logical.Node {
	if project, ok := node.(*logical.Project); ok {
		return withoutProjects(project.Input)
	}
	return node
}

// rowsWanted is how many rows a Limit reads, or zero if there is no bound.
func rowsWanted(n *logical.Limit) int64 {
	if n.Count == logical.NoLimit {
		return 0
	}
	return max(n.Offset+n.Count, 0) // The sum may overflow.
}

// sides gives a join's inputs, and its keys on each, by their part in the hash join.
func sides(n *logical.Join) (probe, build logical.Node, probeKeys, buildKeys []expr.Column) {
	keys, _ := n.HashKeys()
	for _, key := range keys {
		probeKeys, buildKeys = append(probeKeys, key.Left), append(buildKeys, key.Right)
	}
	if n.BuildLeft {
		return n.Right, n.Left, buildKeys, probeKeys
	}
	return n.Left, n.Right, probeKeys, buildKeys
}

func (l *layout) isShuffled(n *logical.Join) bool {
	if l.options.Join != "shuffle" {
		return l.shuffled[n]
	}
	keys, _ := n.HashKeys()
	return len(keys) > 0
}

func (l *layout) placeJoin(n *logical.Join, needed logical.ColumnSet, in *cut) {
	probe, build, probeKeys, buildKeys := sides(n)
	l.keep(&cut{role: roleBuild, node: build, needed: needed, join: n, keys: buildKeys}, in)
	switch {
	case l.isShuffled(n):
		l.keep(&cut{role: roleProbe, node: probe, needed: needed, join: n, keys: probeKeys}, in)
	case len(in.working) > 0 && !l.changesEachRound(probe):
		l.keep(&cut{role: roleSteady, node: probe, needed: needed}, in)
	default:
		l.place(probe, needed, in)
	}
}

// changesEachRound reports whether a subplan may read the last round of a recursive query.
func (l *layout) changesEachRound(root logical.Node) (changes bool) {
	logical.Visit(root, func(node logical.Node) {
		if ref, ok := node.(*logical.SharedRef); ok {
			changes = changes || l.shared[ref.ID] == nil || len(l.shared[ref.ID].working) > 0
		}
	})
	return changes
}

// placeRecursive makes rounds of the stages that depend on the round before. The others run once.
func (l *layout) placeRecursive(n *logical.Recursive, needed logical.ColumnSet, in *cut) {
	l.keep(&cut{role: roleAnchor, node: n.Anchor, needed: needed}, in)
	l.newCut(&cut{role: roleRound, node: n.Step, needed: needed, columns: logical.ColumnsByID(n.Step, n.StepSources), working: []int{n.ID}}, nil)
	l.cuts = slices.DeleteFunc(l.cuts, func(c *cut) bool {
		if !slices.Contains(c.working, n.ID) {
			return false
		}
		l.rounds[n] = append(l.rounds[n], c)
		for _, input := range c.inputs {
			if !slices.Contains(input.working, n.ID) {
				in.read(input)
			}
		}
		in.working = append(in.working, slices.DeleteFunc(slices.Clone(c.working), func(id int) bool { return id == n.ID })...)
		return true
	})
}

// tooLargeToBroadcast picks the joins whose tables, with those before them in
// their stage, would take more than their share of memory.
func (l *layout) tooLargeToBroadcast() map[*logical.Join]bool {
	budget := l.options.tableBytes()
	shuffled := map[*logical.Join]bool{}
	for _, c := range l.cuts {
		total := 0.0
		for _, member := range c.members {
			n, ok := member.(*logical.Join)
			if !ok || budget == 0 {
				continue
			}
			_, _, _, keys := sides(n)
			if total += l.tableBytes(n); total > budget && len(keys) > 0 {
				shuffled[n], total = true, 0
			}
		}
	}
	return shuffled
}

// tableBytes estimates the size of a join's hash table.
func (l *layout) tableBytes(n *logical.Join) float64 {
	_, build, _, _ := sides(n)
	rows, columns := l.estimator.Of(build), logical.Given(build)
	if c := l.kept[build]; c != nil {
		columns = c.needed
	}
	return estimate.TableBytes(rows.Rows, rows.Width(columns))
}
