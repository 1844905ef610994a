package parquet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// The places of the columns of eventsFile.
const (
	idColumn = iota
	diceColumn
	colourColumn
	noteColumn
)

// eventsFile has ascending ids, dice of 1,000 sides, three colours or NULL, and notes that follow the ids.
func eventsFile(rows, groupRows int, options ...arrowparquet.WriterProperty) []byte {
	random, columns := rand.New(rand.NewPCG(1, 2)), make([][]types.Value, 4)
	for row := range rows {
		colour := oneOf(random, types.TextValue("red"), types.TextValue("green"), types.TextValue("blue"),
			types.NullOf(types.Text))
		for i, v := range []types.Value{types.IntValue(int64(row)), types.IntValue(random.Int64N(1000)), colour,
			types.TextValue(note(row))} {
			columns[i] = append(columns[i], v)
		}
	}
	integer := kind{physical: arrowparquet.Types.Int64, logical: schema.NoLogicalType{}}
	text := kind{physical: arrowparquet.Types.ByteArray, logical: schema.StringLogicalType{}}
	nodes := schema.FieldList{integer.node("id", true), integer.node("dice", false), text.node("colour", true),
		text.node("note", true)}
	return encodeColumns(nodes, columns, groupRows, append([]arrowparquet.WriterProperty{
		arrowparquet.WithCompression(compress.Codecs.Snappy), arrowparquet.WithDataPageSize(16 << 10),
		arrowparquet.WithDictionaryFor("id", false), arrowparquet.WithDictionaryFor("note", false),
	}, options...)...)
}

func note(row int) string { return fmt.Sprintf("note %07d of many", row) }

func call(name string, args ...*expr.Expr) *expr.Expr {
	argTypes, constants := make([]types.Type, len(args)), make([]*types.Value, len(args))
	for i, arg := range args {
		if argTypes[i] = arg.Type; arg.Op == expr.OpConst {
			constants[i] = &arg.Value
		}
	}
	return expr.Call(must(function.Resolve(name, argTypes, constants)), args...)
}

func TestStatisticsSkipRowGroups(t *testing.T) {
	table := tableOf(t, eventsFile(10_000, 1000))
	request := requestFor(table)
	id, notes := request.Columns[idColumn], request.Columns[noteColumn]
	like := func(pattern string) *expr.Expr {
		return call("like", expr.Ref(notes), expr.Const(types.TextValue(pattern)))
	}
	for _, c := range []struct {
		filter                 *expr.Expr
		rows, groups, unpushed int
	}{
		{compared(id, expr.OpEq, "2500"), 1, 1, 0},
		{compared(id, expr.OpLt, "1000"), 1000, 1, 0},
		{compared(id, expr.OpLe, "1000"), 1001, 2, 0},
		{expr.Test(expr.OpNot, compared(id, expr.OpLt, "9000")), 1000, 1, 0},
		{expr.Or(compared(id, expr.OpEq, "0"), compared(notes, expr.OpGe, note(9999))), 2, 2, 0},
		{&expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: []*expr.Expr{expr.Ref(id)},
			List: []types.Value{types.IntValue(9000), types.IntValue(5)}}, 2, 2, 0},
		{expr.Test(expr.OpGt, expr.Cast(expr.Ref(id), types.Double), expr.Const(types.DoubleValue(9998.5))), 1, 1, 0},
		{expr.Test(expr.OpIsNull, expr.Ref(id)), 0, 0, 0},
		{like("note 00042%"), 100, 1, 0},
		{like("%0004200%"), 1, 10, 1},
	} {
		request.Filters = []*expr.Expr{c.filter}
		rows, summary, err := readRows(t, table, request, vector.BatchRows)
		got := []int{len(rows), int(summary.RowGroupsRead), int(10 - summary.RowGroupsSkipped), len(summary.Unpushed)}
		if want := []int{c.rows, c.groups, c.groups, c.unpushed}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: rows, groups read, groups not skipped and unpushed filters are %v, want %v; error %v",
				c.filter, got, want, err)
		}
	}
}

