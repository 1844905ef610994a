package parquet

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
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

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

var (
	int32Type = arrow.PrimitiveTypes.Int32
	int64Type = arrow.PrimitiveTypes.Int64
	textType  = arrow.BinaryTypes.String
)

// encodeRows has Arrow write a file of the rows in a JSON array of objects.
func encodeRows(fields []arrow.Field, rows string, options ...arrowparquet.WriterProperty) []byte {
	record, _, err := array.RecordFromJSON(arrowmemory.DefaultAllocator, arrow.NewSchema(fields, nil),
		strings.NewReader(rows), array.WithUseNumber())
	check(err)
	var out bytes.Buffer
	writer := must(pqarrow.NewFileWriter(record.Schema(), &out, arrowparquet.NewWriterProperties(options...),
		pqarrow.DefaultWriterProps()))
	check(writer.Write(record))
	check(writer.Close())
	return out.Bytes()
}

// folderOf writes files, by their paths, into a new folder.
func folderOf(t testing.TB, files map[string][]byte) string {
	folder := t.TempDir()
	for name, content := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		check(os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	return folder
}

func pathOf(t testing.TB, content []byte) string {
	return filepath.Join(folderOf(t, map[string][]byte{"t.parquet": content}), "t.parquet")
}

func openFile(ctx context.Context, name, path string, warn func(string)) (catalog.Table, error) {
	return Open(ctx, store.Local, name, &fileset.Set{Files: []fileset.File{{Path: path}}}, warn)
}

func isFile(path string) (bool, error) {
	return IsFile(context.Background(), store.Local, store.Info{Path: path})
}

func openFolder(ctx context.Context, name, path string, warn func(string)) (catalog.Table, error) {
	set, err := fileset.Folder(ctx, path, fileset.Format{Named: HasName, Sniff: isFile})
	if err != nil {
		return nil, err
	}
	return Open(ctx, store.Local, name, set, warn)
}

func tableOf(t testing.TB, content []byte) catalog.Table {
	return must(openFile(t.Context(), "t", pathOf(t, content), nil))
}

// requestFor asks for the named columns, or for all.
func requestFor(table catalog.Table, names ...string) catalog.ScanRequest {
	request, fields := catalog.ScanRequest{Workers: 2}, table.Fields()
	if len(names) == 0 {
		for _, f := range fields {
			names = append(names, f.Name)
		}
	}
	for i, name := range names {
		at := slices.IndexFunc(fields, func(f catalog.Field) bool { return f.Name == name })
		request.Columns = append(request.Columns,
			expr.Column{ID: expr.ColumnID(i + 1), Name: name, Type: fields[at].Type})
		request.Fields = append(request.Fields, at)
	}
	request.Output = len(names)
	return request
}

// compared is a comparison of a column with a value written as text.
func compared(c expr.Column, op expr.Op, text string) *expr.Expr {
	return expr.Test(op, expr.Ref(c), expr.Const(must(types.Parse(c.Type, text))))
}

// readBatches runs all tasks in order on one reader, and holds it to the contracts of batches and accounts.
func readBatches(t testing.TB, scan catalog.Scan, batchRows int, use func(*vector.Batch) error) (peak int64,
	err error) {
	budget := memory.NewBudget(64 << 20)
	defer budget.Close()
	reader, err := scan.NewReader(budget.NewAccount(), batchRows)
	if err != nil {
		return 0, err
	}
	for task := 0; task < len(scan.Tasks()) && err == nil; task++ {
		err = reader.Read(t.Context(), task, func(b *vector.Batch) error {
			checkBatch(t, b, batchRows)
			return use(b)
		})
	}
	if reader.Close(); budget.Used() != 0 {
		t.Errorf("a closed reader holds %d bytes", budget.Used())
	}
	return budget.Peak(), err
}

func checkBatch(t testing.TB, b *vector.Batch, batchRows int) {
	if b.Rows <= 0 || b.Rows > batchRows {
		t.Fatalf("a batch has %d rows", b.Rows)
	}
	for _, v := range b.Columns {
		if v.Len() != b.Rows || v.Layout != v.Type.Layout() {
			t.Fatalf("a %s vector of layout %d has %d of %d rows", v.Type, v.Layout, v.Len(), b.Rows)
		}
		for i := range b.Rows {
			if v.IsNull(i) && v.Value(i) != types.NullOf(v.Type) {
				t.Fatalf("the slot of a NULL holds %#v", v.Value(i))
			}
			if v.Dict != nil && v.Dict.Values[v.Codes[i]] != v.Str[i] {
				t.Fatalf("row %d is %q, but its code says %q", i, v.Str[i], v.Dict.Values[v.Codes[i]])
			}
		}
	}
}

func rowText(columns []*vector.Vector, row int) string {
	var line []byte
	for i, v := range columns {
		if i > 0 {
			line = append(line, '|')
		}
		if v.IsNull(row) {
			line = append(line, "NULL"...)
		} else {
			line = v.Value(row).Append(line)
		}
	}
	return string(line)
}

func readRows(
	t testing.TB, table catalog.Table, request catalog.ScanRequest, batchRows int,
) (rows []string, summary catalog.ScanSummary, err error) {
	scan, err := table.Scan(context.Background(), request)
	if err != nil {
		return nil, summary, err
	}
	_, err = readBatches(t, scan, batchRows, func(b *vector.Batch) error {
		for i, v := range b.Columns {
			if v.Type != request.Columns[i].Type {
				t.Fatalf("a %s column came as %s", request.Columns[i].Type, v.Type)
			}
		}
		for i := range b.Rows {
			rows = append(rows, rowText(b.Columns, i))
		}
		return nil
	})
	return rows, scan.Summary(), err
}

func expectRows(t *testing.T, table catalog.Table, request catalog.ScanRequest, want ...string) catalog.ScanSummary {
	t.Helper()
	got, summary, err := readRows(t, table, request, vector.BatchRows)
	if err != nil {
		t.Fatal(err)
	}
	expectLines(t, got, want)
	return summary
}

func expectLines(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d is\n%s\nwant\n%s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
}

func expectFields(t *testing.T, table catalog.Table, want ...string) {
	t.Helper()
	var got []string
	for _, f := range table.Fields() {
		got = append(got, f.Name+" "+f.Type.String())
	}
	expectLines(t, got, want)
}

func expectError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got error %v, want one with %q", err, word)
		}
	}
}
