// Package enginetest runs a query on the local engine over real sources, with
// the tuning that package engine hides. It is not offered to other programs.
package enginetest

import (
	"context"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/local"
	"github.com/daftui/daftui/engine/internal/native"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// Query is SQL and its settings, none of which has a default.
type Query = backend.Query

// Settings are those of a Query.
type Settings = backend.Settings

// Tuning drives the engine down rare paths.
type Tuning = local.Tuning

// Run hands each batch of the result to take, which may not keep it.
// The run record costs more than a small query, so it is made only when asked for.
func Run(
	ctx context.Context, set *sources.Set, query Query, tuning Tuning, take func(arrow.Record),
) (run func() *record.Run, err error) {
	runner := local.New(func(ctx context.Context, query Query) (catalog.Catalog, error) {
		options := sources.Options{Splits: query.Splits, TextColumns: query.TextColumns, Threads: query.Threads}
		return set.Begin(ctx, options)
	})
	runner.Tuning = tuning
	if query.Meaning != nil && query.Meaning.KeepsRowOrder {
		// SQLite has no plan for a query on other sources.
		if reading, err := native.New(set).Examine(ctx, query); err == nil {
			query.Meaning = query.Meaning.Following(reading.Loops)
		}
	}
	handle, err := runner.Start(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, handle.Close()) }()
	for {
		batch, err := handle.Next()
		if errors.Is(err, io.EOF) {
			return handle.Record, nil
		} else if err != nil {
			return nil, err
		}
		take(batch)
		batch.Release()
	}
}
