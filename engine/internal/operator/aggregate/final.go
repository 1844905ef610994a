package aggregate

import (
	"errors"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/vector"
)

// All states of a group lie in one partition, so each partition is merged on its own in a hash table. If the table
// outgrows the allowance, it is dropped and the partition is split by another hash of the keys. A group takes one entry
// however many rows it has, so a hot key cannot keep a partition large. Only array_agg grows with its rows, and then
// even a few groups are split. After maxSplits levels, the table grows as far as the budget lets it.

const maxSplits = 6

var errTooManyGroups = errors.New("the groups do not fit")

// Final is one worker's second step. It emits the keys and then the calls' results.
type Final struct {
	env     operator.Env
	spec    *Spec
	next    operator.Emit
	table   *table
	results []vector.Vector
	out     vector.Batch
}

// NewFinal makes a step that emits to next.
func NewFinal(env operator.Env, spec *Spec, next operator.Emit) *Final {
	return &Final{
		env: env, spec: spec, next: next, table: newTable(env.Account, spec, spec.mergers),
		results: make([]vector.Vector, len(spec.results)),
	}
}

// Merge finishes the groups in pages, which hold all states of those groups. If
// they do not fit, it splits them. With consume it frees the pages.
func (f *Final) Merge(pages []*exchange.Page, consume bool) error { return f.merge(pages, consume, 1) }

func (f *Final) merge(pages []*exchange.Page, consume bool, level int) error {
	if len(pages) == 0 && f.table.keyless {
		return f.emitEmpty()
	}
	rows, _ := exchange.Size(pages)
	if err := f.presize(int(rows)); err != nil {
		return err
	}
	keys, taken, collects := len(f.spec.keys), int64(0), f.spec.collects()
	err := f.env.Each(pages, exchange.AllColumns(len(f.spec.Schema)), func(b *vector.Batch) error {
		worthSplitting := f.table.groups.count() > b.Rows || collects && f.table.groups.count() > 1
		if level <= maxSplits && !f.table.fits(b.Rows, f.env.Allowance) && worthSplitting {
			return errTooManyGroups
		}
		taken += int64(b.Rows)
		return f.table.mergeStates(b, keys)
	})
	if errors.Is(err, errTooManyGroups) {
		return f.split(pages, consume, level, int64(float64(f.env.Allowance)*float64(rows)/float64(taken)))
	}
	if err != nil {
		return err
	}
	if consume {
		exchange.Free(pages)
	}
	defer f.table.clear()
	return f.table.each(f.env.BatchRows, f.finish)
}

// presize allocates the table at once if it is likely to fill, which saves growing it.
func (f *Final) presize(rows int) error {
	const most = 128 << 10
	capacity := capacityFor(min(rows, most))
	if f.table.keyless || f.table.bytesAt(capacity) > f.env.Allowance/2 {
		return nil
	}
	if err := f.table.reserve(capacity); err != nil {
		return err
	}
	return f.table.groups.reserveSlots(capacity)
}

func (f *Final) split(pages []*exchange.Page, consume bool, level int, size int64) error {
	f.env.Note("split partitions that did not fit")
	f.table.free()
	options := exchange.Options{
		Partitions: f.env.FanOut(size), Keys: exchange.AllColumns(len(f.spec.keys)), Level: level,
	}
	parts, err := f.env.Repartition(f.spec.Schema, pages, options, consume)
	if err != nil {
		return err
	}
	defer parts.Free()
	return f.env.Serial(options.Partitions, func(i int) error { return f.merge(parts.Pages(i, 1), true, level+1) })
}

// emitEmpty gives the one row of an aggregate without keys over no rows.
func (f *Final) emitEmpty() error {
	f.out.Columns, f.out.Rows = f.out.Columns[:0], 1
	for i, r := range f.spec.results {
		f.results[i].Fill(overNothing(r.accumulator, r.output), 1)
		f.out.Columns = append(f.out.Columns, &f.results[i])
	}
	return f.next(&f.out)
}

func (f *Final) finish(b *vector.Batch) error {
	keys := len(f.spec.keys)
	f.out.Columns, f.out.Rows = append(f.out.Columns[:0], b.Columns[:keys]...), b.Rows
	for i, r := range f.spec.results {
		column, err := r.compute(b.Columns[keys:], &f.results[i], b.Rows)
		if err != nil {
			return err
		}
		f.out.Columns = append(f.out.Columns, column)
	}
	return f.next(&f.out)
}

// Close frees the table.
func (f *Final) Close() { f.table.free() }
