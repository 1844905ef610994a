package iceberg

// A partition value is a transform of a column, such as the day of a timestamp. A query names only the column. So
// each value is turned back into what it says about that: its exact value, a range, or a hash bucket.

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/twmb/murmur3"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
)

// spec is one way in which the table is or was partitioned.
type spec struct {
	ID     int64 `json:"spec-id"`
	Fields []partitionField
}

type partitionField struct {
	SourceID  int32 `json:"source-id"`
	Transform string
}

// isUnpartitioned allows for version 1, which drops a field by making it void.
func (s *spec) isUnpartitioned() bool {
	return !slices.ContainsFunc(s.Fields, func(f partitionField) bool { return f.Transform != "void" })
}

// scope identifies a partition. It stays the same when a type is promoted.
func (s *spec) scope(values []scalar) string {
	key := binary.AppendVarint(nil, s.ID)
	for _, v := range values {
		key = fmt.Appendf(key, "%t %d %v %q,", v.set, v.integer, v.float, v.bytes)
	}
	return string(key)
}

// parameter gives the N of a transform such as bucket[N], or 0 for another transform.
func (f partitionField) parameter(name string) int64 {
	digits, found := strings.CutPrefix(f.Transform, name+"[")
	if n, err := strconv.ParseInt(strings.TrimSuffix(digits, "]"), 10, 32); found && err == nil && n > 0 {
		return n
	}
	return 0
}

// identities gives the values of the columns that are partition values themselves. A file that was added from a
// Hive table does not store those.
func (e *entry) identities(columns []fileset.Column) (partition []fileset.KeyValue) {
	for i, field := range e.spec.Fields {
		at := slices.IndexFunc(columns, func(c fileset.Column) bool { return c.HasID && c.ID == field.SourceID })
		if at >= 0 && field.Transform == "identity" {
			value := e.partition[i].as(columns[at].Type)
			partition = append(partition, fileset.KeyValue{Key: columns[at].Name, Value: value.String(), Null: value.Null})
		}
	}
	return partition
}

// as gives a partition value a type.
func (s scalar) as(t types.Type) types.Value {
	switch {
	case !s.set:
		return types.NullOf(t)
	case t == types.Boolean:
		return types.BoolValue(s.integer != 0)
	case t.IsFloat():
		return types.Value{Type: t, F64: s.float}
	case t == types.UUID && len(s.bytes) != types.UUIDBytes:
		if id, err := types.TryParse(t, s.bytes); err == nil {
			return id
		}
	case t == types.UUID:
		return types.Value{Type: t, I128: types.PackUUID([]byte(s.bytes))}
	case t.Kind == types.KindDecimal:
		return types.DecimalValue(t, fromBigEndian(s.bytes))
	case t.Layout() == types.LayoutString:
		return types.Value{Type: t, Str: s.bytes}
	}
	return types.Value{Type: t, I64: s.integer}
}

// fromBigEndian reads a number in two's complement.
func fromBigEndian(bytes string) (n types.Int128) {
	if bytes != "" && bytes[0] >= 0x80 {
		n = types.Widen(-1)
	}
	for i := range len(bytes) {
		n = types.Int128{Hi: n.Hi<<8 | int64(n.Lo>>56), Lo: n.Lo<<8 | uint64(bytes[i])}
	}
	return n
}

// bounds says what the manifest knows of a column in the entry's file.
func (e *entry) bounds(columns []fileset.Column, field int) fileset.Bounds {
	if field >= len(columns) || columns[field].Type.IsNested() {
		return fileset.Bounds{Nulls: -1}
	}
	c := columns[field]
	b := fileset.Bounds{Nulls: e.nulls.of(c.ID).or(-1)}
	low, hasLow := bound(c.Type, e.lower.of(c.ID))
	high, hasHigh := bound(c.Type, e.upper.of(c.ID))
	if hasLow && hasHigh {
		narrow(&b, low, high)
	}
	for i, field := range e.spec.Fields {
		if field.SourceID == c.ID && e.partition[i].set {
			field.narrow(&b, c.Type, e.partition[i])
		}
	}
	return b
}

