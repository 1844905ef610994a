package record_test

import (
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

// newOnSpark is the healthy run as Spark reports it: without times, and with the rows of its tasks.
func newOnSpark() healthy {
	h := newHealthy()
	h.Engine, h.Mode, h.join.Kind = record.EngineSpark, record.ModeAdaptive, "SortMergeJoin"
	h.Settings = record.Settings{Partitions: new(4), Extra: map[string]string{}}
	for _, stage := range h.Stages {
		stage.Root.Walk(func(o *record.Operator) { o.Seconds, o.EstimatedRows = nil, nil })
	}
	h.build.Exchange.Bytes, h.result.Tasks = count(100<<20), new(4)
	h.result.TaskRows = &record.TaskRows{Tasks: 4, Total: 40_000, Most: 10_000, Median: 10_000}
	return h
}

func (h healthy) skewTasks() {
	h.partition(32_000, 3000, 3000, 2000)
	h.result.TaskRows.Most, h.result.TaskRows.Median = 32_000, 3000
}

func (h healthy) spillIn(stage *record.Stage) {
	h.SpilledBytes, stage.SpilledBytes = count(1<<20), count(1<<20)
}

func (h healthy) merge(tasks int) {
	h.Replans = []record.Replan{{Kind: record.ReplanCoalesce, AfterStage: new(1)}}
	h.result.Tasks, h.result.TaskRows.Tasks = &tasks, tasks
}

func TestFindingsOnSpark(t *testing.T) {
	const (
		conf  = "--spark-conf spark.sql."
		force = conf + "adaptive.forceOptimizeSkewedJoin=true"
		split = conf + "adaptive.skewJoin.skewedPartitionThresholdInBytes=10240k " +
			conf + "adaptive.advisoryPartitionSizeInBytes=10240k " + force
	)
	tiny := func(h healthy) { h.parts.Scan.Files, h.parts.Scan.FileBytes = count(2000), count(2000*4096) }
	for _, test := range []struct {
		name   string
		change func(healthy)
		// want is each finding's kind and flag, and advice a part of the last one's advice.
		want, advice string
	}{
		{"a healthy run", func(healthy) {}, "", ""},
		{"a skewed join gets one finding", healthy.skewTasks, "skew " + split, "very common key"},
		{"one that is large enough to be split", func(h healthy) {
			h.skewTasks()
			h.Mode, h.build.Exchange.Bytes = record.ModeStatic, count(10<<30)
		}, "skew --mode adaptive " + force, ""},
		{"a full join cannot be split", func(h healthy) {
			h.skewTasks()
			h.join.Properties = []record.Property{{Name: "kind", Value: "full"}}
		}, "skew", ""},
		{"nor can a broadcast one", func(h healthy) { h.skewTasks(); h.join.Kind = "BroadcastHashJoin" }, "skew", ""},
		{"the last of two merged tasks is small", func(h healthy) { h.skewTasks(); h.merge(2) }, "", ""},
		{"spill after a shuffle", func(h healthy) { h.spillIn(h.result) }, "spill --partitions 16", "executor.memory"},
		{"spill in merged partitions", func(h healthy) { h.spillIn(h.result); h.merge(1) },
			"spill " + conf + "adaptive.coalescePartitions.enabled=false", ""},
		{"spill after a scan", func(h healthy) { h.spillIn(h.build) }, "spill", "maxPartitionBytes"},
		{"spill in a skewed task", func(h healthy) { h.spillIn(h.result); h.skewTasks() },
			"skew " + split + "\nspill", "skew first"},
		{"spill that only an operator reports", func(h healthy) { h.SpilledBytes, h.join.SpilledBytes = nil, count(9) },
			"spill --partitions 16", ""},
		{"an exploding join", func(h healthy) { h.join.Rows = count(9_000_000) },
			"rows_multiplied --partitions 16", "missing condition"},
		{"tiny files", tiny, "tiny_files " + conf + "files.openCostInBytes=64k", "Merge them"},
		{"a setting is advised once", func(h healthy) {
			tiny(h)
			h.Settings.Extra["spark.sql.files.openCostInBytes"] = "64k"
		}, "tiny_files", "Merge them"},
	} {
		t.Run(test.name, func(t *testing.T) {
			run := newOnSpark()
			test.change(run)
			var got []string
			var advice string
			for _, f := range run.Findings() {
				got, advice = append(got, strings.TrimSpace(f.Kind+" "+f.Flag)), f.Advice
			}
			if got := strings.Join(got, "\n"); got != test.want || !strings.Contains(advice, test.advice) {
				t.Errorf("got  %s: %s\nwant %s: %s", got, advice, test.want, test.advice)
			}
		})
	}
}
