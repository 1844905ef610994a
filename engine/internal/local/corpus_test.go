package local_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/testing/postgrestest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// corpusSetting is one way to run the corpus. None may change an answer.
type corpusSetting struct {
	name   string
	tuning local.Tuning
	change func(*backend.Query)
}

var corpusSettings = []corpusSetting{
	{name: "adaptive"},
	{name: "static", change: func(q *backend.Query) { q.Mode, q.Threads = record.ModeStatic, 1 }},
	{name: "shuffled", change: func(q *backend.Query) { q.Join, q.Partitions = "shuffle", 7 }},
	{name: "spilled", tuning: local.Tuning{ForceSpill: true}},
	{name: "unoptimized", tuning: local.Tuning{MinimalOptimizer: true}},
	{name: "tiny batches", tuning: local.Tuning{BatchRows: 3, EagerRows: 2}},
}

// TestCorpus runs each file of testdata/sql under each setting.
func TestCorpus(t *testing.T) {
	for _, path := range corpusFiles(t) {
		cases := readCorpus(t, path)
		for _, setting := range corpusSettings {
			t.Run(filepath.Base(path)+"/"+setting.name, func(t *testing.T) {
				session := newCorpusSession(t, setting)
				for _, c := range cases {
					c.check(t, session.execute)
				}
			})
		}
	}
}

// TestCorpusAgainstPostgreSQL holds the expected rows themselves to a real server.
func TestCorpusAgainstPostgreSQL(t *testing.T) {
	const recordStart = "-- record --"
	server := postgrestest.Start(t)
	for _, path := range corpusFiles(t) {
		cases := slices.DeleteFunc(readCorpus(t, path), func(c corpusCase) bool { return c.notForPeer })
		script := "SET search_path = pg_temp; SET jit = off;\n\\set ON_ERROR_STOP off\n\\pset null NULL\n\\pset " +
			"fieldsep '\\t'\n"
		for _, c := range cases {
			script += "\\echo '" + recordStart + "'\n" + c.sql + ";\n"
		}
		out, err := server.Run(script)
		outputs := strings.Split(string(out), recordStart+"\n")[1:]
		if err != nil || len(outputs) != len(cases) {
			t.Fatalf("%s: %v\n%s", path, err, out)
		}
		for i, c := range cases {
			if c.expectsError() {
				c.want = nil // PostgreSQL has its own words
			}
			c.check(t, func(string) ([][]string, error) { return psqlRows(outputs[i]) })
		}
	}
}

