package local_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

var (
	propertySeeds = flag.Uint64("property.seeds", 250, "how many random queries each property test tries")
	propertyFirst = flag.Uint64("property.first", 0, "the seed of the first of them")
)

// TestPlansAgree runs random join queries over skewed, correlated tables full
// of NULLs, whose statistics lie. Both modes must give the rows of the
// unoptimized plan, under every join strategy, thread count and memory limit.
func TestPlansAgree(t *testing.T) {
	decisions, answered := map[string]int{}, uint64(0)
	for seed := *propertyFirst; seed < *propertyFirst+*propertySeeds; seed++ {
		g := &joinQueries{Rand: rand.New(rand.NewPCG(seed, 0))}
		tables, sql := g.tables(), g.query()
		plain := backend.Query{SQL: sql, Settings: backend.Settings{
			Mode: record.ModeStatic, Join: "broadcast", Threads: 1, MemoryLimit: 1 << 30,
			SpillDir: t.TempDir(), NoRuntimeFilters: true,
		}}
		want, _, err := sortedRows(tables, plain, local.Tuning{MinimalOptimizer: true, CheckPlans: true})
		if err != nil {
			t.Fatalf("seed %d, unoptimized: %v\n%s", seed, err, sql)
		}
		answered += uint64(min(len(want), 1))
		for _, mode := range []string{record.ModeStatic, record.ModeAdaptive, record.ModeAdaptive} {
			q := plain
			q.Mode, q.NoRuntimeFilters = mode, g.IntN(5) == 0
			q.Join = oneOf(g, "auto", "auto", "auto", "shuffle", "broadcast")
			q.Threads, q.Partitions = oneOf(g, 1, 2, 5), oneOf(g, 0, 0, 0, 3, 24)
			q.MemoryLimit = oneOf[int64](g, 16<<20, 64<<20, 4<<30)
			tuning := local.Tuning{
				CheckPlans: true, BatchRows: oneOf(g, 0, 0, 7), ForceSpill: g.IntN(12) == 0, Poison: true,
				EagerRows: []int64{0, 1, 0, 20}[seed%4],
			}
			got, run, err := sortedRows(tables, q, tuning)
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d, %+v, %+v:\ngot %d rows %.600v, error %v\nwant %d rows %.600v", seed, q, tuning,
					len(got), fmt.Sprint(got), err, len(want), fmt.Sprint(want))
			}
			if mode == record.ModeStatic && len(run.Replans)+len(run.Samples) > 0 {
				t.Fatalf("seed %d: static mode sampled or re-planned: %+v", seed, run.Replans)
			}
			for _, replan := range run.Replans {
				decisions[replan.Kind]++
			}
			for _, step := range run.Plans.Rules {
				decisions[step.Rule]++
			}
			decisions["sample"] += len(run.Samples)
			if hasNote(run, "spread a small probe side over the workers") {
				decisions["spread"]++
			}
		}
	}
	t.Logf("%d queries had rows; decisions: %v", answered, decisions)
	if *propertySeeds < 200 {
		return
	}
	if answered < *propertySeeds/2 {
		t.Errorf("only %d of %d queries had rows", answered, *propertySeeds)
	}
	for _, kind := range []string{
		"sample", "spread", record.ReplanJoinOrder, record.ReplanBuildSide, record.ReplanJoinStrategy,
		record.ReplanCoalesce, record.ReplanEmptyInput, record.ReplanStageOrder,
		record.ReplanProbeOrder, record.ReplanAbandonedStage,
		"aggregate_early", "filter_shared", "group_before_expand", "infer_filters", "outer_to_inner_join", "split_or",
	} {
		if decisions[kind] == 0 {
			t.Errorf("no query led to the decision or rule %s", kind)
		}
	}
}

