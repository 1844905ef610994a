package spark

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/stages/record"
)

func sampleEvents(t *testing.T) (events []byte) {
	must(t, withContent(sampleLog, func(content io.Reader) (err error) {
		events, err = io.ReadAll(content)
		return err
	}))
	return events
}

func outlines(t *testing.T, path string) string {
	t.Helper()
	if !IsEventLog(path) {
		t.Fatalf("%s is not taken for an event log", path)
	}
	runs, err := ReadEventLog(path)
	must(t, err)
	var all []string
	for _, run := range runs {
		var saved bytes.Buffer
		must(t, run.Write(&saved))
		reread, err := record.Read(&saved)
		must(t, err)
		all = append(all, outline(reread))
	}
	return strings.Join(all, "\n")
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestSampleLog(t *testing.T) {
	const expected = "testdata/events.txt"
	got := outlines(t, sampleLog)
	if *update {
		must(t, os.WriteFile(expected, []byte(got), 0o644))
	}
	want, err := os.ReadFile(expected)
	if must(t, err); got != string(want) {
		t.Errorf("got\n%s\nwant %s; -update rewrites it", got, expected)
	}
	if leak := regexp.MustCompile(`/tmp|/home|/root|/usr|/data|file:|java\.home|t0ken`).Find(sampleEvents(t)); leak != nil {
		t.Errorf("the sample log holds %q", leak)
	}
}

func TestCredentialsInALogReachNoRecord(t *testing.T) {
	const url = "s3a://KEY:se/cret@lake/nation.parquet?sig=cret"
	events := bytes.ReplaceAll(sampleEvents(t), []byte("nation.parquet"), []byte(url))
	runs, err := ReadEventLog(write(t, filepath.Join(t.TempDir(), "log"), events))
	must(t, err)
	var saved strings.Builder
	for _, run := range runs {
		must(t, run.Write(&saved))
	}
	if leak := regexp.MustCompile(`.*(KEY|cret).*`).FindString(saved.String()); leak != "" {
		t.Errorf("a record holds %s", leak)
	}
	if !strings.Contains(saved.String(), "s3a://***********@lake/nation.parquet") {
		t.Error("no record holds the masked URL")
	}
}

func TestLayoutsOfALog(t *testing.T) {
	events, folder := sampleEvents(t), t.TempDir()
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(events)
	must(t, zipper.Close())

	// Twelve files, so that the order of names is not the order of numbers.
	rolling := filepath.Join(folder, "all", "eventlog_v2_app")
	lines := bytes.SplitAfter(events, []byte("\n"))
	write(t, filepath.Join(rolling, "appstatus_app"), nil)
	write(t, filepath.Join(rolling, "events_1_app.gz"), zipped.Bytes())
	for i := range 12 {
		name := fmt.Sprintf("events_%d_app", i+1)
		write(t, filepath.Join(rolling, name), bytes.Join(lines[i*len(lines)/12:(i+1)*len(lines)/12], nil))
	}

	want := outlines(t, sampleLog)
	for _, path := range []string{
		write(t, filepath.Join(folder, "plain"), events), write(t, filepath.Join(folder, "zipped"), zipped.Bytes()),
		rolling, filepath.Dir(rolling), filepath.Dir(write(t, filepath.Join(folder, "single", "app-1"), events)),
	} {
		if got := outlines(t, path); got != want {
			t.Errorf("%s gives\n%s", path, got)
		}
	}
}

// firstQuery gives the lines of the sample up to the second query, and the places of those about a task's end.
func firstQuery(t *testing.T) (lines [][]byte, tasks []int) {
	events := sampleEvents(t)
	lines = bytes.SplitAfter(events[:bytes.Index(events, []byte("-- query 2"))], []byte("\n"))
	for i, line := range lines {
		if bytes.Contains(line, []byte("SparkListenerTaskEnd")) && bytes.Contains(line, []byte(`"sql"`)) {
			tasks = append(tasks, i)
		}
	}
	return lines[:len(lines)-1], tasks
}

func readFiles(t *testing.T, files map[string][][]byte) *record.Run {
	t.Helper()
	folder := t.TempDir()
	for name, lines := range files {
		write(t, filepath.Join(folder, name), bytes.Join(lines, nil))
	}
	runs, err := ReadEventLog(folder)
	must(t, err)
	return runs[0]
}

func TestMissingEventsGiveNoFigures(t *testing.T) {
	lines, tasks := firstQuery(t)
	last := tasks[len(tasks)-1]
	for warning, files := range map[string]map[string][][]byte{
		"events_2 is missing": {"events_1_a": lines[:tasks[0]], "events_3_a": lines[last+1:]},
		"lacks some":          {"events_1_a": slices.Concat(lines[:last], lines[last+1:])},
	} {
		run := readFiles(t, files)
		if !strings.Contains(strings.Join(run.Warnings, "\n"), warning) || run.Rows != nil || run.SpilledBytes != nil ||
			regexp.MustCompile(`\d rows|\(\d+\)\n`).MatchString(outline(run)) {
			t.Errorf("want no figures and the warning %q, got %q and\n%s", warning, run.Warnings, outline(run))
		}
	}
}

func TestAWholeQueryOfAnIncompleteLogKeepsItsFigures(t *testing.T) {
	lines, _ := firstQuery(t)
	want := outline(readFiles(t, map[string][][]byte{"events_1_a": lines}))
	for warning, files := range map[string]map[string][][]byte{
		"events_1 to events_2 are missing": {"events_3_a": lines},
		"compacted":                        {"events_1_a": lines, "events_2_a": lines, "events_2_a.compact": lines},
	} {
		if run := readFiles(t, files); len(run.Warnings) != 1 || !strings.Contains(run.Warnings[0], warning) || outline(run) != want {
			t.Errorf("want the warning %q, got %q and\n%s", warning, run.Warnings, outline(run))
		}
	}
}

func TestATaskThatSucceedsTwiceCountsOnce(t *testing.T) {
	lines, tasks := firstQuery(t)
	want := readFiles(t, map[string][][]byte{"events_1_a": lines})
	for _, at := range slices.Backward(tasks) {
		lines = slices.Insert(lines, at, lines[at])
	}
	got := readFiles(t, map[string][][]byte{"events_1_a": lines})
	got.Timeline = want.Timeline // Both attempts took time.
	if outline(got) != outline(want) || len(got.Warnings) != 1 {
		t.Errorf("got %q and\n%s\nwant\n%s", got.Warnings, outline(got), outline(want))
	}
}

// The files in testdata/codecs were written by Spark's own codecs, from the text that is made here.
func TestSparksCodecs(t *testing.T) {
	var want bytes.Buffer
	for i := range 3000 {
		fmt.Fprintf(&want, "{\"Event\":\"%s\",\"n\":%d}\n", strings.Repeat("x", i%40), i%50)
	}
	for _, codec := range []string{"lz4", "snappy", "lzf"} {
		stored, err := os.ReadFile("testdata/codecs/" + codec)
		must(t, err)
		path := filepath.Join(t.TempDir(), codec)
		decode := func(stored []byte) (plain []byte, err error) {
			err = withContent(write(t, path, stored), func(content io.Reader) (err error) {
				plain, err = io.ReadAll(content)
				return err
			})
			return plain, err
		}
		if got, err := decode(stored); err != nil || !bytes.Equal(got, want.Bytes()) || !IsEventLog(path) {
			t.Errorf("%s: got %d bytes of %d, and %v", codec, len(got), want.Len(), err)
		}
		if got, err := decode(stored[:len(stored)-30]); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(want.Bytes(), got) {
			t.Errorf("%s, cut short: got %d bytes and %v", codec, len(got), err)
		}
		rapid.Check(t, func(r *rapid.T) {
			damaged := slices.Clone(stored)
			damaged[rapid.IntRange(8, len(stored)-1).Draw(r, "at")] = rapid.Byte().Draw(r, "byte")
			if got, _ := decode(damaged); len(got) > 2*want.Len() {
				r.Fatalf("%s: damage made %d bytes", codec, len(got))
			}
		})
	}
}

func TestLogCutShortAnywhere(t *testing.T) {
	events := sampleEvents(t)
	events = events[:bytes.Index(events, []byte("-- query 3"))]
	path := filepath.Join(t.TempDir(), "app.inprogress")
	rapid.Check(t, func(r *rapid.T) {
		cut := len(events) - rapid.IntRange(0, len(events)).Draw(r, "bytes missing")
		runs, err := ReadEventLog(write(t, path, events[:cut]))
		if err != nil && !strings.Contains(err.Error(), "holds no SQL") {
			r.Fatal(err)
		}
		for i, run := range runs {
			unfinished := run.Status == record.Running && len(run.Warnings) > 0 && run.Seconds == nil && i == len(runs)-1
			if run.Status != record.Done && !unfinished {
				r.Fatalf("query %d of %d:\n%s", i+1, len(runs), outline(run))
			}
		}
	})
}

func TestUnreadableLogs(t *testing.T) {
	folder, events := t.TempDir(), sampleEvents(t)
	write(t, filepath.Join(folder, "two/eventlog_v2_a/events_1_a"), events)
	write(t, filepath.Join(folder, "two/eventlog_v2_b/events_1_b"), events)
	write(t, filepath.Join(folder, "gap/events_1_a"), events[:len(events)/2])
	write(t, filepath.Join(folder, "gap/events_2_a"), events)
	for path, want := range map[string]string{
		write(t, filepath.Join(folder, "idle"), events[:bytes.IndexByte(events, '\n')+1]):                 "holds no SQL",
		write(t, filepath.Join(folder, "damaged"), bytes.Replace(events, []byte("\n"), []byte("\nx"), 1)): "line 2 is damaged",
		filepath.Join(folder, "two"): "logs of 2 applications",
		filepath.Join(folder, "gap"): "events_1_a",
	} {
		if _, err := ReadEventLog(path); !IsEventLog(path) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	for _, path := range []string{write(t, filepath.Join(folder, "run.json"), []byte(`{"format":"daftui.run"}`)), t.TempDir(), filepath.Join(folder, "absent")} {
		if IsEventLog(path) {
			t.Errorf("%s is taken for an event log", path)
		}
	}
}
