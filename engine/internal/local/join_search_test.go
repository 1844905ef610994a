package local_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// searchForms are the joins of a and b on the condition $C, each with the same rows made from the table of its pairs.
// $V is a column of b, and $O an order of b's rows.
var searchForms = [...]struct{ sql, fromPairs string }{
	{"SELECT a.id, b.id FROM a JOIN b ON $C", "SELECT i, j FROM pairs"},
	{"SELECT a.id, b.id FROM a LEFT JOIN b ON $C", "SELECT id, j FROM a LEFT JOIN pairs ON i = id"},
	{"SELECT a.id, b.id FROM a FULL JOIN b ON $C", "SELECT a.id, b.id FROM a LEFT JOIN pairs ON i = a.id FULL JOIN b ON j = b.id"},
	{"SELECT id FROM a WHERE EXISTS (FROM b WHERE $C)", "SELECT DISTINCT i FROM pairs"},
	{"SELECT id FROM a WHERE NOT EXISTS (FROM b WHERE $C)", "SELECT id FROM a EXCEPT SELECT i FROM pairs"},
	{"SELECT id, EXISTS (FROM b WHERE $C) FROM a", "SELECT id, id IN (SELECT i FROM pairs) FROM a"},
	{
		"SELECT id FROM a WHERE x NOT IN (SELECT y FROM b WHERE $C)",
		"SELECT id FROM a EXCEPT SELECT i FROM pairs WHERE same IS NOT FALSE",
	},
	{
		"SELECT id, x IN (SELECT y FROM b WHERE $C) FROM a",
		"SELECT id, CASE WHEN bool_or(same) THEN true WHEN count(j) = count(same) THEN false END " +
			"FROM a LEFT JOIN pairs ON i = id GROUP BY id",
	},
	{
		"SELECT a.id, q.id, q.sum FROM a, LATERAL (SELECT id, a.id + id AS sum FROM b WHERE $C ORDER BY $O LIMIT 1) q",
		"SELECT i, j, i + j FROM pairs WHERE place = 1",
	},
	{
		"SELECT a.id, q.id FROM a LEFT JOIN LATERAL (SELECT id FROM b WHERE $C ORDER BY $O LIMIT 1) q ON q.id % 3 > 0",
		"SELECT id, j FROM a LEFT JOIN pairs ON i = id AND place = 1 AND j % 3 > 0",
	},
	{
		"SELECT id, (SELECT coalesce(id, 0) FROM b WHERE $C ORDER BY $O LIMIT 1) FROM a",
		"SELECT id, j FROM a LEFT JOIN pairs ON i = id AND place = 1",
	},
	{"SELECT id, (SELECT max($V) FROM b WHERE $C) FROM a", "SELECT id, max(v) FROM a LEFT JOIN pairs ON i = id GROUP BY id"},
	{
		"SELECT a.id, q.id FROM a, LATERAL (SELECT id FROM b WHERE $C ORDER BY $O LIMIT 3 OFFSET 1) q",
		"SELECT i, j FROM pairs WHERE place BETWEEN 2 AND 4",
	},
	{
		"SELECT id, (SELECT sum(id) FROM (SELECT id FROM b WHERE $C ORDER BY $O LIMIT 2) q) FROM a",
		"SELECT id, sum(j) FROM a LEFT JOIN pairs ON i = id AND place <= 2 GROUP BY id",
	},
	{
		"SELECT id, q.* FROM a, LATERAL (SELECT count(*), avg(id), min($V) FILTER (id % 2 = 0) FROM b WHERE $C) q",
		"SELECT id, count(j), avg(j), min(v) FILTER (j % 2 = 0) FROM a LEFT JOIN pairs ON i = id GROUP BY id",
	},
	{
		"SELECT a.id, max(a.y), count(b.id), sum(b.id) FROM a LEFT JOIN b ON $C GROUP BY a.id",
		"SELECT id, max(y), count(j), sum(j) FROM a LEFT JOIN pairs ON i = id GROUP BY id",
	},
	{
		"SELECT a.id, count(*), max($V) FROM b, a WHERE $C GROUP BY a.id",
		"SELECT i, count(*), max(v) FROM pairs GROUP BY i",
	},
	{"SELECT DISTINCT ON (a.id) a.id, b.id FROM b, a WHERE $C ORDER BY a.id, $O", "SELECT i, j FROM pairs WHERE place = 1"},
	{
		"SELECT a.id, b.id FROM a LEFT JOIN b ON $C QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY $O) = 1",
		"SELECT id, j FROM a LEFT JOIN pairs ON i = id AND place = 1",
	},
	{"SELECT DISTINCT a.id FROM a, b WHERE $C", "SELECT DISTINCT i FROM pairs"},
	{
		"SELECT id FROM a WHERE EXISTS (FROM range(3) r(n) WHERE NOT EXISTS (FROM b WHERE id % 3 = n AND $C))",
		"SELECT id FROM a LEFT JOIN pairs ON i = id GROUP BY id HAVING count(DISTINCT j % 3) < 3",
	},
}

