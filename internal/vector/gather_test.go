package vector

import (
	"math/rand/v2"
	"testing"

	"github.com/daftui/daftui/internal/types"
)

func TestGatherNulls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		from := New(types.BigInt, 1+random.IntN(300))
		for range random.IntN(4) * random.IntN(40) {
			from.SetNull(random.IntN(from.Len()))
		}
		at, rows := random.IntN(70), make([]int32, random.IntN(200))
		for i := range rows {
			rows[i] = int32(random.IntN(from.Len()))
		}
		to, hasNulls := New(types.BigInt, at+len(rows)+1), false
		to.GatherNulls(at, from.Valid, rows)
		for i := range to.Len() {
			want := i >= at && i-at < len(rows) && from.IsNull(int(rows[i-at]))
			if hasNulls = hasNulls || want; to.IsNull(i) != want {
				t.Fatalf("row %d is NULL: %t", i, !want)
			}
		}
		if !hasNulls && to.Valid != nil {
			t.Fatal("a vector without NULLs got a bitmap")
		}
		some := rows[:min(len(rows), 64)]
		if from.Valid != nil && gatherWord(from.Valid, some) != gatherWordPlain(from.Valid, some) {
			t.Fatalf("the twins differ on rows %v", some)
		}
	}
}
