package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	arrowfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// kind is a sort of column, whose values are made from numbers.
type kind struct {
	physical  arrowparquet.Type
	logical   schema.LogicalType
	length    int
	encodings []arrowparquet.Encoding
	value     func(n int64) types.Value
}

var (
	plainOnly        = []arrowparquet.Encoding{arrowparquet.Encodings.Plain}
	integerEncodings = append(plainOnly, arrowparquet.Encodings.DeltaBinaryPacked)
	textEncodings    = append(plainOnly, arrowparquet.Encodings.DeltaLengthByteArray,
		arrowparquet.Encodings.DeltaByteArray)
)

var kinds = []kind{
	{arrowparquet.Types.Boolean, schema.NoLogicalType{}, 0, append(plainOnly, arrowparquet.Encodings.RLE),
		func(n int64) types.Value { return types.BoolValue(n%3 == 0) }},
	{arrowparquet.Types.Int32, schema.NoLogicalType{}, 0, integerEncodings,
		func(n int64) types.Value { return types.Value{Type: types.Integer, I64: n} }},
	{arrowparquet.Types.Int32, schema.DateLogicalType{}, 0, integerEncodings,
		func(n int64) types.Value { return types.Value{Type: types.Date, I64: n} }},
	{arrowparquet.Types.Int64, schema.NoLogicalType{}, 0, integerEncodings, types.IntValue},
	{arrowparquet.Types.Int64, schema.NewDecimalLogicalType(18, 2), 0, integerEncodings,
		func(n int64) types.Value { return types.Value{Type: types.Decimal(18, 2), I64: n * 1_000_003} }},
	{arrowparquet.Types.Float, schema.NoLogicalType{}, 0, plainOnly,
		func(n int64) types.Value { return types.Value{Type: types.Real, F64: float64(n) / 4} }},
	{arrowparquet.Types.Double, schema.NoLogicalType{}, 0, plainOnly, func(n int64) types.Value {
		if n%97 == 5 {
			return types.DoubleValue(math.NaN())
		}
		return types.DoubleValue(float64(n) / 7)
	}},
	{arrowparquet.Types.ByteArray, schema.StringLogicalType{}, 0, textEncodings, func(n int64) types.Value {
		return types.TextValue(strings.Repeat(fmt.Sprint(n, "é"), int(n&7)))
	}},
	{arrowparquet.Types.FixedLenByteArray, schema.NewDecimalLogicalType(38, 4), 16, plainOnly,
		func(n int64) types.Value {
			return types.Value{Type: types.Decimal(38, 4), I128: types.Mul64(n, 1<<62+1)}
		}},
	{arrowparquet.Types.FixedLenByteArray, schema.NewDecimalLogicalType(10, 0), 5, plainOnly,
		func(n int64) types.Value { return types.Value{Type: types.Decimal(10, 0), I64: n} }},
}

func writeAs[T any](w interface {
	WriteBatch([]T, []int16, []int16) (int64, error)
}, values []types.Value, convert func(types.Value) T) {
	var present []T
	var levels []int16
	for _, v := range values {
		if levels = append(levels, int16(types.BoolToInt(!v.Null))); !v.Null {
			present = append(present, convert(v))
		}
	}
	must(w.WriteBatch(present, levels, nil))
}

func writeChunk(writer arrowfile.ColumnChunkWriter, values []types.Value) {
	switch w := writer.(type) {
	case *arrowfile.BooleanColumnChunkWriter:
		writeAs(w, values, func(v types.Value) bool { return v.Bool })
	case *arrowfile.Int32ColumnChunkWriter:
		writeAs(w, values, func(v types.Value) int32 { return int32(v.I64) })
	case *arrowfile.Int64ColumnChunkWriter:
		writeAs(w, values, func(v types.Value) int64 { return v.I64 })
	case *arrowfile.Int96ColumnChunkWriter:
		writeAs(w, values, func(v types.Value) arrowparquet.Int96 { return arrowparquet.Int96([]byte(v.Str)) })
	case *arrowfile.Float32ColumnChunkWriter:
		writeAs(w, values, func(v types.Value) float32 { return float32(v.F64) })
	case *arrowfile.Float64ColumnChunkWriter:
		writeAs(w, values, func(v types.Value) float64 { return v.F64 })
	case *arrowfile.ByteArrayColumnChunkWriter:
		writeAs(w, values, func(v types.Value) arrowparquet.ByteArray { return []byte(v.Str) })
	case *arrowfile.FixedLenByteArrayColumnChunkWriter:
		writeAs(w, values, func(v types.Value) arrowparquet.FixedLenByteArray {
			if v.Type.Kind != types.KindDecimal {
				return []byte(v.Str)
			}
			wide := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.Unscaled().Hi)),
				v.Unscaled().Lo)
			return wide[16-w.Descr().TypeLength():]
		})
	}
	check(writer.Close())
}

// encodeColumns has Arrow's column writers write a file.
func encodeColumns(
	nodes schema.FieldList, columns [][]types.Value, groupRows int, options ...arrowparquet.WriterProperty,
) []byte {
	var out bytes.Buffer
	root := must(schema.NewGroupNode("schema", arrowparquet.Repetitions.Required, nodes, -1))
	writer := arrowfile.NewParquetWriter(&out, root,
		arrowfile.WithWriterProps(arrowparquet.NewWriterProperties(options...)))
	for first := 0; first < len(columns[0]); first += groupRows {
		group := writer.AppendRowGroup()
		for _, values := range columns {
			writeChunk(must(group.NextColumn()), values[first:min(first+groupRows, len(values))])
		}
		check(group.Close())
	}
	check(writer.Close())
	return out.Bytes()
}