// everyPair tests each pair of rows, since no index or rule sees through a condition that calls random.
const everyPair = "WITH pairs AS MATERIALIZED (SELECT a.id AS i, b.id AS j, $V AS v, a.x = b.y AS same, " +
	"row_number() OVER (PARTITION BY a.id ORDER BY $O) AS place FROM a, b WHERE ($C) OR random() < 0) "

// inRounds gives the rows of the query $Q by a recursion, which runs it for a few rows of a at a time.
const inRounds = `WITH RECURSIVE whole AS (FROM a), r AS (
	SELECT 0 AS n, s.* FROM (SELECT 1) one LEFT JOIN ($Q) s(first) ON false
	UNION ALL (
		WITH turn AS MATERIALIZED (SELECT max(n) AS n FROM r HAVING max(n) < 12),
			a AS MATERIALIZED (SELECT whole.* FROM whole JOIN turn ON id % 12 = n)
		SELECT n + 1, s.* FROM turn LEFT JOIN ($Q) s ON true))
SELECT * EXCLUDE (n) FROM r WHERE first IS NOT NULL`

// TestSearchedJoinsAgreeWithEveryPair joins on random conditions, over values that are NULL, NaN, infinite or huge.
func TestSearchedJoinsAgreeWithEveryPair(t *testing.T) {
	notes := map[string]int{}
	for seed := *propertyFirst; seed < *propertyFirst+*propertySeeds; seed++ {
		g := &joinQueries{Rand: rand.New(rand.NewPCG(seed, 7))}
		tables, column := catalogtest.New(g.searchedTable("a"), g.searchedTable("b")), g.searchedColumn()
		form, condition := oneOf(g, searchForms[:]...), g.searchedCondition(2)
		nearest := oneOf(g, "", "a.k = b.k AND ") + "b." + column + oneOf(g, " < ", " <= ", " > ", " >= ") + "a." + column
		if g.IntN(8) == 0 {
			form, condition = searchForms[0], nearest
			form.sql = "SELECT a.id, $V FROM a ASOF LEFT JOIN b ON $C"
			form.fromPairs = "SELECT id, " + map[bool]string{true: "max", false: "min"}[strings.Contains(nearest, "<")] +
				"(v) FROM a LEFT JOIN pairs ON i = id GROUP BY id"
		} else if !strings.HasSuffix(form.sql, "JOIN b ON $C") && g.IntN(2) == 0 {
			condition = nearest + oneOf(g, "", "", " AND "+condition)
		}
		spell := strings.NewReplacer("$C", condition, "$V", "b."+column,
			"$O", "b."+column+oneOf(g, "", " DESC")+oneOf(g, "", " NULLS FIRST", " NULLS LAST")+", b.id").Replace
		q := backend.Query{SQL: spell(everyPair + form.fromPairs), Settings: backend.Settings{
			Mode: record.ModeStatic, Join: "auto", Threads: 1, MemoryLimit: 256 << 20, SpillDir: t.TempDir(),
		}}
		want, _, err := sortedRows(tables, q, local.Tuning{})
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, q.SQL)
		}
		q.SQL, q.Mode = spell(form.sql), oneOf(g, record.ModeStatic, record.ModeAdaptive)
		q.Join, q.Threads = oneOf(g, "auto", "shuffle"), oneOf(g, 1, 3)
		tuning := local.Tuning{CheckPlans: true, BatchRows: oneOf(g, 0, 3, 7), ForceSpill: g.IntN(4) == 0, Poison: true}
		if g.IntN(5) == 0 && !strings.Contains(q.SQL, "FULL") {
			q.SQL, tuning.ForceSpill = strings.ReplaceAll(inRounds, "$Q", q.SQL), true
		}
		got, run, err := sortedRows(tables, q, tuning)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, %+v, %+v:\ngot %d rows %.600v, error %v\nwant %d rows %.600v", seed, q, tuning,
				len(got), fmt.Sprint(got), err, len(want), fmt.Sprint(want))
		}
		for _, step := range run.Plans.Rules {
			notes[step.Rule]++
		}
		for _, stage := range run.Stages {
			stage.Root.Walk(func(o *record.Operator) {
				for _, note := range o.Notes {
					notes[note]++
				}
			})
		}
	}
	for _, note := range []string{
		"sorted index", "sorted index within frequent keys", "sorted index for each branch of the OR",
		"sorted index for each range", "shared heavy partitions among the workers", "built in chunks",
		"sorted both sides, so that a chunk meets few pages", "sorted its build side once, so that a round reads few pages",
		"running_totals", "unnest_keys",
	} {
		if notes[note] == 0 && *propertySeeds >= 200 {
			t.Errorf("no join noted %q", note)
		}
	}
}

