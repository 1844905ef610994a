package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

// The settings of Spark's that findings name.
const (
	sparkCoalesce      = "spark.sql.adaptive.coalescePartitions.enabled"
	sparkTaskBytes     = "spark.sql.adaptive.advisoryPartitionSizeInBytes"
	sparkSkewThreshold = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes"
	sparkForceSplit    = "spark.sql.adaptive.forceOptimizeSkewedJoin"
	sparkOpenCost      = "spark.sql.files.openCostInBytes"
	sparkScanBytes     = "spark.sql.files.maxPartitionBytes"

	// sparkSkewBytes is the default of sparkSkewThreshold.
	sparkSkewBytes = 256 << 20
)

// withSpark adds what only Spark's figures show to the causes that were found, and names the setting of Spark's that
// would help with each.
func (d diagnosis) withSpark(causes []Finding) []Finding {
	if d.run.Engine != EngineSpark {
		return causes
	}
	// The tasks that read a shuffle tell better whether it is skewed, since Spark merges and splits its partitions.
	causes = slices.DeleteFunc(causes, func(f Finding) bool {
		return f.Kind == FindingSkew && slices.ContainsFunc(d.run.Stages, func(reader Stage) bool {
			return reader.TaskRows != nil && slices.Contains(reader.Inputs, *f.Stage)
		})
	})
	causes = slices.Concat(d.skewedTasks(), causes, d.operatorSpill())
	for i := range causes {
		f := &causes[i]
		stage := d.stages[figure.Value(f.Stage)]
		switch how, flag := d.smallerTasks(stage); {
		case f.Kind == FindingSpill && d.hasSkewedTask(stage):
			f.Advice = "Mend that stage's skew first. More spark.executor.memory would also lessen it."
		case f.Kind == FindingSpill && how != "":
			f.Advice, f.Flag = "Smaller tasks would lessen it: "+how+". So would more spark.executor.memory.", flag
		case f.Kind == FindingSpill:
			f.Advice = "More spark.executor.memory would lessen it."
		case f.Kind == FindingRowsMultiplied && how != "" && !d.hasSkewedTask(stage):
			f.Advice, f.Flag = f.Advice+" If the rows are meant, more tasks would share them: "+how+".", flag
		case f.Kind == FindingTinyFiles && d.run.Settings.Extra[sparkOpenCost] == "":
			// Spark fills a task with files as if each were 4 MiB larger.
			f.Flag = sparkConf(sparkOpenCost, "64k")
			f.Advice += " Until then, fewer tasks could read them: " + f.Flag + "."
		}
	}
	return causes
}

func sparkConf(name, value string) string { return "--spark-conf " + name + "=" + value }

// smallerTasks says how a stage's input could be cut finer, if it could. flag is set where the value is known.
func (d diagnosis) smallerTasks(stage *Stage) (how, flag string) {
	const mostPartitions = 1 << 16
	if stage == nil {
		return "", ""
	}
	partitions := figure.Value(d.run.Settings.Partitions)
	switch {
	case d.isMerged(stage) && 2*figure.Value(stage.Tasks) <= partitions:
		flag = sparkConf(sparkCoalesce, "false")
		return flag, flag
	case d.readsShuffle(stage) && 0 < partitions && partitions < mostPartitions:
		flag = fmt.Sprintf("--partitions %d", min(4*partitions, mostPartitions))
		return flag + " (spark.sql.shuffle.partitions)", flag
	case d.anyIn(stage, func(o *Operator) bool { return o.Scan != nil && o.Scan.Files != nil }):
		return "a lower " + sparkScanBytes, ""
	}
	return "", ""
}

// readsShuffle reports whether a stage's tasks are made of the partitions of a shuffle.
func (d diagnosis) readsShuffle(stage *Stage) bool { return len(d.shufflesInto(stage)) > 0 }

func (d diagnosis) shufflesInto(stage *Stage) (shuffles []*Exchange) {
	for _, id := range stage.Inputs {
		exchange := figure.Value(d.stages[id]).Exchange
		if exchange != nil && exchange.Kind != ExchangeBroadcast && exchange.Kind != ExchangeGather {
			shuffles = append(shuffles, exchange)
		}
	}
	return shuffles
}