func TestAFilterThatStatisticsSettleReadsNothing(t *testing.T) {
	table := tableOf(t, eventsFile(3000, 1000))
	request := requestFor(table, "id")
	request.Output, request.Filters = 0, []*expr.Expr{compared(request.Columns[0], expr.OpGe, "1000")}
	if summary := expectRows(t, table, request, make([]string, 2000)...); summary.BytesRead != 0 {
		t.Errorf("read %d bytes", summary.BytesRead)
	}
}

func TestColumnsAreReadOnlyWhereRowsSurvive(t *testing.T) {
	table := tableOf(t, eventsFile(60_000, 20_000, arrowparquet.WithStats(false)))
	request := requestFor(table, "id")
	request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpEq, "20000")}
	ids := expectRows(t, table, request, "20000").BytesRead
	all := must(table.Scan(t.Context(), requestFor(table, "note"))).Tasks()[0].Bytes

	filters := request.Filters
	request = requestFor(table, "id", "note")
	request.Filters = filters
	if notes := expectRows(t, table, request, "20000|"+note(20000)).BytesRead - ids; notes >= all {
		t.Errorf("read %d bytes of notes, where one row group has %d", notes, all)
	}
}

func TestSelectiveScansGatherRowsIntoFewBatches(t *testing.T) {
	table := tableOf(t, eventsFile(60_000, 60_000))
	request := requestFor(table)
	request.Filters = []*expr.Expr{compared(request.Columns[diceColumn], expr.OpLt, "10")}
	request.Workers = 1 // Rows are gathered within a task.
	batches := 0
	must(readBatches(t, must(table.Scan(t.Context(), request)), vector.BatchRows, func(b *vector.Batch) error {
		for i, id := range b.Columns[idColumn].I64 {
			if got := b.Columns[noteColumn].Str[i]; got != note(int(id)) {
				t.Fatalf("row %d has %q", id, got)
			}
		}
		if batches++; b.Columns[colourColumn].Dict == nil {
			t.Error("the colours lost their dictionary")
		}
		return nil
	}))
	if batches != 1 {
		t.Errorf("one row in a hundred came in %d batches", batches)
	}
}

func TestRuntimeFilters(t *testing.T) {
	table := tableOf(t, eventsFile(60_000, 10_000))
	request, counts := requestFor(table, "id"), &catalog.FilterCounts{}
	request.RuntimeFilters = []catalog.RuntimeFilter{{Column: 0, Keys: keySet(7, 8, 55_555), Counts: counts}}
	if summary := expectRows(t, table, request, "7", "8", "55555"); summary.RowGroupsSkipped != 4 ||
		counts.In.Load() != 20_000 || counts.Kept.Load() != 3 {
		t.Errorf("skipped %d row groups, and kept %d of %d rows", summary.RowGroupsSkipped, counts.Kept.Load(),
			counts.In.Load())
	}

	var nearlyAll []int64
	for side := range int64(999) {
		nearlyAll = append(nearlyAll, side)
	}
	request, counts = requestFor(table, "dice"), &catalog.FilterCounts{}
	request.RuntimeFilters = []catalog.RuntimeFilter{{Column: 0, Keys: keySet(nearlyAll...), Counts: counts}}
	if _, _, err := readRows(t, table, request, vector.BatchRows); err != nil || counts.In.Load() == 0 ||
		counts.In.Load() > 30_000 {
		t.Errorf("a filter that keeps nearly all was tried on %d rows; error %v", counts.In.Load(), err)
	}
}

func TestARuntimeFilterIsSoonTriedAgainAfterKeysThatLieTogether(t *testing.T) {
	const rows, wanted = 100_000, 20_000
	table, keys := tableOf(t, eventsFile(rows, rows)), []int64{rows - 1}
	for id := range int64(wanted) {
		keys = append(keys, id)
	}
	slices.Sort(keys)
	request := requestFor(table, "id")
	request.RuntimeFilters = []catalog.RuntimeFilter{{Column: 0, Keys: keySet(keys...), Counts: &catalog.FilterCounts{}}}
	if got, _, err := readRows(t, table, request, vector.BatchRows); err != nil || len(got) > wanted+trialRows {
		t.Errorf("%d rows passed a filter that wants %d; error %v", len(got), len(keys), err)
	}
}

