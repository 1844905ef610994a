package lake_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/lake/delta"
	"github.com/daftui/daftui/sources/internal/store"
)

func logFile(version int, rest string) string {
	return fmt.Sprintf("_delta_log/%020d.%s", version, rest)
}

func commit(version int) string { return logFile(version, "json") }

func protocol(features ...string) string {
	return `{"protocol": {"minReaderVersion": 3, "readerFeatures": ` + toJSON(features) + "}}\n"
}

// metaData declares fields. More may add to the action.
func metaData(fields, more string) string {
	return `{"metaData": {"schemaString": ` + toJSON(`{"type": "struct", "fields": [`+fields+`]}`) + more + "}}\n"
}

func column(name, typ string) string { return `{"name": "` + name + `", "type": "` + typ + `"}` }

func add(path, more string) string { return `{"add": {"path": "` + path + `"` + more + "}}\n" }

func remove(path, more string) string { return `{"remove": {"path": "` + path + `"` + more + "}}\n" }

var created = protocol() + metaData(column("n", "long"), "")

// checkpoint writes actions as Parquet.
func checkpoint(actions string) string {
	file := arrow.StructOf(field("path", textType))
	return encode("["+strings.ReplaceAll(strings.TrimSpace(actions), "\n", ",")+"]",
		field("add", file), field("remove", file), field("sidecar", file),
		field("metaData", arrow.StructOf(field("schemaString", textType))),
		field("protocol", arrow.StructOf(
			field("minReaderVersion", int32Type), field("readerFeatures", arrow.ListOf(textType)))))
}

func readDelta(t *testing.T, table files, version string) (*fileset.Set, error) {
	root := table.writeTo(oneRowFiles().writeTo(t.TempDir()))
	return delta.Read(t.Context(), store.Local, root, lake.ParseVersion(version))
}

func TestARemoteLogIsListedFromItsLastCheckpoint(t *testing.T) {
	table := files{
		commit(0): created + add("1.parquet", ""), commit(201): add("3.parquet", ""),
		logFile(200, "checkpoint.parquet"): checkpoint(created + add("2.parquet", "")),
	}
	for version := 1; version <= 200; version++ {
		table[commit(version)] = "{}"
	}
	root := table.writeTo(t.TempDir())
	server, client := s3test.StartFake(t, root), store.NewClient()
	defer client.Close()
	for _, test := range []struct {
		hint, version, want string
		isShort             bool
	}{
		{"200", "", "2 3", true}, {"200", "-1", "2", true}, {"200", "-2", "1", false}, {"201", "", "2 3", false},
	} {
		files{"_delta_log/_last_checkpoint": `{"version": ` + test.hint + "}"}.writeTo(root)
		server.Reset(nil)
		set, err := delta.Read(t.Context(), client, "s3://lake", lake.ParseVersion(test.version))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, file := range set.Files {
			got = append(got, store.Base(file.Path)[:1])
		}
		pages := strings.Count(strings.Join(server.Requests(), " "), "list-type")
		if strings.Join(got, " ") != test.want || test.isShort != (pages == 1) {
			t.Errorf("%+v: got %v after %d pages", test, got, pages)
		}
	}
}

