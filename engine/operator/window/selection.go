package window

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/engine/operator/aggregate"
	"github.com/daftui/daftui/engine/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func isFraction(f float64) bool { return f >= 0 && f <= 1 }

// percentileRank is how many of count values come before a percentile, and how far it lies toward the next.
func percentileRank(function string, fraction, count float64) (before, between float64) {
	if function == "percentile_disc" {
		return max(math.Ceil(fraction*count)-1, 0), 0
	}
	return math.Modf(fraction * (count - 1))
}

func interpolate(value, next types.Value, between float64) types.Value {
	if between > 0 && next.F64 != value.F64 {
		value.F64 += between * (next.F64 - value.F64)
	}
	return value
}

// compute writes each partition's percentile to out. Partitions has that of each row.
func (c *rankedCall) compute(env operator.Env, columns []expr.Column, input *Input, partitions []int32, out *vector.Vector) error {
	argument, err := expr.NewEvaluator(aggregate.Filtered(c.call.Args[:1], c.call.Filter), columns)
	if err != nil {
		return err
	}
	words, err := memory.Make[uint64](env.Account, len(partitions))
	if err != nil {
		return err
	}
	defer operator.Release(env.Account, &words)
	starts := make([]int, out.Len()+1)
	for _, partition := range partitions {
		starts[partition+1]++
	}
	for i := range out.Len() {
		starts[i+1] += starts[i]
	}
	ends, flips := slices.Clone(starts), -uint64(types.BoolToInt(c.descending))
	var batch []uint64
	err = env.Each(input.Pages, input.Columns, func(b *vector.Batch) error {
		values, err := argument.Eval(b)
		if err != nil {
			return err
		}
		batch = vector.Resize(batch, b.Rows)
		sorting.OrderWords(values[0], batch)
		for row, partition := range partitions[:b.Rows] {
			words[ends[partition]] = batch[row] ^ flips
			ends[partition] += types.BoolToInt(!values[0].IsNull(row))
		}
		partitions = partitions[b.Rows:]
		return nil
	})
	for i := 0; i < out.Len() && err == nil; i++ {
		own := words[starts[i]:ends[i]]
		if len(own) == 0 {
			out.SetNull(i)
			continue
		}
		before, between := percentileRank(c.call.Func, c.fraction, float64(len(own)))
		if err = selectWord(env, own, int(before)); err != nil {
			break
		}
		value := sorting.ValueOfWord(own[int(before)]^flips, out.Type)
		if between > 0 {
			value = interpolate(value, sorting.ValueOfWord(slices.Min(own[int(before)+1:])^flips, out.Type), between)
		}
		out.Set(i, value)
	}
	return err
}

// selectWord moves to words[rank] the word that belongs there, with none smaller after it.
func selectWord(env operator.Env, words []uint64, rank int) error {
	const fewWords = 12
	for len(words) > fewWords {
		if err := env.Context.Err(); err != nil {
			return err
		}
		pivot := words[rand.IntN(len(words))]
		less := moveAhead(words, pivot)
		if rank < less {
			words = words[:less]
			continue
		}
		if less < len(words)/8 { // The pivot may be a value that most rows have.
			if pivot == math.MaxUint64 {
				return nil
			}
			if less += moveAhead(words[less:], pivot+1); rank < less {
				return nil
			}
		}
		words, rank = words[less:], rank-less
	}
	slices.Sort(words)
	return nil
}

// moveAhead moves the words below limit to the front, and counts them.
func moveAhead(words []uint64, limit uint64) (moved int) {
	for i, word := range words {
		words[i], words[moved] = words[moved], word
		moved += types.BoolToInt(word < limit)
	}
	return moved
}
