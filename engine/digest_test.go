package engine

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/stages/record"
)

// digestOf takes the rows of each batch as JSON objects with the fields a and b.
func digestOf(t *testing.T, a, b arrow.DataType, batches ...string) *record.Run {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: a, Nullable: true}, {Name: "b", Type: b, Nullable: true}},
		nil)
	d := newDigester(schema)
	for _, rows := range batches {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+rows+"]"))
		if err != nil {
			t.Fatal(err)
		}
		d.add(batch)
	}
	return &record.Run{Status: record.Done, Digest: d.digest()}
}

func TestDigests(t *testing.T) {
	text, integer, double := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64
	decimal := func(scale int32) arrow.DataType { return &arrow.Decimal128Type{Precision: 38, Scale: scale} }
	const x1, y2, x2, y1 = `{"a":"x","b":1}`, `{"a":"y","b":2}`, `{"a":"x","b":2}`, `{"a":"y","b":1}`
	for name, test := range map[string]struct {
		one, other *record.Run
		want       record.Agreement
	}{
		"order and batches": {
			digestOf(t, text, double, x1+","+y2), digestOf(t, text, double, y2, x1), record.Agree,
		},
		"width and scale": {
			digestOf(t, text, integer, x1), digestOf(t, text, decimal(20), `{"a":"x","b":"1"}`), record.Agree,
		},
		"last digits": {
			digestOf(t, text, double, x1), digestOf(t, text, double, `{"a":"x","b":1.0000000000001}`), record.Agree,
		},
		"integers change rows": {
			digestOf(t, text, integer, x1, y2), digestOf(t, text, integer, x2, y1), record.Differ,
		},
		"doubles change rows": {
			digestOf(t, text, double, x1, y2), digestOf(t, text, double, x2, y1), record.Differ,
		},
		"values change columns": {
			digestOf(t, integer, integer, `{"a":1,"b":2}`), digestOf(t, integer, integer, `{"a":2,"b":1}`),
			record.Differ,
		},
		"duplicates": {
			digestOf(t, text, integer, x1, x1), digestOf(t, text, integer, y2, y2), record.Differ,
		},
		"NULL is not zero": {
			digestOf(t, text, double, `{"b":0}`), digestOf(t, text, double, `{}`), record.Differ,
		},
		"NULL is not empty": {
			digestOf(t, text, double, `{"a":""}`), digestOf(t, text, double, `{}`), record.Differ,
		},
		"sign": {
			digestOf(t, text, integer, `{"b":-1}`), digestOf(t, text, integer, `{"b":1}`), record.Differ,
		},
		"scale is not dropped": {
			digestOf(t, text, decimal(1), `{"b":"1.5"}`), digestOf(t, text, integer, `{"b":15}`), record.Differ,
		},
		"NaN is not infinity": {
			digestOf(t, text, double, `{"b":"NaN"}`), digestOf(t, text, double, `{"b":"+Inf"}`), record.Differ,
		},
		"huge values stay finite": {
			digestOf(t, text, double, `{"b":1.7e308}`, `{"b":1.7e308}`),
			digestOf(t, text, double, `{"b":1.7e308},{"b":1.7e308}`), record.Agree,
		},
	} {
		if got := record.SameRows(test.one, test.other); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
	// Users keep digests, so this value is fixed for good.
	stored := &record.Run{Status: record.Done, Digest: &record.Digest{Hash: "87fc3f4a9ce93700"}}
	if got := digestOf(t, text, decimal(2), x1, y2, `{}`); record.SameRows(got, stored) != record.Agree {
		t.Errorf("the digest has become %+v", got.Digest)
	}
	if got := digestOf(t, integer, double, `{"a":7,"b":1234.5}`).Digest; got.Seal == "" || got.Floats != nil {
		t.Errorf("the digest %+v gives its values back", got)
	}
}

func TestDigestsOfNestedValues(t *testing.T) {
	point := arrow.StructOf(
		arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
		arrow.Field{Name: "y", Type: arrow.PrimitiveTypes.Float64, Nullable: true})
	digest := func(points string) *record.Run {
		return digestOf(t, arrow.ListOf(point), arrow.PrimitiveTypes.Float64, `{"a":[`+points+`],"b":7}`)
	}
	for points, want := range map[string]record.Agreement{
		`{"n":1,"x":2,"y":3}, {"n":1,"x":4}`:               record.Agree,
		`{"n":1,"x":2.0000000000001,"y":3}, {"n":1,"x":4}`: record.Agree,
		`{"n":1,"x":2.001,"y":3}, {"n":1,"x":4}`:           record.Differ,
		`{"n":1,"x":4,"y":3}, {"n":1,"x":2}`:               record.Differ,
		`{"n":1,"x":3,"y":2}, {"n":1,"x":4}`:               record.Differ,
		`{"n":2,"x":2,"y":3}, {"n":1,"x":4}`:               record.Differ,
		`{"n":1,"x":2,"y":3}, {"n":1,"x":4,"y":0}`:         record.Differ,
		`{"n":1,"x":2,"y":3}, {"n":1,"x":4}, null`:         record.Differ,
	} {
		if got := record.SameRows(digest(`{"n":1,"x":2,"y":3}, {"n":1,"x":4}`), digest(points)); got != want {
			t.Errorf("[%s]: %s, want %s", points, got, want)
		}
	}
}
