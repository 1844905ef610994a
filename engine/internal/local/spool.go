package local

import (
	"context"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/stages"
)

const spoolPageBytes = 256 << 10

// spool is a queue of the result's rows between the workers and the reader.
//
// Workers usually wait for a slow reader, such as a pager. They may not while the query holds a lock that keeps an
// application from writing. So they append to this queue, whose pages count against the memory limit and spill like
// any others, and one more goroutine hands the rows over as the reader asks for them.
type spool struct {
	stage  *stageRun
	env    operator.Env
	schema []types.Type

	mu      sync.Mutex
	changed *sync.Cond
	pages   []*exchange.Page
	// complete says that no more pages will come.
	complete bool
}

// spoolResult runs the result's stage through a spool, and returns when the reader has taken every row.
func (x *stageRun) spoolResult(root stages.Node) error {
	m := x.meter(root)
	s := &spool{stage: x, env: x.env(m), schema: expr.Types(root.Info().Columns)}
	s.changed = sync.NewCond(&s.mu)
	ctx, stop := context.WithCancelCause(x.query.ctx)
	defer stop(nil)
	defer context.AfterFunc(ctx, s.wake)()
	s.env.Context = ctx

	var handing sync.WaitGroup
	handing.Go(func() {
		if err := guarded(s.handOver); err != nil {
			stop(err)
		}
	})
	to := x.inOrder(sink{meter: m, open: s.open}, func(_ *worker, next operator.Emit) backlog {
		return &pageBacklog{env: s.env, schema: s.schema, next: next}
	})
	if err := guarded(func() error { return x.produce(root, to) }); err != nil {
		stop(err)
	}
	x.endScans(scansOf(x.stage)...) // Including those that a limit skipped, and those of a recursion's rounds.
	s.change(func() { s.complete = true })
	handing.Wait()
	return context.Cause(ctx)
}

func (s *spool) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.changed.Broadcast()
}

func (s *spool) wake() { s.change(func() {}) }

// await waits until ready holds, which it asks under the lock, or until the stage has failed.
func (s *spool) await(ready func() bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !ready() && s.env.Context.Err() == nil {
		s.changed.Wait()
	}
	return context.Cause(s.env.Context)
}

// open gives a worker its way into the queue. Once the lock is released, workers wait for the reader again.
func (s *spool) open(w *worker) (operator.Emit, error) {
	const pagesAhead = 16
	writer := s.env.Store.New(s.env.Account, s.schema, exchange.Options{}).NewWriter(spoolPageBytes)
	return func(b *vector.Batch) error {
		if err := writer.Push(b); err != nil {
			return err
		}
		pages, err := writer.Take()
		if err != nil {
			return err
		}
		s.change(func() { s.pages = append(s.pages, pages...) })
		defer w.enter(w.enter(nil))
		return s.await(func() bool { return s.stage.blocksWriters || len(s.pages) < pagesAhead })
	}, nil
}

// handOver gives the reader the rows of the queue, until it is complete and empty.
func (s *spool) handOver() error {
	q, columns := s.stage.query, exchange.AllColumns(len(s.schema))
	noteFirstRow := sync.OnceFunc(q.recorder.noteFirstRow)
	send := func(rows arrow.Record) error {
		noteFirstRow()
		return q.deliver(s.env.Context, rows)
	}
	for {
		if err := s.await(func() bool { return len(s.pages) > 0 || s.complete }); err != nil {
			return err
		}
		var first []*exchange.Page
		s.change(func() {
			n := min(len(s.pages), 1)
			first, s.pages = s.pages[:n], s.pages[n:]
		})
		if len(first) == 0 {
			return nil
		}
		err := s.env.Each(first, columns, func(b *vector.Batch) error { return toRecords(q.schema, b, send) })
		exchange.Free(first)
		if err != nil {
			return err
		}
	}
}

// shouldStore reports whether a scan's own rows should be stored before any goes on. That is so where the spool
// would be far larger than they are: a paused reader of a cross join must not fill the disk.
func (x *stageRun) shouldStore(n *stages.Scan) bool { return x.blocksWriters && x.multipliesResult(n) }

// multipliesResult reports whether the stage gives the result, and is expected to make it far larger than a scan.
func (x *stageRun) multipliesResult(n *stages.Scan) bool {
	const mostGrowth = 4
	return x.stage.Exchange == nil && x.stage.Root.Info().EstimatedRows > mostGrowth*n.EstimatedRows
}

// scanTask gives the rows of one of a scan's tasks.
type scanTask = func(w *worker, task int, emit operator.Emit) error

// storeScan runs all of a scan's tasks into pages, and gives a function that replays one.
func (x *stageRun) storeScan(n *stages.Scan, tasks int, read scanTask) (replay scanTask, _ error) {
	m, stored := x.meter(n), make([][]*exchange.Page, tasks)
	env, schema := x.env(m), expr.Types(n.Columns)
	err := x.parallel(m, tasks, func(w *worker, task int) (err error) {
		writer := env.Store.New(env.Account, schema, exchange.Options{}).NewWriter(spoolPageBytes)
		if err = read(w, task, writer.Push); err == nil {
			stored[task], err = writer.Take()
		}
		return err
	})
	return func(_ *worker, task int, emit operator.Emit) error {
		defer exchange.Free(stored[task])
		return env.Each(stored[task], exchange.AllColumns(len(schema)), emit)
	}, err
}
