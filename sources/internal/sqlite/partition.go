package sqlite

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// MaxRanges is the most ranges that a table can be read in.
const MaxRanges = 10_000

// Split asks for a table to be read in Count ranges of a column. Target is TABLE:COLUMN.
type Split struct {
	Target string
	Count  int
}

// ParseSplit reads TABLE:COLUMN:N.
func ParseSplit(text string) (Split, error) {
	last := strings.LastIndexByte(text, ':')
	count, err := strconv.Atoi(text[last+1:])
	if err != nil || count < 1 || count > MaxRanges || !strings.Contains(text[:max(last, 0)], ":") {
		return Split{}, fmt.Errorf("--split %q: want TABLE:COLUMN:N, with N from 1 to %d", text, MaxRanges)
	}
	return Split{Target: text[:last], Count: count}, nil
}

// partitioning cuts a table into ranges of one column.
type partitioning struct {
	column       *column
	count        int
	byPercentile bool

	mu     sync.Mutex
	ranges []string
}

// conditions gives one condition for each task. Every row meets exactly one,
// whatever the column holds, because SQLite orders all values but NULL. There
// are none if one task without a condition does the job.
func (p *partitioning) conditions(ctx context.Context, t *table) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ranges != nil || p.count < 2 {
		return p.ranges, nil
	}
	name := p.column.sql
	sql := fmt.Sprintf("SELECT min(%[1]s), max(%[1]s), count(*) > count(%[1]s), count(%[1]s) FROM %[2]s",
		name, t.from)
	if p.column.indexed {
		sql = fmt.Sprintf("SELECT (SELECT min(%[1]s) FROM %[2]s), (SELECT max(%[1]s) FROM %[2]s), "+
			"EXISTS (SELECT 1 FROM %[2]s WHERE %[1]s IS NULL), %[3]d", name, t.from, t.rows.Rows)
	}
	rows, err := t.snapshot.query(ctx, sql)
	if err != nil || rows[0][0].Kind == capi.Null {
		return nil, err
	}
	low, high, hasNulls, values := rows[0][0], rows[0][1], rows[0][2].Int != 0, rows[0][3].Int
	cuts, even := p.evenCuts(low, high)
	if !even || p.byPercentile {
		if cuts, err = p.percentileCuts(ctx, t, low, values); err != nil {
			return nil, err
		}
	}
	// The outer ranges are left open if an end may not come back the same from a literal.
	closed := low.Kind == high.Kind && (low.Kind == capi.Integer || even && low.Kind == capi.Text)
	if t.program.orderSensitive { // The tasks may see other rows than the statement above did.
		closed, hasNulls = false, true
	}
	lower := name + " IS NOT NULL"
	if closed {
		lower = name + " >= " + literal(low)
	}
	for i, cut := range cuts {
		upper := name + " < " + cut
		if closed || i > 0 {
			upper = lower + " AND " + upper
		}
		p.ranges, lower = append(p.ranges, upper), name+" >= "+cut
	}
	if closed {
		lower += " AND " + name + " <= " + literal(high)
	}
	if p.ranges = append(p.ranges, lower); hasNulls {
		p.ranges = append(p.ranges, name+" IS NULL")
	}
	return p.ranges, nil
}

// evenCuts gives ascending literals that cut the span from low to high evenly, if it is one of numbers or of dates.
func (p *partitioning) evenCuts(low, high capi.Value) (cuts []string, ok bool) {
	switch {
	case low.Kind == capi.Integer && high.Kind == capi.Integer:
		for _, cut := range cutEvenly(low.Int, high.Int, p.count) {
			cuts = append(cuts, integerLiteral(cut))
		}
		return cuts, true
	case low.IsNumber() && high.IsNumber():
		from, to := low.Float(), high.Float()
		// Cuts must stay in order even if SQLite reads a last digit differently.
		apart := 1e-9 * max(math.Abs(from), math.Abs(to), 1e-290)
		step := to/float64(p.count) - from/float64(p.count)
		for i := 1; i < p.count && step > apart; i++ {
			share := float64(i) / float64(p.count)
			cuts = append(cuts, realText(from*(1-share)+to*share))
		}
		return cuts, len(cuts) > 0
	case low.Kind == capi.Text && high.Kind == capi.Text && isPlainText(low.Text) && isPlainText(high.Text):
		from, fromOK := isoDay(low.Text)
		to, toOK := isoDay(high.Text)
		if !fromOK || !toOK || to < from {
			return nil, false
		}
		for _, cut := range cutEvenly(from, to, p.count) {
			cuts = append(cuts, dayLiteral(cut))
		}
		return cuts, true
	}
	return nil, false
}

func dayLiteral(days int64) string { return "'" + string(types.AppendDate(nil, days)) + "'" }

// cutEvenly gives up to count-1 ascending cuts above low, and none above high.
func cutEvenly(low, high int64, count int) []int64 {
	var cuts []int64
	for i := 1; i < count; i++ {
		hi, lo := bits.Mul64(uint64(high-low), uint64(i))
		step, _ := bits.Div64(hi, lo, uint64(count))
		if step > 0 {
			cuts = append(cuts, low+int64(step))
		}
	}
	return slices.Compact(cuts)
}

// percentileCuts gives ascending literals with about as many of the column's values between each two.
func (p *partitioning) percentileCuts(ctx context.Context, t *table, low capi.Value, values int64) ([]string, error) {
	name := p.column.sql
	sorted := statement{list: name, from: t.from, where: []string{name + " IS NOT NULL"}, orderBy: "1"}
	var cuts []string
	var seen, passed int64
	last := low
	err := t.snapshot.each(ctx, sorted.String(), func(cells *capi.Cells, row int) {
		v := cells.Peek(0, row)
		// A cut that falls among equal values moves to the next value.
		part := seen * int64(p.count) / max(values, seen+1)
		if seen++; part > passed && isClearlyAfter(v, last) {
			cuts, last, passed = append(cuts, literal(v)), cells.Value(0, row), part
		}
	})
	return cuts, err
}

// isClearlyAfter reports whether v can be the cut after last: its literal must still sort after last's.
func isClearlyAfter(v, last capi.Value) bool {
	if v.IsNumber() && (v.Kind == capi.Real || last.Kind == capi.Real) {
		return v.Float()-last.Float() > 1e-9*max(math.Abs(v.Float()), 1e-290)
	}
	return v != last && (v.Kind != capi.Text || isPlainText(v.Text))
}
