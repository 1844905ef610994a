package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/decorrelate"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// joinKinds lacks a right join, which is a left join with its sides swapped.
var joinKinds = [...]logical.JoinKind{
	syntax.InnerJoin: logical.Inner, syntax.LeftJoin: logical.Left, syntax.RightJoin: logical.Left,
	syntax.FullJoin: logical.Full, syntax.SemiJoin: logical.Semi, syntax.AntiJoin: logical.Anti,
}

func (b *binder) join(n *syntax.Join, before []names.Binding, outer *scope) source {
	left := b.fromItem(n.Left, before, outer)
	visible := left.bindings
	if len(before) > 0 {
		visible = slices.Concat(before, left.bindings)
	}
	right, rightAt := b.fromItem(n.Right, visible, outer), n.Right.Span().At
	b.checkTableNames(n.Right, left.bindings, right.bindings)
	keepsRight := n.Kind == syntax.RightJoin || n.Kind == syntax.FullJoin
	if keepsRight && len(decorrelate.Correlation(left.node, right.node)) > 0 {
		b.Fail(sqlerr.At(rightAt, "the LATERAL side of a RIGHT or FULL JOIN cannot use the other side").
			WithHint("use an inner or a LEFT JOIN"))
	}
	pairs := b.usingPairs(n, left.bindings, right.bindings)
	s := outer.within("JOIN conditions", slices.Concat(left.bindings, right.bindings))
	s.unreachable = before
	on, late := n.On, slices.Concat(left.late, right.late)
	if keepsRight && len(late) > 0 || n.Kind == syntax.LeftJoin && len(right.late) > 0 {
		b.HandOver(sqlerr.ReasonConstruct, "a condition below an outer join uses names from outside its own join")
	}
	if b.dialect.OnActsAsWhere && n.Kind == syntax.InnerJoin && on != nil && s.reachesOut(on) {
		on, late = nil, append(late, on)
	}
	terms := []*expr.Expr{s.clause(on, "ON")}
	for i, pair := range pairs {
		op := expr.OpEq
		if n.AsOf && i == len(pairs)-1 {
			op = expr.OpGe
		}
		terms = append(terms, b.typer.Compare(rightAt, op, b.value(pair[0]), b.value(pair[1])))
	}
	condition := build.AllOf(terms...)
	if condition != nil && condition.Op == expr.OpConst && condition.Value.Bool {
		condition = nil
	}
	if b.Failed() {
		return noSource()
	}

	at, node := b.at(n.Clause), b.joinNode(n, left.node, right.node, condition)
	if b.Failed() {
		return noSource()
	}
	if n.Kind == syntax.SemiJoin || n.Kind == syntax.AntiJoin {
		return source{node: at.Keep(node, left.node.Columns()), bindings: left.bindings}
	}
	joined := b.mergeColumns(n, at, source{node: node, bindings: s.columns.All}, pairs)
	joined.order, joined.late = b.nested(left.order, right.order), late
	// The right rows without a match come last.
	joined.order.unknown = joined.order.unknown || keepsRight
	if n.Alias.Name != "" {
		visible := slices.DeleteFunc(joined.bindings, func(c names.Binding) bool { return c.Merged || c.Synonym })
		columns := build.Map(visible, func(c names.Binding) expr.Column { return c.Column })
		joined.bindings = b.aliased(n.At, n.Alias, "", columns)
	}
	return joined
}

func (b *binder) joinNode(n *syntax.Join, left, right logical.Node, condition *expr.Expr) logical.Node {
	if n.AsOf {
		return b.asOfJoin(n, left, right, condition)
	}
	if n.Kind == syntax.RightJoin {
		left, right = right, left
	}
	node, possible := b.subqueries.Join(b.at(n.Clause), joinKinds[n.Kind], left, right, condition)
	if !possible {
		b.Unsupported(n.Right.Span().At, "a subquery that uses both sides of a FULL JOIN",
			"write a LEFT JOIN, and add the unmatched right rows with UNION ALL")
	}
	return node
}

