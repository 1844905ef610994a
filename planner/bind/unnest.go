package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// apply joins a right side that may read the left side's columns.
func (b *binder) apply(kind logical.JoinKind, left, right logical.Node, condition *expr.Expr) logical.Node {
	if n, isProject := right.(*logical.Project); isProject && kind == logical.Inner && readAt(n, logical.SetOf(left.Columns())) {
		return filtered(passing(n, b.apply(kind, left, n.Input, nil), left.Columns()), condition)
	}
	d := b.decorrelate(left, right)
	return d.enclose(&logical.Join{Kind: kind, Left: d.left, Right: d.right, Condition: allOf(d.condition, condition)})
}

// decorrelated is two sides that no longer read each other. The right rows that
// belong to a left row are those that meet the condition.
type decorrelated struct {
	left, right logical.Node
	condition   *expr.Expr
	// enclose puts what the two sides share around their join.
	enclose func(join logical.Node) logical.Node
}

func (b *binder) decorrelate(left, right logical.Node) decorrelated {
	outer := correlation(left, right)
	d := decorrelated{left: left, right: right, enclose: func(join logical.Node) logical.Node { return join }}
	if len(outer) == 0 || b.stopped() {
		return d
	}
	if pulled, conditions, ok := (puller{b, logical.SetOf(outer)}).pull(right); ok {
		d.right, d.condition = pulled, allOf(conditions...)
		return d
	}
	columns := left.Columns()
	rows := b.share("outer rows", left)
	keys, values := b.fresh(outer), rows
	values.sources = mapped(outer, func(c expr.Column) expr.ColumnID { return rows.sources[expr.Position(columns, c.ID)] })
	u := &unnester{
		binder: b, outer: outer, outerSet: logical.SetOf(outer), carriers: map[int][]expr.Column{},
		domain: shared{id: b.ids.Shared(), name: "outer values", definition: distinct(values.read(keys), keys), sources: expr.IDs(keys)},
	}
	d.left = rows.read(columns)
	d.right, keys = u.push(right)
	d.condition = sameValues(outer, keys)
	d.enclose = func(join logical.Node) logical.Node { return rows.around(u.domain.around(join, u.readers), 2) }
	return d
}

// unnester removes correlation of any shape, after Neumann and Kemper. The
// domain is the distinct values of the outer columns. It is joined in below the
// lowest operators that read them, and each operator above is made to work on
// every value of the domain apart.
type unnester struct {
	*binder
	outer    []expr.Column
	outerSet logical.ColumnSet
	domain   shared
	readers  int
	// carriers has the domain's columns in each shared subplan that has gained them.
	carriers map[int][]expr.Column
}

func (u *unnester) freshKeys() []expr.Column {
	return mapped(u.outer, func(c expr.Column) expr.Column {
		return u.ids.Column("outer."+strings.TrimPrefix(c.Name, "outer."), c.Type)
	})
}

func (u *unnester) readDomain() (logical.Node, []expr.Column) {
	u.readers++
	keys := u.freshKeys()
	return u.domain.read(keys), keys
}

func (u *unnester) correlated(node logical.Node) bool {
	return anyNode(node, func(n logical.Node) bool {
		ref, isRef := n.(*logical.SharedRef)
		return isRef && u.carriers[ref.ID] != nil || readAt(n, u.outerSet)
	})
}

// localized copies a node so that it reads keys in place of the outer columns.
func localized[N logical.Node](u *unnester, n N, keys []expr.Column) N {
	return substituting(substitution(u.outer, keys)).node(n).(N)
}

// push gives node's rows for every value of the domain, and the columns that hold that value.
func (u *unnester) push(node logical.Node) (logical.Node, []expr.Column) {
	if !u.correlated(node) {
		domain, keys := u.readDomain()
		return &logical.Join{Left: domain, Right: node}, keys
	}
	switch n := node.(type) {
	case *logical.Join:
		return u.join(n)
	case *logical.Aggregate:
		return u.aggregate(n)
	case *logical.Union:
		return u.union(n)
	case *logical.With:
		return u.with(n)
	case *logical.Recursive:
		return u.recursive(n)
	case *logical.SharedRef:
		keys := u.freshKeys()
		return &logical.SharedRef{ID: n.ID, Name: n.Name, Sources: slices.Concat(n.Sources, expr.IDs(u.carriers[n.ID])), Output: slices.Concat(n.Output, keys)}, keys
	case *logical.Limit:
		ordered, order := u.withoutSort(n.Input)
		input, keys := u.push(ordered)
		return u.limitEach(input, keys, order, n), keys
	}
	return u.unary(node)
}

