package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
)

const (
	// A task is about this many rows or this many leaves, whichever is less.
	taskRows   = 32 << 10
	taskLeaves = 1 << 10
	mostTasks  = 512

	samplePlaces = 16
	// pagesNote starts the statement of a task that does without SQLite.
	pagesNote = "/* decoded from the table's pages */ "
)

// scan is a read of a table.
type scan struct {
	table   *table
	request catalog.ScanRequest
	// fields are those that are read, each once and in order. slots maps the request's fields to their place there.
	fields, slots []int
	// all reads every row.
	all   statement
	tasks []task
	// rowidThreshold is set if the tasks are ranges of rowids, and only the first rows by rowid are wanted.
	rowidThreshold *catalog.Threshold
	// walking is set if the first tasks are walks along indexes.
	walking *walking
	// summary is the part of Summary that does not change while the scan runs.
	summary             catalog.ScanSummary
	rowsRead, bytesRead atomic.Int64
	// counts has an entry for each filter.
	counts []catalog.FilterCounts
}

// task is a statement, and perhaps the range of rowids to decode in its place.
type task struct {
	statement
	fromPages bool
	rowids    rowidRange
	// shown is the statement for plans and run records, where it would otherwise tell a runtime filter's range.
	shown *statement
}

// rowidRange includes both ends.
type rowidRange struct{ low, high int64 }

var allRowids = rowidRange{math.MinInt64, math.MaxInt64}

func (r rowidRange) intersect(other rowidRange) rowidRange {
	return rowidRange{max(r.low, other.low), min(r.high, other.high)}
}

func (t *table) Scan(ctx context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	s := &scan{table: t, request: request, counts: make([]catalog.FilterCounts, len(request.Filters))}
	s.readFields()
	s.summary.Unpushed = request.Filters
	var err error
	if request.SampleRows > 0 {
		s.planSample()
	} else {
		err = s.plan(ctx)
	}
	if err != nil {
		return nil, t.fail(err)
	}
	s.summary.ReaderBytes = s.readerBytes()
	return s, nil
}

func (t *table) fail(err error) error {
	return t.snapshot.fail(fmt.Errorf("reading %s: %w", quoteName(t.name), err))
}

// readFields makes the scan read the request's fields, and some more.
func (s *scan) readFields(more ...int) {
	s.fields, s.slots = slices.Compact(slices.Sorted(slices.Values(append(more, s.request.Fields...)))), nil
	for _, field := range s.request.Fields {
		slot, _ := slices.BinarySearch(s.fields, field)
		s.slots = append(s.slots, slot)
	}
	s.all = statement{list: s.selectList(), from: s.table.from}
}

func (s *scan) selectList() string {
	columns, n := s.table.columns, len(s.fields)
	switch {
	case n == 0:
		return "1"
	case !columns[s.fields[n-1]].hidden && (n == len(columns) || columns[n].hidden):
		return "*"
	}
	names := make([]string, len(s.fields))
	for i, field := range s.fields {
		names[i] = s.table.columns[field].sql
	}
	return strings.Join(names, ", ")
}

