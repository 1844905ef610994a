package local

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// sequencer stands before a limit or the result, and lets rows through in the
// order of the tasks that made them. The earliest task streams. Later ones work
// ahead into pages, up to an allowance, and then wait for their turn.
type sequencer struct {
	env    operator.Env
	schema []types.Type
	lanes  []lane

	turn    atomic.Int64
	mu      sync.Mutex
	changed *sync.Cond
}

// lane is one worker's way through.
type lane struct {
	next operator.Emit
	// ordered is set while the worker is on a task whose order matters.
	ordered bool
	task    int64
	ahead   *exchange.Writer
	// aheadRows is how many more rows may be written ahead.
	aheadRows int64
}

// inOrder puts a sequencer before a sink.
func (x *stageRun) inOrder(schema []types.Type, to sink) sink {
	s := &sequencer{env: x.env(to.meter), schema: schema, lanes: make([]lane, len(x.workers))}
	s.changed = sync.NewCond(&s.mu)
	return sink{meter: to.meter, order: s, open: func(w *worker) (operator.Emit, error) {
		var err error
		s.lanes[w.index].next, err = to.open(w)
		return func(b *vector.Batch) error { return s.push(w, b) }, err
	}}
}

// ordering wraps the tasks of one source, which must be handed out in order.
func (s *sequencer) ordering(task func(*worker, int) error) func(*worker, int) error {
	const mostRowsAhead = 256 << 10
	s.turn.Store(0)
	return func(w *worker, i int) error {
		l := &s.lanes[w.index]
		l.ordered, l.task, l.aheadRows = true, int64(i), min(mostRowsAhead, s.env.Allowance/int64(32*len(s.schema)+1))
		defer func() { l.ordered = false }()
		if err := task(w, i); err != nil {
			return err
		}
		if err := s.catchUp(w); err != nil {
			return err
		}
		s.turn.Add(1)
		s.wake()
		return nil
	}
}

func (s *sequencer) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed.Broadcast()
}

func (s *sequencer) push(w *worker, b *vector.Batch) error {
	const pageBytes = 128 << 10
	l := &s.lanes[w.index]
	if !l.ordered {
		return l.next(b)
	}
	if l.aheadRows -= int64(b.Rows); l.aheadRows > 0 && s.turn.Load() != l.task {
		if l.ahead == nil {
			l.ahead = s.env.Store.New(s.env.Account, s.schema, exchange.Options{}).NewWriter(pageBytes)
		}
		return l.ahead.Push(b)
	}
	if err := s.catchUp(w); err != nil {
		return err
	}
	return l.next(b)
}

// catchUp waits for the worker's turn, and passes on what it wrote ahead.
func (s *sequencer) catchUp(w *worker) error {
	l := &s.lanes[w.index]
	if err := s.await(w, l.task); err != nil || l.ahead == nil {
		return err
	}
	pages, err := l.ahead.Take()
	l.ahead = nil
	defer exchange.Free(pages)
	if err != nil {
		return err
	}
	return s.env.Each(pages, exchange.AllColumns(len(s.schema)), l.next)
}

func (s *sequencer) await(w *worker, task int64) error {
	if s.turn.Load() == task {
		return nil
	}
	defer w.enter(w.enter(nil))
	defer context.AfterFunc(w.ctx, s.wake)()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.turn.Load() != task && w.ctx.Err() == nil {
		s.changed.Wait()
	}
	return w.ctx.Err()
}
