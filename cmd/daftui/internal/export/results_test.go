package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"pgregory.net/rapid"
)

var allFormats = []string{CSV, JSON, JSONLines, Parquet, Arrow, ArrowStream}

// stream gives batches, and then end.
type stream struct {
	schema  *arrow.Schema
	batches []arrow.Record
	end     error
}

func (s *stream) Schema() *arrow.Schema { return s.schema }

func (s *stream) Next() (arrow.Record, error) {
	if len(s.batches) == 0 {
		return nil, s.end
	}
	batch := s.batches[0]
	s.batches = s.batches[1:]
	return batch, nil
}

// streamOf cuts one column into batches of size rows.
func streamOf(name string, column arrow.Array, size int) *stream {
	s := &stream{
		schema: arrow.NewSchema([]arrow.Field{{Name: name, Type: column.DataType(), Nullable: true}}, nil), end: io.EOF,
	}
	whole := array.NewRecord(s.schema, []arrow.Array{column}, int64(column.Len()))
	for at := 0; at < column.Len(); at += size {
		s.batches = append(s.batches, whole.NewSlice(int64(at), int64(min(at+size, column.Len()))))
	}
	return s
}

func texts(values ...string) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(values, nil)
	return builder.NewArray()
}

func exported(t interface{ Fatal(...any) }, rows Rows, format string, options Options) string {
	var out bytes.Buffer
	if _, err := Result(&out, rows, format, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextSurvivesOtherReaders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a ,\"\n\\\x00\x1b\u009b\u2028é漢🙂")))).Draw(t,
			"values")
		size, options := rapid.IntRange(1, 4).Draw(t, "batch"), Options{
			Workers: rapid.IntRange(0, 4).Draw(t, "workers"),
		}

		lines, err := csv.NewReader(strings.NewReader(exported(t, streamOf("v", texts(values...), size), CSV,
			options))).ReadAll()
		if got := slices.Concat(lines...); err != nil || !slices.Equal(got, append([]string{"v"}, values...)) {
			t.Fatalf("CSV gave %q, %v", got, err)
		}
		var objects []struct{ V string }
		text := exported(t, streamOf("v", texts(values...), size), JSON, options)
		if err := json.Unmarshal([]byte(text), &objects); err != nil || len(objects) != len(values) ||
			strings.ContainsAny(text, "\x00\x1b\u009b") {
			t.Fatalf("JSON gave %q, %v", text, err)
		}
		for i, object := range objects {
			if object.V != values[i] {
				t.Fatalf("JSON gave %q in row %d", object.V, i)
			}
		}
	})
}

func TestDoublesAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := math.Float64frombits(rapid.Uint64().Draw(t, "bits"))
		builder := array.NewFloat64Builder(memory.DefaultAllocator)
		builder.Append(value)
		column := builder.NewArray()
		text := strings.Fields(exported(t, streamOf("v", column, 1), CSV, Options{}))[1]
		if got, err := strconv.ParseFloat(text, 64); err != nil || got != value && !math.IsNaN(value) {
			t.Fatalf("%v was written as %s", value, text)
		}
		if text := exported(t, streamOf("v", column, 1), JSON, Options{}); !json.Valid([]byte(text)) {
			t.Fatalf("%v was written as %s", value, text)
		}
	})
}

func TestFormulasAreEscapedAndCounted(t *testing.T) {
	formulas := []string{"=1+1", "  =e", "\t=e", "+SUM(A1)", "-2+LOG10 (3)", "@cmd|' /C calc'!A0", "-1+WENN.ÄÖ(1)"}
	others := []string{"+49 30 1234", "+1 (555) 123-4567", "+1 555 ext. 12 (0)", "-5", "-", "@name", "a=b", "f(x)|y"}
	values := slices.Concat(formulas, others)
	exact := "=h\n" + strings.Join(values, "\n") + "\n"
	if got := exported(t, streamOf("=h", texts(values...), 3), CSV, Options{}); got != exact {
		t.Errorf("got %q", got)
	}
	var out strings.Builder
	note, err := Result(&out, streamOf("=h", texts(values...), 3), CSV, Options{EscapeFormulas: true, Workers: 3})
	want := "'=h\n'" + strings.Join(formulas, "\n'") + "\n" + strings.Join(others, "\n") + "\n"
	if err != nil || out.String() != want || !strings.Contains(note, " 8 cells ") {
		t.Errorf("got %q, with the note %q and the error %v", &out, note, err)
	}
}

