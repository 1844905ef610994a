package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// queryScreen is the editor, beside the tables, the history and the TPC-H queries.
// The editor has the focus when no list has.
type queryScreen struct {
	focus
	m                      *model
	tables, history, suite list

	buffer  *editor.Editor
	editing bool
	// outside is the file that an external editor has open, if one has.
	outside string
	// choices are the completions on show, of which choice is selected.
	choices []completion
	choice  int
	colours colouring

	catalog  []Table
	expanded map[string]bool
	runs     []HistoryEntry
	// marked is the id of the run that another is to be compared with.
	marked string
}

func newQueryScreen(m *model) *queryScreen {
	s := &queryScreen{m: m, buffer: editor.New(m.query.SQL), expanded: map[string]bool{}}
	s.buffer.MoveTo(0)
	return s
}

func (s *queryScreen) loadTables() tea.Cmd {
	m := s.m
	return background(m, func() ([]Table, error) { return m.bench.Tables(m.ctx) }, func(tables []Table, err error) tea.Cmd {
		if m.succeeded(err) {
			s.catalog = tables
		}
		return nil
	})
}

func (s *queryScreen) loadHistory() tea.Cmd {
	m := s.m
	return background(m, func() ([]HistoryEntry, error) { return m.bench.History(m.ctx) }, func(runs []HistoryEntry, err error) tea.Cmd {
		if s.runs = runs; err != nil {
			m.warn("The history cannot be read: %v", err)
		}
		return nil
	})
}

func (s *queryScreen) draw(cells, height int) []text.Line {
	lists := []*list{&s.tables, &s.history, &s.suite}
	if cells < 76 {
		if s.on == nil {
			return s.drawEditor(cells, height)
		}
		return s.drawList(s.on, cells, height)
	}
	left := min(max(cells*3/10, 30), 52)
	var side []text.Line
	for i, size := range s.listHeights(lists, height) {
		side = append(side, s.drawList(lists[i], left, size)...)
	}
	if title, sql := s.previewed(); sql != "" {
		box := text.Box{Title: text.Plain.Text(title), Note: hint{"enter", "open"}.line()}
		return text.Beside(side, box.Draw(s.highlighted(sql, cells-left-2, height-2), cells-left, height))
	}
	return text.Beside(side, s.drawEditor(cells-left, height))
}

// listHeights gives each list a share, and what is left to those that can use it, the focused one first.
func (s *queryScreen) listHeights(lists []*list, height int) [3]int {
	wanted := [3]int{len(s.entries()) + 2, len(s.runs) + 2, len(s.m.bench.TPCHQueries()) + 2}
	var sizes [3]int
	for i := range sizes {
		sizes[i] = 3
		if height >= 18 {
			sizes[i] = min(max(wanted[i], 3), height/5)
		}
	}
	for _, i := range []int{max(slices.Index(lists, s.on), 0), 0, 2, 1} {
		sizes[i] += max(min(wanted[i]-sizes[i], height-sizes[0]-sizes[1]-sizes[2]), 0)
	}
	sizes[1] = height - sizes[0] - sizes[2]
	return sizes
}

// previewed is the query under the cursor of the history or of the TPC-H list.
func (s *queryScreen) previewed() (title, sql string) {
	if s.on == &s.history && len(s.runs) > 0 {
		run := s.runs[clamp(s.history.cursor, len(s.runs))]
		if run.Draft {
			return run.StartedAt.Local().Format("Mon 2 Jan 15:04:05") + " · edited, and not run", run.SQL
		}
		return run.StartedAt.Local().Format("Mon 2 Jan 15:04:05") + " · " + run.Mode + " · " + figure.Of(run.Rows, figure.Exact) + " rows", run.SQL
	}
	if queries := s.m.bench.TPCHQueries(); s.on == &s.suite && len(queries) > 0 {
		query := queries[clamp(s.suite.cursor, len(queries))]
		return query.Label + " " + query.Title, query.SQL
	}
	return "", ""
}