func (k kind) node(name string, optional bool) schema.Node {
	repetition := arrowparquet.Repetitions.Required
	if optional {
		repetition = arrowparquet.Repetitions.Optional
	}
	return must(schema.NewPrimitiveNodeLogical(name, repetition, k.logical, k.physical, k.length, -1))
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomFile makes a file with a random choice of types, encodings, sizes and spreads of values.
func randomFile(random *rand.Rand, rows int) (content []byte, columns [][]types.Value) {
	options := []arrowparquet.WriterProperty{
		arrowparquet.WithCompression(oneOf(random, compress.Codecs.Uncompressed, compress.Codecs.Snappy,
			compress.Codecs.Snappy)),
		arrowparquet.WithDataPageVersion(oneOf(random, arrowparquet.DataPageV1, arrowparquet.DataPageV2)),
		arrowparquet.WithDataPageSize(oneOf[int64](random, 100, 3000, 1<<20)),
		arrowparquet.WithBatchSize(oneOf[int64](random, 37, 1000)),
		arrowparquet.WithDictionaryPageSizeLimit(oneOf[int64](random, 500, 1<<20)),
		arrowparquet.WithStats(random.IntN(5) > 0),
	}
	var nodes schema.FieldList
	for i := range 1 + random.IntN(4) {
		k, name := oneOf(random, kinds...), fmt.Sprint("c", i)
		nullShare, distinct := oneOf(random, 0, 0, 1, 50, 100), oneOf[int64](random, 1, 4, 200, 100_000)
		sorted := random.IntN(3) == 0
		values := make([]types.Value, rows)
		for row := range values {
			n := random.Int64N(distinct)
			if sorted {
				n = int64(row) * distinct / int64(rows)
			}
			if values[row] = k.value(n - distinct/4); random.IntN(100) < nullShare {
				values[row] = types.NullOf(values[row].Type)
			}
		}
		columns, nodes = append(columns, values), append(nodes, k.node(name, nullShare > 0 || random.IntN(2) == 0))
		encoding := oneOf(random, k.encodings...)
		if encoding == arrowparquet.Encodings.DeltaByteArray || encoding == arrowparquet.Encodings.RLE {
			// In these Arrow's writer carries state from one page to the next, and so writes invalid pages.
			options = append(options, arrowparquet.WithDataPageSize(1<<20))
		}
		options = append(options, arrowparquet.WithEncodingFor(name, encoding),
			arrowparquet.WithDictionaryFor(name, random.IntN(2) == 0))
	}
	return encodeColumns(nodes, columns, oneOf(random, rows, rows/2+50, rows/9+50), options...), columns
}

func randomCondition(random *rand.Rand, request catalog.ScanRequest, columns [][]types.Value, depth int) *expr.Expr {
	i := random.IntN(len(columns))
	ref, value := expr.Ref(request.Columns[i]), func() types.Value { return oneOf(random, columns[i]...) }
	another := func() *expr.Expr { return randomCondition(random, request, columns, depth+1) }
	switch choice := random.IntN(12); {
	case choice == 0 && depth < 3:
		return expr.And(another(), another())
	case choice <= 2 && depth < 3:
		return expr.Or(another(), another())
	case choice <= 4 && depth < 3:
		return expr.Test(expr.OpNot, another())
	case choice == 5:
		return expr.Test(expr.OpIsNull, ref)
	case choice == 6:
		return &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{ref},
			List: []types.Value{value(), value(), value()}}
	case choice == 7 && ref.Type.IsNumeric():
		return expr.Test(expr.OpLt, expr.Cast(expr.Const(value()), types.Double), expr.Cast(ref, types.Double))
	}
	return expr.Test(oneOf(random, expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe), ref,
		expr.Const(value()))
}

// passing is the oracle: the rows of the columns, as text, for which a condition holds.
func passing(request catalog.ScanRequest, columns [][]types.Value, condition *expr.Expr) (rows []string) {
	predicate := must(expr.NewPredicate(nil, condition, request.Columns))
	for first := 0; first < len(columns[0]); first += vector.BatchRows {
		b := &vector.Batch{Rows: min(vector.BatchRows, len(columns[0])-first)}
		for i, values := range columns {
			b.Columns = append(b.Columns, vector.FromValues(request.Columns[i].Type, values[first:first+b.Rows]...))
		}
		for _, row := range must(predicate.Select(b)) {
			rows = append(rows, rowText(b.Columns[:request.Output], int(row)))
		}
	}
	return rows
}

func TestRandomFilesGiveTheRowsThatWereWritten(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			content, columns := randomFile(random, 1+random.IntN(oneOf(random, 40, 2000, 12_000)))
			table := tableOf(t, content)
			for filters := range 4 {
				request := requestFor(table)
				for range filters {
					request.Filters = append(request.Filters, randomCondition(random, request, columns, 0))
					request.Output = random.IntN(len(columns) + 1)
				}
				got, _, err := readRows(t, table, request, oneOf(random, 3, 100, vector.BatchRows))
				if err != nil {
					t.Fatal(err)
				}
				t.Log(expr.And(request.Filters...))
				expectLines(t, got, passing(request, columns, expr.And(request.Filters...)))
			}
		})
	}
}

// keySet is an exact filter of the keys, which ascend.
func keySet(keys ...int64) *kernel.RuntimeFilter {
	f := &kernel.RuntimeFilter{Keys: int64(len(keys)), Ranged: true, Min: keys[0], Max: keys[len(keys)-1]}
	f.Bitmap = make([]uint64, (f.Max-f.Min+1)/64+1)
	for _, key := range keys {
		f.Bitmap[(key-f.Min)>>6] |= 1 << ((key - f.Min) & 63)
	}
	return f
}
