package ui

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

func TestNothingRunsUntilAsked(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 100, 30).expect("▸3 Stages", "planned").do("1 2 4 5 6 7 m")
	if bench.started.Load() != 0 {
		t.Error("a query ran")
	}
	d.do("3 r").expect("done", "next: static")
	drive(t, bench, Options{}, 100, 30).expect("▸1 Query").do("r").expect("no query yet")
}

func TestEscCancelsARunAndKeysWorkMeanwhile(t *testing.T) {
	bench := newPlayback(t)
	bench.live = midway(bench)
	d := explore(t, bench, 100, 30)
	d.send(keyMessage("r"))
	d.until(func() bool { return d.run.Status == record.Running })
	d.expect("running", "50%", "esc cancel")
	d.send(keyMessage("4r"))
	d.expect("▸4 Timeline", "Still running")
	d.do("esc").expect("cancelled")
	d.close()
	if started, closed := bench.started.Load(), bench.closed.Load(); started != 1 || closed != 1 {
		t.Errorf("%d jobs were started and %d closed", started, closed)
	}
}

func TestEachJobIsClosed(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 100, 30).do("r r r q")
	d.close()
	if !d.quit || bench.closed.Load() != 3 {
		t.Errorf("quit is %v, and %d of 3 jobs were closed", d.quit, bench.closed.Load())
	}
}

func TestResultsArePaged(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 100, 30).do("r 6 G").expect("row 3,000,000 of 3,000,000", "2999999")
	if read := bench.rowsRead.Load(); read > 1000 {
		t.Errorf("%d rows were read", read)
	}
	d.do("g / 54321 enter").expect("row 18,108 of .* column 4").do("n").expect("row 54,322 of").
		do("N").do("N").expect("No further match")
	d.do("y")
	if got := d.sent.String(); got != ansi.SetSystemClipboard("54321") {
		t.Errorf("copying sent %q", got)
	}
}

func TestTheEditorTakesKeysOnlyOnceEntered(t *testing.T) {
	bench := newPlayback(t)
	d := drive(t, bench, Options{}, 100, 30).do("enter qr7 space lin tab space l_s tab").expect("▸1 Query")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("3"), Alt: true})
	d.settle()
	d.expect("▸3 Stages")
	if want := `qr7 lineitem "l_ship date"`; d.quit || bench.explained.SQL != want {
		t.Errorf("planned %q, want %q", bench.explained.SQL, want)
	}
}

func TestAPasteIsNeverTakenForKeys(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 100, 30)
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("select q\rfrom r"), Paste: true})
	d.expect("1 select q", "2 from r").do("ctrl+z ctrl+z esc")
	if d.quit || bench.started.Load() != 0 || d.query.SQL != bench.planned.SQL {
		t.Errorf("the paste acted, or undo left %q", d.query.SQL)
	}
}

func TestAFindingLeadsToItsOperator(t *testing.T) {
	bench := newPlayback(t)
	findings := bench.adaptive.Findings()
	at := slices.IndexFunc(findings, func(f record.Finding) bool { return f.Operator != nil })
	finding := findings[at]
	explore(t, bench, 120, 36).do("r f "+strings.Repeat("j ", at)+"enter").
		expect(fmt.Sprintf("Stage %d ", *finding.Stage), fmt.Sprintf("Operator #%d ", *finding.Operator))
}

func TestHistoryOpensAndCompares(t *testing.T) {
	d := explore(t, newPlayback(t), 120, 36)
	d.do("1 l l j enter").expect("▸3 Stages", "static", "done").do("6").expect("keeps no rows")
	d.do("1 g space c").expect("▸5 Compare", "rows agree").do("esc").expect("▸1 Query")
}

func TestAnEditIsSetBesideTheRunBefore(t *testing.T) {
	d := drive(t, newPlayback(t), Options{Query: Query{SQL: "SELECT 1"}}, 100, 40).do("r C").expect("change it or its")
	for _, keys := range []string{"1 i end 2 esc C", "r r C"} { // Before the edit has run, and after.
		d.do(keys).expect("▸5 Compare", "- 1  SELECT 1 ", `\+ 1  SELECT 12`, "Only in after: 1 row", `\+ id = 7.+\[2J`)
	}
}

