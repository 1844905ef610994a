package window

import (
	"errors"
	"fmt"

	"github.com/daftui/daftui/engine/operator/aggregate"
	"github.com/daftui/daftui/internal/types"
)

// function gives a call's value for the current row. It is called for every
// row in order, and reports a failure to the sequence.
type function func() types.Value

func newFunction(spec *Spec, c *call, at *place) (function, error) {
	if f := rankingFunction(c, at); f != nil {
		return f, nil
	}
	switch c.Func {
	case "lag":
		return neighbour(c, at, -1), nil
	case "lead":
		return neighbour(c, at, 1), nil
	case "percentile_cont", "percentile_disc":
		return perPartition(at, percentile(c, at)), nil
	case "mode":
		return perPartition(at, mode(c, at)), nil
	}
	frame, err := newFrame(spec, c, at)
	if err != nil {
		return nil, err
	}
	switch c.Func {
	case "first_value", "last_value", "nth_value":
		return valueInFrame(c, at, frame), nil
	case "string_agg":
		return growing(c, at, frame, &joinedText{}), nil
	}
	var input types.Type
	if len(c.args) > 0 {
		input = at.rows.schema[c.args[0]]
	}
	folder, found := aggregate.NewFolder(c.Func, input, c.Output.Type)
	switch {
	case !found:
		return nil, fmt.Errorf("internal error: no window function is named %s", c.Func)
	case c.Distinct:
		return growing(c, at, frame, &foldedValues{folder: folder}), nil
	}
	return sliding(c, at, folder, frame), nil
}

func rankingFunction(c *call, at *place) function {
	switch c.Func {
	case "row_number":
		return func() types.Value { return types.IntValue(at.row - at.partition.start + 1) }
	case "rank":
		return func() types.Value { return types.IntValue(at.peers.start - at.partition.start + 1) }
	case "dense_rank":
		return func() types.Value { return types.IntValue(at.group + 1) }
	case "percent_rank":
		return func() types.Value {
			return types.DoubleValue(float64(at.peers.start-at.partition.start) / float64(max(at.partition.size()-1, 1)))
		}
	case "cume_dist":
		return func() types.Value {
			return types.DoubleValue(float64(at.peers.end-at.partition.start) / float64(at.partition.size()))
		}
	case "ntile":
		return ntile(c, at)
	}
	return nil
}

// ntile gives the first buckets one row more than the others.
func ntile(c *call, at *place) function {
	args := at.rows.cursor(c.args...)
	return func() types.Value {
		buckets := args.value(0, at.row)
		if buckets.Null {
			return buckets
		}
		if buckets.I64 <= 0 {
			at.rows.fail(fmt.Errorf("ntile needs a number of buckets above zero, not %d", buckets.I64))
			return buckets
		}
		row, size, larger := at.row-at.partition.start, at.partition.size()/buckets.I64, at.partition.size()%buckets.I64
		if row < larger*(size+1) {
			return types.IntValue(row/(size+1) + 1)
		}
		return types.IntValue((row-larger)/size + 1)
	}
}

func neighbour(c *call, at *place, direction int64) function {
	values, args := at.rows.cursor(c.args[0]), at.rows.cursor(c.args[1:]...)
	return func() types.Value {
		offset := args.value(0, at.row)
		if offset.Null {
			return offset
		}
		size := at.partition.size()
		if row := at.row + direction*min(max(offset.I64, -size), size); row >= at.partition.start && row < at.partition.end {
			return values.value(0, row)
		}
		return args.value(1, at.row)
	}
}

func valueInFrame(c *call, at *place, frame func() pieces) function {
	values, args := at.rows.cursor(c.args[0]), at.rows.cursor(c.args[1:]...)
	return func() types.Value {
		rows, nth := frame(), types.IntValue(1)
		switch c.Func {
		case "last_value":
			nth.I64 = max(rows[0].size()+rows[1].size()+rows[2].size(), 1)
		case "nth_value":
			if nth = args.value(0, at.row); !nth.Null && nth.I64 <= 0 {
				at.rows.fail(errors.New("nth_value needs a position above zero"))
				nth.Null = true
			}
		}
		for _, piece := range rows {
			if !nth.Null && nth.I64 <= piece.size() {
				return values.value(0, piece.start+nth.I64-1)
			}
			nth.I64 -= piece.size()
		}
		return types.NullOf(c.Output.Type)
	}
}
