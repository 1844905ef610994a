package text_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/stages/record"
)

// With memory to spare a file is fetched once. Without, it is fetched again for the scan.
func TestS3GivesTheLocalRows(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	note := strings.Repeat("word ", 20)
	write(t, "csv/day=1/a.csv", "id,note\n1,\"two\nlines\"\n2,"+note+"<15000 times>", false)
	write(t, "csv/day=2/b.csv.gz", "note;id\n"+note+";3<15000 times>\nlast;4", false)
	write(t, "events.jsonl", `{"id": 1, "tags": ["`+note+`"]}<15000 times>`, false)
	server := s3test.StartFake(t, folder)
	run := func(sql string, memoryLimit int64) *record.Run {
		e, err := engine.Open(t.Context(), engine.Options{})
		check(t, err)
		defer e.Close()
		settings := engine.Settings{MemoryLimit: memoryLimit, Threads: 2}
		rows, err := e.Run(t.Context(), engine.Query{SQL: sql, Digest: true, Settings: settings})
		check(t, err)
		for {
			batch, err := rows.Next()
			if errors.Is(err, io.EOF) {
				check(t, rows.Close())
				return rows.Record()
			}
			check(t, err)
			batch.Release()
		}
	}
	for _, sql := range []string{
		"SELECT day, sum(id), max(note), count(*) FROM '$csv/*/*.csv*' GROUP BY day",
		"SELECT day, count(*) FROM '$csv' WHERE note <> 'last' GROUP BY day",
		"SELECT DISTINCT * FROM read_json('$events.jsonl')",
	} {
		want := run(strings.ReplaceAll(sql, "$", ""), 0)
		var requests []int
		for _, limit := range []int64{1 << 30, 8 << 20} {
			server.Reset(nil)
			if record.SameRows(want, run(strings.ReplaceAll(sql, "$", "s3://lake/"), limit)) != record.Agree {
				t.Errorf("%s gives other rows from S3, with a limit of %d", sql, limit)
			}
			requests = append(requests, len(server.Requests()))
		}
		if requests[0] >= requests[1] {
			t.Errorf("%s takes %d requests with memory, and %d without", sql, requests[0], requests[1])
		}
	}
}
