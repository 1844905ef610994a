package connect

import (
	"context"
	"fmt"
)

// Receiver takes what the server sends while a query runs.
type Receiver interface {
	// Rows takes an Arrow IPC stream of so many rows.
	Rows(stream []byte, rows int64) error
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

// Execute runs a query as the given operation, whose id is also in a tag of
// each of its jobs. It returns nil only if the receiver got every row.
func (s *Session) Execute(ctx context.Context, sql, operation string, receiver Receiver) error {
	const plan, operationID = 3, 6
	const arrowBatch, metrics, executionProgress = 2, 4, 18
	const rowCount, data, startOffset = 1, 2, 3
	var rows int64
	request := s.request(4).With(plan, sqlPlan(sql)).WithText(operationID, operation)
	return s.client.stream(ctx, "ExecutePlan", request, func(response Message) error {
		if progress := response.Get(executionProgress); progress != nil {
			receiver.Progress(readProgress(progress))
		}
		if operators := response.Get(metrics); operators != nil {
			receiver.Metrics(readMetrics(operators))
		}
		batch := response.Get(arrowBatch)
		if batch == nil {
			return nil
		}
		if offset, present := batch.Number(startOffset); present && offset != rows {
			return fmt.Errorf("rows from Spark are missing: a batch starts at row %d, and %d have arrived",
				offset, rows)
		}
		rows += batch.Int(rowCount)
		return receiver.Rows(batch.Get(data), batch.Int(rowCount))
	})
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
