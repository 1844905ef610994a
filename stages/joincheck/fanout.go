package joincheck

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// In
//
//	SELECT sum(o.total) FROM orders o JOIN payments p USING (order_id)
//
// an order with two payments is added twice. Nothing in the SQL shows that, but the run does: the join made more
// pairs than it had matching orders.
//
// The search goes down from each call to the rows that its value comes from, and stops at a grouping, which makes
// new rows. On the way, a join is at fault if the value comes from one side only, and rows of that side were in
// several pairs. A value from both sides, as in price * quantity, belongs to the pair and is not repeated.
//
// A finding must be true, so the search keeps quiet where the copies may not have reached the call together:
//
//   - A later operator tells the copies apart, by a column of the other side or by their position, and dropped as
//     many rows as there are extra copies. Keeping the latest payment of each order does that.
//   - The call is grouped by the other side, with a group for each of its rows. A running total by self-join is, and
//     so is a correlated subquery.
//
// It also keeps quiet where the call allows for the copies: see harmless.go.

// FanOuts finds the sums, averages and counts of values that a join or an unnest repeated.
func (c *Checker) FanOuts() (found []record.FanOut) {
	for _, stage := range c.ran {
		grouping, ok := stage.Root.(*stages.PartialAggregate)
		if !ok {
			continue
		}
		for _, call := range grouping.Calls {
			if len(found) == maxFound {
				return found
			}
			if call.Origin == 0 || !addsUp(call) {
				continue
			}
			s := search{Checker: c, call: call, grouping: grouping, visited: map[stages.Node]bool{}}
			if fanOut := s.examine(stage.ID); fanOut != nil && !hasCall(found, fanOut.Call) {
				found = append(found, *fanOut)
			}
		}
	}
	return found
}

func addsUp(call expr.Aggregate) bool {
	adding := []function.Accumulator{function.AccumulatesSum, function.AccumulatesMean, function.AccumulatesCount}
	return slices.Contains(adding, call.Traits().Accumulator)
}

func hasCall(found []record.FanOut, call record.TextSpan) bool {
	return slices.ContainsFunc(found, func(f record.FanOut) bool { return f.Call == call })
}

// search follows one call down the plan.
type search struct {
	*Checker
	call     expr.Aggregate
	grouping *stages.PartialAggregate
	visited  map[stages.Node]bool

	// source is the first operator that the call's value comes from, and values has all columns that the call reads.
	source stages.Node
	values logical.ColumnSet
	// byTable says that the call was reduced to counting the rows of source, so no column leads there.
	byTable bool
	// regrouped says that the optimizer split the call, and that this is its second step.
	regrouped bool
	// keys has the columns that the call is grouped by, and groups is the number of groups.
	keys   logical.ColumnSet
	groups int64
	// cte is the one that holds the call, if any.
	cte string
}

// above is what the operators between a join and the call did with the join's rows.
type above struct {
	// tested has the columns by which they chose rows. byPosition says that they may also have numbered them.
	tested     logical.ColumnSet
	byPosition bool
	dropped    int64
}

// countless stands for so many dropped rows that no copy is sure to be left.
const countless = math.MaxInt64 / 2

func (s *search) examine(stage int) *record.FanOut {
	call, grouping := s.call, s.grouping
	if s.source, s.regrouped = s.sourceOfCall(call, s.origins); s.source == nil {
		return nil
	}
	s.byTable, s.cte = len(call.Args) == 0, grouping.Origin.CTE
	s.values = s.with(nil, append(slices.Clip(call.Args), call.Filter)...)
	s.keys = s.with(nil, expr.Refs(grouping.Keys)...)
	if final := s.finals[stage]; final != nil {
		s.groups = s.counts(final.ID).Rows
	}
	found := s.descend(grouping.Input, above{})
	if found == nil {
		return nil
	}
	found.Call, found.Grouping = record.TextSpan(s.origins.Get(call.Origin).Anchor), grouping.ID
	if s.regrouped {
		// The optimizer summed groups of rows before the join, so the join's counts are not of the user's rows.
		found.Rows, found.Copies = nil, nil
	}
	return found
}

