package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// scope is the names that an expression can see. It also collects the calls that its SELECT must compute
// below the expressions that use them.
type scope struct {
	*binder
	outer   *scope
	columns names.Set
	// ctes are in the order of their definitions.
	ctes          []*cte
	ctesByName    map[string]*cte
	recursiveCTEs bool
	// unreachable are the tables beside a subquery in FROM that lacks LATERAL. They serve only an error message.
	unreachable []names.Binding

	// items are the select items whose aliases may be used, when no column has the name.
	items []*syntax.Item
	// forSubquery is set while one of them is bound for use within a subquery.
	forSubquery bool
	// onlyRows has the conditions that a PIVOT adds to the aggregates of the item being bound.
	onlyRows []syntax.Expr
	// windowDefinitions is the WINDOW clause.
	windowDefinitions []*syntax.Window
	// parameters are those of the lambdas that are being bound, from the outermost inwards.
	parameters []expr.Column
	rules

	// groups is set once GROUP BY is bound.
	groups     *groups
	aggregates calls[*aggregateCall]
	groupings  []*groupingCall
	windows    calls[*windowCall]
	unnests    []*unnestCall
	// computed has the columns that stand in for aggregates, GROUPING and windows.
	computed      map[expr.ColumnID]bool
	subqueryCount int
}

// rules says what the place being bound admits.
type rules struct {
	// noAggregates and noWindows name the place, if it admits none.
	noAggregates, noWindows string
	// admitsSets says that a set-returning function may stand here.
	admitsSets bool
}

// forbidding gives the rules of a place that admits neither aggregates nor windows.
func forbidding(place string) rules { return rules{noAggregates: place, noWindows: place} }

// within makes an inner scope for a place that admits neither aggregates nor windows.
func (s *scope) within(place string, bindings []names.Binding) *scope {
	return &scope{binder: s.binder, outer: s, columns: names.Set{All: bindings}, rules: forbidding(place)}
}

// find looks a column up from the innermost scope outwards.
func (s *scope) find(qualifier []string, name string) []names.Binding {
	for ; s != nil; s = s.outer {
		found := s.columns.Lookup(qualifier, name)
		if len(found) > 0 || len(qualifier) > 0 && names.HasTable(s.columns.All, qualifier) {
			return found
		}
	}
	return nil
}

func (s *scope) columnRef(n *syntax.ColumnRef) *expr.Expr {
	found := s.find(n.Qualifier, n.Name)
	if len(n.Qualifier) == 0 && s.prefersAlias(n.Name, found) {
		if e := s.alias(n); e != nil {
			s.collation = s.typer.Facts(e).Named()
			return e
		}
	}
	switch {
	case len(found) > 1:
		return s.Fail(names.Ambiguous(n.At, n.Name, found))
	case len(found) == 0 && n.DoubleQuoted && len(n.Qualifier) == 0 && s.dialect.QuotedStrings:
		if hasAlias(s.joining, n.Name) {
			return s.HandOver(sqlerr.ReasonConstruct, "its FROM clause uses an alias of the select list")
		}
		return build.Text(n.Name)
	case len(found) == 0:
		return s.Fail(s.unknownColumn(n))
	}
	e := s.typer.WrittenAt(n.At, expr.Ref(found[0].Column))
	if len(n.Qualifier) > 0 {
		e.Name = found[0].Table + "." + e.Name
	}
	return s.typer.Named(e)
}

// prefersAlias reports whether an alias, if there is one, comes before the columns that were found for a name.
func (s *scope) prefersAlias(name string, found []names.Binding) bool {
	switch {
	case len(found) == 0:
		return true
	case !s.dialect.LateAliases:
		return len(found) == 1 && (found[0].Synonym || s.groupedAway(found[0].Column))
	}
	for level := s; len(level.columns.Lookup(nil, name)) == 0; level = level.outer {
		if hasAlias(level.items, name) {
			return true
		}
	}
	return false
}

func hasAlias(items []*syntax.Item, name string) bool {
	isIt := func(item *syntax.Item) bool { return strings.EqualFold(item.Alias, name) }
	return name != "" && slices.ContainsFunc(items, isIt)
}

