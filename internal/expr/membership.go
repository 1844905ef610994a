package expr

import (
	"math"
	"math/bits"
	"slices"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
)

// membership is IN. Each set is made when a vector of its layout first comes.
type membership struct {
	list []types.Value
	want bool

	integers *integerSet
	texts    set[string]
	floats   set[uint64]
	wide     set[types.Int128]
}

func newMembership(e *Expr, want bool) test {
	t := test{operands: e.Args, strict: len(e.List) > 0, run: (&membership{list: e.List, want: want}).run}
	if !want && slices.ContainsFunc(e.List, isNull) {
		t.run = func(_ []function.Arg, _, out []int32) []int32 { return out[:0] }
	}
	return t
}

func (m *membership) run(args []function.Arg, rows, out []int32) []int32 {
	switch v := args[0]; v.Layout {
	case types.LayoutInt64:
		if m.integers == nil {
			m.integers = newIntegerSet(m.list)
		}
		return m.integers.selectFrom(v.I64, m.want, rows, out)
	case types.LayoutString:
		m.texts.fill(m.list, func(v types.Value) string { return v.Str })
		return selectWhere(rows, out, m.want, func(row int32) bool { return m.texts.has(v.Str[row]) })
	case types.LayoutFloat64:
		m.floats.fill(m.list, func(v types.Value) uint64 { return kernel.FloatKey(v.F64) })
		return selectWhere(rows, out, m.want, func(row int32) bool { return m.floats.has(kernel.FloatKey(v.F64[row])) })
	default:
		m.wide.fill(m.list, wideKey)
		return selectWhere(rows, out, m.want, func(row int32) bool { return m.wide.has(wideKey(v.Value(int(row)))) })
	}
}

func wideKey(v types.Value) types.Int128 {
	switch v.Type {
	case types.Boolean:
		return types.Widen(int64(types.BoolToInt(v.Bool)))
	case types.Interval:
		return types.IntervalSpan(v.I128)
	}
	return v.Unscaled()
}

// set is a list while it is short, and a hash table beyond.
type set[K comparable] struct {
	filled bool
	few    []K
	many   map[K]struct{}
}

func (s *set[K]) fill(list []types.Value, key func(types.Value) K) {
	const longestList = 8
	if s.filled {
		return
	}
	if s.filled = true; len(list) > longestList {
		s.many = make(map[K]struct{}, len(list))
	}
	for _, v := range list {
		switch {
		case v.Null:
		case s.many != nil:
			s.many[key(v)] = struct{}{}
		default:
			s.few = append(s.few, key(v))
		}
	}
}

func (s *set[K]) has(key K) bool {
	if s.many == nil {
		return slices.Contains(s.few, key)
	}
	_, found := s.many[key]
	return found
}

// integerSet is a bitmap where its members lie close together.
type integerSet struct {
	low    int64
	span   uint64
	bitmap []uint64
	sparse set[int64]
	// sieve has a bit for the hash of each sparse member, which spares most other values the look-up.
	sieve []uint64
}

func newIntegerSet(list []types.Value) *integerSet {
	const smallBitmap, bitsPerMember = 1 << 18, 256
	list = slices.DeleteFunc(slices.Clone(list), func(v types.Value) bool {
		return v.Null || !v.Unscaled().FitsInt64()
	})
	key := func(v types.Value) int64 { return int64(v.Unscaled().Lo) }
	s, high := &integerSet{low: math.MaxInt64}, int64(math.MinInt64)
	for _, v := range list {
		s.low, high = min(s.low, key(v)), max(high, key(v))
	}
	if uint64(high-s.low) >= uint64(max(smallBitmap, bitsPerMember*len(list))) {
		s.sparse.fill(list, key)
		s.sieve = make([]uint64, 1<<bits.Len(uint(len(list))))
		for _, v := range list {
			word, mask := kernel.BloomBits(kernel.Mix(uint64(key(v))), len(s.sieve))
			s.sieve[word] |= mask
		}
		return s
	}
	s.span = uint64(high-s.low) + 1
	s.bitmap = make([]uint64, s.span>>6+1)
	for _, v := range list {
		bit := uint64(key(v) - s.low)
		s.bitmap[bit>>6] |= 1 << (bit & 63)
	}
	return s
}

func (s *integerSet) selectFrom(values []int64, want bool, rows, out []int32) []int32 {
	switch {
	case s.bitmap == nil:
		return selectWhere(rows, out, want, func(row int32) bool {
			word, mask := kernel.BloomBits(kernel.Mix(uint64(values[row])), len(s.sieve))
			return s.sieve[word]&mask == mask && s.sparse.has(values[row])
		})
	case want && len(rows) == len(values):
		return out[:kernel.SelectInBitmap(values, s.low, s.span, s.bitmap, out)]
	}
	return selectWhere(rows, out, want, func(row int32) bool {
		bit := min(uint64(values[row]-s.low), s.span)
		return s.bitmap[bit>>6]>>(bit&63)&1 != 0
	})
}
