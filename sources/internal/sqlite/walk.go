package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/rowfilter"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Walking an index, for a top-N, a min or a max. The walk reads rows best first, so it can end at the first that is
// past the sort's threshold: all later ones are too. That holds whatever filters and joins lie between scan and sort.
//
// If those keep few rows, a walk could fetch the whole table row by row. So it gives up after a share of the table.
// The scan's other tasks then read the table's pages, and skip the rows that the walk has given.

const (
	// A walk gives up after one row in walkShare, but no sooner than after leastWalk and no later than after indexRows.
	walkShare = 32
	leastWalk = 4096
	// fewRows are read at once, as a walk would save nothing.
	fewRows = 64

	spareNote = "/* only if the index finds too few rows */ "
)

// walk is a statement that reads an index in the order of a threshold.
type walk struct {
	statement
	// indexes names the one index of a table, or those that SQLite chooses for a view.
	indexes   []string
	threshold *catalog.Threshold
	// keys is how many of the threshold's keys the statement sorts by. first is the first of them.
	keys  int
	first *column
	// wantsOne says that the walk is for a min or a max.
	wantsOne bool
}

// walking is the state of a scan's walks. The first reader to come runs all of them, while the others wait.
type walking struct {
	walks []*walk
	once  sync.Once
	// gaveUp says that the other tasks must run. given has the rowids of the rows that they skip, in order.
	gaveUp bool
	given  []int64
}

// walkLimit is the number of rows after which a walk gives up. It is zero if no scan of pages could take over.
func (t *table) walkLimit() int64 {
	if t.shape == nil {
		return 0
	}
	return min(max(t.rows.Rows/walkShare, leastWalk), indexRows)
}

// findWalks gives a walk for each of the request's thresholds, or none unless all have an index.
func (s *scan) findWalks(ctx context.Context, filtered statement, push *pushdown) (walks []*walk, _ error) {
	thresholds := s.request.Extremes
	if top := s.request.Threshold; top != nil {
		if limit := s.table.walkLimit(); limit > 0 && top.Rows > limit/2 {
			return nil, nil
		}
		thresholds = []catalog.Threshold{*top}
	}
	if s.table.shape != nil {
		filtered.pushed = nil // Rows that SQLite drops could not be counted against the limit.
	}
	for i := range thresholds {
		var best *walk
		for _, ix := range s.table.walkable(&thresholds[i], push) {
			w, err := s.walkAlong(ctx, ix, &thresholds[i], filtered, push)
			if err != nil {
				return nil, err
			}
			if w != nil && (best == nil || cmp.Or(len(w.pushed)-len(best.pushed), w.keys-best.keys) > 0) {
				best = w
			}
		}
		if best == nil {
			return nil, nil
		}
		walks = append(walks, best)
	}
	return walks, nil
}

// walkable lists a table's indexes. For a view it makes one up, which stands for any that SQLite finds for the order.
func (t *table) walkable(threshold *catalog.Threshold, push *pushdown) []*index {
	if t.root != 0 || len(threshold.Order) == 0 || t.program.compound || t.program.orderSensitive {
		return t.indexes
	}
	c := push.operand(threshold.Order[0].Value)
	if c == nil || len(t.program.roots) == 0 {
		return nil
	}
	field := slices.IndexFunc(t.columns, func(other *column) bool { return other.name == c.name })
	return []*index{{keys: []indexKey{{field: field, collation: t.columns[field].collation}}}}
}

