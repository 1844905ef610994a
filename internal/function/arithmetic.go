package function

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
)

func arithmeticTopic() topic {
	return topic{title: "Arithmetic", kind: KindScalar,
		intro: "Integers and decimals are exact, and a result that does not fit its type is an error. " +
			"Division by zero gives NULL.",
		definitions: []definition{
			{
				names:   "+",
				traits:  Traits{Precedence: PrecedenceSum, Growth: GrowthSum, Trend: TrendSum},
				usage:   "x + y",
				doc:     "The sum.",
				example: "0.1 + 0.2",
				forms:   []form{arithmetic('+'), unary("+")},
			},
			{
				names:   "-",
				traits:  Traits{Precedence: PrecedenceSum, Growth: GrowthSum, Trend: TrendDifference},
				usage:   "x - y; -x",
				doc:     "The difference, or the negation.",
				example: "1 - 0.05",
				forms:   []form{arithmetic('-'), unary("-")},
			},
			{
				names:   "*",
				traits:  Traits{Precedence: PrecedenceProduct, Growth: GrowthProduct, Trend: TrendProduct},
				usage:   "x * y",
				example: "1.5 * 0.25",
				forms:   []form{arithmetic('*')},
				doc: "The product. A product of decimals has as many places as its factors together. " +
					"If that is over 20, and the types allow more than 38 digits, it is rounded to leave room " +
					"before the point, but never to fewer than 18 places or than a factor has.",
			},
			{
				names:   "/",
				traits:  Traits{Precedence: PrecedenceProduct, Growth: GrowthQuotient, Trend: TrendQuotient},
				usage:   "x / y",
				doc:     "The quotient: of integers an integer, cut toward zero, and otherwise a double.",
				example: "7 / 2",
				forms:   []form{arithmetic('/')},
			},
			{
				names:   "% mod",
				traits:  Traits{Precedence: PrecedenceProduct, Growth: GrowthRemainder},
				usage:   "x % y; mod(x, y)",
				doc:     "The remainder, with the sign of x.",
				example: "-7 % 3",
				forms:   []form{arithmetic('%')},
			},
			{
				names:   "div //",
				traits:  Traits{Trend: TrendQuotient},
				usage:   "div(x, y)",
				doc:     "The quotient, cut toward zero.",
				example: "div(7.5, 2)",
				forms:   []form{arithmetic('d')},
			},
			{
				names:   "&",
				usage:   "x & y",
				doc:     "Bitwise AND.",
				example: "12 & 10",
				forms:   bitwise(func(a, b int64) int64 { return a & b }),
			},
			{
				names:   "|",
				usage:   "x | y",
				doc:     "Bitwise OR.",
				example: "12 | 10",
				forms:   bitwise(func(a, b int64) int64 { return a | b }),
			},
			{
				names:   "# xor",
				usage:   "x # y",
				doc:     "Bitwise exclusive OR.",
				example: "12 # 10",
				forms:   bitwise(func(a, b int64) int64 { return a ^ b }),
			},
			{
				names: "~", usage: "~x", doc: "Bitwise NOT.", example: "~12", forms: []form{
					takes{integer}.gives(integer, pure1(complement)), takes{bigint}.gives(bigint, pure1(complement)),
				},
			},
			{
				names:   "<<",
				usage:   "x << n",
				doc:     "Shifts left, in 64 bits.",
				example: "1 << 40",
				forms:   []form{takes{bigint, bigint}.gives(bigint, pure2(shiftLeft))},
			},
			{
				names:   ">>",
				usage:   "x >> n",
				doc:     "Shifts right, and keeps the sign.",
				example: "-8 >> 1",
				forms: []form{
					takes{bigint, bigint}.gives(bigint, pure2(func(x, n int64) int64 {
						return shiftLeft(x, -max(n, -64))
					})),
				},
			},
		}}
}

func complement(x int64) int64 { return ^x }

func shiftLeft(x, n int64) int64 {
	if n < 0 {
		return x >> -max(n, -64)
	}
	return x << n
}

func bitwise(f func(a, b int64) int64) []form {
	return []form{takes{integer, integer}.gives(integer, pure2(f)), takes{bigint, bigint}.gives(bigint, pure2(f))}
}

