package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/btree"
)

// table is a table, a view, or the result of a statement. It is opened with the types that its columns declare.
// Typed makes a copy with those that a query reads.
type table struct {
	*relation
	// ctx is that of the query, for Statistics, which is given none.
	ctx     context.Context
	columns []*column
	fields  []catalog.Field
	rows    catalog.RowCount
	// asStored says that values are not converted to the types that their columns declare.
	asStored bool

	statisticsMu sync.Mutex
	// sampled counts the columns that were sampled on their own.
	sampled int
}

// relation is what all readings of a table have in common.
type relation struct {
	snapshot *Snapshot
	name     string
	// from is what follows FROM.
	from string
	// split is how the user asked for the table to be cut, if they did.
	split *partitioning

	// program describes a view or a statement.
	program program

	readingsMu sync.Mutex
	readings   map[string]*table

	// root is zero unless this is a real table, which the rest describes.
	root uint32
	// rowid is a name of the rowid, or empty if it has none.
	rowid string
	// key is the first column of the primary key of a table WITHOUT ROWID.
	key        *column
	hasIndexes bool
	// indexes has the rowid first, if there is one. rowidField is then its place among the columns.
	indexes    []*index
	rowidField int
	// generated says that some columns are computed, and may not be in the records.
	generated bool
	// shape is nil if the table's pages cannot be read.
	shape *btree.Shape
}

func (t *table) Name() string            { return t.name }
func (t *table) Format() string          { return "sqlite" }
func (t *table) Fields() []catalog.Field { return t.fields }
func (t *table) Rows() catalog.RowCount  { return t.rows }

func (s *Snapshot) openTable(ctx context.Context, e entry) (*table, error) {
	t := &table{relation: &relation{snapshot: s, name: e.name, from: quoteName(e.name), root: e.root}}
	if err := t.load(ctx); err != nil {
		return nil, err
	}
	for _, split := range s.options.Splits {
		if name, matches := CutTable(split.Target, t.name); matches {
			c, err := t.column(name)
			if err != nil {
				return nil, fmt.Errorf("--split: %w", err)
			}
			t.split = &partitioning{column: c, count: split.Count}
		}
	}
	return t, nil
}

// load finds the table's columns, their declared types and its size.
func (t *table) load(ctx context.Context) error {
	t.ctx, t.readings = ctx, map[string]*table{}
	described, err := t.snapshot.describe(ctx, "SELECT * FROM "+t.from)
	if err != nil {
		return err
	}
	for _, c := range described {
		declared := declaration{name: c.Name, declared: c.Declared, sql: quoteName(c.Name)}
		declared.affinity = declaredAffinity(c.Declared)
		t.columns = append(t.columns, &column{declaration: declared})
	}
	for _, target := range t.snapshot.options.TextColumns {
		if name, matches := CutTable(target, t.name); matches {
			if c, err := t.column(name); err == nil {
				c.asText = true
			} else if t.name != QueryName { // Another statement may have the column.
				return fmt.Errorf("--as-text: %w", err)
			}
		}
	}
	if t.root != 0 {
		err = t.loadKeys(ctx)
	} else {
		err = t.loadProgram(ctx)
	}
	if err != nil {
		return err
	}
	for _, c := range t.columns {
		if c.typ, _ = declaredType(c.declared); c.asText {
			c.typ, c.regular = types.Text, false
		}
	}
	t.addRowid()
	t.listFields()
	return t.measure(ctx)
}

// CutTable gives the COLUMN of TABLE:COLUMN, if TABLE is table. Either may hold colons.
func CutTable(target, table string) (column string, matches bool) {
	for i, c := range []byte(target) {
		if c == ':' && strings.EqualFold(target[:i], table) {
			return target[i+1:], true
		}
	}
	return "", false
}

func (t *table) findColumn(name string) *column {
	i := slices.IndexFunc(t.columns, func(c *column) bool { return c.name == name })
	if i < 0 {
		i = slices.IndexFunc(t.columns, func(c *column) bool { return strings.EqualFold(c.name, name) })
	}
	if i < 0 {
		return nil
	}
	return t.columns[i]
}

func (t *table) column(name string) (*column, error) {
	if c := t.findColumn(name); c != nil {
		return c, nil
	}
	var names []string
	for _, c := range t.columns {
		if !c.hidden {
			names = append(names, c.sql)
		}
	}
	return nil, fmt.Errorf("there is no column %s; the columns are %s", quoteName(name), strings.Join(names, ", "))
}

