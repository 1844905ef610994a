package ui

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/view"
)

func TestGoldenScreens(t *testing.T) {
	bench := newPlayback(t)
	for _, scene := range []struct {
		name, keys    string
		width, height int
	}{
		{"query", "1", 120, 36},
		{"query-error", "1 enter ctrl+l select enter nmae esc", 80, 16},
		{"query-completion", "1 enter ctrl+l select space l_", 80, 16},
		{"plan", "2", 120, 36},
		{"plan-rule", "2 left g j", 120, 24},
		{"stages-planned", "", 120, 36},
		{"stages-60x16", "r", 60, 16},
		{"stages-80x24", "r", 80, 24},
		{"stages-120x36", "r", 120, 36},
		{"stages-200x50", "r", 200, 50},
		{"stages-replay", "r 4 H H H H enter", 100, 30},
		{"operators", "r enter", 120, 36},
		{"timeline", "r 4 H H", 120, 36},
		{"timeline-60x16", "r 4", 60, 16},
		{"compare", "c", 120, 36},
		{"compare-80x24", "c", 80, 24},
		{"replan", "r g j j", 120, 36},
		{"results", "r 6 j l", 80, 16},
		{"suite", "7 r", 120, 20},
		{"help", "?", 120, 36},
		{"settings", "s", 80, 24},
		{"export", "r c x", 80, 24},
	} {
		t.Run(scene.name, func(t *testing.T) {
			golden(t, scene.name, trimmed(explore(t, bench, scene.width, scene.height).do(scene.keys).shown()))
		})
	}
}

func trimmed(screen string) string {
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(screen, "") + "\n"
}

// expectWellFormed checks that the frame fills the terminal exactly, and holds no control character.
func (d *driver) expectWellFormed() {
	d.t.Helper()
	screen := d.shown()
	lines := strings.Split(screen, "\n")
	for _, line := range lines {
		if len(lines) != d.height || ansi.StringWidth(line) != d.width ||
			strings.ContainsFunc(line, unicode.IsControl) {
			d.t.Fatalf("%d lines at %dx%d, and %q in\n%s", len(lines), d.width, d.height, line, screen)
		}
	}
	if strings.Contains(screen, "internal error") || strings.Contains(screen, "NaN") {
		d.t.Fatalf("a fault on\n%s", screen)
	}
}

// tour visits every screen and dialog.
const tour = "1 l enter l l l 2 enter esc [ [ G r enter enter esc esc f enter " +
	"4 H ] enter esc 6 enter esc c enter esc 7 r ? esc x esc s esc a esc"

func (d *driver) takeTour() {
	d.t.Helper()
	for key := range strings.FieldsSeq(tour) {
		d.do(key).expectWellFormed()
		if d.dialog == nil && !strings.Contains(d.shown(), "? help") {
			d.t.Fatalf("no way to help on\n%s", d.shown())
		}
	}
}

func TestEverySize(t *testing.T) {
	bench := newPlayback(t)
	for _, size := range [][2]int{{40, 10}, {60, 16}, {80, 24}, {110, 27}, {250, 16}, {60, 70}, {250, 70}} {
		explore(t, bench, size[0], size[1]).takeTour()
	}
	explore(t, bench, 30, 5).expect("needs more room").do("r 4 q").expectWellFormed()
}

// visitFields calls change on everything that can be reached from a value.
func visitFields(value reflect.Value, change func(name string, field reflect.Value)) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			visitFields(value.Elem(), change)
		}
	case reflect.Slice:
		for i := range value.Len() {
			change("", value.Index(i))
			visitFields(value.Index(i), change)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				change(value.Type().Field(i).Name, field)
				visitFields(field, change)
			}
		}
	}
}