// walkAlong gives a walk if the threshold's first key is a key of the index, and each earlier one has one value.
func (s *scan) walkAlong(
	ctx context.Context, ix *index, threshold *catalog.Threshold, base statement, push *pushdown,
) (*walk, error) {
	t := s.table
	w := &walk{indexes: []string{ix.Name}, threshold: threshold, wantsOne: s.request.Threshold == nil}
	p := t.startPath(ix, push)
	// before[i] is the path without the keys from i on.
	var before []path
	var order []string
	for _, key := range ix.keys {
		conditions, c := push.conditionsOn(key), push.sortedBy(key, threshold.Order[len(order):])
		if !isBuiltIn(key.collation) || c == nil && len(conditions) == 0 ||
			len(order) > 0 && (c == nil || !t.sortsIrregularAsRead(c)) {
			break
		}
		before = append(before, *p)
		if len(order) == 0 {
			w.first = c
			for _, condition := range conditions {
				p.add(condition, true)
			}
		}
		if c != nil {
			if order = append(order, w.orderTerm(c, threshold.Order[len(order)])); c.isTextTimestamp() {
				break
			}
		}
	}
	w.statement = p.statement(t, base)
	if w.skipsNulls() && w.first != nil && !w.first.notNull {
		w.statement = w.and(w.first.sql + " IS NOT NULL")
	}
	// The directions of the later keys may not be those of the index.
	for w.keys = len(order); w.keys > 0; w.keys, before = w.keys-1, before[:len(before)-1] {
		w.orderBy = strings.Join(order[:w.keys], ", ")
		if can, _ := t.canSearch(ctx, ix, w.statement); can {
			break
		}
	}
	// A walk along timestamps ends only at a bound, and a packed value gives none.
	if w.keys == 0 || w.first.isTextTimestamp() && w.wantsOne && !threshold.Complete {
		return nil, nil
	}
	if t.root == 0 {
		if w.indexes = s.indexesOf(ctx, w.statement); len(w.indexes) == 0 {
			return nil, nil
		}
	}
	for i := range len(before) - w.keys + 1 {
		if regular, err := t.isRegularKey(ctx, &before[i], ix.keys[i], push); !regular {
			return nil, err
		}
	}
	return w, nil
}

// sortsIrregularAsRead reports whether a column can be a later key of a walk, where no look-up could find its irregular
// values. As they are stored, they have SQLite's order in the query too. Converted, they may have another.
func (t *table) sortsIrregularAsRead(c *column) bool { return t.asStored || c.regular }

func (w *walk) skipsNulls() bool { return w.wantsOne && w.threshold.Complete }

func (w *walk) orderTerm(c *column, key catalog.SortKey) string {
	term := c.sql
	if key.Descending {
		term += " DESC"
	}
	switch {
	case w.skipsNulls() || c.notNull || key.NullsFirst != key.Descending: // To SQLite, NULL is the least value.
		return term
	case key.NullsFirst:
		return term + " NULLS FIRST"
	}
	return term + " NULLS LAST"
}

// sortedBy gives the first of some sort keys as a column in the collation of an index's key, if that has its order.
func (p *pushdown) sortedBy(key indexKey, order []catalog.SortKey) *column {
	if len(order) == 0 {
		return nil
	}
	c := p.operand(order[0].Value)
	if c == nil || c.asText || !p.table.isKey(key, c) {
		return nil
	}
	collation := binaryCollation
	if c.isKey {
		collation = c.collation
	}
	if (c.typ == types.Text || c.isTextMoment()) && (key.collation != collation || !p.table.snapshot.isUTF8) {
		return nil
	}
	return c.collated(key.collation)
}

func (s *scan) planWalks(walks []*walk, push *pushdown) {
	t := s.table
	s.walking = &walking{walks: walks}
	if t.shape != nil {
		s.readFields(t.rowidField)
	}
	for _, w := range walks {
		w.list = s.all.list
		s.addTask(w.statement)
		s.summary.Indexes = union(s.summary.Indexes, w.indexes)
	}
	if t.shape != nil {
		const tasksPerWorker = 4
		s.planRowids(s.all, push, tasksPerWorker*s.request.Workers)
	}
}

// isSpare reports whether a task runs only if a walk gives up.
func (s *scan) isSpare(task int) bool { return s.walking != nil && task >= len(s.walking.walks) }

// walk runs the scan's walks, unless another reader has. It returns when they have ended.
func (r *reader) walk(ctx context.Context, emit func(*vector.Batch) error) (err error) {
	state, limit := r.scan.walking, r.scan.table.walkLimit()
	state.once.Do(func() {
		for _, w := range state.walks {
			var read int64
			if read, err = r.walkOne(ctx, w, limit, emit); err != nil {
				return
			}
			if limit > 0 && read >= limit {
				slices.Sort(state.given)
				state.gaveUp = true
				return
			}
		}
	})
	return err
}

// rowids gives the rowids of the rows in cells, in a scan that has walks and spare tasks.
func (s *scan) rowids(cells *capi.Cells) []int64 {
	slot, _ := slices.BinarySearch(s.fields, s.table.rowidField)
	_, values := cells.Column(slot)
	return values
}

