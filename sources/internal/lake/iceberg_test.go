package lake_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/lake/iceberg"
	"github.com/daftui/daftui/sources/internal/store"
)

// location is where the tables were written, which is not where they are read.
const location = "s3a://old/table"

// The fields have other names than the specification's, since only their ids count.
const (
	listSchema = `{"type": "record", "name": "list", "fields": [
		{"name": "Path", "type": "string", "field-id": 500}, {"name": "Spec", "type": "int", "field-id": 502},
		{"name": "Sequence", "type": "long", "field-id": 515}, {"name": "Files", "type": "int", "field-id": 504}]}`
	manifestSchema = `{"type": "record", "name": "entry", "fields": [
		{"name": "Status", "type": "int", "field-id": 0}, {"name": "Sequence", "type": ["null", "long"], "field-id": 3},
		{"name": "File", "field-id": 2, "type": {"type": "record", "name": "file", "fields": [
			{"name": "Content", "type": "int", "field-id": 134}, {"name": "Path", "type": "string", "field-id": 100},
			{"name": "Format", "type": "string", "field-id": 101},
			{"name": "Partition", "field-id": 102, "type": {"type": "record", "name": "partition", "fields": [%s]}},
			{"name": "Keys", "type": {"type": "array", "items": "int"}, "field-id": 135},
			{"name": "Referenced", "type": "string", "field-id": 143}]}}]}`
	partitionField = `{"name": "Part", "type": "string", "field-id": 1000}`
	// The table once had the column gone. Spec 1 is by the column part, which no file stores.
	tableMetadata = `{"format-version": 2, "table-uuid": "u", "location": "s3://old/table/", "current-schema-id": 1,
		"schemas": [
			{"schema-id": 0, "fields": [{"id": 1, "name": "n", "type": "int"}, {"id": 3, "name": "gone",
				"type": {"type": "struct", "fields": [{"id": 4, "name": "key", "type": "string"}]}}]},
			{"schema-id": 1, "fields": [{"id": 1, "name": "n", "type": "long"}, {"id": 2, "name": "part", "type": "string"}]}],
		"partition-specs": [{"spec-id": 0, "fields": []}, {"spec-id": 1, "fields": [{"source-id": 2, "transform": "identity"}]}],
		"current-snapshot-id": 7, "snapshots": [{"snapshot-id": 7, "manifest-list": "s3a://old/table/metadata/list.avro",
			"summary": {"total-data-files": "1"}}]}`
)

// icebergFile is a data file or a delete file, which gets a manifest of its own.
type icebergFile struct {
	name, rows string
	content    int
	sequence   int64
	// part is empty for the spec without partitions.
	part, referenced, format string
	keys                     []int
	// status is 1 for a file that inherits its sequence number. Any other is in a later manifest.
	status int
}

func container(schema string, codec ocf.CodecName, records ...any) string {
	var out bytes.Buffer
	encoder := must(ocf.NewEncoderWithSchema(must(avro.ParseWithCache(schema, "", &avro.SchemaCache{})), &out,
		ocf.WithCodec(codec), ocf.WithSchemaMarshaler(func(avro.Schema) ([]byte, error) { return []byte(schema), nil })))
	for _, record := range records {
		check(encoder.Encode(record))
	}
	check(encoder.Close())
	return out.String()
}

func icebergTable(all ...icebergFile) files {
	type object = map[string]any
	table := files{"metadata/v1.metadata.json": tableMetadata}
	var manifests []any
	for i, f := range all {
		path := fmt.Sprintf("metadata/%d.avro", i)
		listed := object{"Path": location + "/" + path, "Spec": 0, "Sequence": f.sequence, "Files": 1 - f.status/2}
		entry := object{"Status": f.status, "Sequence": nil, "File": object{
			"Content": f.content, "Path": location + "/" + f.name, "Format": cmp.Or(f.format, "PARQUET"),
			"Partition": object{"Part": f.part}, "Keys": f.keys, "Referenced": f.referenced,
		}}
		if f.status != 1 {
			listed["Sequence"], entry["Sequence"] = int64(99), f.sequence
		}
		schema := fmt.Sprintf(manifestSchema, "")
		if f.part != "" {
			listed["Spec"], schema = 1, fmt.Sprintf(manifestSchema, partitionField)
		}
		codec := []ocf.CodecName{ocf.Null, ocf.Snappy, ocf.Deflate}[i%3]
		table[path], table[f.name], manifests = container(schema, codec, entry), f.rows, append(manifests, listed)
	}
	table["metadata/list.avro"] = container(listSchema, ocf.Null, manifests...)
	return table
}

func data(name string, sequence int64, part string, values ...int) icebergFile {
	return icebergFile{name: name, rows: numbers(values...), sequence: sequence, part: part, status: int(sequence % 2)}
}

func equalities(sequence int64, part string, values ...int) icebergFile {
	f := data(fmt.Sprintf("equal-%d-%s", sequence, part), sequence, part, values...)
	f.content, f.keys = 2, []int{1}
	return f
}

