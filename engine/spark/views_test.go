package spark

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/sqlerr"
)

// layOut copies TPC-H's region to each path under a new folder, or nation where the name has that word.
func (s *server) layOut(t *testing.T, paths ...string) (root string) {
	root = t.TempDir()
	for _, path := range paths {
		table := "region"
		if strings.Contains(path, "nation") {
			table = "nation"
		}
		content, err := os.ReadFile(filepath.Join(s.folder, "data", table+".parquet"))
		must(t, err)
		write(t, filepath.Join(root, path), content)
	}
	return root
}

// expect takes a query's one row, or else a part of its error.
func expect(t *testing.T, b backend.Backend, sql, want string) {
	t.Helper()
	rows, _, err := runToEnd(t.Context(), b, adaptive(sql))
	isMessage := strings.Contains(want, " ")
	if err == nil && !slices.Equal(rows, []string{want}) || err != nil && (!isMessage || !strings.Contains(err.Error(), want)) {
		t.Errorf("%s: got %v, %v; want %s", sql, rows, err, want)
	}
}

// testLayouts reads one tree that has every kind of folder, as this machine lists it and as the cluster does.
func (s *server) testLayouts(t *testing.T, _ backend.Backend) {
	root := s.layOut(t,
		"t/a.parquet", "t/more %41/deep/b.pq", "t/more %41/000000_0", "t/z/nation.parquet",
		"t/_tmp/c.parquet", "t/a.parquet.bak", "t/z/nation.parquet~",
		"t/day=1/zip=01234/one/a.parquet", "t/day=2/zip=1234/a.parquet", "t/day=4/plain/zip=NULL/a.parquet",
		"stored/day=1/r_name=no/a.parquet", "stored/day=2/r_name=no/a.parquet",
	)
	write(t, filepath.Join(root, "t", "README"), []byte("notes"))
	for _, origin := range []string{"", "viewfs://lake"} {
		b := open(t, addressOf(s.port), []View{
			{"t", origin + root + "/t"}, {"deep", origin + root + "/t/**/*.p*q"}, {"stored", origin + root + "/stored"},
		}, Options{})
		expect(t, b, "SELECT count(*), count(n_name), sum(day), count(zip), min(zip), typeof(min(day)), "+
			"(SELECT count(*) FROM deep) FROM t", "55|25|35|10|01234|bigint|5")
		if origin == "" {
			expect(t, b, "SELECT sum(day), min(r_name) FROM stored", "15|AFRICA")
		}
	}
}

// testStoredKeys has a key that is a column of region alone, so that the middle file differs from the others.
func (s *server) testStoredKeys(t *testing.T, _ backend.Backend) {
	root := s.layOut(t,
		"few/r_name=a/nation.parquet", "few/r_name=b/a.parquet", "few/r_name=c/nation.parquet",
		"most/R_NAME=a/a.parquet", "most/R_NAME=b %41/nation.parquet", "most/R_NAME=c/a.parquet",
		"null/r_name=NULL/nation.parquet", "null/r_name=a/a.parquet", "null/nation.parquet",
	)
	b := open(t, addressOf(s.port), []View{
		{"few", root + "/few"}, {"most", root + "/most"}, {"far", "viewfs://lake" + root + "/most"},
		{"nulls", root + "/null"}, {"chosen", root + "/few/*/nation.parquet"},
	}, Options{})
	for table, want := range map[string]string{
		"few": "r_name=a/nation.parquet lacks it", "most": "%41/nation.parquet lacks it",
		"far": "nation.parquet lacks it", "nulls": "55|5|AFRICA", "chosen": "50|50|a",
	} {
		expect(t, b, "SELECT count(*), count(r_name), min(r_name) FROM "+table, want)
	}
}

// testHiddenLogs puts a log in the middle one of the partitions of a source that only the cluster sees.
func (s *server) testHiddenLogs(t *testing.T, _ backend.Backend) {
	paths := []string{"many/day=50/_delta_log/0.json"}
	for day := range placesInACall / 2 {
		paths = append(paths, fmt.Sprintf("many/day=%d/a.parquet", day))
	}
	for table, log := range map[string]string{"hudi": ".hoodie/a", "stream": "_spark_metadata/0", "plain": "_other/0"} {
		const middle = "k=b,[1]{/n=1/"
		for _, file := range []string{"k=a/a.parquet", middle + "a.parquet", middle + log, "k=c/a.parquet"} {
			paths = append(paths, table+"/"+file)
		}
	}
	root := s.layOut(t, paths...)
	for table, want := range map[string]string{
		"many": "day=50 is a Delta table", "hudi": "n=1 is a Hudi table",
		"stream": "n=1 is the output of a Spark stream", "plain": "15",
	} {
		b := open(t, addressOf(s.port), []View{{"t", "viewfs://lake" + root + "/" + table}}, Options{})
		expect(t, b, "SELECT count(*) FROM t", want)
	}
}

