package sqlite

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// awkward has values that SQLite compares differently than their columns' types do.
var awkward = []struct{ declared, values string }{
	{"INTEGER", "1;2;3;-7;'';9223372036854775807"},
	{"REAL", "0.1;0.3;0.1+0.2;2;-0.0;1e300;''"},
	{"DECIMAL(9,2)", "0.3;0.1+0.2;0.7-0.4;24;23.999999999999996;-5.01;''"},
	{"BOOLEAN", "0;1;'t';'false';''"},
	{"DATE", "'2024-01-05';'2024-1-5';'2024/01/06';'2024-01-06 00:00';2460315.5;'0001-01-01';'9999-12-31';''"},
	{"DATETIME", "'2024-01-05 23:30-11:00';'2024-01-06T10:30';'2024-01-07 01:00+14:30';" +
		"'2024-01-05 24:00';'2024-01-06';1704537000;''"},
	{"TEXT", "'oak';'Oak';'o%';'';'é';'5';x'6f616b';'ob'"},
	{"TEXT COLLATE NOCASE", "'oak';'OAK';'Birch';'ash';'_'"},
	{"TEXT COLLATE RTRIM", "'a';'a ';'a  ';'b'"},
	{"STRING", "'abc';5;10;'5x';2.5;'';'+'"},
	{"", "'abc';5;'5';10;2.5;'10'"},
}

func awkwardDatabase(t *testing.T, r *rand.Rand) string {
	var columns, indexes, rows []string
	for i, c := range awkward {
		name := "c" + integerLiteral(int64(i))
		columns, indexes = append(columns, name+" "+c.declared),
			append(indexes, "CREATE INDEX i"+name+" ON t ("+name+");")
	}
	for range 300 {
		var row []string
		for _, c := range awkward {
			values := append(strings.Split(c.values, ";"), "NULL")
			row = append(row, values[r.IntN(1+r.IntN(len(values)))])
		}
		rows = append(rows, "(NULL, "+strings.Join(row, ", ")+")")
	}
	return create(t, "PRAGMA page_size = 512; CREATE TABLE t (id INTEGER PRIMARY KEY, "+
		strings.Join(columns, ", ")+");"+
		strings.Join(indexes, "")+"INSERT INTO t VALUES "+strings.Join(rows, ", ")+
		"; CREATE VIEW v AS SELECT * FROM t; CREATE VIEW d AS SELECT DISTINCT c7, c8 FROM t NOT INDEXED")
}

func like(column *expr.Expr, pattern string) *expr.Expr {
	value := types.TextValue(pattern)
	return expr.Call(must(function.Resolve("like", []types.Type{types.Text, types.Text}, []*types.Value{nil, &value})),
		column, expr.Const(value))
}

func randomFilter(r *rand.Rand, columns []expr.Column, values [][]types.Value, depth int) *expr.Expr {
	i := r.IntN(len(columns))
	column := expr.Ref(columns[i])
	value := func() types.Value { return values[i][r.IntN(len(values[i]))] }
	inner := func() *expr.Expr { return randomFilter(r, columns, values, depth-1) }
	switch choice := r.IntN(12); {
	case choice == 0 && depth > 0:
		return expr.Or(inner(), inner())
	case choice == 1 && depth > 0:
		return expr.And(inner(), inner())
	case choice == 2 && depth > 0:
		return expr.Test(expr.OpNot, inner())
	case choice == 3:
		return expr.Test(expr.OpIsNull, column)
	case choice == 4:
		return &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{column},
			List: []types.Value{value(), value()}}
	case choice < 7 && column.Type == types.Boolean:
		return column
	case choice < 7 && column.Type == types.Text:
		return like(column, value().Str+[]string{"%", "_", ""}[r.IntN(3)])
	}
	sides := []*expr.Expr{column, expr.Const(value())}
	r.Shuffle(2, func(a, b int) { sides[a], sides[b] = sides[b], sides[a] })
	return expr.Test(expr.OpEq+expr.Op(r.IntN(6)), sides...)
}

func TestPushdownNeverChangesTheAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	path := awkwardDatabase(t, r)
	for _, test := range []struct {
		name    string
		options Options
	}{{"t", byStatements}, {"t", byPages}, {"v", byStatements}, {"d", byStatements}} {
		table := openTable(t, snapshot(t, path, test.options), test.name)
		request := requestFor(table)
		values := make([][]types.Value, len(request.Columns))
		if err := readBatches(t.Context(), must(table.Scan(t.Context(), request)), 64, func(b *vector.Batch) error {
			for i, column := range b.Columns {
				for row := range b.Rows {
					values[i] = append(values[i], column.Value(row))
				}
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		all := &vector.Batch{Rows: len(values[0])}
		for i, column := range request.Columns {
			all.Columns = append(all.Columns, vector.FromValues(column.Type, values[i]...))
		}
		for range 400 {
			request.Filters = []*expr.Expr{randomFilter(r, request.Columns, values, 2),
				randomFilter(r, request.Columns, values, 0)}[:1+r.IntN(2)]
			var want []string
			for _, row := range must(must(expr.NewPredicate(nil, expr.And(request.Filters...),
				request.Columns)).Select(all)) {
				want = append(want, rowText(all, int(row)))
			}
			got := must(read(t.Context(), table, request))
			if test.name != "t" {
				slices.Sort(got)
				slices.Sort(want)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%v as %q: got %d rows, want %d", request.Filters, statements(t, table, request), len(got),
					len(want))
			}
		}
	}
}

func keysOf(column int, keys ...int64) []catalog.RuntimeFilter {
	var list []types.Value
	f := &kernel.RuntimeFilter{Keys: int64(len(keys)), Ranged: true, Min: slices.Min(keys), Max: slices.Max(keys)}
	f.Bitmap = make([]uint64, (f.Max-f.Min+1)/64+1)
	for _, key := range keys {
		f.Bitmap[(key-f.Min)/64] |= 1 << ((key - f.Min) % 64)
		list = append(list, types.IntValue(key))
	}
	return []catalog.RuntimeFilter{{Column: column, Keys: f, List: list}}
}

func TestWhatIsPushedDown(t *testing.T) {
	path := create(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, tag TEXT COLLATE NOCASE, k INTEGER); "+
		"CREATE INDEX tk ON t (k);"+
		series(1000)+"INSERT INTO t SELECT i, i % 10, 'x', 1000 - i FROM n")
	table := openTable(t, snapshot(t, path, Options{}), "t")
	base := requestFor(table)
	id, n, tag, k := expr.Ref(base.Columns[0]), expr.Ref(base.Columns[1]), expr.Ref(base.Columns[2]),
		expr.Ref(base.Columns[3])
	number := func(i int64) *expr.Expr { return expr.Const(types.IntValue(i)) }
	for _, test := range []struct {
		filter *expr.Expr
		keys   []catalog.RuntimeFilter
		limit  int64
		want   string
		rows   int
		// shown is what plans and records have in place of want.
		shown string
	}{
		{limit: 5, want: "NOT INDEXED LIMIT 5", rows: 5},
		{filter: expr.Test(expr.OpEq, id, number(7)), want: "NOT INDEXED WHERE id = 7 ORDER BY +id", rows: 1},
		{filter: expr.Test(expr.OpGt, n, number(7)), want: "NOT INDEXED WHERE n > 7", rows: 200},
		{filter: expr.Test(expr.OpLt, k, number(7)), want: "INDEXED BY tk WHERE k < 7 ORDER BY +id", rows: 7},
		{filter: expr.Test(expr.OpLt, k, number(700)), want: "NOT INDEXED WHERE (k < 700 OR k >= '')", rows: 700},
		{filter: like(tag, "X%"),
			want: "NOT INDEXED WHERE (tag COLLATE BINARY >= 'X' AND tag COLLATE BINARY < 'Y' OR tag >= x'')"},
		{keys: keysOf(0, 3, 900),
			want: "NOT INDEXED WHERE id IN (3, 900) ORDER BY +id", rows: 2,
			shown: "NOT INDEXED ORDER BY +id /* and a runtime filter on id */"},
		{filter: expr.Test(expr.OpGt, n, number(7)), keys: keysOf(1, 3, 9),
			want: "NOT INDEXED WHERE (n > 7 AND n IN (3, 9) OR n >= '')", rows: 100,
			shown: "NOT INDEXED WHERE n > 7 /* and a runtime filter on n */"},
		{keys: []catalog.RuntimeFilter{{Column: 0,
			Keys: &kernel.RuntimeFilter{Keys: 9, Ranged: true, Min: 101, Max: 600}}},
			want: "NOT INDEXED WHERE id >= 101 AND id <= 600", rows: 500, shown: "NOT INDEXED"},
	} {
		request := base
		request.Filters, request.RuntimeFilters, request.Limit = test.filter.Conjuncts(), test.keys, test.limit
		got, rows := statements(t, table, request), must(read(t.Context(), table, request))
		if want := "SELECT * FROM t " + cmp.Or(test.shown, test.want); len(got) != 1 || got[0] != want {
			t.Errorf("the tasks are shown as %q, want %q", got, want)
		}
		run := must(table.Scan(t.Context(), request)).(*scan).tasks[0].String()
		if want := "SELECT * FROM t " + test.want; run != want || len(rows) != test.rows {
			t.Errorf("got %d rows from %q, want %d from %q", len(rows), run, test.rows, want)
		}
	}
}

