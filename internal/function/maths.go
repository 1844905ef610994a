package function

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"strconv"

	"github.com/daftui/daftui/internal/types"
)

func mathsTopic() topic {
	one, two, whole := takes{double}, takes{double, double}, takes{bigint, bigint}
	total := func(f func(float64) float64) []form { return []form{one.gives(double, pure1(f))} }
	test := func(f func(float64) bool) []form { return []form{one.gives(boolean, pure1(f))} }
	return topic{title: "Mathematics", kind: KindScalar,
		intro: "`abs`, `width_bucket` and the rounding functions are exact for integers and decimals. " +
			"Functions of real numbers work on doubles. An argument for which a function is not defined is an error.",
		definitions: []definition{
			{
				names:   "abs @",
				traits:  Traits{Growth: GrowthSum, Gauge: GaugeMagnitude},
				usage:   "abs(x)",
				doc:     "The absolute value.",
				example: "abs(-1.50)",
				forms:   []form{unary("abs")},
			},
			{
				names:   "sign",
				usage:   "sign(x)",
				doc:     "-1, 0 or 1.",
				example: "sign(-1.5)",
				forms: []form{one.gives(integer, pure1(func(x float64) int64 {
					return int64(types.BoolToInt(x > 0) - types.BoolToInt(x < 0))
				}))},
			},
			{
				names:   "round",
				traits:  Traits{Growth: GrowthSum},
				usage:   "round(x [, places])",
				doc:     "Rounds to the nearest, with halves away from zero. Places may be negative.",
				example: "round(2.675, 2)",
				forms:   []form{rounding("round", nearest)},
			},
			{
				names:   "trunc truncate",
				traits:  Traits{Growth: GrowthSum},
				usage:   "trunc(x [, places])",
				doc:     "Rounds toward zero.",
				example: "trunc(-2.675, 1)",
				forms:   []form{rounding("trunc", towardZero)},
			},
			{
				names:   "floor",
				traits:  Traits{Growth: GrowthSum, Trend: TrendRises},
				usage:   "floor(x)",
				doc:     "Rounds down.",
				example: "floor(-2.5)",
				forms:   []form{rounding("floor", down)},
			},
			{
				names:   "ceil ceiling",
				traits:  Traits{Growth: GrowthSum},
				usage:   "ceil(x)",
				doc:     "Rounds up.",
				example: "ceil(-2.5)",
				forms:   []form{rounding("ceil", up)},
			},
			{
				names:   "sqrt |/",
				usage:   "sqrt(x)",
				doc:     "The square root.",
				example: "sqrt(2)",
				forms:   partial("sqrt", math.Sqrt),
			},
			{names: "cbrt ||/", usage: "cbrt(x)", doc: "The cube root.", example: "cbrt(27)", forms: total(math.Cbrt)},
			{
				names:   "power pow ^",
				usage:   "power(x, y); x ^ y",
				doc:     "x to the power y.",
				example: "2 ^ 10",
				forms:   []form{partial2("power", power)},
			},
			{
				names:   "exp",
				usage:   "exp(x)",
				doc:     "e to the power x.",
				example: "round(exp(1), 6)",
				forms:   partial("exp", math.Exp),
			},
			{
				names:   "ln",
				usage:   "ln(x)",
				doc:     "The natural logarithm.",
				example: "round(ln(10), 6)",
				forms:   partial("ln", naturalLog),
			},
			{
				names:   "log log10",
				usage:   "log(x); log(base, x)",
				doc:     "The logarithm, by default to base 10.",
				example: "log(1000)",
				forms: append(
					partial("log", func(x float64) float64 { return logarithm(10, x) }), partial2("log", logarithm),
				),
			},
			{
				names:   "log2",
				usage:   "log2(x)",
				doc:     "The logarithm to base 2.",
				example: "log2(1024)",
				forms:   partial("log2", func(x float64) float64 { return logarithm(2, x) }),
			},
			{
				names:   "pi",
				usage:   "pi()",
				doc:     "The number π.",
				example: "pi()",
				forms:   []form{takes{}.gives(double, each(func(*Call) float64 { return math.Pi }))},
			},
			{
				names:   "degrees",
				usage:   "degrees(x)",
				doc:     "Radians as degrees.",
				example: "degrees(pi())",
				forms:   total(func(x float64) float64 { return x / (math.Pi / 180) }),
			},
			{
				names:   "radians",
				usage:   "radians(x)",
				doc:     "Degrees as radians.",
				example: "radians(180)",
				forms:   total(func(x float64) float64 { return x * (math.Pi / 180) }),
			},
			{
				names:   "sin",
				usage:   "sin(x)",
				doc:     "The sine.",
				example: "sin(pi() / 2)",
				forms:   partial("sin", math.Sin),
			},
			{names: "cos", usage: "cos(x)", doc: "The cosine.", example: "cos(pi())", forms: partial("cos", math.Cos)},
			{
				names:   "tan",
				usage:   "tan(x)",
				doc:     "The tangent.",
				example: "round(tan(1), 6)",
				forms:   partial("tan", math.Tan),
			},
			{
				names:   "cot",
				usage:   "cot(x)",
				doc:     "The cotangent.",
				example: "round(cot(1), 6)",
				forms:   total(func(x float64) float64 { return 1 / math.Tan(x) }),
			},
			{
				names:   "asin",
				usage:   "asin(x)",
				doc:     "The inverse sine.",
				example: "degrees(asin(1))",
				forms:   partial("asin", math.Asin),
			},
			{
				names:   "acos",
				usage:   "acos(x)",
				doc:     "The inverse cosine.",
				example: "degrees(acos(-1))",
				forms:   partial("acos", math.Acos),
			},
			{
				names:   "atan",
				usage:   "atan(x)",
				doc:     "The inverse tangent.",
				example: "degrees(atan(1))",
				forms:   total(math.Atan),
			},
			{
				names:   "atan2",
				usage:   "atan2(y, x)",
				doc:     "The angle of the point (x, y).",
				example: "degrees(atan2(1, -1))",
				forms:   []form{two.gives(double, pure2(math.Atan2))},
			},
			{
				names:   "sinh",
				usage:   "sinh(x)",
				doc:     "The hyperbolic sine.",
				example: "round(sinh(1), 6)",
				forms:   total(math.Sinh),
			},
			{
				names:   "cosh",
				usage:   "cosh(x)",
				doc:     "The hyperbolic cosine.",
				example: "round(cosh(1), 6)",
				forms:   total(math.Cosh),
			},
			{
				names:   "tanh",
				usage:   "tanh(x)",
				doc:     "The hyperbolic tangent.",
				example: "round(tanh(1), 6)",
				forms:   total(math.Tanh),
			},
			{
				names:   "gcd",
				usage:   "gcd(m, n)",
				doc:     "The greatest common divisor of two integers.",
				example: "gcd(12, 18)",
				forms:   []form{whole.gives(bigint, each2(gcd)).fallible()},
			},
			{
				names:   "lcm",
				usage:   "lcm(m, n)",
				doc:     "The least common multiple of two integers.",
				example: "lcm(12, 18)",
				forms:   []form{whole.gives(bigint, each2(lcm)).fallible()},
			},
			{
				names:   "factorial",
				usage:   "factorial(n)",
				doc:     "1 × 2 × ... × n.",
				example: "factorial(20)",
				forms: []form{
					takes{bigint}.gives(types.Decimal(types.MaxPrecision, 0), each1(factorial)).fallible(),
				},
			},
			{
				names:   "bit_count",
				usage:   "bit_count(n)",
				doc:     "How many of an integer's 64 bits are set.",
				example: "bit_count(7)",
				forms: []form{
					takes{bigint}.gives(integer, pure1(func(n int64) int64 {
						return int64(bits.OnesCount64(uint64(n)))
					})),
				},
			},
			{
				names:   "width_bucket",
				usage:   "width_bucket(x, low, high, count)",
				doc:     "Which of count equal buckets holds x; 0 before them and count + 1 after.",
				example: "width_bucket(5.35, 0, 10, 5)",
				forms:   []form{widthBucketForm},
			},
			{
				names:   "isnan",
				usage:   "isnan(x)",
				doc:     "Whether x is NaN.",
				example: "isnan('NaN')",
				forms:   test(math.IsNaN),
			},
			{
				names:   "isinf",
				usage:   "isinf(x)",
				doc:     "Whether x is infinite.",
				example: "isinf('-Infinity')",
				forms:   test(func(x float64) bool { return math.IsInf(x, 0) }),
			},
			{
				names:   "isfinite",
				usage:   "isfinite(x)",
				doc:     "Whether x is neither NaN nor infinite.",
				example: "isfinite(1e300)",
				forms:   test(isFinite),
			},
			{
				names:   "random",
				usage:   "random()",
				doc:     "A random double, at least 0 and below 1.",
				example: "random() < 1",
				forms: []form{
					takes{}.gives(double, each(func(*Call) float64 {
						return rand.Float64()
					})).with(func(_ *request, b *Bound) { b.Volatile = true }),
				},
			},
		}}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// partial and partial2 are forms that fail where f makes a NaN or an infinity of its own.
func partial(name string, f func(float64) float64) []form {
	allFinite := func(c *Call) bool {
		out := c.Out.F64
		for i, x := range c.Args[0].F64[:len(out)] {
			if out[i] = f(x); !isFinite(out[i]) && !c.Out.IsNull(i) {
				return false
			}
		}
		return true
	}
	checked := each1(func(c *Call, x float64) float64 { return c.checkDefined(name, f(x), x, x) })
	return []form{takes{double}.gives(double, quickly(allFinite, checked)).fallible()}
}

func partial2(name string, f func(x, y float64) float64) form {
	return takes{double, double}.gives(double, each2(func(c *Call, x, y float64) float64 {
		return c.checkDefined(name, f(x, y), x, y)
	})).fallible()
}

func (c *Call) checkDefined(name string, result, x, y float64) float64 {
	switch {
	case isFinite(result):
	case math.IsNaN(result) && !math.IsNaN(x) && !math.IsNaN(y):
		c.fail(fmt.Errorf("%s is not defined", c.describe(name)))
	case isFinite(x) && isFinite(y):
		c.overflow(name)
	}
	return result
}

func power(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case x == 0 && y < 0, x < 0 && y != math.Trunc(y):
		return math.NaN()
	case x == 10 && y == math.Trunc(y) && math.Abs(y) < 308:
		// Go's Pow can be off by a digit, which shows most on powers of ten.
		exact, _ := strconv.ParseFloat("1e"+strconv.Itoa(int(y)), 64)
		return exact
	}
	return math.Pow(x, y)
}

