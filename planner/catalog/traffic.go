package catalog

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Traffic counts what is asked of remote stores. A request that is sent again counts as a request and as a retry.
type Traffic struct {
	Requests, Retries, Bytes atomic.Int64
	// Waiting is the nanoseconds for which workers could do nothing but wait for answers, summed over workers.
	Waiting atomic.Int64
}

// Meter credits the requests that one worker causes. It travels in a context, so that a source needs no code for it.
type Meter struct {
	*Traffic
	// onWait, if set, is told of each wait when it ends.
	onWait     func(since time.Time)
	background bool

	mu      sync.Mutex
	pending int
	since   time.Time
}

type meterKey struct{}

// WithMeter gives a context whose requests are counted in traffic. onWait may be nil.
func WithMeter(ctx context.Context, traffic *Traffic, onWait func(since time.Time)) context.Context {
	return context.WithValue(ctx, meterKey{}, &Meter{Traffic: traffic, onWait: onWait})
}

// InBackground gives a context for requests that count as ctx's do, but that nobody waits for.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, &Meter{Traffic: MeterOf(ctx).Traffic, background: true})
}

// MeterOf gives a context's meter, or one that nobody reads.
func MeterOf(ctx context.Context) *Meter {
	if m, has := ctx.Value(meterKey{}).(*Meter); has {
		return m
	}
	return &Meter{Traffic: &Traffic{}}
}

// Wait notes that the worker waits until done is called. Waits that overlap count once.
func (m *Meter) Wait() (done func()) {
	if m.background {
		return func() {}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pending++; m.pending == 1 {
		m.since = time.Now()
	}
	return m.endWait
}

func (m *Meter) endWait() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pending--; m.pending > 0 {
		return
	}
	if m.Waiting.Add(int64(time.Since(m.since))); m.onWait != nil {
		m.onWait(m.since)
	}
}