func (s *queryScreen) drawList(l *list, cells, height int) []text.Line {
	inner := cells - paneMargin
	var p pane
	var lines []text.Line
	switch l {
	case &s.tables:
		p = pane{title: text.Plain.Text("Tables"), empty: []text.Line{hint{"a", "add a source"}.line()}}
		for _, entry := range s.entries() {
			lines = append(lines, s.entryLine(entry, inner))
		}
	case &s.history:
		p = pane{title: text.Plain.Text("History"), empty: []text.Line{text.Dim.Text("Runs are kept here.")}}
		for _, run := range s.runs {
			mark := view.Mark(run.Status)
			if run.ID == s.marked {
				mark = (text.Change | text.Bold).Text("◆")
			}
			name := text.Plain.Text(cmp.Or(run.Label, text.OneLine(run.SQL[:min(len(run.SQL), 400)])))
			facts := text.Cat(text.Dim.Text(run.Mode), text.Plain.Text(figure.Of(run.Seconds, figure.Seconds)).Right(8))
			if run.Draft {
				facts = text.Warn.Text("draft")
			}
			lines = append(lines, text.Spread(text.Cat(mark, text.Gap(1), name), facts, inner))
		}
	default:
		p = pane{title: text.Plain.Text("TPC-H")}
		for _, query := range s.m.bench.TPCHQueries() {
			lines = append(lines, text.Cat(text.Accent.Text(query.Label).Fit(4), text.Plain.Text(query.Title)))
		}
	}
	p.items = singles(lines)
	return s.m.drawPane(l, p, cells, height)
}

// entry is a line of the list of tables: a table, or one of its columns.
type entry struct {
	table  *Table
	column *record.Column
}

func (s *queryScreen) entries() []entry {
	var entries []entry
	for i := range s.catalog {
		table := &s.catalog[i]
		entries = append(entries, entry{table: table})
		if s.expanded[table.Name] {
			for j := range table.Columns {
				entries = append(entries, entry{table, &table.Columns[j]})
			}
		}
	}
	return entries
}

func (s *queryScreen) entryLine(e entry, cells int) text.Line {
	if e.column != nil {
		return text.Spread(text.Cat(text.Gap(3), text.Plain.Text(e.column.Name)), text.Dim.Text(strings.ToLower(e.column.Type)).Clip(cells/2), cells)
	}
	fold, count := "+ ", text.Dim.Text(figure.Of(e.table.Rows, figure.Count))
	if s.expanded[e.table.Name] {
		fold = "- "
	}
	if e.table.Problem != "" {
		count = text.Warn.Text("unreadable")
	}
	return text.Spread(text.Cat(text.Faint.Text(fold), text.Info.Text(e.table.Name)), count, cells)
}

func (s *queryScreen) press(key string) (tea.Cmd, bool) {
	if step := stepOf(key, "left", "right") + stepOf(key, "[", "]"); step != 0 {
		s.cycle(step, nil, &s.tables, &s.history, &s.suite)
		return nil, true
	}
	switch s.on {
	case nil:
		if rows := stepOf(key, "up", "down") + 10*stepOf(key, "pgup", "pgdown"); rows != 0 {
			s.buffer.Scroll(rows)
			return nil, true
		}
	case &s.tables:
		if command, used := s.pressOnTable(key); used {
			return command, true
		}
	case &s.history:
		if command, used := s.pressOnRun(key); used {
			return command, true
		}
	case &s.suite:
		if queries := s.m.bench.TPCHQueries(); (key == "enter" || key == "r" || key == "c") && len(queries) > 0 {
			s.m.setQuery(queries[clamp(s.suite.cursor, len(queries))])
			if s.on = nil; key != "enter" && s.hasTPCH() {
				return nil, false
			}
			return s.planTPCH(), true
		}
	}
	if key == "i" || key == "enter" && s.on == nil {
		s.startEditing()
		return nil, true
	}
	return nil, false
}

func (s *queryScreen) hasTPCH() bool {
	return slices.ContainsFunc(s.catalog, func(t Table) bool { return strings.EqualFold(t.Name, "lineitem") })
}

// planTPCH plans a TPC-H query, and offers generated data if no source has its tables.
func (s *queryScreen) planTPCH() tea.Cmd {
	if !s.hasTPCH() && !s.m.isBusy(opening) {
		s.m.dialog = newSourceDialog(s.m, "tpch:0.1")
	}
	return s.m.plan()
}

