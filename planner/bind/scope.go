package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// scope is the names that an expression can see, and collects the calls that
// its SELECT must compute below the expressions that use them.
type scope struct {
	outer    *scope
	bindings []binding
	ctes     []*cte
	// unreachable are the tables beside a subquery in FROM that lacks LATERAL, for the error.
	unreachable []binding

	// aliases are the select items whose names may be used, when no column has the name.
	aliases []*parse.Node
	// windowDefinitions is the WINDOW clause.
	windowDefinitions []*parse.Node
	// noAggregates and noWindows name the place being bound, if it admits none.
	noAggregates, noWindows string
	// admitsSeries is set while the select list is bound.
	admitsSeries bool

	// groups is set once GROUP BY is bound.
	groups     *groups
	aggregates []*aggregateCall
	groupings  []*groupingCall
	windows    []*windowCall
}

// binding is a column of a FROM item, under the name by which it is known there.
type binding struct {
	schema, table string
	column        expr.Column
	// merged is a side's own copy of a USING column: it needs its table's name.
	merged bool
	// synonym is a further name of a column, used only if nothing else matches.
	synonym bool
}

// within makes a scope for a place that admits neither aggregates nor windows.
func (s *scope) within(place string, bindings []binding) *scope {
	return &scope{outer: s, bindings: bindings, noAggregates: place, noWindows: place}
}

func (s *scope) owns(id expr.ColumnID) bool {
	return slices.ContainsFunc(s.bindings, func(c binding) bool { return c.column.ID == id })
}

func bindingsOf(table string, columns []expr.Column) []binding {
	bindings := make([]binding, len(columns))
	for i, column := range columns {
		bindings[i] = binding{table: table, column: column}
	}
	return bindings
}

// in reports whether the column is reached through a qualifier: nothing, table, or schema.table.
func (c binding) in(qualifier []string) bool {
	switch len(qualifier) {
	case 0:
		return !c.merged
	case 1:
		return strings.EqualFold(c.table, qualifier[0])
	}
	return len(qualifier) == 2 && strings.EqualFold(c.schema, qualifier[0]) && strings.EqualFold(c.table, qualifier[1])
}

// lookup lists the columns that a name may mean. Letter case decides only
// between columns of one table.
func lookup(bindings []binding, qualifier []string, name string) []binding {
	var found []binding
	for _, c := range bindings {
		if strings.EqualFold(c.column.Name, name) && c.in(qualifier) {
			found = append(found, c)
		}
	}
	narrow := func(keep func(binding) bool) {
		if len(found) > 1 && slices.ContainsFunc(found, keep) {
			found = slices.DeleteFunc(found, func(c binding) bool { return !keep(c) })
		}
	}
	narrow(func(c binding) bool { return !c.synonym })
	if !slices.ContainsFunc(found, func(c binding) bool { return c.table != found[0].table }) {
		narrow(func(c binding) bool { return c.column.Name == name })
	}
	return slices.CompactFunc(found, func(a, b binding) bool { return a.column.ID == b.column.ID })
}

func splitName(ref *parse.Node) (qualifier []string, name string) {
	parts := ref.Names("fields")
	return parts[:len(parts)-1], parts[len(parts)-1]
}

// bareName is the name in an unqualified column reference, or "".
func bareName(n *parse.Node) string {
	if n.Kind() != "ColumnRef" || len(n.List("fields")) != 1 {
		return ""
	}
	return n.Names("fields")[0]
}

// find looks a column up from the innermost scope outwards.
func (s *scope) find(qualifier []string, name string) []binding {
	for ; s != nil; s = s.outer {
		found := lookup(s.bindings, qualifier, name)
		if len(found) > 0 || len(qualifier) > 0 && hasTable(s.bindings, qualifier) {
			return found
		}
	}
	return nil
}

func hasTable(bindings []binding, qualifier []string) bool {
	return slices.ContainsFunc(bindings, func(c binding) bool { return c.in(qualifier) })
}

func (b *binder) columnRef(n *parse.Node, s *scope) *expr.Expr {
	qualifier, name := splitName(n)
	if name == "" {
		return b.fail(sqlerr.At(n.Location(), "* cannot be used inside an expression").WithHint("name a column, or write count(*)"))
	}
	if name == parse.IgnoreNulls {
		return b.fail(misplacedIgnoreNulls(n.Location()))
	}
	found := s.find(qualifier, name)
	if len(found) > 1 {
		return b.fail(ambiguous(n.Location(), name, found))
	}
	if len(qualifier) == 0 && (len(found) == 0 || found[0].synonym || s.groupedAway(found[0].column)) {
		if e := b.alias(n.Location(), name, s); e != nil {
			return e
		}
	}
	if len(found) == 0 {
		return b.fail(b.unknownColumn(n, s))
	}
	e := b.refAt(n.Location(), found[0].column)
	if len(qualifier) > 0 {
		e.Name = found[0].table + "." + e.Name
	}
	return e
}

// groupedAway reports whether a column cannot be meant here, after grouping and outside any
// aggregate. An alias of its name then takes its place: SELECT sum(x) AS x ... HAVING x > 1.
func (s *scope) groupedAway(column expr.Column) bool {
	return s.groups != nil && s.noAggregates == "" && len(s.aggregates) > 0 && s.owns(column.ID) &&
		!slices.ContainsFunc(s.groups.keys, logical.SetOf([]expr.Column{column}).Touches) && !s.groups.determined[column.ID]
}

func (b *binder) refAt(at int, column expr.Column) *expr.Expr {
	e := expr.Ref(column)
	b.places[e] = at
	return e
}

// alias binds again the select item of this name, or gives nil if there is none.
func (b *binder) alias(at int, name string, s *scope) *expr.Expr {
	for ; s != nil; s = s.outer {
		all := s.aliases
		named := func(item *parse.Node) bool { return strings.EqualFold(item.Text("name"), name) }
		i := slices.IndexFunc(all, named)
		if i < 0 {
			continue
		}
		if slices.ContainsFunc(all[i+1:], named) {
			return b.fail(sqlerr.At(at, "the alias %q is ambiguous", name).WithHint("give the select items different names"))
		}
		// An item sees only those before it, which rules out cycles.
		series := s.admitsSeries
		s.aliases, s.admitsSeries = all[:i], false
		e := b.expression(all[i].Child("val"), s)
		s.aliases, s.admitsSeries = all, series
		if e.Volatile() {
			return b.fail(sqlerr.At(at, "the alias %q cannot be used here: it would take a new value", name).
				WithHint("compute it in a subquery"))
		}
		return b.repeatable(at, e)
	}
	return nil
}

func ambiguous(at int, name string, found []binding) *sqlerr.Error {
	fault := sqlerr.At(at, "column %q is ambiguous", name)
	if found[0].table == "" || found[1].table == "" || found[0].table == found[1].table {
		return fault.WithHint("give the columns different names with AS")
	}
	return fault.WithHint("write %s or %s", found[0].qualified(), found[1].qualified())
}

func (c binding) qualified() string {
	if c.table == "" {
		return parse.Quote(c.column.Name)
	}
	return parse.Quote(c.table) + "." + parse.Quote(c.column.Name)
}
