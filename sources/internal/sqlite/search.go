package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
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
	isReplaced := func(c *pushed) bool { return slices.Contains(p.replaces, c) }
	base.pushed = slices.Concat(p.conditions, slices.DeleteFunc(slices.Clone(base.pushed), isReplaced))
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
	isOther := func(c *column) bool { return !slices.Contains(named, strings.ToLower(c.name)) }
	for _, condition := range push.conditions {
		if len(condition.terms) > 0 && !condition.needsIrregular && !slices.ContainsFunc(condition.columns, isOther) {
			bare := *condition
			bare.keyTerms, bare.bare = nil, true
			p.conditions = append(p.conditions, &bare)
		}
	}
	return p
}

// conditionsOn lists the conditions that are about one key of an index and nothing else.
func (p *pushdown) conditionsOn(key indexKey) (on []*pushed) {
	for _, condition := range p.conditions {
		if len(condition.columns) == 1 && p.table.isKey(key, condition.columns[0]) {
			on = append(on, condition)
		}
	}
	return on
}

// isRegularKey reports whether a key of an index has no irregular values among the rows that a path finds.
func (t *table) isRegularKey(ctx context.Context, p *path, key indexKey, push *pushdown) (bool, error) {
	if key.field >= 0 {
		return t.isRegular(ctx, p, t.columns[key.field].collated(key.collation))
	}
	for _, c := range push.standIns {
		if !t.isKey(key, c) {
			continue
		}
		if regular, err := t.isRegular(ctx, p, c.collated(key.collation)); !regular {
			return false, err
		}
	}
	return true, nil
}

func (t *table) isRegular(ctx context.Context, p *path, c *column) (bool, error) {
	if c.regular {
		return true, nil
	}
	found := t.through(p.index, statement{list: "1", from: t.from, pushed: p.conditions})
	var tests []string
	for _, irregular := range c.irregularRanges() {
		if t.root == 0 {
			if searches, err := t.snapshot.searches(ctx, found.and(irregular)); !searches {
				return false, err
			}
		}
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
	// SQLite refuses a partial index that may lack wanted rows.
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
		if len(conditions) == 0 || !isBuiltIn(key.collation) {
			break
		}
		for _, condition := range conditions {
			longer.add(condition, true)
		}
		if can, _ := t.canSearch(ctx, ix, longer.statement(t, statement{list: "1", from: t.from})); !can {
			break
		}
		if regular, err := t.isRegularKey(ctx, p, key, push); err != nil {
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

// bestSearch gives the cheapest search of one index, or nil if each costs more than most.
func (s *scan) bestSearch(ctx context.Context, base statement, push *pushdown, most int64) (best *search, _ error) {
	t := s.table
	for _, ix := range t.indexes {
		if most < 1 {
			break
		}
		p, err := t.searchPath(ctx, ix, push)
		if err != nil {
			return nil, err
		} else if p == nil {
			continue
		}
		sql, gain := p.statement(t, base), int64(1)
		can, covers := t.canSearch(ctx, ix, sql)
		if !can {
			continue
		}
		if covers && !s.keepsRowidOrder() {
			gain = coveringGain
		}
		probe := p.statement(t, statement{list: "1", from: t.from, limit: most*gain + 1})
		rows, err := t.snapshot.query(ctx, "SELECT count(*) FROM ("+probe.String()+")")
		if err != nil {
			return nil, err
		}
		if found := rows[0][0].Int; found < probe.limit {
			best = &search{statement: sql, indexes: []string{ix.Name}, cost: (found + gain - 1) / gain}
			most = best.cost - 1
		}
	}
	return best, ctx.Err()
}

// unionSearch gives a search for each branch of an OR, or nil if one has no index or all cost more than most.
func (s *scan) unionSearch(ctx context.Context, base statement, or *expr.Expr, most int64) (*search, error) {
	t, branches := s.table, or.Disjuncts()
	key := strings.Join(t.rowKey(), ", ")
	if len(branches) < 2 || len(branches) > maxPushedFilters || key == "" {
		return nil, nil
	}
	var all search
	var selects []string
	for _, branch := range branches {
		push := s.newPushdown()
		push.addFilter(branch)
		// Reading * keeps a branch from counting as covered.
		found, err := s.bestSearch(ctx, statement{list: "*", from: t.from}, push, most-all.cost)
		if found == nil {
			return nil, err
		}
		found.list = key
		selects = append(selects, found.String())
		all.cost, all.indexes = all.cost+found.cost, union(all.indexes, found.indexes)
	}
	all.statement = t.inRowidOrder(base.and("(" + key + ") IN (" + strings.Join(selects, " UNION ALL ") + ")"))
	return &all, nil
}

// findSearch gives the cheapest search, or nil if a scan costs less than any.
func (s *scan) findSearch(ctx context.Context, filtered statement, push *pushdown) (*search, error) {
	most := min(s.table.rows.Rows/indexShare, indexRows)
	best, err := s.bestSearch(ctx, filtered, push, most)
	for _, filter := range s.request.Filters {
		if err != nil || best != nil && best.cost <= fewRows {
			break
		} else if best != nil {
			most = best.cost - 1
		}
		var found *search
		found, err = s.unionSearch(ctx, s.all, filter, most)
		best = cmp.Or(found, best)
	}
	return best, err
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
	found, err := s.findSearch(ctx, filtered, push)
	if err != nil {
		return false, err
	}
	if found == nil || found.cost > fewRows {
		walks, err := s.findWalks(ctx, filtered, push)
		if err != nil {
			return false, err
		}
		// A walk along the index of the search reads no more than the search does.
		if len(walks) > 0 && (found == nil || slices.Equal(found.indexes, walks[0].indexes)) {
			s.planWalks(walks, push)
			return true, nil
		}
	}
	if found == nil {
		return false, nil
	}
	if s.keepsRowidOrder() {
		found.orderBy = "+" + t.rowid // The sign keeps the order from deciding the plan.
	}
	s.addTask(found.statement)
	s.summary.Indexes = found.indexes
	return true, nil
}

// keepsRowidOrder reports whether the rows of a search are sorted as a scan would give them.
// SQLite's dialect gives them in the order of the index, as SQLite does.
func (s *scan) keepsRowidOrder() bool {
	return s.table.rowid != "" && !s.table.asStored && s.request.Output > 0
}

// planView lets SQLite choose a view's indexes. It chooses better if the conditions are bare.
func (s *scan) planView(ctx context.Context, filtered statement) error {
	for _, condition := range filtered.pushed {
		if len(condition.columns) > 1 || len(s.table.program.roots) == 0 {
			continue
		}
		var err error
		if condition.bare, err = s.table.isRegular(ctx, &path{index: &index{}}, condition.columns[0]); err != nil {
			return err
		}
	}
	s.summary.Indexes = s.indexesOf(ctx, filtered)
	s.addTask(filtered)
	return nil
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
