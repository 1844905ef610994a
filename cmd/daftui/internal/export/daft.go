package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/daftui/daftui/stages/record"
)

type object = map[string]any

// daftNames holds the operators that Daft names otherwise.
var daftNames = map[string]string{
	record.OpScan: "TabularScan", record.OpValues: "InMemoryScan", record.OpRead: "InMemoryScan",
	record.OpPartialAggregate: "Aggregate", record.OpUnion: "Concat", record.OpJoin: "HashJoin",
	record.OpUnnest: "Explode",
}

// daftDetails names the field that holds an operator's detail.
var daftDetails = map[string]string{
	record.OpFilter: "predicate", record.OpProject: "projection", record.OpSort: "sort_by",
}

// daftKeys holds the properties whose released key is not made from their name.
var daftKeys = map[string]string{"runtime filter": "join_filter"}

// daftPlan joins stages into one tree. A stage is spelled out where it is first read.
type daftPlan struct {
	unread map[int]*record.Stage
	// nestedLoops says that every join is one, as in SQLite.
	nestedLoops bool
}

// DaftJSON writes the physical plan as nested objects, each with its type as its only key.
func DaftJSON(out io.Writer, run *record.Run) error {
	plan := daftPlan{unread: map[int]*record.Stage{}, nestedLoops: run.Engine == record.EngineSQLite}
	var last *record.Stage
	for i := range run.Stages {
		if stage := &run.Stages[i]; stage.Root != nil {
			plan.unread[stage.ID], last = stage, stage
		}
	}
	if last == nil {
		return errors.New("the run has no physical plan to export")
	}
	if err := checkAllTasks(run); err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	// Indentation grows with the square of a plan's depth, so a plan of very many operators gets none.
	const mostIndented = 300
	operators := 0
	for _, stage := range run.Stages {
		stage.Root.Walk(func(*record.Operator) { operators++ })
	}
	if operators <= mostIndented {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(plan.stage(last))
}

// checkAllTasks refuses a record whose list of scan tasks was cut, since the plan would read only a part of a table.
func checkAllTasks(run *record.Run) (err error) {
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) {
			if scan := o.Scan; scan != nil && len(scan.Tasks) > 0 && len(scan.Tasks) < scan.TaskCount {
				err = fmt.Errorf("this run lists only %d of the %d scan tasks of %s; "+
					"`daftui explain --format daft-json` writes them all", len(scan.Tasks), scan.TaskCount, scan.Table)
			}
		})
	}
	return err
}

func (p daftPlan) stage(stage *record.Stage) object {
	delete(p.unread, stage.ID)
	root := p.operator(stage.Root)
	exchange := stage.Exchange
	if exchange == nil {
		return root
	}
	fields := object{"input": root, "stage": stage.ID}
	switch exchange.Kind {
	case record.ExchangeHash, record.ExchangeRange:
		fields["num_partitions"], fields["partition_by"] = partitionCount(exchange), list(exchange.Keys)
		fanout := "FanoutByHash"
		if exchange.Kind == record.ExchangeRange {
			fanout = "FanoutByRange"
		}
		return object{"ReduceMerge": object{"input": object{fanout: fields}}}
	case record.ExchangeBroadcast:
		return object{"Broadcast": fields}
	case record.ExchangeShared:
		return object{"Materialize": fields}
	}
	return object{"Coalesce": fields}
}

func (p daftPlan) operator(operator *record.Operator) object {
	var inputs []object
	for _, child := range operator.Children {
		inputs = append(inputs, p.operator(child))
	}
	fields := object{"id": operator.ID, "columns": list(operator.Columns), "estimated_rows": operator.EstimatedRows}
	if operator.ColumnCount > 0 {
		fields["column_count"] = operator.ColumnCount
	}
	for _, property := range operator.Properties {
		if key := cmp.Or(daftKeys[property.Name], strings.ReplaceAll(property.Name, " ", "_")); fields[key] == nil {
			fields[key] = property.Value
		}
	}
	if operator.Stage != nil {
		if stage := p.unread[*operator.Stage]; stage != nil {
			inputs = append(inputs, p.stage(stage))
		} else {
			fields["stage"] = *operator.Stage
		}
	}
	if operator.Kind == record.OpRead && len(inputs) == 1 {
		return inputs[0]
	}
	fields[cmp.Or(daftDetails[operator.Kind], "detail")] = operator.Detail
	name := cmp.Or(daftNames[operator.Kind], operator.Kind)
	switch {
	case operator.Scan != nil:
		name = "TabularScan"
		fields["table"], fields["num_scan_tasks"] = operator.Scan.Table, operator.Scan.TaskCount
		fields["scan_tasks"] = scanTasks(operator)
	case operator.Kind == record.OpJoin && len(inputs) == 2 && inputs[1]["Broadcast"] != nil:
		name, fields["receiver"], fields["broadcaster"] = "BroadcastJoin", inputs[0], inputs[1]
	case operator.Kind == record.OpJoin && len(inputs) == 2 && p.nestedLoops:
		name, fields["left"], fields["right"] = "NestedLoopJoin", inputs[0], inputs[1]
	case operator.Kind == record.OpJoin && len(inputs) == 2:
		fields["left"], fields["right"] = inputs[0], inputs[1]
	case len(inputs) == 1:
		fields["input"] = inputs[0]
	case len(inputs) > 1:
		fields["inputs"] = inputs
	}
	return object{name: fields}
}

func scanTasks(operator *record.Operator) []object {
	tasks := make([]object, len(operator.Scan.Tasks))
	for i, task := range operator.Scan.Tasks {
		config, sourceKind := object{"Parquet": object{"row_groups": list(task.RowGroups)}}, "AnonymousDataFile"
		if task.SQL != "" {
			config, sourceKind = object{"Database": object{"sql": task.SQL}}, "DatabaseDataSource"
		}
		sources := make([]object, len(task.Paths))
		for j, path := range task.Paths {
			sources[j] = object{sourceKind: object{"path": path}}
		}
		tasks[i] = object{
			"sources": sources, "file_format_config": config, "num_rows": task.Rows, "size_bytes_on_disk": task.Bytes,
			"pushdowns": object{"columns": list(operator.Columns), "filters": list(operator.Scan.Filters)},
		}
	}
	return tasks
}

// list keeps an empty list from being written as null.
func list[T any](items []T) []T { return append([]T{}, items...) }
