package route

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/held"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/stages/record"
)

// A result without an end, such as a vast cross join into a pager, must not fill the disk. So at most
// mostHeldBytes are held, and only leastHeldBytes of a result that is expected to be larger than that.
const leastHeldBytes, mostHeldBytes = 4 << 20, 2 << 30

// handle is a running query that may change its engine.
//
// The local engine can meet a value that needs SQLite in its very last row. SQLite's rows may come in another order,
// and have other types, so it cannot go on where the local engine stopped. Therefore the reader gets nothing, not even
// the schema, until the local engine has ended.
type handle struct {
	ctx    context.Context
	cancel context.CancelFunc
	query  backend.Query
	local  backend.Backend

	// settled is closed once the engine can no longer change, and rows and err are set.
	settled chan struct{}
	err     error
	readMu  sync.Mutex
	rows    *held.Rows

	mu       sync.Mutex
	current  backend.Handle
	handover *record.Handover
	// failure is the error of a query that current knows nothing of.
	failure error
}

func (b *Backend) watch(
	ctx context.Context, cancel context.CancelFunc, q backend.Query, started backend.Handle, handover *record.Handover,
) *handle {
	h := &handle{
		ctx: ctx, cancel: cancel, query: q, local: b.Local, settled: make(chan struct{}), rows: held.New(q.Settings),
		current: started, handover: handover,
	}
	if handover != nil || !q.Meaning.StorageClasses {
		close(h.settled)
	} else {
		go h.settle(b.SQLite)
	}
	return h
}

func (h *handle) settle(sqlite backend.Backend) {
	defer close(h.settled)
	local := h.current
	isVast := sync.OnceValue(func() bool {
		const valueBytes = 8
		run := local.Record()
		rows := figure.Value(run.Stages[len(run.Stages)-1].EstimatedRows)
		return rows > int64(mostHeldBytes/valueBytes/max(len(run.Columns), 1))
	})
	for h.rows.Bytes() < leastHeldBytes || h.rows.Bytes() < mostHeldBytes && !isVast() {
		rows, err := local.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // A wrapped io.EOF is a source that was cut short.
			return
		case err != nil:
			h.rows.Close()
			if h.retry(err) {
				local = h.current
				continue
			}
			h.err = h.handOver(err, sqlite)
			return
		}
		if err := h.rows.Add(rows); err != nil {
			h.err = h.fail(errors.Join(err, local.Close()))
			return
		}
	}
}

// retry starts the query again on the local engine, if it failed only on a wrong guess about a value out of JSON.
func (h *handle) retry(failure error) bool {
	q := h.query
	if q.Meaning = q.Meaning.Retry(failure); q.Meaning == nil {
		return false
	}
	next, err := h.local.Start(h.ctx, q)
	if err != nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	_ = h.current.Close() // It has failed already, and its rows are dropped.
	h.current, h.query, h.rows = next, q, held.New(q.Settings)
	return true
}

func (h *handle) handOver(failure error, sqlite backend.Backend) error {
	if !mayHandOver(h.ctx, failure) {
		return failure
	}
	handover := handoverFor(failure, h.query, true)
	next, err := sqlite.Start(h.ctx, h.query)
	if fault, inText := errors.AsType[*sqlerr.Error](err); inText {
		if _, named := errors.AsType[*sqlerr.NeedsSQLite](failure); !named {
			return failure
		}
		err = clearest(failure, fault)
	}
	if err != nil {
		return h.fail(err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	local := h.current
	h.current, h.handover = next, handover
	return local.Close()
}

func (h *handle) fail(err error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = err
	return err
}

// Schema describes the result.
func (h *handle) Schema() *arrow.Schema {
	<-h.settled
	return h.current.Schema()
}

// Next gives the next rows, or io.EOF after the last.
func (h *handle) Next() (arrow.Record, error) {
	if <-h.settled; h.err != nil {
		return nil, h.err
	}
	if rows, err := h.nextHeld(); rows != nil || err != nil {
		return rows, err
	}
	rows, err := h.current.Next()
	if need, named := errors.AsType[*sqlerr.NeedsSQLite](err); named {
		err = h.fail(fmt.Errorf("%w; some rows were given already, so run it again with --engine sqlite", need))
	}
	return rows, err
}

// nextHeld gives neither rows nor an error once all that were held are taken.
func (h *handle) nextHeld() (arrow.Record, error) {
	h.readMu.Lock()
	defer h.readMu.Unlock()
	if h.rows.Bytes() == 0 {
		return nil, nil
	}
	if err := h.ctx.Err(); err != nil {
		return nil, h.fail(err)
	}
	rows, err := h.rows.Next()
	switch {
	case err == io.EOF: //nolint:errorlint // Only io.EOF itself is the end.
		return nil, nil
	case err != nil:
		return nil, h.fail(err)
	}
	return rows, nil
}

// Record gives a copy of the record as it stands.
func (h *handle) Record() *record.Run {
	h.mu.Lock()
	defer h.mu.Unlock()
	run := h.current.Record()
	switch {
	case h.failure != nil && errors.Is(h.failure, h.ctx.Err()):
		run.Status = record.Cancelled
	case h.failure != nil:
		run.Status, run.Error = record.Failed, backend.DescribeError(h.failure)
	}
	if h.handover != nil {
		noteHandover(run, h.handover, h.query)
	}
	return run
}

// Warnings gives those of the record.
func (h *handle) Warnings() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.handover != nil {
		return ignoredSettings(h.query)
	}
	return h.current.Warnings()
}

// Close cancels the query if it still runs, and waits until it has freed everything.
func (h *handle) Close() error {
	h.cancel()
	<-h.settled
	err := h.current.Close()
	h.readMu.Lock()
	defer h.readMu.Unlock()
	h.rows.Close()
	return err
}
