package spark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
)

const endless = "SELECT count(*) FROM range(0, 1000000000000, 1, 64) WHERE xxhash64(id) = 1"

func TestRealServer(t *testing.T) {
	s := startServer(t, "local[2]")
	b := open(t, addressOf(s.port), s.views, Options{})
	for _, test := range []struct {
		name string
		run  func(*testing.T, backend.Backend)
	}{
		{"sample log", s.testSampleLog}, {"types", s.testTypes}, {"errors", s.testErrors}, {"views", s.testViews},
		{"layouts", s.testLayouts}, {"large result", s.testLargeResult}, {"token", s.testToken}, {"expired session", s.testExpiredSession},
		{"wrong web UI", s.testWrongUI}, {"cancel", s.testCancel}, {"parameters", s.testParameters},
		{"settings", s.testSettings}, {"findings", s.testFindings},
		{"stored keys", s.testStoredKeys}, {"hidden logs", s.testHiddenLogs},
		{"fresh views", s.testFreshViews}, {"long queries", s.testLongQueries},
		{"records agree with the log", s.testAgainstLog},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, b) })
	}
}

func (s *server) testTypes(t *testing.T, b backend.Backend) {
	var expressions, wantTypes, wantValues []string
	for _, c := range [][3]string{
		{"-7Y", "SMALLINT", "-7"}, {"7L", "BIGINT", "7"}, {"1.5F", "REAL", "1.5"}, {"true", "BOOLEAN", "true"},
		{"12345678901234567890.10", "DECIMAL(22,2)", "12345678901234567890.10"}, {"NULL", "TEXT", "NULL"},
		{"'naïve'", "TEXT", "naïve"}, {"X'0AFF'", "BLOB", `\x0aff`}, {"DATE '2024-02-29'", "DATE", "2024-02-29"},
		{"TIMESTAMP '2024-06-01 10:30:00.25+02:00'", "TIMESTAMPTZ", "2024-06-01 08:30:00.25+00"},
		{"date(TIMESTAMP '2024-06-01 02:00:00Z')", "DATE", "2024-06-01"}, {"'${user}'", "TEXT", "${user}"},
		{"TIMESTAMP_NTZ '2024-06-01 08:30:00'", "TIMESTAMP", "2024-06-01 08:30:00"},
		{"INTERVAL '14' MONTH", "INTERVAL", "1 year 2 mons"}, {"INTERVAL '26' HOUR", "INTERVAL", "1 day 02:00:00"},
		{"make_interval(0, 1, 0, 2)", "INTERVAL", "1 mon 2 days"},
		{"array(1.10, NULL)", "DECIMAL(3,2)[]", "[1.10 NULL]"},
		{"map(1, double('NaN'))", "MAP(INTEGER, DOUBLE)", "[(1 NaN)]"},
		{"named_struct('z', -7Y, 'a', array(INTERVAL '26' HOUR, NULL), 'n', NULL)",
			"STRUCT(z SMALLINT, a INTERVAL[], n TEXT)", "(-7 [1 day 02:00:00 NULL] NULL)"},
	} {
		expressions, wantTypes, wantValues = append(expressions, c[0]), append(wantTypes, c[1]), append(wantValues, c[2])
	}
	rows, run, err := runToEnd(t.Context(), b, adaptive("SELECT "+strings.Join(expressions, ", ")))
	must(t, err)
	if want := strings.Join(wantValues, "|"); len(rows) != 1 || rows[0] != want {
		t.Errorf("got  %q\nwant %q", rows, want)
	}
	for i, column := range run.Columns {
		if column.Type != wantTypes[i] {
			t.Errorf("%s has type %s, want %s", expressions[i], column.Type, wantTypes[i])
		}
	}
}

