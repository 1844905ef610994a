package local

import (
	"errors"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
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
	r := &recursion{stageRun: x, meter: m, schema: expr.Types(n.Columns), out: out}
	if n.Distinct {
		r.seen = []*aggregate.Set{aggregate.NewSet(m.account, r.schema)}
		defer r.freeSeen()
	}
	defer x.freeRound(n)
	steady := &steadySides{loop: n, kept: map[*stages.Join]*buildSide{}}
	defer steady.free()
	for pages, columns := anchor.Pages, anchor.Columns; ; columns = exchange.AllColumns(len(n.Columns)) {
		working, err := r.keepNewRows(pages, columns)
		if err != nil {
			return err
		}
		x.freeRound(n)
		outputs[n.Working] = &output{columns: n.Columns, rows: working}
		if len(working.AllPages()) == 0 {
			return nil
		}
		for _, stage := range n.Round {
			round := &stageRun{
				query: x.query, stage: stage, log: x.log, inRound: true, steady: steady, limit: x.limit - steady.tableBytes(),
			}
			result, err := round.run()
			if err != nil {
				return err
			}
			outputs[stage.ID] = result
		}
		pages = outputs[n.Round[len(n.Round)-1].ID].rows.AllPages()
	}
}

// countRound notes that an operator runs once more, if it does so as part of a round.
func (x *stageRun) countRound(m *meter) {
	if x.inRound {
		m.rounds.Add(1)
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

// recursion passes on the new rows of each round.
type recursion struct {
	*stageRun
	meter  *meter
	schema []types.Type
	out    outlet
	// seen is nil for UNION ALL. It is one set until a round is large, and from then on one for each partition.
	seen []*aggregate.Set
}

// keepNewRows emits the rows that have not been seen, and also stores them. A small round keeps its order.
func (r *recursion) keepNewRows(pages []*exchange.Page, columns []int) (*exchange.Exchange, error) {
	const leastSharedBatches = 8
	tasks := [][]*exchange.Page{pages}
	rows, _ := exchange.Size(pages)
	isLarge := len(r.workers) > 1 && rows > int64(leastSharedBatches*r.query.tuning.BatchRows)
	switch {
	case len(r.seen) > 1 || r.seen != nil && isLarge:
		parts, err := r.partition(pages, columns)
		if err != nil {
			return nil, err
		}
		defer parts.Free()
		tasks, columns = (&output{rows: parts}).partitions(), exchange.AllColumns(len(columns))
	case isLarge:
		tasks = r.pageTasks(pages)
	}
	working := r.query.store.New(r.meter.account, r.schema, exchange.Options{})
	writers := r.newWriters(working, r.allowance)
	err := r.parallel(r.meter, len(tasks), func(w *worker, i int) error {
		emit, err := r.out.get(w)
		if err != nil {
			return err
		}
		writer, _ := writers.get(w)
		keep := func(b *vector.Batch) error {
			if err := writer.Push(b); err != nil {
				return err
			}
			return emit(b)
		}
		if r.seen != nil {
			keep = r.seen[i].Filter(keep)
		}
		return r.env(r.meter).Each(tasks[i], columns, keep)
	})
	if err != nil {
		return nil, err
	}
	return working, closeWriters(writers)
}

// partition spreads rows as the sets are spread, and first spreads the set if there is only one.
func (r *recursion) partition(pages []*exchange.Page, columns []int) (*exchange.Exchange, error) {
	options := exchange.Options{Partitions: 4 * len(r.workers), Keys: exchange.AllColumns(len(columns))}
	if len(r.seen) == 1 {
		if err := r.spreadSeen(options); err != nil {
			return nil, err
		}
	}
	return r.repartition(r.meter, join.Side{Schema: r.schema, Pages: pages}, columns, options)
}

func (r *recursion) spreadSeen(options exchange.Options) error {
	env := r.env(r.meter)
	parts := env.Store.New(env.Account, r.schema, options)
	defer parts.Free()
	writer := parts.NewWriter(env.Allowance)
	if err := errors.Join(r.seen[0].Each(env.BatchRows, writer.Push), writer.Close()); err != nil {
		return err
	}
	r.freeSeen()
	r.seen = make([]*aggregate.Set, options.Partitions)
	for i := range r.seen {
		r.seen[i] = aggregate.NewSet(env.Account, r.schema)
	}
	return r.parallel(r.meter, len(r.seen), func(_ *worker, i int) error {
		return env.Each(parts.Pages(i, 1), options.Keys, r.seen[i].Filter(func(*vector.Batch) error { return nil }))
	})
}

func (r *recursion) freeSeen() {
	for _, set := range r.seen {
		set.Free()
	}
}
