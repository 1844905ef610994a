package join

import (
	"errors"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// A join on an OR gets a hash index for each branch, if every branch has an equality between the two sides. A pair that
// satisfies the OR satisfies some branch, so that branch's index proposes it. A pair is dropped if an earlier branch
// has proposed it too, so it comes out once. The residual holds the whole OR, and decides.

// alternativeBytesPerRow bounds what one branch's hashes and index take.
const alternativeBytesPerRow = 9 + indexBytesPerRow

// alternative is the equalities between the two sides in one branch.
type alternative struct{ build, probe []*expr.Expr }

// findAlternatives picks the first OR of the residual that can be indexed.
func (s *Spec) findAlternatives() []alternative {
	for _, term := range s.Residual.Conjuncts() {
		branches := term.Disjuncts()
		var found []alternative
		for _, branch := range branches {
			var a alternative
			for _, test := range branch.Conjuncts() {
				build, probe, _ := s.sidesOf(test)
				if test.Op == expr.OpEq && build != nil && build.Type.Layout() == probe.Type.Layout() {
					a.build, a.probe = append(a.build, build), append(a.probe, probe)
				}
			}
			if a.build != nil {
				found = append(found, a)
			}
		}
		if len(found) == len(branches) {
			return found
		}
	}
	return nil
}

// branchHasher gives one side's rows their hash in each branch, which is NULL if any of the values is.
type branchHasher struct {
	evaluators []*expr.Evaluator
	hashes     []*vector.Vector
	scratch    []uint64
}

func newBranchHasher(
	account *memory.Account, alternatives []alternative, side func(alternative) []*expr.Expr, columns []expr.Column,
) (*branchHasher, error) {
	h := &branchHasher{hashes: vector.NewBatch(len(alternatives)).Columns}
	for _, a := range alternatives {
		evaluator, err := expr.NewEvaluator(account, side(a), columns)
		if err != nil {
			return nil, err
		}
		h.evaluators = append(h.evaluators, evaluator)
	}
	return h, nil
}

// hash reports false if an expression fails. The batch then takes the nested loop, because only the residual can say
// whether that fails the query.
func (h *branchHasher) hash(b *vector.Batch) bool {
	for i, evaluator := range h.evaluators {
		out, first := h.hashes[i], 0
		out.Reset(types.BigInt, b.Rows)
		err := evaluator.Each(b, func(part *vector.Batch, values []*vector.Vector) error {
			h.scratch = kernel.Hash(values, part.Rows, h.scratch)
			copy(out.I64[first:], memory.View[int64](memory.Bytes(h.scratch)))
			for _, value := range values {
				out.CopyNulls(first, value, 0, part.Rows)
			}
			first += part.Rows
			return nil
		})
		if err != nil {
			return false
		}
	}
	return true
}

// branchIndex leads from a hash to the build rows that have it in one branch.
type branchIndex struct {
	index
	hashes vector.Vector
}

var errNotHashed = errors.New("an expression of the build side failed")

// buildBranches leaves the table without branches if its rows cannot be hashed.
func (t *Table) buildBranches() (err error) {
	branches := make([]branchIndex, len(t.spec.alternatives))
	for i := range branches {
		b := &branches[i]
		b.account, b.parallel, b.size = t.account, t.parallel, t.size
		if b.hashes.I64, err = allocate[int64](&t.index, t.size); err != nil {
			return err
		}
		if b.hashes.Valid, err = allocate[uint64](&t.index, vector.Words(t.size)); err != nil {
			return err
		}
		b.hashes.Type, b.hashes.Layout = types.BigInt, types.LayoutInt64
	}
	err = t.parallel.Shares(t.size, leastRows, func(first, end int) error { return t.hashRows(branches, first, end) })
	if errors.Is(err, errNotHashed) {
		return nil
	}
	for i := 0; i < len(branches) && err == nil; i++ {
		err = branches[i].buildHashed([]*vector.Vector{&branches[i].hashes}, []bool{false}, 0)
		t.blocks = append(t.blocks, branches[i].blocks...)
	}
	t.branches = branches
	return err
}

func (t *Table) hashRows(into []branchIndex, first, end int) error {
	buildSide := func(a alternative) []*expr.Expr { return a.build }
	hasher, err := newBranchHasher(t.account, t.spec.alternatives, buildSide, t.spec.Build)
	if err != nil {
		return err
	}
	for view := (&vector.Batch{}); first < end; first += vector.BatchRows {
		part := view.Slice(&t.rows.Batch, first, min(end-first, vector.BatchRows))
		if !hasher.hash(part) {
			return errNotHashed
		}
		for i, hashes := range hasher.hashes {
			copy(into[i].hashes.I64[first:], hashes.I64)
			copy(into[i].hashes.Valid[first>>6:], hashes.Validity()[:vector.Words(part.Rows)])
		}
	}
	return nil
}

// matchBranches is match for a table with branches, once the batch is hashed.
func (p *Prober) matchBranches() error {
	defer func() { p.branch = nil }()
	for i := range p.table.branches {
		p.branch = p.table.branches[:i+1]
		p.heads.resize(p.batch.Rows)
		key := p.hasher.hashes[i]
		heads := p.branch[i].lookUp([]*vector.Vector{key}, p.heads, &p.hashes)
		if err := p.walkChains(p.dropNullsOf(key, heads), p.branch[i].next); err != nil {
			return err
		}
	}
	return nil
}

// dropProposed keeps the pairs that the current branch proposes, and no earlier one has.
func (p *Prober) dropProposed(candidates pairs) pairs {
	for i := range p.branch {
		probe, build, isCurrent := p.hasher.hashes[i], &p.branch[i].hashes, i == len(p.branch)-1
		p.flags = vector.Resize(p.flags, len(candidates.probe))
		for k, row := range candidates.probe {
			partner := int(candidates.build[k])
			proposed := probe.I64[row] == build.I64[partner] && !probe.IsNull(int(row)) && !build.IsNull(partner)
			p.flags[k] = isCurrent == proposed
		}
		candidates = candidates.keep(p.flags)
	}
	return candidates
}
