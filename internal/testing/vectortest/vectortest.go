// Package vectortest draws random batches for property tests.
package vectortest

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Separator stands between the values of a line.
const Separator = " | "

// Schema draws up to four types, of any layouts.
func Schema() *rapid.Generator[[]types.Type] {
	all := []types.Type{types.BigInt, types.Double, types.Decimal(38, 2), types.Boolean, types.Text, types.Interval}
	return rapid.SliceOfN(rapid.SampledFrom(all), 1, 4)
}

// Batch draws a batch whose values often repeat, with NULLs, extremes, and dictionaries.
func Batch(schema []types.Type, mostRows int) *rapid.Generator[*vector.Batch] {
	return rapid.Custom(func(t *rapid.T) *vector.Batch {
		b := &vector.Batch{Rows: rapid.IntRange(1, mostRows).Draw(t, "rows")}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for _, typ := range schema {
			b.Columns = append(b.Columns, column(random, typ, b.Rows))
		}
		return b
	})
}

func column(random *rand.Rand, t types.Type, n int) *vector.Vector {
	v, spread, nulls, extremes := vector.New(t, n), int64(1)<<random.IntN(12), random.IntN(2) == 0, random.IntN(3) == 0
	for i := range n {
		drawn := value(t, random.Int64N(spread)-spread/4)
		if extremes && random.IntN(8) == 0 {
			drawn = extreme(t, random.IntN(4))
		}
		drawn.Null = nulls && random.IntN(5) == 0
		v.Set(i, drawn)
	}
	if t == types.Text && random.IntN(2) == 0 {
		v.Dict, v.Codes = vector.NewDictionary(v.Str), make([]uint32, n)
		for i := range v.Codes {
			v.Codes[i] = uint32(i)
		}
	}
	return v
}

func value(t types.Type, n int64) types.Value {
	v := types.Value{Type: t}
	switch t.Layout() {
	case types.LayoutInt64:
		v.I64 = n
	case types.LayoutFloat64:
		v.F64 = float64(n) / 4
	case types.LayoutBool:
		v.Bool = n%2 == 0
	case types.LayoutString:
		v.Str = strings.Repeat("a shared start ", int(n&3)) + strconv.FormatInt(n, 36)
	case types.LayoutInt128:
		if v.I128 = types.Widen(n); t == types.Interval {
			v.I128 = types.PackInterval(0, int32(n), n)
		}
	}
	return v
}

func extreme(t types.Type, which int) types.Value {
	v := value(t, 0)
	switch {
	case t.Layout() == types.LayoutInt64:
		v.I64 = [...]int64{math.MinInt64, math.MaxInt64, 1 << 32, -1 << 40}[which]
	case t.Layout() == types.LayoutFloat64:
		v.F64 = [...]float64{math.Inf(-1), math.Inf(1), math.NaN(), math.SmallestNonzeroFloat64}[which]
	case t.Layout() == types.LayoutString:
		v.Str = [...]string{"", "\x00", "0\x00\x01", "\xff\xff"}[which]
	case t.Kind == types.KindDecimal:
		v.I128 = types.Int128{Lo: math.MaxUint64, Hi: int64(which-2) << 30}
	}
	return v
}

// Rows copies the values of a batch.
func Rows(b *vector.Batch) [][]types.Value {
	rows := make([][]types.Value, b.Rows)
	for i := range rows {
		for _, column := range b.Columns {
			rows[i] = append(rows[i], column.Value(i))
		}
	}
	return rows
}

// Line shows a row.
func Line(row []types.Value) string {
	cells := make([]string, len(row))
	for i, value := range row {
		if cells[i] = "NULL"; !value.Null {
			cells[i] = strconv.Quote(value.String())
		}
	}
	return strings.Join(cells, Separator)
}

// Lines shows each row of a batch.
func Lines(b *vector.Batch) []string {
	var lines []string
	for _, row := range Rows(b) {
		lines = append(lines, Line(row))
	}
	return lines
}
