package optimize

import (
	"errors"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
)

// Check validates a plan if the options ask for that. Every column that is read must be supplied
// from below, and no node may give one twice. Every node and condition must have an origin, and no
// two leaves the same.
func (o *Optimizer) Check(root logical.Node) error {
	if !o.options.Check {
		return nil
	}
	if err := supplied(root.Columns(), expr.IDs(o.plan.Output)); err != nil {
		return fmt.Errorf("the result: %w", err)
	}
	return errors.Join(checkNode(root, map[int][]expr.Column{}), checkOrigins(root, &o.plan.IDs.Origins))
}

func checkOrigins(root logical.Node, origins *origin.Table) (err error) {
	logical.Visit(root, func(node logical.Node) {
		if !origins.Has(logical.OriginOf(node)) {
			err = fmt.Errorf("%T has no origin", node)
		}
		for _, term := range logical.Conditions(node) {
			if !origins.Has(term.Origin) {
				err = fmt.Errorf("the condition %s has no origin", term)
			}
		}
	})
	if relations := logical.Relations(root); err == nil && len(slices.Compact(relations)) < len(relations) {
		return errors.New("two leaves have the same origin")
	}
	return err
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
