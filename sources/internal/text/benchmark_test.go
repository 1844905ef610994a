package text

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/vector"
)

func benchmarkText(pattern string) string {
	var text strings.Builder
	for i := range 20_000 {
		note := "carefully final deposits sleep"[:10+i%20]
		fmt.Fprintf(&text, pattern, i*7, i*31%200_000, i%50, float64(i*137%99_999)/100, i%12+1, i%28+1, note)
	}
	return text.String()
}

// splitAll checks all records, and cuts out one column.
func splitAll(b *testing.B, p parser, column int, text string) {
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for rest := text; rest != ""; {
			rows, next, err := p.split(rest, len(rest), true)
			if err != nil {
				b.Fatal(err)
			}
			p.cells(column, vector.AllRows(rows))
			rest = rest[next:]
		}
	}
}

func BenchmarkCSV(b *testing.B) {
	text := benchmarkText("%d,%d,%d,%.2f,0.04,N,O,1996-%02d-%02d,DELIVER IN PERSON,TRUCK,\"%s, too\"\n")
	b.Run("own", func(b *testing.B) {
		l := &layout{dialect: dialect{',', '"', '"'}, names: make([]string, 11)}
		splitAll(b, newCSVParser(l, &Options{}, vector.BatchRows), 10, text)
	})
	b.Run("library", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			r := csv.NewReader(strings.NewReader(text))
			r.ReuseRecord = true
			for err := error(nil); err == nil; {
				_, err = r.Read()
			}
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	text := benchmarkText(`{"order_key":%d,"part_key":%d,"quantity":%d,"price":%.2f,"discount":0.04,"flag":"N",` +
		`"status":"O","shipped":"1996-%02d-%02d","instructions":"DELIVER IN PERSON","mode":"TRUCK","note":"%s"}` + "\n")
	b.Run("own", func(b *testing.B) {
		wanted := func(key string) bool { return key == "note" }
		p := newJSONParser(&file{unpack: true}, &Options{}, vector.BatchRows, false, wanted)
		splitAll(b, p, p.column("note"), text)
	})
	b.Run("library", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			for line := range strings.Lines(text) {
				if !gjson.Valid(line) || !gjson.Get(line, "note").Exists() {
					b.Fatal(line)
				}
			}
		}
	})
}
