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

// suiteScreen runs TPC-H in both modes, and keeps a suite for each format.
type suiteScreen struct {
	focus
	m       *model
	queries list
	format  int
	suites  [len(suiteFormats)]*record.Suite
}

func newSuiteScreen(m *model) *suiteScreen {
	s := &suiteScreen{m: m}
	s.on = &s.queries
	return s
}

// set is the queries on show; before a run, all are planned.
func (s *suiteScreen) set() *record.SuiteSet {
	if suite := s.suites[s.format]; suite != nil && len(suite.Sets) > 0 {
		return &suite.Sets[0]
	}
	set := &record.SuiteSet{}
	for _, query := range s.m.bench.TPCHQueries() {
		set.Queries = append(set.Queries, record.SuiteQuery{Label: query.Label, Title: query.Title, Status: record.Planned})
	}
	return set
}

func (s *suiteScreen) draw(cells, height int) []text.Line {
	set, inner := s.set(), cells-paneMargin
	heads, items, total := view.SuiteTable(set, "", inner, height >= 2*len(set.Queries)+6)
	p := pane{title: text.Plain.Text("TPC-H"), heads: []text.Line{heads}, items: items}
	for i, format := range suiteFormats {
		tab := text.Dim.Text(" " + format.name + " ").Tag(keyTag("f"))
		if i == s.format {
			tab = (text.Accent | text.Bold).Text("[" + format.name + "]")
		}
		p.title = text.Cat(p.title, text.Gap(1), tab)
	}
	if suite := s.suites[s.format]; suite != nil {
		p.note = text.Dotted(text.Plain.Text(set.Name), view.SuiteContext(suite))
	}
	if total == nil && !s.m.isBusy(benchmarking) {
		total = hintRow(hint{"r", "run all in both modes on " + suiteFormats[s.format].name}, hint{"b", "on both formats"})
	}
	if running := slices.IndexFunc(set.Queries, func(q record.SuiteQuery) bool { return q.Status == record.Running }); running >= 0 && !s.queries.moved {
		s.queries.cursor = running
	}
	p.foot = []text.Line{total}
	if height >= 20 {
		p.foot = []text.Line{text.Faint.Repeat("─", inner), total, text.Dim.Text(view.Disclaimer)}
	}
	return s.m.drawPane(&s.queries, p, cells, height)
}

func (s *suiteScreen) press(key string) (tea.Cmd, bool) {
	switch key {
	case "f", "left", "right":
		s.format = 1 - s.format
	case "r":
		return s.start(s.format), true
	case "b":
		return s.start(0, 1), true
	case "enter":
		queries, index := s.set().Queries, s.queries.cursor
		if index < len(queries) && queries[index].Comparison != nil {
			s.m.comparison = queries[index].Comparison
			s.m.visit(onCompare)
		} else if texts := s.m.bench.TPCHQueries(); index < len(texts) {
			s.m.setQuery(texts[index])
			s.m.visit(onStages)
			return s.m.editor.planTPCH(), true
		}
	default:
		return nil, false
	}
	return nil, true
}

// start runs the suite on each of some formats in turn.
func (s *suiteScreen) start(formats ...int) tea.Cmd {
	m, format := s.m, formats[0]
	return m.whenIdle(func() tea.Cmd {
		settings := m.settings
		s.format, s.suites[format], s.queries.moved = format, nil, false
		return begin(m, benchmarking, "running TPC-H", func(ctx context.Context, a *activity) (*record.Suite, error) {
			return m.bench.Suite(ctx, suiteFormats[format].id, settings, func(suite *record.Suite) {
				a.publish(func() {
					s.suites[format] = suite
					if len(suite.Sets) > 0 {
						a.progress = fractionOf(int64(suite.Sets[0].Total.Queries), int64(len(suite.Sets[0].Queries)))
					}
				})
			})
		}, func(suite *record.Suite, err error) tea.Cmd {
			if suite != nil {
				s.suites[format] = suite
			}
			if m.succeeded(err) && suite != nil && suite.Status != record.Cancelled && len(formats) > 1 {
				return s.start(formats[1:]...)
			}
			return m.editor.loadTables()
		})
	})
}

func (s *suiteScreen) hints() []hint {
	enter := hint{"enter", "open the query"}
	if queries := s.set().Queries; s.queries.cursor < len(queries) && queries[s.queries.cursor].Comparison != nil {
		enter.action = "comparison"
	}
	return []hint{{"r", "run all"}, enter, {"f", "format"}, {"b", "run both"}, {"s", "settings"}, {"x", "export"}, {"y", "copy"}}
}

func (s *suiteScreen) clipboard() (what, content string) {
	if s.suites[s.format] == nil {
		return "", ""
	}
	return "the suite", plainText(view.SuiteReport(s.suites[s.format], pipedCells))
}
