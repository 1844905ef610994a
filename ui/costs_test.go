package ui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/view"
)

// modelBench answers each run with a model that has a slow call on line 7, and a sum on line 17 that line 21 repeats.
func modelBench(t testing.TB) *playback {
	bench := newPlayback(t)
	bench.adaptive = recorded(t, "model")
	planned := *bench.adaptive
	planned.Status, planned.Lines = record.Planned, nil
	bench.planned = &planned
	return bench
}

func exploreModel(t testing.TB, bench *playback, width, height int) *driver {
	return drive(t, bench, Options{Query: Query{SQL: bench.adaptive.SQL, Label: "revenue.sql"}}, width, height)
}

func TestGoldenCosts(t *testing.T) {
	bench := modelBench(t)
	golden(t, "costs-80x24", trimmed(exploreModel(t, bench, 80, 24).do("r").shown()))
	golden(t, "costs-160x40", trimmed(exploreModel(t, bench, 160, 40).do("r j j j j").shown()))
	golden(t, "costs-operator", trimmed(exploreModel(t, bench, 160, 20).do("r f j o").shown()))
	var out strings.Builder
	if err := NewPrinter(&out).Analyzed(bench.adaptive); err != nil {
		t.Fatal(err)
	}
	golden(t, "printed-costs", out.String())
}

func TestCostsFitEverySize(t *testing.T) {
	bench := modelBench(t)
	for _, size := range [][2]int{{40, 10}, {60, 16}, {80, 24}, {116, 16}, {199, 50}, {250, 70}} {
		d := exploreModel(t, bench, size[0], size[1])
		for key := range strings.FieldsSeq("r G g l j G l j o o l l l l l l p esc i enter ctrl+l esc f enter 3 o 2 o") {
			d.do(key).expectWellFormed()
		}
	}
}

func TestTheCauseIsOnTheFirstScreen(t *testing.T) {
	d := exploreModel(t, modelBench(t), 80, 24).expect("▸1 Query").do("r")
	d.expect("▸1 Query", "!!▸17", "Line 17: The result may be wrong", "only filters", "Line 7: regexp_replace")
	d.do("3").expect("Line 17: The result may be wrong", "only filters")
}

func TestARunningQueryShowsTimesAndNoShares(t *testing.T) {
	bench := modelBench(t)
	bench.live = bench.adaptive.Clone()
	bench.live.Status, bench.live.FanOuts = record.Running, nil
	d := exploreModel(t, bench, 160, 40)
	d.send(keyMessage("r"))
	d.until(func() bool { return d.run.Status == record.Running })
	d.expect(`■.* s +!? +7 +regexp_replace`, `not \d% [■▪]`).do("esc")
}

func TestAnEditClearsOnlyItsLines(t *testing.T) {
	d := exploreModel(t, modelBench(t), 160, 40).do("r f j enter").expect(`%.*! *▸ 7 +regexp_replace`)
	moved := []string{
		`│ +▸? 8 +x +regexp_replace`, `6.0M +12 +FROM lineitem`, `!! +18 +SELECT market`, "before the edit",
	}
	d.do("i enter x").expect(moved...).do("esc").expect(moved...)
	d.do("f g enter").expect("▸18").do("f j enter").expect("Line 7 has been changed")
	d.do("esc i ctrl+z ctrl+z").expect(`%.*! +7 +regexp_replace`)
	d.do("esc").send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("select 1"), Paste: true})
	d.expect("not Steps")
}

func TestLinesAndOperatorsLeadToEachOther(t *testing.T) {
	d := exploreModel(t, modelBench(t), 160, 40).do("r j j j j enter")
	d.expect("▸3 Stages", "▸.*Join left", "line 21 in yearly", "46% match 1.3 times").do("esc").expect("▸21")
	d.do("3 / cleaned enter esc o").expect("▸1 Query", "▸ 7")
	d.do("enter").expect("▸.*Project", `of that .* line 7 regexp_replace\(`).do("j o").expect("▸ 3")
	d.do("3 esc f o").expect("▸17")
	d.do("2 / buyers enter o").expect("▸15")
	d.do("g enter").expect("No operator comes from line 1")
	d.do("l g").expect("▸ 4").do("o").expect("▸.*Project", "line 7 in cleaned")
}