func TestHeavyPartitionIsShared(t *testing.T) {
	events := catalogtest.NewTable("events", "id BIGINT, who BIGINT")
	users := catalogtest.NewTable("users", "id BIGINT, tier BIGINT")
	for i := range 40_000 {
		events.Insert(i, max(7, i%4000-3500))
	}
	for i := range 400 {
		users.Insert(i, i%3)
	}
	for _, sql := range []string{
		"SELECT tier, count(*), sum(e.id * tier) FROM events e JOIN users u ON who = u.id GROUP BY tier",
		"SELECT tier, count(*), sum(e.id) FROM events e FULL JOIN users u ON who = u.id AND e.id % 3 <> tier GROUP BY tier",
		"SELECT sum(id) FROM users u WHERE NOT EXISTS (FROM events e WHERE who = u.id AND e.id > tier)",
	} {
		q := backend.Query{SQL: sql, Settings: backend.Settings{
			Mode: record.ModeStatic, Join: "broadcast", Partitions: 8, Threads: 4, MemoryLimit: 1 << 30,
			SpillDir: t.TempDir(), NoRuntimeFilters: true,
		}}
		want, _, err := sortedRows(catalogtest.New(events, users), q, local.Tuning{})
		if err != nil {
			t.Fatal(err)
		}
		for _, mode := range []string{record.ModeStatic, record.ModeAdaptive} {
			q.Join, q.Mode = "shuffle", mode
			got, run, err := sortedRows(catalogtest.New(events, users), q, local.Tuning{})
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, error %v, want %v", sql, got, err, want)
			}
			heavy := 0
			for _, stage := range run.Stages {
				stage.Root.Walk(func(o *record.Operator) { heavy += figure.Value(o.Join).HeavyPartitions })
			}
			isSkew := func(f record.Finding) bool { return f.Kind == record.FindingSkew }
			if heavy != 1 || slices.ContainsFunc(run.Findings(), isSkew) {
				t.Errorf("%s, %s: %d heavy partitions, and the findings %v", sql, mode, heavy, run.Findings())
			}
		}
	}
}

func sortedRows(tables catalog.Catalog, q backend.Query, tuning local.Tuning) ([]string, *record.Run, error) {
	engine := local.New(func(context.Context, backend.Query) (catalog.Catalog, error) { return tables, nil })
	engine.Tuning = tuning
	handle, err := engine.Start(context.Background(), q)
	if err != nil {
		return nil, nil, err
	}
	defer handle.Close()
	var rows []string
	for {
		batch, err := handle.Next()
		if errors.Is(err, io.EOF) {
			slices.Sort(rows)
			return rows, handle.Record(), nil
		} else if err != nil {
			return nil, nil, err
		}
		for i := range int(batch.NumRows()) {
			var row strings.Builder
			for _, column := range batch.Columns() {
				row.WriteString(column.ValueStr(i) + "|")
			}
			rows = append(rows, row.String())
		}
		batch.Release()
	}
}

// joinQueries makes random tables and queries. Every relation, be it a table or
// a subquery, has the columns id, a, b, v (integers) and s (text).
type joinQueries struct {
	*rand.Rand
	aliases int
	shared  bool
}

const propertyTables = 4

func oneOf[T any](g *joinQueries, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *joinQueries) tables() catalog.Catalog {
	tables := catalogtest.New()
	for i := range propertyTables {
		table := catalogtest.NewTable(fmt.Sprint("t", i), "id BIGINT, a BIGINT, b INTEGER, v BIGINT, s TEXT")
		table.TaskRows = 9
		nulls, hot := oneOf(g, 0, 0, 0.1, 0.4), oneOf(g, 0, 0.2, 0.4)
		nullable := func(value any) any {
			if g.Float64() < nulls {
				return nil
			}
			return value
		}
		for id := range oneOf(g, 1, 12, 25, 25, 40, 40) {
			a := g.IntN(25)
			if g.Float64() < hot {
				a = 3
			}
			table.Insert(id, nullable(a), nullable((a+g.IntN(2))%12), nullable(g.IntN(10)),
				nullable(fmt.Sprint("s", a%7)))
		}
		if g.IntN(4) > 0 {
			table.SetRows(oneOf[int64](g, 2, 3000, 60_000, 2_000_000, 50_000_000), false)
		}
		if g.IntN(2) == 0 {
			table.SetStatistics(oneOf(g, "id", "a", "b"), catalog.Statistics{Distinct: oneOf(g, 0.0, 2, 1e6)})
		}
		tables.Add(table)
	}
	return tables
}

