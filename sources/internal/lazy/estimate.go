package lazy

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/prune"
)

// probe is the largest file. It stands for the others in what no log records, such as the number of distinct values.
// Its table is nil if it cannot be opened: that is for a scan to report, if one needs the file.
type probe struct {
	table       catalog.Table
	rows, bytes float64
}

func (t *table) openProbe() probe {
	if len(t.set.Files) == 0 {
		return probe{}
	}
	largest := slices.MaxFunc(t.set.Files, func(a, b fileset.File) int { return cmp.Compare(a.Size, b.Size) })
	opened, err := t.open(t.ctx, []fileset.File{largest})
	if err != nil {
		return probe{}
	}
	return probe{opened, float64(opened.Rows().Rows), float64(largest.Size)}
}

// rowsOf is a file's rows, or a guess from its size.
func (t *table) rowsOf(file *fileset.File) int64 {
	if rows, _ := liveRows(file); rows >= 0 {
		return rows
	}
	p := t.probe()
	if p.bytes == 0 || file.Size == 0 {
		return int64(p.rows)
	}
	return int64(p.rows * float64(file.Size) / p.bytes)
}

func (t *table) countRows() catalog.RowCount {
	count := catalog.RowCount{Exact: true}
	for i := range t.set.Files {
		_, exact := liveRows(&t.set.Files[i])
		count.Rows, count.Exact = count.Rows+t.rowsOf(&t.set.Files[i]), count.Exact && exact
	}
	return count
}

func (t *table) Statistics(field int) catalog.Statistics {
	t.mu.Lock()
	stats, known := t.statistics[field]
	t.mu.Unlock()
	if !known {
		stats = t.describe(field)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.statistics[field] = stats
	}
	return stats
}

func (t *table) describe(field int) catalog.Statistics {
	var union prune.Union
	var nulls, bytes float64
	values, allSingle := map[types.Value]bool{}, field < len(t.set.Fields)
	for i := range t.set.Files {
		file := &t.set.Files[i]
		s := t.rangeIn(file, field)
		if union.Add(s); !allSingle {
			continue
		}
		var value types.Value
		if value, allSingle = s.Single(t.set.Fields[field].Type); value.Null {
			nulls += float64(t.rowsOf(file))
		} else if !values[value] {
			values[value], bytes = true, bytes+float64(len(value.Str))
		}
	}
	stats, rows := union.Statistics(), float64(t.rows().Rows)
	if allSingle {
		stats.Distinct, stats.Width = float64(len(values)), bytes/float64(max(len(values), 1))
		stats.NullFraction = nulls / max(rows, 1)
		return stats
	}
	stats.NoNulls = false // A log's counts of NULLs are no promise.
	p := t.probe()
	if p.table == nil || p.rows == 0 {
		return stats
	}
	one := p.table.Statistics(t.fieldIn(p.table, field))
	if len(t.set.Files) == 1 {
		return one
	}
	stats.Width, stats.NullFraction = one.Width, one.NullFraction
	switch seen := min(one.Distinct, p.rows); {
	case seen == 0:
	case stats.Sorted:
		stats.Distinct = seen / p.rows * rows
	default:
		stats.Distinct = prune.ExtrapolateDistinct(seen, p.rows, max(rows, p.rows))
	}
	if stats.Min != nil && stats.Min.Type.Layout() == types.LayoutInt64 {
		stats.Distinct = min(stats.Distinct, float64(stats.Max.I64)-float64(stats.Min.I64)+1)
	}
	return stats
}
