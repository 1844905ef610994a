package local

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/window"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/stages"
)

// produceWindow gives each of the exchange's partitions to one worker. A partition so large that it would delay the
// stage is shared among all workers instead.
func (x *stageRun) produceWindow(n *stages.Window, out outlet) error {
	m := x.meter(n)
	spec, err := window.NewSpec(n.Input.Columns, n.PartitionBy, n.OrderBy, n.Calls)
	if err != nil {
		return err
	}
	large, small, err := x.windowInputs(n)
	if err != nil {
		return err
	}
	env := x.env(m)
	// alone has the work that takes one worker each.
	var alone []func(operator.Emit) error
	x.phases += len(large) - types.BoolToInt(len(small) == 0)
	for _, input := range large {
		m.note("shared a large partition among the workers")
		rows, err := window.Prepare(env, spec, input, x.helpers(m))
		if err != nil {
			return err
		}
		defer rows.Free()
		if rows.Tasks() == 1 {
			alone = append(alone, func(emit operator.Emit) error { return rows.Emit(env, 0, emit) })
			continue
		}
		err = x.source(m, out, nil, rows.Tasks(), func(_ *worker, i int, emit operator.Emit) error {
			return rows.Emit(env, i, emit)
		})
		if rows.Free(); err != nil {
			return err
		}
	}
	for _, input := range small {
		alone = append(alone, func(emit operator.Emit) error { return window.Run(env, spec, input, emit) })
	}
	return x.source(m, out, nil, len(alone), func(_ *worker, i int, emit operator.Emit) error { return alone[i](emit) })
}

func (x *stageRun) windowInputs(n *stages.Window) (large, small []*window.Input, err error) {
	const leastSharedBatches = 8
	side, rows, err := x.side(n.Input)
	if err != nil {
		return nil, nil, err
	}
	keys, err := operator.Positions(n.Input.Columns, expr.IDs(n.PartitionBy))
	if err != nil {
		return nil, nil, err
	}
	x.countRows(n.Input, side)
	parts := [][]*exchange.Page{side.Pages}
	if rows.HashedOn(side.Positions(keys)) && len(keys) > 0 {
		parts = (&output{rows: rows}).partitions()
	}
	total, _ := exchange.Size(side.Pages)
	workers := len(x.workers)
	most := max(total/int64(4*workers), int64(leastSharedBatches*x.query.tuning.BatchRows))
	if len(parts) >= 2*workers { // Partitions of the usual size then keep all workers busy.
		most = max(most, 3*total/int64(2*len(parts)))
	}
	for _, pages := range parts {
		input := &window.Input{Pages: pages, Columns: side.Columns, Consume: side.Consume}
		if size, _ := exchange.Size(pages); size > most && workers > 1 {
			large = append(large, input)
		} else {
			small = append(small, input)
		}
	}
	return large, small, nil
}

// collectLeaders is collect for the input of a window of which only the first ranks are read.
func (x *stageRun) collectLeaders(node stages.Node, m *meter, options exchange.Options) (*exchange.Exchange, error) {
	columns, top := node.Info().Columns, x.stage.Exchange.Top
	var keys []expr.Column
	for _, position := range options.Keys {
		keys = append(keys, columns[position])
	}
	rows := x.query.store.New(m.account, expr.Types(columns), options)
	writers, env := x.newWriters(rows, x.allowance/2), x.env(m)
	env.Allowance /= 2
	filters := newPerWorker(x, func(w *worker) (*window.Leaders, error) {
		writer, err := writers.get(w)
		if err != nil {
			return nil, err
		}
		return window.NewLeaders(env, columns, keys, top.Key, top.Rows, writer.Push)
	})
	defer filters.each((*window.Leaders).Close)
	err := x.produce(node, sink{meter: m, open: func(w *worker) (operator.Emit, error) {
		filter, err := filters.get(w)
		return filter.Push, err
	}})
	if err != nil {
		return nil, err
	}
	return rows, closeWriters(writers)
}
