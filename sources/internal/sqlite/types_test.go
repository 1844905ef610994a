package sqlite

import (
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

func TestValuesTakeTheirColumnsType(t *testing.T) {
	for _, test := range []struct{ declared, values, wantType, want string }{
		{"INTEGER", "1, '', NULL, -9223372036854775808", "BIGINT", "1 NULL NULL -9223372036854775808"},
		{"unsigned big int", "'7', 3.0", "BIGINT", "7 3"},
		{"REAL", "1, 2.5, '', 9e999", "DOUBLE", "1 2.5 NULL Infinity"},
		{"NUMERIC", "1, 2.75, 1152921504606846976", "DOUBLE", "1 2.75 1.152921504606847e+18"},
		{"DECIMAL(10, 2)", "1, 0.1 + 0.2, -19.99, ''", "DECIMAL(10,2)", "1.00 0.30 -19.99 NULL"},
		{"NUMERIC(18)", "999999999999999999", "DECIMAL(18,0)", "999999999999999999"},
		{"DECIMAL(38,18)", "0.1, 12345678901234567", "DECIMAL(38,18)",
			"0.100000000000000000 12345678901234567.000000000000000000"},
		{"DECIMAL(65,30)", "0.5", "DOUBLE", "0.5"},
		{"BOOLEAN", "0, 1, 't', 'FALSE', ''", "BOOLEAN", "false true true false NULL"},
		{"DATE", "'2024-02-29', '2024-03-01 00:00:00', '2024/3/2', 2460372.5", "DATE",
			"2024-02-29 2024-03-01 2024-03-02 2024-03-03"},
		{"DATETIME", "'2024-06-01T08:30:00.25Z', '2024-06-01 01:00+02:00', '2024-06-01'", "TIMESTAMP",
			"2024-06-01 08:30:00.25 2024-05-31 23:00:00 2024-06-01 00:00:00"},
		{"TIMESTAMP", "1700000000, 253402300799, 253402300799, 5000000", "TIMESTAMP",
			"2023-11-14 22:13:20 9999-12-31 23:59:59 9999-12-31 23:59:59 1970-02-27 20:53:20"},
		{"TIMESTAMP", "1700000000500, 7776000000, -1000", "TIMESTAMP",
			"2023-11-14 22:13:20.5 1970-04-01 00:00:00 1969-12-31 23:59:59"},
		{"TIMESTAMP", "1700000000000001, 0", "TIMESTAMP", "2023-11-14 22:13:20.000001 1970-01-01 00:00:00"},
		{"NUMERIC", "914270358112649217, 1", "BIGINT", "914270358112649217 1"},
		{"DATETIME", "'2024-06-01 08:30:00.999999999 +0000 UTC', '2024-06-01 01:00:00 +0200 CEST m=+0.012345678', " +
			"'2024-06-01 01:00:00 -0300 -03'", "TIMESTAMP",
			"2024-06-01 08:30:00.999999 2024-05-31 23:00:00 2024-06-01 04:00:00"},
		{"timestamp with time zone", "'2024-06-01 01:00-01'", "TIMESTAMPTZ", "2024-06-01 02:00:00+00"},
		{"VARCHAR(3)", "'longer', 5, '', x'6869', x'ff'", "TEXT", `longer 5  hi \xff`},
		{"BLOB", "x'00ff', 'a', x''", "BLOB", `\x00ff \x61 \x`},
		{"", "1, 2, ''", "BIGINT", "1 2 NULL"},
		{"", "1, 2.5", "DOUBLE", "1 2.5"},
		{"", "9007199254740993, 2.5", "TEXT", "9007199254740993 2.5"},
		{"", "2.0, 'three', 'four'", "TEXT", "2.0 three four"},
		{"", "NULL", "NULL", "NULL"},
		{"UUID", "'8c0e-f1'", "TEXT", "8c0e-f1"},
		{"POINT", "'(1,2)'", "TEXT", "(1,2)"},
	} {
		path := create(t, "CREATE TABLE t (c "+test.declared+"); INSERT INTO t VALUES ("+
			strings.ReplaceAll(test.values, ", ", "), (")+")")
		for _, options := range []Options{byPages, byStatements} {
			table := openTable(t, snapshot(t, path, options), "T")
			rows, err := read(t.Context(), table, requestFor(table))
			if got := table.Fields()[0].Type.String(); got != test.wantType || strings.Join(rows, " ") != test.want ||
				err != nil {
				t.Errorf("%s holding %s: got %s %q, %v; want %s %s", test.declared, test.values, got, rows, err,
					test.wantType, test.want)
			}
		}
	}
}

func TestValueThatDoesNotFitIsRefusedOrReadAsText(t *testing.T) {
	for _, test := range []struct{ declared, value string }{
		{"INTEGER", "'n/a'"}, {"INTEGER", "2.5"}, {"REAL", "'1,5'"},
		{"DECIMAL(10,2)", "1.005"}, {"DECIMAL(4,2)", "100"}, {"BOOLEAN", "2"},
		{"DECIMAL(20)", "9e-07"}, {"DECIMAL(10)", "1.0000009"}, {"DECIMAL(10,2)", "19.990000001"},
		{"DECIMAL(38,10)", "1e-300"},
		{"DECIMAL(20)", "1.0000000000000005e+15"},
		{"DATE", "'2023-02-29'"}, {"DATE", "'01/02/2024'"}, {"DATE", "'2024-01-01 08:00'"}, {"DATETIME", "20240131"},
	} {
		path := create(t, `CREATE TABLE "a b" (id INTEGER, c `+test.declared+");"+
			`INSERT INTO "a b" VALUES (1, `+test.value+")")
		table := openTable(t, snapshot(t, path, byPages), "a b")
		if rows, err := read(t.Context(), table, requestFor(table, 0)); err != nil || len(rows) != 1 {
			t.Errorf("%v: without the column, got %v, %v", test, rows, err)
		}
		_, err := read(t.Context(), table, requestFor(table))
		wantError(t, err, "test.db", `column c of "a b"`, test.value, "--as-text 'a b:c'")

		table = openTable(t, snapshot(t, path, Options{TextColumns: []string{"A B:C"}}), "a b")
		if rows, err := read(t.Context(), table, requestFor(table, 1)); err != nil ||
			rows[0] != strings.Trim(test.value, "'") {
			t.Errorf("%v: as text, got %v, %v", test, rows, err)
		}
	}
}

func TestAColumnThatHasNoOneMeaningIsRefused(t *testing.T) {
	for _, test := range []struct{ declared, rows, want string }{
		{"", "(9), (10), ('n/a')", "is read as BIGINT, but holds 'n/a'"},
		{"MONEY", "(9.5), ('n/a')", "is read as DOUBLE, but holds 'n/a'"},
		{"NUMERIC", "(0.5), (9007199254740993)", "is read as DOUBLE, but holds 9007199254740993"},
		{"DATETIME", "(1700000000), (1700000000500)", "holds times in several units"},
		{"DATETIME", "(1700000000), (1700000001), (1700000000500)", "but holds 1700000000500"},
	} {
		path := create(t, "CREATE TABLE t (c "+test.declared+"); CREATE VIEW v AS SELECT * FROM t;"+
			"INSERT INTO t VALUES "+test.rows)
		for _, name := range []string{"t", "v"} {
			table := openTable(t, snapshot(t, path, byPages), name)
			_, err := read(t.Context(), table, requestFor(table))
			wantError(t, err, test.want, "--as-text "+name+":c")
		}
	}
}

func TestMomentsThatAreGuessedOrCutGiveOneWarning(t *testing.T) {
	for _, test := range []struct{ rows, want string }{
		{"(1700000000), (1700000001)", "column at of t holds numbers, which are read as seconds since 1970"},
		{"('2024-06-01 08:30:00.1234567Z'), ('2024-06-01 08:30:00.1234568')", "column at of t " + remarkFiner},
		{"('2024-06-01 08:30:00.1234560'), ('2024.06.01')", ""},
	} {
		rows, want := test.rows, test.want
		var warnings []string
		path := create(t, "CREATE TABLE t (at DATETIME); INSERT INTO t VALUES "+rows)
		options := Options{Warn: func(text string) { warnings = append(warnings, text) }}
		table := openTable(t, snapshot(t, path, options), "t")
		must(read(t.Context(), table, requestFor(table)))
		if got := strings.Join(warnings, "\n"); got != want {
			t.Errorf("%s: got warnings %q, want %q", rows, got, want)
		}
	}
}

func TestAValueThatIsNotReadAsStoredGivesAWarning(t *testing.T) {
	for _, test := range []struct{ declared, value, remark string }{
		{"DECIMAL(10,2)", "0.1 + 0.2", remarkRounded}, {"DECIMAL(30,2)", "1000.1 - 1000", remarkRounded},
		{"INTEGER", "''", remarkEmpty}, {"TEXT", "x'ff'", remarkBinary}, {"BLOB", "5", remarkNumbers},
	} {
		var warnings []string
		path := create(t, "CREATE TABLE t (c "+test.declared+"); INSERT INTO t VALUES ("+test.value+")")
		options := Options{Warn: func(text string) { warnings = append(warnings, text) }}
		table := openTable(t, snapshot(t, path, options), "t")
		must(read(t.Context(), table, requestFor(table)))
		if !slices.Equal(warnings, []string{"column c of t " + test.remark}) {
			t.Errorf("%v: got the warnings %q", test, warnings)
		}
	}
}

func TestAVirtualTableThatCannotBeReadNamesItsModule(t *testing.T) {
	path := create(t, `CREATE TABLE t (c); PRAGMA writable_schema = ON;
		INSERT INTO sqlite_master VALUES ('table', 'notes', 'notes', 0, 'CREATE VIRTUAL TABLE notes USING fts9(body)')`)
	_, err := snapshot(t, path, byPages).Table(t.Context(), "notes")
	wantError(t, err, "table notes cannot be read", "no such module: fts9")
}

func TestViewsAndUnusualTables(t *testing.T) {
	path := create(t, `
		CREATE TABLE t (id INTEGER PRIMARY KEY, price REAL, twice AS (2 * price), "select" TEXT);
		INSERT INTO t (id, price, "select") VALUES (1, 2.25, 'a'), (2, 9, 'b');
		CREATE TABLE shadows (rowid TEXT, oid TEXT); INSERT INTO shadows VALUES ('x', 'y');
		CREATE TABLE keyed (note TEXT, k TEXT PRIMARY KEY) WITHOUT ROWID; INSERT INTO keyed VALUES ('n', 'k');
		CREATE VIRTUAL TABLE words USING fts4(body); INSERT INTO words VALUES ('hello');
		CREATE VIEW maths AS SELECT sqrt(price) AS root, floor(id) AS whole, ln(-id) AS none FROM t;
		CREATE VIEW arms AS SELECT id FROM t UNION ALL SELECT price FROM t UNION ALL SELECT id FROM t WHERE 0;
		CREATE VIEW broken AS SELECT * FROM gone`)
	s := snapshot(t, path, byPages)
	for name, want := range map[string]string{
		"t": "1|2.25|4.5|a 2|9|18|b", "shadows": "x|y", "keyed": "n|k", "words": "hello",
		"maths": "1.5|1|NULL 3|2|NULL", "arms": "1 2 2.25 9",
	} {
		table := openTable(t, s, name)
		if rows, err := read(t.Context(), table, requestFor(table)); err != nil || strings.Join(rows, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", name, rows, err, want)
		}
	}
	_, err := s.Table(t.Context(), "broken")
	wantError(t, err, "test.db", "view broken", "gone")
	if !slices.Contains(s.Names(), "broken") {
		t.Errorf("names %q lack the broken view", s.Names())
	}
}

func TestATableInItsApplicationsCollation(t *testing.T) {
	path := create(t, `CREATE TABLE t (k INT PRIMARY KEY, s TEXT COLLATE NOCASE) WITHOUT ROWID;
		CREATE INDEX by_s ON t (s);`+series(200)+`INSERT INTO t SELECT i, 's' || i FROM n;
		CREATE VIEW sorted AS SELECT * FROM t ORDER BY s || '' COLLATE NOCASE;
		PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, 'NOCASE', 'folded')`)
	s := snapshot(t, path, byPages)
	table := openTable(t, s, "t")
	request := requestFor(table)
	request.Filters = expr.Test(expr.OpEq, expr.Ref(request.Columns[1]), expr.Const(types.TextValue("s7"))).Conjuncts()
	if rows, err := read(t.Context(), table, request); err != nil || !slices.Equal(rows, []string{"7|s7"}) {
		t.Errorf("got %q, %v", rows, err)
	}
	view := openTable(t, s, "sorted")
	_, err := read(t.Context(), view, requestFor(view))
	wantError(t, err, "no such collation sequence: folded")
}

func TestUTF16Database(t *testing.T) {
	path := create(t, "PRAGMA encoding = 'UTF-16be'; CREATE TABLE t (c TEXT); INSERT INTO t VALUES ('größe 😀')")
	table := openTable(t, snapshot(t, path, byPages), "t")
	if rows, err := read(t.Context(), table, requestFor(table)); err != nil || rows[0] != "größe 😀" {
		t.Errorf("got %q, %v", rows, err)
	}
}
