// Package export writes results, plans and comparisons in the formats of other
// programs.
package export

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/types"
)

// The formats of a result. Arrow is the IPC file format, and ArrowStream the IPC stream.
const (
	CSV         = "csv"
	JSON        = "json"
	JSONLines   = "jsonl"
	Parquet     = "parquet"
	Arrow       = "arrow"
	ArrowStream = "arrows"
)

// FormatOf gives the format that a file's extension names, or "" if there is none.
func FormatOf(path string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); extension {
	case CSV, JSON, JSONLines, Parquet, Arrow, ArrowStream:
		return extension
	case "ndjson":
		return JSONLines
	case "pq", "parq":
		return Parquet
	case "feather", "ipc":
		return Arrow
	}
	return ""
}

// IsForeign reports whether a file's extension names a format that daftui does not write.
func IsForeign(path string) bool {
	foreign := []string{
		".tsv", ".xls", ".xlsx", ".ods", ".db", ".sqlite", ".sqlite3", ".duckdb", ".orc", ".avro",
		".gz", ".zst", ".bz2", ".xz", ".zip",
	}
	return slices.Contains(foreign, strings.ToLower(filepath.Ext(path)))
}

// IsBinary reports whether a format is unfit for a terminal.
func IsBinary(format string) bool {
	return format == Parquet || format == Arrow || format == ArrowStream
}

// Rows is a stream of batches, each of which its reader releases, that ends with io.EOF.
type Rows interface {
	Schema() *arrow.Schema
	Next() (arrow.Record, error)
}

// Options adjust how a result is written.
type Options struct {
	// EscapeFormulas puts ' before each CSV cell for which IsFormula holds.
	EscapeFormulas bool
	// Workers encode at once; zero means one.
	Workers int
	// MemoryLimit, if set, makes Parquet row groups smaller to stay near it.
	MemoryLimit int64
	// SpillDir takes the footer of a large Parquet file until its end. Empty means the default.
	SpillDir string
}

// Result streams all rows to out. Nothing is written before the first rows have arrived, and a stream that fails is
// left without its ending. The note tells the user of cells that were escaped, or of
// intervals that Parquet has no type for.
func Result(out io.Writer, rows Rows, format string, options Options) (note string, err error) {
	defer recoverAs(&err)
	switch format {
	case CSV:
		return writeCSV(out, rows, options)
	case JSON, JSONLines:
		encoding := newJSON(rows.Schema(), format == JSONLines)
		return "", writeText(out, checked{rows, JSON}, encoding, options.Workers)
	case Parquet:
		return writeParquet(out, checked{rows, Parquet}, options)
	case Arrow, ArrowStream:
		return "", writeArrow(out, checked{rows, Arrow}, format == ArrowStream)
	}
	return "", fmt.Errorf("there is no result format %q", format)
}

// Each passes every batch to use, and releases it afterwards.
func Each(rows Rows, use func(arrow.Record) error) error {
	for {
		batch, err := rows.Next()
		if err == io.EOF { //nolint:errorlint // Only io.EOF itself is the end.
			return nil
		}
		if err != nil {
			return err
		}
		err = use(batch)
		batch.Release()
		if err != nil {
			return err
		}
	}
}

func recoverAs(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("internal error while writing the result: %v; please report it with the query", fault)
	}
}

// uniqueNames suffixes repeated column names, for formats that find columns by name: a, a_1, a_2.
func uniqueNames(schema *arrow.Schema) []string {
	names := make([]string, schema.NumFields())
	for i, field := range schema.Fields() {
		names[i] = field.Name
	}
	return types.UniqueNames(names, nil)
}

// Size is about how many bytes a batch holds.
func Size(batch arrow.Record) (size int64) {
	for _, column := range batch.Columns() {
		size += int64(column.Data().SizeInBytes())
	}
	return size
}
