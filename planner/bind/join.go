package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// filteringJoins give only the left side's rows.
var filteringJoins = map[string]logical.JoinKind{parse.Semi: logical.Semi, parse.Anti: logical.Anti}

func (b *binder) join(n *parse.Node, before []binding, outer *scope) (logical.Node, []binding) {
	leftItem := n.Child("larg")
	filterKind, filters := filteringJoins[leftItem.Child("rarg").Text("relname")]
	if filters {
		leftItem = leftItem.Child("larg")
	}
	left, leftNames := b.fromItem(leftItem, before, outer)
	right, rightNames := b.fromItem(n.Child("rarg"), slices.Concat(before, leftNames), outer)
	b.checkTableNames(n.Child("rarg"), leftNames, rightNames)
	kind, at := n.Text("jointype"), n.Child("rarg").Location()
	if (kind == "JOIN_RIGHT" || kind == "JOIN_FULL") && len(correlation(left, right)) > 0 {
		b.fail(sqlerr.At(at, "the LATERAL side of a RIGHT or FULL JOIN cannot use the other side").WithHint("use an inner or a LEFT JOIN"))
	}
	pairs := b.usingPairs(n, leftNames, rightNames)
	s := outer.within("JOIN conditions", slices.Concat(leftNames, rightNames))
	s.unreachable = before
	condition := b.optionalCondition(n.Child("quals"), "ON", s)
	for _, pair := range pairs {
		condition = allOf(condition, b.compare(at, expr.OpEq, pair[0].ref(), pair[1].ref()))
	}
	if condition != nil && condition.Op == expr.OpConst && condition.Value.Bool {
		condition = nil
	}
	if b.err != nil {
		return oneRow(), nil
	}
	if filters {
		return b.keep(b.outerJoin(at, filterKind, left, right, condition), left.Columns()), leftNames
	}
	var node logical.Node
	switch kind {
	case "JOIN_LEFT":
		node = b.outerJoin(at, logical.Left, left, right, condition)
	case "JOIN_RIGHT":
		node = b.outerJoin(at, logical.Left, right, left, condition)
	case "JOIN_FULL":
		node = b.outerJoin(at, logical.Full, left, right, condition)
	default:
		plain, nested := b.splitBySubqueries(condition)
		node = b.filter(b.apply(logical.Inner, left, right, allOf(plain...)), allOf(nested...))
	}
	node, bindings := b.mergeColumns(n, node, pairs, s.bindings)
	if n.Child("alias") != nil {
		visible := slices.DeleteFunc(bindings, func(c binding) bool { return c.merged || c.synonym })
		bindings = b.aliased(n, "", mapped(visible, func(c binding) expr.Column { return c.column }))
	}
	return node, bindings
}

func (c binding) ref() *expr.Expr {
	e := expr.Ref(c.column)
	if c.table != "" {
		e.Name = c.table + "." + e.Name
	}
	return e
}

// outerJoin joins each subquery of the condition to the side that it depends on.
func (b *binder) outerJoin(at int, kind logical.JoinKind, left, right logical.Node, condition *expr.Expr) logical.Node {
	needsBoth := false
	condition = condition.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch q := b.subqueries[e.Column]; {
		case q == nil:
		case !b.dependsOn(q, logical.SetOf(left.Columns())):
			return b.attach(&right, e)
		case !b.dependsOn(q, logical.SetOf(right.Columns())):
			return b.attach(&left, e)
		default:
			needsBoth = true
		}
		return e
	})
	switch {
	case !needsBoth:
		return b.apply(kind, left, right, condition)
	case kind == logical.Full:
		b.unsupported(at, "a subquery that uses both sides of a FULL JOIN", "write a LEFT JOIN, and add the unmatched right rows with UNION ALL")
		return left
	}
	return b.apply(kind, left, b.filter(right, condition), nil)
}

// usingPairs gives the left and the right column of each name in USING, or of each that a NATURAL join shares.
func (b *binder) usingPairs(n *parse.Node, left, right []binding) [][2]binding {
	names, at := n.Names("usingClause"), n.Child("rarg").Location()
	if n.Flag("isNatural") {
		for _, c := range left {
			if found := lookup(right, nil, c.column.Name); !c.merged && !c.synonym && len(found) > 0 && !found[0].synonym {
				names = append(names, c.column.Name)
			}
		}
	}
	find := func(bindings []binding, side, name string) binding {
		found := lookup(bindings, nil, name)
		switch len(found) {
		case 1:
			return found[0]
		case 0:
			columns := mapped(bindings, func(c binding) string { return c.column.Name })
			b.fail(suggest(sqlerr.At(at, "column %q of USING does not exist on the %s side", name, side), name, columns, "it has"))
		default:
			b.fail(sqlerr.At(at, "column %q is ambiguous on the %s side of the join", name, side).WithHint("join with ON"))
		}
		return binding{}
	}
	var pairs [][2]binding
	for i, name := range names {
		pairs = append(pairs, [2]binding{find(left, "left", name), find(right, "right", name)})
		if slices.ContainsFunc(names[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) }) {
			b.fail(sqlerr.At(at, "USING names column %q more than once", name))
		}
	}
	return pairs
}

// mergeColumns puts one column for each pair in front, and hides the pair behind their tables' names.
func (b *binder) mergeColumns(n *parse.Node, join logical.Node, pairs [][2]binding, bindings []binding) (logical.Node, []binding) {
	if len(pairs) == 0 {
		return join, bindings
	}
	p := b.extend(join)
	var merged []expr.Column
	for _, pair := range pairs {
		sides := b.merge(n.Location(), "USING", []*expr.Expr{pair[0].ref(), pair[1].ref()})
		value := sides[0]
		switch n.Text("jointype") {
		case "JOIN_RIGHT":
			value = sides[1]
		case "JOIN_FULL":
			value = coalesce(sides...)
		}
		column := p.column(value, pair[0].column.Name)
		column.Name = pair[0].column.Name
		merged = append(merged, column)
		for i, c := range bindings {
			bindings[i].merged = c.merged || c == pair[0] || c == pair[1]
		}
	}
	return p.finish(), append(bindingsOf(n.Child("join_using_alias").Text("aliasname"), merged), bindings...)
}
