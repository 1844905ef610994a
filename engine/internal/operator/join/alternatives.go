package join

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/vector"
)

// An index serves one range, and the text of a condition does not tell which of several is the narrowest. So a branch
// with several ranges is indexed once for each. A pair that meets the branch lies in all of them, so a search of any
// one finds it. Each probe row searches the one that proposes the fewest pairs for it.

const mostAlternatives = 4

// choice is the positions in Spec.branches, from first up to end, of the alternatives of one branch.
type choice struct{ first, end int }

// withAlternatives puts the alternatives of each branch in its place.
func withAlternatives(branches []branch) (all []branch, choices []choice) {
	most := max(1, min(mostAlternatives, 2*mostBranches/len(branches)))
	for _, b := range branches {
		first, ranges := len(all), findRanges(b.bounds)
		for _, bounds := range ranges[:min(len(ranges), most)] {
			b.bounds = bounds
			all = append(all, b)
		}
		choices = append(choices, choice{first, len(all)})
	}
	return all, choices
}

// findRanges lists the bounds that are worth an index, at most two to each. First come those that hold one value from
// both ends, and then those of the others that point different ways.
func findRanges(all []bound) (ranges [][]bound) {
	const mostCompared = 16
	ends := slices.DeleteFunc(slices.Clone(all), isUnequal)
	ends = ends[:min(len(ends), mostCompared)]
	var pairedAt [mostCompared]int
	for wanted := 2; wanted > 0; wanted-- {
		for i := range ends {
			for j := i + 1; j < len(ends); j++ {
				if max(pairedAt[i], pairedAt[j]) <= wanted && opposition(ends[i], ends[j]) == wanted {
					ranges, pairedAt[i], pairedAt[j] = append(ranges, []bound{ends[i], ends[j]}), wanted, wanted
				}
			}
		}
	}
	if len(ranges) > 0 {
		return ranges
	}
	if at := slices.IndexFunc(all, isUnequal); at >= 0 && len(ends) < 2 {
		ends = slices.Insert(ends, 0, all[at])
	}
	return [][]bound{ends[:min(len(ends), 2)]}
}

func isUnequal(b bound) bool { return b.kind == byUnequal }

// keepNarrowest excludes each searched row from all of the alternatives but one.
//
// It counts up to a limit that grows until an alternative stays below it, so choosing costs only a few times as much
// as the narrowest search. A search that may end at its first match can cost far less, so there only a few rows count
// far, and the others follow them.
func (p *Prober) keepNarrowest(c choice) {
	const fewEntries, farEvery = 8, 256
	indexes, locators := p.table.sorted.branches[c.first:c.end], p.searcher.locators[c.first:c.end]
	mayEndEarly := p.spec.oneMatchIsEnough() || p.spec.retiresBuildRows()
	empty := slices.IndexFunc(indexes, func(x branchIndex) bool { return len(x.entries) == 0 })
	// An alternative's cursors are opened for all rows together, but only once a row needs its count.
	var isOpen [mostAlternatives]bool
	count := func(i int, row int32, most int) int {
		byRow := &p.searcher.cursorsByRow[i]
		if !isOpen[i] {
			isOpen[i], *byRow = true, vector.Resize(*byRow, len(p.searcher.long.probe))
			clear(*byRow)
			for _, open := range p.openCursors(c.first + i) {
				(*byRow)[open.row] = open
			}
		}
		return indexes[i].countProposed(&locators[i], (*byRow)[row], most)
	}
	best, fewest := max(empty, 0), 0
	for row := range int32(len(p.searcher.long.probe)) {
		most := math.MaxInt
		if mayEndEarly && row%farEvery == 0 {
			most = 4 * fewEntries * farEvery
		} else if mayEndEarly {
			most = 4 * fewEntries
		}
		for limit := min(2*fewest+2*fewEntries, most); empty < 0; limit = min(4*limit, most) {
			fewest = limit
			for k, last := 0, best; k < len(indexes) && fewest > fewEntries; k++ {
				i := (last + k) % len(indexes)
				if proposed := count(i, row, fewest); proposed < fewest {
					best, fewest = i, proposed
				}
			}
			if fewest < limit || limit == most {
				break
			}
		}
		for i := range locators {
			if i != best && len(indexes[i].entries) > 0 {
				locators[i].excluded[row] = true
			}
		}
	}
}

// countProposed counts the entries of a cursor that its row meets, and stops once it has found most.
func (x *branchIndex) countProposed(l *locator, c cursor, most int) (count int) {
	first, second, _ := l.limits(c.row)
	at, end := int(c.at), int(c.end)
	for at < end && count < most && x.entries[at].first <= first {
		block := x.nextBlock(at>>fanBits, (end+fan-1)>>fanBits, second)
		for at = max(at, block<<fanBits); at < min(end, (block+1)<<fanBits); at++ {
			if x.entries[at].meets(first, second, 0) {
				count++
			}
		}
	}
	return count
}
