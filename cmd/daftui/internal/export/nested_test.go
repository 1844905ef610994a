package export

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/internal/types"
)

var leafTypes = []types.Type{
	types.Boolean, types.SmallInt, types.BigInt, types.Double, types.Decimal(30, 2), types.Text, types.Blob,
	types.Date, types.TimestampTZ, types.TimestampNS, types.UUID,
}

func randomType(random *rand.Rand, depth int) types.Type {
	switch choice := random.IntN(7); {
	case depth == 0 || choice == 0:
		return leafTypes[random.IntN(len(leafTypes))]
	case choice <= 2:
		return types.List(randomType(random, depth-1))
	case choice == 3:
		return types.Map(randomType(random, 0), randomType(random, depth-1))
	}
	fields := make([]types.Field, 1+random.IntN(3))
	for i := range fields {
		fields[i] = types.Field{Name: fmt.Sprint(`a "`, i), Type: randomType(random, depth-1)}
	}
	return types.Struct(fields...)
}

// appendRandom appends a value to a builder, and gives it. One in so many is NULL, or none for zero.
func appendRandom(random *rand.Rand, to array.Builder, t types.Type, nulls int) types.Value {
	if nulls > 0 && random.IntN(nulls) == 0 {
		to.AppendNull()
		return types.NullOf(t)
	}
	var items []types.Value
	switch b := to.(type) {
	case *array.MapBuilder:
		b.Append(true)
		for range random.IntN(3) {
			key := appendRandom(random, b.KeyBuilder(), t.Key(), 0)
			items = append(items,
				types.NestedValue(t.Element(), key, appendRandom(random, b.ItemBuilder(), t.Value(), nulls)))
		}
	case *array.ListBuilder:
		b.Append(true)
		for range random.IntN(4) {
			items = append(items, appendRandom(random, b.ValueBuilder(), t.Element(), nulls))
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, field := range t.Fields() {
			items = append(items, appendRandom(random, b.FieldBuilder(i), field.Type, nulls))
		}
	default:
		return appendScalar(to, t, random.Int64N(200)-100)
	}
	return types.NestedValue(t, items...)
}

func appendScalar(to array.Builder, t types.Type, n int64) types.Value {
	v := types.Value{Type: t, I64: n, Bool: n > 0, F64: float64(n) / 3, I128: types.Widen(n)}
	v.Str = fmt.Sprint([]string{"", "\"\\\n\r\x00", "é\u009b"}[(n+100)%3], n)
	switch b := to.(type) {
	case *array.BooleanBuilder:
		b.Append(v.Bool)
	case *array.Int16Builder:
		b.Append(int16(n))
	case *array.Int64Builder:
		b.Append(n)
	case *array.Float64Builder:
		b.Append(v.F64)
	case *array.Decimal128Builder:
		b.Append(decimal128.FromI64(n))
	case *array.StringBuilder:
		b.Append(v.Str)
	case *array.BinaryBuilder:
		b.AppendString(v.Str)
	case *array.Date32Builder:
		b.Append(arrow.Date32(n))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(n))
	case *array.FixedSizeBinaryBuilder:
		id := types.UnpackUUID(v.I128)
		b.Append(id[:])
	}
	return v
}

func expectValues(t *testing.T, what string, chunks []arrow.Array, want []types.Value) {
	t.Helper()
	row := 0
	for _, chunk := range chunks {
		spell := orNull(chunk, "NULL", Spell(chunk))
		for i := range chunk.Len() {
			if got := string(spell(nil, i)); got != want[row].String() {
				t.Fatalf("%s: row %d of %s is %s, want %s", what, row, want[row].Type, got, want[row])
			}
			row++
		}
	}
	if row != len(want) {
		t.Fatalf("%s has %d rows, want %d", what, row, len(want))
	}
}

