package window

import (
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// flag is one of the columns that end the sorted rows.
type flag int

const (
	beginsPartition flag = iota
	beginsPeers
)

var allFlags = [...]flag{beginsPartition, beginsPeers}

// boundaries finds where partitions and groups of peers begin in sorted rows.
type boundaries struct {
	keys        []sorting.Key
	partitionBy int
	// last has the keys of the row before the batch, if there is one.
	last  []types.Value
	same  []bool
	flags []*vector.Vector
}

func newBoundaries(spec *Spec) *boundaries {
	return &boundaries{
		keys: spec.sort.Keys, partitionBy: spec.partitionBy, flags: vector.NewBatch(len(allFlags)).Columns,
	}
}

// find lends the two flags of each row of the next batch.
func (f *boundaries) find(b *vector.Batch) []*vector.Vector {
	rows := vector.AllRows(b.Rows)
	f.same = kernel.AllTrue(f.same, b.Rows)
	f.same[0] = f.last != nil
	first := 0
	for i, end := range []int{f.partitionBy, len(f.keys)} {
		for k := first; k < end; k++ {
			column := b.Columns[f.keys[k].Column]
			kernel.MatchPairs(column, rows[1:], column, rows, f.same[1:])
			value := column.Value(0)
			f.same[0] = f.same[0] && value.Null == f.last[k].Null &&
				(value.Null || types.Compare(value, f.last[k]) == 0)
		}
		first = end
		f.flags[i].Reset(types.Boolean, b.Rows)
		for row, same := range f.same {
			f.flags[i].Bool[row] = !same
		}
	}
	f.follow(b)
	return f.flags
}

// follow makes a batch the one before the next.
func (f *boundaries) follow(b *vector.Batch) {
	f.last = make([]types.Value, len(f.keys))
	for k, key := range f.keys {
		f.last[k] = b.Columns[key.Column].Value(b.Rows - 1)
	}
}
