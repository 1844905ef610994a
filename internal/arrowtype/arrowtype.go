// Package arrowtype relates SQL's types to the Arrow types of results, whichever engine made them.
package arrowtype

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/types"
)

// Each SQL type but NULL has an Arrow type of its own, so that an array tells what it holds even without its field.
// That is why VARIANT has wide offsets.
var scalars = map[types.Kind]arrow.DataType{
	types.KindNull:          arrow.BinaryTypes.String,
	types.KindBoolean:       arrow.FixedWidthTypes.Boolean,
	types.KindSmallInt:      arrow.PrimitiveTypes.Int16,
	types.KindInteger:       arrow.PrimitiveTypes.Int32,
	types.KindBigInt:        arrow.PrimitiveTypes.Int64,
	types.KindReal:          arrow.PrimitiveTypes.Float32,
	types.KindDouble:        arrow.PrimitiveTypes.Float64,
	types.KindText:          arrow.BinaryTypes.String,
	types.KindBlob:          arrow.BinaryTypes.Binary,
	types.KindDate:          arrow.FixedWidthTypes.Date32,
	types.KindTime:          arrow.FixedWidthTypes.Time64us,
	types.KindTimestamp:     &arrow.TimestampType{Unit: arrow.Microsecond},
	types.KindTimestampTZ:   arrow.FixedWidthTypes.Timestamp_us,
	types.KindTimestampNS:   &arrow.TimestampType{Unit: arrow.Nanosecond},
	types.KindTimestampTZNS: arrow.FixedWidthTypes.Timestamp_ns,
	types.KindInterval:      arrow.FixedWidthTypes.MonthDayNanoInterval,
	types.KindUUID:          &arrow.FixedSizeBinaryType{ByteWidth: types.UUIDBytes},
	types.KindVariant:       arrow.BinaryTypes.LargeString,
}

// extensions are Arrow's canonical extension types, by which other programs know a UUID and JSON.
var extensions = map[types.Kind]string{types.KindUUID: "arrow.uuid", types.KindVariant: "arrow.json"}

// TypeKey names the metadata of a result's field that holds its SQL type.
const TypeKey = "daftui.type"

// Column is the field of a result's column.
func Column(name string, t types.Type) arrow.Field {
	f := field(name, t)
	f.Metadata = arrow.NewMetadata(append(f.Metadata.Keys(), TypeKey), append(f.Metadata.Values(), t.String()))
	return f
}

func field(name string, t types.Type) arrow.Field {
	f := arrow.Field{Name: name, Type: Of(t), Nullable: true}
	if extension := extensions[t.Kind]; extension != "" {
		f.Metadata = arrow.NewMetadata(
			[]string{"ARROW:extension:name", "ARROW:extension:metadata"}, []string{extension, ""})
	}
	return f
}

// Of is the Arrow type for values of a SQL type.
func Of(t types.Type) arrow.DataType {
	switch t.Kind {
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.KindList:
		return arrow.ListOfField(field("item", t.Element()))
	case types.KindMap:
		key, value := field("key", t.Key()), field("value", t.Value())
		return arrow.MapOfWithMetadata(key.Type, key.Metadata, value.Type, value.Metadata)
	case types.KindStruct:
		fields := make([]arrow.Field, len(t.Fields()))
		for i, f := range t.Fields() {
			fields[i] = field(f.Name, f.Type)
		}
		return arrow.StructOf(fields...)
	default:
		return scalars[t.Kind]
	}
}

// mostMaps is how many maps may lie inside each other in a result. Arrow's array for a map builds those for its
// entries twice, so its cost doubles at each level.
const mostMaps = 8

// Check refuses a column that no result can hold.
func Check(name string, t types.Type) error {
	if mapDepth(t) > mostMaps {
		return fmt.Errorf("column %[1]q has maps nested more than %[2]d deep, which is the limit for a result; "+
			"select a part of it, or CAST(%[1]q AS TEXT)", name, mostMaps)
	}
	return nil
}

func mapDepth(t types.Type) (depth int) {
	for _, f := range t.Fields() {
		depth = max(depth, mapDepth(f.Type))
	}
	return depth + types.BoolToInt(t.Kind == types.KindMap)
}
