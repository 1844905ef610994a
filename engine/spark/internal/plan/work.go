package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/stages/record"
)

// Work is a stage as Spark's scheduler ran it. One stage of the plan can take
// several: a sort samples its input first, and a limit runs in rounds.
type Work struct {
	ID               int
	Status           record.Status
	Tasks, TasksDone int
	// Start and End are seconds since the query began.
	Start, End *float64

	// Totals is nil unless the web UI or an event log gave it.
	Totals  *Totals
	TaskLog []Task
	// Accumulators are the SQL metrics that its tasks updated. Only an event log has them.
	Accumulators map[int64]bool
}

// Totals are sums over the tasks of a Work.
type Totals struct {
	ScannedRows, ReadRows, WrittenRows, WrittenBytes, SpilledBytes int64
}

// Task is one attempt at one partition.
type Task struct {
	Index        int
	Executor     string
	Start, End   float64
	SpilledBytes int64
	// ReadRows counts the rows read from all shuffles. It is nil unless this is the partition's first success.
	ReadRows *int64
	// Reads gives the rows and bytes read from shuffles, by accumulator. Only an event log has it.
	Reads map[int64]int64
}

// Record puts the stages, the re-plans, the timeline and the spill into a run whose status is set.
// Works are all that ran, tied to a stage or not.
func (s *Stages) Record(run *record.Run, works []*Work) {
	for _, st := range s.list {
		st.startAfterInputs(run.Mode)
	}
	run.Stages = s.describe(func(st *stage) record.Status { return st.status(run.Status) })
	result := &run.Stages[len(run.Stages)-1]
	if run.Rows != nil {
		result.Rows = record.Known(*run.Rows)
		if result.Root.Rows == nil {
			result.Root.Rows = record.Known(*run.Rows)
		}
	} else if result.Rows != nil && run.Status == record.Done {
		run.Rows = record.Known(*result.Rows)
	}
	if run.Mode == record.ModeAdaptive {
		run.Replans = s.replans(run.Stages)
	}
	run.SpilledBytes = spilled(works)
	run.Timeline = s.timeline()
}

func (st *stage) status(run record.Status) record.Status {
	for _, status := range []record.Status{record.Running, record.Failed, record.Cancelled} {
		if slices.ContainsFunc(st.works, func(w *Work) bool { return w.Status == status }) {
			switch {
			case run == record.Done && st.output != nil && len(st.readers) == 0:
				return record.Skipped // Spark stops a stage that a re-plan made needless.
			case run == record.Done:
				return record.Done // A second attempt got through.
			case run == record.Cancelled || run == record.Failed && status == record.Running:
				return record.Cancelled
			}
			return status
		}
	}
	switch {
	case run == record.Done && st.cached:
		return record.Skipped
	case run == record.Done || len(st.works) > 0 && st.output != nil:
		return record.Done
	case len(st.works) > 0:
		return run
	}
	return record.Planned
}

func spilled(works []*Work) *int64 {
	var bytes int64
	for _, w := range works {
		if w.Totals != nil {
			bytes += w.Totals.SpilledBytes
		} else if w.Status != record.Skipped {
			return nil
		}
	}
	if len(works) == 0 {
		return nil
	}
	return &bytes
}

func (st *stage) addFigures(d *record.Stage) {
	d.Rows = st.rows()
	if d.Exchange != nil {
		d.Exchange.Bytes = st.bytes()
		d.Exchange.Partitions = st.partitions()
		if st.samplingRuns() == 2 {
			d.Root.Notes = append(d.Root.Notes, "ran twice, first to sample the keys; rows are those of one run")
		}
	}
	// Connect has no metrics for a subquery.
	if d.Rows == nil && st.shuffles() && len(st.works) == 1 && st.works[0].Totals != nil {
		totals := *st.works[0].Totals
		d.Rows, d.Exchange.Bytes = &totals.WrittenRows, &totals.WrittenBytes
	}
	if d.Rows == nil && d.Root.Rows != nil {
		d.Rows = record.Known(*d.Root.Rows)
	}
	if d.Status == record.Done {
		d.Progress = record.Known(1.0)
	}
	if len(st.works) == 0 {
		d.Seconds = st.broadcastSeconds()
		return
	}
	Summarize(d, st.works...)
	d.TaskRows = st.works[len(st.works)-1].taskRows()
	ids := make([]string, len(st.works))
	for i, w := range st.works {
		ids[i] = strconv.Itoa(w.ID)
	}
	d.Root.Properties = append(d.Root.Properties,
		record.Property{Name: "Spark's stage id", Value: strings.Join(ids, ", ")})
}

