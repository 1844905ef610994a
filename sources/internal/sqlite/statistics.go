package sqlite

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

const (
	// rowsPerPlace are sampled at each of samplePlaces: a few leaves, whatever the table's size.
	rowsPerPlace = 128
	sampleRows   = samplePlaces * rowsPerPlace
	// The first separateSamples columns that a query asks about are sampled one by one. SQLite parses a row up to
	// the column that it reads, so doing that for all columns would take time by the square of their number. The
	// rest are sampled together, in about sharedSampleCells values.
	separateSamples   = 32
	sharedSampleCells = 128 << 10
	// columnsAtOnce keeps a statement with two results for each column under SQLite's limit of 2,000.
	columnsAtOnce = 990
)

// Statistics describes a column of a real table from its constraints and a small, fixed sample.
func (t *table) Statistics(field int) catalog.Statistics {
	if t.root == 0 {
		return catalog.Statistics{}
	}
	t.statisticsMu.Lock()
	defer t.statisticsMu.Unlock()
	c := t.columns[field]
	switch {
	case c.statistics != nil:
	case t.sampled < separateSamples:
		t.sampled++
		t.gatherStatistics([]*column{c}, sampleRows)
	default:
		rest := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.statistics != nil })
		for some := range slices.Chunk(rest, columnsAtOnce) {
			t.gatherStatistics(some, min(sharedSampleCells/len(rest), sampleRows))
		}
	}
	return *c.statistics
}

func (t *table) gatherStatistics(columns []*column, rows int) {
	samples := t.sample(columns, int64(rows))
	for i, c := range columns {
		c.statistics = new(summarize(samples[i], float64(t.rows.Rows), t.shape != nil))
		if len(samples[i]) > 0 && (c.indexed || len(columns) == 1) {
			t.widenToEnds(c)
		}
		// An empty string is NULL to every other type, whatever the constraint says.
		c.statistics.NoNulls = c.isRowid || c.notNull && (t.asStored || c.typ.Layout() == types.LayoutString)
		if c.unique {
			c.statistics.Distinct = float64(t.rows.Rows) * (1 - c.statistics.NullFraction)
		}
	}
}

// sample gives about rows values of each column, in order. It leaves any fault for a scan to report.
func (t *table) sample(columns []*column, rows int64) [][]types.Value {
	var list []string
	// results has the place in list of each column. Text has its length in the next place.
	results := map[int]int{}
	for i, c := range columns {
		switch c.typ {
		case types.Blob, types.Null:
		case types.Text:
			// SQLite finds a length without loading the value, which may not fit in memory.
			length := "octet_length(" + c.sql + ")"
			results[i] = len(list)
			list = append(list, "iif("+length+" > 65536, '', "+c.sql+")", length)
		default:
			results[i] = len(list)
			list = append(list, c.sql)
		}
	}
	samples := make([][]types.Value, len(columns))
	if len(list) == 0 {
		return samples
	}
	for _, place := range t.sampleStatements(statement{list: strings.Join(list, ", "), from: t.from, limit: rows}) {
		_ = t.snapshot.each(t.ctx, place.String(), func(cells *capi.Cells, row int) {
			for i, result := range results {
				if v, fits := columns[i].sampledValue(cells, result, row); fits {
					samples[i] = append(samples[i], v)
				}
			}
		})
	}
	return samples
}

// sampleStatements spreads a statement's limit over the table, if its pages could be measured.
func (t *table) sampleStatements(sql statement) []statement {
	if t.shape == nil {
		return []statement{sql}
	}
	var places []statement
	ranges := t.rowidRanges(samplePlaces)
	sql.limit = max(sql.limit/int64(len(ranges)), 1)
	for _, r := range ranges {
		places = append(places, t.within(sql, r))
	}
	return places
}

