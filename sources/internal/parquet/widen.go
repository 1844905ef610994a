package parquet

// Files may store one column in different types. The table's type must then change no value.
//
// Most pairs have a type that holds every value of both, as BIGINT does for INTEGER and BIGINT.
// Some have one that holds most values: pandas writes a column of integers as DOUBLE once it has a
// NULL, and a DOUBLE holds every integer up to 2^53. For those, a scan checks the values that it reads,
// and fails at the first that would change. A pair with neither makes every scan of the column fail.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/assembly"
	"github.com/daftui/daftui/sources/internal/prune"
)

// form is a type in which a column is stored, and the first place that has it.
type form struct {
	typ   types.Type
	place string
	// zoneUnknown is set for INT96, which writers use for timestamps both with and without a zone.
	zoneUnknown bool
}

// addForm makes the column's type one that also holds the values of another form, or else refuses the column.
func (c *tableColumn) addForm(added form) {
	isKnown := func(f form) bool { return f.typ == added.typ && f.zoneUnknown == added.zoneUnknown }
	if added.typ == types.Null || slices.ContainsFunc(c.forms, isKnown) {
		return
	}
	for _, earlier := range c.forms {
		if c.refusal == nil && !earlier.mixesWith(added) {
			c.refusal = earlier.clash(added)
		}
	}
	if c.forms = append(c.forms, added); c.refusal != nil {
		return
	}
	if common, found := types.Common(c.Type, added.typ); found {
		c.Type = common
		return
	}
	c.Type = types.Text
	isText := func(f form) bool { return f.typ == types.Text }
	if i := slices.IndexFunc(c.forms, func(f form) bool { return f.typ.Layout() != types.LayoutString }); i >= 0 {
		text := c.forms[slices.IndexFunc(c.forms, isText)]
		c.conflict = c.forms[i].versus(text) + ", so it is read as text"
		// Text compares by spelling, so one value must not have two, as 1 and 1.00 would.
		for _, other := range c.forms[i+1:] {
			printsAlike := other.typ == c.forms[i].typ || other.typ.IsInteger() && c.forms[i].typ.IsInteger()
			if !isText(other) && !printsAlike {
				c.refusal = c.forms[i].clash(other)
			}
		}
	}
}

// mixesWith reports whether some type holds the values of two forms with their meaning.
func (f form) mixesWith(other form) bool {
	switch {
	case f.typ == types.Text || other.typ == types.Text:
		return true
	case f.typ.IsZoned() != other.typ.IsZoned() && !f.zoneUnknown && !other.zoneUnknown:
		return false // A local time is no instant until it is given a zone.
	}
	_, found := types.Common(f.typ, other.typ)
	return found
}

func (f form) versus(other form) string {
	return fmt.Sprintf("is %s in %s and %s in %s", f.typ, f.place, other.typ, other.place)
}

const castAdvice = "read the files apart, CAST the column, and combine them with UNION ALL"

// clash says why a column that has both forms cannot be read. The column's name goes before it.
func (f form) clash(other form) error {
	return fmt.Errorf("%s, and no type holds the values of both; %s", f.versus(other), castAdvice)
}

// changedValue is the error for a value of a file that a column's type would change.
type changedValue struct {
	column *tableColumn
	value  types.Value
}

func (e changedValue) Error() string { return e.in("a file").Error() }

// in names the file.
func (e changedValue) in(path string) error {
	c, value := e.column, e.value
	own, cause := form{typ: value.Type, place: path}, c.forms[0]
	for _, other := range c.forms {
		isCause := other.typ.IsFloat() || other.typ.Kind == c.Type.Kind && other.typ.Scale == c.Type.Scale
		if other.typ != own.typ && (isCause || cause.typ == own.typ) {
			cause = other
		}
	}
	return fmt.Errorf("column %q %s, and %s cannot hold %s unchanged; %s",
		c.Name, own.versus(cause), c.Type, value.Brief(), castAdvice)
}

