package local_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/stages/record"
)

const starJoin = " JOIN x ON f.a = x.k JOIN y ON f.b = y.k JOIN z ON x.v = z.k"

// runningQueries each have something that a changed stage could get wrong.
var runningQueries = map[string]string{
	"rows that stream to the reader": "SELECT f.id, x.v, y.v, z.v FROM f" + starJoin,
	"groups":                         "SELECT z.v, count(*), sum(f.id), min(y.s) FROM f" + starJoin + " GROUP BY 1",
	"top rows": "SELECT f.id, x.v, y.v, z.v FROM f" + starJoin +
		" ORDER BY 1 DESC, 2, 3, 4 LIMIT 20 OFFSET 3",
	"a limit above stored joins": "SELECT count(*) FROM (SELECT DISTINCT f.id, y.v FROM f" + starJoin + " LIMIT 9)",
	"a shared subplan": "WITH w AS (SELECT f.id, f.a, f.b FROM f" + starJoin + " WHERE z.v < 3) " +
		"SELECT count(*), sum(f.id) FROM w f" + starJoin + " WHERE f.id IN (SELECT id + 1 FROM w)",
	"grouped input": "SELECT count(*), sum(n) FROM (SELECT a, b, id % 9, count(*) n FROM f GROUP BY 1, 2, 3) f" +
		starJoin,
	"a volatile value that is read twice": "WITH w AS (SELECT id, a, b, random() r FROM f) " +
		"SELECT count(*), count(*) FILTER (WHERE f.r = g.r) FROM w f JOIN w g ON f.id = g.id" + starJoin,
	"a division that a join guards": "SELECT count(*), sum(100 / (f.b - 99)) FROM f" + starJoin +
		" WHERE 100 / (f.b - 99 + 0 * y.v) < x.v",
	"outer, semi, anti and mark joins": "SELECT f.id, x.v, z.v, f.b IN (SELECT v FROM z) FROM f " +
		"LEFT JOIN x ON f.a = x.k AND x.v > f.b LEFT JOIN z ON x.v = z.k JOIN y ON f.b = y.k " +
		"WHERE EXISTS (FROM y WHERE y.v = f.a) AND NOT EXISTS (FROM z WHERE z.k = f.id)",
}

// starTables have a few frequent keys, and sizes that their statistics hide. No key of y is 99, as some of f.b are.
func starTables(r *rand.Rand) *catalogtest.Catalog {
	key := func() any { return []any{nil, 1, 2, r.IntN(6), r.IntN(12), r.IntN(12)}[r.IntN(6)] }
	facts := catalogtest.NewTable("f", "id BIGINT, a BIGINT, b BIGINT")
	for id := range 200 {
		facts.Insert(id, key(), []any{key(), key(), 99}[r.IntN(3)])
	}
	facts.TaskRows = 30
	tables := catalogtest.New(facts.SetRows([]int64{200, 1e5, 1e7}[r.IntN(3)], false))
	for _, name := range []string{"x", "y", "z"} {
		table := catalogtest.NewTable(name, "k BIGINT, v BIGINT, s TEXT")
		for i := range 2 + r.IntN(12) {
			table.Insert(key(), r.IntN(8), fmt.Sprint("s", i))
		}
		tables.Add(table.SetRows([]int64{3, 20, 3000}[r.IntN(3)], false))
	}
	return tables
}

// TestChangingARunningStageKeepsItsRows abandons stages and reorders their probes at random moments.
func TestChangingARunningStageKeepsItsRows(t *testing.T) {
	spilledAndAbandoned, dir := 0, t.TempDir()
	for name, sql := range runningQueries {
		decisions := map[string]int{}
		for seed := *propertyFirst; seed < *propertyFirst+*propertySeeds/6; seed++ {
			r := rand.New(rand.NewPCG(seed, 1))
			tables := starTables(r)
			q := backend.Query{SQL: sql, Settings: backend.Settings{
				Mode: record.ModeStatic, Join: "auto", Threads: 1, MemoryLimit: 1 << 30, SpillDir: dir,
			}}
			want, _, err := sortedRows(tables, q, local.Tuning{MinimalOptimizer: true})
			if err != nil {
				t.Fatalf("%s, seed %d, unoptimized: %v", name, seed, err)
			}
			q.Mode, q.Threads, q.NoRuntimeFilters = record.ModeAdaptive, 1+2*r.IntN(2), r.IntN(2) == 0
			tuning := local.Tuning{
				CheckPlans: true, Poison: true, BatchRows: 7, EagerRows: 1 << r.IntN(7), SpillPages: r.IntN(3) == 0,
			}
			got, run, err := sortedRows(tables, q, tuning)
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s, seed %d: got %d rows %.300v, error %v\nwant %d rows %.300v", name, seed,
					len(got), fmt.Sprint(got), err, len(want), fmt.Sprint(want))
			}
			if *run.Rows != int64(len(want)) {
				t.Errorf("%s, seed %d: the record has %d rows, not %d", name, seed, *run.Rows, len(want))
			}
			for _, replan := range run.Replans {
				decisions[replan.Kind]++
			}
			for _, stage := range abandonedStages(t, run) {
				spilledAndAbandoned += int(min(*stage.SpilledBytes, 1))
			}
		}
		if decisions[record.ReplanAbandonedStage] == 0 || decisions[record.ReplanProbeOrder] == 0 {
			t.Errorf("%s: the decisions were only %v", name, decisions)
		}
	}
	if spilledAndAbandoned == 0 {
		t.Error("no stage was abandoned after it had spilled")
	}
}

