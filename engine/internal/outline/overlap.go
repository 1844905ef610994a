package outline

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// mostRanges is as many row groups as a picture can tell apart.
const mostRanges = 64

// overlapOf works out how many row groups a filter for one value has to read.
//
// The middle of a row group's range stands for the values of its rows. A filter for that value reads each row group
// whose range holds it, and each that has no bounds. Those are counted by two binary searches, and averaged over the
// rows. The ends of the ranges would not do: among shuffled rows, the least of the lows lies in only one range.
func overlapOf(groups []catalog.RowGroupRange) *record.Overlap {
	var lows, highs []types.Value
	unbounded := 0
	for _, group := range groups {
		if group.Bounded {
			lows, highs = append(lows, group.Low), append(highs, group.High)
		} else if !group.OnlyNulls {
			unbounded++
		}
	}
	if len(lows) == 0 {
		return nil
	}
	slices.SortFunc(lows, types.Compare)
	slices.SortFunc(highs, types.Compare)
	var read, rows int64
	for _, group := range groups {
		if group.Bounded {
			value := middle(group.Low, group.High)
			begun := sort.Search(len(lows), func(i int) bool { return types.Compare(lows[i], value) > 0 })
			ended := sort.Search(len(highs), func(i int) bool { return types.Compare(highs[i], value) >= 0 })
			read, rows = read+int64(begun-ended+unbounded)*group.Rows, rows+group.Rows
		}
	}
	overlap := &record.Overlap{
		RowGroups: len(groups), RowGroupsRead: rounded(float64(read) / float64(rows)),
		Low: spell(lows[0]), High: spell(highs[len(highs)-1]),
	}
	place := axis(slices.Concat(lows, highs))
	for i := range min(len(groups), mostRanges) {
		span := &[2]float64{0, 1}
		if group := groups[i*len(groups)/min(len(groups), mostRanges)]; group.OnlyNulls {
			span = nil
		} else if group.Bounded && types.Compare(lows[0], highs[len(highs)-1]) < 0 {
			*span = [2]float64{place(group.Low), place(group.High)}
		}
		overlap.Ranges = append(overlap.Ranges, span)
	}
	return overlap
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// middle is a value about halfway between two others, and never outside them.
func middle(low, high types.Value) types.Value {
	value := low
	switch low.Type.Layout() {
	case types.LayoutInt64:
		value.I64 += int64((uint64(high.I64) - uint64(low.I64)) / 2)
	case types.LayoutFloat64:
		value.F64 = finite(low.F64)/2 + finite(high.F64)/2
	case types.LayoutInt128:
		half := func(v types.Int128) types.Int128 { return types.Int128{Hi: v.Hi >> 1, Lo: v.Lo>>1 | uint64(v.Hi)<<63} }
		value.I128 = half(low.I128).Add(half(high.I128))
	case types.LayoutString:
		shared := sharedBytes(low.Str, high.Str)
		word := func(text string) uint64 {
			var bytes [8]byte
			copy(bytes[:], text[shared:])
			return binary.BigEndian.Uint64(bytes[:])
		}
		value.Str = string(binary.BigEndian.AppendUint64([]byte(low.Str[:shared]), word(low.Str)/2+word(high.Str)/2))
	case types.LayoutBool:
	}
	if types.Compare(value, low) < 0 || types.Compare(value, high) > 0 {
		return low
	}
	return value
}

func finite(x float64) float64 { return max(min(x, math.MaxFloat64), -math.MaxFloat64) }

func sharedBytes(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// axis places each of some values between 0 and 1. Infinities lie at the ends, and do not stretch the axis.
func axis(values []types.Value) func(types.Value) float64 {
	number := numberOf
	if values[0].Type.Layout() == types.LayoutString {
		number = textNumbers(values)
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if x := number(value); !math.IsInf(x, 0) {
			low, high = min(low, x), max(high, x)
		}
	}
	return func(value types.Value) float64 {
		switch x := number(value); {
		case x >= high && x > low || math.IsInf(x, 1):
			return 1
		case x <= low:
			return 0
		default:
			return rounded((x/2 - low/2) / (high/2 - low/2))
		}
	}
}

func numberOf(v types.Value) float64 {
	switch v.Type.Layout() {
	case types.LayoutFloat64:
		return v.F64
	case types.LayoutInt128:
		return v.I128.Float64()
	case types.LayoutBool:
		return float64(types.BoolToInt(v.Bool))
	default:
		return float64(v.I64)
	}
}

// textNumbers reads what follows the common start of some texts as a fraction. The digits of each place are the bytes
// that occur there, so that "id-0999" lies next to "id-1000".
func textNumbers(values []types.Value) func(types.Value) float64 {
	const places = 8
	shared := len(values[0].Str)
	for _, value := range values {
		shared = sharedBytes(values[0].Str[:shared], value.Str)
	}
	byteAt := func(v types.Value, place int) int {
		if shared+place >= len(v.Str) {
			return -1
		}
		return int(v.Str[shared+place])
	}
	var digits [places][]int
	for place := range digits {
		for _, value := range values {
			if at, found := slices.BinarySearch(digits[place], byteAt(value, place)); !found {
				digits[place] = slices.Insert(digits[place], at, byteAt(value, place))
			}
		}
	}
	return func(v types.Value) (x float64) {
		for place, known := range slices.Backward(digits[:]) {
			digit, _ := slices.BinarySearch(known, byteAt(v, place))
			x = (x + float64(digit)) / float64(len(known))
		}
		return x
	}
}
