// Package types holds SQL's types and single values.
package types

import "fmt"

// Kind is a SQL type without its parameters.
type Kind uint8

// The comments say how a value of each kind is held.
const (
	KindNull        Kind = iota // an untyped NULL; int64, always zero
	KindBoolean                 // bool
	KindSmallInt                // int64
	KindInteger                 // int64
	KindBigInt                  // int64
	KindDecimal                 // unscaled; int64 up to 18 digits, else Int128
	KindReal                    // float64 that a float32 can hold
	KindDouble                  // float64
	KindText                    // string
	KindBlob                    // string
	KindDate                    // int64 days since 1970-01-01
	KindTime                    // int64 microseconds since midnight
	KindTimestamp               // int64 microseconds since 1970-01-01
	KindTimestampTZ             // the same, in UTC
	KindInterval                // Int128: Lo is microseconds, Hi is months<<32 | uint32(days)

	KindTimestampNS   // int64 nanoseconds since 1970-01-01
	KindTimestampTZNS // the same, in UTC
	KindUUID          // Int128 of its 16 bytes, big-endian, with the top bit flipped so that it sorts as they do
	KindVariant       // string of JSON
	KindList          // string, as package nested encodes it
	KindStruct        // the same
	KindMap           // the same
)

// The most digits of any decimal, and of one held as an int64.
const (
	MaxPrecision       = 38
	MaxNarrowPrecision = 18
)

// Type is a SQL type. Types compare with ==.
type Type struct {
	Kind             Kind
	Precision, Scale uint8
	children         *children
}

// The types without parameters.
var (
	Null        = Type{Kind: KindNull}
	Boolean     = Type{Kind: KindBoolean}
	SmallInt    = Type{Kind: KindSmallInt}
	Integer     = Type{Kind: KindInteger}
	BigInt      = Type{Kind: KindBigInt}
	Real        = Type{Kind: KindReal}
	Double      = Type{Kind: KindDouble}
	Text        = Type{Kind: KindText}
	Blob        = Type{Kind: KindBlob}
	Date        = Type{Kind: KindDate}
	Time        = Type{Kind: KindTime}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
	Interval    = Type{Kind: KindInterval}

	TimestampNS   = Type{Kind: KindTimestampNS}
	TimestampTZNS = Type{Kind: KindTimestampTZNS}
	UUID          = Type{Kind: KindUUID}
	Variant       = Type{Kind: KindVariant}
)

// Decimal is DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// Layout is how values are held in memory. There are only five, so that a
// kernel is written five times at most and keys of any width hash alike.
type Layout uint8

// The layouts.
const (
	LayoutInt64 Layout = iota
	LayoutFloat64
	LayoutInt128
	LayoutBool
	LayoutString
)

// Layout says how values of the type are held.
func (t Type) Layout() Layout {
	switch t.Kind {
	case KindNull, KindSmallInt, KindInteger, KindBigInt, KindDate, KindTime, KindTimestamp, KindTimestampTZ,
		KindTimestampNS, KindTimestampTZNS:
		return LayoutInt64
	case KindBoolean:
		return LayoutBool
	case KindReal, KindDouble:
		return LayoutFloat64
	case KindText, KindBlob, KindVariant, KindList, KindStruct, KindMap:
		return LayoutString
	case KindInterval, KindUUID:
		return LayoutInt128
	case KindDecimal:
		if t.Precision > MaxNarrowPrecision {
			return LayoutInt128
		}
		return LayoutInt64
	}
	panic("types: a kind has no layout")
}

// IsInteger reports whether t is SMALLINT, INTEGER or BIGINT.
func (t Type) IsInteger() bool { return t.Kind >= KindSmallInt && t.Kind <= KindBigInt }

// IsFloat reports whether t is REAL or DOUBLE.
func (t Type) IsFloat() bool { return t.Kind == KindReal || t.Kind == KindDouble }

// IsNumeric reports whether t is an integer, a decimal or a float.
func (t Type) IsNumeric() bool { return t.Kind >= KindSmallInt && t.Kind <= KindDouble }

var kindNames = [...]string{
	"NULL", "BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "REAL", "DOUBLE",
	"TEXT", "BLOB", "DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "INTERVAL",
	"TIMESTAMP_NS", "TIMESTAMPTZ_NS", "UUID", "VARIANT", "LIST", "STRUCT", "MAP",
}

func (t Type) String() string {
	switch {
	case t.IsNested():
		return t.nestedName()
	case t.Kind == KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	}
	return kindNames[t.Kind]
}
