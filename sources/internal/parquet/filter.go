package parquet

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/column"
)

const (
	// reorderWindows is how often the steps are put in order again.
	reorderWindows = 8
	// A runtime filter or a top-N threshold is optional, and is judged after trialRows. If it drops too few
	// rows to pay for itself, it is skipped for as many. Then it is tried again, as keys may be clustered.
	// Each further failure in a row doubles its rest, up to restRows.
	trialRows = 16 << 10
	restRows  = 512 << 10
)

// filters is one reader's filters, in the order that has so far cost the least.
type filters struct {
	steps []*step
	// The first movable steps may be reordered. The others can fail, or differ from
	// run to run, and come last in the order given.
	movable int
	windows int
	rows    []int32
	batch   vector.Batch
	part    vector.Vector
	scratch kernel.KeyScratch
}

// step is a runtime filter, a top-N threshold, the conditions on one column, or a condition on several.
type step struct {
	columns   []int
	predicate *expr.Predicate
	// covers has the bits, as in piece.settled, of the request's filters that the predicate stands for.
	covers    uint64
	keys      *catalog.RuntimeFilter
	threshold *kernel.Threshold
	found     []int32

	// keep has a 1 for each code of the dictionary that passes, if it could be worked out.
	byDictionary bool
	dictionary   *vector.Dictionary
	keep         []uint8

	// rowCost is in rough nanoseconds. Tested and kept count rows, and are halved
	// at times, so that recent rows weigh most.
	rowCost, cost float64
	tested, kept  float64
	// resting counts down the rows of a rest, whose length is lastRest.
	resting, lastRest int
	unpublished       struct{ tested, kept int64 }
}

func (f *filters) prepare(account *memory.Account, request *catalog.ScanRequest, batchRows int) error {
	type conditions struct {
		terms  []*expr.Expr
		covers uint64
	}
	var movable, fixed []*conditions
	byColumn := map[expr.ColumnID]*conditions{}
	for i, filter := range request.Filters {
		group, ids := &conditions{}, filter.Columns()
		switch {
		case filter.Fallible() || filter.Volatile():
			fixed = append(fixed, group)
		case len(ids) == 1 && byColumn[ids[0]] != nil:
			group = byColumn[ids[0]]
		case len(ids) == 1:
			byColumn[ids[0]] = group
			fallthrough
		default:
			movable = append(movable, group)
		}
		group.terms, group.covers = append(group.terms, filter), group.covers|1<<i
		if i >= 64 {
			group.covers = ^uint64(0) // piece.settled has bits for only 64 filters.
		}
	}
	for i := range request.RuntimeFilters {
		f.steps = append(f.steps, runtimeFilterStep(&request.RuntimeFilters[i]))
	}
	if t := request.Threshold; t != nil {
		f.steps = append(f.steps, &step{columns: []int{t.Column}, threshold: t.Threshold, rowCost: 1, cost: 1})
	}
	f.movable = len(f.steps) + len(movable)
	for _, group := range append(movable, fixed...) {
		s, err := conditionStep(account, expr.And(group.terms...), request)
		if err != nil {
			return err
		}
		s.covers, f.steps = group.covers, append(f.steps, s)
	}
	f.rows, f.batch.Columns = make([]int32, batchRows), make([]*vector.Vector, len(request.Columns))
	return nil
}

func runtimeFilterStep(filter *catalog.RuntimeFilter) *step {
	s := &step{columns: []int{filter.Column}, keys: filter, byDictionary: true, rowCost: 1.5}
	if filter.Keys.Bloom != nil {
		s.rowCost = 4
	}
	s.cost = s.rowCost
	return s
}

func conditionStep(account *memory.Account, e *expr.Expr, request *catalog.ScanRequest) (*step, error) {
	s, input := &step{}, request.Columns
	for _, id := range e.Columns() {
		s.columns = append(s.columns, expr.Position(input, id))
	}
	e.Walk(func(node *expr.Expr) {
		switch {
		case node.Op == expr.OpConst:
		case node.Op == expr.OpCall:
			s.rowCost += 5
		case node.Type.Layout() == types.LayoutString:
			s.rowCost += 10
		default:
			s.rowCost += 0.5
		}
	})
	s.cost, s.byDictionary = s.rowCost, len(s.columns) == 1 && !e.Volatile()
	var err error
	s.predicate, err = request.Timings.NewPredicate(account, e, input)
	return s, err
}

// rank is the cost of dropping a row. A step that has not run is taken to drop half.
func (s *step) rank() float64 { return s.cost / (1 - (s.kept+1)/(s.tested+2)) }