func (s *search) descend(node stages.Node, path above) *record.FanOut {
	if s.visited[node] {
		return nil
	}
	s.visited[node] = true
	switch n := node.(type) {
	case *stages.Join:
		return s.descendJoin(n, path)
	case *stages.Unnest:
		if found := s.repeatedBy(n, path); found != nil {
			return found
		}
		// Its own rows say nothing of how many input rows it dropped.
		path.dropped += s.counts(n.Input.Info().ID).Rows - s.counts(n.ID).Unnested
		return s.descend(n.Input, path)
	case *stages.Filter:
		path.tested = s.with(path.tested, n.Predicate)
	case *stages.Window:
		if s.readsWindow(n) {
			return nil
		}
		path.byPosition = true
	case *stages.Limit, *stages.Merge:
		path.byPosition = true
	}
	for _, input := range s.inputs(node) {
		below := path
		below.dropped += max(s.counts(input.Info().ID).Rows-s.counts(node.Info().ID).Rows, 0)
		if found := s.descend(input, below); found != nil {
			return found
		}
	}
	return nil
}

// side is one input of a join, with the number of its rows that matched.
type side struct {
	node    stages.Node
	keys    []expr.ColumnID
	matched int64
	// kept says that unmatched rows are output too.
	kept bool
	// cte names the rows that the keys belong to, if the join reads them as a CTE.
	cte string
}

func (s *search) sides(n *stages.Join) (probe, build side) {
	counts := s.counts(n.ID)
	probe, build = side{node: n.Probe, matched: counts.ProbeMatched}, side{node: n.Build, matched: counts.BuildMatched}
	for _, key := range n.Keys {
		probe.keys, build.keys = append(probe.keys, key.Probe), append(build.keys, key.Build)
	}
	keepsLeft := n.Kind.KeepsLeftRows() && n.Kind.GivesPairs()
	probe.kept = n.Kind == logical.Full || keepsLeft && !n.BuildIsLeft
	build.kept = n.Kind == logical.Full || keepsLeft && n.BuildIsLeft
	probe.cte, build.cte = s.ifCTE(n.ProbeName), s.ifCTE(n.BuildName)
	return probe, build
}

func (s *search) ifCTE(name string) string {
	if slices.ContainsFunc(s.origins.CTEs, func(cte origin.Block) bool { return cte.Name == name }) {
		return name
	}
	return ""
}

func (s *search) descendJoin(n *stages.Join, path above) *record.FanOut {
	probe, build := s.sides(n)
	inProbe, inBuild := s.holdsValue(probe.node), s.holdsValue(build.node)
	own, other := probe, build
	if !inProbe {
		own, other = build, probe
	}
	later := path
	later.dropped += s.droppedLater(n)
	if inProbe != inBuild && s.repeats(n, own, other, later) {
		return &record.FanOut{
			Join: n.ID, Table: s.nameOfValues(own), Other: s.nameOfSide(other),
			Rows: &own.matched, Copies: record.Known(s.counts(n.ID).Pairs),
			AcrossGroups: touches(s.keys, other.node),
		}
	}
	path.tested = s.withCondition(path.tested, n)
	switch rows := s.counts(own.node.Info().ID).Rows; {
	case !inProbe && !inBuild:
		return nil
	case inProbe && inBuild:
		// Copies that differ in a column which this join tests meet different rows here, so their values differ.
		path.dropped = countless
		if found := s.descend(other.node, path); found != nil {
			return found
		}
	case inProbe && s.counts(n.ID).Moved:
		path.dropped += s.droppedFromProbe(n)
	case !n.Kind.GivesPairs():
		path.dropped += rows - s.counts(n.ID).Rows
	case !own.kept:
		path.dropped += max(rows-own.matched, 0)
	}
	return s.descend(own.node, path)
}

