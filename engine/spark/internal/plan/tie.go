package plan

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/stages/record"
)

// accumulators gives the metrics that only this stage updates.
func (st *stage) accumulators() []int64 {
	var all []int64
	for _, n := range st.nodes {
		for _, m := range n.Metrics {
			all = append(all, m.Accumulator)
		}
	}
	if st.output != nil {
		for _, m := range st.output.Metrics {
			if strings.HasPrefix(m.Name, "shuffle ") || m.Name == "data size" {
				all = append(all, m.Accumulator)
			}
		}
	}
	return all
}

// TieByAccumulators gives each work of an event log to the stage whose metrics its tasks updated.
func (s *Stages) TieByAccumulators(works []*Work) {
	owners := map[int64]*stage{}
	readers := map[int64][]*stage{}
	for _, st := range s.list {
		for _, id := range st.accumulators() {
			owners[id] = st
		}
		if st.shuffles() {
			for _, m := range st.output.Metrics {
				if IsReadMetric(m.Name) {
					readers[m.Accumulator] = st.readers
				}
			}
		}
	}
	for _, w := range works {
		// What a work read decides only for a stage with no operator of its own that counts anything.
		votes := map[*stage]int{}
		for id := range w.Accumulators {
			votes[owners[id]] += 100
			for _, reader := range readers[id] {
				votes[reader]++
			}
		}
		if best := slices.MaxFunc(s.list, func(a, b *stage) int { return votes[a] - votes[b] }); votes[best] > 0 {
			best.works = append(best.works, w)
		} else if w.Status != record.Done {
			s.tieUnfinished(w)
		}
	}
	for _, st := range s.list {
		if st.has("InMemoryTableScan") {
			st.markCachedInputs()
		}
	}
}

// tieUnfinished places a work none of whose tasks reported a metric, if only one stage was ready to run.
func (s *Stages) tieUnfinished(w *Work) {
	pending := func(st *stage) bool {
		return st.output == nil || !st.wroteRows() && (len(st.works) == 0 || st.sampled())
	}
	notReady := func(st *stage) bool { return !pending(st) || slices.ContainsFunc(st.inputs, pending) }
	ready := slices.DeleteFunc(slices.Clone(s.list), notReady)
	if len(ready) == 1 {
		ready[0].works = append(ready[0].works, w)
	}
}

func (st *stage) wroteRows() bool { return st.rows() != nil && *st.rows() > 0 }

// markCachedInputs finds the stages that a plan lists for a cached table, though an earlier query ran them.
func (st *stage) markCachedInputs() {
	for _, input := range st.inputs {
		if len(input.works) == 0 && !input.wroteRows() && !input.cached {
			input.cached = true
			input.markCachedInputs()
		}
	}
}

// TieByElimination ties the works of a finished query where neither Connect nor
// the web UI says which stage they ran. It strikes out each pairing that the
// figures or the order of submission rule out, and ties a stage only if no doubt
// is left. Works are in order of id, and include the skipped ones.
func (s *Stages) TieByElimination(works []*Work) {
	abandoned := slices.ContainsFunc(s.list, func(st *stage) bool {
		return slices.ContainsFunc(st.nodes, func(n *Node) bool { return n.isEmpty() || n.droppedJoin != nil })
	})
	options := map[*stage][]*Work{}
	skipped := 0
	for i, w := range works {
		if i > 0 && works[i-1].ID != w.ID-1 {
			skipped = 0
		}
		if w.Status == record.Skipped {
			skipped++
			continue
		}
		for _, st := range s.list {
			// Works of a plan that was abandoned belong to no stage here, so only figures can tell.
			// No rows written is no such figure: a broadcast writes none either.
			wroteRows := w.Totals != nil && w.Totals.WrittenRows > 0
			if st.mayHaveRun(w, skipped) && (!abandoned || wroteRows && st.shuffles()) {
				options[st] = append(options[st], w)
			}
		}
		skipped = 0
	}
	for s.eliminate(options) {
	}
	// Progress reports lag, and may end before the last job shows in them. Elimination would then shift every tie.
	lacksWork := func(st *stage) bool { return st.isMeasured() && len(options[st]) < max(1, int(st.samplingRuns())) }
	if fromReports := spilled(works) == nil; fromReports && slices.ContainsFunc(s.list, lacksWork) {
		return
	}
	claims := map[*Work]int{}
	for _, candidates := range options {
		for _, w := range candidates {
			claims[w]++
		}
	}
	for st, candidates := range options {
		contested := slices.ContainsFunc(candidates, func(w *Work) bool { return claims[w] > 1 })
		if !contested && (len(candidates) == 1 || st.mayRepeat()) {
			st.works = candidates
		}
	}
}

