package join

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// zoned is a side with the zone of each page. A side that was not sorted has none.
type zoned struct {
	Side
	zones []zone
}

// keepsNumbers reports whether a side, when it is sorted, gets one more column with the number that each row had.
// Several orders need that to know a row again, and so do the visits to a page. Rows without a column have only that.
func (s *Spec) keepsNumbers(own side) bool {
	return len(s.choices) > 1 || own == buildSide && s.BuildRows == Matched || len(s.columnsOf(own)) == 0
}

func (s *Spec) columnsOf(own side) []expr.Column {
	return [...][]expr.Column{probeSide: s.Probe, buildSide: s.Build}[own]
}

func numbersOf(b *vector.Batch) []int64 { return b.Columns[len(b.Columns)-1].I64 }

// countFrom gives n numbers from first on, in the storage of numbers.
func countFrom(numbers []int64, first int64, n int) []int64 {
	numbers = vector.Resize(numbers, n)
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
	return numbers
}

// cluster copies a side in the order of its places in one branch. pageBytes, unless zero, bounds the size of a page.
func (t Team) cluster(rows Side, own side, branch int, scales []scale, pageBytes int64) (zoned, error) {
	order, schema, err := t.Spec.placeOrder(own)
	if err != nil || len(rows.Pages) == 0 {
		return zoned{}, err
	}
	env := t.Env
	env.Allowance /= 2
	runs, err := t.sortByPlace(env, order, rows, own, branch, scales)
	if err != nil {
		return zoned{}, err
	}
	defer sorting.Free(runs)
	rows.release()
	rows = Side{Schema: schema, Columns: exchange.AllColumns(len(schema)), Consume: true}
	ranges := sorting.Ranges(order, runs, t.Workers)
	pages, zones := make([][]*exchange.Page, len(ranges)), make([][]zone, len(ranges))
	err = t.Run(len(ranges), func(p *Prober, i int) error {
		writer := env.Store.New(env.Account, schema, exchange.Options{}).NewWriter(cmp.Or(pageBytes, env.Allowance))
		placer, err := p.placer(own, scales)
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
	return zoned{rows, slices.Concat(zones...)}, err
}

// placeOrder sorts a side's rows with their numbers and places. The build rows of an as-of join keep its order within
// a group.
func (s *Spec) placeOrder(own side) (*sorting.Spec, []types.Type, error) {
	columns := s.columnsOf(own)
	var last expr.ColumnID
	for _, column := range columns {
		last = max(last, column.ID)
	}
	added := func(n expr.ColumnID) expr.Column { return expr.Column{ID: last + n, Type: types.BigInt} }
	number, group, word := added(1), added(2), added(3)
	keys := []expr.SortKey{{Column: group}, {Column: word}}
	if own == buildSide && len(s.Order) > 0 {
		keys = append(keys[:1], s.Order...)
	}
	input := slices.Concat(columns, []expr.Column{number, group, word})
	output := input[:len(columns)+types.BoolToInt(s.keepsNumbers(own))]
	order, err := sorting.NewSpec(input, output, keys, 0)
	return order, expr.Types(output), err
}

func (t Team) sortByPlace(
	env operator.Env, order *sorting.Spec, rows Side, own side, branch int, scales []scale,
) ([]sorting.Run, error) {
	each := (len(rows.Pages) + t.Workers - 1) / t.Workers
	shares := slices.Collect(slices.Chunk(rows.Pages, each))
	runs := make([][]sorting.Run, len(shares))
	err := t.Run(len(shares), func(p *Prober, i int) error {
		placer, err := p.placer(own, scales)
		if err != nil {
			return err
		}
		sorter := sorting.NewSorter(env, order)
		before, _ := exchange.Size(rows.Pages[:i*each])
		if err = env.Each(shares[i], rows.Columns, placer.withPlaces(branch, before, sorter.Push)); err == nil {
			runs[i], err = sorter.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return sorting.Reduce(env, order, slices.Concat(runs...), t.parallel())
}

// withPlaces adds three columns to each batch: the rows' numbers, which go on from before, and their groups and words
// in one branch. Rows that the branch excludes come after all groups.
func (p *placer) withPlaces(branch int, before int64, next operator.Emit) operator.Emit {
	var numbers, groups, words vector.Vector
	var placed vector.Batch
	return func(b *vector.Batch) error {
		p.take(b)
		l := p.locate(branch)
		for _, column := range []*vector.Vector{&numbers, &groups, &words} {
			column.Reset(types.BigInt, b.Rows)
		}
		countFrom(numbers.I64, before, b.Rows)
		before += int64(b.Rows)
		// A bound that only orders the build rows says nothing of a probe row.
		leading := l.words[types.BoolToInt(len(l.branch.bounds) > 0 && l.branch.bounds[0].kind == byOrder)]
		for row, excluded := range l.excluded {
			groups.I64[row] = int64(l.groups[row]) | int64(types.BoolToInt(excluded || l.ungrouped[row]))<<32
			words.I64[row] = int64(leading[row] ^ 1<<63)
		}
		placed.Columns = append(append(placed.Columns[:0], b.Columns...), &numbers, &groups, &words)
		placed.Rows = b.Rows
		return next(&placed)
	}
}
