package local

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
)

// leftRows is what each kind of join does with the rows of its left side.
var leftRows = [...]join.Rows{
	logical.Left: join.Unmatched, logical.Full: join.Unmatched, logical.Single: join.Unmatched,
	logical.Semi: join.Matched, logical.Anti: join.Unmatched, logical.Mark: join.Marked, logical.AsOf: join.Unmatched,
}

func joinSpec(n *stages.Join) (*join.Spec, error) {
	spec := &join.Spec{
		Probe: n.Probe.Info().Columns, Build: n.Build.Columns, Output: n.Columns, Residual: n.Residual, Mark: n.Mark,
		Pairs:     n.Kind.GivesPairs(),
		Single:    n.Kind == logical.Single,
		Order:     n.Order.Keys(),
		ProbeRows: leftRows[n.Kind], RepeatsBuildRows: n.EstimatedRows > 2*n.Build.EstimatedRows,
	}
	if n.Kind == logical.Full {
		spec.BuildRows = join.Unmatched
	}
	if n.BuildIsLeft {
		spec.ProbeRows, spec.BuildRows = spec.BuildRows, spec.ProbeRows
	}
	for _, key := range n.Keys {
		if err := spec.AddKey(key.Probe, key.Build, key.NullsMatch); err != nil {
			return nil, err
		}
	}
	return spec, spec.Prepare()
}

// joinRun is one execution of a join.
type joinRun struct {
	*stageRun
	node  *stages.Join
	meter *meter
	*buildSide
	probers *perWorker[*join.Prober]
	// out is what a chain needs to probe the join in another place.
	out outlet
}

func (x *stageRun) produceJoin(n *stages.Join, out outlet) (err error) {
	j := &joinRun{stageRun: x, node: n, meter: x.meter(n), out: out}
	isSteady := x.steady.isSteady(n)
	if isSteady {
		j.buildSide = x.steady.kept[n]
	}
	if j.buildSide == nil {
		if err := j.openBuildSide(); err != nil {
			return err
		}
	}
	if isSteady {
		x.steady.kept[n] = j.buildSide
	} else {
		defer j.free()
	}
	if len(j.build.Pages) == 0 && j.spec.ProbeRows != join.Unmatched && j.spec.ProbeRows != join.Marked {
		j.meter.note("the build side was empty, so the probe side was not read")
		x.skip(n.Probe)
		return nil
	}
	j.probers = newPerWorker(x, func(w *worker) (*join.Prober, error) {
		next, err := out.get(w)
		if err != nil {
			return nil, err
		}
		return join.NewProber(x.env(j.meter), j.spec, j.countOutput(next))
	})
	if spare, shared := x.tableRoom[n]; shared {
		return j.broadcast(spare)
	}
	return j.shuffle()
}

func (j *joinRun) openBuildSide() (err error) {
	j.buildSide = &buildSide{}
	if j.spec, err = joinSpec(j.node); err != nil {
		return err
	}
	j.spec.Matches = &j.meter.matches
	j.spec.Matches.Codebooks = nil
	for _, key := range j.spec.ProbeKeys {
		book := j.query.codebooks[j.node.Probe.Info().Columns[key].ID]
		j.spec.Matches.Codebooks = append(j.spec.Matches.Codebooks, book)
	}
	if j.build, j.builds, err = j.side(j.node.Build); err != nil {
		return err
	}
	j.countRows(j.node.Build, j.build)
	if !j.node.NullAware {
		return nil
	}
	keys, err := join.Summarize(j.env(j.meter), j.builds, j.build.Columns[j.spec.BuildKeys[0]], j.helpers(j.meter))
	j.spec.In = &join.InList{Empty: len(j.build.Pages) == 0, HasNull: keys.HasNulls}
	return err
}

// readyTable builds the table, unless an earlier round has left it.
func (j *joinRun) readyTable(spare int64) (err error) {
	if j.table != nil {
		j.meter.note("kept its table between rounds")
		j.table.Rewind()
		return nil
	}
	j.tableBytes = j.spec.TableBytes(j.build) + spare
	j.table, err = join.NewTable(j.env(j.meter), j.spec, j.build, spare, j.helpers(j.meter))
	return err
}

func (j *joinRun) broadcast(spare int64) (err error) {
	if err := j.readyTable(spare); err != nil {
		return err
	}
	table := j.table
	if !table.CanRewind() {
		defer j.freeTable()
	}
	probes := j.watchProbes(sink{meter: j.meter, open: func(w *worker) (operator.Emit, error) {
		prober, err := j.probers.get(w)
		return func(b *vector.Batch) error { return prober.Probe(table, b) }, err
	}})
	if j.isWorthSpreading(table.Rows()) {
		j.meter.note("spread a small probe side over the workers")
		j.phases++
		err = j.spread(probes)
	} else {
		err = j.produce(j.node.Probe, probes)
	}
	if err != nil {
		return err
	}
	return j.team().EmitBuildRows(table)
}