func (g *joinQueries) query() string {
	with := ""
	if g.IntN(4) == 0 {
		with, g.shared = "WITH w AS "+g.subquery(1)+" ", true
	}
	from, aliases := g.from(2, 2+g.IntN(3))
	x, y := oneOf(g, aliases...), oneOf(g, aliases...)
	switch g.IntN(13) {
	case 8: // A chain of inner joins that ends in a text key.
		return fmt.Sprintf("SELECT z.s, count(*), sum(x.v) FROM %s x, %s y, %s z WHERE %s AND y.b = z.id AND %s "+
			"GROUP BY 1",
			g.table(), g.table(), g.table(), g.key("x", "y"), g.condition([]string{"x", "y", "z"}, 0))
	case 9: // Readers that each want some rows of a shared query.
		return fmt.Sprintf("WITH u AS %s SELECT x.id, y.v FROM u x JOIN u y ON %s WHERE x.a %s AND y.a %s AND %s",
			g.unshared(), g.key("x", "y"), g.comparison(), g.comparison(), g.condition([]string{"x"}, 0))
	case 7:
		return fmt.Sprintf("%sSELECT %[2]s.s, %[2]s.id, count(*), sum(%[3]s.v), count(DISTINCT %[3]s.a), "+
			"count(DISTINCT %[3]s.b) %[4]s GROUP BY 1, 2", with, x, y, from)
	case 4:
		sets := oneOf(g, "ROLLUP (1, 2)", "CUBE (1, 2)", "GROUPING SETS ((1), (2))", "1, ROLLUP (2)")
		other := oneOf(g, "min(%s.s)", "count(DISTINCT %s.id)", "sum(%s.v) FILTER (WHERE 3 < 4)", "count(%s.a)")
		having := oneOf(g, "", "", " HAVING "+x+".b IS NULL", " HAVING "+x+".b > 2", " HAVING grouping("+x+".b) = 0")
		return fmt.Sprintf("%sSELECT %[2]s.b, %[3]s.s, count(*), avg(%[3]s.v), %[4]s %[5]s GROUP BY %[6]s%[7]s", with,
			x, y, fmt.Sprintf(other, x), from, sets, having)
	case 5:
		return fmt.Sprintf("%sSELECT %[2]s.b %% 3, min(%[2]s.v), max(%[3]s.s), count(DISTINCT %[3]s.a) %[4]s GROUP "+
			"BY 1", with, x, y, from)
	case 6:
		return fmt.Sprintf("%sSELECT coalesce(%[2]s.b, 0), count(*), avg(%[3]s.v) FILTER (WHERE %[3]s.b > 2), "+
			"min(%[2]s.a) %[4]s GROUP BY 1", with, x, y, from)
	case 0:
		return fmt.Sprintf("%sSELECT %[2]s.id, %[3]s.s, %[4]s %[5]s", with, x, y, g.condition(aliases, 1), from)
	case 1:
		return fmt.Sprintf("%sSELECT count(DISTINCT %[2]s.a), sum(DISTINCT %[3]s.v) FILTER (WHERE %[2]s.b > 2), "+
			"avg(%[3]s.v), count(*) %[4]s", with, x, y, from)
	case 2:
		return fmt.Sprintf("%sSELECT %[2]s.b, count(DISTINCT %[3]s.s), count(%[3]s.a), max(%[3]s.v) %[4]s GROUP BY 1",
			with, x, y, from)
	case 3:
		return fmt.Sprintf("%sSELECT %[2]s.a, %[3]s.v %[4]s ORDER BY 1, 2 DESC LIMIT 9 OFFSET 1", with, x, y, from)
	}
	return fmt.Sprintf("%sSELECT %[2]s.s, count(%[3]s.id), sum(%[3]s.v), min(%[3]s.s) %[4]s GROUP BY 1", with, x, y,
		from)
}

func (g *joinQueries) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

// from gives the FROM and WHERE clauses of a join of so many relations.
func (g *joinQueries) from(depth, relations int) (sql string, aliases []string) {
	aliases = []string{g.alias()}
	sql = "FROM " + g.relation(depth) + " " + aliases[0]
	for range relations - 1 {
		alias := g.alias()
		on := g.key(oneOf(g, aliases...), alias)
		aliases = append(aliases, alias)
		switch g.IntN(8) {
		case 0:
			on += " AND " + g.key(oneOf(g, aliases...), alias)
		case 1:
			on += " AND " + g.condition(aliases, 0)
		}
		sql += fmt.Sprintf(" %s %s %s ON %s",
			oneOf(g, "JOIN", "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"),
			g.relation(depth), alias, on)
	}
	terms := []string{"true"}
	for range g.IntN(depth + 2) {
		terms = append(terms, g.condition(aliases, depth))
	}
	return sql + " WHERE " + strings.Join(terms, " AND "), aliases
}

func (g *joinQueries) key(x, y string) string {
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("%s.a IS NOT DISTINCT FROM %s.%s", x, y, oneOf(g, "id", "b"))
	case 1:
		return fmt.Sprintf("%s.a + 1 = %s.id", x, y)
	case 2:
		return fmt.Sprintf("%[1]s.s = %[2]s.s AND %[1]s.v < %[2]s.v", x, y)
	}
	return fmt.Sprintf("%s.%s = %s.%s", x, oneOf(g, "id", "a", "b"), y, oneOf(g, "id", "id", "a"))
}

