package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// workspace is what the screens share: the query, the run on show, and the work in progress. It knows the screens
// only by their ids, and reaches them only with events. Only Bubble Tea's goroutine changes it.
type workspace struct {
	ctx      context.Context
	stop     context.CancelFunc
	workers  sync.WaitGroup
	bench    Workbench
	terminal io.Writer
	activity *activity

	settings   Settings
	parameters parameters
	onSQLite   bool
	tables     []Table
	history    []HistoryEntry

	// query is the one that runs. The buffer's text becomes the query when editing stops.
	query      Query
	buffer     *editor.Editor
	editing    bool
	drafts     drafts
	colours    colouring
	subqueries subqueries
	// joinOrder is forced on the query, also after an edit, but not on its subqueries or on another query.
	joinOrder string
	// outside is the file that an external editor has open, if one has.
	outside string

	// run is the record on show, and job holds its rows if it ran here.
	run        *record.Run
	job        Job
	releaseJob context.CancelFunc
	measured   measured
	peek       *peek
	// requests counts the requests for a record, so that the answer to an outdated one can be dropped.
	requests   int
	replay     replay
	comparison *record.Comparison
	suite      *record.Suite
	tuned      tuned
	// ran has the last variants that were run or opened, the latest first.
	ran []Variant

	// back is the screen that esc returns to from the active one.
	active, back screenID
	dialog       dialog
	search       search
	notice       text.Line
	// events have not yet been given to the screens.
	events []event
}

// search is the text that / looks for. Its field is set while it is being typed.
type search struct {
	field  *editor.Editor
	needle string
}

func newWorkspace(ctx context.Context, bench Workbench, options Options, terminal io.Writer) *workspace {
	w := &workspace{bench: bench, terminal: terminal, settings: options.Settings, query: options.Query}
	w.parameters, w.onSQLite = newParameters(options.Settings.Params), options.OnSQLite
	w.joinOrder, w.settings.JoinOrder = options.Settings.JoinOrder, ""
	w.ctx, w.stop = context.WithCancel(ctx)
	w.drafts = drafts{bench: bench, unedited: w.query.SQL}
	w.buffer = editor.New(w.query.SQL)
	w.buffer.MoveTo(0)
	return w
}

// close cancels all work and waits for it.
func (w *workspace) close() {
	w.stop()
	w.workers.Wait()
}

func (w *workspace) tell(e event) { w.events = append(w.events, e) }

func (w *workspace) goTo(id screenID) {
	w.active, w.back, w.search = id, id, search{}
	w.endPeek()
	w.commitEdit()
}

// visit goes to a screen from which esc leads back.
func (w *workspace) visit(id screenID) {
	from := w.active
	w.goTo(id)
	w.back = from
}

func (w *workspace) startSearch() { w.search = search{field: editor.New("")} }

// show replaces the record on show by that of another run, and frees the old one's rows.
func (w *workspace) show(run *record.Run) {
	if w.releaseJob != nil {
		w.releaseJob()
	}
	w.run, w.job, w.releaseJob = run, nil, nil
	w.noteMeasured(run)
	w.requests++
	w.endReplay()
	w.tell(runReplaced{})
}

// open shows a saved run, and makes its query the current one.
func (w *workspace) open(run *record.Run) {
	w.setQuery(Query{SQL: run.SQL, Label: run.Label})
	w.parameters.replace(run.Parameters)
	w.joinOrder = run.Settings.JoinOrder
	w.noteRan(w.variant(), run)
	w.show(run)
	if costs := w.costs(); costs != nil {
		w.showLine(run, costs.FirstLine())
	}
}

// visitRun opens a saved run on the Stages screen, unless other work is in the way.
func (w *workspace) visitRun(run *record.Run) tea.Cmd {
	return w.whenIdle(just(func() {
		w.open(run)
		w.visit(onStages)
	}))
}

func (w *workspace) hasStages() bool { return w.run != nil && len(w.run.Stages) > 0 }

func (w *workspace) mouseMode() tea.Cmd {
	if w.settings.NoMouse {
		return tea.DisableMouse
	}
	return tea.EnableMouseCellMotion
}

func (w *workspace) say(format string, args ...any) { w.notice = text.Good.Textf(format, args...) }

func (w *workspace) warn(format string, args ...any) { w.notice = text.Warn.Textf(format, args...) }

// fail shows an error in a dialog, since the footer would cut it.
func (w *workspace) fail(err error) {
	w.read(text.Bad.Text("Error"), text.Plain.Text(err.Error()).Wrap)
}

// succeeded tells the user of an error, if there is one.
func (w *workspace) succeeded(err error) bool {
	if errors.Is(err, context.Canceled) {
		w.warn("Cancelled.")
	} else if err != nil {
		w.fail(err)
	}
	return err == nil
}

func internalError(fault any) error { return fmt.Errorf("internal error, please report it: %v", fault) }
