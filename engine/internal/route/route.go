// Package route chooses the dialect of a query for the local engine, and hands the query over to SQLite where the local
// engine cannot give it SQLite's meaning.
package route

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/native"
	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

// Backend stands before the local engine and SQLite.
type Backend struct {
	Local  backend.Backend
	SQLite *native.Backend
	// HasDatabase reports whether any source is a SQLite file.
	HasDatabase func() bool
}

// Close closes both engines.
func (b *Backend) Close() error { return errors.Join(b.Local.Close(), b.SQLite.Close()) }

// Explain plans a query on the engine that would start it.
func (b *Backend) Explain(ctx context.Context, q backend.Query) (*record.Run, error) {
	var run *record.Run
	_, handover, err := b.submit(ctx, q, func(to backend.Backend, q backend.Query) (err error) {
		run, err = to.Explain(ctx, q)
		return err
	})
	if err != nil {
		return nil, err
	}
	if handover != nil {
		handover.Seconds = nil
		noteHandover(run, handover, q)
	}
	return run, nil
}

// Start plans a query and sets it running.
func (b *Backend) Start(ctx context.Context, q backend.Query) (backend.Handle, error) {
	ctx, cancel := context.WithCancel(ctx)
	var handle backend.Handle
	q, handover, err := b.submit(ctx, q, func(to backend.Backend, q backend.Query) (err error) {
		handle, err = to.Start(ctx, q)
		return err
	})
	if err != nil {
		cancel()
		return nil, err
	}
	return b.watch(ctx, cancel, q, handle, handover), nil
}

// submit chooses the dialect, and has the local engine plan the query, or else SQLite. It gives the query as the
// engine took it.
func (b *Backend) submit(
	ctx context.Context, q backend.Query, plan func(backend.Backend, backend.Query) error,
) (_ backend.Query, _ *record.Handover, err error) {
	q.Began = q.StartTime()
	postgres, sqlite, auto := q, q, q.Dialect == setting.DialectAuto
	postgres.Meaning, sqlite.Meaning, sqlite.SQL = dialect.Postgres, dialect.SQLite, native.PlainSpaces(q.SQL)
	if q.Dialect == record.DialectPostgres || auto && (!b.HasDatabase() || native.RefuseAsOf(q.SQL) != nil) {
		return postgres, nil, plan(b.Local, postgres)
	}
	reading, err := b.SQLite.Examine(ctx, q)
	refusal, refused := errors.AsType[*native.Refusal](err)
	switch {
	case err != nil && !refused: // A file that is locked just now must not change what the query means.
		return q, nil, err
	case auto && (refused || !reading.AnyTable):
		if err = plan(b.Local, postgres); err != nil && refused && explainsBetter(refusal.Fault, err, q.SQL) {
			_, ours := b.Local.Explain(ctx, sqlite)
			err = clearest(ours, refusal.Fault)
		}
		return postgres, nil, err
	case auto:
		sqlite.Meaning = dialect.SQLiteIfMeant
	}
	if !refused {
		sqlite.OnRowsRead = b.trial(ctx, sqlite)
	}
	if sqlite.Meaning = sqlite.Meaning.Following(reading.Loops); refused || reading.UTF8 {
		err = plan(b.Local, sqlite)
	} else {
		err = b.planUTF16(ctx, sqlite)
	}
	switch {
	case errors.Is(err, dialect.ErrNotMeant):
		postgres.Meaning = dialect.PostgresForDates
		return postgres, nil, plan(b.Local, postgres)
	case err == nil || !mayHandOver(ctx, err):
		return sqlite, nil, err
	case refused:
		return sqlite, nil, clearest(err, refusal.Fault)
	case reading.FullText: // The local engine would only say that it lacks rank, say.
		err = sqlerr.OnlySQLite(sqlerr.ReasonFullText, "it uses a full-text table")
	}
	return sqlite, handoverFor(err, q, false), plan(b.SQLite, sqlite)
}