// droppedFromProbe counts the rows that a moved join took and did not give.
func (s *search) droppedFromProbe(n *stages.Join) int64 {
	counts := s.counts(n.ID)
	if n.Kind == logical.Inner {
		return counts.Taken - counts.ProbeMatched
	}
	return max(counts.Taken-counts.Given, 0)
}

// droppedLater counts the rows dropped by the joins that were planned below n, and may have run after it.
func (s *search) droppedLater(n *stages.Join) int64 {
	below, joins := n.Probe.(*stages.Join)
	if !joins || !s.counts(n.ID).Moved || !s.counts(below.ID).Moved {
		return 0
	}
	return s.droppedFromProbe(below) + s.droppedLater(below)
}

// nameOfValues names the rows of a side that the call's values come from. The side may have joined several tables,
// so its own name fits only if its keys come from the same rows.
func (s *search) nameOfValues(own side) string {
	source := s.source
	if !s.regrouped && !s.byTable {
		source = s.sourceOf(own.node, expr.IDs(s.values.Keep(own.node.Info().Columns)))
	}
	if own.cte != "" && s.sourceOf(own.node, own.keys) == source {
		return own.cte
	}
	return nameOf(source)
}

// nameOfSide names the rows that a join's keys come from. Those of a grouped CTE are not its table's.
// A grouping in the call's own CTE may be the optimizer's, which the query has no name for.
func (s *search) nameOfSide(other side) string {
	if other.cte != "" {
		return other.cte
	}
	keys := s.withColumns(nil, other.keys...)
	for _, stage := range slices.Backward(s.ran) {
		groups := s.finals[stage.ID]
		if groups != nil && groups.Origin.CTE != "" && groups.Origin.CTE != s.cte &&
			touches(keys, groups) && s.reaches(other.node, groups) {
			return groups.Origin.CTE
		}
	}
	return nameOf(s.sourceOf(other.node, other.keys))
}

// repeats reports whether a join made copies of own's rows that are sure to have reached the call.
func (s *search) repeats(n *stages.Join, own, other side, path above) bool {
	extra := s.counts(n.ID).Pairs - own.matched
	toldApart := path.byPosition || touches(path.tested, other.node)
	switch {
	case !n.Kind.GivesPairs() || extra <= 0:
		return false
	case toldApart && path.dropped >= extra, s.averagesEvenly(n), s.sharesOut(other):
		return false
	}
	return !touches(s.keys, other.node) || s.groups < other.matched-path.dropped
}

// repeatedBy judges an unnest as a join whose other side is the elements. A series under the keys of the grouping
// spreads a value over days or the like, which is what it is written for.
func (s *search) repeatedBy(n *stages.Unnest, path above) *record.FanOut {
	readsElements := func(columns logical.ColumnSet) bool { return len(columns.Keep(n.Added())) > 0 }
	counts, grouped := s.counts(n.ID), readsElements(s.keys)
	extra, toldApart := counts.Rows-counts.Unnested, path.byPosition || readsElements(path.tested)
	switch {
	case extra <= 0 || readsElements(s.values) || !s.holdsValue(n.Input) || toldApart && path.dropped >= extra:
		return nil
	case grouped && (n.Sequences[0].Kind != expr.SequenceLists || s.groups >= counts.Rows-path.dropped):
		return nil
	}
	return &record.FanOut{
		Join: n.ID, Table: s.nameOfValues(side{node: n.Input}),
		Rows: &counts.Unnested, Copies: &counts.Rows, AcrossGroups: grouped,
	}
}

func (s *search) holdsValue(node stages.Node) bool {
	return touches(s.values, node) || s.byTable && s.reaches(node, s.source)
}

func touches(columns logical.ColumnSet, node stages.Node) bool {
	return slices.ContainsFunc(node.Info().Columns, func(c expr.Column) bool { return columns.Has(c.ID) })
}
