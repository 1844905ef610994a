package sqlite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

func openStored(t testing.TB, s *Snapshot, name string) catalog.Table {
	return must(catalog.Typed(t.Context(), must(s.Table(t.Context(), name)), catalog.Reading{AsStored: true}))
}

func TestValuesAsStored(t *testing.T) {
	for _, c := range []struct{ declared, values, want string }{
		{"DATE", "'2024-05-02 10:00'), (NULL", "TEXT: 2024-05-02 10:00, NULL"},
		{"DATETIME", "1717200000", "BIGINT: 1717200000"},
		{"BOOLEAN", "1), (0", "BIGINT: 1, 0"},
		{"DECIMAL(4,2)", "14.0), (125000.995", "DOUBLE or integer: 14, 125000.995"},
		{"NUMERIC", "914270358112649217", "BIGINT: 914270358112649217"},
		{"REAL", "14), (0.5", "DOUBLE: 14, 0.5"},
		{"INT", "1), (2.5", "DOUBLE or integer: 1, 2.5"},
		{"INT", "'one'", "TEXT: one"},
		{"JSON", "x'7b7d'", `BLOB: \x7b7d`},
		{"", "2.0), (0.5", "DOUBLE: 2, 0.5"},
		{"", "2.0), (1), (0.5", "column c of t holds reals among short integers and fractions"},
		{"NUMERIC", "914270358112649217), (0.5", "column c of t holds reals among integers"},
		{"INT", "1), (2), (''", "column c of t holds text among integers"},
		{"TEXT", "'a'), ('b'), (x'00'", "column c of t holds blobs among text"},
	} {
		path := create(t, "CREATE TABLE t(c "+c.declared+"); INSERT INTO t VALUES ("+c.values+")")
		for _, options := range []Options{byPages, byStatements} {
			table := openStored(t, snapshot(t, path, options), "t")
			got := table.Fields()[0].Type.String()
			if table.Fields()[0].WholeIsInteger {
				got += " or integer"
			}
			rows, err := read(t.Context(), table, requestFor(table, 0))
			got += ": " + strings.Join(rows, ", ")
			if handOver, is := errors.AsType[*sqlerr.NeedsSQLite](err); is {
				got = handOver.Detail
			}
			if got != c.want {
				t.Errorf("%s of %s: got %q (%v), want %q", c.declared, c.values, got, err, c.want)
			}
		}
	}
}

func TestAFilterHidesNoValueOfAnotherClass(t *testing.T) {
	for _, stray := range []string{"'n/a'", "2.7", "x'00'"} {
		path := create(t, "CREATE TABLE t(n INT); CREATE INDEX i ON t(n);"+series(20_000)+
			"INSERT INTO t SELECT iif(i = 19000, "+stray+", -i) FROM n")
		table := openStored(t, snapshot(t, path, byStatements), "t")
		request := requestFor(table, 0)
		request.Filters = []*expr.Expr{expr.Test(expr.OpGe, expr.Ref(request.Columns[0]),
			expr.Const(types.IntValue(3)))}
		_, err := read(t.Context(), table, request)
		if _, handsOver := errors.AsType[*sqlerr.NeedsSQLite](err); !handsOver {
			t.Errorf("with %s among the integers: got %v", stray, err)
		}
	}
}

func TestAffinityCollationAndRowid(t *testing.T) {
	s := snapshot(t, create(t, `
		CREATE TABLE t(a TEXT COLLATE nocase, b, oid DATE, d FLOAT, e BIGINT);
		INSERT INTO t(rowid, a) VALUES (7, 'x');
		CREATE TABLE keyed(k ANY PRIMARY KEY) STRICT, WITHOUT ROWID;
		CREATE VIEW v AS SELECT a, e + 1 AS sum, CAST(e AS TEXT) AS text, b COLLATE RTRIM AS trimmed, d
			FROM t WHERE e < 5 ORDER BY d`), byPages)
	affinities := []string{"none", "blob", "text", "numeric", "integer", "real"}
	for name, want := range map[string]string{
		"t":     "a text nocase, b blob, oid numeric, d real, e integer, rowid integer hidden",
		"keyed": "k blob",
		"v":     "a text nocase, sum none, text text, trimmed blob rtrim, d real",
	} {
		var got []string
		for _, f := range openStored(t, s, name).Fields() {
			text := strings.TrimSpace(fmt.Sprint(f.Name, " ", affinities[f.Affinity], " ", f.Collation))
			if f.Hidden {
				text += " hidden"
			}
			got = append(got, text)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s has %q, want %s", name, got, want)
		}
	}
	table := openStored(t, s, "t")
	if rows := must(read(t.Context(), table, requestFor(table, 5, 0))); !slices.Equal(rows, []string{"7|x"}) {
		t.Errorf("got %q", rows)
	}
}

func TestOnlyUsedColumnsAreInferred(t *testing.T) {
	s := snapshot(t, create(t, `CREATE TABLE t(a); INSERT INTO t VALUES (1);
		CREATE VIEW v AS SELECT a + 1 AS used, abs(-9223372036854775807 - a) AS fails FROM t`), byPages)
	view := must(s.Table(t.Context(), "v"))
	uses := func(name string) bool { return name == "used" }
	table := must(catalog.Typed(t.Context(), view, catalog.Reading{Uses: uses}))
	if got := table.Fields()[0].Type; got != types.BigInt {
		t.Errorf("the used column is %s", got)
	}
	_, err := catalog.Typed(t.Context(), view, catalog.Reading{})
	wantError(t, err, "view v cannot be read", "integer overflow")
}