func TestTheSuiteOpensAComparison(t *testing.T) {
	explore(t, newPlayback(t), 120, 36).do("7 b").expect(`\[SQLite\]`, "disk is full").
		do("enter").expect("▸5 Compare").do("esc").expect("▸7 TPC-H")
}

func TestExportAsksBeforeOverwriting(t *testing.T) {
	bench := newPlayback(t)
	bench.files["results.csv"] = ExportSuite
	d := explore(t, bench, 100, 30).do("r 6 x enter").expect("results.csv exists")
	if bench.files["results.csv"] != ExportSuite {
		t.Fatal("the file was overwritten unasked")
	}
	d.do("enter").expect("Wrote results.csv")
	if bench.files["results.csv"] != ExportResults {
		t.Error("the file was not overwritten")
	}
}

func TestSettingsAreCheckedBeforeTheyHold(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 100, 30).do("s lots enter").expect("memory limit: give a size")
	d.do("ctrl+u 64MiB down x enter").expect("threads: give a whole number")
	d.do("ctrl+u 4 down down right enter").expect("Settings saved")
	want := setting.Defaults()
	want.MemoryLimit, want.Threads, want.Join = 64<<20, 4, "shuffle"
	if !reflect.DeepEqual(bench.saved, want) || !reflect.DeepEqual(d.settings, want) {
		t.Errorf("saved %+v, using %+v", bench.saved, d.settings)
	}
}

func TestSources(t *testing.T) {
	bench := newPlayback(t)
	explore(t, bench, 100, 30).do("a missing.db enter").expect("Add a source", "no such file").
		do("ctrl+u shop.db enter").expect("Added shop.db")
	if d := drive(t, bench, Options{Sources: []string{"missing.db"}}, 100, 30); !d.quit || d.fatal == nil {
		t.Error("a source that cannot be opened did not end the explorer")
	}
}

func TestMouse(t *testing.T) {
	d := explore(t, newPlayback(t), 120, 36)
	d.clickOn("r run", tea.MouseButtonLeft).expect("done")
	d.clickOn("Results", tea.MouseButtonLeft).clickOn("東京", tea.MouseButtonLeft).expect("row 2 of")
	d.clickOn("PERU", tea.MouseButtonWheelDown).expect("row 3 of")
	d.do("1").clickOn("+ lineitem", tea.MouseButtonLeft).clickOn("+ lineitem", tea.MouseButtonLeft).
		expect("l_ship date")
	d.do("s up right enter").clickOn("Plan", tea.MouseButtonLeft).expect("▸1 Query")
}

func TestAPanicInTheWorkbenchIsAnError(t *testing.T) {
	bench := newPlayback(t)
	bench.cell = func(int64, int) Cell { panic("a bug") }
	explore(t, bench, 100, 30).do("r 6").expect("internal error, please report it: a bug").do("3").expect("done")
}

func TestReadBackground(t *testing.T) {
	for _, test := range []struct {
		input, colorFgBg string
		dark             bool
		typed            string
	}{
		{"\x1b]11;rgb:ffff/fdfd/f6f6\x1b\\", "15;0", false, ""},
		{"r\x1b]11;rgb:1e1e/1e1e/2e2e\a4", "", true, "r4"},
		{"", "0;15", false, ""},
		{"\x1b]11;rgb:ff", "", true, ""},
	} {
		if dark, typed := readBackground(test.input, test.colorFgBg); dark != test.dark || typed != test.typed {
			t.Errorf("%q gives %v and %q", test.input, dark, typed)
		}
	}
}

