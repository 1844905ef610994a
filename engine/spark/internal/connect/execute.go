package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
)

// Receiver takes what the server sends while a query runs.
type Receiver interface {
	// Rows takes an Arrow IPC stream of so many rows.
	Rows(stream io.Reader, rows int64) error
	// Progress takes every stage that the scheduler has been given so far.
	Progress(stages []StageProgress)
	// Metrics takes the operators of the final plan, each before its children.
	Metrics(operators []OperatorMetrics)
}

// StageProgress is one of the scheduler's stages. A skipped one never gets a task done.
type StageProgress struct {
	ID, Tasks, TasksDone int
	Done                 bool
}

// OperatorMetrics is one operator of the final plan.
type OperatorMetrics struct {
	Name       string
	ID, Parent int64
	Metrics    []Metric
}

// Metric is one of Spark's SQL metrics. Kind is "sum", "size", "timing" (ms), "nsTiming" or "average".
type Metric struct {
	Name, Kind string
	Value      int64
}

// Query is a Statement or a Relation.
type Query interface{ plan() Message }

// NewQuery makes no call.
func (s *Session) NewQuery(query Query) *Operation { return s.newOperation(query.plan()) }

// Run runs a query. It returns nil only if the receiver got every row. The caller must release the operation.
func (o *Operation) Run(ctx context.Context, receiver Receiver) error {
	const arrowBatch, metrics, executionProgress = 2, 4, 18
	batches := assembly{receiver: receiver}
	err := o.run(ctx, func(response Message) error {
		if progress := response.Get(executionProgress); progress != nil {
			receiver.Progress(readProgress(progress))
		}
		if operators := response.Get(metrics); operators != nil {
			receiver.Metrics(readMetrics(operators))
		}
		if chunk := response.Get(arrowBatch); chunk != nil {
			return batches.add(chunk)
		}
		return nil
	})
	if err == nil && batches.chunks > 0 {
		return errors.New("rows from Spark are missing: the result ends inside a batch")
	}
	return err
}

// assembly puts batches of rows together from their chunks. A batch that is sent whole is its own only chunk.
type assembly struct {
	receiver Receiver
	// rows counts those of the finished batches. chunks and data are of the batch in hand.
	rows, chunks int64
	data         [][]byte
}

func (a *assembly) add(chunk Message) error {
	const rowCount, data, startOffset, chunkIndex, chunkCount = 1, 2, 3, 4, 5
	if offset, present := chunk.Number(startOffset); present && offset != a.rows {
		return fmt.Errorf("rows from Spark are missing: a batch starts at row %d, and %d have arrived", offset, a.rows)
	}
	if index := chunk.Int(chunkIndex); index != a.chunks {
		return fmt.Errorf("rows from Spark are missing: chunk %d of a batch came in place of chunk %d", index, a.chunks)
	}
	a.chunks, a.data = a.chunks+1, append(a.data, chunk.Get(data))
	if a.chunks < chunk.Int(chunkCount) {
		return nil
	}
	stream := net.Buffers(a.data)
	a.rows, a.chunks, a.data = a.rows+chunk.Int(rowCount), 0, nil
	return a.receiver.Rows(&stream, chunk.Int(rowCount))
}

func readProgress(progress Message) []StageProgress {
	const stages, id, tasks, completedTasks, done = 1, 1, 2, 3, 5
	var all []StageProgress
	for _, s := range progress.All(stages) {
		all = append(all, StageProgress{
			int(s.Int(id)), int(s.Int(tasks)), int(s.Int(completedTasks)), s.Int(done) != 0,
		})
	}
	return all
}

func readMetrics(metrics Message) []OperatorMetrics {
	const objects, name, planID, parent, entries, entryValue, value, kind = 1, 1, 2, 3, 4, 2, 2, 3
	var all []OperatorMetrics
	for _, object := range metrics.All(objects) {
		operator := OperatorMetrics{Name: object.Text(name), ID: object.Int(planID), Parent: object.Int(parent)}
		for _, entry := range object.All(entries) {
			metric := entry.Get(entryValue)
			operator.Metrics = append(operator.Metrics, Metric{metric.Text(name), metric.Text(kind), metric.Int(value)})
		}
		all = append(all, operator)
	}
	return all
}
