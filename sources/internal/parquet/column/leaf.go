// Package column turns the pages of a column chunk into vectors.
package column

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// conversion is how plainly encoded values become those of a vector.
type conversion uint8

const (
	fromBool conversion = iota
	fromInt32
	fromUint32
	fromInt64
	fromUint64
	fromMillis32
	fromMillis64
	fromNanos
	fromInt96
	fromDuration
	fromFloat16
	fromFloat32
	fromFloat64
	fromBytes
	fromBigEndian
	fromLongDecimal
	fromUUID
	fromInterval
)

// Leaf is a leaf of a schema with the SQL type that its values have. It is immutable.
type Leaf struct {
	Type types.Type

	node       *format.Node
	conversion conversion
	// width is the size of a plain value, or zero if each has its length before it.
	// Booleans are spread to a byte each before they are converted.
	width int
	// julian is set if the values are in Spark's legacy calendar.
	julian *julian
	// unit is that of a duration.
	unit format.Unit
}

// NewLeaf chooses a leaf's type. An annotation that does not suit the physical type is ignored.
func NewLeaf(node *format.Node, calendar format.Calendar) *Leaf {
	l := &Leaf{node: node}
	switch node.Physical {
	case format.Boolean:
		l.width, l.Type, l.conversion = 1, types.Boolean, fromBool
	case format.Int32:
		l.width = 4
		l.Type, l.conversion = int32Type(node.Logical)
	case format.Int64:
		l.width = 8
		l.Type, l.conversion = int64Type(node.Logical)
		if l.unit = calendar.DurationUnit(node); l.unit != 0 {
			l.Type, l.conversion = types.Interval, fromDuration
		}
	case format.Int96:
		l.width, l.Type, l.conversion = 12, types.TimestampOf(calendar.Int96IsInstant, false), fromInt96
	case format.Float:
		l.width, l.Type, l.conversion = 4, types.Real, fromFloat32
	case format.Double:
		l.width, l.Type, l.conversion = 8, types.Double, fromFloat64
	case format.FixedBytes:
		l.width = node.Length
		fallthrough
	case format.ByteArray:
		l.Type, l.conversion = bytesType(node.Logical, l.width)
	}
	if node.Meaning == format.Null && node.Optional && l.Type.IsInteger() {
		l.Type = types.Null
	}
	l.julian = julianOf(l, calendar)
	return l
}

func isDecimal(l format.Logical) bool {
	return l.Meaning == format.Decimal && l.Precision > 0 && l.Scale >= 0 && l.Scale <= l.Precision
}

// integerDecimal is the type of a decimal stored as an integer, which holds no more than an int64.
func integerDecimal(l format.Logical) (types.Type, bool) {
	precision := min(l.Precision, types.MaxNarrowPrecision)
	return types.Decimal(int(precision), int(l.Scale)), isDecimal(l) && l.Scale <= precision
}

func int32Type(l format.Logical) (types.Type, conversion) {
	if decimal, is := integerDecimal(l); is {
		return decimal, fromInt32
	}
	switch integer := l.Meaning == format.Integer; {
	case l.Meaning == format.Date:
		return types.Date, fromInt32
	case l.Meaning == format.Time && l.Unit == format.Millis:
		return types.Time, fromMillis32
	case integer && (l.Bits == 8 || l.Bits == 16 && !l.Unsigned):
		return types.SmallInt, fromInt32
	case integer && l.Unsigned && l.Bits != 16:
		return types.BigInt, fromUint32
	}
	return types.Integer, fromInt32
}

func int64Type(l format.Logical) (types.Type, conversion) {
	if l.Meaning == format.Integer && l.Unsigned {
		return types.Decimal(20, 0), fromUint64
	}
	if decimal, is := integerDecimal(l); is {
		return decimal, fromInt64
	}
	t := types.Timestamp
	switch {
	case l.Meaning == format.Time:
		t = types.Time
	case l.Meaning != format.Timestamp:
		return types.BigInt, fromInt64
	case l.UTC:
		t = types.TimestampTZ
	}
	switch l.Unit {
	case format.Millis:
		return t, fromMillis64
	case format.Micros:
		return t, fromInt64
	case format.Nanos:
		if t == types.Time {
			return t, fromNanos
		}
		return types.TimestampOf(l.UTC, true), fromInt64
	}
	return types.BigInt, fromInt64
}

func bytesType(l format.Logical, width int) (types.Type, conversion) {
	switch {
	case l.Meaning == format.String || l.Meaning == format.JSON:
		return types.Text, fromBytes
	case isDecimal(l) && l.Precision > types.MaxPrecision:
		return narrowedDecimal(l), fromLongDecimal
	case isDecimal(l):
		return types.Decimal(int(l.Precision), int(l.Scale)), fromBigEndian
	case l.Meaning == format.UUID && width == 16:
		return types.UUID, fromUUID
	case l.Meaning == format.Float16 && width == 2:
		return types.Real, fromFloat16
	case l.Meaning == format.Interval && width == 12:
		return types.Interval, fromInterval
	}
	return types.Blob, fromBytes
}

// narrowedDecimal is the type of a decimal of more digits than SQL has, such as BigQuery's BIGNUMERIC.
// It gives up digits before the point, and those after it beyond the 18th. A value that needs them is an error.
func narrowedDecimal(l format.Logical) types.Type {
	const usualScale = 18
	scale := min(l.Scale, max(usualScale, types.MaxPrecision-(l.Precision-l.Scale)))
	return types.Decimal(types.MaxPrecision, int(scale))
}

// needsNoConversion reports whether a plain page holds the values just as a vector does.
func (l *Leaf) needsNoConversion() bool {
	return l.conversion == fromInt64 && l.julian == nil || l.conversion == fromFloat64
}
