package export

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
)

// columnOf has a value for each number, which is NULL for math.MinInt64.
func columnOf(kind arrow.DataType, numbers []int64) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, kind)
	for _, n := range numbers {
		if n == math.MinInt64 {
			builder.AppendNull()
			continue
		}
		switch b := builder.(type) {
		case *array.BooleanBuilder:
			b.Append(n%3 == 0)
		case *array.Int16Builder:
			b.Append(int16(n))
		case *array.Int64Builder:
			b.Append(n << 20)
		case *array.Date32Builder:
			b.Append(arrow.Date32(n))
		case *array.Float32Builder:
			b.Append(float32(n) / 4)
		case *array.Float64Builder:
			b.Append(float64(n) / 3)
		case *array.Decimal128Builder:
			b.Append(decimal128.FromI64(n))
		case *array.StringBuilder:
			b.Append(strings.Repeat(fmt.Sprint(n), int(n&3)))
		}
	}
	return builder.NewArray()
}

func TestArrowReadsParquetBack(t *testing.T) {
	kinds := []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int64,
		arrow.FixedWidthTypes.Date32, arrow.PrimitiveTypes.Float32,
		arrow.PrimitiveTypes.Float64, &arrow.Decimal128Type{Precision: 12, Scale: 2},
		&arrow.Decimal128Type{Precision: 38, Scale: 2}, arrow.BinaryTypes.String,
	}
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		kind, rows := kinds[int(seed)%len(kinds)], []int{1, 9, 1000, pageRows + 7, 2*rowGroupRows + 1}[random.IntN(5)]
		numbers, distinct, nulls := make([]int64, rows), []int64{1, 3, 300, 1 << 30}[random.IntN(4)],
			[]float64{0, 0, 0.3, 1}[random.IntN(4)]
		for i := range numbers {
			if numbers[i] = random.Int64N(distinct) - distinct/2; random.Float64() < nulls ||
				seed%7 == 0 && i < pageRows {
				numbers[i] = math.MinInt64
			}
		}
		want := columnOf(kind, numbers)
		written := exported(t, streamOf("v", want, 1+random.IntN(5000)), Parquet, Options{Workers: random.IntN(5)})
		table, err := pqarrow.ReadTable(context.Background(), strings.NewReader(written), nil,
			pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, err := array.Concatenate(table.Column(0).Data().Chunks(), memory.DefaultAllocator); err != nil ||
			!array.Equal(got, want) {
			t.Fatalf("seed %d: %d rows of %s came back otherwise (%v)", seed, rows, kind, err)
		}
	}
}

func TestParquetDoesNotDependOnWorkers(t *testing.T) {
	const rows = 6000
	var fields []arrow.Field
	var columns []arrow.Array
	for _, distinct := range []int{1, 100, 3000, rows} {
		values := make([]string, rows)
		for row := range values {
			values[row] = "the value " + strconv.Itoa(row*distinct/rows)
		}
		fields = append(fields, arrow.Field{Name: "v", Type: arrow.BinaryTypes.String})
		columns = append(columns, texts(values...))
	}
	whole := array.NewRecord(arrow.NewSchema(fields, nil), columns, rows)
	write := func(workers int) string {
		batches := &stream{schema: whole.Schema(), end: io.EOF}
		for at := int64(0); at < rows; at += 1000 {
			batches.batches = append(batches.batches, whole.NewSlice(at, at+1000))
		}
		return exported(t, batches, Parquet, Options{Workers: workers})
	}
	written := write(4)
	// Arrow lists a chunk's encodings in the footer in any order.
	pages := len(written) - 8 - int(binary.LittleEndian.Uint32([]byte(written[len(written)-8:])))
	if !strings.HasPrefix(write(1), written[:pages]) {
		t.Error("four workers wrote other pages than one")
	}
}

func TestParquetBounds(t *testing.T) {
	doubles := func(values ...float64) arrow.Array {
		builder := array.NewFloat64Builder(memory.DefaultAllocator)
		builder.AppendValues(values, nil)
		return builder.NewArray()
	}
	numbers := []int64{3, math.MinInt64, -2, 1}
	for want, column := range map[string]arrow.Array{
		"1 NULL, -2 to 3":       columnOf(arrow.PrimitiveTypes.Int16, numbers),
		"1 NULL, -0.5 to 0.75":  columnOf(arrow.PrimitiveTypes.Float32, numbers),
		"1 NULL, false to true": columnOf(arrow.FixedWidthTypes.Boolean, numbers),
		"1 NULL, fffffffffffffffffffffffffffffffe to 00000000000000000000000000000003": columnOf(&arrow.Decimal128Type{Precision: 38}, numbers),
		"0 NULL, -0 to 0":    doubles(0),
		"0 NULL, 7a to c3a9": texts("é", "z"),
		"0 NULL":             doubles(1, math.NaN()),
		"2 NULL":             columnOf(arrow.BinaryTypes.String, []int64{math.MinInt64, math.MinInt64}),
	} {
		reader, err := file.NewParquetReader(strings.NewReader(exported(t, streamOf("v", column, 2), Parquet,
			Options{})))
		if err != nil {
			t.Fatal(err)
		}
		chunk, _ := reader.MetaData().RowGroup(0).ColumnChunk(0)
		statistics, err := chunk.Statistics()
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(statistics.NullCount(), " NULL")
		if statistics.HasMinMax() {
			low, high := metadata.GetStatValue(chunk.Type(), statistics.EncodeMin()),
				metadata.GetStatValue(chunk.Type(), statistics.EncodeMax())
			if _, isBytes := low.([]byte); isBytes {
				got += fmt.Sprintf(", %x to %x", low, high)
			} else {
				got += fmt.Sprintf(", %v to %v", low, high)
			}
		}
		if got != want {
			t.Errorf("the statistics are %q, not %q", got, want)
		}
	}
}

func BenchmarkParquet(b *testing.B) {
	numbers := make([]int64, rowGroupRows)
	for i := range numbers {
		numbers[i] = rand.Int64N(1000)
	}
	for _, kind := range []arrow.DataType{arrow.PrimitiveTypes.Int64, arrow.BinaryTypes.String} {
		column := columnOf(kind, numbers)
		b.Run(kind.Name(), func(b *testing.B) {
			b.SetBytes(rowGroupRows)
			for b.Loop() {
				if _, err := Result(io.Discard, streamOf("v", column, 4096), Parquet, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
