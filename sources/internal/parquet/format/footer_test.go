package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// sampleFile has two row groups of a column n, with 3 and 7 and then 13 and 17.
func sampleFile(t testing.TB, options ...parquet.WriterProperty) (content, footer []byte) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	var out bytes.Buffer
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required,
		schema.FieldList{schema.NewInt32Node("n", parquet.Repetitions.Required, -1)}, -1)
	check(err)
	writer := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
	for _, values := range [][]int32{{3, 7}, {13, 17}} {
		group := writer.AppendRowGroup()
		column, err := group.NextColumn()
		check(err)
		_, err = column.(*file.Int32ColumnChunkWriter).WriteBatch(values, nil, nil)
		check(err)
		check(group.Close())
	}
	check(writer.Close())
	content = out.Bytes()
	end := len(content) - 8
	return content, content[end-int(binary.LittleEndian.Uint32(content[end:])) : end]
}

func TestAFooterOutlastsItsBytes(t *testing.T) {
	_, data := sampleFile(t)
	footer, _, err := ParseFooter(data)
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	chunk := footer.RowGroups[1].Chunks[0]
	if got, want := fmt.Sprintf("%d %v %v", footer.Rows, chunk.Min, chunk.Max), "4 [13 0 0 0] [17 0 0 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryCutFooterIsRefused(t *testing.T) {
	_, data := sampleFile(t)
	for n := range data {
		if _, _, err := ParseFooter(data[:n]); err == nil {
			t.Errorf("%d of %d bytes passed for a footer", n, len(data))
		}
	}
}

func FuzzFooter(f *testing.F) {
	_, data := sampleFile(f)
	f.Add(data)
	f.Add([]byte(strings.Repeat("\x1c", 1000)))                           // Structures within structures.
	f.Add([]byte("\x49\xfc\xff\xff\xff\xff\x07\x19\xfc\xff\xff\xff\x07")) // Lists that claim millions of entries.
	f.Fuzz(func(t *testing.T, data []byte) {
		footer, encoded, err := ParseFooter(data)
		if err != nil {
			return
		}
		rows := footer.Rows
		for _, group := range footer.RowGroups {
			if rows -= group.Rows; group.Rows < 0 || len(group.Chunks) > len(data) {
				t.Fatalf("a row group has %d rows and %d chunks", group.Rows, len(group.Chunks))
			}
		}
		if rows != 0 {
			t.Fatalf("%d rows are in no row group", rows)
		}
		if s, err := ParseSchema(encoded); err == nil && len(s.Columns) > 0 &&
			s.Columns[len(s.Columns)-1].Node.LeafEnd != len(s.Leaves) {
			t.Fatal("the columns do not cover the leaves")
		}
	})
}

func FuzzPageHeader(f *testing.F) {
	for _, version := range []parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2} {
		content, _ := sampleFile(f, parquet.WithDataPageVersion(version), parquet.WithDictionaryDefault(false))
		f.Add(content[len("PAR1"):])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, length, err := ParsePageHeader(data)
		if err == nil && (length > len(data) ||
			min(h.Bytes, h.RawBytes, h.Values, h.DefinitionBytes, h.RepetitionBytes) < 0) {
			t.Fatalf("%d bytes gave %+v", length, h)
		}
	})
}
