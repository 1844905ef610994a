package aggregate

import (
	"math/bits"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// exactSum adds integers and decimals in 128 bits, which 64-bit values cannot overflow.
type exactSum struct{ nullable[types.Int128] }

func (s *exactSum) add(rows *assignment, inputs []*vector.Vector) (err error) {
	input, sums := inputs[0], s.values
	switch {
	case input.Layout == types.LayoutInt128:
		for row, id := range rows.ids {
			if sums[id], err = addWide(sums[id], input.I128[row]); err != nil {
				return err
			}
		}
	case rows.members != nil:
		for id, members := range rows.members {
			if sums[id], err = addWide(sums[id], kernel.SumRows(input.I64, members)); err != nil {
				return err
			}
		}
	default:
		scatterSum(sums, rows.ids, input.I64)
	}
	return s.track(rows, input)
}

// scatterSum finds four sums before it stores any. On machines where loads may not pass stores, the load of each id
// would otherwise wait for the id before.
func scatterSum(sums []types.Int128, ids []int32, values []int64) {
	values = values[:len(ids)]
	row := 0
	for ; row+4 <= len(ids); row += 4 {
		id, value := (*[4]int32)(ids[row:row+4]), (*[4]int64)(values[row:row+4])
		a, b, c, d := &sums[id[0]], &sums[id[1]], &sums[id[2]], &sums[id[3]]
		addTo(a, value[0])
		addTo(b, value[1])
		addTo(c, value[2])
		addTo(d, value[3])
	}
	for ; row < len(ids); row++ {
		addTo(&sums[ids[row]], values[row])
	}
}

func addTo(sum *types.Int128, value int64) {
	low, carry := bits.Add64(sum.Lo, uint64(value), 0)
	high, _ := bits.Add64(uint64(sum.Hi), uint64(value>>63), carry)
	sum.Lo, sum.Hi = low, int64(high)
}

func (s *exactSum) emit(out []*vector.Vector, first, n int) {
	copy(out[0].I128, s.values[first:first+n])
	s.emitNulls(out[0], first, n)
}

type floatSum struct{ nullable[float64] }

func (s *floatSum) add(rows *assignment, inputs []*vector.Vector) error {
	values, sums := inputs[0].F64, s.values
	for id, members := range rows.members {
		var even, odd float64
		for ; len(members) >= 2; members = members[2:] {
			even, odd = even+values[members[0]], odd+values[members[1]]
		}
		if len(members) == 1 {
			even += values[members[0]]
		}
		sums[id] += even + odd
	}
	if rows.members == nil {
		for row, id := range rows.ids {
			sums[id] += values[row]
		}
	}
	return s.track(rows, inputs[0])
}

func (s *floatSum) emit(out []*vector.Vector, first, n int) {
	copy(out[0].F64, s.values[first:first+n])
	s.emitNulls(out[0], first, n)
}
