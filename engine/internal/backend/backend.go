// Package backend is the interface between package engine and the engines that run queries.
package backend

import (
	"context"
	"errors"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/stages/record"
)

// Backend plans and runs whole queries. It is safe for concurrent use.
type Backend interface {
	// Explain plans a query. A fault in the SQL is a *sqlerr.Error.
	Explain(ctx context.Context, query Query) (*record.Run, error)
	// Start plans a query and sets it running, until it ends or ctx does.
	Start(ctx context.Context, query Query) (Handle, error)
	Close() error
}

// Query is SQL and its settings, validated and with defaults resolved.
type Query struct {
	SQL string
	Settings
	// AllScanTasks asks for a record whose lists of scan tasks are not cut.
	AllScanTasks bool
	// JoinGroups asks for a record that has them.
	JoinGroups bool
	Parameters param.Values
	// Meaning is the dialect that was chosen for the local engine. It is nil for PostgreSQL's.
	Meaning *dialect.Dialect
	// OnRowsRead, if set, is told of each batch that the local engine reads from a SQLite file. It may fail the query.
	OnRowsRead func(rows int) error
	// Began is zero, unless time was spent on the query before the engine was given it.
	Began time.Time
}

// StartTime is the moment from which the query's times count.
func (q Query) StartTime() time.Time {
	if q.Began.IsZero() {
		return time.Now()
	}
	return q.Began
}

// Settings are engine.Settings.
type Settings = setting.Engine

// Handle is a running query.
type Handle interface {
	// Schema may wait until the query has ended.
	Schema() *arrow.Schema
	// Next gives the next rows, which the caller releases, or io.EOF after the last.
	Next() (arrow.Record, error)
	// Record gives a copy of the record as it stands, from any goroutine. It is
	// final once Next has given an error or Close has returned. Package engine
	// adds the label, the sources and the digest.
	Record() *record.Run
	// Warnings gives those of Record.
	Warnings() []string
	// Close cancels the query if it still runs, and waits until it has freed everything.
	Close() error
}

// DescribeError gives an error as a record holds it, with its hint and its place in the SQL if it has them.
func DescribeError(err error) *record.Error {
	fault, inSQL := errors.AsType[*sqlerr.Error](err)
	if !inSQL {
		return &record.Error{Message: err.Error()}
	}
	described := &record.Error{Message: fault.Message, Hint: fault.Hint}
	if fault.Offset != sqlerr.NoPlace {
		described.Offset, described.Length = new(fault.Offset), fault.Length
	}
	return described
}
