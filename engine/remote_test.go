package engine_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
)

// lake makes a folder with TPC-H in tpch/, and nation's 25 rows in each of days/day=0 and so on.
func lake(t *testing.T, days int) string {
	cached, err := tpch.Cached(t.Context(), 0.01, "parquet", func(int64, int64) {})
	folder := t.TempDir()
	var nation []byte
	if err == nil {
		err = os.CopyFS(filepath.Join(folder, "tpch"), os.DirFS(cached))
	}
	if matches, _ := filepath.Glob(filepath.Join(cached, "nation*")); err == nil {
		nation, err = os.ReadFile(matches[0])
	}
	for day := 0; day < days && err == nil; day++ {
		path := filepath.Join(folder, "days", fmt.Sprint("day=", day))
		if err = os.MkdirAll(path, 0o700); err == nil {
			err = os.WriteFile(filepath.Join(path, "a b+c%20é.parquet"), nation, 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func runRemotely(t *testing.T, e *engine.Engine, sql string) *record.Run {
	t.Helper()
	run, err := finish(t.Context(), e, engine.Query{SQL: sql, Digest: true})
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return run
}

func expectSameRows(t *testing.T, local, remote *engine.Engine, queries ...string) {
	t.Helper()
	for _, sql := range queries {
		if got := runRemotely(t, remote, sql); record.SameRows(runRemotely(t, local, sql), got) != record.Agree {
			t.Errorf("%s gives other rows from %v", sql, remote.Sources())
		}
	}
}

func expectFailure(t *testing.T, source, want string) {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{}, "t="+source)
	if err == nil {
		defer e.Close()
		_, err = finish(t.Context(), e, engine.Query{SQL: "FROM t"})
	}
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), s3test.SecretKey) {
		t.Errorf("%s: got %v, want an error with %q", source, err, want)
	}
}

func TestARealS3Server(t *testing.T) {
	server := s3test.StartSeaweed(t)
	folder := lake(t, 3)
	server.PutFolder("in", folder)
	local := open(t, filepath.Join(folder, "tpch"), filepath.Join(folder, "days"))
	queries := []string{joined, "FROM days WHERE day > 0", "SELECT max(l_comment) FROM lineitem"}
	expectSameRows(t, local, open(t, "s3://lake/in/tpch", "s3://lake/in/days/"), queries...)
	expectSameRows(t, local, open(t, "days=s3://lake/in/days/*/a*.parquet"), queries[1])

	signed := server.SignedURL("in/tpch/orders.parquet")
	expectSameRows(t, local, open(t, signed), "FROM orders")
	expectFailure(t, signed+"0", "access is denied")
	expectFailure(t, "s3://lake/in/gone.parquet", "no such object")
	expectFailure(t, "s3://pond/in/", "no such bucket")

	t.Setenv("AWS_ACCESS_KEY_ID", s3test.ListerKey)
	expectFailure(t, "s3://lake/in/days/", "access is denied")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	expectFailure(t, "s3://lake/in/days/", "does not accept the AWS credentials")
}

func TestRemoteScansGiveLocalRowsDespiteFaults(t *testing.T) {
	folder := lake(t, 0)
	server := s3test.StartFake(t, folder)
	server.Reset(func(number int, w http.ResponseWriter, _ *http.Request) bool {
		return number%16 == 0 && s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
	})
	expectSameRows(t, open(t, filepath.Join(folder, "tpch")), open(t, "s3://lake/tpch"), joined,
		"SELECT count(*) FROM (FROM lineitem LIMIT 7)", "FROM orders ORDER BY o_totalprice DESC, o_orderkey LIMIT 3",
		"FROM lineitem WHERE l_orderkey = 59999", "SELECT min(l_shipdate), max(l_orderkey) FROM lineitem")
}

func TestARemoteScanIsRecorded(t *testing.T) {
	folder := lake(t, 210)
	server := s3test.StartFake(t, folder)
	e := open(t, "s3://lake/days", "s3://lake/tpch/orders.parquet")
	slowly := func(number int, w http.ResponseWriter, _ *http.Request) bool {
		time.Sleep(5 * time.Millisecond)
		return number == 1 && s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
	}
	server.Reset(slowly)
	hasFinding := func(run *record.Run) bool {
		return slices.ContainsFunc(run.Findings(), func(f record.Finding) bool {
			return f.Kind == record.FindingTooManyRequests
		})
	}
	scanOf := func(run *record.Run) (scan *record.Scan) {
		run.Stages[0].Root.Walk(func(o *record.Operator) {
			if o.Scan != nil {
				scan = o.Scan
			}
		})
		return scan
	}

	run := runRemotely(t, e, "FROM days WHERE day < 10 AND (day < 4 OR n_nationkey > 99)")
	if scan := scanOf(run); *scan.Files != 210 || *scan.FilesSkipped != 206 || *scan.FilesSkippedByPartition != 200 {
		t.Errorf("%d files, %d skipped, %d by partition", *scan.Files, *scan.FilesSkipped, *scan.FilesSkippedByPartition)
	}
	if int(run.Remote.Requests) != len(server.Requests()) || run.Remote.Retries != 1 || !hasFinding(run) {
		t.Errorf("%+v for %d requests, and %+v", run.Remote, len(server.Requests()), run.Findings())
	}

	server.Reset(nil)
	declared := runRemotely(t, e, "FROM read_parquet('s3://lake/days/*/*', union_by_name = false) "+
		"WHERE day < 10 AND (day < 4 OR n_nationkey > 99)")
	footers := slices.DeleteFunc(server.Requests(), func(path string) bool { return strings.Contains(path, "list-type") })
	if record.SameRows(run, declared) != record.Agree || len(footers) > 11 || hasFinding(declared) {
		t.Errorf("with the first file's columns: other rows, or the requests %v", footers)
	}

	server.Reset(slowly)
	run = runRemotely(t, e, "SELECT sum(o_totalprice) FROM orders")
	isOfScan := func(wait record.Span) bool { return wait.Stage == run.Stages[0].ID }
	if scan := scanOf(run); scan.Remote.Bytes != *scan.BytesRead || scan.Remote.WaitSeconds <= 0 ||
		!slices.ContainsFunc(run.Timeline.Waits, isOfScan) || hasFinding(run) {
		t.Errorf("%+v for %d bytes, with the waits %v", scan.Remote, *scan.BytesRead, run.Timeline.Waits)
	}
}

func TestASignedURLReachesNoRecord(t *testing.T) {
	folder := lake(t, 0)
	server := s3test.StartFake(t, folder)
	server.Reset(func(_ int, w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		return password+r.URL.RawQuery != "hunter2hunter2&sig=hunter2" && s3test.Refuse(w, http.StatusForbidden, "")
	})
	url := strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/lake/tpch/orders.parquet?hunter2&sig=hunter2"
	e := open(t, url)
	tables, err := e.Tables(t.Context())
	if err != nil || len(tables) != 1 || tables[0].Name != "orders" || tables[0].Err != nil {
		t.Fatalf("got %v, %v", tables, err)
	}
	text := bytes.NewBufferString(fmt.Sprint(tables))
	for _, sql := range []string{"FROM orders", "FROM '" + url + "'", "FROM read_parquet('" + url + "')"} {
		if err := runRemotely(t, e, sql).Write(text); err != nil || strings.Contains(text.String(), "hunter2") {
			t.Errorf("%s: the secret is recorded, or %v", sql, err)
		}
	}
}
