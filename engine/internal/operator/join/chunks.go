package join

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

// A partition that no hash can split is joined by block nested loops: the build side is loaded a chunk at a time, and
// probed by every page that may match it (see zones.go).
//
// One order of the rows seldom suits all branches of an OR. So the join may take several passes, each over both sides
// in another order. A pass is for the branches that its order suits, and outputs their share of the pairs.
//
// A row may match in any chunk of any pass, so a bitmap remembers its matches. Build rows come out in the last pass,
// when their chunk ends, and probe rows with the last chunk of that pass, which all pages probe. An as-of join has one
// pass, with each key's build rows in order, so a probe row's first match is in the first chunk that has any.

// rowSet has a bit for each row of a side, by the row's number. It is safe for concurrent use.
type rowSet []uint64

func (s rowSet) read(numbers []int64, flags []bool) {
	for i := range flags {
		flags[i] = atomic.LoadUint64(&s[numbers[i]>>6])>>(numbers[i]&63)&1 != 0
	}
}

// add adds the flagged rows, and leaves the flags of those that are new.
func (s rowSet) add(numbers []int64, flags []bool) {
	for i, flag := range flags {
		word, bit := &s[numbers[i]>>6], uint64(1)<<(numbers[i]&63)
		flags[i] = flag && atomic.LoadUint64(word)&bit == 0 && atomic.OrUint64(word, bit)&bit == 0
	}
}

// pass is both sides in one order.
type pass struct {
	probe  zoned
	build  zoned
	chunks []chunk
	// share is what the pass is for.
	share  share
	isLast bool
}

type chunk struct {
	Side
	zone zone
}

func (p *pass) release() {
	p.probe.release()
	p.build.release()
}

// chunkedPiece is a piece of the probe side that waits for several chunks.
type chunkedPiece struct {
	Piece
	zone zone
	// before counts the rows of the side before the piece.
	before int64
	// done says that no further chunk can change what comes of the piece.
	done bool
}

func (t Team) joinChunks(probe, build Side) error {
	t.Env.Note("built in chunks")
	probeWords := vector.Words(int(probe.rows()))
	bitmap, err := memory.Make[uint64](t.Env.Account, probeWords+vector.Words(int(build.rows())))
	if err != nil {
		return err
	}
	defer t.Env.Account.Free(memory.Bytes(bitmap))
	matched := [2]rowSet{probeSide: bitmap[:probeWords], buildSide: bitmap[probeWords:]}
	if t.Spec.order == nil && (!slices.ContainsFunc(t.Spec.branches, branch.linksSides) || len(probe.Pages) <= 1) {
		only := &pass{probe: zoned{Side: probe}, build: zoned{Side: build}, isLast: true}
		only.share.own = t.Spec.choices
		only.chunks = t.cutChunks(only.build)
		return t.runPass(only, matched)
	}
	t.Env.Note("sorted both sides, so that a chunk meets few pages")
	scales, err := t.sampleScales(build)
	defer freeScales(scales)
	if len(t.Spec.branches) > 1 { // The sides may be sorted again.
		probe.Consume, build.Consume = false, false
	}
	var earlier []choice
	for left := t.Spec.narrowestFirst(); len(left) > 0 && err == nil; {
		next := &pass{share: share{scales: scales, earlier: earlier}}
		if err = t.sortFor(next, left[0], probe, build); err == nil {
			next.share.own, left = t.Spec.suited(next, left)
			if next.isLast = len(left) == 0; !next.isLast {
				t.Env.Note("took the branches of the OR in several passes")
			}
			err, earlier = t.runPass(next, matched), slices.Concat(earlier, next.share.own)
		}
		next.release()
	}
	return err
}

// sortFor sorts both sides by the first alternative of a branch that suits it, or else by the best.
func (t Team) sortFor(best *pass, c choice, probe, build Side) (err error) {
	for i := c.first; i < c.end; i++ {
		tried := *best
		if tried.build, err = t.cluster(build, buildSide, i, best.share.scales, 0); err != nil {
			return err
		}
		if tried.probe, err = t.cluster(probe, probeSide, i, best.share.scales, 0); err != nil {
			tried.build.release()
			return err
		}
		tried.chunks = t.cutChunks(tried.build)
		if i == c.first || t.Spec.probedRows(&tried, c) < t.Spec.probedRows(best, c) {
			tried, *best = *best, tried
		}
		if tried.release(); t.Spec.suits(best, c) {
			break
		}
	}
	return nil
}

