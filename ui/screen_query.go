package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// queryScreen is the editor, beside the tables, the history and the TPC-H queries. Once the query has run, the
// steps and the findings take their place.
// The editor has the focus when no list has.
type queryScreen struct {
	panes
	tables, history, tpch list
	steps, findings       list

	// shares are the steps on show, and followed is the line of the step or finding that was selected last.
	shares   []view.Share
	followed int
	// rested is where the editor's cursor stood when the run began.
	rested int

	// choices are the completions on show, of which choice is selected.
	choices []completion
	choice  int
	// expanded has the names of the tables whose columns are listed.
	expanded map[string]bool
	// marked is the id of the run that another is to be compared with.
	marked string
	// doomed is the id of the draft that the notice on show offers to delete.
	doomed string
}

const howToCompare = "Mark one run with space, then press c on the other."

func newQueryScreen(w *workspace) screen {
	return &queryScreen{panes: panes{work: w}, expanded: map[string]bool{}}
}

func (s *queryScreen) notify(e event) {
	switch e := e.(type) {
	case editingStarted:
		s.on, s.choices = nil, nil
	case typed:
		s.typeKey(tea.KeyMsg(e))
	case lineShown:
		s.on = nil
	case runStarted:
		s.on, s.rested, s.steps, s.findings = nil, s.work.buffer.Cursor(), list{}, list{}
	case runEnded:
		s.showCause()
	case historyWanted:
		s.on = &s.history
	}
}

func (s *queryScreen) layout(cells, height int) block {
	if s.work.notice == nil {
		s.doomed = ""
	}
	costs := s.work.costs()
	if costs == nil && !s.inLists() {
		s.on = nil
	}
	if costs != nil {
		s.followSelection(costs)
		if !s.inLists() && cells < listsBeside {
			return s.layoutCosts(costs, cells, height)
		}
	}
	if cells < 76 {
		if s.on == nil {
			return s.layoutEditor(cells, height)
		}
		return s.layoutList(s.on, cells, height)
	}
	left, lists := min(max(cells*3/10, 30), 44), []*list{&s.tables, &s.history, &s.tpch}
	var side []block
	for i, size := range s.listHeights(lists, height) {
		side = append(side, s.layoutList(lists[i], left, size))
	}
	if title, sql := s.previewed(); sql != "" {
		box := text.Box{Title: text.Plain.Text(title), Note: s.openKey().line("")}
		return beside(stacked(side...), boxed(box, s.work.highlighted(sql, cells-left-2, height-2), cells-left, height))
	}
	if costs != nil && cells >= listsBeside {
		return beside(stacked(side...), s.layoutCosts(costs, cells-left, height))
	}
	return beside(stacked(side...), s.layoutEditor(cells-left, height))
}

func (s *queryScreen) inLists() bool {
	return s.on == &s.tables || s.on == &s.history || s.on == &s.tpch
}

// foldsTPCH reports whether the TPC-H list is folded away, as it is on the user's own data until it has the focus.
func (s *queryScreen) foldsTPCH() bool {
	return len(s.work.tables) > 0 && !s.work.hasTPCH() && s.on != &s.tpch
}

