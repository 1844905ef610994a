// Package sqlite reads the tables and views of SQLite files, and the results of
// statements that SQLite runs.
package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Options says how to read a database. The zero value works.
type Options struct {
	// Connections is how many scans should be able to run at once.
	Connections int
	Splits      []Split
	// TextColumns are TABLE:COLUMN, and are read as text whatever they hold.
	TextColumns []string
	// LockWait is how long to wait for a writer that locks readers out.
	LockWait time.Duration
	// Warn is told what the user should know about the data, perhaps from several goroutines.
	Warn func(string)
	// OnRowsRead, if set, is told of each batch that a scan reads, but for samples. Its error fails the scan.
	OnRowsRead func(rows int) error
	// Resources bound SQLite's own work. Without them it has any memory, and the system's temporary folder.
	Resources catalog.Resources

	// pageScanRows is the size from which a table is decoded from its pages.
	pageScanRows int64
}

const (
	defaultLockWait = 5 * time.Second
	// Below this size, a statement takes no time worth saving.
	defaultPageScanRows = 10_000
	maxConnections      = 32
)

// Snapshot is one committed state of a database, until Close. It is safe for concurrent use.
type Snapshot struct {
	path    string
	options Options
	access  *access
	conns   []*capi.Conn
	// pages is nil if the state can only be read through SQLite.
	pages    *pageSource
	pageSize int
	isUTF8   bool
	entries  []entry
	// attached has the other files that a Statement reads through this one's connection, by name.
	attached          map[string]*Snapshot
	hasOpenedFullText atomic.Bool

	poolMu sync.Mutex
	users  []int

	tablesMu sync.Mutex
	tables   map[string]*table
}

// entry is a row of the schema table.
type entry struct {
	kind, name, table string
	// root is zero for views and virtual tables.
	root uint32
}

func (e entry) isReadable() bool { return e.kind == "table" || e.kind == "view" }

func withDefaults(options Options) Options {
	options.Connections = min(max(options.Connections, 1), maxConnections)
	options.LockWait = cmp.Or(options.LockWait, defaultLockWait)
	options.pageScanRows = cmp.Or(options.pageScanRows, defaultPageScanRows)
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.Resources.Account == nil {
		account := memory.NewBudget(math.MaxInt64).NewAccount()
		options.Resources = catalog.Resources{Account: account, CreateFile: createTemporary}
	}
	return options
}

// Open takes a snapshot of the database at path.
func Open(ctx context.Context, path string, options Options) (*Snapshot, error) {
	s := &Snapshot{path: path, options: withDefaults(options), tables: map[string]*table{}}
	if err := s.open(ctx); err != nil {
		if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
			err = pathError.Err
		}
		err = s.fail(err)
		s.Close()
		return nil, err
	}
	return s, nil
}

func createTemporary() (catalog.SpillFile, error) { return createTemporaryIn("") }

func createTemporaryIn(dir string) (catalog.SpillFile, error) {
	file, err := os.CreateTemp(dir, "daftui-spill-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func (s *Snapshot) open(ctx context.Context) error {
	resolved, err := Resolve(s.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return err
	}
	h := &header{}
	if info.Mode().IsRegular() {
		if h, err = readHeader(resolved); err != nil {
			return err
		}
	}
	if !h.isSQLite() {
		return errors.New("not a SQLite database, or an encrypted one")
	}
	s.access, s.pageSize = enter(resolved, info, h), h.pageSize()
	if err := s.begin(ctx); err != nil {
		return err
	}
	s.access.guard.Settle()
	if now := statOrNil(resolved); now == nil || !os.SameFile(info, now) {
		return errors.New("the file was replaced while it was being opened; run the query again")
	}
	s.users = make([]int, len(s.conns))
	rows, err := s.query(ctx, "SELECT type, name, tbl_name, rootpage FROM sqlite_master ORDER BY name")
	if err != nil {
		return err
	}
	for _, row := range rows {
		e := entry{kind: row[0].Text, name: row[1].Text, table: row[2].Text, root: uint32(row[3].Int)}
		s.entries = append(s.entries, e)
	}
	encoding, err := s.query(ctx, "PRAGMA encoding")
	s.isUTF8 = err == nil && encoding[0][0].Text == "UTF-8"
	return err
}

// Close ends the snapshot, and lets writers that wait for it go on.
func (s *Snapshot) Close() {
	s.pages.close()
	for _, conn := range s.conns {
		conn.Close()
	}
	if s.access != nil {
		s.access.leave()
	}
}

// HasAny reports whether any of tables is the snapshot's.
func (s *Snapshot) HasAny(tables iter.Seq[catalog.Table]) bool {
	for other := range tables {
		if t, isSQLite := other.(*table); isSQLite && t.snapshot == s {
			return true
		}
	}
	return false
}

// BlocksWriters reports whether no other program can commit until Close, as in rollback mode.
func (s *Snapshot) BlocksWriters() bool { return s.access.blocksWriters }

// acquire picks the least used connection. It never waits: users of one connection take turns.
func (s *Snapshot) acquire() (conn *capi.Conn, release func()) {
	s.poolMu.Lock()
	defer s.poolMu.Unlock()
	i := slices.Index(s.users, slices.Min(s.users))
	s.users[i]++
	return s.conns[i], func() {
		s.poolMu.Lock()
		defer s.poolMu.Unlock()
		s.users[i]--
	}
}

func (s *Snapshot) query(ctx context.Context, sql string) ([][]capi.Value, error) {
	conn, release := s.acquire()
	defer release()
	return conn.Query(ctx, sql)
}

func (s *Snapshot) each(ctx context.Context, sql string, visit func(cells *capi.Cells, row int)) error {
	conn, release := s.acquire()
	defer release()
	return conn.Each(ctx, sql, visit)
}

// describe gives the columns of a statement without running it.
func (s *Snapshot) describe(ctx context.Context, sql string) ([]capi.Column, error) {
	conn, release := s.acquire()
	defer release()
	cursor, err := conn.Prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	return cursor.Columns(), nil
}

// Names lists every name that Table takes.
func (s *Snapshot) Names() []string {
	names := []string{"sqlite_master", "sqlite_schema"}
	for _, e := range s.entries {
		if e.isReadable() {
			names = append(names, e.name)
		}
	}
	return names
}

// IsInternal reports whether a name from Names is that of a table which SQLite keeps for itself.
func IsInternal(name string) bool { return strings.HasPrefix(name, "sqlite_") }

// isSchemaTable reports whether name is that of the table in which every database describes itself.
func isSchemaTable(name string) bool {
	return strings.EqualFold(name, "sqlite_master") || strings.EqualFold(name, "sqlite_schema")
}

func (s *Snapshot) find(name string) (match entry, found bool) {
	for _, e := range s.entries {
		if e.isReadable() && (e.name == name || !found && strings.EqualFold(e.name, name)) {
			match, found = e, true
		}
	}
	if isSchemaTable(name) {
		return entry{kind: "view", name: strings.ToLower(name)}, true
	}
	return match, found
}

// Table opens a table or a view. It gives nil and no error if there is none of that name.
func (s *Snapshot) Table(ctx context.Context, name string) (catalog.Table, error) {
	e, found := s.find(name)
	if !found {
		return nil, nil
	}
	s.tablesMu.Lock()
	defer s.tablesMu.Unlock()
	if s.tables[e.name] == nil {
		t, err := s.openTable(ctx, e)
		if err != nil {
			err = fmt.Errorf("%s %s cannot be read: %w", e.kind, quoteName(e.name), err)
			return nil, s.fail(err)
		}
		s.tables[e.name] = t
	}
	return s.tables[e.name], nil
}
