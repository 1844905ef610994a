package parquet

// parquet_metadata is a table with a row for each chunk. A scan reads one footer at a time.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/catalog/rowfilter"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/store"
)

// MetadataName is that of the table function.
const MetadataName = "parquet_metadata"

// chunkRow is one row of the table.
type chunkRow struct {
	*format.ChunkDetails
	group             *format.GroupDetails
	path              string
	groupID, columnID int
	node              *format.Node
	leaf              *column.Leaf
}

type metadataColumn struct {
	name  string
	typ   types.Type
	value func(chunkRow) types.Value
}

func columnOf[T any](name string, typ types.Type, wrap func(T) types.Value, get func(chunkRow) *T) metadataColumn {
	return metadataColumn{name, typ, func(r chunkRow) types.Value {
		if value := get(r); value != nil {
			return wrap(*value)
		}
		return types.NullOf(typ)
	}}
}

func numberColumn(name string, get func(chunkRow) *int64) metadataColumn {
	return columnOf(name, types.BigInt, types.IntValue, get)
}

func textColumn(name string, get func(chunkRow) *string) metadataColumn {
	return columnOf(name, types.Text, types.TextValue, get)
}

func flagColumn(name string, get func(chunkRow) *bool) metadataColumn {
	return columnOf(name, types.Boolean, types.BoolValue, get)
}

// metadataColumns gives those of DuckDB, in its order, but for the two about geometry.
func metadataColumns() []metadataColumn {
	return []metadataColumn{
		textColumn("file_name", func(r chunkRow) *string { return &r.path }),
		numberColumn("row_group_id", func(r chunkRow) *int64 { return new(int64(r.groupID)) }),
		numberColumn("row_group_num_rows", func(r chunkRow) *int64 { return r.group.Rows }),
		numberColumn("row_group_num_columns", func(r chunkRow) *int64 { return new(int64(len(r.group.Chunks))) }),
		numberColumn("row_group_bytes", func(r chunkRow) *int64 { return r.group.RawBytes }),
		numberColumn("column_id", func(r chunkRow) *int64 { return new(int64(r.columnID)) }),
		numberColumn("file_offset", func(r chunkRow) *int64 { return r.FileOffset }),
		numberColumn("num_values", func(r chunkRow) *int64 { return r.Values }),
		textColumn("path_in_schema", func(r chunkRow) *string {
			return new(strings.ToValidUTF8(strings.Join(r.Path, ", "), "\uFFFD"))
		}),
		textColumn("type", func(r chunkRow) *string { return new(r.node.Physical.String()) }),
		textColumn("stats_min", func(r chunkRow) *string { return r.spell(r.OldMin) }),
		textColumn("stats_max", func(r chunkRow) *string { return r.spell(r.OldMax) }),
		numberColumn("stats_null_count", func(r chunkRow) *int64 { return r.Nulls }),
		numberColumn("stats_distinct_count", func(r chunkRow) *int64 { return r.Distinct }),
		textColumn("stats_min_value", func(r chunkRow) *string { return r.spell(r.Min) }),
		textColumn("stats_max_value", func(r chunkRow) *string { return r.spell(r.Max) }),
		textColumn("compression", chunkRow.codec),
		textColumn("encodings", func(r chunkRow) *string { return new(strings.Join(r.Encodings, ", ")) }),
		numberColumn("index_page_offset", func(r chunkRow) *int64 { return r.IndexOffset }),
		numberColumn("dictionary_page_offset", func(r chunkRow) *int64 { return r.DictionaryOffset }),
		numberColumn("data_page_offset", func(r chunkRow) *int64 { return r.DataOffset }),
		numberColumn("total_compressed_size", func(r chunkRow) *int64 { return r.Bytes }),
		numberColumn("total_uncompressed_size", func(r chunkRow) *int64 { return r.RawBytes }),
		{"key_value_metadata", types.Map(types.Blob, types.Blob), chunkRow.pairs},
		numberColumn("bloom_filter_offset", func(r chunkRow) *int64 { return r.BloomOffset }),
		numberColumn("bloom_filter_length", func(r chunkRow) *int64 { return r.BloomBytes }),
		flagColumn("min_is_exact", func(r chunkRow) *bool { return r.MinIsExact }),
		flagColumn("max_is_exact", func(r chunkRow) *bool { return r.MaxIsExact }),
		numberColumn("row_group_compressed_bytes", func(r chunkRow) *int64 { return r.group.Bytes }),
	}
}

// spell gives a bound as a value of its column, or as bytes if it is none.
func (r chunkRow) spell(bound []byte) *string {
	if bound == nil {
		return nil
	}
	if value, valid := r.leaf.Bound(bound); valid && utf8.ValidString(value.String()) {
		return new(value.String())
	}
	return new(string(types.AppendBlob(nil, string(bound))))
}

func (r chunkRow) codec() *string {
	if r.Codec == nil {
		return nil
	}
	return new(r.Codec.String())
}

