package function

// The functions of time work in microseconds. Most of them, such as date_trunc and strftime, give the same result for
// every nanosecond of a microsecond, so the binder just casts their arguments. The others are adapted here.

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// keepingNanos adapts forms that move a timestamp by whole microseconds, or subtract two. The finer digits are set
// aside, and put back on a result that is a timestamp. An interval cannot hold them, so that gives a warning.
func keepingNanos(forms []form) []form {
	adapted := slices.Clone(forms)
	for _, f := range forms {
		adapted = append(adapted, func(r *request) *Bound {
			if !slices.ContainsFunc(r.args, types.Type.IsNano) {
				return nil
			}
			b := f(r)
			if b == nil || len(b.Params) != len(r.args) {
				return nil
			}
			b.Params = slices.Clone(b.Params)
			for i, arg := range r.args {
				if arg.IsNano() && b.Params[i].IsTimestamp() {
					b.Params[i] = types.TimestampOf(b.Params[i].IsZoned(), true)
				}
			}
			inMicros := b.NewKernel
			b.NewKernel = func() Kernel { return (&nanoKernel{bound: b, inMicros: inMicros()}).run }
			if b.Result.IsTimestamp() {
				b.Result, b.Fallible = types.TimestampOf(b.Result.IsZoned(), true), true
			}
			return b
		})
	}
	return adapted
}

type nanoKernel struct {
	bound    *Bound
	inMicros Kernel
	args     []Arg
	// No such form takes more than two arguments.
	micros [2]vector.Vector
}

func (k *nanoKernel) run(c *Call) error {
	given := c.Args
	k.args = append(k.args[:0], given...)
	for i, arg := range given {
		if arg.Type.IsNano() {
			k.micros[i].Reset(types.TimestampOf(arg.Type.IsZoned(), false), len(arg.I64))
			for row, nanos := range arg.I64 {
				k.micros[i].I64[row] = microsOf(nanos)
			}
			k.args[i].Vector = &k.micros[i]
		}
	}
	c.Args = k.args
	err := k.inMicros(c)
	if c.Args = given; err != nil {
		return err
	}
	for c.row = 0; c.row < c.Rows && c.err == nil; c.row++ {
		switch first, second := c.finerDigits(0), c.finerDigits(1); {
		case c.Out.IsNull(c.row):
		case c.Out.Type.IsNano():
			c.Out.I64[c.row] = c.joinNanos(k.bound.Name, c.Out.I64[c.row], first+second)
		case first != second:
			k.bound.warn("an interval holds microseconds, so a difference of timestamps lost its nanoseconds; " +
				"epoch_ns(a) - epoch_ns(b) keeps them")
			return nil
		}
	}
	return c.err
}

func microsOf(nanos int64) int64 {
	micros, _ := types.SplitNanos(nanos)
	return micros
}

// finerDigits gives the nanoseconds that an argument has past its microsecond.
func (c *Call) finerDigits(arg int) (rest int64) {
	if a := c.Args[arg]; a.Type.IsNano() {
		_, rest = types.SplitNanos(a.I64[c.row&a.mask()])
	}
	return rest
}

func (c *Call) joinNanos(name string, micros, rest int64) int64 {
	nanos, fits := types.JoinNanos(micros, rest)
	if !fits {
		c.overflow(name)
	}
	return nanos
}

// ExactNanos gives a date or a timestamp as nanoseconds since 1970. It never overflows, so values of both precisions
// can be compared by it, whatever their years.
func ExactNanos(from types.Type) *Bound {
	return &Bound{
		Name: "epoch_ns", Params: takes{from}, Result: types.Decimal(types.MaxPrecision, 0), Strict: true,
		NewKernel: pure1(func(value int64) types.Int128 { return types.Nanos(from, value) }),
	}
}

func epochNanosForms() []form {
	fromMicros := each1(func(c *Call, micros int64) int64 { return c.joinNanos("epoch_ns", micros, 0) })
	return []form{
		takes{types.TimestampNS}.gives(bigint, stateless(copyArgument)),
		takes{timestamp}.gives(bigint, fromMicros).fallible(),
	}
}

// toNanos casts a date or a timestamp in microseconds.
func (k caster) toNanos(c *Call, value int64) int64 {
	nanos := types.Nanos(k.from, value)
	if !nanos.FitsInt64() {
		k.refuse(c, types.ErrRange)
	}
	return int64(nanos.Lo)
}
