package workbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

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

// Name has the version.
func (d *DuckDB) Name() string { return d.name }

// prepare gives DuckDB the same threads and memory, and views of only those tables that the query reads.
func (d *DuckDB) prepare(
	ctx context.Context, t benchCase, ours *record.Run, scratch string,
) (timed process, rows record.Agreement, err error) {
	setup, err := duckDBSetup(t.data.tables, ours, scratch)
	if err != nil {
		return timed, rows, err
	}
	sql, answer := withoutSemicolon(t.query.SQL), filepath.Join(scratch, "answer.parquet")
	timed = process{
		args:  []string{d.path, "-bail", "-batch", "-csv", "-init", os.DevNull},
		input: setup + sql + "\n;\n", limit: t.query.Settings.Timeout,
	}
	checked := timed
	checked.input = setup + copyAnswer(sql, ours.Columns, answer)
	if _, err := checked.time(ctx); err != nil {
		return timed, rows, err
	}
	reader, err := engine.Open(ctx, engine.Options{}, answer)
	if err != nil {
		return timed, rows, err
	}
	defer reader.Close()
	theirs, err := runToEnd(ctx, reader, engine.Query{SQL: "SELECT * FROM answer", Digest: true})
	if err != nil {
		return timed, rows, err
	}
	return timed, record.SameRows(ours, theirs), nil
}

// withoutSemicolon cuts the semicolons and comments off the end of a statement.
func withoutSemicolon(sql string) string {
	end := len(sql)
	for _, token := range slices.Backward(parse.Tokens(sql)) {
		if token.Kind != parse.Comment && sql[token.Start:token.End] != ";" {
			end = token.End
			break
		}
	}
	return sql[:end]
}

func duckDBSetup(tables []engine.Table, ours *record.Run, scratch string) (string, error) {
	var script strings.Builder
	fmt.Fprintf(&script, "SET autoinstall_known_extensions = false;\nSET temp_directory = %s;\n",
		quoted(filepath.Join(scratch, "spill"), "'"))
	// With these two, DuckDB divides integers and sorts NULLs as the query's dialect does.
	nullOrder := "nulls_last_on_asc_first_on_desc"
	if ours.Dialect == record.DialectSQLite {
		nullOrder = "nulls_first_on_asc_last_on_desc"
	}
	fmt.Fprintf(&script, "SET integer_division = true;\nSET default_null_order = '%s';\n", nullOrder)
	if s := ours.Settings; s.Threads != nil && s.MemoryLimitBytes != nil {
		fmt.Fprintf(&script, "SET threads = %d;\nSET memory_limit = '%dB';\n", *s.Threads, *s.MemoryLimitBytes)
	}
	named := map[string]bool{}
	for _, token := range parse.Tokens(ours.SQL) {
		named[strings.ToLower(strings.Trim(ours.SQL[token.Start:token.End], "\"`[]"))] = true
	}
	for _, table := range tables {
		if !named[strings.ToLower(table.Name)] || table.Schema != "" || table.Err != nil {
			continue
		}
		from, err := duckDBReader(table)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&script, "CREATE VIEW %s AS FROM %s;\n", quoted(table.Name, `"`), from)
	}
	return script.String(), nil
}

func duckDBReader(table engine.Table) (string, error) {
	path := table.Path
	switch table.Format {
	case formatSQLite:
		return fmt.Sprintf("sqlite_scan(%s, %s)", quoted(path, "'"), quoted(table.Name, "'")), nil
	case "delta", "iceberg":
		return fmt.Sprintf("%s_scan(%s)", table.Format, quoted(path, "'")), nil
	case "parquet", "csv", "json":
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, "**", "*."+table.Format)
		}
		return fmt.Sprintf("read_%s(%s)", table.Format, quoted(path, "'")), nil
	}
	return "", fmt.Errorf("it is given no %s table, such as %s", table.Format, table.Name)
}

// copyAnswer casts to our types, because DuckDB writes its widest integers to Parquet as doubles.
func copyAnswer(sql string, columns []record.Column, path string) string {
	casts := make([]string, len(columns))
	for i, column := range columns {
		casts[i] = fmt.Sprintf("CAST(#%d AS %s) AS c%[1]d", i+1, column.Type)
	}
	return fmt.Sprintf("COPY (SELECT %s FROM (%s\n)) TO %s;\n", strings.Join(casts, ", "), sql, quoted(path, "'"))
}
