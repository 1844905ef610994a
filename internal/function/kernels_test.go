package function_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/logical"
)

// everyday has an expression for each kernel with a path of its own for whole batches.
var everyday = []string{
	"n / 7", "n % 1000", "-n", "abs(price - 500)", "greatest(n, 5)", "least(n, -n)", "price / n", "price * 1.07 + 5",
	"round(price, 1)", "floor(price)", "ceil(price)", "trunc(price, 1)", "round(x, 2)", "floor(x)", "sqrt(abs(x))",
	"price::int", "price::float8", "price::real", "x::bigint", "n::text", "price::text",
	"n::text::bigint", "price::text::decimal(15,2)", "price::text::float8",
	"n IN (3, 70000000, -5, 1, 2, 900, 1000000000, 8, 13, 21)",
	"CASE WHEN price < 0 THEN 'debt' WHEN price < 100 THEN 'low' ELSE 'high' END",
	"date_trunc('month', day)", "strftime(day, '%Y-%m')", "extract(year FROM day)", "day + INTERVAL '1 month'",
	"coalesce(dayname(day), 'never')",
	"date_trunc('quarter', moment)", "date_trunc('week', moment)", "date_trunc('hour', moment)",
	"extract(hour FROM moment)",
	"strftime(moment, '%Y-%m-%d %H')", "strptime(left(moment::text, 10), '%Y-%m-%d')",
	"upper(note)", "lower(note)", "length(note)", "reverse(note)", "substr(note, 3, 5)", "lpad(note, 40, '0')",
	"note || n", "printf('%05d %s', n, price)",
	"note LIKE '%special%requests%'", "note LIKE '%s_ecial%'", "note LIKE 'bold%'", "note ILIKE '%Kelvin%'",
	"note ~ 'special.*requests'", "note ~* '(bold|final) [a-z]+s'", `regexp_extract(note, '(\w+)ly', 1)`,
	"regexp_replace(note, '[aeiou]', '', 'g')",
}

const everydayColumns = "n BIGINT, price DECIMAL(15,2), x DOUBLE, day DATE, moment TIMESTAMP, note TEXT"

func compileEveryday(sql string) (*expr.Expr, []expr.Column) {
	tables := catalogtest.New(catalogtest.NewTable("t", everydayColumns))
	project := check(bind.Query(context.Background(), "SELECT "+sql+" FROM t", tables)).Root.(*logical.Project)
	return project.Exprs[0], project.Input.Columns()
}

// everydayBatch has dates from a given day on. An odd one has NULLs and letters beyond ASCII too.
func everydayBatch(r *rand.Rand, columns []expr.Column, rows int, firstDay int64, odd bool) *vector.Batch {
	words := strings.Fields("special requests bold final deposits slyly pending accounts among the KELVIN " +
		"carefully ironic foxes sleep")
	if odd {
		words = append(words, "\u212aelvin", "spécial")
	}
	b := &vector.Batch{Rows: rows}
	for _, column := range columns {
		v := vector.New(column.Type, rows)
		for row := range rows {
			number := r.Int64N(2_000_000)>>r.IntN(20) - 1000
			value := types.Value{I64: number, F64: float64(number) / 8, Null: odd && r.IntN(10) == 0}
			switch column.Type {
			case types.Date:
				value.I64 = firstDay + r.Int64N(600)
			case types.Timestamp:
				value.I64 = firstDay*types.MicrosPerDay + r.Int64N(600*types.MicrosPerDay)
			case types.Text:
				for range r.IntN(12) {
					value.Str += words[r.IntN(len(words))] + " "
				}
			}
			v.Set(row, value)
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

// Folding one row at a time takes none of the paths for constants, domains or patterns that recur.
func TestBatchesAgreeWithSingleRows(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 2))
	for _, sql := range everyday {
		e, columns := compileEveryday(sql)
		evaluator := check(expr.NewEvaluator(nil, []*expr.Expr{e}, columns))
		for i, firstDay := range []int64{19_000, 19_000, 18_700, -300, 900_000, 19_000} {
			b := everydayBatch(r, columns, 700, firstDay, i%2 == 1)
			got := check(evaluator.Eval(b))[0]
			for row := i; row < b.Rows; row += 7 {
				constants := map[expr.ColumnID]*expr.Expr{}
				for c, column := range columns {
					constants[column.ID] = expr.Const(b.Columns[c].Value(row))
				}
				single := e.Substitute(constants)
				if want := check(expr.Fold(single)); got.Value(row).SQL() != want.SQL() {
					t.Fatalf("%s: got %s, want %s", single, got.Value(row).SQL(), want.SQL())
				}
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, sql := range everyday {
		e, columns := compileEveryday(sql)
		evaluator := check(expr.NewEvaluator(nil, []*expr.Expr{e}, columns))
		batch := everydayBatch(rand.New(rand.NewPCG(1, 2)), columns, vector.BatchRows, 19_000, false)
		b.Run(sql, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				check(0, evaluator.EachNarrow(batch, func(*vector.Batch, []*vector.Vector) error { return nil }))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Rows), "ns/row")
		})
	}
}