// positions deletes rows, each named as in a:0.
func positions(sequence int64, part string, rows ...string) icebergFile {
	for i, row := range rows {
		name, position, _ := strings.Cut(row, ":")
		rows[i] = fmt.Sprintf(`{"file_path": "%s/%s", "pos": %s}`, location, name, position)
	}
	f := data(fmt.Sprintf("positions-%d-%s", sequence, part), sequence, part)
	f.content, f.rows = 1, encode("["+strings.Join(rows, ",")+"]",
		field("file_path#2147483546", textType), field("pos#2147483545", int64Type))
	return f
}

func (f icebergFile) with(change func(*icebergFile)) icebergFile {
	change(&f)
	return f
}

func readIceberg(t *testing.T, table files, version string) (*fileset.Set, error) {
	return iceberg.Read(t.Context(), store.Local, table.writeTo(t.TempDir()), lake.ParseVersion(version))
}

func TestIcebergDeletes(t *testing.T) {
	a, b := data("a", 2, "x", 1, 2), data("b", 3, "y", 1, 2)
	gone := []arrow.Field{field("n#1", int32Type), field("gone#3", arrow.StructOf(field("key#4", textType)))}
	withGone := a.with(func(f *icebergFile) {
		f.rows = encode(`[{"n": 1, "gone": {"key": "k"}}, {"n": 2, "gone": {"key": "k"}}, {"n": 3, "gone": {}}, {"n": 4}]`,
			gone...)
	})
	byGone := func(rows string, keys ...int) icebergFile {
		return equalities(5, "x").with(func(f *icebergFile) { f.rows, f.keys = encode(rows, gone...), keys })
	}
	for _, test := range []struct {
		name  string
		files []icebergFile
		want  string
	}{
		{"a deleted entry", []icebergFile{a, b.with(func(f *icebergFile) { f.status = 2 })}, "1|x 2|x"},
		{"positions", []icebergFile{a, data("c", 2, "x", 7, 8), positions(4, "x", "a:0", "a:0", "c:1", "old:0")}, "2|x 7|x"},
		{"positions of the same commit", []icebergFile{a, positions(2, "x", "a:1")}, "1|x"},
		{"older positions", []icebergFile{a, positions(1, "x", "a:1"), positions(4, "x", "a:0")}, "2|x"},
		{"positions for one file", []icebergFile{a, b,
			positions(4, "y", "b:1").with(func(f *icebergFile) { f.referenced = location + "/b" })}, "1|x 2|x 1|y"},
		{"equalities", []icebergFile{a, b, equalities(4, "x", 2, 9)}, "1|x 1|y 2|y"},
		{"equalities of the same commit", []icebergFile{b, equalities(3, "y", 1)}, "1|y 2|y"},
		{"equalities of all partitions", []icebergFile{a, b, equalities(4, "", 1)}, "2|x 2|y"},
		{"equalities of another spec", []icebergFile{data("c", 1, "", 1), equalities(4, "x", 1)}, "1|NULL"},
		{"a key that is put back", []icebergFile{a, equalities(3, "x", 1), data("c", 3, "x", 1), equalities(4, "x", 2)},
			"1|x"},
		{"a dropped field, and a promoted one", []icebergFile{withGone, byGone(`[{"n": 2, "gone": {"key": "k"}}]`, 4, 1)},
			"1|x 3|x 4|x"},
		{"a dropped field alone", []icebergFile{withGone, byGone(`[{"gone": {"key": "k"}}]`, 4)}, "3|x 4|x"},
		{"NULL equals NULL", []icebergFile{withGone, byGone(`[{}]`, 4)}, "1|x 2|x"},
		{"an unknown key", []icebergFile{a, byGone(`[{}]`, 8)}, "error: no schema has a column with the id 8"},
		{"both kinds", []icebergFile{a, positions(4, "x", "a:0"), equalities(5, "", 2)}, ""},
		{"deletes in Avro", []icebergFile{a, equalities(4, "x").with(func(f *icebergFile) { f.format = "AVRO" })},
			`error: files of the format "AVRO"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			set, err := readIceberg(t, icebergTable(test.files...), "")
			expect(t, set, err, test.want)
		})
	}
}

func TestUpsertsLeaveTheLastRowOfEachKey(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var all []icebergFile
	present := map[int]bool{}
	for sequence := range int64(6) {
		keys := random.Perm(20_000)[:6000]
		written := keys[:4500]
		all = append(all, equalities(sequence, "", keys...), data(fmt.Sprint("data", sequence), sequence, "", written...))
		for i, key := range keys {
			if present[key] = true; i >= len(written) {
				delete(present, key)
			}
		}
	}
	set := must(readIceberg(t, icebergTable(all...), ""))
	got, _, err := scanAll(t, set, 64<<20, nil)
	var want []string
	for key := range present {
		want = append(want, fmt.Sprint(key, "|NULL"))
	}
	if slices.Sort(got); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %d rows, want %d; %v", len(got), len(want), err)
	}
	_, _, err = scanAll(t, set, 600<<10, func(r *lake.Request) { r.Workers = 1 })
	if _, is := errors.AsType[*memory.LimitError](err); !is || !strings.Contains(err.Error(), "delete files") {
		t.Errorf("under a small limit: %v", err)
	}
}

func TestWhichIcebergMetadataIsRead(t *testing.T) {
	empty := strings.Replace(tableMetadata, `"current-snapshot-id": 7`, `"current-snapshot-id": -1`, 1)
	changed := func(old, replacement string) string { return strings.Replace(tableMetadata, old, replacement, 1) }
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	must(writer.Write([]byte(tableMetadata)))
	check(writer.Close())
	const suffix, hint, rows = ".metadata.json", "version-hint.text", "1|NULL"
	table := icebergTable(data("a", 1, "", 1))
	delete(table, "metadata/v1"+suffix)
	manifest, list := table["metadata/0.avro"], table["metadata/list.avro"]
	header := func(avro string) string { return avro[:strings.Index(avro, avro[len(avro)-16:])+16] }
	for _, test := range []struct {
		name          string
		metadata      files
		version, want string
	}{
		{"by number", files{"v9" + suffix: empty, "v10" + suffix: tableMetadata}, "", rows},
		{"a stale hint", files{"v1" + suffix: empty, "v2" + suffix: tableMetadata, hint: "1\n"}, "", rows},
		{"gzip", files{"v1" + suffix: empty, "v2.gz" + suffix: zipped.String()}, "", rows},
		{"gzip at the end", files{"00001-a" + suffix + ".gz": zipped.String()}, "", rows},
		{"an earlier file", files{"v1" + suffix: empty, "v2" + suffix: tableMetadata}, "v1", ""},
		{"a file that is gone", files{"v2" + suffix: tableMetadata}, "v1", "error: its metadata files are v2 to v2"},
		{"a commit that lost", files{"00001-a" + suffix: empty, "00001-b" + suffix: tableMetadata}, "",
			"error: whether 00001-a.metadata.json or 00001-b.metadata.json"},
		{"a hint that tells", files{"00001-a" + suffix: empty, "00001-b" + suffix: tableMetadata, hint: "00001-b"}, "", rows},
		{"a table that was made again", files{"00000-a" + suffix: empty, "00001-a" + suffix: tableMetadata,
			"00000-b" + suffix: changed(`"u"`, `"w"`)}, "", "error: only the catalog"},
		{"version 3", files{"v1" + suffix: changed(`n": 2`, `n": 3`)}, "", "error: version 3 of the Iceberg format"},
		{"a default", files{"v1" + suffix: changed(`"part",`, `"part", "initial-default": "a",`)}, "",
			`error: a default value for the older rows of "part"`},
		{"manifests without a list", files{"v1" + suffix: changed(`"manifest-list": "`+location+`/metadata/list.avro"`,
			`"manifests": ["`+location+`/metadata/0.avro"]`)}, "", rows},
		{"an unknown snapshot", files{"v1" + suffix: tableMetadata}, "8", "error: has no version 8"},
		{"no snapshot before", files{"v1" + suffix: tableMetadata}, "-1", "error: before the current one is 0"},
		{"an unknown branch", files{"v1" + suffix: tableMetadata}, "dev", "error: its branches and tags are main"},
		{"metadata cut short", files{"v1" + suffix: tableMetadata[:200]}, "", "error: is damaged"},
		{"a manifest cut short", files{"v1" + suffix: tableMetadata, "0.avro": manifest[:len(manifest)-3]}, "",
			"error: cut short"},
		{"a manifest cut between blocks", files{"v1" + suffix: tableMetadata, "0.avro": header(manifest)}, "",
			"error: it has 0 of its 1 files"},
		{"a list cut between blocks", files{"v1" + suffix: tableMetadata, "list.avro": header(list)}, "", "error: cut short"},
	} {
		t.Run(test.name, func(t *testing.T) {
			all := maps.Clone(table)
			for name, content := range test.metadata {
				all[filepath.Join("metadata", name)] = content
			}
			set, err := readIceberg(t, all, test.version)
			expect(t, set, err, test.want)
			if err == nil && set.Version != map[string]string{rows: "7"}[test.want] {
				t.Errorf("it names the snapshot %q", set.Version)
			}
		})
	}
}

func TestDamagedManifestsNeverCrash(t *testing.T) {
	random, table := rand.New(rand.NewPCG(5, 6)), icebergTable(data("a", 1, "x", 1))
	root, refused := table.writeTo(t.TempDir()), 0
	for range 200 {
		damaged := []byte(table["metadata/0.avro"])
		damaged[len(damaged)-1-random.IntN(1+random.IntN(len(damaged)))] = byte(random.Uint32())
		files{"metadata/0.avro": string(damaged)}.writeTo(root)
		if _, err := iceberg.Read(t.Context(), store.Local, root, lake.Version{}); err != nil {
			refused++
		}
	}
	if refused < 100 {
		t.Errorf("only %d were refused", refused)
	}
}
