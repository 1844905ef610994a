package optimize

import (
	"fmt"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// Check validates a plan if the options ask for that: every column that is read
// is supplied from below, and no node gives one twice.
func (o *Optimizer) Check(root logical.Node) error {
	if !o.options.Check {
		return nil
	}
	if err := supplied(root.Columns(), expr.IDs(o.plan.Output)); err != nil {
		return fmt.Errorf("the result: %w", err)
	}
	return checkNode(root, map[int][]expr.Column{})
}

func checkNode(node logical.Node, shared map[int][]expr.Column) error {
	switch n := node.(type) {
	case *logical.With:
		shared[n.ID] = n.Definition.Columns()
		defer delete(shared, n.ID)
	case *logical.Recursive:
		shared[n.ID] = n.Output
		defer delete(shared, n.ID)
	}
	var input []expr.Column
	for _, child := range node.Children() {
		if err := checkNode(child, shared); err != nil {
			return err
		}
		input = append(input, child.Columns()...)
	}
	var reads []expr.ColumnID
	for _, e := range logical.OwnExprs(node) {
		reads = append(reads, e.Columns()...)
	}
	switch n := node.(type) {
	case *logical.Scan:
		input = n.Read
	case *logical.SharedRef:
		definition, found := shared[n.ID]
		if !found {
			return fmt.Errorf("%s is read outside its WITH", n.Name)
		}
		input, reads = definition, n.Sources
	case *logical.Join:
		if err := noRepeats(input); err != nil {
			return fmt.Errorf("the sides of a join: %w", err)
		}
	case *logical.Aggregate, *logical.Window, *logical.Sort, *logical.Union, *logical.Recursive:
		needed := logical.NeededBelow(node, nil)
		for id := range expr.ColumnID(64 * len(needed)) {
			if needed.Has(id) {
				reads = append(reads, id)
			}
		}
	}
	if err := supplied(input, reads); err != nil {
		return fmt.Errorf("%T: %w", node, err)
	}
	if err := noRepeats(node.Columns()); err != nil {
		return fmt.Errorf("%T: %w", node, err)
	}
	return nil
}

func supplied(input []expr.Column, reads []expr.ColumnID) error {
	have := logical.SetOf(input)
	for _, id := range reads {
		if !have.Has(id) {
			return fmt.Errorf("no input gives column %d", id)
		}
	}
	return nil
}

func noRepeats(columns []expr.Column) error {
	seen := make(map[expr.ColumnID]bool, len(columns))
	for _, column := range columns {
		if seen[column.ID] {
			return fmt.Errorf("column %d (%s) appears twice", column.ID, column.Name)
		}
		seen[column.ID] = true
	}
	return nil
}
