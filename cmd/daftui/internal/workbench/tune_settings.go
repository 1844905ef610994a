package workbench

// This file has the experiments that change a setting: the memory limit, and the order of joins.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
)

const (
	mebibyte = 1 << 20
	// lowestLimit is the least memory that is tried.
	lowestLimit = 8 * mebibyte
	// Whether a limit is enough also depends on how the workers happen to meet, so memoryMargin is added to the
	// least that was. The search ends when the most that was not is within memoryStep of it.
	memoryMargin, memoryStep = 1.2, 1.25
	// A run under a low limit is cut off at spillCutOff times the query's time.
	spillCutOff = 10
	// Up to mostFinalists join orders get a race, if one run of each was promisingSpeedup times faster.
	mostFinalists, promisingSpeedup = 6, 1.05
)

// triesMemory is false where SQLite runs the query, and for one that needs next to no memory.
func (s *tuning) triesMemory() bool {
	run := s.result.Baseline.Run
	return s.wants(record.ExperimentMemory) && run.Engine == record.EngineLocal &&
		(figure.Value(run.SpilledBytes) > 0 || figure.Value(run.PeakMemoryBytes) > lowestLimit)
}

func wholeMebibytes(bytes float64) int64 { return int64(math.Ceil(bytes/mebibyte)) * mebibyte }

func (s *tuning) tryMemory(ctx context.Context, share time.Duration) {
	const search = "the least memory that does not spill"
	s.announce(search)
	began := time.Now()
	least, err := s.leastMemory(ctx, began.Add(share))
	if err != nil {
		s.giveUp(ctx, record.ExperimentMemory, search, err)
		return
	}
	tried, limit := s.asGiven(), wholeMebibytes(memoryMargin*float64(least))
	tried.query.Settings.MemoryLimit = limit
	e := record.Experiment{
		Kind: record.ExperimentMemory, Change: fmt.Sprintf("%d MiB of memory", limit/mebibyte),
		Option: fmt.Sprintf("--memory-limit %dMiB", limit/mebibyte),
	}
	if figure.Value(s.result.Baseline.Run.SpilledBytes) > 0 {
		e.Finding = record.FindingSpill
	}
	s.announce(e.Change)
	changed := Variant{Name: e.Change, Engine: s.Engine, Query: tried.query}
	if c, err := s.race(ctx, s.baseline(), changed, share-time.Since(began)); err != nil {
		s.giveUp(ctx, e.Kind, e.Change, err)
	} else {
		s.add(e, tried, c)
	}
	// While there is time, lower limits show what a spill costs.
	for lowest := s.result.Memory[0]; lowest.Seconds != nil && lowest.LimitBytes/2 >= lowestLimit; {
		if time.Since(began).Seconds()+2**lowest.Seconds > share.Seconds() || ctx.Err() != nil {
			break
		}
		s.fits(ctx, wholeMebibytes(float64(lowest.LimitBytes)/2))
		lowest = s.result.Memory[0]
	}
}

// leastMemory doubles the limit until the query does not spill, halves it until it does, and then bisects.
func (s *tuning) leastMemory(ctx context.Context, until time.Time) (enough int64, err error) {
	run := s.result.Baseline.Run
	needed := cmp.Or(figure.Value(run.NoSpillMemoryBytes), 2*figure.Value(run.PeakMemoryBytes))
	most := max(machine.Memory()*2/3, figure.Value(run.Settings.MemoryLimitBytes))
	var tooLittle int64
	for enough = min(wholeMebibytes(float64(needed)), most); !s.fits(ctx, enough); enough = min(2*enough, most) {
		if tooLittle = enough; enough == most || ctx.Err() != nil {
			return 0, fmt.Errorf("the query spills even with %s, two thirds of the machine's", figure.Bytes(most))
		}
	}
	for enough > lowestLimit && float64(enough) > memoryStep*float64(tooLittle) {
		if time.Now().After(until) {
			return 0, errors.New(outOfBudget)
		}
		limit := max(wholeMebibytes(float64(enough)/2), lowestLimit)
		if tooLittle > 0 {
			limit = wholeMebibytes(math.Sqrt(float64(enough) * float64(tooLittle)))
		}
		if s.fits(ctx, limit) {
			enough = limit
		} else {
			tooLittle = limit
		}
	}
	return enough, ctx.Err()
}

// fits runs the query under a limit, notes its time, and reports whether it ended without a spill.
func (s *tuning) fits(ctx context.Context, limit int64) bool {
	settings, point := s.Query.Settings, record.MemoryPoint{LimitBytes: limit}
	settings.MemoryLimit = limit
	run, err := s.probe(ctx, settings, spillCutOff*s.once+cutOffGrace)
	if ctx.Err() != nil {
		return false
	}
	if err == nil {
		if point.SpilledBytes = figure.Value(run.SpilledBytes); run.Status == record.Done {
			point.Seconds = run.Seconds
		}
	}
	s.result.Memory = append(s.result.Memory, point)
	slices.SortFunc(s.result.Memory, func(a, b record.MemoryPoint) int { return cmp.Compare(a.LimitBytes, b.LimitBytes) })
	return point.Seconds != nil && point.SpilledBytes == 0
}

// joinOrder is an order of one group of joins, and what is known of its time.
type joinOrder struct {
	group      int
	shape      string
	comparison *record.Comparison
}

func (o *joinOrder) change() string { return "joined as " + o.shape }

