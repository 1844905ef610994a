package join

import (
	"cmp"
	"math"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Two rows match only if, in some branch, they have one group and the build row's words are at most the probe row's.
// So the least and greatest groups and words of some rows, their zone, can show that they match none of some others.
// Once a side is sorted by its places in one branch, the zones of its pages are narrow in that branch.
//
// Here a group stands for the hash of the keys, not for a chain, and text is ranked among a sample of the build side.
// So a row's place does not depend on the table that it is in.

// zone has an extent for each branch.
type zone []extent

// extent bounds the rows that a branch admits.
type extent struct {
	group span
	words [2]span
}

// span is the numbers from least to most. It is empty if least is the greater.
type span struct{ least, most uint64 }

var (
	noSpan   = span{math.MaxUint64, 0}
	anyGroup = span{0, math.MaxUint32}
	noExtent = extent{noSpan, [2]span{noSpan, noSpan}}
)

func (s span) with(other span) span { return span{min(s.least, other.least), max(s.most, other.most)} }

func (e extent) with(other extent) extent {
	return extent{e.group.with(other.group), [2]span{e.words[0].with(other.words[0]), e.words[1].with(other.words[1])}}
}

func spanOf[T uint32 | uint64](values []T, excluded []bool) span {
	s := noSpan
	for row, value := range values {
		if !excluded[row] {
			s = s.with(span{uint64(value), uint64(value)})
		}
	}
	return s
}

func unite(zones []zone) zone {
	all := slices.Clone(zones[0])
	for _, z := range zones {
		for i := range z {
			all[i] = all[i].with(z[i])
		}
	}
	return all
}

func (l *locator) extentOf(row int) extent {
	group, first, second := uint64(l.groups[row]), l.words[0][row], l.words[1][row]
	e := extent{span{group, group}, [2]span{{first, first}, {second, second}}}
	if l.excluded[row] {
		return noExtent
	}
	if l.ungrouped[row] {
		e.group = anyGroup
	}
	return e
}

// mayMeet is true for two extents wherever it is for two rows within them.
func (b *branch) mayMeet(probe, build extent) bool {
	firstMeets := build.words[0].least <= probe.words[0].most
	if len(b.bounds) > 0 && b.bounds[0].kind == byUnequal {
		both := probe.words[0].with(build.words[0])
		firstMeets = both.least != both.most || both.least == 0 || b.bounds[0].ranked() != nil
	}
	return max(probe.group.least, build.group.least) <= min(probe.group.most, build.group.most) &&
		firstMeets && build.words[1].least <= probe.words[1].most
}

// mayMeet reports whether two zones may meet in all the alternatives of one of some branches.
func (s *Spec) mayMeet(probe, build zone, choices ...choice) bool {
	return slices.ContainsFunc(choices, func(c choice) bool {
		for i := c.first; i < c.end; i++ {
			if !s.branches[i].mayMeet(probe[i], build[i]) {
				return false
			}
		}
		return true
	})
}

// narrowestFirst orders the branches for sorting by. An equality, or two bounds, make narrower zones than one bound.
func (s *Spec) narrowestFirst() []choice {
	strength := func(c choice) int {
		return min(2, 2*len(s.branches[c.first].equalities)+len(s.branches[c.first].bounds))
	}
	return slices.SortedStableFunc(slices.Values(s.choices), func(x, y choice) int { return strength(y) - strength(x) })
}

// share is the pairs whose rows may meet in one of its own branches, and in no earlier one. That depends only on the
// two rows, so each pair that matches is in exactly one share, even if the searches for several find it.
type share struct {
	scales       []scale
	earlier, own []choice
}

func (p *Prober) keepShare(matches pairs, s *share) (pairs, error) {
	probe, err := p.placer(probeSide, s.scales)
	build, buildErr := p.placer(buildSide, s.scales)
	if err = cmp.Or(err, buildErr); err != nil || len(matches.probe) == 0 {
		return matches, err
	}
	probe.takeRows(p.batch, matches.probe)
	build.takeRows(&p.table.rows.Batch, matches.build)
	for i := range p.spec.branches {
		probe.locate(i)
		build.locate(i)
	}
	probeZone, buildZone := make(zone, len(p.spec.branches)), make(zone, len(p.spec.branches))
	p.flags = vector.Resize(p.flags, len(matches.probe))
	for row := range p.flags {
		for i := range p.spec.branches {
			probeZone[i], buildZone[i] = probe.locators[i].extentOf(row), build.locators[i].extentOf(row)
		}
		p.flags[row] = p.spec.mayMeet(probeZone, buildZone, s.own...) &&
			!p.spec.mayMeet(probeZone, buildZone, s.earlier...)
	}
	return matches.keep(p.flags), nil
}

// sampleScales makes a scale for each of the spec's ranked values, from rows all over the build side.
func (t Team) sampleScales(build Side) (scales []scale, err error) {
	const mostSamples = 2048
	rows, size := exchange.Size(build.Pages)
	samples := int(max(min(mostSamples, t.Env.Allowance/8*rows/(size+1)/int64(len(t.Spec.ranked)+1)), 1))
	var pages []*exchange.Page
	for stretch := range slices.Chunk(build.Pages, len(build.Pages)/samples+1) {
		pages = append(pages, stretch[0])
	}
	searched := t.Spec.searched[buildSide]
	for _, value := range t.Spec.ranked {
		s := scale{buffer: operator.NewBuffer(t.Env.Account, []types.Type{value.Type}), sampled: true}
		evaluator, err := expr.NewEvaluator(t.Env.Account, []*expr.Expr{value}, searched.columns)
		if err = cmp.Or(err, s.buffer.Grow(samples)); err == nil {
			picked := vector.NewBatch(len(searched.columns))
			err = t.Env.Each(pages, build.Columns, func(b *vector.Batch) error {
				rows := make([]int32, min(samples/len(pages), b.Rows))
				for i := range rows {
					rows[i] = int32(i * b.Rows / len(rows))
				}
				return s.add(evaluator, searched.gather(picked, b, rows))
			})
			s.sort()
		}
		if scales = append(scales, s); err != nil {
			return scales, err
		}
	}
	return scales, nil
}

// placer locates rows of one side apart from any table. It serves one worker.
type placer struct {
	spec     *Spec
	side     side
	scales   []scale
	locators []locator

	// searched, keys and heads describe the rows that were last taken.
	searched vector.Batch
	keys     []*vector.Vector
	heads    []int32

	gathered *vector.Batch
	hashes   []uint64
}

// placer gives the prober's placer for one side.
func (p *Prober) placer(own side, scales []scale) (*placer, error) {
	if p.placers[own] == nil {
		locators, err := newLocators(p.env.Account, p.spec, own)
		if err != nil {
			return nil, err
		}
		gathered := vector.NewBatch(len(p.spec.searched[own].columns))
		p.placers[own] = &placer{spec: p.spec, side: own, locators: locators, gathered: gathered}
	}
	p.placers[own].scales = scales
	return p.placers[own], nil
}

func (p *placer) take(b *vector.Batch) {
	operator.Pick(&p.searched, b, p.spec.searched[p.side].positions)
	p.keys, p.heads = p.keys[:0], vector.Resize(p.heads, b.Rows)
	for _, key := range [...][]int{probeSide: p.spec.ProbeKeys, buildSide: p.spec.BuildKeys}[p.side] {
		p.keys = append(p.keys, b.Columns[key])
	}
	if clear(p.heads); len(p.keys) > 0 {
		p.hashes = kernel.Hash(p.keys, b.Rows, p.hashes)
		for row, hash := range p.hashes {
			p.heads[row] = int32(hash)
		}
	}
}

// takeRows is take for one side of some pairs. It leaves their keys out, as those are equal.
func (p *placer) takeRows(b *vector.Batch, rows []int32) {
	p.spec.searched[p.side].gather(p.gathered, b, rows)
	p.searched.Columns, p.searched.Rows = append(p.searched.Columns[:0], p.gathered.Columns...), len(rows)
	p.keys, p.heads = p.keys[:0], vector.Resize(p.heads, len(rows))
	clear(p.heads)
}

// locate places the rows that were taken in one branch.
func (p *placer) locate(branch int) *locator {
	l := &p.locators[branch]
	l.locate(&p.searched, p.heads, p.spec.scalesOf(l.branch, p.scales))
	for k, key := range p.keys {
		if !p.spec.NullsMatch[k] {
			forNulls(key, p.searched.Rows, func(row int) { l.excluded[row] = true })
		}
	}
	return l
}

func (p *placer) zoneOf(b *vector.Batch) zone {
	p.take(b)
	z := slices.Repeat(zone{noExtent}, len(p.locators))
	for i := range z {
		l := p.locate(i)
		z[i] = extent{spanOf(l.groups, l.excluded), [2]span{spanOf(l.words[0], l.excluded), spanOf(l.words[1], l.excluded)}}
		if slices.Contains(l.ungrouped, true) {
			z[i].group = anyGroup
		}
	}
	return z
}
