package window

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
)

// unsorted is the way to compute calls that each give one value for a whole
// partition: by hashing, and for percentiles by selection.
type unsorted struct {
	totals *aggregate.Spec
	// ranked has an entry for each call, which is nil for those in totals.
	ranked []*rankedCall
}

// newUnsorted gives nil if some call needs the rows in order.
func newUnsorted(input, partitionBy []expr.Column, orderBy []expr.SortKey, calls []expr.WindowCall) *unsorted {
	u := &unsorted{}
	var aggregates []expr.Aggregate
	for _, c := range calls {
		ranked := newRankedCall(c, orderBy)
		if u.ranked = append(u.ranked, ranked); ranked != nil {
			continue
		}
		needsOrder := c.Traits().Accumulator == function.AccumulatesFirst && len(orderBy) > 0 ||
			c.Traits().Holistic == function.HolisticCollection
		if needsOrder || !seesWholePartition(c.Frame, len(orderBy) > 0) {
			return nil
		}
		aggregates = append(aggregates, expr.Aggregate{
			Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Output: c.Output,
		})
	}
	var err error
	if u.totals, err = aggregate.NewSpec(input, partitionBy, aggregates); err != nil {
		return nil // Some call is not a plain aggregate.
	}
	return u
}

func seesWholePartition(f expr.Frame, ordered bool) bool {
	reaches := func(bound expr.FrameBound, end expr.BoundKind) bool {
		return bound.Kind == end || bound.Kind == expr.CurrentRow && f.Unit != expr.FrameRows && !ordered
	}
	return f.Exclude == expr.ExcludeNothing && reaches(f.Start, expr.UnboundedPreceding) &&
		reaches(f.End, expr.UnboundedFollowing)
}

// bytesFor is what so many rows take, apart from their partitions.
func (u *unsorted) bytesFor(rows int64) int64 {
	if slices.ContainsFunc(u.ranked, func(c *rankedCall) bool { return c != nil }) {
		return 12 * rows
	}
	return 4 * rows
}

func (u *unsorted) fits(env operator.Env, input *Input, workers int) bool {
	rows, _ := exchange.Size(input.Pages)
	return u != nil && u.bytesFor(rows) <= env.Allowance/2*int64(workers)
}