func (p *playback) changeRuns(change func(name string, field reflect.Value)) {
	visitFields(reflect.ValueOf([]*record.Run{p.planned, p.adaptive, p.static}), change)
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "\x1b]0;title\a\x1b[2J\r\n\u009b東京\xff"
	poison := func(name string, field reflect.Value) {
		if field.Kind() == reflect.String && name != "Status" {
			field.SetString(hostile + field.String())
		}
	}
	bench := newPlayback(t)
	bench.adaptive.Warnings = []string{"a warning"}
	bench.changeRuns(poison)
	visitFields(reflect.ValueOf(bench.tables), poison)
	bench.cell = func(int64, int) Cell { return Cell{Text: hostile} }
	d := explore(t, bench, 120, 36)
	d.takeTour()
	d.do("6").expect(`\\x1b\]0;title\\x07`)

	var out strings.Builder
	printer := NewPrinter(&out)
	for _, err := range []error{
		printer.Plan(bench.planned), printer.Analyzed(bench.adaptive), printer.Comparison(d.comparison),
		printer.Tables(bench.tables), printer.Warning(hostile),
		printer.Result(bench.adaptive.Columns[:1], RowsOf([][]Cell{{{Text: hostile}}}), 1),
		printer.Error(hostile, &record.Error{Message: hostile, Hint: hostile, Offset: record.Known(2)}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
		t.Errorf("a control character was printed: %q", out.String())
	}
}

func TestUnknownFiguresAreNotShownAsZero(t *testing.T) {
	bench := newPlayback(t)
	bench.changeRuns(func(name string, field reflect.Value) {
		isFigure := field.Kind() == reflect.Pointer && field.Type().Elem().Kind() != reflect.Struct
		if isFigure && name != "Stage" || name == "Timeline" || name == "Samples" {
			field.SetZero()
		}
	})
	d := explore(t, bench, 120, 36)
	d.takeTour()
	for _, keys := range []string{"r", "enter", "5"} {
		d.do(keys).expect("–", `not \b0 (ms|B|rows)`, "not [^\\d.]0%")
	}
}

// deepRun joins 65 tables in one stage.
func deepRun() *record.Run {
	plan := &record.Operator{ID: 1, Kind: record.OpScan, Detail: "t0"}
	for i := 1; i <= 64; i++ {
		table := &record.Operator{ID: 2 * i, Kind: record.OpScan, Detail: fmt.Sprintf("t%d", i)}
		plan = &record.Operator{ID: 2*i + 1, Kind: record.OpJoin, Detail: fmt.Sprintf("k = k%d", i),
			Children: []*record.Operator{plan, table}}
	}
	return &record.Run{Status: record.Planned, Plans: record.Plans{Bound: plan},
		Stages: []record.Stage{{ID: 1, Status: record.Planned, Root: plan}}}
}

func TestSixtyFourJoinsFitASmallScreen(t *testing.T) {
	d := drive(t, newPlayback(t), Options{Runs: []*record.Run{deepRun()}}, 60, 16)
	d.do("2 G").expect("Scan t0", "Join k = k2")
	d.do("/ t40 enter").expect(`▸.*Scan t40`)
	d.do("3 enter G").expect("Scan t0").expectWellFormed()
}

func TestRandomUse(t *testing.T) {
	bench := newPlayback(t)
	keys := rapid.SampledFrom(strings.Fields("1 2 3 4 5 6 7 tab enter enter esc up down left right pgdown G g " +
		"[ ] r c m f z o O p b H / n N x s a y ? i backspace 東"))
	rapid.Check(t, func(rt *rapid.T) {
		bench.rowCount = rapid.Int64Range(0, 700).Draw(rt, "rows")
		d := explore(t, bench, 80, 24)
		defer d.close()
		for range 25 {
			switch rapid.IntRange(0, 9).Draw(rt, "action") {
			case 0:
				d.send(tea.WindowSizeMsg{Width: rapid.IntRange(1, 200).Draw(rt, "width"),
					Height: rapid.IntRange(2, 50).Draw(rt, "height")})
			case 1:
				button := rapid.SampledFrom([]tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelDown}).
					Draw(rt, "button")
				// The last line is left out: a click there can start $EDITOR or a replay.
				d.send(tea.MouseMsg{X: rapid.IntRange(0, d.width).Draw(rt, "x"),
					Y: rapid.IntRange(0, d.height-2).Draw(rt, "y"), Button: button})
			default:
				d.do(keys.Draw(rt, "key"))
			}
			d.settle()
			d.expectWellFormed()
		}
	})
}

// midway is the recorded run as it stood halfway through.
func midway(bench *playback) *record.Run {
	run := view.At(bench.adaptive, *bench.adaptive.Seconds/2)
	run.Progress = record.Known(0.5)
	return run
}

// BenchmarkKey is the time from a key to its frame.
func BenchmarkKey(b *testing.B) {
	for _, screen := range []string{"1", "2", "3", "4", "5", "6", "7"} {
		b.Run("screen "+screen, func(b *testing.B) {
			d := explore(b, newPlayback(b), 250, 70).do("r c " + screen)
			keys := []tea.KeyMsg{keyMessage("down"), keyMessage("up")}
			for i := 0; b.Loop(); i++ {
				d.send(keys[i%2])
			}
		})
	}
}

// BenchmarkWatching is one refresh of a running query: a copy of its record, and a frame.
func BenchmarkWatching(b *testing.B) {
	bench := newPlayback(b)
	d, live := explore(b, bench, 120, 36), midway(bench)
	for b.Loop() {
		d.run = live.Clone()
		d.layout()
		d.View()
	}
	b.ReportMetric(100*float64(b.Elapsed())/float64(b.N)/float64(refresh), "%-of-a-core")
}
