package ui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
)

// refresh is how often a running query's record is read.
const refresh = 100 * time.Millisecond

// resume is a message that holds a function, to be called on Bubble Tea's goroutine.
type resume func() tea.Cmd

// background does work on another goroutine, and then hands its outcome to then on Bubble Tea's.
func background[T any](w *workspace, work func() (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	outcome := make(chan resume, 1)
	w.workers.Go(func() {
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
	// updates holds only the latest change to the workspace that the work asked for.
	updates chan func()
	// queued is what the user asked for while the sources were still opening.
	queued func() tea.Cmd
}

type activityKind int

const (
	opening activityKind = iota
	running
	peeking
	comparing
	benchmarking
	tuning
	switching
	exporting
	profiling
	arranging
)

// publish asks for a change to the workspace. A later one may replace it before it is made.
func (a *activity) publish(change func()) {
	for {
		select {
		case a.updates <- change:
			return
		case <-a.updates:
		}
	}
}

// report sets the progress from the work's goroutine.
func (a *activity) report(done, total int64) { a.publish(func() { a.advance(done, total) }) }

// advance sets the progress, which never goes back.
func (a *activity) advance(done, total int64) {
	if fraction := fractionOf(done, total); figure.Value(fraction) > figure.Value(a.progress) {
		a.progress = fraction
	}
}

func (w *workspace) isBusy(kind activityKind) bool {
	return w.activity != nil && w.activity.kind == kind
}

// whenIdle does something at once, or when the sources are open, or says what is in the way.
func (w *workspace) whenIdle(do func() tea.Cmd) tea.Cmd {
	switch {
	case w.activity == nil:
		return do()
	case w.activity.kind == opening:
		w.activity.queued = do
	default:
		w.warn("Still %s; esc cancels that.", w.activity.label)
	}
	return nil
}

// begin starts an activity. The workspace must have none.
func begin[T any](
	w *workspace, kind activityKind, label string,
	work func(context.Context, *activity) (T, error), then func(T, error) tea.Cmd,
) tea.Cmd {
	ctx, cancel := context.WithCancel(w.ctx)
	a := &activity{kind: kind, label: label, cancel: cancel, updates: make(chan func(), 1)}
	w.activity = a
	finish := background(w, func() (T, error) { return work(ctx, a) }, func(result T, err error) tea.Cmd {
		if err != nil && ctx.Err() != nil {
			err = context.Canceled
		}
		cancel()
		w.activity = nil
		command := then(result, err)
		if a.queued != nil && err == nil {
			command = tea.Batch(command, w.whenIdle(a.queued))
		}
		return command
	})
	return tea.Batch(finish, w.listen(ctx, a, 0))
}

// listen makes the changes that an activity publishes, with a pause between them.
func (w *workspace) listen(ctx context.Context, a *activity, pause time.Duration) tea.Cmd {
	return func() tea.Msg {
		time.Sleep(pause)
		select {
		case <-ctx.Done():
			return nil
		case change := <-a.updates:
			return resume(func() tea.Cmd {
				if w.activity != a {
					return nil
				}
				change()
				return w.listen(ctx, a, refresh/2)
			})
		}
	}
}
