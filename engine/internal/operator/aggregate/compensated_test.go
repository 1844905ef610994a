package aggregate

import (
	"database/sql"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// pricesIn fills a table t(k, x), and gives the same rows as batches. The first groups hold the special cases.
func pricesIn(t *testing.T, db *sql.DB, groups int64) (batches []*vector.Batch) {
	t.Helper()
	if _, err := db.Exec("CREATE TABLE t (k, x)"); err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, uint64(groups)))
	for range 20 {
		const rows = 250
		keys, values := vector.New(types.BigInt, rows), vector.New(types.Double, rows)
		for row := range rows {
			k, x := r.Int64N(groups), float64(r.IntN(1e6)-1e5)/100
			special := []float64{math.NaN(), math.Inf(1), math.Inf(r.IntN(2) - 1)}
			if k < int64(len(special)) {
				x = special[k]
			}
			if keys.I64[row], values.F64[row] = k, x; math.IsNaN(x) {
				values.SetNull(row)
			}
			if _, err := db.Exec("INSERT INTO t VALUES (?, ?)", k, x); err != nil { // SQLite stores NaN as NULL.
				t.Fatal(err)
			}
		}
		batches = append(batches, &vector.Batch{Rows: rows, Columns: []*vector.Vector{keys, values}})
	}
	return batches
}

func sumsInSQLite(t *testing.T, db *sql.DB) (lines []string) {
	t.Helper()
	rows, err := db.Query("SELECT k, sum(x), avg(x) FROM t GROUP BY k")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	value := func(f sql.NullFloat64) types.Value {
		return types.Value{Type: types.Double, Null: !f.Valid, F64: f.Float64}
	}
	for rows.Next() {
		var k int64
		var sum, mean sql.NullFloat64
		if err := rows.Scan(&k, &sum, &mean); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, vectortest.Line([]types.Value{types.IntValue(k), value(sum), value(mean)}))
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestCompensatedSumsHaveSQLitesDigits(t *testing.T) {
	input := operatortest.Columns(1, types.BigInt, types.Double)
	var calls []expr.Aggregate
	for _, name := range []string{function.CompensatedSum, function.CompensatedMean} {
		calls = append(calls, expr.Aggregate{Func: name, Args: []*expr.Expr{expr.Ref(input[1])}, Output: input[1]})
	}
	spec, err := NewSpec(input, input[:1], calls)
	if err != nil {
		t.Fatal(err)
	}
	for groups, allowance := range map[int64]int64{6: 8 << 20, 400: 4 << 10} {
		db, err := sql.Open("sqlite3", ":memory:")
		if err != nil {
			t.Fatal(err)
		}
		batches := pricesIn(t, db, groups)
		want := slices.Sorted(slices.Values(sumsInSQLite(t, db)))
		env, free := operatortest.Env(t, allowance, vector.BatchRows)
		var grouped []string
		if err := run(env, spec, batches, func(b *vector.Batch) error {
			grouped = append(grouped, vectortest.Lines(b)...)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		folded, err := byFolding(1, calls, batches)
		slices.Sort(grouped)
		slices.Sort(folded)
		if err != nil || !slices.Equal(grouped, want) || !slices.Equal(folded, want) {
			t.Errorf("%d groups: %v\ngrouped %v\n folded %v\n SQLite %v", groups, err, grouped, folded, want)
		}
		free()
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