func (s *server) testViews(t *testing.T, _ backend.Backend) {
	root := s.layOut(t,
		"hive/day=1/a.parquet", "hive/day=2/a.parquet", "odd [1].parquet", "{a,b}*/a.parquet", "_hidden.parquet",
		"lake/delta/day=1/a.parquet", "lake/delta/_delta_log/0.json",
		"zones/zone=eu/a.parquet", "zones/zone=eu/_delta_log/0.json",
		"frozen/ice/data/a.parquet", "frozen/ice/metadata/v1.metadata.json",
	)
	must(t, os.Symlink("day=2", filepath.Join(root, "hive", "latest")))
	far := "viewfs://lake" + root
	b := open(t, addressOf(s.port), []View{
		{"delta", root + "/lake/delta"}, {"lake", root + "/lake"}, {"raw", root + "/lake/delta/**/*.parquet"},
		{"far_day", far + "/lake/delta/day=1"}, {"far_lake", far + "/lake"}, {"frozen", far + "/frozen"},
		{"far_days", far + "/lake/delta/day=*"}, {"far_any", far + "/lake/*"}, {"far_zones", far + "/zones"},
		{"hive", "file://" + root + "/hive"}, {"odd `name", root + "/odd [1].parquet"}, {"hidden", root + "/_hidden.parquet"},
		{"gone", root + "/gone.parquet"}, {"twice", root + "/lake"}, {"twice", root + "/hive"},
		{"braced", root + "/{a,b}*"}, {"remote", "viewfs://lake" + s.folder + "/data"},
	}, Options{})
	for sql, want := range map[string]string{
		"SELECT sum(day) AS gone FROM Hive":         "15",
		"SELECT count(*) FROM `odd ``name`, braced": "25",
		"SELECT count(*) FROM nation":               "25",
		"SELECT count(*) FROM delta":                "is a Delta table, and this Spark has no reader",
		"SELECT count(*) FROM lake":                 "is a Delta table",
		"SELECT count(*) FROM far_lake":             "is a Delta table",
		"SELECT count(*) FROM far_day":              "is a Delta table",
		"SELECT count(*) FROM far_days":             "is a Delta table",
		"SELECT count(*) FROM far_any":              "is a Delta table",
		"SELECT count(*) FROM far_zones":            "is a Delta table",
		"SELECT count(*) FROM ice":                  "is an Iceberg table, and this Spark has no reader",
		"SELECT sum(day) FROM raw":                  "5",
		"SELECT count(*) FROM hidden":               "because of its name",
		"SELECT count(*) FROM gone":                 "cannot read table gone",
		"SELECT count(*) FROM range(1), twice":      "two tables are named twice",
	} {
		expect(t, b, sql, want)
	}
	b = open(t, addressOf(s.port), []View{{"hive", root + "/hive"}, {"frozen", far + "/frozen"}}, Options{})
	for table, want := range map[string]string{"hivve": "did you mean hive?", "invoices": "no invoices or invoices.parquet in "} {
		_, err := b.Explain(t.Context(), adaptive("SELECT * FROM "+table))
		if fault, ok := errors.AsType[*sqlerr.Error](err); !ok || !strings.Contains(fault.Hint, want) {
			t.Errorf("%s: got %#v, want the hint %q", table, err, want)
		}
	}
}

func (s *server) testFreshViews(t *testing.T, _ backend.Backend) {
	root := t.TempDir()
	region, err := os.ReadFile(filepath.Join(s.folder, "data", "region.parquet"))
	must(t, err)
	b := open(t, addressOf(s.port), []View{{"near", root + "/t"}, {"lake", "viewfs://lake" + root}}, Options{})
	const both = "SELECT (SELECT count(*) FROM near), count(*) FROM range(1), t"
	for i, want := range []string{"5|5", "10|10"} {
		write(t, filepath.Join(root, "t", fmt.Sprint(i, ".parquet")), region)
		if rows, _, err := runToEnd(t.Context(), b, adaptive(both)); err != nil || rows[0] != want {
			t.Errorf("with %d files: got %v, %v", i+1, rows, err)
		}
	}
	must(t, os.RemoveAll(filepath.Join(root, "t")))
	_, err = b.Explain(t.Context(), adaptive("SELECT 1 FROM range(1), near"))
	if err == nil || !strings.Contains(err.Error(), root) {
		t.Errorf("with no files: got %v", err)
	}
}
