// Package adaptive hands out a query's stages one at a time, and plans the rest again when the data contradicts
// an estimate. It is not offered to other programs.
//
// # Why re-planning is safe
//
// A stage stores its rows in an exchange, as rows and not as a hash table. A finished stage is therefore just a
// table whose size is known. The remaining plan is the plan in force with a logical.Finished leaf in place of each
// such stage. The optimizer that made the first plan can rewrite it like any other, and no finished work is lost.
// A running stage can be changed in two ways, and probes.go and abandon.go each open with why that keeps the rows.
//
// # When and why a plan changes
//
// There are four moments. Static mode skips them all, and differs in nothing else.
//
// After a stage (Report; observe.go, replan.go), what it measured replaces the estimate. The kind of each decision
// is in brackets.
//   - If it left no rows, the joins and scans that need them are dropped (empty_input).
//   - If it was a surprise, the remaining joins are ordered again (join_order, build_side) and the plan is split
//     again (join_strategy, stage_order). A surprise is 1.5 times more or fewer rows than expected, 4 times more or
//     fewer distinct join keys, or a hot key. The same happens after a stage that ran first in order to be measured,
//     and after a build side that is near the memory allowed for hash tables.
//
// Before a costly stage (Next; uncertain.go, sample.go), the planner takes each estimate that rests on a guess at
// its lowest and at its highest, and asks whether another plan would then be much cheaper. If so:
//   - A scan of a large table is sampled. If the sample is a surprise, the plan changes as above.
//   - Any other input runs first, as a stage of its own, if that is cheap enough (stage_order).
//
// Before the first stage (empty.go), a scan that waits behind much work, and may be empty, is sampled too. If the
// sample keeps nothing, the scan runs first (stage_order).
//
// As a stage starts (Next; tasks.go), the sizes of the partitions that it reads are known. Many tiny ones are merged
// into fewer tasks (coalesce).
//
// While a stage runs (Watch), the engine counts what each of its joins takes and gives.
//   - Joins that follow each other are probed in the order of what they drop (OrderProbes; probe_order).
//   - If one gives far more rows than expected, and a new plan costs less than the rest of the old, the stage is
//     stopped and its rows are dropped (Reconsider and Abandon; abandoned_stage).
//
// # When it does not
//
// A new join order must save a fifth of the cost (split.LeastShare), because estimates are too rough to tell closer
// plans apart. Scans that every order needs count for only a quarter in that cost. And planning must stay cheap
// beside the query, so budget.go bounds how often it is done.
//
// Each decision is recorded as typed facts by explain.go. Package record turns them into a sentence.
package adaptive
