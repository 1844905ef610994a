package local

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// helper is a query's catalog, on which the binder can also run a plan: the one that finds a PIVOT's columns.
// That plan sees the same state of the tables as the query, and has ended before the query starts.
type helper struct {
	catalog.Catalog
	query  backend.Query
	tuning Tuning
}

// Close leaves the tables to the query.
func (helper) Close() error { return nil }

// Texts runs a plan of one text column.
func (h helper) Texts(ctx context.Context, plan *logical.Plan) (texts []string, err error) {
	open := func(context.Context, backend.Query) (catalog.Catalog, error) { return h, nil }
	h.query.JoinOrder, h.query.JoinGroups = "", false
	running, err := (&Backend{Tuning: h.tuning, open: open, bound: plan}).Start(ctx, h.query)
	if err != nil {
		return nil, err
	}
	defer running.Close()
	for {
		rows, err := running.Next()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, err
		}
		for column, i := rows.Column(0).(*array.String), 0; i < column.Len(); i++ {
			texts = append(texts, strings.Clone(column.Value(i)))
		}
		rows.Release()
	}
}
