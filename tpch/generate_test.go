package tpch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

var allFormats = []string{FormatParquet, FormatSQLite, FormatTbl}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// generate writes into a new folder, which it returns.
func generate(t *testing.T, options Options) string {
	t.Helper()
	folder := t.TempDir()
	options.Path = dataPath(folder, options.Format)
	must(t, Generate(t.Context(), options))
	return folder
}

// contents gives every file under a folder, hidden ones too, by its path inside.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, path))
		files[path] = string(content)
		return err
	}))
	return files
}

// The cache is keyed on cacheVersion alone, so different data needs another one.
func TestDataOfThisCacheVersion(t *testing.T) {
	want := map[string]string{"v1": "9e61ed4ad48a83f4"}[cacheVersion]
	files, digest := contents(t, generate(t, Options{Scale: 0.01, Format: FormatTbl})), sha256.New()
	for _, name := range Tables() {
		digest.Write([]byte(files[name+".tbl"]))
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != want {
		t.Errorf("the data's digest is %s, want %s; if that is meant, raise cacheVersion", got, want)
	}
	if lines := strings.Count(files["lineitem.tbl"], "\n"); lines != 60175 {
		t.Errorf("lineitem has %d rows, and dbgen's has 60175", lines)
	}
}

func TestBytesDoNotDependOnThreads(t *testing.T) {
	for _, format := range []string{FormatParquet, FormatTbl} {
		const twoBatchesOfLines = 0.021
		one := contents(t, generate(t, Options{Scale: twoBatchesOfLines, Format: format, Threads: 1}))
		many := contents(t, generate(t, Options{Scale: twoBatchesOfLines, Format: format, Threads: 5}))
		if len(one) != len(Tables()) || !maps.Equal(one, many) {
			t.Errorf("%s: five threads wrote other files than one did", format)
		}
	}
}

// parquetAsTbl reads files with Arrow's reader, checks their statistics, and prints them as .tbl text.
func parquetAsTbl(t *testing.T, of *table, paths ...string) string {
	var text []byte
	for _, path := range paths {
		reader, err := file.OpenParquetFile(path, false)
		must(t, err)
		for g := range reader.NumRowGroups() {
			group := reader.RowGroup(g)
			columns := make([][]string, len(of.columns))
			for i := range columns {
				columns[i] = readChunk(t, group, i, &of.columns[i])
			}
			for row := range group.NumRows() {
				for _, column := range columns {
					text = append(append(text, column[row]...), '|')
				}
				text = append(text, '\n')
			}
		}
		must(t, reader.Close())
	}
	return string(text)
}

func readChunk(t *testing.T, group *file.RowGroupReader, index int, c *column) (cells []string) {
	chunk, err := group.Column(index)
	must(t, err)
	rows := group.NumRows()
	var numbers []int64
	var least, most []byte
	switch chunk := chunk.(type) {
	case *file.ByteArrayColumnChunkReader:
		for one := make([]parquet.ByteArray, 1); chunk.HasNext(); cells = append(cells, string(one[0])) {
			_, _, err = chunk.ReadBatch(1, one, nil, nil)
			must(t, err)
		}
		least, most = []byte(slices.Min(cells)), []byte(slices.Max(cells))
	case *file.Int32ColumnChunkReader:
		narrow := make([]int32, rows)
		_, _, err = chunk.ReadBatch(rows, narrow, nil, nil)
		for _, number := range narrow {
			numbers = append(numbers, int64(number))
		}
		least, most = littleEndian(slices.Min(narrow)), littleEndian(slices.Max(narrow))
	case *file.Int64ColumnChunkReader:
		numbers = make([]int64, rows)
		_, _, err = chunk.ReadBatch(rows, numbers, nil, nil)
		least, most = littleEndian(slices.Min(numbers)), littleEndian(slices.Max(numbers))
	}
	must(t, err)
	for row := range numbers {
		cells = append(cells, string(c.appendValue(nil, &values{numbers: numbers}, row)))
	}
	described, err := group.MetaData().ColumnChunk(index)
	must(t, err)
	statistics, err := described.Statistics()
	must(t, err)
	if statistics == nil || !bytes.Equal(statistics.EncodeMin(), least) || !bytes.Equal(statistics.EncodeMax(), most) {
		t.Errorf("the statistics of %s are not the range of its values, %q to %q", c.name, least, most)
	}
	return cells
}

func littleEndian(number any) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, number)
	return encoded
}

func sqliteAsTbl(t *testing.T, db *sql.DB, of *table) string {
	var cells []string
	for _, c := range of.columns {
		pattern := map[kind]string{decimal: "%.2f", quantity: "%d"}[c.kind]
		cells = append(cells, fmt.Sprintf("printf('%s|', %s)", cmp.Or(pattern, "%s"), c.name))
	}
	var text string
	must(t, db.QueryRow(fmt.Sprintf("SELECT group_concat(%s || char(10), '' ORDER BY rowid) FROM %s", strings.Join(cells, " || "), of.name)).Scan(&text))
	return text
}

