package lake_test

// The tables here are built from the specifications. They have what the writers in engine/testdata/lake cannot make.

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"
	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/store"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var (
	int32Type = arrow.PrimitiveTypes.Int32
	int64Type = arrow.PrimitiveTypes.Int64
	textType  = arrow.BinaryTypes.String
)

// field makes a field of a file. A name such as a#3 has a field id.
func field(name string, t arrow.DataType) arrow.Field {
	name, id, hasID := strings.Cut(name, "#")
	f := arrow.Field{Name: name, Type: t, Nullable: true}
	if hasID {
		f.Metadata = arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{id})
	}
	return f
}

// encode has Arrow write the rows of a JSON array of objects, in row groups of 1,000.
func encode(rows string, fields ...arrow.Field) string {
	record, _, err := array.RecordFromJSON(arrowmemory.DefaultAllocator, arrow.NewSchema(fields, nil),
		strings.NewReader(rows), array.WithUseNumber())
	check(err)
	var out bytes.Buffer
	properties := arrowparquet.NewWriterProperties(arrowparquet.WithMaxRowGroupLength(1000))
	writer := must(pqarrow.NewFileWriter(record.Schema(), &out, properties, pqarrow.DefaultWriterProps()))
	check(writer.Write(record))
	check(writer.Close())
	return withStructIDs(out.String(), fields)
}

// withStructIDs adds the field ids of structs, which Arrow leaves out, to their elements in a file's footer.
func withStructIDs(file string, fields []arrow.Field) string {
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32([]byte(file[end:])))
	footer := file[start:end]
	for _, f := range fields {
		if children, isStruct := f.Type.(*arrow.StructType); isStruct && f.HasMetadata() {
			element := f.Name + string([]byte{0x15, byte(2 * children.NumFields())})
			id := string([]byte{0x45, byte(2 * must(strconv.Atoi(f.Metadata.Values()[0])))})
			footer = strings.Replace(footer, element+"\x00", element+id+"\x00", 1)
		}
	}
	return file[:start] + footer + string(binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))) + "PAR1"
}

// numbers is a file with the column n, of the id 1.
func numbers(values ...int) string {
	rows := make([]string, len(values))
	for i, n := range values {
		rows[i] = fmt.Sprintf(`{"n": %d}`, n)
	}
	return encode("["+strings.Join(rows, ",")+"]", field("n#1", int64Type))
}

func upTo(n int) (values []int) {
	for i := range n {
		values = append(values, i)
	}
	return values
}

func toJSON(value any) string { return string(must(json.Marshal(value))) }

// files has contents by path.
type files map[string]string

func (f files) writeTo(folder string) string {
	for name, content := range f {
		check(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		check(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

// scanAll reads a set with three readers, and gives its rows in order as text.
func scanAll(t *testing.T, set *fileset.Set, limit int64, adjust func(*lake.Request)) (
	rows []string, _ catalog.ScanSummary, _ error,
) {
	t.Helper()
	table, err := parquet.Open(t.Context(), store.Local, "t", set, nil)
	if err != nil {
		return nil, catalog.ScanSummary{}, err
	}
	request := lake.RequestAll(table)
	if request.Workers = 3; adjust != nil {
		adjust(request)
	}
	scan, err := table.Scan(t.Context(), request.ScanRequest)
	if err != nil {
		return nil, catalog.ScanSummary{}, err
	}
	budget := memory.NewBudget(limit)
	defer budget.Close()
	budget.Poison()
	ofTasks := make([][]string, len(scan.Tasks()))
	var next atomic.Int64
	var readers errgroup.Group
	for range request.Workers {
		readers.Go(func() error {
			reader, err := scan.NewReader(budget.NewAccount(), 100)
			if err != nil {
				return err
			}
			defer reader.Close()
			for task := next.Add(1) - 1; task < int64(len(ofTasks)) && err == nil; task = next.Add(1) - 1 {
				err = reader.Read(t.Context(), int(task), func(b *vector.Batch) error {
					ofTasks[task] = appendRows(ofTasks[task], b)
					return nil
				})
			}
			return err
		})
	}
	if err = readers.Wait(); budget.Used() != 0 {
		t.Errorf("closed readers hold %d bytes", budget.Used())
	}
	return slices.Concat(ofTasks...), scan.Summary(), err
}

func appendRows(rows []string, b *vector.Batch) []string {
	for row := range b.Rows {
		var values []string
		for _, column := range b.Columns {
			values = append(values, column.Value(row).String())
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows
}

// expect compares a set's rows, joined by spaces, with want. A want that begins "error: " is a part of an error.
func expect(t *testing.T, set *fileset.Set, err error, want string) {
	t.Helper()
	var rows []string
	if err == nil {
		rows, _, err = scanAll(t, set, 64<<20, nil)
	}
	part, wantsError := strings.CutPrefix(want, "error: ")
	switch got := strings.Join(rows, " "); {
	case err != nil && (!wantsError || !strings.Contains(err.Error(), part)):
		t.Errorf("got the error %q, want %s", err, want)
	case err == nil && got != want:
		t.Errorf("got  %.300s\nwant %.300s", got, want)
	}
}

func joined(values []int) string {
	texts := make([]string, len(values))
	for i, n := range values {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, " ")
}

// oneRowFiles are 1.parquet up to 4.parquet, each with its own number.
var oneRowFiles = sync.OnceValue(func() files {
	return files{"1.parquet": numbers(1), "2.parquet": numbers(2), "3.parquet": numbers(3), "4.parquet": numbers(4)}
})