// needsConverter reports whether values of a stored type must be cast or checked to become the table's.
func needsConverter(from, to types.Type) bool {
	return !prune.HeldAlike(from, to) || mayChange(from, to)
}

// converter casts values of a stored type to the column's, and fails at one that would change.
// Values that are held alike in both come with the column's type already.
func (c *tableColumn) converter(account *memory.Account, from types.Type) (assembly.Converter, error) {
	input := expr.Column{ID: 1, Name: c.Name, Type: from}
	if prune.HeldAlike(from, c.Type) {
		input.Type = c.Type
	}
	cast, err := expr.NewEvaluator(account, []*expr.Expr{expr.Cast(expr.Ref(input), c.Type)}, []expr.Column{input})
	batch := vector.NewBatch(1)
	return func(stored *vector.Vector) (*vector.Vector, error) {
		if mayChange(from, c.Type) {
			if value, found := firstChanged(stored, c.Type); found {
				value.Type = from
				return nil, changedValue{c, value}
			}
		}
		batch.Columns[0], batch.Rows = stored, stored.Len()
		converted, err := cast.Eval(batch)
		if err != nil {
			return nil, err
		}
		return converted[0], nil
	}, err
}

// mayChange reports whether the table's type holds only some values of a stored type.
func mayChange(from, to types.Type) bool {
	switch {
	case from.IsExact() && to.IsFloat():
		return from.AsDecimal().Precision > floatDigits
	case from.IsExact() && to.Kind == types.KindDecimal:
		from = from.AsDecimal()
		return from.Precision-from.Scale > to.Precision-to.Scale
	case from.HasDate() && to.HasDate():
		return from == types.Date && to != from || !from.IsNano() && to.IsNano()
	}
	return from == types.Blob && to == types.Text
}

// floatDigits is the most digits with which every decimal becomes a double of its own, that prints as the decimal.
const floatDigits = 15

// survives reports whether a value is the same in a type for which mayChange is true.
func survives(v types.Value, to types.Type) bool {
	const exactIntegers = 1 << 53
	switch {
	case v.Null:
		return true
	case to == types.Text:
		return utf8.ValidString(v.Str)
	case to.IsNano():
		return types.Nanos(v.Type, v.I64).FitsInt64()
	case to.IsTimestamp(): // An infinite date stays infinite.
		return max(v.I64, -v.I64) < math.MaxInt64/types.MicrosPerDay || max(v.I64, -v.I64) == math.MaxInt32
	case !to.IsFloat():
		return v.Unscaled().FitsPrecision(int(to.Precision-to.Scale) + int(v.Type.Scale))
	case v.Type.IsInteger():
		return -exactIntegers < v.I64 && v.I64 < exactIntegers
	case v.Unscaled().FitsPrecision(floatDigits):
		return true
	}
	double := types.DecimalToFloat(v.Unscaled(), int(v.Type.Scale))
	back, err := types.ParseDecimal(strconv.FormatFloat(double, 'e', -1, 64), v.Type)
	return err == nil && back == v.Unscaled() && math.Abs(double) < exactIntegers
}

// allSurvive reports whether every number from low to high is the same in a type for which mayChange is true.
func allSurvive(low, high types.Value, to types.Type) bool {
	if to.IsTimestamp() { // Between an ordinary date and infinity there may be any date.
		return max(high.I64, -low.I64) < math.MaxInt64/types.MicrosPerDay
	}
	if to.IsFloat() && !low.Type.IsInteger() {
		return low.Unscaled().FitsPrecision(floatDigits) && high.Unscaled().FitsPrecision(floatDigits)
	}
	return survives(low, to) && survives(high, to)
}

// firstChanged finds a value of a vector that a type would change.
func firstChanged(v *vector.Vector, to types.Type) (types.Value, bool) {
	for row := range v.Len() {
		if value := v.Value(row); !survives(value, to) {
			return value, true
		}
	}
	return types.Value{}, false
}
