package join

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// The keys lead a probe row to a chain of build rows, and a join without keys has one chain of them all. A short chain
// is walked. The rows of long chains get a sorted index for each branch of the residual, so a hot or a weak key costs
// no more than a join without keys, and a join on a good key pays nothing.
//
// An entry of the index has a group, which stands for its chain and the branch's equalities, and the words of up to two
// bounds. Entries are sorted by group and first word, so those that meet the first bound are a prefix of their group.
// Above them stands a tree, in which each node has the least second word below it. So the next entry that meets the
// second bound too is found in logarithmic time, however the intervals overlap. The first such entry is found more
// quickly, by a binary search of the least second word so far.

const (
	// longChain is the length from which searching a chain is quicker than walking it.
	longChain = 32
	// A node of the tree has 1<<fanBits children, which fill one cache line.
	fanBits = 3
	fan     = 1 << fanBits

	// These bound what the index takes for each row: once, for each branch, and for each scale apart from its text.
	sortedBytesPerRow, branchBytesPerRow, scaleBytesPerRow = 8, 54, 16
)

type sortedIndex struct {
	// heads has the head of each row's chain, plus one. It is nil without keys.
	heads []int32
	// lengths has the length of each head's chain, counted up to long. It is nil if all chains count as long.
	lengths []int32
	long    int32

	branches []branchIndex
}

func (x *sortedIndex) isLong(head int32) bool { return x.lengths == nil || x.lengths[head] >= x.long }

type branchIndex struct {
	entries []entry
	// groups ends with one that starts after all entries. slots has the first group for each range of ids.
	groups []group
	slots  []int32
	// least is the tree, by level. A node of level 0 covers a block of entries.
	least [][]uint64
	// leastSoFar has the least second word in each entry's group, up to that entry. It is nil without a second bound.
	leastSoFar []uint64
	// places has each row's entry, plus one. It is nil unless a later branch must know what this one proposes.
	places []int32
	scales [2]*scale
}

type entry struct {
	first, second uint64
	group         uint32
	row           int32
}

type group struct {
	id    uint32
	start int32
	// open is the first entry that is not known to be retired.
	open int32
}

var errNotLocated = errors.New("an expression of the build side failed")

// buildSorted leaves the table without a sorted index if no chain is long, or if its rows cannot be located.
func (t *Table) buildSorted(env operator.Env) error {
	x := &sortedIndex{long: int32(min(longChain, env.BatchRows)), branches: make([]branchIndex, len(t.spec.branches))}
	allLong := len(t.keys) == 0 || len(t.spec.Order) > 0
	if !allLong && !t.samplesLongChain(int(x.long)) {
		return nil
	}
	rows, err := t.measureChains(x, allLong)
	if err == nil {
		err = t.buildScales(x, rows)
	}
	if err == nil {
		err = t.fillEntries(x, rows)
	}
	for i := 0; i < len(x.branches) && err == nil; i++ {
		err = t.arrange(&x.branches[i], &t.spec.branches[i], t.spec.Pairs && i < t.spec.choices[len(t.spec.choices)-1].first)
	}
	switch {
	case errors.Is(err, errNotLocated):
		return nil
	case len(x.branches) > len(t.spec.choices):
		env.Note("sorted index for each range")
	case len(x.branches) > 1:
		env.Note("sorted index for each branch of the OR")
	case allLong:
		env.Note("sorted index")
	default:
		env.Note("sorted index within frequent keys")
	}
	t.sorted = x
	return err
}

// samplesLongChain follows the chain from one row in every long. It seldom misses one that is a few times as long.
func (t *Table) samplesLongChain(long int) bool {
	for first := 0; first < t.size; first += long {
		at, length := min(first+int(kernel.Mix(uint64(first))>>32)%long, t.size-1), 0
		for ; at >= 0 && length < long; length++ {
			at = int(t.next[at]) - 1
		}
		if length == long {
			return true
		}
	}
	return false
}

// measureChains finds each row's chain, and counts the rows of the long ones.
func (t *Table) measureChains(x *sortedIndex, allLong bool) (rows int, err error) {
	if len(t.keys) == 0 {
		return t.size, nil
	}
	if x.heads, err = allocate[int32](&t.index, t.size); err == nil && !allLong {
		x.lengths, err = allocate[int32](&t.index, t.size)
	}
	if err != nil {
		return 0, err
	}
	err = t.eachRange(func(first, end int) {
		var finder chainFinder
		keys, view := &vector.Batch{Columns: t.keys, Rows: t.size}, &vector.Batch{}
		for ; first < end; first += vector.BatchRows {
			part := view.Slice(keys, first, min(vector.BatchRows, end-first))
			found := finder.find(t, part.Columns, part.Rows)
			for i, head := range found.build {
				x.heads[first+int(found.probe[i])] = head + 1
				if !allLong && atomic.LoadInt32(&x.lengths[head]) < x.long {
					atomic.AddInt32(&x.lengths[head], 1)
				}
			}
		}
	})
	for _, head := range x.heads {
		rows += types.BoolToInt(head > 0 && x.isLong(head-1))
	}
	return rows, err
}

