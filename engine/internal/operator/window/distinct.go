package window

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// distinctFrame aggregates the distinct values of a frame that moves. It counts the copies of each value, so a row that
// enters or leaves changes the result only if it is the first or the last copy.
//
// Nothing is subtracted, for the reasons that slider gives. Each value has a leaf of a binary tree, whose other nodes
// merge their children, so a change costs one path to the root. A count needs no tree.
type distinctFrame struct {
	rows   *sequence
	call   *call
	folder aggregate.Folder
	// Each piece of the frame has a cursor at its start and one at its end.
	starts, ends [len(pieces{})]*cursor
	frame        pieces

	values map[[2]types.Value]distinctValue
	// tree has its root at 1, and its leaves in its second half. free lists the leaves without a value.
	tree      []aggregate.Running
	free      []int32
	textBytes int64
}

type distinctValue struct {
	copies int64
	leaf   int32
}

func slidingDistinct(c *call, at *place, folder aggregate.Folder) func(pieces) types.Value {
	d := &distinctFrame{rows: at.rows, call: c, folder: folder, values: map[[2]types.Value]distinctValue{}}
	for i := range d.frame {
		d.starts[i], d.ends[i] = at.rows.cursor(c.args...), at.rows.cursor(c.args...)
	}
	return d.moveTo
}

func (d *distinctFrame) moveTo(next pieces) types.Value {
	if end := max(d.frame[0].end, d.frame[2].end); next[0].start >= end && len(d.values) > 0 {
		// No row stays, as where a partition begins.
		d.values, d.frame, d.textBytes = map[[2]types.Value]distinctValue{}, pieces{}, 0
		d.tree, d.free = nil, nil
	}
	for i, to := range next {
		from := d.frame[i]
		d.count(d.starts[i], span{to.start, min(to.end, from.start)}, 1)
		d.count(d.ends[i], span{max(to.start, from.end), to.end}, 1)
		d.count(d.starts[i], span{from.start, min(from.end, to.start)}, -1)
		d.count(d.ends[i], span{max(from.start, to.end), from.end}, -1)
	}
	if d.frame = next; d.call.Traits().Counts() {
		return types.Value{Type: d.call.Output.Type, I64: int64(len(d.values))}
	}
	var whole aggregate.Running
	if d.tree != nil {
		whole = d.tree[1]
	}
	result, err := d.folder.Result(&whole)
	d.rows.fail(err)
	return result
}

// count adds one copy of the value in each of some rows, or with a change of -1 takes one away.
func (d *distinctFrame) count(args *cursor, rows span, change int64) {
	const bytesPerValue, bytesPerNode = 320, 112
	for row := rows.start; row < rows.end && d.rows.err == nil; row++ {
		at := args.seek(row)
		if slices.ContainsFunc(args.columns, func(v *vector.Vector) bool { return v.IsNull(at) }) {
			continue
		}
		key := distinctKey(args.columns, at)
		value := d.values[key]
		switch value.copies += change; {
		case value.copies == 0:
			d.release(value.leaf)
			d.textBytes -= int64(len(key[0].Str))
			delete(d.values, key)
			continue
		case value.copies == 1 && change > 0:
			value.leaf = d.take(args.columns, at)
			d.textBytes += int64(len(key[0].Str))
			d.rows.hold(d.call, d.textBytes+int64(len(d.values)*bytesPerValue+len(d.tree)*bytesPerNode))
		}
		d.values[key] = value
	}
}

// take gives a value a leaf.
func (d *distinctFrame) take(args []*vector.Vector, row int) int32 {
	if d.call.Traits().Counts() {
		return 0
	}
	if len(d.free) == 0 {
		d.grow()
	}
	leaf := d.free[len(d.free)-1]
	d.free = d.free[:len(d.free)-1]
	d.set(leaf, d.folder.Of(args, 0, row))
	return leaf
}

func (d *distinctFrame) release(leaf int32) {
	if d.tree != nil {
		d.free = append(d.free, leaf)
		d.set(leaf, aggregate.Running{})
	}
}

func (d *distinctFrame) set(leaf int32, to aggregate.Running) {
	node := len(d.tree)/2 + int(leaf)
	for d.tree[node] = to; node > 1; {
		node /= 2
		d.merge(node)
	}
}

func (d *distinctFrame) merge(node int) {
	d.tree[node] = d.tree[2*node]
	d.rows.fail(d.folder.Merge(&d.tree[node], &d.tree[2*node+1]))
}

// grow doubles the leaves. Each keeps its number.
func (d *distinctFrame) grow() {
	old := d.tree[len(d.tree)/2:]
	leaves := max(2*len(old), 2)
	d.tree = make([]aggregate.Running, 2*leaves)
	copy(d.tree[leaves:], old)
	for leaf := leaves - 1; leaf >= len(old); leaf-- {
		d.free = append(d.free, int32(leaf))
	}
	for node := leaves - 1; node >= 1; node-- {
		d.merge(node)
	}
}
