package column

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func TestFixedDecimalsAtEveryWidth(t *testing.T) {
	const n = 20
	random := rand.New(rand.NewPCG(1, 2))
	for width := 1; width <= 16; width++ {
		data := make([]byte, n*width)
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		wide, narrow := vector.New(types.Decimal(38, 0), n), vector.New(types.Decimal(18, 0), n)
		wideErr, narrowErr := fixedDecimals(wide, 0, n, data, width), fixedDecimals(narrow, 0, n, data, width)
		if wideErr != nil || (narrowErr == nil) != (width <= 8) {
			t.Fatalf("width %d: errors %v and %v", width, wideErr, narrowErr)
		}
		for i := range n {
			if want, _ := bigEndian(string(data[i*width:][:width])); wide.I128[i] != want || width <= 8 &&
				types.Widen(narrow.I64[i]) != want {
				t.Fatalf("width %d: got %v and %v, want %v", width, wide.I128[i], narrow.I64[i], want)
			}
		}
	}
}

func BenchmarkFixedDecimals(b *testing.B) {
	for width, precision := range map[int]int{7: 15, 16: 38} {
		v, data := vector.New(types.Decimal(precision, 2), vector.BatchRows), make([]byte, width*vector.BatchRows)
		b.Run(fmt.Sprint(width, " bytes"), func(b *testing.B) {
			for b.Loop() {
				_ = fixedDecimals(v, 0, v.Len(), data, width)
			}
		})
	}
}
