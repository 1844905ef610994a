package local

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/tpch"
)

// carelessCatalog has readers that emit their first column from a block which they have freed already.
type (
	carelessCatalog struct{ catalog.Catalog }
	carelessTable   struct{ catalog.Table }
	carelessScan    struct{ catalog.Scan }
	carelessReader  struct {
		catalog.Reader
		account *memory.Account
	}
)

func (c carelessCatalog) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	table, err := c.Catalog.Table(ctx, schema, name)
	return carelessTable{table}, err
}

func (t carelessTable) Scan(ctx context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	scan, err := t.Table.Scan(ctx, request)
	return carelessScan{scan}, err
}

func (s carelessScan) NewReader(account *memory.Account, batchRows int) (catalog.Reader, error) {
	reader, err := s.Scan.NewReader(account, batchRows)
	return carelessReader{reader, account}, err
}

func (r carelessReader) Read(ctx context.Context, task int, emit func(*vector.Batch) error) error {
	return r.Reader.Read(ctx, task, func(b *vector.Batch) error {
		values, err := memory.Make[int64](r.account, b.Rows)
		if err != nil {
			return err
		}
		column := *b.Columns[0]
		column.I64 = values[:copy(values, column.I64)]
		r.account.Free(memory.Bytes(values))
		return emit(&vector.Batch{Columns: []*vector.Vector{&column}, Rows: b.Rows})
	})
}

func TestPoisonCatchesUseAfterFree(t *testing.T) {
	table := catalogtest.NewTable("t", "a BIGINT")
	table.Insert("42")
	r := &rig{t: t, dir: t.TempDir(), local: New(func(context.Context, backend.Query) (catalog.Catalog, error) {
		return carelessCatalog{catalogtest.New(table)}, nil
	})}
	for _, poison := range []bool{false, true} {
		r.local.Tuning.Poison = poison
		rows, _, err := r.run(t.Context(), r.query("SELECT a FROM t", 256<<20))
		if unnoticed := slices.Equal(rows, []string{"42|"}); err != nil || unnoticed == poison {
			t.Errorf("with poison %v: got %v and %v", poison, rows, err)
		}
	}
}

func TestPoisonCatchesABatchThatIsKept(t *testing.T) {
	b := &vector.Batch{Rows: 1, Columns: []*vector.Vector{
		vector.FromValues(types.BigInt, types.IntValue(42)), vector.FromValues(types.Text, types.TextValue("kept")),
	}}
	var numbers []int64
	var text, during string
	err := operator.Poisoned(func(lent *vector.Batch) error {
		numbers, text = lent.Columns[0].I64, lent.Columns[1].Str[0]
		during = fmt.Sprint(numbers, text)
		return nil
	})(b)
	if err != nil || during != "[42]kept" || numbers[0] == 42 || text == "kept" {
		t.Errorf("read %s while it was lent, and %v %q afterwards: %v", during, numbers, text, err)
	}
}

// The SQL corpus reads tables in memory. These queries add Parquet's pages and dictionaries, with and without spilling.
func TestPoisonChangesNoAnswerOfTPCH(t *testing.T) {
	const scale = 0.005
	r := newRig(t, scale, Tuning{})
	for number := 1; number <= tpch.QueryCount; number++ {
		sql, _ := tpch.Query(number, scale)
		var answers [][]string
		for _, tuning := range []Tuning{{}, {Poison: true}, {Poison: true, ForceSpill: true, BatchRows: 512}} {
			r.local.Tuning = tuning
			rows, _, err := r.run(t.Context(), r.query(sql, 256<<20))
			if answers = append(answers, rows); err != nil || !slices.Equal(rows, answers[0]) {
				t.Errorf("Q%d with %+v: got %.200v and %v, want %.200v", number, tuning, rows, err, answers[0])
			}
		}
	}
}
