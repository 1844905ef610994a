package spark

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/stages/record"
)

// eventLog gathers the events of one application by query. Times are milliseconds since 1970.
type eventLog struct {
	// facts holds the version and the few settings that a record shows.
	facts   map[string]string
	queries []*loggedQuery
	byID    map[int64]*loggedQuery
	byJob   map[int]*loggedQuery
	byStage map[int]*loggedQuery
	// statements holds the requests of Spark Connect's operations, by job tag.
	statements map[string]string
	// warnings are about the whole log.
	warnings []string
}

func newEventLog() *eventLog {
	return &eventLog{
		facts: map[string]string{}, statements: map[string]string{},
		byID: map[int64]*loggedQuery{}, byJob: map[int]*loggedQuery{}, byStage: map[int]*loggedQuery{},
	}
}

// noteGap takes the numbers of a rolling log's files that are missing at this point.
func (l *eventLog) noteGap(first, last int) {
	missing := fmt.Sprintf("events_%d is missing", first)
	if last > first {
		missing = fmt.Sprintf("events_%d to events_%d are missing", first, last)
	}
	l.warnings = append(l.warnings, "the log is incomplete: "+missing+", with any query that began there")
	for _, query := range l.queries {
		query.incomplete = query.incomplete || query.ended == 0
	}
}

// planInfo is an operator as the log has it.
type planInfo struct {
	NodeName, SimpleString string
	Children               []*planInfo
	Metadata               struct{ Location string }
	Metrics                []struct {
		Name, MetricType string
		AccumulatorID    int64
	}
}

// sqlEvent has the fields of all the events that belong to a query.
type sqlEvent struct {
	ExecutionID                                   int64
	Time                                          int64
	Description, Details, PhysicalPlanDescription string
	SparkPlanInfo                                 *planInfo
	ModifiedConfigs                               map[string]string
	JobTags                                       []string
	ErrorMessage                                  *string
	AccumUpdates                                  [][2]int64
}

type jobEvent struct {
	ID         int   `json:"Job ID"`
	StageIDs   []int `json:"Stage IDs"`
	Properties struct {
		ExecutionID string `json:"spark.sql.execution.id"`
	}
	Result struct{ Exception *struct{ Message string } } `json:"Job Result"`
}

type stageEvent struct {
	Info struct {
		ID        int    `json:"Stage ID"`
		Tasks     int    `json:"Number of Tasks"`
		Submitted int64  `json:"Submission Time"`
		Completed int64  `json:"Completion Time"`
		Failure   string `json:"Failure Reason"`
		// RDDs begin with the one that the stage computes.
		RDDs []struct {
			ID int `json:"RDD ID"`
		} `json:"RDD Info"`
	} `json:"Stage Info"`
}

type taskEvent struct {
	StageID int                     `json:"Stage ID"`
	Attempt int                     `json:"Stage Attempt ID"`
	Type    string                  `json:"Task Type"`
	End     struct{ Reason string } `json:"Task End Reason"`
	Info    struct {
		Index int
		// Partition is nil in logs from before Spark 3.3.
		Partition    *int   `json:"Partition ID"`
		Executor     string `json:"Executor ID"`
		Launched     int64  `json:"Launch Time"`
		Finished     int64  `json:"Finish Time"`
		Accumulables []struct {
			ID             int64
			Name, Metadata string
			Update         json.RawMessage
		}
	} `json:"Task Info"`
	Metrics struct {
		Spilled int64 `json:"Memory Bytes Spilled"`
		Shuffle struct {
			Rows int64 `json:"Total Records Read"`
		} `json:"Shuffle Read Metrics"`
	} `json:"Task Metrics"`
}

type applicationEvent struct {
	Version               string            `json:"Spark Version"`
	Properties            map[string]string `json:"Spark Properties"`
	JobTag, StatementText string
}

func decodeInto[Event any](line []byte, handle func(*Event)) error {
	var event Event
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	handle(&event)
	return nil
}

// add takes one line. Events of other kinds are passed over without being parsed.
func (l *eventLog) add(line []byte) error {
	rest, isEvent := bytes.CutPrefix(line, []byte(eventPrefix))
	if !isEvent || line[len(line)-1] != '}' {
		return errors.New("it is not a Spark event")
	}
	name, _, _ := bytes.Cut(bytes.TrimLeft(rest, ` "`), []byte(`"`))
	switch kind := strings.TrimPrefix(string(name[bytes.LastIndexByte(name, '.')+1:]), "SparkListener"); kind {
	case "LogStart", "EnvironmentUpdate", "ConnectOperationStarted":
		return decodeInto(line, l.noteApplication)
	case "SQLExecutionStart":
		return decodeInto(line, l.startQuery)
	case "SQLAdaptiveExecutionUpdate", "DriverAccumUpdates", "SQLExecutionEnd":
		return decodeInto(line, func(event *sqlEvent) {
			if query := l.byID[event.ExecutionID]; query != nil {
				query.update(event, kind == "SQLExecutionEnd")
			}
		})
	case "JobStart", "JobEnd":
		return decodeInto(line, l.noteJob)
	case "StageSubmitted", "StageCompleted":
		return decodeInto(line, l.noteStage)
	case "TaskEnd":
		return decodeInto(line, l.noteTask)
	}
	return nil
}