// eachLong passes visit the searched columns of the rows in long chains, with each row's number and head.
func (t *Table) eachLong(x *sortedIndex, first, end int, visit func(b *vector.Batch, rows, heads []int32) error) error {
	searched := t.spec.searched[buildSide]
	batch := vector.NewBatch(len(searched.columns))
	var rows, heads []int32
	for first < end {
		for rows, heads = rows[:0], heads[:0]; first < end && len(rows) < vector.BatchRows; first++ {
			var head int32
			if x.heads != nil {
				head = x.heads[first] - 1
			}
			if head >= 0 && x.isLong(head) {
				rows, heads = append(rows, int32(first)), append(heads, head)
			}
		}
		if err := visit(searched.gather(batch, &t.rows.Batch, rows), rows, heads); err != nil {
			return err
		}
	}
	return nil
}

// buildScales makes one scale for each of the spec's ranked values, and gives it to the bounds that need it.
func (t *Table) buildScales(x *sortedIndex, rows int) error {
	ranked := t.spec.ranked
	for _, value := range ranked {
		t.scales = append(t.scales, scale{buffer: operator.NewBuffer(t.account, []types.Type{value.Type})})
	}
	for i := range x.branches {
		x.branches[i].scales = t.spec.scalesOf(&t.spec.branches[i], t.scales)
	}
	return t.parallel.Run(len(ranked), func(i int) error {
		s := &t.scales[i]
		evaluator, err := expr.NewEvaluator(t.account, ranked[i:i+1], t.spec.searched[buildSide].columns)
		if err = cmp.Or(err, s.buffer.Grow(rows)); err != nil {
			return err
		}
		defer s.sort()
		return t.eachLong(x, 0, t.size, func(b *vector.Batch, _, _ []int32) error { return s.add(evaluator, b) })
	})
}

func indexOf(exprs []*expr.Expr, wanted *expr.Expr) int {
	return slices.IndexFunc(exprs, func(e *expr.Expr) bool { return expr.Equal(e, wanted) })
}

// fillEntries gives each branch the entries of the rows that it admits, in no order.
func (t *Table) fillEntries(x *sortedIndex, rows int) (err error) {
	for i := range x.branches {
		if x.branches[i].entries, err = allocate[entry](&t.index, rows); err != nil {
			return err
		}
	}
	filled := make([]atomic.Int64, len(x.branches))
	err = t.parallel.Shares(t.size, leastRows, func(first, end int) error {
		locators, err := newLocators(t.account, t.spec, buildSide)
		if err != nil {
			return err
		}
		return t.eachLong(x, first, end, func(b *vector.Batch, rows, heads []int32) error {
			for i := range locators {
				l, index := &locators[i], &x.branches[i]
				if !l.locate(b, heads, index.scales) {
					return errNotLocated
				}
				admitted := int64(len(rows)) - countTrue(l.excluded)
				at := filled[i].Add(admitted) - admitted
				for k, row := range rows {
					if !l.excluded[k] {
						index.entries[at] = entry{l.words[0][k], l.words[1][k], l.groups[k], row}
						at++
					}
				}
			}
			return nil
		})
	})
	for i := range x.branches {
		x.branches[i].entries = x.branches[i].entries[:filled[i].Load()]
	}
	return err
}

// arrange sorts a branch's entries, and builds what leads to them.
func (t *Table) arrange(x *branchIndex, b *branch, withPlaces bool) (err error) {
	if len(x.entries) == 0 {
		return nil
	}
	if err = sortEntries(x.entries, t.tieBreaker(), t.parallel); err == nil {
		err = t.buildGroups(x)
	}
	if err == nil {
		err = t.buildTree(x)
	}
	if err == nil && len(b.bounds) > 1 && b.bounds[1].kind != byNothing {
		err = t.buildLeastSoFar(x)
	}
	if err != nil || !withPlaces {
		return err
	}
	if x.places, err = allocate[int32](&t.index, t.size); err != nil {
		return err
	}
	return t.parallel.Shares(len(x.entries), leastRows, func(first, end int) error {
		for at := first; at < end; at++ {
			x.places[x.entries[at].row] = int32(at + 1)
		}
		return nil
	})
}