func (s *scan) plan(ctx context.Context) error {
	t, request := s.table, s.request
	if t.program.random {
		// Each task, and even each pushed condition, would draw other numbers.
		if t.split != nil {
			t.snapshot.options.Warn(quoteName(t.name) + " calls random(), so it is read in one task and not in ranges")
		}
		s.addTask(s.all)
		return nil
	}
	push := s.newPushdown()
	var unusable, notNarrowing []*expr.Expr
	for _, filter := range request.Filters {
		usable, narrows := push.addFilter(filter)
		if !usable {
			unusable = append(unusable, filter)
		}
		if !narrows {
			notNarrowing = append(notNarrowing, filter)
		}
	}
	for _, filter := range request.RuntimeFilters {
		if filter.Keys.Keys == 0 {
			return nil
		}
		if c := push.operand(cmp.Or(filter.Value, expr.Ref(request.Columns[filter.Column]))); c != nil {
			push.addKeys(c, filter)
		}
	}
	filtered := s.all
	// An expression is worth SQLite's time only in its index.
	filtered.pushed = slices.DeleteFunc(slices.Clone(push.conditions), func(p *pushed) bool {
		return slices.ContainsFunc(p.columns, func(c *column) bool { return c.isExpression })
	})
	if len(filtered.pushed) > 0 {
		// The conditions may be past one of SQLite's limits.
		if _, err := t.snapshot.describe(ctx, filtered.String()); err != nil {
			filtered, unusable, push.conditions = s.all, request.Filters, nil
		}
	}
	s.summary.Unpushed = unusable
	if len(request.Filters)+len(request.RuntimeFilters) == 0 {
		filtered.limit = request.Limit
	}
	switch {
	case t.split != nil:
		return s.planRanges(ctx, filtered, t.split)
	case filtered.limit > 0 && filtered.limit <= taskRows:
		s.addTask(t.inRowidOrder(filtered))
		return nil
	}
	if indexed, err := s.planByIndex(ctx, filtered, push); indexed || err != nil {
		return err
	}
	if t.root == 0 {
		return s.planView(ctx, filtered)
	}
	if t.shape == nil {
		return s.planByKey(ctx, filtered)
	}
	if s.canDecodePages() {
		s.summary.Unpushed = notNarrowing
	}
	s.planRowids(filtered, push, mostTasks)
	return nil
}

func (s *scan) addTask(sql statement) { s.tasks = append(s.tasks, task{statement: sql}) }

// inRowidOrder keeps SQLite from choosing an index, which each range of rowids would have to search anew.
func (t *table) inRowidOrder(sql statement) statement {
	if t.rowid != "" && t.hasIndexes {
		sql.from += " NOT INDEXED"
	}
	return sql
}

func (s *scan) planRanges(ctx context.Context, filtered statement, p *partitioning) error {
	conditions, err := p.conditions(ctx, s.table)
	for _, condition := range conditions {
		s.addTask(filtered.and(condition))
	}
	if len(conditions) == 0 {
		s.addTask(filtered)
	}
	s.summary.SplitColumn, s.summary.SplitIndexed = p.column.name, p.column.indexed
	if s.table.root == 0 && len(conditions) > 0 && err == nil {
		s.summary.SplitIndexed, err = s.table.snapshot.searches(ctx, s.all.and(conditions[0]))
	}
	return err
}

// planByKey plans a table whose pages cannot be measured.
func (s *scan) planByKey(ctx context.Context, filtered statement) error {
	t := s.table
	key := t.key
	if key != nil {
		key = key.collated(t.indexes[0].keys[0].collation)
	}
	if t.rowid != "" {
		key = &column{declaration: declaration{name: strings.Trim(t.rowid, `"`), sql: t.rowid, indexed: true}}
	}
	const tasksPerWorker = 4
	count := min(int(t.rows.Rows/taskRows), tasksPerWorker*s.request.Workers)
	if key == nil || t.key != nil && !isBuiltIn(t.indexes[0].keys[0].collation) || count < 2 || s.request.Workers < 2 {
		s.addTask(t.inRowidOrder(filtered))
		return nil
	}
	return s.planRanges(ctx, t.inRowidOrder(filtered), &partitioning{column: key, count: count})
}

func (s *scan) canDecodePages() bool {
	t := s.table
	// A record holds a REAL column's 5.0 as 5, which shows in its text.
	return t.snapshot.isUTF8 && !t.generated && t.rows.Rows >= t.snapshot.options.pageScanRows &&
		!slices.ContainsFunc(s.fields, func(field int) bool { return t.columns[field].asText })
}

// rowidRanges cuts the table into up to count parts of about one size.
func (t *table) rowidRanges(count int) []rowidRange {
	cuts := t.shape.Cuts
	ranges := make([]rowidRange, min(max(count, 1), len(cuts)))
	low := int64(math.MinInt64)
	for i := range ranges {
		ranges[i] = rowidRange{low, cuts[(i+1)*len(cuts)/len(ranges)-1]}
		low = ranges[i].high + 1
	}
	return ranges
}

