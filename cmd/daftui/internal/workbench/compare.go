package workbench

import (
	"context"
	"errors"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// Modes gives a query in static and in adaptive mode. SQLite has no modes, so it is set beside the local engine.
func Modes(e *engine.Engine, query engine.Query) (baseline, candidate Variant) {
	baseline, candidate = Variant{Engine: e, Query: query}, Variant{Engine: e, Query: query}
	if e.Name() != record.EngineSQLite {
		baseline.Query.Settings.Mode, candidate.Query.Settings.Mode = record.ModeStatic, record.ModeAdaptive
		return baseline, candidate
	}
	candidate.Engine = e.On(record.EngineLocal)
	candidate.Query.Settings.Dialect = orDialect(query.Settings, record.DialectSQLite)
	return baseline, candidate
}

// orDialect gives the dialect of the settings, unless they leave it open.
func orDialect(settings engine.Settings, dialect string) string {
	if settings.Dialect == "" || settings.Dialect == setting.DialectAuto {
		return dialect
	}
	return settings.Dialect
}

func runToEnd(ctx context.Context, e *engine.Engine, query engine.Query) (*record.Run, error) {
	result, err := drain(ctx, e, query)
	if err != nil {
		return nil, err
	}
	return result.Record(), nil
}

// drain runs a query to its end, and gives the closed result.
func drain(ctx context.Context, e *engine.Engine, query engine.Query) (*engine.Result, error) {
	result, err := e.Run(ctx, query)
	if err != nil {
		return nil, err
	}
	return result, errors.Join(Discard(result), result.Close())
}

// Discard reads rows to their end.
func Discard(rows export.Rows) error {
	return export.Each(rows, func(arrow.Record) error { return nil })
}
