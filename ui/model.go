package ui

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// The screens, in the order of their number keys.
const (
	onQuery = iota
	onPlan
	onStages
	onTimeline
	onCompare
	onResults
	onSuite
	screenCount
)

// screen is one of the seven. It reads the model, and does I/O only through commands.
type screen interface {
	draw(cells, height int) []text.Line
	// press reports whether the key meant something here.
	press(key string) (tea.Cmd, bool)
	hints() []hint
	// clipboard is what y copies, and a name for it.
	clipboard() (what, content string)
	panes() *focus
}

// dialog takes the keyboard until it sets the model's dialog to nil.
type dialog interface {
	draw(cells, height int) []text.Line
	press(key tea.KeyMsg) tea.Cmd
	hints() []hint
}

// model is the explorer's state. Only Bubble Tea's goroutine touches it.
type model struct {
	ctx      context.Context
	stop     context.CancelFunc
	workers  sync.WaitGroup
	bench    Workbench
	options  Options
	theme    *text.Theme
	terminal io.Writer

	width, height int
	// drawn is the last frame, kept to find what a click is on.
	drawn      []text.Line
	typedAhead string
	fatal      error

	settings Settings
	query    Query
	drafts   drafts
	// run is the record on show, and job holds its rows if it ran here.
	run        *record.Run
	job        Job
	releaseJob context.CancelFunc
	// moment is the timeline's cursor; while it is set, Stages replays that moment.
	moment     *float64
	comparison *record.Comparison
	// plans counts requests for a record, so that a late answer is dropped.
	plans    int
	activity *activity

	screens [screenCount]screen
	active  int
	// back is the screen that esc returns to.
	back    int
	dialog  dialog
	search  search
	notice  text.Line
	editor  *queryScreen
	stages  *stagesScreen
	results *resultsScreen
	replay  *timelineScreen
	suite   *suiteScreen
}

func newModel(ctx context.Context, bench Workbench, options Options, theme *text.Theme, terminal io.Writer) *model {
	m := &model{bench: bench, options: options, theme: theme, terminal: terminal, settings: options.Settings, query: options.Query}
	m.drafts = drafts{bench: bench, unedited: options.Query.SQL}
	m.ctx, m.stop = context.WithCancel(ctx)
	m.editor, m.stages, m.results, m.replay = newQueryScreen(m), newStagesScreen(m), newResultsScreen(m), &timelineScreen{m: m}
	m.suite = newSuiteScreen(m)
	m.screens = [...]screen{m.editor, newPlanScreen(m), m.stages, m.replay, newCompareScreen(m), m.results, m.suite}
	switch runs := options.Runs; {
	case len(runs) > 1:
		m.open(runs[0])
		m.comparison = bench.CompareRuns(runs[0], runs[1])
		m.goTo(onCompare)
	case len(runs) == 1:
		m.open(runs[0])
		m.goTo(onStages)
	case m.hasQuery():
		m.goTo(onStages)
	}
	return m
}

// keepEdits saves what was typed and not run, and says where.
func (m *model) keepEdits(out io.Writer) {
	m.drafts.note(m.editor.buffer.Text())
	// An external editor may still be open, so its file stays.
	if edited, err := os.ReadFile(m.editor.outside); err == nil {
		m.drafts.note(string(edited))
	}
	m.drafts.close(out)
}

// close cancels all work and waits for it.
func (m *model) close() {
	m.stop()
	m.workers.Wait()
}

func (m *model) Init() tea.Cmd {
	var typed tea.Cmd
	if m.typedAhead != "" {
		typed = func() tea.Msg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(m.typedAhead)} }
	}
	return tea.Batch(m.mouseMode(), m.openSources(), m.editor.loadHistory(), typed)
}

func (m *model) Update(message tea.Msg) (model tea.Model, command tea.Cmd) {
	defer func() {
		if fault := recover(); fault != nil {
			model, m.dialog = m, nil
			m.fail(internalError(fault))
		}
	}()
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyMsg:
		m.notice = nil
		command = m.keys(message)
	case tea.MouseMsg:
		command = m.mouse(message)
	case resume:
		command = message()
	case tea.ResumeMsg:
		command = m.mouseMode()
	}
	m.drafts.note(m.editor.buffer.Text())
	return m, tea.Batch(command, m.results.fetch())
}

func (m *model) View() (frame string) {
	defer func() {
		if fault := recover(); fault != nil {
			frame = m.theme.Render(text.Bad.Text(internalError(fault).Error() + "; 1-7 change the screen, q quits").Wrap(m.width)...)
		}
	}()
	m.drawn = m.frame()
	return m.theme.Render(m.drawn...)
}

func internalError(fault any) error { return fmt.Errorf("internal error, please report it: %v", fault) }

func (m *model) mouseMode() tea.Cmd {
	if !m.settings.NoMouse {
		return tea.EnableMouseCellMotion
	}
	return tea.DisableMouse
}

func (m *model) screen() screen { return m.screens[m.active] }

func (m *model) goTo(screen int) {
	m.active, m.back, m.search = screen, screen, search{}
	m.editor.editing = false
}

// visit goes to a screen from which esc leads back.
func (m *model) visit(screen int) {
	from := m.active
	m.goTo(screen)
	m.back = from
}

// show replaces the record on show by that of another run, and lets go of the old one's rows.
func (m *model) show(run *record.Run) {
	if m.releaseJob != nil {
		m.releaseJob()
	}
	m.run, m.job, m.releaseJob, m.moment = run, nil, nil, nil
	m.plans++
	m.replay.playing = false
	m.stages.reset()
	m.results.reset()
}

// open shows a saved run, and makes its query the current one.
func (m *model) open(run *record.Run) {
	m.setQuery(Query{SQL: run.SQL, Label: run.Label})
	m.show(run)
}

func (m *model) setQuery(query Query) {
	m.query = query
	m.drafts.note(m.editor.buffer.Text())
	m.drafts.open(query.SQL)
	m.editor.buffer.Replace(query.SQL)
}

// replayed is the record as Stages and the header show it.
func (m *model) replayed() *record.Run {
	if m.moment == nil {
		return m.run
	}
	return view.At(m.run, *m.moment)
}

func (m *model) say(format string, args ...any) { m.notice = text.Good.Textf(format, args...) }

func (m *model) warn(format string, args ...any) { m.notice = text.Warn.Textf(format, args...) }

// fail shows an error in full, since the footer would cut it.
func (m *model) fail(err error) {
	m.dialog = newReader(m, text.Bad.Text("Error"), func(cells int) []text.Line { return text.Plain.Text(err.Error()).Wrap(cells) })
}