func naturalLog(x float64) float64 {
	if x == 0 {
		return math.NaN()
	}
	return math.Log(x)
}

// logarithm is exact for whole powers of the base, so that floor(log(1000)) is 3.
func logarithm(base, x float64) float64 {
	if base == 1 {
		return math.NaN()
	}
	scale := math.Ln10
	if base != 10 {
		scale = naturalLog(base)
	}
	estimate := naturalLog(x) / scale
	if whole := math.Round(estimate); math.Abs(estimate-whole) < 1e-9 && power(base, whole) == x {
		return whole
	}
	return estimate
}

func magnitude(n int64) uint64 { return types.Widen(n).Abs().Lo }

func euclid(m, n uint64) uint64 {
	for n != 0 {
		m, n = n, m%n
	}
	return m
}

func gcd(c *Call, m, n int64) int64 {
	return int64(c.checkFits("gcd", types.Int128{Lo: euclid(magnitude(m), magnitude(n))}, true).Lo)
}

func lcm(c *Call, m, n int64) int64 {
	hi, lo := bits.Mul64(magnitude(m)/max(euclid(magnitude(m), magnitude(n)), 1), magnitude(n))
	return int64(c.checkFits("lcm", types.Int128{Lo: lo}, hi == 0).Lo)
}

func factorial(c *Call, n int64) types.Int128 {
	if n < 0 {
		c.fail(fmt.Errorf("%s is not defined", c.describe("factorial")))
	}
	product, intact := types.Widen(1), true
	for ; n > 1 && intact; n-- {
		product, intact = product.MulChecked(types.Widen(n))
	}
	return c.checkFits("factorial", product, intact)
}