func TestFormatsHoldTheSameRows(t *testing.T) {
	const scale = 0.002
	want := contents(t, generate(t, Options{Scale: scale, Format: FormatTbl}))
	folder := generate(t, Options{Scale: scale})
	db, err := sql.Open("sqlite3", dataPath(generate(t, Options{Scale: scale, Format: FormatSQLite}), FormatSQLite))
	must(t, err)
	defer db.Close()
	for _, table := range allTables() {
		if parquetAsTbl(t, table, filepath.Join(folder, table.name+".parquet")) != want[table.name+".tbl"] {
			t.Errorf("%s differs in Parquet", table.name)
		}
		if sqliteAsTbl(t, db, table) != want[table.name+".tbl"] {
			t.Errorf("%s differs in SQLite", table.name)
		}
	}
	var orphans int
	must(t, db.QueryRow(`SELECT count(*) FROM lineitem
		WHERE (l_partkey, l_suppkey) NOT IN (SELECT ps_partkey, ps_suppkey FROM partsupp)
		   OR l_orderkey NOT IN (SELECT o_orderkey FROM orders JOIN customer ON c_custkey = o_custkey)`).Scan(&orphans))
	if orphans > 0 {
		t.Errorf("%d lines refer to rows that do not exist", orphans)
	}
}

func TestPartsMakeTheWhole(t *testing.T) {
	const scale = 0.001
	want := contents(t, generate(t, Options{Scale: scale, Format: FormatTbl}))
	for _, parts := range []int{2, 13} { // There are only ten suppliers, so some of 13 parts are empty.
		folder := t.TempDir()
		for part := parts; part > 0; part-- {
			for _, format := range []string{FormatParquet, FormatTbl} {
				must(t, Generate(t.Context(), Options{Scale: scale, Format: format, Path: folder, Part: part, Parts: parts}))
			}
		}
		for _, table := range allTables() {
			files, joined := contents(t, filepath.Join(folder, table.name)), ""
			var paths []string
			for _, name := range slices.Sorted(maps.Keys(files)) {
				if strings.HasSuffix(name, ".tbl") {
					joined += files[name]
				} else {
					paths = append(paths, filepath.Join(folder, table.name, name))
				}
			}
			if whole := want[table.name+".tbl"]; joined != whole || parquetAsTbl(t, table, paths...) != whole {
				t.Errorf("%d parts of %s are not the whole", parts, table.name)
			}
		}
		err := Generate(t.Context(), Options{Scale: scale, Path: folder, Part: 1, Parts: parts + 1})
		if err == nil || !strings.Contains(err.Error(), "another split") {
			t.Errorf("a part of another split: got %v", err)
		}
	}
}

func TestLastPartOfTheLargestScale(t *testing.T) {
	const parts = 100_000_000
	files := contents(t, generate(t, Options{Scale: maxScale, Format: FormatTbl, Part: parts, Parts: parts}))
	orders := strings.Split(strings.TrimSpace(files[fmt.Sprintf("orders/part-%d-of-%[1]d.tbl", parts)]), "\n")
	last := strings.Split(orders[len(orders)-1], "|")
	if customer, _ := strconv.Atoi(last[1]); len(orders) != 150 || last[0] != "60000000000" || customer < 1 || customer > 1_500_000_000 {
		t.Errorf("got %d orders, the last %v", len(orders), last)
	}
}

func TestFractionalScales(t *testing.T) {
	for scale, suppliers := range map[float64]int64{0.001: 10, 0.0125: 120, 0.1: 1000, 1: 10_000, 1.001: 10_010, 2.5: 25_000, 4.35: 43_500} {
		if got := sizeOf(scale); got.suppliers != suppliers || got.orders != 150*suppliers {
			t.Errorf("scale %v gives %+v, want %d suppliers", scale, got, suppliers)
		}
	}
	for _, scale := range []float64{0, -1, 0.0009, 10_001, math.NaN(), math.Inf(1)} {
		if CheckScale(scale) == nil {
			t.Errorf("scale %v is accepted", scale)
		}
	}
}

func TestInterruptionLeavesWhatWasThere(t *testing.T) {
	for _, format := range allFormats {
		folder := t.TempDir()
		if format != FormatSQLite {
			folder = generate(t, Options{Scale: 0.001, Format: format})
		}
		before := contents(t, folder)
		ctx, cancel := context.WithCancel(t.Context())
		err := Generate(ctx, Options{Scale: 0.002, Format: format, Path: dataPath(folder, format), Progress: func(done, _ int64) {
			if done > 100 {
				cancel()
			}
		}})
		cancel()
		if after := contents(t, folder); !errors.Is(err, context.Canceled) || !maps.Equal(before, after) {
			t.Errorf("%s: got %v, and the files %v", format, err, slices.Sorted(maps.Keys(after)))
		}
	}
}

func TestOnlyGeneratedFilesAreReplaced(t *testing.T) {
	for format, name := range map[string]string{FormatParquet: "orders.parquet", FormatTbl: "orders.tbl", FormatSQLite: "tpch.db"} {
		folder := t.TempDir()
		options, path := Options{Scale: 0.001, Format: format, Path: dataPath(folder, format)}, filepath.Join(folder, name)
		must(t, os.WriteFile(path, []byte("real orders"), 0o600))
		err := Generate(t.Context(), options)
		if err == nil || !strings.Contains(err.Error(), name) || !maps.Equal(contents(t, folder), map[string]string{name: "real orders"}) {
			t.Errorf("%s over a user's file: got %v", format, err)
		}
		must(t, os.Remove(path))
		must(t, Generate(t.Context(), options))
		if err := Generate(t.Context(), options); (err != nil) != (format == FormatSQLite) {
			t.Errorf("%s over its own output: got %v", format, err)
		}
	}
}