func (l *eventLog) noteApplication(event *applicationEvent) {
	if event.Version != "" {
		l.facts[versionKey] = event.Version
	}
	if event.JobTag != "" {
		l.statements[event.JobTag] = event.StatementText
	}
	copySettings(l.facts, event.Properties)
}

func copySettings(to, from map[string]string) {
	for _, key := range []string{adaptiveSetting, partitionsSetting, broadcastSetting, bloomSetting} {
		if value, set := from[key]; set {
			to[key] = value
		}
	}
}

func (l *eventLog) startQuery(event *sqlEvent) {
	if event.SparkPlanInfo == nil {
		return
	}
	query := newLoggedQuery(event, l.facts, l.statements)
	l.queries, l.byID[event.ExecutionID] = append(l.queries, query), query
}

func (l *eventLog) noteJob(event *jobEvent) {
	if id, err := strconv.ParseInt(event.Properties.ExecutionID, 10, 64); err == nil && l.byID[id] != nil {
		l.byJob[event.ID] = l.byID[id]
		for _, stage := range event.StageIDs {
			l.byStage[stage] = l.byID[id]
		}
	}
	if query := l.byJob[event.ID]; query != nil && event.Result.Exception != nil {
		query.jobFailure = event.Result.Exception.Message
	}
}

func (l *eventLog) noteStage(event *stageEvent) {
	info := event.Info
	query := l.byStage[info.ID]
	if query == nil || info.Submitted == 0 {
		return
	}
	work := query.works[info.ID]
	for _, earlier := range query.works {
		// What a lost executor held of a shuffle is written again, perhaps under a new stage id.
		if work == nil && earlier.shuffles && len(info.RDDs) > 0 && earlier.rdd == info.RDDs[0].ID {
			work = earlier
		}
	}
	if work == nil {
		work = &loggedWork{rdd: -1, counted: map[int]bool{}, Work: plan.Work{
			ID: info.ID, Tasks: info.Tasks, Start: record.Known(query.since(info.Submitted)),
			Totals: &plan.Totals{}, Accumulators: map[int64]bool{},
		}}
		if len(info.RDDs) > 0 {
			work.rdd = info.RDDs[0].ID
		}
	}
	query.works[info.ID] = work
	work.Status, work.End = record.Running, nil
	if info.Completed != 0 {
		work.Status, work.End = record.Done, record.Known(query.since(info.Completed))
	}
	if info.Failure != "" {
		work.Status = failureStatus(info.Failure)
	}
}

// noteTask counts each partition's figures once, from its first success. A task can succeed twice: beside a
// speculative copy, or after its output was lost with an executor.
func (l *eventLog) noteTask(event *taskEvent) {
	query := l.byStage[event.StageID]
	if query == nil || event.End.Reason == "Resubmitted" { // That only says again how an earlier task ended.
		return
	}
	work, info := query.works[event.StageID], event.Info
	if work == nil {
		query.incomplete = true
		return
	}
	work.shuffles = event.Type == "ShuffleMapTask"
	task := plan.Task{
		Index: info.Index, Executor: info.Executor, SpilledBytes: event.Metrics.Spilled,
		Start: query.since(info.Launched), End: query.since(max(info.Launched, info.Finished)),
	}
	if info.Partition != nil && *info.Partition >= 0 {
		task.Index = *info.Partition
	} else if event.Attempt > 0 { // A later attempt numbers its tasks anew.
		query.incomplete = true
	}
	succeeded := event.End.Reason == "Success"
	if succeeded && work.counted[task.Index] {
		succeeded, task.SpilledBytes = false, 0
		query.repeatedTasks++
	}
	for _, update := range info.Accumulables {
		value, err := strconv.ParseInt(string(bytes.Trim(update.Update, `"`)), 10, 64)
		if update.Metadata != "sql" || err != nil {
			continue
		}
		work.Accumulators[update.ID] = true
		if !succeeded || value < 0 {
			continue
		}
		query.values[update.ID] += value
		if plan.IsReadMetric(update.Name) {
			if task.Reads == nil {
				task.Reads = map[int64]int64{}
			}
			task.Reads[update.ID] = value
		}
	}
	if succeeded {
		work.TasksDone++
		work.counted[task.Index], task.ReadRows = true, &event.Metrics.Shuffle.Rows
	}
	work.Totals.SpilledBytes += task.SpilledBytes
	work.TaskLog = append(work.TaskLog, task)
}

func failureStatus(message string) record.Status {
	line := firstLine(message)
	if strings.Contains(line, "SPARK_JOB_CANCELLED") || strings.Contains(line, "InterruptedException") ||
		strings.HasPrefix(line, "Job ") && strings.Contains(line, " cancelled ") {
		return record.Cancelled
	}
	return record.Failed
}
