package split

import (
	"context"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
)

// Role says why a stage's rows are stored.
type Role uint8

// The roles of a stage.
const (
	RoleResult    Role = iota
	RoleBuild          // the build side of a join
	RoleProbe          // the probe side of a shuffled join
	RoleAggregate      // partial states
	RoleSort           // sorted runs
	RoleWindow         // the input of a window
	RoleShared         // a subplan that is read more than once
	RoleAnchor         // the first rows of a recursive query
	RoleRound          // the rows of one round of a recursive query
	RoleSteady         // the probe side of a join that is the same in each round
	RoleMeasure        // stored only to be counted before the plan above it is fixed
)

// Cut is a stage in terms of the logical plan.
type Cut struct {
	Role Role
	// Node gives the stage's rows. An Aggregate or a Sort runs half here and half in its reader.
	Node     logical.Node
	Identity Identity
	// Members are the nodes that run in the stage, children first.
	Members []logical.Node
	// Join is the join of which the stage is a side, if any.
	Join *logical.Join
	// Keys are the columns by which its rows are joined, grouped or partitioned.
	Keys []expr.Column
	// SharedID is the id of the With whose definition the stage computes.
	SharedID int
	// Serial is unique in the query, and is known before the stage's id.
	Serial int
	// Urgent stages run before all others.
	Urgent bool

	// Position is the index in Layout.Order.
	Position int
	// Expected is the estimate for Node under the stage's runtime filters.
	Expected *estimate.Relation
	Stage    *stages.Stage

	// index is the index in Layout.cuts.
	index  int
	needed logical.ColumnSet
	// columns, if set, are what the stage must give, in order.
	columns []expr.Column
	inputs  []*Cut
	limit   int64
	top     *stages.Top
	// working lists the recursive queries whose last round the stage depends on.
	// Such a stage runs once a round, as part of the stage with the Recursive.
	working    []int
	candidates []*candidate
}

// IsPartial reports whether the stage leaves the states of an aggregate or sorted runs, and not plain rows.
func (c *Cut) IsPartial() bool { return c.Role == RoleAggregate || c.Role == RoleSort }

// Layout is one logical plan cut into stages, with their order and runtime filters.
// Its maps by node hold only for that plan. Identity links it to other plans.
type Layout struct {
	Root logical.Node
	// Order lists the stages in the order in which they run.
	Order []*Cut
	// JoinColumns are the columns that some join has as a key.
	JoinColumns logical.ColumnSet
	// Estimator counts what runtime filters drop, unlike the optimizer's.
	Estimator *estimate.Estimator

	splitter *Splitter
	// cuts lists each stage after its inputs.
	cuts []*Cut
	// kept has the stage that stores a node's rows, and halves the first half of an Aggregate or a Sort.
	kept, halves map[logical.Node]*Cut
	shared       map[int]*Cut
	rounds       map[*logical.Recursive][]*Cut
	workingIDs   map[int]int
	shuffled     map[*logical.Join]bool
	// home has the stage in which a leaf streams, and so can be filtered.
	home map[logical.Node]*Cut
	// candidates are the runtime filters that a leaf could have, and filters those that it has.
	candidates map[leafColumn][]*candidate
	filters    map[logical.Node][]*candidate
}