// sampledValue converts one cell of a sample. Only the start of a text is kept, and I64 holds its whole length.
func (c *column) sampledValue(cells *capi.Cells, result, row int) (types.Value, bool) {
	const mostText = 256
	stored := cells.Peek(result, row)
	if stored.Kind == capi.Null {
		return types.NullOf(c.typ), true
	}
	v, _, fits := c.convertOne(stored)
	if c.typ == types.Text {
		v.I64, v.Str = cells.Peek(result+1, row).Int, strings.Clone(v.Str[:min(len(v.Str), mostText)])
		if v.Str == "" && v.I64 > 0 {
			v.Str = integerLiteral(v.I64) // It was too long to load. Its length tells it from most others.
		}
	}
	return v, fits
}

// summarize estimates from runs of neighbouring rows. Spread says that they come from all over the table.
func summarize(sample []types.Value, rows float64, spread bool) catalog.Statistics {
	var s catalog.Statistics
	var low, high, previous types.Value
	// A run of equal values counts once: neighbours are not independent draws.
	runsOf := map[types.Value]int{}
	var values, runs, descents, width float64
	for _, v := range sample {
		if v.Null {
			continue
		}
		if v.Type == types.Text {
			width, v.I64 = width+float64(v.I64), 0
		}
		if values++; values == 1 {
			low, high = v, v
		} else if order := types.Compare(previous, v); order == 0 {
			continue
		} else if order > 0 {
			descents++
		}
		if types.Compare(v, low) < 0 {
			low = v
		} else if types.Compare(v, high) > 0 {
			high = v
		}
		runs, previous = runs+1, v
		runsOf[v]++
	}
	if len(sample) > 0 {
		s.NullFraction = 1 - values/float64(len(sample))
	}
	if values == 0 {
		return s
	}
	s.Width, s.Sorted = width/values, descents <= runs/100
	s.Distinct = estimateDistinct(runsOf, runs*max(rows/float64(len(sample)), 1))
	if whole := float64(len(sample)) >= rows; whole || spread {
		s.Min, s.Max = &low, &high
		if (low.Type == types.BigInt || low.Type == types.Date) && !s.Sorted {
			s.Distinct = min(s.Distinct, float64(high.I64)-float64(low.I64)+1)
		}
	}
	return s
}

// estimateDistinct is Chao's estimator, from how many values were seen once and twice, but no more than most.
func estimateDistinct(seen map[types.Value]int, most float64) float64 {
	var once, twice float64
	for _, times := range seen {
		once += float64(types.BoolToInt(times == 1))
		twice += float64(types.BoolToInt(times == 2))
	}
	if int(once) == len(seen) && once >= rowsPerPlace/4 {
		return most
	}
	return min(float64(len(seen))+once*(once-1)/(2*(twice+1)), most)
}

// widenToEnds widens the sample's range to the true one, where that takes two look-ups.
func (t *table) widenToEnds(c *column) {
	if c.typ == types.Text {
		return
	}
	var ends []string
	switch {
	case c.indexed:
		ends = []string{"SELECT min(" + c.sql + ") FROM " + t.from, "SELECT max(" + c.sql + ") FROM " + t.from}
		probe := statement{list: "1", from: t.from, where: []string{c.sql + " < 0"}}
		if searches, _ := t.snapshot.searches(t.ctx, probe); !searches {
			return
		}
	case t.rowid != "" && c.statistics.Min != nil:
		// The sample has the table's first row, and this is its last.
		ends = []string{statement{list: c.sql, from: t.from, orderBy: t.rowid + " DESC", limit: 1}.String()}
	}
	for _, sql := range ends {
		_ = t.snapshot.each(t.ctx, sql, func(cells *capi.Cells, row int) {
			stored := cells.Peek(0, row)
			if v, _, fits := c.convertOne(stored); fits && !v.Null && stored.Kind != capi.Null {
				if c.statistics.Min == nil || types.Compare(v, *c.statistics.Min) < 0 {
					c.statistics.Min = &v
				}
				if c.statistics.Max == nil || types.Compare(v, *c.statistics.Max) > 0 {
					c.statistics.Max = &v
				}
			}
		})
	}
}
