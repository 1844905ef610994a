package types

import (
	"cmp"
	"strings"
)

// Value is one SQL value, for constants and statistics and never for a hot
// loop. Only the field of its type's layout is set.
type Value struct {
	Type Type
	Null bool
	Bool bool
	I64  int64
	F64  float64
	I128 Int128
	Str  string
}

// NullOf is the NULL of a type.
func NullOf(t Type) Value { return Value{Type: t, Null: true} }

// BoolValue is a BOOLEAN.
func BoolValue(b bool) Value { return Value{Type: Boolean, Bool: b} }

// IntValue is a BIGINT.
func IntValue(i int64) Value { return Value{Type: BigInt, I64: i} }

// DoubleValue is a DOUBLE.
func DoubleValue(f float64) Value { return Value{Type: Double, F64: f} }

// TextValue is a TEXT.
func TextValue(s string) Value { return Value{Type: Text, Str: s} }

// Compare orders two values of one type, neither of them NULL.
func Compare(a, b Value) int {
	switch a.Type.Layout() {
	case LayoutFloat64:
		return CompareFloats(a.F64, b.F64)
	case LayoutInt128:
		if a.Type.Kind == KindInterval {
			return IntervalSpan(a.I128).Cmp(IntervalSpan(b.I128))
		}
		return a.I128.Cmp(b.I128)
	case LayoutString:
		return strings.Compare(a.Str, b.Str)
	case LayoutBool:
		return cmp.Compare(BoolToInt(a.Bool), BoolToInt(b.Bool))
	case LayoutInt64:
	}
	return cmp.Compare(a.I64, b.I64)
}

// CompareFloats is SQL's order: NaN equals itself and comes last, and the zeros are equal.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// BoolToInt compiles to a flag move, for loops without branches.
func BoolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
