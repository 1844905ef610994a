package join

import (
	"cmp"
	"math"
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// retired is above every second word. It stands for entries that need not be proposed again.
const retired = math.MaxUint64

// widest is the word, for each side, with which a row meets every row of the other.
var widest = [...]uint64{probeSide: math.MaxUint64, buildSide: 0}

// locator gives the rows of one side their place in one branch: a group and two words. It serves one worker.
//
// An expression may fail for a row that the residual would never evaluate it for. So a failure only leaves the test out
// for that row, and the residual says whether it fails the query.
type locator struct {
	branch            *branch
	side              side
	guard, equalities *expr.Evaluator
	bounds            [2]*expr.Evaluator

	groups []uint32
	words  [2][]uint64
	// excluded flags the rows that meet nothing in this branch.
	excluded []bool
	// ungrouped flags the other rows for which an equality's expression failed.
	ungrouped []bool

	hashes        []uint64
	numbers, sums vector.Vector
	sizes         []float64
}

func newLocators(account *memory.Account, spec *Spec, own side) ([]locator, error) {
	var err error
	compile := func(exprs ...*expr.Expr) (evaluator *expr.Evaluator) {
		if len(exprs) > 0 && err == nil {
			evaluator, err = expr.NewEvaluator(account, exprs, spec.searched[own].columns)
		}
		return evaluator
	}
	locators := make([]locator, len(spec.branches))
	for i := range locators {
		l, b := &locators[i], &spec.branches[i]
		if l.branch, l.side = b, own; len(b.guards[own]) > 0 {
			l.guard = compile(expr.And(b.guards[own]...))
		}
		var values []*expr.Expr
		for _, e := range b.equalities {
			values = append(values, e.values[own])
		}
		l.equalities = compile(values...)
		for k, bound := range b.bounds {
			values = nil
			for _, t := range bound.terms[own] {
				values = append(values, t.value)
			}
			l.bounds[k] = compile(values...)
		}
	}
	return locators, err
}

// evaluate passes use each run of rows whose values can be computed, and fail each other row. Rows count from first.
func evaluate(
	e *expr.Evaluator, b *vector.Batch, first int, use func(first, n int, values []*vector.Vector), fail func(row int),
) {
	done := 0
	err := e.Each(b, func(part *vector.Batch, values []*vector.Vector) error {
		use(first+done, part.Rows, values)
		done += part.Rows
		return nil
	})
	switch left := b.Rows - done; {
	case err == nil:
	case left == 1:
		fail(first + done)
	default:
		middle := done + left/2
		evaluate(e, new(vector.Batch).Slice(b, done, middle-done), first+done, use, fail)
		evaluate(e, new(vector.Batch).Slice(b, middle, b.Rows-middle), first+middle, use, fail)
	}
}

// locate places rows, each of which belongs to the chain with the given head. It gives false if a row has no group,
// because an equality's expression failed.
func (l *locator) locate(b *vector.Batch, heads []int32, scales [2]*scale) (located bool) {
	l.excluded = vector.Resize(l.excluded, b.Rows)
	clear(l.excluded)
	if l.guard != nil {
		evaluate(l.guard, b, 0, func(first, n int, values []*vector.Vector) {
			for i, passes := range values[0].Bool[:n] {
				l.excluded[first+i] = !passes
			}
		}, func(int) {})
	}
	for k := range l.words {
		l.words[k] = vector.Resize(l.words[k], b.Rows)
		l.findWords(k, b, scales[k])
	}
	for i, word := range l.words[1] {
		l.words[1][i] = min(word, retired-1)
	}
	return l.findGroups(b, heads)
}

// findGroups spreads the groups evenly over 32 bits. Without equalities, each chain is a group of its own.
func (l *locator) findGroups(b *vector.Batch, heads []int32) (found bool) {
	const odd = 0x9e3779b1
	l.groups, l.ungrouped = vector.Resize(l.groups, b.Rows), vector.Resize(l.ungrouped, b.Rows)
	clear(l.ungrouped)
	for i, head := range heads {
		l.groups[i] = uint32(head) * odd
	}
	if found = true; l.equalities == nil {
		return found
	}
	evaluate(l.equalities, b, 0, func(first, n int, values []*vector.Vector) {
		l.hashes = kernel.Hash(values, n, l.hashes)
		for i, hash := range l.hashes {
			l.groups[first+i] ^= uint32(hash >> 32)
		}
		for k, value := range values {
			if !l.branch.equalities[k].nullsMatch {
				forNulls(value, n, func(i int) { l.excluded[first+i] = true })
			}
		}
	}, func(row int) { l.ungrouped[row], found = !l.excluded[row], found && l.excluded[row] })
	return found
}

func forNulls(value *vector.Vector, n int, visit func(row int)) {
	for row := 0; value.Valid != nil && row < n; row++ {
		if value.IsNull(row) {
			visit(row)
		}
	}
}

func (l *locator) findWords(k int, b *vector.Batch, ranks *scale) {
	words, open := l.words[k], widest[l.side]
	if l.bounds[k] == nil {
		for i := range words {
			words[i] = open
		}
		return
	}
	bound := &l.branch.bounds[k]
	if bound.kind == byUnequal { // A probe row whose word is zero skips nothing.
		open = 0
	}
	evaluate(l.bounds[k], b, 0, func(first, n int, values []*vector.Vector) {
		if words, excluded := words[first:first+n], l.excluded[first:]; bound.kind == byLinear {
			l.linearWords(bound, values, words, excluded)
		} else {
			l.exactWords(bound, values[0], ranks, words, excluded)
		}
	}, func(row int) { words[row] = open })
}

func (l *locator) exactWords(b *bound, value *vector.Vector, ranks *scale, words []uint64, excluded []bool) {
	if ranks != nil && !ranks.isNarrow {
		ranks.words(value, words)
	} else {
		sorting.OrderWords(value, words)
	}
	strict := b.strict && l.side == probeSide && (ranks == nil || !ranks.sampled)
	flips, less := -uint64(types.BoolToInt(b.descends())), uint64(types.BoolToInt(strict))
	for i, word := range words {
		words[i] = max(word^flips, less) - less
	}
	forNulls(value, len(words), func(i int) {
		if b.kind == byOrder {
			words[i] = -uint64(types.BoolToInt(!b.nullsFirst))
		} else {
			excluded[i] = true
		}
	})
}

func (l *locator) linearWords(b *bound, values []*vector.Vector, words []uint64, excluded []bool) {
	// Past largest, the query's own arithmetic might reach infinity where the sum does not.
	const largest = 1e30
	l.sums.Reset(types.Double, len(words))
	l.sizes = vector.Resize(l.sizes, len(words))
	sums, sizes := l.sums.F64, l.sizes
	clear(sums)
	clear(sizes)
	for k, value := range values {
		factor := b.terms[l.side][k].factor * unitOf(value.Type)
		for i, number := range l.asDoubles(value, len(words)) {
			sums[i] += float64(factor * number)
			sizes[i] += math.Abs(factor * number)
			if !(math.Abs(number) < largest) {
				sizes[i], excluded[i] = math.Inf(1), excluded[i] || b.rejectsNaN && math.IsNaN(number)
			}
		}
		forNulls(value, len(words), func(i int) { sizes[i], excluded[i] = math.Inf(1), excluded[i] || !b.skipsNulls })
	}
	for i, size := range sizes {
		if sums[i] -= float64(b.share*size) + float64(b.slack/2); !(size < math.Inf(1)) {
			sums[i] = math.Inf(-1)
		}
		if l.side == probeSide {
			sums[i] = -sums[i]
		}
	}
	sorting.OrderWords(&l.sums, words)
}

// asDoubles gives the stored numbers of a vector, which are lent until the next call.
func (l *locator) asDoubles(value *vector.Vector, n int) []float64 {
	if value.Layout == types.LayoutFloat64 {
		return value.F64[:n]
	}
	l.numbers.Reset(types.Double, n)
	numbers := l.numbers.F64
	if value.Layout == types.LayoutInt64 {
		for i, number := range value.I64[:n] {
			numbers[i] = float64(number)
		}
		return numbers
	}
	for i := range numbers {
		numbers[i] = wideAt(value, i).Float64()
	}
	return numbers
}

// wideAt gives a value of 128 bits in the form in which it is compared.
func wideAt(value *vector.Vector, row int) types.Int128 {
	if value.Type.Kind == types.KindInterval {
		return types.IntervalSpan(value.I128[row])
	}
	return value.I128[row]
}

// scale is the distinct values of the build side in order, for text and for values of 128 bits. Their words are ranks:
// odd for a value that is on the scale, and even for one that falls between two.
type scale struct {
	buffer *operator.Buffer
	texts  []string
	wide   []types.Int128
	// sampled says that only some values are on the scale, so that different ones may have one word.
	sampled bool
	// isNarrow says that the values lie well within 64 bits, as most decimals and intervals do. Then a value is its own
	// word, and any that does not fit is beyond them all.
	isNarrow bool
}

// add appends the values of a batch, but for those that fail.
func (s *scale) add(value *expr.Evaluator, b *vector.Batch) (err error) {
	evaluate(value, b, 0, func(_, n int, values []*vector.Vector) {
		err = cmp.Or(err, s.buffer.Append(values, vector.AllRows(n)))
	}, func(int) {})
	return err
}

// scalesOf picks a branch's scales from those of the ranked values.
func (s *Spec) scalesOf(b *branch, scales []scale) (picked [2]*scale) {
	for k, bound := range b.bounds {
		if at := indexOf(s.ranked, bound.ranked()); at >= 0 {
			picked[k] = &scales[at]
		}
	}
	return picked
}

func freeScales(scales []scale) {
	for _, s := range scales {
		s.buffer.Free()
	}
}

// sort finishes a scale whose buffer holds all values.
func (s *scale) sort() {
	column, n := s.buffer.Columns[0], s.buffer.Rows
	if column.Layout == types.LayoutString {
		slices.Sort(column.Str[:n])
		s.texts = slices.Compact(column.Str[:n])
		return
	}
	s.isNarrow = true
	for i := range n {
		value := wideAt(column, i)
		column.I128[i], s.isNarrow = value, s.isNarrow && value.FitsInt64() && int64(value.Lo)<<2>>2 == int64(value.Lo)
	}
	if !s.isNarrow {
		slices.SortFunc(column.I128[:n], types.Int128.Cmp)
		s.wide = slices.Compact(column.I128[:n])
	}
}

func (s *scale) words(value *vector.Vector, words []uint64) {
	rank := func(at int, found bool) uint64 { return uint64(2*at + types.BoolToInt(found)) }
	if value.Layout == types.LayoutString {
		for i := range words {
			words[i] = rank(slices.BinarySearch(s.texts, value.Str[i]))
		}
		return
	}
	for i := range words {
		words[i] = rank(slices.BinarySearchFunc(s.wide, wideAt(value, i), types.Int128.Cmp))
	}
}

// searchedColumns are the columns of one side that the branches read, and their positions in that side.
type searchedColumns struct {
	columns   []expr.Column
	positions []int
}

// gather makes into some rows of those columns.
func (s searchedColumns) gather(into, from *vector.Batch, rows []int32) *vector.Batch {
	for i, position := range s.positions {
		into.Columns[i].Gather(from.Columns[position], rows)
	}
	into.Rows = len(rows)
	return into
}