func (s *scan) planRowids(filtered statement, push *pushdown, most int) {
	t, first := s.table, len(s.tasks)
	ranges := t.rowidRanges(min(int(max(t.rows.Rows/taskRows, t.shape.Leaves/taskLeaves)), most))
	for _, r := range ranges {
		shown := r.intersect(push.rowids)
		r = shown.intersect(push.keyRowids)
		lacksKeys := func(filter catalog.RuntimeFilter) bool {
			return filter.Value == nil && s.isRowid(filter.Column) && !filter.Keys.Overlaps(r.low, r.high)
		}
		if r.low <= r.high && !slices.ContainsFunc(s.request.RuntimeFilters, lacksKeys) {
			s.addRowids(filtered, r, shown)
		}
	}
	if top := s.request.Threshold; top != nil && top.Column >= 0 && s.isRowid(top.Column) {
		if s.rowidThreshold = top; top.Descending {
			slices.Reverse(s.tasks[first:])
		}
	}
	if len(ranges) > 1 && s.walking == nil {
		s.summary.SplitColumn, s.summary.SplitIndexed = "rowid", true
	}
}

// isRowid reports whether one of the request's columns is the rowid, read as a number.
func (s *scan) isRowid(column int) bool {
	c := s.table.columns[s.request.Fields[column]]
	return c.isRowid && c.typ.IsInteger()
}

func (s *scan) addRowids(sql statement, r, shown rowidRange) {
	fromPages := s.canDecodePages()
	if fromPages {
		sql.pushed = nil // We apply a filter faster than SQLite does.
	}
	s.tasks = append(s.tasks, task{
		statement: s.table.within(sql, r), fromPages: fromPages, rowids: r, shown: new(s.table.within(sql, shown)),
	})
}

func (t *table) within(sql statement, r rowidRange) statement {
	if r.high < math.MaxInt64 {
		sql = sql.and(t.rowid + " <= " + integerLiteral(r.high))
	}
	if r.low > math.MinInt64 {
		sql = sql.and(t.rowid + " >= " + integerLiteral(r.low))
	}
	return t.inRowidOrder(sql)
}

// planSample reads a few rows at each of several places. Of a view it reads the first rows.
func (s *scan) planSample() {
	sql := s.all
	if sql.limit = s.request.SampleRows; s.table.shape == nil {
		s.addTask(sql)
		return
	}
	ranges := s.table.rowidRanges(samplePlaces)
	if sql.limit < s.table.rows.Rows {
		sql.limit = (sql.limit-1)/int64(len(ranges)) + 1
	}
	for _, r := range ranges {
		s.addRowids(sql, r, r)
	}
}

func (s *scan) Tasks() []catalog.Task {
	tasks := make([]catalog.Task, len(s.tasks))
	for i, task := range s.tasks {
		tasks[i] = catalog.Task{Paths: []string{s.table.snapshot.path}, SQL: task.describe(), Rows: -1, Bytes: -1}
		if s.isSpare(i) {
			tasks[i].SQL = spareNote + strings.TrimPrefix(tasks[i].SQL, pagesNote)
		}
	}
	return tasks
}

// describe gives the task's statement without the keys of runtime filters. People share plans and run records,
// and the keys are values from their data.
func (t task) describe() string {
	shown, keyed := cmp.Or(t.shown, &t.statement).withoutKeys()
	sql := shown.String()
	if t.fromPages {
		sql = pagesNote + sql
	}
	for _, c := range keyed {
		sql += " /* and a runtime filter on " + strings.ReplaceAll(c.sql, "*/", "* /") + " */"
	}
	return sql
}

func (s *scan) Summary() catalog.ScanSummary {
	summary := s.summary
	summary.RowsRead, summary.BytesRead = s.rowsRead.Load(), s.bytesRead.Load()
	return summary
}
