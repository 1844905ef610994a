package join

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// A join without keys is indexed by up to two of its inequalities. Each value becomes a word that keeps its order, with
// the bits flipped where needed so that every inequality reads "build word <= probe word". Unequal values may share a
// word, which only proposes more pairs for the residual to reject.
//
// Build rows are sorted by their first word, so the candidates of a probe row are a prefix. Each block of rows notes
// its least second word, so a block without a candidate is skipped. It also notes the least second word so far, which
// never rises, so a binary search finds the first block that can have one. For short intervals, as in "t BETWEEN start
// AND stop", few blocks lie between those two ends.

const (
	// Each segment of a range index is sorted on its own, so that workers share the sorting.
	segmentRows = 256 << 10
	blockRows   = 16
)

// bound is an inequality between the two sides, in which the build side's
// value is at most the probe side's, or with above at least.
type bound struct {
	build, probe *expr.Expr
	above        bool
}

// findBounds picks up to two inequalities of the residual, if it can of opposite directions.
func (s *Spec) findBounds() []bound {
	var bounds []bound
	for _, term := range s.Residual.Conjuncts() {
		greater := term.Op == expr.OpGt || term.Op == expr.OpGe
		build, probe, swapped := s.sidesOf(term)
		if build != nil && (greater || term.Op == expr.OpLt || term.Op == expr.OpLe) {
			bounds = append(bounds, bound{build, probe, greater != swapped})
		}
	}
	if opposite := slices.IndexFunc(bounds, func(b bound) bool { return b.above != bounds[0].above }); opposite > 0 {
		bounds[1] = bounds[opposite]
	}
	return bounds[:min(len(bounds), 2)]
}

// boundWords turns one side's values of the bounds into words, such that a
// pair can match only if both of the build row's words are at most the probe row's.
type boundWords struct {
	bounds    []bound
	evaluator *expr.Evaluator
	words     [2][]uint64
	// null flags the rows that match nothing.
	null []bool
}

func newBoundWords(
	account *memory.Account, bounds []bound, side func(bound) *expr.Expr, columns []expr.Column,
) (*boundWords, error) {
	var exprs []*expr.Expr
	for _, b := range bounds {
		exprs = append(exprs, side(b))
	}
	evaluator, err := expr.NewEvaluator(account, exprs, columns)
	return &boundWords{bounds: bounds, evaluator: evaluator}, err
}

// compute gives the word widest to the rows that are left when an expression fails. Only the residual can say
// whether that fails the query.
func (w *boundWords) compute(b *vector.Batch, widest uint64) {
	w.null = vector.Resize(w.null, b.Rows)
	clear(w.null)
	for i := range w.words {
		w.words[i] = vector.Resize(w.words[i], b.Rows)
	}
	done := 0
	_ = w.evaluator.Each(b, func(part *vector.Batch, values []*vector.Vector) error {
		for i, value := range values {
			words, null := w.words[i][done:done+part.Rows], w.null[done:]
			sorting.OrderWords(value, words)
			flips := -uint64(types.BoolToInt(w.bounds[i].above))
			for row := range words {
				words[row] ^= flips
				null[row] = null[row] || value.IsNull(row)
			}
		}
		done += part.Rows
		return nil
	})
	for i, words := range w.words {
		if i < len(w.bounds) {
			words = words[done:]
		}
		for row := range words {
			words[row] = widest
		}
	}
}

// rangeIndex finds the build rows that may satisfy a join's inequalities.
// Within a segment, entries ascend by their first word.
type rangeIndex struct {
	entries []rangeEntry
	blocks  []rangeBlock
}

type rangeEntry struct {
	first, second uint64
	row           int32
}

// rangeBlock has the least second word of its entries, and of all in its segment up to its end.
type rangeBlock struct{ least, leastSoFar uint64 }

