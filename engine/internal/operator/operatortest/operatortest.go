// Package operatortest sets operators up for tests and benchmarks.
package operatortest

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Env makes an environment with a large budget, which the returned function frees.
func Env(t testing.TB, allowance int64, batchRows int) (operator.Env, func()) {
	budget := memory.NewBudget(2 << 30)
	store := exchange.NewStore(budget, exchange.Config{BatchRows: batchRows})
	return operator.Env{
		Context: t.Context(), Store: store, Account: budget.NewAccount(), Allowance: allowance, BatchRows: batchRows,
		Note: func(string) {},
	}, budget.Close
}

// SpillingEnv is Env, except that every page goes to disk.
func SpillingEnv(t testing.TB, allowance int64, batchRows int) (operator.Env, func()) {
	env, free := Env(t, allowance, batchRows)
	env.Store = exchange.NewStore(env.Account.Budget(), exchange.Config{
		BatchRows: batchRows, SpillAll: true,
		CreateFile: func() (exchange.File, error) { return exchange.CreateFile(t.TempDir()) },
	})
	return env, func() {
		if err := env.Store.Close(); err != nil {
			t.Error(err)
		}
		free()
	}
}

// Workers runs tasks on so many goroutines.
func Workers(workers int) exchange.Parallel {
	return exchange.Parallel{Workers: workers, Run: func(n int, task func(int) error) error {
		var group errgroup.Group
		group.SetLimit(workers)
		for i := range n {
			group.Go(func() error { return task(i) })
		}
		return group.Wait()
	}}
}

// Columns makes columns of the given types, with ids from first.
func Columns(first int, schema ...types.Type) []expr.Column {
	columns := make([]expr.Column, len(schema))
	for i, t := range schema {
		columns[i] = expr.Column{ID: expr.ColumnID(first + i), Name: fmt.Sprint("c", first+i), Type: t}
	}
	return columns
}

// Pages stores batches.
func Pages(env operator.Env, schema []types.Type, batches ...*vector.Batch) ([]*exchange.Page, error) {
	writer := env.Store.New(env.Account, schema, exchange.Options{}).NewWriter(env.Allowance)
	for _, b := range batches {
		if err := writer.Push(b); err != nil {
			return nil, err
		}
	}
	return writer.Take()
}

// Integers makes full batches of BIGINT columns, each a function of the row's number.
func Integers(rows int, columns ...func(row int64) int64) (batches []*vector.Batch) {
	for first := 0; first < rows; first += vector.BatchRows {
		b := &vector.Batch{Rows: min(vector.BatchRows, rows-first)}
		for _, of := range columns {
			column := vector.New(types.BigInt, b.Rows)
			for i := range column.I64 {
				column.I64[i] = of(int64(first + i))
			}
			b.Columns = append(b.Columns, column)
		}
		batches = append(batches, b)
	}
	return batches
}

// Scattered spreads row numbers evenly, and in no order, over so many values.
func Scattered(values int64) func(int64) int64 {
	return func(row int64) int64 { return row * 2654435761 % values }
}
