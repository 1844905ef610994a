// Package native has SQLite itself run a query, and describes SQLite's own plan in a run record.
package native

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// Backend is the sqlite engine.
type Backend struct{ set *sources.Set }

// New makes a back end for the SQLite files among some sources.
func New(set *sources.Set) *Backend { return &Backend{set: set} }

// Close does nothing: every resource belongs to a query.
func (b *Backend) Close() error { return nil }

// Refusal is a fault that SQLite found in the text of a query.
type Refusal struct{ Fault *sqlerr.Error }

func (r *Refusal) Error() string { return r.Fault.Error() }

// Unwrap gives the fault.
func (r *Refusal) Unwrap() error { return r.Fault }

// prepared is a statement, and the account that its memory and temporary files are charged to.
type prepared struct {
	*sources.Statement
	account *memory.Account
}

func (b *Backend) prepare(ctx context.Context, q backend.Query) (prepared, error) {
	if len(q.SQL) > parse.MaxBytes {
		return prepared{}, notOneQuery(q.SQL)
	}
	if err := RefuseAsOf(q.SQL); err != nil {
		return prepared{}, err
	}
	tables, err := b.set.Begin(ctx, sources.Options{Threads: 1})
	if err != nil {
		return prepared{}, err
	}
	defer tables.Close()
	account := memory.NewBudget(q.MemoryLimit).NewAccount()
	createFile := func() (catalog.SpillFile, error) { return exchange.CreateFile(q.SpillDir) }
	tables.Confine(catalog.Resources{Account: account, CreateFile: createFile})
	statement, err := tables.Prepare(ctx, PlainSpaces(q.SQL), q.Parameters)
	switch refusal, refused := errors.AsType[*sources.Refusal](err); {
	case errors.Is(err, sources.ErrNotOneQuery):
		err = notOneQuery(q.SQL)
	case refused:
		err = &Refusal{Fault: describe(refusal, q.SQL)}
	}
	return prepared{Statement: statement, account: account}, err
}

// RefuseAsOf gives an error for a query that has an ASOF JOIN.
func RefuseAsOf(sql string) error {
	return parse.RefuseAsOf(sql, "SQLite", "run the query on the local engine, with --dialect postgres")
}

// notOneQuery takes its words from our own parser, which names the statement and says what to do instead.
func notOneQuery(sql string) *Refusal {
	_, err := parse.Query(sql)
	if fault, found := errors.AsType[*sqlerr.Error](err); found && !strings.HasPrefix(fault.Message, "syntax error") {
		return &Refusal{Fault: fault}
	}
	fault := sqlerr.New("%v", sources.ErrNotOneQuery).WithHint("start it with SELECT, WITH or VALUES")
	return &Refusal{Fault: fault}
}

func describe(refusal *sources.Refusal, sql string) *sqlerr.Error {
	fault := sqlerr.At(refusal.Offset, "%s", refusal.Message)
	switch {
	case refusal.Message == "incomplete input":
		return sqlerr.At(len(strings.TrimRightFunc(sql, unicode.IsSpace)), "syntax error: the query is incomplete")
	case strings.HasPrefix(refusal.Message, "no such table: "):
		return fault.WithHint("daftui tables SOURCE lists the tables")
	}
	return fault
}

// PlainSpaces replaces the white space that comes along when SQL is copied from a web page, which SQLite would take for
// part of a name, and the lone carriage returns after which it would not end a comment. Every offset stays as it is.
func PlainSpaces(sql string) string {
	if !strings.ContainsFunc(sql, func(r rune) bool { return r > unicode.MaxASCII || r == '\r' || r == '\v' }) {
		return sql
	}
	plain, from := []byte(sql), 0
	for _, token := range append(parse.Tokens(sql), parse.Token{Start: len(sql)}) {
		for at := from; at < token.Start; at++ {
			switch c := sql[at]; {
			case c > unicode.MaxASCII || c == '\v':
				plain[at] = ' '
			case c == '\r' && !strings.HasPrefix(sql[at:], "\r\n"):
				plain[at] = '\n'
			}
		}
		from = token.End
	}
	return string(plain)
}

// Reading says what SQLite would read for a query.
type Reading struct {
	AnyTable, FullText bool
	// UTF8 says that the files hold their text in that encoding.
	UTF8  bool
	Loops []dialect.Loop
}

// Examine has SQLite plan a query, and no more. If it cannot, the error is a *Refusal.
func (b *Backend) Examine(ctx context.Context, q backend.Query) (Reading, error) {
	statement, err := b.prepare(ctx, q)
	if err != nil {
		return Reading{}, err
	}
	defer statement.Close()
	reading := Reading{
		AnyTable: len(statement.FilesRead()) > 0, FullText: statement.UsesFullText(), UTF8: statement.IsUTF8(),
	}
	// A parameter without a value is reported once the dialect is chosen.
	if steps, err := statement.Plan(ctx); err == nil {
		reading.Loops = loopsOf(nil, steps, 0)
	}
	return reading, nil
}

// EndsSoon reports whether SQLite runs a query to its end with little work. It drops the rows.
func (b *Backend) EndsSoon(ctx context.Context, q backend.Query) bool {
	statement, err := b.prepare(ctx, q)
	if err != nil {
		return false
	}
	defer statement.Close()
	return statement.EndsSoon()
}

// Explain gives SQLite's plan.
func (b *Backend) Explain(ctx context.Context, q backend.Query) (*record.Run, error) {
	statement, err := b.prepare(ctx, q)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	return plannedRun(ctx, q, statement.Statement)
}

func plannedRun(ctx context.Context, q backend.Query, statement *sources.Statement) (*record.Run, error) {
	steps, err := statement.Plan(ctx)
	if err != nil {
		return nil, err
	}
	run := &record.Run{
		Format: record.Format, Version: record.Version, SQL: q.SQL, Status: record.Planned,
		Engine: record.EngineSQLite, Dialect: record.DialectSQLite,
	}
	setting.Record(q.Settings, run)
	for _, column := range statement.Columns() {
		run.Columns = append(run.Columns, record.Column{Name: column.Name, Type: typeNames[column.Usual]})
	}
	run.Plans.Optimized = planOf(steps, aliases(q.SQL, statement.HasTable))
	run.Stages = []record.Stage{stageOf(run.Plans.Optimized.Clone())}
	return run, nil
}
