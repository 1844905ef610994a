// Package lazy makes a table of a file set whose fields are declared, whatever the format.
// It opens only the files that a scan cannot rule out by their partition values and statistics.
package lazy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/prune"
)

// Open makes a table of some of a set's files, or of none. Its first fields must be the set's.
// It must implement catalog.Stored, and catalog.Nested if any of those is nested.
type Open func(ctx context.Context, files []fileset.File) (catalog.Table, error)

type table struct {
	// ctx is the query's. It serves the estimates, which may open a file and are given none.
	ctx          context.Context
	name, format string
	set          *fileset.Set
	open         Open
	// isPartition says for each field whether any file has a partition value for it.
	isPartition []bool

	rows  func() catalog.RowCount
	probe func() probe

	mu         sync.Mutex
	parts      []part
	partsByKey map[string]int
	statistics map[int]catalog.Statistics
}

// part is what a path leads to in one of the set's fields.
type part struct {
	field int
	path  catalog.Path
}

// Table makes a table of a set that has Fields. It opens no file.
func Table(ctx context.Context, name, format string, set *fileset.Set, open Open) catalog.Table {
	t := &table{
		ctx: ctx, name: name, format: format, set: set, open: open,
		partsByKey: map[string]int{}, statistics: map[int]catalog.Statistics{},
	}
	keys := map[string]bool{}
	for _, file := range set.Files {
		for _, folder := range file.Partition {
			keys[strings.ToLower(folder.Key)] = true
		}
	}
	for _, field := range set.Fields {
		t.isPartition = append(t.isPartition, keys[strings.ToLower(field.Name)])
	}
	t.rows, t.probe = sync.OnceValue(t.countRows), sync.OnceValue(t.openProbe)
	return t
}

func (t *table) Name() string { return t.name }

func (t *table) Format() string { return t.format }

// Version implements catalog.Versioned.
func (t *table) Version() string { return t.set.Version }

func (t *table) Fields() []catalog.Field { return slices.Clone(t.set.Fields) }

func (t *table) Rows() catalog.RowCount { return t.rows() }

// Part implements catalog.Nested. It only notes the path, for the tables that scans open.
func (t *table) Part(field int, path catalog.Path) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if field >= len(t.set.Fields) {
		of := t.parts[field-len(t.set.Fields)]
		field, path = of.field, of.path.Then(path)
	}
	key := fmt.Sprintf("%d %#v", field, path)
	if _, known := t.partsByKey[key]; !known {
		t.partsByKey[key] = len(t.set.Fields) + len(t.parts)
		t.parts = append(t.parts, part{field, path})
	}
	return t.partsByKey[key]
}

// fieldIn gives the number that a field or a part has in an opened table.
func (t *table) fieldIn(opened catalog.Table, field int) int {
	if field < len(t.set.Fields) {
		return field
	}
	t.mu.Lock()
	p := t.parts[field-len(t.set.Fields)]
	t.mu.Unlock()
	return opened.(catalog.Nested).Part(p.field, p.path)
}

// rangeIn is what the set says of a field's values in a file.
func (t *table) rangeIn(file *fileset.File, field int) prune.Range {
	if field >= len(t.set.Fields) {
		return prune.Anything
	}
	if t.isPartition[field] {
		if value, has := partitionValue(file, t.set.Fields[field]); has {
			return prune.Only(value)
		}
	}
	stats := file.Statistics
	if stats == nil || stats.Column == nil {
		return prune.Anything
	}
	bounds := stats.Column(field)
	values := prune.Range{MayBeNull: bounds.Nulls != 0, MayBeValue: stats.Rows < 0 || bounds.Nulls != stats.Rows}
	values.MayHold = bounds.MayHold
	if bounds.Min != nil && bounds.Max != nil {
		values.MayBeValue, values.Bounded, values.Low, values.High = true, true, *bounds.Min, *bounds.Max
	}
	return values
}

// partitionValue gives a file's innermost value for a key. One that does not parse is left for the scan to report.
func partitionValue(file *fileset.File, field catalog.Field) (types.Value, bool) {
	for _, folder := range slices.Backward(file.Partition) {
		switch {
		case !strings.EqualFold(folder.Key, field.Name):
		case folder.Null:
			return types.NullOf(field.Type), true
		default:
			value, err := types.TryParse(field.Type, folder.Value)
			return value, err == nil
		}
	}
	return types.Value{}, false
}

// liveRows is how many rows a file gives. If exact is false, it is the most, or -1 where the set does not say.
func liveRows(file *fileset.File) (rows int64, exact bool) {
	switch {
	case file.Statistics == nil || file.Statistics.Rows < 0:
		return -1, false
	case file.Deleted == nil:
		return file.Statistics.Rows, true
	}
	deleted := file.Deleted.Count()
	return max(file.Statistics.Rows-max(deleted, 0), 0), deleted >= 0
}
