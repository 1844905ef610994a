// Package operator holds what the engine's operators share, and the simple
// ones. Join, aggregate, sort and window are in the packages below it.
package operator

import (
	"context"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Emit takes a batch, which it borrows until it returns.
type Emit = func(*vector.Batch) error

// Env is the resources of one worker's instance of an operator.
type Env struct {
	// Context ends when the query does. A loop that can run long without emitting checks it.
	Context context.Context
	Store   *exchange.Store
	Account *memory.Account
	// Allowance is how much the instance may hold that cannot be spilled. It
	// keeps anything more in exchanges.
	Allowance int64
	BatchRows int
	// Note adds to the run record a choice that the operator made.
	Note func(string)
	// Timings measures the operator's expressions. It may be nil.
	Timings *expr.Timings
}

// Serial runs tasks one by one on the calling worker.
func (env Env) Serial(n int, task func(int) error) error {
	for i := range n {
		if err := env.Context.Err(); err != nil {
			return err
		}
		if err := task(i); err != nil {
			return err
		}
	}
	return nil
}

// Alone is a Parallel that runs every task on the calling worker.
func (env Env) Alone() exchange.Parallel { return exchange.Parallel{Workers: 1, Run: env.Serial} }

// Each passes some columns of pages to emit.
func (env Env) Each(pages []*exchange.Page, columns []int, emit Emit) error {
	reader := exchange.NewReader(env.Account, columns)
	defer reader.Close()
	return reader.Each(pages, func(b *vector.Batch) error {
		if err := env.Context.Err(); err != nil {
			return err
		}
		return emit(b)
	})
}

// Repartition copies pages into a new exchange. With consume it frees each page once copied.
func (env Env) Repartition(
	schema []types.Type, pages []*exchange.Page, options exchange.Options, consume bool,
) (*exchange.Exchange, error) {
	parts := env.Store.New(env.Account, schema, options)
	writer, done := parts.NewWriter(env.Allowance/2), 0
	err := env.Each(pages, exchange.AllColumns(len(schema)), func(b *vector.Batch) error {
		if consume {
			exchange.Free(pages[done : done+1]) // It stays until the reader lets go of it.
		}
		done++
		return writer.Push(b)
	})
	if err != nil {
		return nil, err
	}
	return parts, writer.Close()
}

// FanOut is the number of partitions into which size bytes must be split for each to fit the allowance.
func (env Env) FanOut(size int64) int {
	const most, pageBytes = 256, 16 << 10
	return int(max(2, min(3*size/(2*env.Allowance)+1, env.Allowance/2/pageBytes, most)))
}

// Pick makes out a view of some columns of b.
func Pick(out, b *vector.Batch, columns []int) *vector.Batch {
	out.Columns, out.Rows = out.Columns[:0], b.Rows
	for _, c := range columns {
		out.Columns = append(out.Columns, b.Columns[c])
	}
	return out
}

// Ascending gives the rows from first up to end, in rows' storage.
func Ascending(rows []int32, first, end int) []int32 {
	rows = vector.Resize(rows, end-first)
	for i := range rows {
		rows[i] = int32(first + i)
	}
	return rows
}
