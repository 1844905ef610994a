package view

import (
	"math"
	"slices"
	"sort"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// Duration is how long a run took, or has taken so far.
func Duration(run *record.Run) float64 {
	end := figure.Value(run.Seconds)
	for _, stage := range run.Stages {
		end = max(end, figure.Value(stage.StartSeconds)+figure.Value(stage.Seconds))
	}
	return end
}

// Events are the moments when a stage began or a re-plan was made, in order.
func Events(run *record.Run) []float64 {
	var moments []float64
	for _, stage := range run.Stages {
		if stage.StartSeconds != nil {
			moments = append(moments, *stage.StartSeconds)
		}
	}
	for _, replan := range run.Replans {
		if replan.AtSeconds != nil {
			moments = append(moments, *replan.AtSeconds)
		}
	}
	slices.Sort(moments)
	return moments
}

// At is a finished run as it stood at a moment. From the first re-plan on, the
// stages are those of the final plan. Figures taken at a stage's end are unknown until then.
func At(run *record.Run, moment float64) *record.Run {
	then := *run
	then.Status, then.Seconds, then.Error = record.Running, &moment, nil
	then.Progress, then.Rows, then.PeakMemoryBytes, then.SpilledBytes = nil, nil, nil, nil
	then.FirstRowSeconds, then.PlanningSeconds, then.Remote = nil, nil, nil
	then.Replans = slices.DeleteFunc(slices.Clone(run.Replans), func(r record.Replan) bool {
		return figure.Value(r.AtSeconds) > moment
	})
	points := run.Timeline.Points
	points = points[:sort.Search(len(points), func(i int) bool { return points[i].Seconds > moment })]
	then.Timeline.Points = points
	var latest record.Point
	for _, latest = range points {
		if latest.MemoryBytes != nil && *latest.MemoryBytes >= figure.Value(then.PeakMemoryBytes) {
			then.PeakMemoryBytes = latest.MemoryBytes
		}
		then.SpilledBytes = latest.SpilledBytes
	}
	then.Stages = slices.Clone(run.Stages)
	if len(then.Replans) == 0 && len(run.InitialStages) > 0 {
		then.Stages = slices.DeleteFunc(then.Stages, func(s record.Stage) bool {
			return s.StartSeconds == nil || *s.StartSeconds > moment
		})
		for _, stage := range run.InitialStages {
			if FindStage(&then, stage.ID) == nil {
				then.Stages = append(then.Stages, stage)
			}
		}
	}
	for i, stage := range then.Stages {
		if stage.StartSeconds != nil && *stage.StartSeconds+figure.Value(stage.Seconds) > moment {
			then.Stages[i] = stageAt(stage, moment, latest)
		}
	}
	return &then
}

func stageAt(stage record.Stage, moment float64, latest record.Point) record.Stage {
	then := record.Stage{
		ID: stage.ID, Name: stage.Name, NameParts: stage.NameParts, Inputs: stage.Inputs, Status: record.Planned,
		EstimatedRows: stage.EstimatedRows, Root: unmeasured(stage.Root),
	}
	if e := stage.Exchange; e != nil {
		then.Exchange = &record.Exchange{Kind: e.Kind, Keys: e.Keys, PlannedPartitions: e.PlannedPartitions}
	}
	if *stage.StartSeconds <= moment {
		then.Status = record.Running
		then.StartSeconds, then.Seconds = stage.StartSeconds, record.Known(moment-*stage.StartSeconds)
		if latest.Stage != nil && *latest.Stage == stage.ID {
			then.Progress, then.Rows = latest.Progress, latest.Rows
		}
	}
	return then
}

func unmeasured(o *record.Operator) *record.Operator {
	if o == nil {
		return nil
	}
	bare := &record.Operator{
		ID: o.ID, Kind: o.Kind, Detail: o.Detail, Properties: o.Properties, Origin: o.Origin,
		Columns: o.Columns, ColumnCount: o.ColumnCount, Stage: o.Stage, EstimatedRows: o.EstimatedRows,
	}
	if o.Scan != nil {
		bare.Scan = &record.Scan{
			Table: o.Scan.Table, Format: o.Scan.Format, Version: o.Scan.Version, Filters: o.Scan.Filters,
		}
	}
	for _, child := range o.Children {
		bare.Children = append(bare.Children, unmeasured(child))
	}
	return bare
}

// memoryCurve is the most memory in use in each of n equal stretches of time; NaN where it is not known.
func memoryCurve(run *record.Run, from, to float64, n int) []float64 {
	points := run.Timeline.Points
	values := make([]float64, n)
	for x := range values {
		start, end := from+(to-from)*float64(x)/float64(n), from+(to-from)*float64(x+1)/float64(n)
		values[x] = math.NaN()
		// A point holds the peak since the point before, so the first one past the end counts too.
		for i := sort.Search(len(points), func(i int) bool { return points[i].Seconds > start }); i < len(points); i++ {
			if bytes := points[i].MemoryBytes; bytes != nil && !(values[x] >= float64(*bytes)) {
				values[x] = float64(*bytes)
			}
			if points[i].Seconds >= end {
				break
			}
		}
	}
	return values
}

// spillCurve is the total spilled by the end of each of n equal stretches of a run.
func spillCurve(run *record.Run, n int) []float64 {
	points, values, duration := run.Timeline.Points, make([]float64, n), Duration(run)
	for x := range values {
		end := duration * float64(x+1) / float64(n)
		if i := sort.Search(len(points), func(i int) bool { return points[i].Seconds > end }); i > 0 {
			values[x] = float64(figure.Value(points[i-1].SpilledBytes))
		}
	}
	return values
}
