package workbench

import (
	"context"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/ui"
)

// Tables lists an engine's tables. It spends at most countTime on counting
// rows that no metadata gives, and leaves the counts that take longer unknown.
func Tables(
	ctx context.Context, e *engine.Engine, settings engine.Settings, countTime time.Duration,
) ([]ui.Table, error) {
	// The other settings are about the user's query.
	settings = engine.Settings{MemoryLimit: settings.MemoryLimit, SpillDir: settings.SpillDir}
	found, err := e.TablesWithin(ctx, settings)
	if err != nil {
		return nil, err
	}
	tables := make([]ui.Table, len(found))
	var uncounted []int
	for i, table := range found {
		tables[i] = ui.Table{
			Name: table.Name, Format: table.Format, Rows: table.Rows, Columns: table.Columns, Indexes: table.Indexes,
		}
		if table.Schema != "" {
			tables[i].Name = table.Schema + "." + table.Name
		}
		if table.Err != nil {
			tables[i].Problem = table.Err.Error()
		} else if table.Rows == nil && table.Format == formatSQLite {
			uncounted = append(uncounted, i)
		}
	}
	deadline := time.Now().Add(countTime)
	for n, i := range uncounted {
		// While others wait, a table gets half of what is left, so that one slow view does not starve them.
		share, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(min(len(uncounted)-n, 2)))
		tables[i].Rows = countRows(share, e, settings, qualifiedName(found[i]))
		cancel()
	}
	return tables, ctx.Err()
}

func qualifiedName(table engine.Table) string {
	if table.Schema != "" {
		return quoted(table.Schema, `"`) + "." + quoted(table.Name, `"`)
	}
	return quoted(table.Name, `"`)
}

func quoted(text, quote string) string {
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

// countRows gives nil if the table cannot be counted.
func countRows(ctx context.Context, e *engine.Engine, settings engine.Settings, table string) (rows *int64) {
	result, err := e.Run(ctx, engine.Query{SQL: "SELECT count(*) FROM " + table, Settings: settings})
	if err != nil {
		return nil
	}
	defer result.Close()
	err = export.Each(result, func(batch arrow.Record) error {
		if counts, ok := batch.Column(0).(*array.Int64); ok && counts.Len() == 1 {
			rows = new(counts.Value(0))
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return rows
}