func (s *server) testErrors(t *testing.T, b backend.Backend) {
	for sql, want := range map[string][2]string{
		"SELECT 'é',\n  'é', nope FROM nation":    {"nope", "UNRESOLVED_COLUMN"},
		"SELECT * FROM nowhere":                   {"nowhere", "TABLE_OR_VIEW_NOT_FOUND"},
		"SELECT 1 FROM nation WHERE 1 = = 1":      {"=", "PARSE_SYNTAX_ERROR"},
		"SELECT 1, 10 / r_regionkey FROM region":  {"10 / r_regionkey", "DIVIDE_BY_ZERO"},
		"INSERT INTO region SELECT * FROM region": {"INSERT", "only queries"},
	} {
		_, _, err := runToEnd(t.Context(), b, adaptive(sql))
		fault, ok := errors.AsType[*sqlerr.Error](err)
		if !ok || fault.Offset < 0 || sql[fault.Offset:fault.Offset+fault.Length] != want[0] || !strings.Contains(fault.Message, want[1]) {
			t.Errorf("%s: got %#v, want %s at %q", sql, err, want[1], want[0])
		}
	}
}

func (s *server) testLargeResult(t *testing.T, b backend.Backend) {
	rows, run, err := runToEnd(t.Context(), b, adaptive("SELECT id, repeat('x', IF(id = 7, 9000000, 60)) FROM range(0, 200000, 1, 3)"))
	must(t, err)
	if len(rows) != 200_000 || *run.Rows != 200_000 || len(rows[7]) != 9_000_002 || !strings.HasPrefix(rows[199_999], "199999|") {
		t.Errorf("got %d rows, and the record says %d", len(rows), *run.Rows)
	}
}

func (s *server) testToken(t *testing.T, b backend.Backend) {
	_, err := open(t, addressOf(s.port)+"-stale", nil, Options{}).Explain(t.Context(), adaptive("SELECT 1"))
	if err == nil || !strings.Contains(err.Error(), "check the token") || strings.Contains(err.Error(), testToken) {
		t.Errorf("with a wrong token: %v", err)
	}
	live, logged := s.logged(t, b, adaptive("SELECT count(*) FROM nation"))
	for _, run := range []*record.Run{live, logged} {
		var text strings.Builder
		if must(t, run.Write(&text)); strings.Contains(text.String(), "t0ken") {
			t.Errorf("the token is in a record:\n%s", &text)
		}
	}
}

func (s *server) testExpiredSession(t *testing.T, _ backend.Backend) {
	b := open(t, addressOf(s.port), s.views, Options{})
	for range 2 {
		rows, _, err := runToEnd(t.Context(), b, adaptive("SELECT count(*) FROM region"))
		if must(t, err); rows[0] != "5" {
			t.Errorf("got %v", rows)
		}
		for _, session := range b.(*cluster).sessions {
			must(t, session.remote.Release(t.Context()))
		}
	}
}

func (s *server) testWrongUI(t *testing.T, _ backend.Backend) {
	b := open(t, addressOf(s.port), s.views, Options{UI: s.uiAddress() + "/elsewhere"})
	rows, run, err := runToEnd(t.Context(), b, adaptive("SELECT count(*) FROM region"))
	if must(t, err); rows[0] != "5" || len(run.Warnings) != 1 || run.SpilledBytes != nil {
		t.Errorf("got %v with warnings %q; want the rows, one warning and no spill figure", rows, run.Warnings)
	}
}

func startEndless(ctx context.Context, t *testing.T, b backend.Backend, mark string) backend.Handle {
	h, err := b.Start(ctx, adaptive(mark+endless))
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	eventually(t, "the record shows the stage's tasks", func() bool {
		stage := h.Record().Stages[0]
		return stage.Status == record.Running && *stage.Tasks == 64
	})
	return h
}

func (s *server) testCancel(t *testing.T, b backend.Backend) {
	ctx, cancel := context.WithCancel(t.Context())
	h := startEndless(ctx, t, b, "-- cancel\n")
	cancel()
	if _, err := h.Next(); !errors.Is(err, context.Canceled) || h.Record().Status != record.Cancelled {
		t.Errorf("got %v and status %s", err, h.Record().Status)
	}
	if logged := s.awaitLogged(t, "-- cancel\n"); logged.Status != record.Cancelled {
		t.Errorf("on the server the query is %s: %v", logged.Status, logged.Error)
	}
}

