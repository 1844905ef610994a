package ui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
)

// This file has what the workspace asks of the workbench: sources, history, plans, runs and comparisons.

func (w *workspace) addSources(sources []string, then func(error) tea.Cmd) tea.Cmd {
	add := func(ctx context.Context, a *activity) (none struct{}, _ error) {
		for _, source := range sources {
			if err := w.bench.AddSource(ctx, source, a.report); err != nil {
				return none, err
			}
		}
		return none, nil
	}
	label := "opening " + strings.Join(sources, ", ")
	return begin(w, opening, label, add, func(_ struct{}, err error) tea.Cmd { return then(err) })
}

func (w *workspace) loadTables() tea.Cmd {
	settings := w.settings
	load := func() ([]Table, error) { return w.bench.Tables(w.ctx, settings) }
	return background(w, load, func(tables []Table, err error) tea.Cmd {
		if w.succeeded(err) {
			w.tables = tables
		}
		return nil
	})
}

func (w *workspace) loadHistory() tea.Cmd {
	load := func() ([]HistoryEntry, error) {
		history, err := w.bench.History(w.ctx)
		for i, entry := range history {
			history[i].name = w.nameOfQuery(entry.Label, entry.SQL)
		}
		return history, err
	}
	return background(w, load, func(history []HistoryEntry, err error) tea.Cmd {
		if w.history = history; err != nil {
			w.warn("The history cannot be read: %v", err)
		}
		return nil
	})
}

// plan explains the current query. It leaves a run in progress on show.
func (w *workspace) plan() tea.Cmd {
	if w.isBusy(running) || w.isBusy(opening) {
		return nil
	}
	if !w.hasQuery() || w.needsValues("plan", w.plan) {
		w.show(nil)
		return nil
	}
	w.requests++
	request, query, settings := w.requests, w.query, w.querySettings()
	explain := func() (*record.Run, error) { return w.bench.Explain(w.ctx, query, settings) }
	return background(w, explain, func(run *record.Run, err error) tea.Cmd {
		if request == w.requests && w.succeeded(err) {
			w.show(run)
			w.showFault()
		}
		return nil
	})
}

// planAgain follows a change of settings or sources. It never replaces a record that holds measurements.
func (w *workspace) planAgain() tea.Cmd {
	if w.run != nil && w.run.Status != record.Planned && (w.run.Status != record.Failed || w.hasStages()) {
		return nil
	}
	return w.plan()
}

func (w *workspace) hasTPCH() bool {
	return slices.ContainsFunc(w.tables, func(t Table) bool { return strings.EqualFold(t.Name, "lineitem") })
}

// planTPCH plans a TPC-H query, and offers generated data if no source has its tables.
func (w *workspace) planTPCH() tea.Cmd {
	if !w.hasTPCH() && !w.isBusy(opening) {
		w.dialog = newSourceDialog(w, "tpch:0.1")
	}
	return w.plan()
}

// needsQuery goes to the editor if there is no query, and reports that it did.
func (w *workspace) needsQuery() bool {
	if !w.hasQuery() {
		w.goTo(onQuery)
		w.warn("There is no query yet: enter starts one.")
	}
	return !w.hasQuery()
}

func (w *workspace) startRun() tea.Cmd {
	if w.needsQuery() {
		return nil
	}
	if w.endPeek(); w.active != onQuery && w.active != onTimeline && w.active != onResults {
		w.goTo(onStages)
	}
	if w.needsValues("run", w.startRun) {
		return nil
	}
	return w.whenIdle(w.runQuery)
}

