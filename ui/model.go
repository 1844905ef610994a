package ui

import (
	"context"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/text"
)

// model is the explorer as Bubble Tea sees it. Update gives a message to the workspace or to an action, and then
// lays out the active screen. View only draws what was laid out.
type model struct {
	*workspace
	screens [len(screenTable)]screen
	sources []string
	theme   *text.Theme

	width, height int
	// body is the active screen, and overlay the dialog if one is open.
	body, overlay block
	// drawn is the last frame, kept to find what a click is on.
	drawn []text.Line
	// typedAhead is what the user typed before the explorer was up.
	typedAhead string
	// fatal ends the explorer with an error.
	fatal error
}

func newModel(ctx context.Context, bench Workbench, options Options, theme *text.Theme, terminal io.Writer) *model {
	m := &model{workspace: newWorkspace(ctx, bench, options, terminal), sources: options.Sources, theme: theme}
	for id, entry := range screenTable {
		m.screens[id] = entry.create(m.workspace)
	}
	switch runs := options.Runs; {
	case len(runs) > 1:
		m.open(runs[0])
		m.comparison = bench.CompareRuns(runs[0], runs[1])
		m.goTo(onCompare)
	case len(runs) == 1:
		m.open(runs[0])
		m.goTo(onStages)
	case m.hasQuery() && m.query.Title != "": // A TPC-H query opens on its stages, and the user's own on its SQL.
		m.goTo(onStages)
	}
	return m
}

func (m *model) screen() screen { return m.screens[m.active] }

func (m *model) Init() tea.Cmd {
	var keys tea.Cmd
	if m.typedAhead != "" {
		keys = func() tea.Msg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(m.typedAhead)} }
	}
	command := tea.Batch(m.mouseMode(), m.openSources(), m.loadHistory(), keys)
	m.layout()
	return command
}

// openSources opens those of the command line, and then plans the query.
func (m *model) openSources() tea.Cmd {
	ready := func(err error) tea.Cmd {
		if m.fatal = err; err != nil {
			return tea.Quit
		}
		if m.run != nil {
			return m.loadTables()
		}
		return tea.Batch(m.loadTables(), m.plan())
	}
	if len(m.sources) == 0 {
		return ready(nil)
	}
	return m.addSources(m.sources, ready)
}

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	command := m.handle(message)
	m.layout()
	m.drafts.note(m.buffer.Text())
	return m, tea.Batch(command, m.screen().load())
}

func (m *model) handle(message tea.Msg) tea.Cmd {
	defer func() {
		if fault := recover(); fault != nil {
			m.fail(internalError(fault))
		}
	}()
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyMsg:
		m.notice = nil
		return m.keys(message)
	case tea.MouseMsg:
		return m.mouse(message)
	case resume:
		return message()
	case tea.ResumeMsg:
		return m.mouseMode()
	}
	return nil
}

// deliver gives the screens the events that have gathered.
func (m *model) deliver() {
	for len(m.events) > 0 {
		next := m.events[0]
		m.events = m.events[1:]
		for _, s := range m.screens {
			s.notify(next)
		}
	}
}

func (m *model) layout() {
	cells, height := max(m.width, leastWidth), max(m.height, leastHeight)-frameLines
	defer func() {
		if fault := recover(); fault != nil {
			m.body, m.overlay, m.dialog = func() []text.Line { return faultLines(fault, cells) }, nil, nil
		}
	}()
	m.deliver()
	m.body, m.overlay = m.screen().layout(cells, height), nil
	if m.dialog != nil {
		m.overlay = m.dialog.layout(cells, height)
	}
}

func (m *model) View() (frame string) {
	defer func() {
		if fault := recover(); fault != nil {
			frame = m.theme.Render(faultLines(fault, m.width)...)
		}
	}()
	m.drawn = m.frame()
	return m.theme.Render(m.drawn...)
}

func faultLines(fault any, cells int) []text.Line {
	return text.Bad.Text(internalError(fault).Error() + "; tab changes the screen, q quits").Wrap(cells)
}