// team is all of the stage's workers.
func (j *joinRun) team() join.Team {
	return join.Team{
		Env: j.env(j.meter), Spec: j.spec, Workers: len(j.workers),
		Run: func(n int, task func(*join.Prober, int) error) error {
			return j.parallel(j.meter, n, j.withProber(task))
		},
		Repartition: func(side join.Side, options exchange.Options) (*exchange.Exchange, error) {
			return j.repartition(j.meter, side, exchange.AllColumns(len(side.Schema)), options)
		},
	}
}

func (j *joinRun) withProber(task func(*join.Prober, int) error) func(*worker, int) error {
	return func(w *worker, i int) error {
		prober, err := j.probers.get(w)
		if err != nil {
			return err
		}
		return task(prober, i)
	}
}

// shuffle joins partition by partition, and first partitions any side that is not yet fit for that.
func (j *joinRun) shuffle() error {
	if !j.node.Shuffled {
		j.meter.note("shuffled, as the build side outgrew its share of memory")
	}
	probe, probes, err := j.probeSide()
	if err != nil {
		return err
	}
	partitions, tasks := j.choosePartitions(probe, probes), j.node.Tasks
	if probes == nil {
		probe = join.Side{Columns: exchange.AllColumns(len(j.spec.Probe)), Consume: true}
		options := exchange.Options{Partitions: partitions, Keys: j.spec.ProbeKeys}
		if probes, err = j.collect(j.node.Probe, j.meter, options); err != nil {
			return err
		}
		probe.Schema, probe.Pages = probes.Schema(), probes.AllPages()
		defer probes.Free()
	}
	if ready, err := j.readyPages(probe); err != nil {
		return err
	} else if ready {
		return j.team().JoinPaged(j.paged, probe)
	}
	if copied, err := j.fit(probe, probes, j.spec.ProbeKeys, partitions); err != nil {
		return err
	} else if copied != nil {
		defer copied.Free()
		probes, probe.Consume, tasks = copied, true, nil
	}
	if copied, err := j.fit(j.build, j.builds, j.spec.BuildKeys, partitions); err != nil {
		return err
	} else if copied != nil {
		j.freeCopy()
		j.builds, j.repartitioned = copied, true
		j.build.Pages, j.build.Consume = copied.AllPages(), !j.steady.isSteady(j.node)
	}
	if j.repartitioned {
		tasks = nil
	}
	var parts []join.Partition
	for _, task := range partitionTasks(tasks, partitions) {
		part := join.Partition{Probe: probe, Build: j.build}
		part.Probe.Pages, part.Build.Pages = probes.Pages(task.First, task.Count), j.builds.Pages(task.First, task.Count)
		parts = append(parts, part)
	}
	if parts, err = j.team().JoinHeavy(parts); err != nil {
		return err
	}
	return j.drive(j.meter, nil, len(parts), j.withProber(func(prober *join.Prober, i int) error {
		return prober.JoinPartition(parts[i])
	}))
}

// fit copies a side into so many partitions by its keys. It gives nil if the rows lie so already.
func (j *joinRun) fit(side join.Side, rows *exchange.Exchange, keys []int, partitions int) (*exchange.Exchange, error) {
	options := exchange.Options{Partitions: partitions, Keys: side.Positions(keys)}
	if rows.Partitions() == partitions && rows.HashedOn(options.Keys) {
		return nil, nil
	}
	return j.repartition(j.meter, side, exchange.AllColumns(len(side.Schema)), options)
}

// probeSide gives the probe side if it is stored already.
func (j *joinRun) probeSide() (join.Side, *exchange.Exchange, error) {
	read, stored := j.node.Probe.(*stages.Read)
	if !stored {
		return join.Side{}, nil, nil
	}
	probe, probes, err := j.side(read)
	j.countRows(read, probe)
	return probe, probes, err
}

// choosePartitions keeps the partitioning of a side that has a useful one.
func (j *joinRun) choosePartitions(probe join.Side, probes *exchange.Exchange) int {
	hashed := func(rows *exchange.Exchange, keys []int) bool {
		return rows != nil && rows.HashedOn(keys) && (rows.Partitions() > 1 || j.node.Shuffled)
	}
	switch {
	case len(j.spec.BuildKeys) == 0:
		return 1
	case probes != nil && probes.Partitions() > 1 && hashed(probes, probe.Positions(j.spec.ProbeKeys)):
		return probes.Partitions()
	case hashed(j.builds, j.build.Positions(j.spec.BuildKeys)):
		return j.builds.Partitions()
	}
	return max(j.env(j.meter).FanOut(j.spec.TableBytes(j.build)), 4*len(j.workers))
}
