package function

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/internal/types"
)

// StopWhenDone makes the function's kernels end early, with the context's error, once the context is done.
//
// Workers look for cancellation between batches. That is often enough for numbers, but one batch of text, or
// even one value, can take minutes: an edit distance is quadratic, and so is a search for a pattern at worst.
// The binder calls this with the query's context, so a call stops wherever it is evaluated: in an operator,
// in a scan, or as a constant while the query is planned.
//
// A kernel polls a flag, which costs one load. When the flag is set, it may leave anything in its result.
func (b *Bound) StopWhenDone(ctx context.Context) {
	isText := func(t types.Type) bool { return t.Layout() == types.LayoutString }
	if !slices.ContainsFunc(b.Params, isText) {
		return
	}
	flag := sync.OnceValue(func() *atomic.Bool {
		done := new(atomic.Bool)
		context.AfterFunc(ctx, func() { done.Store(true) })
		return done
	})
	newKernel := b.NewKernel
	b.NewKernel = func() Kernel {
		kernel, done := newKernel(), flag()
		return func(c *Call) error {
			c.cancel = done
			err := kernel(c)
			if done.Load() {
				return ctx.Err()
			}
			return err
		}
	}
}

// bytesBetweenPolls is how much text a quick loop reads before it looks for cancellation again.
const bytesBetweenPolls = 1 << 20

// cancelled reports whether the query was cancelled. A loop that can run long on one value must ask at each step.
func (c *Call) cancelled() bool { return c.cancel != nil && c.cancel.Load() }

// running reports whether the batch should go on: no row has failed, and the query is not cancelled.
func (c *Call) running() bool { return c.err == nil && !c.cancelled() }