// planUTF16 fails on a query that SQLite would take. UTF-16 has other bytes and another order than our text.
func (b *Backend) planUTF16(ctx context.Context, q backend.Query) error {
	if _, err := b.Local.Explain(ctx, q); errors.Is(err, dialect.ErrNotMeant) {
		return err
	}
	return sqlerr.OnlySQLite(sqlerr.ReasonValue, "the file holds its text as UTF-16")
}

// mayHandOver reports whether SQLite might do what the local engine failed at. It has no more memory or disk,
// and takes no join order.
func mayHandOver(ctx context.Context, failure error) bool {
	_, memoryFailed := errors.AsType[*memory.LimitError](failure)
	_, fileFailed := errors.AsType[*fs.PathError](failure)
	_, systemFailed := errors.AsType[syscall.Errno](failure)
	_, orderFailed := errors.AsType[*joinshape.Error](failure)
	return ctx.Err() == nil && !memoryFailed && !fileFailed && !systemFailed && !orderFailed
}

func handoverFor(failure error, q backend.Query, running bool) *record.Handover {
	need, named := errors.AsType[*sqlerr.NeedsSQLite](failure)
	switch {
	case named:
	case running: // The message may hold a value from the data.
		need = sqlerr.OnlySQLite(sqlerr.ReasonValue, "the local engine failed on a value")
	default:
		message := backend.DescribeError(failure).Message
		need = sqlerr.OnlySQLite(sqlerr.ReasonConstruct, "the local engine cannot plan it (%s)", message)
	}
	spent := time.Since(q.Began).Seconds()
	return &record.Handover{Reason: string(need.Reason), Detail: need.Detail, Seconds: &spent}
}

func noteHandover(run *record.Run, handover *record.Handover, q backend.Query) {
	run.Handover, run.Warnings = new(*handover), ignoredSettings(q)
}

// ignoredSettings warns of a setting that would have changed the rows or the joins on the local engine.
func ignoredSettings(q backend.Query) (warnings []string) {
	if len(q.TextColumns) > 0 {
		warnings = append(warnings, "SQLite ran the query, and read the columns of --as-text as they are stored; "+
			"with --dialect postgres they are read as text")
	}
	if q.JoinOrder != "" {
		warnings = append(warnings, "SQLite ran the query, and chose the order of joins itself; "+
			"with --dialect postgres, --join-order holds")
	}
	return warnings
}

// explainsBetter reports whether a query that fails in both dialects is nearer to SQLite's. It is if SQLite came
// further in it: a name is looked up only after all of the text was parsed.
func explainsBetter(theirs *sqlerr.Error, failure error, sql string) bool {
	ours, inText := errors.AsType[*sqlerr.Error](failure)
	if !inText || theirs.Offset == sqlerr.NoPlace || strings.HasPrefix(theirs.Message, "no such function") {
		return false
	}
	_, unparsed := parse.Query(sql)
	if strings.Contains(theirs.Message, "syntax error") || strings.HasPrefix(theirs.Message, "unrecognized token") {
		return unparsed != nil && ours.Offset != sqlerr.NoPlace && theirs.Offset > ours.Offset
	}
	return unparsed != nil || ours.Offset != sqlerr.NoPlace && theirs.Offset > ours.Offset
}

// clearest chooses between the faults that the local engine and SQLite found in the sqlite dialect. SQLite's is
// always true, but ours has advice.
func clearest(failure error, theirs *sqlerr.Error) error {
	if need, named := errors.AsType[*sqlerr.NeedsSQLite](failure); named {
		if strings.HasPrefix(theirs.Message, "no such table") {
			return theirs.WithHint("%v, and it reads only SQLite files", need)
		}
		return theirs
	}
	ours, inText := errors.AsType[*sqlerr.Error](failure)
	if inText && (ours.Offset == theirs.Offset || theirs.Offset == sqlerr.NoPlace) {
		return failure
	}
	return theirs
}
