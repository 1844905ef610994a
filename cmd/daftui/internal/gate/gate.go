package gate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

// DefaultMemoryLimit is the same on every machine, so that a query spills in CI as it did for the baseline.
const DefaultMemoryLimit = 1 << 30

// Query is a file of SQL. Err says why it could not be read.
type Query struct {
	Name, File, SQL string
	Err             error
}

// Measurement is what each query of a folder did.
type Measurement struct {
	queries    []Query
	settings   map[string]string
	footprints []*Footprint
	failures   []*record.Problem
}

// Measure runs each query on one worker. Settings.Threads says how many may run at once.
func Measure(
	ctx context.Context, e *engine.Engine, queries []Query, settings engine.Settings, progress func(done, total int64),
) (*Measurement, error) {
	machine := setting.Resolve(engine.Settings{Threads: settings.Threads})
	settings.Threads, settings.MemoryLimit = 1, cmp.Or(settings.MemoryLimit, DefaultMemoryLimit)
	m := &Measurement{
		queries: queries, settings: spell(settings),
		footprints: make([]*Footprint, len(queries)), failures: make([]*record.Problem, len(queries)),
	}
	var running errgroup.Group
	running.SetLimit(min(machine.Threads, int(max(machine.MemoryLimit/settings.MemoryLimit, 1))))
	var done atomic.Int64
	for i, query := range queries {
		running.Go(func() error {
			if run, err := query.run(ctx, e, settings); err != nil {
				m.failures[i] = problemOf(err)
			} else {
				m.footprints[i] = footprintOf(run)
			}
			progress(done.Add(1), int64(len(queries)))
			return ctx.Err()
		})
	}
	return m, running.Wait()
}

func (q Query) run(ctx context.Context, e *engine.Engine, settings engine.Settings) (*record.Run, error) {
	if q.Err != nil {
		return nil, q.Err
	}
	sql, _, _ := workbench.StripExplain(q.SQL)
	settings = workbench.WithOwnParams(settings, parse.Parameters(sql))
	result, err := e.Run(ctx, engine.Query{SQL: sql, Label: q.Name, Settings: settings})
	if err != nil {
		return nil, err
	}
	err = errors.Join(workbench.Discard(result), result.Close())
	return result.Record(), err
}

func problemOf(err error) *record.Problem {
	failure, isQuery := errors.AsType[*engine.Error](err)
	if !isQuery || failure.Record.Error == nil {
		return &record.Problem{Kind: record.ProblemError, Message: err.Error()}
	}
	fault := failure.Record.Error
	problem := &record.Problem{Kind: record.ProblemError, Message: fault.Message, Advice: fault.Hint}
	if fault.Offset != nil {
		problem.Line = new(record.IndexLines(failure.Record.SQL).Line(*fault.Offset))
	}
	return problem
}

// spell gives the settings that are not at their defaults, but for those that are of one machine or may be secret.
func spell(settings engine.Settings) map[string]string {
	given, defaults, spelt := setting.All{Engine: settings}, setting.Defaults(), map[string]string{}
	for _, entry := range setting.Table {
		value := entry.Of(&given).String()
		isKept := !slices.Contains([]string{"threads", "spill-dir", "timeout", "param"}, entry.Name)
		if isKept && entry.Usage != "" && value != entry.Of(&defaults).String() {
			spelt[entry.Name] = value
		}
	}
	return spelt
}

// Baseline is the measurement as it is stored. It is whole only if no query failed.
func (m *Measurement) Baseline() *Baseline {
	baseline := &Baseline{
		Format: baselineFormat, Version: baselineVersion, Settings: m.settings, Queries: map[string]*Footprint{},
	}
	for i, footprint := range m.footprints {
		if footprint != nil {
			baseline.Queries[m.queries[i].Name] = footprint
		}
	}
	return baseline
}

// Against judges each query. Tolerance is the share by which a figure may grow.
func (m *Measurement) Against(baseline *Baseline, tolerance float64) *record.Check {
	check, gone := &record.Check{Tolerance: tolerance}, maps.Clone(baseline.Queries)
	for i, query := range m.queries {
		checked := record.CheckedQuery{Name: query.Name, File: query.File, Outcome: record.OutcomeNew}
		before, after := baseline.Queries[query.Name], m.footprints[i]
		delete(gone, query.Name)
		if before != nil {
			checked.Before = &before.Work
		}
		if after == nil {
			checked.Outcome, checked.Problems = record.OutcomeFailed, []record.Problem{*m.failures[i]}
		} else if checked.After = &after.Work; before != nil {
			checked.Outcome, checked.Problems = judge(before, after, tolerance)
		}
		check.Queries = append(check.Queries, checked)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		check.Queries = append(check.Queries,
			record.CheckedQuery{Name: name, Outcome: record.OutcomeGone, Before: &gone[name].Work})
	}
	for _, entry := range setting.Table {
		if was, now := baseline.Settings[entry.Name], m.settings[entry.Name]; was != now && len(baseline.Queries) > 0 {
			check.Settings = append(check.Settings, record.SettingChange{
				Name: "--" + entry.Name, Baseline: cmp.Or(was, "the default"), Candidate: cmp.Or(now, "the default"),
			})
		}
	}
	return check
}
