package local

import (
	"slices"
	"time"

	"github.com/daftui/daftui/stages/record"
)

const (
	firstInterval = 5 * time.Millisecond
	maxPoints     = 512
	// Past maxSpans, a worker's stretches in one stage are joined whatever the gaps.
	maxSpans = 2048
)

// watch adds points to the timeline until it is told to stop, ever more rarely as the query goes on.
func (r *recorder) watch() (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for timer := time.NewTimer(firstInterval); ; {
			select {
			case <-stopping:
				return
			case <-timer.C:
				r.change(r.addPoint)
				timer.Reset(max(firstInterval, time.Since(r.started)/(maxPoints/4)))
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

func (r *recorder) addPoint() {
	memory := r.budget.TakeRecentPeak()
	spilled, _ := r.spill()
	point := record.Point{Seconds: r.now(), MemoryBytes: &memory, SpilledBytes: &spilled}
	if n := len(r.logs); n > 0 {
		log := r.logs[n-1]
		log.peakMemory = max(log.peakMemory, memory)
		point.Stage = record.Known(log.stage.ID)
		point.Progress = record.Known(log.progress())
		point.Rows = record.Known(log.root.rows())
	}
	points := append(r.run.Timeline.Points, point)
	if len(points) == maxPoints {
		for i := range maxPoints / 2 {
			kept := points[2*i+1]
			kept.MemoryBytes = record.Known(max(*kept.MemoryBytes, *points[2*i].MemoryBytes))
			points[i] = kept
		}
		points = points[:maxPoints/2]
	}
	r.run.Timeline.Points = points
}

// addSpan notes that a worker has been busy from start until now.
func (r *recorder) addSpan(stage, worker int, start float64) {
	const negligible = 100e-6
	r.mu.Lock()
	defer r.mu.Unlock()
	spans := r.run.Timeline.Spans
	for i, span := range slices.Backward(spans) {
		if span.Stage != stage {
			break
		}
		if span.Worker == worker {
			if start-span.End < negligible || len(spans) >= maxSpans {
				spans[i].End = r.now()
				return
			}
			break
		}
	}
	r.run.Timeline.Spans = append(spans, record.Span{Stage: stage, Worker: worker, Start: start, End: r.now()})
}