func TestPrintedViews(t *testing.T) {
	bench := newPlayback(t)
	suite, _ := bench.Suite(t.Context(), "parquet", Settings{}, nil)
	rows, _ := (&playedJob{playback: bench}).Cells(Window{Rows: 4, Columns: 99, ValueBytes: 99})
	const sql = "SELECT 1,\n\t'東京', nmae FROM t"
	for name, print := range map[string]func(*Printer) error{
		"plan":       func(p *Printer) error { return p.Plan(bench.planned) },
		"analyzed":   func(p *Printer) error { return p.Analyzed(bench.adaptive) },
		"comparison": func(p *Printer) error { return p.Comparison(bench.CompareRuns(bench.static, bench.adaptive)) },
		"suite":      func(p *Printer) error { return p.Suite(suite) },
		"result":     func(p *Printer) error { return p.Result(bench.adaptive.Columns, RowsOf(rows), 175) },
		"tables":     func(p *Printer) error { return p.Tables(bench.tables) },
		"error": func(p *Printer) error {
			p.Progress("progress is not printed into a pipe", 1, 2)
			return p.Error(sql, &record.Error{Message: "no such column", Hint: "try name",
				Offset: record.Known(strings.Index(sql, "nmae"))})
		},
	} {
		var out strings.Builder
		if err := print(NewPrinter(&out)); err != nil {
			t.Fatal(err)
		}
		golden(t, "printed-"+name, out.String())
	}
}

func TestAResultTableFitsTheTerminal(t *testing.T) {
	columns := []record.Column{
		{Name: "note", Type: "TEXT"}, {Name: "total", Type: "DECIMAL(38,2)"}, {Name: "more", Type: "TEXT"},
	}
	rows := [][]Cell{{{Text: strings.Repeat("long ", 50)}, {Text: "12345678901234567.89"}, {Text: "x"}}}
	for cells, want := range map[int]string{60: "│ x    │", 40: "1 more column did not fit"} {
		var lines []text.Line
		_ = drawTable(columns, RowsOf(rows), 1, cells, func(more ...text.Line) error {
			lines = append(lines, more...)
			return nil
		})
		got := plainText(lines)
		if lines[0].Width() > cells || !strings.Contains(got, want) || !strings.Contains(got, "12345678901234567.89") {
			t.Errorf("at %d cells:\n%s", cells, got)
		}
	}
}

func TestAfterADotColumnsComeFirst(t *testing.T) {
	d := drive(t, newPlayback(t), Options{}, 100, 30).do("enter l tab tab space x.l tab tab").
		expect(`lineitem x\.l_orderkey`)
	d.expectWellFormed()
}

func TestASQLiteTaskShowsItsStatement(t *testing.T) {
	scan := &record.Scan{Table: "t", TaskCount: 1, Tasks: []record.ScanTask{
		{Paths: []string{"shop.db"}, SQL: "SELECT a FROM t WHERE id < 34"},
	}}
	run := &record.Run{Status: record.Planned, Stages: []record.Stage{
		{ID: 1, Status: record.Planned, Root: &record.Operator{ID: 1, Kind: record.OpScan, Scan: scan}},
	}}
	drive(t, newPlayback(t), Options{Runs: []*record.Run{run}}, 100, 30).do("enter").expect("WHERE id < 34")
}

func TestAReplayShowsThePlanOfItsMoment(t *testing.T) {
	d := explore(t, newPlayback(t), 120, 36).do("r").expect("stages skipped", "↻")
	d.do("4 g enter").expect("○ 3 orders", "not skipped", "not ↻")
}

func TestARecordWithoutFactsShowsItsStoredProse(t *testing.T) {
	bench := newPlayback(t)
	bench.adaptive = recorded(t, "version1")
	explore(t, bench, 120, 36).do("r").
		expect("lineitem ⋈ 10 ⋈ 5 · aggregate", "kept 57 rows, not 500,000: the hash table")
}

func TestAPipedReportKeepsEveryColumnOfLongStages(t *testing.T) {
	run := recorded(t, "adaptive")
	run.Stages[0].SetName([]record.NamePart{{Text: strings.Repeat("a_long_table ⋈ ", 20)}}, nil)
	var out strings.Builder
	if err := NewPrinter(&out).Analyzed(run); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`memory +spill\n✓ +1 a_long.* MiB +[\d.]+ MiB\n`).MatchString(out.String()) {
		t.Errorf("memory or spill is missing from\n%s", out.String())
	}
}

func TestATPCHQueryWithoutItsTablesOffersThem(t *testing.T) {
	bench := newPlayback(t)
	drive(t, bench, Options{}, 100, 30).do("h enter").expect("not Add a source")
	bench.tables = nil
	drive(t, bench, Options{}, 100, 30).do("h r").expect("Add a source").do("enter").expect("Added tpch:0.1")
}
