package parquet

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/store"
)

// withAndWithoutIndexes opens a file of testdata twice, and makes the second table forget its indexes.
func withAndWithoutIndexes(t *testing.T, name string) (with, without catalog.Table) {
	content := must(os.ReadFile("testdata/" + name))
	with, without = tableOf(t, content), tableOf(t, content)
	for _, group := range without.(*table).files[0].footer.RowGroups {
		for i := range group.Chunks {
			group.Chunks[i].Bloom, group.Chunks[i].ColumnIndex = format.Span{}, format.Span{}
		}
	}
	return with, without
}

func expectSameRows(t *testing.T, with, without catalog.Table, request catalog.ScanRequest) catalog.ScanSummary {
	t.Helper()
	want, plain, err := readRows(t, without, request, vector.BatchRows)
	check(err)
	summary := expectRows(t, with, request, want...)
	if summary.RowGroupsRead+summary.RowGroupsSkipped != plain.RowGroupsRead+plain.RowGroupsSkipped {
		t.Fatalf("%v: %d row groups read and %d skipped",
			request.Filters, summary.RowGroupsRead, summary.RowGroupsSkipped)
	}
	return summary
}

func TestPageIndexSkipsRows(t *testing.T) {
	with, without := withAndWithoutIndexes(t, "pages.parquet")
	request := requestFor(with)
	id, wave, name, gap := request.Columns[0], request.Columns[1], request.Columns[2], request.Columns[3]
	for _, c := range []struct {
		filter   *expr.Expr
		mostRead int64
	}{
		{compared(id, expr.OpEq, "1234"), 80},
		{compared(id, expr.OpGe, "2990"), 80},
		{compared(wave, expr.OpEq, "3"), 800},
		{compared(name, expr.OpEq, "name 100"), 400},
		{expr.And(compared(id, expr.OpLt, "250"), compared(wave, expr.OpEq, "4")), 0},
		{expr.Or(compared(id, expr.OpEq, "3"), compared(id, expr.OpEq, "1400")), 160},
		{compared(gap, expr.OpLt, "50"), 1000},
		{compared(gap, expr.OpGt, "1000"), 3000}, // It finds the NaN.
	} {
		request.Filters = []*expr.Expr{c.filter}
		summary := expectSameRows(t, with, without, request)
		if summary.RowsRead > c.mostRead || (summary.RowsRead+summary.RowsSkippedByPageIndex)%1500 != 0 {
			t.Errorf("%s read %d rows, and skipped %d", c.filter, summary.RowsRead, summary.RowsSkippedByPageIndex)
		}
	}
	request.Filters = nil
	keys := &kernel.RuntimeFilter{Keys: 2, Ranged: true, Min: 700, Max: 701}
	request.RuntimeFilters = []catalog.RuntimeFilter{{Column: 0, Keys: keys}}
	if summary := expectSameRows(t, with, without, request); summary.RowsRead > 80 {
		t.Errorf("a runtime filter of two keys read %d rows", summary.RowsRead)
	}
}

func TestPageIndexKeepsEveryWantedRow(t *testing.T) {
	with, without := withAndWithoutIndexes(t, "pages.parquet")
	request, random := requestFor(with), rand.New(rand.NewPCG(1, 2))
	term := func() *expr.Expr {
		n := random.IntN(3100)
		values := []string{strconv.Itoa(n), strconv.Itoa(n % 6), "name " + strconv.Itoa(n/7), strconv.Itoa(n / 10)}
		column := random.IntN(len(values))
		if n%8 == 0 {
			return expr.Test(expr.OpIsNull, expr.Ref(request.Columns[column]))
		}
		ops := []expr.Op{expr.OpEq, expr.OpNe, expr.OpLt, expr.OpGe}
		return compared(request.Columns[column], ops[random.IntN(len(ops))], values[column])
	}
	for range 100 {
		request.Filters = []*expr.Expr{term(), expr.Or(term(), expr.Test(expr.OpNot, term()))}
		expectSameRows(t, with, without, request)
	}
}

// everySeventh deletes the rows of a file whose positions are multiples of 7.
type everySeventh struct{}

func (everySeventh) Count() int64 { return -1 }
func (everySeventh) Close()       {}

func (d everySeventh) Open(context.Context, *memory.Account) (fileset.DeletedRows, error) {
	return d, nil
}

func (everySeventh) Mark(_ context.Context, first, rows int64, bits []uint64) error {
	for i := range rows {
		if (first+i)%7 == 0 {
			bits[i/64] |= 1 << (i % 64)
		}
	}
	return nil
}

