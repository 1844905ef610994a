package record_test

import (
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

func count(n int64) *int64 { return &n }

// healthy is a finished run with nothing to find: stage 1 scans parts, and stage 2 joins sales with them.
type healthy struct {
	*record.Run
	build, result            *record.Stage
	parts, sales, read, join *record.Operator
}

func newHealthy() healthy {
	operator := func(id int, kind string, rows int64, children ...*record.Operator) *record.Operator {
		return &record.Operator{ID: id, Kind: kind, Rows: &rows, EstimatedRows: count(rows),
			Seconds: record.Known(0.01), Children: children}
	}
	h := healthy{
		parts: operator(1, record.OpScan, 40_000), sales: operator(2, record.OpScan, 500_000),
		read: operator(3, record.OpRead, 40_000),
	}
	h.parts.Scan = &record.Scan{Table: "parts", Format: "parquet", RowsRead: count(40_000), Files: count(1),
		FileBytes: count(1000), TaskCount: 4}
	h.sales.Scan = &record.Scan{Table: "sales", Format: "parquet", RowsRead: count(500_000)}
	h.read.Stage = record.Known(1)
	h.join = operator(4, record.OpJoin, 500_000, h.sales, h.read)
	h.Run = &record.Run{Status: record.Done, Mode: record.ModeStatic, SpilledBytes: count(0), Stages: []record.Stage{
		{ID: 1, Status: record.Done, Root: h.parts, Exchange: &record.Exchange{Kind: record.ExchangeHash}},
		{ID: 2, Status: record.Done, Root: operator(5, record.OpProject, 500_000, h.join), Inputs: []int{1}},
	}}
	h.build, h.result = &h.Stages[0], &h.Stages[1]
	h.partition(10_000, 10_000, 10_000, 10_000)
	return h
}

func (h healthy) partition(rows ...int64) {
	h.build.Exchange.Partitions = nil
	for _, n := range rows {
		h.build.Exchange.Partitions = append(h.build.Exchange.Partitions, record.Partition{Rows: &n})
	}
}

// plan has planning take 0.9 s of 1 s.
func (h healthy) plan(planning record.Planning) {
	h.Planning, h.PlanningSeconds, h.Seconds = &planning, record.Known(0.9), record.Known(1.0)
}

func (h healthy) deleteRows(rows int64, seconds float64) {
	h.parts.Scan.Format, h.parts.Scan.RowsRead, h.parts.Scan.RowsDeleted = "iceberg", count(1_000_000), rows
	*h.parts.Seconds = seconds
}

// readLog has parts be a remote table of many files, most of them skipped, whose log takes some requests.
func (h healthy) readLog(format string, requests int64) {
	scan := h.parts.Scan
	scan.Format, scan.Files, scan.FilesSkipped, scan.FilesSkippedByPartition = format, count(500), count(499), count(499)
	remote := &record.Traffic{Requests: requests, Bytes: requests << 10, WaitSeconds: 0.8}
	h.plan(record.Planning{Tables: []record.Opening{{Table: "parts", Seconds: 0.8, Remote: remote}}})
}

// lackIndex has the scan of sales read all rows for want of an index, in a call that takes most of its time.
func (h healthy) lackIndex(seconds float64) {
	call := record.TextSpan{Length: 11}
	h.SQL, *h.sales.Seconds = "lower(name) = 'x'", seconds
	h.sales.Expressions = []record.Expression{{Span: call, Function: "lower", Seconds: 0.9 * seconds}}
	h.WastefulScans = []record.WastefulScan{{
		Scan: 2, Cause: record.WasteUnindexed, Columns: []string{"lower(name)"}, RowsRead: 500_000,
		At: record.TextSpan{Length: len(h.SQL)}, Spans: []record.TextSpan{call},
		Change: record.Change{Table: "sales", Statement: "CREATE INDEX i ON sales (lower(name))"},
	}}
}

func TestFindings(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(healthy)
		// want is each finding as "kind: problem advice", or nothing.
		want string
	}{
		{"a healthy run", func(healthy) {}, ""},

		{"one operator takes the time", func(h healthy) { *h.join.Seconds = 0.06 },
			"slow_operator: Join #4 took 60% of the time."},
		{"planning takes the time", func(h healthy) {
			*h.join.Seconds, h.PlanningSeconds, h.Seconds = 0.06, record.Known(0.9), record.Known(1.0)
		},
			"slow_planning: Planning took 90% of the time."},
		{"one step of planning does", func(h healthy) { h.plan(record.Planning{OptimizeSeconds: 0.8}) },
			"slow_planning: Optimizing a plan of 5 operators, with the statistics for it, took 80% of the time."},
		{"the footers of files that are skipped do", func(h healthy) {
			h.plan(record.Planning{Tables: []record.Opening{{Table: "parts", Seconds: 0.7}}})
			h.parts.Scan.Files, h.parts.Scan.FilesSkipped = count(174), count(173)
		}, "slow_planning: Reading the footers of the 174 files of parts took 70% of the time. The query needs 1 of " +
			"them. Name only their folders, with read_parquet and a glob."},
		{"the footers of tiny files get one finding", func(h healthy) {
			h.plan(record.Planning{Tables: []record.Opening{{Table: "parts", Seconds: 0.76}}})
			h.parts.Scan.Files, h.parts.Scan.FileBytes = count(2000), count(2000*4096)
		}, "tiny_files: Scan parts #1 reads 2,000 files of 4.0 KiB on average. Opening and reading them took 95% of " +
			"the time. Merge them into fewer, larger files."},
		{"planning takes most of very little",
			func(h healthy) { h.PlanningSeconds, h.Seconds = record.Known(0.09), record.Known(0.1) }, ""},
		{"a quick run has no slow operator", func(h healthy) {
			h.result.Root.Walk(func(o *record.Operator) { *o.Seconds = 0 })
			*h.parts.Seconds = 0.001
		}, ""},
		{"nor has one that still runs", func(h healthy) { *h.join.Seconds, h.Status = 1, record.Running }, ""},
		{"few operators were timed",
			func(h healthy) { h.result.Root.Walk(func(o *record.Operator) { o.Seconds = nil }) },
			"slow_operator: Scan parts #1 took 100% of the time that was measured."},

		{"spill, with the limit rounded up", func(h healthy) {
			h.SpilledBytes, h.build.SpilledBytes, h.NoSpillMemoryBytes = count(18<<20), count(18<<20), count(95<<20+1)
		}, "spill: Spilled 18 MiB in stage 1. --memory-limit 96MiB would avoid it."},
		{"spill promises no limit before the end", func(h healthy) {
			h.SpilledBytes = count(3 << 20)
			h.build.SpilledBytes, h.NoSpillMemoryBytes, h.Status = count(2<<20), count(1<<30), record.Cancelled
		}, "spill: Spilled 3.0 MiB, 2.0 MiB of it in stage 1. More memory would lessen it."},
		{"spill that is not known", func(h healthy) { h.SpilledBytes = nil }, ""},

		{"skew with its key", func(h healthy) {
			h.partition(1000, 37_000, 1000, 1000)
			h.build.Exchange.HotKey = &record.HotKey{Value: "-1", Share: 0.9}
		}, "skew: Stage 1 is skewed: one of 4 partitions holds 92% of its rows, most of them with the key -1. If " +
			"that key is a placeholder, leave it out: more partitions cannot split it."},
		{"skew that leaves every worker enough to do", func(h healthy) {
			h.partition(12_000, 3000, 3000, 3000, 3000, 3000)
			h.Settings.Threads = record.Known(2)
		}, ""},
		{"skew that a re-plan has split", func(h healthy) {
			h.partition(1000, 37_000, 1000, 1000)
			h.Replans = []record.Replan{{Kind: record.ReplanSkewSplit, Evidence: &record.Evidence{Stages: []int{1}}}}
		}, ""},
		{"a key of three values is not skew", func(h healthy) { h.partition(0, 30_000, 0, 0, 15_000, 0, 15_000, 0) },
			""},
		{"a key of one value is", func(h healthy) { h.partition(0, 40_000, 0, 0) },
			"skew: Stage 1 is skewed: one of 4 partitions holds 100% of its rows. Look for a very common key, such " +
				"as a placeholder, and filter it out or treat it apart."},
		{"a few groups are not skew", func(h healthy) { h.partition(0, 4, 0, 0) }, ""},
		{"a broadcast has no skew", func(h healthy) {
			h.partition(1000, 37_000, 1000, 1000)
			h.build.Exchange.Kind = record.ExchangeBroadcast
		}, ""},

		{"a join multiplies rows",
			func(h healthy) { h.join.Rows, h.join.EstimatedRows = count(2_000_000), count(2_000_000) },
			"rows_multiplied: Join #4 multiplied rows: 500,000 and 40,000 went in, 2,000,000 came out. Rows match " +
				"many on both sides: look for a missing condition, or aggregate one side first."},
		{"one to many is not multiplying", func(h healthy) { h.read.Rows, h.read.EstimatedRows = count(5), count(5) },
			""},

		{"an estimate is wrong, and only its origin is blamed", func(h healthy) {
			h.sales.EstimatedRows = count(5000)
			h.join.EstimatedRows, h.result.Root.EstimatedRows = count(5000), count(5000)
			h.result.Exchange = &record.Exchange{Kind: record.ExchangeGather}
		}, "misestimate: Scan sales #2 gave 500,000 rows, 100× more than the 5,000 estimated. Try --mode adaptive, " +
			"which plans the rest from the true count."},
		{"an error is not blamed again in the next stage", func(h healthy) {
			h.parts.EstimatedRows, h.read.EstimatedRows, h.join.EstimatedRows = count(400), count(400), count(5000)
		}, "misestimate: Scan parts #1 gave 40,000 rows, 100× more than the 400 estimated. Try --mode adaptive, " +
			"which plans the rest from the true count."},
		{"nine times is near enough", func(h healthy) { h.parts.EstimatedRows = count(360_000) }, ""},
		{"a runtime filter is not a wrong estimate", func(h healthy) {
			h.sales.EstimatedRows = count(50_000_000)
			h.sales.Scan.JoinFilters = []record.JoinFilter{{RowsIn: count(50_000_000), RowsKept: count(500_000)}}
		}, ""},
		{"a runtime filter does not excuse its join", func(h healthy) {
			h.sales.Scan.JoinFilters = []record.JoinFilter{{Stage: 1, RowsIn: count(600_000), RowsKept: count(500_000)}}
			h.join.EstimatedRows = count(50_000_000)
		}, "misestimate: Join #4 gave 500,000 rows, 100× fewer than the 50,000,000 estimated. " +
			"No later stage depended on it."},
		{"nor is a limit", func(h healthy) {
			h.sales.EstimatedRows, h.result.Root.Kind = count(50_000_000),
				record.OpLimit
		}, ""},
		{"nor a stage that was cancelled",
			func(h healthy) { h.sales.EstimatedRows, h.result.Status = count(50_000_000), record.Cancelled }, ""},

		{"a split without an index",
			func(h healthy) { h.parts.Scan.SplitColumn, h.parts.Scan.SplitIndexed = "size", record.Known(false) },
			"unindexed_split: Scan parts #1 is split by size, which has no index, so each of its 4 tasks reads the " +
				"whole table. Create an index on that column, or split by one that has an index."},
		{"a split with one",
			func(h healthy) { h.parts.Scan.SplitColumn, h.parts.Scan.SplitIndexed = "size", record.Known(true) }, ""},

		{"tiny files", func(h healthy) { h.parts.Scan.Files, h.parts.Scan.FileBytes = count(2000), count(2000*4096) },
			"tiny_files: Scan parts #1 reads 2,000 files of 4.0 KiB on average. Merge them into fewer, larger files."},
		{"tiny files that were skipped",
			func(h healthy) { h.parts.Scan.Files, h.parts.Scan.FilesSkipped = count(174), count(173) }, ""},
		{"a short log", func(h healthy) { h.readLog("iceberg", 5) },
			"slow_planning: Reading the log of parts, mostly waiting for 5 requests, took 80% of the time."},
		{"a long log", func(h healthy) { h.readLog("delta", 500) },
			"too_many_requests: Scan parts #1 takes 500 requests of 1.0 KiB on average. Waiting for them took 94% of " +
				"the time. Most of them read the table's log. Have its writer make checkpoints more often."},
		{"deleted rows", func(h healthy) { h.deleteRows(400_000, 1) },
			"deleted_rows: Scan parts #1 read 1,000,000 rows, and 40% of them are deleted but still in their files. " +
				"Have its writer rewrite those files: rewrite_data_files."},
		{"deleted rows that cost little", func(h healthy) { h.deleteRows(400_000, 0.001) }, ""},
		{"few deleted rows", func(h healthy) { h.deleteRows(100_000, 1) },
			"slow_operator: Scan parts #1 took 96% of the time."},
		{"many large files",
			func(h healthy) { h.parts.Scan.Files, h.parts.Scan.FileBytes = count(2000), count(2000<<24) }, ""},

		{"a missing index, and not also the call that it would spare", func(h healthy) { h.lackIndex(1) },
			"missing_index: The scan of sales read 500,000 rows for lower(name) = 'x': it has no index on " +
				"lower(name). CREATE INDEX i ON sales (lower(name));"},
		{"one in a scan that took little of the time", func(h healthy) { h.lackIndex(0.001) }, ""},

		{"a skipped stage", func(h healthy) {
			h.build.Status, h.parts.Scan.SplitIndexed, h.Status = record.Skipped, record.Known(false), record.Running
		}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			run := newHealthy()
			test.change(run)
			var got []string
			for _, finding := range run.Findings() {
				got = append(got, strings.TrimSpace(finding.Kind+": "+finding.Problem+" "+finding.Advice))
			}
			if got := strings.Join(got, "\n"); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}
