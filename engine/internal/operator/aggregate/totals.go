package aggregate

import (
	"errors"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/vector"
)

// Totals aggregates in one step and tells each row's group, for a window over whole partitions. It cannot spill.
type Totals struct {
	env       operator.Env
	spec      *Spec
	arguments *expr.Evaluator
	table     *table
	keys      vector.Batch
}

// NewTotals makes totals without groups.
func NewTotals(env operator.Env, spec *Spec) (*Totals, error) {
	arguments, err := expr.NewEvaluator(spec.arguments, spec.input)
	return &Totals{env: env, spec: spec, arguments: arguments, table: newTable(env.Account, spec, spec.states)}, err
}

// Add takes in a batch and lends its rows' groups, or nil if they would outgrow the allowance.
func (t *Totals) Add(b *vector.Batch) ([]int32, error) {
	if !t.table.fits(b.Rows, t.env.Allowance) {
		return nil, nil
	}
	arguments, err := t.arguments.EvalNarrow(b)
	if err != nil {
		return nil, err
	}
	if err := t.table.begin(b.Rows); err != nil {
		return nil, err
	}
	if err := t.table.assignByHash(operator.Pick(&t.keys, b, t.spec.keys).Columns); err != nil {
		return nil, err
	}
	return t.table.rows.ids, t.table.accumulate(arguments)
}

// MergeTotals adds up totals of other rows. For each, it gives the number that each of its
// groups has in the sum, or nil for all if that would outgrow the allowance.
func MergeTotals(env operator.Env, spec *Spec, parts []*Totals) (sum *Totals, numbers [][]int32, err error) {
	sum, numbers = &Totals{env: env, spec: spec, table: newTable(env.Account, spec, spec.mergers)}, make([][]int32, len(parts))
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
