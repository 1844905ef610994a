package function_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/logical"
)

var update = flag.Bool("update", false, "write the manual and the expected results anew")

// evaluate computes an expression for rows of the columns a, b, c and so on, which have the given types.
func evaluate(sql string, columns []types.Type, rows ...[]types.Value) ([]types.Value, error) {
	return evaluateIn(dialect.Postgres, sql, columns, rows...)
}

func evaluateIn(d *dialect.Dialect, sql string, columns []types.Type, rows ...[]types.Value) ([]types.Value, error) {
	fields, b := []catalog.Field{{Name: "unused", Type: types.Null}},
		&vector.Batch{Rows: len(rows), Columns: []*vector.Vector{nil}}
	for i, t := range columns {
		column := vector.New(t, len(rows))
		for row, values := range rows {
			column.Set(row, values[i])
		}
		fields, b.Columns = append(fields, catalog.Field{Name: string(rune('a' + i)), Type: t}),
			append(b.Columns, column)
	}
	statement, err := d.Parse("SELECT " + sql + " FROM t")
	if err != nil {
		return nil, err
	}
	tables := catalogtest.New(catalogtest.NewTableOf("t", fields))
	plan, err := bind.Statement(context.Background(), statement, tables, d)
	if err != nil {
		return nil, err
	}
	project := plan.Root.(*logical.Project)
	value := project.Exprs[0]
	if below, isStacked := project.Input.(*logical.Project); isStacked {
		definitions := map[expr.ColumnID]*expr.Expr{}
		for i, column := range below.Output {
			definitions[column.ID] = below.Exprs[i]
		}
		value, project = value.Substitute(definitions), below
	}
	scan, input := project.Input.(*logical.Scan), make([]expr.Column, len(fields))
	for i, field := range scan.Fields {
		input[field] = scan.Read[i]
	}
	evaluator, err := expr.NewEvaluator(nil, []*expr.Expr{value}, input)
	if err != nil {
		return nil, err
	}
	out, err := evaluator.Eval(b)
	if err != nil {
		return nil, err
	}
	results := make([]types.Value, len(rows))
	for i := range results {
		results[i] = out[0].Value(i)
	}
	return results, nil
}

// compareFile fails unless a file holds the text, or with -update writes it.
func compareFile(t *testing.T, path, text string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(string(stored), "\n")
	for i, line := range strings.Split(text+"\n", "\n")[:min(len(want), strings.Count(text, "\n")+1)] {
		if line != want[i] {
			t.Fatalf("%s:%d\n got: %s\nwant: %s\nIf that is intended, run the test with -update.", path, i+1, line,
				want[i])
		}
	}
	if string(stored) != text {
		t.Fatalf("%s has another length; run the test with -update", path)
	}
}

func TestManualIsCurrent(t *testing.T) {
	resultIn := func(d *dialect.Dialect) func(string) string {
		return func(sql string) string {
			results, err := evaluateIn(d, sql, nil, nil)
			switch {
			case err != nil:
				t.Errorf("%s: %v", sql, err)
				return ""
			case d == dialect.SQLite && results[0].Type == types.Double:
				return string(function.AppendSQLiteReal(nil, results[0].F64))
			}
			return results[0].String()
		}
	}
	compareFile(t, "../../docs/functions.md", function.Manual(resultIn(dialect.Postgres)))
	compareFile(t, "../../docs/sqlite-functions.md", function.SQLiteManual(resultIn(dialect.SQLite)))
}

// Each line of the file is an expression, an arrow, and its value and type or its error.
func TestWrittenCases(t *testing.T) {
	const path = "testdata/cases.txt"
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for line := range strings.Lines(string(stored)) {
		sql, _, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if sql == "" || strings.HasPrefix(sql, "#") {
			text.WriteString(line)
		} else if results, err := evaluate(sql, nil, nil); err != nil {
			fmt.Fprintf(&text, "%s => error: %v\n", sql, err)
		} else {
			fmt.Fprintf(&text, "%s => %s (%s)\n", sql, results[0], results[0].Type)
		}
	}
	compareFile(t, path, text.String())
}

func TestAggregateSignatures(t *testing.T) {
	for _, c := range []struct {
		name string
		args []types.Type
		want string
	}{
		{"count", nil, "count [] [] BIGINT"},
		{"sum", []types.Type{types.BigInt}, "sum [BIGINT] [] DECIMAL(38,0)"},
		{"sum", []types.Type{types.Decimal(15, 2)}, "sum [DECIMAL(15,2)] [] DECIMAL(38,2)"},
		{"sum", []types.Type{types.Text},
			"there is no function sum(TEXT); it is written sum(number) or sum(interval); " +
				"CAST(x AS type) converts an argument"},
		{"stddev", []types.Type{types.Integer}, "stddev_samp [DOUBLE] [] DOUBLE"},
		{"median", []types.Type{types.Integer}, "percentile_cont [DOUBLE DOUBLE] [0.5] DOUBLE"},
		{"group_concat", []types.Type{types.Integer}, "string_agg [TEXT TEXT] [,] TEXT"},
		{"lag", []types.Type{types.Date}, "lag [DATE BIGINT DATE] [1 NULL] DATE"},
		{"lead", []types.Type{types.Integer, types.Integer, types.Double}, "lead [DOUBLE BIGINT DOUBLE] [] DOUBLE"},
	} {
		a, err := function.ResolveWindow(c.name, c.args)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %v %v %s", a.Name, a.Params, a.Defaults, a.Result)
		}
		if got != c.want {
			t.Errorf("%s%v: got %s, want %s", c.name, c.args, got, c.want)
		}
	}
}

// DuckDB writes an infinite date or timestamp to Parquet as the greatest number that the column can hold.
func TestInfiniteMomentsStayBeyondAllOthers(t *testing.T) {
	columns := []types.Type{types.Date, types.Timestamp}
	for sign, beyond := range map[int64]string{1: " > TIMESTAMP '200000-01-01'", -1: " < TIMESTAMP '4000-01-01 BC'"} {
		row := []types.Value{
			{Type: types.Date, I64: sign * math.MaxInt32}, {Type: types.Timestamp, I64: sign * math.MaxInt64},
		}
		for _, sql := range []string{
			"a + 1", "a - 1", "a + INTERVAL '1 day'", "a + TIME '12:00'", "date(a)", "b - INTERVAL '1 month'",
			"date_trunc('week', b)", "date_trunc('year', b)", "date_trunc('day', b, 'Asia/Tokyo')",
			"date_bin('1 day', b)", "b AT TIME ZONE 'Asia/Tokyo'", "b AT TIME ZONE 'America/Lima'",
		} {
			if got, err := evaluate("("+sql+")"+beyond, columns, row); err != nil || !got[0].Bool {
				t.Errorf("%s%s: got %v, %v", sql, beyond, got, err)
			}
		}
		got, err := evaluate("b - TIMESTAMP '1900-01-01' > INTERVAL '0'", columns, row)
		if err != nil || got[0].Bool != (sign > 0) {
			t.Errorf("the time from 1900 to %d * infinity is positive: %v, %v", sign, got, err)
		}
	}
}
