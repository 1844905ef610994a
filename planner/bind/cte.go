package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// cte is a query named by WITH, or the last round of a recursive one as its own step sees it.
type cte struct {
	shared
	columns      []expr.Column
	readers      int
	materialized bool
	// recursing is the binder's count where the CTE was defined.
	recursing int
}

func (b *binder) newCTE(id int, name string, r relation) *cte {
	return &cte{shared: shared{id: id, name: name, definition: r.node, sources: expr.IDs(r.columns)}, columns: r.columns, recursing: b.recursing}
}

func (s *scope) cte(name string) *cte {
	for ; s != nil; s = s.outer {
		for _, c := range s.ctes {
			if strings.EqualFold(c.name, name) {
				return c
			}
		}
	}
	return nil
}

func (b *binder) readCTE(c *cte) relation {
	c.readers++
	// A recursive step reads it once in every round.
	c.materialized = c.materialized || b.recursing > c.recursing
	columns := b.fresh(c.columns)
	return relation{node: c.read(columns), columns: columns}
}

// defineCTEs puts the scope's CTEs into the plan of the query that they belong to.
func (s *scope) defineCTEs(body logical.Node) logical.Node {
	for _, c := range slices.Backward(s.ctes) {
		// Readers in a CTE that is itself never read do not count.
		if !anyNode(body, func(n logical.Node) bool { ref, isRef := n.(*logical.SharedRef); return isRef && ref.ID == c.id }) {
			continue
		}
		readers := c.readers
		if c.materialized {
			readers++
		}
		body = c.around(body, readers)
	}
	return body
}

// with gives a scope that holds the CTEs of a WITH clause, which may be nil.
func (b *binder) with(clause *parse.Node, outer *scope) *scope {
	s := outer.within("WITH", nil)
	for _, n := range clause.List("ctes") {
		name := n.Text("ctename")
		if slices.ContainsFunc(s.ctes, func(c *cte) bool { return strings.EqualFold(c.name, name) }) {
			b.fail(sqlerr.At(n.Location(), "WITH defines %q more than once", name))
		}
		if n.Child("search_clause") != nil || n.Child("cycle_clause") != nil {
			b.unsupported(n.Location(), "SEARCH or CYCLE", "keep a depth or a path in a column, and test it in WHERE")
		}
		var r relation
		if b.isRecursive(n, clause.Flag("recursive"), s) {
			r = b.recursive(n, s)
		} else {
			r = b.query(n.Child("ctequery"), s)
			r.columns = b.renamed(n.Location(), name, r.columns, n.Names("aliascolnames"))
		}
		c := b.newCTE(b.ids.Shared(), name, r)
		c.materialized = n.Text("ctematerialized") == "CTEMaterializeAlways"
		s.ctes = append(s.ctes, c)
	}
	return s
}

// renamed applies a list of column names, which may be shorter than the columns.
func (b *binder) renamed(at int, table string, columns []expr.Column, names []string) []expr.Column {
	if len(names) > len(columns) {
		b.fail(sqlerr.At(at, "%q has %s, but %d names are given for them", table, plural(len(columns), "column"), len(names)))
		return columns
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// readsTable reports whether a query names a table, other than a CTE of its own.
func readsTable(query *parse.Node, name string) (found bool) {
	query.Walk(func(n *parse.Node) bool {
		found = found || n.Kind() == "RangeVar" && n.Text("schemaname") == "" && strings.EqualFold(n.Text("relname"), name)
		return !slices.ContainsFunc(n.Child("withClause").List("ctes"), func(c *parse.Node) bool { return strings.EqualFold(c.Text("ctename"), name) })
	})
	return found
}

// isRecursive follows SQLite in doing without the word RECURSIVE, if the name can mean nothing else.
func (b *binder) isRecursive(n *parse.Node, declared bool, s *scope) bool {
	name, query := n.Text("ctename"), n.Child("ctequery")
	if !declared && (!isUnion(query) || s.cte(name) != nil) || !readsTable(query, name) {
		return false
	}
	if declared {
		return true
	}
	table, err := b.catalog.Table(b.ctx, "", name)
	return table == nil && err == nil
}

func (b *binder) recursive(n *parse.Node, outer *scope) relation {
	name, query := n.Text("ctename"), n.Child("ctequery")
	if !isUnion(query) || readsTable(query.Child("larg"), name) {
		b.fail(sqlerr.At(n.Location(), "the recursive query %q must be a UNION that reads %[1]q only in its last part", name).
			WithHint("write: first rows UNION ALL rows made from %s", parse.Quote(name)))
		return noRelation()
	}
	if query.List("sortClause") != nil {
		b.unsupported(n.Location(), "ORDER BY in a recursive query", "keep a depth or a path in a column, and sort where the query is read")
	}
	s := b.with(query.Child("withClause"), outer)
	anchor := b.query(query.Child("larg"), s)
	anchor.columns = b.renamed(n.Location(), name, anchor.columns, n.Names("aliascolnames"))
	columnTypes := expr.Types(anchor.columns)
	// The step is bound again for as long as its results widen the columns.
	for round := 0; b.err == nil; round++ {
		start := b.convert(anchor, columnTypes)
		if round == 0 {
			start.untyped = anchor.untyped
		}
		previous := b.newCTE(b.ids.Shared(), name, relation{columns: b.fresh(start.columns)})
		b.recursing++
		step := b.query(query.Child("rarg"), &scope{outer: s, ctes: []*cte{previous}})
		b.recursing--
		common := b.commonTypes("UNION", []*parse.Node{query.Child("larg"), query.Child("rarg")}, []relation{start, step})
		if b.err != nil {
			break
		}
		if !slices.Equal(common, columnTypes) {
			for i, t := range common {
				columnTypes[i] = widened(columnTypes[i], t, round)
			}
			continue
		}
		step = b.convert(step, columnTypes)
		node := &logical.Recursive{
			ID: previous.id, Name: name, Anchor: start.node, Step: step.node, Output: previous.columns,
			AnchorSources: expr.IDs(start.columns), StepSources: expr.IDs(step.columns), Distinct: !query.Flag("all"),
		}
		return relation{node: s.defineCTEs(b.sortAndLimit(query, node, nil)), columns: node.Output}
	}
	return noRelation()
}

// widened is the next type of a recursive column. A decimal takes all its
// digits at once, and becomes a double if its scale keeps growing.
func widened(old, needed types.Type, round int) types.Type {
	switch {
	case needed == old || needed.Kind != types.KindDecimal:
		return needed
	case round > 0 && old.Kind == types.KindDecimal && needed.Scale > old.Scale:
		return types.Double
	}
	return types.Decimal(types.MaxPrecision, int(needed.Scale))
}
