package profile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// The figures that the first pass finds for each column.
const (
	valueCount = iota
	distinctCount
	least
	greatest
	// The rest are about what the histogram counts.
	finiteCount
	mean
	lowText
	highText
	lowPosition
	highPosition
	figuresOfColumn
)

// summarize is the first pass.
func (p *profiler) summarize(ctx context.Context, columns []*column) error {
	items := []string{"count(*)"}
	for i, c := range columns {
		for _, item := range c.aggregates(fmt.Sprint("v", i)) {
			items = append(items, cmp.Or(item, "NULL"))
		}
	}
	var row []*string
	sql := "SELECT " + strings.Join(items, ", ") + " FROM t"
	if err := p.query(ctx, columns, false, sql, func(only []*string) { row = only }); err != nil {
		return err
	}
	p.Rows = new(count(row[0]))
	for i, c := range columns {
		c.takeSummary(*p.Rows, row[1+i*figuresOfColumn:])
	}
	return nil
}

func (k kind) aggregates(x string) (items [figuresOfColumn]string) {
	if items[valueCount] = "count(" + x + ")"; k.onlyNulls {
		return items
	}
	if items[distinctCount] = "approx_count_distinct(" + x + ")"; k.hasRange {
		items[least], items[greatest] = "min("+x+")", "max("+x+")"
	}
	if k.scale == noScale {
		return items
	}
	counted, filter := k.counted(x), ""
	if k.places == anyPlaces {
		filter = " FILTER (WHERE " + k.isFinite(x) + ")"
	}
	items[finiteCount] = "count(" + x + ")" + filter
	items[lowText], items[highText] = "min("+counted+")"+filter, "max("+counted+")"+filter
	items[lowPosition], items[highPosition] = k.position(items[lowText]), k.position(items[highText])
	if k.scale < dates {
		items[mean] = "avg(" + k.position(counted) + ")" + filter
	}
	return items
}

func (c *column) takeSummary(rows int64, figures []*string) {
	c.Measured, c.values = true, count(figures[valueCount])
	c.Nulls, c.Min, c.Max = new(rows-c.values), figures[least], figures[greatest]
	if !c.onlyNulls || c.values == 0 {
		c.Distinct, c.DistinctIsExact = new(min(count(figures[distinctCount]), c.values)), c.values == 0
	}
	if figures[finiteCount] != nil {
		c.NotFinite = c.values - count(figures[finiteCount])
	}
	if x := number(figures[mean]); figures[mean] != nil && math.Abs(x) <= math.MaxFloat64 {
		c.Mean = &x
	}
	if figures[lowText] != nil {
		c.span = &record.Histogram{OfLengths: c.scale == lengths, Low: *figures[lowText], High: *figures[highText]}
		low, high := number(figures[lowPosition]), number(figures[highPosition])
		c.bins = c.cut(low, high)
		// The estimate may exceed what the range holds.
		if c.scale == numbers && c.places == 0 && max(-low, high) < 1<<53 {
			c.Distinct = new(min(*c.Distinct, int64(high-low)+1))
		}
	}
}

const (
	mostFrequent = 10
	// Of a column that seems to have up to fewValues, all are fetched, which makes their number exact.
	fewValues = 4000
)

// fetched is how many of the column's values the second pass asks for.
func (c *column) fetched() int {
	if figure.Value(c.Distinct) <= fewValues {
		return fewValues * 5 / 4
	}
	return mostFrequent
}

// countValues is the second pass. Each row of its query is a column's number, a rank or a bin, a value, and a count.
func (p *profiler) countValues(ctx context.Context, columns []*column) error {
	var branches []string
	for i, c := range columns {
		branches = append(branches, fmt.Sprintf(
			"SELECT %[1]d, row_number() OVER (ORDER BY n DESC, v), left(v::text, %[2]d), n FROM "+
				"(SELECT v%[1]d AS v, count(*) AS n FROM t WHERE v%[1]d IS NOT NULL "+
				"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %[3]d)",
			i, figure.ExcerptCharacters+1, c.fetched()))
		if x := fmt.Sprint("v", i); c.span != nil {
			branches = append(branches, fmt.Sprintf("SELECT %d, %s, NULL, count(*) FROM t WHERE %s GROUP BY 2",
				i, c.bins.sql(c.position(c.counted(x))), c.isFinite(x)))
		}
	}
	ranked, binned := make([][]record.ValueCount, len(columns)), make([]map[int64]int64, len(columns))
	for i := range columns {
		binned[i] = map[int64]int64{}
	}
	// A scan for each grouping is quickest, unless each has to read whole rows, or to be planned over many columns.
	readOnce := !p.isColumnar() || len(p.Columns) > 4*mostColumns
	err := p.query(ctx, columns, readOnce, strings.Join(branches, "\nUNION ALL "), func(row []*string) {
		i, place, value, rows := count(row[0]), count(row[1]), row[2], count(row[3])
		if value == nil {
			binned[i][place] = rows
			return
		}
		ranked[i] = append(ranked[i], make([]record.ValueCount, max(int(place)-len(ranked[i]), 0))...)
		ranked[i][place-1] = record.ValueCount{Value: *value, Rows: rows}
	})
	if err != nil {
		return err
	}
	for i, c := range columns {
		if c.takeFrequent(ranked[i]); c.span != nil {
			c.span.Bins = c.bins.fill(binned[i])
			c.Histogram = c.span
		}
	}
	return nil
}

// takeFrequent may learn the number of distinct values: after a value that occurs once, each row has its own.
func (c *column) takeFrequent(ranked []record.ValueCount) {
	rest := c.values
	for _, value := range ranked {
		rest -= value.Rows
	}
	if len(ranked) < c.fetched() {
		c.Distinct, c.DistinctIsExact = new(int64(len(ranked))), true
	} else if ranked[len(ranked)-1].Rows == 1 {
		c.Distinct, c.DistinctIsExact = new(int64(len(ranked))+rest), true
	}
	c.Frequent = slices.Clone(ranked[:min(len(ranked), mostFrequent)])
}
