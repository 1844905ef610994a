package window

import (
	"errors"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

var errTooManyPartitions = errors.New("the partitions do not fit")

// grouped is an input whose rows know their partitions, and each call's result for those.
type grouped struct {
	spec    *Spec
	input   *Input
	account *memory.Account
	// partitions has that of each row, as its share numbers them.
	partitions []int32
	shares     []share
	totals     []*aggregate.Totals
	results    vector.Batch
	tasks      []share
	// reserved stands for what the results and the numbers of partitions take on the Go heap.
	reserved int64
}

// share is consecutive pages of the input.
type share struct {
	pages      []*exchange.Page
	partitions []int32
	// numbers has the common number of each of the share's own partitions.
	numbers []int32
}

// cut divides a share as its pages are divided.
func (s share) cut(parts [][]*exchange.Page) (shares []share) {
	rest := s.partitions
	for _, pages := range parts {
		rows, _ := exchange.Size(pages)
		shares, rest = append(shares, share{pages, rest[:rows], s.numbers}), rest[rows:]
	}
	return shares
}

func (u *unsorted) prepare(
	env operator.Env, spec *Spec, input *Input, parallel exchange.Parallel,
) (_ *grouped, err error) {
	g := &grouped{spec: spec, input: input, account: env.Account}
	defer func() {
		if err != nil {
			g.freeOwn()
		}
	}()
	rows, _ := exchange.Size(input.Pages)
	if g.partitions, _, err = memory.MakeStale[int32](env.Account, int(rows)); err != nil {
		return nil, err
	}
	pagesEach := (len(input.Pages) + parallel.Workers - 1) / parallel.Workers
	g.shares = share{partitions: g.partitions}.cut(slices.Collect(slices.Chunk(input.Pages, pagesEach)))
	totals, err := g.addUp(env, u.totals, parallel)
	if err != nil {
		return nil, err
	}
	if err := g.reserveResults(totals.Groups()); err != nil {
		return nil, err
	}
	results, err := totals.Results()
	for i, c := range u.ranked {
		if c != nil && err == nil {
			results = slices.Insert(results, i, vector.New(spec.calls[i].Output.Type, totals.Groups()))
			err = c.compute(env, g, parallel, results[i])
		}
	}
	g.results.Columns = results
	for _, s := range g.shares {
		g.tasks = append(g.tasks, s.cut(cutPages(s.pages, min(parallel.Workers, 2)))...)
	}
	return g, err
}

func (g *grouped) reserveResults(partitions int) error {
	const valueBytes, numberBytes = 24, 20
	bytes := int64(partitions) * int64(valueBytes*len(g.spec.calls)+numberBytes)
	for _, s := range g.shares {
		bytes += numberBytes * int64(len(s.numbers))
	}
	err := g.account.Reserve(bytes)
	if err == nil {
		g.reserved = bytes
	}
	return err
}

// addUp lets each share number and total its own partitions, and then merges those.
func (g *grouped) addUp(env operator.Env, spec *aggregate.Spec, parallel exchange.Parallel) (*aggregate.Totals, error) {
	env.Allowance /= 4 // The results take as much again.
	for range g.shares {
		totals, err := aggregate.NewTotals(env, spec)
		if g.totals = append(g.totals, totals); err != nil {
			return nil, err
		}
	}
	err := parallel.Run(len(g.shares), func(i int) error {
		rest := g.shares[i].partitions
		return env.Each(g.shares[i].pages, g.input.Columns, func(b *vector.Batch) error {
			fit, err := g.totals[i].Add(b, rest)
			if rest = rest[b.Rows:]; err == nil && !fit {
				return errTooManyPartitions
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	if len(g.shares) == 1 {
		g.shares[0].numbers = vector.AllRows(g.totals[0].Groups())
		return g.totals[0], nil
	}
	sum, numbers, err := aggregate.MergeTotals(env, spec, g.totals)
	g.freeTotals()
	if g.totals = append(g.totals, sum); err == nil && numbers == nil {
		return nil, errTooManyPartitions
	}
	for i := range numbers {
		g.shares[i].numbers = numbers[i]
	}
	return sum, err
}

// Tasks implements Evaluation.
func (g *grouped) Tasks() int { return len(g.tasks) }

// Emit implements Evaluation.
func (g *grouped) Emit(env operator.Env, task int, emit operator.Emit) error {
	var partitions []int32
	own, byRow, out := g.tasks[task], vector.NewBatch(len(g.results.Columns)), &vector.Batch{}
	return env.Each(own.pages, g.input.Columns, func(b *vector.Batch) error {
		partitions = vector.Resize(partitions, b.Rows)
		vector.GatherSlice(partitions, own.numbers, own.partitions[:b.Rows])
		byRow.Gather(&g.results, partitions)
		own.partitions = own.partitions[b.Rows:]
		out.Columns, out.Rows = append(append(out.Columns[:0], b.Columns...), byRow.Columns...), b.Rows
		return emit(out)
	})
}

// Free implements Evaluation.
func (g *grouped) Free() {
	g.freeOwn()
	g.input.release()
}

func (g *grouped) freeOwn() {
	operator.Release(g.account, &g.partitions)
	g.account.Release(g.reserved)
	g.reserved = 0
	g.freeTotals()
}

func (g *grouped) freeTotals() {
	for _, totals := range g.totals {
		totals.Free()
	}
	g.totals = nil
}