func TestDeltaLogs(t *testing.T) {
	const uuid = "checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11"
	one, two, three := add("1.parquet", ""), add("2.parquet", ""), add("3.parquet", "")
	at := func(day int) string {
		return fmt.Sprintf(`{"commitInfo": {"timestamp": 1, "inCommitTimestamp": %d}}`+"\n", day*86_400_000)
	}
	history := files{commit(0): at(1) + created + one, commit(1): at(2) + two, commit(2): at(3) + remove("1.parquet", "")}
	part := func(i int) string { return logFile(1, fmt.Sprintf("checkpoint.%010d.%010d.parquet", i, 2)) }
	compacted := files{commit(0): created + one, commit(3): three,
		logFile(1, fmt.Sprintf("%020d.compacted.json", 2)): two + remove("1.parquet", "")}
	for _, test := range []struct {
		name          string
		table         files
		version, want string
	}{
		{"the latest", history, "", "2"},
		{"a version", history, "v1", "1 2"},
		{"a bare number", history, "0", "1"},
		{"versions back", history, "-2", "1"},
		{"a time", history, "1970-01-03T12:00", "1 2"},
		{"the very time of a commit", history, "1970-01-04", "2"},
		{"a time too early", history, "1970-01-01", "error: its oldest commit is of 1970-01-02T00:00:00.000Z"},
		{"a version to come", history, "v3", "error: has no version v3: its log has the versions 0 to 2"},
		{"a name", history, "main", "error: named by a number or a time"},
		{"a gap", files{commit(0): created + one, commit(2): two}, "", "error: lacks the commit 00000000000000000001.json"},
		{"before a gap", files{commit(0): created + one, commit(2): two}, "0", "1"},
		{"no beginning", files{commit(1): created + one}, "", "error: lacks the commit 00000000000000000000.json"},
		{"an empty commit", files{commit(0): created + one, commit(1): ""}, "", "error: it is empty"},
		{"a commit cut short", files{commit(0): created + one[:20]}, "", "error: line 3: it is no JSON object"},
		{"no schema", files{commit(0): protocol() + one}, "", "error: no protocol or no schema"},
		{"no files", files{commit(0): created}, "", ""},
		{"a file that was vacuumed", files{commit(0): created + add("9.parquet", "")}, "",
			"error: 9.parquet: no such file or directory; the table's log lists it"},
		{"other files and actions", files{commit(0): created + one + `{"cdc": {"path": "2.parquet"}}`,
			logFile(1, "crc"): "x", "_delta_log/.tmp.json": two, "_delta_log/_staged_commits/1.a.json": two}, "", "1"},
		{"paths are URIs", files{"a b%.parquet": numbers(7), commit(0): created + add("a%20b%25.parquet", "") + one,
			commit(1): remove("%31.parquet", "")}, "", "7"},
		{"a file that is added again", files{commit(0): created + one, commit(1): one + two}, "", "1 2"},
		{"a web server", files{commit(0): created + add("http://127.0.0.1/a", "")}, "", "error: at a http: URL"},

		{"a checkpoint", files{logFile(1, "checkpoint.parquet"): checkpoint(created + one + remove("2.parquet", "")),
			commit(2): three}, "", "1 3"},
		{"a version that was cleaned up", files{logFile(1, "checkpoint.parquet"): checkpoint(created + one)}, "0",
			"error: its log has the versions 1 to 1"},
		{"an empty checkpoint", files{commit(0): created + one, logFile(0, "checkpoint.parquet"): ""}, "", "1"},
		{"parts", files{part(1): checkpoint(one), part(2): checkpoint(created + two)}, "", "1 2"},
		{"a missing part", files{commit(0): created + one, commit(1): two, part(2): checkpoint(created)}, "", "1 2"},
		{"sidecars of JSON", files{logFile(1, uuid+".json"): created + one + `{"sidecar": {"path": "a%20.parquet"}}`,
			"_delta_log/_sidecars/a .parquet": checkpoint(two), commit(2): three}, "", "1 2 3"},
		{"sidecars of Parquet", files{
			logFile(1, uuid+".parquet"):      checkpoint(created + `{"sidecar": {"path": "s3://old/_sidecars/a.parquet"}}`),
			"_delta_log/_sidecars/a.parquet": checkpoint(two)}, "", "2"},
		{"a missing sidecar", files{logFile(1, uuid+".json"): created + `{"sidecar": {"path": "a.parquet"}}`}, "",
			"error: a.parquet: no such"},
		{"a compaction", compacted, "", "2 3"},
		{"inside a compaction", compacted, "1", "error: lacks the commit"},
		{"a stale hint", files{"_delta_log/_last_checkpoint": `{"version": 1}`,
			logFile(2, "checkpoint.parquet"): checkpoint(created + two)}, "", "2"},
		{"a hint past the log", files{"_delta_log/_last_checkpoint": `{"version": 9}`, commit(0): created + one}, "",
			"error: _last_checkpoint names version 9"},

		{"an unknown feature", files{commit(0): created + one, commit(1): protocol("timestampNtz", "catalogManaged")}, "",
			`error: the Delta reader feature "catalogManaged"`},
		{"before that feature", files{commit(0): created + one, commit(1): protocol("catalogManaged")}, "0", "1"},
		{"a later protocol", files{commit(0): created + `{"protocol": {"minReaderVersion": 4}}`}, "",
			"error: reader version 4"},
		{"an unknown type", files{commit(0): protocol() + metaData(column("n", "geometry"), "")}, "",
			`error: the type "geometry"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			set, err := readDelta(t, test.table, test.version)
			expect(t, set, err, test.want)
		})
	}
}

func TestDeltaSchemas(t *testing.T) {
	mapped := func(name, typ, physical string, id int) string {
		return fmt.Sprintf(`{"name": %q, "type": %s, "metadata": {"delta.columnMapping.physicalName": %q, `+
			`"delta.columnMapping.id": %d}}`, name, typ, physical, id)
	}
	inner := `{"type": "struct", "fields": [` +
		mapped("b", `"long"`, "p3", 4) + "," + mapped("new", `"long"`, "p9", 9) + `]}`
	// Names and ids lead to different columns of the file, which tells the modes apart.
	fields := mapped("a", `"long"`, "p1", 2) + "," + mapped("s", inner, "p5", 5) + "," + mapped("k", `"date"`, "p6", 6)
	stored := encode(`[{"p1": 1, "p2": 2, "a": 0, "p5": {"p3": 3, "p4": 4}}, {"p5": {}}, {}]`,
		field("p1#1", int64Type), field("p2#2", int64Type), field("a#7", int64Type),
		field("p5#5", arrow.StructOf(field("p3#3", int64Type), field("p4#4", int64Type))))
	inMode := func(mode string) string {
		return metaData(fields, `, "partitionColumns": ["k"], "configuration": {"delta.columnMapping.mode": "`+mode+`"}`) +
			add("a.parquet", `, "partitionValues": {"p6": "2024-02-29"}`)
	}
	widened := func(from, to string) string {
		return protocol("typeWidening") + add("a.parquet", "") + metaData(fmt.Sprintf(`{"name": "n", "type": %q, `+
			`"metadata": {"delta.typeChanges": [{"fromType": %q, "toType": %[1]q}]}}`, to, from), "")
	}
	partitioned := func(typ, values string) string {
		return protocol() + metaData(column("n", "long")+","+column("k", typ), `, "partitionColumns": ["k"]`) +
			add("a.parquet", `, "partitionValues": `+values)
	}
	withKey := encode(`[{"n": 1, "k": "stored"}]`, field("n", int64Type), field("k", textType))
	small := encode(`[{"n": 7}]`, field("n", int32Type))
	binaryType := arrow.BinaryTypes.Binary
	for _, test := range []struct{ name, log, file, want string }{
		{"by name", protocol("columnMapping") + inMode("name"), stored,
			`1|{"b":3,"new":null}|2024-02-29 NULL|{"b":null,"new":null}|2024-02-29 NULL|NULL|2024-02-29`},
		{"by id", protocol("columnMapping") + inMode("id"), stored,
			`2|{"b":4,"new":null}|2024-02-29 NULL|{"b":null,"new":null}|2024-02-29 NULL|NULL|2024-02-29`},
		{"a mode without the feature", protocol() + inMode("name"), stored, "0|NULL|NULL NULL|NULL|NULL NULL|NULL|NULL"},
		{"by id in a file without", protocol("columnMapping") + inMode("id"), small, "error: the file has none"},
		{"an unknown mode", protocol("columnMapping") + inMode("hash"), stored, `error: mapping mode "hash"`},
		{"another letter case", protocol() + metaData(column("N", "long"), "") + add("a.parquet", ""), small, "7"},
		{"another type", protocol() + metaData(column("n", "date"), "") + add("a.parquet", ""), small,
			"error: is DATE in the table's schema and INTEGER in"},

		{"to long", widened("integer", "long"), small, "7"},
		{"to decimal", widened("integer", "decimal(22,2)"), small, "7.00"},
		{"to double", widened("float", "double"), encode(`[{"n": 0.1}]`, field("n", arrow.PrimitiveTypes.Float32)),
			"0.10000000149011612"},
		{"to more places", widened("decimal(3,1)", "decimal(5,2)"),
			encode(`[{"n": "1.5"}]`, field("n", &arrow.Decimal128Type{Precision: 3, Scale: 1})), "1.50"},
		{"to timestamp", widened("date", "timestamp_ntz"),
			encode(`[{"n": "2024-02-29"}]`, field("n", arrow.PrimitiveTypes.Date32)), "2024-02-29 00:00:00"},
		{"to text", widened("integer", "string"), small, `error: a change of the column "n" from integer to string`},

		{"a variant without its annotation", protocol("variantType") + metaData(column("v", "variant"), "") +
			add("a.parquet", ""), encode(`[{"v": {"value": "DCo=", "metadata": "AQAA"}}, {}]`,
			field("v", arrow.StructOf(field("value", binaryType), field("metadata", binaryType)))), "42 NULL"},

		{"the log's partition value counts", partitioned("string", `{"k": "NULL!"}`), withKey, "1|NULL!"},
		{"an empty one", partitioned("string", `{"k": ""}`), withKey, "1|NULL"},
		{"a key in another case", partitioned("integer", `{"K": "007"}`), withKey, "1|7"},
		{"bytes", partitioned("binary", `{"k": "\u0001\\x"}`), withKey, `1|\x015c78`},
		{"an instant", partitioned("timestamp", `{"k": "2024-02-29T01:02:03.000004Z"}`), withKey,
			"1|2024-02-29 01:02:03.000004+00"},
		{"no date", partitioned("date", `{"k": "soon"}`), withKey, `error: its partition column "k"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			set, err := readDelta(t, files{commit(0): test.log, "a.parquet": test.file}, "")
			expect(t, set, err, test.want)
		})
	}
}

