// Package adaptive hands out a query's stages one at a time, and plans the rest again when the data contradicts
// an estimate. It is not offered to other programs.
//
// # Why re-planning is safe
//
// A stage stores its rows in an exchange, as rows and not as a hash table. A finished stage is therefore just a
// table whose size is known. The remaining plan is the plan in force with a logical.Finished leaf in place of each
// such stage. The optimizer that made the first plan can rewrite it like any other, and no finished work is lost.
// A running stage is never changed.
//
// # When and why a plan changes
//
// There are three moments. Static mode skips all three, and differs in nothing else.
//
// After a stage (Report; observe.go, replan.go), what it measured replaces the estimate. Then:
//
//	if the stage                                   the planner                          recorded as
//	left no rows                                   drops the work that needs them       empty_input
//	gave 1.5 times more or fewer rows than
//	expected, 4 times more or fewer distinct
//	keys, or one very frequent key;                orders the remaining joins again,    join_order, build_side
//	or was run first in order to be measured;      and splits the plan again            join_strategy, stage_order
//	or built a table near the memory budget
//
// Before a costly stage (Next; uncertain.go, sample.go), the planner takes each estimate that rests on a guess at
// its lowest and at its highest, and asks whether another plan would then be much cheaper. If so:
//
//	if the uncertain input is                      the planner                          recorded as
//	a scan of a large table                        samples it, and goes on as above     the same kinds
//	anything else that is cheap to store           runs it first, as its own stage      stage_order
//
// As a stage starts (Next; tasks.go), the sizes of the partitions that it reads are known:
//
//	if                                             the planner                          recorded as
//	many partitions are tiny                       merges them into fewer tasks         coalesce
//	one holds far more rows than the rest          shares it among the workers          skew_split
//
// # When it does not
//
// A new join order must save a fifth of the cost (split.LeastShare), because estimates are too rough to tell closer
// plans apart. And planning must stay cheap beside the query, so budget.go bounds how often it is done.
//
// Each decision is recorded as typed facts by explain.go. Package record turns them into a sentence.
package adaptive