// probedRows counts the rows that would probe a chunk in a pass, for one branch.
func (s *Spec) probedRows(p *pass, c choice) (rows int64) {
	for _, chunk := range p.chunks {
		for i, page := range p.probe.Pages {
			if s.mayMeet(p.probe.zones[i], chunk.zone, c) {
				rows += int64(page.Rows())
			}
		}
	}
	return rows
}

// suits reports whether a branch costs less in a pass than sorting both sides again would.
func (s *Spec) suits(p *pass, c choice) bool {
	const probesPerSort = 3
	return s.probedRows(p, c) <= probesPerSort*(p.probe.rows()+p.build.rows())
}

// suited divides branches into those that a pass is for and the rest. The pass was sorted for the first.
func (s *Spec) suited(p *pass, choices []choice) (own, rest []choice) {
	for i, c := range choices {
		if i == 0 || s.suits(p, c) {
			own = append(own, c)
		} else {
			rest = append(rest, c)
		}
	}
	return own, rest
}

// cutChunks gives each chunk as many pages, at least one, as fit the allowance in a table.
func (t Team) cutChunks(build zoned) (chunks []chunk) {
	for first, end := 0, 0; end < len(build.Pages); first = end {
		next := chunk{Side: build.Side}
		for room := t.allowance(); end < len(build.Pages); end++ {
			next.Pages = build.Pages[end : end+1]
			if room -= t.Spec.TableBytes(next.Side); room < 0 && end > first {
				break
			}
		}
		if next.Pages = build.Pages[first:end]; build.zones != nil {
			next.zone = unite(build.zones[first:end])
		}
		chunks = append(chunks, next)
	}
	return chunks
}

// cutByPage gives the last pages first, as their words meet the most build rows.
func (t Team) cutByPage(probe zoned) (pieces []*chunkedPiece) {
	const pagesPerWorker = 16
	sharers, before := t.Workers, probe.rows()
	if len(probe.Pages) >= pagesPerWorker*t.Workers {
		sharers = 1
	}
	for i, page := range slices.Backward(probe.Pages) {
		before -= int64(page.Rows())
		for _, piece := range Cut([]*exchange.Page{page}, sharers) {
			pieces = append(pieces, &chunkedPiece{Piece: piece, before: before + int64(piece.first)})
			if probe.zones != nil {
				pieces[len(pieces)-1].zone = probe.zones[i]
			}
		}
	}
	return pieces
}

func (t Team) runPass(p *pass, matched [2]rowSet) error {
	pieces := t.cutByPage(p.probe)
	for i, chunk := range p.chunks {
		waiting, isLast := pieces, p.isLast && i == len(p.chunks)-1
		if !isLast {
			waiting = slices.DeleteFunc(slices.Clone(pieces), func(piece *chunkedPiece) bool {
				return piece.done || piece.zone != nil && !t.Spec.mayMeet(piece.zone, chunk.zone, p.share.own...)
			})
		}
		err := t.withTable(chunk.Side, 0, func(table *Table) error {
			if table.share = &p.share; len(p.share.earlier) > 0 {
				matched[buildSide].read(numbersOf(&table.rows.Batch), table.matched)
			}
			err := t.Run(len(waiting), func(prober *Prober, i int) error {
				return prober.probePiece(table, waiting[i], p.probe.Columns, matched[probeSide], isLast)
			})
			if err == nil && p.isLast {
				return t.EmitBuildRows(table)
			}
			if err == nil {
				matched[buildSide].add(numbersOf(&table.rows.Batch), table.matched)
				clear(table.matched) // The last pass counts them.
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Prober) probePiece(table *Table, piece *chunkedPiece, columns []int, matched rowSet, isLast bool) error {
	if !p.spec.Pairs && p.spec.BuildRows != None && bytes.IndexByte(memory.Bytes(table.matched), 0) < 0 {
		return nil // Every row of the chunk has matched.
	}
	return piece.Each(p.env, columns, func(b *vector.Batch) error {
		p.begin(table, b, p.spec.ProbeRows != None || p.spec.Pairs)
		defer p.publish(isLast)
		numbers := p.numbers[:0]
		if piece.zone != nil && p.spec.keepsNumbers(probeSide) {
			numbers = numbersOf(b)
		} else {
			numbers = countFrom(numbers, piece.before, b.Rows)
			p.numbers = numbers
		}
		matched.read(numbers, p.found)
		if err := p.match(); err != nil {
			return err
		}
		if isLast {
			return p.emitProbeRows()
		}
		piece.done = p.spec.oneMatchIsEnough() && countTrue(p.found) == int64(b.Rows)
		matched.add(numbers, p.found)
		return nil
	})
}
