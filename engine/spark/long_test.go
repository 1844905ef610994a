package spark

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/stages/record"
)

// numbered gives so many rows of about 1 kB, each of which begins with its number.
func numbered(rows int) backend.Query {
	return adaptive(fmt.Sprintf("SELECT id, repeat('x', 1000) FROM range(0, %d, 1, %d)", rows, rows/5000))
}

func checkNumbered(t *testing.T, rows []string, want int) {
	t.Helper()
	for i, row := range rows {
		if !strings.HasPrefix(row, strconv.Itoa(i)+"|") {
			t.Fatalf("row %d is %s", i, row)
		}
	}
	if len(rows) != want {
		t.Errorf("got %d rows, want %d", len(rows), want)
	}
}

// testLongQueries mostly waits, so its parts run together.
func (s *server) testLongQueries(t *testing.T, b backend.Backend) {
	t.Run("a reader that pauses for longer than Spark waits", func(t *testing.T) {
		t.Parallel()
		h, err := b.Start(t.Context(), numbered(40_000))
		must(t, err)
		eventually(t, "rows arrive", func() bool { return *h.Record().Rows > 0 })
		time.Sleep(7 * time.Second)
		if held := *h.Record().Rows; held > 20_000 {
			t.Errorf("%d rows were fetched for a reader that took none", held)
		}
		rows, _, err := readToEnd(h)
		must(t, err)
		checkNumbered(t, rows, 40_000)
	})
	t.Run("a connection that drops every 5 MB", func(t *testing.T) {
		t.Parallel()
		flaky := open(t, addressOf(startRelay(t, s.port, 5_000_000).port), nil, Options{})
		rows, run, err := runToEnd(t.Context(), flaky, numbered(40_000))
		must(t, err)
		checkNumbered(t, rows, 40_000)
		if len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], "lost and restored") {
			t.Errorf("the warnings are %q", run.Warnings)
		}
	})
	t.Run("a connection that stays down", func(t *testing.T) {
		t.Parallel()
		relay := startRelay(t, s.port, 0)
		far := open(t, addressOf(relay.port), nil, Options{})
		far.(*cluster).client.Timing.Patience, far.(*cluster).client.Timing.MostPatience = time.Second, time.Second
		h, err := far.Start(t.Context(), adaptive("-- lost\nSELECT reflect('java.lang.Thread', 'sleep', 60000L) FROM range(0, 1, 1, 1)"))
		must(t, err)
		eventually(t, "the query runs", func() bool { return h.Record().Stages[0].Status == record.Running })
		relay.stop()
		_, run, err := readToEnd(h)
		if err == nil || !strings.Contains(err.Error(), "lost the connection") || run.Status != record.Failed {
			t.Errorf("got %v and status %s", err, run.Status)
		}
		if logged := s.awaitLogged(t, "-- lost\n"); logged.Status != record.Cancelled {
			t.Errorf("on the server the query is %s", logged.Status)
		}
	})
}

func skipUnlessSlow(t *testing.T) {
	if os.Getenv("DAFTUI_SLOW_SPARK") == "" {
		t.Skip("it starts a server of its own and takes a minute: set DAFTUI_SLOW_SPARK=1")
	}
}

// The driver has Spark's default heap of 1 GB, and the result is 700 MB.
func TestRealServerOutlivesAPausedReader(t *testing.T) {
	skipUnlessSlow(t)
	const want = 700_000
	s := startServer(t, "local[2]")
	b := open(t, addressOf(s.port), nil, Options{})
	h, err := b.Start(t.Context(), numbered(want))
	must(t, err)
	defer h.Close()
	s.awaitLogged(t, "SELECT id")
	time.Sleep(20 * time.Second)
	var rows int64
	var most uint64
	for {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		most = max(most, memory.HeapInuse)
		batch, err := h.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		if first := cellText(batch.Column(0), 0); first != fmt.Sprint(rows) {
			t.Fatalf("row %d is %s", rows, first)
		}
		rows += batch.NumRows()
		batch.Release()
	}
	t.Logf("our heap reached %d MiB", most>>20)
	if rows != want || most > 150<<20 {
		t.Errorf("got %d rows, with a heap of %d MiB", rows, most>>20)
	}
}

// One of two executors is killed after it has written its part of a shuffle, which Spark must then write again.
func TestRealServerOutlivesAnExecutor(t *testing.T) {
	skipUnlessSlow(t)
	s := startServer(t, "local-cluster[2,1,1024]", "spark.sql.adaptive.coalescePartitions.enabled=false",
		"spark.scheduler.minRegisteredResourcesRatio=1", "spark.scheduler.maxRegisteredResourcesWaitingTime=120s")
	b := open(t, addressOf(s.port), nil, Options{UI: s.uiAddress()})
	query := adaptive("SELECT count(*), sum(n) FROM " +
		"(SELECT id % 200 AS k, count(*) AS n FROM range(0, 100000, 1, 8) " +
		"WHERE id % 12500 > 0 OR reflect('java.lang.Thread', 'sleep', 1500L) IS NOT NULL GROUP BY 1) " +
		"WHERE reflect('java.lang.Thread', 'sleep', n DIV 5) IS NOT NULL")
	query.Partitions = 16
	h, err := b.Start(t.Context(), query)
	must(t, err)
	eventually(t, "the shuffle is being read", func() bool {
		stages := h.Record().Stages
		return len(stages) > 2 && stages[0].Status == record.Done && *stages[1].TasksDone > 1
	})
	executors, err := exec.Command("pgrep", "-P", strconv.Itoa(s.process.Pid), "java").Output()
	must(t, err)
	victim, err := strconv.Atoi(string(regexp.MustCompile(`\d+`).Find(executors)))
	must(t, err)
	must(t, syscall.Kill(victim, syscall.SIGKILL))

	rows, live, err := readToEnd(h)
	if must(t, err); rows[0] != "200|100000" {
		t.Errorf("got %v", rows)
	}
	logged := s.awaitLogged(t, "SELECT count(*)")
	t.Logf("live:\n%s%q\nlog:\n%s%q", outline(live), live.Warnings, outline(logged), logged.Warnings)
	if scan := logged.Stages[0]; *scan.TasksDone != 8 || *scan.Root.Children[0].Children[0].Rows != 100_000 {
		t.Error("the log's figures count a task twice")
	}
	for _, run := range []*record.Run{live, logged} {
		if len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], "more than once") {
			t.Errorf("the warnings are %q", run.Warnings)
		}
	}
}
