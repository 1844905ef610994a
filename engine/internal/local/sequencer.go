package local

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// sequencer stands before a limit or the result, and lets rows through in the
// order of the tasks that made them. The earliest task streams. Later ones work
// ahead into a backlog until that is full, and then wait for their turn.
type sequencer struct {
	lanes []lane

	turn    atomic.Int64
	mu      sync.Mutex
	changed *sync.Cond
}

// lane is the sequencer's state for one worker.
type lane struct {
	next operator.Emit
	// ordered is set while the worker is on a task whose order matters.
	ordered bool
	task    int64
	ahead   backlog
}

// backlog holds one worker's rows until its turn.
type backlog interface {
	// add takes a batch if there is room for it.
	add(*vector.Batch) (taken bool, err error)
	// deliver passes all rows on.
	deliver() error
}

// inOrder puts a sequencer before a sink.
func (x *stageRun) inOrder(to sink, newBacklog func(w *worker, next operator.Emit) backlog) sink {
	s := &sequencer{lanes: make([]lane, len(x.workers))}
	s.changed = sync.NewCond(&s.mu)
	return sink{meter: to.meter, order: s, open: func(w *worker) (operator.Emit, error) {
		next, err := to.open(w)
		s.lanes[w.index].next, s.lanes[w.index].ahead = next, newBacklog(w, next)
		return func(b *vector.Batch) error { return s.push(w, b) }, err
	}}
}

// ordering wraps the tasks of one source, which must be handed out in order.
func (s *sequencer) ordering(task func(*worker, int) error) func(*worker, int) error {
	s.turn.Store(0)
	return func(w *worker, i int) error {
		l := &s.lanes[w.index]
		l.ordered, l.task = true, int64(i)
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
	l := &s.lanes[w.index]
	if !l.ordered {
		return l.next(b)
	}
	if s.turn.Load() != l.task {
		if taken, err := l.ahead.add(b); taken || err != nil {
			return err
		}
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
	return l.ahead.deliver()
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

// pageBacklog keeps rows in pages.
type pageBacklog struct {
	env    operator.Env
	schema []types.Type
	next   operator.Emit
	writer *exchange.Writer
	rows   int64
}

func (p *pageBacklog) add(b *vector.Batch) (bool, error) {
	const mostRows, pageBytes = 256 << 10, 128 << 10
	if p.rows+int64(b.Rows) > min(mostRows, p.env.Allowance/int64(32*len(p.schema)+1)) {
		return false, nil
	}
	if p.rows += int64(b.Rows); p.writer == nil {
		p.writer = p.env.Store.New(p.env.Account, p.schema, exchange.Options{}).NewWriter(pageBytes)
	}
	return true, p.writer.Push(b)
}

func (p *pageBacklog) deliver() error {
	if p.writer == nil {
		return nil
	}
	pages, err := p.writer.Take()
	p.writer, p.rows = nil, 0
	defer exchange.Free(pages)
	if err != nil {
		return err
	}
	return p.env.Each(pages, exchange.AllColumns(len(p.schema)), p.next)
}
