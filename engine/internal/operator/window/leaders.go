package window

import (
	"math"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/vector"
)

// Leaders is a top-N for each partition, on the way to a window of which only ranks up to N are read.
//
// A row that has N strictly better rows in its partition ranks above N, and so does every row that it could push
// back. It is dropped before it is stored and sorted. For each partition, a heap holds the order words of the N best
// first keys so far. Words never order two values the wrong way round, so a worse word means a worse row, and a row
// whose word ties is kept. Dropping is only an optimization: it ends once the heaps outgrow the allowance, or while
// nearly all rows pass.
type Leaders struct {
	env   operator.Env
	next  operator.Emit
	key   sorting.Key
	limit int
	// partitions is nil once rows are only passed on.
	partitions *aggregate.Totals
	// heaps has limit words for each partition, the worst first. A better row has a greater word, so zeros are vacant.
	heaps []uint64
	// seen and passed count rows since the last trial.
	seen, passed int

	ids, rows []int32
	words     []uint64
	out       *vector.Batch
}

// NewLeaders makes one worker's filter.
func NewLeaders(
	env operator.Env, input, partitionBy []expr.Column, first expr.SortKey, limit int64, next operator.Emit,
) (*Leaders, error) {
	spec, err := aggregate.NewSpec(input, partitionBy, nil)
	if err != nil {
		return nil, err
	}
	env.Allowance /= 2
	l := &Leaders{env: env, next: next, limit: int(limit), out: vector.NewBatch(len(input))}
	l.key = sorting.Key{
		Column: expr.Position(input, first.Column.ID), Descending: first.Descending, NullsFirst: first.NullsFirst,
	}
	l.partitions, err = aggregate.NewTotals(env, spec)
	return l, err
}

// Push passes on the rows of a batch that may rank within the limit.
func (l *Leaders) Push(b *vector.Batch) error {
	if pays, err := l.assign(b); err != nil {
		return err
	} else if !pays {
		l.Close()
		return l.next(b)
	}
	l.loadWords(b.Columns[l.key.Column])
	rows := vector.Resize(l.rows, b.Rows)[:0]
	for row, word := range l.words {
		if at := int(l.ids[row]) * l.limit; word >= l.heaps[at] {
			replaceWorst(l.heaps[at:at+l.limit], word)
			rows = append(rows, int32(row))
		}
	}
	l.rows, l.seen, l.passed = rows, l.seen+b.Rows, l.passed+len(rows)
	switch len(rows) {
	case 0:
		return nil
	case b.Rows:
		return l.next(b)
	}
	l.env.Note("dropped rows that could not rank high enough")
	l.out.Gather(b, rows)
	return l.next(l.out)
}

// assign finds each row's partition and gives it a heap. It reports false if filtering should end.
func (l *Leaders) assign(b *vector.Batch) (pays bool, err error) {
	const trialRows = 256 << 10
	if l.partitions == nil || l.seen >= trialRows && 8*l.passed > 7*l.seen {
		return false, nil
	}
	if l.seen >= trialRows {
		l.seen, l.passed = 0, 0
	}
	l.ids = vector.Resize(l.ids, b.Rows)
	if fit, err := l.partitions.Add(b, l.ids); !fit {
		return false, err
	}
	words := l.partitions.Groups() * l.limit
	if words <= len(l.heaps) {
		return true, nil
	}
	if 8*int64(2*words+len(l.heaps)) > l.env.Allowance {
		return false, nil
	}
	return true, operator.Regrow(l.env.Account, &l.heaps, 2*words)
}

func (l *Leaders) loadWords(key *vector.Vector) {
	l.words = vector.Resize(l.words, len(l.ids))
	if sorting.OrderWords(key, l.words); !l.key.Descending {
		for row, word := range l.words {
			l.words[row] = ^word
		}
	}
	var null uint64
	if l.key.NullsFirst {
		null = math.MaxUint64
	}
	for row := 0; key.Valid != nil && row < len(l.words); row++ {
		if key.IsNull(row) {
			l.words[row] = null
		}
	}
}

// replaceWorst puts a word in the place of a heap's least.
func replaceWorst(heap []uint64, word uint64) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= word {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = word
}

// Close frees the heaps. It may be called again.
func (l *Leaders) Close() {
	if l.partitions != nil {
		l.partitions.Free()
	}
	l.partitions = nil
	operator.Release(l.env.Account, &l.heaps)
}
