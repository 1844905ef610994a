package record

// Two plans are aligned like two texts: each is flattened to lines, and the longest common subsequence is kept.
// What is common is an operator's identity, and not its text: its kind, and the set of the relations below it. So a
// join stays itself when its sides are swapped, and is not taken for another that only has the same condition, and a
// scan stays itself when its conditions change. Paired lines are then the same only if their texts are.

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
)

// maxAlignedCells bounds the work of aligning two plans. Larger ones are shown as replaced whole.
const maxAlignedCells = 1 << 24

// flatLine is a PlanLine with what alignment needs to know of its operator.
type flatLine struct {
	PlanLine
	// identity is the same for an operator in two plans, whatever its ids.
	identity identity
	// reads is set for an operator whose detail only names a stage. Those ids differ between runs.
	reads bool
	table string
}

type identity struct {
	family string
	// relations is the set of the relations below the operator, as a sum of hashes.
	relations uint64
}

// relationSets finds the relations below the operators of one run.
type relationSets struct {
	seed   maphash.Seed
	stages map[int]*Stage
	known  map[*Operator]uint64
	naming
}

// naming is how two runs name their relations alike. A table that each scans once goes by its name alone, so it may
// get another alias or move into a CTE.
type naming struct {
	// repeated has the tables that a run scans more than once.
	repeated map[string]bool
	// byCTE tells apart the scans of one table in different CTEs. It needs origins in both of the runs.
	byCTE bool
}

func namingOf(runs ...*Run) naming {
	n := naming{repeated: map[string]bool{}, byCTE: true}
	for _, run := range runs {
		n.byCTE = n.byCTE && run.hasOrigins()
		seen := map[string]bool{}
		for _, stage := range run.Stages {
			stage.Root.Walk(func(o *Operator) {
				if o.Scan != nil && stage.IsInPlan() {
					n.repeated[o.Scan.Table] = n.repeated[o.Scan.Table] || seen[o.Scan.Table]
					seen[o.Scan.Table] = true
				}
			})
		}
	}
	return n
}

func (n naming) relation(leaf *Operator) [3]string {
	switch {
	case leaf.Scan != nil && !n.repeated[leaf.Scan.Table]:
		return [...]string{OpScan, leaf.Scan.Table, ""}
	case n.byCTE && leaf.Origin != nil:
		return [...]string{leaf.Kind, leaf.Detail, leaf.Origin.CTE}
	}
	return [...]string{leaf.Kind, leaf.Detail, ""}
}

func (s *relationSets) below(o *Operator) uint64 {
	sum, known := s.known[o]
	if known || o == nil {
		return sum
	}
	s.known[o] = 0 // A damaged record may have a stage that reads itself.
	switch {
	case o.Stage != nil && s.stages[*o.Stage] != nil:
		sum = s.below(s.stages[*o.Stage].Root)
	case len(o.Children) == 0:
		sum = maphash.Comparable(s.seed, s.relation(o))
	}
	for _, child := range o.Children {
		sum += s.below(child)
	}
	s.known[o] = sum
	return sum
}

func (r *Run) hasOrigins() bool {
	return slices.ContainsFunc(r.Stages, func(s Stage) bool { return s.Root != nil && s.Root.Origin != nil })
}

// flatten joins a run's stages into one tree. A stage takes the place of the
// Read that first reads it, and stages that nothing reads follow at the top level.
func flatten(run *Run, seed maphash.Seed, names naming) []flatLine {
	unvisited := map[int]*Stage{}
	for i := range run.Stages {
		if stage := &run.Stages[i]; stage.Root != nil {
			unvisited[stage.ID] = stage
		}
	}
	sets := &relationSets{seed: seed, stages: maps.Clone(unvisited), known: map[*Operator]uint64{}, naming: names}
	var lines []flatLine
	var visit func(stage *Stage, operator *Operator, depth int)
	visit = func(stage *Stage, operator *Operator, depth int) {
		delete(unvisited, stage.ID)
		var input *Stage
		if operator.Stage != nil {
			input = unvisited[*operator.Stage]
		}
		if input != nil && operator.Kind == OpRead && operator != stage.Root && len(operator.Children) == 0 {
			visit(input, input.Root, depth)
			return
		}
		lines = append(lines, newLine(stage, operator, depth, sets))
		for _, child := range operator.Children {
			if child != nil {
				visit(stage, child, depth+1)
			}
		}
		if input != nil && unvisited[input.ID] != nil {
			visit(input, input.Root, depth+1)
		}
	}
	for _, listed := range slices.Backward(run.Stages) {
		if stage := unvisited[listed.ID]; stage != nil && stage.IsInPlan() {
			visit(stage, stage.Root, 0)
		}
	}
	return lines
}

