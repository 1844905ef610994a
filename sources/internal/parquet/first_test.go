package parquet

import (
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/store"
)

func openByFirstFile(t *testing.T, folder string) catalog.Table {
	set := must(fileset.Folder(t.Context(), folder, fileset.Format{Named: HasName, Sniff: isFile}))
	set.FirstFileDeclares = true
	return must(Open(t.Context(), store.Local, "t", set, nil))
}

func TestTheFirstFileDeclaresWhatTheUnionWould(t *testing.T) {
	nested := encodeRows(nestedFields, "["+nestedRows+"]")
	cased := encodeRows([]arrow.Field{field("a", int32Type), field("A", int32Type)}, `[{"a":1,"A":2}]`)
	untyped := encodeRows([]arrow.Field{field("id", arrow.Null)}, `[{"id":null}]`)
	for _, files := range []map[string][]byte{
		{"k=1/f.parquet": nested, "k=2/f.parquet": nested, "k=NULL/j=x/f.parquet": nested},
		{"1.parquet": cased, "2.parquet": cased},
		{"1.parquet": untyped, "2.parquet": idFile(1)},
		{"id=7/f.parquet": idFile(1), "id=8/f.parquet": idFile(2)},
	} {
		folder := folderOf(t, files)
		union, first := must(openFolder(t.Context(), "t", folder, nil)), openByFirstFile(t, folder)
		want, _, err := readRows(t, union, requestFor(union), 100)
		check(err)
		expectRows(t, first, requestFor(first), want...)
	}
}

func TestAFileThatItsFolderRulesOutIsNotOpened(t *testing.T) {
	table := openByFirstFile(t, folderOf(t, map[string][]byte{
		"k=1/id=9/f.parquet": idFile(1), "k=2/id=9/f.parquet": []byte("damaged"), "k=3/id=9/f.parquet": idFile(3),
	}))
	request := requestFor(table)
	request.Filters = []*expr.Expr{
		compared(request.Columns[1], expr.OpNe, "2"), compared(request.Columns[0], expr.OpEq, "3"),
	}
	expectRows(t, table, request, "3|3")
}
