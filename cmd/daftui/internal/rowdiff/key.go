package rowdiff

// A result declares no key, so one is looked for. It must be unique on both sides, or rows could not be paired. It
// should also be made of columns that did not change, or a changed row would look like two unrelated ones. So columns
// are ranked by how many of their values both sides share, and the first that are unique together are the key.
// Among equals the earlier column wins, since queries tend to list their keys first.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Each column that is tried costs a query, so the search is bounded.
const (
	mostRanked     = 32
	mostKeyColumns = 8
)

// overlap is what grouping both sides by some columns shows.
type overlap struct {
	columns []int
	// rows counts those of each side, and shared those that have a partner with the same values.
	rows   [2]int64
	shared int64
	unique bool
}

// groups counts each side's rows, as in_a and in_b, for each combination of some columns.
func (m *matcher) groups(columns []int, more string) string {
	list := joined(columns, "t%d", ", ")
	return fmt.Sprintf(`(SELECT %[1]s, sum(1 - side) AS in_a, sum(side) AS in_b%[2]s
		FROM (SELECT 0 AS side, * FROM a UNION ALL SELECT 1, * FROM b) AS sides GROUP BY %[1]s) AS g`, list, more)
}

func (m *matcher) overlapOf(ctx context.Context, columns []int) (overlap, error) {
	counts, err := m.counts(ctx, m.groups(columns, ""),
		"sum(in_a)", "sum(in_b)", "sum(least(in_a, in_b))", "max(greatest(in_a, in_b))")
	if err != nil {
		return overlap{}, err
	}
	return overlap{columns: columns, rows: [2]int64(counts), shared: counts[2], unique: counts[3] <= 1}, nil
}

// findKey gives nil if no columns make a key that matches any row.
func (m *matcher) findKey(ctx context.Context) ([]int, error) {
	var ranked []overlap
	for i, c := range m.columns {
		if c.inexact || len(ranked) == mostRanked {
			continue
		}
		alone, err := m.overlapOf(ctx, []int{i})
		if err != nil {
			return nil, err
		}
		if alone.unique && alone.shared > 0 && alone.shared == min(alone.rows[0], alone.rows[1]) && len(ranked) == 0 {
			return alone.columns, nil // No other can be ranked before it.
		}
		ranked = append(ranked, alone)
	}
	slices.SortStableFunc(ranked, func(a, b overlap) int { return cmp.Compare(b.shared, a.shared) })
	var columns []int
	for _, next := range ranked {
		if columns = append(columns, next.columns...); next.shared == 0 {
			break
		}
		if next.unique {
			return next.columns, nil
		}
		if len(columns) == 1 || len(columns) > mostKeyColumns {
			continue
		}
		together, err := m.overlapOf(ctx, columns)
		if err != nil {
			return nil, err
		}
		if together.unique {
			return m.shorten(ctx, together)
		}
	}
	return nil, nil
}

// shorten drops the columns that a key is unique without. It was not without its last.
func (m *matcher) shorten(ctx context.Context, key overlap) ([]int, error) {
	for i := len(key.columns) - 2; i >= 0; i-- {
		shorter, err := m.overlapOf(ctx, slices.Delete(slices.Clone(key.columns), i, i+1))
		if err != nil {
			return nil, err
		}
		if shorter.unique {
			key = shorter
		}
	}
	if key.shared == 0 {
		return nil, nil
	}
	return slices.Sorted(slices.Values(key.columns)), nil
}
