package aggregate

import (
	"bytes"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// runFinder hashes only the first of several rows in a row that have one key, as clustered and hot keys do.
type runFinder struct {
	// repeats says of each row but the first whether it has the key of the row before.
	repeats    []bool
	heads, ids []int32
	keys       *vector.Batch
}

// findOrAdd does what groups.findOrAdd does. A glance at the first rows says whether to look for runs.
func (r *runFinder) findOrAdd(g *groups, keys []*vector.Vector, ids []int32) error {
	const glance = 32
	n := len(ids)
	if n <= glance || 2*r.countRepeats(keys, glance) < glance || 2*r.countRepeats(keys, n) < n {
		return g.findOrAdd(keys, n, ids)
	}
	heads, runs := vector.Resize(r.heads, n), 1
	heads[0], ids[0] = 0, 0
	for i, repeats := range r.repeats {
		heads[runs] = int32(i + 1)
		runs += types.BoolToInt(!repeats)
		ids[i+1] = int32(runs - 1)
	}
	if r.heads, r.ids = heads, vector.Resize(r.ids, runs); r.keys == nil {
		r.keys = vector.NewBatch(len(keys))
	}
	r.keys.Gather(&vector.Batch{Columns: keys}, heads[:runs])
	if err := g.findOrAdd(r.keys.Columns, runs, r.ids); err != nil {
		return err
	}
	for row, run := range ids {
		ids[row] = r.ids[run]
	}
	return nil
}

func (r *runFinder) countRepeats(keys []*vector.Vector, n int) int {
	rows := vector.AllRows(n)
	r.repeats = kernel.AllTrue(r.repeats, n-1)
	for _, key := range keys {
		kernel.MatchPairs(key, rows[:n-1], key, rows[1:], r.repeats)
	}
	return bytes.Count(memory.Bytes(r.repeats), []byte{1})
}
