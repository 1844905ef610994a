package parquet

import (
	"fmt"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// table is files whose columns are matched by name.
type table struct {
	name     string
	files    []*file
	columns  []*tableColumn
	byName   map[string]*tableColumn
	rows     int64
	warnings warnings
}

type tableColumn struct {
	catalog.Field
	index int
	// partitionKey is the column's place in file.partition, or -1.
	partitionKey int
	// forms are the different types in which files store the column.
	forms []form
	// conflict, if set, says why the column is read as text, and refusal why it cannot be read.
	conflict string
	refusal  error

	describe   sync.Once
	statistics catalog.Statistics
}

// layout is a schema, shared by all files that have it.
type layout struct {
	schema *format.Schema
	// stored has, for each of the table's columns, the schema's column of that name or nil.
	stored []*storedColumn
}

// storedColumn is a column as one schema has it.
type storedColumn struct {
	node *format.Node
	typ  types.Type
	// leaf is nil for a nested column.
	leaf *column.Leaf
}

// layouts parses each distinct schema once. It is safe for concurrent use.
type layouts struct {
	mu    sync.Mutex
	known map[layoutKey]*layout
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
	made := &layout{schema: schema}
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
func (f *file) stored(c *tableColumn) *storedColumn {
	if c.index >= len(f.layout.stored) {
		return nil
	}
	return f.layout.stored[c.index]
}

// mergeLayouts makes the table's columns: those of all files, in order of appearance.
func (t *table) mergeLayouts() {
	t.byName = map[string]*tableColumn{}
	merged := map[*layout]bool{}
	for _, f := range t.files {
		t.rows += f.footer.Rows
		if merged[f.layout] {
			continue
		}
		merged[f.layout] = true
		for i, c := range t.matchColumns(f.layout.schema.Columns) {
			stored := &storedColumn{node: f.layout.schema.Columns[i], typ: types.Text}
			switch node := stored.node; {
			case node.Leaf == node.LeafEnd:
				continue // A group without leaves stores nothing, not even whether it is NULL.
			case node.IsLeaf && !node.Repeated:
				stored.leaf = column.NewLeaf(node, f.footer.Calendar)
				stored.typ = stored.leaf.Type
			}
			c.addForm(form{stored.typ, f.path, stored.leaf != nil && stored.node.Physical == format.Int96})
			for len(f.layout.stored) <= c.index {
				f.layout.stored = append(f.layout.stored, nil)
			}
			f.layout.stored[c.index] = stored
		}
	}
}

// matchColumns finds the table's column for each of a schema's. Where one schema
// has names that differ only in case, the later ones become name_1, name_2 and so on.
func (t *table) matchColumns(nodes []*format.Node) []*tableColumn {
	spellings := map[string]int{}
	for _, node := range nodes {
		spellings[strings.ToLower(node.Name)]++
	}
	// Of such names, the one that the table already has keeps it, wherever it stands.
	owners := map[string]*format.Node{}
	for _, node := range nodes {
		key := strings.ToLower(node.Name)
		owner, known := owners[key], t.byName[key]
		if owner == nil || known != nil && known.Name == node.Name && known.Name != owner.Name {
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
		columns[i] = t.columnNamed(name)
	}
	return columns
}

// columnNamed finds a column without regard to letter case, or adds one that has no type yet.
func (t *table) columnNamed(name string) *tableColumn {
	key := strings.ToLower(name)
	if t.byName[key] == nil {
		field := catalog.Field{Name: name, Type: types.Null}
		t.byName[key] = &tableColumn{Field: field, index: len(t.columns), partitionKey: -1}
		t.columns = append(t.columns, t.byName[key])
	}
	return t.byName[key]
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
