package stages

import (
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages/record"
)

const (
	// partitionBytes is a hash table that stays in one core's cache.
	partitionBytes = 512 << 10
	// writerBytes is what each worker needs for each partition that it writes.
	writerBytes   = 256 << 10
	maxPartitions = 256
	// fewGroups are merged by one worker sooner than they are partitioned.
	fewGroups = 2048
)

// exchange says where a stage leaves its rows.
func (l *layout) exchange(c *cut, root Node) *Exchange {
	keys := expr.IDs(c.keys)
	switch {
	case c.role == roleResult:
		return nil
	case c.role == roleSort && c.limit == 0:
		return &Exchange{Kind: record.ExchangeRange, Partitions: 1}
	case c.role == roleAggregate && len(keys) > 0:
		return &Exchange{Kind: record.ExchangeHash, Keys: keys, Partitions: l.groupPartitions(c)}
	case c.role == roleWindow && len(keys) > 0:
		rows := l.estimator.Of(c.node)
		return &Exchange{Kind: record.ExchangeHash, Keys: keys, Partitions: l.partitionsFor(rows.Rows * rows.Width(c.needed))}
	case c.join != nil && l.isShuffled(c.join):
		return &Exchange{Kind: record.ExchangeHash, Keys: keys, Partitions: l.joinPartitions(c.join)}
	case c.role == roleBuild:
		return &Exchange{Kind: record.ExchangeBroadcast, Keys: l.withJoinColumns(keys, root), Partitions: 1}
	case c.role == roleShared:
		return &Exchange{Kind: record.ExchangeShared, Keys: l.withJoinColumns(nil, root), Partitions: 1}
	case c.role == roleMeasure:
		return &Exchange{Kind: record.ExchangeGather, Keys: l.withJoinColumns(nil, root), Partitions: 1}
	}
	return &Exchange{Kind: record.ExchangeGather, Partitions: 1}
}

// withJoinColumns adds the other columns by which a stage's rows will be joined, so that they are measured too.
func (l *layout) withJoinColumns(keys []expr.ColumnID, root Node) []expr.ColumnID {
	var listed logical.ColumnSet
	var all []expr.ColumnID
	for _, id := range append(keys, expr.IDs(l.joinColumns.Keep(root.Info().Columns))...) {
		if !listed.Has(id) {
			listed, all = listed.With(id), append(all, id)
		}
	}
	return all
}

func (l *layout) groupPartitions(c *cut) int {
	groups := l.estimator.Of(c.node)
	bound := 1.0
	for _, key := range c.keys {
		column := groups.Column(key.ID)
		bound *= column.Domain
	}
	if bound <= fewGroups && l.options.Partitions == 0 {
		return 1
	}
	return l.partitionsFor(estimate.TableBytes(groups.Rows, groups.Width(logical.Given(c.node))))
}

// joinPartitions is the same for both sides, and is that of a side that is partitioned already.
func (l *layout) joinPartitions(n *logical.Join) int {
	for _, side := range n.Children() {
		if finished, ok := side.(*logical.Finished); ok && finished.Plain {
			if exchange := l.results[finished.Stage].stage.Exchange; exchange.Kind == record.ExchangeHash {
				return exchange.Partitions
			}
		}
	}
	return l.partitionsFor(l.tableBytes(n))
}

// partitionsFor gives each worker several partitions, and each partition a table that stays in cache.
func (l *layout) partitionsFor(bytes float64) int {
	if l.options.Partitions > 0 {
		return l.options.Partitions
	}
	wanted := int(min(max(math.Ceil(bytes/partitionBytes), 2*float64(l.options.Threads)), maxPartitions))
	affordable := max(l.options.MemoryLimit/int64(l.options.Threads*writerBytes), 1)
	return min(1<<bits.Len(uint(wanted-1)), 1<<(bits.Len64(uint64(affordable))-1))
}
