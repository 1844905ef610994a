package parquet

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/prune"
	"github.com/daftui/daftui/sources/internal/review"
)

const (
	// A condition is worth advising if it leaves half of the rows, and a sort if it leaves a third of the row groups.
	conditionGain, sortGain = 2, 3
	// sortShare is the most of the rows that filters may keep for a sort to be advised.
	sortShare = 0.05
	// With fewer kept rows than this for each file that had any, they may have missed the other files by chance.
	convincingRows = 20
	// mostListed is the most values of a partition column that a condition lists.
	mostListed = 12
)

// noteKept adds to the rows of a file that passed the filters.
func (s *scan) noteKept(f *file, rows int64) {
	if rows > 0 && len(f.partition) > 0 {
		s.keptMu.Lock()
		defer s.keptMu.Unlock()
		s.kept[f] += rows
	}
}

// reviewer looks back on a scan. Read has each row group that the scan set out to read, whole.
type reviewer struct {
	*scan
	pruner *prune.Pruner
	ranges groupRanges
	read   []piece
}

// Review implements catalog.Reviewer. It prefers a change to the query to one that rewrites the files.
func (s *scan) Review(complete bool) *catalog.Remedy {
	r := &reviewer{scan: s, pruner: s.newPruner(), ranges: groupRanges{columns: s.columns}}
	for _, p := range slices.Concat(s.work...) {
		if !p.isLater {
			r.read = append(r.read, piece{file: p.file, group: p.group, rows: p.rowGroup().Rows})
		}
	}
	if read := s.rowsRead.Load(); read < review.LeastRows || read < countRows(r.read)/2 {
		return nil
	}
	groups := slices.DeleteFunc(review.Groups(s.request.Filters, s.counts), func(g review.Group) bool {
		return g.Share*conditionGain > 1
	})
	for _, g := range groups {
		if remedy := r.byRestating(g); remedy != nil {
			return remedy
		}
	}
	// A threshold drops rows that the filters would keep.
	if len(groups) > 0 && complete && s.request.Threshold == nil && s.request.Extremes == nil {
		if remedy := r.byKeptRows(groups[0]); remedy != nil {
			return remedy
		}
	}
	for _, g := range groups {
		if remedy := r.bySorting(g); remedy != nil {
			return remedy
		}
	}
	return nil
}

// flatColumn gives the one column that a group reads, if the files store it as a column of its own.
func (r *reviewer) flatColumn(g review.Group) *tableColumn {
	if len(g.Columns) != 1 {
		return nil
	}
	c := r.columns[expr.Position(r.request.Columns, g.Columns[0])]
	if c.part != nil || c.nested != nil || c.partitionKey >= 0 {
		return nil
	}
	return c
}

// byRestating finds what the footers would rule out if the group's column were not wrapped in a function.
func (r *reviewer) byRestating(g review.Group) *catalog.Remedy {
	c := r.flatColumn(g)
	if c == nil {
		return nil
	}
	restated := g.Restate(r.pruner.Helps)
	condition := expr.And(restated.Filters...)
	needed := slices.DeleteFunc(slices.Clone(r.read), func(p piece) bool {
		return !r.pruner.MayBeTrue(condition, r.ranges.at(p))
	})
	if !restated.Changed || countRows(needed)*conditionGain > countRows(r.read) {
		return nil
	}
	if remedy := r.byPartition(g, filesOf(needed)); remedy != nil && !restated.AssumesISO {
		return remedy
	}
	remedy := r.remedy(g, countRows(needed), len(r.read), len(needed))
	remedy.Columns = []string{c.Name}
	restated.Into(remedy)
	return remedy
}

func filesOf(pieces []piece) map[*file]int64 {
	files := map[*file]int64{}
	for _, p := range pieces {
		files[p.file] += p.rows
	}
	return files
}

func (r *reviewer) remedy(g review.Group, rowsNeeded int64, partsRead, partsNeeded int) *catalog.Remedy {
	return &catalog.Remedy{
		Filters: g.Filters, RowsRead: r.rowsRead.Load(), RowsNeeded: rowsNeeded,
		PartsRead: int64(partsRead), PartsNeeded: int64(partsNeeded),
	}
}

