package window

import (
	"errors"
	"fmt"
	"strings"

	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// rowFunction writes a call's value for the current row to out[i]. It is called for
// every row in order, and reports a failure to the sequence.
type rowFunction func(out *vector.Vector, i int)

// unlessSame computes a value only for rows where changed says that it may differ from the last.
func unlessSame(changed func() bool, compute func() types.Value) rowFunction {
	var value types.Value
	return func(out *vector.Vector, i int) {
		switch {
		case changed():
			value = compute()
			out.Set(i, value)
		case i == 0:
			out.Set(i, value)
		default:
			copyValue(out, i, out, i-1)
		}
	}
}

// overFrame computes a value once for all rows in a row that have the same frame.
func overFrame(frame func() pieces, compute func(pieces) types.Value) rowFunction {
	current := pieces{{-1, -1}}
	return unlessSame(func() bool {
		last := current
		current = frame()
		return current != last
	}, func() types.Value { return compute(current) })
}

func firstRowOnly(at *place, compute rowFunction) rowFunction {
	return func(out *vector.Vector, i int) {
		if at.entersPartition() {
			compute(out, i)
		} else {
			out.SetNull(i)
		}
	}
}

func copyValue(out *vector.Vector, i int, from *vector.Vector, row int) {
	switch {
	case from.IsNull(row):
		out.SetNull(i)
	case out.Layout == types.LayoutInt64:
		out.I64[i] = from.I64[row]
	case out.Layout == types.LayoutFloat64:
		out.F64[i] = from.F64[row]
	case out.Layout == types.LayoutInt128:
		out.I128[i] = from.I128[row]
	case out.Layout == types.LayoutBool:
		out.Bool[i] = from.Bool[row]
	case out == from:
		out.Str[i] = from.Str[row]
	default: // The text would go with its page.
		out.Str[i] = strings.Clone(from.Str[row])
	}
}

func newFunction(spec *Spec, c *call, at *place) (rowFunction, error) {
	if f := rankingFunction(c, at); f != nil {
		return f, nil
	}
	traits := c.Traits()
	switch {
	case traits.Picks == function.PicksPreceding:
		return neighbour(c, at, -1), nil
	case traits.Picks == function.PicksFollowing:
		return neighbour(c, at, 1), nil
	case traits.IsPercentile():
		return unlessSame(at.entersPartition, percentile(c, at)), nil
	case traits.Holistic == function.HolisticMode:
		return unlessSame(at.entersPartition, mode(c, at)), nil
	}
	frame, err := newFrame(spec, c, at)
	if err != nil {
		return nil, err
	}
	switch {
	case traits.Picks != function.PicksNothing:
		return valueInFrame(c, at, frame), nil
	case c.FirstRowOnly:
		return firstRowOnly(at, overFrame(frame, growing(c, at, &joinedText{}))), nil
	case traits.Holistic == function.HolisticConcatenation:
		return overFrame(frame, growing(c, at, &joinedText{})), nil
	case traits.Holistic == function.HolisticCollection:
		return overFrame(frame, growing(c, at, &joinedLists{list: c.Output.Type})), nil
	}
	folder, found := c.folder(at.rows.schema)
	switch {
	case !found:
		return nil, fmt.Errorf("internal error: no window function is named %s", c.Func)
	case c.Distinct:
		return overFrame(frame, slidingDistinct(c, at, folder)), nil
	}
	if c.isRunning() {
		return running(c, at, folder), nil
	}
	at.rows.letReread(&folder, c.args)
	return overFrame(frame, sliding(c, at, folder)), nil
}

func (c *call) folder(schema []types.Type) (aggregate.Folder, bool) {
	var input types.Type
	if len(c.args) > 0 {
		input = schema[c.args[0]]
	}
	return aggregate.NewFolder(c.Func, input, c.Output.Type)
}

// totalFolder gives the aggregate, and its columns, by which a call can pass over a piece.
func (c *call) totalFolder(schema []types.Type) (folder aggregate.Folder, columns []int, found bool) {
	if c.Traits().IsPercentile() {
		folder, found = aggregate.NewFolder("count", schema[c.args[0]], types.BigInt)
		return folder, c.args[:1], found
	}
	folder, found = c.folder(schema)
	return folder, c.args, found
}

// needsOnePass reports whether a call must see every row before the current one, so that no task can begin within a
// partition.
func (c call) needsOnePass() bool {
	traits := c.Traits()
	return c.Distinct || traits.Holistic != function.NotHolistic && !traits.IsPercentile()
}

func rankingFunction(c *call, at *place) rowFunction {
	switch c.Func {
	case "row_number":
		return func(out *vector.Vector, i int) { out.I64[i] = at.row - at.partition.start + 1 }
	case "rank":
		return func(out *vector.Vector, i int) { out.I64[i] = at.peers.start - at.partition.start + 1 }
	case "dense_rank":
		return func(out *vector.Vector, i int) { out.I64[i] = at.group + 1 }
	case "percent_rank":
		return func(out *vector.Vector, i int) {
			out.F64[i] = float64(at.peers.start-at.partition.start) / float64(max(at.partition.size()-1, 1))
		}
	case "cume_dist":
		return func(out *vector.Vector, i int) {
			out.F64[i] = float64(at.peers.end-at.partition.start) / float64(at.partition.size())
		}
	case "ntile":
		return ntile(c, at)
	}
	return nil
}

// ntile gives the first buckets one row more than the others.
func ntile(c *call, at *place) rowFunction {
	args := at.rows.cursor(c.args...)
	return func(out *vector.Vector, i int) {
		buckets, known := args.integer(0, at.row)
		if known && buckets <= 0 {
			at.rows.fail(fmt.Errorf("ntile needs a number of buckets above zero, not %d", buckets))
		}
		if buckets <= 0 {
			out.SetNull(i)
			return
		}
		row, size, larger := at.row-at.partition.start, at.partition.size()/buckets, at.partition.size()%buckets
		if row < larger*(size+1) {
			out.I64[i] = row/(size+1) + 1
		} else {
			out.I64[i] = (row-larger)/size + 1
		}
	}
}

func neighbour(c *call, at *place, direction int64) rowFunction {
	values, offsets, defaults := at.rows.cursor(c.args[0]), at.rows.argument(c, 1), at.rows.argument(c, 2)
	return func(out *vector.Vector, i int) {
		offset, known := offsets.integer(at.row)
		size := at.partition.size()
		switch row := at.row + direction*min(max(offset, -size), size); {
		case !known:
			out.SetNull(i)
		case row >= at.partition.start && row < at.partition.end:
			values.copyTo(out, i, 0, row)
		default:
			defaults.copyTo(out, i, at.row)
		}
	}
}

func valueInFrame(c *call, at *place, frame func() pieces) rowFunction {
	values, picks := at.rows.cursor(c.args[0]), c.Traits().Picks
	var positions argument
	if picks == function.PicksNthInFrame {
		positions = at.rows.argument(c, 1)
	}
	return func(out *vector.Vector, i int) {
		rows, nth := frame(), int64(1)
		switch picks {
		case function.PicksLastInFrame:
			nth = rows[0].size() + rows[1].size() + rows[2].size()
		case function.PicksNthInFrame:
			var known bool
			if nth, known = positions.integer(at.row); known && nth <= 0 {
				at.rows.fail(errors.New("nth_value needs a position above zero"))
			}
		}
		for _, piece := range rows {
			if nth > 0 && nth <= piece.size() {
				values.copyTo(out, i, 0, piece.start+nth-1)
				return
			}
			nth = max(nth, 0) - piece.size()
		}
		out.SetNull(i)
	}
}
