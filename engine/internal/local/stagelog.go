package local

import (
	"math"
	"sync/atomic"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// stageLog is what is known of a stage that has begun.
type stageLog struct {
	stage  *stages.Stage
	meters map[int]*meter
	root   *meter
	// accounts are those of the meters.
	accounts []*memory.Account

	tasks, tasksDone atomic.Int64
	// done holds the bits of the stage's progress.
	done atomic.Uint64

	// The recorder's lock guards the rest.
	status                        record.Status
	start, end                    float64
	progressBefore, progressShare float64
	peakMemory                    int64
	measured                      stages.Measurement
}

func (r *recorder) newStageLog(stage *stages.Stage) *stageLog {
	log := &stageLog{stage: stage, meters: map[int]*meter{}, status: record.Running, start: r.now()}
	walkStage(stage, func(node stages.Node) {
		account := r.budget.NewAccount()
		log.meters[node.Info().ID] = newMeter(account, r.workers, r.origins)
		log.accounts = append(log.accounts, account)
	})
	log.root = log.meters[stage.Root.Info().ID]
	return log
}

// reach raises the stage's progress. The bits of positive floats order as the floats do.
func (l *stageLog) reach(progress float64) {
	bits := math.Float64bits(min(progress, 0.99))
	for old := l.done.Load(); bits > old && !l.done.CompareAndSwap(old, bits); {
		old = l.done.Load()
	}
}

func (l *stageLog) progress() float64 {
	if l.status == record.Done {
		return 1
	}
	return math.Float64frombits(l.done.Load())
}

func (l *stageLog) spill() (spilled, readBack int64) {
	for _, account := range l.accounts {
		spilled, readBack = spilled+account.Spilled.Load(), readBack+account.ReadBack.Load()
	}
	return spilled, readBack
}

func (l *stageLog) describe(now float64) record.Stage {
	s := stages.Describe(l.stage)
	if l.status != record.Running {
		now = l.end
	}
	spilled, readBack := l.spill()
	s.Status, s.Progress = l.status, record.Known(l.progress())
	s.StartSeconds, s.Seconds = record.Known(l.start), record.Known(now-l.start)
	s.TasksDone = record.Known(int(l.tasksDone.Load()))
	s.Tasks, s.Rows = record.Known(int(l.tasks.Load())), record.Known(l.root.rows())
	s.PeakMemoryBytes, s.SpilledBytes, s.ReadBackBytes = record.Known(l.peakMemory), &spilled, &readBack
	s.Root.Walk(func(o *record.Operator) {
		if m := l.meters[o.ID]; m != nil {
			m.fill(o, l.status == record.Done)
		}
	})
	if l.status == record.Done && s.Exchange != nil {
		l.describeExchange(s.Exchange)
	}
	return s
}

func (l *stageLog) describeExchange(e *record.Exchange) {
	e.Bytes = record.Known(l.measured.Bytes)
	for _, size := range l.measured.Partitions {
		e.Partitions = append(e.Partitions, record.Partition{Rows: &size.Rows, Bytes: &size.Bytes})
	}
	if keys := l.stage.Exchange.Keys; len(keys) == 1 {
		e.HotKey = l.measured.Columns[keys[0]].HotKey()
	}
}
