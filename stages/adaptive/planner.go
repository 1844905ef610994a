package adaptive

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
)

// Options say how a query is planned.
type Options struct {
	split.Options
	// Adaptive is false in static mode.
	Adaptive bool
	// Sampler, if set, lets adaptive mode sample a scan before its stage starts.
	Sampler stages.Sampler
	// JoinOrder has the shapes that the joins must take.
	JoinOrder []*joinshape.Shape
	// Minimal runs only the optimizer's rules that are needed to run at all.
	Minimal bool
	// EagerRows, if a test sets it, has every surprise acted on, and a running stage changed for any gain once a join
	// has seen so many rows.
	EagerRows int64
	// CheckPlans validates the plan after each rule and each re-plan.
	CheckPlans bool
}

// Planner plans one query. Only Plans may be called while another call runs.
// A stage that the planner has shown is never changed.
type Planner struct {
	options   Options
	optimizer *optimize.Optimizer
	estimator *estimate.Estimator
	splitter  *split.Splitter
	budget    budget
	plans     func() record.Plans
	// optimized is the first plan.
	optimized logical.Node

	// layout is the plan in force, and waiting are its stages that have not been handed out.
	layout   *split.Layout
	waiting  []*split.Cut
	running  *split.Cut
	revision int
	// restart is set between Reconsider and Abandon. abandoned counts the stages that were.
	restart   *restart
	abandoned int

	// finished and finishedShared have a leaf for each stage of the layout that has run.
	finished       map[logical.Node]*logical.Finished
	finishedShared map[int]*logical.Finished
	// results has every stage that has run, by its id.
	results      map[int]result
	lastFinished *int
	// examined has the uncertain estimates that were found not to matter, or were checked.
	examined map[split.Identity]bool
	replans  []record.Replan
}

// result is a stage that has run.
type result struct {
	stage    *stages.Stage
	measured stages.Measurement
}

// New optimizes a plan and splits it into stages. It reads no data, so the same plan and options always give the
// same stages.
func New(ctx context.Context, plan *logical.Plan, options Options) (*Planner, error) {
	options.Threads = max(options.Threads, 1)
	if options.MemoryLimit <= 0 {
		options.MemoryLimit = math.MaxInt64
	}
	var steps []ruleStep
	optimizer := optimize.New(plan, optimize.Options{
		Minimal: options.Minimal, Check: options.CheckPlans, JoinOrder: options.JoinOrder,
		RuntimeFilters: options.RuntimeFilters, TableBytes: options.TableBudget(),
		Observe: func(rule *optimize.Rule, root logical.Node) { steps = append(steps, ruleStep{rule, root}) },
	})
	root, err := optimizer.Optimize(ctx)
	if err != nil {
		return nil, err
	}
	origins := plan.IDs.Origins // A copy, because re-plans add to the table while another goroutine describes plans.
	p := &Planner{
		options: options, optimizer: optimizer, estimator: optimizer.Estimator, optimized: root,
		splitter: split.New(plan, optimizer.Estimator, options.Options),
		plans:    sync.OnceValue(func() record.Plans { return describePlans(plan.Root, steps, &origins) }),
		results:  map[int]result{}, examined: map[split.Identity]bool{},
	}
	if err := p.adopt(ctx, root, false); err != nil {
		return nil, err
	}
	if options.Adaptive {
		p.budget.open(p.estimator.Work(root).Fixed)
	}
	return p, nil
}

// Next gives the next stage to run, or nil after the result's stage. The previous stage must have been reported.
// In adaptive mode Next may sample and re-plan. After an error the planner cannot go on.
func (p *Planner) Next(ctx context.Context) (*stages.Stage, error) {
	if len(p.waiting) == 0 {
		return nil, nil
	}
	if p.running != nil {
		return nil, fmt.Errorf("internal error: stage %d has not been reported", p.running.Stage.ID)
	}
	if p.options.Adaptive {
		if err := p.checkUncertainInputs(ctx); err != nil {
			return nil, err
		}
	}
	p.running, p.waiting = p.waiting[0], p.waiting[1:]
	if p.options.Adaptive {
		return p.fitTasks(p.running.Stage), nil
	}
	return p.running.Stage, nil
}

