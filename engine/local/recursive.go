package local

import (
	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/engine/operator/aggregate"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/stages"
)

// produceRounds emits each round's rows before it computes the next, so that a
// limit can end a recursion that would not end by itself.
func (x *stageRun) produceRounds(n *stages.Recursive, out outlet) error {
	m, outputs := x.meter(n), x.query.outputs
	anchor, _, err := x.side(n.Anchor)
	if err != nil {
		return err
	}
	x.countRows(n.Anchor, anchor)
	var seen *aggregate.Set
	if n.Distinct {
		seen = aggregate.NewSet(m.account, expr.Types(n.Columns))
		defer seen.Free()
	}
	defer x.freeRound(n)
	for pages, columns := anchor.Pages, anchor.Columns; ; columns = exchange.AllColumns(len(n.Columns)) {
		working := x.query.store.New(m.account, expr.Types(n.Columns), exchange.Options{})
		err := x.parallel(m, 1, func(w *worker, _ int) error {
			emit, err := out.get(w)
			if err != nil {
				return err
			}
			return keepNewRows(x.env(m), pages, columns, seen, working, emit)
		})
		x.freeRound(n)
		outputs[n.Working] = &output{columns: n.Columns, rows: working}
		if err != nil || len(working.AllPages()) == 0 {
			return err
		}
		for _, stage := range n.Round {
			round := &stageRun{query: x.query, stage: stage, log: x.log, inRound: true, limit: x.limit}
			result, err := round.run()
			if err != nil {
				return err
			}
			outputs[stage.ID] = result
		}
		pages = outputs[n.Round[len(n.Round)-1].ID].rows.AllPages()
	}
}

func (x *stageRun) freeRound(n *stages.Recursive) {
	ids := []int{n.Working}
	for _, stage := range n.Round {
		ids = append(ids, stage.ID)
	}
	for _, id := range ids {
		if out := x.query.outputs[id]; out != nil {
			out.free()
			delete(x.query.outputs, id)
		}
	}
}

// keepNewRows emits the rows that seen, if it is set, does not hold yet, and also writes them to working.
func keepNewRows(env operator.Env, pages []*exchange.Page, columns []int, seen *aggregate.Set, working *exchange.Exchange, emit operator.Emit) error {
	writer, fresh := working.NewWriter(env.Allowance), vector.NewBatch(len(columns))
	err := env.Each(pages, columns, func(b *vector.Batch) error {
		if seen != nil {
			rows, err := seen.Add(b)
			if err != nil || len(rows) == 0 {
				return err
			}
			fresh.Gather(b, rows)
			b = fresh
		}
		if err := writer.Push(b); err != nil {
			return err
		}
		return emit(b)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