// loadKeys reads a real table's constraints and indexes.
func (t *table) loadKeys(ctx context.Context) error {
	s := t.snapshot
	infos, err := s.query(ctx, `SELECT name, "notnull", dflt_value IS NOT NULL, pk, hidden
		FROM pragma_table_xinfo(`+quoteText(t.name)+")")
	if err != nil {
		return err
	}
	strict, err := s.query(ctx, "SELECT strict FROM pragma_table_list("+quoteText(t.name)+")")
	if err != nil {
		return err
	}
	var key *column
	conn, release := s.acquire()
	defer release()
	for _, info := range infos {
		t.generated = t.generated || info[4].Int != 0
		if c := t.findColumn(info[0].Text); c != nil {
			c.inTable = true
			c.notNull, c.hasDefault = info[1].Int != 0, info[2].Int != 0
			c.collation = strings.ToLower(conn.Collation(t.name, c.name))
			if strict[0][0].Int != 0 && strings.EqualFold(c.declared, "ANY") {
				c.affinity = catalog.AffinityBlob
			}
			if info[3].Int == 1 {
				key, c.primary = c, true
			}
		}
	}
	if err := t.loadIndexes(ctx); err != nil {
		return err
	}
	// A primary key that needs no index is the rowid itself.
	if key != nil && (!t.hasIndexes || !t.indexes[0].Primary) {
		key.markRowid()
		t.rowid = key.sql
		return nil
	}
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		if t.findColumn(name) == nil {
			if _, err := s.describe(ctx, "SELECT "+name+" FROM "+t.from); err == nil {
				t.rowid = name
			} else {
				t.key = key
			}
			break
		}
	}
	return nil
}

// measure finds the number of rows.
func (t *table) measure(ctx context.Context) (err error) {
	if t.rowid != "" {
		if t.shape, err = t.snapshot.shapeOf(t.root); err != nil {
			return err
		}
	}
	switch {
	case t.shape != nil:
		t.rows = catalog.RowCount{Rows: t.shape.Rows, Exact: t.shape.Exact}
	case t.root != 0:
		if t.rows.Rows, err = t.snapshot.estimateKeys(t.root); err != nil || t.rows.Rows > countedRows {
			return err
		}
		rows, err := t.snapshot.query(ctx, "SELECT count(*) FROM "+t.from)
		if err != nil {
			return err
		}
		t.rows = catalog.RowCount{Rows: rows[0][0].Int, Exact: true}
	default:
		t.rows.Rows, err = t.largestInput()
	}
	return err
}

// countedRows is the size up to which a table WITHOUT ROWID is counted, which reads all of its pages.
const countedRows = 20_000

// estimateKeys gives zero if there is no table WITHOUT ROWID to be measured at root.
func (s *Snapshot) estimateKeys(root uint32) (int64, error) {
	if s.pages == nil {
		return 0, nil
	}
	conn, release := s.acquire()
	defer release()
	keys, err := s.pages.through(conn).EstimateKeys(root)
	if errors.Is(err, btree.ErrIrregular) {
		return 0, nil
	}
	return keys, err
}

// shapeOf gives nil if there is no rowid table to be measured at root.
func (s *Snapshot) shapeOf(root uint32) (*btree.Shape, error) {
	if s.pages == nil {
		return nil, nil
	}
	conn, release := s.acquire()
	defer release()
	shape, err := s.pages.through(conn).Measure(root)
	if errors.Is(err, btree.ErrIrregular) {
		return nil, nil
	}
	return &shape, err
}

// largestInput guesses a view's size, without running it, as that of the largest table that it opens.
func (t *table) largestInput() (int64, error) {
	const blindGuess = 1000
	s := t.snapshot
	opened := map[string]bool{}
	for _, root := range t.program.roots {
		if i := slices.IndexFunc(s.entries, func(e entry) bool { return e.root == root }); i >= 0 {
			opened[s.entries[i].table] = true
		}
	}
	largest := int64(-1)
	for name := range opened {
		e, _ := s.find(name)
		if shape, err := s.shapeOf(e.root); err != nil {
			return 0, err
		} else if shape != nil {
			largest = max(largest, shape.Rows)
		}
	}
	if largest < 0 {
		return blindGuess, nil
	}
	return max(largest, 1), nil
}