func (b *binder) value(c names.Binding) *expr.Expr { return b.typer.Named(c.Ref()) }

// reachesOut reports whether a condition, apart from its subqueries, has a name that the scope's own columns lack.
func (s *scope) reachesOut(condition syntax.Expr) (found bool) {
	syntax.Walk(condition, func(node syntax.Node) bool {
		if ref, isRef := node.(*syntax.ColumnRef); isRef {
			found = found || len(s.columns.Lookup(ref.Qualifier, ref.Name)) == 0
		}
		_, isQuery := node.(*syntax.Query)
		return !found && !isQuery
	})
	return found
}

// usingPairs gives the left and the right column of each name in USING, or of each that a NATURAL join shares.
func (b *binder) usingPairs(n *syntax.Join, leftColumns, rightColumns []names.Binding) (pairs [][2]names.Binding) {
	left, right := &names.Set{All: leftColumns}, &names.Set{All: rightColumns}
	shared, at := slices.Clip(n.Using), n.Right.Span().At
	for i := 0; n.Natural && i < len(left.All); i++ {
		c := left.All[i]
		if found := right.Lookup(nil, c.Name()); !c.Merged && !c.Synonym && len(found) > 0 && !found[0].Synonym {
			shared = append(shared, c.Name())
		}
	}
	find := func(columns *names.Set, side, name string) names.Binding {
		switch found := columns.Lookup(nil, name); {
		case len(found) == 1:
			return found[0]
		case b.Failed():
		case len(found) == 0:
			err := sqlerr.At(at, "column %q of USING does not exist on the %s side", name, side)
			b.Fail(fault.Suggest(err, name, build.Map(columns.All, names.Binding.Name), "it has"))
		default:
			b.Fail(sqlerr.At(at, "column %q is ambiguous on the %s side of the join", name, side).
				WithHint("join with ON"))
		}
		return names.Binding{}
	}
	seen := map[string]bool{}
	for _, name := range shared {
		pairs = append(pairs, [2]names.Binding{find(left, "left", name), find(right, "right", name)})
		if seen[names.Fold(name)] {
			b.Fail(sqlerr.At(at, "USING names column %q more than once", name))
		}
		seen[names.Fold(name)] = true
	}
	return pairs
}

// mergeColumns puts one column for each pair in front or in the place of its left side,
// and hides the pair behind their tables' names.
func (b *binder) mergeColumns(n *syntax.Join, at build.Builder, joined source, pairs [][2]names.Binding) source {
	if len(pairs) == 0 {
		return joined
	}
	p, hidden := at.Extend(joined.node), map[names.Binding]bool{}
	var merged []expr.Column
	for _, pair := range pairs {
		sides := []*expr.Expr{pair[0].Ref(), pair[1].Ref()}
		if n.Kind == syntax.FullJoin || !b.dialect.UsingInPlace {
			sides = b.typer.Merge(n.At, "USING", sides)
		}
		value := sides[0]
		switch n.Kind {
		case syntax.RightJoin:
			value = sides[1]
		case syntax.FullJoin:
			value = b.typer.Function(n.At, "coalesce", sides)
		default:
		}
		column := p.Column(value, pair[0].Name())
		column.Name = pair[0].Name()
		b.typer.Declare(column, b.typer.Facts(value))
		merged, hidden[pair[0]], hidden[pair[1]] = append(merged, column), true, true
	}
	var bindings []names.Binding
	if !b.dialect.UsingInPlace {
		bindings = names.Of(n.UsingAlias, merged)
	}
	for _, c := range joined.bindings {
		if hidden[c] && b.dialect.UsingInPlace {
			if i := slices.IndexFunc(pairs, func(pair [2]names.Binding) bool { return pair[0] == c }); i >= 0 {
				bindings = append(bindings, names.Binding{Column: merged[i]})
			}
		}
		c.Merged = c.Merged || hidden[c]
		bindings = append(bindings, c)
	}
	return source{node: p.Finish(), bindings: bindings}
}
