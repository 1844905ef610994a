package aggregate

import (
	"testing"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Snapshots come round again and again, while the range of one key grows.
func TestWideningARangeKeepsTheGroups(t *testing.T) {
	const rows, places = 1000, 5
	for _, step := range []int64{1, 1 << 20} { // The codes fit an array, or do not.
		budget := memory.NewBudget(64 << 20)
		defer budget.Close()
		g := newGroups(budget.NewAccount(), []types.Type{types.BigInt, types.BigInt, types.Boolean})
		if err := g.keys.Grow(4 * rows * places); err != nil {
			t.Fatal(err)
		}
		index, ids := newCodeIndex(g, 8<<20), make([]int32, rows)
		for batch := range 3 * places {
			place, item := vector.New(types.BigInt, rows), vector.New(types.BigInt, rows)
			for i := range rows {
				place.I64[i], item.I64[i] = int64(batch%places), int64(i)*step
			}
			item.SetNull(7)
			suits, err := index.findOrAdd([]*vector.Vector{place, item, vector.New(types.Boolean, rows)}, rows, ids)
			if !suits || err != nil {
				t.Fatal(suits, err)
			}
			for i, id := range ids {
				if want := batch%places*rows + i; int(id) != want {
					t.Fatalf("step %d: row %d of batch %d has group %d, want %d", step, i, batch, id, want)
				}
			}
		}
	}
}