func TestDeltaBoundsHoldWhatWritersCutShort(t *testing.T) {
	for _, test := range []struct{ typ, least, greatest, inside, outside string }{
		{"long", "1", "9007199254740993", "9007199254740993", "9007199254740994"},
		{"string", `"a"`, `"kkk"`, "kkkz", "kkl"},
		{"string", `"a"`, `"kkk\ufffd"`, "kkk😀", "kkl"},
		{"string", `"a"`, `"kkk?\u007f"`, "kkk😀", "kkl"},
		{"timestamp", `"2024-01-01T00:00:00.000Z"`, `"2024-01-01T01:00:00.001+01:00"`,
			"2024-01-01 00:00:00.001999", "2024-01-01 00:00:00.002"},
		{"timestamp_ntz", `"1969-12-31T23:59:59.999"`, `"1970-01-02T00:00:00"`,
			"1969-12-31 23:59:59.998001", "1969-12-31 23:59:59.998"},
		{"float", "0.1", "0.1", "0.1", "0.2"},
		{"decimal(30,20)", "1.0", "1.0", "1.00000000000000000001", ""},
		{"double", `"NaN"`, "1", "-5", ""},
		{"date", `"1500-01-01"`, `"1500-01-01"`, "1500-01-10", ""},
		{"integer", "null", "5", "7", ""},
	} {
		stats := toJSON(`{"minValues": {"a.b": ` + test.least + `}, "maxValues": {"a.b": ` + test.greatest + `}}`)
		log := protocol() + metaData(column("a.b", test.typ), "") + add("1.parquet", `, "stats": `+stats)
		set := must(readDelta(t, files{commit(0): log}, ""))
		b := set.Files[0].Statistics.Column(0)
		holds := func(text string) bool {
			v := must(types.Parse(set.Fields[0].Type, text))
			return b.Min == nil || types.Compare(*b.Min, v) <= 0 && types.Compare(v, *b.Max) <= 0
		}
		if !holds(test.inside) || test.outside != "" && holds(test.outside) {
			t.Errorf("%+v: the bounds are %v and %v", test, b.Min, b.Max)
		}
	}
}

