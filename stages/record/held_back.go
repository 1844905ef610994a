package record

import (
	"maps"
	"slices"
)

// PropertyRuntimeFilter names the property of a Read that applies a runtime filter.
const PropertyRuntimeFilter = "runtime filter"

// HeldBack gives the ids of the operators from which a LIMIT or a runtime filter kept rows. An estimate foresees
// neither, so too few rows from such an operator do not show that its estimate was wrong.
//
// A runtime filter drops only rows that its join would drop. So it holds rows back from the scan up to that join, and
// no further. A LIMIT that was reached stops everything below it in its stage, and a top-N sort lets its scan
// skip rows. Nor are rows foreseen in an abandoned stage, or in a join that changed places with another.
func (r *Run) HeldBack() map[int]bool {
	held := map[int]bool{}
	// Only the stages that give a filter are followed, so that a long chain of others costs no more than its length.
	givesFilter := map[int]bool{}
	for _, stage := range r.Stages {
		stage.Root.Walk(func(o *Operator) {
			if o != nil && o.Scan != nil {
				for _, filter := range o.Scan.JoinFilters {
					givesFilter[filter.Stage] = true
				}
			}
		})
	}
	flows := map[int]flow{}
	for i := range r.Stages {
		stage := &r.Stages[i]
		if stage.Root == nil {
			continue
		}
		isTopN := stage.Root.Kind == OpSort && stage.Exchange != nil && stage.Exchange.Kind == ExchangeGather
		flows[stage.ID] = stage.Root.flow(isTopN && stage.Root.reachedLimit() || stage.Status == Abandoned, flows, held)
		if givesFilter[stage.ID] {
			flows[stage.ID].read[stage.ID] = true
		}
	}
	return held
}

// reachedLimit relies on a LIMIT never being estimated to give more than its count.
func (o *Operator) reachedLimit() bool {
	return o.Rows == nil || o.EstimatedRows == nil || *o.Rows >= *o.EstimatedRows
}

// nextJoin stands for the stage of a Read's runtime filter, which the record does not give as a number.
const nextJoin = -1

// flow says what has happened to an operator's rows. Both sets hold the ids of stages.
type flow struct {
	// read are the stages that the rows came from. filters are those whose keys dropped rows and are not joined yet.
	read, filters map[int]bool
}

func (o *Operator) flow(limited bool, flows map[int]flow, held map[int]bool) flow {
	own := flow{map[int]bool{}, map[int]bool{}}
	take := func(input flow) {
		maps.Copy(own.read, input.read)
		maps.Copy(own.filters, input.filters)
	}
	if o == nil {
		return own
	}
	stops := o.Family() == OpLimit && o.reachedLimit()
	for i, child := range o.Children {
		if input := child.flow(limited || stops, flows, held); i == 0 {
			own = input
		} else {
			take(input)
		}
	}
	if o.Stage != nil {
		take(flows[*o.Stage])
	}
	if o.Scan != nil {
		for _, filter := range o.Scan.JoinFilters {
			if filter.RowsIn == nil || filter.RowsKept == nil || *filter.RowsKept < *filter.RowsIn {
				own.filters[filter.Stage] = true
			}
		}
	}
	maps.DeleteFunc(own.filters, func(stage int, _ bool) bool { return own.read[stage] })
	if o.Kind == OpJoin {
		delete(own.filters, nextJoin)
	}
	if slices.ContainsFunc(o.Properties, func(p Property) bool { return p.Name == PropertyRuntimeFilter }) {
		own.filters[nextJoin] = true
	}
	if limited || len(own.filters) > 0 || o.Join != nil && o.Join.Moved != nil {
		held[o.ID] = true
	}
	return own
}
