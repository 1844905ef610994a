package difftest

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"
	_ "github.com/mattn/go-sqlite3" // The reference, and the writer of SQLite files.
)

// The ways in which the engine gets the tables.
const (
	fromSQLite  = "sqlite"
	fromParquet = "parquet"
	// fromBoth has every other table in each format.
	fromBoth = "both"
)

// writeFiles stores the tables in a folder, and gives the SOURCE arguments for each way of reading them.
func writeFiles(folder string, tables []*table) (map[string][]string, error) {
	all, half := filepath.Join(folder, "all.db"), filepath.Join(folder, "half.db")
	arguments := map[string][]string{fromSQLite: {all}}
	scripts := map[string]string{}
	for i, t := range tables {
		if scripts[all] += t.script(t.layout); t.isMotley {
			continue
		}
		path := filepath.Join(folder, t.name)
		if err := t.writeParquet(path); err != nil {
			return nil, err
		}
		arguments[fromParquet] = append(arguments[fromParquet], path)
		if i%2 == 0 {
			scripts[half] += t.script(t.layout)
		} else {
			arguments[fromBoth] = append(arguments[fromBoth], path)
		}
	}
	if scripts[half] != "" {
		arguments[fromBoth] = append(arguments[fromBoth], half)
	}
	for path, script := range scripts {
		db, err := sql.Open("sqlite3", path+"?_sync=off")
		if err != nil {
			return nil, err
		}
		// Small pages give even small tables a tree of several levels.
		_, err = db.Exec("PRAGMA page_size = 512; BEGIN;" + script + "COMMIT")
		if err = errors.Join(err, db.Close()); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

func (t *table) writeParquet(folder string) error {
	var fields schema.FieldList
	for _, c := range t.columns {
		logical, physical := parquetType(c.declared)
		fields = append(fields, schema.MustPrimitive(schema.NewPrimitiveNodeLogical(c.name,
			parquet.Repetitions.Optional, logical, physical, -1, -1)))
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	properties := parquet.NewWriterProperties(parquet.WithDictionaryDefault(t.layout.dictionary),
		parquet.WithDataPageSize(4096))
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for i, files := 0, t.layout.files; i < files; i++ {
		var content bytes.Buffer
		writer := file.NewParquetWriter(&content, root, file.WithWriterProps(properties))
		for rows := range slices.Chunk(t.rows[len(t.rows)*i/files:len(t.rows)*(i+1)/files], t.layout.groupRows) {
			if err := t.writeRowGroup(writer.AppendRowGroup(), rows); err != nil {
				return err
			}
		}
		if err := writer.Close(); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("part-%d.parquet", i)), content.Bytes(),
			0o600); err != nil {
			return err
		}
	}
	return nil
}

func parquetType(declared string) (schema.LogicalType, parquet.Type) {
	switch plain := (schema.NoLogicalType{}); declared {
	case "INTEGER", "BIGINT":
		return plain, parquet.Types.Int64
	case "INT":
		return plain, parquet.Types.Int32
	case "DOUBLE":
		return plain, parquet.Types.Double
	case decimalType:
		return schema.NewDecimalLogicalType(12, 2), parquet.Types.Int64
	case "DATE":
		return schema.DateLogicalType{}, parquet.Types.Int32
	case "BOOLEAN":
		return plain, parquet.Types.Boolean
	}
	return schema.StringLogicalType{}, parquet.Types.ByteArray
}

func (t *table) writeRowGroup(group file.SerialRowGroupWriter, rows [][]any) error {
	for i, c := range t.columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		switch c.declared {
		case "INTEGER", "BIGINT":
			err = writeColumn(chunk, rows, i, func(v int64) int64 { return v })
		case "INT":
			err = writeColumn(chunk, rows, i, func(v int64) int32 { return int32(v) })
		case "DOUBLE":
			err = writeColumn(chunk, rows, i, func(v float64) float64 { return v })
		case decimalType:
			err = writeColumn(chunk, rows, i, func(v float64) int64 { return int64(v * 100) })
		case "DATE":
			err = writeColumn(chunk, rows, i, func(v time.Time) int32 { return int32(v.Unix() / 86400) })
		case "BOOLEAN":
			err = writeColumn(chunk, rows, i, func(v bool) bool { return v })
		default:
			err = writeColumn(chunk, rows, i, func(v string) parquet.ByteArray { return parquet.ByteArray(v) })
		}
		if err != nil {
			return err
		}
	}
	return group.Close()
}

func writeColumn[Value, Stored any](chunk file.ColumnChunkWriter, rows [][]any, column int,
	store func(Value) Stored) error {
	var values []Stored
	levels := make([]int16, len(rows))
	for i, row := range rows {
		if row[column] != nil {
			values, levels[i] = append(values, store(row[column].(Value))), 1
		}
	}
	_, err := chunk.(interface {
		WriteBatch(values []Stored, definitions, repetitions []int16) (int64, error)
	}).WriteBatch(values, levels, nil)
	return err
}
