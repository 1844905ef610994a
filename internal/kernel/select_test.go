package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func selectWhere(values []int64, keep func(int64) bool) []int32 {
	rows := []int32{}
	for row, value := range values {
		if keep(value) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// FuzzSelect holds the vector loops to the plain definitions, on values near the ends of the range and 2^32 away.
func FuzzSelect(f *testing.F) {
	for seed, low := range []int64{0, -70, 1<<63 - 20, -1 << 63, 1 << 32} {
		for _, span := range []uint64{0, 31, 64, 1000, 1 << 63, 1<<64 - 1} {
			f.Add(uint64(seed), low, span, uint8(67+47*seed))
			f.Add(uint64(seed+5), low, span, uint8(255-47*seed))
		}
	}
	f.Fuzz(func(t *testing.T, seed uint64, low int64, span uint64, n uint8) {
		random, values, out := rand.New(rand.NewPCG(seed, 0)), make([]int64, n), make([]int32, n)
		bits := span % 5000
		for i := range values {
			near := []uint64{0, span, bits, bits / 2, 1 << 32, 1 << 31, 1 << 63, random.Uint64()}
			values[i] = low + int64(near[random.IntN(len(near))]) + random.Int64N(9) - 4
			if seed >= 5 && seed%16 < 10 && i > 0 { // Ascending from below the range, and mostly by small steps.
				values[0] = low - 20
				values[i] = values[i-1] + random.Int64N(1+int64(bits)/100)
				if i%8 == 6 && random.IntN(4) == 0 {
					values[i-1] += random.Int64N(600) - 300
				}
			}
		}
		want := selectWhere(values, func(value int64) bool { return uint64(value-low) <= span })
		if got := out[:SelectRange(values, low, span, out)]; !slices.Equal(got, want) {
			t.Fatalf("the range keeps %v of %v, want %v", got, values, want)
		}
		checkOtherSelections(t, random, values, low, span)
		bitmap := make([]uint64, bits/64+1)
		for bit := range bits {
			bitmap[bit/64] |= random.Uint64() & 1 << (bit % 64)
		}
		want = selectWhere(values, func(value int64) bool {
			bit := uint64(value - low)
			return bit < bits && bitmap[bit/64]>>(bit%64)&1 != 0
		})
		if got := out[:SelectInBitmap(values, low, bits, bitmap, out)]; !slices.Equal(got, want) {
			t.Fatalf("the bitmap keeps %v of %v, want %v", got, values, want)
		}
	})
}

func checkOtherSelections(t *testing.T, random *rand.Rand, values []int64, low int64, span uint64) {
	others, flags := make([]int64, len(values)), make([]bool, len(values))
	var some []int32
	for i := range values {
		others[i], flags[i] = values[random.IntN(len(values))], random.IntN(2) == 0
		if random.IntN(4) > 0 {
			some = append(some, int32(i))
		}
	}
	check := func(name string, run func(out []int32) int, keep func(row int32) bool) {
		out, want := append(slices.Clone(some), make([]int32, len(values))...), []int32{}
		for row := range int32(len(values)) {
			if keep(row) {
				want = append(want, row)
			}
		}
		if got := out[:run(out)]; !slices.Equal(got, want) {
			t.Fatalf("%s keeps %v, want %v", name, got, want)
		}
	}
	for _, want := range []bool{false, true} {
		check("less", func(out []int32) int {
			return SelectLess(values, others, want, out)
		}, func(row int32) bool { return values[row] < others[row] == want })
		check("flags", func(out []int32) int {
			return SelectFlags(flags, want, out)
		}, func(row int32) bool { return flags[row] == want })
	}
	check("range among", func(out []int32) int { return SelectRangeAmong(values, low, span, out[:len(some)], out) },
		func(row int32) bool { return slices.Contains(some, row) && uint64(values[row]-low) <= span })
}

func TestBloomKeepsItsKeysAndFewOthers(t *testing.T) {
	const rows, every = 4001, 13
	keys, f := vector.New(types.BigInt, rows), RuntimeFilter{Keys: rows / every, Bloom: make([]uint64, 64)}
	for i := range keys.I64 {
		keys.I64[i] = int64(i) << 20
	}
	for i, hash := range Hash([]*vector.Vector{keys}, rows, nil) {
		if word, mask := BloomBits(hash, len(f.Bloom)); i%every == 0 {
			f.Bloom[word] |= mask
		}
	}
	kept := f.Select(keys, nil, &KeyScratch{})
	others := slices.DeleteFunc(slices.Clone(kept), func(row int32) bool { return row%every == 0 })
	if len(kept)-len(others) != rows/every+1 || len(others) > rows/30 || !slices.IsSorted(kept) {
		t.Errorf("it keeps %d of its keys, and %d others", len(kept)-len(others), len(others))
	}
}

func BenchmarkSelect(b *testing.B) {
	const rows, span = 4096, 200_000
	values, out, bitmap := make([]int64, rows), make([]int32, rows), make([]uint64, span/64+1)
	others, flags, all := make([]int64, rows), make([]bool, rows), make([]int32, rows)
	for i := range values {
		others[i], flags[i], all[i] = rand.Int64N(span), rand.IntN(2) == 0, int32(i)
		values[i] = rand.Int64N(span)
		bitmap[values[i]/64] |= uint64(i&1) << (values[i] % 64)
	}
	hashes := Hash([]*vector.Vector{{Layout: types.LayoutInt64, I64: values}}, rows, nil)
	sorted := slices.Sorted(slices.Values(values))
	for i := range sorted {
		sorted[i] /= 64
	}
	for name, run := range map[string]func(){
		"bitmap, ascending": func() { SelectInBitmap(sorted, 0, span, bitmap, out) },
		"range":             func() { SelectRange(values, 0, span/2, out) },
		"less":              func() { SelectLess(values, others, true, out) },
		"flags":             func() { SelectFlags(flags, true, out) },
		"range among":       func() { SelectRangeAmong(values, 0, span/2, all, out) },
		"bloom":             func() { selectInBloom(hashes, bitmap[:2048], out) },
		"bitmap":            func() { SelectInBitmap(values, 0, span, bitmap, out) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(rows)
			for b.Loop() {
				run()
			}
		})
	}
}