// isMerged reports whether Spark made a stage's tasks by merging partitions.
func (d diagnosis) isMerged(stage *Stage) bool {
	return slices.ContainsFunc(d.run.Replans, func(r Replan) bool {
		return r.Kind == ReplanCoalesce && r.AfterStage != nil && slices.Contains(stage.Inputs, *r.AfterStage)
	})
}

func (d diagnosis) anyIn(stage *Stage, holds func(*Operator) bool) (found bool) {
	stage.Root.Walk(func(o *Operator) { found = found || o != nil && holds(o) })
	return found
}

// operatorSpill is spill as Spark Connect alone reports it: for each operator, and not for the run.
func (d diagnosis) operatorSpill() []Finding {
	if d.run.SpilledBytes != nil {
		return nil
	}
	var most placed
	var mostBytes int64
	for _, o := range d.operators {
		if bytes := figure.Value(o.SpilledBytes); bytes > mostBytes {
			most, mostBytes = o, bytes
		}
	}
	if mostBytes == 0 {
		return nil
	}
	size := figure.Bytes(mostBytes)
	return []Finding{d.finding(most, FindingSpill, fmt.Sprintf("%s spilled %s.", most.subject(), size), "").about(size)}
}

func (d diagnosis) hasSkewedTask(stage *Stage) bool {
	if stage == nil || stage.Status != Done || stage.TaskRows == nil {
		return false
	}
	rows := stage.TaskRows
	if rows.Tasks == 2 && d.isMerged(stage) { // Spark fills each task in turn, so the last can be far smaller.
		return false
	}
	return rows.Tasks > 1 && rows.Most >= skewLeastRows && (rows.Most == rows.Total || rows.Most >= skewFactor*rows.Median)
}

func (d diagnosis) skewedTasks() (findings []Finding) {
	for i := range d.run.Stages {
		stage := &d.run.Stages[i]
		if !d.hasSkewedTask(stage) {
			continue
		}
		rows := stage.TaskRows
		share := percent(float64(rows.Most) / float64(rows.Total))
		f := Finding{
			Kind: FindingSkew, Stage: Known(stage.ID), Figure: share, Flag: d.splittingFlags(stage),
			Problem: fmt.Sprintf("Stage %d is skewed: one of its %d tasks read %s of its rows.", stage.ID, rows.Tasks, share),
			Advice:  "Look for a very common key, such as a placeholder, and filter it out or treat it apart.",
		}
		if f.Flag != "" {
			f.Advice += " Or have Spark split the join's large partitions: " + f.Flag + "."
		}
		findings = append(findings, f)
	}
	return findings
}

// splittingFlags gives the flags, of those that the run lacked, under which Spark splits a stage's largest partition.
// It does so only for a join that is not a full one, only above a threshold, and only down to the advised size of a
// task. Unless it is forced to, it also does not where a grouping would then need another shuffle.
func (d diagnosis) splittingFlags(stage *Stage) string {
	if !d.anyIn(stage, func(o *Operator) bool {
		return (o.Kind == "SortMergeJoin" || o.Kind == "ShuffledHashJoin") &&
			!slices.Contains(o.Properties, Property{Name: "kind", Value: "full"})
	}) {
		return ""
	}
	var flags []string
	if d.run.Mode == ModeStatic {
		flags = append(flags, "--mode adaptive")
	}
	add := func(name, value string) {
		if d.run.Settings.Extra[name] == "" {
			flags = append(flags, sparkConf(name, value))
		}
	}
	var bytes int64
	for _, shuffle := range d.shufflesInto(stage) {
		bytes += figure.Value(shuffle.Bytes)
	}
	largest := int64(float64(bytes) * float64(stage.TaskRows.Most) / float64(stage.TaskRows.Total))
	if 0 < largest && largest < 2*sparkSkewBytes { // That is an estimate, and equal keys compress well.
		const pieces = 8
		size := fmt.Sprintf("%dk", max(1, largest/pieces>>10))
		add(sparkSkewThreshold, size)
		add(sparkTaskBytes, size)
	}
	add(sparkForceSplit, "true")
	return strings.Join(flags, " ")
}
