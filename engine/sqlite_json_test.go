package engine_test

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine"
)

// The last row refutes each guess, when the rows before it have been computed already.
func TestNumbersOutOfJSONStayOnTheLocalEngine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	application(t, path, "CREATE TABLE t (id INTEGER PRIMARY KEY, meta JSON);"+countTo(9000)+
		"INSERT INTO t SELECT i, json_object('sla', 9, 'price', 3, 'mixed', 1, 'tag', 'a') FROM n;"+
		`INSERT INTO t VALUES (9001, '{"sla": 47, "price": 10.5, "mixed": "x", "late": 5}')`)
	e := open(t, path)
	for _, c := range []struct {
		sql, want string
		handsOver bool
	}{
		{"SELECT max(json_extract(meta, '$.sla')) FROM t", "47", false},
		{"SELECT max(meta ->> 'price'), min(meta ->> 'sla'), max(meta ->> 'tag') FROM t", "10.5 9 a", false},
		{"SELECT meta ->> 'sla', count(*) FROM t GROUP BY 1 ORDER BY 1", "9 9000 47 1", false},
		{"SELECT meta ->> 'late' FROM t", strings.Repeat("(null) ", 9000) + "5", false},
		{"SELECT sum(coalesce(meta ->> 'late', 1)) FROM t", "9005", false},
		{"SELECT count(*) FROM t WHERE meta ->> 'mixed' > 5", "1", false},
		{"SELECT max(meta ->> 'mixed') FROM t", "x", true},
		{"SELECT max(coalesce(meta ->> 'tag', 0)) FROM t", "a", true},
	} {
		result, err := e.Run(t.Context(), engine.Query{SQL: c.sql})
		if err != nil {
			t.Fatal(err)
		}
		var cells []string
		batch, err := result.Next()
		for ; err == nil; batch, err = result.Next() {
			for row := range int(batch.NumRows()) {
				for _, column := range batch.Columns() {
					cells = append(cells, column.ValueStr(row))
				}
			}
			batch.Release()
		}
		got, handover := strings.Join(cells, " "), result.Record().Handover
		if !errors.Is(err, io.EOF) || result.Close() != nil || got != c.want || (handover != nil) != c.handsOver {
			t.Errorf("%s gives %.80s (%v), with the hand-over %v", c.sql, got, err, handover)
		}
	}
}