func psqlRows(output string) (rows [][]string, err error) {
	if strings.Contains(output, "ERROR:  ") {
		return nil, errors.New(output)
	}
	booleans := map[string]string{"t": "true", "f": "false"}
	for line := range strings.Lines(output) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range row {
			row[i] = cmp.Or(booleans[cell], cell)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// corpusSession runs statements on tables in memory. It carries out CREATE and INSERT itself, as the product only
// reads.
type corpusSession struct {
	ctx     context.Context
	tables  corpusTables
	backend *local.Backend
	query   backend.Query
}

// corpusTables lets the first column of a table be its PRIMARY KEY.
type corpusTables struct {
	*catalogtest.Catalog
	keyed map[string]bool
}

func (c corpusTables) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	table, err := c.Catalog.Table(ctx, schema, name)
	if c.keyed[name] {
		table = keyedTable{table}
	}
	return table, err
}

type keyedTable struct{ catalog.Table }

func (keyedTable) KeyFields() []int { return []int{0} }

func newCorpusSession(t *testing.T, setting corpusSetting) *corpusSession {
	s := &corpusSession{ctx: t.Context(), tables: corpusTables{catalogtest.New(), map[string]bool{}},
		query: backend.Query{Settings: backend.Settings{
			Mode: record.ModeAdaptive, Join: "auto", Threads: 3, MemoryLimit: 256 << 20, SpillDir: t.TempDir(),
		}}}
	s.backend = local.New(func(context.Context, backend.Query) (catalog.Catalog, error) { return s.tables, nil })
	s.backend.Tuning = setting.tuning
	s.backend.Tuning.CheckPlans = true
	s.backend.Tuning.Poison = setting.name != "adaptive" // One setting stays as users run it.
	if setting.change != nil {
		setting.change(&s.query)
	}
	return s
}

func (s *corpusSession) execute(sql string) ([][]string, error) {
	if definition, found := strings.CutPrefix(sql, "CREATE TABLE "); found {
		name, columns, _ := strings.Cut(strings.Join(strings.Fields(definition), " "), " (")
		s.tables.keyed[name] = strings.Contains(columns, " PRIMARY KEY")
		table := catalogtest.NewTable(name, strings.TrimSuffix(strings.ReplaceAll(columns, " PRIMARY KEY", ""), ")"))
		table.TaskRows = 5
		s.tables.Add(table)
		return nil, nil
	}
	insertion, found := strings.CutPrefix(sql, "INSERT INTO ")
	if !found {
		return s.rows(sql)
	}
	name, query, _ := strings.Cut(insertion, " ")
	rows, err := s.rows(query)
	for _, row := range rows {
		values := make([]any, len(row))
		for i, cell := range row {
			if cell != "NULL" {
				values[i] = cell
			}
		}
		s.tables.Get(name).Insert(values...)
	}
	return nil, err
}

func (s *corpusSession) rows(sql string) (rows [][]string, err error) {
	query := s.query
	query.SQL = sql
	handle, err := s.backend.Start(s.ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, handle.Close()) }()
	for {
		batch, err := handle.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		for i := range int(batch.NumRows()) {
			var row []string
			for _, column := range batch.Columns() {
				row = append(row, corpusCell(column, i))
			}
			rows = append(rows, row)
		}
		batch.Release()
	}
}

func corpusCell(column arrow.Array, i int) string {
	if column.IsNull(i) {
		return "NULL"
	}
	switch column := column.(type) {
	case array.ListLike, *array.Struct:
		return corpusJSON(column, i)
	case *array.Decimal128:
		value := types.Int128{Lo: column.Value(i).LowBits(), Hi: column.Value(i).HighBits()}
		return string(types.AppendDecimal(nil, value, int(column.DataType().(*arrow.Decimal128Type).Scale)))
	case *array.Time64:
		return string(types.AppendTime(nil, int64(column.Value(i))))
	case *array.Timestamp:
		return string(types.AppendTimestamp(nil, int64(column.Value(i)),
			column.DataType().(*arrow.TimestampType).TimeZone != ""))
	case *array.MonthDayNanoInterval:
		value := column.Value(i)
		return string(types.AppendInterval(nil, types.PackInterval(value.Months, value.Days, value.Nanoseconds/1000)))
	case *array.Binary:
		return fmt.Sprintf(`\x%x`, column.Value(i))
	}
	return strings.Clone(column.ValueStr(i))
}

func corpusJSON(column arrow.Array, i int) string {
	if column.IsNull(i) {
		return "null"
	}
	var parts []string
	quoted := func(text string) string { return string(types.AppendJSONString(nil, text)) }
	switch column := column.(type) {
	case *array.Struct:
		for f, field := range column.DataType().(*arrow.StructType).Fields() {
			parts = append(parts, quoted(field.Name)+":"+corpusJSON(column.Field(f), i))
		}
	case *array.Map:
		for at, end := column.ValueOffsets(i); at < end; at++ {
			parts = append(parts, quoted(corpusCell(column.Keys(), int(at)))+":"+corpusJSON(column.Items(), int(at)))
		}
	case array.ListLike:
		for at, end := column.ValueOffsets(i); at < end; at++ {
			parts = append(parts, corpusJSON(column.ListValues(), int(at)))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case *array.Null:
		return "null"
	case *array.String, *array.Date32:
		return quoted(corpusCell(column, i))
	default:
		return corpusCell(column, i)
	}
	return "{" + strings.Join(parts, ",") + "}"
}
