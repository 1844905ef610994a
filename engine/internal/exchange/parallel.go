package exchange

import "github.com/daftui/daftui/internal/memory"

// Parallel lets an operator run tasks on the workers of its stage.
type Parallel struct {
	Workers int
	// Run runs the tasks numbered 0 to n-1, perhaps at once, and gives the first error.
	Run func(n int, task func(i int) error) error
}

// Shares cuts n items into a few tasks for each worker. Every share but the last is a multiple of unit.
func (p Parallel) Shares(n, unit int, work func(first, end int) error) error {
	const tasksPerWorker, mostUnits = 4, 16
	size := unit * min(n/(unit*tasksPerWorker*p.Workers)+1, mostUnits)
	return p.Run((n+size-1)/size, func(i int) error { return work(i*size, min(n, (i+1)*size)) })
}

// MakeShared is memory.Make, with the workers sharing the zeroing.
func MakeShared[T any](account *memory.Account, n int, parallel Parallel) ([]T, error) {
	const unit = 256 << 10
	values, isZero, err := memory.MakeStale[T](account, n)
	if err != nil || isZero {
		return values, err
	}
	block := memory.Bytes(values)
	if len(block) <= unit {
		clear(block)
		return values, nil
	}
	return values, parallel.Shares(len(block), unit, func(first, end int) error {
		clear(block[first:end])
		return nil
	})
}
