package ui

import (
	"context"
	"errors"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// refresh is how often a running query's record is pulled.
const refresh = 100 * time.Millisecond

// resume is a message that carries on, in the model's goroutine, where background work ended.
type resume func() tea.Cmd

// background does work off the model's goroutine, and hands its outcome to then.
func background[T any](m *model, work func() (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	outcome := make(chan resume, 1)
	m.workers.Go(func() {
		var result T
		var err error
		defer func() {
			if fault := recover(); fault != nil {
				err = internalError(fault)
			}
			outcome <- func() tea.Cmd { return then(result, err) }
		}()
		result, err = work()
	})
	return func() tea.Msg { return <-outcome }
}

// activity is long work that esc cancels. There is one at a time, so that none spoils another's timings.
type activity struct {
	kind     activityKind
	label    string
	progress *float64
	cancel   context.CancelFunc
	// updates holds only the latest change to the model that the work asked for.
	updates chan func()
	// queued is what the user asked for while the sources were still opening.
	queued func() tea.Cmd
}

type activityKind int

const (
	opening activityKind = iota
	running
	comparing
	benchmarking
	exporting
)

// publish asks for a change to the model. A later one may replace it before it is made.
func (a *activity) publish(change func()) {
	for {
		select {
		case a.updates <- change:
			return
		case <-a.updates:
		}
	}
}

func (a *activity) report(done, total int64) {
	a.publish(func() {
		if fraction := fractionOf(done, total); figure.Value(fraction) > figure.Value(a.progress) {
			a.progress = fraction
		}
	})
}

func (m *model) isBusy(kind activityKind) bool { return m.activity != nil && m.activity.kind == kind }

// whenIdle does action now, or once the sources are open, or says what is in the way.
func (m *model) whenIdle(action func() tea.Cmd) tea.Cmd {
	switch {
	case m.activity == nil:
		return action()
	case m.activity.kind == opening:
		m.activity.queued = action
	default:
		m.warn("Still %s; esc cancels that.", m.activity.label)
	}
	return nil
}

// begin starts an activity. The model must have none.
func begin[T any](m *model, kind activityKind, label string, work func(context.Context, *activity) (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	a := &activity{kind: kind, label: label, cancel: cancel, updates: make(chan func(), 1)}
	m.activity = a
	finish := background(m, func() (T, error) { return work(ctx, a) }, func(result T, err error) tea.Cmd {
		if err != nil && ctx.Err() != nil {
			err = context.Canceled
		}
		cancel()
		m.activity = nil
		command := then(result, err)
		if a.queued != nil && err == nil {
			command = tea.Batch(command, m.whenIdle(a.queued))
		}
		return command
	})
	return tea.Batch(finish, m.listen(ctx, a, 0))
}

// listen makes an activity's changes, with a pause between them.
func (m *model) listen(ctx context.Context, a *activity, pause time.Duration) tea.Cmd {
	return func() tea.Msg {
		time.Sleep(pause)
		select {
		case <-ctx.Done():
			return nil
		case change := <-a.updates:
			return resume(func() tea.Cmd {
				if m.activity != a {
					return nil
				}
				change()
				return m.listen(ctx, a, refresh/2)
			})
		}
	}
}

// succeeded tells the user of an error, if there is one.
func (m *model) succeeded(err error) bool {
	if errors.Is(err, context.Canceled) {
		m.warn("Cancelled.")
	} else if err != nil {
		m.fail(err)
	}
	return err == nil
}

func (m *model) hasQuery() bool { return strings.TrimSpace(m.query.SQL) != "" }

func (m *model) openSources() tea.Cmd {
	ready := func() tea.Cmd {
		if m.run != nil {
			return m.editor.loadTables()
		}
		return tea.Batch(m.editor.loadTables(), m.plan())
	}
	if len(m.options.Sources) == 0 {
		return ready()
	}
	return m.addSources(m.options.Sources, func(err error) tea.Cmd {
		if err != nil {
			m.fatal = err
			return tea.Quit
		}
		return ready()
	})
}

func (m *model) addSources(sources []string, then func(error) tea.Cmd) tea.Cmd {
	return begin(m, opening, "opening "+strings.Join(sources, ", "), func(ctx context.Context, a *activity) (struct{}, error) {
		for _, source := range sources {
			if err := m.bench.AddSource(ctx, source, a.report); err != nil {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	}, func(_ struct{}, err error) tea.Cmd { return then(err) })
}

// plan explains the current query. It leaves a run in progress on show.
func (m *model) plan() tea.Cmd {
	if m.isBusy(running) || m.isBusy(opening) {
		return nil
	}
	if !m.hasQuery() {
		m.show(nil)
		return nil
	}
	m.plans++
	request, query, settings := m.plans, m.query, m.settings
	return background(m, func() (*record.Run, error) { return m.bench.Explain(m.ctx, query, settings) }, func(run *record.Run, err error) tea.Cmd {
		if request == m.plans && m.succeeded(err) {
			m.show(run)
			m.editor.showFault()
		}
		return nil
	})
}

// planAgain follows a change of settings or sources. It never replaces what was measured.
func (m *model) planAgain() tea.Cmd {
	if m.run != nil && m.run.Status != record.Planned && (m.run.Status != record.Failed || len(m.run.Stages) > 0) {
		return nil
	}
	return m.plan()
}

func (m *model) needsQuery() bool {
	if !m.hasQuery() {
		m.goTo(onQuery)
		m.warn("There is no query yet: enter starts one.")
	}
	return !m.hasQuery()
}

func (m *model) startRun() tea.Cmd {
	if m.needsQuery() {
		return nil
	}
	if m.active != onTimeline && m.active != onResults {
		m.goTo(onStages)
	}
	return m.whenIdle(func() tea.Cmd {
		m.plans++
		query, settings := m.query, m.settings
		// The job outlives its activity, for the sake of its rows.
		kept, release := context.WithCancel(m.ctx)
		var job Job
		adopt := func(run *record.Run) {
			if m.job != job {
				m.show(run)
				m.job, m.releaseJob = job, release
			}
			m.run = run
		}
		return begin(m, running, "running", func(ctx context.Context, a *activity) (run *record.Run, err error) {
			if job, err = m.bench.Start(ctx, query, settings); err != nil {
				return nil, err
			}
			m.workers.Go(func() {
				<-kept.Done()
				_ = job.Close()
			})
			return watch(job, func(run *record.Run) { a.publish(func() { adopt(run) }) }), nil
		}, func(run *record.Run, err error) tea.Cmd {
			if !m.succeeded(err) {
				release()
				return nil
			}
			adopt(run)
			m.editor.showFault()
			return m.editor.loadHistory()
		})
	})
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

func (m *model) startComparison() tea.Cmd {
	if m.needsQuery() {
		return nil
	}
	m.visit(onCompare)
	return m.whenIdle(func() tea.Cmd {
		query, settings := m.query, m.settings
		return begin(m, comparing, "comparing", func(ctx context.Context, a *activity) (*record.Comparison, error) {
			return m.bench.Compare(ctx, query, settings, func(done, total int) { a.report(int64(done), int64(total)) })
		}, func(comparison *record.Comparison, err error) tea.Cmd {
			if m.succeeded(err) {
				m.comparison = comparison
			}
			return m.editor.loadHistory()
		})
	})
}

func (m *model) switchMode() tea.Cmd {
	if m.settings.Mode == record.ModeStatic {
		m.settings.Mode = record.ModeAdaptive
	} else {
		m.settings.Mode = record.ModeStatic
	}
	m.say("The next run plans in %s mode.", m.settings.Mode)
	return m.planAgain()
}
