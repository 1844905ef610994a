package types_test

import (
	"cmp"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

var scalarTypes = []types.Type{
	types.Boolean, types.BigInt, types.Decimal(38, 2), types.Double, types.Text, types.Blob, types.Date, types.Interval,
}

func drawType(r *rapid.T, depth int, mustNest bool) types.Type {
	switch choice := rapid.IntRange(0, 5-3*types.BoolToInt(mustNest)).Draw(r, "kind"); {
	case depth == 0 || choice > 2:
		return rapid.SampledFrom(scalarTypes).Draw(r, "scalar")
	case choice == 0:
		return types.List(drawType(r, depth-1, false))
	case choice == 1:
		return types.Map(types.BigInt, drawType(r, depth-1, false))
	}
	return types.Struct(
		types.Field{Name: "a", Type: drawType(r, depth-1, false)},
		types.Field{Name: `"b`, Type: drawType(r, depth-1, false)})
}

// tree is a value beside the parts that it was made from.
type tree struct {
	types.Value
	parts []tree
}

func join(t types.Type, parts ...tree) tree {
	values := make([]types.Value, len(parts))
	for i, part := range parts {
		values[i] = part.Value
	}
	return tree{types.NestedValue(t, values...), parts}
}

func drawTree(r *rapid.T, t types.Type) tree {
	if rapid.IntRange(0, 7).Draw(r, "null") == 7 {
		return tree{Value: types.NullOf(t)}
	}
	var parts []tree
	switch t.Kind {
	case types.KindStruct:
		for _, f := range t.Fields() {
			parts = append(parts, drawTree(r, f.Type))
		}
	case types.KindList:
		for range rapid.IntRange(0, 3).Draw(r, "length") {
			parts = append(parts, drawTree(r, t.Element()))
		}
	case types.KindMap:
		for _, key := range rapid.SliceOfNDistinct(rapid.Int64Range(-1, 2), 0, 3, rapid.ID).Draw(r, "keys") {
			parts = append(parts, join(t.Element(), tree{Value: types.IntValue(key)}, drawTree(r, t.Value())))
		}
	default:
		return tree{Value: drawScalar(r, t)}
	}
	return join(t, parts...)
}

func drawScalar(r *rapid.T, t types.Type) types.Value {
	v := types.Value{Type: t}
	switch t.Kind {
	case types.KindBoolean:
		v.Bool = rapid.Bool().Draw(r, "bool")
	case types.KindBigInt:
		v.I64 = rapid.Int64().Draw(r, "int")
	case types.KindDate:
		v.I64 = rapid.Int64Range(-300, 300).Draw(r, "days")
	case types.KindDecimal:
		v.I128 = types.Int128{Hi: rapid.Int64Range(-1<<60, 1<<60).Draw(r, "hi"), Lo: rapid.Uint64().Draw(r, "lo")}
	case types.KindDouble:
		odd := rapid.SampledFrom([]float64{math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1)})
		v.F64 = rapid.OneOf(rapid.Float64(), odd).Draw(r, "float")
	case types.KindText:
		v.Str = rapid.StringOfN(rapid.RuneFrom([]rune("\x00\x01a\"é")), 0, 3, -1).Draw(r, "text")
	case types.KindBlob:
		v.Str = string(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 0xfe, 0xff}), 0, 3).Draw(r, "blob"))
	case types.KindInterval:
		small := rapid.Int32Range(-9, 9)
		v.I128 = types.PackInterval(small.Draw(r, "months"), small.Draw(r, "days"), int64(small.Draw(r, "micros")))
	default: // Its zero value stands for any other type.
	}
	return v
}

func compareTrees(a, b tree) int {
	switch {
	case a.Null || b.Null:
		return types.BoolToInt(a.Null) - types.BoolToInt(b.Null)
	case !a.Type.IsNested():
		return types.Compare(a.Value, b.Value)
	}
	for i := range min(len(a.parts), len(b.parts)) {
		if order := compareTrees(a.parts[i], b.parts[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a.parts), len(b.parts))
}

func TestNestedBytesSortAsTheValuesDo(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		list := types.List(drawType(r, 2, false))
		var lists []tree
		for range 20 {
			lists = append(lists, join(list, drawTree(r, list.Element()), drawTree(r, list.Element())))
		}
		for _, a := range lists {
			for _, b := range lists {
				if got, want := nested.Compare(a.Str, b.Str), compareTrees(a, b); got != want {
					r.Fatalf("%s against %s is %d, want %d", a, b, got, want)
				} else if !nested.MayHoldNegativeZero(a.Str+b.Str) && strings.Compare(a.Str, b.Str) != want {
					r.Fatalf("the bytes of %s and %s are out of order", a, b)
				}
			}
		}
	})
}

func checkParts(r *rapid.T, got types.Value, want tree) {
	if compareTrees(tree{got, want.parts}, want) != 0 || got.Type == types.Interval && got != want.Value ||
		got.F64 == 0 && math.Signbit(got.F64) != math.Signbit(want.F64) {
		r.Fatalf("read %s, want %s", got, want)
	}
	if !got.Type.IsNested() {
		return
	}
	items := got.Items()
	if len(items) != len(want.parts) {
		r.Fatalf("%s has %d items, want %d", got, len(items), len(want.parts))
	}
	for i, item := range items {
		checkParts(r, item, want.parts[i])
	}
}

func TestNestedValuesReadBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		want := drawTree(r, drawType(r, 3, true))
		checkParts(r, want.Value, want)
		if got, err := types.Parse(want.Type, string(want.AppendJSON(nil))); err != nil || got != want.Value {
			r.Fatalf("%s read back from JSON as %s: %v", want, got, err)
		}
	})
}

func TestVectorsWriteAndReadTheSameItems(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		element := drawType(r, 1, false)
		items := make([]string, 70)
		for i := range items {
			items[i] = string(drawTree(r, element).AppendItem(nil))
		}
		var v vector.Vector
		v.SetItems(element, items)
		if got, want := string(v.ItemAppender()(nil, &v, 1, len(items))), strings.Join(items[1:], ""); got != want {
			r.Fatalf("wrote %q, want %q", got, want)
		}
	})
}

func TestNestedTypesAreInternedAndLimited(t *testing.T) {
	build := func(name string) types.Type {
		return types.Map(types.Text, types.Struct(types.Field{Name: name, Type: types.List(types.Decimal(5, 2))}))
	}
	first, second := build("a b"), build("a b")
	if first != second || first == build("a") || first.String() != `MAP(TEXT, STRUCT("a b" DECIMAL(5,2)[]))` {
		t.Errorf("%s is not equal to itself alone, or is misspelt", first)
	}
	deep, wide := types.BigInt, types.BigInt
	for range types.MaxDepth {
		deep, wide = types.List(deep), types.Row(wide, wide)
	}
	if deep.CheckLimits() != nil || types.List(deep).CheckLimits() == nil || wide.CheckLimits() == nil {
		t.Error("the limits are not where they are said to be")
	}
}
