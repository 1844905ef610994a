package parse

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func TestDecode(t *testing.T) {
	const query = "-- Länder €🙂\r\nSELECT 1"
	var little, big string
	for _, unit := range utf16.Encode([]rune(query)) {
		little += string([]byte{byte(unit), byte(unit >> 8)})
		big += string([]byte{byte(unit >> 8), byte(unit)})
	}
	for _, content := range []string{query, "\ufeff" + query, "\xff\xfe" + little, "\xfe\xff" + big} {
		if got, err := Decode([]byte(content), ""); got != query || err != nil {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	for content, want := range map[string]string{
		"-- f\xfcr\nSELECT 'café'":                 "line 1 ",
		"\ufeffSELECT\n'café'\n-- f\xfcr":          "line 3 ",
		strings.Repeat("-- é\n", 9000) + "\xc3":    "line 9001 ",
		"SELECT '\xe9'":                            `iconv -f WINDOWS-1252 -t UTF-8 < 'a'\''s.sql' > 'a'\''s.utf8.sql'`,
		little:                                     "iconv -f UTF-16LE",
		big:                                        "iconv -f UTF-16BE",
		"\xff\xfe\x00\x00S\x00\x00\x00":            "iconv -f UTF-32",
		"\xff\xfe" + little + "x":                  "line 2 of the query has a damaged UTF-16",
		"\xff\xfe" + little + "\x00\xd8" + "x\x00": "line 2 of the query has a damaged UTF-16",
	} {
		if _, err := Decode([]byte(content), "a's.sql"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}
