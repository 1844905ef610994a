package variant

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// keys is metadata that lists "b", "a" and "c", in this order.
const keys = "\x01\x03\x00\x01\x02\x03bac"

func decode(metadata, value string, typed types.Value) (string, error) {
	budget := memory.NewBudget(16 << 20)
	defer budget.Close()
	d, err := NewDecoder(types.Blob, types.Blob, typed.Type, &page.Buffer{Account: budget.NewAccount()})
	if err != nil {
		return "", err
	}
	err = d.Append(metadata, value, string(typed.AppendItem(nil)))
	return string(d.JSON), err
}

var unshredded = types.NullOf(types.Blob)

var examples = map[string]string{
	"\x00":                                 `null`,
	"\x04":                                 `true`,
	"\x08":                                 `false`,
	"\x0c\xff":                             `-1`,
	"\x10\x00\x80":                         `-32768`,
	"\x14\x01\x00\x01\x00":                 `65537`,
	"\x18\x00\x00\x00\x00\x00\x00\x00\x80": `-9223372036854775808`,
	"\x1c\x00\x00\x00\x00\x00\x00\xf8\x3f": `1.5`,
	"\x20\x02\x9c\xff\xff\xff":             `-1.00`,
	"\x2c\x01\x00\x00\x00":                 `"1970-01-02"`,
	"\x30\x01\x00\x00\x00\x00\x00\x00\x00": `"1970-01-01 00:00:00.000001+00"`,
	"\x4c\x01\x00\x00\x00\x00\x00\x00\x00": `"1970-01-01 00:00:00.000000001"`,
	"\x38\xcd\xcc\xcc\x3d":                 `0.1`,
	"\x3c\x01\x00\x00\x00\xff":             `"\\xff"`,
	"\x40\x02\x00\x00\x00\"\n":             `"\"\n"`,
	"\x09é":                                `"é"`,
	"\x500123456789abcdef":                 `"30313233-3435-3637-3839-616263646566"`,
	"\x03\x00\x00":                         `[]`,
	"\x02\x00\x00":                         `{}`,
	"\x03\x02\x00\x01\x03\x00\x0c\x07":     `[null,7]`,

	"\x28\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00": `18446744073709551616`,
	// A large array with wide offsets, and an object whose keys and values are both out of order.
	"\x17\x01\x00\x00\x00\x00\x00\x01\x00\x04": `[true]`,
	"\x02\x02\x00\x01\x01\x00\x02\x04\x08":     `{"a":true,"b":false}`,
}

func TestBinaryValues(t *testing.T) {
	for value, want := range examples {
		if got, err := decode(keys, value, unshredded); got != want || err != nil {
			t.Errorf("%q gave %s and %v, want %s", value, got, err, want)
		}
	}
}

func structOf(names string, values ...types.Value) types.Value {
	var fields []types.Field
	for i, name := range strings.Fields(names) {
		fields = append(fields, types.Field{Name: name, Type: values[i].Type})
	}
	return types.NestedValue(types.Struct(fields...), values...)
}

func TestShreddedValues(t *testing.T) {
	typed := func(v types.Value) types.Value { return structOf("value typed_value", unshredded, v) }
	binary := func(value string) types.Value {
		return structOf("value typed_value", types.Value{Type: types.Blob, Str: value}, types.NullOf(types.BigInt))
	}
	seven, missing := typed(types.IntValue(7)), typed(types.NullOf(types.BigInt))
	list := types.NestedValue(types.List(seven.Type), seven, binary("\x05x"), missing)
	for _, c := range []struct {
		value string
		typed types.Value
		want  string
	}{
		{"", types.TextValue("x"), `"x"`},
		{"\x04", types.NullOf(types.Text), `true`},
		{"", types.NullOf(types.Text), `null`},
		{"", list, `[7,"x",null]`},
		{"", structOf("c a b", seven, binary("\x00"), missing), `{"a":null,"c":7}`},
		{"\x02\x01\x00\x00\x01\x04", structOf("c a", typed(list), seven), `{"a":7,"b":true,"c":[7,"x",null]}`},
	} {
		if got, err := decode(keys, c.value, c.typed); got != c.want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, c.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		metadata, value string
		typed           types.Value
		want            string
	}{
		{"\x02\x00\x00", "\x00", unshredded, "version 2"},
		{keys, "\x54", unshredded, "unknown type number 21"},
		{keys, "\x18\x00", unshredded, "damaged"},
		{keys, "\x02\x01\x03\x00\x01\x00", unshredded, "damaged"},
		// Both elements of each array are the same bytes, which would double the JSON sixty times.
		{keys, strings.Repeat("\x03\x02\x00\x00\x00", 60) + "\x00", unshredded, "damaged"},
		{keys, strings.Repeat("\x03\x01\x00\x00", MaxDepth+1) + "\x00", unshredded, "1000 deep"},
		{keys, "", structOf("a", types.IntValue(1)), "not stored as the format prescribes"},
	} {
		if _, err := decode(c.metadata, c.value, c.typed); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave the error %v, want %q", c.value, err, c.want)
		}
	}
}

func FuzzValue(f *testing.F) {
	for value := range examples {
		f.Add(keys, value)
	}
	f.Fuzz(func(t *testing.T, metadata, value string) {
		if got, err := decode(metadata, value, unshredded); err == nil && !json.Valid([]byte(got)) {
			t.Fatalf("got %s", got)
		}
	})
}