func (u *unnester) unary(node logical.Node) (logical.Node, []expr.Column) {
	input, keys := u.push(node.Children()[0])
	switch n := localized(u, node, keys).(type) {
	case *logical.Filter:
		return filtered(input, n.Predicate), keys
	case *logical.Project:
		return passing(n, input, keys), keys
	case *logical.Window:
		n.Input, n.PartitionBy = input, appendNew(keys, n.PartitionBy...)
		return n, keys
	case *logical.Expand:
		copies := u.fresh(keys)
		rows := mapped(n.Rows, func(row []*expr.Expr) []*expr.Expr { return slices.Concat(row, refs(keys)) })
		return &logical.Expand{Input: input, Output: slices.Concat(n.Output, copies), Rows: rows}, copies
	}
	// A Sort that no Limit uses has no effect.
	return input, keys
}

func (u *unnester) join(n *logical.Join) (logical.Node, []expr.Column) {
	pushRight := u.correlated(n.Right) || n.Kind == logical.Full
	pushLeft := n.Kind != logical.Inner || !pushRight || u.correlated(n.Left)
	left, right := n.Left, n.Right
	var keys, rightKeys []expr.Column
	if pushLeft {
		left, keys = u.push(left)
	}
	if pushRight {
		right, rightKeys = u.push(right)
	}
	if !pushLeft {
		keys = rightKeys
	}
	join := localized(u, n, keys)
	join.Left, join.Right = left, right
	if !pushLeft || !pushRight {
		return join, keys
	}
	if n.NullAware {
		return u.markThreeValued(left, right, sameValues(keys, rightKeys), join.Condition, n.Mark), keys
	}
	if join.Condition = allOf(sameValues(keys, rightKeys), join.Condition); n.Kind != logical.Full {
		return join, keys
	}
	p, merged := u.extend(join), u.fresh(keys)
	for i, key := range merged {
		p.define(key, coalesce(expr.Ref(keys[i]), expr.Ref(rightKeys[i])))
	}
	return p.finish(), merged
}

func (u *unnester) aggregate(n *logical.Aggregate) (logical.Node, []expr.Column) {
	input, keys := u.push(n.Input)
	grouped := localized(u, n, keys)
	grouped.Input, grouped.Keys = input, appendNew(n.Keys, keys...)
	if len(n.Keys) > 0 {
		return grouped, keys
	}
	// Without keys there is a row even for a value that has no input.
	for i := range grouped.Calls {
		grouped.Calls[i].Output = u.ids.Column(n.Calls[i].Output.Name, n.Calls[i].Output.Type)
	}
	domain, all := u.readDomain()
	p, empty := u.project(&logical.Join{Kind: logical.Left, Left: domain, Right: grouped, Condition: sameValues(all, keys)}), overNoRows(grouped.Calls)
	p.pass(all...)
	for i, call := range grouped.Calls {
		p.define(n.Calls[i].Output, expr.Ref(call.Output).Substitute(empty))
	}
	return p.finish(), all
}

func (u *unnester) union(n *logical.Union) (logical.Node, []expr.Column) {
	keys := u.freshKeys()
	union := &logical.Union{Output: slices.Concat(n.Output, keys)}
	for i, input := range n.Inputs {
		input, own := u.push(input)
		union.Inputs, union.Sources = append(union.Inputs, input), append(union.Sources, slices.Concat(n.Sources[i], expr.IDs(own)))
	}
	return union, keys
}

func (u *unnester) with(n *logical.With) (logical.Node, []expr.Column) {
	definition := n.Definition
	if u.correlated(definition) {
		definition, u.carriers[n.ID] = u.push(definition)
	}
	body, keys := u.push(n.Body)
	return n.WithChildren([]logical.Node{definition, body}), keys
}

func (u *unnester) recursive(n *logical.Recursive) (logical.Node, []expr.Column) {
	keys, pushed := u.freshKeys(), *n
	u.carriers[n.ID] = keys
	anchor, anchorKeys := u.push(n.Anchor)
	step, stepKeys := u.push(n.Step)
	pushed.Anchor, pushed.AnchorSources = anchor, slices.Concat(n.AnchorSources, expr.IDs(anchorKeys))
	pushed.Step, pushed.StepSources = step, slices.Concat(n.StepSources, expr.IDs(stepKeys))
	pushed.Output = slices.Concat(n.Output, keys)
	// It is read in every round.
	u.readers++
	return &pushed, keys
}
