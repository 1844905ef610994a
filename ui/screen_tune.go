package ui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// tuned is the last tuning, and what the workspace was like before any of its changes was used.
type tuned struct {
	Tuning
	query       Query
	memoryLimit int64
	joinOrder   string
	// inUse is the change that runs now have, if any.
	inUse string
}

func (w *workspace) tuneKey() action {
	return bind("t", "tune", "try changes that may be faster", func() tea.Cmd { return w.startTuning(TuneScope{}) })
}

// tuneFindingKey tries only what the finding at the cursor of a list advises.
func (w *workspace) tuneFindingKey(run *record.Run, finding record.Finding) action {
	tune := func() tea.Cmd {
		scope := TuneScope{Kinds: finding.Experiments()}
		if o := run.Operator(figure.Value(finding.Operator)); finding.Change != nil {
			scope.Table = finding.Change.Table
		} else if o != nil && o.Scan != nil {
			scope.Table = o.Scan.Table
		}
		return w.startTuning(scope)
	}
	return bind("t", "try it", "on a finding: try its advice", tune).when(len(finding.Experiments()) > 0)
}

func (w *workspace) startTuning(scope TuneScope) tea.Cmd {
	again := func() tea.Cmd { return w.startTuning(scope) }
	if w.needsQuery() || w.needsValues("tune", again) {
		return nil
	}
	w.visit(onTune)
	return w.whenIdle(func() tea.Cmd {
		query, settings := w.query, w.querySettings()
		w.tuned = tuned{query: query, memoryLimit: settings.MemoryLimit, joinOrder: w.joinOrder}
		w.tell(tuningStarted{})
		tune := func(ctx context.Context, a *activity) (*Tuning, error) {
			return w.bench.Tune(ctx, query, settings, scope, func(t Tuning) {
				a.publish(func() {
					w.tuned.Tuning = t
					a.advance(t.Progress())
				})
			})
		}
		return begin(w, tuning, "tuning", tune, func(t *Tuning, err error) tea.Cmd {
			if w.succeeded(err); t != nil {
				w.tuned.Tuning = *t
			}
			return nil
		})
	})
}

// use makes a change hold for the runs that follow, in place of any other of the tuning. The zero value is no change.
func (w *workspace) use(e record.Experiment) tea.Cmd {
	t := &w.tuned
	inputs := t.Inputs[e.Change]
	switch {
	case w.query.SQL != t.query.SQL && w.query.SQL != t.Inputs[t.inUse].SQL:
		w.warn("The query has changed since; t tunes it again.")
		return nil
	case e.Rows == record.Differ:
		w.warn("That change gives other rows.")
		return nil
	case e.Rows == record.Unchecked:
		w.warn("That change was cut off, so its rows were not checked.")
		return nil
	case e.Cost != nil && !e.Wins():
		w.warn("That change was not faster, so its copy is gone.")
		return nil
	}
	open := func(ctx context.Context, _ *activity) (none struct{}, _ error) {
		return none, w.bench.UseSources(ctx, inputs.Sources)
	}
	apply := func(_ struct{}, err error) tea.Cmd {
		if !w.succeeded(err) {
			return nil
		}
		query := t.query
		if inputs.SQL != t.Inputs[""].SQL {
			query = Query{SQL: inputs.SQL, Label: query.Label}
		}
		if query != w.query {
			w.replaceText(query)
		}
		t.inUse, w.settings.MemoryLimit, w.joinOrder = e.Change, t.memoryLimit, t.joinOrder
		switch w.say("The next runs have %s; r runs the query.", e.Change); e.Kind {
		case record.ExperimentMemory:
			w.settings.MemoryLimit = *e.Run.Settings.MemoryLimitBytes
		case record.ExperimentIndex: // It may have been timed on the other engine, which the runs do not change to.
			w.say("The next runs read a copy with that index; r runs the query.")
		case record.ExperimentJoinOrder:
			w.joinOrder = e.Run.Settings.JoinOrder
			w.say("The next runs are %s; r runs the query.", e.Change)
		case "":
			w.say("The next runs have the query as it was.")
		}
		return tea.Batch(w.loadTables(), w.planAgain())
	}
	return w.whenIdle(func() tea.Cmd { return begin(w, switching, "switching", open, apply) })
}

// tuneScreen lists the query as it is, and then the experiments.
type tuneScreen struct {
	panes
	rows list
	// chosen is the change at the cursor, which follows it while the list is ranked again. shown is where it was.
	chosen string
	shown  int
}

func newTuneScreen(w *workspace) screen {
	s := &tuneScreen{panes: panes{work: w}}
	s.on = &s.rows
	return s
}

func (s *tuneScreen) notify(e event) {
	if _, started := e.(tuningStarted); started {
		s.rows, s.chosen, s.shown = list{}, "", 0
	}
}

