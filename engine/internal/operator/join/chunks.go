package join

import (
	"bytes"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// A partition that no hash can split is joined by block nested loops: the build side is loaded a chunk at a time, and
// probed by every page that may match it (see zones.go). Each build row is in one chunk, so it is known to be unmatched
// when that chunk ends. A probe row may match in any chunk, so a bitmap remembers its matches until the last, which
// all pages probe. For an as-of join, each key's build rows are in order, so a probe row's first match is in the first
// chunk that has any.

// chunkedPiece is a piece of the probe side that waits for several chunks.
type chunkedPiece struct {
	Piece
	zone zone
	// found has a bit for each row that has matched. No two pieces share a word. It is nil if the join need not know.
	found []uint64
	// done says that no further chunk can change what comes of the piece.
	done bool
}

func (t Team) joinChunks(probe, build Side) (err error) {
	t.Env.Note("built in chunks")
	var probeZones, buildZones []zone
	if t.Spec.order != nil || t.Spec.leadingBranch() >= 0 && len(probe.Pages) > 1 {
		t.Env.Note("sorted both sides, so that a chunk meets few pages")
		scales, err := t.sampleScales(build)
		defer freeScales(scales)
		if err != nil {
			return err
		}
		if build, buildZones, err = t.cluster(build, buildSide, scales); err != nil {
			return err
		}
		defer build.release()
		if probe, probeZones, err = t.cluster(probe, probeSide, scales); err != nil {
			return err
		}
		defer probe.release()
	}
	pieces := t.cutByPage(probe.Pages, probeZones)
	if t.Spec.ProbeRows != None || t.Spec.Pairs {
		bitmap, err := t.shareBitmap(pieces)
		if err != nil {
			return err
		}
		defer t.Env.Account.Free(memory.Bytes(bitmap))
	}
	for first, end := 0, 0; end < len(build.Pages) && err == nil; first = end {
		end = first + t.Spec.pagesWithin(build, build.Pages[first:], t.allowance())
		chunk, waiting, last := build, pieces, end == len(build.Pages)
		if chunk.Pages = build.Pages[first:end]; !last {
			var covered zone
			if buildZones != nil {
				covered = unite(buildZones[first:end])
			}
			waiting = slices.DeleteFunc(slices.Clone(pieces), func(p *chunkedPiece) bool {
				return p.done || !t.Spec.mayMeet(p.zone, covered)
			})
		}
		err = t.withTable(chunk, 0, len(waiting), func(p *Prober, table *Table, i int) error {
			return p.probePiece(table, waiting[i], probe.Columns, last)
		})
	}
	return err
}

// cutByPage gives the last pages first, as their words meet the most build rows.
func (t Team) cutByPage(pages []*exchange.Page, zones []zone) (pieces []*chunkedPiece) {
	const pagesPerWorker = 16
	sharers := t.Workers
	if len(pages) >= pagesPerWorker*t.Workers {
		sharers = 1
	}
	for i := range slices.Backward(pages) {
		for _, piece := range Cut(pages[i:i+1], sharers) {
			pieces = append(pieces, &chunkedPiece{Piece: piece})
			if zones != nil {
				pieces[len(pieces)-1].zone = zones[i]
			}
		}
	}
	return pieces
}

// shareBitmap gives each piece its part of one bitmap, which the caller must free.
func (t Team) shareBitmap(pieces []*chunkedPiece) ([]uint64, error) {
	words := 0
	for _, piece := range pieces {
		words += vector.Words(piece.rows)
	}
	bitmap, err := memory.Make[uint64](t.Env.Account, words)
	if err != nil {
		return nil, err
	}
	rest := bitmap
	for _, piece := range pieces {
		piece.found, rest = rest[:vector.Words(piece.rows)], rest[vector.Words(piece.rows):]
	}
	return bitmap, nil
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

func (p *Prober) probePiece(table *Table, piece *chunkedPiece, columns []int, last bool) error {
	if !p.spec.Pairs && p.spec.BuildRows != None && bytes.IndexByte(memory.Bytes(table.matched), 0) < 0 {
		return nil // Every row of the chunk has matched.
	}
	return piece.Each(p.env, columns, func(b *vector.Batch) error {
		p.begin(table, b, piece.found != nil)
		defer p.publish(last)
		for i := range p.found {
			p.found[i] = piece.found[i>>6]>>(i&63)&1 != 0
		}
		if err := p.match(); err != nil {
			return err
		}
		if last {
			return p.emitProbeRows()
		}
		for i, flag := range p.found {
			piece.found[i>>6] |= uint64(types.BoolToInt(flag)) << (i & 63)
		}
		piece.done = p.spec.oneMatchIsEnough() && countTrue(p.found) == int64(b.Rows)
		return nil
	})
}