// afterGrouping reports whether the place being bound sees groups, and no longer rows.
func (s *scope) afterGrouping() bool {
	return s.groups != nil && s.noAggregates == "" && len(s.aggregates.all) > 0
}

// groupedAway reports whether grouping has removed a column, so that it cannot be meant here.
// An alias of its name then takes its place: SELECT sum(x) AS x ... HAVING x > 1.
func (s *scope) groupedAway(column expr.Column) bool {
	return s.afterGrouping() && s.columns.Has(column.ID) &&
		!s.groups.read.Has(column.ID) && !s.groups.determined[column.ID]
}

// standIn makes the column that stands in for a call of the scope.
func (s *scope) standIn(name string, result types.Type) expr.Column {
	if s.computed == nil {
		s.computed = map[expr.ColumnID]bool{}
	}
	column := s.ids.Column(name, result)
	s.computed[column.ID] = true
	return column
}

// usesCall reports whether an expression uses an aggregate, a window function or GROUPING of the scope.
func (s *scope) usesCall(e *expr.Expr) bool {
	return s.computed[e.Column] || slices.ContainsFunc(e.Args, s.usesCall)
}

// calls is a list in which equal calls appear once.
type calls[C interface {
	Hash() uint64
	Equal(C) bool
}] struct {
	all    []C
	byHash map[uint64][]C
}

// add gives an earlier call that equals this one, or else appends this one.
func (c *calls[C]) add(call C) (_ C, isNew bool) {
	hash := call.Hash()
	if i := slices.IndexFunc(c.byHash[hash], call.Equal); i >= 0 {
		return c.byHash[hash][i], false
	}
	if c.byHash == nil {
		c.byHash = map[uint64][]C{}
	}
	c.all, c.byHash[hash] = append(c.all, call), append(c.byHash[hash], call)
	return call, true
}

func (s *scope) unknownColumn(n *syntax.ColumnRef) *sqlerr.Error {
	written, bare := strings.Join(append(slices.Clip(n.Qualifier), n.Name), "."), len(n.Qualifier) == 0
	var visible []names.Binding
	var aliases, candidates []string
	for level := s; level != nil; level = level.outer {
		if len(names.Lookup(level.unreachable, n.Qualifier, n.Name)) > 0 {
			return sqlerr.At(n.At, "column %q cannot be seen from here", written).
				WithHint("a subquery in FROM needs LATERAL to use the tables before it, " +
					"and ON sees only the tables that its JOIN joins")
		}
		visible = append(visible, level.columns.All...)
		for _, item := range level.items {
			if item.Alias != "" && bare {
				aliases = append(aliases, item.Alias)
			}
		}
	}
	if !bare && !names.HasTable(visible, n.Qualifier) {
		return names.UnknownQualifier(n.At, n.Qualifier, n.Name, visible)
	}
	for _, c := range visible {
		if c.In(n.Qualifier) && !c.Synonym {
			candidates = append(candidates, c.Name())
		}
	}
	candidates = append(candidates, aliases...)
	err := sqlerr.At(n.At, "column %q does not exist", written)
	switch elsewhere := names.Lookup(visible, nil, n.Name); {
	case len(elsewhere) > 0:
		return err.WithHint("did you mean %s?", elsewhere[0].SQL())
	case bare && names.HasTable(visible, []string{n.Name}):
		return err.WithHint("%s is a table: write %[1]s.* for its columns", parse.Quote(n.Name))
	case strings.EqualFold(n.Name, "rowid"):
		return err.WithHint("name the table's key column, or use read_sql to have SQLite select rowid")
	case n.DoubleQuoted && bare && fault.Nearest(n.Name, candidates) == "":
		return err.WithHint("double quotes make a name: for text, write '%s'", strings.ReplaceAll(n.Name, "'", "''"))
	case len(candidates) == 0:
		return err.WithHint("no table is in reach here: is FROM missing?")
	}
	return fault.Suggest(err, n.Name, candidates, "the columns are")
}
