package spark

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// loggedQuery is one SQL execution of an event log.
type loggedQuery struct {
	id           int64
	began, ended int64
	// sql is empty for a DataFrame, of which the log has only a description.
	sql, description string
	facts            map[string]string
	logical          record.Plans

	initial, latest *planInfo
	// exchanges holds every exchange that any version of the plan had, by its first accumulator.
	exchanges map[int64]*planInfo
	values    map[int64]int64
	works     map[int]*loggedWork
	// incomplete says that the log lacks some of the query's events, so that its sums would be too small.
	incomplete    bool
	repeatedTasks int64

	// failure is nil in logs from before Spark 3.4, where only a failed job tells.
	failure    *string
	jobFailure string
}

// loggedWork is a stage of Spark's scheduler, with all attempts at it.
type loggedWork struct {
	plan.Work
	// rdd is the id of what the stage computes, or -1. shuffles says that its tasks write a shuffle.
	rdd      int
	shuffles bool
	// counted has the partitions whose figures have been added up.
	counted map[int]bool
}

func newLoggedQuery(event *sqlEvent, facts, statements map[string]string) *loggedQuery {
	q := &loggedQuery{
		id: event.ExecutionID, began: event.Time, description: event.Description, facts: maps.Clone(facts),
		initial:   event.SparkPlanInfo,
		exchanges: map[int64]*planInfo{}, values: map[int64]int64{}, works: map[int]*loggedWork{},
	}
	copySettings(q.facts, event.ModifiedConfigs)
	// Only under spark.sql.ui.explainMode=extended does the log have the logical plans.
	if explained := plan.ParseExplain(event.PhysicalPlanDescription); explained.Optimized != nil {
		q.logical = record.Plans{
			Bound:     plan.Tree(explained.Analyzed, nil),
			Optimized: plan.Tree(explained.Optimized, nil),
		}
	}
	requests := []string{event.Details}
	for _, tag := range event.JobTags {
		requests = append(requests, statements[tag])
	}
	for _, request := range requests {
		if sql := requestedSQL(request); len(sql) > len(q.sql) {
			q.sql = sql
		}
	}
	if strings.HasPrefix(q.description, "Spark Connect - ") {
		q.description = "a DataFrame from Spark Connect"
	} else if q.sql == "" && !strings.Contains(firstLine(q.description), " at ") &&
		checkReadOnly(q.description) == nil {
		q.sql = q.description
	}
	q.update(event, false)
	return q
}

// requestedSQL takes the query out of a Connect request in protobuf's text form.
func requestedSQL(request string) string {
	_, escaped, found := strings.Cut(request, `query: "`)
	if !found {
		return ""
	}
	var sql []byte
	for escaped != "" && escaped[0] != '"' {
		if strings.HasPrefix(escaped, `\'`) {
			escaped = escaped[1:]
		}
		c, multibyte, rest, err := strconv.UnquoteChar(escaped, '"')
		if err != nil {
			break
		}
		if escaped = rest; multibyte {
			sql = append(sql, string(c)...)
		} else {
			sql = append(sql, byte(c))
		}
	}
	return strings.ToValidUTF8(string(sql), "\uFFFD")
}

func (q *loggedQuery) since(milliseconds int64) float64 {
	return float64(max(0, milliseconds-q.began)) / 1000
}

func (q *loggedQuery) update(event *sqlEvent, ends bool) {
	if event.SparkPlanInfo != nil {
		q.latest = event.SparkPlanInfo
		q.noteExchanges(q.latest)
	}
	for _, update := range event.AccumUpdates {
		q.values[update[0]] = update[1]
	}
	if ends {
		q.ended, q.failure = event.Time, event.ErrorMessage
	}
}

func (info *planInfo) exchangeKey() (key int64, isExchange bool) {
	if info.NodeName != "Exchange" && info.NodeName != "BroadcastExchange" || len(info.Metrics) == 0 {
		return 0, false
	}
	return info.Metrics[0].AccumulatorID, true
}

func (q *loggedQuery) noteExchanges(info *planInfo) {
	if info == nil {
		return
	}
	if key, isExchange := info.exchangeKey(); isExchange {
		q.exchanges[key] = info
	}
	for _, child := range info.Children {
		q.noteExchanges(child)
	}
}

// node gives an operator its figures. A metric that no task updated stands at zero.
func (q *loggedQuery) node(info *planInfo) *plan.Node {
	n := &plan.Node{Name: plan.ClassName(info.NodeName), Text: info.SimpleString, Path: info.Metadata.Location}
	if key, isExchange := info.exchangeKey(); isExchange {
		n.Key = strconv.FormatInt(key, 10)
	}
	for _, m := range info.Metrics {
		metric := plan.Metric{Name: m.Name, Kind: m.MetricType, Value: plan.Unknown, Accumulator: m.AccumulatorID}
		if !q.incomplete {
			metric.Value = q.values[m.AccumulatorID]
		}
		n.Metrics = append(n.Metrics, metric)
	}
	for _, child := range info.Children {
		if child != nil {
			n.Children = append(n.Children, q.node(child))
		}
	}
	return n
}

