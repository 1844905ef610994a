package local

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/stages"
)

// Each operator of each worker keeps a vector for every column that it gives and every expression that it computes.
// These vectors lie on the Go heap, where the budget does not see them. They are small in most plans, but a plan may
// have thousands of columns or expressions. Such a plan gets shorter batches, and its stages reserve what their
// workers' vectors take beyond freeVectorBytes.

const (
	// vectorValueBytes lies between the size of a number and that of a view of text.
	vectorValueBytes = 12
	// freeVectorBytes come out of what the process may take beyond the limit.
	freeVectorBytes = 24 << 20
)

// shortenBatches halves the rows of a batch until one worker's vectors are small in every stage of a plan.
func shortenBatches(rows int, plan []*stages.Stage, memoryLimit int64) int {
	const leastRows, leastBytes, mostBytes = 64, 4 << 20, 16 << 20
	vectors := 0
	for _, stage := range plan {
		vectors = max(vectors, countVectors(stage))
	}
	for rows > leastRows && int64(rows*vectors*vectorValueBytes) > min(max(memoryLimit/8, leastBytes), mostBytes) {
		rows /= 2
	}
	return rows
}

// vectorBytes is about what one worker's vectors take. Those of a recursion's rounds count in the stage around them.
func (x *stageRun) vectorBytes() int64 {
	if x.inRound {
		return 0
	}
	return int64(x.query.tuning.BatchRows * countVectors(x.stage) * vectorValueBytes)
}

func (x *stageRun) reserveVectors(bytes int64) error {
	if bytes <= 0 {
		return nil
	}
	err := x.log.root.account.Reserve(bytes)
	if err == nil {
		x.reserved = bytes
	}
	return err
}

func (x *stageRun) releaseVectors() { x.log.root.account.Release(x.reserved) }

// countVectors counts the vectors that one worker keeps in a stage.
func countVectors(stage *stages.Stage) int {
	vectors, seen := 0, map[*expr.Expr]bool{}
	var count func(...*expr.Expr)
	count = func(exprs ...*expr.Expr) {
		for _, e := range exprs {
			if e != nil && len(e.Args) > 0 && !seen[e] {
				seen[e] = true
				count(e.Args...)
			}
		}
	}
	walkStage(stage, func(node stages.Node) {
		vectors += len(node.Info().Columns)
		switch n := node.(type) {
		case *stages.Scan:
			count(n.Request.Filters...)
		case *stages.Filter:
			count(n.Predicate)
		case *stages.Project:
			count(n.Exprs...)
		case *stages.Expand:
			for _, row := range n.Rows {
				count(row...)
				vectors += len(row)
			}
		case *stages.Join:
			const listsOfRows = 4
			count(n.Residual)
			vectors += listsOfRows
		case *stages.PartialAggregate:
			for _, call := range n.Calls {
				count(call.Args...)
				count(call.Filter)
			}
			vectors += len(n.Keys) + len(n.Calls)
		case *stages.Window:
			for _, call := range n.Calls {
				count(call.Args...)
				count(call.Filter)
				vectors += 2 * len(call.Args) // They are sorted, and read by cursors.
			}
		}
	})
	return vectors + len(seen)
}
