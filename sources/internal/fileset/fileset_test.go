package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// testFormat takes *.parquet for data, and any other file that holds "data".
var testFormat = Format{
	Named: func(name string) bool { return filepath.Ext(name) == ".parquet" },
	Sniff: func(path string) (bool, error) {
		content, err := os.ReadFile(path)
		return string(content) == "data", err
	},
}

// enter moves to a new folder with the given entries. PATH is a file of data, PATH: an empty file,
// PATH| a pipe, PATH->TARGET a symbolic link and PATH=>OTHER a hard link. A + stands for a space.
func enter(t *testing.T, entries string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for entry := range strings.FieldsSeq(entries) {
		entry = strings.ReplaceAll(entry, "+", " ")
		path, target, isLink := strings.Cut(entry, "->")
		path, other, isHardLink := strings.Cut(path, "=>")
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		switch {
		case err != nil:
		case isLink:
			err = os.Symlink(target, path)
		case isHardLink:
			err = os.Link(other, path)
		case strings.HasSuffix(path, "|"):
			err = unix.Mkfifo(path[:len(path)-1], 0o600)
		case strings.HasSuffix(path, ":"):
			err = os.WriteFile(path[:len(path)-1], nil, 0o600)
		default:
			err = os.WriteFile(path, []byte("data"), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// list gives the files of a folder or a glob, then its warnings; or else its error.
func list(t *testing.T, source string) string {
	find := Folder
	if !exists(source) {
		find = Glob
	}
	set, err := find(t.Context(), source, testFormat)
	if err != nil {
		return "error: " + err.Error()
	}
	var words []string
	for _, file := range set.Files {
		words = append(words, file.Path)
	}
	for _, warning := range set.Warnings {
		words = append(words, "warning: "+warning)
	}
	return strings.Join(words, " ")
}

// expect compares a listing with want, in which … stands for any text.
func expect(t *testing.T, source, want string) {
	t.Helper()
	expectSameInBucket(t, source)
	got := list(t, source)
	start, end, hasGap := strings.Cut(want, "…")
	fitsAround := hasGap && strings.HasPrefix(got, start) && strings.Contains(got[len(start):], end)
	if got != want && !fitsAround {
		t.Errorf("%s:\n got %s\nwant %s", source, got, want)
	}
}

func TestEachFileCountsOnce(t *testing.T) {
	for name, c := range map[string]struct{ entries, want string }{
		"markers": {
			"t/a.parquet t/_SUCCESS t/.a.parquet.crc t/_temporary/b.parquet t/notes: t/pipe| t/_k=1/0_0 t/.k=2/0_0",
			"t/_k=1/0_0 t/a.parquet",
		},
		"backups and copies in progress": {
			"t/a.parquet t/a.parquet.bak t/a.parquet~ t/b.parquet._COPYING_ t/c.parquet.TMP t/d.parquet.part " +
				"t/0_0.orig t/a.old/a.parquet",
			"t/a.parquet",
		},
		"a name that extends another": {
			"t/a.parquet t/a.parquet.1",
			"t/a.parquet warning: t/a.parquet.1 is left out, as a copy of t/a.parquet",
		},
		"names that only look like copies": {
			"t/0_0 t/0_0_copy_1 t/a.parquet.gzip t/b.parquet.0 t/b.parquet.1 t/ext=.bak/a t/tpch.part/a",
			"t/0_0 t/0_0_copy_1 t/a.parquet.gzip t/b.parquet.0 t/b.parquet.1 t/ext=.bak/a t/tpch.part/a",
		},
		"a link to a folder":      {"t/day=2/a.parquet t/current->day=2 t/day=0->day=2", "t/day=2/a.parquet"},
		"a link to a file":        {"t/z.parquet t/latest.parquet->z.parquet", "t/z.parquet"},
		"a link under other key":  {"t/k=2/a.parquet t/k=1/a.parquet->../k=2/a.parquet", "t/k=2/a.parquet"},
		"a hard link":             {"t/a.parquet t/b/b.parquet=>t/a.parquet", "t/a.parquet"},
		"hard links without keys": {"t/k=2/a.parquet t/current/a.parquet=>t/k=2/a.parquet", "t/k=2/a.parquet"},
		"two links to outside":    {"far/a.parquet t/current->../far t/day=2->../far", "t/day=2/a.parquet"},
		"links in a circle":       {"t/a/a.parquet t/a/up->.. t/a/self->. t/gone->nowhere", "t/a/a.parquet"},
		"equal partitions that share a file": {
			"t/k=1/a.parquet t/k=2/a.parquet=>t/k=1/a.parquet",
			"t/k=1/a.parquet t/k=2/a.parquet",
		},
		"equal partitions in a store": {
			"blob t/k=1/a.parquet->../../blob t/k=2/a.parquet->../../blob",
			"t/k=1/a.parquet t/k=2/a.parquet",
		},
		"a partition that is gone": {"t/k=1/a.parquet t/k=2->nowhere", "error: cannot read t/k=2: no such file…"},
		"a file that is gone":      {"t/a.parquet->nowhere", "error: cannot read t/a.parquet: no such file…"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.entries)
			for _, source := range []string{"t", "t/*", "t/**", "[t]"} {
				expect(t, source, c.want)
			}
		})
	}
}

func TestCopyOfAPartitionIsRefused(t *testing.T) {
	enter(t, "t/day=1/a.parquet t/day=1.bak/a.parquet")
	expect(t, "t", "error: t/day=1.bak looks like a copy of t/day=1…")
	expect(t, "t/day=?", "t/day=1/a.parquet")
}

func TestCopyOfAFileIsRefused(t *testing.T) {
	for _, mark := range []string{"+copy", "+copy+2", "+-+Copy", "+-+Copy+(2)", "+(copy)", "+(1)", "(1)", ".bak"} {
		enter(t, "t/a.parquet t/a"+mark+".parquet alone/a"+mark+".parquet")
		name := "a" + strings.ReplaceAll(mark, "+", " ") + ".parquet"
		expect(t, "t", "error: t/"+name+" looks like a copy of t/a.parquet…")
		expect(t, "t/?.parquet", "t/a.parquet")
		expect(t, "alone", "alone/"+name)
	}
	enter(t, "t/a.parquet: t/a+(1).parquet t/a.snappy.parquet")
	expect(t, "t", "t/a (1).parquet t/a.parquet t/a.snappy.parquet")
}

func TestFolderWithPartsMissingIsRefused(t *testing.T) {
	const first, second = "/part-00001-of-00002.parquet", "/part-00002-of-00002.parquet"
	enter(t, "done/big"+first+" done/big"+second+" done/small"+first+" done/late"+second+
		" begun/big"+first+" begun/small"+first+" zero/part-0-of-2 zero/part-1-of-2")
	expect(t, "done/big", "done/big"+first+" done/big"+second)
	expect(t, "done/small", "done/small"+first)
	expect(t, "done/late", "error: done/late holds 1 of the 2 parts…")
	expect(t, "begun", "error: begun/big holds 1 of the 2 parts…")
	expect(t, "begun/big/*", "begun/big"+first)
	expect(t, "zero", "zero/part-0-of-2 zero/part-1-of-2")
}

func TestLinksDoNotMultiplyTheWork(t *testing.T) {
	entries := "level40/a.parquet"
	for i := range 30 {
		entries += fmt.Sprintf(" level%d/x->../level%d level%[1]d/y->../level%[2]d", 39-i, 40-i)
	}
	enter(t, entries)
	expect(t, "level10", "level10/"+strings.Repeat("x/", 30)+"a.parquet")
}

func TestGlobs(t *testing.T) {
	enter(t, "a1.parquet b1.parquet b1.parquet.bak _c.parquet README: {x}/f.parquet "+
		"old+[2]/y=1/d.parquet old+[2]/y=2/in+[3]/e.parquet")
	const d, e = "old [2]/y=1/d.parquet", "old [2]/y=2/in [3]/e.parquet"
	for pattern, want := range map[string]string{
		"*.parquet":               "a1.parquet b1.parquet",
		"*.parquet*":              "a1.parquet b1.parquet",
		"[!a]?.parquet":           "b1.parquet",
		"[ab]1.parquet":           "a1.parquet b1.parquet",
		"_*":                      "_c.parquet",
		"*.bak":                   "b1.parquet.bak",
		"**/*.parquet":            "a1.parquet b1.parquet " + d + " " + e + " {x}/f.parquet",
		"**/**/e.parquet":         e,
		"old [2]/*/*.parquet":     d,
		`old \[2\]/*/*.parquet`:   d,
		"old*/*/in [3]/*":         e,
		"old*/**":                 d + " " + e,
		"old*/../old*/y=1/?.par*": d,
		"{x}*/*":                  "{x}/f.parquet",
		"gone/*":                  "",
		"[":                       "error: [ is not a valid pattern…",
	} {
		expect(t, pattern, want)
	}
	set, err := Glob(t.Context(), "old [2]/y=2/*", testFormat)
	if err != nil || fmt.Sprint(set.Files[0].Partition) != "[{y 2 false}]" {
		t.Errorf("a key that the pattern spells: got %v, %v", set, err)
	}
	for path, want := range map[string]bool{"old [2]/y=3": true, "old [2]/y=3/new": true, "old [2]/z": false,
		"y=3": false} {
		if got := Covers("old [2]/y=*", path); got != want {
			t.Errorf("Covers(%s) is %t", path, got)
		}
	}
}

func TestManagedTablesAreRefusedHoweverTheyAreReached(t *testing.T) {
	for log, table := range map[string]string{
		"_delta_log/0.json":               "a Delta table",
		"metadata/v1.metadata.json":       "an Iceberg table",
		"metadata/0-a1.metadata.json.gz":  "an Iceberg table",
		".hoodie/hoodie.properties":       "a Hudi table",
		"_spark_metadata/0":               "the output of a Spark stream",
		"metadata/not-a-table-at-all.txt": "",
	} {
		t.Run(log, func(t *testing.T) {
			const file = "lake/t/data/k=1/a.parquet"
			enter(t, file+" lake/t/"+log+": links/part->../lake/t/data/k=1 short->lake/t/data")
			if table == "" {
				expect(t, "lake", file)
				return
			}
			for _, source := range []string{"lake/t", "lake", "lake/*", "l[a]ke"} {
				expect(t, source, "error: lake/t is "+table+"…")
			}
			for _, source := range []string{"lake/t/data", "lake/t/data/k=1", "lake/t/data/k=*", "links", "short/k=1"} {
				expect(t, source, "error: …/lake/t, which is "+table)
			}
			for _, source := range []string{"lake/**/*.parquet", "lake/t/**", "lake/t/data/*/*"} {
				expect(t, source, file+" warning: …/lake/t is "+table)
			}
			t.Chdir("lake/t/data")
			expect(t, ".", "error: . is inside …"+table)
		})
	}
}

func TestKeyTypes(t *testing.T) {
	for values, want := range map[string]string{
		"-7,0,12":                 "BIGINT",
		"00,02,9,10":              "BIGINT",
		"00501,01234,1234":        "TEXT",
		"001,002":                 "TEXT",
		"+4930,4930":              "TEXT",
		"-0,0":                    "TEXT",
		"1e5,2e3":                 "TEXT",
		"1, 2":                    "TEXT",
		"1,18446744073709551615":  "DECIMAL(20,0)",
		"-0.5,9.5,10.25":          "DECIMAL(4,2)",
		"9.5,10":                  "DECIMAL(11,1)",
		"1.0E-4,2.5,1.0E7":        "DECIMAL(13,5)",
		"1.1,1.10":                "TEXT",
		"01.5,2.5":                "TEXT",
		strings.Repeat("9", 39):   "TEXT",
		"2024-02-29,2024-03-01":   "DATE",
		"2023-02-29":              "TEXT",
		"2024-01-01 09:00:00.500": "TIMESTAMP",

		"0.5," + strings.Repeat("9", 38):             "TEXT",
		"2024-01-01,2024-01-01T09:30":                "TIMESTAMP",
		"2024-01-01 09:00:00.0000001":                "TEXT",
		"2024-01-01T09:00:00Z,2024-01-01 10:00+0530": "TIMESTAMPTZ",
		"2024-01-01T09:00:00Z,2024-01-01T09:00:00":   "TEXT",
	} {
		if got := KeyType(strings.Split(values, ",")).String(); got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

func TestKeysThatAreNotUTF8StayApart(t *testing.T) {
	for name, want := range map[string]string{"k=caf%E9": "caf%E9", "k=caf\xe8": "caf%E8", "k=caf%C3%A9": "café"} {
		if got := withFolder(nil, name)[0].Value; got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