func TestAFilterThatCanFailSeesOnlyRowsThatPassedThoseBefore(t *testing.T) {
	table := tableOf(t, encodeRows(append(nestedFields[:1:1], field("s", textType)),
		"["+strings.Repeat(`{"id": 1, "s": "7"}, {"id": 2, "s": "seven"}, {"id": 1, "s": "8"},`,
			20)+`{"id": 3, "s": "9"}]`))
	request := requestFor(table)
	isSeven := expr.Test(expr.OpEq, expr.Cast(expr.Ref(request.Columns[1]), types.BigInt),
		expr.Const(types.IntValue(7)))
	request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpNe, "2"), isSeven}
	expectRows(t, table, request, slices.Repeat([]string{"1|7"}, 20)...)

	request.Filters = []*expr.Expr{isSeven}
	_, _, err := readRows(t, table, request, 100)
	expectError(t, err, "seven")
}

func readIDs(t *testing.T, scan catalog.Scan) (ids []int64, peak int64) {
	peak = must(readBatches(t, scan, vector.BatchRows, func(b *vector.Batch) error {
		ids = append(ids, b.Columns[idColumn].I64...)
		if last := b.Rows - 1; b.Columns[noteColumn].Str[last] != note(int(b.Columns[idColumn].I64[last])) {
			t.Fatalf("row %d has the wrong note", b.Columns[idColumn].I64[last])
		}
		return nil
	}))
	return ids, peak
}

func TestOneHugeRowGroupIsSplitAndStreamed(t *testing.T) {
	const rows = 300_000
	for _, codec := range []compress.Compression{compress.Codecs.Uncompressed, compress.Codecs.Zstd} {
		pageBytes := int64(1 << 20)
		if codec == compress.Codecs.Uncompressed {
			pageBytes = 1 << 30
		}
		table := tableOf(t, eventsFile(rows, rows, arrowparquet.WithCompression(codec),
			arrowparquet.WithDataPageSize(pageBytes)))
		scan := must(table.Scan(t.Context(), requestFor(table)))
		ids, peak := readIDs(t, scan)
		summary := scan.Summary()
		if len(scan.Tasks()) != 2 || summary.RowGroupsRead != 1 || len(ids) != rows ||
			len(slices.Compact(ids)) != rows || !slices.IsSorted(ids) {
			t.Errorf("%s: %d tasks over %d row groups gave %d rows", codec, len(scan.Tasks()), summary.RowGroupsRead,
				len(ids))
		}
		if peak > summary.ReaderBytes*11/10 || peak < summary.ReaderBytes/2 || peak > 6<<20 {
			t.Errorf("%s: the reader held %d bytes, and was expected to hold %d", codec, peak, summary.ReaderBytes)
		}
	}
}

func TestSamplesComeFromSeveralPlaces(t *testing.T) {
	const rows = 40_000
	for _, groupRows := range []int{rows, 4000, 100} {
		table := tableOf(t, eventsFile(rows, groupRows))
		request := requestFor(table)
		request.SampleRows = 4096
		scan := must(table.Scan(t.Context(), request))
		ids, _ := readIDs(t, scan)
		quarters := map[int64]bool{}
		for _, id := range ids {
			quarters[id*4/rows] = true
		}
		if len(slices.Compact(ids)) != 4096 || !slices.IsSorted(ids) || len(quarters) != 4 ||
			scan.Summary().RowsRead != 4096 {
			t.Errorf("row groups of %d: %d rows from the quarters %v", groupRows, len(ids), quarters)
		}
	}
}

