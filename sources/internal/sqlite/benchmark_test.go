package sqlite

import (
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// BenchmarkPageDecoder sets our decoder of a table's pages beside reading the same rows through SQLite, on one core.
// SQLite applies the filter itself, as it does wherever the decoder is not used.
func BenchmarkPageDecoder(b *testing.B) {
	const rows = 1_000_000
	path := create(b, `CREATE TABLE t (id INTEGER PRIMARY KEY, customer INTEGER, quantity INTEGER,
		price DECIMAL(10,2), weight REAL, day DATE, status TEXT, note TEXT);`+series(rows)+`
		INSERT INTO t SELECT i, i * 7919 % 100000, i % 50, i * 31 % 100000 / 100.0, i / 7.0,
			date('2020-01-01', i % 2000 || ' days'), 'status ' || (i % 5), hex(i * 2654435761) FROM n`)
	for _, shape := range []struct {
		name     string
		fields   []int
		filtered bool
	}{{"all columns", nil, false}, {"two columns", []int{2, 3}, false}, {"one row in 50", []int{2, 3, 7}, true}} {
		for _, way := range []struct {
			name    string
			options Options
		}{{"pages", byPages}, {"sqlite", byStatements}} {
			b.Run(shape.name+"/"+way.name, func(b *testing.B) {
				table := openTable(b, snapshot(b, path, way.options), "t")
				request, want := requestFor(table, shape.fields...), rows
				if shape.filtered {
					equal := expr.Test(expr.OpEq, expr.Ref(request.Columns[0]), expr.Const(types.IntValue(7)))
					request.Filters, want = []*expr.Expr{equal}, rows/50
				}
				for b.Loop() {
					got, scan := 0, must(table.Scan(b.Context(), request))
					err := readBatches(b.Context(), scan, vector.BatchRows, func(batch *vector.Batch) error {
						got += batch.Rows
						return nil
					})
					if err != nil || got != want {
						b.Fatalf("got %d rows, %v", got, err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
			})
		}
	}
}
