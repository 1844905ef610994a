package aggregate

import (
	"math"
	"strings"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Running is one aggregate over some rows, for a window's frames. Its zero value has no rows.
type Running struct {
	count int64
	// Integers, flags and wide values are all kept in wide, and a float in meanX. A compensated sum has its
	// error in meanY.
	wide types.Int128
	// If isCut, text is only the head of the value, and wide has the number of its row.
	text  string
	isCut bool
	moments
}

// Count is the number of rows that had a value.
func (r *Running) Count() int64 { return r.count }

// Folder computes an aggregate a row at a time.
type Folder struct {
	accumulator   function.Accumulator
	statistic     statistic
	kind          stateKind
	input, output types.Type
	// exact says that the aggregate is a sum, a min or a max that is kept as one wide integer.
	exact bool
	// Reread, if set, lends the text of a row that the folder has seen. A window keeps a Running for each of many
	// rows, so with Reread those hold only the head of a long text. The two sides, 0 and 1, are lent at once.
	Reread func(side int, row int64) string
	// whole is the last text that Result read again, from wholeRow.
	whole    string
	wholeRow int64
}

// headBytes is how much of a long text a Running keeps.
const headBytes = 1024

// NewFolder makes the folder of an aggregate, if that is one that states can compute.
func NewFolder(name string, input, output types.Type) (Folder, bool) {
	accumulator := function.TraitsOf(name).Accumulator
	kind, found := stateKinds[accumulator]
	if function.TraitsOf(name).Compensated {
		kind = compensatedState
	}
	if accumulator == function.AccumulatesLast { // Only a frame has a last row.
		kind, found = anyState, true
	}
	return Folder{
		accumulator: accumulator, statistic: statistics[name], kind: kind, input: input, output: output,
		exact: (kind == sumState || kind == minState || kind == maxState) && input.IsExact(),
	}, found
}

// Of is the aggregate of one row of the arguments. Reread knows their first row by the number base.
func (f *Folder) Of(args []*vector.Vector, base int64, row int) Running {
	for _, arg := range args {
		if arg.IsNull(row) {
			return Running{}
		}
	}
	r := Running{count: 1}
	if f.kind == countState {
		return r
	}
	if f.kind == compensatedState {
		r.meanX = args[0].F64[row]
		return r
	}
	switch arg := args[0]; arg.Layout {
	case types.LayoutInt64:
		r.wide = types.Widen(arg.I64[row])
	case types.LayoutInt128:
		r.wide = arg.I128[row]
	case types.LayoutBool:
		r.wide.Lo = uint64(types.BoolToInt(arg.Bool[row]))
	case types.LayoutString:
		text := arg.Str[row]
		if f.Reread != nil && len(text) > headBytes {
			text, r.isCut, r.wide = text[:headBytes], true, types.Widen(base+int64(row))
		}
		r.text = strings.Clone(text)
	case types.LayoutFloat64:
		r.moments = momentsOf(arg.F64[row], args[len(args)-1].F64[row])
	}
	return r
}

// AddRows adds to r the rows of the arguments from first up to end.
func (f *Folder) AddRows(r *Running, args []*vector.Vector, base int64, first, end int) (err error) {
	allKnown := len(args) == 0 || len(args) == 1 && args[0].Valid == nil
	switch {
	case allKnown && f.kind == countState:
	case allKnown && f.kind == sumState && args[0].Layout == types.LayoutInt64 && end-first > 1:
		r.wide, err = addWide(r.wide, kernel.Sum(args[0].I64[first:end]))
	case allKnown && f.kind == sumState && args[0].Layout == types.LayoutFloat64:
		for _, value := range args[0].F64[first:end] {
			r.meanX += value
		}
	case f.exact:
		return f.addExact(r, args[0], first, end)
	default:
		for row := first; row < end && err == nil; row++ {
			one := f.Of(args, base, row)
			err = f.Merge(r, &one)
		}
		return err
	}
	r.count += int64(end - first)
	return err
}

func (f *Folder) addExact(r *Running, arg *vector.Vector, first, end int) (err error) {
	for row := first; row < end && err == nil; row++ {
		if arg.IsNull(row) {
			continue
		}
		var value types.Int128
		if arg.Layout == types.LayoutInt64 {
			value = types.Widen(arg.I64[row])
		} else {
			value = arg.I128[row]
		}
		switch r.count++; {
		case f.kind == sumState:
			r.wide, err = addWide(r.wide, value)
		case r.count == 1 || (value.Cmp(r.wide) > 0) == (f.kind == maxState):
			r.wide = value
		}
	}
	return err
}

// Put writes the finished aggregate to out[i].
func (f *Folder) Put(r *Running, out *vector.Vector, i int) error {
	isPlain := f.exact && f.accumulator != function.AccumulatesMean && r.count > 0 && r.wide.FitsInt64()
	switch {
	case f.kind == countState:
		out.I64[i] = r.count
	case isPlain && out.Layout == types.LayoutInt64:
		out.I64[i] = int64(r.wide.Lo)
	case isPlain && out.Layout == types.LayoutInt128:
		out.I128[i] = r.wide
	default:
		value, err := f.Result(r)
		out.Set(i, value)
		return err
	}
	return nil
}

// Merge adds to r the rows of later.
func (f *Folder) Merge(r, later *Running) (err error) {
	if later.count == 0 {
		return nil
	}
	count := r.count + later.count
	switch {
	case r.count == 0, f.accumulator == function.AccumulatesLast:
		*r = *later
	case f.kind == momentsState:
		r.merge(later.moments)
	case f.kind == compensatedState:
		sum := compensated{r.meanX, r.meanY + later.meanY}.plus(later.meanX)
		r.meanX, r.meanY = sum.rounded, sum.lost
	case f.kind == sumState && f.input.IsFloat():
		r.meanX += later.meanX
	case f.kind == sumState && f.input == types.Interval:
		r.wide, err = addIntervals(r.wide, later.wide)
	case f.kind == sumState:
		r.wide, err = addWide(r.wide, later.wide)
	case f.kind == minState || f.kind == maxState:
		if order := f.compare(later, r); order != 0 && (order > 0) == (f.kind == maxState) {
			*r = *later
		}
	case f.kind >= bitAndState:
		var bits int64
		bits, err = bitCombiner(f.kind)(int64(r.wide.Lo), int64(later.wide.Lo))
		r.wide = types.Widen(bits)
	}
	r.count = count
	return err
}

func (f *Folder) compare(a, b *Running) int {
	if a.text != b.text || !a.isCut && !b.isCut {
		return types.Compare(a.value(f.input), b.value(f.input))
	}
	return strings.Compare(f.wholeText(0, a), f.wholeText(1, b))
}

func (f *Folder) wholeText(side int, r *Running) string {
	if !r.isCut {
		return r.text
	}
	return f.Reread(side, int64(r.wide.Lo))
}

func (r *Running) value(t types.Type) types.Value {
	value := types.Value{Type: t}
	switch t.Layout() {
	case types.LayoutInt64:
		value.I64 = int64(r.wide.Lo)
	case types.LayoutInt128:
		value.I128 = r.wide
	case types.LayoutBool:
		value.Bool = r.wide.Lo != 0
	case types.LayoutString:
		value.Str = r.text
	case types.LayoutFloat64:
		value.F64 = r.meanX
	}
	return value
}

// Result finishes the aggregate.
func (f *Folder) Result(r *Running) (types.Value, error) {
	switch {
	case r.count == 0:
		return overNothing(f.accumulator, f.output), nil
	case r.isCut:
		if row := int64(r.wide.Lo); f.whole == "" || row != f.wholeRow {
			f.whole, f.wholeRow = strings.Clone(f.Reread(0, row)), row
		}
		return types.Value{Type: f.output, Str: f.whole}, nil
	case f.kind == countState:
		return types.IntValue(r.count), nil
	case f.kind == momentsState:
		if value, defined := f.statistic(&r.moments); defined {
			return types.DoubleValue(value), nil
		}
		return types.NullOf(types.Double), nil
	case f.kind == compensatedState:
		sum := compensated{r.meanX, r.meanY}.total()
		if math.IsNaN(sum) {
			return types.NullOf(f.output), nil
		}
		if f.accumulator == function.AccumulatesMean {
			sum /= float64(r.count)
		}
		return types.DoubleValue(sum), nil
	case f.accumulator == function.AccumulatesMean && f.input.IsFloat():
		return types.DoubleValue(r.meanX / float64(r.count)), nil
	case f.accumulator == function.AccumulatesMean && f.input == types.Interval:
		return types.Value{Type: f.output, I128: averageInterval(r.wide, r.count)}, nil
	case f.accumulator == function.AccumulatesMean:
		return types.DoubleValue(r.wide.Float64() / (math.Pow10(int(f.input.Scale)) * float64(r.count))), nil
	case f.kind == sumState && f.output == types.BigInt && !r.wide.FitsInt64():
		return types.Value{}, errIntegerSumOverflow
	case f.kind == sumState && f.output.Kind == types.KindDecimal && !r.wide.FitsPrecision(types.MaxPrecision):
		return types.Value{}, errSumOverflow
	}
	return r.value(f.output), nil
}