func TestALimitEndsTheScanOnlyWhenEnoughRowsAreSure(t *testing.T) {
	table := tableOf(t, eventsFile(5000, 1000))
	request := requestFor(table)
	request.Limit = 1200
	for filter, want := range map[*expr.Expr]int{
		compared(request.Columns[idColumn], expr.OpGe, "0"):      1200,
		compared(request.Columns[idColumn], expr.OpGe, "900"):    1300,
		compared(request.Columns[diceColumn], expr.OpNe, "1001"): 1200,
	} {
		request.Filters = []*expr.Expr{filter}
		if ids, _ := readIDs(t, must(table.Scan(t.Context(), request))); len(ids) != want {
			t.Errorf("%s gave %d rows, want %d", filter, len(ids), want)
		}
	}
}

func TestStatisticsForThePlanner(t *testing.T) {
	table := tableOf(t, eventsFile(20_000, 2000))
	var got []string
	for i := range table.Fields() {
		s := table.Statistics(i)
		got = append(got, fmt.Sprintf("%s to %s, no nulls %v (%.2f), distinct %.1g, sorted %v, width %.0f",
			s.Min, s.Max, s.NoNulls, s.NullFraction, s.Distinct, s.Sorted, s.Width))
	}
	expectLines(t, got, []string{
		"0 to 19999, no nulls true (0.00), distinct 0, sorted true, width 0",
		"0 to 999, no nulls true (0.00), distinct 1e+03, sorted false, width 0",
		"blue to red, no nulls false (0.25), distinct 3, sorted false, width 4",
		"note 0000000 of many to note 0019999 of many, no nulls true (0.00), distinct 0, sorted true, width 20",
	})
	bare := tableOf(t, eventsFile(100, 100, arrowparquet.WithStats(false)))
	if id, dice := bare.Statistics(idColumn), bare.Statistics(diceColumn); id.NoNulls || id.Min != nil ||
		!dice.NoNulls {
		t.Errorf("without statistics: %+v and %+v", id, dice)
	}
}

func TestDistinctValuesOfAClusteredColumn(t *testing.T) {
	random, columns := rand.New(rand.NewPCG(1, 2)), make([][]types.Value, 4)
	for nth, visit := range random.Perm(2000) {
		for event := range 20 {
			stray := int64(types.BoolToInt(len(columns[0]) == 7)) * 9000
			hot := int64(nth * min(event, 1))
			for i, v := range []int64{int64(visit), random.Int64N(100) * 20, random.Int64N(5) + stray, hot} {
				columns[i] = append(columns[i], types.IntValue(v))
			}
		}
	}
	integer := kind{physical: arrowparquet.Types.Int64, logical: schema.NoLogicalType{}}
	nodes := schema.FieldList{integer.node("visit", false), integer.node("even", false), integer.node("stray", false),
		integer.node("ascending beside a hot key", false)}
	table := tableOf(t, encodeColumns(nodes, columns, 2000))
	for i, want := range []float64{2000, 100, 6, 2000} {
		if got := table.Statistics(i).Distinct; got < want/2.1 || got > 2*want {
			t.Errorf("%s has about %.0f values, not %.0f", table.Fields()[i].Name, want, got)
		}
	}
}