func (t *Table) buildRanges() (err error) {
	t.ranges = &rangeIndex{}
	if t.ranges.entries, err = allocate[rangeEntry](&t.index, t.size); err != nil {
		return err
	}
	if t.ranges.blocks, err = allocate[rangeBlock](&t.index, (t.size+blockRows-1)/blockRows); err != nil {
		return err
	}
	return t.parallel.Run((t.size+segmentRows-1)/segmentRows, t.buildSegment)
}

func (x *rangeIndex) segment(i int) ([]rangeEntry, []rangeBlock) {
	first, end := i*segmentRows, min(len(x.entries), (i+1)*segmentRows)
	return x.entries[first:end], x.blocks[first/blockRows : (end+blockRows-1)/blockRows]
}

func (t *Table) buildSegment(segment int) error {
	words, err := newBoundWords(t.account, t.spec.bounds, func(b bound) *expr.Expr { return b.build }, t.spec.Build)
	if err != nil {
		return err
	}
	entries, blocks := t.ranges.segment(segment)
	part, first := &vector.Batch{}, segment*segmentRows
	for chunk := range slices.Chunk(entries, vector.BatchRows) {
		words.compute(part.Slice(&t.rows.Batch, first, len(chunk)), 0)
		for i := range chunk {
			last := -uint64(types.BoolToInt(words.null[i]))
			chunk[i] = rangeEntry{words.words[0][i] | last, words.words[1][i] | last, int32(first + i)}
		}
		first += len(chunk)
	}
	slices.SortFunc(entries, func(a, b rangeEntry) int { return cmp.Compare(a.first, b.first) })
	soFar := uint64(math.MaxUint64)
	for i := range blocks {
		least := uint64(math.MaxUint64)
		for _, entry := range entries[i*blockRows : min(len(entries), (i+1)*blockRows)] {
			least = min(least, entry.second)
		}
		soFar = min(soFar, least)
		blocks[i] = rangeBlock{least, soFar}
	}
	return nil
}

// matchRanges is match for a table with a range index.
func (p *Prober) matchRanges() error {
	p.bounds.compute(p.batch, math.MaxUint64)
	if !p.spec.Pairs && p.spec.BuildRows == None { // One match is enough, and the first candidate mostly is one.
		if err := p.searchRanges(1); err != nil {
			return err
		}
	}
	return p.searchRanges(math.MaxInt)
}

// searchRanges tests about so many candidates of each probe row that still needs them.
func (p *Prober) searchRanges(most int) error {
	p.candidates.resize(p.env.BatchRows + blockRows)
	out, n, index := p.candidates, 0, p.table.ranges
	oneIsEnough := !p.spec.Pairs && p.spec.BuildRows == None
	for segment := 0; segment*segmentRows < len(index.entries); segment++ {
		entries, blocks := index.segment(segment)
		for row, null := range p.bounds.null {
			if null || oneIsEnough && p.found[row] {
				continue
			}
			first, second, given := p.bounds.words[0][row], p.bounds.words[1][row], 0
			at := sort.Search(len(blocks), func(i int) bool { return blocks[i].leastSoFar <= second })
			for ; at < len(blocks) && entries[at*blockRows].first <= first && given < most; at++ {
				if blocks[at].least > second {
					continue
				}
				before := n
				for _, entry := range entries[at*blockRows : min(len(entries), (at+1)*blockRows)] {
					out.probe[n], out.build[n] = int32(row), entry.row
					n += types.BoolToInt(entry.first <= first) & types.BoolToInt(entry.second <= second)
				}
				given += n - before
				for ; n >= p.env.BatchRows; n -= p.env.BatchRows {
					if err := p.accept(out.head(p.env.BatchRows), false); err != nil {
						return err
					}
					copy(out.probe, out.probe[p.env.BatchRows:n])
					copy(out.build, out.build[p.env.BatchRows:n])
				}
			}
		}
		if err := p.env.Context.Err(); err != nil {
			return err
		}
	}
	return p.accept(out.head(n), false)
}