func TestAValueThatAFormatCannotHoldIsRefused(t *testing.T) {
	times := array.NewTime64Builder(memory.DefaultAllocator, &arrow.Time64Type{Unit: arrow.Microsecond})
	times.AppendValues([]arrow.Time64{0, 86_400_000_000}, nil)
	decimals := array.NewDecimal128Builder(memory.DefaultAllocator, &arrow.Decimal128Type{Precision: 2})
	decimals.AppendValues([]decimal128.Num{decimal128.FromI64(99), decimal128.FromI64(-100)}, nil)
	hidden := array.NewStringBuilder(memory.DefaultAllocator)
	hidden.AppendValues([]string{"é", "\xff", ""}, []bool{true, false, true})
	text, binary := []string{JSON, JSONLines, Parquet, Arrow, ArrowStream}, []string{Parquet, Arrow, ArrowStream}
	for i, test := range []struct {
		name    string
		column  arrow.Array
		refused []string
	}{
		{"v", texts("a", "b", "c", "caf\xe9"), text},
		{"v", texts("\xc3", "\xa9"), text}, // Valid only when joined.
		{"v\xe9", texts(), text},
		{"v", times.NewArray(), binary},
		{"v", decimals.NewArray(), binary},
		{"v", hidden.NewArray(), nil},
		{"v", texts("é", "", "漢", "é", ""), nil},
	} {
		for _, format := range allFormats {
			_, err := Result(io.Discard, streamOf(test.name, test.column, 2), format, Options{})
			refused := slices.Contains(test.refused, format)
			if refused != (err != nil) || refused && !strings.Contains(err.Error(), `column "v`) {
				t.Errorf("case %d as %s: got %v", i, format, err)
			}
		}
	}
}

// largestWrite notes the most bytes that were written at once.
type largestWrite struct{ bytes, total int }

func (w *largestWrite) Write(data []byte) (int, error) {
	w.bytes, w.total = max(w.bytes, len(data)), w.total+len(data)
	return len(data), nil
}

func TestTextIsEncodedInSmallChunks(t *testing.T) {
	const rows = 20_000
	name := strings.Repeat("n", 1000)
	var out largestWrite
	_, err := Result(&out, streamOf(name, texts(make([]string, rows)...), rows), JSONLines, Options{})
	if err != nil || out.bytes > 2*chunkBytes || out.total != rows*len(`{"`+name+`":""}`+"\n") {
		t.Errorf("wrote %d bytes, %d at once: %v", out.total, out.bytes, err)
	}
}

func TestArrowReadsBack(t *testing.T) {
	file, err := ipc.NewFileReader(strings.NewReader(exported(t, streamOf("v", texts("a", "b", "c"), 2), Arrow,
		Options{})))
	if err != nil {
		t.Fatal(err)
	}
	if last, err := file.Record(1); err != nil || file.NumRecords() != 2 || last.Column(0).ValueStr(0) != "c" {
		t.Errorf("the file gave %v, %v", last, err)
	}
	reader, err := ipc.NewReader(strings.NewReader(exported(t, streamOf("v", texts(), 2), ArrowStream, Options{})))
	if err != nil || reader.Schema().Field(0).Name != "v" || reader.Next() {
		t.Errorf("the empty stream gave %v", err)
	}
}

func TestAQueryThatFailsAtOnceWritesNothing(t *testing.T) {
	for _, format := range allFormats {
		rows := streamOf("v", texts(), 1)
		rows.end = io.ErrUnexpectedEOF
		var out bytes.Buffer
		if _, err := Result(&out, rows, format, Options{}); !errors.Is(err, io.ErrUnexpectedEOF) || out.Len() > 0 {
			t.Errorf("%s: wrote %q, and gave %v", format, &out, err)
		}
	}
}

// fullDisk takes room bytes.
type fullDisk struct{ room int }

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

func TestAFullDiskIsAnErrorWhereverItStrikes(t *testing.T) {
	values := slices.Repeat([]string{"some text"}, 40)
	for _, format := range allFormats {
		size := len(exported(t, streamOf("v", texts(values...), 4), format, Options{}))
		for _, room := range []int{0, size / 2, size - 1} {
			if _, err := Result(&fullDisk{room}, streamOf("v", texts(values...), 4), format,
				Options{Workers: 2}); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("%s with %d of %d bytes: got %v", format, room, size, err)
			}
		}
	}
}

func TestRepeatedNamesAreToldApart(t *testing.T) {
	var fields []arrow.Field
	for _, name := range []string{"a", "A", "a_1", "a"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.Null})
	}
	if got := uniqueNames(arrow.NewSchema(fields, nil)); !reflect.DeepEqual(got, []string{"a", "A_2", "a_1", "a_3"}) {
		t.Errorf("got %q", got)
	}
}