func (g *joinQueries) relation(depth int) string {
	switch {
	case g.shared && g.IntN(3) == 0:
		return "w"
	case depth > 0 && g.IntN(4) == 0:
		return g.subquery(depth - 1)
	}
	return g.table()
}

func (g *joinQueries) table() string { return fmt.Sprint("t", g.IntN(propertyTables)) }

// unshared is a subquery that does not read w.
func (g *joinQueries) unshared() string {
	g.shared = false
	return g.subquery(1)
}

func (g *joinQueries) comparison() string {
	return oneOf(g, "< 9", "<= 11.5", "> 1", ">= 2", "<> 3", "= 3")
}

func (g *joinQueries) subquery(depth int) string {
	from, aliases := g.from(depth, 1+g.IntN(2))
	x, y := aliases[0], aliases[len(aliases)-1]
	switch g.IntN(7) {
	case 0, 1:
		return fmt.Sprintf("(SELECT %[1]s.a AS id, min(%[2]s.a) AS a, count(*) AS b, max(%[2]s.v) AS v, "+
			"min(%[1]s.s) AS s %[3]s GROUP BY 1 HAVING sum(%[2]s.v) > %[4]d)", x, y, from, g.IntN(8))
	case 2:
		return fmt.Sprintf("(SELECT %[1]s.id, %[2]s.a, %[1]s.b, %[2]s.v, %[1]s.s %[3]s ORDER BY 4, 3, 2, 1, 5 "+
			"LIMIT 15)", x, y, from)
	case 3:
		return fmt.Sprintf("(SELECT %[1]s.id, %[2]s.a, %[1]s.b, count(*) OVER (PARTITION BY %[2]s.a) AS v, %[1]s.s "+
			"%[3]s)", x, y, from)
	case 4:
		return fmt.Sprintf("(SELECT %[1]s.id, %[2]s.a, %[1]s.b, %[2]s.v, %[1]s.s %[3]s %[4]s SELECT a, a, b, 1, s "+
			"FROM t0 WHERE v < 4)", x, y, from, oneOf(g, "UNION", "UNION ALL"))
	}
	return fmt.Sprintf("(SELECT %[1]s.id, coalesce(%[2]s.a, 3) AS a, %[1]s.b, %[2]s.v, %[1]s.s %[3]s)", x, y, from)
}

func (g *joinQueries) condition(aliases []string, depth int) string {
	x, y := oneOf(g, aliases...), oneOf(g, aliases...)
	column := x + "." + oneOf(g, "id", "a", "b", "v")
	if depth > 0 && g.IntN(3) == 0 {
		from, inner := g.from(depth-1, 1+g.IntN(2))
		z := oneOf(g, inner...)
		switch g.IntN(3) {
		case 0:
			return fmt.Sprintf("%sEXISTS (SELECT 1 %s AND %s)", oneOf(g, "", "NOT "), from, g.key(x, z))
		case 1:
			return fmt.Sprintf("%s %sIN (SELECT %s.%s %s)", column, oneOf(g, "", "NOT "), z, oneOf(g, "id", "a"), from)
		}
		return fmt.Sprintf("%s >= (SELECT %s(%s.v) %s%s)", column, oneOf(g, "min", "count"), z, from,
			oneOf(g, "", " AND "+z+".a = "+y+".a"))
	}
	switch g.IntN(9) {
	case 0:
		return fmt.Sprintf("%s IS %sNULL", column, oneOf(g, "", "NOT ", "NOT "))
	case 1:
		return fmt.Sprintf("%s.s LIKE '%s'", x, oneOf(g, "s%", "s%", "%3", "x%"))
	case 2:
		return fmt.Sprintf("(%s AND %s OR %s)", g.condition(aliases, 0), g.condition(aliases, 0),
			g.condition(aliases, depth))
	case 3:
		return fmt.Sprintf("%s %sIN (1, 3, 4, 8%s)", column, oneOf(g, "", "NOT "), oneOf(g, "", "", ", NULL"))
	case 4:
		return fmt.Sprintf("%s + 4 > %s.v", column, y)
	case 5:
		return fmt.Sprintf("NOT (coalesce(%s, 0) * 2 > 14.5)", column)
	}
	return column + " " + g.comparison()
}
