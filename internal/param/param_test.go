package param

import (
	"math"
	"reflect"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]any{
		"17": int64(17), "-3": int64(-3), "0": int64(0), "1.50": 1.5, "NULL": nil, "true": true,
		"x'00ff'": []byte{0, 255},
		"'17'":    "17", "'it''s'": "it's", "''": "", "": "", "'a' OR 'b'": "'a' OR 'b'", "Null": "Null",
		"x'0'": "x'0'",
		"007":  "007", "+4912": "+4912", "1e5": "1e5", "1.": "1.", "-": "-", "2024-06-01": "2024-06-01",
		"12345678901234567890": "12345678901234567890",
	} {
		got := Parse(text)
		if !reflect.DeepEqual(got.Go, want) {
			t.Errorf("%s is %#v, want %#v", text, got.Go, want)
		}
		if again := Parse(Value{Go: got.Go}.String()); !reflect.DeepEqual(again.Go, want) {
			t.Errorf("%s comes back as %#v", text, again.Go)
		}
	}
}

func TestOf(t *testing.T) {
	noon := time.Date(2024, 6, 1, 14, 0, 0, 0, time.FixedZone("", 7200))
	for given, want := range map[any]any{uint8(7): int64(7), "17": "17", noon: "2024-06-01 12:00:00", nil: nil} {
		if got, err := Of(given); err != nil || got.Go != want {
			t.Errorf("%v is %#v (%v), want %#v", given, got.Go, err, want)
		}
	}
	for _, given := range []any{math.NaN(), []int{1}, uint64(math.MaxUint64)} {
		if _, err := Of(given); err == nil {
			t.Errorf("%v was taken", given)
		}
	}
}
