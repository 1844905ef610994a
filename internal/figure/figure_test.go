package figure

import "testing"

func TestSpellings(t *testing.T) {
	for _, test := range [][2]string{
		{Count(9999), "9,999"}, {Count(10_664), "10.7k"}, {Count(999_499), "999k"}, {Count(999_500), "1.0M"},
		{Count(1<<63 - 1), "9.2E"},
		{Exact(-123_456), "-123,456"}, {Plural(1, "row"), "1 row"}, {Plural(0, "row"), "0 rows"},
		{Bytes(0), "0 B"}, {Bytes(1536), "1.5 KiB"}, {Bytes(1<<20 - 1), "1.0 MiB"}, {Bytes(64 << 20), "64 MiB"},
		{Seconds(0.00001), "<0.1 ms"}, {Seconds(0.2124), "212 ms"}, {Seconds(0.9999), "1.00 s"},
		{Seconds(125), "2m05s"}, {Seconds(7260), "2h01m"},
		{Percent(0.001), "<1%"}, {Percent(0.999), "99%"}, {Percent(1), "100%"},
		{Factor(3.74), "3.7"}, {Factor(12.4), "12"}, {Of(nil, Count), Unknown},
	} {
		if test[0] != test[1] {
			t.Errorf("got %s, want %s", test[0], test[1])
		}
	}
}