func newLine(stage *Stage, operator *Operator, depth int, sets *relationSets) flatLine {
	line := flatLine{reads: operator.Stage != nil, PlanLine: PlanLine{
		Depth: depth, Stage: stage.ID, Operator: operator.ID, Kind: operator.Kind, Detail: operator.Detail,
		EstimatedRows: operator.EstimatedRows, Rows: operator.Rows, Seconds: operator.Seconds,
	}}
	if operator == stage.Root && stage.Exchange != nil {
		line.Exchange = stage.Exchange.Kind
	}
	line.identity = identity{family: operator.Family(), relations: sets.below(operator)}
	if operator.Kind == OpPartialAggregate { // It has the same relations as the Aggregate that ends it.
		line.identity.family = operator.Kind
	}
	if scan := operator.Scan; scan != nil {
		line.table = scan.Table
		if len(scan.Indexes) > 0 {
			line.Detail += " by " + strings.Join(scan.Indexes, ", ")
		}
		if len(scan.Filters) > 0 { // The order in which they are tested may change from run to run.
			line.Detail += " where " + strings.Join(slices.Sorted(slices.Values(scan.Filters)), " AND ")
		}
	}
	return line
}

// paired makes one line of two operators. Two joins of other relations are never the same.
func paired(left, right *flatLine) PlanChange {
	change := PlanChange{Kind: ChangeChanged, Baseline: &left.PlanLine, Candidate: &right.PlanLine}
	sameText := left.Kind == right.Kind && left.Exchange == right.Exchange &&
		(left.Detail == right.Detail || left.reads && right.reads)
	if sameText && (left.identity == right.identity || left.identity.family != OpJoin) {
		change.Kind = ChangeSame
	}
	return change
}

func alignPlans(baseline, candidate *Run) []PlanChange {
	seed, names := maphash.MakeSeed(), namingOf(baseline, candidate)
	left, right := flatten(baseline, seed, names), flatten(candidate, seed, names)
	var changes []PlanChange
	i, j := 0, 0
	for _, pair := range commonLines(identities(left), identities(right)) {
		changes = appendGap(changes, left[i:pair[0]], right[j:pair[1]])
		changes = append(changes, paired(&left[pair[0]], &right[pair[1]]))
		i, j = pair[0]+1, pair[1]+1
	}
	changes = appendGap(changes, left[i:], right[j:])
	if len(changes) > 0 {
		for index, replan := range candidate.Replans {
			at := nearestChange(changes, measuredLine(right, replan))
			changes[at].Replans = append(changes[at].Replans, index)
		}
	}
	return changes
}

func identities(lines []flatLine) []identity {
	all := make([]identity, len(lines))
	for i, line := range lines {
		all[i] = line.identity
	}
	return all
}

// commonLines gives the indexes of a longest common subsequence.
func commonLines[T comparable](left, right []T) [][2]int {
	width := len(right) + 1
	if (len(left)+1)*width > maxAlignedCells {
		return nil
	}
	longest := make([]int32, (len(left)+1)*width)
	for i := range slices.Backward(left) {
		for j := range slices.Backward(right) {
			if left[i] == right[j] {
				longest[i*width+j] = longest[(i+1)*width+j+1] + 1
			} else {
				longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1])
			}
		}
	}
	var pairs [][2]int
	for i, j := 0, 0; i < len(left) && j < len(right); {
		switch {
		case left[i] == right[j]:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		case longest[(i+1)*width+j] >= longest[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}

// appendGap lists the lines between two common ones. It pairs operators of one kind, such as a sort that has gained a
// table below it, but never the scans of two tables.
func appendGap(changes []PlanChange, left, right []flatLine) []PlanChange {
	kinds := func(lines []flatLine) (all [][2]string) {
		for _, line := range lines {
			all = append(all, [...]string{line.identity.family, line.table})
		}
		return all
	}
	i, j := 0, 0
	for _, pair := range append(commonLines(kinds(left), kinds(right)), [2]int{len(left), len(right)}) {
		for ; i < pair[0]; i++ {
			changes = append(changes, PlanChange{Kind: ChangeRemoved, Baseline: &left[i].PlanLine})
		}
		for ; j < pair[1]; j++ {
			changes = append(changes, PlanChange{Kind: ChangeAdded, Candidate: &right[j].PlanLine})
		}
		if i < len(left) {
			changes = append(changes, paired(&left[i], &right[j]))
			i, j = i+1, j+1
		}
	}
	return changes
}

// measuredLine finds what a decision rests on: the scan of its table, or else the stage that it followed.
func measuredLine(lines []flatLine, replan Replan) *PlanLine {
	table := replan.Subject // Without facts, a subject that is a table's name is all there is to go by.
	if replan.Evidence != nil {
		table = replan.Evidence.Table
	}
	at := slices.IndexFunc(lines, func(line flatLine) bool { return table != "" && line.table == table })
	if at < 0 && replan.AfterStage != nil {
		at = slices.IndexFunc(lines, func(line flatLine) bool { return line.Stage == *replan.AfterStage })
	}
	if at < 0 {
		return nil
	}
	return &lines[at].PlanLine
}

// nearestChange is the differing line closest to the candidate's line, or that line itself if none differs.
func nearestChange(changes []PlanChange, line *PlanLine) int {
	isLine := func(change PlanChange) bool { return line != nil && change.Candidate == line }
	anchor := max(0, slices.IndexFunc(changes, isLine))
	for distance := range changes {
		for _, at := range []int{anchor - distance, anchor + distance} {
			if at >= 0 && at < len(changes) && changes[at].Kind != ChangeSame {
				return at
			}
		}
	}
	return anchor
}
