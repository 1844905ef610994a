package parquet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

func idFile(id int) []byte {
	return encodeRows([]arrow.Field{field("id", int64Type)}, fmt.Sprintf(`[{"id": %d}]`, id))
}

func TestFolderSkipsWhatIsNotData(t *testing.T) {
	folder := folderOf(t, map[string][]byte{
		"a.parquet": idFile(1), "deep/er/000_0": idFile(2), "_batch=7/c.parquet": idFile(3),
		"_SUCCESS": nil, ".a.parquet.crc": []byte("crc"), "_temporary/x.parquet": idFile(9),
		"notes.txt": []byte("hello"),
	})
	check(os.Symlink(folder, filepath.Join(folder, "deep", "loop")))
	check(unix.Mkfifo(filepath.Join(folder, "pipe"), 0o600))
	table := must(openFolder(t.Context(), "t", folder, nil))
	expectRows(t, table, requestFor(table), "3|7", "1|NULL", "2|NULL")
}

func TestUnreadableSourcesAreRefusedByName(t *testing.T) {
	whole := idFile(1)
	for want, content := range map[string][]byte{
		"empty":                nil,
		"cut short":            whole[:len(whole)/2],
		"encrypted":            []byte("PARE........PARE"),
		"longer than the file": []byte("PAR1....\xff\xff\xff\x7fPAR1"),
		"damaged":              []byte("PAR1\xff\xff\xff\xff\x04\x00\x00\x00PAR1"),
	} {
		_, err := openFolder(t.Context(), "t", folderOf(t, map[string][]byte{"a.parquet": whole, "b.parquet": content}),
			nil)
		expectError(t, err, "b.parquet", want)
	}
}

func TestIsFileGoesByContent(t *testing.T) {
	folder := folderOf(t, map[string][]byte{"data": idFile(1), "text.parquet": []byte("id\n1\n"), "empty": nil})
	for name, want := range map[string]bool{"data": true, "text.parquet": false, "empty": false} {
		if got := must(isFile(filepath.Join(folder, name))); got != want {
			t.Errorf("IsFile(%s) is %v", name, got)
		}
	}
}

func TestColumnsAreMatchedByNameAndWidened(t *testing.T) {
	var warnings []string
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"1.parquet": encodeRows([]arrow.Field{
			field("ID", int32Type), field("fee", &arrow.Decimal128Type{Precision: 4, Scale: 1}),
			field("note", arrow.Null),
			field("at", arrow.FixedWidthTypes.Date32), field("code", int32Type), field("share", int32Type),
		}, `[{"ID": 1, "fee": "1.5", "at": "2024-01-02", "code": 10, "share": 2}]`),
		"2.parquet": encodeRows([]arrow.Field{
			field("code", textType), field("late", textType), field("note", textType), field("id", int64Type),
			field("fee", &arrow.Decimal128Type{Precision: 30, Scale: 3}),
			field("at", &arrow.TimestampType{Unit: arrow.Microsecond}),
			field("share", arrow.PrimitiveTypes.Float64),
		}, `[{"id": 5000000000, "fee": "0.125", "note": "n", "late": "l", "at": "2024-01-03 04:05:06", "code": `+
			`"9x", "share": 0.5}]`),
	}), func(w string) { warnings = append(warnings, w) }))
	expectFields(t, table, "ID BIGINT", "fee DECIMAL(30,3)", "note TEXT", "at TIMESTAMP", "code TEXT", "share DOUBLE",
		"late TEXT")
	if expectRows(t, table, requestFor(table, "ID"), "1", "5000000000"); len(warnings) > 0 {
		t.Errorf("warned of a column that was not read: %q", warnings)
	}
	rows := []string{"1|1.500|NULL|2024-01-02 00:00:00|10|2|NULL", "5000000000|0.125|n|2024-01-03 04:05:06|9x|0.5|l"}
	request := requestFor(table)
	expectRows(t, table, request, rows...)
	if len(warnings) != 1 || !strings.Contains(warnings[0], `"code"`) {
		t.Errorf("warned %q", warnings)
	}
	for _, filter := range []*expr.Expr{
		compared(request.Columns[1], expr.OpGt, "1"),
		compared(request.Columns[3], expr.OpLt, "2024-01-02 00:00:01"),
		compared(request.Columns[4], expr.OpLt, "2"),
		expr.Test(expr.OpIsNull, expr.Ref(request.Columns[6])),
	} {
		request.Filters = []*expr.Expr{filter}
		if summary := expectRows(t, table, request, rows[0]); summary.FilesSkipped != 1 {
			t.Errorf("%s skipped %d files", filter, summary.FilesSkipped)
		}
	}
}

