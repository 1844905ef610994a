package workbench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
	"github.com/daftui/daftui/ui"
)

// DemoScale is the size of the data for a user who has named none.
const DemoScale = 0.1

const (
	formatSQLite      = "sqlite"
	suppliersPerScale = 10_000
)

// GeneratedSource spells the source that generates TPC-H data in a format.
func GeneratedSource(format string, scale float64) string {
	scheme := "tpch:"
	if format == formatSQLite {
		scheme = "tpch-sqlite:"
	}
	return scheme + strconv.FormatFloat(scale, 'f', -1, 64)
}

// TPCHScale tells the scale factor of an engine's TPC-H tables, if it has them.
func TPCHScale(ctx context.Context, e *engine.Engine) (scale float64, found bool) {
	suppliers := countRows(ctx, e, engine.Settings{}, "supplier")
	if suppliers == nil {
		return 0, false
	}
	scale = float64(*suppliers) / suppliersPerScale
	return scale, tpch.CheckScale(scale) == nil
}

// TPCHQuery gives query n. It asks for the scale factor only if the text depends on it.
func TPCHQuery(n int, scale func() float64) (ui.Query, error) {
	sql, err := tpch.Query(n, 1)
	if other, _ := tpch.Query(n, 2); err == nil && other != sql {
		sql, err = tpch.Query(n, scale())
	}
	if err != nil {
		return ui.Query{}, err
	}
	return ui.Query{SQL: sql, Label: fmt.Sprint("Q", n), Title: tpch.Title(n)}, nil
}

// SettingsFor gives a TPC-H query the dialect that it is written in, also on a SQLite file.
func SettingsFor(query ui.Query, e *engine.Engine, settings engine.Settings) engine.Settings {
	if query.Title != "" && e.Name() == record.EngineLocal {
		settings.Dialect = orDialect(settings, record.DialectPostgres)
	}
	return settings
}

// AllTPCHQueries gives the numbers from 1 to 22.
func AllTPCHQueries() []int {
	numbers := make([]int, tpch.QueryCount)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

// TPCHQueries gives the 22 queries at the scale of the sources.
func (w *Workbench) TPCHQueries() []ui.Query {
	var queries []ui.Query
	for _, n := range AllTPCHQueries() {
		if query, err := TPCHQuery(n, w.currentScale); err == nil {
			queries = append(queries, query)
		}
	}
	return queries
}

func (w *Workbench) currentScale() float64 {
	if scale := w.scale.Load(); scale != nil {
		return *scale
	}
	return DemoScale
}

// ErrSuiteOnSQLite refuses to run the suite on the sqlite engine.
var ErrSuiteOnSQLite = errors.New("a suite compares two modes, and SQLite has none; leave out --engine sqlite")

// Suite compares the modes on the sources' TPC-H tables if they are in format, else on generated ones.
func (w *Workbench) Suite(
	ctx context.Context, format string, settings ui.Settings, progress func(*record.Suite),
) (*record.Suite, error) {
	ctx, end := w.begin(ctx)
	defer end()
	if w.engine().Name() == record.EngineSQLite {
		return nil, ErrSuiteOnSQLite
	}
	merged := w.engineSettings(settings)
	merged.Params = nil
	data, err := FindDataSet(ctx, w.engine())
	if err != nil || data.format != format {
		generated, err := engine.Open(ctx, w.config.Engine, GeneratedSource(format, w.currentScale()))
		if err != nil {
			return nil, err
		}
		defer generated.Close()
		if data, err = FindDataSet(ctx, generated); err != nil {
			return nil, err
		}
		merged.Splits, merged.TextColumns = nil, nil // They name tables of the user's sources.
	}
	bench := Bench{
		Numbers: AllTPCHQueries(), Repeat: settings.Repeat, Settings: merged, Cores: w.config.Cores,
		Version: w.config.Version, Progress: progress,
	}
	return bench.Run(ctx, []DataSet{data})
}

// DataSet is an engine with the tables that a suite reads.
type DataSet struct {
	engine       *engine.Engine
	name, format string
	tables       []engine.Table
	// sources are the arguments with which another process opens it.
	sources []string
}

// NewDataSet takes all tables of an engine, which was opened with sources.
func NewDataSet(ctx context.Context, e *engine.Engine, sources ...string) (data DataSet, err error) {
	var paths, formats []string
	for _, source := range e.Sources() {
		paths, formats = append(paths, source.Path), append(formats, source.Format)
	}
	data = DataSet{engine: e, name: strings.Join(paths, ", "), sources: sources}
	data.format = strings.Join(slices.Compact(slices.Sorted(slices.Values(formats))), "+")
	data.tables, err = e.Tables(ctx)
	return data, err
}

// FindDataSet is NewDataSet for an engine that must have the TPC-H tables.
func FindDataSet(ctx context.Context, e *engine.Engine, sources ...string) (DataSet, error) {
	data, err := NewDataSet(ctx, e, sources...)
	for _, name := range tpch.Tables() {
		if err == nil {
			err = data.lacks(ctx, name)
		}
	}
	return data, err
}

// lacks says why a table cannot be read. If it is not listed, a query is tried: the children of a folder that only a
// cluster sees cannot be listed.
func (d DataSet) lacks(ctx context.Context, name string) error {
	hasName := func(table engine.Table) bool { return strings.EqualFold(table.Name, name) }
	if at := slices.IndexFunc(d.tables, hasName); at >= 0 {
		return d.tables[at].Err
	}
	_, err := d.engine.Explain(ctx, engine.Query{SQL: "SELECT * FROM " + name})
	if failure, ok := errors.AsType[*engine.Error](err); ok && failure.Record.Engine == record.EngineLocal {
		err = fmt.Errorf("there is no TPC-H table %s in %s; `daftui tpch gen` writes all eight", name, d.name)
	}
	return err
}
