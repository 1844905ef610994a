package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// File is a database, and the name by which a query may call it.
type File struct{ Name, Path string }

// Request is a whole query for SQLite to run.
type Request struct {
	SQL        string
	Parameters param.Values
	// Files are searched for tables in their order. Without any, the query sees an empty database.
	Files []File
	// Ambiguous has the table names that the query may use only after a file's name, each with the error that says so.
	Ambiguous map[string]error
}

// Refusal says that SQLite cannot prepare a text as one query.
type Refusal struct {
	Message string
	// Offset is the place of the fault, or sqlerr.NoPlace.
	Offset int
}

func (r *Refusal) Error() string { return r.Message }

// ErrNotOneQuery refuses a text that is empty, would write, or holds several statements.
var ErrNotOneQuery = &Refusal{Message: "sources are read-only, so the text must be one SELECT", Offset: sqlerr.NoPlace}

// Statement is a whole query that SQLite has prepared, on one committed state of each file. It holds their read locks
// until Close, and is for one goroutine at a time.
type Statement struct {
	request Request
	// snapshots has one for each file. The first one's connection runs the query, with the other files attached.
	snapshots []*Snapshot
	conn      *capi.Conn
	freeName  func()
	cursor    *capi.Cursor
	// reads says for each file whether the query reads it, and variables has the numbers of its parameters.
	reads     []bool
	variables []int
	// hasLongStep says that one step of the program may read a whole table.
	hasLongStep bool
	work        Work
}

// Work is what SQLite has counted while it ran a statement.
type Work struct {
	capi.Counters
	// Inexact says that the counters may have overflowed.
	Inexact bool
	// Pages counts those that were read from the files, and not from SQLite's cache.
	Pages int64
}

