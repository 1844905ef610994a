package local

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

func (x *stageRun) openScan(n *stages.Scan) (err error) {
	m, request := x.meter(n), n.Request
	logs := make([]*filterLog, len(n.RuntimeFilters))
	request.Workers, request.Threshold, request.Extremes = len(x.workers), x.thresholds[n], x.extremes
	request.Timings, request.Spans, request.AheadBytes = &m.timings, x.onlyUnnested(n), x.aheadBytes()
	if request.RuntimeFilters, err = x.runtimeFilters(n, n.RuntimeFilters, logs); err != nil {
		return err
	}
	err = x.parallel(m, 1, func(w *worker, _ int) (err error) {
		x.scans[n], err = n.Table.Scan(x.metered(x.query.ctx, m, w), request)
		return err
	})
	if err == nil {
		m.watchScan(x.scans[n], logs, x.query.settings.AllScanTasks)
	}
	return err
}

// onlyUnnested lists the columns of a scan whose batches go straight to an unnest, and that only it reads.
// It leaves out a scan whose rows may be stored first, which is not settled until all scans are open.
func (x *stageRun) onlyUnnested(scan *stages.Scan) (positions []int) {
	stages.Walk(x.stage.Root, func(node stages.Node) {
		n, ok := node.(*stages.Unnest)
		if !ok || n.Input != scan || !n.ReadsPlainLists() || x.multipliesResult(scan) {
			return
		}
		whole := logical.SetOf(n.Columns).WithReads(scan.Request.Filters...)
		for _, list := range n.Args() {
			if !whole.Has(list.Column) {
				positions = append(positions, expr.Position(scan.Columns, list.Column))
			}
		}
	})
	return positions
}

func (x *stageRun) produceScan(n *stages.Scan, out outlet, order *sequencer) error {
	m, scan := x.meter(n), x.scans[n]
	readers := newPerWorker(x, func(*worker) (catalog.Reader, error) {
		return scan.NewReader(m.account, x.query.tuning.BatchRows)
	})
	var tasksRead atomic.Int64
	read := func(w *worker, task int, emit operator.Emit) error {
		reader, err := readers.get(w)
		if err != nil {
			return err
		}
		if err = reader.Read(x.metered(w.ctx, m, w), task, emit); err == nil {
			tasksRead.Add(1)
		}
		return err
	}
	end := sync.OnceFunc(func() {
		readers.each(catalog.Reader.Close)
		x.review(n, int(tasksRead.Load()) == len(scan.Tasks()))
		x.endScans(n)
	})
	defer end()
	tasks := len(scan.Tasks())
	if x.shouldStore(n) {
		var err error
		if read, err = x.storeScan(n, tasks, read); err != nil {
			return err
		}
		end()
	}
	return x.source(m, out, order, tasks, read)
}

// side finds the pages and columns that a Read stands for.
func (x *stageRun) side(n *stages.Read) (join.Side, *exchange.Exchange, error) {
	from, last, err := x.input(n.Stage)
	if err != nil {
		return join.Side{}, nil, err
	}
	columns, err := operator.Positions(from.columns, n.Sources)
	side := join.Side{Schema: from.rows.Schema(), Pages: from.rows.AllPages(), Columns: columns, Consume: last}
	return side, from.rows, err
}

// countRows credits a Read whose pages its parent takes directly.
func (x *stageRun) countRows(n *stages.Read, side join.Side) {
	rows, _ := exchange.Size(side.Pages)
	x.meter(n).addRows(rows)
	x.countRound(x.meter(n))
}

// pageTasks cuts pages into enough tasks to keep all workers busy.
func (x *stageRun) pageTasks(pages []*exchange.Page) [][]*exchange.Page {
	const tasksPerWorker, mostPages = 8, 32
	return slices.Collect(slices.Chunk(pages, min(max(len(pages)/(tasksPerWorker*len(x.workers)), 1), mostPages)))
}

func (x *stageRun) produceRead(n *stages.Read, out outlet) error {
	m := x.meter(n)
	side, _, err := x.side(n)
	if err != nil {
		return err
	}
	filters, err := x.runtimeFilters(n, n.RuntimeFilters, nil)
	if err != nil {
		return err
	}
	filtered := newPerWorker(x, func(w *worker) (operator.Emit, error) {
		emit, err := out.get(w)
		for _, filter := range filters {
			emit = dropOtherKeys(filter, len(n.Columns), emit)
		}
		return emit, err
	})
	tasks := x.pageTasks(side.Pages)
	return x.source(m, filtered, nil, len(tasks), func(_ *worker, i int, emit operator.Emit) error {
		if side.Consume {
			defer exchange.Free(tasks[i])
		}
		return x.env(m).Each(tasks[i], side.Columns, emit)
	})
}

// dropOtherKeys applies a runtime filter to stored rows. It stops if the filter drops less than a quarter of them.
func dropOtherKeys(filter catalog.RuntimeFilter, columns int, next operator.Emit) operator.Emit {
	const trialRows = 32 << 10
	var rows []int32
	var scratch kernel.KeyScratch
	tested, passed, kept := 0, 0, vector.NewBatch(columns)
	return func(b *vector.Batch) error {
		if tested > trialRows && passed > tested/4*3 {
			return next(b)
		}
		rows = filter.Keys.Select(b.Columns[filter.Column], rows, &scratch)
		tested, passed = tested+b.Rows, passed+len(rows)
		switch len(rows) {
		case 0:
			return nil
		case b.Rows:
			return next(b)
		}
		kept.Gather(b, rows)
		return next(kept)
	}
}

// sample reads a few rows of a scan for the planner, before the scan's stage starts.
func (q *query) sample(n *stages.Scan, rows int64, columns []expr.ColumnID) (stages.Sample, error) {
	start, request := q.recorder.now(), n.Request
	request.SampleRows, request.Limit, request.Workers, request.RuntimeFilters = rows, 0, 1, nil
	request.AheadBytes = q.settings.MemoryLimit / 8
	positions, err := operator.Positions(n.Columns, columns)
	if err != nil {
		return stages.Sample{}, err
	}
	scan, err := n.Table.Scan(q.ctx, request)
	if err != nil {
		return stages.Sample{}, err
	}
	reader, err := scan.NewReader(q.recorder.planningAccount, q.tuning.BatchRows)
	if err != nil {
		return stages.Sample{}, err
	}
	defer reader.Close()
	sample := stages.Sample{Columns: map[expr.ColumnID]stages.ColumnMeasurement{}}
	sketches := make([]exchange.Sketch, len(columns))
	for task := range scan.Tasks() {
		err := reader.Read(q.ctx, task, func(b *vector.Batch) error {
			sample.RowsKept += int64(b.Rows)
			for i, position := range positions {
				sketches[i].Add(b.Columns[position])
			}
			return nil
		})
		if err != nil {
			return stages.Sample{}, err
		}
	}
	summary := scan.Summary()
	if sample.RowsRead = summary.RowsRead; n.Table.Rows().Exact { // Then the table's size is without its deleted rows.
		sample.RowsRead -= summary.RowsDeleted
	}
	for i, id := range columns {
		sample.Columns[id] = measureColumn(&sketches[i])
	}
	q.recorder.addSample(record.Sample{
		Table: n.Table.Name(), StartSeconds: start, Seconds: q.recorder.now() - start,
		RowsRead: sample.RowsRead, RowsKept: sample.RowsKept,
	})
	return sample, nil
}