func TestReadingStopsWhenAsked(t *testing.T) {
	table := tableOf(t, eventsFile(1000, 1000))
	budget := memory.NewBudget(1 << 24)
	defer budget.Close()
	reader := must(must(table.Scan(t.Context(), requestFor(table))).NewReader(budget.NewAccount(), 10))
	defer reader.Close()

	enough := errors.New("enough")
	if err := reader.Read(t.Context(), 0, func(*vector.Batch) error { return enough }); !errors.Is(err, enough) ||
		err.Error() != "enough" {
		t.Errorf("emit's error became %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	batches := 0
	err := reader.Read(ctx, 0, func(*vector.Batch) error { batches++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || batches != 1 {
		t.Errorf("after cancelling came %d batches and error %v", batches, err)
	}
}

func TestTooLittleMemoryIsALimitError(t *testing.T) {
	table := tableOf(t, eventsFile(20_000, 20_000))
	scan := must(table.Scan(t.Context(), requestFor(table)))
	for limit := int64(0); ; limit += 16 << 10 {
		budget := memory.NewBudget(limit)
		reader, err := scan.NewReader(budget.NewAccount(), 1000)
		if err == nil {
			err = reader.Read(t.Context(), 0, func(*vector.Batch) error { return nil })
			reader.Close()
		}
		if _, isLimit := errors.AsType[*memory.LimitError](err); budget.Used() != 0 || err != nil && !isLimit {
			t.Fatalf("with %d bytes: %d are left, error %v", limit, budget.Used(), err)
		}
		if err == nil {
			return
		}
	}
}

func TestAReaderGoesOnWithinALargePage(t *testing.T) {
	const rows = 2 * fewestPartRows
	content := encodeColumns(schema.FieldList{kinds[3].node("id", false)}, [][]types.Value{ascending(rows)}, rows,
		arrowparquet.WithCompression(compress.Codecs.Snappy), arrowparquet.WithDataPageSize(1<<30),
		arrowparquet.WithDictionaryDefault(false))
	table := tableOf(t, content)
	scan, next := must(table.Scan(t.Context(), requestFor(table))), int64(0)
	must(readBatches(t, scan, vector.BatchRows, func(b *vector.Batch) error {
		if b.Columns[0].I64[0] != next {
			t.Fatalf("row %d is %d", next, b.Columns[0].I64[0])
		}
		next += int64(b.Rows)
		return nil
	}))
	if read := scan.Summary().BytesRead; len(scan.Tasks()) != 2 || next != rows || read > int64(len(content)) {
		t.Errorf("%d tasks gave %d rows, and read %d bytes of %d", len(scan.Tasks()), next, read, len(content))
	}

	budget := memory.NewBudget(1 << 30)
	defer budget.Close()
	scan = must(table.Scan(t.Context(), requestFor(table)))
	reader := must(scan.NewReader(budget.NewAccount(), vector.BatchRows))
	defer reader.Close()
	err := reader.Read(cancelledOnceRead{t.Context(), scan}, 1, func(*vector.Batch) error { return nil })
	if read := scan.Summary().BytesRead; !errors.Is(err, context.Canceled) || read > int64(len(content))/8 {
		t.Errorf("cancelled on the way to the second half, it read %d bytes; error %v", read, err)
	}
}

// cancelledOnceRead is a context that ends with a scan's first read.
type cancelledOnceRead struct {
	context.Context
	scan catalog.Scan
}

func (c cancelledOnceRead) Err() error {
	if c.scan.Summary().BytesRead > 0 {
		return context.Canceled
	}
	return nil
}

func ascending(n int) (values []types.Value) {
	for i := range int64(n) {
		values = append(values, types.IntValue(i))
	}
	return values
}

func TestWindowsShrinkToFitNestedValues(t *testing.T) {
	const rows, rowBytes = 200, 50_000
	row := `{"list": [` + strings.Repeat(`"`+strings.Repeat("x", rowBytes/50)+`",`, 50) + `"end"]}`
	table := tableOf(t, encodeRows([]arrow.Field{field("list", arrow.ListOf(textType))},
		"["+strings.Repeat(row+",", rows-1)+row+"]"))
	got := 0
	peak := must(readBatches(t, must(table.Scan(t.Context(), requestFor(table))), vector.BatchRows,
		func(b *vector.Batch) error {
			got += b.Rows
			return nil
		}))
	if got != rows || peak > rows*rowBytes/4 {
		t.Errorf("%d rows took %d bytes", got, peak)
	}
}

func TestFarDatesGiveAWarning(t *testing.T) {
	for day, want := range map[int64]int{types.MaxDate: 0, math.MaxInt32: 1, -math.MaxInt32: 1} {
		var warnings []string
		content := encodeColumns(schema.FieldList{kinds[2].node("day", false)}, [][]types.Value{{{I64: 0}, {I64: day}}},
			2)
		table := must(openFile(t.Context(), "t", pathOf(t, content), func(text string) {
			warnings = append(warnings, text)
		}))
		if _, _, err := readRows(t, table, requestFor(table), 2); err != nil || len(warnings) != want {
			t.Errorf("day %d: warnings %q, error %v", day, warnings, err)
		}
	}
}