// ordersToTry takes the groups by turns. In static mode, the order that adaptive mode arrives at comes first.
func (s *tuning) ordersToTry(ctx context.Context, groups []record.JoinGroup) (orders []*joinOrder) {
	add := func(group int, shape string) {
		isSame := func(o *joinOrder) bool { return o.shape == shape }
		if shape != groups[group].Order && !slices.ContainsFunc(orders, isSame) {
			orders = append(orders, &joinOrder{group: group, shape: shape})
		}
	}
	if query := s.Query; len(groups) > 0 && query.Settings.Mode == record.ModeStatic {
		query.Settings.Mode, query.Settings.JoinOrder, query.JoinGroups = record.ModeAdaptive, "", true
		if run, err := runToEnd(ctx, s.Engine, query); err == nil && len(run.JoinGroups) == len(groups) {
			for i, group := range run.JoinGroups {
				add(i, group.Order)
			}
		}
	}
	for turn, more := 0, true; more; turn++ {
		more = false
		for i, group := range groups {
			if turn < len(group.Others) {
				add(i, group.Others[turn])
				more = true
			}
		}
	}
	return orders
}

func (s *tuning) forcing(o *joinOrder) trial {
	tried := s.asGiven()
	tried.query.Settings.JoinOrder = o.shape
	return tried
}

func (s *tuning) addOrder(o *joinOrder, c *record.Comparison) {
	o.comparison, c.Baseline.Name, c.Candidate.Name = c, asItIs, "reordered"
	option := shellLine("--join-order", o.shape)
	s.add(record.Experiment{Kind: record.ExperimentJoinOrder, Change: o.change(), Option: option}, s.forcing(o), c)
}

// tryOrders runs each order once, for up to half of the time, and then races those that seemed faster.
func (s *tuning) tryOrders(ctx context.Context, groups []record.JoinGroup, orders []*joinOrder) {
	orders = s.screenOrders(ctx, orders, time.Now().Add(s.left()/2))
	finalists := slices.DeleteFunc(slices.Clone(orders), func(o *joinOrder) bool {
		return o.comparison.Rows == record.Differ || figure.Value(o.comparison.Speedup) < promisingSpeedup
	})
	slices.SortStableFunc(finalists, func(a, b *joinOrder) int {
		return cmp.Compare(*b.comparison.Speedup, *a.comparison.Speedup)
	})
	finalists = finalists[:min(len(finalists), mostFinalists)]
	for i, o := range finalists {
		s.announce(o.change())
		// The best gets most of the time.
		share := s.left() / time.Duration(min(len(finalists)-i, 2))
		changed := Variant{Engine: s.Engine, Query: s.forcing(o).query}
		if c, err := s.confirm(ctx, o.comparison, s.baseline(), changed, share); err == nil {
			s.addOrder(o, c)
		}
	}
	for i, group := range groups {
		if rank := rankOf(i, orders); rank.Of > 1 {
			rank.Order = group.Order
			s.result.JoinRanks = append(s.result.JoinRanks, rank)
		}
	}
}

// screenOrders gives the orders that it has run. The query as it is runs in between, since the machine's speed drifts.
func (s *tuning) screenOrders(ctx context.Context, orders []*joinOrder, until time.Time) (screened []*joinOrder) {
	const ordersPerBaseline = 4
	baseline := s.result.Baseline.Run
	for i, o := range orders {
		var run *record.Run
		var err error
		limit := tuneCutOff*s.once + cutOffGrace
		if s.announce(o.change()); time.Now().After(until) || s.left()-s.once-limit < s.timeToProve(screened) {
			err = errors.New(outOfBudget)
		} else if i%ordersPerBaseline == 0 && len(s.result.Experiments) > 0 {
			baseline, err = s.probeBaseline(ctx)
			limit = tuneCutOff*s.once + cutOffGrace
		}
		if err != nil {
			rest := figure.Plural(len(orders)-i, "other join order")
			s.giveUp(ctx, record.ExperimentJoinOrder, rest, err)
			break
		}
		if run, err = s.probe(ctx, s.forcing(o).query.Settings, limit); err != nil {
			s.giveUp(ctx, record.ExperimentJoinOrder, o.change(), err)
			continue
		}
		c := record.Compare([]*record.Run{baseline}, []*record.Run{run})
		if run.Status != record.Done {
			c.Verdict, c.CutOffSeconds = record.Slower, new(limit.Seconds())
		}
		s.addOrder(o, c)
		screened = append(screened, o)
	}
	return screened
}

// timeToProve is what the race of the best order so far will take, if one seems far faster. Trying more orders must
// leave that, or a slow query would end with a list of guesses.
func (s *tuning) timeToProve(screened []*joinOrder) time.Duration {
	const spare = 1.1
	best := 0.0
	for _, o := range screened {
		if o.mayBeFaster() {
			best = max(best, *o.comparison.Speedup)
		}
	}
	if best == 0 {
		return math.MinInt64
	}
	return time.Duration(spare * float64(1+record.FewestRounds(s.verdicts)) * (1 + 1/best) * float64(s.once))
}

func (o *joinOrder) mayBeFaster() bool {
	return o.comparison.Verdict == record.Unproven && o.comparison.Rows == record.Agree &&
		figure.Value(o.comparison.Speedup) > promisingSpeedup
}

func rankOf(group int, orders []*joinOrder) record.JoinRank {
	rank := record.JoinRank{Rank: 1, Times: []float64{1}}
	for _, o := range orders {
		if o.group != group {
			continue
		}
		c := o.comparison
		if c.Verdict == record.Faster && c.Rows == record.Agree {
			rank.Rank++
		} else if o.mayBeFaster() {
			rank.Unproven++
		}
		seconds := figure.Value(cmp.Or(c.CutOffSeconds, c.Candidate.Timing.Median))
		rank.Times = append(rank.Times, seconds / *c.Baseline.Timing.Median)
	}
	slices.Sort(rank.Times)
	rank.Of = len(rank.Times)
	return rank
}
