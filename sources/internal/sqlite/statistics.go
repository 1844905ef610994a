package sqlite

import (
	"context"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// rowsPerPlace are sampled at each of samplePlaces: a few leaves, whatever the table's size.
const rowsPerPlace = 128

// Statistics describes a column of a real table from its constraints and a small, fixed sample.
func (t *table) Statistics(field int) catalog.Statistics {
	c := t.columns[field]
	c.statisticsOnce.Do(func() {
		if t.root == 0 {
			return
		}
		if c.typ != types.Blob && c.typ != types.Null {
			c.statistics = summarize(t.sample(c), float64(t.rows.Rows), t.shape != nil)
			t.takeEndsFromIndex(c)
		}
		// An empty string is NULL to every other type, whatever the constraint says.
		c.statistics.NoNulls = c.isRowid || c.notNull && c.typ.Layout() == types.LayoutString
		if c.unique {
			c.statistics.Distinct = float64(t.rows.Rows) * (1 - c.statistics.NullFraction)
		}
	})
	return c.statistics
}

// sample gives some of a column's values, in order. It leaves any fault for a scan to report.
func (t *table) sample(c *column) []types.Value {
	const mostText = 256
	sql := statement{list: c.sql, from: t.from, limit: samplePlaces * rowsPerPlace}
	places := []statement{sql}
	if t.shape != nil {
		ranges := t.rowidRanges(samplePlaces)
		sql.limit /= int64(len(ranges))
		places = places[:0]
		for _, r := range ranges {
			places = append(places, t.within(sql, r))
		}
	}
	var values []types.Value
	for _, place := range places {
		_ = t.snapshot.each(context.Background(), place.String(), func(stored capi.Value) {
			if stored.Kind == capi.Null {
				values = append(values, types.NullOf(c.typ))
			} else if v, fits := t.convertOne(c, stored); fits {
				// Only the start of a long text is kept. I64 holds its length until summarize.
				if v.Type == types.Text {
					v.I64, v.Str = int64(len(v.Str)), strings.Clone(v.Str[:min(len(v.Str), mostText)])
				}
				values = append(values, v)
			}
		})
	}
	return values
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

// takeEndsFromIndex widens the sample's range to the true one, where that takes two look-ups.
func (t *table) takeEndsFromIndex(c *column) {
	if c.typ == types.Text {
		return
	}
	var ends []string
	switch {
	case c.indexed:
		ends = []string{"SELECT min(" + c.sql + ") FROM " + t.from, "SELECT max(" + c.sql + ") FROM " + t.from}
		if searches, _ := t.snapshot.searches(context.Background(), statement{list: "1", from: t.from, where: []string{c.sql + " < 0"}}); !searches {
			return
		}
	case t.rowid != "" && c.statistics.Min != nil:
		// The sample has the table's first row, and this is its last.
		ends = []string{statement{list: c.sql, from: t.from, orderBy: t.rowid + " DESC", limit: 1}.String()}
	}
	for _, sql := range ends {
		_ = t.snapshot.each(context.Background(), sql, func(stored capi.Value) {
			if v, fits := t.convertOne(c, stored); fits && !v.Null && stored.Kind != capi.Null {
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
