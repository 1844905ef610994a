package workbench

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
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

// Compare runs a query in both modes, and keeps the middle run of each in the history.
func (w *Workbench) Compare(
	ctx context.Context, query ui.Query, settings ui.Settings, progress func(done, total int),
) (*record.Comparison, error) {
	request, _ := w.request(query, settings)
	baseline, candidate := Modes(w.engine(), request)
	return w.race(ctx, baseline, candidate, settings.Repeat, progress)
}

// CompareVariants runs two variants on the sources by turns, and keeps the middle run of each in the history.
func (w *Workbench) CompareVariants(
	ctx context.Context, baseline, candidate ui.Variant, progress func(done, total int),
) (*record.Comparison, error) {
	variant := func(v ui.Variant) Variant {
		request, _ := w.request(v.Query, v.Settings)
		return Variant{Name: v.Name, Engine: w.engine(), Query: request}
	}
	return w.race(ctx, variant(baseline), variant(candidate), candidate.Settings.Repeat, progress)
}

func (w *Workbench) race(
	ctx context.Context, baseline, candidate Variant, repeat int, progress func(done, total int),
) (*record.Comparison, error) {
	ctx, end := w.begin(ctx)
	defer end()
	race := Race{Repeat: repeat, FindDifference: true, Examples: DefaultExamples, Progress: progress}
	comparison, err := race.Run(ctx, baseline, candidate)
	if err == nil {
		w.remember(comparison.Baseline.Run)
		w.remember(comparison.Candidate.Run)
	}
	return comparison, err
}

// WithOwnParams keeps those values of parameters that a query has a use for. own has their names.
func WithOwnParams(settings engine.Settings, own []string) engine.Settings {
	settings.Params = slices.DeleteFunc(slices.Clone(settings.Params), func(assignment string) bool {
		name, _ := param.Cut(assignment)
		return !slices.Contains(own, name)
	})
	return settings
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
