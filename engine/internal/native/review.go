package native

import (
	"context"
	"slices"
	"strings"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/syntax"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// This file finds the indexes that SQLite lacked. Its plan names the columns of an automatic index. It says nothing of
// the conditions on a table that it scans, so those are taken from the query's text. Its counters show that the work
// was done, and a sample of the table shows how few rows share a value.

const (
	// leastSteps is the work under which an index is not worth advising.
	leastSteps = 20_000
	// An index is advised if it would find at most one row in indexShare.
	indexShare = 64
)

// mention is a table in a FROM clause. Query is set if the SELECT is all of it.
type mention struct {
	table *syntax.NamedTable
	block *syntax.Select
	query *syntax.Query
	// conditions are the terms of WHERE and of every ON. Alone says that FROM has no other table.
	conditions []syntax.Expr
	alone      bool
}

// mentionsIn gives the tables of a query by the names that the plan has for them. One that several share gets nil.
func mentionsIn(root *syntax.Query) map[string]*mention {
	mentions, ctes := map[string]*mention{}, map[string]bool{}
	syntax.Walk(root, func(n syntax.Node) bool {
		query, isQuery := n.(*syntax.Query)
		if !isQuery {
			return true
		}
		for _, cte := range query.With {
			ctes[strings.ToLower(cte.Name)] = true
		}
		if block, selects := query.Body.(*syntax.Select); selects {
			for _, m := range mentionsOf(block, query) {
				name := strings.ToLower(m.name())
				if _, shared := mentions[name]; shared || ctes[strings.ToLower(m.table.Name)] {
					m = nil
				}
				mentions[name] = m
			}
		}
		return true
	})
	return mentions
}

func mentionsOf(block *syntax.Select, query *syntax.Query) (mentions []*mention) {
	conditions, items := terms(block.Where), 0
	var add func(item syntax.Table)
	add = func(item syntax.Table) {
		switch t := item.(type) {
		case *syntax.Join:
			conditions = append(conditions, terms(t.On)...)
			add(t.Left)
			add(t.Right)
			return
		case *syntax.NamedTable:
			mentions = append(mentions, &mention{table: t, block: block, query: query})
		}
		items++
	}
	for _, item := range block.From {
		add(item)
	}
	for _, m := range mentions {
		m.conditions, m.alone = conditions, items == 1
	}
	return mentions
}

func terms(e syntax.Expr) (all []syntax.Expr) {
	switch e := e.(type) {
	case nil:
	case *syntax.And:
		for _, term := range e.Terms {
			all = append(all, terms(term)...)
		}
	default:
		all = append(all, e)
	}
	return all
}

func (m *mention) name() string {
	if m.table.Alias.Name != "" {
		return m.table.Alias.Name
	}
	return m.table.Name
}

// reviewer looks back on a query that SQLite has run.
type reviewer struct {
	tables   *sources.Catalog
	work     sources.Work
	rows     int64
	root     *syntax.Query
	mentions map[string]*mention
	found    []record.WastefulScan
}

// wastefulScans lists the loops of a finished query that lacked an index. A fault only leaves one out.
func (b *Backend) wastefulScans(ctx context.Context, run *record.Run, work sources.Work) []record.WastefulScan {
	if work.Inexact || max(work.ScanSteps, work.AutomaticIndexSteps) < leastSteps {
		return nil
	}
	statement, err := dialect.SQLite.Parse(PlainSpaces(run.SQL))
	if err != nil {
		return nil
	}
	tables, err := b.set.Begin(ctx, sources.Options{Threads: 1})
	if err != nil {
		return nil
	}
	defer tables.Close()
	r := reviewer{tables: tables, work: work, rows: *run.Rows, root: statement.Query}
	r.mentions = mentionsIn(r.root)
	r.visit(ctx, run.Stages[0].Root, false, false)
	return r.found
}

// visit examines the loops below an operator. Repeats says that they run for each row of another, and sorted that
// their rows are then sorted.
func (r *reviewer) visit(ctx context.Context, o *record.Operator, repeats, sorted bool) {
	if o.Scan != nil && len(o.Children) == 0 {
		r.examine(ctx, o, repeats, sorted)
	}
	for i, child := range o.Children {
		isInner := o.Kind == record.OpJoin && i > 0 || strings.HasPrefix(o.Detail, "correlated ")
		r.visit(ctx, child, repeats || isInner, o.Kind == record.OpTempBTree && o.Detail == "for ORDER BY")
	}
}

// loop is a table that SQLite read whole.
type loop struct {
	*mention
	opened catalog.Table
}

func (r *reviewer) examine(ctx context.Context, o *record.Operator, repeats, sorted bool) {
	parts := loopStep().FindStringSubmatch(o.Properties[0].Value)
	if parts == nil {
		return
	}
	m := r.mentions[strings.ToLower(parts[1])]
	automatic, steps := strings.HasPrefix(parts[2], "AUTOMATIC"), r.work.ScanSteps
	if automatic {
		steps = r.work.AutomaticIndexSteps
	}
	if m == nil || steps < leastSteps || !automatic && (o.Kind != record.OpScan || len(m.conditions) == 0 && !sorted) {
		return
	}
	opened, err := r.tables.Table(ctx, m.table.Schema, m.table.Name)
	if opened == nil || err != nil {
		return
	}
	l, rows := loop{m, opened}, opened.Rows().Rows
	w := record.WastefulScan{Scan: o.ID, Cause: record.WasteUnindexed, RowsRead: min(rows, steps+1)}
	w.Change.Table, w.Change.TableAt = opened.Name(), spanOf(m.table)
	var fields []int
	switch {
	case w.RowsRead < leastSteps || repeats && !automatic && steps < rows/2:
	case automatic:
		w.Cause, fields = record.WasteAutomaticIndex, l.fieldsNamed(o.Scan.Filters)
	case sorted && l.alone && len(l.conditions) == 0:
		w.FirstRows, fields = true, l.firstBy()
	default:
		if fields, w.At = l.equated(ctx, repeats); fields == nil && m.query == r.root && r.rows <= rows/indexShare {
			fields, w.At = l.bounded()
		}
	}
	indexable, can := opened.(catalog.Indexable)
	if !can || len(fields) == 0 || slices.Contains(fields, -1) {
		return
	}
	for _, field := range fields {
		w.Columns = append(w.Columns, opened.Fields()[field].Name)
	}
	if w.Change.Statement = indexable.CreateIndex(fields); w.Change.Statement != "" {
		r.found = append(r.found, w)
	}
}

func spanOf(n syntax.Node) record.TextSpan {
	return record.TextSpan{Offset: n.Span().Start, Length: n.Span().End - n.Span().Start}
}

func (l loop) fieldNamed(name string) int {
	return slices.IndexFunc(l.opened.Fields(), func(f catalog.Field) bool { return strings.EqualFold(f.Name, name) })
}

// fieldsNamed gives the fields of a plan's "a=?" and "b=?".
func (l loop) fieldsNamed(keys []string) (fields []int) {
	for _, key := range keys {
		fields = append(fields, l.fieldNamed(strings.TrimSuffix(key, "=?")))
	}
	return fields
}

// fieldOf gives the field of the table that an expression is, or -1.
func (l loop) fieldOf(e syntax.Expr) int {
	ref, isRef := e.(*syntax.ColumnRef)
	if !isRef || len(ref.Qualifier) > 0 && !strings.EqualFold(ref.Qualifier[len(ref.Qualifier)-1], l.name()) {
		return -1
	}
	return l.fieldNamed(ref.Name)
}

// isKnown reports whether expressions have their values before the loop starts. With outer, they may come from the
// loops around it.
func (l loop) isKnown(outer bool, values ...syntax.Expr) bool {
	known := true
	for _, value := range values {
		syntax.Walk(value, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.ColumnRef:
				known = known && outer && l.fieldOf(n) < 0
			case *syntax.Query, *syntax.Collate:
				known = false
			}
			return known
		})
	}
	return known
}