func TestAClickFindsItsPlaceBesideTheFigures(t *testing.T) {
	d := exploreModel(t, modelBench(t), 160, 40).do("r")
	d.clickOn("6.0M", tea.MouseButtonLeft).expect("▸11", "not editing")
	d.clickOn("FROM lineitem", tea.MouseButtonLeft).do("x").expect("11 +xFROM lineitem")
}

func TestEveryStepHasALine(t *testing.T) {
	run := recorded(t, "adaptive")
	figures := view.FiguresOf(run)
	for _, step := range view.Steps(run) {
		line := figures.StepLine(step)
		if _, back := figures.OperatorAt(line); !back && step != (view.Step{}) {
			t.Errorf("%+v has the line %d, which leads to no operator", step, line)
		}
	}
}

func TestAPeekKeepsTheQueryAndItsRun(t *testing.T) {
	bench := modelBench(t)
	d := exploreModel(t, bench, 120, 36).do("r / l_commitdate enter esc").expect("p peek at late")
	run, job := d.run, d.job
	d.do("p").expect("Rows of late", "PERU")
	if !strings.HasPrefix(strings.TrimSpace(bench.ran.SQL), "SELECT l_orderkey") || !bench.ran.Peek ||
		bench.ranWith.Dialect != record.DialectPostgres {
		t.Errorf("ran %+v in the dialect %q", bench.ran, bench.ranWith.Dialect)
	}
	d.do("esc").expect("▸1 Query", "▸10", "Steps").do("6").expect("─ Results", "PERU")
	if d.run != run || d.job != job || d.buffer.Text() != run.SQL {
		t.Error("the peek replaced the query or its run")
	}
	d.do("1 g p").expect("Line 1 is in no CTE")
	if d.close(); bench.closed.Load() != 2 {
		t.Errorf("%d of 2 jobs were closed", bench.closed.Load())
	}
}

func TestACorrelatedSubquerySaysWhatItLacks(t *testing.T) {
	const sql = "SELECT 1 FROM t WHERE t.k = o.k"
	fault := &record.Error{Message: `there is no table "o"`, Offset: record.Known(strings.Index(sql, "o.k"))}
	run := &record.Run{SQL: sql, Status: record.Failed, Error: fault}
	for sound, want := range map[bool]string{true: "takes o.k from the query around it", false: "no table"} {
		if err := peekFault("it", run, sound); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARunWithOnlyNotesSaysThatNothingLooksWrong(t *testing.T) {
	bench := modelBench(t)
	bench.adaptive.FanOuts = nil
	for _, stage := range bench.adaptive.Stages {
		stage.Root.Walk(func(o *record.Operator) { o.Expressions = nil })
	}
	exploreModel(t, bench, 80, 24).do("r").expect("Nothing looks wrong", "◆").do("3").expect("Nothing looks wrong")
	exploreModel(t, modelBench(t), 80, 24).do("r").expect("not Nothing looks wrong")
}

func TestOwnTablesFoldTheTPCHList(t *testing.T) {
	bench := newPlayback(t)
	drive(t, bench, Options{}, 100, 30).expect("Q1 ")
	bench.tables[0].Name = "sales"
	drive(t, bench, Options{}, 100, 30).expect("22 sample queries", "not Q1 ").do("h").expect("Q1 ")
}

func TestHistoryNamesAQueryWithoutItsComments(t *testing.T) {
	w := explore(t, newPlayback(t), 80, 24)
	for sql, want := range map[string]string{
		"-- with care\nWITH RECURSIVE paid(a) AS (SELECT 1) SELECT 2": "WITH paid …",
		"-- a note\nSELECT 1 -- more\nFROM t":                         "SELECT 1 FROM t",
		"-- nothing else":                                             "-- nothing else",
	} {
		if got := w.nameOfQuery("", sql); got != want {
			t.Errorf("%q is named %q", sql, got)
		}
	}
}
