package sqlite

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

func TestATypedNumberIsReadExactlyOrRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		// Up to 11 digits, of which the last is not 0, and stands for 10 to the power of exponent.
		digits, exponent := r.Int64N(types.Pow10Int64(r.IntN(11)))*10+1+r.Int64N(9), 5-r.IntN(36)
		text, decimal := fmt.Sprintf("%de%d", digits, exponent), types.Decimal(38, r.IntN(21))
		got, remark, fits := asDecimal(decimal, capi.Value{Kind: capi.Real, Real: must(strconv.ParseFloat(text, 64))})
		if fits != (-exponent <= int(decimal.Scale)) ||
			fits && (remark != "" || got.Unscaled() != must(types.ParseDecimal(text, decimal))) {
			t.Fatalf("%s as %s: got %s, %q, %v", text, decimal, got, remark, fits)
		}
	}
}

func TestABalanceKeptInDoublesIsReadAsItsCents(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		balance, cents := 0.0, int64(0)
		for step := range 20 {
			amount := r.Int64N(100_000)
			if step == 19 {
				amount = -cents + r.Int64N(3)
			}
			balance, cents = balance+float64(amount)/100, cents+amount
			got, remark, fits := asDecimal(types.Decimal(12, 2), capi.Value{Kind: capi.Real, Real: balance})
			if !fits || got.Unscaled() != types.Widen(cents) || (remark == "") != (balance == float64(cents)/100) {
				t.Fatalf("%v for %d cents: got %s, %q, %v", balance, cents, got, remark, fits)
			}
		}
	}
}
