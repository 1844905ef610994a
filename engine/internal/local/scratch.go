package local

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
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
		vectors = max(vectors, scratchOf(stage).vectors)
	}
	for rows > leastRows && int64(rows*vectors*vectorValueBytes) > min(max(memoryLimit/8, leastBytes), mostBytes) {
		rows /= 2
	}
	return rows
}

// shareScratch divides the room for text among the stage's evaluators, and gives about what one worker's vectors take.
// The rounds of a recursion count in the stage around them.
func (x *stageRun) shareScratch(workers int) (vectorBytes int64) {
	if x.inRound {
		return 0
	}
	s := scratchOf(x.stage)
	x.query.budget.ShareScratch(workers * max(s.textMakers, 1))
	return int64(x.query.tuning.BatchRows * s.vectors * vectorValueBytes)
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

// scratch counts what one worker keeps in a stage: vectors, and evaluators or windows that may make text.
type scratch struct {
	vectors, textMakers int
	// makesText has every computed expression that has been counted.
	makesText map[*expr.Expr]bool
}

func scratchOf(stage *stages.Stage) *scratch {
	s := &scratch{makesText: map[*expr.Expr]bool{}}
	walkStage(stage, s.addNode)
	s.vectors += len(s.makesText)
	return s
}

func (s *scratch) addNode(node stages.Node) {
	s.vectors += len(node.Info().Columns)
	var arguments []*expr.Expr
	switch n := node.(type) {
	case *stages.Scan:
		for _, filter := range n.Request.Filters {
			s.addEvaluator(filter)
		}
	case *stages.Filter:
		s.addEvaluator(n.Predicate)
	case *stages.Project:
		s.addEvaluator(n.Exprs...)
	case *stages.Expand:
		for _, row := range n.Rows {
			s.addEvaluator(row...)
			s.vectors += len(row)
		}
	case *stages.Unnest:
		const listsOfRows = 3
		s.addEvaluator(n.Args()...)
		s.vectors += listsOfRows + len(n.Added())
	case *stages.Join:
		const listsOfRows = 4
		s.addEvaluator(n.Residual)
		s.vectors += listsOfRows
	case *stages.PartialAggregate:
		for _, call := range n.Calls {
			arguments = append(append(arguments, call.Args...), call.Filter)
		}
		s.vectors += len(n.Keys) + len(n.Calls)
	case *stages.Window:
		for _, call := range n.Calls {
			arguments = append(append(arguments, call.Args...), call.Filter)
			s.vectors += 2 * len(call.Args) // They are sorted, and read by cursors.
		}
		s.textMakers++
	}
	s.addEvaluator(arguments...)
}

func (s *scratch) addEvaluator(exprs ...*expr.Expr) {
	s.textMakers += types.BoolToInt(s.addExprs(exprs))
}

func (s *scratch) addExprs(exprs []*expr.Expr) (makesText bool) {
	for _, e := range exprs {
		if e == nil || len(e.Args) == 0 {
			continue
		}
		if _, counted := s.makesText[e]; !counted {
			s.makesText[e] = s.addExprs(e.Args) || e.Type.Layout() == types.LayoutString
		}
		makesText = makesText || s.makesText[e]
	}
	return makesText
}
