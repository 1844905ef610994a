package lake_test

import (
	"path/filepath"
	"testing"

	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/lake/stream"
	"github.com/daftui/daftui/sources/internal/store"
)

func TestStreams(t *testing.T) {
	batch := func(names ...string) string {
		text := "v1"
		for _, name := range names {
			text += "\n" + `{"path": "file:///old/run=1/` + name + `.parquet", "action": "add"}`
		}
		return text
	}
	const log = "_spark_metadata/"
	for _, test := range []struct {
		name          string
		table         files
		version, want string
	}{
		{"uncommitted files", files{log + "0": batch("1"), log + "1": batch(), log + "2": batch("3"),
			log + ".3.tmp": batch("4")}, "", "1 3"},
		{"an earlier batch", files{log + "0": batch("1"), log + "1": batch("3")}, "-1", "1"},
		{"a batch to come", files{log + "0": batch("1")}, "1", "error: its last batch is 0"},
		{"a compact file", files{log + "8": batch("4"), log + "9.compact": batch("1", "2"), log + "10": batch("3")}, "",
			"1 2 3"},
		{"a gap", files{log + "0": batch("1"), log + "2": batch("3")}, "", "error: lacks batch 1"},
		{"partitions", files{"k=a%3Ab/x.parquet": numbers(5), log + "0": batch("k=a%253Ab/x")}, "", "5|a:b"},
		{"cut short", files{log + "0": batch("1", "2")[:90]}, "", "error: is damaged"},
		{"a later version", files{log + "0": "v2"}, "", `error: version "v2"`},
		{"nothing yet", files{log + "0": batch()}, "", "error: has committed no files"},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := test.table.writeTo(oneRowFiles().writeTo(filepath.Join(t.TempDir(), "run=1")))
			set, err := stream.Read(t.Context(), store.Local, root, lake.ParseVersion(test.version))
			expect(t, set, err, test.want)
		})
	}
}

func TestOnlySparksOwnFolderOfNullsIsNull(t *testing.T) {
	for value, isNull := range map[string]bool{"NULL": false, "__HIVE_DEFAULT_PARTITION__": true} {
		table := files{"_spark_metadata/0": `v1` + "\n" + `{"path": "/t/k=` + value + `/x.parquet", "action": "add"}`}
		set, err := stream.Read(t.Context(), store.Local, table.writeTo(t.TempDir()), lake.Version{})
		if err != nil || set.Files[0].Partition[0].Null != isNull {
			t.Errorf("%s: got %+v, %v", value, set, err)
		}
	}
}
