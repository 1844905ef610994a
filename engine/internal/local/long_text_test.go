package local

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// longRows stands for 160 MB of distinct text, in no order. Row i has 200,003 bytes, of which the last three differ.
const longRows = `(SELECT i, repeat('x', 200000) || (100 + i * 7919 % 800) AS s FROM range(800) r(i))`

// sharedRows has 800 views of three values, as a column with a dictionary does.
const sharedRows = `(SELECT i, s FROM range(800) r(i)
	JOIN (SELECT j, repeat('x', 200002) || j AS s FROM range(3) r(j)) d ON j = i % 3)`

// manyFilters each make a little text for a row, and 1.5 MB for a batch.
func manyFilters() (sql string) {
	for i := range 90 {
		sql += fmt.Sprintf(" AND length(repeat('x', 10000 + c_custkey)) > %d", i)
	}
	return sql
}

var longTextCases = []struct{ name, sql, want string }{
	{"a projection", `SELECT sum(length(s)) FROM ` + longRows + ` t`, "160002400"},
	{"a filter", `SELECT count(*) FROM range(800) r(i) WHERE length(repeat('x', 200000) || i) > 200002`, "700"},
	{"a scan's filter", `SELECT count(*) FROM customer WHERE length(repeat('x', 999999) || c_custkey) > 1000001`, "51"},
	{"many filters", `SELECT count(*) FROM customer WHERE c_custkey > 0` + manyFilters(), "150"},
	{"a join's condition", `SELECT count(*) FROM range(30) a(i) JOIN range(30) b(j)
		ON length(repeat('x', 200000 + i) || j) % 2 = 0`, "450"},
	{"a join on an inequality", `SELECT count(*) FROM range(800) a(i) JOIN range(3) b(j)
		ON length(repeat('x', 200000) || i) < 200001 + j`, "110"},
	{"a join on an OR", `SELECT count(*) FROM range(800) a(i) JOIN range(3) b(j)
		ON length(repeat('x', 200000) || i) = 200000 + j OR i = j + 500`, "103"},
	{"a join on long keys", `SELECT sum(a.i) FROM ` + longRows + ` a JOIN ` + longRows + ` b USING (s)`, "319600"},
	{"an aggregate's argument", `SELECT right(max(repeat('x', 200000) || i), 3) FROM range(800) r(i)`, "x99"},
	{"DISTINCT", `SELECT count(DISTINCT s) FROM ` + longRows + ` t`, "800"},
	{"grouping by views", `SELECT count(*) FROM (SELECT DISTINCT s, i % 400 FROM ` + sharedRows + ` t) g`, "800"},
	{"max for each group", `SELECT sum(length(m)) FROM (SELECT max(s) AS m FROM ` + sharedRows + ` t
		GROUP BY i % 700) g`, "140002100"},
	{"a sort of views", `SELECT i FROM ` + sharedRows + ` t ORDER BY s, i OFFSET 799`, "797"},
	{"top-N", `SELECT right(s, 3) FROM ` + longRows + ` t ORDER BY s LIMIT 1 OFFSET 500`, "600"},
	{"a window's argument", `SELECT sum(length(m)) FROM
		(SELECT lag(repeat('x', 200000) || i % 10) OVER (ORDER BY i) AS m FROM range(800) r(i)) t`, "159800799"},
	{"a moving min", `SELECT count(DISTINCT right(m, 3)) FROM
		(SELECT min(s) OVER (ORDER BY s ROWS 600 PRECEDING) AS m FROM ` + longRows + ` t) t`, "200"},
	{"a moving string_agg", `SELECT max(length(m)) FROM (SELECT string_agg(repeat('x', 2000), '')
		OVER (ORDER BY i ROWS 99 PRECEDING) AS m FROM range(900) r(i)) t`, "200000"},
	{"long partition keys", `SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY s) AS n FROM ` + longRows + ` t) t`,
		"800"},
	{"a constant too long for the planner", `SELECT length(s) FROM (VALUES (repeat('x', 5000000))) v(s)`, "5000000"},
	{"a number made from one", `SELECT sum(n) FROM (VALUES (1), (length(repeat('x', 5000000))), (2)) v(n)`, "5000003"},
}

// The budget bounds what is off the Go heap. So a query that gives the right answer, and whose live heap stays far
// below the 160 MB of its text, has kept to the limit.
func TestLongTextStaysInsideTheLimit(t *testing.T) {
	const limit, mostHeap = 24 << 20, 80 << 20
	r := newRig(t, 0.001, Tuning{})
	for _, c := range longTextCases {
		t.Run(c.name, func(t *testing.T) {
			heap := watchLiveHeap()
			rows, _, err := r.run(t.Context(), r.query(c.sql, limit))
			if grown := heap(); grown > mostHeap {
				t.Errorf("the live heap grew by %d MiB", grown>>20)
			}
			if err != nil || !slices.Equal(rows, []string{c.want + "|"}) {
				t.Errorf("got %v and %v, want %s", rows, err, c.want)
			}
		})
	}
}

func TestVectorsOfAWidePlanStayInsideTheLimit(t *testing.T) {
	list := func(format, separator string) string {
		var items []string
		for i := range 1200 {
			items = append(items, fmt.Sprintf(format, i+1))
		}
		return strings.Join(items, separator)
	}
	r := newRig(t, 0.001, Tuning{})
	for name, sql := range map[string]string{
		"a long CASE": "SELECT count(CASE " + list("WHEN (i * %d + 1) %% 1009 = -1 THEN 0", " ") +
			" ELSE 1 END) FROM range(5000) r(i)",
		"a wide DISTINCT": "SELECT 50 * count(*) FROM (SELECT DISTINCT " + list("i %% 100 * %[1]d AS c%[1]d", ", ") +
			" FROM range(5000) r(i)) t",
	} {
		heap := watchLiveHeap()
		rows, _, err := r.run(t.Context(), r.query(sql, 64<<20))
		if grown := heap(); err != nil || !slices.Equal(rows, []string{"5000|"}) || grown > 48<<20 {
			t.Errorf("%s: got %v and %v, and the live heap grew by %d MiB", name, rows, err, grown>>20)
		}
	}
}

func TestValueLongerThanTheLimitIsRefused(t *testing.T) {
	r := newRig(t, 0.001, Tuning{})
	for _, count := range []string{"20000000", "20000000 + i"} {
		r.expectAdviceToWork(t, fmt.Sprintf("SELECT length(repeat('x', %s)) FROM range(2) r(i)", count), 16<<20)
	}
}

// watchLiveHeap notes the live heap after each collection, until the function that it gives says how far that grew.
func watchLiveHeap() (stop func() int64) {
	live := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	before := live()
	var peak atomic.Int64
	var stopped atomic.Bool
	var note func(struct{})
	note = func(struct{}) {
		if peak.Store(max(peak.Load(), live())); !stopped.Load() {
			runtime.AddCleanup(new(*byte), note, struct{}{})
		}
	}
	note(struct{}{})
	return func() int64 {
		stopped.Store(true)
		return max(peak.Load(), live()) - before
	}
}
