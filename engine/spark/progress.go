package spark

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/stages/record"
)

const (
	// Spark reports progress every reportInterval, and remembers each report until the query ends. So after
	// longQuery it is asked for fewer.
	reportInterval     = 50 * time.Millisecond
	longQuery          = time.Minute
	longReportInterval = time.Second
	timesKey           = "stage times"
)

// progressWatch follows the scheduler's stages through Connect's progress reports.
type progressWatch struct {
	plannedStages int
	seen          map[int]*watched
	// progress never goes backwards, and reaches 1 only when the query ends.
	progress float64
}

type watched struct {
	connect.StageProgress
	// listed and ended are the times of the first report that had the stage, and that had it done.
	listed float64
	ended  *float64
}

func (p *progressWatch) observe(stages []connect.StageProgress, now float64) {
	if p.seen == nil {
		p.seen = map[int]*watched{}
	}
	for _, stage := range stages {
		if p.seen[stage.ID] == nil {
			p.seen[stage.ID] = &watched{listed: now}
		}
		w := p.seen[stage.ID]
		if w.StageProgress = stage; stage.Done && w.ended == nil {
			w.ended = &now
		}
	}
	var done float64
	var count int
	for _, w := range p.works(record.Running) {
		if w.Status != record.Skipped {
			done, count = done+float64(min(w.TasksDone, w.Tasks))/float64(max(1, w.Tasks)), count+1
		}
	}
	p.progress = max(p.progress, 0.99*done/float64(max(1, count, p.plannedStages)))
}

// hasRepeats reports whether some task ended more than once. Spark counts every ending as a task done.
func (p *progressWatch) hasRepeats() bool {
	for _, w := range p.seen {
		if w.TasksDone > w.Tasks {
			return true
		}
	}
	return false
}

// works gives the stages in order of id, for a run of the given status.
func (p *progressWatch) works(run record.Status) []*plan.Work {
	var works []*plan.Work
	finishedSizes := map[int]bool{}
	for _, id := range slices.Sorted(maps.Keys(p.seen)) {
		w := p.seen[id]
		work := &plan.Work{ID: id, Status: run, Tasks: w.Tasks, TasksDone: w.TasksDone, Start: record.Known(w.listed)}
		// A job lists each shuffle that is already written as a new stage, just before
		// its own. Such a stage stays at no tasks done; until the end, that is a guess.
		next := p.seen[id+1]
		repeats := finishedSizes[w.Tasks] && next != nil && next.listed == w.listed
		switch {
		case w.Done:
			work.Status, work.End = record.Done, record.Known(*w.ended)
			finishedSizes[w.Tasks] = true
		case run == record.Done && (w.TasksDone > 0 || next == nil): // The last report came before its end.
			work.TasksDone = w.Tasks
		case w.TasksDone == 0 && (run == record.Done || repeats):
			work.Status, work.Start = record.Skipped, nil
		}
		works = append(works, work)
	}
	return works
}

// stages describes what the scheduler runs, without the operators, which Connect does not tie to it.
func (p *progressWatch) stages(run record.Status, now float64) []record.Stage {
	var stages []record.Stage
	for _, w := range p.works(run) {
		if w.Status == record.Skipped {
			continue
		}
		if w.End == nil {
			w.End = &now
		}
		name := "Spark's stage " + strconv.Itoa(w.ID)
		stage := record.Stage{ID: len(stages) + 1, Name: name, Status: w.Status, Inputs: []int{}}
		plan.Summarize(&stage, w)
		stages = append(stages, stage)
	}
	return stages
}
