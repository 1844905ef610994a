package workbench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

const timerPrefix = "Run Time (s): real "

// DuckDB is the duckdb program on PATH, as a peer to be timed and checked against.
type DuckDB struct{ path, name string }

// FindDuckDB looks for the program and asks for its version.
func FindDuckDB(ctx context.Context) (*DuckDB, error) {
	path, err := exec.LookPath("duckdb")
	if err != nil {
		return nil, errors.New("there is no duckdb on PATH; install its command-line client, or leave out --peer")
	}
	said, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("%s --version: %w", path, err)
	}
	version, _, _ := strings.Cut(strings.TrimSpace(string(said)), " ")
	return &DuckDB{path: path, name: "DuckDB " + strings.TrimPrefix(version, "v")}, nil
}

// measure treats DuckDB as our own engine is treated: one process, the same
// threads and memory, an untimed first run whose rows are checked, and its own clock.
func (d *DuckDB) measure(
	ctx context.Context, tables []engine.Table, ours *record.Run, repeat int, spillDir string,
) *record.PeerResult {
	result := &record.PeerResult{Timing: record.NewTiming(nil), Rows: record.Unchecked}
	if err := d.fill(ctx, result, tables, ours, repeat, spillDir); err != nil {
		result.Error = err.Error()
	}
	return result
}

func (d *DuckDB) fill(
	ctx context.Context, result *record.PeerResult, tables []engine.Table, ours *record.Run, repeat int,
	spillDir string,
) error {
	if err := os.MkdirAll(spillDir, 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(spillDir, "duckdb-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	answer := filepath.Join(scratch, "answer.parquet")
	setup := duckDBSetup(tables, ours.Settings, scratch)
	timed := ".mode trash\n.timer on\n" + strings.Repeat(ours.SQL+"\n;\n", repeat)
	seconds, err := d.time(ctx, setup+copyAnswer(ours, answer)+timed)
	if err != nil {
		return err
	}
	if len(seconds) != repeat {
		return fmt.Errorf("it reported %d timings for %d runs", len(seconds), repeat)
	}
	result.Timing = record.NewTiming(seconds)

	reader, err := engine.Open(ctx, engine.Options{}, answer)
	if err != nil {
		return err
	}
	defer reader.Close()
	theirs, err := runToEnd(ctx, reader, engine.Query{SQL: "SELECT * FROM answer", Digest: true})
	if err == nil {
		result.Rows = record.SameRows(ours, theirs)
	}
	return err
}

func duckDBSetup(tables []engine.Table, settings record.Settings, scratch string) string {
	var script strings.Builder
	fmt.Fprintf(&script, "SET autoinstall_known_extensions = false;\nSET temp_directory = %s;\n",
		quoted(filepath.Join(scratch, "spill"), "'"))
	if settings.Threads != nil && settings.MemoryLimitBytes != nil {
		fmt.Fprintf(&script, "SET threads = %d;\nSET memory_limit = '%dB';\n", *settings.Threads,
			*settings.MemoryLimitBytes)
	}
	for _, table := range tables {
		var from string
		switch info, err := os.Stat(table.Path); {
		case table.Format == formatSQLite:
			from = fmt.Sprintf("sqlite_scan(%s, %s)", quoted(table.Path, "'"), quoted(table.Name, "'"))
		case err == nil && info.IsDir():
			from = fmt.Sprintf("read_parquet(%s)", quoted(filepath.Join(table.Path, "**", "*.parquet"), "'"))
		default:
			from = fmt.Sprintf("read_parquet(%s)", quoted(table.Path, "'"))
		}
		fmt.Fprintf(&script, "CREATE VIEW %s AS FROM %s;\n", quoted(table.Name, `"`), from)
	}
	return script.String()
}

// copyAnswer casts to our types, because DuckDB writes its widest integers to Parquet as doubles.
func copyAnswer(ours *record.Run, path string) string {
	casts := make([]string, len(ours.Columns))
	for i, column := range ours.Columns {
		casts[i] = fmt.Sprintf("CAST(#%d AS %s) AS c%[1]d", i+1, column.Type)
	}
	return fmt.Sprintf("COPY (SELECT %s FROM (%s\n)) TO %s;\n", strings.Join(casts, ", "), ours.SQL, quoted(path, "'"))
}

func (d *DuckDB) time(ctx context.Context, script string) (seconds []float64, err error) {
	command := exec.CommandContext(ctx, d.path, "-bail", "-batch", "-init", os.DevNull)
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(script), &complaints
	said, err := command.Output()
	if err != nil {
		for line := range strings.Lines(complaints.String()) {
			if strings.Contains(line, "Error") {
				return nil, errors.New(strings.TrimSpace(line))
			}
		}
		return nil, errors.New(cmp.Or(strings.TrimSpace(complaints.String()), err.Error()))
	}
	for line := range strings.Lines(string(said)) {
		if figures, found := strings.CutPrefix(line, timerPrefix); found {
			wall, _, _ := strings.Cut(figures, " ")
			parsed, err := strconv.ParseFloat(wall, 64)
			if err != nil {
				return nil, fmt.Errorf("its timer said %q", line)
			}
			seconds = append(seconds, parsed)
		}
	}
	return seconds, nil
}
