package function

import (
	"context"
	"slices"
	"sync"
)

// Warnings collects what the calls of one query have to tell its user. It is safe for concurrent use.
type Warnings struct {
	mu       sync.Mutex
	messages []string
}

type warningsKey struct{}

// Attach gives a context in which the query is to be bound.
func (w *Warnings) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, warningsKey{}, w)
}

// All gives each message once.
func (w *Warnings) All() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.messages)
}

// WarnThrough makes the function's kernels report to the Warnings of a context, if it has any.
func (b *Bound) WarnThrough(ctx context.Context) {
	b.warnings, _ = ctx.Value(warningsKey{}).(*Warnings)
}

// warn takes a message that has no values from the data, since it goes into the run record.
func (b *Bound) warn(message string) {
	if w := b.warnings; w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !slices.Contains(w.messages, message) {
			w.messages = append(w.messages, message)
		}
	}
}
