package difftest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine/enginetest"
	"github.com/daftui/daftui/internal/sqlerr"
	meaning "github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// settings are how the engine runs a query, which may not change its answer.
type settings struct {
	source string
	query  enginetest.Query
	tuning enginetest.Tuning
}

func plainSettings() settings {
	return settings{
		source: fromSQLite, tuning: enginetest.Tuning{CheckPlans: true},
		query: enginetest.Query{Settings: enginetest.Settings{
			Mode: record.ModeStatic, Join: "auto", Threads: 1, MemoryLimit: 1 << 30, NoRuntimeFilters: true,
		}},
	}
}

func newSettings(seed uint64) settings {
	d, s := newDice(seed, streamSettings), plainSettings()
	s.source = pick(d, fromSQLite, fromSQLite, fromParquet, fromParquet, fromBoth)
	s.query.Mode, s.query.Join = pick(d, record.ModeAdaptive, record.ModeStatic),
		pick(d, "auto", "auto", "shuffle", "broadcast")
	s.query.Threads, s.query.Partitions = pick(d, 1, 2, 3), pick(d, 0, 0, 0, 1, 5)
	s.query.MemoryLimit, s.query.NoRuntimeFilters = pick[int64](d, 16<<20, 64<<20, 1<<30), d.oneIn(5)
	if s.source != fromParquet && d.oneIn(6) {
		s.query.Splits = []string{pick(d, "t0", "t2") + pick(d, ":id:3", ":i:2", ":i:4")}
	}
	s.tuning.BatchRows, s.tuning.ForceSpill, s.tuning.MinimalOptimizer = pick(d, 0, 0, 0, 3, 64), d.oneIn(10),
		d.oneIn(20)
	return s
}

func (s settings) String() string {
	q := s.query
	return fmt.Sprintf("from %s, --mode %s --join %s --threads %d --partitions %d --memory-limit %dMiB "+
		"--runtime-filters=%t, splits %v, tuning %+v",
		s.source, q.Mode, q.Join, q.Threads, q.Partitions, q.MemoryLimit>>20, !q.NoRuntimeFilters, q.Splits, s.tuning)
}

// bench is one set of tables, ready for both engines.
type bench struct {
	dialect   dialect
	tables    []*table
	folder    string
	reference *sql.DB
	sets      map[string]*sources.Set
}

func newBench(ctx context.Context, parent string, d dialect, tables []*table) (b *bench, err error) {
	b = &bench{dialect: d, tables: tables, sets: map[string]*sources.Set{}}
	if b.folder, err = os.MkdirTemp(parent, ""); err != nil {
		return nil, err
	}
	arguments, err := writeFiles(b.folder, tables)
	if err != nil {
		return nil, err
	}
	for way, paths := range arguments {
		if b.sets[way], err = sources.Open(ctx, paths); err != nil {
			return nil, err
		}
	}
	// The reference has no index or view, and so takes the best trodden of SQLite's paths.
	if b.reference, err = sql.Open("sqlite3", fmt.Sprint(":memory:?_cslike=", d == postgres)); err != nil {
		return nil, err
	}
	b.reference.SetMaxOpenConns(1)
	for _, t := range tables {
		plain := layout{key: " PRIMARY KEY"}
		if t.isMotley {
			plain = t.layout
		}
		if _, err := b.reference.ExecContext(ctx, t.script(plain)); err != nil {
			return nil, errors.Join(err, b.close())
		}
	}
	return b, nil
}

func (b *bench) close() error { return errors.Join(b.reference.Close(), os.RemoveAll(b.folder)) }

// outcome is what came of one comparison.
type outcome struct {
	// skipped is why there is no answer to compare with.
	skipped error
	// err is the engine's.
	err error
	// handedOver says why the engine left the query to SQLite.
	handedOver *sqlerr.NeedsSQLite
	got, want  []string
	run        func() *record.Run
}

func (o outcome) differs() bool {
	return o.skipped == nil && o.handedOver == nil && (o.err != nil || !slices.Equal(o.got, o.want))
}

// These end a query that hangs, or whose cost was misjudged by far.
const (
	referencePatience = 10 * time.Second
	enginePatience    = 2 * time.Minute
)

func (b *bench) compare(ctx context.Context, st statement, s settings) outcome {
	want, err := b.askSQLite(ctx, st)
	if err != nil {
		return outcome{skipped: err}
	}
	return b.askEngine(ctx, st, s, want)
}

func (b *bench) askEngine(ctx context.Context, st statement, s settings, want []string) outcome {
	o := outcome{want: want}
	ctx, cancel := context.WithTimeout(ctx, enginePatience)
	defer cancel()
	s.query.SQL, s.query.SpillDir = st.sql.render(b.dialect), b.folder
	if b.dialect == sqlite {
		s.query.Meaning = meaning.SQLite
	}
	o.run, o.err = enginetest.Run(ctx, b.sets[s.source], s.query, s.tuning, func(batch arrow.Record) {
		values := make([]any, batch.NumCols())
		for row := range int(batch.NumRows()) {
			for i, column := range batch.Columns() {
				values[i] = valueAt(column, row)
			}
			o.got = append(o.got, spellRow(values))
		}
	})
	o.handedOver, _ = errors.AsType[*sqlerr.NeedsSQLite](o.err)
	if !st.isSorted {
		slices.Sort(o.got)
		slices.Sort(o.want)
	}
	return o
}

func (b *bench) askSQLite(ctx context.Context, st statement) (answer []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, referencePatience)
	defer cancel()
	result, err := b.reference.QueryContext(ctx, st.sql.render(sqlite))
	if err != nil {
		return nil, err
	}
	defer result.Close()
	names, err := result.Columns()
	values, places := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		places[i] = &values[i]
	}
	for err == nil && result.Next() {
		err = result.Scan(places...)
		answer = append(answer, spellRow(values))
	}
	return answer, errors.Join(err, result.Err())
}

func valueAt(column arrow.Array, row int) any {
	if column.IsNull(row) {
		return nil
	}
	switch column := column.(type) {
	case *array.Decimal128:
		scale := column.DataType().(*arrow.Decimal128Type).Scale
		number, _ := strconv.ParseFloat(fmt.Sprintf("%de-%d", column.Value(row).BigInt(), scale), 64) // It is a number.
		return number
	case *array.Date32:
		return column.Value(row).ToTime()
	}
	return column.GetOneForMarshal(row)
}

// spellRow hides the differences of type: SQLite has no booleans, decimals or dates.
func spellRow(values []any) string {
	cells := make([]string, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case bool:
			cells[i] = map[bool]string{false: "0", true: "1"}[value]
		case float64:
			// The last digits of a sum depend on the order of its terms.
			cells[i] = strconv.FormatFloat(value, 'g', 13, 64)
			if value == math.Trunc(value) && math.Abs(value) < 1<<63 {
				cells[i] = strconv.FormatInt(int64(value), 10)
			}
		default:
			cells[i] = literal(value)
		}
	}
	return strings.Join(cells, ", ")
}