// widthBucketForm keeps integers and decimals exact: as doubles, 0.29 * 100 would fall short of bucket 30.
func widthBucketForm(r *request) *Bound {
	if len(r.args) == 4 && r.args[0].IsExact() && r.args[1].IsExact() && r.args[2].IsExact() {
		b := takes{r.args[0], r.args[1], r.args[2], bigint}.gives(bigint, each(exactWidthBucket)).fallible()(r)
		b.Narrow = true
		return b
	}
	return takes{double, double, double, bigint}.gives(bigint, each3(widthBucket)).fallible()(r)
}

func (c *Call) refuseBuckets() {
	c.fail(fmt.Errorf("%s needs a number, two different finite bounds and a positive count",
		c.describe("width_bucket")))
}

func exactWidthBucket(c *Call) int64 {
	count, scale := at[int64](c, 3), max(c.Args[0].Type.Scale, c.Args[1].Type.Scale, c.Args[2].Type.Scale)
	var scaled [3]types.Int128
	for i := range scaled {
		v, fits := types.Rescale(c.unscaled(i), int(c.Args[i].Type.Scale), int(scale))
		if scaled[i] = v; !fits {
			c.overflow("width_bucket")
		}
	}
	x, low, high := scaled[0], scaled[1], scaled[2]
	if low.Cmp(high) > 0 {
		x, low, high = x.Neg(), low.Neg(), high.Neg()
	}
	switch {
	case count <= 0 || count > math.MaxInt32 || low == high:
		c.refuseBuckets()
		return 0
	case x.Cmp(low) < 0:
		return 0
	case x.Cmp(high) >= 0:
		return count + 1
	}
	if width := high.Sub(low); width.Hi == 0 {
		hi, lo := bits.Mul64(x.Sub(low).Lo, uint64(count))
		bucket, _ := bits.Div64(hi, lo, width.Lo)
		return int64(bucket) + 1
	}
	part, width := bigOf(x), bigOf(high)
	part.Mul(part.Sub(part, bigOf(low)), big.NewInt(count))
	return part.Quo(part, width.Sub(width, bigOf(low))).Int64() + 1
}

func widthBucket(c *Call, x, low, high float64) int64 {
	count := at[int64](c, 3)
	if count <= 0 || count > math.MaxInt32 || low == high || math.IsNaN(x) || !isFinite(high-low) {
		c.refuseBuckets()
	}
	if low > high {
		x, low, high = -x, -low, -high
	}
	switch {
	case x < low:
		return 0
	case x >= high:
		return count + 1
	}
	return min(int64(float64(count)*(x-low)/(high-low))+1, count)
}