// Report takes what the stage from Next measured. In adaptive mode it may re-plan.
func (p *Planner) Report(ctx context.Context, stage int, m stages.Measurement) error {
	c := p.running
	if c == nil || c.Stage.ID != stage {
		return fmt.Errorf("internal error: stage %d is not running", stage)
	}
	p.running = nil
	if !p.options.Adaptive || c.Role == split.RoleResult {
		return nil
	}
	p.lastFinished = &stage
	p.budget.earn(m.Rows)
	return p.afterStage(ctx, c, p.observeStage(c, m))
}

// Remaining lists the stages not yet handed out, in the order planned for them.
// A stage keeps its id for as long as its operators and inputs stay the same.
func (p *Planner) Remaining() []*stages.Stage {
	remaining := make([]*stages.Stage, len(p.waiting))
	for i, c := range p.waiting {
		remaining[i] = c.Stage
	}
	return remaining
}

// Revision counts the splits. While it stays the same, Next takes the stages of Remaining in order.
func (p *Planner) Revision() int { return p.revision }

// Replans lists the decisions that have changed the plan so far. The caller must not change them.
func (p *Planner) Replans() []record.Replan { return slices.Clip(p.replans) }

// Plans describes the logical plan as bound, as optimized, and after each rule that changed it.
// The caller must not change the result.
func (p *Planner) Plans() record.Plans { return p.plans() }

// JoinGroups gives the order of the joins in the plan in force, and others that are worth a trial.
func (p *Planner) JoinGroups() []record.JoinGroup {
	return p.optimizer.JoinGroups(p.optimized, p.layout.Root)
}

// adopt splits root into stages and makes it the plan in force.
func (p *Planner) adopt(ctx context.Context, root logical.Node, keepOrder bool) error {
	if err := p.optimizer.Check(root); err != nil {
		return fmt.Errorf("internal error after a re-plan: %w", err)
	}
	p.estimator.Adopt(root)
	layout, err := p.splitter.Split(ctx, root, p.waiting, keepOrder)
	if err != nil {
		return err
	}
	p.layout, p.waiting = layout, layout.Order
	p.finished, p.finishedShared = map[logical.Node]*logical.Finished{}, map[int]*logical.Finished{}
	p.budget.passCost = passCost(layout)
	p.revision++
	if !p.options.CheckPlans {
		return nil
	}
	var finished []*stages.Stage
	for _, done := range p.results {
		finished = append(finished, done.stage)
	}
	return stages.Check(finished, p.Remaining())
}

// remainingPlan is the plan in force with a leaf for each finished stage. With dropEmpty, a stage that left no
// rows becomes Values without rows.
func (p *Planner) remainingPlan(dropEmpty bool) logical.Node {
	var substitute func(node logical.Node) logical.Node
	substitute = func(node logical.Node) logical.Node {
		if with, shares := node.(*logical.With); shares && p.finished[node] == nil && p.finishedShared[with.ID] != nil {
			return substitute(with.Body)
		}
		switch leaf := p.finishedLeaf(node); {
		case leaf == nil:
			return logical.MapChildren(node, substitute)
		case dropEmpty && p.results[leaf.Stage].isEmpty():
			return logical.NoRows(leaf)
		default:
			return leaf
		}
	}
	return substitute(p.layout.Root)
}

// finishedLeaf gives the leaf that stands for a node of the plan in force, or nil if its stage has not run.
func (p *Planner) finishedLeaf(node logical.Node) *logical.Finished {
	ref, reads := node.(*logical.SharedRef)
	if leaf := p.finished[node]; leaf != nil || !reads || p.finishedShared[ref.ID] == nil {
		return leaf
	}
	whole := p.finishedShared[ref.ID]
	leaf := &logical.Finished{Stage: whole.Stage, Output: ref.Output, Sources: ref.Sources, Plain: true, Replaces: ref}
	p.estimator.Assume(leaf, p.estimator.Of(whole).Renamed(ref.Sources, ref.Output))
	p.finished[node] = leaf
	return leaf
}

// isEmpty is false for an aggregate without keys, which gives one row even from no input.
func (r result) isEmpty() bool {
	partial, aggregates := r.stage.Root.(*stages.PartialAggregate)
	return r.measured.Rows == 0 && (!aggregates || len(partial.Keys) > 0)
}

func (p *Planner) joinsRemain() bool { return slices.ContainsFunc(p.waiting, hasJoin) }

func hasJoin(c *split.Cut) bool {
	return slices.ContainsFunc(c.Members, func(member logical.Node) bool {
		_, joins := member.(*logical.Join)
		return joins
	})
}
