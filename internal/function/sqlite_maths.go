package function

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/daftui/daftui/internal/function/libc"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func sqliteMathsTopic() topic {
	ofReal := func(name, doc string, f libc.Unary) definition {
		example := "round(" + name + "(0.5), 4)" // The last digits depend on the C library.
		return definition{names: name, usage: name + "(x)", doc: doc, example: example, forms: []form{unaryInC(f)}}
	}
	return topic{title: "Maths", kind: KindScalar,
		intro: "A function gives NULL where it is not defined. Angles are in radians. " +
			"Only `abs` and `round` take text on the local engine.",
		definitions: []definition{
			{
				names: "abs", usage: "abs(x)", doc: "The magnitude.", example: "abs(-3)",
				traits: Traits{Indexable: true, Gauge: GaugeMagnitude},
				forms:  []form{onInteger("abs"), takes{double}.gives(double, pure1(absoluteReal))},
			},
			{
				names: "round", usage: "round(x [, places])", example: "round(2.5)",
				doc:   "Rounds halves away from zero, and gives a real.",
				forms: []form{takes{double, bigint}.gives(double, each1(roundReal)).optional(1)},
			},
			{
				names: "sign", usage: "sign(x)", doc: "-1, 0 or 1.", example: "sign(-0.5)",
				forms: []form{onNumbers(takes{double}.gives(bigint, pure1(func(f float64) int64 {
					return int64(types.BoolToInt(f > 0) - types.BoolToInt(f < 0))
				})))},
			},
			{
				names: "ceil ceiling", usage: "ceil(x)", doc: "Rounds up.", example: "ceil(1.2)",
				forms: toWhole(math.Ceil),
			},
			{
				names: "floor", usage: "floor(x)", doc: "Rounds down.", example: "floor(1.8)", forms: toWhole(math.Floor),
				traits: Traits{Trend: TrendRises},
			},
			{
				names: "trunc", usage: "trunc(x)", doc: "Rounds toward zero.", example: "trunc(-1.8)",
				forms: toWhole(math.Trunc),
			},
			{
				names: "mod", usage: "mod(x, y)", doc: "The remainder, as a real.", example: "mod(5.5, 2)",
				forms: []form{binaryInC(libc.Fmod)},
			},
			{
				names: "sqrt", usage: "sqrt(x)", doc: "The square root.", example: "sqrt(2)",
				forms: []form{onReals(1, pure1(math.Sqrt)())},
			},
			{
				names: "pow power", usage: "pow(x, y)", doc: "x to the power of y.", example: "pow(2, 10)",
				forms: []form{binaryInC(libc.Pow)},
			},
			ofReal("exp", "e to the power of x.", libc.Exp),
			{
				names: "ln", usage: "ln(x)", doc: "The natural logarithm.", example: "ln(1)",
				forms: []form{logarithmInC(libc.Log)},
			},
			{
				names: "log", usage: "log([base,] x)", doc: "The logarithm, by default to base 10.",
				example: "log(2, 8)",
				forms:   []form{logarithmInC(libc.Log10), logarithmToBase},
			},
			{
				names: "log10", usage: "log10(x)", doc: "The logarithm to base 10.", example: "log10(100)",
				forms: []form{logarithmInC(libc.Log10)},
			},
			{
				names: "log2", usage: "log2(x)", doc: "The logarithm to base 2.", example: "log2(8)",
				forms: []form{logarithmInC(libc.Log2)},
			},
			ofReal("sin", "The sine.", libc.Sin),
			ofReal("cos", "The cosine.", libc.Cos),
			ofReal("tan", "The tangent.", libc.Tan),
			ofReal("asin", "The inverse sine.", libc.Asin),
			ofReal("acos", "The inverse cosine.", libc.Acos),
			ofReal("atan", "The inverse tangent.", libc.Atan),
			{
				names: "atan2", usage: "atan2(y, x)", doc: "The angle of a point.", example: "atan2(0, 1)",
				forms: []form{binaryInC(libc.Atan2)},
			},
			ofReal("sinh", "The hyperbolic sine.", libc.Sinh),
			ofReal("cosh", "The hyperbolic cosine.", libc.Cosh),
			ofReal("tanh", "The hyperbolic tangent.", libc.Tanh),
			ofReal("asinh", "The inverse hyperbolic sine.", libc.Asinh),
			{
				names: "acosh", usage: "acosh(x)", doc: "The inverse hyperbolic cosine.", example: "acosh(1)",
				forms: []form{unaryInC(libc.Acosh)},
			},
			ofReal("atanh", "The inverse hyperbolic tangent.", libc.Atanh),
			{
				names: "degrees", usage: "degrees(x)", doc: "Radians as degrees.", example: "degrees(pi())",
				forms: []form{scaledBy(180 / math.Pi)},
			},
			{
				names: "radians", usage: "radians(x)", doc: "Degrees as radians.", example: "radians(180)",
				forms: []form{scaledBy(math.Pi / 180)},
			},
			{
				names: "pi", usage: "pi()", doc: "π.", example: "pi()",
				forms: []form{takes{}.gives(double, each(func(*Call) float64 { return math.Pi }))},
			},
			{
				names: "random", usage: "random()", doc: "Any 64-bit integer.", example: "typeof(random())",
				forms: []form{takes{}.gives(bigint, each(randomInteger)).with(func(_ *request, b *Bound) {
					b.Volatile = true
				})},
			},
		}}
}