func TestDeletedRowsKeepTheirPlacesPastSkippedPages(t *testing.T) {
	with, without := withAndWithoutIndexes(t, "pages.parquet")
	with.(*table).files[0].deleted, without.(*table).files[0].deleted = everySeventh{}, everySeventh{}
	request := requestFor(with)
	id := request.Columns[0] // It is the row's position.
	for first := 400; first < 2900; first += 433 {
		between := expr.And(compared(id, expr.OpGe, strconv.Itoa(first)), compared(id, expr.OpLt, strconv.Itoa(first+14)))
		request.Filters = []*expr.Expr{expr.Or(compared(id, expr.OpEq, "7"), between)}
		expectSameRows(t, with, without, request)
		rows, summary, err := readRows(t, with, request, vector.BatchRows)
		if err != nil || len(rows) != 12 || summary.RowsSkippedByPageIndex == 0 {
			t.Errorf("from %d: %d rows, %d skipped, error %v", first, len(rows), summary.RowsSkippedByPageIndex, err)
		}
	}
}

func TestBloomFiltersSkipRowGroups(t *testing.T) {
	with, without := withAndWithoutIndexes(t, "bloom.parquet")
	request := requestFor(with)
	// Each is the value of key 101, which only the second row group has.
	values := []string{"101", "1010000000000", "key 101", "2020-04-11", "1.01", "38b3eff8-baf5-6627-478e-c76a704e9b52"}
	for i, value := range values {
		request.Filters = []*expr.Expr{compared(request.Columns[i], expr.OpEq, value)}
		summary := expectSameRows(t, with, without, request)
		if summary.RowGroupsSkippedByBloomFilter != 2 || summary.RowsRead != 2048 {
			t.Errorf("%s skipped %d row groups", request.Filters[0], summary.RowGroupsSkippedByBloomFilter)
		}
	}
	small := request.Columns[0]
	is := func(n string) *expr.Expr { return compared(small, expr.OpEq, n) }
	list := expr.Test(expr.OpIn, expr.Ref(small))
	list.List = append(list.List, is("100").Args[1].Value, is("102").Args[1].Value, is("103").Args[1].Value)
	for filter, want := range map[*expr.Expr]int64{
		is("103"): 3, list: 1, expr.Or(is("100"), is("101")): 1, compared(small, expr.OpNe, "103"): 0,
		expr.Test(expr.OpNot, list): 0, compared(request.Columns[6], expr.OpEq, "101"): 0,
	} {
		request.Filters = []*expr.Expr{filter}
		if got := expectSameRows(t, with, without, request).RowGroupsSkippedByBloomFilter; got != want {
			t.Errorf("%s skipped %d row groups, want %d", filter, got, want)
		}
	}
	request.Filters = nil
	key := &kernel.RuntimeFilter{Keys: 1, Ranged: true, Min: 101, Max: 101}
	request.RuntimeFilters = []catalog.RuntimeFilter{{Column: 0, Keys: key}}
	if got := expectSameRows(t, with, without, request).RowGroupsSkippedByBloomFilter; got != 2 {
		t.Errorf("a runtime filter of one key skipped %d row groups", got)
	}
}

func TestBlankedIndexesAreNotUsed(t *testing.T) {
	for name, spanOf := range map[string]func(*format.Chunk) format.Span{
		"pages.parquet": func(c *format.Chunk) format.Span { return c.OffsetIndex },
		"bloom.parquet": func(c *format.Chunk) format.Span {
			return format.Span{Start: c.Bloom.Start + c.Bloom.Bytes%32, Bytes: c.Bloom.Bytes &^ 31}
		},
	} {
		with, without := withAndWithoutIndexes(t, name)
		content := must(os.ReadFile("testdata/" + name))
		for _, group := range with.(*table).files[0].footer.RowGroups {
			span := spanOf(&group.Chunks[0])
			clear(content[span.Start:][:span.Bytes])
		}
		request := requestFor(with)
		request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpEq, "101")}
		summary := expectSameRows(t, tableOf(t, content), without, request)
		if summary.RowsSkippedByPageIndex+summary.RowGroupsSkippedByBloomFilter > 0 {
			t.Errorf("%s: a blank index ruled rows out", name)
		}
	}
}

func TestRangesOfSomePages(t *testing.T) {
	const page = 1 << 20
	chunk := &format.Chunk{Start: 4, Bytes: 5*page - 4}
	pages := []format.PageLocation{
		{Start: page}, {Start: 2 * page, FirstRow: 10}, {Start: 3 * page, FirstRow: 20},
		{Start: 4 * page, FirstRow: 30},
	}
	p := piece{first: 20, rows: 10, located: &pageLocations{map[*format.Chunk][]format.PageLocation{chunk: pages}}}
	want := []store.Range{{Offset: 4, Length: page + 64<<10 - 4}, {Offset: 3 * page, Length: page + 64<<10}}
	if got := p.ranges(chunk); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
