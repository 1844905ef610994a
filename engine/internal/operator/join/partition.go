package join

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/vector"
)

// This is the Grace hash join. Rows with equal keys have equal hashes, so when both sides are partitioned by the same
// hash, each pair of partitions can be joined on its own. A build partition that does not fit the allowance is split
// again, with its probe partition, by a different hash.
//
// A worker joins a partition alone, unless it is heavy: it has far more than its share of either side's rows, as with
// a hot key. A heavy partition is a small broadcast. All workers build one table in their joint allowances, share the
// probe rows, and then share the build rows that come out unmatched.
//
// No hash can split one hot key. When a split leaves nine tenths of a partition together, that partition is joined
// in chunks.

const maxSplits = 6

// Partition is the rows of both sides whose keys hash alike.
type Partition struct{ Probe, Build Side }

// Team is the workers that join something together: all of a stage's, or one alone.
type Team struct {
	// Env has the allowance of one worker.
	Env     operator.Env
	Spec    *Spec
	Workers int
	// Run runs the tasks numbered 0 to n-1, each with the prober of the worker that takes it.
	Run func(n int, task func(p *Prober, i int) error) error
	// Repartition copies all columns of a side into a new exchange.
	Repartition func(Side, exchange.Options) (*exchange.Exchange, error)
}

func (p *Prober) alone() Team {
	return Team{
		Env: p.env, Spec: p.spec, Workers: 1,
		Run: func(n int, task func(*Prober, int) error) error {
			return p.env.Serial(n, func(i int) error { return task(p, i) })
		},
		Repartition: func(side Side, options exchange.Options) (*exchange.Exchange, error) {
			return p.env.Repartition(side.Schema, side.Pages, options, side.Consume)
		},
	}
}

func (t Team) parallel() exchange.Parallel {
	return exchange.Parallel{Workers: t.Workers, Run: func(n int, task func(int) error) error {
		return t.Run(n, func(_ *Prober, i int) error { return task(i) })
	}}
}

func (t Team) allowance() int64 { return t.Env.Allowance * int64(t.Workers) }

// JoinPartition joins one partition within the prober's allowance.
func (p *Prober) JoinPartition(part Partition) error {
	return p.alone().join(part, 1, len(p.spec.BuildKeys) > 0)
}

// JoinHeavy joins the heavy ones among the partitions of a join, and gives back the others.
func (t Team) JoinHeavy(parts []Partition) (light []Partition, err error) {
	heavy, light := t.sortOut(parts)
	for _, part := range heavy {
		if len(t.Spec.BuildKeys) > 0 {
			t.Env.Note("shared heavy partitions among the workers")
			t.Spec.Matches.HeavyPartitions.Add(1)
		}
		if err := t.join(part, 1, len(t.Spec.BuildKeys) > 0); err != nil {
			return nil, err
		}
	}
	return light, nil
}

// sortOut takes a partition for heavy if, on either side, it has twice the mean or over one worker's share.
func (t Team) sortOut(parts []Partition) (heavy, light []Partition) {
	const leastBatches = 2
	var probeRows, buildRows int64
	for _, part := range parts {
		probeRows, buildRows = probeRows+part.Probe.rows(), buildRows+part.Build.rows()
	}
	exceeds := func(rows, total int64) bool {
		return rows >= int64(leastBatches*t.Env.BatchRows) && rows > min(2*total/int64(len(parts)), total/int64(t.Workers))
	}
	for _, part := range parts {
		if t.Workers > 1 && (exceeds(part.Probe.rows(), probeRows) || exceeds(part.Build.rows(), buildRows)) {
			heavy = append(heavy, part)
		} else {
			light = append(light, part)
		}
	}
	return heavy, light
}

func (t Team) join(part Partition, level int, splittable bool) error {
	probe, build := part.Probe, part.Build
	defer probe.release()
	defer build.release()
	wantsProbe := t.Spec.ProbeRows == Unmatched || t.Spec.ProbeRows == Marked
	wantsBuild := t.Spec.BuildRows == Unmatched || t.Spec.BuildRows == Marked
	size := t.Spec.TableBytes(build)
	switch {
	case len(build.Pages) == 0 && !wantsProbe, len(probe.Pages) == 0 && !wantsBuild:
		return nil
	case size <= t.allowance() || len(build.Pages) <= 1:
		pieces := Cut(probe.Pages, t.Workers)
		return t.withTable(build, t.allowance()-size, func(table *Table) error {
			err := t.Run(len(pieces), func(p *Prober, i int) error {
				return pieces[i].Each(t.Env, probe.Columns, func(b *vector.Batch) error { return p.Probe(table, b) })
			})
			if err != nil {
				return err
			}
			return t.EmitBuildRows(table)
		})
	case splittable && level <= maxSplits:
		return t.split(part, level)
	}
	return t.joinChunks(probe, build)
}

func (t Team) withTable(build Side, spare int64, use func(*Table) error) error {
	table, err := NewTable(t.Env, t.Spec, build, spare, t.parallel())
	if err != nil {
		return err
	}
	defer table.Free()
	return use(table)
}

// EmitBuildRows outputs the matched, unmatched or marked build rows, if the join gives those. All probing must be done.
func (t Team) EmitBuildRows(table *Table) error {
	const rowsPerTask = 32 << 10
	if t.Spec.BuildRows == None {
		return nil
	}
	return t.Run((table.size+rowsPerTask-1)/rowsPerTask, func(p *Prober, i int) error {
		return p.emitBuildRows(table, i*rowsPerTask, min(table.size, (i+1)*rowsPerTask))
	})
}

func (t Team) split(part Partition, level int) error {
	t.Env.Note("split partitions that did not fit")
	size := t.Spec.TableBytes(part.Build)
	fanOut := t.Env.FanOut(size)
	repartition := func(side Side, keys []int) (*exchange.Exchange, error) {
		return t.Repartition(side, exchange.Options{Partitions: fanOut, Keys: side.Positions(keys), Level: level})
	}
	builds, err := repartition(part.Build, t.Spec.BuildKeys)
	if err != nil {
		return err
	}
	defer builds.Free()
	probes, err := repartition(part.Probe, t.Spec.ProbeKeys)
	if err != nil {
		return err
	}
	defer probes.Free()
	part.Probe.Consume, part.Build.Consume = true, true
	parts := make([]Partition, fanOut)
	for i := range parts {
		part.Probe.Pages, part.Build.Pages = probes.Pages(i, 1), builds.Pages(i, 1)
		parts[i] = part
	}
	join := func(team Team, part Partition) error {
		return team.join(part, level+1, t.Spec.TableBytes(part.Build) < size/10*9)
	}
	heavy, light := t.sortOut(parts)
	for _, part := range heavy {
		if err := join(t, part); err != nil {
			return err
		}
	}
	return t.Run(len(light), func(p *Prober, i int) error { return join(p.alone(), light[i]) })
}
