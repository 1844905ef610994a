package aggregate

import (
	"slices"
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
		index, ids := newCodeIndex(g, 8<<20, 0), make([]int32, rows)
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

// Ascending keys get room to spare above them. That room is given up when they begin again.
func TestKeysThatComeRoundTakeAnArrayOfTheirRange(t *testing.T) {
	const rows, items, places = 1000, 9000, 4
	budget := memory.NewBudget(64 << 20)
	defer budget.Close()
	g := newGroups(budget.NewAccount(), []types.Type{types.BigInt, types.BigInt, types.BigInt})
	if err := g.keys.Grow(2 * items * places); err != nil {
		t.Fatal(err)
	}
	index, ids := newCodeIndex(g, 8<<20, items*places), make([]int32, rows)
	for first := 0; first < 2*items*places; first += rows {
		item, place := vector.New(types.BigInt, rows), vector.New(types.BigInt, rows)
		for i := range rows {
			item.I64[i], place.I64[i] = int64((first+i)%items), int64(first/items%places)
		}
		if suits, err := index.findOrAdd([]*vector.Vector{item, place, place}, rows, ids); !suits || err != nil {
			t.Fatal(suits, err)
		}
		for i, id := range ids {
			if got := g.keys.Columns; got[0].I64[id] != item.I64[i] || got[1].I64[id] != place.I64[i] {
				t.Fatalf("row %d is in the group of other keys", first+i)
			}
		}
	}
	if most := 2 * items * places * places; index.size == 0 || index.size > most {
		t.Errorf("the array has %d entries, want from 1 to %d", index.size, most)
	}
}

func TestAKeyThatIsNullOnlyLaterGetsAGroupOfItsOwn(t *testing.T) {
	budget := memory.NewBudget(64 << 20)
	defer budget.Close()
	g := newGroups(budget.NewAccount(), []types.Type{types.BigInt})
	if err := g.keys.Grow(8); err != nil {
		t.Fatal(err)
	}
	index, ids := newCodeIndex(g, 8<<20, 0), make([]int32, 2)
	for _, want := range [][]int32{{0, 0}, {0, 1}, {0, 0}, {1, 1}} {
		key := vector.New(types.BigInt, len(ids))
		for row, group := range want {
			if group == 1 {
				key.SetNull(row)
			}
		}
		suits, err := index.findOrAdd([]*vector.Vector{key}, len(ids), ids)
		if !suits || err != nil || !slices.Equal(ids, want) {
			t.Fatalf("got the groups %v (%v, %v), want %v", ids, suits, err, want)
		}
	}
}
