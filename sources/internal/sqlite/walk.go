package sqlite

import (
	"context"
	"slices"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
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
	index     *index
	threshold *catalog.Threshold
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
		for _, ix := range s.table.indexes {
			w, err := s.walkAlong(ctx, ix, &thresholds[i], filtered, push)
			if err != nil {
				return nil, err
			}
			if w != nil && (best == nil || len(w.pushed) > len(best.pushed)) {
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

// walkAlong gives a walk if the threshold's column is a key of the index, and each earlier key has one value.
func (s *scan) walkAlong(
	ctx context.Context, ix *index, threshold *catalog.Threshold, base statement, push *pushdown,
) (*walk, error) {
	t, field := s.table, s.request.Fields[threshold.Column]
	c, at := t.columns[field], slices.IndexFunc(ix.keys, func(key indexKey) bool { return key.field == field })
	if at < 0 || !t.sortsAsRead(c, ix.keys[at].collation) {
		return nil, nil
	}
	p := t.startPath(ix, push)
	// before[i] is the path without the keys from i on.
	var before []path
	for i, key := range ix.keys[:at+1] {
		conditions := push.conditionsOn(key)
		if i < at && len(conditions) == 0 {
			return nil, nil
		}
		before = append(before, *p)
		for _, condition := range conditions {
			p.add(condition, true)
		}
	}
	w := &walk{statement: p.statement(t, base), index: ix, threshold: threshold, wantsOne: s.request.Threshold == nil}
	w.orderBy = c.collated(ix.keys[at].collation).sql
	if w.wantsOne && !c.notNull {
		w.statement = w.and(w.orderBy + " IS NOT NULL")
	}
	if threshold.Descending {
		w.orderBy += " DESC"
	}
	if !w.wantsOne && !c.notNull && threshold.NullsFirst == threshold.Descending {
		w.orderBy += map[bool]string{true: " NULLS FIRST", false: " NULLS LAST"}[threshold.NullsFirst]
	}
	if can, _ := t.canSearch(ctx, ix, w.statement); !can {
		return nil, nil
	}
	for i := range before {
		if regular, err := t.isRegular(ctx, &before[i], ix.keys[i]); !regular {
			return nil, err
		}
	}
	return w, nil
}

// sortsAsRead reports whether SQLite sorts a column's regular values, in a collation, as we sort what we read of them.
func (t *table) sortsAsRead(c *column, collation string) bool {
	if c.typ == types.Text || c.isTextMoment() {
		return t.snapshot.isUTF8 && collation == binaryCollation && !c.asText
	}
	return c.typ != types.Blob && c.typ != types.Null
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
		if !slices.Contains(s.summary.Indexes, w.index.Name) {
			s.summary.Indexes = append(s.summary.Indexes, w.index.Name)
		}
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
			if read, err = r.run(ctx, w.statement, reading{limit: limit, walk: w}, emit); err != nil {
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

// advance notes a batch of a walk, of which the filters kept some rows. It reports whether no later row is wanted.
func (s *scan) advance(w *walk, cells *capi.Cells, rows, kept int) (ends bool) {
	if s.table.shape != nil {
		s.walking.given = append(s.walking.given, s.rowids(cells)[:rows]...)
	}
	c, top := s.table.columns[s.request.Fields[w.threshold.Column]], w.threshold
	stored := cells.Peek(s.slots[top.Column], rows-1)
	if stored.Kind == capi.Null {
		return !top.NullsFirst && top.IsSet()
	}
	last, _, fits := c.convertOne(stored)
	if !fits || last.Null {
		return false
	}
	if c.isTextMoment() && c.typ != types.Date {
		// Times are in order only by the day that is written, which a zone may leave.
		day, _ := isoDay(stored.Text)
		low, high := last, last
		low.I64, high.I64 = day*microsPerDay-mostZoneMicros, (day+1)*microsPerDay+mostZoneMicros
		return top.Excludes(low, high)
	}
	return w.wantsOne && kept > 0 || top.Excludes(last, last)
}
