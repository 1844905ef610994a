package local

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/stages"
)

// The number of tasks follows the size of the source, not the work that its rows cause. A small probe side whose rows
// each match thousands of build rows would run on one worker. So it is stored first, and cut into many tasks.

// isWorthSpreading reports whether the probe side is sure to be small, and likely to be much work.
func (j *joinRun) isWorthSpreading(buildRows int) bool {
	const fewRowsPerWorker, leastPartners, leastBatches = 128 << 10, 16, 64
	partners := float64(buildRows)
	for _, key := range j.build.Positions(j.spec.BuildKeys) {
		sketch := j.builds.Sketch(key)
		if sketch == nil {
			return false
		}
		partners = min(partners, float64(buildRows)/max(sketch.Distinct(), 1))
	}
	if len(j.workers) == 1 || partners < leastPartners {
		return false
	}
	rows, known := j.mostRows(j.node.Probe)
	return known && rows <= float64(fewRowsPerWorker*len(j.workers)) &&
		rows*partners >= float64(leastBatches*j.query.tuning.BatchRows)
}

// mostRows bounds the rows of a node, by what is known for certain.
func (x *stageRun) mostRows(node stages.Node) (rows float64, known bool) {
	stored := func(stage int) (float64, bool) {
		rows, _ := exchange.Size(x.query.outputs[stage].rows.AllPages())
		return float64(rows), true
	}
	switch n := node.(type) {
	case *stages.Scan:
		count := n.Table.Rows()
		return float64(count.Rows), count.Exact
	case *stages.Values:
		return float64(len(n.Rows)), true
	case *stages.Read:
		return stored(n.Stage)
	case *stages.FinalAggregate:
		return stored(n.Stage)
	case *stages.Filter:
		return x.mostRows(n.Input)
	case *stages.Project:
		return x.mostRows(n.Input)
	case *stages.Join:
		build, _ := stored(n.Build.Stage)
		rows, known = x.mostRows(n.Probe)
		return (rows + 1) * (build + 1), known
	}
	return 0, false
}

// spread stores the probe side, and then pushes it into the sink in small tasks.
func (j *joinRun) spread(to sink) error {
	stored, err := j.collect(j.node.Probe, j.meter, exchange.Options{})
	if err != nil {
		return err
	}
	defer stored.Free()
	pieces := join.Cut(stored.AllPages(), len(j.workers))
	columns, probers := exchange.AllColumns(len(stored.Schema())), newPerWorker(j.stageRun, to.open)
	return j.source(j.meter, probers, nil, len(pieces), func(_ *worker, i int, emit operator.Emit) error {
		return pieces[i].Each(j.env(j.meter), columns, emit)
	})
}
