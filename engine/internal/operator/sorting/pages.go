package sorting

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
)

// Pages emits some columns of pages in order, on the calling worker alone.
func Pages(env operator.Env, spec *Spec, pages []*exchange.Page, columns []int, emit operator.Emit) error {
	sorter, err := fill(env, spec, pages, columns)
	if err != nil {
		return err
	}
	if len(sorter.runs) == 0 && sorter.buffer.Rows > 0 { // All rows are at hand, so there is nothing to merge.
		defer sorter.buffer.Free()
		return sorter.drain(spec.layout.kept, emit)
	}
	runs, err := sorter.Close()
	if err != nil {
		return err
	}
	if runs, err = Reduce(env, spec, runs, env.Alone()); err != nil {
		return err
	}
	defer Free(runs)
	return Merge(env, spec, runs, Range{}, emit)
}

// Runs sorts some columns of pages, on several workers, into runs that Merge can read.
func Runs(
	env operator.Env, spec *Spec, pages []*exchange.Page, columns []int, parallel exchange.Parallel,
) ([]Run, error) {
	const leastRunBatches = 4
	shares := cutPages(pages, parallel.Workers, leastRunBatches*env.BatchRows)
	runs := make([][]Run, len(shares))
	err := parallel.Run(len(shares), func(i int) error {
		sorter, err := fill(env, spec, shares[i], columns)
		if err == nil {
			runs[i], err = sorter.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return Reduce(env, spec, slices.Concat(runs...), parallel)
}

func fill(env operator.Env, spec *Spec, pages []*exchange.Page, columns []int) (*Sorter, error) {
	s := NewSorter(env, spec)
	rows, _ := exchange.Size(pages)
	// If the rows are sure to fit, the buffer is allocated at once.
	if rows <= MaxRunRows && s.buffer.BytesAt(int(rows))+rows*entryBytes <= env.Allowance/4 {
		if err := s.buffer.Grow(int(rows)); err != nil {
			return nil, err
		}
	}
	return s, env.Each(pages, columns, s.Push)
}

// cutPages makes shares that each fill a run, unless that would leave workers idle.
func cutPages(pages []*exchange.Page, workers, leastRows int) (shares [][]*exchange.Page) {
	all, _ := exchange.Size(pages)
	first, rows, most := 0, 0, min(MaxRunRows, max(int(all)/(2*workers), leastRows))
	for i, page := range pages {
		if rows += page.Rows(); rows > most && i > first {
			shares, first, rows = append(shares, pages[first:i]), i, page.Rows()
		}
	}
	if first < len(pages) {
		shares = append(shares, pages[first:])
	}
	return shares
}
