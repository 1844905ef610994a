package stages

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize"
	"github.com/daftui/daftui/stages/record"
)

// Planner hands out a query's stages one at a time. In adaptive mode it plans
// what remains again when a measurement contradicts an estimate. It is for one
// goroutine, but for Plans. A stage that it has shown is never changed.
type Planner struct {
	options   Options
	plan      *logical.Plan
	optimizer *optimize.Optimizer
	plans     func() record.Plans
	ids       numbering

	// layout is the plan in force; the first handedOut of its order have been given to the engine.
	layout    *layout
	handedOut int
	running   *cut

	// finished, finishedShared and measureFirst are by nodes of the layout's plan.
	finished       map[logical.Node]*logical.Finished
	finishedShared map[int]*logical.Finished
	results        map[int]result
	measureFirst   map[identity]bool
	examined       map[identity]bool
	lastFinished   *int
	replans        []record.Replan
	// supposing and reordering are the optimizer's effort that has gone into doubts, and into re-plans.
	supposing, reordering float64
}

// result is a stage that has run.
type result struct {
	stage    *Stage
	name     string
	measured Measurement
}

// New optimizes a plan and splits it into stages. It looks at no data, so the
// same plan and options always give the same stages.
func New(plan *logical.Plan, options Options) (*Planner, error) {
	options.Threads = max(options.Threads, 1)
	if options.MemoryLimit <= 0 {
		options.MemoryLimit = math.MaxInt64
	}
	p := &Planner{
		options: options, plan: plan,
		results: map[int]result{}, measureFirst: map[identity]bool{}, examined: map[identity]bool{},
	}
	var steps []ruleStep
	p.optimizer = optimize.New(plan, optimize.Options{
		Minimal: options.Minimal, Check: options.CheckPlans,
		JoinFilters: options.RuntimeFilters, TableBytes: options.tableBytes(),
		Observe: func(rule *optimize.Rule, root logical.Node) { steps = append(steps, ruleStep{rule, root}) },
	})
	root, err := p.optimizer.Optimize(context.Background())
	if err != nil {
		return nil, err
	}
	p.plans = sync.OnceValue(func() record.Plans { return describePlans(plan, steps) })
	return p, p.adopt(root, nil)
}

// Next gives the next stage to run, and nil after the result's. The stage
// before must have been reported. In adaptive mode Next may sample and re-plan.
func (p *Planner) Next() (*Stage, error) {
	if p.handedOut == len(p.layout.order) {
		return nil, nil
	}
	if p.running != nil {
		return nil, fmt.Errorf("internal error: stage %d has not been reported", p.running.stage.ID)
	}
	if p.options.Adaptive {
		if err := p.look(); err != nil {
			return nil, err
		}
		p.fitTasks(p.layout.order[p.handedOut])
	}
	p.running = p.layout.order[p.handedOut]
	p.handedOut++
	return p.running.stage, nil
}

// Report takes what the stage from Next measured. In adaptive mode it may re-plan.
func (p *Planner) Report(stage int, m Measurement) error {
	c := p.running
	if c == nil || c.stage.ID != stage {
		return fmt.Errorf("internal error: stage %d is not running", stage)
	}
	p.running = nil
	if !p.options.Adaptive || c.role == roleResult {
		return nil
	}
	p.lastFinished = &stage
	return p.react(c, m)
}

// Remaining lists the stages not yet handed out, in the order planned for them.
// A stage keeps its id for as long as its operators and inputs stay the same.
func (p *Planner) Remaining() []*Stage {
	cuts := p.layout.order[p.handedOut:]
	stages := make([]*Stage, len(cuts))
	for i, c := range cuts {
		stages[i] = c.stage
	}
	return stages
}

// Replans lists the decisions that have changed the plan so far.
func (p *Planner) Replans() []record.Replan { return slices.Clone(p.replans) }

// Plans describes the logical plan as bound, as optimized, and after each rule
// that changed it. Any goroutine may call it; none may change what it gives.
func (p *Planner) Plans() record.Plans { return p.plans() }

// adopt makes root the plan in force. ranks, if set, is an order of stages to keep if it is no worse.
func (p *Planner) adopt(root logical.Node, ranks map[identity]int) error {
	if err := p.optimizer.Check(root); err != nil {
		return fmt.Errorf("internal error after a re-plan: %w", err)
	}
	p.optimizer.Estimator.Adopt(root)
	l := p.layOut(root, nil, ranks)
	if shuffled := l.tooLargeToBroadcast(); len(shuffled) > 0 {
		l = p.layOut(root, shuffled, ranks)
	}
	var unchanged []*Stage
	if p.layout != nil {
		unchanged = p.Remaining()
	}
	p.ids.offer(unchanged)
	for _, c := range l.order {
		c.stage = l.emit(c)
		p.ids.assign(c.stage)
	}
	p.layout, p.handedOut = l, 0
	p.finished, p.finishedShared = map[logical.Node]*logical.Finished{}, map[int]*logical.Finished{}
	if p.options.CheckPlans {
		return p.check()
	}
	return nil
}

// tableBytes is the most that the hash tables of one stage may take together, or zero if that is not checked.
func (o Options) tableBytes() float64 {
	if o.Join == "broadcast" || o.Join == "shuffle" {
		return 0
	}
	return float64(o.MemoryLimit) / 3
}