func TestNestedValuesSurviveOtherReaders(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			kind := randomType(random, 1+random.IntN(4))
			want, nulls := make([]types.Value, 1+random.IntN(200)), []int{0, 3, 10}[random.IntN(3)]
			if seed%25 == 0 {
				want = make([]types.Value, pageRows+100)
			}
			builder := array.NewBuilder(memory.DefaultAllocator, arrowtype.Of(kind))
			for row := range want {
				want[row] = appendRandom(random, builder, kind, nulls)
			}
			column, batchRows := builder.NewArray(), len(want)/(1+random.IntN(3))+1
			written := func(format string) string {
				return exported(t, streamOf("v", column, batchRows), format, Options{})
			}

			table, err := pqarrow.ReadTable(context.Background(), strings.NewReader(written(Parquet)), nil,
				pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
			if err != nil {
				t.Fatalf("%s: %v", kind, err)
			}
			expectValues(t, "Parquet", table.Column(0).Data().Chunks(), want)

			reader, err := ipc.NewReader(strings.NewReader(written(ArrowStream)))
			var chunks []arrow.Array
			for err == nil && reader.Next() {
				reader.Record().Retain()
				chunks = append(chunks, reader.Record().Column(0))
			}
			expectValues(t, "Arrow", chunks, want)

			lines := written(JSONLines)
			for row, line := range strings.Split(strings.TrimSuffix(lines, "\n"), "\n") {
				if cast := `{"v":` + string(want[row].AppendJSON(nil)) + "}"; decoded(t, line) != decoded(t, cast) {
					t.Fatalf("JSON has %s, want %s", line, cast)
				}
			}
			if strings.Contains(lines, "\u009b") {
				t.Error("JSON has a raw control character")
			}
		})
	}
}

func decoded(t *testing.T, text string) string {
	var object any
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return fmt.Sprintf("%#v", object)
}

func TestIntervalsTakeAFormThatHoldsThem(t *testing.T) {
	type interval = arrow.MonthDayNanoInterval
	whole, fine, mixed := interval{Days: 1}, interval{Nanoseconds: -1000}, interval{Months: 1, Nanoseconds: 1000}
	for _, c := range []struct {
		rows        int
		first, last interval
		want        string
	}{
		{2, whole, interval{Months: 1}, ""},
		{2, whole, fine, "written as Arrow's durations"},
		{2, fine, interval{Months: 1}, "written as text"},
		{2, whole, mixed, "written as text"},
		{rowGroupRows + 1, fine, whole, "written as Arrow's durations"},
		{2*rowGroupRows + 1, whole, fine, "written as Arrow's durations"},
	} {
		builder := array.NewMonthDayNanoIntervalBuilder(memory.DefaultAllocator)
		for range c.rows - 1 {
			builder.Append(c.first)
		}
		builder.Append(c.last)
		said, err := Result(io.Discard, streamOf("v", builder.NewArray(), 4096), Parquet, Options{})
		if err != nil || !strings.Contains(said, c.want) || c.want == "" && said != "" {
			t.Errorf("%v and %v gave %q and %v, want %q", c.first, c.last, said, err, c.want)
		}
	}
}

// The bytes are worked out from the specification of the Variant encoding.
func TestVariantEncoding(t *testing.T) {
	var e variantEncoder
	for text, want := range map[string]string{
		`-129`:                     "\x11\x00\x00" + "\x10\x7f\xff",
		`1.50`:                     "\x11\x00\x00" + "\x20\x02\x96\x00\x00\x00",
		`[0.5, null]`:              "\x11\x00\x00" + "\x03\x02\x00\x09\x0a\x1c\x00\x00\x00\x00\x00\x00\xe0\x3f\x00",
		`{"b":true,"\u0061":"\""}`: "\x11\x02\x00\x01\x02ab" + "\x02\x02\x00\x01\x01\x00\x03\x04\x05\"",
	} {
		if got := e.appendValue(e.appendMetadata(nil, text), text); !bytes.Equal(got, []byte(want)) {
			t.Errorf("%s is %x, want %x", text, got, want)
		}
	}
}