// arithmetic makes the form of one of the operators + - * / %, or of div if op is 'd'.
func arithmetic(op byte) form {
	return func(r *request) *Bound {
		if len(r.args) != 2 {
			return nil
		}
		a, aIsNumber := r.number(0)
		b, bIsNumber := r.number(1)
		t, _ := types.Common(a, b)
		switch {
		case !aIsNumber || !bIsNumber:
			return nil
		case t.IsFloat():
			// Overflow is an error here too, but so unlikely that the optimizer may move the call all the same.
			return &Bound{Params: takes{t, t}, Result: t, Strict: true, NewKernel: stateless(floatKernel(op))}
		case t.IsInteger():
			return integerArithmetic(op, takes{a, b}, t)
		}
		return decimalArithmetic(op, r.leastDecimal(0, a), r.leastDecimal(1, b))
	}
}

func integerArithmetic(op byte, params takes, t types.Type) *Bound {
	b := &Bound{Params: params, Result: t, Strict: true, Fallible: op != '%'}
	switch op {
	case '/', 'd':
		b.NewKernel = quickly(divideByConstant, each2(divideIntegers))
	case '%':
		b.NewKernel = quickly(remainderByConstant, each2(func(c *Call, x, y int64) int64 {
			if y == 0 {
				c.null()
				return 0
			}
			return x % y
		}))
	default:
		b.Cheap, b.NewKernel = true, exactKernel(op, 0)
	}
	return b
}

func divideIntegers(c *Call, x, y int64) int64 {
	if y == 0 {
		c.null()
		return 0
	}
	if y == -1 {
		c.checkFits("/", types.Widen(x).Neg(), true)
	}
	return x / y
}

// leastDecimal counts only the digits that an integer constant has, so that results stay narrow.
func (r *request) leastDecimal(arg int, t types.Type) types.Type {
	if v := r.constants[arg]; v != nil && v.Type.IsInteger() {
		return types.Decimal(v.Unscaled().Digits(), 0)
	}
	return t.AsDecimal()
}

func decimalArithmetic(op byte, a, b types.Type) *Bound {
	scale := int(max(a.Scale, b.Scale))
	aWhole, bWhole := int(a.Precision-a.Scale), int(b.Precision-b.Scale)
	bound := &Bound{Params: takes{cappedDecimal(aWhole, scale), cappedDecimal(bWhole, scale)}, Strict: true,
		Narrow: true}
	whole := max(aWhole, bWhole) + 1
	switch op {
	case '+', '-':
		bound.Cheap, bound.NewKernel = true, exactKernel(op, 0)
	case '*':
		exact := int(a.Scale + b.Scale)
		whole = aWhole + bWhole
		scale = productScale(whole, exact, scale)
		bound.Params, bound.Cheap, bound.NewKernel = takes{a, b}, scale == exact, exactKernel(op, exact-scale)
	case '%':
		whole, bound.NewKernel = min(aWhole, bWhole), eachExact(func(c *Call) types.Int128 {
			_, rest := c.quoRem()
			return rest
		})
	case 'd':
		whole, scale = min(aWhole+scale, types.MaxPrecision), 0
		bound.NewKernel = eachExact(func(c *Call) types.Int128 { quotient, _ := c.quoRem(); return quotient })
	case '/':
		return &Bound{Params: takes{a, b}, Result: double, Strict: true, Narrow: true,
			NewKernel: divideDecimals(int(b.Scale) - int(a.Scale))}
	}
	bound.Result, bound.Fallible = cappedDecimal(whole, scale), whole+scale > types.MaxPrecision
	return bound
}

// productScale gives the places of a product that can have so many digits before and after the point.
//
// Places add up with each factor, and would soon leave no room for the whole part. So a product that may not fit
// keeps at most 20, as many as that of two DECIMAL(38,10) has, and is otherwise rounded. It is never made coarser
// than its finer factor, so a longer chain of factors loses nothing more, and x * 1 is x.
func productScale(whole, exact, finerFactor int) int {
	const longestExact, shortestRounded = 20, 18
	if exact <= longestExact {
		return exact
	}
	return min(exact, max(types.MaxPrecision-whole, finerFactor, shortestRounded))
}

func cappedDecimal(whole, scale int) types.Type {
	return types.Decimal(min(max(whole+scale, 1), types.MaxPrecision), scale)
}

func (c *Call) quoRem() (quotient, remainder types.Int128) {
	if divisor := c.unscaled(1); divisor != (types.Int128{}) {
		return c.unscaled(0).QuoRem(divisor)
	}
	c.null()
	return quotient, remainder
}