// apply gives the rows of the reader's window that pass, or nil if all do.
// Ahead is how many rows of the piece are left, this window's included.
func (f *filters) apply(r *reader, ahead int64) (rows []int32, err error) {
	if f.windows%reorderWindows == 0 || f.windows < 3 {
		slices.SortStableFunc(f.steps[:f.movable], func(a, b *step) int { return cmp.Compare(a.rank(), b.rank()) })
	}
	f.windows++
	n := r.size
	// Deleted rows go first, since a filter must not fail on one.
	if rows = r.deleted.live(r.first-r.piece.first, n, f.rows); rows != nil {
		r.unpublishedDeleted += int64(n - len(rows))
		if n = len(rows); n == 0 {
			return rows, nil
		}
	}
	for _, s := range f.steps {
		isSettled := s.predicate != nil && s.covers&^r.piece.settled == 0 && s.covers != ^uint64(0)
		if isSettled {
			s.count(n, n)
		}
		if isSettled || s.threshold != nil && !s.threshold.IsSet() {
			continue
		}
		if s.resting > 0 {
			s.resting -= n
			continue
		}
		if rows, err = f.run(s, r, rows, n, ahead); err != nil {
			return nil, err
		}
		s.note(n, len(rows))
		if n = len(rows); n == 0 {
			break
		}
		if n == r.size {
			rows = nil
		}
	}
	return rows, nil
}

// publish adds to the counts of a runtime filter, or of the first filter that the step stands for.
func (s *step) publish(of *scan) {
	var counts *catalog.FilterCounts
	if s.keys != nil {
		counts = s.keys.Counts
	} else if s.predicate != nil && s.covers != ^uint64(0) {
		counts = &of.counts[bits.TrailingZeros64(s.covers)]
	}
	if counts != nil {
		counts.In.Add(s.unpublished.tested)
		counts.Kept.Add(s.unpublished.kept)
	}
	s.unpublished.tested, s.unpublished.kept = 0, 0
}

func (s *step) count(tested, kept int) {
	s.unpublished.tested += int64(tested)
	s.unpublished.kept += int64(kept)
}

func (s *step) note(tested, kept int) {
	s.tested, s.kept = s.tested+float64(tested), s.kept+float64(kept)
	s.count(tested, kept)
	if s.tested < trialRows {
		return
	}
	// A row that is dropped here saves about this much of gathering and joining.
	const rowWorth = 10
	if s.predicate == nil && s.rank() > rowWorth {
		s.lastRest = min(max(2*s.lastRest, trialRows), restRows)
		s.resting = s.lastRest
	} else {
		s.lastRest = 0
	}
	s.tested, s.kept = s.tested/2, s.kept/2
}

// run narrows the n given rows by one step. The result is never nil.
func (f *filters) run(s *step, r *reader, rows []int32, n int, ahead int64) ([]int32, error) {
	for _, position := range s.columns {
		w, err := r.window(position, rows)
		if err != nil {
			return nil, err
		}
		if s.byDictionary && w.Codes != nil {
			expected := float64(ahead) * float64(n) / float64(r.size)
			if s.dictionary != w.Dictionary && float64(w.Values.Len()) <= expected {
				f.testDictionary(s, w)
			}
			if s.dictionary == w.Dictionary && len(s.keep) > 0 {
				s.cost = 0.7
				return w.SelectCoded(s.keep, rows, f.rows), nil
			}
		}
		f.batch.Columns[position] = w.Pick(rows, &r.sources[position].picked)
	}
	s.cost = s.rowCost
	found, err := f.test(s, n)
	if err != nil {
		return nil, err
	}
	narrowed := f.rows[:len(found)]
	if rows == nil {
		copy(narrowed, found)
	} else {
		vector.GatherSlice(narrowed, rows, found)
	}
	return narrowed, nil
}

// test runs a step on the n rows of f.batch.
func (f *filters) test(s *step, n int) ([]int32, error) {
	if s.keys != nil {
		s.found = s.keys.Keys.Select(f.batch.Columns[s.columns[0]], s.found, &f.scratch)
		return s.found, nil
	}
	if s.threshold != nil {
		s.found = s.threshold.Select(f.batch.Columns[s.columns[0]], s.found)
		return s.found, nil
	}
	f.batch.Rows = n
	return s.predicate.Select(&f.batch)
}

// testDictionary runs a step on each value of a dictionary. An error leaves s.keep
// empty: it may come from a value that no row reaching this step has.
func (f *filters) testDictionary(s *step, w *column.Window) {
	size := w.Values.Len()
	s.dictionary, s.keep = w.Dictionary, vector.Resize(s.keep, size)
	clear(s.keep)
	for first := 0; first < size; first += vector.BatchRows {
		n := min(vector.BatchRows, size-first)
		f.part.View(w.Values, first, n)
		f.batch.Columns[s.columns[0]] = &f.part
		found, err := f.test(s, n)
		if err != nil {
			s.keep = s.keep[:0]
			return
		}
		for _, i := range found {
			s.keep[first+int(i)] = 1
		}
	}
}
