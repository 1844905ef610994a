package join

import (
	"cmp"
	"math"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Two rows match only if, in some branch, they have one group and the build row's words are at most the probe row's.
// So the least and greatest groups and words of a page, its zone, can show that it matches nothing in a chunk. Both
// sides are first sorted by their place in one branch. Zones are then narrow, and each page meets only a few chunks.
//
// Here a group stands for the hash of the keys, not for a chain, and text is ranked among a sample of the build side.
// So a row's place does not depend on the chunk.

// zone has an extent for each branch. A nil zone may meet anything.
type zone []extent

// extent bounds the rows that a branch admits.
type extent struct {
	group span
	words [2]span
}

// span is the numbers from least to most. It is empty if least is the greater.
type span struct{ least, most uint64 }

var noSpan = span{math.MaxUint64, 0}

func (s span) with(other span) span { return span{min(s.least, other.least), max(s.most, other.most)} }

func (e extent) with(other extent) extent {
	return extent{e.group.with(other.group), [2]span{e.words[0].with(other.words[0]), e.words[1].with(other.words[1])}}
}

func unite(zones []zone) zone {
	all := slices.Clone(zones[0])
	for _, z := range zones {
		if z == nil {
			return nil
		}
		for i := range z {
			all[i] = all[i].with(z[i])
		}
	}
	return all
}

func (s *Spec) mayMeet(probe, build zone) bool {
	for i := range min(len(probe), len(build)) {
		p, b, bounds := probe[i], build[i], s.branches[i].bounds
		firstMeets := b.words[0].least <= p.words[0].most
		if len(bounds) > 0 && bounds[0].kind == byUnequal {
			both := p.words[0].with(b.words[0])
			firstMeets = both.least != both.most || both.least == 0 || bounds[0].ranked() != nil
		}
		meets := max(p.group.least, b.group.least) <= min(p.group.most, b.group.most) &&
			firstMeets && b.words[1].least <= p.words[1].most
		if meets != s.areAlternatives { // One branch of an OR is enough, and so is one alternative that fails.
			return meets
		}
	}
	return s.areAlternatives || probe == nil || build == nil
}

// leadingBranch is the one to sort by, or -1. An equality, or two bounds, make narrower zones than one bound does.
func (s *Spec) leadingBranch() int {
	if at := slices.IndexFunc(s.branches, func(b branch) bool { return 2*len(b.equalities)+len(b.bounds) > 1 }); at >= 0 {
		return at
	}
	return slices.IndexFunc(s.branches, branch.linksSides)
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

// placer locates whole batches of one side in every branch. It serves one worker.
type placer struct {
	spec     *Spec
	side     side
	scales   []scale
	locators []locator

	searched *vector.Batch
	keys     []*vector.Vector
	hashes   []uint64
	heads    []int32
}

func (t Team) newPlacer(own side, scales []scale) (*placer, error) {
	locators, err := newLocators(t.Env.Account, t.Spec, own)
	searched := &vector.Batch{Columns: make([]*vector.Vector, len(t.Spec.searched[own].columns))}
	return &placer{spec: t.Spec, side: own, scales: scales, locators: locators, searched: searched}, err
}

// locate gives false if some row has no group in the branch.
func (p *placer) locate(b *vector.Batch, branch int) (*locator, bool) {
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
	for i, position := range p.spec.searched[p.side].positions {
		p.searched.Columns[i] = b.Columns[position]
	}
	p.searched.Rows = b.Rows
	l := &p.locators[branch]
	return l, l.locate(p.searched, p.heads, p.spec.scalesOf(l.branch, p.scales))
}

func (p *placer) zoneOf(b *vector.Batch) zone {
	z := make(zone, len(p.locators))
	for i := range z {
		l, located := p.locate(b, i)
		if !located {
			return nil
		}
		e := extent{noSpan, [2]span{noSpan, noSpan}}
		for row, excluded := range l.excluded {
			if group, first, second := uint64(l.groups[row]), l.words[0][row], l.words[1][row]; !excluded {
				e = e.with(extent{span{group, group}, [2]span{{first, first}, {second, second}}})
			}
		}
		z[i] = e
	}
	return z
}

// withPlaces adds two columns to each batch: the rows' groups and words in the leading branch. Rows that the
// branch excludes come after all groups.
func (p *placer) withPlaces(next operator.Emit) operator.Emit {
	var groups, words vector.Vector
	var placed vector.Batch
	return func(b *vector.Batch) error {
		l, _ := p.locate(b, p.spec.leadingBranch())
		groups.Reset(types.BigInt, b.Rows)
		words.Reset(types.BigInt, b.Rows)
		// A bound that only orders the build rows says nothing of a probe row.
		leading := l.words[types.BoolToInt(len(l.branch.bounds) > 0 && l.branch.bounds[0].kind == byOrder)]
		for row, excluded := range l.excluded {
			groups.I64[row] = int64(l.groups[row]) | int64(types.BoolToInt(excluded))<<32
			words.I64[row] = int64(leading[row] ^ 1<<63)
		}
		placed.Columns, placed.Rows = append(append(placed.Columns[:0], b.Columns...), &groups, &words), b.Rows
		return next(&placed)
	}
}

// placeOrder sorts a side's rows with their places. The build rows of an as-of join keep its order within a group.
func (s *Spec) placeOrder(columns []expr.Column, own side) (*sorting.Spec, error) {
	var last expr.ColumnID
	for _, column := range columns {
		last = max(last, column.ID)
	}
	group, word := expr.Column{ID: last + 1, Type: types.BigInt}, expr.Column{ID: last + 2, Type: types.BigInt}
	keys := []expr.SortKey{{Column: group}, {Column: word}}
	if own == buildSide && len(s.Order) > 0 {
		keys = append(keys[:1], s.Order...)
	}
	return sorting.NewSpec(slices.Concat(columns, []expr.Column{group, word}), columns, keys, 0)
}

// cluster copies a side in the order of its places, and gives the zone of each page.
func (t Team) cluster(rows Side, own side, scales []scale) (Side, []zone, error) {
	columns := [...][]expr.Column{probeSide: t.Spec.Probe, buildSide: t.Spec.Build}[own]
	if len(rows.Pages) == 0 || len(columns) == 0 {
		return rows, nil, nil
	}
	order, err := t.Spec.placeOrder(columns, own)
	if err != nil {
		return Side{}, nil, err
	}
	env := t.Env
	env.Allowance /= 2
	runs, err := t.sortByPlace(env, order, rows, own, scales)
	if err != nil {
		return Side{}, nil, err
	}
	defer sorting.Free(runs)
	rows.release()
	rows = Side{Schema: expr.Types(columns), Columns: exchange.AllColumns(len(columns)), Consume: true}
	ranges := sorting.Ranges(order, runs, t.Workers)
	pages, zones := make([][]*exchange.Page, len(ranges)), make([][]zone, len(ranges))
	err = t.parallel().Run(len(ranges), func(i int) error {
		writer := env.Store.New(env.Account, rows.Schema, exchange.Options{}).NewWriter(env.Allowance)
		placer, err := t.newPlacer(own, scales)
		if err == nil {
			err = sorting.Merge(env, order, runs, ranges[i], writer.Push)
		}
		if err == nil {
			pages[i], err = writer.Take()
		}
		if err != nil {
			return err
		}
		return env.Each(pages[i], rows.Columns, func(b *vector.Batch) error {
			zones[i] = append(zones[i], placer.zoneOf(b))
			return nil
		})
	})
	rows.Pages = slices.Concat(pages...)
	return rows, slices.Concat(zones...), err
}

func (t Team) sortByPlace(
	env operator.Env, order *sorting.Spec, rows Side, own side, scales []scale,
) ([]sorting.Run, error) {
	shares := slices.Collect(slices.Chunk(rows.Pages, (len(rows.Pages)+t.Workers-1)/t.Workers))
	runs := make([][]sorting.Run, len(shares))
	err := t.parallel().Run(len(shares), func(i int) error {
		placer, err := t.newPlacer(own, scales)
		if err != nil {
			return err
		}
		sorter := sorting.NewSorter(env, order)
		if err = env.Each(shares[i], rows.Columns, placer.withPlaces(sorter.Push)); err == nil {
			runs[i], err = sorter.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return sorting.Reduce(env, order, slices.Concat(runs...), t.parallel())
}