func (g *joinQueries) searchedColumn() string {
	return oneOf(g, "x", "x", "y", "big", "f", "r", "d", "wide", "s", "day", "at")
}

func (g *joinQueries) searchedTable(name string) *catalogtest.Table {
	table := catalogtest.NewTable(name, "id BIGINT, k BIGINT, x INTEGER, y BIGINT, big BIGINT, f DOUBLE, r REAL, "+
		"d DECIMAL(8,2), wide DECIMAL(30,1), s TEXT, day DATE, at TIMESTAMP")
	table.TaskRows = 20
	nulls, values := oneOf(g, 0, 0.05, 0.4), oneOf(g, 3, 12, 28)
	texts := oneOf(g, []string{"a long prefix "}, []string{"", "1", "1\xff", "é", "É", "K", "\u212a", "%", `\`})
	wides := oneOf(g, []string{"1%023d.5"}, []string{"%d.5"}, []string{"%d.5", "1%023d.5", "-1%023d.5"})
	for id := range oneOf(g, 1, 12, 60, 130) {
		n := func() int { return g.IntN(values) }
		double := oneOf(g, float64(n())/10, float64(n()), float64(n()), oneOf(g, math.NaN(), math.Inf(1), math.Inf(-1), 1e40))
		row := []any{
			id, oneOf(g, 0, 0, 0, 1, n()), n() - 2, n(), fmt.Sprint(math.MaxInt64 - int64(n())), fmt.Sprint(double),
			fmt.Sprint(float32(n()) / 10), fmt.Sprintf("%d.%d5", n(), g.IntN(2)), fmt.Sprintf(oneOf(g, wides...), n()),
			fmt.Sprint(oneOf(g, texts...), n()), fmt.Sprintf("2024-0%d-%02d", 1+g.IntN(2), 1+n()),
			fmt.Sprintf("2024-03-01 10:%02d:%02d", n(), oneOf(g, 0, 0, 59)),
		}
		for i := 1; i < len(row); i++ {
			if g.Float64() < nulls {
				row[i] = nil
			}
		}
		table.Insert(row...)
	}
	return table
}

func (g *joinQueries) searchedCondition(depth int) string {
	if depth > 1 && g.IntN(6) == 0 {
		ranges := []string{
			"abs(a.x - b.y) <= 2", "abs(a.f - b.f) < 9", "a.y BETWEEN b.x AND b.y", "b.s BETWEEN a.s AND a.s || 'z'",
			"a.x <= b.y AND b.x < a.y", "a.day BETWEEN b.day - 20 AND b.day",
		}
		both := oneOf(g, "", "a.k = b.k AND ") + oneOf(g, ranges...) + " AND " + oneOf(g, ranges...)
		return fmt.Sprintf(oneOf(g, "%s%.0s", "(%s OR %s)", "(%[2]s OR %[1]s)"), both, g.searchedCondition(0))
	}
	if depth > 1 && g.IntN(10) == 0 {
		return oneOf(g, "a.x = ANY ([b.x, b.k, b.y])", "list_contains([a.f, a.y, a.f], b.f)", "b.s = ANY ([a.s, NULL])") +
			oneOf(g, "", " AND "+g.searchedCondition(0))
	}
	if depth > 0 && g.IntN(3) > 0 {
		x, y := g.searchedCondition(depth-1), g.searchedCondition(depth-1)
		return fmt.Sprintf(oneOf(g, "(%s AND %s)", "(%s AND %s)", "(%s OR %s)", "(%s OR %s)", "(%s AND NOT %s)",
			"(a.k = b.k AND %s AND %s)", "(a.k = b.k AND (%s OR %s))", "coalesce(%s, %s)", "((%s AND %s) IS NOT FALSE)",
			"((%s OR %s) IS NULL)", "CASE WHEN %s THEN a.y > 1 ELSE %s END"), x, y)
	}
	sides := oneOf(g, [2]string{"a.", "b."}, [2]string{"b.", "a."})
	column, number := g.searchedColumn(), oneOf(g, "x", "y", "big", "f", "r", "d", "wide")
	return "(" + strings.NewReplacer(
		"$p", sides[0]+column, "$q", sides[1]+column, "$m", sides[0]+number, "$n", sides[1]+number,
		"$a.", sides[0], "$b.", sides[1], "?", oneOf(g, "<", "<=", "<", "<=", ">", ">=", "=", "<>"),
		"#", oneOf(g, "0", "1", "3", "0.1", "0.3"),
	).Replace(oneOf(g,
		"($p, $a.id) ? ($q, $b.id)", "$p = $q", "$p ? $q", "$p ? $q", "$p IS NULL", "$a.x ? 4", "$p IS DISTINCT FROM $q", "$p IS NOT DISTINCT FROM $q",
		"$p = $q OR ($q IS NULL AND $p IS NULL)", "$p = $q OR $p IS NULL", "$p ? coalesce($q, $p)",
		"$a.x BETWEEN $b.x AND $b.y", "$a.x >= $b.x AND ($b.y IS NULL OR $a.x < $b.y)", "$a.d ? $b.x",
		"abs($m - $n) ? #", "abs($m - $n) <= $a.y", "$m - $n BETWEEN -# AND 2", "($m - $n) / 2 ? #", "-2 * ($m - $n) ? #",
		"CAST($a.d - $b.d AS INTEGER) ? 1", "abs($a.x - $b.x) + abs($a.y - $b.y) ? 4", "abs($a.day - $b.day) ? 2",
		"greatest($a.x, $b.x) ? least($a.y, $b.y)", "least($a.f, $b.f) - $a.x ? #", "$a.at - $b.at ? INTERVAL '2 minutes'",
		"abs(extract(epoch FROM $a.at - $b.at)) ? 60", "abs(date_diff('minute', $a.at, $b.at)) ? 1",
		"date_diff('month', $a.day, $b.day) ? 0",
		"$a.s LIKE $b.s || '%'", "upper($a.s) ILIKE replace($b.s, '1', '_')", "starts_with($a.s, $b.s)",
		"left($a.s, $b.x) = $b.s", "$b.s = substr($a.s, 1, length($b.s))",
		"CASE WHEN length($a.s) > 99 THEN CAST($a.s AS INTEGER) ? $b.x ELSE $a.x = $b.y END",
	)) + ")"
}

// TestJoinsTestFewPairs runs each query of testdata/near_linear.sql with either table the larger, so that each side is
// built. The pairs that are tested and do not come out must be few beside the rows.
func TestJoinsTestFewPairs(t *testing.T) {
	const rows, mostPerRow = 2000, 20
	text, err := os.ReadFile("testdata/near_linear.sql")
	if err != nil {
		t.Fatal(err)
	}
	small, large := spreadTable(rows), spreadTable(3*rows)
	for _, tables := range []catalog.Catalog{catalogtest.New(small("a"), large("b")), catalogtest.New(large("a"), small("b"))} {
		for sql := range strings.SplitSeq(strings.TrimSuffix(string(text), ";\n"), ";\n") {
			_, run, err := sortedRows(tables, backend.Query{SQL: sql, Settings: backend.Settings{
				Mode: record.ModeStatic, Join: "auto", Threads: 2, MemoryLimit: 256 << 20, SpillDir: t.TempDir(),
			}}, local.Tuning{BatchRows: 256})
			if err != nil {
				t.Fatalf("%s: %v", sql, err)
			}
			var tested int64
			for _, stage := range run.Stages {
				stage.Root.Walk(func(o *record.Operator) {
					if o.Join != nil && o.Join.PairsTested != nil {
						tested += *o.Join.PairsTested
					}
				})
			}
			if tested == 0 || tested > mostPerRow*4*rows {
				t.Errorf("%s\ntested %d pairs", sql, tested)
			}
		}
	}
}

// spreadTable makes tables in which x is unique but for two NULLs, y is x + 2, and k and same have few values.
func spreadTable(rows int) func(name string) *catalogtest.Table {
	return func(name string) *catalogtest.Table {
		table := catalogtest.NewTable(name, "id BIGINT, k BIGINT, same BIGINT, x BIGINT, y BIGINT, f DOUBLE, s TEXT, at TIMESTAMP")
		for id := range rows {
			row := []any{
				id, id % 2, 7, id, id + 2, fmt.Sprint(id), fmt.Sprintf("a long prefix %05d", id),
				fmt.Sprintf("2024-03-01 %02d:%02d:%02d", id/3600, id/60%60, id%60),
			}
			if id >= rows-2 {
				row[3], row[4] = nil, nil
			}
			table.Insert(row...)
		}
		return table
	}
}
