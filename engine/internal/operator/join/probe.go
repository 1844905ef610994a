package join

import (
	"errors"
	"math"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var errSecondRow = errors.New("a subquery used as a value gave more than one row; add an aggregate or LIMIT 1")

// Prober is one worker's side of a join.
type Prober struct {
	env      operator.Env
	spec     *Spec
	next     operator.Emit
	residual *expr.Predicate

	table *Table
	batch *vector.Batch
	keys  []*vector.Vector
	// found says which rows of the batch have matched. It is empty if the join need not know.
	found []bool
	tally tally

	finder         chainFinder
	searcher       searcher
	candidates     pairs
	flags          []bool
	rows           []int32
	numbers        []int64
	placers        [2]*placer
	output, tested assembler
}

// NewProber makes a prober that emits to next.
func NewProber(env operator.Env, spec *Spec, next operator.Emit) (*Prober, error) {
	p := &Prober{
		env: env, spec: spec, next: next, output: newAssembler(spec.output), tested: newAssembler(spec.residual),
	}
	var err error
	if spec.Residual != nil {
		p.residual, err = env.Timings.NewPredicate(env.Account, spec.Residual, spec.residualColumns)
	}
	return p, err
}

// Probe joins a batch with the whole build side.
func (p *Prober) Probe(table *Table, b *vector.Batch) error {
	// Where a row can match only once, the pairs count the matched rows.
	p.begin(table, b, p.spec.ProbeRows != None || p.spec.Pairs && table.chained.Load())
	defer p.publish(true)
	if err := p.match(); err != nil {
		return err
	}
	return p.emitProbeRows()
}

func (p *Prober) begin(table *Table, b *vector.Batch, tracksRows bool) {
	p.table, p.batch, p.keys = table, b, p.keys[:0]
	for _, key := range p.spec.ProbeKeys {
		p.keys = append(p.keys, b.Columns[key])
	}
	if p.found = p.found[:0]; tracksRows {
		p.found = vector.Resize(p.found, b.Rows)
		clear(p.found)
	}
}

func (p *Prober) match() (err error) {
	heads := p.finder.find(p.table, p.keys, p.batch.Rows)
	switch {
	case len(heads.probe) == 0:
		return nil
	case !p.table.chained.Load() || (p.spec.onlyKeysMatter() && p.table.buckets == nil):
		return p.accept(heads, len(heads.probe) == p.batch.Rows)
	case p.table.sorted != nil:
		if heads, err = p.searchChains(heads); err != nil {
			return err
		}
	}
	return p.walkChains(heads)
}

func (p *Prober) walkChains(heads pairs) error {
	switch {
	case p.spec.Pairs:
		_, err := p.walk(heads, math.MaxInt)
		return err
	case p.spec.BuildRows != None:
		_, err := p.walk(p.dropMarkedChains(heads), math.MaxInt)
		return err
	}
	// One match is enough, so chains are walked in ever longer steps.
	for steps := 1; len(heads.probe) > 0; steps *= 2 {
		var err error
		if heads, err = p.walk(heads, steps); err != nil {
			return err
		}
		p.flags = vector.Resize(p.flags, len(heads.probe))
		for i, row := range heads.probe {
			p.flags[i] = !p.found[row]
		}
		heads = heads.keep(p.flags)
	}
	return nil
}

// dropMarkedChains lets only the first probe row of a key mark that key's build rows.
func (p *Prober) dropMarkedChains(heads pairs) pairs {
	if p.residual != nil {
		return heads
	}
	flags, matched := p.sameKeys(heads), p.table.matched
	for i, row := range heads.build {
		same := flags[i]
		flags[i] = !same || !matched[row]
		if same {
			matched[row] = true
		}
	}
	return heads.keep(flags)
}

// walk follows each chain for up to steps rows, and returns where the unfinished ones stand.
func (p *Prober) walk(heads pairs, steps int) (pairs, error) {
	p.candidates.resize(p.env.BatchRows)
	out, next, n, unfinished := p.candidates, p.table.next, 0, 0
	for i, row := range heads.probe {
		at := heads.build[i]
		for left := steps; at >= 0 && left > 0; left-- {
			out.probe[n], out.build[n] = row, at
			at = next[at] - 1
			if n++; n == len(out.probe) {
				if err := p.accept(out, false); err != nil {
					return pairs{}, err
				}
				n = 0
			}
		}
		heads.probe[unfinished], heads.build[unfinished] = row, at
		unfinished += types.BoolToInt(at >= 0)
	}
	return heads.head(unfinished), p.accept(out.head(n), false)
}

// sameKeys flags the candidates from a chain whose keys are equal. Only a hashed index chains any others.
func (p *Prober) sameKeys(candidates pairs) []bool {
	if p.table.buckets != nil {
		return p.compareKeys(candidates)
	}
	p.flags = kernel.AllTrue(p.flags, len(candidates.probe))
	return p.flags
}

func (p *Prober) compareKeys(candidates pairs) []bool {
	p.flags = kernel.AllTrue(p.flags, len(candidates.probe))
	for k, key := range p.keys {
		kernel.MatchPairs(key, candidates.probe, p.table.keys[k], candidates.build, p.flags)
	}
	return p.flags
}

// firstMatches keeps, of matches in order, each probe row's first.
func (p *Prober) firstMatches(matches pairs) pairs {
	p.flags = vector.Resize(p.flags, len(matches.probe))
	for i, row := range matches.probe {
		p.flags[i], p.found[row] = !p.found[row], true
	}
	return matches.keep(p.flags)
}

// accept tests candidates and acts on the matches. Whole says that the
// candidates are the batch's rows in order, so its columns need no gathering.
func (p *Prober) accept(candidates pairs, whole bool) error {
	if err := p.env.Context.Err(); err != nil {
		return err
	}
	if p.table.buckets != nil {
		candidates = candidates.keep(p.sameKeys(candidates))
	}
	p.noteTested(candidates)
	if p.residual != nil && len(candidates.probe) > 0 {
		tested := p.tested.pairs(p.batch, p.table, candidates, whole && len(candidates.probe) == p.batch.Rows)
		kept, err := p.residual.Select(tested)
		if err != nil {
			return err
		}
		for i, k := range kept {
			candidates.probe[i], candidates.build[i] = candidates.probe[k], candidates.build[k]
		}
		candidates = candidates.head(len(kept))
	}
	if share := p.table.share; share != nil && p.spec.Pairs && len(share.own) < len(p.spec.choices) {
		var err error
		if candidates, err = p.keepShare(candidates, share); err != nil {
			return err
		}
	}
	if p.spec.order != nil {
		candidates = p.firstMatches(candidates)
	}
	p.tally.pairs += int64(len(candidates.probe))
	if len(p.found) > 0 {
		for _, row := range candidates.probe {
			if p.spec.Single && p.found[row] {
				return errSecondRow
			}
			p.found[row] = true
		}
	}
	if matched := p.table.matched; matched != nil {
		for _, row := range candidates.build {
			// Writing again would take the cache line away from the other workers.
			if !matched[row] {
				matched[row] = true
			}
		}
	}
	if !p.spec.Pairs || len(candidates.probe) == 0 {
		return nil
	}
	return p.next(p.output.pairs(p.batch, p.table, candidates, whole && len(candidates.probe) == p.batch.Rows))
}

// selectRows lists the rows that the join outputs, given which have matched. Their numbers begin at first.
func (p *Prober) selectRows(want Rows, matched []bool, first int) []int32 {
	if want == Marked {
		p.rows = operator.Ascending(p.rows, first, first+len(matched))
		return p.rows
	}
	p.rows = vector.Resize(p.rows, len(matched))
	rows, kept, wanted := p.rows, 0, want == Matched
	for i, flag := range matched {
		rows[kept] = int32(first + i)
		kept += types.BoolToInt(flag == wanted)
	}
	return rows[:kept]
}

func (p *Prober) emitProbeRows() error {
	if p.spec.ProbeRows == None {
		return nil
	}
	rows := p.selectRows(p.spec.ProbeRows, p.found, 0)
	if len(rows) == 0 {
		return nil
	}
	if p.spec.ProbeRows == Marked {
		mark := p.output.setMark(p.found)
		if in := p.spec.In; in != nil && !in.Empty && (in.HasNull || p.keys[0].Valid != nil) {
			for row, found := range p.found {
				if !found && (in.HasNull || p.keys[0].IsNull(row)) {
					mark.SetNull(row)
				}
			}
		}
	}
	return p.next(p.output.probeRows(p.batch, rows))
}

func (p *Prober) emitBuildRows(table *Table, first, end int) error {
	for ; first < end; first += p.env.BatchRows {
		matched := table.matched[first:min(end, first+p.env.BatchRows)]
		if p.spec.BuildRows == Matched && countTrue(matched) == 0 {
			continue
		}
		rows := p.selectRows(p.spec.BuildRows, matched, first)
		if len(rows) == 0 {
			continue
		}
		if p.spec.BuildRows == Marked {
			p.output.setMark(matched)
		}
		if err := p.next(p.output.buildRows(table, rows)); err != nil {
			return err
		}
	}
	return nil
}
