package local

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/stages"
)

// maxRecordText bounds the text in one record of several rows, as records wait outside the budget.
const maxRecordText = 2 << 20

// produceResult runs the last stage, whose rows go to the query's reader.
func (x *stageRun) produceResult(root stages.Node) error {
	if x.releaseSources(); x.blocksWriters {
		if err := x.watch.commit(); err != nil {
			return err
		}
		return x.spoolResult(root)
	}
	return x.produce(root, x.resultSink(root))
}

func (x *stageRun) resultSink(root stages.Node) sink {
	var first sync.Once
	m := x.meter(root)
	senders := newPerWorker(x, func(w *worker) (*sender, error) {
		return &sender{query: x.query, watch: x.watch, worker: w, env: x.env(m), first: &first}, nil
	})
	open := func(w *worker) (operator.Emit, error) {
		s, err := senders.get(w)
		return func(b *vector.Batch) error { return toRecords(x.query.schema, b, s.send) }, err
	}
	backlogOf := func(w *worker, _ operator.Emit) backlog { return senders.all[w.index] }
	return x.inOrder(sink{meter: m, open: open}, backlogOf)
}

// sender converts one worker's batches to Arrow records and sends them to the reader. As a sequencer's
// backlog it holds finished records, so that conversion runs in parallel and only sending waits its turn.
type sender struct {
	query  *query
	watch  *watch
	worker *worker
	env    operator.Env
	first  *sync.Once

	waiting  []arrow.Record
	reserved int64
}

// toRecords copies a batch into one record, or into several if it holds much text.
func toRecords(schema *arrow.Schema, b *vector.Batch, use func(arrow.Record) error) error {
	if b.Rows > 1 && textBytes(b) > maxRecordText {
		return inHalves(b, func(half *vector.Batch) error { return toRecords(schema, half, use) })
	}
	rows, err := toArrow(schema, b)
	if err != nil {
		return err
	}
	return use(rows)
}

// deliver waits until the reader has room for a record.
func (q *query) deliver(ctx context.Context, rows arrow.Record) error {
	select {
	case q.results <- rows:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *sender) send(rows arrow.Record) error {
	w := s.worker
	if err := s.watch.commit(); err != nil {
		rows.Release()
		return err
	}
	s.first.Do(s.query.recorder.noteFirstRow)
	defer w.enter(w.enter(nil))
	return s.query.deliver(w.ctx, rows)
}

func (s *sender) add(b *vector.Batch) (bool, error) {
	const mostBytes, valueBytes, columnBytes = 64 << 20, 12, 512
	size := int64(len(b.Columns)*(b.Rows*valueBytes+columnBytes) + textBytes(b))
	if s.reserved+size > min(s.env.Allowance/2, mostBytes) {
		return false, nil
	}
	if err := s.env.Account.Reserve(size); err != nil {
		if _, isRefusal := errors.AsType[*memory.LimitError](err); isRefusal {
			return false, nil
		}
		return false, err
	}
	s.reserved += size
	return true, toRecords(s.query.schema, b, func(rows arrow.Record) error {
		s.waiting = append(s.waiting, rows)
		return nil
	})
}

func (s *sender) deliver() error {
	for i, rows := range s.waiting {
		s.waiting[i] = nil
		if err := s.send(rows); err != nil {
			return err
		}
	}
	if s.waiting = s.waiting[:0]; s.reserved > 0 {
		s.env.Account.Release(s.reserved)
		s.reserved = 0
	}
	return nil
}

func textBytes(b *vector.Batch) (total int) {
	for _, column := range b.Columns {
		if column.Layout == types.LayoutString {
			for _, text := range column.Str {
				total += len(text)
			}
		}
	}
	return total
}

func inHalves(b *vector.Batch, emit operator.Emit) error {
	half := vector.NewBatch(len(b.Columns))
	for rows := range slices.Chunk(vector.AllRows(b.Rows), (b.Rows+1)/2) {
		half.Gather(b, rows)
		if err := emit(half); err != nil {
			return err
		}
	}
	return nil
}
