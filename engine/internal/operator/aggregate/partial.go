package aggregate

import (
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/vector"
)

// The first step is only an optimization: Final gives the right result even if every row arrives as a state of its own.
// So Partial groups rows only while that pays. Each time its table outgrows the cache, doubles again, or fills the
// allowance, it chooses among three courses:
//
//   - Grow, if rows share keys, or if enough rows are still to come that they will.
//   - Flush the table and start again, if it is full, or if keys are clustered, so that old groups get no more rows.
//   - Flush and pass rows on ungrouped, if few share a key. It tries again later, each time after twice as many rows.

// cachedGroups is about how many groups stay in the processor's cache. A table grows past it only if that pays.
const cachedGroups = 16 << 10

// Partial is one worker's first step. It emits keys and states in the spec's
// Schema, and may emit a key more than once.
type Partial struct {
	env    operator.Env
	next   operator.Emit
	feeder *feeder
	table  *table
	codes  *codeIndex
	keys   *vector.Batch
	// collects means that states hold all their rows, so that a larger table would save little.
	collects bool

	// expected is about how many rows are still to come.
	expected float64
	// expectedGroups is trusted until the table has clearly more.
	expectedGroups float64
	// taken counts the rows in the table; review is the size at which it is next judged.
	taken, review int
	// passing counts the rows still to be passed on ungrouped.
	passing, passLength int
}

// Estimate is what the planner expects: the rows of one worker, and the groups of all. Zero means unknown.
type Estimate struct{ Rows, Groups float64 }

// NewPartial makes one worker's step.
func NewPartial(env operator.Env, spec *Spec, estimate Estimate, next operator.Emit) (*Partial, error) {
	feeder, err := newFeeder(env, spec)
	p := &Partial{
		env: env, next: next, feeder: feeder, table: newTable(env.Account, spec, spec.states),
		keys: &vector.Batch{}, expected: estimate.Rows, review: cachedGroups, passLength: 8 * cachedGroups,
		collects: spec.collects(), expectedGroups: estimate.Groups,
	}
	p.codes = newCodeIndex(p.table.groups, env.Allowance/4, min(estimate.Rows, estimate.Groups))
	p.env.Allowance -= env.Allowance / 4
	return p, err
}

// Push takes in a batch.
func (p *Partial) Push(b *vector.Batch) error { return p.feeder.feed(b, p.take) }

func (p *Partial) take(keys, arguments []*vector.Vector, n int) error {
	if !p.table.fits(n, p.env.Allowance) {
		if err := p.judge(true); err != nil {
			return err
		}
	}
	if err := p.table.begin(n); err != nil {
		return err
	}
	p.keys.Columns, p.keys.Rows = append(p.keys.Columns[:0], keys...), n
	p.expected -= float64(n)
	if p.passing > 0 {
		return p.pass(arguments)
	}
	if err := p.assign(); err != nil {
		return err
	}
	if err := p.table.accumulate(arguments); err != nil {
		return err
	}
	if p.taken += n; p.table.groups.count() >= p.review {
		return p.judge(false)
	}
	return nil
}

func (p *Partial) assign() error {
	if !p.table.keyless {
		if suits, err := p.codes.findOrAdd(p.keys.Columns, p.keys.Rows, p.table.rows.ids); suits || err != nil {
			if p.taken == 0 && p.codes.size > 0 {
				p.env.Note("grouped by array")
			} else if p.taken == 0 && p.codes.hasText {
				p.env.Note("grouped by dictionary codes")
			} else if p.taken == 0 {
				p.env.Note("grouped by packed keys")
			}
			return err
		}
	}
	return p.table.assignByHash(p.keys.Columns)
}

// pass makes each row a group of its own.
func (p *Partial) pass(arguments []*vector.Vector) error {
	n := p.keys.Rows
	p.passing -= n
	copy(p.table.rows.ids, vector.AllRows(n))
	if err := p.table.accumulate(arguments); err != nil {
		return err
	}
	p.keys.Columns = append(p.keys.Columns, p.table.stateColumns(0, n)...)
	defer p.table.clearStates(n)
	return p.next(p.keys)
}

// judge decides whether the table grows, is flushed, or is bypassed for a while.
func (p *Partial) judge(full bool) error {
	rows, groups := float64(p.taken), float64(p.table.groups.count())
	// Among n rows drawn from d keys, about n²/2d repeat an earlier key. That gives an estimate of d.
	distinct := rows * rows / (2*(rows-groups) + 1)
	// Keys that come round in turn, as in snapshots, repeat only after all have come.
	if groups < 1.5*p.expectedGroups {
		distinct = min(distinct, p.expectedGroups)
	} else {
		p.expectedGroups = 0
	}
	reduces := groups < 0.8*rows
	switch {
	case reduces && p.isClustered():
		p.env.Note("keys are clustered")
	case !full && !p.collects &&
		(reduces || (p.expected > 3*distinct && p.table.bytesAt(int(distinct)) < p.env.Allowance)):
		p.review *= 2
		return nil
	case !reduces:
		p.env.Note("passed rows on, as few shared a key")
		p.passing, p.passLength = p.passLength, 2*p.passLength
	}
	return p.flush()
}

// isClustered reports whether the last batch had rows for almost no group from earlier batches. A hot key counts once.
func (p *Partial) isClustered() bool {
	old, recent := 0, int32(p.table.rows.before-len(p.table.rows.ids)/16)
	var counted [256]int32
	for _, id := range p.table.rows.ids {
		if last := &counted[uint8(id)]; id < recent && *last != id+1 {
			old, *last = old+1, id+1
		}
	}
	return old <= len(p.table.rows.ids)/64
}

func (p *Partial) flush() error {
	err := p.table.each(p.env.BatchRows, p.next)
	p.table.clear()
	p.codes.clear()
	p.taken, p.review = 0, cachedGroups
	return err
}

// Close emits what is left, and frees the table.
func (p *Partial) Close() error {
	defer p.table.free()
	p.codes.free()
	return p.table.each(p.env.BatchRows, p.next)
}
