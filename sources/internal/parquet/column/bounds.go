package column

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// Bounds makes v two values between which all of a chunk's values lie, NULLs and
// NaNs aside. It is false if the footer has none that can be trusted.
func (l *Leaf) Bounds(footer *format.Footer, chunk *format.Chunk, v *vector.Vector) bool {
	if chunk.Min == nil || chunk.Max == nil || !l.ordered(footer, chunk) {
		return false
	}
	v.Reset(l.Type, 2)
	if !l.decodeBound(v, 0, chunk.Min) || !l.decodeBound(v, 1, chunk.Max) {
		return false
	}
	if v.Layout == types.LayoutFloat64 && (math.IsNaN(v.F64[0]) || math.IsNaN(v.F64[1])) {
		return false
	}
	if l.julian != nil && l.Type != types.Date && v.I64[0] < firstZonedInstant+types.MicrosPerDay {
		return false // Converting such old timestamps can change their order.
	}
	return types.Compare(v.Value(0), v.Value(1)) <= 0
}

// Bound decodes a bound, whether or not it can be trusted. It is false if the bytes are no value of the leaf.
func (l *Leaf) Bound(bound []byte) (types.Value, bool) {
	v := vector.New(l.Type, 1)
	valid := l.decodeBound(v, 0, bound)
	return v.Value(0), valid
}

func (l *Leaf) decodeBound(v *vector.Vector, at int, bound []byte) bool {
	switch c := (converter{leaf: l}); {
	case l.conversion == fromBytes:
		v.Str[at] = viewText(bound)
		return true
	case l.width == 0:
		return c.convertByteArrays(v, at, []string{viewText(bound)}) == nil
	default:
		return len(bound) == l.width && c.convert(v, at, 1, bound) == nil
	}
}

// ordered reports whether the writer compared values as SQL does.
func (l *Leaf) ordered(footer *format.Footer, chunk *format.Chunk) bool {
	switch l.conversion {
	case fromInt96, fromInterval:
		return false
	case fromBigEndian, fromLongDecimal:
		// Before version 4, Arrow's C++ writer compared these byte by byte.
		return !chunk.SignedBounds && !strings.HasPrefix(footer.CreatedBy, "parquet-cpp version")
	case fromBytes:
		// Bytes of a type that is not known here may have an order of their own.
		return !chunk.SignedBounds && !l.node.Foreign
	case fromUint32, fromUint64, fromFloat16, fromUUID:
		return !chunk.SignedBounds
	}
	return !l.node.Foreign
}

// Plain gives the bytes by which a value of the leaf's type is known to a Bloom filter. It is false where
// other bytes could be read as an equal value, as with floats, or where none could.
func (l *Leaf) Plain(v types.Value) ([]byte, bool) {
	switch {
	case v.Null || l.julian != nil:
	case l.conversion == fromInt32 && v.I64 == int64(int32(v.I64)),
		l.conversion == fromUint32 && v.I64 == int64(uint32(v.I64)):
		return binary.LittleEndian.AppendUint32(nil, uint32(v.I64)), true
	case l.conversion == fromInt64:
		return binary.LittleEndian.AppendUint64(nil, uint64(v.I64)), true
	case l.conversion == fromBytes:
		return []byte(v.Str), true
	case l.conversion == fromUUID:
		id := types.UnpackUUID(v.I128)
		return id[:], true
	}
	return nil, false
}
