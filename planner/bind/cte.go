package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// cte is a query named by WITH, or the last round of a recursive one as its own step sees it.
type cte struct {
	*build.Shared
	syntax *syntax.CTE
	// columns starts with the visible ones. The others only give the order.
	columns []expr.Column
	visible int
	order   rowOrder
	// recursing is the binder's count where the CTE was defined.
	recursing int
}

// addCTE makes a bound query known by the name of its definition.
func (s *scope) addCTE(n *syntax.CTE, r relation) *cte {
	c := &cte{columns: r.order.with(r.columns), visible: len(r.columns), order: r.order, recursing: s.recursing}
	c.Shared = s.at(n.Place).Shared(n.Name, r.node, c.columns)
	c.syntax, c.Materialized = n, n.Materialized
	if s.ctesByName == nil {
		s.ctesByName = map[string]*cte{}
	}
	s.ctes, s.ctesByName[names.Fold(n.Name)] = append(s.ctes, c), c
	return c
}

func (s *scope) cte(name string) *cte {
	for name = names.Fold(name); s != nil; s = s.outer {
		if c := s.ctesByName[name]; c != nil {
			return c
		}
	}
	return nil
}

// defineCTEs puts the scope's CTEs into the plan of the query that they belong to.
func (s *scope) defineCTEs(body logical.Node) logical.Node {
	return build.Define(body, build.Map(s.ctes, func(c *cte) *build.Shared { return c.Shared }))
}

// with gives a scope that holds the CTEs of a query.
func (b *binder) with(query *syntax.Query, outer *scope) *scope {
	s := outer.within("WITH", nil)
	s.recursiveCTEs = query.Recursive
	if len(query.With) > maxCTEs {
		b.Fail(tooManyCTEs(query.With[maxCTEs].At))
		return s
	}
	if b.dialect.CTEsSeeLater && readsLaterCTE(query.With) {
		b.HandOver(sqlerr.ReasonConstruct, "a CTE reads one that is defined after it")
	}
	for _, n := range query.With {
		if s.ctesByName[names.Fold(n.Name)] != nil {
			b.Fail(sqlerr.At(n.At, "WITH defines %q more than once", n.Name))
		}
		b.ids.Origins.CTEs = append(b.ids.Origins.CTEs, origin.Block{Name: n.Name, Span: spanOf(n.Place)})
		leave := b.enter(n.Name, "")
		if b.isRecursive(n, query.Recursive, s) {
			s.addCTE(n, b.recursive(n, s))
		} else {
			s.addCTE(n, b.cteQuery(n, n.Query, s))
		}
		leave()
	}
	return s
}

func readsLaterCTE(ctes []*syntax.CTE) (found bool) {
	later := map[string]bool{}
	for _, n := range slices.Backward(ctes) {
		syntax.Walk(n.Query, func(node syntax.Node) bool {
			if table, isTable := node.(*syntax.NamedTable); isTable {
				found = found || table.Schema == "" && later[names.Fold(table.Name)]
			}
			return !found && len(later) > 0
		})
		later[names.Fold(n.Name)] = true
	}
	return found
}

// cteQuery binds a CTE's query, or its first part, under the CTE's names for the columns.
func (b *binder) cteQuery(n *syntax.CTE, query *syntax.Query, s *scope) relation {
	r := b.query(query, s)
	r.columns = b.renamed(n.At, n.Name, r.columns, n.Columns)
	return r
}

// renamed applies a list of column names, which may be shorter than the columns.
func (b *binder) renamed(at int, table string, columns []expr.Column, names []string) []expr.Column {
	if len(names) > len(columns) {
		count := figure.Plural(len(columns), "column")
		b.Fail(sqlerr.At(at, "%q has %s, but %d names are given for them", table, count, len(names)))
		return columns
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// readsTable reports whether a query names a table, other than a CTE of its own.
func readsTable(query *syntax.Query, name string) (found bool) {
	syntax.Walk(query, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.NamedTable:
			found = found || n.Schema == "" && strings.EqualFold(n.Name, name)
		case *syntax.Query:
			return !slices.ContainsFunc(n.With, func(c *syntax.CTE) bool { return strings.EqualFold(c.Name, name) })
		}
		return !found
	})
	return found
}