func (s *queryScreen) pressOnTable(key string) (tea.Cmd, bool) {
	entries := s.entries()
	if len(entries) == 0 {
		return nil, false
	}
	e := entries[clamp(s.tables.cursor, len(entries))]
	switch {
	case key == "p":
		s.m.setQuery(Query{SQL: "SELECT * FROM " + s.quote(e.table.Name) + " LIMIT 100", Label: e.table.Name})
		s.m.visit(onResults)
		return s.m.startRun(), true
	case key != "enter" && key != "space":
		return nil, false
	case e.table.Problem != "":
		s.m.dialog = newReader(s.m, text.Plain.Text(e.table.Name), text.Plain.Text(e.table.Problem).Wrap)
	case e.column != nil && key == "enter":
		s.startEditing()
		s.buffer.Insert(s.quote(e.column.Name))
	default:
		s.expanded[e.table.Name] = !s.expanded[e.table.Name]
		s.tables.cursor = slices.Index(entries, entry{table: e.table})
	}
	return nil, true
}

func (s *queryScreen) pressOnRun(key string) (tea.Cmd, bool) {
	if len(s.runs) == 0 {
		return nil, false
	}
	m, run, marked := s.m, s.runs[clamp(s.history.cursor, len(s.runs))], s.marked
	switch {
	case run.Draft && key == "enter":
		m.setQuery(Query{SQL: run.SQL})
		s.on = nil
		return m.plan(), true
	case run.Draft && (key == "space" || key == "c"):
		m.warn("A draft has no run to compare.")
	case key == "space" && marked == run.ID:
		s.marked = ""
	case key == "space":
		s.marked = run.ID
		s.history.move("down")
	case key == "r":
		m.setQuery(Query{SQL: run.SQL, Label: run.Label})
		return m.startRun(), true
	case key == "c" && (marked == "" || marked == run.ID):
		m.warn("Mark one run with space, then press c on the other.")
	case key == "c":
		return background(m, func() (*record.Comparison, error) {
			first, err := m.bench.LoadRun(m.ctx, marked)
			if err != nil {
				return nil, err
			}
			second, err := m.bench.LoadRun(m.ctx, run.ID)
			if err != nil {
				return nil, err
			}
			if first.StartedAt != nil && second.StartedAt != nil && first.StartedAt.After(*second.StartedAt) {
				first, second = second, first
			}
			return m.bench.CompareRuns(first, second), nil
		}, func(comparison *record.Comparison, err error) tea.Cmd {
			if m.succeeded(err) {
				m.comparison, s.marked = comparison, ""
				m.visit(onCompare)
			}
			return nil
		}), true
	case key == "enter":
		return background(m, func() (*record.Run, error) { return m.bench.LoadRun(m.ctx, run.ID) }, func(saved *record.Run, err error) tea.Cmd {
			if !m.succeeded(err) {
				return nil
			}
			return m.whenIdle(func() tea.Cmd {
				m.open(saved)
				m.visit(onStages)
				return nil
			})
		}), true
	default:
		return nil, false
	}
	return nil, true
}

func (s *queryScreen) hints() []hint {
	panes := hint{"←→", "panes"}
	switch {
	case s.editing && len(s.choices) > 0:
		return []hint{{"tab", "complete"}, {"↑↓", "choose"}, {"ctrl+r", "run"}}
	case s.editing:
		return []hint{{"ctrl+r", "run"}, {"esc", "leave and plan"}, {"tab", "complete"}, {"ctrl+z", "undo"}, {"ctrl+l", "clear"}}
	case s.on == &s.tables:
		return []hint{{"enter", "columns"}, {"p", "peek at rows"}, panes, {"a", "add a source"}, {"/", "search"}}
	case s.on == &s.history:
		return []hint{{"enter", "open"}, {"space", "mark"}, {"c", "compare with the marked"}, {"r", "run again"}, panes, {"/", "search"}}
	case s.on == &s.suite:
		return []hint{{"enter", "open"}, {"r", "run"}, {"c", "compare"}, panes, {"/", "search"}}
	}
	return []hint{{"enter", "edit"}, {"r", "run"}, {"←→", "tables, history, TPC-H"}, {"e", "$EDITOR"}, {"a", "add a source"}, {"y", "copy"}}
}

func (s *queryScreen) clipboard() (what, content string) {
	_, sql := s.previewed()
	return "the query", cmp.Or(sql, s.buffer.Text())
}
