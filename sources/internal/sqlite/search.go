package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// Searching an index. A scan decodes pages on all cores, and a search fetches rows one by one on one. So an index is
// used only if it finds a small share of the rows, which is counted in the index itself and not estimated.
//
// A pushed condition also keeps its column's irregular values, and that OR would keep SQLite from using more than one
// key. But those values lie in a few known ranges of the index. If the ranges are empty, the OR is left out.

const (
	// An index is used if it finds no more than one row in indexShare, and at most indexRows.
	indexShare = 64
	indexRows  = 100_000
	// coveringGain is how many more rows it may find if it holds all the columns that are read.
	coveringGain = 8
)

// path is a way into one index.
type path struct {
	index *index
	// conditions are those that the index applies.
	conditions []*pushed
	// replaces has the scan's conditions that those stand for.
	replaces []*pushed
}

// statement reads through the path. Those of base's conditions that the index does not apply are kept.
func (p *path) statement(t *table, base statement) statement {
	others := slices.DeleteFunc(slices.Clone(base.pushed), func(c *pushed) bool { return slices.Contains(p.replaces, c) })
	base.pushed = slices.Concat(p.conditions, others)
	return t.through(p.index, base)
}

func (p *path) add(condition *pushed, bare bool) {
	applied := *condition
	applied.bare = bare
	p.conditions, p.replaces = append(p.conditions, &applied), append(p.replaces, condition)
}

// startPath gives a path with the conditions that may admit a partial index. SQLite decides whether they do.
// The index lacks the rows that SQLite rules out, so a condition counts only if an irregular value fails it for us too.
func (t *table) startPath(ix *index, push *pushdown) *path {
	p := &path{index: ix}
	if ix.Where == "" {
		return p
	}
	named := words(ix.Where)
	for _, condition := range push.conditions {
		isElsewhere := func(c *column) bool { return !slices.Contains(named, strings.ToLower(c.name)) }
		if len(condition.terms) > 0 && !condition.needsIrregular && !slices.ContainsFunc(condition.columns, isElsewhere) {
			p.conditions = append(p.conditions, &pushed{terms: condition.terms, columns: condition.columns, bare: true})
		}
	}
	return p
}

// conditionsOn lists the conditions that are about one key of an index and nothing else.
func (p *pushdown) conditionsOn(key indexKey) (on []*pushed) {
	for _, condition := range p.conditions {
		if len(condition.columns) != 1 {
			continue
		}
		c := condition.columns[0]
		if c.isExpression && c.name == key.expression ||
			!c.isExpression && key.field >= 0 && c.name == p.table.columns[key.field].name {
			on = append(on, condition)
		}
	}
	return on
}

// isRegular reports whether a key of an index has no irregular values among the rows that a path finds.
func (t *table) isRegular(ctx context.Context, p *path, key indexKey) (bool, error) {
	if key.field < 0 || t.columns[key.field].regular {
		return true, nil
	}
	c := t.columns[key.field].collated(key.collation)
	found := t.through(p.index, statement{list: "1", from: t.from, pushed: p.conditions})
	var tests []string
	for _, irregular := range c.irregularRanges() {
		tests = append(tests, "EXISTS ("+found.and(irregular).String()+")")
	}
	if c.isTextMoment() {
		tests = append(tests, hasOtherDates(c, found))
	}
	rows, err := t.snapshot.query(ctx, "SELECT "+strings.Join(tests, " OR "))
	return err == nil && rows[0][0].Int == 0, err
}

// hasOtherDates is a test for text that does not start with an ISO day. Such text may lie anywhere in the index, so
// the test seeks from each day to the next. It gives up, and is true, after a century of days.
func hasOtherDates(c *column, found statement) string {
	const mostDays = 36_525
	found.list, found.orderBy, found.limit = c.sql, c.sql, 1
	pastDay := "substr(daftui_day, 1, 9) || char(unicode(substr(daftui_day, 10)) + 1)"
	return fmt.Sprintf(`EXISTS (WITH RECURSIVE daftui_days(daftui_day, daftui_count) AS (SELECT (%s), 0
		UNION ALL SELECT (%s), daftui_count + 1 FROM daftui_days WHERE daftui_day GLOB %[3]s)
		SELECT 1 FROM daftui_days WHERE daftui_day NOT GLOB %[3]s OR daftui_count > %[4]d)`,
		found.and(c.sql+" >= ''"), found.and(c.sql+" >= "+pastDay), isoDayPattern, mostDays)
}

// canSearch reports whether SQLite can run a statement from an index without reading all of it, and without a sort.
// Covers says that the index holds every column that the statement needs.
func (t *table) canSearch(ctx context.Context, ix *index, sql statement) (can, covers bool) {
	// SQLite refuses a partial index that may lack wanted rows, and one in an application's own collation.
	steps, err := t.snapshot.plan(ctx, sql.String())
	readsAll := hasStep(steps, "SCAN") && ix.Where == "" && sql.orderBy == ""
	covers = slices.ContainsFunc(steps, func(step string) bool { return strings.Contains(step, " USING COVERING ") })
	return err == nil && !readsAll && !hasStep(steps, "USE TEMP"), covers
}