// listHeights gives each list a share, and what is left to those that can use it, the focused one first.
func (s *queryScreen) listHeights(lists []*list, height int) [3]int {
	wanted := [3]int{len(s.entries()) + 2, len(s.work.history) + 2, len(s.work.bench.TPCHQueries()) + 2}
	if s.foldsTPCH() {
		wanted[2] = 3
	}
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

// atCursor gives the item at a list's cursor, if the list has the focus and any items.
func atCursor[T any](p *panes, l *list, items []T) (item T, ok bool) {
	if p.on != l || len(items) == 0 {
		return item, false
	}
	return items[clamp(l.cursor, len(items))], true
}

// previewed is the query at the cursor of the history or of the TPC-H list.
func (s *queryScreen) previewed() (title, sql string) {
	if run, ok := atCursor(&s.panes, &s.history, s.work.history); ok {
		about := cmp.Or(run.Mode, record.EngineSQLite) + " · " + figure.Of(run.Rows, figure.Exact) + " rows"
		if run.Draft {
			about = "edited, and not run"
		}
		return run.StartedAt.Local().Format("Mon 2 Jan 15:04:05") + " · " + about, run.SQL
	}
	query, _ := atCursor(&s.panes, &s.tpch, s.work.bench.TPCHQueries())
	return query.Label + " " + query.Title, query.SQL
}

func (s *queryScreen) layoutList(l *list, cells, height int) block {
	var p pane
	var lines []text.Line
	switch l {
	case &s.tables:
		p = pane{title: text.Plain.Text("Tables"), empty: []text.Line{s.work.sourceKey().line("")}}
		for _, entry := range s.entries() {
			lines = append(lines, s.entryLine(entry, cells-paneMargin))
		}
	case &s.history:
		p = pane{title: text.Plain.Text("History"), empty: []text.Line{text.Dim.Text("Runs are kept here.")}}
		for _, run := range s.work.history {
			lines = append(lines, s.historyLine(run, cells-paneMargin))
		}
	default:
		p = pane{title: text.Plain.Text("TPC-H")}
		if s.foldsTPCH() {
			lines = []text.Line{text.Dim.Textf("+ %d sample queries", len(s.work.bench.TPCHQueries()))}
			break
		}
		for _, query := range s.work.bench.TPCHQueries() {
			lines = append(lines, text.Cat(text.Accent.Text(query.Label).Fit(4), text.Plain.Text(query.Title)))
		}
	}
	p.items = singles(lines)
	return s.place(l, p, cells, height)
}

func (s *queryScreen) historyLine(run HistoryEntry, cells int) text.Line {
	mark := view.Mark(run.Status)
	if run.ID == s.marked {
		mark = (text.Change | text.Bold).Text("◆")
	}
	name := text.Plain.Text(run.name)
	facts := text.Plain.Text(figure.Of(run.Seconds, figure.Seconds)).Right(8)
	// The usual mode gives way to the name.
	if mode := text.Dim.Text(cmp.Or(run.Mode, record.EngineSQLite)); run.Mode != record.ModeAdaptive ||
		name.Width()+mode.Width()+facts.Width()+3 <= cells {
		facts = text.Cat(mode, facts)
	}
	if run.Draft {
		facts = text.Warn.Text("draft")
	}
	return text.Spread(text.Cat(mark, text.Gap(1), name), facts, cells)
}

// entry is a line of the list of tables: a table, or one of its columns, fields or indexes.
type entry struct {
	table *Table
	field *field
	index *record.Index
}

func (s *queryScreen) entries() []entry {
	var entries []entry
	for i := range s.work.tables {
		table := &s.work.tables[i]
		entries = append(entries, entry{table: table})
		if s.expanded[table.Name] {
			for _, field := range fieldTree(table.Columns) {
				entries = append(entries, entry{table: table, field: &field})
			}
			for j := range table.Indexes {
				entries = append(entries, entry{table: table, index: &table.Indexes[j]})
			}
		}
	}
	return entries
}

func (s *queryScreen) entryLine(e entry, cells int) text.Line {
	if e.field != nil {
		kind := text.Dim.Text(strings.ToLower(e.field.kind)).Clip(cells / 2)
		return text.Spread(text.Cat(text.Gap(3), e.field.line()), kind, cells)
	}
	if e.index != nil {
		return text.Spread(text.Cat(text.Gap(3), indexKeys(e.index)), text.Info.Text(indexKind(e.index)), cells)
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

// enterLeads reports whether enter goes to a line's operators, as it does while the figures are those of the text.
func (s *queryScreen) enterLeads() bool { return s.work.costs() != nil && !s.work.isEdited() }

func (s *queryScreen) editKey() action {
	if s.enterLeads() {
		return bind("i", "edit", "edit the query", just(s.work.startEditing))
	}
	return bind("enter", "edit", "edit the query", just(s.work.startEditing))
}

func (s *queryScreen) operatorsKey() action {
	keys := "o"
	if s.enterLeads() {
		keys = "enter|o"
	}
	return bind(keys, "operators", "go to the line's operators", s.work.visitOperators).hinted(s.enterLeads())
}

func (s *queryScreen) peekKey() action {
	hint := ""
	if !s.work.editing {
		if inner, _ := s.work.subqueryAtCursor(); inner.SQL != nil {
			hint = "peek at " + text.Plain.Text(cmp.Or(inner.Name, "the subquery")).Clip(20).String()
		}
	}
	return bind("p|ctrl+p", hint, "peek at a CTE's or subquery's rows", s.work.peekAtCursor)
}

func (s *queryScreen) paneKey() action {
	hint := "panes"
	if s.on == nil {
		hint = "tables, history, TPC-H"
	}
	ring := []*list{nil, &s.tables, &s.history, &s.tpch}
	if s.work.costs() != nil {
		hint, ring = "panes", []*list{nil, &s.steps, &s.findings, &s.tpch, &s.history, &s.tables}
	}
	cycle := func(step int) { s.cycle(step, ring...) }
	return bindPair(leftRight+" [ ]", hint, "go to the next pane", cycle)
}

// openKey opens the query or the run at the cursor of the history or of the TPC-H list.
func (s *queryScreen) openKey() action {
	run, inHistory := atCursor(&s.panes, &s.history, s.work.history)
	open := func() tea.Cmd { return s.takeTPCH(s.work.plan) }
	if inHistory {
		open = func() tea.Cmd { return s.openRun(run) }
	}
	return bind("enter", "open", "open a past run or a query", open).when(inHistory || s.on == &s.tpch)
}

func (s *queryScreen) actions() []action {
	w, inEditor := s.work, s.on == nil
	table, inTables := atCursor(&s.panes, &s.tables, s.entries())
	run, inHistory := atCursor(&s.panes, &s.history, w.history)
	runAgain := func() tea.Cmd {
		w.setQuery(Query{SQL: run.SQL, Label: run.Label})
		w.parameters.replace(run.Parameters)
		return w.startRun()
	}
	copyQuery := func() tea.Cmd {
		_, sql := s.previewed()
		return w.copy("the query", cmp.Or(sql, w.buffer.Text()))
	}
	browsing := slices.Concat(
		when(inEditor,
			s.operatorsKey(), s.editKey(), w.runKey(), s.peekKey(),
			bindPair(upDown, "", "", func(step int) { w.buffer.MoveToLine(w.buffer.Line() + step) }),
			bindPair(endKeys, "", "", func(step int) { w.buffer.MoveToLine(step * unbounded) }),
			bindPair(pageKeys, "", "", func(step int) { w.buffer.Scroll(10 * step) }),
		),
		s.costActions(),
		when(inTables,
			bind("enter", "columns", "list columns, or insert one's name", just(func() { s.openEntry(table, true) })),
			bind("space", "", "", just(func() { s.openEntry(table, false) })),
			w.profileKey(table),
			bind("p", "peek at rows", "peek at a table's rows", func() tea.Cmd { return s.peek(table.table) }),
		),
		[]action{s.openKey()},
		when(inHistory && !run.Draft, bind("space", "mark", "mark a past run", just(func() { s.mark(run) }))),
		when(inHistory && run.Draft,
			bind("d", "delete", "delete a draft", func() tea.Cmd { return s.deleteDraft(run.ID) })),
		when(inHistory,
			bind("c", "compare with the marked", "compare a run with the marked",
				func() tea.Cmd { return s.compare(run) }),
			bind("r", "run again", "", runAgain),
		),
		when(s.on == &s.tpch,
			bind("r", "run", "", func() tea.Cmd { return s.takeTPCH(w.startRun) }),
			bind("c", "compare", "", func() tea.Cmd { return s.takeTPCH(w.startComparison) }),
		),
		[]action{
			s.paneKey(), w.editorKey().when(inEditor), w.sourceKey().when(inEditor || s.on == &s.tables),
			w.searchKey().when(!inEditor), copyKey(copyQuery).hinted(inEditor),
			bind("i", "", "", just(w.startEditing)),
		},
	)
	return append(when(!w.editing, browsing...), when(w.editing, s.editingActions()...)...)
}

// takeTPCH makes the TPC-H query at the cursor the current one, and goes on with then if its tables are there.
func (s *queryScreen) takeTPCH(then func() tea.Cmd) tea.Cmd {
	query, _ := atCursor(&s.panes, &s.tpch, s.work.bench.TPCHQueries())
	s.work.setQuery(query)
	s.on = nil
	if !s.work.hasTPCH() {
		return s.work.planTPCH()
	}
	return then()
}

// openEntry folds or unfolds a table. On a column it may insert the name into the query instead, and on an
// index show all of it.
func (s *queryScreen) openEntry(e entry, insert bool) {
	switch w := s.work; {
	case e.table.Problem != "":
		w.read(text.Plain.Text(e.table.Name), text.Plain.Text(e.table.Problem).Wrap)
	case e.index != nil && insert:
		w.read(text.Plain.Text(e.table.Name), indexLine(e.index).Wrap)
	case e.field != nil && insert:
		w.startEditing()
		names := make([]string, len(e.field.path))
		for i, name := range e.field.path {
			names[i] = w.quote(name)
		}
		w.buffer.Insert(strings.Join(names, "."))
	default:
		s.expanded[e.table.Name] = !s.expanded[e.table.Name]
		s.tables.cursor = slices.Index(s.entries(), entry{table: e.table})
	}
}

func (s *queryScreen) peek(table *Table) tea.Cmd {
	return s.work.startPeek(table.Name, "SELECT * FROM "+s.work.quote(table.Name)+" LIMIT 100", false)
}

func (s *queryScreen) openRun(run HistoryEntry) tea.Cmd {
	w := s.work
	if run.Draft {
		w.setQuery(Query{SQL: run.SQL})
		s.on = nil
		return w.plan()
	}
	load := func() (*record.Run, error) { return w.bench.LoadRun(w.ctx, run.ID) }
	return background(w, load, func(saved *record.Run, err error) tea.Cmd {
		if !w.succeeded(err) {
			return nil
		}
		return w.visitRun(saved)
	})
}

// deleteDraft asks first, as a draft may be the only copy of its text.
func (s *queryScreen) deleteDraft(id string) tea.Cmd {
	w := s.work
	if s.doomed != id {
		s.doomed = id
		w.warn("Press d again to delete this draft.")
		return nil
	}
	s.doomed = ""
	if !w.succeeded(w.drafts.discard(id)) {
		return nil
	}
	return w.loadHistory()
}

func (s *queryScreen) mark(run HistoryEntry) {
	if s.marked == run.ID {
		s.marked = ""
		return
	}
	s.marked = run.ID
	s.history.scroll(1)
}

func (s *queryScreen) compare(run HistoryEntry) tea.Cmd {
	marked := s.marked
	if marked == "" || marked == run.ID || run.Draft {
		s.work.warn(howToCompare)
		return nil
	}
	s.marked = ""
	return s.work.compareKept(marked, run.ID)
}

func (s *queryScreen) find(needle string, direction int) tea.Cmd {
	if s.on == nil && s.work.buffer.Find(needle, direction) {
		return nil
	}
	return s.panes.find(needle, direction)
}