// divideDecimals divides whole numbers, so that the result is rounded once: 0.3 / 0.1 is 3.
func divideDecimals(shift int) func() Kernel {
	up, down := math.Pow10(max(shift, 0)), math.Pow10(max(-shift, 0))
	return quickly(func(c *Call) bool { return divideNarrowDecimals(c, up, down) }, each(func(c *Call) float64 {
		divisor := c.unscaled(1).Float64()
		if divisor == 0 {
			c.null()
		}
		return c.unscaled(0).Float64()*up/(divisor*down) + 0
	}))
}

// unary makes the form of +x, -x and abs(x).
func unary(name string) form {
	return func(r *request) *Bound {
		if len(r.args) != 1 {
			return nil
		}
		t, isNumber := r.number(0)
		if !isNumber {
			return nil
		}
		b := &Bound{Params: takes{t}, Result: t, Strict: true, Fallible: t.IsInteger() && name != "+", Narrow: true}
		if t.IsFloat() {
			b.NewKernel = pure1(map[string]func(float64) float64{
				"+": func(x float64) float64 { return x }, "-": func(x float64) float64 { return -x }, "abs": math.Abs,
			}[name])
			return b
		}
		negate, strip := name == "-", name == "abs"
		b.NewKernel = eachExact(func(c *Call) types.Int128 {
			x := c.unscaled(0)
			if negate || strip && x.Hi < 0 {
				return c.checkFits(name, x.Neg(), true)
			}
			return x
		})
		if negate || strip {
			b.NewKernel = quickly(func(c *Call) bool { return changeSigns(c, negate) }, b.NewKernel)
		}
		return b
	}
}

// fitsExact reports whether an unscaled value is in the range of an integer or decimal type.
func fitsExact(v types.Int128, t types.Type) bool {
	if t.Kind == types.KindDecimal {
		return v.FitsPrecision(int(t.Precision))
	}
	low, high := t.IntegerRange()
	return v.FitsInt64() && low <= int64(v.Lo) && int64(v.Lo) <= high
}

// safeBits gives the greatest n such that every value within ±2^n fits both an int64 and the exact type t.
func safeBits(t types.Type) int {
	if t.Kind == types.KindDecimal && t.Precision <= types.MaxNarrowPrecision {
		return bits.Len64(uint64(types.Pow10Int64(int(t.Precision)))-1) - 1
	}
	_, high := t.IntegerRange()
	return bits.Len64(uint64(high)) - 1
}

// checkFits gives back v, the current row's result. It fails if v is out of range for the result's type,
// or if it is not intact, which means that it overflowed 128 bits on the way.
func (c *Call) checkFits(name string, v types.Int128, intact bool) types.Int128 {
	if !intact || !fitsExact(v, c.Out.Type) {
		c.overflow(name)
	}
	return v
}

// overflow fails with the values of the current row.
func (c *Call) overflow(name string) {
	hint := ""
	switch t := c.Out.Type; {
	case t == bigint:
		hint = "; cast an operand to DECIMAL(38,0) or DOUBLE"
	case t.IsInteger():
		hint = "; cast an operand to BIGINT"
	case t.Kind == types.KindDecimal:
		hint = "; cast an operand to DOUBLE"
		if t.Scale > 0 {
			hint += ", or round it to fewer places"
		}
	case t.IsNano():
		hint = ", which holds " + types.NanoRange + "; cast the timestamp to TIMESTAMP"
	case t == date, t.IsTimestamp():
		hint = ", which holds " + types.YearRange
	}
	c.fail(fmt.Errorf("overflow: %s is out of range for %s%s", c.describe(name), c.Out.Type, hint))
}

// describe writes the call with the values of the current row.
func (c *Call) describe(name string) string {
	if IsOperator(name) && len(c.Args) == 2 {
		return c.value(0).Brief() + " " + name + " " + c.value(1).Brief()
	}
	call := name + "("
	for i := range c.Args {
		if i > 0 {
			call += ", "
		}
		call += c.value(i).Brief()
	}
	return call + ")"
}

// exactKernel adds, subtracts or multiplies integers or decimals. It rounds the last drop digits off a product.
//
// It first computes the batch as int64 without checks, and notes how many bits the operands have. Nearly always that
// shows that no row can have overflowed. Only otherwise is the batch computed again, with a check for each row.
func exactKernel(op byte, drop int) func() Kernel {
	name := string(op)
	checked := eachExact(func(c *Call) types.Int128 {
		a, b := c.unscaled(0), c.unscaled(1)
		if op == '*' {
			product, intact := multiplyRounded(a, b, drop)
			return c.checkFits(name, product, intact)
		}
		if op == '-' {
			b = b.Neg()
		}
		sum, intact := a.AddChecked(b)
		return c.checkFits(name, sum, intact)
	})()
	return stateless(func(c *Call) error {
		a, b, t := c.Args[0], c.Args[1], c.Out.Type
		if a.Layout != types.LayoutInt64 || b.Layout != types.LayoutInt64 || drop > 0 {
			return checked(c)
		}
		// A narrow decimal's type has room for any result.
		length := wrapping(op, c.narrow(), a, b)
		if t.Kind == types.KindDecimal && t.Layout() == types.LayoutInt64 || length <= safeBits(t) {
			return nil
		}
		return checked(c)
	})
}

