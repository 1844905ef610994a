package ui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

var suiteFormats = [2]struct{ id, name string }{{"parquet", "Parquet"}, {"sqlite", "SQLite"}}

// suiteScreen runs TPC-H in both modes, and keeps a suite for each format. The workspace has the one on show.
type suiteScreen struct {
	panes
	queries list
	format  int
	suites  [len(suiteFormats)]*record.Suite
}

func newSuiteScreen(w *workspace) screen {
	s := &suiteScreen{panes: panes{work: w}}
	s.on = &s.queries
	return s
}

func (s *suiteScreen) showFormat(format int) { s.format, s.work.suite = format, s.suites[format] }

func (s *suiteScreen) keep(format int, suite *record.Suite) {
	s.suites[format] = suite
	s.showFormat(s.format)
}

// set is the queries on show; before a run, all are planned.
func (s *suiteScreen) set() *record.SuiteSet {
	if suite := s.work.suite; suite != nil && len(suite.Sets) > 0 {
		return &suite.Sets[0]
	}
	set := &record.SuiteSet{}
	for _, query := range s.work.bench.TPCHQueries() {
		planned := record.SuiteQuery{Label: query.Label, Title: query.Title, Status: record.Planned}
		set.Queries = append(set.Queries, planned)
	}
	return set
}

func (s *suiteScreen) layout(cells, height int) block {
	set, inner := s.set(), cells-paneMargin
	heads, items, total := view.SuiteTable(set, "", inner, height >= 2*len(set.Queries)+6)
	p := pane{title: text.Plain.Text("TPC-H"), heads: []text.Line{heads}, items: items}
	for i, format := range suiteFormats {
		tab := text.Dim.Text(" " + format.name + " ").Tag(keyName(s.formatKey().Keys()[0]))
		if i == s.format {
			tab = (text.Accent | text.Bold).Text("[" + format.name + "]")
		}
		p.title = text.Cat(p.title, text.Gap(1), tab)
	}
	if suite := s.work.suite; suite != nil {
		p.note = text.Dotted(text.Plain.Text(set.Name), view.SuiteContext(suite))
	}
	if total == nil && !s.work.isBusy(benchmarking) {
		total = hintRow(
			s.runAllKey().line("run all in both modes on "+suiteFormats[s.format].name),
			s.runBothKey().line("on both formats"),
		)
	}
	current := slices.IndexFunc(set.Queries, func(q record.SuiteQuery) bool { return q.Status == record.Running })
	if current >= 0 && !s.queries.moved {
		s.queries.cursor = current
	}
	p.foot = []text.Line{total}
	if height >= 20 {
		p.foot = []text.Line{text.Faint.Repeat("─", inner), total, text.Dim.Text(view.Disclaimer)}
	}
	return s.place(&s.queries, p, cells, height)
}

func (s *suiteScreen) runAllKey() action {
	return bind("r", "run all", "run all queries in both modes", func() tea.Cmd { return s.start(s.format) })
}

func (s *suiteScreen) runBothKey() action {
	return bind("b", "run both", "run them on both formats", func() tea.Cmd { return s.start(0, 1) })
}

func (s *suiteScreen) formatKey() action {
	return bind("f|left h right l", "format", "Parquet or SQLite", just(func() { s.showFormat(1 - s.format) }))
}

func (s *suiteScreen) actions() []action {
	w := s.work
	query, _ := atCursor(&s.panes, &s.queries, s.set().Queries)
	openComparison := func() {
		w.comparison = query.Comparison
		w.visit(onCompare)
	}
	copyReport := func() tea.Cmd { return w.copyLines("the suite", view.SuiteReport(w.suite, pipedCells)) }
	return []action{
		s.runAllKey(),
		bind("enter", "comparison", "open a query, or its comparison", just(openComparison)).
			when(query.Comparison != nil),
		bind("enter", "open the query", "", s.openQuery),
		s.formatKey(), s.runBothKey(), w.settingsKey(), w.exportKey(), copyKey(copyReport).when(w.suite != nil),
	}
}

func (s *suiteScreen) openQuery() tea.Cmd {
	query, _ := atCursor(&s.panes, &s.queries, s.work.bench.TPCHQueries())
	s.work.setQuery(query)
	s.work.visit(onStages)
	return s.work.planTPCH()
}

// start runs the suite on each of some formats in turn.
func (s *suiteScreen) start(formats ...int) tea.Cmd {
	w, format := s.work, formats[0]
	return w.whenIdle(func() tea.Cmd {
		settings := w.settings
		s.format, s.queries.moved = format, false
		s.keep(format, nil)
		run := func(ctx context.Context, a *activity) (*record.Suite, error) {
			return w.bench.Suite(ctx, suiteFormats[format].id, settings, func(suite *record.Suite) {
				a.publish(func() {
					s.keep(format, suite)
					if len(suite.Sets) > 0 {
						a.progress = fractionOf(int64(suite.Sets[0].Total.Queries), int64(len(suite.Sets[0].Queries)))
					}
				})
			})
		}
		return begin(w, benchmarking, "running TPC-H", run, func(suite *record.Suite, err error) tea.Cmd {
			if suite != nil {
				s.keep(format, suite)
			}
			if w.succeeded(err) && suite != nil && suite.Status != record.Cancelled && len(formats) > 1 {
				return s.start(formats[1:]...)
			}
			return w.loadTables()
		})
	})
}
