package types

import "math"

// IsExact reports whether t is an integer or a decimal.
func (t Type) IsExact() bool { return t.Kind >= KindSmallInt && t.Kind <= KindDecimal }

// IsTimestamp reports whether t is a timestamp in microseconds, with or without a zone.
func (t Type) IsTimestamp() bool { return t.Kind == KindTimestamp || t.Kind == KindTimestampTZ }

// AsDecimal is the least decimal type that holds every value of an integer or decimal type.
func (t Type) AsDecimal() Type {
	switch t.Kind {
	case KindSmallInt:
		return Decimal(5, 0)
	case KindInteger:
		return Decimal(10, 0)
	case KindBigInt:
		return Decimal(19, 0)
	default:
		return t
	}
}

// IntegerRange is the least and greatest value of an integer type.
func (t Type) IntegerRange() (low, high int64) {
	switch t.Kind {
	case KindSmallInt:
		return math.MinInt16, math.MaxInt16
	case KindInteger:
		return math.MinInt32, math.MaxInt32
	default:
		return math.MinInt64, math.MaxInt64
	}
}

// Common is the type that both a and b become for a comparison, CASE or UNION.
// Decimals keep the larger scale, so past 38 digits the cast to it can fail.
func Common(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a == Null, a.IsInteger() && b.IsInteger():
		return b, true
	case a.IsNested():
		return commonNested(a, b)
	case a.IsExact() && b.IsExact():
		a = a.AsDecimal()
		scale := int(max(a.Scale, b.Scale))
		whole := int(max(a.Precision-a.Scale, b.Precision-b.Scale))
		return Decimal(min(whole+scale, MaxPrecision), scale), true
	case a.IsNumeric() && b.IsNumeric():
		return Double, true
	case a.HasDate() && b.HasDate():
		return TimestampOf(a.IsZoned() || b.IsZoned(), b.IsNano()), true
	case a == Text && b == UUID:
		return Text, true
	}
	return Null, false
}