func (s *Splitter) layOut(
	ctx context.Context, root logical.Node, shuffled map[*logical.Join]bool, ranks map[Identity]int,
) (*Layout, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l := &Layout{
		Root: root, JoinColumns: joinColumns(root, nil), Estimator: s.estimator.Fork(), splitter: s,
		kept: map[logical.Node]*Cut{}, halves: map[logical.Node]*Cut{}, shared: map[int]*Cut{},
		rounds: map[*logical.Recursive][]*Cut{}, workingIDs: map[int]int{}, shuffled: shuffled,
		home: map[logical.Node]*Cut{}, candidates: map[leafColumn][]*candidate{},
		filters: map[logical.Node][]*candidate{},
	}
	l.newCut(&Cut{Role: RoleResult, Node: root, needed: logical.SetOf(s.plan.Output), columns: s.plan.Output}, nil)
	if s.options.RuntimeFilters {
		l.findCandidates(root)
	}
	return l, l.schedule(ctx, ranks)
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
func (l *Layout) newCut(c *Cut, reader *Cut) *Cut {
	c.Serial, c.Identity = l.splitter.ids.nextSerial(), l.splitter.Identify(c.Node)
	if c.IsPartial() {
		c.Identity.partial = true
		l.place(c.Node.Children()[0], logical.NeededBelow(c.Node, c.needed), c)
		c.Members = append(c.Members, c.Node)
	} else {
		l.place(c.Node, c.needed, c)
	}
	l.cuts = append(l.cuts, c)
	reader.read(c)
	return c
}

func (c *Cut) read(input *Cut) {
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

// keep makes sure that the rows of c's node are in an exchange before reader runs.
func (l *Layout) keep(c *Cut, reader *Cut) {
	if isStored(c.Node) {
		l.readShared(c.Node, reader)
		return
	}
	l.kept[c.Node] = c
	l.newCut(c, reader)
}

func (l *Layout) readShared(node logical.Node, reader *Cut) {
	if ref, ok := node.(*logical.SharedRef); ok {
		if definition := l.shared[ref.ID]; definition != nil {
			reader.read(definition)
		} else {
			reader.working = append(reader.working, ref.ID)
		}
	}
}

// place runs a node in a stage, and makes the stages that it needs before.
func (l *Layout) place(node logical.Node, needed logical.ColumnSet, in *Cut) {
	if l.splitter.RunsFirst(node) {
		if in.IsPartial() || in.Role == RoleResult || WithoutProjects(in.Node) != WithoutProjects(node) {
			l.keep(&Cut{Role: RoleMeasure, Node: node, needed: needed}, in)
			return
		}
		in.Urgent = true
	}
	below := neededBelow(node, needed)
	switch n := node.(type) {
	case *logical.Scan, *logical.Finished, *logical.SharedRef:
		l.home[node] = in
		l.readShared(node, in)
	case *logical.Join:
		l.placeJoin(n, below, in)
	case *logical.Aggregate:
		l.halves[n] = l.newCut(&Cut{Role: RoleAggregate, Node: n, needed: needed, Keys: n.Keys}, in)
		return
	case *logical.Sort:
		l.halves[n] = l.newCut(&Cut{Role: RoleSort, Node: n, needed: needed}, in)
		return
	case *logical.Limit:
		l.place(n.Input, below, in)
		if sort := l.halves[WithoutProjects(n.Input)]; sort != nil && sort.Role == RoleSort {
			sort.limit = rowsWanted(n)
		}
	case *logical.Window:
		input := &Cut{Role: RoleWindow, Node: n.Input, needed: below, Keys: n.PartitionBy}
		if n.Top > 0 {
			input.top = &stages.Top{Key: n.OrderBy[0], Rows: n.Top}
		}
		l.keep(input, in)
	case *logical.With:
		definition := &Cut{Role: RoleShared, Node: n.Definition, needed: logical.NeededBelow(n, nil), SharedID: n.ID}
		l.shared[n.ID] = l.newCut(definition, nil)
		l.place(n.Body, needed, in)
	case *logical.Recursive:
		l.placeRecursive(n, below, in)
	default:
		for _, child := range node.Children() {
			l.place(child, below, in)
		}
	}
	in.Members = append(in.Members, node)
}

// neededBelow skips a With, whose readers would have to be searched for and whose body needs no more than it does.
func neededBelow(node logical.Node, needed logical.ColumnSet) logical.ColumnSet {
	if _, shares := node.(*logical.With); shares {
		return needed
	}
	return logical.NeededBelow(node, needed)
}

// WithoutProjects gives the first node from the top that is no projection.
func WithoutProjects(node logical.Node) logical.Node {
	if project, ok := node.(*logical.Project); ok {
		return WithoutProjects(project.Input)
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

// Sides gives a join's inputs by their part in the hash join.
func Sides(n *logical.Join) (probe, build logical.Node) {
	if n.BuildLeft {
		return n.Right, n.Left
	}
	return n.Left, n.Right
}

// sideKeys gives a join's keys on its probe side and on its build side.
func sideKeys(n *logical.Join) (probe, build []expr.Column) {
	keys, _ := n.HashKeys()
	for _, key := range keys {
		probe, build = append(probe, key.Left), append(build, key.Right)
	}
	if n.BuildLeft {
		return build, probe
	}
	return probe, build
}

// IsShuffled reports whether a join runs partition by partition. Otherwise its build side is broadcast.
func (l *Layout) IsShuffled(n *logical.Join) bool {
	if l.splitter.options.Join != "shuffle" {
		return l.shuffled[n]
	}
	keys, _ := n.HashKeys()
	return len(keys) > 0
}

func (l *Layout) placeJoin(n *logical.Join, needed logical.ColumnSet, in *Cut) {
	probe, build := Sides(n)
	probeKeys, buildKeys := sideKeys(n)
	l.keep(&Cut{Role: RoleBuild, Node: build, needed: needed, Join: n, Keys: buildKeys}, in)
	switch {
	case l.IsShuffled(n):
		l.keep(&Cut{Role: RoleProbe, Node: probe, needed: needed, Join: n, Keys: probeKeys}, in)
	case len(in.working) > 0 && !l.changesEachRound(probe):
		l.keep(&Cut{Role: RoleSteady, Node: probe, needed: needed}, in)
	default:
		l.place(probe, needed, in)
	}
}

// changesEachRound reports whether a subplan may read the last round of a recursive query.
func (l *Layout) changesEachRound(root logical.Node) (changes bool) {
	logical.Visit(root, func(node logical.Node) {
		if ref, ok := node.(*logical.SharedRef); ok {
			changes = changes || l.shared[ref.ID] == nil || len(l.shared[ref.ID].working) > 0
		}
	})
	return changes
}

// placeRecursive makes rounds of the stages that depend on the round before. The others run once.
func (l *Layout) placeRecursive(n *logical.Recursive, needed logical.ColumnSet, in *Cut) {
	l.keep(&Cut{Role: RoleAnchor, Node: n.Anchor, needed: needed}, in)
	columns := logical.ColumnsByID(n.Step, n.StepSources)
	l.newCut(&Cut{Role: RoleRound, Node: n.Step, needed: needed, columns: columns, working: []int{n.ID}}, nil)
	l.cuts = slices.DeleteFunc(l.cuts, func(c *Cut) bool {
		if !slices.Contains(c.working, n.ID) {
			return false
		}
		l.rounds[n] = append(l.rounds[n], c)
		for _, input := range c.inputs {
			if !slices.Contains(input.working, n.ID) {
				in.read(input)
			}
		}
		outer := slices.DeleteFunc(slices.Clone(c.working), func(id int) bool { return id == n.ID })
		in.working = append(in.working, outer...)
		return true
	})
}

// tooLargeToBroadcast picks the joins whose tables, with those before them in
// their stage, would take more than their share of memory.
func (l *Layout) tooLargeToBroadcast() map[*logical.Join]bool {
	budget := l.splitter.options.TableBudget()
	shuffled := map[*logical.Join]bool{}
	for _, c := range l.cuts {
		total := 0.0
		for _, member := range c.Members {
			n, ok := member.(*logical.Join)
			if !ok || budget == 0 {
				continue
			}
			_, keys := sideKeys(n)
			if total += l.TableBytes(n); total > budget && len(keys) > 0 {
				shuffled[n], total = true, 0
			}
		}
	}
	return shuffled
}

// TableBytes estimates the size of a join's hash table.
func (l *Layout) TableBytes(n *logical.Join) float64 {
	_, build := Sides(n)
	rows, columns := l.Estimator.Of(build), logical.Given(build)
	if c := l.kept[build]; c != nil {
		columns = c.needed
	}
	return estimate.TableBytes(rows.Rows, rows.Width(columns))
}
