package parquet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/assembly"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/store"
)

// table is files whose columns are matched by name, or as a log declares them.
type table struct {
	// ctx is the query's. It serves Statistics, which may read a little and is given none.
	ctx   context.Context
	store store.Store
	name  string
	files []*file
	columnSet
	layouts  []*layout
	rows     int64
	warnings warnings

	describeRemote sync.Once

	partsMutex  sync.Mutex
	parts       []*tableColumn
	partsByPath map[string]*tableColumn
}

// tableColumn is a column of the table, a node of a nested one, or a part that a query asked for.
type tableColumn struct {
	catalog.Field
	// ownName is the last step of a node's Name.
	ownName string
	index   int
	// partitionKey is the column's place in file.partition, or -1.
	partitionKey int
	// isPath and isPosition mark the columns that say where a row is.
	isPath, isPosition bool
	// forms are the different types in which files store the column, apart from those of nested.
	forms  []form
	nested *nestedColumn
	part   *part
	// conflict, if set, says why the column is read as text, and refusal why it cannot be read.
	conflict string
	refusal  error
	// troubled are the nodes that a scan of it needs, and that have either.
	troubled []*tableColumn

	describe   sync.Once
	statistics catalog.Statistics
}

// layout is a schema, shared by all files that have it.
type layout struct {
	schema  *format.Schema
	encoded []byte
	// shapes has each column and node for which the schema can hold a value.
	shapes map[*tableColumn]*format.Shape
	// columns has, for each of the table's columns, the schema's column of that name or nil.
	columns []*storedColumn
}

// storedColumn is a column or a part as one schema has it.
type storedColumn struct {
	// typ is the file's type for a flat column, and otherwise the table's.
	typ types.Type
	// plan is nil for a flat column, which has a value for each row in one leaf.
	plan   *assembly.Plan
	leaves []*format.Shape
	// If the values, or the elements of the lists, all come from one leaf, these are that leaf and the table's node.
	node   *format.Node
	leaf   *column.Leaf
	column *tableColumn
}

// layouts parses each distinct schema once. It is safe for concurrent use.
type layouts struct {
	mu    sync.Mutex
	known map[layoutKey]*layout
	// bytesAsText marks as text all bytes that have no logical type.
	bytesAsText bool
}

type layoutKey struct {
	schema   string
	calendar format.Calendar
}

func (l *layouts) of(encoded []byte, calendar format.Calendar) (*layout, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if found := l.known[layoutKey{string(encoded), calendar}]; found != nil {
		return found, nil
	}
	schema, err := format.ParseSchema(encoded)
	if err != nil {
		return nil, err
	}
	if l.known == nil {
		l.known = map[layoutKey]*layout{}
	}
	schema.Calendar = calendar
	for _, leaf := range schema.Leaves {
		if l.bytesAsText && leaf.Physical == format.ByteArray && leaf.Meaning == format.Bare {
			leaf.Meaning = format.String
		}
	}
	made := &layout{schema: schema, encoded: slices.Clone(encoded), shapes: map[*tableColumn]*format.Shape{}}
	l.known[layoutKey{string(encoded), calendar}] = made
	return made, nil
}

// check compares a row group with the schema, since count(*) rests on the footer alone.
func (l *layout) check(group *format.RowGroup) error {
	if group.Rows == 0 {
		return nil
	}
	if len(group.Chunks) != len(l.schema.Leaves) {
		return fmt.Errorf("has %d columns, and the schema %d", len(group.Chunks), len(l.schema.Leaves))
	}
	for i, leaf := range l.schema.Leaves {
		chunk := &group.Chunks[i]
		if !chunk.Encrypted && (chunk.Values < group.Rows || chunk.Values > group.Rows && leaf.Repetition == 0) {
			return fmt.Errorf("has %d rows, but %d values of %q", group.Rows, chunk.Values, leaf.Name)
		}
	}
	return nil
}

