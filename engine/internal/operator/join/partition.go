package join

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// This is the Grace hash join. Rows with equal keys have equal hashes, so when both sides are partitioned by the same
// hash, each pair of partitions can be joined on its own. A build partition that does not fit the allowance is split
// again, with its probe partition, by a different hash.
//
// No hash can split one hot key. When a split leaves nine tenths of a partition together, that partition is joined by
// block nested loops: the build side is loaded a chunk at a time, and the probe side is read once for each chunk. Each
// build row is in one chunk, so it is known to be unmatched when that chunk ends. A probe row may match in any chunk,
// so a bitmap remembers its matches until the last.

const maxSplits = 6

// JoinPartition joins one partition of each side within the prober's
// allowance. A build side that is too large is split again, and one that
// splitting does not shrink, as it is one hot key, is joined a chunk at a time.
func (p *Prober) JoinPartition(probe, build Side) error {
	return p.joinPartition(probe, build, 1, len(p.spec.BuildKeys) > 0)
}

func (p *Prober) joinPartition(probe, build Side, level int, splittable bool) error {
	defer probe.release()
	defer build.release()
	wantsProbe := p.spec.ProbeRows == Unmatched || p.spec.ProbeRows == Marked
	wantsBuild := p.spec.BuildRows == Unmatched || p.spec.BuildRows == Marked
	size := p.spec.TableBytes(build)
	switch {
	case len(build.Pages) == 0 && !wantsProbe, len(probe.Pages) == 0 && !wantsBuild:
		return nil
	case size <= p.env.Allowance || len(build.Pages) <= 1:
		return p.withTable(build, p.env.Allowance-size, func(table *Table) error {
			return p.env.Each(probe.Pages, probe.Columns, func(b *vector.Batch) error { return p.Probe(table, b) })
		})
	case splittable && level <= maxSplits:
		return p.split(probe, build, level)
	}
	return p.joinChunks(probe, build)
}

func (p *Prober) withTable(build Side, spare int64, probe func(*Table) error) error {
	table, err := NewTable(p.env, p.spec, build, spare, p.env.Alone())
	if err != nil {
		return err
	}
	defer table.Free()
	if err := probe(table); err != nil {
		return err
	}
	return p.EmitBuildRows(table, 0, table.Rows())
}

func (p *Prober) split(probe, build Side, level int) error {
	p.env.Note("split partitions that did not fit")
	size := p.spec.TableBytes(build)
	fanOut := p.env.FanOut(size)
	repartition := func(side Side, keys []int) (*exchange.Exchange, error) {
		options := exchange.Options{Partitions: fanOut, Keys: side.Positions(keys), Level: level}
		return p.env.Repartition(side.Schema, side.Pages, options, side.Consume)
	}
	builds, err := repartition(build, p.spec.BuildKeys)
	if err != nil {
		return err
	}
	defer builds.Free()
	probes, err := repartition(probe, p.spec.ProbeKeys)
	if err != nil {
		return err
	}
	defer probes.Free()
	probe.Consume, build.Consume = true, true
	return p.env.Serial(fanOut, func(i int) error {
		probe.Pages, build.Pages = probes.Pages(i, 1), builds.Pages(i, 1)
		return p.joinPartition(probe, build, level+1, p.spec.TableBytes(build) < size/10*9)
	})
}

// Positions finds some of the side's columns in its pages.
func (s Side) Positions(columns []int) []int {
	positions := make([]int, len(columns))
	for i, c := range columns {
		positions[i] = s.Columns[c]
	}
	return positions
}

// joinChunks reads the probe side once for each chunk of the build side, and
// remembers between chunks which probe rows have matched.
func (p *Prober) joinChunks(probe, build Side) error {
	p.env.Note("built in chunks")
	var found []uint64
	if p.spec.ProbeRows != None || p.spec.Pairs {
		rows, _ := exchange.Size(probe.Pages)
		var err error
		if found, err = memory.Make[uint64](p.env.Account, vector.Words(int(rows))); err != nil {
			return err
		}
		defer p.env.Account.Free(memory.Bytes(found))
	}
	for rest := build.Pages; len(rest) > 0; {
		chunk := build
		chunk.Pages = rest[:p.spec.pagesWithin(build, rest, p.env.Allowance)]
		rest = rest[len(chunk.Pages):]
		first := 0
		err := p.withTable(chunk, 0, func(table *Table) error {
			return p.env.Each(probe.Pages, probe.Columns, func(b *vector.Batch) error {
				first += b.Rows
				return p.probeChunk(table, b, found, first-b.Rows, len(rest) == 0)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pagesWithin counts the pages, at least one, whose table fits in limit.
func (s *Spec) pagesWithin(build Side, pages []*exchange.Page, limit int64) int {
	for i := range pages {
		build.Pages = pages[i : i+1]
		if limit -= s.TableBytes(build); limit < 0 {
			return max(i, 1)
		}
	}
	return len(pages)
}

func (p *Prober) probeChunk(table *Table, b *vector.Batch, found []uint64, first int, last bool) error {
	p.begin(table, b, found != nil)
	defer p.publish(last)
	for i := range p.found {
		p.found[i] = found[(first+i)>>6]>>((first+i)&63)&1 != 0
	}
	if err := p.match(); err != nil {
		return err
	}
	if last {
		return p.emitProbeRows()
	}
	for i, flag := range p.found {
		found[(first+i)>>6] |= uint64(types.BoolToInt(flag)) << ((first + i) & 63)
	}
	return nil
}
