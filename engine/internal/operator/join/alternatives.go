package join

import "slices"

// An index serves one range, and the text of a condition does not tell which of several is the narrowest. So each gets
// an index. A pair that matches lies in all the ranges, so a search of any one finds it. Each batch of the probe side
// searches the one that proposes the fewest pairs for a few of its rows.

// alternatives gives the branch once for each of its ranges.
func (b branch) alternatives() (each []branch) {
	const mostAlternatives = 4
	left := slices.DeleteFunc(slices.Clone(b.bounds), isUnequal)
	for len(left) >= 2 && len(each) < mostAlternatives {
		i, j := mostOpposed(left)
		if opposition(left[i], left[j]) == 0 {
			break
		}
		each = append(each, branch{guards: b.guards, equalities: b.equalities, bounds: []bound{left[i], left[j]}})
		left = slices.Delete(slices.Delete(left, j, j+1), i, i+1)
	}
	return each
}

// narrowest counts up to a limit that grows until an alternative stays below it, so choosing costs only a few times
// as much as searching for the sampled rows. A search that may end early is not worth more than one round.
func (p *Prober) narrowest() int {
	const mostSamples, rowsPerSample = 8, 32
	rows := len(p.searcher.long.probe)
	stride := max(rowsPerSample, rows/mostSamples)
	for limit := rows + 1; ; limit *= 2 {
		best, fewest := 0, limit
		for i := range p.table.sorted.branches {
			x, proposed := &p.table.sorted.branches[i], 0
			if len(x.entries) == 0 {
				return i
			}
			for row := 0; row < rows && proposed < fewest; row += stride {
				proposed += x.countProposed(&p.searcher.locators[i], int32(row), fewest-proposed)
			}
			if proposed < fewest {
				best, fewest = i, proposed
			}
		}
		if fewest < limit || p.spec.oneMatchIsEnough() || p.spec.retiresBuildRows() {
			return best
		}
	}
}

// countProposed counts the entries that a searched row meets, and stops once it has found most.
func (x *branchIndex) countProposed(l *locator, row int32, most int) (count int) {
	found := x.findGroup(l.groups[row])
	if l.excluded[row] || found < 0 {
		return 0
	}
	first, second, _ := l.limits(row)
	at, end := int(x.groups[found].start), int(x.groups[found+1].start)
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