// byKeptRows finds the partitions in which the kept rows lay.
func (r *reviewer) byKeptRows(g review.Group) *catalog.Remedy {
	var kept int64
	for _, rows := range r.kept {
		kept += rows
	}
	if kept < convincingRows*int64(len(r.kept)) {
		return nil
	}
	return r.byPartition(g, r.kept)
}

// byPartition gives a condition on partition columns that all the wanted files meet, if few others do.
func (r *reviewer) byPartition(g review.Group, wanted map[*file]int64) *catalog.Remedy {
	left := r.read
	var names []string
	var terms []*expr.Expr
	for _, c := range r.table.columns {
		if c.partitionKey < 0 || len(wanted) == 0 {
			continue
		}
		term, passes := r.partitionTerm(c, left, wanted)
		if term == nil {
			continue
		}
		fewer := slices.DeleteFunc(slices.Clone(left), func(p piece) bool { return !passes(p) })
		if len(fewer) < len(left) {
			left, names, terms = fewer, append(names, c.Name), append(terms, term)
		}
	}
	if len(terms) == 0 || countRows(left)*conditionGain > countRows(r.read) {
		return nil
	}
	remedy := r.remedy(g, countRows(left), len(filesOf(r.read)), len(filesOf(left)))
	remedy.Columns, remedy.Condition, remedy.ByPartition = names, expr.And(terms...), true
	return remedy
}

// partitionTerm is a condition on one column that the wanted files meet, and its test for a row group.
// It is nil if a row group has several values of the column, or a wanted one has NULL.
func (r *reviewer) partitionTerm(c *tableColumn, among []piece, wanted map[*file]int64) (*expr.Expr, func(piece) bool) {
	values, isWanted := map[piece]types.Value{}, map[types.Value]bool{}
	for _, p := range among {
		value, isSingle := p.file.recorded(c, p.rowGroup(), &r.ranges.spare).Single(c.Type)
		_, wants := wanted[p.file]
		if !isSingle || wants && value.Null {
			return nil, nil
		}
		if values[p] = value; wants {
			isWanted[value] = true
		}
	}
	list := slices.SortedFunc(maps.Keys(isWanted), types.Compare)
	column, low, high := expr.Ref(expr.Column{Name: c.Name, Type: c.Type}), list[0], list[len(list)-1]
	isListed := func(p piece) bool { return isWanted[values[p]] }
	isBetween := func(p piece) bool {
		return !values[p].Null && types.Compare(values[p], low) >= 0 && types.Compare(values[p], high) <= 0
	}
	hasGaps := slices.ContainsFunc(among, func(p piece) bool { return isBetween(p) && !isListed(p) })
	switch {
	case len(list) == 1:
		return expr.Test(expr.OpEq, column, expr.Const(low)), isListed
	case len(list) <= mostListed && (hasGaps || c.Type == types.Text):
		return &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{column}, List: list}, isListed
	}
	from, to := expr.Test(expr.OpGe, column, expr.Const(low)), expr.Test(expr.OpLe, column, expr.Const(high))
	return expr.And(from, to), isBetween
}

// bySorting counts the row groups that the group's rows would fill if each partition were sorted by its column.
func (r *reviewer) bySorting(g review.Group) *catalog.Remedy {
	c := r.flatColumn(g)
	if c == nil || g.Share > sortShare {
		return nil
	}
	restated, ranges := g.Restate(r.pruner.Helps), 1
	for _, filter := range restated.Filters {
		if !r.pruner.Helps(filter) {
			return nil
		}
		ranges = max(ranges, len(filter.List), len(filter.Disjuncts()))
	}
	partitions := map[string]int{}
	for _, p := range r.read {
		if s := p.file.recorded(c, p.rowGroup(), &r.ranges.spare); s.MayBeValue && !s.Bounded {
			return nil // Without statistics, no order would help.
		}
		partitions[fmt.Sprint(p.file.partition)]++
	}
	needed := 0
	for _, groups := range partitions {
		needed += min(int(math.Ceil(g.Share*float64(groups)))+ranges-1, groups)
	}
	if needed*sortGain > len(r.read) {
		return nil
	}
	remedy := r.remedy(g, countRows(r.read)/int64(len(r.read))*int64(needed), len(r.read), needed)
	remedy.Columns, remedy.SortBy = []string{c.Name}, true
	restated.Into(remedy)
	return remedy
}
