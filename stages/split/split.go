// Package split cuts a logical plan into stages. It is not offered to other programs.
//
// A plan is cut only where the next operator needs its whole input anyway: at a join's build side, an aggregate's
// partial states, sorted runs, a window's partitions and a shared subplan. Everything else is fused, so no row is
// stored that a pipelined engine would not store too.
//
// One split takes four steps:
//
//	layout.go    finds the cuts, and chooses between broadcast and shuffle
//	filters.go   finds the runtime filters that would be correct
//	schedule.go  orders the stages, and so decides which of those filters exist in time
//	emit.go      makes the physical operators; exchange.go sizes the exchanges
//
// The package reads no data and never changes a join order. Package adaptive decides when to split again.
package split

import (
	"context"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
)

// Options are the settings that shape a physical plan.
type Options struct {
	// Join is "auto", "shuffle" or "broadcast".
	Join string
	// Partitions is zero when the planner chooses.
	Partitions int
	// Threads and MemoryLimit are positive.
	Threads        int
	MemoryLimit    int64
	RuntimeFilters bool
}

// TableBudget is the most bytes that the hash tables of one stage may take together.
// It is zero if the user chose the join strategy.
func (o Options) TableBudget() float64 {
	if o.Join == "broadcast" || o.Join == "shuffle" {
		return 0
	}
	return float64(o.MemoryLimit) / 3
}

// Splitter splits one query, at first and after each re-plan. It holds what must outlast a split.
type Splitter struct {
	options Options
	plan    *logical.Plan
	// estimator does not count what runtime filters drop, unlike that of a Layout.
	estimator  *estimate.Estimator
	ids        numbering
	identities map[logical.Node]Identity
	finished   map[int]*stages.Stage
	first      map[Identity]bool
	makers     map[expr.ColumnID]logical.Node
	passers    map[expr.ColumnID]string
	// joins has the operator of each join in the latest split.
	joins map[*logical.Join]*stages.Join
}

// New makes the splitter of a query. Each split uses what the estimator knows at that time.
func New(plan *logical.Plan, estimator *estimate.Estimator, options Options) *Splitter {
	return &Splitter{
		options: options, plan: plan, estimator: estimator,
		identities: map[logical.Node]Identity{}, finished: map[int]*stages.Stage{}, first: map[Identity]bool{},
		makers: map[expr.ColumnID]logical.Node{}, passers: map[expr.ColumnID]string{},
	}
}

// Operator gives that of a join in the latest split.
func (s *Splitter) Operator(n *logical.Join) *stages.Join { return s.joins[n] }

// Finish notes that a stage has run, so that a logical.Finished may stand for it in later plans.
func (s *Splitter) Finish(stage *stages.Stage) { s.finished[stage.ID] = stage }

// RunFirst makes later splits run a scan, filter or projection before all else, as a stage of its own if need be.
func (s *Splitter) RunFirst(node logical.Node) { s.first[s.Identify(node)] = true }

// RunsFirst reports whether RunFirst was called for the same subplan, in this or an earlier plan.
func (s *Splitter) RunsFirst(node logical.Node) bool {
	switch node.(type) {
	case *logical.Scan, *logical.Filter, *logical.Project:
		return len(s.first) > 0 && s.first[s.Identify(node)]
	}
	return false
}

// Split cuts root into stages. waiting are the stages of the previous split that have not run, if there was one:
// those that come out the same keep their ids. With keepOrder they also keep their order, unless another is
// clearly better.
func (s *Splitter) Split(ctx context.Context, root logical.Node, waiting []*Cut, keepOrder bool) (*Layout, error) {
	if len(s.makers) == 0 {
		s.noteMakers(root)
	}
	var ranks map[Identity]int
	if keepOrder {
		ranks = make(map[Identity]int, len(waiting))
		for i, c := range waiting {
			ranks[c.Identity] = i
		}
	}
	l, err := s.layOut(ctx, root, nil, ranks)
	if err != nil {
		return nil, err
	}
	// The size of a hash table depends on the runtime filters, so it is known only after a first layout.
	if shuffled := l.tooLargeToBroadcast(); len(shuffled) > 0 {
		if l, err = s.layOut(ctx, root, shuffled, ranks); err != nil {
			return nil, err
		}
	}
	s.ids.reuse(waiting)
	s.joins = map[*logical.Join]*stages.Join{}
	for _, c := range l.Order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l.emit(c)
	}
	return l, nil
}