// searchPath takes as many keys of an index as the conditions narrow. It gives nil if the index is of no use.
func (t *table) searchPath(ctx context.Context, ix *index, push *pushdown) (*path, error) {
	p := t.startPath(ix, push)
	for _, key := range ix.keys {
		conditions, longer := push.conditionsOn(key), *p
		if len(conditions) == 0 {
			break
		}
		for _, condition := range conditions {
			longer.add(condition, true)
		}
		if can, _ := t.canSearch(ctx, ix, longer.statement(t, statement{list: "1", from: t.from})); !can {
			break
		}
		if regular, err := t.isRegular(ctx, p, key); err != nil {
			return nil, err
		} else if !regular {
			for _, condition := range conditions {
				p.add(condition, false)
			}
			break
		}
		if p = &longer; !slices.ContainsFunc(conditions, func(c *pushed) bool { return c.listsValues }) {
			break
		}
	}
	if len(p.conditions) == 0 {
		return nil, nil
	}
	return p, nil
}

// search is a statement that finds few rows through indexes.
type search struct {
	statement
	indexes []string
	// cost is in rows that are fetched from the table.
	cost int64
}

// bestSearch gives the cheapest search, or nil if a scan costs less than any.
func (s *scan) bestSearch(ctx context.Context, filtered statement, push *pushdown) (best *search, _ error) {
	t := s.table
	most := min(t.rows.Rows/indexShare, indexRows)
	try := func(found search, probe statement, gain int64) error {
		probe.list, probe.limit = "1", (most+1)*gain
		rows, err := t.snapshot.query(ctx, "SELECT count(*) FROM ("+probe.String()+")")
		if err == nil && rows[0][0].Int < probe.limit {
			found.cost = (rows[0][0].Int + gain - 1) / gain
			best, most = &found, found.cost-1
		}
		return err
	}
	for _, ix := range t.indexes {
		if most < 1 {
			return best, nil
		}
		p, err := t.searchPath(ctx, ix, push)
		if err != nil {
			return nil, err
		} else if p == nil {
			continue
		}
		sql, gain := p.statement(t, filtered), int64(1)
		can, covers := t.canSearch(ctx, ix, sql)
		if covers && t.asStored { // Else the rows would have to be sorted.
			gain = coveringGain
		}
		if can {
			if err := try(search{statement: sql, indexes: []string{ix.Name}}, p.statement(t, s.all), gain); err != nil {
				return nil, err
			}
		}
	}
	// SQLite searches one index for each branch of an OR.
	for _, condition := range filtered.pushed {
		if most < 1 || len(condition.columns) < 2 {
			continue
		}
		probe := statement{list: "1", from: t.from, pushed: []*pushed{condition}}
		if steps, err := t.snapshot.plan(ctx, probe.String()); err != nil || hasStep(steps, "SCAN") {
			continue
		}
		if err := try(search{statement: filtered, indexes: s.indexesOf(ctx, filtered)}, probe, 1); err != nil {
			return nil, err
		}
	}
	return best, ctx.Err()
}

// indexesOf names the indexes that SQLite chooses for a statement.
func (s *scan) indexesOf(ctx context.Context, sql statement) (names []string) {
	steps, _ := s.table.snapshot.plan(ctx, sql.String()) // The task will report a fault.
	for _, e := range s.table.snapshot.entries {
		uses := func(step string) bool { return strings.Contains(step+" (", " INDEX "+e.name+" (") }
		if e.kind == "index" && slices.ContainsFunc(steps, uses) {
			names = append(names, e.name)
		}
	}
	return names
}

// planByIndex plans a search or a walk, and reports so, if that is cheaper than a scan.
func (s *scan) planByIndex(ctx context.Context, filtered statement, push *pushdown) (bool, error) {
	t := s.table
	found, err := s.bestSearch(ctx, filtered, push)
	if err != nil {
		return false, err
	}
	if found == nil || found.cost > fewRows {
		walks, err := s.findWalks(ctx, filtered, push)
		if err != nil {
			return false, err
		}
		// A walk along the index of the search reads no more than the search does.
		if len(walks) > 0 && (found == nil || slices.Contains(found.indexes, walks[0].index.Name)) {
			s.planWalks(walks, push)
			return true, nil
		}
	}
	if found == nil {
		return false, nil
	}
	// SQLite's dialect gives rows in the order of the index, as SQLite does.
	if t.rowid != "" && !t.asStored {
		found.orderBy = "+" + t.rowid // The sign keeps the order from deciding the plan.
	}
	s.addTask(found.statement)
	s.summary.Indexes = found.indexes
	return true, nil
}

// collated is the column as it compares in a collation.
func (c *column) collated(collation string) *column {
	if collation == c.collation || c.isRowid {
		return c
	}
	other := c.copy()
	other.sql, other.collation = c.sql+" COLLATE "+quoteName(strings.ToUpper(collation)), collation
	return other
}

// irregularRanges are conditions for the values that are not stored in the usual way for the type. Each is one range
// of an index. Dates in another form than ISO are not among them.
func (c *column) irregularRanges() []string {
	switch {
	case c.regular:
		return nil
	case c.typ != types.Text && !c.isTextMoment():
		return []string{c.sql + " >= ''"}
	case c.storesOnlyText():
		return []string{c.sql + " >= x''"}
	}
	return []string{c.sql + " < ''", c.sql + " >= x''"}
}