// Prepare compiles a query. If SQLite does not take its text, the error is a *Refusal.
func Prepare(ctx context.Context, request Request, options Options) (*Statement, error) {
	if !startsQuery(request.SQL) {
		return nil, ErrNotOneQuery // A pragma would take effect while it is prepared.
	}
	s := &Statement{request: request}
	options = withDefaults(options)
	options.Connections = 1
	err := s.open(ctx, options)
	if err == nil {
		err = s.prepare(ctx, options)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// skipBlanks drops the white space, comments and semicolons that a text starts with.
func skipBlanks(sql string) string {
	for {
		switch sql = strings.TrimLeft(sql, " \t\n\f\r\ufeff;"); {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			return sql
		}
	}
}

func startsQuery(sql string) bool {
	sql = skipBlanks(sql)
	return slices.ContainsFunc([]string{"select", "with", "values"}, func(word string) bool {
		return strings.EqualFold(sql[:min(len(word), len(sql))], word)
	})
}

func (s *Statement) open(ctx context.Context, options Options) (err error) {
	for _, file := range s.request.Files {
		snapshot, err := Open(ctx, file.Path, options)
		if err != nil {
			return err
		}
		s.snapshots = append(s.snapshots, snapshot)
	}
	if len(s.snapshots) == 0 {
		resources := capi.Resources{Resources: options.Resources, Prepaid: planningBytes}
		s.conn, err = capi.Open("/none", capi.Options{Parameters: "mode=memory", Resources: resources, Now: time.Now()})
		return err
	}
	s.conn = s.snapshots[0].conns[0]
	s.freeName = s.conn.NameMain(s.request.Files[0].Name)
	s.snapshots[0].attached = map[string]*Snapshot{}
	for i, other := range s.snapshots[1:] {
		s.snapshots[0].attached[s.request.Files[i+1].Name] = other
		if err := other.attachTo(ctx, s.conn, s.request.Files[i+1].Name); err != nil {
			return other.fail(err)
		}
	}
	// SQLite looks among the temporary views first, so only a name without its file reaches this one, which fails.
	for name := range s.request.Ambiguous {
		view := "CREATE TEMP VIEW " + quoteName(name) + " AS SELECT * FROM " + quoteName(ambiguousMark+name)
		if err := s.conn.Exec(ctx, view); err != nil {
			return err
		}
	}
	return nil
}

const ambiguousMark = "ambiguous: "

// attachTo lets another file's connection read this one, with the same access as the snapshot's own.
func (s *Snapshot) attachTo(ctx context.Context, conn *capi.Conn, name string) error {
	uri := capi.URI(s.access.path, s.access.parameters)
	statements := []string{"ATTACH " + quoteText(uri) + " AS " + quoteName(name)}
	if s.access.setup != "" {
		statements = []string{s.access.setup, statements[0], "PRAGMA locking_mode = NORMAL"}
	}
	for _, sql := range statements {
		if err := conn.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func (s *Statement) prepare(ctx context.Context, options Options) (err error) {
	s.cursor, err = s.conn.PrepareWith(ctx, s.request.SQL, capi.Resources{Resources: options.Resources})
	if err != nil {
		return s.refusal(err)
	}
	if !s.cursor.ReadOnly() || skipBlanks(s.cursor.Tail) != "" {
		return ErrNotOneQuery
	}
	for _, spelling := range s.cursor.Placeholders() {
		// SQLite takes Tcl's variables, which here would be PostgreSQL's $1::int and $tag$text$tag$.
		if strings.ContainsAny(param.Name(spelling), ":$(") {
			return &Refusal{Message: "syntax error at " + spelling, Offset: strings.Index(s.request.SQL, spelling)}
		}
	}
	s.reads = make([]bool, len(s.snapshots))
	const opcode, p1 = 1, 2
	return s.fail(s.conn.Each(ctx, "EXPLAIN "+skipBlanks(s.request.SQL), func(cells *capi.Cells, row int) {
		switch operand := int(cells.Peek(p1, row).Int); cells.Peek(opcode, row).Text {
		case "Transaction": // Database 1 is the temporary one.
			if operand != 1 && len(s.reads) > 0 {
				s.reads[max(operand-1, 0)] = true
			}
		case "Variable":
			s.variables = append(s.variables, operand)
		case "Count", "VFilter":
			s.hasLongStep = true
		}
	}))
}

// refusal tells a fault in the query from one in a file.
func (s *Statement) refusal(err error) error {
	failure, fromSQLite := errors.AsType[*capi.Error](err)
	switch {
	case errors.Is(err, capi.ErrZeroByte):
		return &Refusal{Message: err.Error(), Offset: strings.IndexByte(s.request.SQL, 0)}
	case !fromSQLite || !capi.HasCode(err, capi.CodeError):
		return s.fail(err)
	}
	if _, name, found := strings.Cut(failure.Message, ambiguousMark); found && s.request.Ambiguous[name] != nil {
		return s.request.Ambiguous[name]
	}
	return &Refusal{Message: failure.Message, Offset: failure.Offset}
}

// fail names the file that an error is about, where that is known.
func (s *Statement) fail(err error) error {
	if err == nil {
		return nil
	}
	if changed := s.checkUnchanged(); changed != nil {
		return changed
	}
	if len(s.snapshots) == 1 && (capi.HasCode(err, capi.CodeCorrupt) || capi.HasCode(err, capi.CodeNotADB)) {
		return s.snapshots[0].fail(err)
	}
	return err
}

func (s *Statement) checkUnchanged() error {
	for _, snapshot := range s.snapshots {
		if err := snapshot.access.checkUnchanged(snapshot.conns[0]); err != nil {
			return fmt.Errorf("%s: %w", snapshot.path, err)
		}
	}
	return nil
}

// FilesRead lists the files that the query reads.
func (s *Statement) FilesRead() (files []File) {
	for i, reads := range s.reads {
		if reads {
			files = append(files, s.request.Files[i])
		}
	}
	return files
}

// IsUTF8 reports whether the files hold their text as UTF-8. SQLite attaches only files of one encoding.
func (s *Statement) IsUTF8() bool { return len(s.snapshots) == 0 || s.snapshots[0].isUTF8 }

// UsesFullText reports whether the query names an FTS5 table.
func (s *Statement) UsesFullText() bool {
	return len(s.snapshots) > 0 && s.snapshots[0].hasOpenedFullText.Load()
}

// HasTable reports whether a file has a table or a view of that name.
func (s *Statement) HasTable(name string) bool {
	return slices.ContainsFunc(s.snapshots, func(snapshot *Snapshot) bool {
		_, found := snapshot.find(name)
		return found
	})
}

// ResultColumn is a column of a statement's result.
type ResultColumn struct {
	Name string
	// Usual is the storage class that the column's declared type calls for, or Null if there is none.
	Usual capi.Kind
}

// Columns describes the result.
func (s *Statement) Columns() (columns []ResultColumn) {
	for _, c := range s.cursor.Columns() {
		columns = append(columns, ResultColumn{Name: c.Name, Usual: usualKind(c.Declared)})
	}
	return columns
}

func usualKind(declared string) capi.Kind {
	switch declaredAffinity(declared) {
	case catalog.AffinityInteger:
		return capi.Integer
	case catalog.AffinityText:
		return capi.Text
	case catalog.AffinityReal:
		return capi.Real
	default:
		return capi.Null
	}
}

// Step is a line of SQLite's EXPLAIN QUERY PLAN, with the lines below it.
type Step struct {
	Text  string
	Below []*Step
}

// Plan gives the parameters their values, and then the steps by which SQLite will run the query.
func (s *Statement) Plan(ctx context.Context) ([]*Step, error) {
	if err := s.bind(s.cursor); err != nil {
		return nil, err
	}
	explain, err := s.conn.Prepare(ctx, "EXPLAIN QUERY PLAN "+skipBlanks(s.request.SQL))
	if err != nil {
		return nil, s.fail(err)
	}
	defer explain.Close()
	if err := s.bind(explain); err != nil { // The value of a LIKE pattern decides whether an index serves it.
		return nil, err
	}
	const id, parent, text = 0, 1, 3
	steps := map[int64]*Step{0: {}}
	err = explain.Each(func(cells *capi.Cells, row int) {
		step, above := &Step{Text: cells.Value(text, row).Text}, steps[cells.Peek(parent, row).Int]
		if above == nil {
			above = steps[0]
		}
		steps[cells.Peek(id, row).Int], above.Below = step, append(above.Below, step)
	})
	return steps[0].Below, s.fail(err)
}

func (s *Statement) bind(cursor *capi.Cursor) error {
	for i, spelling := range cursor.Placeholders() {
		name := param.Name(spelling)
		if spelling == "" || spelling[0] == '?' {
			name = strconv.Itoa(i + 1)
		}
		value, given := s.request.Parameters[name]
		switch {
		case given:
			if err := cursor.Bind(i+1, storedValue(value)); err != nil {
				return err
			}
		case spelling != "":
			return param.Missing(strings.Index(s.request.SQL, spelling), spelling, name)
		case slices.Contains(s.variables, i+1):
			return param.Missing(sqlerr.NoPlace, "?"+name, name)
		}
	}
	return nil
}

func storedValue(value param.Value) capi.Value {
	switch v := value.Go.(type) {
	case bool:
		if v {
			return capi.Value{Kind: capi.Integer, Int: 1}
		}
		return capi.Value{Kind: capi.Integer}
	case int64:
		return capi.Value{Kind: capi.Integer, Int: v}
	case float64:
		return capi.Value{Kind: capi.Real, Real: v}
	case string:
		return capi.Value{Kind: capi.Text, Text: v}
	case []byte:
		return capi.Value{Kind: capi.Blob, Text: string(v)}
	}
	return capi.Value{Kind: capi.Null}
}

// Fill runs the query on, after Plan, as capi.Cursor.Fill does.
func (s *Statement) Fill(cells *capi.Cells, maxRows int) (rows int, done bool, err error) {
	// No loop of SQLite's takes 2³² steps in less time than this.
	const overflowTime = 20 * time.Second
	began := time.Now()
	rows, done, err = s.cursor.Fill(cells, maxRows)
	counted := s.cursor.TakeCounters()
	s.work.ScanSteps += counted.ScanSteps
	s.work.AutomaticIndexSteps += counted.AutomaticIndexSteps
	s.work.Sorts += counted.Sorts
	s.work.Pages += s.cursor.TakePagesRead()
	s.work.Inexact = s.work.Inexact || time.Since(began) > overflowTime
	if done && err == nil {
		return rows, done, s.checkUnchanged()
	}
	return rows, done, s.fail(err)
}

// Work gives what SQLite has counted so far.
func (s *Statement) Work() Work { return s.work }

// Close frees the statement, and lets writers that wait for it go on.
func (s *Statement) Close() {
	if s.cursor != nil {
		s.cursor.Close()
	}
	if len(s.snapshots) == 0 && s.conn != nil {
		s.conn.Close()
	}
	for _, snapshot := range s.snapshots { // The first has the others open too.
		snapshot.Close()
	}
	if s.freeName != nil {
		s.freeName()
	}
}
