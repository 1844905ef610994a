package types

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendIntAgreesWithStrconv(t *testing.T) {
	r, values := rand.New(rand.NewPCG(1, 2)), []int64{math.MinInt64, math.MaxInt64}
	for n := range int64(10_000) {
		values = append(values, n, n*10_000+9_999-n, int64(r.Uint64())>>r.IntN(64), Pow10Int64(int(n%19))-n%2)
	}
	for _, v := range values {
		if got := string(AppendInt([]byte("x"), v)); got != "x"+strconv.FormatInt(v, 10) {
			t.Fatalf("%d is written as %s", v, got)
		}
	}
}
