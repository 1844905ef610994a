package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// scalars are the leaves of random schemas. A value is made from a small number, so that values repeat.
var scalars = []struct {
	arrow arrow.DataType
	typ   types.Type
	value func(n int64) types.Value
}{
	{int64Type, types.BigInt, func(n int64) types.Value { return types.Value{I64: n * n * n * 1001} }},
	{textType, types.Text, func(n int64) types.Value {
		return types.Value{Str: strings.Repeat(fmt.Sprint(n, "é"), int(n&3))}
	}},
	{int32Type, types.Integer, func(n int64) types.Value { return types.Value{I64: n} }},
	{arrow.FixedWidthTypes.Boolean, types.Boolean, func(n int64) types.Value { return types.Value{Bool: n%2 == 0} }},
	{arrow.PrimitiveTypes.Float64, types.Double, func(n int64) types.Value { return types.Value{F64: float64(n) / 7} }},
	{arrow.BinaryTypes.Binary, types.Blob,
		func(n int64) types.Value { return types.Value{Str: string([]byte{0, byte(n), 0})} }},
	{&arrow.Decimal128Type{Precision: 30, Scale: 2}, types.Decimal(30, 2),
		func(n int64) types.Value { return types.Value{I128: types.Mul64(n, 1<<62+1)} }},
}

// sketch is a random nested type, and how to draw its values.
type sketch struct {
	arrow.Field
	typ       types.Type
	children  []*sketch
	scalar    int
	nullShare int
	longest   int
}

func randomSketch(random *rand.Rand, name string, depth int) *sketch {
	s := &sketch{nullShare: oneOf(random, 0, 0, 5, 40), longest: oneOf(random, 1, 2, 4, 9)}
	s.Name, s.Nullable = name, s.nullShare > 0 || random.IntN(2) == 0
	switch choice := random.IntN(4 + 2*depth); {
	case choice <= 1 && depth < 4:
		s.children = []*sketch{randomSketch(random, "element", depth+1)}
		s.Type, s.typ = arrow.ListOfField(s.children[0].Field), types.List(s.children[0].typ)
	case choice == 2 && depth < 4:
		var fields []arrow.Field
		var ours []types.Field
		for i := range 1 + random.IntN(3) {
			child := randomSketch(random, fmt.Sprint("f", i), depth+1)
			s.children, fields = append(s.children, child), append(fields, child.Field)
			ours = append(ours, types.Field{Name: child.Name, Type: child.typ})
		}
		s.Type, s.typ = arrow.StructOf(fields...), types.Struct(ours...)
	case choice == 3 && depth < 4:
		key, value := &sketch{scalar: random.IntN(3)}, randomSketch(random, "value", depth+1)
		key.typ, value.Nullable = scalars[key.scalar].typ, true
		s.children = []*sketch{key, value}
		s.Type, s.typ = arrow.MapOf(scalars[key.scalar].arrow, value.Type), types.Map(key.typ, value.typ)
	default:
		s.scalar = random.IntN(len(scalars))
		s.Type, s.typ = scalars[s.scalar].arrow, scalars[s.scalar].typ
	}
	return s
}

// draw makes a value whose scalars lie near a number.
func (s *sketch) draw(random *rand.Rand, near int64) types.Value {
	if random.IntN(100) < s.nullShare {
		return types.NullOf(s.typ)
	}
	var items []types.Value
	switch s.typ.Kind {
	case types.KindList:
		for range random.IntN(s.longest + 1) {
			items = append(items, s.children[0].draw(random, near))
		}
	case types.KindMap:
		for range random.IntN(s.longest + 1) {
			key, value := s.children[0].draw(random, 0), s.children[1].draw(random, near)
			items = append(items, types.NestedValue(s.typ.Element(), key, value))
		}
	case types.KindStruct:
		for _, child := range s.children {
			items = append(items, child.draw(random, near))
		}
	default:
		v := scalars[s.scalar].value(near + random.Int64N(7) - 3)
		v.Type = s.typ
		return v
	}
	return types.NestedValue(s.typ, items...)
}

