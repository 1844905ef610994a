package window

import (
	"errors"
	"slices"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/engine/operator/aggregate"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var errTooManyPartitions = errors.New("the partitions do not fit")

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
		if !seesWholePartition(c.Frame, len(orderBy) > 0) || c.Func == "any_value" && len(orderBy) > 0 {
			return nil
		}
		aggregates = append(aggregates, expr.Aggregate{Func: c.Func, Args: c.Args, Distinct: c.Distinct, Filter: c.Filter, Output: c.Output})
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
	return f.Exclude == expr.ExcludeNothing && reaches(f.Start, expr.UnboundedPreceding) && reaches(f.End, expr.UnboundedFollowing)
}

// bytesFor is what so many rows take, apart from their partitions.
func (u *unsorted) bytesFor(rows int64) int64 {
	if slices.ContainsFunc(u.ranked, func(c *rankedCall) bool { return c != nil }) {
		return 12 * rows
	}
	return 4 * rows
}

func (u *unsorted) fits(env operator.Env, input *Input) bool {
	rows, _ := exchange.Size(input.Pages)
	return u != nil && u.bytesFor(rows) <= env.Allowance/2
}

// run reports errTooManyPartitions, if at all, before it emits anything.
func (u *unsorted) run(env operator.Env, spec *Spec, input *Input, emit operator.Emit) error {
	rows, _ := exchange.Size(input.Pages)
	partitions, err := memory.Make[int32](env.Account, int(rows))
	if err != nil {
		return err
	}
	defer operator.Release(env.Account, &partitions)
	share := env
	share.Allowance /= 4 // The results take as much again.
	totals, err := aggregate.NewTotals(share, u.totals)
	if err != nil {
		return err
	}
	defer totals.Free()
	rest := partitions
	err = env.Each(input.Pages, input.Columns, func(b *vector.Batch) error {
		ids, err := totals.Add(b)
		if rest = rest[copy(rest, ids):]; err == nil && ids == nil {
			return errTooManyPartitions
		}
		return err
	})
	if err != nil {
		return err
	}
	results, err := totals.Results()
	for i, c := range u.ranked {
		if c != nil && err == nil {
			results = slices.Insert(results, i, vector.New(spec.calls[i].Output.Type, totals.Groups()))
			err = c.compute(env, spec.input, input, partitions, results[i])
		}
	}
	if err != nil {
		return err
	}
	rest = partitions
	byPartition, byRow, out := &vector.Batch{Columns: results}, vector.NewBatch(len(results)), &vector.Batch{}
	return env.Each(input.Pages, input.Columns, func(b *vector.Batch) error {
		byRow.Gather(byPartition, rest[:b.Rows])
		rest = rest[b.Rows:]
		out.Columns, out.Rows = append(append(out.Columns[:0], b.Columns...), byRow.Columns...), b.Rows
		return emit(out)
	})
}

// rankedCall is a percentile of numbers, at a constant fraction.
type rankedCall struct {
	call       expr.WindowCall
	fraction   float64
	descending bool
}

func newRankedCall(c expr.WindowCall, orderBy []expr.SortKey) *rankedCall {
	if c.Func != "percentile_cont" && c.Func != "percentile_disc" || c.Distinct || len(orderBy) != 1 || c.Args[1].Op != expr.OpConst {
		return nil
	}
	layout, fraction := c.Args[0].Type.Layout(), c.Args[1].Value
	if layout != types.LayoutInt64 && layout != types.LayoutFloat64 || fraction.Null || !isFraction(fraction.F64) {
		return nil
	}
	return &rankedCall{c, fraction.F64, orderBy[0].Descending}
}
