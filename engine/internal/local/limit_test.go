package local

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/tpch"
)

func (r *rig) expectAdviceToWork(t *testing.T, sql string, limit int64) {
	t.Helper()
	_, _, err := r.run(t.Context(), r.query(sql, limit))
	var mebibytes int64
	_, advice, _ := strings.Cut(fmt.Sprint(err), "--memory-limit ")
	if _, scanErr := fmt.Sscanf(advice, "%dMiB", &mebibytes); scanErr != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	if _, _, err := r.run(t.Context(), r.query(sql, mebibytes<<20)); err != nil {
		t.Errorf("%s, with the %d MiB that were advised: %v", sql, mebibytes, err)
	}
}

func TestLimitThatIsTooSmallNamesOneThatWorks(t *testing.T) {
	r := newRig(t, 0.02, Tuning{})
	for number := 1; number <= tpch.QueryCount; number++ {
		sql, _ := tpch.Query(number, 0.02)
		r.expectAdviceToWork(t, sql, 64<<10)
	}
}

func TestAdvisedLimitCountsEveryColumnOfAWideScan(t *testing.T) {
	const columns, rows = 200, 16 << 10
	var fields schema.FieldList
	var sums []string
	for i := range columns {
		name := fmt.Sprint("c", i)
		fields = append(fields, schema.NewInt64Node(name, parquet.Repetitions.Required, -1))
		sums = append(sums, "sum("+name+")")
	}
	path := filepath.Join(t.TempDir(), "wide.parquet")
	out, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	root := schema.MustGroup(schema.NewGroupNode("wide", parquet.Repetitions.Required, fields, -1))
	writer := file.NewParquetWriter(out, root,
		file.WithWriterProps(parquet.NewWriterProperties(parquet.WithDictionaryDefault(false))))
	group := writer.AppendRowGroup()
	for range columns {
		column, err := group.NextColumn()
		if integers, ok := column.(*file.Int64ColumnChunkWriter); ok {
			_, err = integers.WriteBatch(make([]int64, rows), nil, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(group.Close(), writer.Close()); err != nil {
		t.Fatal(err)
	}
	newRig(t, 0.001, Tuning{}).expectAdviceToWork(t, "SELECT "+strings.Join(sums, ", ")+" FROM '"+path+"'", 4<<20)
}
