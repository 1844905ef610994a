package workbench

// Rows are written to partitions in two passes, so that one file is open at a time and memory stays inside the limit
// however many partitions there are. The first pass stores the rows, each with its place. The second has the engine
// sort them by that, and cuts the stream into files. The user's query stays as it is, on whatever engine it runs.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sort"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
)

const partitionFile = "part-0.parquet"

// CheckFolder refuses to write Parquet files into a folder, in partitions by any keys, if that would add to a source.
func CheckFolder(e *engine.Engine, folder string, keys []string) error {
	inside := folder
	for _, key := range keys {
		inside += "/" + url.PathEscape(key) + "=0"
	}
	if e.Reads(inside + "/" + partitionFile) {
		return refuseSource(folder)
	}
	return nil
}

// ExportOptions gives those that follow from a query's settings.
func ExportOptions(settings engine.Settings) export.Options {
	return export.Options{
		Workers:     cmp.Or(settings.Threads, runtime.GOMAXPROCS(0)),
		MemoryLimit: settings.MemoryLimit, SpillDir: settings.SpillDir,
	}
}

// resourcesOf keeps the settings that bound any query, and drops those that are about one query.
func resourcesOf(settings engine.Settings) engine.Settings {
	return engine.Settings{MemoryLimit: settings.MemoryLimit, SpillDir: settings.SpillDir, Threads: settings.Threads}
}

// WritePartitions writes rows as Parquet into key=value folders. The caller commits the folder.
func WritePartitions(
	ctx context.Context, folder *safefile.Folder, rows export.Rows, keys []string, settings engine.Settings,
) (note string, err error) {
	partitioner, err := export.NewPartitioner(rows, keys)
	if err != nil {
		return "", err
	}
	options, stored := ExportOptions(settings), filepath.Join(folder.Scratch, "rows.parquet")
	if _, err = writeParquet(stored, partitioner, options); err != nil {
		return "", err
	}
	e, err := engine.Open(ctx, engine.Options{}, "stored="+stored)
	if err != nil {
		return "", err
	}
	defer e.Close()
	columns, names := partitioner.Stored()
	sql := "SELECT "
	for _, column := range columns {
		sql += fmt.Sprintf("c%d, ", column)
	}
	sorted, err := e.Run(ctx, engine.Query{SQL: sql + "place FROM stored ORDER BY place", Settings: resourcesOf(settings)})
	if err == nil {
		defer sorted.Close()
		note, err = writeEachPartition(folder.Draft, partitioner, newPartitionRows(sorted, names), options)
	}
	if failure, inQuery := errors.AsType[*engine.Error](err); inQuery { // Its record is not that of the user's query.
		err = fmt.Errorf("cannot sort the rows into partitions: %w", failure.Unwrap())
	}
	return note, err
}

func writeParquet(path string, rows export.Rows, options export.Options) (note string, err error) {
	err = safefile.Write(path, func(out io.Writer) (err error) {
		note, err = export.Result(out, rows, export.Parquet, options)
		return err
	})
	return note, err
}

func writeEachPartition(
	root string, partitioner *export.Partitioner, rows *partitionRows, options export.Options,
) (note string, err error) {
	defer rows.drop()
	made := map[string]bool{}
	for err = rows.advance(); err == nil; err = rows.advance() {
		path := root
		for _, name := range partitioner.Folders(rows.place) {
			if path = filepath.Join(path, name); made[path] {
				continue
			}
			made[path] = true
			if err := os.Mkdir(path, 0o777); errors.Is(err, fs.ErrExist) { //nolint:gosec // The user's umask decides.
				return "", fmt.Errorf("this file system cannot tell the folder %s from that of another value; "+
					"partition by a column in one case, as lower() gives", name)
			} else if err != nil {
				return "", err
			}
		}
		said, err := writeParquet(filepath.Join(path, partitionFile), rows, options)
		if err != nil {
			return "", err
		}
		note = cmp.Or(note, said)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return "", err
	case len(made) == 0: // A file without rows keeps the columns.
		return writeParquet(filepath.Join(root, partitionFile), rows, options)
	}
	return note, nil
}

// partitionRows gives the rows of one partition at a time, from a stream that is sorted by its last column, the place.
type partitionRows struct {
	sorted export.Rows
	schema *arrow.Schema
	// batch has the rows that come next, from the row at. place is one of the partition being read.
	batch     arrow.Record
	at, place int64
}

func newPartitionRows(sorted export.Rows, names []string) *partitionRows {
	fields := sorted.Schema().Fields()[:len(names)]
	for i, name := range names {
		fields[i].Name = name
	}
	return &partitionRows{sorted: sorted, schema: arrow.NewSchema(fields, nil)}
}

func (r *partitionRows) Schema() *arrow.Schema { return r.schema }

func (r *partitionRows) drop() {
	if r.batch != nil {
		r.batch.Release()
	}
	r.batch, r.at = nil, 0
}

// places gives those of the rows that come next, of which there is at least one.
func (r *partitionRows) places() (_ []int64, err error) {
	for r.batch == nil || r.at == r.batch.NumRows() {
		r.drop()
		if r.batch, err = r.sorted.Next(); err != nil {
			return nil, err
		}
	}
	return r.batch.Column(r.schema.NumFields()).(*array.Int64).Int64Values()[r.at:], nil
}

// advance goes to the next partition, or gives io.EOF.
func (r *partitionRows) advance() error {
	places, err := r.places()
	if err == nil {
		r.place = places[0]
	}
	return err
}

func (r *partitionRows) Next() (arrow.Record, error) {
	places, err := r.places()
	if err != nil {
		return nil, err
	}
	count := int64(sort.Search(len(places), func(i int) bool { return !export.SamePartition(places[i], r.place) }))
	if count == 0 {
		return nil, io.EOF
	}
	part := r.batch.NewSlice(r.at, r.at+count)
	defer part.Release()
	r.at += count
	return array.NewRecord(r.schema, part.Columns()[:r.schema.NumFields()], count), nil
}