// dropGiven removes the rows that a walk has given from rows, whose rowids ascend.
func (s *scan) dropGiven(cells *capi.Cells, rows []int32) []int32 {
	rowids := s.rowids(cells)
	first, _ := slices.BinarySearch(s.walking.given, rowids[0])
	given := s.walking.given[first:]
	return slices.DeleteFunc(rows, func(row int32) bool {
		for len(given) > 0 && given[0] < rowids[row] {
			given = given[1:]
		}
		return len(given) > 0 && given[0] == rowids[row]
	})
}

// walker is a reader's place in a walk.
type walker struct {
	*walk
	reader *reader
	// values computes the keys of a row from its columns.
	values  *expr.Evaluator
	columns []int
	// enough has the keys of the last row of the batch with which there were enough.
	enough []types.Value
	// margin, if set at the end, reads the rows that are out of order and may still be wanted.
	margin *statement
}

// walkOne runs a walk, and counts the rows that it has read in order.
func (r *reader) walkOne(ctx context.Context, w *walk, limit int64, emit func(*vector.Batch) error) (int64, error) {
	at, request := &walker{walk: w, reader: r}, r.scan.request
	var keys []*expr.Expr
	for _, key := range w.threshold.Order[:w.keys] {
		keys, at.columns = append(keys, key.Value), append(at.columns, rowfilter.Positions(key.Value, request.Columns)...)
	}
	var err error
	if at.values, err = expr.NewEvaluator(r.account, keys, request.Columns); err != nil {
		return 0, err
	}
	read, err := r.run(ctx, w.statement, reading{limit: limit, firstBatch: w.threshold.Rows + 1, ends: at.ends}, emit)
	if err != nil || at.margin == nil {
		return read, err
	}
	_, err = r.run(ctx, *at.margin, reading{}, emit)
	return 0, err
}

// ends notes a batch of rows, of which the filters kept some. It reports whether no later row is wanted.
func (w *walker) ends(cells *capi.Cells, rows, kept int) bool {
	s, top := w.reader.scan, w.threshold
	if s.table.shape != nil {
		s.walking.given = append(s.walking.given, s.rowids(cells)[:rows]...)
	}
	// A value that does not fit is no error here: the filters may have dropped its row.
	last, fits := w.reader.batcher.evaluate(cells, rows-1, w.values, w.columns)
	switch {
	case !fits:
		return false
	case w.first.isTextTimestamp() && !last[0].Null:
		if top.Excludes(last[0], last[0]) {
			w.setMargin(cells.Peek(s.slots[top.Column], rows-1).Text, last[0].I64)
		}
		return w.margin != nil
	case last[0].Null && !top.NullsFirst && top.IsSet(), !last[0].Null && top.Excludes(last[0], last[0]):
		return true
	case w.enough == nil && (!w.wantsOne || kept == 0) && (!top.Alone || !top.IsSet()):
		return false
	}
	// There are enough rows, and none that is still to come sorts before them. Only a tie can be wanted.
	if w.enough == nil {
		w.enough = last
	}
	isTie := func(a, b types.Value) bool { return a.Null == b.Null && (a.Null || types.Compare(a, b) == 0) }
	return top.Complete && w.keys == len(top.Order) || !slices.EqualFunc(last, w.enough, isTie)
}

// setMargin ends a walk along timestamps at one that is not wanted. A later text may yet be a better time, by its zone
// or its format, but only within a day or two. SQLite tests those in the index, and leaves us any that it cannot read.
func (w *walker) setMargin(last string, micros int64) {
	below, above := w.first.around(types.Value{Type: w.first.typ, I64: micros})
	if below == "" || !isPlainText(last) {
		return
	}
	text := fmt.Sprintf("%[1]s > %[2]s AND %[1]s < %[3]s", w.first.sql, quoteText(last), above)
	op := expr.OpLe
	if w.threshold.Descending {
		text, op = fmt.Sprintf("%[1]s < %[2]s AND %[1]s >= %[3]s", w.first.sql, quoteText(last), below), expr.OpGe
	}
	w.margin = new(w.and(text, w.first.compareSeconds(op, micros)))
}

func union(a, b []string) []string {
	for _, name := range b {
		if !slices.Contains(a, name) {
			a = append(a, name)
		}
	}
	return a
}
