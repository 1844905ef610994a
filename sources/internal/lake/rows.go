package lake

import (
	"context"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

// Request is a scan of one of a log's own Parquet files, such as a checkpoint.
type Request struct{ catalog.ScanRequest }

// Add asks for one more field, and gives its place in the batches.
func (r *Request) Add(field int, name string, t types.Type) int {
	column := expr.Column{ID: expr.ColumnID(len(r.Columns) + 1), Name: name, Type: t}
	r.Columns, r.Fields, r.Output = append(r.Columns, column), append(r.Fields, field), r.Output+1
	return r.Output - 1
}

// Keep adds the filter that a column compares so with a value.
func (r *Request) Keep(column int, op expr.Op, value types.Value) {
	r.Filters = append(r.Filters, expr.Test(op, expr.Ref(r.Columns[column]), expr.Const(value)))
}

// Read passes each batch to use, in order.
func (r *Request) Read(
	ctx context.Context, table catalog.Table, account *memory.Account, use func(*vector.Batch) error,
) error {
	r.Workers = 1
	scan, err := table.Scan(ctx, r.ScanRequest)
	if err != nil {
		return err
	}
	reader, err := scan.NewReader(account, vector.BatchRows)
	if err != nil {
		return err
	}
	defer reader.Close()
	for task := range scan.Tasks() {
		if err := reader.Read(ctx, task, use); err != nil {
			return err
		}
	}
	return nil
}

// RequestAll asks for all of a table's fields.
func RequestAll(table catalog.Table) *Request {
	r := &Request{}
	for i, field := range table.Fields() {
		r.Add(i, field.Name, field.Type)
	}
	return r
}