func build(to array.Builder, v types.Value) {
	if v.Null {
		to.AppendNull()
		return
	}
	switch b := to.(type) {
	case *array.MapBuilder:
		b.Append(true)
		for _, entry := range v.Items() {
			build(b.KeyBuilder(), entry.Items()[0])
			build(b.ItemBuilder(), entry.Items()[1])
		}
	case *array.ListBuilder:
		b.Append(true)
		for _, element := range v.Items() {
			build(b.ValueBuilder(), element)
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, field := range v.Items() {
			build(b.FieldBuilder(i), field)
		}
	case *array.BinaryBuilder:
		b.AppendString(v.Str)
	case *array.Decimal128Builder:
		b.Append(decimal128.New(v.I128.Hi, v.I128.Lo))
	case *array.StringBuilder:
		b.Append(v.Str)
	default:
		check(b.AppendValueFromString(v.String()))
	}
}

// randomNestedFile has Arrow write random columns, with random sizes of pages and row groups.
func randomNestedFile(random *rand.Rand, rows int) (content []byte, sketches []*sketch, columns [][]types.Value) {
	var fields []arrow.Field
	for i := range 1 + random.IntN(2) {
		sketches = append(sketches, randomSketch(random, fmt.Sprint("c", i), 0))
		fields, columns = append(fields, sketches[i].Field), append(columns, nil)
	}
	schema := arrow.NewSchema(fields, nil)
	version, batch := arrowparquet.DataPageV1, oneOf[int64](random, 7, 1000)
	if random.IntN(3) == 0 { // Here Arrow's writer never ends if a row has more values than a batch.
		version, batch = arrowparquet.DataPageV2, 10_000
	}
	properties := arrowparquet.NewWriterProperties(
		arrowparquet.WithCompression(oneOf(random, compress.Codecs.Uncompressed, compress.Codecs.Snappy)),
		arrowparquet.WithDataPageVersion(version),
		arrowparquet.WithDataPageSize(oneOf[int64](random, 30, 1000, 1<<20)),
		arrowparquet.WithBatchSize(batch),
		arrowparquet.WithDictionaryDefault(random.IntN(3) > 0),
		arrowparquet.WithDictionaryPageSizeLimit(oneOf[int64](random, 100, 1<<20)))
	var out bytes.Buffer
	writer := must(pqarrow.NewFileWriter(schema, &out, properties, pqarrow.DefaultWriterProps()))
	for first, groupRows := 0, oneOf(random, rows, rows/5+1); first < rows; first += groupRows {
		builder := array.NewRecordBuilder(arrowmemory.DefaultAllocator, schema)
		for row := first; row < min(first+groupRows, rows); row++ {
			for i, s := range sketches {
				columns[i] = append(columns[i], s.draw(random, int64(40*row/rows)))
				build(builder.Field(i), columns[i][row])
			}
		}
		check(writer.Write(builder.NewRecord()))
	}
	check(writer.Close())
	return out.Bytes(), sketches, columns
}

func randomPath(random *rand.Rand, t types.Type) catalog.Path {
	if !t.IsNested() || random.IntN(8) == 0 {
		return nil
	}
	var step catalog.Step
	switch choice := random.IntN(8); {
	case choice == 0:
		step.Kind = catalog.StepPresent
	case t.Kind == types.KindStruct:
		step = catalog.FieldStep(oneOf(random, t.Fields()...).Name)
	case choice == 1:
		step.Kind = catalog.StepLength
	case choice <= 4:
		return append(catalog.Path{{Kind: catalog.StepEach}}, randomPath(random, t.Element())...)
	case t.Kind == types.KindMap:
		step.Kind = catalog.StepKey
		for _, scalar := range scalars {
			if scalar.typ == t.Key() {
				step.Argument = scalar.value(random.Int64N(5))
			}
		}
		step.Argument.Type = t.Key()
	default:
		step.Kind, step.Argument = catalog.StepIndex, types.IntValue(oneOf[int64](random, 1, 1, 2, -1, -3, 0, -1<<63))
	}
	return append(catalog.Path{step}, randomPath(random, catalog.Path{step}.Type(t))...)
}

// follow is the oracle for paths.
func follow(v types.Value, path catalog.Path) types.Value {
	if len(path) == 0 {
		return v
	}
	result, items := types.NullOf(path.Type(v.Type)), v.Items()
	switch step, rest := path[0], path[1:]; {
	case v.Null:
	case step.Kind == catalog.StepPresent:
		return types.BoolValue(true)
	case step.Kind == catalog.StepLength:
		return types.IntValue(int64(len(items)))
	case step.Kind == catalog.StepField:
		return follow(items[v.Type.FieldIndex(step.Argument.Str)], rest)
	case step.Kind == catalog.StepEach:
		for i := range items {
			items[i] = follow(items[i], rest)
		}
		return types.NestedValue(result.Type, items...)
	default:
		for i, item := range items {
			if step.Kind == catalog.StepKey && item.Items()[0] == step.Argument {
				return follow(item.Items()[1], rest)
			}
			place := int(step.Argument.I64)
			if step.Kind == catalog.StepIndex && (place == i+1 || place == i-len(items)) {
				return follow(item, rest)
			}
		}
	}
	return result
}

// addPart makes a request also read a part of one of its columns.
func addPart(table catalog.Table, request *catalog.ScanRequest, of int, path catalog.Path) expr.Column {
	whole := request.Columns[of]
	id := expr.ColumnID(len(request.Columns) + 100)
	part := expr.Column{ID: id, Name: path.Name(whole.Name), Type: path.Type(whole.Type)}
	request.Columns = append(request.Columns, part)
	request.Fields = append(request.Fields, table.(catalog.Nested).Part(request.Fields[of], path))
	request.Output = len(request.Columns)
	return part
}

func TestRandomNestedFilesGiveTheValuesAndPartsThatWereWritten(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 2))
			content, sketches, columns := randomNestedFile(random, 1+random.IntN(oneOf(random, 10, 100, 100, 1500)))
			table := tableOf(t, content)
			request := requestFor(table)
			for i, s := range sketches {
				if got := request.Columns[i].Type; got != s.typ {
					t.Fatalf("a column of %s came as %s", s.typ, got)
				}
			}
			for range 4 { // A part may be one of an earlier part.
				of := random.IntN(len(columns))
				path := randomPath(random, request.Columns[of].Type)
				t.Log(addPart(table, &request, of, path))
				columns = append(columns, slices.Clone(columns[of]))
				for row, v := range columns[of] {
					columns[len(columns)-1][row] = follow(v, path)
				}
			}
			for filters := range 4 {
				// Without the wholes, some leaves are read only for their levels.
				request, from := request, oneOf(random, 0, len(sketches), len(columns)-1)
				request.Columns, request.Fields = request.Columns[from:], request.Fields[from:]
				request.Output -= from
				for range filters {
					request.Filters = append(request.Filters, randomCondition(random, request, columns[from:], 0))
				}
				t.Log(expr.And(request.Filters...))
				got, _, err := readRows(t, table, request, oneOf(random, 3, 100, vector.BatchRows))
				if err != nil {
					t.Fatal(err)
				}
				expectLines(t, got, passing(request, columns[from:], expr.And(request.Filters...)))
			}
		})
	}
}
