package aggregate

import (
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// With up to fewGroups groups, a batch's rows are first listed by group, so that each sum stays in a register.
const fewGroups = 16

// assignment says which group each row of a batch belongs to.
type assignment struct {
	ids []int32
	// before is the number of groups before the batch. Each later one has a row in it.
	before int
	// members, if set, lists each group's rows.
	members [][]int32
}

// accumulator is one state for every group. A state of all zero bytes is empty.
type accumulator interface {
	grow(capacity int) error
	bytesAt(capacity int) int64
	add(rows *assignment, inputs []*vector.Vector) error
	// emit writes the states of n groups from first.
	emit(out []*vector.Vector, first, n int)
	// clear empties the first n states.
	clear(n int)
	free()
}

// table is groups and their states.
type table struct {
	groups       *groups
	states       []state
	accumulators []accumulator
	keyless      bool

	rows    assignment
	runs    runFinder
	members [fewGroups][]int32
	inputs  []*vector.Vector
	picked  []int32
	out     *vector.Batch
	types   []types.Type
}

func newTable(account *memory.Account, spec *Spec, states []state) *table {
	t := &table{
		groups: newGroups(account, spec.keyTypes()), states: states, keyless: len(spec.keys) == 0,
		out: vector.NewBatch(len(spec.Schema)), types: spec.Schema,
	}
	for _, s := range states {
		t.accumulators = append(t.accumulators, newAccumulator(account, s))
	}
	return t
}

// capacityWith is the capacity that leaves room for a batch of new groups.
func (t *table) capacityWith(rows int) int {
	if t.keyless {
		return 1
	}
	return max(t.groups.keys.Capacity(), capacityFor(t.groups.count()+rows))
}

// fits reports whether the table can take another batch within allowance.
func (t *table) fits(rows int, allowance int64) bool {
	capacity := t.capacityWith(rows)
	return t.keyless || t.groups.count() == 0 || (capacity <= maxGroups && t.bytesAt(capacity) <= allowance)
}

func (t *table) bytesAt(capacity int) int64 {
	total := t.groups.bytesAt(capacity)
	for _, a := range t.accumulators {
		total += a.bytesAt(capacity)
	}
	return total
}

// begin makes room for a batch, whose groups the caller then writes to t.rows.ids.
func (t *table) begin(rows int) error {
	t.rows = assignment{ids: vector.Resize(t.rows.ids, rows), before: t.groups.count()}
	return t.reserve(t.capacityWith(rows))
}

func (t *table) reserve(capacity int) error {
	if capacity <= t.groups.keys.Capacity() {
		return nil
	}
	for _, a := range t.accumulators {
		if err := a.grow(capacity); err != nil {
			return err
		}
	}
	return t.groups.keys.Grow(capacity)
}

func (t *table) assignByHash(keys []*vector.Vector) error {
	if t.keyless {
		clear(t.rows.ids)
		t.groups.keys.Rows = 1
		return nil
	}
	return t.runs.findOrAdd(t.groups, keys, t.rows.ids)
}

// mergeStates takes in a batch of so many keys and then states.
func (t *table) mergeStates(b *vector.Batch, keys int) error {
	if err := t.begin(b.Rows); err != nil {
		return err
	}
	if err := t.assignByHash(b.Columns[:keys]); err != nil {
		return err
	}
	return t.accumulate(b.Columns[keys:])
}

// accumulate adds the assigned batch to every state.
func (t *table) accumulate(columns []*vector.Vector) error {
	t.listMembers()
	for i, a := range t.accumulators {
		t.inputs = t.inputs[:0]
		for _, c := range t.states[i].inputs {
			t.inputs = append(t.inputs, columns[c])
		}
		if err := a.add(&t.rows, t.inputs); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) listMembers() {
	const statesThatRepay = 3
	count, n := t.groups.count(), len(t.rows.ids)
	switch {
	case count == 1:
		t.rows.members = [][]int32{vector.AllRows(n)}
	case count > 1 && count <= fewGroups && len(t.states) >= statesThatRepay:
		for g := range count {
			members := vector.Resize(t.members[g], n)
			t.members[g] = members[:kernel.SelectEqual(t.rows.ids, int32(g), members)]
		}
		t.rows.members = t.members[:count]
	}
}

// stateColumns lends the states of n groups from first.
func (t *table) stateColumns(first, n int) []*vector.Vector {
	keys := len(t.groups.keys.Columns)
	at := keys
	for i, a := range t.accumulators {
		width := len(t.states[i].columns())
		for c := at; c < at+width; c++ {
			t.out.Columns[c].Reset(t.types[c], n)
		}
		a.emit(t.out.Columns[at:at+width], first, n)
		at += width
	}
	return t.out.Columns[keys:]
}

// each passes on the keys and states of all groups.
func (t *table) each(batchRows int, emit operator.Emit) error {
	for first := 0; first < t.groups.count(); first += batchRows {
		t.out.Rows = min(batchRows, t.groups.count()-first)
		t.picked = operator.Ascending(t.picked, first, first+t.out.Rows)
		for k, key := range t.groups.keys.Columns {
			t.out.Columns[k].Gather(key, t.picked)
		}
		t.stateColumns(first, t.out.Rows)
		if err := emit(t.out); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) clear() {
	t.clearStates(t.groups.count())
	t.groups.clear()
}

func (t *table) clearStates(n int) {
	for _, a := range t.accumulators {
		a.clear(n)
	}
}

func (t *table) free() {
	for _, a := range t.accumulators {
		a.free()
	}
	t.groups.free()
}
