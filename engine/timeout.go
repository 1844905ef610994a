package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/daftui/daftui/stages/record"
)

// timeoutError says that a query was cancelled by Settings.Timeout.
type timeoutError struct{ limit time.Duration }

func (e timeoutError) Error() string {
	return fmt.Sprintf("the query was cancelled after its timeout of %s", e.limit)
}

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// bounded gives a context that also ends when the query's time is up.
func (q Query) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if q.Settings.Timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, q.Settings.Timeout, timeoutError{q.Settings.Timeout})
}

// whyEnded is ctx.Err, but names a timeout.
func whyEnded(ctx context.Context) error {
	if timeout, timedOut := errors.AsType[timeoutError](context.Cause(ctx)); timedOut {
		return timeout
	}
	return ctx.Err()
}

// noteTimeout gives the timeout that cancelled a run, if one did, and writes it into the record.
func noteTimeout(ctx context.Context, run *record.Run) error {
	timeout, timedOut := errors.AsType[timeoutError](context.Cause(ctx))
	if !timedOut || run.Status != record.Cancelled {
		return nil
	}
	run.Error = &record.Error{Message: timeout.Error()}
	return timeout
}
