package function

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/sqlerr"
)

func sqliteOperatorTopic() topic {
	bits := func(f func(a, b int64) int64) []form { return []form{takes{bigint, bigint}.gives(bigint, pure2(f))} }
	return topic{title: "Operators", kind: KindScalar,
		intro: "Arithmetic on two integers gives an integer, and with a real it gives a real. " +
			"Text counts as the number with which it starts. " +
			"SQLite runs a query in which an integer overflows.",
		definitions: []definition{
			{
				names: "+", usage: "x + y", doc: "The sum.", example: "0.1 + 0.2",
				traits: Traits{Precedence: PrecedenceSum, Growth: GrowthSum, Trend: TrendSum},
				forms:  []form{sqliteArithmetic('+')},
			},
			{
				names: "-", usage: "x - y; -x", doc: "The difference, or the negation.", example: "'12 kg' - 2",
				traits: Traits{Precedence: PrecedenceSum, Growth: GrowthSum, Trend: TrendDifference},
				forms:  []form{sqliteArithmetic('-'), sqliteNegation},
			},
			{
				names: "*", usage: "x * y", doc: "The product.", example: "1.5 * 3",
				traits: Traits{Precedence: PrecedenceProduct, Growth: GrowthProduct, Trend: TrendProduct},
				forms:  []form{sqliteArithmetic('*')},
			},
			{
				names: "/", usage: "x / y", doc: "The quotient, or NULL if y is zero.", example: "7 / 2",
				traits: Traits{Precedence: PrecedenceProduct, Growth: GrowthQuotient, Trend: TrendQuotient},
				forms:  []form{sqliteArithmetic('/')},
			},
			{
				names: "%", usage: "x % y", doc: "The remainder of the two as integers.", example: "5.5 % 2",
				traits: Traits{Precedence: PrecedenceProduct, Growth: GrowthRemainder},
				forms:  []form{sqliteArithmetic('%')},
			},
			{
				names: "&", usage: "x & y", doc: "Bitwise AND.", example: "12 & 10",
				forms: bits(func(a, b int64) int64 { return a & b }),
			},
			{
				names: "|", usage: "x | y", doc: "Bitwise OR.", example: "12 | 10",
				forms: bits(func(a, b int64) int64 { return a | b }),
			},
			{
				names: "~", usage: "~x", doc: "Bitwise NOT.", example: "~12",
				forms: []form{takes{bigint}.gives(bigint, pure1(complement))},
			},
			{names: "<<", usage: "x << n", doc: "Shifts left.", example: "1 << 40", forms: bits(shiftLeft)},
			{
				names: ">>", usage: "x >> n", doc: "Shifts right, and keeps the sign.", example: "-8 >> 1",
				forms: bits(func(x, n int64) int64 { return shiftLeft(x, -max(n, -64)) }),
			},
			{
				names: "||", usage: "x || y", doc: "The two as text, joined.", example: "1.0 || 'a'",
				forms: []form{takes{text, text}.gives(text, each2(func(c *Call, a, b string) string {
					if !c.mayMakeText(len(a) + len(b)) {
						return ""
					}
					return c.keep(append(append(c.buffer(), a...), b...))
				}))},
			},
		}}
}

// mayMakeText reports whether one value may have so many bytes. If not, it ends the batch.
func (c *Call) mayMakeText(bytes int) bool {
	if bytes > longestText {
		c.handOver("a text is longer than the engine allows")
		return false
	}
	return c.mayMake(bytes)
}

func sqliteArithmetic(op byte) form {
	return func(r *request) *Bound {
		switch {
		case slices.Contains(r.args, double):
			return realArithmetic(op)(r)
		case slices.ContainsFunc(r.args, isStringClass):
			return nil // The result's type would depend on the row.
		}
		b := integerArithmetic(op, takes{bigint, bigint}, bigint)
		b.NewKernel = handingOverOnOverflow(b.NewKernel)
		return b
	}
}

// handingOverOnOverflow makes SQLite run a query in which a kernel on integers fails.
func handingOverOnOverflow(newKernel func() Kernel) func() Kernel {
	return func() Kernel {
		kernel := newKernel()
		return func(c *Call) error {
			if kernel(c) != nil {
				return sqlerr.OnlySQLite(sqlerr.ReasonOverflow, "an integer overflows")
			}
			return nil
		}
	}
}

func realArithmetic(op byte) form {
	if op == '%' {
		return takes{bigint, bigint}.gives(double, each2(func(c *Call, x, y int64) float64 {
			if y == 0 {
				c.null()
				return 0
			}
			return float64(x % y)
		}))
	}
	return takes{double, double}.gives(double, stateless(func(c *Call) error {
		combineFloats(c, op)
		c.nullifyNaNs()
		return nil
	}))
}

// nullifyNaNs makes NULL of each result that is not a number, as SQLite has no NaN.
func (c *Call) nullifyNaNs() {
	for i, x := range c.Out.F64 {
		if math.IsNaN(x) {
			c.row = i
			c.null()
		}
	}
}

func sqliteNegation(r *request) *Bound {
	if slices.Contains(r.args, double) {
		return takes{double}.gives(double, pure1(func(f float64) float64 { return 0 - f }))(r)
	}
	return onInteger("-")(r)
}

// onInteger is the form of -x or abs(x) for an integer.
func onInteger(name string) form {
	return func(r *request) *Bound {
		if !slices.Equal(r.classes(), takes{bigint}) {
			return nil
		}
		b := unary(name)(&request{args: takes{bigint}})
		b.NewKernel = handingOverOnOverflow(b.NewKernel)
		return b
	}
}
