package join

import (
	"math"
	"math/bits"
	"sort"
	"sync/atomic"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// searcher is what a prober needs for a sorted index.
type searcher struct {
	locators []locator
	batch    *vector.Batch
	// long is the probe rows that are searched for, each with the head of its chain.
	long    pairs
	cursors []cursor
	// cursorsByRow is for choosing among alternatives.
	cursorsByRow [mostAlternatives][]cursor
	// proposed counts the prober's candidates that wait to be tested.
	proposed int
}

// cursor is the entries that one of the searched rows has yet to look at.
type cursor struct{ row, at, end int32 }

// searchChains matches the probe rows whose chains are long, and gives back the others.
func (p *Prober) searchChains(heads pairs) (short pairs, err error) {
	s, index := &p.searcher, p.table.sorted
	s.long.resize(len(heads.probe))
	p.flags = vector.Resize(p.flags, len(heads.probe))
	n := 0
	for i, head := range heads.build {
		s.long.probe[n], s.long.build[n], p.flags[i] = heads.probe[i], head, !index.isLong(head)
		n += types.BoolToInt(!p.flags[i])
	}
	if s.long = s.long.head(n); n == 0 {
		return heads, nil
	}
	searched := p.spec.searched[probeSide]
	if s.locators == nil {
		if s.locators, err = newLocators(p.env.Account, p.spec, probeSide); err != nil {
			return pairs{}, err
		}
		s.batch = vector.NewBatch(len(searched.columns))
	}
	searched.gather(s.batch, p.batch, s.long.probe)
	for i := range index.branches {
		if x := &index.branches[i]; len(x.entries) > 0 && !s.locators[i].locate(s.batch, s.long.build, x.scales) {
			return heads, nil
		}
	}
	short = heads.keep(p.flags)
	p.candidates.resize(p.env.BatchRows)
	for _, c := range p.spec.choices {
		if c.end-c.first > 1 {
			p.keepNarrowest(c)
		}
	}
	for i := 0; i < len(index.branches) && err == nil; i++ {
		if len(index.branches[i].entries) > 0 {
			err = p.searchBranch(i)
		}
	}
	return short, err
}

// searchBranch tests the pairs that one branch proposes. Where one match is enough, it does so in ever longer steps.
func (p *Prober) searchBranch(branch int) error {
	s, steps, oneIsEnough := &p.searcher, math.MaxInt, p.spec.oneMatchIsEnough()
	if oneIsEnough {
		steps = 1
	}
	for cursors := p.openCursors(branch); len(cursors) > 0; steps *= 2 {
		unfinished := 0
		for _, c := range cursors {
			if oneIsEnough && p.found[s.long.probe[c.row]] {
				continue
			}
			if err := p.advance(branch, &c, steps); err != nil {
				return err
			}
			cursors[unfinished] = c
			unfinished += types.BoolToInt(c.at < c.end)
		}
		if err := p.testProposed(); err != nil {
			return err
		}
		cursors = cursors[:unfinished]
	}
	return nil
}

// openCursors finds the group of each searched row.
func (p *Prober) openCursors(branch int) []cursor {
	s, x, retires := &p.searcher, &p.table.sorted.branches[branch], p.spec.retiresBuildRows()
	l, cursors := &s.locators[branch], s.cursors[:0]
	for row, id := range l.groups {
		if l.excluded[row] {
			continue
		}
		found := x.findGroup(id)
		if found < 0 {
			continue
		}
		open, end := &x.groups[found].open, x.groups[found+1].start
		at := atomic.LoadInt32(open)
		if retires && at < end && p.table.matched[x.entries[at].row] {
			for at < end && p.table.matched[x.entries[at].row] {
				at++
			}
			atomic.StoreInt32(open, at)
		}
		if at < end {
			cursors = append(cursors, cursor{int32(row), at, end})
		}
	}
	if s.cursors = cursors; x.leastSoFar != nil {
		x.skipAhead(cursors, l.words[1])
	}
	return cursors
}

// skipAhead moves each cursor past the first entries of its group, while none meets the row's second word. The binary
// searches take their steps together and without a branch, so that the processor overlaps their loads.
func (x *branchIndex) skipAhead(cursors []cursor, seconds []uint64) {
	var longest int32
	for _, c := range cursors {
		longest = max(longest, c.end-c.at)
	}
	for step := 1 << bits.Len32(uint32(longest)) >> 1; step > 0; step >>= 1 {
		for i := range cursors {
			c := &cursors[i]
			ahead := min(step, int(c.end-c.at))
			_, isAbove := bits.Sub64(seconds[c.row], x.leastSoFar[int(c.at)+ahead-1], 0)
			c.at += int32(ahead) & -int32(isAbove)
		}
	}
}

// limits gives the greatest words that a searched row meets, and a first word that it does not meet, or zero.
func (l *locator) limits(row int32) (first, second, unequal uint64) {
	if bounds := l.branch.bounds; len(bounds) > 0 && bounds[0].kind == byUnequal {
		return math.MaxUint64, l.words[1][row], l.words[0][row]
	}
	return l.words[0][row], l.words[1][row], 0
}

// advance proposes up to so many entries of a cursor.
func (p *Prober) advance(branch int, c *cursor, steps int) error {
	s, x, retires := &p.searcher, &p.table.sorted.branches[branch], p.spec.retiresBuildRows()
	first, second, unequal := s.locators[branch].limits(c.row)
	probeRow, at, end := s.long.probe[c.row], int(c.at), int(c.end)
	for at < end && steps > 0 {
		if word := x.entries[at].first; word > first {
			at = end
			break
		} else if word == unequal && unequal != 0 {
			rest := x.entries[at:end]
			at += sort.Search(len(rest), func(i int) bool { return rest[i].first > unequal })
			continue
		}
		block, stale := x.nextBlock(at>>fanBits, (end+fan-1)>>fanBits, second), false
		at = max(at, block<<fanBits)
		for stop := min(end, (block+1)<<fanBits); at < stop && steps > 0; at++ {
			switch e := &x.entries[at]; {
			case e.first > first:
				at = end
			case !e.meets(first, second, unequal):
			case retires && p.table.matched[e.row]:
				stale = true
			case branch > 0 && p.wasProposed(branch, c.row, e.row):
			default:
				p.candidates.probe[s.proposed], p.candidates.build[s.proposed] = probeRow, e.row
				steps--
				if s.proposed++; s.proposed == len(p.candidates.probe) {
					if err := p.testProposed(); err != nil {
						return err
					}
				}
			}
		}
		if stale {
			x.retire(block, p.table.matched)
		}
	}
	c.at = int32(min(at, end))
	return nil
}

func (e *entry) meets(first, second, unequal uint64) bool {
	return e.first <= first && e.second <= second && (e.first != unequal || unequal == 0)
}

// wasProposed reports whether an earlier branch has proposed a pair, which must come out only once.
func (p *Prober) wasProposed(branch int, searchedRow, buildRow int32) bool {
	for i := range branch {
		x, l := &p.table.sorted.branches[i], &p.searcher.locators[i]
		if x.places == nil || l.excluded[searchedRow] || x.places[buildRow] == 0 {
			continue
		}
		if e := &x.entries[x.places[buildRow]-1]; e.group == l.groups[searchedRow] && e.meets(l.limits(searchedRow)) {
			return true
		}
	}
	return false
}

func (p *Prober) testProposed() error {
	candidates := p.candidates.head(p.searcher.proposed)
	p.searcher.proposed = 0
	if p.table.buckets == nil { // Two chains may share a group. For a hashed index, accept compares the keys.
		candidates = candidates.keep(p.compareKeys(candidates))
	}
	return p.accept(candidates, false)
}
