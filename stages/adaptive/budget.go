package adaptive

// The budget: how much re-planning may a query do?
//
// A re-plan makes a pass over the whole remaining plan. One after each of n stages would cost n² or more, and on
// small data far more than the query. So passes are paid from a budget: a fixed allowance, which ordinary queries
// never use up, plus a tenth of the work that the query is known to have. Only table sizes and measured rows count
// as known. An estimate does not, because a wild one would buy unlimited planning.
//
// Small surprises and what-if searches may use half of the budget, so that a large surprise late in the query is
// still acted on. Without budget the plan in force simply goes on, as it does in static mode.
//
// All costs are in nanoseconds, and are counted and not timed, so the same figures always give the same decisions.

import (
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages/split"
)

const (
	// rowCost is about what it takes to store a row and to join it.
	rowCost = 30
	// leastStake is the work of each core that must depend on an estimate before it is worth checking.
	// It is several times what a sample costs.
	leastStake = 8e6

	// A pass costs so much for each node of the plan, and for each column that a node gives.
	nodeCost, columnCost = 5e3, 250
	// The fixed allowance is freeBudget, or for a very large plan freePasses.
	freeBudget, freePasses = 50e6, 4
	workShare              = 0.1
)

type budget struct {
	// passCost is for one pass over the plan in force.
	passCost       float64
	allowed, spent float64
	// whatIfs and reorders are what searches for a join order have cost, before stages and after surprises.
	whatIfs, reorders float64
}

func passCost(layout *split.Layout) (cost float64) {
	for _, c := range layout.Order {
		for _, member := range c.Members {
			cost += nodeCost + columnCost*float64(len(layout.Estimator.Of(member).Columns))
		}
	}
	return cost
}

// open sets the budget of a query whose scans cost scanWork in any plan.
func (b *budget) open(scanWork float64) {
	b.allowed = max(freeBudget, freePasses*b.passCost) + workShare*scanWork
}

// earn counts the rows that a stage has written.
func (b *budget) earn(rows int64) { b.allowed += workShare * rowCost * float64(rows) }

// spend pays for one pass, or reports that the budget does not allow it.
func (b *budget) spend(important bool) bool {
	if !b.allows(important) {
		return false
	}
	b.spent += b.passCost
	return true
}

func (b *budget) allows(important bool) bool {
	if important {
		return b.spent+b.passCost <= b.allowed
	}
	return b.spent+b.passCost <= b.allowed/2
}

// leastSaving is leastStake for all cores together.
func (p *Planner) leastSaving() float64 { return leastStake * float64(p.options.Threads) }

// canSearch reports whether the searches for a join order so far were cheap beside the work that remains.
// A search has this limit of its own because its cost grows much faster than the plan.
func (p *Planner) canSearch(spent float64, root logical.Node) bool {
	const share, free = 0.02, 2e6
	return spent < free || spent < share*p.estimator.Work(root).Total()
}
