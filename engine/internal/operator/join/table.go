package join

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// indexBytesPerRow bounds what any index of the keys takes beside the rows.
const indexBytesPerRow = 24

// TableBytes is about the memory that a table of a build side needs.
func (s *Spec) TableBytes(build Side) int64 {
	rows, _ := exchange.Size(build.Pages)
	if rows > exchange.MaxTableRows {
		return 1 << 62
	}
	perRow := indexBytesPerRow
	if s.isSearched {
		perRow += sortedBytesPerRow + len(s.branches)*branchBytesPerRow + len(s.ranked)*scaleBytesPerRow
	}
	size := exchange.TableBytes(build.Pages, build.Columns) + rows*int64(perRow)
	if len(s.ranked) > 0 { // A scale has a copy of its text.
		size += int64(len(s.ranked)) * exchange.TableBytes(build.Pages, build.Positions(s.searched[buildSide].positions))
	}
	return size
}

// Table is the build side, indexed by its keys. Any number of workers can probe it.
type Table struct {
	spec *Spec
	rows *exchange.Table
	keys []*vector.Vector
	index
	// sorted, if set, searches the long chains of the index.
	sorted *sortedIndex
	scales []scale
	// matched is written by all workers without a lock: they only ever store true.
	matched []bool
	coded   []codedColumn
	// share, if set, is the pairs that the table outputs.
	share *share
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
	if err == nil && spec.isSearched && t.chained.Load() {
		err = t.buildSorted(env)
	}
	if err == nil && len(t.keys) == 0 && t.sorted == nil {
		env.Note("nested loop")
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
	if len(t.keys) == 0 {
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

// chainFinder looks keys up in a table. It serves one worker.
type chainFinder struct {
	heads  pairs
	hashes hashScratch
	flags  []bool
}

// find pairs each of n rows that has a chain with the chain's first row. The pairs are lent until the next call.
func (f *chainFinder) find(t *Table, keys []*vector.Vector, n int) pairs {
	f.heads.resize(n)
	heads := t.lookUp(keys, f.heads, &f.hashes)
	if t.base > 0 { // The slot of a NULL holds zero, which lies below these dense keys.
		return heads
	}
	for k, key := range keys {
		if key.Valid == nil || t.spec.NullsMatch[k] && t.buckets != nil {
			continue
		}
		f.flags = vector.Resize(f.flags, len(heads.probe))
		for i, row := range heads.probe {
			f.flags[i] = !key.IsNull(int(row))
		}
		heads = heads.keep(f.flags)
	}
	return heads
}

// CanRewind is false if probing takes rows out of the index.
func (t *Table) CanRewind() bool { return t.sorted == nil || !t.spec.retiresBuildRows() }

// Rewind readies the table for another probe side.
func (t *Table) Rewind() {
	if t.spec.BuildRows != None {
		t.countMatched()
		clear(t.matched)
	}
}

func (t *Table) countMatched() {
	if t.spec.Pairs {
		t.spec.Matches.BuildRows.Add(countTrue(t.matched))
	}
}

// Free counts the rows that matched, and gives back the table's memory.
func (t *Table) Free() {
	t.countMatched()
	t.matched = nil
	t.rows.Free()
	freeScales(t.scales)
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
