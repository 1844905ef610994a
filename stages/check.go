package stages

import (
	"fmt"
	"maps"

	"github.com/daftui/daftui/internal/expr"
)

// Check validates the stages that remain after some have finished. Each must read only stages before it, and each
// operator must have an origin and read only columns that its inputs give.
func Check(finished, remaining []*Stage) error {
	given := map[int][]expr.Column{}
	for _, stage := range finished {
		given[stage.ID] = stage.Root.Info().Columns
	}
	return checkStages(remaining, given)
}

func checkStages(stages []*Stage, given map[int][]expr.Column) (err error) {
	for _, stage := range stages {
		Walk(stage.Root, func(node Node) {
			if err == nil {
				err = checkOperator(node, given)
			}
		})
		if err == nil && stage.Exchange != nil {
			err = among(stage.Exchange.Keys, stage.Root.Info().Columns)
		}
		if err != nil {
			return fmt.Errorf("internal error in stage %d: %w", stage.ID, err)
		}
		given[stage.ID] = stage.Root.Info().Columns
	}
	return nil
}

func checkOperator(node Node, given map[int][]expr.Column) error {
	if len(node.Info().Origin.Spans) == 0 {
		return fmt.Errorf("a %s has no origin", KindOf(node))
	}
	var input []expr.Column
	for _, child := range Children(node) {
		input = append(input, child.Info().Columns...)
	}
	if stage, reads := StageRead(node); reads {
		var found bool
		if input, found = given[stage]; !found {
			return fmt.Errorf("it reads stage %d, which does not run before it", stage)
		}
	}
	for _, filter := range runtimeFiltersOf(node) {
		if err := among([]expr.ColumnID{filter.Key}, given[filter.Stage]); err != nil {
			return fmt.Errorf("a runtime filter from stage %d: %w", filter.Stage, err)
		}
	}
	var reads []expr.ColumnID
	switch n := node.(type) {
	case *Read:
		reads = n.Sources
	case *Filter:
		reads = append(n.Predicate.Columns(), expr.IDs(n.Columns)...)
	case *Project:
		for _, e := range n.Exprs {
			reads = append(reads, e.Columns()...)
		}
	case *Unnest:
		input, reads = append(input, n.Added()...), expr.IDs(n.Columns)
		for _, arg := range n.Args() {
			reads = append(reads, arg.Columns()...)
		}
	case *Join:
		if _, stored := n.Probe.(*Read); n.Shuffled && !stored {
			return fmt.Errorf("the probe side of a shuffled join is a %s", KindOf(n.Probe))
		}
		input = append(input, expr.Column{ID: n.Mark})
		reads = append(n.Residual.Columns(), expr.IDs(n.Columns)...)
		for _, key := range n.Keys {
			reads = append(reads, key.Probe, key.Build)
		}
	case *PartialAggregate:
		reads = expr.IDs(n.Keys)
	case *Sort, *Limit, *Merge, *FinalAggregate:
		reads = expr.IDs(node.Info().Columns)
	case *Recursive:
		inRound := maps.Clone(given)
		inRound[n.Working] = n.Columns
		return checkStages(n.Round, inRound)
	}
	if err := among(reads, input); err != nil {
		return fmt.Errorf("%s: %w", KindOf(node), err)
	}
	return nil
}

func among(ids []expr.ColumnID, columns []expr.Column) error {
	for _, id := range ids {
		if expr.Position(columns, id) < 0 {
			return fmt.Errorf("no input gives column %d", id)
		}
	}
	return nil
}
