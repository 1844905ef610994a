package ui

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// recorded reads a run that daftui wrote; testdata/README.md gives the commands.
func recorded(t testing.TB, name string) *record.Run {
	t.Helper()
	file, err := os.Open(filepath.Join("testdata", name+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	run, err := record.Read(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got {
		t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", path, err, got)
	}
}

// playback is a workbench that answers with recorded runs.
type playback struct {
	planned, adaptive, static *record.Run
	tables                    []Table
	rowCount                  int64
	cell                      func(row int64, column int) Cell
	// live, if set, is a job's record until the job is cancelled.
	live *record.Run

	started, closed, rowsRead, bytesRead atomic.Int64
	mutex                                sync.Mutex
	ran                                  Query
	ranWith                              Settings
	explained                            Query
	saved                                Settings
	files                                map[string]ExportKind
	drafts                               []string
	scope                                TuneScope
	sources                              []string
	changeProfile                        func(*record.Profile)
	// full makes writing a draft fail.
	full bool
}

func newPlayback(t testing.TB) *playback {
	return &playback{
		planned: recorded(t, "planned"), adaptive: recorded(t, "adaptive"), static: recorded(t, "static"),
		tables: []Table{
			{Name: "lineitem", Rows: record.Known[int64](6_001_215),
				Columns: []record.Column{
					{Name: "l_orderkey", Type: "BIGINT"}, {Name: "l_ship date", Type: "DATE"},
				}},
			{Name: "broken", Problem: "the footer is cut short"},
		},
		rowCount: 3_000_000, files: map[string]ExportKind{},
		cell: func(row int64, column int) Cell {
			if column == 0 {
				return Cell{Text: []string{"PERU", "東京", "NULL", ""}[row%4], Null: row%4 == 3}
			}
			return Cell{Text: strconv.FormatInt(row*int64(column), 10)}
		},
	}
}

func (p *playback) AddSource(_ context.Context, arg string, _ func(done, total int64)) error {
	if arg == "missing.db" {
		return errors.New("missing.db: no such file")
	}
	return nil
}

func (p *playback) Tables(context.Context, Settings) ([]Table, error) { return p.tables, nil }

var keywords = regexp.MustCompile(`(?i)\b(select|from|where)\b|--.*`)

func (p *playback) Tokens(sql string) (tokens []Token) {
	for _, at := range keywords.FindAllStringIndex(sql, -1) {
		kind := TokenKeyword
		if sql[at[0]] == '-' {
			kind = TokenComment
		}
		tokens = append(tokens, Token{at[0], at[1], kind})
	}
	return tokens
}

func (p *playback) Parameters(sql string) (names []string) {
	for _, word := range strings.Fields(sql) {
		if name, marked := strings.CutPrefix(word, ":"); marked {
			names = append(names, name)
		}
	}
	return names
}

// Subqueries takes each "name AS (...)" without inner brackets for a CTE.
func (p *playback) Subqueries(sql string) (found []Subquery, _ error) {
	for _, at := range regexp.MustCompile(`(\w+) AS \(([^)]*)\)`).FindAllStringSubmatchIndex(sql, -1) {
		body := func(func(string) bool) string { return sql[at[4]:at[5]] }
		found = append(found, Subquery{sql[at[2]:at[3]], at[0], at[1], body})
	}
	return found, nil
}

func (p *playback) Decode(content []byte, _ string) (string, error) {
	if !utf8.Valid(content) {
		return "", errors.New("it is not UTF-8")
	}
	return string(content), nil
}

func (p *playback) EscapeFormula(value string) string { return strings.Replace(value, "=", "'=", 1) }

func (p *playback) TPCHQueries() (queries []Query) {
	for n := 1; n <= 22; n++ {
		queries = append(queries, Query{
			SQL: fmt.Sprintf("select %d", n), Label: fmt.Sprintf("Q%d", n), Title: "A title",
		})
	}
	return queries
}

func (p *playback) Explain(_ context.Context, query Query, _ Settings) (*record.Run, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.explained = query
	if at := strings.Index(query.SQL, "nmae"); at >= 0 {
		fault := &record.Error{Message: `there is no column "nmae"`, Hint: `did you mean "name"?`, Offset: &at}
		return &record.Run{SQL: query.SQL, Engine: record.EngineLocal, Status: record.Failed, Error: fault}, nil
	}
	return p.planned, nil
}

func (p *playback) Start(ctx context.Context, query Query, settings Settings) (Job, error) {
	p.started.Add(1)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.ran, p.ranWith = query, settings
	job := &playedJob{playback: p, done: make(chan struct{})}
	if p.live == nil {
		close(job.done)
	} else {
		context.AfterFunc(ctx, func() { close(job.done) })
	}
	return job, nil
}

func (p *playback) Compare(context.Context, Query, Settings, func(done, total int)) (*record.Comparison, error) {
	return raced(p.static, p.adaptive), nil
}

// raced compares two runs as if each had been repeated, with a little noise.
func raced(baseline, candidate *record.Run) *record.Comparison {
	repeated := func(run *record.Run, factors ...float64) (runs []*record.Run) {
		for _, factor := range factors {
			runs = append(runs, run.Clone())
			if seconds := runs[len(runs)-1].Seconds; seconds != nil {
				*seconds *= factor
			}
		}
		return runs
	}
	return record.Compare(repeated(baseline, 1, 1.02, 0.99, 1.01, 0.98), repeated(candidate, 1, 0.99, 1.01, 1.03, 0.98))
}

// CompareVariants gives each side its own SQL, and rows that differ.
func (p *playback) CompareVariants(_ context.Context, a, b Variant, _ func(int, int)) (*record.Comparison, error) {
	before, after := p.static.Clone(), p.adaptive.Clone()
	before.SQL, after.SQL = a.Query.SQL, b.Query.SQL
	c := p.CompareRuns(before, after)
	c.Baseline.Name, c.Candidate.Name, c.Rows = a.Name, b.Name, record.Differ
	c.Difference = &record.Difference{Key: []string{"id"}, OnlyInCandidate: 1, Examples: []record.RowExample{
		{Kind: record.ChangeAdded, Row: []record.NamedValue{{Column: "id", Value: new("7\x1b[2J")}}},
	}}
	return c, nil
}

func (p *playback) CompareRuns(left, right *record.Run) *record.Comparison {
	return record.Compare([]*record.Run{left}, []*record.Run{right})
}

func (p *playback) Suite(_ context.Context, format string, _ Settings, _ func(*record.Suite)) (*record.Suite, error) {
	queries := []record.SuiteQuery{
		{Label: "Q1", Title: "A title", Status: record.Done, Comparison: raced(p.static, p.adaptive)},
		{Label: "Q2", Title: "A title", Status: record.Done, Comparison: raced(p.adaptive, p.static)},
		{Label: "Q3", Title: "A title", Status: record.Failed, Error: "the disk is full"},
	}
	set := record.SuiteSet{Name: "tpch:1", Format: format, Queries: queries, Total: record.Total(queries)}
	return &record.Suite{
		Status: record.Done, Repeat: 1, Machine: record.Machine{OS: "linux", Arch: "amd64", Cores: 2},
		Sets: []record.SuiteSet{set},
	}, nil
}

func (p *playback) History(context.Context) (entries []HistoryEntry, _ error) {
	for _, run := range []*record.Run{p.adaptive, p.static} {
		entries = append(entries, HistoryEntry{
			ID: run.Mode, Label: run.Label, SQL: run.SQL, Mode: run.Mode, Status: run.Status, Seconds: run.Seconds,
		})
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for id, sql := range p.drafts {
		if sql != "" {
			entries = append(entries, HistoryEntry{ID: strconv.Itoa(id), SQL: sql, Draft: true})
		}
	}
	return entries, nil
}

func (p *playback) NewDraft() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.drafts = append(p.drafts, "")
	return strconv.Itoa(len(p.drafts) - 1)
}

func (p *playback) KeepDraft(id, sql string) (string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.full {
		return "", errors.New("the disk is full")
	}
	index, err := strconv.Atoi(id)
	p.drafts[index] = sql
	return id + ".sql", err
}

func (p *playback) LoadRun(_ context.Context, id string) (*record.Run, error) {
	if id == record.ModeStatic {
		return p.static, nil
	}
	return p.adaptive, nil
}

func (p *playback) SaveSettings(_ context.Context, settings Settings) error {
	p.saved = settings
	return nil
}

func (p *playback) Export(_ context.Context, export Export) (string, error) {
	if _, exists := p.files[export.Path]; exists && !export.Overwrite {
		return "", fs.ErrExist
	}
	p.files[export.Path] = export.Kind
	return "", nil
}

type playedJob struct {
	*playback
	done chan struct{}
}

func (j *playedJob) Record() *record.Run {
	if j.live == nil {
		return j.adaptive
	}
	run := *j.live
	select {
	case <-j.done:
		run.Status = record.Cancelled
	default:
	}
	return &run
}

func (j *playedJob) Done() <-chan struct{} { return j.done }
func (j *playedJob) RowCount() int64       { return j.rowCount }
func (j *playedJob) Close() error          { j.closed.Add(1); return nil }

func (j *playedJob) Cells(window Window) (rows [][]Cell, _ error) {
	for row := window.Row; row < min(window.Row+int64(window.Rows), j.rowCount); row++ {
		var cells []Cell
		for column := window.Column; column < min(window.Column+window.Columns, len(j.adaptive.Columns)); column++ {
			cell := j.cell(row, column)
			if len(cell.Text) > window.ValueBytes {
				cell.Text, cell.Omitted = cell.Text[:window.ValueBytes], len(cell.Text)-window.ValueBytes
			}
			cells = append(cells, cell)
			j.bytesRead.Add(int64(len(cell.Text)))
		}
		rows = append(rows, cells)
	}
	j.rowsRead.Add(int64(len(rows)))
	return rows, nil
}

func (j *playedJob) Find(_ context.Context, needle string, row int64, backwards bool) (*Place, error) {
	for step := map[bool]int64{false: 1, true: -1}[backwards]; row >= 0 && row < j.rowCount; row += step {
		for column := range j.adaptive.Columns {
			if strings.Contains(j.cell(row, column).Text, needle) {
				return &Place{Row: row, Column: column}, nil
			}
		}
	}
	return nil, nil
}

// driver runs the real model as Bubble Tea would, without a terminal.
type driver struct {
	t testing.TB
	*model
	messages chan tea.Msg
	pending  int
	quit     bool
	sent     bytes.Buffer
	// blind keeps frames from being drawn between messages.
	blind bool
}

func drive(t testing.TB, bench Workbench, options Options, width, height int) *driver {
	d := &driver{t: t, messages: make(chan tea.Msg, 1024)}
	params := options.Settings.Params
	options.Settings = setting.Defaults()
	options.Settings.Params = params
	d.model = newModel(t.Context(), bench, options, text.NewTheme(text.TrueColour, true), &d.sent)
	t.Cleanup(d.close)
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	d.dispatch(d.Init())
	d.settle()
	return d
}

// explore opens the explorer on the recorded query.
func explore(t testing.TB, bench *playback, width, height int) *driver {
	query := Query{SQL: bench.planned.SQL, Label: bench.planned.Label, Title: "A title"}
	return drive(t, bench, Options{Sources: []string{"tpch:1"}, Query: query}, width, height)
}

func (d *driver) dispatch(command tea.Cmd) {
	if command != nil {
		d.pending++
		go func() { d.messages <- command() }()
	}
}

func (d *driver) send(message tea.Msg) {
	switch message := message.(type) {
	case tea.BatchMsg:
		for _, command := range message {
			d.dispatch(command)
		}
	case tea.QuitMsg:
		d.quit = true
	default:
		_, command := d.Update(message)
		if !d.blind {
			d.View()
		}
		d.dispatch(command)
	}
}

func (d *driver) until(holds func() bool) {
	d.t.Helper()
	for !holds() {
		select {
		case message := <-d.messages:
			d.pending--
			d.send(message)
		case <-time.After(time.Minute):
			d.t.Fatalf("stuck on\n%s", d.shown())
		}
	}
}

func (d *driver) settle() { d.until(func() bool { return d.pending == 0 }) }

// keyMessage is the key with a name, or else the letters of the name.
func keyMessage(name string) tea.KeyMsg {
	if name == "space" {
		return tea.KeyMsg{Type: tea.KeySpace, Runes: []rune{' '}}
	}
	for key := tea.KeyF20; key <= tea.KeyBackspace; key++ {
		if key.String() == name {
			return tea.KeyMsg{Type: key}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// do presses keys, given with spaces between, and after each waits for all that it set off.
func (d *driver) do(keys string) *driver {
	for key := range strings.FieldsSeq(keys) {
		d.send(keyMessage(key))
		d.settle()
	}
	return d
}

// clickOn clicks the first place where some text stands.
func (d *driver) clickOn(target string, button tea.MouseButton) *driver {
	d.t.Helper()
	for y, line := range strings.Split(d.shown(), "\n") {
		if before, _, found := strings.Cut(line, target); found {
			d.send(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Button: button, Action: tea.MouseActionPress})
			d.settle()
			return d
		}
	}
	d.t.Fatalf("%q is not on\n%s", target, d.shown())
	return d
}

var styling = regexp.MustCompile(`\x1b\[[\d;]*m`)

// shown is the screen without its colours. Any other escape sequence stays.
func (d *driver) shown() string { return styling.ReplaceAllString(d.View(), "") }

func (d *driver) expect(patterns ...string) *driver {
	d.t.Helper()
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "not ")
		if regexp.MustCompile(pattern).MatchString(d.shown()) == absent {
			d.t.Fatalf("%q: absent should be %v on\n%s", pattern, absent, d.shown())
		}
	}
	return d
}
