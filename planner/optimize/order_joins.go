package optimize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/planner/optimize/joinorder"
	"github.com/daftui/daftui/stages/record"
)

// orderJoins picks the cheapest order of joins. Package joinorder says why every order that it tries is right.
var orderJoins = Rule{
	Name:        "order_joins",
	Description: "Choose the order of joins, and the side that each builds, by estimated cost.",
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		ordered, _ := o.Reorder(root, o.Estimator, 0, 0)
		return ordered
	},
}

// optimizeForced keeps the rules that regroup joins unless they stand in the forced order's way, so that the order
// is all that differs from the planner's own plan.
func (o *Optimizer) optimizeForced(ctx context.Context) (root logical.Node, err error) {
	var applied []*Rule
	var plans []logical.Node
	note := func(rule *Rule, root logical.Node) { applied, plans = append(applied, rule), append(plans, root) }
	root, err = o.applyRules(ctx, true, note)
	if _, refused := errors.AsType[*joinshape.Error](err); refused {
		applied, plans = nil, nil
		root, err = o.applyRules(ctx, false, note)
	}
	for i := 0; i < len(applied) && o.options.Observe != nil; i++ {
		o.options.Observe(applied[i], plans[i])
	}
	return root, err
}

// force makes Reorder keep to Options.JoinOrder from now on. It refuses names that root does not have.
func (o *Optimizer) force(root logical.Node, mayBeGone bool) (err error) {
	names := joinorder.NewNames(o.plan.Root, root, &o.plan.IDs.Origins)
	o.forced, err = names.Force(o.options.JoinOrder, mayBeGone)
	return err
}

// checkForced refuses a plan whose joins did not take the forced order.
func (o *Optimizer) checkForced(root logical.Node) error {
	forced := o.forced
	if forced.Holds(root) {
		return nil
	}
	names := joinorder.NewNames(o.plan.Root, root, &o.plan.IDs.Origins)
	return forced.Blame(root, names, func(some joinorder.Forced) logical.Node {
		o.forced = some
		return orderJoins.apply(o, root)
	})
}

// JoinGroups gives the order of each group of three or more relations as it is in last, and other orders to try.
// first is what Optimize gave, and last is what re-plans have made of it.
func (o *Optimizer) JoinGroups(first, last logical.Node) (groups []record.JoinGroup) {
	names := joinorder.NewNames(o.plan.Root, first, &o.plan.IDs.Origins)
	identity := func(top logical.Node) string { return fmt.Sprint(logical.Relations(top)) }
	at := map[string]int{}
	note := func(top logical.Node, shape *joinshape.Shape, inputs []logical.Node) {
		if i, known := at[identity(top)]; known {
			groups[i].Order = shape.String()
		} else if len(inputs) > 2 && len(inputs) <= joinshape.MaxNames {
			at[identity(top)] = len(groups)
			groups = append(groups, record.JoinGroup{Order: shape.String(), Others: []string{shape.String()}})
		}
	}
	names.Groups(first, note)
	names.Groups(last, note)

	options := o.reorderOptions(estimate.New(first))
	options.Forced, options.Other = nil, func(order logical.Node) {
		names.Groups(order, func(top logical.Node, shape *joinshape.Shape, _ []logical.Node) {
			i, known := at[identity(order)]
			if known && identity(top) == identity(order) && !slices.Contains(groups[i].Others, shape.String()) {
				groups[i].Others = append(groups[i].Others, shape.String())
			}
		})
	}
	joinorder.Reorder(first, o.output, options)
	for i, group := range groups {
		groups[i].Others = slices.DeleteFunc(group.Others, func(order string) bool { return order == group.Order })
	}
	return groups
}