func TestMisfitCountsOnlyInRowsThatAreLeft(t *testing.T) {
	path := create(t, "CREATE TABLE t (id INTEGER, n INTEGER); INSERT INTO t VALUES (1, 4), (2, 'many')")
	for _, options := range []Options{byPages, byStatements} {
		table := openTable(t, snapshot(t, path, options), "t")
		request := requestFor(table)
		below := func(column int, bound int64) []*expr.Expr {
			return []*expr.Expr{expr.Test(expr.OpLt, expr.Ref(request.Columns[column]),
				expr.Const(types.IntValue(bound)))}
		}
		request.Filters = below(0, 2)
		if rows, err := read(t.Context(), table, request); err != nil || len(rows) != 1 {
			t.Errorf("got %q, %v", rows, err)
		}
		request.Filters = below(1, 5)
		_, err := read(t.Context(), table, request)
		wantError(t, err, "'many'")
	}
}

func TestThresholdOnTheKeySkipsTasksAndRows(t *testing.T) {
	const rows = 4 * taskRows
	path := create(t, "CREATE TABLE t (id INTEGER PRIMARY KEY); "+series(rows)+"INSERT INTO t SELECT i FROM n")
	table := openTable(t, snapshot(t, path, byPages), "t")
	for worst, descending := range map[int64]bool{3: false, rows - 2: true} {
		request := requestFor(table)
		request.Threshold = &catalog.Threshold{Threshold: &kernel.Threshold{Descending: descending}}
		scan, got := must(table.Scan(t.Context(), request)), []int64{}
		err := readBatches(t.Context(), scan, 500, func(b *vector.Batch) error {
			got = append(got, b.Columns[0].I64...)
			request.Threshold.Tighten(types.IntValue(worst))
			return nil
		})
		wanted := slices.DeleteFunc(slices.Clone(got), func(id int64) bool {
			return id != worst && id < worst == descending
		})
		if read := scan.Summary().RowsRead; err != nil || len(wanted) != 3 || len(got) > 503 || read > rows/2 {
			t.Errorf("up to %d: read %d rows and gave %d, of which %v are wanted; %v", worst, read, len(got), wanted,
				err)
		}
	}
}
