package ui

import (
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

var nestedTable = Table{Name: "orders", Format: "parquet", Columns: []record.Column{
	{Name: "buyer", Type: `STRUCT(name TEXT, home STRUCT(city TEXT, "a ""b"", (c" DECIMAL(4,1)[]), age INTEGER)`},
	{Name: "items", Type: "STRUCT(sku BIGINT, size TEXT)[]"},
	{Name: "stock", Type: "MAP(DECIMAL(4,1), STRUCT(shelf TEXT))"},
}}

func joined(lines []text.Line) string {
	var all strings.Builder
	for _, line := range lines {
		all.WriteString("\n" + line.String())
	}
	return all.String()
}

func TestNestedTypesAreTrees(t *testing.T) {
	const want = `
  buyer          STRUCT
  ├ name         TEXT
  ├ home         STRUCT
  │ ├ city       TEXT
  │ ╰ a "b", (c  DECIMAL(4,1)[]
  ╰ age          INTEGER
  items          STRUCT[]
  ├ sku          BIGINT
  ╰ size         TEXT
  stock          MAP(DECIMAL(4,1), STRUCT)
  ╰ shelf        TEXT`
	if got := joined(tableList([]Table{nestedTable})[1:]); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestARowIndentsNestedValues(t *testing.T) {
	const value = `{"name":"a, [\"b","tags":[],"items":[{"sku":1,"n":2},{"sku":3,"n":null}]}`
	columns := []record.Column{{Name: "v", Type: "VARIANT"}, {Name: "cut", Type: "INTEGER[][]"}}
	const want = `
v    {
       "name": "a, [\"b",
       "tags": [],
       "items": [
         {"sku": 1, "n": 2},
         {"sku": 3, "n": null}
       ]
     }
cut  [
       [1, 2],
       [
         3
     … and 9 B more`
	if got := joined(rowDetail(columns, []Cell{{Text: value}, {Text: "[[1,2],[3", Omitted: 9}}, 40)); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestCompletionKnowsFields(t *testing.T) {
	for typed, want := range map[string]string{
		"buyer.": "name home age", "o.BUYER.home.c": "city", "items[1].s": "sku size", "item.s": "sku size shelf stock",
		"s": "stock",
	} {
		s := &queryScreen{panes: panes{work: &workspace{tables: []Table{nestedTable}, buffer: new(editor.Editor)}}}
		s.work.buffer.Insert(typed)
		var names []string
		for _, choice := range s.completions() {
			names = append(names, choice.name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s offers %q, want %q", typed, got, want)
		}
	}
}
