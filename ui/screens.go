package ui

import (
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/text"
)

// screenID is a screen's place among the tabs. As a tag, it makes a click go to that screen.
type screenID int

const (
	onQuery screenID = iota
	onPlan
	onStages
	onTimeline
	onCompare
	onResults
	onSuite
	onTune
	onProfile

	// tabCount counts the screens that have one. The others are opened by a key of another screen.
	tabCount = int(onProfile)
)

// screenTable is the one list of screens. The tabs, the number keys and the help are made from it.
var screenTable = [...]struct {
	// short is the name on a narrow terminal.
	name, short string
	create      func(*workspace) screen
}{
	onQuery:    {"Query", "SQL", newQueryScreen},
	onPlan:     {"Plan", "Plan", newPlanScreen},
	onStages:   {"Stages", "Stages", newStagesScreen},
	onTimeline: {"Timeline", "Time", newTimelineScreen},
	onCompare:  {"Compare", "Diff", newCompareScreen},
	onResults:  {"Results", "Rows", newResultsScreen},
	onSuite:    {"TPC-H", "TPC-H", newSuiteScreen},
	onTune:     {"Tune", "Tune", newTuneScreen},
	onProfile:  {"Profile", "", newProfileScreen},
}

func (id screenID) key() string { return strconv.Itoa(int(id) + 1) }

// tab is the one that is marked while the screen is active.
func (id screenID) tab() screenID {
	if id == onProfile {
		return onQuery
	}
	return id
}

// hint is a link to the screen.
func (id screenID) hint(wording string) text.Line { return keyHint(id.key(), wording).Tag(id) }

// screen knows the workspace and its own panes, and no other screen. It does I/O only through commands.
// Embedding panes supplies all methods but layout and actions.
type screen interface {
	// layout fills the panes, fits them to a size, and brings their cursors into range.
	// The active screen is laid out after every message, so a key always finds its panes up to date.
	layout(cells, height int) block
	// actions lists all of the screen's keys in the footer's order, with those disabled that do not apply.
	actions() []action
	// notify tells of an event. Every screen is told, whether it is active or not.
	notify(event)
	// load follows layout, to fetch what has come into sight.
	load() tea.Cmd
	// find goes to the next match in a direction, or for 0 to the first from the cursor on.
	find(needle string, direction int) tea.Cmd
	focus() *panes
}

// event is how the workspace, or one screen, makes another screen act.
type event any

type (
	// runReplaced says that another run is on show.
	runReplaced struct{}
	// rowsReplaced says that a peek has begun or ended.
	rowsReplaced struct{}
	// runStarted and runEnded enclose a run of the query.
	runStarted struct{}
	runEnded   struct{}
	// tuningStarted says that the last tuning is gone.
	tuningStarted struct{}
	// lineShown asks for the focus to go to the SQL.
	lineShown struct{}
	// operatorWanted asks for a stage to be opened, at an operator or else at its slowest.
	operatorWanted struct {
		stage    int
		operator *int
	}
	// replayEntered says that the stages are about to be shown as they stood at an earlier moment.
	replayEntered struct{}
	// historyWanted asks for the focus to go to the history.
	historyWanted struct{}
	// editingStarted says that keys go to the editor.
	editingStarted struct{}
	// typed is a key for the editor that no action took.
	typed tea.KeyMsg
)

// panes is the part that all screens have.
type panes struct {
	work *workspace
	// on is the list that has the keyboard, if one has.
	on *list
}

func (p *panes) focus() *panes { return p }

func (p *panes) notify(event) {}

func (p *panes) load() tea.Cmd { return nil }

func (p *panes) find(needle string, direction int) tea.Cmd {
	if p.on == nil || !p.on.find(needle, direction) {
		p.work.warn("No match for %q.", needle)
	}
	return nil
}

// cycle moves the focus along a ring of lists.
func (p *panes) cycle(step int, ring ...*list) {
	p.on = ring[around(max(slices.Index(ring, p.on), 0)+step, len(ring))]
}

// place lays a list out. Only the one with the focus marks the matches of a search.
func (p *panes) place(l *list, content pane, cells, height int) block {
	if p.on == l {
		content.focused, content.needle = true, p.work.search.needle
	}
	return l.layout(content, cells, height)
}