func TestNamesThatDifferOnlyInCaseWithinAFile(t *testing.T) {
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"1.parquet": encodeRows([]arrow.Field{field("a", int32Type), field("A", int32Type), field("a_1", int32Type)},
			`[{"a":1,"A":2,"a_1":3}]`),
		"2.parquet": encodeRows([]arrow.Field{field("a_1", int32Type), field("A", int32Type), field("a", int32Type)},
			`[{"a":4,"A":5,"a_1":6}]`),
	}), nil))
	expectFields(t, table, "a INTEGER", "A_2 INTEGER", "a_1 INTEGER")
	expectRows(t, table, requestFor(table), "1|2|3", "4|5|6")
}

func TestPartitionFolders(t *testing.T) {
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"day=2024-01-31/n=-7/area=in%2Fout/f.parquet":                   idFile(1),
		"day=2024-02-01/n=08/area=100%/f.parquet":                       idFile(2),
		"day=2024-02-02/n=__HIVE_DEFAULT_PARTITION__/area=12/f.parquet": idFile(3),
		"id=4/f.parquet": idFile(4),
	}), nil))
	expectFields(t, table, "id BIGINT", "day DATE", "n BIGINT", "area TEXT")
	request := requestFor(table)
	rows := []string{"1|2024-01-31|-7|in/out", "2|2024-02-01|8|100%", "3|2024-02-02|NULL|12", "4|NULL|NULL|NULL"}
	expectRows(t, table, request, rows...)

	upper := must(function.Resolve("upper", []types.Type{types.Text}, []*types.Value{nil}))
	for filter, want := range map[*expr.Expr]string{
		compared(request.Columns[1], expr.OpLt,
			"2024-02-01"): rows[0],
		compared(request.Columns[2], expr.OpNe,
			"-7"): rows[1],
		expr.Test(expr.OpIsNull,
			expr.Ref(request.Columns[3])): rows[3],
		expr.Test(expr.OpEq, expr.Call(upper, expr.Ref(request.Columns[3])),
			expr.Const(types.TextValue("IN/OUT"))): rows[0],
	} {
		request.Filters = []*expr.Expr{filter}
		if summary := expectRows(t, table, request, want); summary.FilesSkipped != 3 || len(summary.Unpushed) > 0 {
			t.Errorf("%s skipped %d files, and left %v unpushed", filter, summary.FilesSkipped, summary.Unpushed)
		}
	}
	if stats := table.Statistics(2); stats.Distinct != 2 || stats.NullFraction != 0.5 || stats.Min.I64 != -7 ||
		stats.NoNulls {
		t.Errorf("statistics are %+v", stats)
	}
}

func manyFiles(t testing.TB, n int) string {
	files, content := map[string][]byte{}, idFile(1)
	for i := range n {
		files[fmt.Sprintf("part=%d/%d.parquet", i/100, i)] = content
	}
	return folderOf(t, files)
}

func TestManyFilesNeedFewDescriptorsAndTasks(t *testing.T) {
	folder := manyFiles(t, 600)
	var limit unix.Rlimit
	check(unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	check(unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 64, Max: limit.Max}))
	defer func() { check(unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)) }()

	table := must(openFolder(t.Context(), "t", folder, nil))
	rows, _, err := readRows(t, table, requestFor(table), 100)
	if tasks := must(table.Scan(t.Context(), requestFor(table))).Tasks(); err != nil || len(rows) != 600 ||
		len(tasks) != 10 {
		t.Errorf("got %d rows in %d tasks, error %v", len(rows), len(tasks), err)
	}
}

func BenchmarkOpenTenThousandFiles(b *testing.B) {
	folder := manyFiles(b, 10_000)
	for b.Loop() {
		table := must(openFolder(b.Context(), "t", folder, nil))
		table.Statistics(0)
		must(table.Scan(b.Context(), requestFor(table)))
	}
}
