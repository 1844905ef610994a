package local_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/stages/record"
)

// TestRoundsReadTheSteadySideOnce walks 50 steps along the rows of e, by each kind of join.
func TestRoundsReadTheSteadySideOnce(t *testing.T) {
	const rows, rounds = 1000, 50
	tables := catalogtest.New(spreadTable(rows)("e"))
	for _, step := range []string{
		"SELECT y FROM walk JOIN e ON x = n",
		"SELECT y FROM e JOIN walk ON x BETWEEN n AND n + 0.5",
		"SELECT y FROM walk LEFT JOIN e ON x = n",
		"SELECT y FROM e WHERE x IN (SELECT n FROM walk)",
		"SELECT n + 2 AS y FROM walk WHERE -n - 1 NOT IN (SELECT x FROM e WHERE id < 900)",
		"SELECT b.id + 1 AS y FROM e a JOIN walk ON a.x = n JOIN e b ON b.x = a.id + 1",
		"SELECT (SELECT min(id) FROM e WHERE id > n + 1) AS y FROM walk",
	} {
		for _, tuning := range []local.Tuning{{Poison: true}, {Poison: true, ForceSpill: true}} {
			sql := fmt.Sprintf("WITH RECURSIVE walk(n) AS (SELECT CAST(0 AS BIGINT) UNION ALL "+
				"SELECT y FROM (%s) s WHERE y < %d) SELECT count(*) = %d AND sum(n) = %d FROM walk",
				step, 2*rounds, rounds, rounds*(rounds-1))
			got, run, err := sortedRows(tables, backend.Query{SQL: sql, Settings: backend.Settings{
				Mode: record.ModeAdaptive, Join: "auto", Threads: 2, MemoryLimit: 256 << 20, SpillDir: t.TempDir(),
			}}, tuning)
			if err != nil || !slices.Equal(got, []string{"true|"}) {
				t.Fatalf("%s, %+v: got %q, %v", step, tuning, got, err)
			}
			for _, stage := range run.Stages {
				stage.Root.Walk(func(o *record.Operator) {
					if *o.Rows > 2*rows {
						t.Errorf("%s: %s gave %d rows", step, o.Detail, *o.Rows)
					}
				})
			}
		}
	}
}

// TestEstimatesCoverAllRounds has one row in each round, as the planner expects, and then more and more.
func TestEstimatesCoverAllRounds(t *testing.T) {
	const rows = 2000
	tables := catalogtest.New(spreadTable(rows)("e"))
	for step, want := range map[string]string{
		"SELECT n + 1 FROM walk JOIN e ON id = n":                          "Later stages were planned",
		"SELECT max(n) + 1 FROM walk JOIN e ON id = n HAVING count(*) > 0": "Later stages were planned",
		"SELECT 2 * n + id FROM walk, e WHERE id IN (1, 2) AND n < 2000":   "The rounds of a recursion",
	} {
		sql := "WITH RECURSIVE walk(n) AS (SELECT CAST(1 AS BIGINT) UNION ALL " + step + ") SELECT count(*) FROM walk"
		_, run, err := sortedRows(tables, backend.Query{SQL: sql, Settings: backend.Settings{
			Mode: record.ModeAdaptive, Join: "auto", Threads: 2, MemoryLimit: 256 << 20, SpillDir: t.TempDir(),
		}}, local.Tuning{})
		if err != nil {
			t.Fatal(err)
		}
		found := slices.DeleteFunc(run.Findings(), func(f record.Finding) bool { return f.Kind != record.FindingMisestimate })
		if len(found) != 1 || !strings.HasPrefix(found[0].Advice, want) {
			t.Errorf("%s: got %+v, want one finding that says %q", step, found, want)
		}
	}
}

// TestRoundsReadFewPages walks along a table that does not fit. Ten times the rounds must not read it much more.
func TestRoundsReadFewPages(t *testing.T) {
	tables := catalogtest.New(spreadTable(20_000)("e"))
	for _, step := range []string{
		"SELECT y FROM walk JOIN e ON x = n",
		"SELECT y FROM walk JOIN e ON x BETWEEN n AND n + 0.5",
		"SELECT id + 2 AS y FROM walk JOIN e ON x = n OR 19999 - id = -n - 1",
		"SELECT y FROM e WHERE x IN (SELECT n FROM walk)",
		"SELECT (SELECT min(id) FROM e WHERE id > n + 1) AS y FROM walk",
	} {
		var read []int64
		for _, rounds := range []int{10, 100} {
			sql := fmt.Sprintf("WITH RECURSIVE walk(n) AS (SELECT CAST(0 AS BIGINT) UNION ALL "+
				"SELECT y FROM (%s) s WHERE y + 0 * random() < %d) SELECT sum(n) = %d FROM walk",
				step, 2*rounds, rounds*(rounds-1))
			got, run, err := sortedRows(tables, backend.Query{SQL: sql, Settings: backend.Settings{
				Mode: record.ModeAdaptive, Join: "auto", Threads: 2, MemoryLimit: 256 << 20, SpillDir: t.TempDir(),
			}}, local.Tuning{ForceSpill: true})
			if err != nil || !slices.Equal(got, []string{"true|"}) {
				t.Fatalf("%s: got %q, %v", step, got, err)
			}
			read = append(read, *run.ReadBackBytes)
		}
		if read[1] > read[0]*3/2 {
			t.Errorf("%s: read back %d bytes, and then %d", step, read[0], read[1])
		}
	}
}