// tieBreaker orders entries with equal words. It is nil if any order of them will do.
func (t *Table) tieBreaker() func(a, b entry) int {
	order := t.spec.order
	if order == nil {
		return nil
	}
	first := t.spec.branches[0].bounds[0].kind
	hasNulls := t.rows.Columns[order.Keys[0].Column].Valid != nil
	if len(order.Keys) == 1 && (first == byExact || first == byOrder && !hasNulls) {
		return nil
	}
	return func(a, b entry) int { return order.Compare(t.rows.Columns, int(a.row), int(b.row)) }
}

func (t *Table) buildGroups(x *branchIndex) (err error) {
	count := 1
	for at := 1; at < len(x.entries); at++ {
		count += types.BoolToInt(x.entries[at].group != x.entries[at-1].group)
	}
	if x.groups, err = allocate[group](&t.index, count+1); err != nil {
		return err
	}
	if x.slots, err = allocate[int32](&t.index, count); err != nil {
		return err
	}
	made, slot := 0, 0
	for at := range x.entries {
		id := x.entries[at].group
		if at > 0 && id == x.entries[at-1].group {
			continue
		}
		for ; slot <= x.slotOf(id); slot++ {
			x.slots[slot] = int32(made)
		}
		x.groups[made] = group{id, int32(at), int32(at)}
		made++
	}
	for ; slot < count; slot++ {
		x.slots[slot] = int32(count)
	}
	x.groups[count].start = int32(len(x.entries))
	return nil
}

func (x *branchIndex) slotOf(id uint32) int { return int(uint64(id) * uint64(len(x.slots)) >> 32) }

// findGroup gives the position of a group, or -1.
func (x *branchIndex) findGroup(id uint32) int {
	for at := int(x.slots[x.slotOf(id)]); at < len(x.slots) && x.groups[at].id <= id; at++ {
		if x.groups[at].id == id {
			return at
		}
	}
	return -1
}

func (t *Table) buildTree(x *branchIndex) error {
	var sizes []int
	total := 0
	for size := len(x.entries); size > 1 || sizes == nil; total += size {
		size = (size + fan - 1) >> fanBits
		sizes = append(sizes, size)
	}
	nodes, err := allocate[uint64](&t.index, total)
	if err != nil {
		return err
	}
	for _, size := range sizes {
		x.least, nodes = append(x.least, nodes[:size]), nodes[size:]
	}
	for block := range x.least[0] {
		x.least[0][block] = retired
		for _, e := range children(x.entries, block) {
			x.least[0][block] = min(x.least[0][block], e.second)
		}
	}
	for level := 1; level < len(x.least); level++ {
		for node := range x.least[level] {
			x.least[level][node] = slices.Min(children(x.least[level-1], node))
		}
	}
	return nil
}

func (t *Table) buildLeastSoFar(x *branchIndex) (err error) {
	if x.leastSoFar, err = allocate[uint64](&t.index, len(x.entries)); err != nil {
		return err
	}
	for at, e := range x.entries {
		if x.leastSoFar[at] = e.second; at > 0 && e.group == x.entries[at-1].group {
			x.leastSoFar[at] = min(e.second, x.leastSoFar[at-1])
		}
	}
	return nil
}

func children[T any](level []T, parent int) []T {
	return level[parent<<fanBits : min(len(level), (parent+1)<<fanBits)]
}

// nextBlock gives the first block from block on that may have a second word of at most limit, or else end.
func (x *branchIndex) nextBlock(block, end int, limit uint64) int {
	for level, node := 0, block; node<<(level*fanBits) < end; {
		switch {
		case atomic.LoadUint64(&x.least[level][node]) > limit:
			for node++; node%fan == 0 && level+1 < len(x.least); level++ {
				node >>= fanBits
			}
		case level == 0:
			return node
		default:
			level, node = level-1, node<<fanBits
		}
	}
	return end
}

// retire takes the matched rows of a block out of the tree. Workers do so without a lock: a node that is written from
// an older view is too low, which only makes a search look below it.
func (x *branchIndex) retire(block int, matched []bool) {
	least := uint64(retired)
	for _, e := range children(x.entries, block) {
		if !matched[e.row] {
			least = min(least, e.second)
		}
	}
	for level, node := 0, block; least > atomic.LoadUint64(&x.least[level][node]); level++ {
		atomic.StoreUint64(&x.least[level][node], least)
		if level+1 == len(x.least) {
			return
		}
		node >>= fanBits
		siblings := children(x.least[level], node)
		for i := range siblings {
			least = min(least, atomic.LoadUint64(&siblings[i]))
		}
	}
}
