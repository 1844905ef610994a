package local_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// TestSharedWindowsAgreeWithOneWorker cuts partitions into pieces of a few rows,
// so that frames, peers and partitions begin and end at every place in a piece.
func TestSharedWindowsAgreeWithOneWorker(t *testing.T) {
	shared := uint64(0)
	for seed := *propertyFirst; seed < *propertyFirst+*propertySeeds; seed++ {
		g := &joinQueries{Rand: rand.New(rand.NewPCG(seed, 0))}
		tables, sql := g.skewedTable(), g.windowQuery()
		q := backend.Query{SQL: sql, Settings: backend.Settings{
			Mode: record.ModeStatic, Join: "auto", Threads: 1, MemoryLimit: 1 << 30,
			SpillDir: t.TempDir(), NoRuntimeFilters: true,
		}}
		want, _, err := sortedRows(tables, q, local.Tuning{})
		if err != nil {
			t.Fatalf("seed %d, one worker: %v\n%s", seed, err, sql)
		}
		q.Threads, q.Partitions = oneOf(g, 2, 5, 16), oneOf(g, 0, 1, 3)
		tuning := local.Tuning{BatchRows: oneOf(g, 1, 3, 7), ForceSpill: g.IntN(10) == 0, Poison: true}
		got, run, err := sortedRows(tables, q, tuning)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, %+v, %+v: error %v\ngot  %.900v\nwant %.900v", seed, q, tuning, err, fmt.Sprint(got),
				fmt.Sprint(want))
		}
		if hasNote(run, "shared a large partition among the workers") {
			shared++
		}
	}
	if shared < *propertySeeds/2 {
		t.Errorf("only %d of %d queries shared a partition", shared, *propertySeeds)
	}
}

func hasNote(run *record.Run, note string) (found bool) {
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) { found = found || slices.Contains(o.Notes, note) })
	}
	return found
}

func (g *joinQueries) skewedTable() catalog.Catalog {
	table := catalogtest.NewTable("t", "id BIGINT, p BIGINT, k BIGINT, v BIGINT, s TEXT")
	table.TaskRows = 20
	nulls, hot, keys := oneOf(g, 0, 0.1, 0.7), oneOf(g, 0.3, 0.9), oneOf(g, 1, 4, 60, 1000)
	nullable := func(value any) any {
		if g.Float64() < nulls {
			return nil
		}
		return value
	}
	for id := range 100 + g.IntN(200) {
		p := g.IntN(9)
		if g.Float64() < hot {
			p = 4
		}
		table.Insert(id, p, nullable(g.IntN(keys)), nullable(g.IntN(50)), nullable(fmt.Sprint("s", g.IntN(30))))
	}
	return catalogtest.New(table)
}

// windowQuery has one answer: what hangs on the order of peers is ordered by id too.
func (g *joinQueries) windowQuery() string {
	partition := oneOf(g, "", "PARTITION BY p")
	order := "ORDER BY k" + oneOf(g, "", " DESC") + oneOf(g, "", " NULLS FIRST", " NULLS LAST")
	filter := func() string { return oneOf(g, "", "", " FILTER (WHERE id % 3 = 0)", " FILTER (WHERE k > 40)") }
	aggregate := func() string {
		return oneOf(g, "sum(v)", "count(*)", "count(s)", "min(s)", "max(v)", "avg(v)", "bit_xor(v)",
			"count(DISTINCT v)") + filter()
	}
	holistic := func() string {
		return oneOf(g, "median(v)", "quantile_cont(v, 0.3)", "quantile_disc(v, 0.9)", "quantile_disc(s, 0.5)",
			"quantile_disc(s, 0)", "quantile_disc(s, 1)", "mode(v)") + filter()
	}
	var calls []string
	for range 1 + g.IntN(3) {
		var call, rest string
		switch g.IntN(7) {
		case 0:
			call, rest = oneOf(g, "rank()", "dense_rank()", "percent_rank()", "cume_dist()"), order
		case 1:
			call, rest = oneOf(g, "row_number()", "ntile(7)", "lag(s, 40)", "lead(v)"), order+", id"
		case 2:
			call = oneOf(g, aggregate(), aggregate(), "first_value(v)", "nth_value(s, 30)", "string_agg(s, ',')")
			rest = order + ", id " + g.frame("ROWS")
		case 3, 4:
			call, rest = aggregate(), order+" "+g.frame(oneOf(g, "RANGE", "GROUPS"))
		case 5:
			call = aggregate()
		default:
			call = holistic()
		}
		calls = append(calls, fmt.Sprintf("%s OVER (%s %s)", call, partition, rest))
	}
	return "SELECT id, " + strings.Join(calls, ", ") + " FROM t"
}

func (g *joinQueries) frame(unit string) string {
	bounds := []string{"UNBOUNDED PRECEDING", "70 PRECEDING", "2 PRECEDING", "CURRENT ROW", "1 FOLLOWING",
		"45 FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := g.IntN(len(bounds) - 1)
	end := max(start+g.IntN(len(bounds)-start), 1)
	return fmt.Sprintf("%s BETWEEN %s AND %s%s", unit, bounds[start], bounds[end],
		oneOf(g, "", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"))
}
