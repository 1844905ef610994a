package function

import (
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// The binder builds SQLite's meaning from the functions here. A query cannot call them.

// MaxExactInteger is the magnitude up to which a DOUBLE holds every integer.
const MaxExactInteger = 1<<53 - 1

// HandOver has SQLite run the query, as soon as a row reaches the call with an argument that is not NULL.
func HandOver(arg, result types.Type, why *sqlerr.NeedsSQLite) *Bound {
	kernel := stateless(func(c *Call) error {
		for row := range c.Rows {
			if !c.Out.IsNull(row) {
				return why
			}
		}
		return nil
	})
	return &Bound{
		Name: "hand_over", Params: takes{arg}, Result: result, Strict: true, Fallible: true, NewKernel: kernel,
	}
}

// Exact gives a BIGINT or a DOUBLE as a DOUBLE. It hands over a number so large that an integer could lose digits.
func Exact(arg types.Type) *Bound {
	check := func(c *Call, f float64) float64 {
		if f > MaxExactInteger || f < -MaxExactInteger {
			c.fail(sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "it mixes reals with integers of over 53 bits"))
		}
		return f + 0 // An integer has no negative zero.
	}
	b := &Bound{Name: "exact", Params: takes{arg}, Result: double, Strict: true, Fallible: true}
	if b.NewKernel = each1(check); arg == bigint {
		b.NewKernel = each1(func(c *Call, i int64) float64 { return check(c, float64(i)) })
	}
	return b
}

// IfPresent gives its second argument, a BIGINT or a TEXT, unless the first is NULL. Unlike a CASE it is never
// optimized away, so a column in the first is read, and the scan checks the storage class that a sample suggested.
func IfPresent(arg, result types.Type) *Bound {
	b := &Bound{Name: "if_present", Params: takes{arg, result}, Result: result, Strict: true}
	if b.NewKernel = each(func(c *Call) int64 { return c.Args[1].I64[c.row&c.Args[1].mask()] }); result == text {
		b.NewKernel = each(func(c *Call) string { return c.Args[1].Str[c.row&c.Args[1].mask()] })
	}
	return b
}