// compared gives the field that a condition compares with known values, and how many values it can then have.
// That is zero for a range.
func (l loop) compared(condition syntax.Expr, outer bool) (field, values int) {
	switch c := condition.(type) {
	case *syntax.Binary:
		if c.Operator == "=" || c.Operator == "==" {
			values = 1
		} else if !slices.Contains([]string{"<", "<=", ">", ">="}, c.Operator) {
			break
		}
		if l.isKnown(outer, c.Right) {
			return l.fieldOf(c.Left), values
		} else if l.isKnown(outer, c.Left) {
			return l.fieldOf(c.Right), values
		}
	case *syntax.InList:
		if !c.Negated && l.isKnown(outer, c.Items...) {
			return l.fieldOf(c.Subject), len(c.Items)
		}
	case *syntax.Between:
		if !c.Negated && l.isKnown(outer, c.Low, c.High) {
			return l.fieldOf(c.Subject), 0
		}
	}
	return -1, 0
}

// equated gives the field whose equality leaves the fewest rows, if those are few.
func (l loop) equated(ctx context.Context, outer bool) (fields []int, at record.TextSpan) {
	least := 1.0 / indexShare
	for _, condition := range l.conditions {
		field, values := l.compared(condition, outer)
		if field < 0 || values == 0 {
			continue
		}
		uses := func(name string) bool { return l.fieldNamed(name) == field }
		typed, err := catalog.Typed(ctx, l.opened, catalog.Reading{AsStored: true, Uses: uses})
		if err != nil {
			continue
		}
		if share := float64(values) / typed.Statistics(field).Distinct; share <= least {
			fields, at, least = []int{field}, spanOf(condition), share
		}
	}
	return fields, at
}

// bounded gives the one field that all conditions test, if the SELECT gives the very rows that meet them.
func (l loop) bounded() (fields []int, at record.TextSpan) {
	if !l.isPlain() || l.query.Limit != nil || len(l.conditions) == 0 {
		return nil, at
	}
	for _, condition := range l.conditions {
		field, _ := l.compared(condition, false)
		fields = append(fields, field)
	}
	if fields = slices.Compact(fields); len(fields) > 1 {
		return nil, at
	}
	return fields, spanOf(l.conditions[0])
}

// firstBy gives the fields of an ORDER BY with a LIMIT, if all go one way.
func (l loop) firstBy() (fields []int) {
	for _, key := range l.query.OrderBy {
		if !l.isPlain() || l.query.Limit == nil || key.Descending != l.query.OrderBy[0].Descending {
			return nil
		}
		if field := l.fieldOf(key.Value); field < 0 || !l.isRowid(field) { // Every index ends with the rowid.
			fields = append(fields, field)
		}
	}
	return fields
}

func (l loop) isRowid(field int) bool {
	return slices.ContainsFunc(catalog.TraitsOf(l.opened).Indexes, func(index catalog.Index) bool {
		return index.Name == "rowid" && index.Keys[0].Field == field
	})
}

// isPlain reports whether the SELECT only picks columns and rows of the one table.
func (l loop) isPlain() bool {
	computes := func(item *syntax.Item) bool {
		_, isStar := item.Value.(*syntax.Star)
		return !isStar && l.fieldOf(item.Value) < 0 || l.fieldNamed(item.Alias) >= 0
	}
	return l.alone && !l.block.Distinct && l.block.GroupBy == nil && !slices.ContainsFunc(l.block.Items, computes)
}