func (w *workspace) runQuery() tea.Cmd {
	w.requests++
	w.tell(runStarted{})
	query, settings := w.query, w.querySettings()
	// The job holds the rows, so it stays open after the run, until another record is shown.
	kept, release := context.WithCancel(w.ctx)
	var job Job
	adopt := func(run *record.Run) {
		if w.job != job {
			w.show(run)
			w.job, w.releaseJob = job, release
		}
		w.run = run
		w.noteMeasured(run)
	}
	execute := func(ctx context.Context, a *activity) (run *record.Run, err error) {
		if job, err = w.startJob(ctx, kept, query, settings); err != nil {
			return nil, err
		}
		return watch(job, func(run *record.Run) { a.publish(func() { adopt(run) }) }), nil
	}
	return begin(w, running, "running", execute, func(run *record.Run, err error) tea.Cmd {
		if !w.succeeded(err) {
			release()
			return nil
		}
		adopt(run)
		w.noteRan(Variant{Query: query, Settings: settings}, run)
		if run.Handover != nil {
			w.warn("SQLite ran the query, because %s.", run.Handover.Detail)
		}
		w.showFault()
		w.tell(runEnded{})
		// An engine that gives no figures by line has nothing to show on the Query screen.
		if w.active == onQuery && !w.editing && w.hasStages() && len(run.Lines) == 0 && run.Status == record.Done {
			w.goTo(onStages)
		}
		return w.loadHistory()
	})
}

// startJob starts a job that runs until ctx ends, and holds its rows until kept does.
func (w *workspace) startJob(ctx, kept context.Context, query Query, settings Settings) (Job, error) {
	job, err := w.bench.Start(ctx, query, settings)
	if err == nil {
		w.workers.Go(func() {
			<-kept.Done()
			_ = job.Close()
		})
	}
	return job, err
}

// watch passes on a job's record while it runs, and returns the final one.
func watch(job Job, seen func(*record.Run)) *record.Run {
	ticker := time.NewTicker(refresh)
	defer ticker.Stop()
	for {
		select {
		case <-job.Done():
			return job.Record()
		case <-ticker.C:
			seen(job.Record())
		}
	}
}

func (w *workspace) startComparison() tea.Cmd {
	if w.needsQuery() || w.needsValues("compare", w.startComparison) {
		return nil
	}
	w.visit(onCompare)
	return w.whenIdle(func() tea.Cmd {
		query, settings := w.query, w.querySettings()
		return w.beginComparison(func(ctx context.Context, progress func(done, total int)) (*record.Comparison, error) {
			return w.bench.Compare(ctx, query, settings, progress)
		})
	})
}

func (w *workspace) beginComparison(
	race func(ctx context.Context, progress func(done, total int)) (*record.Comparison, error),
) tea.Cmd {
	compare := func(ctx context.Context, a *activity) (*record.Comparison, error) {
		return race(ctx, func(done, total int) { a.report(int64(done), int64(total)) })
	}
	return begin(w, comparing, "comparing", compare, func(comparison *record.Comparison, err error) tea.Cmd {
		if w.succeeded(err) {
			w.comparison = comparison
		}
		return w.loadHistory()
	})
}

// compareKept sets two runs of the history side by side, the older one first.
func (w *workspace) compareKept(one, other string) tea.Cmd {
	compare := func() (*record.Comparison, error) {
		first, err := w.bench.LoadRun(w.ctx, one)
		if err != nil {
			return nil, err
		}
		second, err := w.bench.LoadRun(w.ctx, other)
		if err != nil {
			return nil, err
		}
		if first.StartedAt != nil && second.StartedAt != nil && first.StartedAt.After(*second.StartedAt) {
			first, second = second, first
		}
		return w.bench.CompareRuns(first, second), nil
	}
	return background(w, compare, func(comparison *record.Comparison, err error) tea.Cmd {
		if w.succeeded(err) {
			w.comparison = comparison
			w.visit(onCompare)
		}
		return nil
	})
}

// mode is that of the next run. SQLite has none.
func (w *workspace) mode() string {
	if w.onSQLite {
		return ""
	}
	return w.settings.Mode
}

func (w *workspace) switchMode() tea.Cmd {
	if w.onSQLite {
		w.warn("SQLite has no modes. c sets it beside the local engine.")
		return nil
	}
	if w.settings.Mode == record.ModeStatic {
		w.settings.Mode = record.ModeAdaptive
	} else {
		w.settings.Mode = record.ModeStatic
	}
	w.say("The next run plans in %s mode.", w.settings.Mode)
	return w.planAgain()
}
