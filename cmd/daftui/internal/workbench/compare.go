package workbench

import (
	"cmp"
	"context"
	"errors"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// DefaultRepeat is how often a comparison times each mode.
const DefaultRepeat = 5

// CompareModes runs a query once in each mode to warm up and to digest its
// rows, and then repeat times in each, taking turns at going first. The timed
// runs hash nothing, and only their row counts are checked.
// SQLite has no modes, so it is set beside the local engine instead.
func CompareModes(
	ctx context.Context, e *engine.Engine, query engine.Query, repeat int, progress func(done, total int),
) (*record.Comparison, error) {
	engines, modes := [2]*engine.Engine{e, e}, [2]string{record.ModeStatic, record.ModeAdaptive}
	if e.Name() == record.EngineSQLite {
		engines[1], modes[1] = e.On(record.EngineLocal), query.Settings.Mode
		query.Settings.Dialect = orDialect(query.Settings, record.DialectSQLite)
	}
	rounds := 1 + cmp.Or(repeat, DefaultRepeat)
	var digests [2]*record.Digest
	var timed [2][]*record.Run
	for done := range 2 * rounds {
		if progress != nil {
			progress(done, 2*rounds)
		}
		round := done / 2
		side := (done + round) % 2
		query.Settings.Mode, query.Digest = modes[side], round == 0
		run, err := runToEnd(ctx, engines[side], query)
		if err != nil {
			return nil, err
		}
		if round == 0 {
			digests[side] = run.Digest
			continue
		}
		run.Digest = digests[side]
		timed[side] = append(timed[side], run)
	}
	if progress != nil {
		progress(2*rounds, 2*rounds)
	}
	return record.Compare(timed[0], timed[1]), nil
}

// orDialect gives the dialect of the settings, unless they leave it open.
func orDialect(settings engine.Settings, dialect string) string {
	if settings.Dialect == "" || settings.Dialect == setting.DialectAuto {
		return dialect
	}
	return settings.Dialect
}

func runToEnd(ctx context.Context, e *engine.Engine, query engine.Query) (*record.Run, error) {
	result, err := e.Run(ctx, query)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(Discard(result), result.Close()); err != nil {
		return nil, err
	}
	return result.Record(), nil
}

// Discard reads rows to their end.
func Discard(rows export.Rows) error {
	return export.Each(rows, func(arrow.Record) error { return nil })
}
