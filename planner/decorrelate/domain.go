package decorrelate

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// pusher pushes the domain down through one subquery. The columns that hold a value of the domain are its keys.
type pusher struct {
	b        build.Builder
	outer    []expr.Column
	outerSet logical.ColumnSet
	domain   *build.Shared
	// isGuarded says that the subquery must run only for the values of the domain.
	isGuarded bool
	// carriers has the keys of each shared subplan that has gained them.
	carriers map[int][]expr.Column
}

func (p *pusher) freshKeys() []expr.Column {
	return build.Map(p.outer, func(c expr.Column) expr.Column {
		return p.b.IDs.Column("outer."+strings.TrimPrefix(c.Name, "outer."), c.Type)
	})
}

func (p *pusher) readDomain() (logical.Node, []expr.Column) {
	keys := p.freshKeys()
	return p.b.Read(p.domain, keys), keys
}

func (p *pusher) correlated(node logical.Node) bool {
	return anyNode(node, func(n logical.Node) bool {
		ref, isRef := n.(*logical.SharedRef)
		return isRef && p.carriers[ref.ID] != nil || readAt(n, p.outerSet)
	})
}

// localized copies a node so that it reads keys in place of the outer columns.
func localized[N logical.Node](p *pusher, n N, keys []expr.Column) N {
	return build.Substituting(p.outer, keys).Node(n).(N)
}

// push gives node's rows for every value of the domain, and the keys that hold that value.
func (p *pusher) push(node logical.Node) (logical.Node, []expr.Column) {
	if !p.correlated(node) {
		domain, keys := p.readDomain()
		return p.b.Join(logical.Inner, domain, node), keys
	}
	switch n := node.(type) {
	case *logical.Join:
		return p.join(n)
	case *logical.Aggregate:
		return p.aggregate(n)
	case *logical.Union:
		return p.union(n)
	case *logical.With:
		return p.with(n)
	case *logical.Recursive:
		return p.recursive(n)
	case *logical.SharedRef:
		keys, ref := p.freshKeys(), *n
		ref.Sources, ref.Output = slices.Concat(n.Sources, expr.IDs(p.carriers[n.ID])), slices.Concat(n.Output, keys)
		return &ref, keys
	case *logical.Limit:
		ordered, order := build.WithoutSort(n.Input)
		input, keys := p.push(ordered)
		return limitEach(p.b, input, keys, order, n), keys
	}
	return p.unary(node)
}

func (p *pusher) unary(node logical.Node) (logical.Node, []expr.Column) {
	input, keys := p.push(node.Children()[0])
	switch n := localized(p, node, keys).(type) {
	case *logical.Filter:
		n.Input = input
		return n, keys
	case *logical.Unnest:
		n.Input = input
		return n, keys
	case *logical.Project:
		return build.Passing(n, input, keys), keys
	case *logical.Window:
		n.Input, n.PartitionBy = input, build.AppendNew(keys, n.PartitionBy...)
		return n, keys
	case *logical.Expand:
		copies := p.b.Fresh(keys)
		n.Input, n.Output = input, slices.Concat(n.Output, copies)
		n.Rows = build.Map(n.Rows, func(row []*expr.Expr) []*expr.Expr { return slices.Concat(row, expr.Refs(keys)) })
		return n, copies
	}
	// A Sort that no Limit uses has no effect.
	return input, keys
}

