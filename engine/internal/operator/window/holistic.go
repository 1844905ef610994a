package window

import (
	"fmt"
	"iter"
	"strings"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// values yields the rows of the partition whose argument is not NULL. The rows must be sorted by that argument. If a
// piece has counted its values, passOver is offered that count, and may accept it to skip the piece.
func values(c *call, at *place, args *cursor, passOver func(count float64) bool) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		last := types.Value{Null: true}
		for row := at.partition.start; row < at.partition.end; row++ {
			if row == at.partition.start || row <= args.first || row >= args.end {
				total, end := at.rows.totalFrom(c, row, at.partition.end)
				if total != nil && passOver(float64(total.Count())) {
					row = end - 1
					continue
				}
			}
			if index := args.seek(row); args.columns[0].IsNull(index) {
				continue
			}
			if c.Distinct {
				before := last
				if last = args.value(0, row); !before.Null && types.Compare(before, last) == 0 {
					continue
				}
			}
			if !yield(row) {
				return
			}
		}
	}
}

func percentile(c *call, at *place) func() types.Value {
	kind := c.Traits().Holistic
	args := at.rows.cursor(c.args...)
	return func() types.Value {
		count, fraction := 0.0, types.NullOf(types.Double)
		for row := range values(c, at, args, func(more float64) bool { return more == 0 }) {
			fraction = args.value(1, row)
			break
		}
		for range values(c, at, args, func(more float64) bool { count += more; return true }) {
			count++
		}
		result := types.NullOf(c.Output.Type)
		if fraction.Null {
			return result
		}
		if !isFraction(fraction.F64) {
			at.rows.fail(fmt.Errorf("a percentile must be between 0 and 1, not %v", fraction.F64))
			return result
		}
		skipped, between := percentileRank(kind, fraction.F64, count)
		passOver := func(more float64) bool {
			passes := more <= max(skipped, 0)
			if passes {
				skipped -= more
			}
			return passes
		}
		for row := range values(c, at, args, passOver) {
			if skipped--; skipped == -1 {
				result = args.value(0, row)
			} else if skipped < -1 {
				return interpolate(result, args.value(0, row), between)
			}
		}
		return result
	}
}

// mode gives the first of the most frequent values.
func mode(c *call, at *place) func() types.Value {
	args := at.rows.cursor(c.args...)
	return func() types.Value {
		best, current := types.NullOf(c.Output.Type), types.NullOf(c.Output.Type)
		most, count := 0, 0
		for row := range values(c, at, args, func(float64) bool { return false }) {
			if value := args.value(0, row); current.Null || types.Compare(value, current) != 0 {
				current, count = value, 0
			}
			if count++; count > most {
				best, most = current, count
			}
		}
		return best
	}
}

// collector is an aggregate that can only be added to.
type collector interface {
	reset()
	// add gives the number of bytes by which the collector grew.
	add(args []*vector.Vector, row int) (int, error)
	result() (types.Value, error)
}

// growing feeds a collector as a frame's end moves on, and starts again whenever anything else changes.
func growing(c *call, at *place, into collector) func(pieces) types.Value {
	const bytesPerSeenValue = 160
	args, seen, held := at.rows.cursor(c.args...), map[[2]types.Value]struct{}{}, int64(0)
	collected := pieces{{-1, -1}}
	return func(next pieces) types.Value {
		missing := next
		if missing[0].start = collected[0].end; next[0].start != collected[0].start || next[0].end < collected[0].end ||
			collected[1].size()+collected[2].size() > 0 {
			into.reset()
			missing, held = next, 0
			if len(seen) > 0 {
				seen = map[[2]types.Value]struct{}{}
			}
		}
		for _, piece := range missing {
			for row := piece.start; row < piece.end && at.rows.err == nil; row++ {
				index := args.seek(row)
				if c.Distinct {
					key := distinctKey(args.columns, index)
					if _, found := seen[key]; found {
						continue
					}
					seen[key] = struct{}{}
					held += int64(bytesPerSeenValue + len(key[0].Str))
				}
				grown, err := into.add(args.columns, index)
				held += int64(grown)
				at.rows.fail(err)
				at.rows.hold(c, held)
			}
		}
		result, err := into.result()
		at.rows.fail(err)
		collected = next
		return result
	}
}

// distinctKey is equal for arguments that are not distinct in SQL.
func distinctKey(args []*vector.Vector, row int) (key [2]types.Value) {
	for i, arg := range args[:min(len(args), len(key))] {
		value := arg.Value(row)
		value.I64, value.F64 = value.I64^int64(kernel.FloatKey(value.F64)), 0
		if value.Type == types.Interval {
			value.I128 = types.IntervalSpan(value.I128)
		}
		key[i] = value
	}
	return key
}

// joinedText is string_agg.
type joinedText struct {
	text    strings.Builder
	started bool
}

func (j *joinedText) reset() { *j = joinedText{} }

func (j *joinedText) add(args []*vector.Vector, row int) (int, error) {
	if args[0].IsNull(row) {
		return 0, nil
	}
	before := j.text.Cap()
	if j.started {
		j.text.WriteString(args[1].Str[row])
	}
	j.text.WriteString(args[0].Str[row])
	j.started = true
	return j.text.Cap() - before, nil
}

func (j *joinedText) result() (types.Value, error) {
	return types.Value{Type: types.Text, Str: j.text.String(), Null: !j.started}, nil
}

// joinedLists is array_agg, whose argument is a list of one element.
type joinedLists struct {
	list  types.Type
	items strings.Builder
}

func (j *joinedLists) reset() { j.items.Reset() }

func (j *joinedLists) add(args []*vector.Vector, row int) (int, error) {
	before := j.items.Cap()
	j.items.WriteString(args[0].Str[row])
	return j.items.Cap() - before, nil
}

func (j *joinedLists) result() (types.Value, error) {
	return types.Value{Type: j.list, Str: j.items.String(), Null: j.items.Len() == 0}, nil
}