// taskRows says how evenly the tasks shared the shuffled rows, if each task's rows are known.
func (w *Work) taskRows() *record.TaskRows {
	var rows []int64
	var tasks int
	var total int64
	for _, task := range w.TaskLog {
		if task.ReadRows == nil {
			continue
		}
		if tasks++; *task.ReadRows > 0 {
			rows, total = append(rows, *task.ReadRows), total+*task.ReadRows
		}
	}
	if tasks != w.Tasks || total == 0 {
		return nil
	}
	slices.Sort(rows)
	return &record.TaskRows{Tasks: tasks, Total: total, Most: rows[len(rows)-1], Median: rows[(len(rows)-1)/2]}
}

// startAfterInputs corrects times taken from progress reports, which list a
// stage as soon as its job starts, though it may have to wait for its inputs.
func (st *stage) startAfterInputs(mode string) {
	for _, w := range st.works {
		for _, input := range st.inputs {
			if w.Totals != nil || w.Start == nil || !input.shuffles() {
				continue
			}
			if len(input.works) == 0 && mode == record.ModeStatic {
				w.Start = nil
			}
			for _, before := range input.works {
				if before.End != nil && w.Start != nil {
					w.Start = record.Known(max(*w.Start, *before.End))
				}
			}
		}
	}
}

// Summarize gives a stage the tasks, times and spill of its works.
func Summarize(d *record.Stage, works ...*Work) {
	var tasks, done int
	var starts, ends []float64
	for _, w := range works {
		tasks, done = tasks+w.Tasks, done+min(w.TasksDone, w.Tasks)
		if w.Start != nil {
			starts = append(starts, *w.Start)
		}
		if w.End != nil {
			ends = append(ends, *w.End)
		}
	}
	d.Tasks, d.TasksDone, d.SpilledBytes = &tasks, &done, spilled(works)
	if d.Status == record.Done {
		d.Progress = record.Known(1.0)
	} else if tasks > 0 {
		d.Progress = record.Known(float64(done) / float64(tasks))
	}
	if len(starts) == 0 {
		return
	}
	d.StartSeconds = record.Known(slices.Min(starts))
	if len(ends) == len(works) && slices.Max(ends) > *d.StartSeconds {
		d.Seconds = record.Known(slices.Max(ends) - *d.StartSeconds)
	}
}

// broadcastSeconds is the time that Spark's driver spent waiting for the rows of
// a broadcast. That includes the wait for any inputs, so it counts only without them.
func (st *stage) broadcastSeconds() *float64 {
	if st.output == nil || !st.output.is(broadcastExchange) || len(st.inputs) > 0 {
		return nil
	}
	if milliseconds := st.output.metric("time to collect"); milliseconds != nil {
		return record.Known(float64(*milliseconds) / 1000)
	}
	return nil
}

// samplingRuns gives how many times the stage's operators saw each row, or zero
// if that is not known. Below a range exchange Spark runs them once to sample
// the keys and once to shuffle, and its metrics add up both runs.
func (st *stage) samplingRuns() int64 {
	written := st.rows()
	if written == nil || !strings.Contains(st.output.Text, "rangepartitioning") {
		return 1
	}
	top := st.root
	for top.keepsRows() {
		top = top.Children[0]
	}
	switch rows := top.metric(outputRows); {
	case rows == nil || *written == 0:
		return 0
	case *rows == *written || *rows == 2**written:
		return *rows / *written
	}
	return 0
}

// partitions gives a shuffle's partitions as its reader's tasks read them,
// after any merging or splitting, if those add up to what was written.
func (st *stage) partitions() []record.Partition {
	if !st.shuffles() || st.rows() == nil || len(st.readers) == 0 || len(st.readers[0].works) == 0 {
		return nil
	}
	for _, w := range slices.Backward(st.readers[0].works) {
		tasks := slices.DeleteFunc(slices.Clone(w.TaskLog), func(t Task) bool { return t.Reads == nil })
		slices.SortFunc(tasks, func(a, b Task) int { return cmp.Compare(a.Index, b.Index) })
		var partitions []record.Partition
		var total int64
		for _, task := range tasks {
			var rows, bytes int64
			for _, m := range st.output.Metrics {
				if m.Name == readRows {
					rows += task.Reads[m.Accumulator]
				} else if IsReadMetric(m.Name) {
					bytes += task.Reads[m.Accumulator]
				}
			}
			partitions, total = append(partitions, record.Partition{Rows: &rows, Bytes: &bytes}), total+rows
		}
		if total == *st.rows() && len(partitions) > 0 {
			return partitions
		}
	}
	return nil
}

// IsReadMetric reports whether a metric belongs in Task.Reads.
func IsReadMetric(name string) bool {
	return name == readRows || name == "local bytes read" || name == "remote bytes read"
}