// join gives the domain to each side that is correlated, or whose unmatched rows the join keeps.
func (p *pusher) join(n *logical.Join) (logical.Node, []expr.Column) {
	n = p.withRightPulled(n)
	pushRight := p.correlated(n.Right) || n.Kind == logical.Full
	pushLeft := n.Kind != logical.Inner || !pushRight || p.correlated(n.Left)
	left, right := n.Left, n.Right
	var keys, rightKeys []expr.Column
	if pushLeft {
		left, keys = p.push(left)
	}
	if pushRight {
		right, rightKeys = p.push(right)
	}
	if !pushLeft {
		keys = rightKeys
	}
	join := localized(p, n, keys)
	join.Left, join.Right = left, right
	if !pushLeft || !pushRight {
		return join, keys
	}
	sameKeys := build.SameValues(keys, rightKeys).From(p.b.Origin)
	if n.NullAware {
		return markThreeValued(p.b.At(n.Origin), left, right, sameKeys, join.Condition, n.Mark), keys
	}
	if join.Condition = build.AllOf(sameKeys, join.Condition).From(n.Origin); n.Kind != logical.Full {
		return join, keys
	}
	projection, merged := p.b.Extend(join), p.b.Fresh(keys)
	for i, key := range merged {
		projection.Define(key, build.Coalesce(expr.Ref(keys[i]), expr.Ref(rightKeys[i])))
	}
	return projection.Finish(), merged
}

// withRightPulled moves the correlated conditions of a nested subquery into its join, where the left side has the
// domain anyway. Otherwise the subquery's rows would be paired with all values of the domain.
func (p *pusher) withRightPulled(n *logical.Join) *logical.Join {
	if p.isGuarded || n.NullAware || n.Kind.GivesPairs() && n.Kind != logical.Left || !p.correlated(n.Right) {
		return n
	}
	right, conditions, ok := puller{p.outerSet, p.b}.pull(n.Right)
	if !ok || p.correlated(right) {
		return n
	}
	join := *n
	join.Right, join.Condition = right, build.AllOf(append(conditions, n.Condition)...).From(n.Origin)
	return &join
}

func (p *pusher) aggregate(n *logical.Aggregate) (logical.Node, []expr.Column) {
	input, keys := p.push(n.Input)
	grouped := localized(p, n, keys)
	grouped.Input, grouped.Keys = input, build.AppendNew(n.Keys, keys...)
	if len(n.Keys) > 0 {
		return grouped, keys
	}
	// Without GROUP BY there is a row even for a value of the domain that has no input.
	for i := range grouped.Calls {
		grouped.Calls[i].Output = p.b.IDs.Column(n.Calls[i].Output.Name, n.Calls[i].Output.Type)
	}
	domain, all := p.readDomain()
	projection := p.b.Project(p.b.Join(logical.Left, domain, grouped, build.SameValues(all, keys)))
	projection.Pass(all...)
	empty := overNoRows(grouped.Calls)
	for i, call := range grouped.Calls {
		projection.Define(n.Calls[i].Output, expr.Ref(call.Output).Substitute(empty))
	}
	return projection.Finish(), all
}

func (p *pusher) union(n *logical.Union) (logical.Node, []expr.Column) {
	keys := p.freshKeys()
	union := &logical.Union{Output: slices.Concat(n.Output, keys), Origin: n.Origin}
	for i, input := range n.Inputs {
		input, own := p.push(input)
		union.Inputs = append(union.Inputs, input)
		union.Sources = append(union.Sources, slices.Concat(n.Sources[i], expr.IDs(own)))
	}
	return union, keys
}

func (p *pusher) with(n *logical.With) (logical.Node, []expr.Column) {
	definition := n.Definition
	if p.correlated(definition) {
		definition, p.carriers[n.ID] = p.push(definition)
	}
	body, keys := p.push(n.Body)
	return n.WithChildren([]logical.Node{definition, body}), keys
}

func (p *pusher) recursive(n *logical.Recursive) (logical.Node, []expr.Column) {
	keys, pushed := p.freshKeys(), *n
	p.carriers[n.ID], p.domain.ReadInLoop = keys, true
	anchor, anchorKeys := p.push(n.Anchor)
	step, stepKeys := p.push(n.Step)
	pushed.Anchor, pushed.AnchorSources = anchor, slices.Concat(n.AnchorSources, expr.IDs(anchorKeys))
	pushed.Step, pushed.StepSources = step, slices.Concat(n.StepSources, expr.IDs(stepKeys))
	pushed.Output = slices.Concat(n.Output, keys)
	return &pushed, keys
}
