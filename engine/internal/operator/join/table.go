package join

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// indexBytesPerRow bounds what any index takes beside the rows.
const indexBytesPerRow = 24

// Side is the rows of one side of a join, in pages.
type Side struct {
	Schema []types.Type
	Pages  []*exchange.Page
	// Columns has the position in Schema of each of the side's columns.
	Columns []int
	// Consume says that the pages have no other reader, and may be freed.
	Consume bool
}

// TableBytes is about the memory that a table of a build side needs.
func (s *Spec) TableBytes(build Side) int64 {
	rows, _ := exchange.Size(build.Pages)
	if rows > exchange.MaxTableRows {
		return 1 << 62
	}
	return exchange.TableBytes(build.Pages, build.Columns) +
		rows*int64(indexBytesPerRow+len(s.alternatives)*alternativeBytesPerRow)
}

func (s Side) release() {
	if s.Consume {
		exchange.Free(s.Pages)
	}
}

// Table is the build side, indexed by its keys. Any number of workers can probe it.
type Table struct {
	spec *Spec
	rows *exchange.Table
	keys []*vector.Vector
	index
	// ranges replaces the index if the spec has bounds.
	ranges *rangeIndex
	// branches, if set, has an index for each branch of an OR.
	branches []branchIndex
	// matched is written by all workers without a lock: they only ever store true.
	matched []bool
	coded   []codedColumn
}

// NewTable loads and indexes the build side. It may use spare bytes beyond
// spec.TableBytes for a faster index.
func NewTable(env operator.Env, spec *Spec, build Side, spare int64, parallel exchange.Parallel) (*Table, error) {
	rows, err := exchange.Load(env.Account, build.Schema, build.Pages, build.Columns, parallel)
	if err != nil {
		return nil, err
	}
	build.release()
	t := &Table{spec: spec, rows: rows}
	t.account, t.parallel, t.size = env.Account, parallel, rows.Rows
	for _, key := range spec.BuildKeys {
		t.keys = append(t.keys, rows.Columns[key])
	}
	if spare, err = t.codeColumns(spare); err == nil {
		err = t.buildIndex(env, spare)
	}
	if err == nil && (spec.BuildRows != None || spec.Pairs) {
		t.matched, err = allocate[bool](&t.index, rows.Rows)
	}
	if err != nil {
		t.Free()
		return nil, err
	}
	return t, nil
}

// buildIndex picks the cheapest index that the keys allow.
func (t *Table) buildIndex(env operator.Env, spare int64) error {
	const cachedSlots, slotsPerRow, cachedBits, bitsPerRow = 128 << 10, 8, 8 << 20, 512
	if len(t.spec.bounds) > 0 && t.size > 1 {
		env.Note("sorted index on the inequalities")
		return t.buildRanges()
	}
	if len(t.spec.alternatives) > 0 && t.size > 1 {
		if err := t.buildBranches(); err != nil {
			return err
		}
	}
	if t.branches != nil {
		env.Note("hash index for each branch of the OR")
		return t.chainAll()
	}
	if len(t.keys) == 0 {
		env.Note("nested loop")
		return t.chainAll()
	}
	key := t.keys[0]
	if len(t.keys) == 1 && key.Layout == types.LayoutInt64 && (key.Valid == nil || !t.spec.NullsMatch[0]) {
		keys, err := t.summarize(key)
		if err != nil {
			return err
		}
		low, high, found := keys.Min, keys.Max, keys.Ranged
		rows := uint64(t.size)
		span, room := uint64(high-low), rows*(indexBytesPerRow-8)+uint64(max(spare, 1<<10))
		fitsBitmap := found && span < max(cachedBits, bitsPerRow*rows) && span/5 < room
		switch {
		case fitsBitmap && t.spec.onlyKeysMatter():
			env.Note("bitmap of dense keys")
			return t.buildBitmap(key, low, span+1)
		case found && span < max(cachedSlots, slotsPerRow*rows) && 4*span < room:
			env.Note("array index on dense keys")
			return t.buildArray(key, low, span+1)
		case fitsBitmap:
			env.Note("bitmap index on dense keys")
			return t.buildRanked(key, low, span+1)
		}
	}
	env.Note("hash index")
	return t.buildHashed(t.keys, t.spec.NullsMatch, spare)
}

// Rows is the number of build rows.
func (t *Table) Rows() int { return t.size }

// canRepeat reports whether a probe row may match several rows.
func (t *Table) canRepeat() bool { return t.chained.Load() || t.ranges != nil || t.branches != nil }

// Free counts the rows that matched, and gives back the table's memory.
func (t *Table) Free() {
	if t.spec.Pairs {
		t.spec.Matches.BuildRows.Add(countTrue(t.matched))
	}
	t.matched = nil
	t.rows.Free()
	for _, block := range t.blocks {
		t.account.Free(block)
	}
	t.blocks = nil
}

func allocate[T any](x *index, n int) ([]T, error) {
	values, err := exchange.MakeShared[T](x.account, n, x.parallel)
	if values != nil {
		x.blocks = append(x.blocks, memory.Bytes(values))
	}
	return values, err
}
