package adaptive

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

const (
	// Partitions are merged into tasks of up to taskBytes, if that saves leastMergedTasks and half of all tasks.
	taskBytes        = 128 << 10
	leastMergedTasks = 16
)

// fitTasks fits the tasks of a stage that is about to run to the measured partitions that it reads.
func (p *Planner) fitTasks(stage *stages.Stage) *stages.Stage {
	tasks := map[int][]stages.PartitionTask{}
	stages.Walk(stage.Root, func(node stages.Node) {
		var fitted []stages.PartitionTask
		switch n := node.(type) {
		case *stages.FinalAggregate:
			fitted = p.coalesce(p.results[n.Stage])
		case *stages.Join:
			fitted = p.joinTasks(n)
		}
		if fitted != nil {
			tasks[node.Info().ID] = fitted
		}
	})
	if len(tasks) == 0 {
		return stage
	}
	return stage.WithTasks(tasks)
}

// coalesce merges runs of small partitions that are read together, or gives nil if too few are small.
func (p *Planner) coalesce(inputs ...result) []stages.PartitionTask {
	count := len(inputs[0].measured.Partitions)
	sizes, total := make([]int64, count), int64(0)
	for _, input := range inputs {
		for i, partition := range input.measured.Partitions {
			sizes[i] += partition.Bytes
			total += partition.Bytes
		}
	}
	var tasks []stages.PartitionTask
	held := int64(0)
	for i, size := range sizes {
		if len(tasks) == 0 || held+size > taskBytes {
			tasks, held = append(tasks, stages.PartitionTask{First: i}), 0
		}
		tasks[len(tasks)-1].Count++
		held += size
	}
	if count-len(tasks) < max(leastMergedTasks, count/2) {
		return nil
	}
	p.explainCoalesce(inputs, total, len(tasks))
	return tasks
}

func (p *Planner) joinTasks(n *stages.Join) []stages.PartitionTask {
	if !n.Shuffled {
		return nil
	}
	probeRead := n.Probe.(*stages.Read)
	probe, build := p.results[probeRead.Stage], p.results[n.Build.Stage]
	var probeKeys, buildKeys []expr.ColumnID
	for _, key := range n.Keys {
		probeKeys = append(probeKeys, probeRead.Sources[expr.Position(probeRead.Columns, key.Probe)])
		buildKeys = append(buildKeys, n.Build.Sources[expr.Position(n.Build.Columns, key.Build)])
	}
	if !probe.isHashedOn(probeKeys) || !build.isHashedOn(buildKeys) ||
		len(probe.measured.Partitions) != len(build.measured.Partitions) {
		return nil
	}
	return p.coalesce(probe, build)
}

func (r result) isHashedOn(keys []expr.ColumnID) bool {
	exchange := r.stage.Exchange
	return exchange.Kind == record.ExchangeHash && slices.Equal(exchange.Keys, keys) &&
		len(r.measured.Partitions) == exchange.Partitions
}