// The few tags that events have are frequent, which the size of neither table shows.
func TestRunningStagesChangeOnlyForAClearGain(t *testing.T) {
	events := catalogtest.NewTable("events", "tag BIGINT, who BIGINT")
	tags := catalogtest.NewTable("tags", "tag BIGINT, topic BIGINT")
	likes := catalogtest.NewTable("likes", "who BIGINT, topic BIGINT")
	users := catalogtest.NewTable("users", "id BIGINT, age BIGINT")
	for i := range 40_000 {
		events.Insert(i%10, i%5000)
	}
	for i := range 22_000 {
		tags.Insert(max(i%10, i-2000), i%2000)
		likes.Insert(i%5000, i%2003)
	}
	for i := range 5000 {
		users.Insert(i, i)
	}
	tables := catalogtest.New(events.SetRows(4e5, false), tags, likes, users)
	const byTopic = "SELECT sum(e.who * t.topic) FROM events e JOIN tags t ON e.tag = t.tag " +
		"JOIN likes l ON l.who = e.who AND l.topic = t.topic"
	const byAge = "SELECT e.tag, u.age, v.age FROM events e " +
		"JOIN users u ON u.id = e.tag AND u.age %s e.who JOIN users v ON v.id = e.who AND v.age %s e.tag " +
		"ORDER BY u.age + v.age, 1, 2, 3 LIMIT 30"
	var kinds []string
	for _, sql := range []string{byTopic, fmt.Sprintf(byAge, "<=", "<="), fmt.Sprintf(byAge, ">=", ">="),
		fmt.Sprintf(byAge, "<=", ">=")} {
		q := backend.Query{SQL: sql, Settings: backend.Settings{
			Mode: record.ModeStatic, Join: "auto", Threads: 1, MemoryLimit: 1 << 30, NoRuntimeFilters: true,
		}}
		want, _, err := sortedRows(tables, q, local.Tuning{})
		if err != nil {
			t.Fatal(err)
		}
		q.Mode = record.ModeAdaptive
		got, run, err := sortedRows(tables, q, local.Tuning{})
		if err != nil || len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, error %v, want %v", sql, got, err, want)
		}
		for _, replan := range run.Replans {
			if replan.DuringStage != nil {
				kinds = append(kinds, replan.Kind)
			}
		}
	}
	// Of the first two queries by age, one has its selective join first already. The third has none.
	if want := []string{record.ReplanAbandonedStage, record.ReplanProbeOrder}; !slices.Equal(kinds, want) {
		t.Errorf("the decisions were %v, not %v", kinds, want)
	}
}

// abandonedStages also checks that the record can be stored, and has a reason for each.
func abandonedStages(t *testing.T, run *record.Run) (abandoned []record.Stage) {
	var stored bytes.Buffer
	if err := run.Write(&stored); err != nil {
		t.Fatal(err)
	}
	if _, err := record.Read(&stored); err != nil {
		t.Fatal(err)
	}
	for _, stage := range run.Stages {
		explained := slices.ContainsFunc(run.Replans, func(r record.Replan) bool {
			return figure.Value(r.DuringStage) == stage.ID && strings.Contains(r.Reason, "is abandoned")
		})
		if explained != (stage.Status == record.Abandoned) {
			t.Errorf("stage %d is %s, after the decisions %+v", stage.ID, stage.Status, run.Replans)
		}
		if explained {
			abandoned = append(abandoned, stage)
		}
	}
	return abandoned
}