func (r chunkRow) pairs() types.Value {
	typ := types.Map(types.Blob, types.Blob)
	blob := func(bytes []byte) types.Value { return types.Value{Type: types.Blob, Str: string(bytes)} }
	entries := make([]types.Value, len(r.Pairs))
	for i, pair := range r.Pairs {
		entries[i] = types.NestedValue(typ.Element(), blob(pair[0]), blob(pair[1]))
	}
	return types.NestedValue(typ, entries...)
}

type metadataTable struct {
	store   store.Store
	files   []fileset.File
	columns []metadataColumn
	// rows is a guess from the first file.
	rows int64
}

// Metadata makes the table for some files.
func Metadata(ctx context.Context, from store.Store, files []fileset.File) (catalog.Table, error) {
	t := &metadataTable{store: from, files: files, columns: metadataColumns()}
	if len(files) == 0 {
		return t, nil
	}
	first, _, err := t.rowsOf(ctx, files[0])
	t.rows = int64(len(first) * len(files))
	return t, err
}

// rowsOf also gives the size of the file's footer.
func (t *metadataTable) rowsOf(ctx context.Context, file fileset.File) ([]chunkRow, int, error) {
	h, err := t.store.Open(ctx, file.Info())
	if err != nil {
		return nil, 0, err
	}
	defer h.Close()
	data, err := footerBytes(ctx, h, make([]byte, min(h.Info().Size, remoteTailBytes)))
	if errors.As(err, &sourceError{}) {
		return nil, 0, err
	}
	var rows []chunkRow
	if err == nil {
		rows, err = chunkRows(store.WithoutQuery(file.Path), data)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read %s as Parquet: %w", file.Path, err)
	}
	return rows, len(data), nil
}

func chunkRows(path string, footer []byte) (rows []chunkRow, _ error) {
	var f file
	if err := f.parseFooter(footer, &layouts{}); err != nil {
		return nil, err
	}
	groups, err := format.ParseDetails(footer)
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	nodes := f.layout.schema.Leaves
	leaves := make([]*column.Leaf, len(nodes))
	for i, node := range nodes {
		leaves[i] = column.NewLeaf(node, f.footer.Calendar)
	}
	for g := range groups {
		for c := range min(len(groups[g].Chunks), len(nodes)) {
			rows = append(rows, chunkRow{&groups[g].Chunks[c], &groups[g], path, g, c, nodes[c], leaves[c]})
		}
	}
	return rows, nil
}

func (t *metadataTable) Name() string { return MetadataName }

func (t *metadataTable) Format() string { return MetadataName }

func (t *metadataTable) Rows() catalog.RowCount { return catalog.RowCount{Rows: t.rows} }

func (t *metadataTable) Statistics(int) catalog.Statistics { return catalog.Statistics{} }

func (t *metadataTable) Fields() []catalog.Field {
	fields := make([]catalog.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = catalog.Field{Name: c.name, Type: c.typ}
	}
	return fields
}

func (t *metadataTable) Scan(_ context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	s := &metadataScan{table: t, request: request, files: t.files}
	if request.SampleRows > 0 {
		s.files = s.files[:min(len(s.files), 1)]
	}
	for _, file := range s.files {
		s.tasks = append(s.tasks, catalog.Task{Paths: []string{store.WithoutQuery(file.Path)}, Rows: -1, Bytes: -1})
	}
	return s, nil
}

// metadataScan has a task for each file.
type metadataScan struct {
	table               *metadataTable
	request             catalog.ScanRequest
	files               []fileset.File
	tasks               []catalog.Task
	rowsRead, bytesRead atomic.Int64
}

func (s *metadataScan) Tasks() []catalog.Task { return s.tasks }

func (s *metadataScan) Summary() catalog.ScanSummary {
	return catalog.ScanSummary{RowsRead: s.rowsRead.Load(), BytesRead: s.bytesRead.Load(), Unpushed: s.request.Filters}
}

func (s *metadataScan) NewReader(account *memory.Account, batchRows int) (_ catalog.Reader, err error) {
	r := &metadataReader{metadataScan: s, batchRows: batchRows, values: vector.NewBatch(len(s.request.Columns))}
	r.filter, err = rowfilter.New(account, &s.request, nil, r.load)
	return r, err
}

type metadataReader struct {
	*metadataScan
	batchRows int
	filter    *rowfilter.Filter
	batch     []chunkRow
	values    *vector.Batch
}

func (r *metadataReader) Read(ctx context.Context, task int, emit func(*vector.Batch) error) error {
	rows, bytes, err := r.table.rowsOf(ctx, r.files[task])
	if err != nil {
		return err
	}
	r.bytesRead.Add(int64(bytes))
	for r.batch = range slices.Chunk(rows, r.batchRows) {
		r.rowsRead.Add(int64(len(r.batch)))
		if _, err := r.filter.Pass(vector.AllRows(len(r.batch)), emit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *metadataReader) load(column int, rows []int32) (*vector.Vector, error) {
	v, c := r.values.Columns[column], r.table.columns[r.request.Fields[column]]
	v.Reset(c.typ, len(rows))
	for i, row := range rows {
		v.Set(i, c.value(r.batch[row]))
	}
	return v, nil
}

func (r *metadataReader) Close() {}
