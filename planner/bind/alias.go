package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// An alias stands for its select item's expression. Writing that out at each use would make a chain of aliases
// grow exponentially. So a large item that is built on other aliases becomes one Let with a definition for
// each link of the chain:
//
//	SELECT ... AS a, a * a AS b, b * b AS c        c is (LET a := ..., b := a * a, c := b * b IN c)
//
// Such a Let is complete in itself, and can go wherever an expression can: into an aggregate, a subquery or WHERE.
// It is lazy, so a CASE that guards a use of the alias still guards its expression.

// aliasTable remembers the select items that have been used by their aliases.
type aliasTable struct {
	values map[aliasUse]*expr.Expr
	// slots has the slot of each item that is a definition. written[slot-1] is the item's expression as it was bound.
	slots   map[*syntax.Item]int32
	written []*expr.Expr
	uses    int
}

// aliasUse is an item with all that decides what it means: the same text may be valid in HAVING and not in WHERE.
type aliasUse struct {
	item          *syntax.Item
	rules         rules
	afterGrouping bool
	scope         *scope
}

// alias gives the value of the select item that a name refers to, or nil if there is none.
func (s *scope) alias(n *syntax.ColumnRef) *expr.Expr {
	named := func(item *syntax.Item) bool { return strings.EqualFold(item.Alias, n.Name) }
	for owner := s; owner != nil; owner = owner.outer {
		i := slices.IndexFunc(owner.items, named)
		if i < 0 {
			continue
		}
		if slices.ContainsFunc(owner.items[i+1:], named) {
			return s.Fail(sqlerr.At(n.At, "the alias %q is ambiguous", n.Name).
				WithHint("give the select items different names"))
		}
		e := owner.itemValue(i, owner != s)
		if e.Volatile() {
			return s.Fail(sqlerr.At(n.At, "the alias %q cannot be used here: it would take a new value", n.Name).
				WithHint("compute it in a subquery"))
		}
		if s.work += build.Size(e, maxWork); s.work > maxWork {
			return s.Fail(tooLarge(n.At))
		}
		return e
	}
	return nil
}

func (s *scope) itemValue(i int, forSubquery bool) *expr.Expr {
	table, items, before, wasForSubquery := &s.aliases, s.items, s.rules, s.forSubquery
	// An item sees only those before it, which rules out cycles.
	s.items, s.forSubquery = items[:i], forSubquery || wasForSubquery
	if s.dialect.LateAliases {
		s.items = nil
	}
	defer func() { s.items, s.rules, s.forSubquery = items, before, wasForSubquery }()

	parameters := s.parameters
	s.parameters = nil
	defer func() { s.parameters = parameters }()

	table.uses++
	use, uses := aliasUse{item: items[i], rules: s.rules, afterGrouping: s.afterGrouping(), scope: s}, table.uses
	// A subquery is joined once, to the rows of one query. Another query needs a copy of its own.
	if e := table.values[use]; e != nil && (!s.forSubquery || !s.subqueries.In(e)) {
		return e
	}
	e := s.expression(items[i].Value)
	chained, hasSubquery := table.uses > uses, s.subqueries.In(e)
	if chained && (hasSubquery || build.Size(e, typing.CopyBudget) > typing.CopyBudget) {
		e = s.typer.Like(table.define(items[i], e), e)
	}
	// Outside a definition, each use of a subquery has its own guard, and so needs its own copy too.
	if !hasSubquery || chained && !s.forSubquery {
		if table.values == nil {
			table.values = map[aliasUse]*expr.Expr{}
		}
		table.values[use] = e
	}
	return e
}

func (t *aliasTable) define(item *syntax.Item, e *expr.Expr) *expr.Expr {
	if t.slots == nil {
		t.slots = map[*syntax.Item]int32{}
	}
	if t.slots[item] == 0 {
		t.written = append(t.written, e)
		t.slots[item] = int32(len(t.written))
	}
	definitions, value := gatherAliases(e)
	local := expr.Local(t.slots[item], item.Alias, e.Type)
	return expr.Let(append(definitions, expr.Definition{Local: local, Value: value}), local)
}

func isAliasLet(e *expr.Expr) bool { return e.Op == expr.OpLet && e.Args[0].Slot > 0 }

// gatherAliases takes the definitions of aliases out of an expression, and lists each once.
func gatherAliases(e *expr.Expr) (definitions []expr.Definition, body *expr.Expr) {
	listed := map[int32]bool{}
	var strip func(e *expr.Expr) *expr.Expr
	strip = func(e *expr.Expr) *expr.Expr {
		if !isAliasLet(e) {
			return build.MapArgs(e, strip)
		}
		own, local := e.Definitions()
		for _, d := range own {
			if !listed[d.Local.Slot] {
				definitions, listed[d.Local.Slot] = append(definitions, d), true
			}
		}
		return local
	}
	body = strip(e)
	return definitions, body
}