// wrapping computes without checks, and gives n such that no true result is beyond ±2^n.
func wrapping(op byte, out []int64, a, b Arg) int {
	if !a.Constant && !b.Constant {
		switch op {
		case '+':
			return bits.Len64(kernel.Add(out, a.I64, b.I64)) + 1
		case '-':
			return bits.Len64(kernel.Subtract(out, a.I64, b.I64)) + 1
		}
		aBound, bBound := kernel.Multiply(out, a.I64, b.I64)
		return bits.Len64(aBound) + bits.Len64(bBound)
	}
	column, other := a.I64, b.I64
	if a.Constant {
		column, other = other, column
	}
	constant := other[0]
	factor, offset := int64(1), constant
	switch {
	case op == '*':
		return bits.Len64(kernel.Affine(out, column, constant, 0)) + bits.Len64(kernel.Magnitude(constant))
	case op == '-' && a.Constant:
		factor = -1
	case op == '-':
		offset = -constant
	}
	return bits.Len64(kernel.Affine(out, column, factor, offset)|kernel.Magnitude(constant)) + 1
}

func multiplyRounded(a, b types.Int128, drop int) (types.Int128, bool) {
	product, intact := a.MulChecked(b)
	switch {
	case drop == 0:
		return product, intact
	case intact:
		return types.Rescale(product, drop, 0)
	}
	x, unit := new(big.Int).Mul(bigOf(a.Abs()), bigOf(b.Abs())), bigOf(types.Pow10(drop))
	x.Quo(x.Add(x, new(big.Int).Rsh(unit, 1)), unit)
	product.Hi, product.Lo = new(big.Int).Rsh(x, 64).Int64(),
		new(big.Int).And(x, bigOf(types.Int128{Lo: math.MaxUint64})).Uint64()
	if a.Hi^b.Hi < 0 {
		product = product.Neg()
	}
	return product, x.BitLen() < 128
}

func bigOf(v types.Int128) *big.Int {
	x := big.NewInt(v.Hi)
	return x.Add(x.Lsh(x, 64), new(big.Int).SetUint64(v.Lo))
}

func floatKernel(op byte) Kernel {
	return func(c *Call) error {
		a, b, out := c.Args[0].F64, c.Args[1].F64, c.Out.F64
		aMask, bMask := c.Args[0].mask(), c.Args[1].mask()
		combineFloats(c, op)
		if c.Out.Type == types.Real {
			for i, x := range out {
				out[i] = float64(float32(x))
			}
		}
		for i, x := range out {
			if math.Abs(x) > math.MaxFloat64 && !math.IsInf(a[i&aMask], 0) && !math.IsInf(b[i&bMask], 0) &&
				!c.Out.IsNull(i) {
				c.row = i
				c.overflow(string(op))
				break
			}
		}
		return c.err
	}
}

func combineFloats(c *Call, op byte) {
	a, b, out := c.Args[0].F64, c.Args[1].F64, c.Out.F64
	aMask, bMask := c.Args[0].mask(), c.Args[1].mask()
	switch op {
	case '+':
		for i := range out {
			out[i] = a[i&aMask] + b[i&bMask]
		}
	case '-':
		for i := range out {
			out[i] = a[i&aMask] - b[i&bMask]
		}
	case '*':
		for i := range out {
			out[i] = a[i&aMask] * b[i&bMask]
		}
	default:
		divideFloats(c, op)
	}
}

func divideFloats(c *Call, op byte) {
	a, b, out := c.Args[0].F64, c.Args[1].F64, c.Out.F64
	aMask, bMask := c.Args[0].mask(), c.Args[1].mask()
	for i := range out {
		switch x, y := a[i&aMask], b[i&bMask]; {
		case y == 0:
			c.row = i
			c.null()
		case op == '/':
			out[i] = x / y
		case op == '%':
			out[i] = math.Mod(x, y)
		default:
			out[i] = math.Trunc(x / y)
		}
	}
}
