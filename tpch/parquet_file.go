package tpch

import (
	"io"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/parquetfile"
)

const createdBy = "daftui-tpch version 1.0.0 (build 1)"

func newParquetFile(out io.Writer, t *table) (*parquetfile.File, error) {
	fields := make(schema.FieldList, len(t.columns))
	for i, c := range t.columns {
		logical, physical := parquetType(c.kind)
		field, err := schema.NewPrimitiveNodeLogical(c.name, parquet.Repetitions.Required, logical, physical, -1, -1)
		if err != nil {
			return nil, err
		}
		fields[i] = field
	}
	return parquetfile.New(out, t.name, fields, createdBy)
}

func parquetType(k kind) (schema.LogicalType, parquet.Type) {
	switch k {
	case bigint:
		return schema.NoLogicalType{}, parquet.Types.Int64
	case integer:
		return schema.NoLogicalType{}, parquet.Types.Int32
	case decimal, quantity:
		return schema.NewDecimalLogicalType(15, 2), parquet.Types.Int64
	case date:
		return schema.DateLogicalType{}, parquet.Types.Int32
	default:
		return schema.StringLogicalType{}, parquet.Types.ByteArray
	}
}

func isGeneratedParquet(path string) bool {
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		return false
	}
	defer func() { _ = reader.Close() }()
	return reader.MetaData().GetCreatedBy() == createdBy
}