func serializeVector(rows []int) []byte {
	bitmap := roaring64.New()
	for _, row := range rows {
		bitmap.AddInt(row)
	}
	bitmap.RunOptimize()
	return append(binary.LittleEndian.AppendUint32(nil, 1681511377), must(bitmap.ToBytes())...)
}

func encodeZ85(data []byte) (text string) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	for group := range slices.Chunk(append(slices.Clone(data), make([]byte, -len(data)&3)...), 4) {
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text += string(digits[binary.BigEndian.Uint32(group)/unit%85])
		}
	}
	return text
}

func descriptor(storage, place string, offset int, rows ...int) string {
	return fmt.Sprintf(`, "deletionVector": {"storageType": %q, "pathOrInlineDv": %q, "offset": %d, `+
		`"sizeInBytes": %d, "cardinality": %d}`, storage, place, offset, len(serializeVector(rows)), len(rows))
}

func inline(rows ...int) string { return descriptor("i", encodeZ85(serializeVector(rows)), 0, rows...) }

func framed(rows ...int) string {
	data := serializeVector(rows)
	frame := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
	return string(binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(data)))
}

func TestDeletionVectors(t *testing.T) {
	// The name and its encoding are the protocol's example.
	const name, encoded = "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin", "ab^-aqEH.-t@S}K{vb[*k^"
	vectors := "\x01" + framed(0) + framed(1, 3)
	second := 1 + len(framed(0))
	elsewhere := files{"a b.bin": vectors}.writeTo(t.TempDir())
	with := func(vector string) string { return add("a.parquet", vector) }
	for _, test := range []struct{ name, first, second, vectors, want string }{
		{"inline", with(inline(0, 4)), "", "", "1 2 3"},
		{"all rows", with(inline(0, 1, 2, 3, 4)), "", "", ""},
		{"relative", with(descriptor("u", encoded, second, 1, 3)), "", vectors, "0 2 4"},
		{"absolute", with(descriptor("p", "file://"+elsewhere+"/a%20b.bin", 1, 0)), "", "", "1 2 3 4"},
		{"replaced", with(inline(0)), with(inline(0, 1)) + remove("a.parquet", inline(0)), "", "2 3 4"},
		{"restored", with(inline(0)), remove("a.parquet", inline(0)) + with(""), "", "0 1 2 3 4"},
		{"removed", with(inline(0)), remove("a.parquet", inline(0)), "", ""},
		{"the removal of another vector", with(inline(0)), remove("a.parquet", ""), "", "1 2 3 4"},
		{"a changed byte", with(descriptor("u", encoded, 1, 0)), "", vectors[:30] + "x" + vectors[31:], "error: checksum"},
		{"cut short", with(descriptor("u", encoded, second, 1, 3)), "", vectors[:second+9], "error: cut short"},
		{"missing", with(descriptor("u", "zz"+encoded, 1, 0)), "", "", "error: no such file"},
		{"another count", with(strings.Replace(inline(0), `"cardinality": 1`, `"cardinality": 2`, 1)), "", "",
			"error: it has 1 rows, and the log says 2"},
		{"another storage", with(descriptor("x", "", 0)), "", "", `error: the storage type "x"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			set, err := readDelta(t, files{commit(0): created + test.first, commit(1): test.second + "{}",
				"a.parquet": numbers(upTo(5)...), name: test.vectors}, "")
			expect(t, set, err, test.want)
		})
	}
}

func TestDeletedRowsAreLeftOutOfEveryKindOfScan(t *testing.T) {
	const rows = 20_500
	random, data := rand.New(rand.NewPCG(1, 2)), numbers(upTo(rows)...)
	for _, share := range []float64{0.001, 0.5, 0.999} {
		var deleted, left []int
		for n := range rows {
			if n < 1200 || random.Float64() < share {
				deleted = append(deleted, n)
			} else {
				left = append(left, n)
			}
		}
		stats := fmt.Sprintf(`, "stats": "{\"numRecords\": %d}"`, rows)
		log := created + add("a.parquet", inline(deleted...)+stats)
		set := must(readDelta(t, files{commit(0): log, "a.parquet": data}, ""))
		got, summary, err := scanAll(t, set, 64<<20, nil)
		if err != nil || strings.Join(got, " ") != joined(left) || summary.RowsDeleted != int64(len(deleted)) {
			t.Errorf("share %v: %d rows and %d deleted, want %d; %v", share, len(got), summary.RowsDeleted, len(left), err)
		}
		got, _, err = scanAll(t, set, 64<<20, func(r *lake.Request) { r.Limit = 5 })
		if err != nil || strings.Join(got[:min(5, len(got))], " ") != joined(left[:5]) {
			t.Errorf("share %v: a limit of 5 gives %d rows; %v", share, len(got), err)
		}
		half := left[len(left)/2:]
		got, _, err = scanAll(t, set, 64<<20, func(r *lake.Request) { r.Keep(0, expr.OpGe, types.IntValue(int64(half[0]))) })
		if err != nil || strings.Join(got, " ") != joined(half) {
			t.Errorf("share %v: a filter gives %d rows, want %d; %v", share, len(got), len(half), err)
		}
	}
}

func TestARemoteTableCannotNameALocalFile(t *testing.T) {
	for _, location := range []string{"/etc/passwd", "file:/etc/passwd", "FILE:///etc/passwd"} {
		if path, err := lake.Outside("s3://bucket/table", location); err == nil {
			t.Errorf("%s gives %s", location, path)
		}
	}
	if path, err := lake.Outside("s3://bucket/table", "s3a://other/a"); path != "s3://other/a" {
		t.Errorf("got %q, %v", path, err)
	}
}