// selected gives the zero value on the row of the query as it is, and false on a row that has no figures.
func (s *tuneScreen) selected() (e record.Experiment, timed bool) {
	t := s.work.tuned.Tuning.Tuning
	if t == nil || s.rows.cursor > len(t.Experiments) {
		return e, false
	}
	if s.rows.cursor > 0 {
		e = t.Experiments[s.rows.cursor-1]
	}
	return e, true
}

// follow keeps the cursor on the best change, until the user moves it, and then on the change that they chose.
func (s *tuneScreen) follow(experiments []record.Experiment) {
	at := slices.IndexFunc(experiments, func(e record.Experiment) bool { return e.Change == s.chosen })
	if !s.rows.moved {
		s.rows.cursor = min(len(experiments), 1)
	} else if s.rows.cursor == s.shown && at >= 0 {
		s.rows.cursor = at + 1
	}
	e, _ := s.selected()
	s.chosen, s.shown = e.Change, s.rows.cursor
}

func (s *tuneScreen) layout(cells, height int) block {
	w, inner := s.work, cells-paneMargin
	t, p := w.tuned, pane{title: text.Plain.Text("Tune")}
	if t.Tuning.Tuning == nil {
		p.empty = []text.Line{w.tuneKey().line("try other join orders, memory limits, sorts and indexes")}
		if w.isBusy(tuning) {
			p.empty = []text.Line{text.Dim.Text("Running the query as it is.")}
		}
		return s.place(&s.rows, p, cells, height)
	}
	s.follow(t.Experiments)
	done := len(t.Experiments) + len(t.Untried)
	p.title = text.Dotted(p.title, text.Plain.Textf("%d of %d tried", len(t.Experiments), max(t.Planned, done)))
	p.note = text.Dim.Text(figure.Seconds(t.Seconds))
	p.items = singles(view.TuningRows(t.Tuning.Tuning, t.inUse, inner))
	if t.Trying != "" {
		p.items = append(p.items, []text.Line{text.Cat(view.Mark(record.Running), text.Plain.Text(" "+t.Trying))})
	} else if done == 0 {
		p.items = append(p.items, text.Dim.Text(view.NothingToTry).Wrap(inner))
	}
	for _, untried := range t.Untried {
		p.items = append(p.items, view.Untried(untried, inner))
	}
	p.foot = s.foot(inner, height)
	return s.place(&s.rows, p, cells, height)
}

// foot has the charts, and the proof and the remedy of the selected change, as far as the list leaves room.
func (s *tuneScreen) foot(cells, height int) (lines []text.Line) {
	const detailLines, mostCharts = 3, 3
	rule := text.Faint.Repeat("─", cells)
	if charts := view.TuningCharts(s.work.tuned.Tuning.Tuning); len(charts) > 0 && height >= 18 {
		lines = append(lines, rule)
		for _, chart := range charts[:min(len(charts), mostCharts)] {
			lines = append(lines, chart.Clip(cells))
		}
	}
	if height < 12 {
		return lines
	}
	var detail []text.Line
	if e, _ := s.selected(); e.Run != nil {
		proof := text.Dotted(view.Proof(e), text.Dim.Text(e.Note()))
		detail = append([]text.Line{proof.Clip(cells)}, remedyLines(e, cells)...)
	}
	return slices.Concat(lines, []text.Line{rule}, text.Pad(detail, cells, detailLines))
}

// remedyLines says in at most two lines what makes a change real. One that gives other rows is not offered.
func remedyLines(e record.Experiment, cells int) []text.Line {
	remedy := text.Accent.Text(text.OneLine(view.Remedy(e)))
	switch {
	case e.Rows == record.Differ:
		return []text.Line{text.Bad.Text("It changes the result, so do not use it.").Clip(cells)}
	case e.Caveat != "":
		return []text.Line{remedy.Clip(cells), text.Warn.Text(e.Caveat).Clip(cells)}
	}
	lines := remedy.Wrap(cells)
	if len(lines) > 2 {
		return []text.Line{lines[0], text.Cat(lines[1], text.Gap(1), lines[2]).Clip(cells)}
	}
	return lines
}

func (s *tuneScreen) actions() []action {
	w := s.work
	e, timed := s.selected()
	open := func() {
		w.comparison = e.Comparison
		w.visit(onCompare)
	}
	copyRemedy := func() tea.Cmd {
		if e.Statement != "" {
			return w.copy("the statement", e.Statement)
		}
		return w.copy("the command", e.Command)
	}
	return []action{
		bind("enter", "comparison", "open a change's comparison", just(open)).when(e.Comparison != nil),
		bind("u", "use", "use a change for the next runs", func() tea.Cmd { return w.use(e) }).when(timed),
		bind("y", "copy the command", "copy what makes a change real", copyRemedy).when(e.Rows == record.Agree),
		w.tuneKey(), w.runKey(), w.exportKey().hinted(timed),
	}
}
