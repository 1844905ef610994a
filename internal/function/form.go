package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
)

// Short names for signatures.
var (
	boolean, smallint, integer, bigint = types.Boolean, types.SmallInt, types.Integer, types.BigInt
	double, text, blob, interval       = types.Double, types.Text, types.Blob, types.Interval
	date, clock, timestamp, zoned      = types.Date, types.Time, types.Timestamp, types.TimestampTZ
)

// request is a call that is being matched against one form of its function.
type request struct {
	args      []types.Type
	constants []*types.Value
	// lenient allows the conversions that SQLite makes between text and dates.
	lenient bool
	// cost is how far the arguments are from the form's parameters.
	cost int
	// err is a fault in a constant argument, reported if this form is chosen.
	err error
	// wrongGuesses is that of SQLiteFunctions.
	wrongGuesses []string
}

// form is one signature of a function. It gives nil if it cannot apply. Whether
// the arguments convert to the Params that it gives is checked afterwards.
type form func(r *request) *Bound

// takes lists the parameters of a signature.
type takes []types.Type

// gives makes a strict form with fixed types.
func (params takes) gives(result types.Type, kernel func() Kernel) form {
	return func(*request) *Bound {
		return &Bound{Params: params, Result: result, Strict: true, NewKernel: kernel}
	}
}

// with adjusts what a form gives.
func (f form) with(adjust func(r *request, b *Bound)) form {
	return func(r *request) *Bound {
		b := f(r)
		if b != nil {
			adjust(r, b)
		}
		return b
	}
}

func (f form) fallible() form { return f.with(func(_ *request, b *Bound) { b.Fallible = true }) }

// optional lets the last n parameters be left out.
func (f form) optional(n int) form {
	return f.with(func(r *request, b *Bound) {
		b.Params = b.Params[:min(len(b.Params), max(len(r.args), len(b.Params)-n))]
	})
}

// variadic repeats the last parameter as often as needed.
func (f form) variadic() form {
	return f.with(func(r *request, b *Bound) {
		last := b.Params[len(b.Params)-1:]
		b.Params = slices.Concat(b.Params, slices.Repeat(last, max(len(r.args)-len(b.Params), 0)))
	})
}

// checking reports a bad pattern, unit or zone while the query is bound, if that argument is constant.
// Otherwise it can be bad in any row, so the form is fallible.
func checking[P any](f form, arg int, prepare func(string) (P, error)) form {
	return f.with(func(r *request, b *Bound) {
		if literal, found := r.literal(arg); found {
			if _, err := prepare(literal); err != nil {
				r.err = err
			}
		} else {
			b.Fallible = true
		}
	})
}

// literal gives an argument that is constant text.
func (r *request) literal(arg int) (string, bool) {
	if arg >= len(r.args) || r.args[arg] != text || r.constants[arg] == nil || r.constants[arg].Null {
		return "", false
	}
	return r.constants[arg].Str, true
}

// The costs of converting an argument to a parameter. The form with the lowest total is chosen.
const (
	costWiden = 1 << (2 * iota)
	costInexact
	costLiteral
	costHabit
	costImpossible = -1
)

func (r *request) accepts(params []types.Type) bool {
	if len(params) != len(r.args) {
		return false
	}
	for i, param := range params {
		cost := r.conversion(i, param)
		if cost == costImpossible {
			return false
		}
		r.cost += cost
	}
	return true
}

func (r *request) conversion(arg int, to types.Type) int {
	from := r.args[arg]
	literal, isLiteral := r.literal(arg)
	switch {
	case from == to:
		return 0
	case from == types.Null, from.IsInteger() && to.IsInteger() && from.Kind < to.Kind,
		from.IsExact() && to.Kind == types.KindDecimal, from == types.Real && to == double,
		from == date && to == timestamp, from.IsNano() && to.IsNano():
		return costWiden
	case from.IsNumeric() && to == double, from == date && to == zoned, from.IsTimestamp() && to.IsTimestamp():
		return costInexact
	case from.IsNano() && to.IsTimestamp(): // See keepingNanos.
		return (2 + types.BoolToInt(from.IsZoned() != to.IsZoned())) * costInexact
	case from.HasDate() && to.IsNano():
		return 3 * costInexact
	case from.Kind == types.KindDecimal && from.Scale == 0 && to == bigint:
		// A sum of integers, used as a count or a position.
		return 2 * costInexact
	case from.IsNested() && widensTo(from, to):
		return costWiden
	case isLiteral && parses(to, literal):
		return costLiteral
	case r.lenient && (from == text && to == timestamp || isMoment(from) && to == text ||
		arg == 0 && from.IsInteger() && to == text):
		return costHabit
	}
	return costImpossible
}

func parses(t types.Type, literal string) bool {
	_, err := types.TryParse(t, literal)
	return err == nil
}

func isMoment(t types.Type) bool { return t == clock || t.HasDate() }

// number gives the type of an argument as a number. NULL counts as an integer,
// and a quoted literal as the number that it spells.
func (r *request) number(arg int) (types.Type, bool) {
	if literal, found := r.literal(arg); found {
		v, err := types.ParseNumber(literal)
		return v.Type, err == nil
	}
	if r.args[arg] == types.Null {
		return integer, true
	}
	return r.args[arg], r.args[arg].IsNumeric()
}

// common is the type that all arguments become. Quoted literals follow the others.
func (r *request) common() (t types.Type, found bool) {
	literals := false
	for i, arg := range r.args {
		if _, isLiteral := r.literal(i); isLiteral {
			literals = true
		} else if t, found = types.Common(t, arg); !found {
			return t, false
		}
	}
	if t == types.Null && literals {
		t = text
	}
	return t, len(r.args) > 0
}

// all makes each of the arguments a parameter of one type.
func (r *request) all(t types.Type) []types.Type { return slices.Repeat([]types.Type{t}, len(r.args)) }