func (s *server) testParameters(t *testing.T, b backend.Backend) {
	const text = `it's \ ${env:HOME} \' -- ? :a 😀`
	query := adaptive("SELECT '😀:a', :a, $b, ?, ?4, typeof(:a), typeof($b), 1-:neg, $7, :x, :real, 1::int,\n" +
		"cast(null AS struct<a:int, c :int>) FROM region WHERE DATE '2024-06-01' > :day LIMIT :one")
	query.Parameters = param.Values{"real": {Go: 0.25}}
	for name, typed := range map[string]string{
		"a": "17", "3": text, "4": "true", "neg": "-5", "7": "NULL", "x": "x'00ff'", "day": "2024-01-01", "one": "1",
		"b": "-0.050",
	} {
		query.Parameters[name] = param.Parse(typed)
	}
	rows, _, err := runToEnd(t.Context(), b, query)
	want := "😀:a|17|-0.050|" + text + `|true|int|decimal(3,3)|6|NULL|\x00ff|0.25|1|NULL`
	if must(t, err); !slices.Equal(rows, []string{want}) {
		t.Errorf("got  %q\nwant %q", rows, want)
	}
	for sql, place := range map[string]string{"SELECT :a, ?4, nope": "nope", "SELECT :a, $z": "$z", "SELECT :a, :z": ":z"} {
		query.SQL = sql
		_, err := b.Explain(t.Context(), query)
		fault, ok := errors.AsType[*sqlerr.Error](err)
		if !ok || fault.Offset < 0 || sql[fault.Offset:fault.Offset+fault.Length] != place {
			t.Errorf("%s: got %#v, want a fault at %s", sql, err, place)
		}
	}
}

// testAgainstLog holds what is worked out from Connect and the web UI against
// the event log, which says outright what ran where.
func (s *server) testAgainstLog(t *testing.T, plain backend.Backend) {
	withUI := open(t, addressOf(s.port), s.views, Options{UI: s.uiAddress()})
	var tied, stages [2]int
	for n := 1; n <= tpch.QueryCount; n++ {
		sql, err := tpch.Query(n, 0.01)
		must(t, err)
		query, variant := adaptive(sql), n+*shift
		if variant%3 == 0 {
			query.Mode = record.ModeStatic
		}
		if variant%4 >= 2 {
			query.Join = "shuffle"
		}
		live, logged := s.logged(t, []backend.Backend{plain, withUI}[variant%2], query)
		if live.Status != record.Done || len(live.Warnings)+len(logged.Warnings) > 0 || live.Mode != logged.Mode || *live.Settings.Partitions != 4 {
			t.Errorf("Q%d: %s %v, warnings %q and %q", n, live.Status, live.Error, live.Warnings, logged.Warnings)
		}
		if findings := slices.Concat(live.Findings(), logged.Findings()); slices.ContainsFunc(findings, isSkew) {
			t.Errorf("Q%d: TPC-H has no skew, but the findings are %+v", n, findings)
		}
		for _, stage := range live.Stages {
			if stages[variant%2]++; stage.Tasks != nil {
				tied[variant%2]++
			}
			if !slices.ContainsFunc(logged.Stages, func(truth record.Stage) bool { return agrees(stage, truth) }) {
				t.Errorf("Q%d: stage %d (%s) is not in the log\nlive:\n%s\nlog:\n%s", n, stage.ID, stage.Name, outline(live), outline(logged))
				break
			}
		}
	}
	t.Logf("stages with times: %d of %d from Connect alone, %d of %d with the web UI", tied[0], stages[0], tied[1], stages[1])
	if tied[0] == 0 || tied[1] < stages[1]*3/4 {
		t.Error("too few stages have times")
	}
}

func isSkew(f record.Finding) bool { return f.Kind == record.FindingSkew }

// agrees reports whether all that is known of a stage is true of another.
func agrees(stage, truth record.Stage) bool {
	withoutIDs := func(name string) string { return strings.Map(dropDigits, name) }
	id := func(s record.Stage) string { return fmt.Sprint(s.Root.Properties[len(s.Root.Properties)-1]) }
	return withoutIDs(stage.Name) == withoutIDs(truth.Name) && stage.Root.Detail == truth.Root.Detail &&
		(stage.Rows == nil || truth.Rows == nil || *stage.Rows == *truth.Rows) &&
		(stage.Tasks == nil || truth.Tasks != nil && *stage.Tasks == *truth.Tasks && id(stage) == id(truth)) &&
		(stage.SpilledBytes == nil || *stage.SpilledBytes == *truth.SpilledBytes)
}

func dropDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}
