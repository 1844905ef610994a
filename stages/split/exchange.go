package split

import (
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

const (
	// partitionBytes is the size of a hash table that stays in one core's cache.
	partitionBytes = 512 << 10
	// writerBytes is what each worker needs for each partition that it writes.
	writerBytes   = 256 << 10
	maxPartitions = 256
	// Up to fewGroups, one worker merges the groups faster than they can be partitioned.
	fewGroups = 2048
)

// exchange says where a stage leaves its rows.
func (l *Layout) exchange(c *Cut, root stages.Node) *stages.Exchange {
	keys := expr.IDs(c.Keys)
	hashed := func(partitions int) *stages.Exchange {
		return &stages.Exchange{Kind: record.ExchangeHash, Keys: keys, Partitions: partitions, Top: c.top}
	}
	switch {
	case c.Role == RoleResult:
		return nil
	case c.Role == RoleSort && c.limit == 0:
		return &stages.Exchange{Kind: record.ExchangeRange, Partitions: 1}
	case c.Role == RoleAggregate && len(keys) > 0:
		return hashed(l.groupPartitions(c))
	case c.Role == RoleWindow && len(keys) > 0:
		rows := l.Estimator.Of(c.Node)
		return hashed(l.partitionsFor(rows.Rows * rows.Width(c.needed)))
	case c.Join != nil && l.IsShuffled(c.Join):
		return hashed(l.joinPartitions(c.Join))
	case c.Role == RoleBuild:
		return &stages.Exchange{Kind: record.ExchangeBroadcast, Keys: l.withJoinColumns(keys, root), Partitions: 1}
	case c.Role == RoleShared:
		return &stages.Exchange{Kind: record.ExchangeShared, Keys: l.withJoinColumns(nil, root), Partitions: 1}
	case c.Role == RoleMeasure:
		return &stages.Exchange{Kind: record.ExchangeGather, Keys: l.withJoinColumns(nil, root), Partitions: 1}
	}
	return &stages.Exchange{Kind: record.ExchangeGather, Partitions: 1, Top: c.top}
}

// withJoinColumns adds the other columns by which a stage's rows will be joined, so that they are measured too.
func (l *Layout) withJoinColumns(keys []expr.ColumnID, root stages.Node) []expr.ColumnID {
	var listed logical.ColumnSet
	var all []expr.ColumnID
	for _, id := range append(keys, expr.IDs(l.JoinColumns.Keep(root.Info().Columns))...) {
		if !listed.Has(id) {
			listed, all = listed.With(id), append(all, id)
		}
	}
	return all
}

func (l *Layout) groupPartitions(c *Cut) int {
	groups := l.Estimator.Of(c.Node)
	bound := 1.0
	for _, key := range c.Keys {
		column := groups.Column(key.ID)
		bound *= column.Domain
	}
	if bound <= fewGroups && l.splitter.options.Partitions == 0 {
		return 1
	}
	return l.partitionsFor(estimate.TableBytes(groups.Rows, groups.Width(logical.Given(c.Node))))
}

// joinPartitions gives the number for both sides. If one side is partitioned already, the other follows it.
func (l *Layout) joinPartitions(n *logical.Join) int {
	for _, side := range n.Children() {
		if finished, ok := side.(*logical.Finished); ok && finished.Plain {
			if exchange := l.splitter.finished[finished.Stage].Exchange; exchange.Kind == record.ExchangeHash {
				return exchange.Partitions
			}
		}
	}
	return l.partitionsFor(l.TableBytes(n))
}

// partitionsFor gives each worker several partitions, and each partition a table that stays in cache.
func (l *Layout) partitionsFor(bytes float64) int {
	options := l.splitter.options
	if options.Partitions > 0 {
		return options.Partitions
	}
	wanted := int(min(max(math.Ceil(bytes/partitionBytes), 2*float64(options.Threads)), maxPartitions))
	affordable := max(options.MemoryLimit/int64(options.Threads*writerBytes), 1)
	return min(1<<bits.Len(uint(wanted-1)), 1<<(bits.Len64(uint64(affordable))-1))
}
