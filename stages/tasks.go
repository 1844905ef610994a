package stages

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages/record"
)

const (
	// Partitions are merged up to taskBytes, if that saves leastMergedTasks and half of all.
	taskBytes        = 128 << 10
	leastMergedTasks = 16
	// A partition is skewed if it has skewFactor times the median's rows, and leastSkewedRows.
	skewFactor      = 4
	leastSkewedRows = 16 << 10
)

// fitTasks fits the tasks of a stage that is about to run to the measured partitions that it reads.
func (p *Planner) fitTasks(c *cut) {
	tasks := map[int][]PartitionTask{}
	Walk(c.stage.Root, func(node Node) {
		var fitted []PartitionTask
		switch n := node.(type) {
		case *FinalAggregate:
			fitted = p.coalesce(p.results[n.Stage])
		case *Join:
			fitted = p.joinTasks(n)
		}
		if fitted != nil {
			tasks[node.Info().ID] = fitted
		}
	})
	if len(tasks) > 0 {
		c.stage = &Stage{ID: c.stage.ID, Root: withTasks(c.stage.Root, tasks), Exchange: c.stage.Exchange}
	}
}

// withTasks copies the operators, since the engine may be showing them.
func withTasks(node Node, tasks map[int][]PartitionTask) Node {
	var input *Node
	switch n := node.(type) {
	case *FinalAggregate:
		n = copyOf(n)
		n.Tasks = tasks[n.ID]
		return n
	case *Union:
		n = copyOf(n)
		n.Inputs = slices.Clone(n.Inputs)
		for i := range n.Inputs {
			n.Inputs[i] = withTasks(n.Inputs[i], tasks)
		}
		return n
	case *Join:
		n = copyOf(n)
		n.Tasks, node, input = tasks[n.ID], n, &n.Probe
	case *Filter:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Project:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Expand:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Limit:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Sort:
		n = copyOf(n)
		node, input = n, &n.Input
	case *PartialAggregate:
		n = copyOf(n)
		node, input = n, &n.Input
	default:
		return node
	}
	*input = withTasks(*input, tasks)
	return node
}

func copyOf[T any](original *T) *T {
	copied := *original
	return &copied
}

// coalesce merges runs of small partitions that are read together, or gives nil if too few are small.
func (p *Planner) coalesce(inputs ...result) []PartitionTask {
	count := len(inputs[0].measured.Partitions)
	sizes, total := make([]int64, count), int64(0)
	for _, input := range inputs {
		for i, partition := range input.measured.Partitions {
			sizes[i] += partition.Bytes
			total += partition.Bytes
		}
	}
	var tasks []PartitionTask
	held := int64(0)
	for i, size := range sizes {
		if len(tasks) == 0 || held+size > taskBytes {
			tasks, held = append(tasks, PartitionTask{First: i}), 0
		}
		tasks[len(tasks)-1].Count++
		held += size
	}
	if count-len(tasks) < max(leastMergedTasks, count/2) {
		return nil
	}
	subject := fmt.Sprintf("stage %d", inputs[0].stage.ID)
	if len(inputs) > 1 {
		subject = fmt.Sprintf("stages %d and %d", inputs[0].stage.ID, inputs[1].stage.ID)
	}
	reason := fmt.Sprintf("%s left only %s in %d partitions: they are merged into %s.", subject, byteSize(float64(total)), count, counted(float64(len(tasks)), "task"))
	p.recordTasks(record.ReplanCoalesce, inputs[0], subject, reason, len(tasks))
	return tasks
}

func (p *Planner) recordTasks(kind string, input result, subject, reason string, tasks int) {
	p.replans = append(p.replans, record.Replan{
		AfterStage: p.lastFinished, Kind: kind, Reason: reason, Subject: subject,
		ExpectedRows: wholeRows(input.stage.Root.Info().EstimatedRows), MeasuredRows: record.Known(input.measured.Rows),
		Before: counted(float64(len(input.measured.Partitions)), "task"), After: counted(float64(tasks), "task"),
	})
}

func (p *Planner) joinTasks(n *Join) []PartitionTask {
	if !n.Shuffled {
		return nil
	}
	probeRead := n.Probe.(*Read)
	probe, build := p.results[probeRead.Stage], p.results[n.Build.Stage]
	var probeKeys, buildKeys []expr.ColumnID
	for _, key := range n.Keys {
		probeKeys = append(probeKeys, probeRead.Sources[expr.Position(probeRead.Columns, key.Probe)])
		buildKeys = append(buildKeys, n.Build.Sources[expr.Position(n.Build.Columns, key.Build)])
	}
	if !probe.isHashedOn(probeKeys) || !build.isHashedOn(buildKeys) || len(probe.measured.Partitions) != len(build.measured.Partitions) {
		return nil
	}
	if tracksBuildRows := n.BuildIsLeft || n.Kind == logical.Full; !tracksBuildRows {
		if tasks := p.splitSkewed(probe, build); tasks != nil {
			return tasks
		}
	}
	return p.coalesce(probe, build)
}

func (r result) isHashedOn(keys []expr.ColumnID) bool {
	exchange := r.stage.Exchange
	return exchange.Kind == record.ExchangeHash && slices.Equal(exchange.Keys, keys) && len(r.measured.Partitions) == exchange.Partitions
}

// splitSkewed shares the probe rows of each outsized partition among several
// workers, or gives nil if none would keep the others waiting.
func (p *Planner) splitSkewed(probe, build result) []PartitionTask {
	rows := make([]int64, len(probe.measured.Partitions))
	for i, partition := range probe.measured.Partitions {
		rows[i] = partition.Rows
	}
	median := slices.Sorted(slices.Values(rows))[(len(rows)-1)/2]
	fairShare := max(probe.measured.Rows/int64(2*p.options.Threads), 1)
	var tasks []PartitionTask
	for i, size := range rows {
		parts := 1
		// Each slice builds the partition's table again, so that must be the smaller job.
		if size >= leastSkewedRows && size > skewFactor*median && size > 2*build.measured.Partitions[i].Rows {
			parts = int(min((size+fairShare-1)/fairShare, int64(p.options.Threads)))
		}
		for slice := range parts {
			tasks = append(tasks, PartitionTask{First: i, Count: 1, Slice: slice, Slices: parts})
		}
	}
	if len(tasks) == len(rows) {
		return nil
	}
	largest := slices.Max(rows)
	subject := fmt.Sprintf("stage %d", probe.stage.ID)
	reason := fmt.Sprintf("one partition of %s holds %s of its %s", subject, thousands(float64(largest)), counted(float64(probe.measured.Rows), "row"))
	if key := probe.stage.Exchange.Keys[0]; probe.measured.Columns[key].HotShare > 0 {
		reason += fmt.Sprintf(", because of %s = %s", nameOf(probe.stage.Root.Info().Columns, key), probe.measured.Columns[key].Hot.SQL())
	}
	p.recordTasks(record.ReplanSkewSplit, probe, subject, reason+": its rows are shared among the workers.", len(tasks))
	return tasks
}
