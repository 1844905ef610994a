package difftest

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// difference is a query on which the engines disagree. Its methods make it smaller.
type difference struct {
	dialect   dialect
	tables    []*table
	statement statement
	settings  settings
	outcome   outcome
}

var particulars = regexp.MustCompile(`\d+|"[^"]*"`)

// symptom keeps shrinking from trading one fault for another, or for an invalid query.
func (o outcome) symptom() string {
	switch {
	case !o.differs():
		return "none"
	case o.err == nil:
		return "wrong rows"
	}
	message := particulars.ReplaceAllString(o.err.Error(), "")
	return message[:min(len(message), 30)]
}

// persists reports whether the fault shows after a change, and if so keeps the new outcome.
func (d *difference) persists(ctx context.Context, b *bench) bool {
	o := b.compare(ctx, d.statement, d.settings)
	if o.symptom() != d.outcome.symptom() {
		return false
	}
	d.outcome = o
	return true
}

func (d *difference) shrink(ctx context.Context, b *bench) error {
	d.dialect = b.dialect
	d.shrinkSettings(ctx, b)
	for d.shrinkQuery(ctx, b, d.statement.sql) {
		d.shrinkSettings(ctx, b)
	}
	d.tables = nil
	for _, t := range b.tables {
		own := *t
		d.tables = append(d.tables, &own)
	}
	for _, t := range d.usedTables() {
		if err := d.shrinkRows(ctx, b.folder, t); err != nil {
			return err
		}
	}
	return nil
}

func (d *difference) shrinkSettings(ctx context.Context, b *bench) {
	plain := plainSettings()
	for _, simplify := range []func(*settings){
		func(s *settings) { *s = plain },
		func(s *settings) { s.source = plain.source },
		func(s *settings) { s.tuning.ForceSpill = false },
		func(s *settings) { s.tuning.MinimalOptimizer = false },
		func(s *settings) { s.tuning.BatchRows = 0 },
		func(s *settings) { s.query.Mode = plain.query.Mode },
		func(s *settings) { s.query.Join, s.query.Partitions = plain.query.Join, 0 },
		func(s *settings) { s.query.Threads = plain.query.Threads },
		func(s *settings) { s.query.MemoryLimit = plain.query.MemoryLimit },
		func(s *settings) { s.query.NoRuntimeFilters = true },
		func(s *settings) { s.query.Splits = nil },
	} {
		before := d.settings
		if simplify(&d.settings); d.settings.String() != before.String() && !d.persists(ctx, b) {
			d.settings = before
		}
	}
}

// shrinkQuery replaces what it can at and below n, and reports whether that was anything.
func (d *difference) shrinkQuery(ctx context.Context, b *bench, n *node) (shrunk bool) {
	before := *n
	for _, simpler := range before.simpler {
		if len(simpler.render(postgres)) >= len(before.render(postgres)) {
			continue
		}
		if *n = *simpler; d.persists(ctx, b) {
			shrunk = true
			break
		}
		*n = before
	}
	for _, part := range n.parts {
		shrunk = d.shrinkQuery(ctx, b, part) || shrunk
	}
	return shrunk
}

// shrinkRows drops ever shorter runs of rows, as long as that is quick.
func (d *difference) shrinkRows(ctx context.Context, folder string, t *table) error {
	const mostRuns = 16
	for length := len(t.rows); length > 0 && len(t.rows) <= length*mostRuns; length /= 2 {
		for start := 0; start < len(t.rows); {
			before := t.rows
			t.rows = slices.Concat(before[:start], before[min(start+length, len(before)):])
			b, err := newBench(ctx, folder, d.dialect, d.tables)
			if err != nil {
				return err
			}
			if !d.persists(ctx, b) {
				t.rows, start = before, start+length
			}
			if err := errors.Join(b.close(), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *difference) usedTables() []*table {
	query := d.statement.sql.render(postgres)
	return slices.DeleteFunc(slices.Clone(d.tables), func(t *table) bool {
		return !strings.Contains(query, t.name+" AS ")
	})
}

// String is all that it takes to see the difference with sqlite3 and daftui.
func (d *difference) String() string {
	var report strings.Builder
	for _, t := range d.usedTables() {
		fmt.Fprintf(&report, "%.2000s", t.script(t.layout))
	}
	query, forSQLite := d.statement.sql.render(d.dialect), d.statement.sql.render(sqlite)
	fmt.Fprintf(&report, "%s;\n", query)
	if forSQLite != query {
		fmt.Fprintf(&report, "-- in SQLite: %s;\n", forSQLite)
	}
	fmt.Fprintf(&report, "-- %s\n-- want %s\n", d.settings, brief(d.outcome.want))
	if d.outcome.err != nil {
		return report.String() + "-- error: " + d.outcome.err.Error()
	}
	return report.String() + "-- got  " + brief(d.outcome.got)
}

func brief(rows []string) string {
	return fmt.Sprintf("%d rows: %.400s", len(rows), strings.Join(rows, " | "))
}
