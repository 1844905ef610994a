package split

// Scheduling: in which order do the stages run?
//
// Stages run one at a time, each on all workers, so any order in which inputs come first gives the same rows. The
// order matters only through runtime filters: a scan can be filtered by the keys of a stage only if that stage has
// finished. With customer ⋈ orders ⋈ lineitem, running the filtered customers first lets orders skip most rows,
// and then lineitem too. In the reverse order nothing is skipped.
//
// The best order is a search over permutations, so this is greedy list scheduling instead. A stage is ready when
// its inputs are scheduled. Its regret is the work that it would save if it waited for every filter that it could
// still get. The ready stage with the least regret goes next, and of equals the cheapest. So a stage that gains
// nothing from waiting runs early, and its keys serve the others.
//
// Three things override that choice:
//   - an urgent stage, which the re-planner wants to measure, goes first with its inputs;
//   - the probe side of a shuffled join waits for its build side;
//   - after a re-plan, the earlier order is kept unless its regret is clearly larger.

import (
	"cmp"
	"context"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// A plan or an order is given up only for another that saves this share of its cost, and this many nanoseconds.
// Estimates are too rough to tell closer ones apart.
const (
	LeastShare  = 0.2
	LeastSaving = 50e3
)

// schedule fills in Order. ranks, if set, gives the places in the order to keep.
func (l *Layout) schedule(ctx context.Context, ranks map[Identity]int) error {
	for _, c := range slices.Backward(l.cuts) {
		for _, input := range c.inputs {
			input.Urgent = input.Urgent || c.Urgent
		}
	}
	last := len(l.cuts) - 1
	needs := dependencies(l.cuts)
	waiting := make([]*choice, last)
	for i, c := range l.cuts[:last] {
		waiting[i] = &choice{cut: c, rank: -1}
		if rank, ranked := ranks[c.Identity]; ranked {
			waiting[i].rank = rank
		}
		if last > 1 {
			waiting[i].work = c.work(l.splitter.estimator)
		}
	}
	var ready []*choice
	for len(waiting) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		ready = ready[:0]
		for _, w := range waiting {
			if l.isReady(w.cut) {
				w.regret = w.work.Avoidable * w.cut.forgone(needs)
				ready = append(ready, w)
			}
		}
		next := choose(ready)
		l.runNext(next.cut)
		waiting = slices.DeleteFunc(waiting, func(w *choice) bool { return w == next })
	}
	l.runNext(l.cuts[last])
	return nil
}

func (c *Cut) isScheduled() bool { return c.Expected != nil }

// isReady also holds back the probe side of a shuffled join. The build side may filter it, or turn out so small
// that the probe side need not be stored at all.
func (l *Layout) isReady(c *Cut) bool {
	for _, input := range c.inputs {
		if !input.isScheduled() {
			return false
		}
	}
	if c.Role != RoleProbe || c.Urgent {
		return true
	}
	_, build := Sides(c.Join)
	other := l.kept[build]
	return other == nil || other.isScheduled() || !slices.Contains(l.cuts, other)
}

// choice is a stage that waits for its place. Its work and regret are in nanoseconds.
type choice struct {
	cut    *Cut
	work   estimate.Work
	regret float64
	// rank is its place in the order to keep, or -1.
	rank int
}

func choose(ready []*choice) *choice {
	if slices.ContainsFunc(ready, func(c *choice) bool { return c.cut.Urgent }) {
		ready = slices.DeleteFunc(ready, func(c *choice) bool { return !c.cut.Urgent })
	}
	best := slices.MinFunc(ready, func(a, b *choice) int {
		return cmp.Or(cmp.Compare(a.regret, b.regret), cmp.Compare(a.work.Total(), b.work.Total()))
	})
	var planned *choice
	for _, c := range ready {
		if c.rank >= 0 && (planned == nil || c.rank < planned.rank) {
			planned = c
		}
	}
	if planned != nil && planned.regret-best.regret <= max(LeastShare*planned.work.Total(), LeastSaving) {
		return planned
	}
	return best
}

// cutSet has a bit for each index of a cut.
type cutSet []uint64

func (s cutSet) has(c *Cut) bool { return s[c.index/64]>>(c.index%64)&1 != 0 }

// dependencies numbers the cuts, and gives for each the set of itself and all that must run before it.
func dependencies(cuts []*Cut) []cutSet {
	needs := make([]cutSet, len(cuts))
	for i, c := range cuts {
		c.index, needs[i] = i, make(cutSet, len(cuts)/64+1)
		needs[i][i/64] = 1 << (i % 64)
		for _, input := range c.inputs {
			for word, bits := range needs[input.index] {
				needs[i][word] |= bits
			}
		}
	}
	return needs
}

// Work estimates what a stage costs with its runtime filters.
func (l *Layout) Work(c *Cut) estimate.Work { return c.work(l.Estimator) }

func (c *Cut) work(estimator *estimate.Estimator) (work estimate.Work) {
	for _, member := range c.Members {
		own := estimator.OwnWork(member)
		work.Fixed += own.Fixed
		work.Avoidable += own.Avoidable
	}
	rows := estimator.Of(c.Node)
	work.Avoidable += estimate.CopyCost(rows.Rows, rows.Width(c.needed))
	if c.Role == RoleBuild {
		work.Avoidable += estimate.BuildCost(rows.Rows, false)
	}
	return work
}

// forgone is the share of a stage's rows that runtime filters would drop if it waited, and cannot drop yet.
// On each column the best filter counts, and columns are taken as independent.
func (c *Cut) forgone(needs []cutSet) float64 {
	type kept struct {
		column     expr.ColumnID
		now, later float64
	}
	columns := make([]kept, 0, 8)
	for _, filter := range c.candidates {
		at := slices.IndexFunc(columns, func(k kept) bool { return k.column == filter.column })
		if at < 0 {
			at, columns = len(columns), append(columns, kept{filter.column, 1, 1})
		}
		if filter.source.isReady() {
			columns[at].now = min(columns[at].now, filter.share)
		}
		if source := filter.source.cut; source == nil || !needs[source.index].has(c) {
			columns[at].later = min(columns[at].later, filter.share)
		}
	}
	now, later := 1.0, 1.0
	for _, k := range columns {
		now, later = now*k.now, later*k.later
	}
	return now - later
}

// runNext gives a stage the next place in the order. That fixes its runtime filters, and so its estimates.
func (l *Layout) runNext(c *Cut) {
	l.chooseFilters(c)
	c.Position, c.Expected = len(l.Order), l.Estimator.Of(c.Node)
	if c.Role != RoleResult {
		l.Estimator.Assume(c.Node, estimate.Sealed(c.Expected, c.Serial))
	}
	l.Order = append(l.Order, c)
}
