package plan

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/stages/record"
)

// The timeline's bounds. A cluster with more cores shows the first maxWorkers of them.
const (
	maxSpans   = 4000
	maxWorkers = 256
	maxPoints  = 400
)

type stageTask struct {
	Task
	stage *stage
}

func (s *Stages) timeline() record.Timeline {
	var tasks []stageTask
	for _, st := range s.list {
		for _, w := range st.works {
			for _, task := range w.TaskLog {
				tasks = append(tasks, stageTask{task, st})
			}
		}
	}
	return record.Timeline{Spans: spans(tasks), Points: points(tasks)}
}

// spans makes a worker of each core of each executor. Spark does not say which
// core ran a task, so a task goes to the one on its executor that has been free the longest.
func spans(tasks []stageTask) []record.Span {
	slices.SortStableFunc(tasks, func(a, b stageTask) int { return cmp.Compare(a.Start, b.Start) })
	// A task's end is stamped when the driver has its result, by which time the next may have started.
	const handover = 0.005
	var lanes [][]record.Span
	lanesOf := map[string][]int{}
	for _, task := range tasks {
		worker, freeSince := -1, task.Start+handover
		for _, lane := range lanesOf[task.Executor] {
			if end := lanes[lane][len(lanes[lane])-1].End; end <= freeSince {
				worker, freeSince = lane, end
			}
		}
		if worker < 0 {
			if len(lanes) == maxWorkers {
				continue
			}
			worker, lanes = len(lanes), append(lanes, nil)
			lanesOf[task.Executor] = append(lanesOf[task.Executor], worker)
		}
		span := record.Span{Stage: task.stage.id, Worker: worker, Start: task.Start, End: task.End}
		lanes[worker] = append(lanes[worker], span)
	}
	all := slices.Concat(lanes...)
	for gap := 0.001; len(all) > maxSpans; gap *= 4 {
		all = joinSpans(all, gap)
	}
	return all
}

// joinSpans merges a worker's neighbouring spans of one stage across gaps, and drops spans shorter than gap.
func joinSpans(spans []record.Span, gap float64) []record.Span {
	joined := spans[:1]
	for _, span := range spans[1:] {
		last := &joined[len(joined)-1]
		if last.Worker == span.Worker && last.Stage == span.Stage && span.Start-last.End <= gap {
			last.End = max(last.End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	if len(joined) <= maxSpans {
		return joined
	}
	return slices.DeleteFunc(joined, func(span record.Span) bool { return span.End-span.Start < gap })
}

// points follows the spill and each stage's progress from one task's end to the next.
func points(tasks []stageTask) []record.Point {
	slices.SortStableFunc(tasks, func(a, b stageTask) int { return cmp.Compare(a.End, b.End) })
	total, ended := map[*stage]int{}, map[*stage]int{}
	for _, task := range tasks {
		total[task.stage]++
	}
	var all []record.Point
	var spilled int64
	for i, task := range tasks {
		spilled += task.SpilledBytes
		ended[task.stage]++
		if (len(tasks)-1-i)%(len(tasks)/maxPoints+1) == 0 {
			all = append(all, record.Point{
				Seconds: task.End, SpilledBytes: record.Known(spilled), Stage: record.Known(task.stage.id),
				Progress: record.Known(float64(ended[task.stage]) / float64(total[task.stage])),
			})
		}
	}
	return all
}
