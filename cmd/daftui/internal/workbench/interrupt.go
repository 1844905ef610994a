package workbench

import (
	"context"
	"fmt"
	"time"
)

// stopWait is how long interrupted work may take to stop by itself.
const stopWait = 200 * time.Millisecond

// Interruptible gives the result of work, or ctx's error if work has not returned soon after ctx ends.
// It is for work that may not notice ctx, such as a write to a full pipe. That work then goes on in the background,
// so the caller must leave its variables alone, and should be about to exit.
func Interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if fault := recover(); fault != nil {
				o.err = fmt.Errorf("internal error: %v; please report it with the command that you ran", fault)
			}
			done <- o
		}()
		o.value, o.err = work()
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(stopWait):
			o.err = ctx.Err()
		}
	}
	return o.value, o.err
}
