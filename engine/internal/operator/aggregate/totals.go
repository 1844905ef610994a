package aggregate

import (
	"errors"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/vector"
)

// Totals aggregates in one step and tells each row's group, for a window over whole partitions. It cannot spill.
type Totals struct {
	env    operator.Env
	spec   *Spec
	feeder *feeder
	table  *table
}

// NewTotals makes totals without groups.
func NewTotals(env operator.Env, spec *Spec) (*Totals, error) {
	feeder, err := newFeeder(env, spec)
	return &Totals{env: env, spec: spec, feeder: feeder, table: newTable(env.Account, spec, spec.states)}, err
}

// Add takes in a batch and writes each row's group to ids. It reports false if the groups outgrow the allowance.
func (t *Totals) Add(b *vector.Batch, ids []int32) (fit bool, err error) {
	err = t.feeder.feed(b, func(keys, arguments []*vector.Vector, n int) error {
		if !t.table.fits(n, t.env.Allowance) {
			return errTooManyGroups
		}
		if err := t.table.begin(n); err != nil {
			return err
		}
		if err := t.table.assignByHash(keys); err != nil {
			return err
		}
		ids = ids[copy(ids, t.table.rows.ids):]
		return t.table.accumulate(arguments)
	})
	if errors.Is(err, errTooManyGroups) {
		return false, nil
	}
	return err == nil, err
}

// MergeTotals adds up totals of other rows. For each, it gives the number that each of its
// groups has in the sum, or nil for all if that would outgrow the allowance.
func MergeTotals(env operator.Env, spec *Spec, parts []*Totals) (sum *Totals, numbers [][]int32, err error) {
	sum = &Totals{env: env, spec: spec, table: newTable(env.Account, spec, spec.mergers)}
	numbers = make([][]int32, len(parts))
	t, keys := sum.table, len(spec.keys)
	for i := 0; i < len(parts) && err == nil; i++ {
		err = parts[i].table.each(env.BatchRows, func(b *vector.Batch) error {
			if !t.fits(b.Rows, env.Allowance) {
				return errTooManyGroups
			}
			err := t.mergeStates(b, keys)
			numbers[i] = append(numbers[i], t.rows.ids...)
			return err
		})
	}
	if errors.Is(err, errTooManyGroups) {
		return sum, nil, nil
	}
	return sum, numbers, err
}

// Groups is the number of groups so far.
func (t *Totals) Groups() int { return t.table.groups.count() }

// Results lends each call's value for all groups.
func (t *Totals) Results() (results []*vector.Vector, err error) {
	states, results := t.table.stateColumns(0, t.Groups()), make([]*vector.Vector, len(t.spec.results))
	for i, r := range t.spec.results {
		if results[i], err = r.compute(states, &vector.Vector{}, t.Groups()); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Free gives back the memory.
func (t *Totals) Free() { t.table.free() }
