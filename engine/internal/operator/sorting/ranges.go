package sorting

import (
	"cmp"
	"sort"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Workers share a merge by ranges. While a run is written, it keeps the keys of one row of each batch as a mark. The
// marks of all runs are an even sample of the rows, so their quantiles cut the rows into ranges of about equal size. A
// cut need not be the key of any row: every run compares its rows with the same cut, so each row falls in exactly one
// range.

// Range is the rows from one cut up to another. The zero value is all rows.
type Range struct{ low, high *cut }

// cut is a place in the order of all rows, in which equal keys go by run and
// then by row. So even rows that all have one key can be shared out.
type cut struct {
	// The key is a row of columns.
	columns []*vector.Vector
	index   int
	run     int
	row     int64
}

// follows reports whether a cut lies after row i of columns, which has the given place.
func (c *cut) follows(keys []Key, columns []*vector.Vector, i, run int, row int64) bool {
	if order := compareRows(keys, columns, i, c.columns, c.index); order != 0 {
		return order < 0
	}
	return cmp.Or(cmp.Compare(run, c.run), cmp.Compare(row, c.row)) < 0
}

// Ranges cuts runs into ranges that are each worth a task. In order they give all rows.
func Ranges(spec *Spec, runs []Run, workers int) []Range {
	l := &spec.layout
	wanted := rangeCount(runs, workers)
	if wanted <= 1 {
		return []Range{{}}
	}
	values := make([][]types.Value, len(l.keys))
	var cuts []cut
	for r, run := range runs {
		for m, row := range run.marked {
			for i, key := range l.keys {
				values[i] = append(values[i], shortValue(run.marks[key.Column], m, markBytes))
			}
			cuts = append(cuts, cut{index: len(cuts), run: r, row: row})
		}
	}
	columns := l.keyColumns(values)
	inOrder := (&ordering{keys: l.keys}).order(columns, len(cuts), make([]uint64, 2*len(cuts)))
	ranges := make([]Range, min(wanted, len(cuts)))
	for i := 1; i < len(ranges); i++ {
		c := &cuts[inOrder.at(i*len(cuts)/len(ranges))]
		c.columns, ranges[i-1].high, ranges[i].low = columns, c, c
	}
	return ranges
}

// rangeCount chooses ranges small enough for a worker to buffer one until its turn to output. It chooses fewer when
// pages are on disk, because a page that spans several ranges is read back for each.
func rangeCount(runs []Run, workers int) int {
	const mostRows, rangesPerWorker, pagesPerRun, rangesPerPage = 128 << 10, 2, 4, 8
	if workers == 1 || len(runs) == 0 {
		return 1
	}
	var rows, pages, spilled int64
	for _, run := range runs {
		rows, pages = rows+run.rows(), pages+int64(len(run.Pages))
		for _, page := range run.Pages {
			spilled += int64(types.BoolToInt(page.IsOnDisk()))
		}
	}
	count := max(rows/mostRows, min(rangesPerWorker*int64(workers), pages/2, rangesPerPage*pages/int64(len(runs))))
	if spilled > 0 {
		count = min(count, pages*pages/(spilled*pagesPerRun*int64(len(runs))))
	}
	return int(count)
}

// pageBefore finds a page of run number r such that all earlier ones lie before a cut.
func (c *cut) pageBefore(keys []Key, run *Run, r int) int {
	before := sort.Search(len(run.marked), func(m int) bool { return !c.follows(keys, run.marks, m, r, run.marked[m]) })
	if before == 0 {
		return 0
	}
	return sort.Search(len(run.Pages), func(page int) bool { return run.starts[page+1] > run.marked[before-1] })
}
