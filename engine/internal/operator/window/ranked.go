package window

import (
	"math"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// rankedCall is a percentile of numbers, at a constant fraction.
type rankedCall struct {
	call       expr.WindowCall
	kind       function.Holistic
	fraction   float64
	descending bool
}

func newRankedCall(c expr.WindowCall, orderBy []expr.SortKey) *rankedCall {
	if !c.Traits().IsPercentile() || c.Distinct || len(orderBy) != 1 || c.Args[1].Op != expr.OpConst {
		return nil
	}
	layout, fraction := c.Args[0].Type.Layout(), c.Args[1].Value
	if layout != types.LayoutInt64 && layout != types.LayoutFloat64 || fraction.Null || !isFraction(fraction.F64) {
		return nil
	}
	return &rankedCall{c, c.Traits().Holistic, fraction.F64, orderBy[0].Descending}
}

func isFraction(f float64) bool { return f >= 0 && f <= 1 }

// percentileRank is how many of count values come before a percentile, and how far it lies toward the next.
func percentileRank(kind function.Holistic, fraction, count float64) (before, between float64) {
	if kind == function.HolisticDiscretePercentile {
		return max(math.Ceil(fraction*count)-1, 0), 0
	}
	return math.Modf(float64(fraction * (count - 1)))
}

func interpolate(value, next types.Value, between float64) types.Value {
	if between > 0 && next.F64 != value.F64 {
		value.F64 += float64(between * (next.F64 - value.F64))
	}
	return value
}

// compute writes each partition's percentile to out.
func (c *rankedCall) compute(env operator.Env, g *grouped, parallel exchange.Parallel, out *vector.Vector) error {
	words, _, err := memory.MakeStale[uint64](env.Account, len(g.partitions))
	if err != nil {
		return err
	}
	defer operator.Release(env.Account, &words)
	starts, counts, err := c.collect(env, g, parallel, words, out.Len())
	if err != nil {
		return err
	}
	// A partition's two words around its percentile are brought to its front.
	pick := func(i int, workers exchange.Parallel) error {
		if counts[i] == 0 {
			return nil
		}
		own := words[starts[i]:starts[i+1]]
		before, _ := percentileRank(c.kind, c.fraction, float64(counts[i]))
		pair, err := selectPair(env, own, int(before), workers)
		copy(own, pair[:])
		return err
	}
	isLarge := func(i int) bool { return starts[i+1]-starts[i] > max(len(words)/(2*parallel.Workers), leastNarrowed) }
	err = parallel.Shares(out.Len(), out.Len()/(16*parallel.Workers)+1, func(first, end int) (err error) {
		for i := first; i < end && err == nil; i++ {
			if !isLarge(i) {
				err = pick(i, env.Alone())
			}
		}
		return err
	})
	for i := 0; i < out.Len() && err == nil; i++ {
		if isLarge(i) {
			err = pick(i, parallel)
		}
		out.Set(i, c.result(words[starts[i]:], counts[i], out.Type))
	}
	return err
}

func (c *rankedCall) flips() uint64 { return -uint64(types.BoolToInt(c.descending)) }

func (c *rankedCall) result(pair []uint64, count int, t types.Type) types.Value {
	if count == 0 {
		return types.NullOf(t)
	}
	value := sorting.ValueOfWord(pair[0]^c.flips(), t)
	if _, between := percentileRank(c.kind, c.fraction, float64(count)); between > 0 {
		value = interpolate(value, sorting.ValueOfWord(pair[1]^c.flips(), t), between)
	}
	return value
}

// collect orders the rows' words by partition, with the greatest word for a NULL. It gives
// where each partition starts, and how many values it has.
func (c *rankedCall) collect(
	env operator.Env, g *grouped, parallel exchange.Parallel, words []uint64, partitions int,
) (starts, counts []int, err error) {
	// Both are by a share's own numbers for the partitions.
	places, nulls := make([][]int, len(g.shares)), make([][]int, len(g.shares))
	err = parallel.Run(len(g.shares), func(i int) error {
		places[i], nulls[i] = make([]int, len(g.shares[i].numbers)), make([]int, len(g.shares[i].numbers))
		for _, own := range g.shares[i].partitions {
			places[i][own]++
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	starts, counts = make([]int, partitions+1), make([]int, partitions)
	for i, share := range g.shares {
		for own, partition := range share.numbers {
			places[i][own], counts[partition] = counts[partition], counts[partition]+places[i][own]
		}
	}
	for i, rows := range counts {
		starts[i+1] = starts[i] + rows
	}
	err = parallel.Run(len(g.shares), func(i int) error {
		for own, partition := range g.shares[i].numbers {
			places[i][own] += starts[partition]
		}
		return c.scatter(env, g, &g.shares[i], words, places[i], nulls[i])
	})
	for i, share := range g.shares {
		for own, partition := range share.numbers {
			counts[partition] -= nulls[i][own]
		}
	}
	return starts, counts, err
}

func (c *rankedCall) scatter(env operator.Env, g *grouped, from *share, words []uint64, places, nulls []int) error {
	filtered := aggregate.Filtered(c.call.Args[:1], c.call.Filter)
	argument, err := env.Timings.NewEvaluator(env.Account, filtered, g.spec.input)
	if err != nil {
		return err
	}
	var batch []uint64
	rest, flips := from.partitions, c.flips()
	place := func(b *vector.Batch, values []*vector.Vector) error {
		batch = vector.Resize(batch, b.Rows)
		sorting.OrderWords(values[0], batch)
		for row, partition := range rest[:b.Rows] {
			word := batch[row] ^ flips
			if values[0].IsNull(row) {
				word = math.MaxUint64
				nulls[partition]++
			}
			words[places[partition]] = word
			places[partition]++
		}
		rest = rest[b.Rows:]
		return nil
	}
	return env.Each(from.pages, g.input.Columns, func(b *vector.Batch) error { return argument.Each(b, place) })
}
