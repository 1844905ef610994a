package record

import (
	"slices"
	"strings"
)

// maxAlignedCells bounds the work of aligning two plans. Larger ones are shown as replaced whole.
const maxAlignedCells = 1 << 24

// flatLine is a PlanLine with what alignment needs to know of its operator.
type flatLine struct {
	PlanLine
	// identity is the same for an operator in two plans, whatever its ids.
	identity string
	table    string
}

// flatten joins a run's stages into one tree. A stage takes the place of the
// Read that first reads it, and stages that nothing reads follow at the top level.
func flatten(run *Run) []flatLine {
	unvisited := map[int]*Stage{}
	for i := range run.Stages {
		if stage := &run.Stages[i]; stage.Root != nil {
			unvisited[stage.ID] = stage
		}
	}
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
		lines = append(lines, newLine(stage, operator, depth))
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
		if stage := unvisited[listed.ID]; stage != nil && stage.Status != Skipped {
			visit(stage, stage.Root, 0)
		}
	}
	return lines
}

func newLine(stage *Stage, operator *Operator, depth int) flatLine {
	line := flatLine{identity: operator.Kind, PlanLine: PlanLine{
		Depth: depth, Stage: stage.ID, Operator: operator.ID, Kind: operator.Kind, Detail: operator.Detail,
		EstimatedRows: operator.EstimatedRows, Rows: operator.Rows, Seconds: operator.Seconds,
	}}
	if operator == stage.Root && stage.Exchange != nil {
		line.Exchange = stage.Exchange.Kind
	}
	if operator.Stage == nil { // The detail of one that reads a stage names that stage, and ids differ between runs.
		line.identity += " " + operator.Detail
	}
	if operator.Scan != nil {
		line.table = operator.Scan.Table
	}
	return line
}

func alignPlans(baseline, candidate *Run) []PlanChange {
	left, right := flatten(baseline), flatten(candidate)
	var changes []PlanChange
	i, j := 0, 0
	for _, pair := range commonLines(left, right) {
		changes = appendGap(changes, left[i:pair[0]], right[j:pair[1]])
		i, j = pair[0], pair[1]
		kind := ChangeSame
		if left[i].Exchange != right[j].Exchange {
			kind = ChangeChanged
		}
		changes = append(changes, PlanChange{Kind: kind, Baseline: &left[i].PlanLine, Candidate: &right[j].PlanLine})
		i, j = i+1, j+1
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

// commonLines gives the indexes of a longest common subsequence.
func commonLines(left, right []flatLine) [][2]int {
	width := len(right) + 1
	if (len(left)+1)*width > maxAlignedCells {
		return nil
	}
	longest := make([]int32, (len(left)+1)*width)
	for i := range slices.Backward(left) {
		for j := range slices.Backward(right) {
			if left[i].identity == right[j].identity {
				longest[i*width+j] = longest[(i+1)*width+j+1] + 1
			} else {
				longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1])
			}
		}
	}
	var pairs [][2]int
	for i, j := 0, 0; i < len(left) && j < len(right); {
		switch {
		case left[i].identity == right[j].identity:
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

// appendGap lists the lines between two common ones, pairing operators of one kind.
func appendGap(changes []PlanChange, left, right []flatLine) []PlanChange {
	for len(left) > 0 || len(right) > 0 {
		switch {
		case len(left) > 0 && len(right) > 0 && left[0].Kind == right[0].Kind:
			changes = append(changes, PlanChange{Kind: ChangeChanged, Baseline: &left[0].PlanLine, Candidate: &right[0].PlanLine})
			left, right = left[1:], right[1:]
		case len(left) >= len(right):
			changes = append(changes, PlanChange{Kind: ChangeRemoved, Baseline: &left[0].PlanLine})
			left = left[1:]
		default:
			changes = append(changes, PlanChange{Kind: ChangeAdded, Candidate: &right[0].PlanLine})
			right = right[1:]
		}
	}
	return changes
}

// measuredLine finds what a decision rests on: the scan of its subject, else the stage that it followed.
func measuredLine(lines []flatLine, replan Replan) *PlanLine {
	at := slices.IndexFunc(lines, func(line flatLine) bool { return line.table != "" && strings.EqualFold(line.table, replan.Subject) })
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
	anchor := max(0, slices.IndexFunc(changes, func(change PlanChange) bool { return line != nil && change.Candidate == line }))
	for distance := range changes {
		for _, at := range []int{anchor - distance, anchor + distance} {
			if at >= 0 && at < len(changes) && changes[at].Kind != ChangeSame {
				return at
			}
		}
	}
	return anchor
}
