package lazy

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/generated"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// opened stands for some files of ten rows each.
type opened struct {
	catalog.Table
	files int64
}

func (o opened) Rows() catalog.RowCount { return catalog.RowCount{Rows: 10 * o.files} }

func (o opened) Statistics(int) catalog.Statistics {
	return catalog.Statistics{Distinct: 10, NoNulls: true}
}

func (o opened) Scan(_ context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	return generated.Scan(request, 0, 1, nil), nil
}

var (
	day = expr.Column{ID: 1, Name: "day", Type: types.BigInt}
	id  = expr.Column{ID: 2, Name: "id", Type: types.BigInt}
)

// logged has six files. File i is of day i/2, and has the even ids from 20i to 20i+18.
// The log tells nothing of the last one.
func logged(t *testing.T) (catalog.Table, *strings.Builder) {
	set := &fileset.Set{Fields: []catalog.Field{{Name: "day", Type: types.BigInt}, {Name: "id", Type: types.BigInt}}}
	for i := range int64(5) {
		bounds := fileset.Bounds{
			Min: new(types.IntValue(20 * i)), Max: new(types.IntValue(20*i + 18)),
			MayHold: func(v types.Value) bool { return v.I64%2 == 0 },
		}
		set.Files = append(set.Files, fileset.File{
			Path: fmt.Sprint(i), Size: 100, Partition: []fileset.KeyValue{{Key: "day", Value: fmt.Sprint(i / 2)}},
			Statistics: &fileset.Statistics{Rows: 10, Column: func(int) fileset.Bounds { return bounds }},
		})
	}
	set.Files = append(set.Files, fileset.File{Path: "5", Size: 50})
	var paths strings.Builder
	return Table(t.Context(), "t", "test", set, func(_ context.Context, files []fileset.File) (catalog.Table, error) {
		for _, file := range files {
			paths.WriteString(file.Path)
		}
		return opened{files: int64(len(files))}, nil
	}), &paths
}

func TestOnlyFilesThatSurvivePruningAreOpened(t *testing.T) {
	test := func(c expr.Column, op expr.Op, n int64) []*expr.Expr {
		return []*expr.Expr{expr.Test(op, expr.Ref(c), expr.Const(types.IntValue(n)))}
	}
	for _, c := range []struct {
		request               catalog.ScanRequest
		opens                 string
		skipped, byPartitions int64
	}{
		{catalog.ScanRequest{}, "012345", 0, 0},
		{catalog.ScanRequest{Filters: test(day, expr.OpEq, 1)}, "235", 3, 3},
		{catalog.ScanRequest{Filters: test(id, expr.OpGt, 78)}, "45", 4, 0},
		{catalog.ScanRequest{Filters: append(test(day, expr.OpEq, 1), test(id, expr.OpEq, 42)...)}, "25", 4, 3},
		{catalog.ScanRequest{Filters: test(id, expr.OpEq, 43)}, "5", 5, 0},
		{catalog.ScanRequest{Filters: test(id, expr.OpNe, 43)}, "012345", 0, 0},
		{catalog.ScanRequest{Limit: 11}, "01", 0, 0},
		{catalog.ScanRequest{Limit: 1, Filters: test(id, expr.OpGt, 50)}, "2345", 2, 0},
	} {
		table, paths := logged(t)
		c.request.Columns, c.request.Fields = []expr.Column{day, id}, []int{0, 1}
		scan, err := table.Scan(t.Context(), c.request)
		if err != nil {
			t.Fatal(err)
		}
		summary := scan.Summary()
		if paths.String() != c.opens || summary.FilesSkipped != c.skipped ||
			summary.FilesSkippedByPartition != c.byPartitions {
			t.Errorf("%v, limit %d: opened %s, with %+v", c.request.Filters, c.request.Limit, paths, summary)
		}
	}
}

func TestEstimatesOpenOneFile(t *testing.T) {
	table, paths := logged(t)
	rows, stats := table.Rows(), table.Statistics(1)
	if rows != (catalog.RowCount{Rows: 55}) || stats.Distinct < 50 || stats.NoNulls || stats.Min != nil ||
		paths.String() != "0" {
		t.Errorf("got %+v and %+v, from the files %s", rows, stats, paths)
	}
}
