// Package optimize rewrites a logical plan into a cheaper one with the same
// rows, one named rule after another. It is not offered to other programs.
package optimize

import (
	"context"
	"fmt"

	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/planner/optimize/joinorder"
)

// Rule is one rewrite of a whole plan.
type Rule struct {
	Name        string
	Description string
	// Required rules leave the plan in a form that the engine can run at all.
	Required bool
	// regroups says that the rule may settle which relations are joined first, and so stand in a forced order's way.
	regroups bool
	// apply returns the very same node if it changes nothing.
	apply func(o *Optimizer, root logical.Node) logical.Node
}

// rules is the order in which rules run. A rule that is listed twice cleans up after those between.
var rules = []*Rule{
	// Filters can only be pushed into a CTE once it stands where it is used.
	&inlineShared,
	// Later rules look for plain comparisons with constants, at the top of an AND.
	&foldConstants,
	&factorOr,
	&nullSafeKeys,
	// Subqueries become ordinary joins once the filters on them lie right above them.
	&simplifySingleJoins,
	&pushFilters,
	&dropNullChecks,
	&markToSemiJoin,
	&outerToInnerJoin,
	&pushFilters,
	&sinkSubqueries,
	&unnestKeys,
	// From here on, a field of a nested column is a column like any other.
	&readParts,
	// Implied filters are added once, when the written ones have settled.
	&filterShared,
	&splitOr,
	&inferFilters,
	&propagateEmpty,
	&dropSorts,
	&pushLimits,
	&dropDerivedKeys,
	&dropDistinct,
	&pruneColumns,
	// Projections between joins would fix their order.
	&mergeProjections,
	&computeJoinKeys,
	&mergeTotals,
	&innerToSemiJoin,
	&runningTotals,
	// Each of these three leaves a grouping that the next may move further down.
	&groupBeforeExpand,
	&expandDistinct,
	&aggregateEarly,
	&rollUp,
	&countRows,
	&limitRanks,
	&firstMatch,
	// Subplans are compared while they still have the order in which they were written.
	&shareSubplans,
	&pruneColumns,
	&orderJoins,
	// What codes save depends on the rows of the joins as they will run.
	&encodeText,
}

// Options says how to optimize, and for what engine.
type Options struct {
	// Minimal runs only the required rules.
	Minimal bool
	// Check validates the plan after each rule.
	Check bool
	// RuntimeFilters says that scans will be filtered by the keys of joins.
	RuntimeFilters bool
	// TableBytes, if positive, is the most that one hash table can take unshuffled.
	TableBytes float64
	// JoinOrder has the shapes that the joins must take, in the first plan and in every later one.
	JoinOrder []*joinshape.Shape
	// Observe, if set, sees the plan after each rule that changed it.
	Observe func(rule *Rule, root logical.Node)
}

// Optimizer optimizes one query, at first and again while it runs.
type Optimizer struct {
	// Estimator holds what is known about the query's rows. The re-planner adds what was measured.
	Estimator *estimate.Estimator
	// Effort is about how many nanoseconds the searches for join orders have taken. It is counted, not timed.
	Effort float64

	options Options
	plan    *logical.Plan
	output  logical.ColumnSet
	forced  joinorder.Forced
	// done is closed when the query is cancelled. Rules then stop early, and leave a plan that is not used.
	done <-chan struct{}
}

// New makes the optimizer of a bound plan.
func New(plan *logical.Plan, options Options) *Optimizer {
	output := logical.SetOf(plan.Output)
	return &Optimizer{Estimator: estimate.New(plan.Root), options: options, plan: plan, output: output}
}

// Optimize runs the rules. Once ctx is cancelled it returns promptly, and later re-plans change nothing.
func (o *Optimizer) Optimize(ctx context.Context) (logical.Node, error) {
	o.done = ctx.Done()
	if err := o.Check(o.plan.Root); err != nil {
		return nil, fmt.Errorf("internal error in the bound plan: %w", err)
	}
	if len(o.options.JoinOrder) > 0 {
		return o.optimizeForced(ctx)
	}
	return o.applyRules(ctx, true, o.options.Observe)
}

func (o *Optimizer) applyRules(
	ctx context.Context, regroup bool, observe func(*Rule, logical.Node),
) (logical.Node, error) {
	root := o.plan.Root
	o.forced = nil
	for _, rule := range rules {
		if o.options.Minimal && !rule.Required || rule.regroups && !regroup {
			continue
		}
		if rule == &orderJoins && len(o.options.JoinOrder) > 0 {
			if err := o.force(root, !regroup); err != nil {
				return nil, err
			}
		}
		rewritten := rule.apply(o, root)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if rewritten == root {
			continue
		}
		root = rewritten
		if err := o.Check(root); err != nil {
			return nil, fmt.Errorf("internal error after the rule %s: %w", rule.Name, err)
		}
		if observe != nil {
			observe(rule, root)
		}
	}
	o.Estimator.Adopt(root)
	return root, o.checkForced(root)
}

// DropEmpty removes the work that depends on an empty input from a remaining plan.
func (o *Optimizer) DropEmpty(root logical.Node) logical.Node {
	root = propagateEmpty.apply(o, root)
	o.Estimator.Adopt(root)
	return root
}

// Reorder orders the joins of a remaining plan by the given estimates. It
// changes only what saves the given share of the cost, and so many nanoseconds.
func (o *Optimizer) Reorder(
	root logical.Node, estimator *estimate.Estimator, share, saving float64,
) (logical.Node, []joinorder.Change) {
	if o.options.Minimal {
		return root, nil
	}
	options := o.reorderOptions(estimator)
	options.LeastShare, options.LeastSaving = share, saving
	return joinorder.Reorder(root, o.output, options)
}

func (o *Optimizer) reorderOptions(estimator *estimate.Estimator) joinorder.Options {
	return joinorder.Options{
		Estimator: estimator, Movable: o.movable, Forced: o.forced,
		RuntimeFilters: o.options.RuntimeFilters, TableBytes: o.options.TableBytes,
		Effort: &o.Effort, Cancelled: o.cancelled,
	}
}

// bottomUp makes a rule of a rewrite of single nodes.
func bottomUp(rewrite func(o *Optimizer, node logical.Node) logical.Node) func(*Optimizer, logical.Node) logical.Node {
	return func(o *Optimizer, root logical.Node) logical.Node {
		return logical.Transform(root, func(node logical.Node) logical.Node {
			if o.cancelled() {
				return node
			}
			return rewrite(o, node)
		})
	}
}

// byEstimates is bottomUp for a rewrite that asks the estimator.
func byEstimates(
	rewrite func(o *Optimizer, node logical.Node) logical.Node,
) func(*Optimizer, logical.Node) logical.Node {
	return func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		return bottomUp(rewrite)(o, root)
	}
}

func (o *Optimizer) cancelled() bool {
	select {
	case <-o.done:
		return true
	default:
		return false
	}
}
