// Package profile measures what a table holds.
//
// It starts from what metadata says, and reads the rows twice. The first pass has only aggregates without groups. It
// finds the range of each column, which the second needs to cut it into bins. Both are ordinary queries, which spill
// and can be cancelled, and each takes some columns at once.
package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

const (
	// A query takes at most mostColumns. Where columns are stored apart, it takes no more than make valuesPerQuery,
	// so that figures come in steadily.
	mostColumns, valuesPerQuery = 32, 20_000_000
	// Columns with more than manyValues are counted last, because that takes longest.
	manyValues = 1_000_000
)

// Progress is given a copy of the profile so far, and how many steps of how many are done.
type Progress func(profile *record.Profile, done, total int)

type profiler struct {
	*record.Profile
	engine   *engine.Engine
	settings engine.Settings
	// from is the table in SQL.
	from     string
	columns  []*column
	began    time.Time
	steps    int
	progress Progress
}

// Run profiles a table. If it is stopped after the metadata was read, it gives what it has with the error.
// A column that cannot be read gets an Error, and fails no other.
func Run(
	ctx context.Context, e *engine.Engine, table string, given engine.Settings, progress Progress,
) (*record.Profile, error) {
	p := &profiler{engine: cmp.Or(e.On(record.EngineLocal), e), began: time.Now(), progress: progress}
	// The other settings are about the user's query. These plans have no joins, and so nothing to re-plan.
	p.settings = engine.Settings{
		MemoryLimit: given.MemoryLimit, SpillDir: given.SpillDir, Threads: given.Threads,
		Dialect: record.DialectPostgres, Mode: record.ModeStatic,
	}
	var err error
	if p.Profile, p.from, err = p.engine.Outline(ctx, table, p.settings); err != nil {
		return nil, err
	}
	var alias string
	p.columns, alias = columnsOf(p.Profile)
	p.from += " AS " + alias
	p.Status = record.Running
	p.report(0)

	p.pass(ctx, p.columns, p.summarize)
	isLarge := func(c *column) int64 { return min(figure.Value(c.Distinct)/manyValues, 1) }
	counted := slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool { return !c.hasValuesToCount() })
	slices.SortStableFunc(counted, func(a, b *column) int { return cmp.Compare(isLarge(a), isLarge(b)) })
	p.steps += len(p.columns) - len(counted)
	p.pass(ctx, counted, p.countValues)

	if p.Status, p.Seconds = record.Done, time.Since(p.began).Seconds(); ctx.Err() != nil {
		p.Status = record.Cancelled
	}
	return p.Profile, ctx.Err()
}

func (p *profiler) report(steps int) {
	p.steps, p.Seconds = p.steps+steps, time.Since(p.began).Seconds()
	p.progress(p.Clone(), p.steps, 2*len(p.columns))
}

func (p *profiler) isColumnar() bool { return len(p.Columns) > 0 && p.Columns[0].Storage != nil }

// step measures some columns in one query.
type step func(context.Context, []*column) error

func (p *profiler) pass(ctx context.Context, columns []*column, measure step) {
	size := mostColumns
	if rows := figure.Value(p.Rows); p.isColumnar() && rows > 0 {
		size = int(max(min(valuesPerQuery/rows, mostColumns), 1))
	}
	for some := range slices.Chunk(columns, size) {
		p.try(ctx, some, measure)
	}
}

// try halves the columns of a query that fails, until it has those at fault.
func (p *profiler) try(ctx context.Context, columns []*column, measure step) {
	if ctx.Err() != nil {
		return
	}
	switch err, c := measure(ctx, columns), columns[0]; {
	case err == nil:
	case ctx.Err() != nil:
		return
	case len(columns) > 1:
		p.try(ctx, columns[:len(columns)/2], measure)
		p.try(ctx, columns[len(columns)/2:], measure)
		return
	case errors.As(err, new(sources.MisfitError)) && !c.Measured && !c.ReadAsText:
		// A SQLite column may hold values of any type, and then its profile is where one looks for them.
		before := c.kind
		c.ReadAsText, c.kind = true, kindOf("TEXT")
		if measure(ctx, columns) != nil {
			if c.ReadAsText, c.kind = false, before; ctx.Err() != nil {
				return
			}
			c.fail(err)
		}
	default:
		c.fail(err)
	}
	p.report(len(columns))
}

// fail leaves out the error's place, which is in SQL that the user never sees.
func (c *column) fail(err error) {
	c.Error = err.Error()
	if failure, ofQuery := errors.AsType[*engine.Error](err); ofQuery {
		c.Error = failure.Record.Error.Message
	}
}

// query runs SQL over t, which has the value of the first column as v0, and so on. It passes on each row as text.
func (p *profiler) query(
	ctx context.Context, columns []*column, readOnce bool, sql string, visit func([]*string),
) error {
	settings, values, with := p.settings, make([]string, len(columns)), "NOT MATERIALIZED"
	for i, c := range columns {
		if values[i] = fmt.Sprintf("%s AS v%d", c.sql, i); c.ReadAsText {
			settings.TextColumns = append(settings.TextColumns, p.Table+":"+c.Name)
		}
	}
	if readOnce {
		with = "MATERIALIZED"
	}
	// Inside its own definition, the name t still means a table of that name.
	sql = fmt.Sprintf("WITH t AS %s (SELECT %s FROM %s)\n%s", with, strings.Join(values, ", "), p.from, sql)
	result, err := p.engine.Run(ctx, engine.Query{SQL: sql, Settings: settings})
	if err != nil {
		return err
	}
	defer result.Close()
	err = export.Each(result, func(batch arrow.Record) error {
		for i := range int(batch.NumRows()) {
			row := make([]*string, batch.NumCols())
			for c, column := range batch.Columns() {
				if !column.IsNull(i) {
					row[c] = new(figure.Excerpt(string(export.Spell(column)(nil, i))))
				}
			}
			visit(row)
		}
		return nil
	})
	for _, warning := range result.Warnings() {
		if !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
	return err
}
