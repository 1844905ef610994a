package parquet

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/vector"
)

func TestAFileThatChangesMidQueryIsAnError(t *testing.T) {
	content, other := eventsFile(40_000, 10_000), eventsFile(100, 100)
	changes := map[string]func(path string){
		"cut short":   func(path string) { check(os.Truncate(path, 1000)) },
		"overwritten": func(path string) { check(os.WriteFile(path, slices.Repeat(other, 1000), 0o600)) },
		"overwritten at the same size": func(path string) {
			check(os.WriteFile(path, make([]byte, len(content)), 0o600))
			check(os.Chtimes(path, time.Time{}, time.Now().Add(time.Second)))
		},
		"replaced": func(path string) { check(os.Rename(pathOf(t, other), path)) },
		"removed":  func(path string) { check(os.Remove(path)) },
	}
	for name, change := range changes {
		for _, after := range []int{0, 1, 5} {
			path := pathOf(t, content)
			table := must(openFile(t.Context(), "t", path, nil))
			scan := must(table.Scan(t.Context(), requestFor(table)))
			if after == 0 {
				change(path)
			}
			batches, rows := 0, 0
			_, err := readBatches(t, scan, vector.BatchRows, func(b *vector.Batch) error {
				if got := b.Columns[noteColumn].Str[0]; got != note(rows) {
					t.Fatalf("%s: row %d has %q", name, rows, got)
				}
				if batches, rows = batches+1, rows+b.Rows; batches == after {
					change(path)
				}
				return nil
			})
			// A file that is already open goes on being the old one.
			if stillOpen := after > 0 && (name == "replaced" || name == "removed"); stillOpen && err == nil &&
				rows == 40_000 {
				continue
			}
			if err == nil || !strings.Contains(err.Error(), path) || name != "removed" &&
				!strings.Contains(err.Error(), "changed") {
				t.Errorf("%s after %d batches: %d rows, error %v", name, after, rows, err)
			}
		}
	}
}

func smallFiles() (files [][]byte) {
	for seed := range uint64(24) {
		content, _ := randomFile(rand.New(rand.NewPCG(seed, 1)), 120)
		files = append(files, content)
	}
	for seed := range uint64(16) {
		content, _, _ := randomNestedFile(rand.New(rand.NewPCG(seed, 1)), 12)
		files = append(files, content)
	}
	for _, version := range []arrowparquet.DataPageVersion{arrowparquet.DataPageV1, arrowparquet.DataPageV2} {
		files = append(files,
			encodeRows(nestedFields, "["+nestedRows+","+nestedRows+"]", arrowparquet.WithDataPageVersion(version)),
			eventsFile(200, 100, arrowparquet.WithDataPageVersion(version),
				arrowparquet.WithCompression(compress.Codecs.Zstd)))
	}
	return files
}

// checkDamaged holds that any bytes give an error that names the file, or all the rows that the footer promises.
func checkDamaged(t *testing.T, path string, content []byte) {
	check(os.WriteFile(path, content, 0o600))
	named := func(err error) {
		if !strings.Contains(err.Error(), path) && !strings.Contains(err.Error(), "memory limit") {
			t.Fatalf("the error does not name the file: %v", err)
		}
	}
	table, err := openFile(t.Context(), "t", path, nil)
	if err != nil {
		named(err)
		return
	}
	if len(table.Fields()) == 0 {
		return
	}
	for i := range table.Fields() {
		table.Statistics(i)
	}
	request, tooMany := requestFor(table), errors.New("a few bytes can rightly stand for billions of rows")
	for _, filtered := range []bool{false, true} {
		if filtered {
			request.Filters = []*expr.Expr{expr.Test(expr.OpIsNull, expr.Ref(request.Columns[0]))}
			if table.Rows().Rows > 1<<16 {
				return
			}
		}
		var rows int64
		_, err = readBatches(t, must(table.Scan(t.Context(), request)), 32, func(b *vector.Batch) error {
			if rows += int64(b.Rows); rows > 1<<16 {
				return tooMany
			}
			return nil
		})
		switch {
		case err != nil && !errors.Is(err, tooMany):
			named(err)
		case err == nil && !filtered && rows != table.Rows().Rows:
			t.Fatalf("got %d of %d rows", rows, table.Rows().Rows)
		}
	}
}

func TestDamagedFilesAreRefusedOrReadWhole(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 2)), pathOf(t, nil)
	for _, whole := range smallFiles() {
		for range 150 {
			content := bytes.Clone(whole)
			for range 1 + random.IntN(3) {
				at := random.IntN(len(content))
				content[at] = oneOf(random, 0, 0xff, content[at]+1, content[at]-2, content[at]^0x80,
					byte(random.Uint32()))
			}
			checkDamaged(t, path, content)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, content := range smallFiles() {
		f.Add(content)
	}
	path := pathOf(f, nil)
	f.Fuzz(func(t *testing.T, content []byte) { checkDamaged(t, path, content) })
}
