package column

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/daftui/daftui/internal/vector"
)

// codedWindow has random codes below 100, of which so many percent are kept, and about half of its rows selected.
func codedWindow(random *rand.Rand, rows, percent int) (w *Window, keep []uint8, some []int32) {
	w, keep, some = &Window{Rows: rows}, make([]uint8, 100), []int32{}
	for i := range percent {
		keep[i] = 1
	}
	for row := range int32(rows) {
		if w.Codes = append(w.Codes, random.Uint32N(100)); random.IntN(2) == 0 {
			some = append(some, row)
		}
	}
	return w, keep, some
}

func TestSelectCoded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for rows := 1; rows < 300; rows++ {
		w, keep, some := codedWindow(random, rows, random.IntN(101))
		kept := func(rows []int32) []int32 {
			return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return keep[w.Codes[row]] == 0 })
		}
		if got, want := w.SelectCoded(keep, nil, make([]int32, rows)),
			kept(vector.AllRows(rows)); !slices.Equal(got, want) {
			t.Fatalf("of all %d rows got %v, want %v", rows, got, want)
		}
		want := kept(some)
		if got := w.SelectCoded(keep, some, some); !slices.Equal(got, want) {
			t.Fatalf("of some of %d rows got %v, want %v", rows, got, want)
		}
	}
}

func BenchmarkSelectCoded(b *testing.B) {
	for _, percent := range []int{2, 15, 50, 98} {
		w, keep, some := codedWindow(rand.New(rand.NewPCG(1, 2)), vector.BatchRows, percent)
		out := make([]int32, w.Rows)
		for name, rows := range map[string][]int32{"all": nil, "half": some} {
			b.Run(fmt.Sprint(name, "/", percent), func(b *testing.B) {
				for b.Loop() {
					w.SelectCoded(keep, rows, out)
				}
			})
		}
	}
}