// randomInteger never gives the least integer, so that abs(random()) cannot overflow.
func randomInteger(*Call) int64 { return max(int64(rand.Uint64()), -math.MaxInt64) }

// absoluteReal leaves a negative zero as it is.
func absoluteReal(f float64) float64 {
	if f < 0 {
		return -f
	}
	return f
}

func roundReal(c *Call, f float64) float64 {
	const mostPlaces = 30
	places := int(min(max(atOr[int64](c, 1, 0), 0), mostPlaces))
	switch {
	case math.Abs(f) > 1<<52:
		return f
	case places == 0:
		return float64(int64(f + math.Copysign(0.5, f)))
	}
	d := realFormat{verb: 'f', precision: places, precise: true}.digitsOf(f)
	kept := max(min(d.length, d.point+places), 0)
	rounded := scaleByTen(d.first(kept), d.point-kept)
	if f < 0 {
		return -rounded
	}
	return rounded
}

// onNumbers rules out text, which these functions do not read by its prefix.
func onNumbers(f form) form {
	return func(r *request) *Bound {
		if slices.ContainsFunc(r.args, isStringClass) {
			return nil
		}
		return f(r)
	}
}

func onReals(count int, kernel Kernel) form {
	return onNumbers(slices.Repeat(takes{double}, count).gives(double, stateless(func(c *Call) error {
		err := kernel(c)
		c.nullifyNaNs()
		return err
	})))
}

func toWhole(round func(float64) float64) []form {
	return []form{ofOne(func(arg types.Type) form {
		if arg == bigint {
			return takes{bigint}.gives(bigint, stateless(copyArgument))
		}
		return onReals(1, pure1(round)())
	})}
}

func scaledBy(factor float64) form {
	return onReals(1, pure1(func(f float64) float64 { return f * factor })())
}

func unaryInC(f libc.Unary) form {
	return onReals(1, func(c *Call) error {
		f.Map(c.Out.F64, c.Args[0].F64)
		return nil
	})
}

func binaryInC(f libc.Binary) form {
	return onReals(2, func(c *Call) error {
		f.Map(c.Out.F64, c.Args[0].F64, c.Args[1].F64)
		return nil
	})
}

// logarithms gives NaN for zero, as for negative numbers.
func logarithms(f libc.Unary, out, x []float64) {
	f.Map(out, x)
	for i := range out {
		if x[i] == 0 {
			out[i] = math.NaN()
		}
	}
}

func logarithmInC(f libc.Unary) form {
	return onReals(1, func(c *Call) error {
		logarithms(f, c.Out.F64, c.Args[0].F64)
		return nil
	})
}

// logarithmToBase gives NULL unless the base is above 1.
func logarithmToBase(r *request) *Bound {
	return onNumbers(takes{double, double}.gives(double, func() Kernel {
		var logs [2][]float64
		return func(c *Call) error {
			for i, arg := range c.Args {
				logs[i] = vector.Resize(logs[i], len(arg.F64))
				logarithms(libc.Log, logs[i], arg.F64)
			}
			for i := range c.Out.F64 {
				base, x := logs[0][i&c.Args[0].mask()], logs[1][i&c.Args[1].mask()]
				if c.Out.F64[i] = x / base; base <= 0 {
					c.Out.F64[i] = math.NaN()
				}
			}
			c.nullifyNaNs()
			return nil
		}
	}))(r)
}