// bound reads a value in the specification's binary form. One that was written before its type was promoted is shorter.
// UUIDs are left out, as writers differ in how they order them.
func bound(t types.Type, written scalar) (types.Value, bool) {
	bytes := []byte(written.bytes)
	switch {
	case !written.set || t == types.UUID:
		return types.Value{}, false
	case t.Layout() == types.LayoutString || t.Kind == types.KindDecimal:
	case len(bytes) == 1 && t == types.Boolean:
		written.integer = int64(bytes[0])
	case len(bytes) == 4:
		word := binary.LittleEndian.Uint32(bytes)
		written.integer, written.float = int64(int32(word)), float64(math.Float32frombits(word))
	case len(bytes) == 8:
		word := binary.LittleEndian.Uint64(bytes)
		written.integer, written.float = int64(word), math.Float64frombits(word)
	default:
		return types.Value{}, false
	}
	v := written.as(t)
	return v, !math.IsNaN(v.F64)
}

// narrow makes bounds no wider than a range, unless that would leave nothing.
func narrow(b *fileset.Bounds, low, high types.Value) {
	if b.Min != nil && types.Compare(*b.Min, low) > 0 {
		low = *b.Min
	}
	if b.Max != nil && types.Compare(*b.Max, high) < 0 {
		high = *b.Max
	}
	if types.Compare(low, high) <= 0 {
		b.Min, b.Max = &low, &high
	}
}

// narrow adds what a partition value says about its source column. An unknown transform says nothing.
func (f partitionField) narrow(b *fileset.Bounds, t types.Type, value scalar) {
	if buckets := f.parameter("bucket"); buckets > 0 {
		b.MayHold = func(v types.Value) bool { return int64(hash(v)&math.MaxInt32)%buckets == value.integer }
	} else if width := f.parameter("truncate"); width > 0 {
		if high, known := truncatedUpTo(value.as(t), width); known {
			narrow(b, value.as(t), high)
		}
	} else if first, end, known := period(f.Transform, value.integer); known && t.HasDate() {
		if t == types.Date {
			first, end = first/types.MicrosPerDay, end/types.MicrosPerDay
		}
		narrow(b, types.Value{Type: t, I64: first}, types.Value{Type: t, I64: end - 1})
	}
}

// truncatedUpTo gives a bound above all the values that are truncated to low.
func truncatedUpTo(low types.Value, width int64) (high types.Value, known bool) {
	switch t := low.Type; {
	case t == types.Text && int64(utf8.RuneCountInString(low.Str)) < width:
		return low, true
	case t == types.Text:
		return lake.AboveTextsFrom(low.Str), true
	case t.IsInteger(): // Truncating one of the least integers wraps around, to a value that the width does not divide.
		_, most := t.IntegerRange()
		return types.Value{Type: t, I64: min(low.I64, most-width+1) + width - 1}, low.I64%width == 0
	case t.Kind == types.KindDecimal:
		unscaled := low.Unscaled().Add(types.Widen(width - 1))
		if unscaled.FitsPrecision(int(t.Precision)) {
			return types.DecimalValue(t, unscaled), true
		}
	}
	return high, false
}

// period gives the microseconds of the nth year, month, day or hour from 1970. Iceberg up to 0.10 rounded the times
// before 1970 up, so a period that is not after 1970 includes the one before it.
func period(unit string, n int64) (first, end int64, known bool) {
	const mostYears = 100_000
	perYear, known := map[string]int64{"year": 1, "month": 12, "day": 365, "hour": 365 * 24}[unit]
	if !known || n > mostYears*perYear || n < -4000*perYear {
		return 0, 0, false
	}
	start := func(n int64) int64 {
		switch unit {
		case "hour":
			return n * types.MicrosPerHour
		case "day":
			return n * types.MicrosPerDay
		}
		months := n*(12/perYear) + 12*mostYears // Not negative, so that the division rounds down.
		return types.DaysFromCivil(int(1970-mostYears+months/12), int(months%12+1), 1) * types.MicrosPerDay
	}
	return start(n - int64(types.BoolToInt(n <= 0))), start(n + 1), true
}

// hash is the specification's hash of a value, on which buckets rest.
func hash(v types.Value) uint32 {
	switch {
	case v.Type.Kind == types.KindDecimal:
		return murmur3.Sum32(shortestBigEndian(v.Unscaled()))
	case v.Type == types.UUID:
		id := types.UnpackUUID(v.I128)
		return murmur3.Sum32(id[:])
	case v.Type.Layout() == types.LayoutString:
		return murmur3.StringSum32(v.Str)
	}
	return murmur3.Sum32(binary.LittleEndian.AppendUint64(nil, uint64(v.I64)))
}

// shortestBigEndian writes a number in two's complement, without the bytes that only repeat its sign.
func shortestBigEndian(n types.Int128) []byte {
	bytes := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(n.Hi)), n.Lo)
	for len(bytes) > 1 && int8(bytes[0]) == int8(bytes[1])>>7 {
		bytes = bytes[1:]
	}
	return bytes
}