// isRecursive follows SQLite in doing without the word RECURSIVE, if the name can mean nothing else.
func (b *binder) isRecursive(n *syntax.CTE, declared bool, s *scope) bool {
	if !declared && (asUnion(n.Query) == nil || s.cte(n.Name) != nil) || !readsTable(n.Query, n.Name) {
		return false
	}
	if declared {
		return true
	}
	table, err := b.catalog.Table(b.Ctx, "", n.Name)
	return table == nil && err == nil
}

func (b *binder) recursive(n *syntax.CTE, outer *scope) relation {
	union := asUnion(n.Query)
	if union == nil || readsTable(union.Left, n.Name) {
		b.Fail(sqlerr.At(n.At, "the recursive query %q must be a UNION that reads %[1]q only in its last part", n.Name).
			WithHint("write: first rows UNION ALL rows made from %s", parse.Quote(n.Name)))
		return noRelation()
	}
	if union.ByName {
		b.Unsupported(union.Keywords.At, "BY NAME in a recursive query", "list the columns in the same order on each side")
	}
	if n.Query.OrderBy != nil {
		b.Unsupported(n.At, "ORDER BY in a recursive query",
			"keep a depth or a path in a column, and sort where the query is read")
	}
	s := b.with(n.Query, outer)
	anchor := b.cteQuery(n, union.Left, s)
	columnTypes := expr.Types(anchor.columns)
	// The step is bound again for as long as its results widen the columns.
	for round := 0; !b.Failed(); round++ {
		start := b.converted(b.at(union.Left.Place), anchor, columnTypes)
		if round == 0 {
			start.untyped = anchor.untyped
		}
		inner := &scope{binder: b, outer: s}
		previous := inner.addCTE(n, relation{columns: b.recurring(n, start.columns, union.All)})
		b.recursing++
		step := b.query(union.Right, inner)
		b.recursing--
		common := b.commonTypes(syntax.Union, []*syntax.Query{union.Left, union.Right}, []relation{start, step})
		if b.Failed() {
			break
		}
		if !slices.Equal(common, columnTypes) {
			for i, t := range common {
				columnTypes[i] = widened(columnTypes[i], t, round)
			}
			continue
		}
		step = b.converted(b.at(union.Right.Place), step, columnTypes)
		if !union.All {
			start, step = b.asKeys(b.at(union.Left.Place), start), b.asKeys(b.at(union.Right.Place), step)
		}
		node := &logical.Recursive{
			ID: previous.ID, Name: n.Name, Output: previous.columns, Distinct: !union.All, Origin: previous.Origin,
			Anchor: start.node, AnchorSources: expr.IDs(start.columns),
			Step: step.node, StepSources: expr.IDs(step.columns),
		}
		return relation{node: s.defineCTEs(b.sortAndLimit(n.Query, node, nil)), columns: node.Output}
	}
	return noRelation()
}

// recurring makes the columns of a recursion from those of its first rows.
func (b *binder) recurring(n *syntax.CTE, first []expr.Column, keepsDuplicates bool) []expr.Column {
	columns := b.fresh(first)
	for _, column := range columns {
		if !keepsDuplicates && !column.Type.IsNested() && b.keyOf(column).Op != expr.OpColumn {
			b.Unsupported(n.At, "a recursive UNION of text with a collation", "add COLLATE BINARY, or use UNION ALL")
		}
		// The step is not bound yet, and may give integers.
		if facts := b.typer.Declared(column); column.Type == types.Double && b.dialect.StorageClasses {
			facts.Class = typing.IntegerOrReal
			b.typer.Declare(column, facts)
		}
	}
	return columns
}

// widened is the next type of a recursive column. A decimal takes all its digits at once, and becomes a double
// if its scale keeps growing.
func widened(old, needed types.Type, round int) types.Type {
	switch {
	case needed == old || needed.Kind != types.KindDecimal:
		return needed
	case round > 0 && old.Kind == types.KindDecimal && needed.Scale > old.Scale:
		return types.Double
	}
	return types.Decimal(types.MaxPrecision, int(needed.Scale))
}