// startedExchanges gives the exchanges that Spark set running, in any version of the plan.
func (q *loggedQuery) startedExchanges() []*plan.Node {
	var started []*plan.Node
	for _, key := range slices.Sorted(maps.Keys(q.exchanges)) {
		for _, m := range q.exchanges[key].Metrics {
			if _, updated := q.values[m.AccumulatorID]; updated {
				if exchange := plan.Simplify(q.node(q.exchanges[key])); exchange.IsExchange() {
					started = append(started, exchange)
				}
				break
			}
		}
	}
	return started
}

// runs leaves out what ran no job and was no query: creating a view, or a statement that Spark refused.
func (l *eventLog) runs() []*record.Run {
	var runs []*record.Run
	for _, q := range l.queries {
		name := q.initial.NodeName
		isCommand := strings.HasPrefix(name, "Execute ") || name == "CommandResult"
		if len(q.works) > 0 || !isCommand && len(q.initial.Metrics)+len(q.initial.Children) > 0 {
			run := q.run()
			run.Warnings = append(run.Warnings, l.warnings...)
			runs = append(runs, run)
		}
	}
	return runs
}

func (q *loggedQuery) run() *record.Run {
	run := &record.Run{
		Format: record.Format, Version: record.Version, Engine: record.EngineSpark, Mode: record.ModeStatic,
		SQL: q.sql, Label: fmt.Sprint("execution ", q.id),
		StartedAt: record.Known(time.UnixMilli(q.began).UTC()), Plans: q.logical,
	}
	if q.sql == "" {
		run.SQL = "-- " + strings.ReplaceAll(q.description, "\n", "\n-- ")
	}
	// Adaptive execution is on unless turned off, though a plan without an exchange does not show it.
	turnedOff := strings.EqualFold(q.facts[adaptiveSetting], "false")
	if q.latest.mentions("AdaptiveSparkPlan") || len(q.exchanges) == 0 && !turnedOff {
		run.Mode = record.ModeAdaptive
	}
	q.facts[partitionsSetting] = cmp.Or(q.facts[partitionsSetting], "200")
	run.Settings = describeSettings(q.facts, "auto")
	q.setOutcome(run)
	works := q.closeWorks(run)

	initial, final := plan.Simplify(q.node(q.initial)), plan.Simplify(q.node(q.latest))
	if !plan.Align(final, initial) {
		run.Warnings = append(run.Warnings,
			"the final plan differs too much from the first to say which joins Spark changed")
	}
	stages := plan.Split(final, nil, q.startedExchanges()...)
	stages.TieByAccumulators(works)
	stages.Record(run, works)
	if len(run.Replans) > 0 {
		run.InitialStages = plan.Split(initial, nil).Planned()
	}
	initial.Walk(func(n *plan.Node) {
		source := record.Source{Path: n.Location()}
		if source.Name, source.Format = n.Table(nil); source.Path != "" && !slices.Contains(run.Sources, source) {
			run.Sources = append(run.Sources, source)
		}
	})
	return run
}

// closeWorks gives the query's stages in order, without the sums that missing events would make false.
// Events go missing with a file, and also when Spark's queue for them overflows.
func (q *loggedQuery) closeWorks(run *record.Run) (works []*plan.Work) {
	for _, id := range slices.Sorted(maps.Keys(q.works)) {
		if w := q.works[id]; w.ID == id {
			works = append(works, &w.Work)
			q.incomplete = q.incomplete || w.Status == record.Done && w.TasksDone < w.Tasks
		}
	}
	if q.repeatedTasks > 0 {
		run.Warnings = append(run.Warnings, fmt.Sprintf("%s succeeded more than once, as after the loss of an "+
			"executor; the figures count each once", figure.Plural(q.repeatedTasks, "task")))
	}
	if !q.incomplete {
		return works
	}
	run.Warnings = append(run.Warnings,
		"the log lacks some of this query's events, so its rows and sizes are unknown, and its plan may not be the last")
	for _, w := range works {
		if w.Totals, w.TaskLog = nil, nil; w.Status == record.Done {
			w.TasksDone = w.Tasks
		}
	}
	return works
}

func (info *planInfo) mentions(name string) bool {
	mentions := func(child *planInfo) bool { return child.mentions(name) }
	return info != nil && (info.NodeName == name || slices.ContainsFunc(info.Children, mentions))
}

func (q *loggedQuery) setOutcome(run *record.Run) {
	if q.ended == 0 {
		run.Status, run.Warnings = record.Running, []string{"the log does not have the end of this query"}
		return
	}
	run.Seconds = record.Known(q.since(q.ended))
	failure := q.jobFailure
	if q.failure != nil {
		failure = *q.failure
	}
	if failure == "" {
		run.Status, run.Progress = record.Done, record.Known(1.0)
		return
	}
	run.Status, run.Error = failureStatus(failure), &record.Error{Message: "Spark: " + firstLine(failure)}
}