// stored is the file's form of a column, or nil if it has none.
func (f *file) stored(c *tableColumn) *storedColumn { return f.layout.stored(c) }

func (l *layout) stored(c *tableColumn) *storedColumn {
	switch {
	case c.part != nil:
		return c.part.stored[l]
	case c.index < len(l.columns):
		return l.columns[c.index]
	}
	return nil
}

// mergeLayouts makes the table's columns: those of all files, in order of appearance.
func (t *table) mergeLayouts() {
	matched := map[*layout][]*tableColumn{}
	for _, f := range t.files {
		t.rows += f.footer.Rows
		if l := f.layout; matched[l] == nil {
			t.layouts, matched[l] = append(t.layouts, l), t.match(l.schema.Columns)
			for i, c := range matched[l] {
				c.merge(f, l.schema.Columns[i])
			}
		}
	}
	for _, c := range t.columns {
		c.settleType()
	}
	for _, l := range t.layouts {
		l.columns = make([]*storedColumn, len(t.columns))
		for _, c := range matched[l] {
			l.columns[c.index] = l.store(c, c, nil)
		}
	}
}

// columnSet is a table's columns, or the children of a nested one.
type columnSet struct {
	columns []*tableColumn
	byName  map[string]*tableColumn
	// prefix goes before their names in messages.
	prefix string
}

// match finds the column for each of a schema's. Where one schema
// has names that differ only in case, the later ones become name_1, name_2 and so on.
func (s *columnSet) match(nodes []*format.Shape) []*tableColumn {
	spellings := map[string]int{}
	for _, node := range nodes {
		spellings[strings.ToLower(node.Name)]++
	}
	// Of such names, the one that the table already has keeps it, wherever it stands.
	owners := map[string]*format.Shape{}
	for _, node := range nodes {
		key := strings.ToLower(node.Name)
		owner, known := owners[key], s.byName[key]
		if owner == nil || known != nil && known.ownName == node.Name && known.ownName != owner.Name {
			owners[key] = node
		}
	}
	columns := make([]*tableColumn, len(nodes))
	suffixes := map[string]int{}
	for i, node := range nodes {
		name, key := node.Name, strings.ToLower(node.Name)
		if owners[key] != node {
			for spellings[strings.ToLower(name)] > 0 {
				suffixes[key]++
				name = fmt.Sprintf("%s_%d", node.Name, suffixes[key])
			}
			spellings[strings.ToLower(name)]++
		}
		columns[i] = s.named(name)
	}
	return columns
}

// named finds a column without regard to letter case, or adds one that has no type yet.
func (s *columnSet) named(name string) *tableColumn {
	key := strings.ToLower(name)
	if s.byName == nil {
		s.byName = map[string]*tableColumn{}
	}
	if s.byName[key] == nil {
		field := catalog.Field{Name: s.prefix + name, Type: types.Null}
		s.byName[key] = &tableColumn{Field: field, ownName: name, index: len(s.columns), partitionKey: -1}
		s.columns = append(s.columns, s.byName[key])
	}
	return s.byName[key]
}

func (t *table) Name() string { return t.name }

func (t *table) Format() string { return "parquet" }

func (t *table) Rows() catalog.RowCount { return catalog.RowCount{Rows: t.rows, Exact: true} }

func (t *table) Fields() []catalog.Field {
	fields := make([]catalog.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = c.Field
	}
	return fields
}

// warnings passes each message on once, and one at a time.
type warnings struct {
	mu   sync.Mutex
	to   func(string)
	said map[string]bool
}

func (t *table) warn(c *tableColumn, what string) {
	message := fmt.Sprintf("column %q of %s %s", c.Name, t.name, what)
	w := &t.warnings
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.to == nil || w.said[message] {
		return
	}
	if w.said == nil {
		w.said = map[string]bool{}
	}
	w.said[message] = true
	w.to(message)
}
