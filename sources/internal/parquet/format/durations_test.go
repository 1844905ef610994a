package format

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

func arrowMessage(t *testing.T, kinds ...arrow.DataType) []byte {
	var fields []arrow.Field
	for _, kind := range kinds {
		fields = append(fields, arrow.Field{Name: "x", Type: kind})
	}
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(fields, nil))).Close(); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func TestDurationUnits(t *testing.T) {
	fixed, integer := arrow.FixedWidthTypes, arrow.PrimitiveTypes.Int64
	unitsOf := func(message []byte) string { return durationUnits(base64.StdEncoding.AppendEncode(nil, message)) }
	message := arrowMessage(t, fixed.Duration_s, integer, arrow.ListOf(fixed.Duration_ms),
		arrow.MapOf(fixed.Timestamp_ns, fixed.Duration_us), fixed.Duration_ns)
	want := string([]byte{byte(Seconds), 0, byte(Millis), 0, byte(Micros), byte(Nanos)})
	if got, old := unitsOf(message), unitsOf(message[4:]); got != want || old != want {
		t.Errorf("the units are %q, and without the marker %q; want %q", got, old, want)
	}
	if got := unitsOf(arrowMessage(t, integer)); got != "" {
		t.Errorf("a schema without durations has the units %q", got)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		damaged := slices.Clone(message)
		for range 1 + random.IntN(4) {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		if got := unitsOf(damaged); len(got) > len(damaged) {
			t.Fatalf("%x has more leaves than bytes", damaged)
		}
	}
}
