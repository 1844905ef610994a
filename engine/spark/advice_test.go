package spark

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/stages/record"
)

func (s *server) testSettings(t *testing.T, b backend.Backend) {
	const zone = "spark.sql.session.timeZone"
	query := adaptive("SELECT date(TIMESTAMP '2024-06-01 02:00:00Z'), 1 / 0")
	query.SparkConf = []string{zone + "=Asia/Tokyo", "spark.sql.ansi.enabled=false", zone + "=America/Lima"}
	for range 2 {
		rows, run, err := runToEnd(t.Context(), b, query)
		if must(t, err); rows[0] != "2024-05-31|NULL" || run.Settings.Extra[zone] != "America/Lima" {
			t.Errorf("got %v under %v", rows, run.Settings.Extra)
		}
	}
	expect(t, b, query.SQL, "Division by zero")

	root, count := s.layOut(t, "a.parquet"), adaptive("SELECT count(*) FROM t")
	write(t, filepath.Join(root, "b.parquet"), []byte("damaged"))
	count.SparkConf = []string{"spark.sql.files.ignoreCorruptFiles=true"}
	_, _, err := runToEnd(t.Context(), open(t, addressOf(s.port), []View{{"t", root}}, Options{}), count)
	if err == nil || !strings.Contains(err.Error(), "b.parquet") {
		t.Errorf("with a damaged file: got %v", err)
	}
	for conf, want := range map[string]string{
		"spark.sql.files.openCost=1":            "is no setting",
		"spark.executor.memory=8g":              "is no setting",
		"spark.hadoop.fs.s3a.secret.key=hidden": "is no setting",
		"fs.azure.account.key hidden==":         "NAME=VALUE",
		"spark.sql.variable.substitute=true":    "daftui sets",
		"spark.sql.ansi.enabled=perhaps":        "perhaps",
	} {
		query.SparkConf = []string{conf}
		for range 2 {
			_, err := b.Explain(t.Context(), query)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
				t.Errorf("%s: got %v", conf, err)
			}
		}
	}
}

func findingOf(t *testing.T, run *record.Run, kind string) record.Finding {
	t.Helper()
	findings := run.Findings()
	at := slices.IndexFunc(findings, func(f record.Finding) bool { return f.Kind == kind })
	if at < 0 {
		t.Fatalf("no %s among %+v, from\n%s", kind, findings, outline(run))
	}
	return findings[at]
}

// following gives a query with the flags that a finding advises.
func following(t *testing.T, query backend.Query, finding record.Finding) backend.Query {
	t.Helper()
	if finding.Flag == "" {
		t.Fatalf("%+v has no flag", finding)
	}
	for flag := range slices.Chunk(strings.Fields(finding.Flag), 2) {
		switch flag[0] {
		case "--mode":
			query.Mode = flag[1]
		case "--partitions":
			query.Partitions, _ = strconv.Atoi(flag[1])
		default:
			query.SparkConf = append(query.SparkConf, flag[1])
		}
	}
	return query
}

// testFindings runs a query with each fault, and then again as its finding advises.
func (s *server) testFindings(t *testing.T, plain backend.Backend) {
	var files []string
	for i := range 100 {
		files = append(files, fmt.Sprint(i, ".parquet"))
	}
	b := open(t, addressOf(s.port), []View{{"tiny", s.layOut(t, files...)}}, Options{UI: s.uiAddress()})
	tasks := func(run *record.Run, f record.Finding) int { return *run.Stages[*f.Stage-1].Tasks }
	for _, c := range []struct {
		kind, mode, sql string
		helped          func(before, after *record.Run, f record.Finding) bool
	}{
		{record.FindingSkew, record.ModeStatic, "SELECT b.id, max(a.id) FROM range(0, 40000, 1, 8) a " +
			"JOIN range(0, 40, 1, 1) b ON IF(a.id % 50 > 0, 1, a.id) = b.id GROUP BY 1",
			func(_, after *record.Run, _ record.Finding) bool {
				splits := func(r record.Replan) bool { return r.Kind == record.ReplanSkewSplit }
				return slices.ContainsFunc(after.Replans, splits) && !slices.ContainsFunc(after.Findings(), isSkew)
			}},
		{record.FindingSpill, record.ModeStatic,
			"SELECT max(n) FROM (SELECT rank() OVER (PARTITION BY id % 999 ORDER BY id) AS n FROM range(240000))",
			func(_, after *record.Run, _ record.Finding) bool { return *after.SpilledBytes == 0 }},
		{record.FindingRowsMultiplied, record.ModeAdaptive,
			"SELECT max(a.id + b.id) FROM range(400) a JOIN range(400) b ON a.id % 40 = b.id % 40",
			func(before, after *record.Run, f record.Finding) bool { return tasks(after, f) > tasks(before, f) }},
		{record.FindingTinyFiles, record.ModeAdaptive, "SELECT count(*) FROM tiny",
			func(before, after *record.Run, f record.Finding) bool { return tasks(after, f) < tasks(before, f) }},
	} {
		query := adaptive(c.sql)
		query.Mode, query.Join = c.mode, "shuffle"
		before, logged := s.logged(t, b, query)
		finding := findingOf(t, before, c.kind)
		if fromLog := findingOf(t, logged, c.kind); fromLog.Advice != finding.Advice {
			t.Errorf("the run gives %+v, and its log %+v", finding, fromLog)
		}
		_, after, err := runToEnd(t.Context(), b, following(t, query, finding))
		if must(t, err); !c.helped(before, after, finding) {
			t.Errorf("%s did not help:\n%s\n%s", finding.Flag, outline(before), outline(after))
		}
	}
	_, alone, err := runToEnd(t.Context(), plain,
		adaptive("SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY -id) AS n FROM range(60000))"))
	must(t, err)
	if spill := findingOf(t, alone, record.FindingSpill); spill.Flag != "" || spill.Operator == nil {
		t.Errorf("without the web UI, a sort in one task gives %+v", spill)
	}
}