// eliminate makes one pass, and reports whether it struck anything out.
func (s *Stages) eliminate(options map[*stage][]*Work) (changed bool) {
	strike := func(st *stage, ruledOut func(*Work) bool) {
		before := len(options[st])
		options[st] = slices.DeleteFunc(options[st], ruledOut)
		changed = changed || len(options[st]) < before
	}
	for _, st := range s.list {
		for _, input := range st.inputs {
			// An input is submitted before its reader. A subquery may be reused, or need no work.
			if len(options[st]) == 0 || len(options[input]) == 0 || !input.isMeasured() {
				continue
			}
			earliest, latest := options[input][0].ID, options[st][len(options[st])-1].ID
			strike(st, func(w *Work) bool { return w.ID <= earliest })
			strike(input, func(w *Work) bool { return w.ID >= latest })
		}
		if !st.isMeasured() {
			continue
		}
		// If as many stages as works share the same options, no other stage has any of those works.
		mine := slices.Clone(options[st])
		alike := func(other *stage) bool { return other.isMeasured() && slices.Equal(options[other], mine) }
		group := slices.DeleteFunc(slices.Clone(s.list), func(other *stage) bool { return !alike(other) })
		if len(group) == len(mine) {
			for _, other := range s.list {
				if !slices.Contains(group, other) {
					strike(other, func(w *Work) bool { return slices.Contains(mine, w) })
				}
			}
		}
		// A work that no other stage can have run is this one's, and for most stages its only one.
		for _, w := range mine {
			rival := func(other *stage) bool { return other != st && slices.Contains(options[other], w) }
			if !st.mayRepeat() && !slices.ContainsFunc(s.list, rival) {
				strike(st, func(other *Work) bool { return other != w })
				break
			}
		}
	}
	return changed
}

// isMeasured reports whether the stage is part of the final plan, not a subquery shown as planned.
func (st *stage) isMeasured() bool { return st.output == nil || len(st.output.Metrics) > 0 }

// runsInRounds reports whether the stage has a shuffle of its own inside, or runs partition by partition.
func (st *stage) runsInRounds() bool {
	return st.has("TakeOrderedAndProject", "CollectLimit", "CollectTail", "InMemoryTableScan", "UnionLoop")
}

func (st *stage) sampled() bool {
	return st.shuffles() && (st.output.Text == "" || strings.Contains(st.output.Text, "rangepartitioning"))
}

func (st *stage) mayRepeat() bool { return !st.isMeasured() || st.runsInRounds() || st.sampled() }

// mayHaveRun reports whether w, listed just after so many skipped stages, fits what is known of st.
func (st *stage) mayHaveRun(w *Work, skipped int) bool {
	// A job lists each finished shuffle that it depends on as a skipped stage, just before its own.
	if skipped > len(st.shuffleAncestors(map[*stage]bool{})) && !st.runsInRounds() {
		return false
	}
	if !st.isMeasured() || st.runsInRounds() {
		return w.Totals == nil || st.mayHaveScanned(w.Totals.ScannedRows)
	}
	if tasks := st.tasks(); tasks != nil && *tasks != int64(w.Tasks) {
		return false
	}
	if w.Totals == nil {
		return true
	}
	var rows, bytes int64
	if st.shuffles() && st.rows() != nil && st.bytes() != nil && (!st.sampled() || w.Totals.WrittenRows > 0) {
		rows, bytes = *st.rows(), *st.bytes()
	}
	return w.Totals.WrittenRows == rows && w.Totals.WrittenBytes == bytes &&
		st.mayHaveScanned(w.Totals.ScannedRows) && st.mayHaveRead(w.Totals.ReadRows)
}

func (st *stage) mayHaveScanned(rows int64) bool {
	var scanned int64
	leaves := 0
	for _, n := range st.nodes {
		if len(n.Children) > 0 {
			continue
		}
		leaves++
		if count := n.metric(outputRows); count != nil && n.metric("number of files read") != nil {
			scanned += *count
		} else {
			return true
		}
	}
	return rows == scanned || leaves > 0 && st.mayRepeat() && rows < scanned
}

func (st *stage) mayHaveRead(rows int64) bool {
	return rows == 0 || slices.ContainsFunc(st.inputs, (*stage).shuffles)
}

func (st *stage) shuffleAncestors(found map[*stage]bool) map[*stage]bool {
	for _, input := range st.inputs {
		if input.shuffles() && !found[input] {
			found[input] = true
			input.shuffleAncestors(found)
		}
	}
	return found
}

// tasks gives the number of tasks of a stage that takes its partitions from a shuffle.
func (st *stage) tasks() *int64 {
	scans := slices.ContainsFunc(st.nodes, func(n *Node) bool { return len(n.Children) == 0 })
	if scans || st.has("Union", "Coalesce", "CartesianProduct") {
		return nil
	}
	for _, r := range st.reads {
		if r.input.shuffles() {
			return r.reader.metric(partitionCount)
		}
	}
	return nil
}
