package view

import (
	"slices"
	"strconv"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// Figures is what the views work out once from a whole run, to draw any of its operators.
type Figures struct {
	Run *record.Run
	// Total is the time of all operators.
	Total    float64
	lines    record.LineIndex
	heldBack map[int]bool
}

// FiguresOf reads a run.
func FiguresOf(run *record.Run) Figures {
	return Figures{Run: run, Total: OperatorSeconds(run), lines: record.IndexLines(run.SQL), heldBack: run.HeldBack()}
}

// miss is how an operator's rows stand to their estimate, unless something kept rows from it.
func (f Figures) miss(o *record.Operator, estimated, actual *int64) text.Line {
	tooFew := actual != nil && float64(*actual)*closeEnough <= float64(figure.Value(estimated))
	if tooFew && o != nil && f.heldBack[o.ID] {
		return text.Dim.Text("cut")
	}
	return miss(estimated, actual)
}

// secondsByLine shares out an operator's time as the record's Lines do. It is nil for one without an origin.
func (f Figures) secondsByLine(o *record.Operator) map[int]float64 {
	offset, known := o.Offset()
	if !known {
		return nil
	}
	own := f.lines.Line(offset)
	seconds := map[int]float64{own: figure.Value(o.Seconds)}
	for _, e := range o.Expressions {
		seconds[own] -= e.Seconds
		seconds[f.lines.Line(e.Span.Offset)] += e.Seconds
	}
	return seconds
}

// OperatorLine is the line on which an operator spent most of its time, or 0 if it has no origin.
func (f Figures) OperatorLine(o *record.Operator) int {
	offset, known := o.Offset()
	if !known {
		return 0
	}
	best := f.lines.Line(offset)
	if o.Kind != record.OpProject && o.Kind != record.OpFilter {
		return best
	}
	seconds := f.secondsByLine(o)
	for _, e := range o.Expressions {
		if line := f.lines.Line(e.Span.Offset); seconds[line] > seconds[best] {
			best = line
		}
	}
	return best
}

// StepLine is the line of a stage's slowest operator, or of the rows whose count led to a re-plan. It may be 0.
func (f Figures) StepLine(step Step) int {
	if step.Replan != nil {
		return f.replanLine(step.Replan)
	}
	if step.Stage == nil {
		return 0
	}
	line, longest := 0, -1.0
	step.Stage.Root.Walk(func(o *record.Operator) {
		if own := f.OperatorLine(o); own > 0 && figure.Value(o.Seconds) > longest {
			line, longest = own, figure.Value(o.Seconds)
		}
	})
	return line
}

func (f Figures) replanLine(replan *record.Replan) int {
	var evidence record.Evidence
	if replan.Evidence != nil {
		evidence = *replan.Evidence
	}
	measured := evidence.Stages
	if len(measured) == 0 && evidence.Table == "" && replan.AfterStage != nil {
		measured = []int{*replan.AfterStage}
	}
	// A select list keeps the count of its input, so the operator below it is the one that was measured.
	isSubject := func(n Node) bool {
		if evidence.Operator != 0 {
			return n.ID == evidence.Operator
		}
		if len(measured) > 0 {
			return n.In.ID == measured[0] && n.Kind != record.OpProject
		}
		return n.Scan != nil && n.Scan.Table == evidence.Table
	}
	for _, node := range f.nodes() {
		if isSubject(node) {
			return f.OperatorLine(node.Operator)
		}
	}
	return 0
}

// nodes lists the operators of the stages that were not skipped, parents first.
func (f Figures) nodes() (nodes []Node) {
	for i := range f.Run.Stages {
		if stage := &f.Run.Stages[i]; stage.Status != record.Skipped {
			stage.Root.Walk(func(o *record.Operator) { nodes = append(nodes, Node{Operator: o, In: stage}) })
		}
	}
	return nodes
}

// OperatorAt gives the operator that spent most time on a line. If none did, it gives one whose text reaches over the
// line, or else the slowest of a CTE that begins there.
func (f Figures) OperatorAt(line int) (best Node, found bool) {
	reaches := func(span record.TextSpan) bool {
		return f.lines.Line(span.Offset) <= line && line <= f.lines.Line(span.End()-1)
	}
	begun := slices.IndexFunc(f.Run.CTEs, func(cte record.Block) bool { return cte.Line == line })
	bestRank, longest := 0, 0.0
	for _, node := range f.nodes() {
		if node.Origin == nil {
			continue
		}
		seconds, spent := f.secondsByLine(node.Operator)[line]
		rank := 0
		switch offset, _ := node.Offset(); {
		case spent && node.Kind != record.OpRead:
			rank = 3
		case slices.ContainsFunc(node.Origin.Spans, reaches):
			rank, seconds = 2, figure.Value(node.Seconds)
		case begun >= 0 && f.Run.CTEs[begun].Span.Holds(offset):
			rank, seconds = 1, figure.Value(node.Seconds)
		}
		if rank > bestRank || rank > 0 && rank == bestRank && seconds > longest {
			best, bestRank, longest = node, rank, seconds
		}
	}
	return best, bestRank > 0
}

// Place is an operator's CTE and line, as in "cleaned:9".
func (f Figures) Place(o *record.Operator, cells int) text.Line {
	line := f.OperatorLine(o)
	if line == 0 {
		return nil
	}
	if o.Origin.CTE == "" {
		return text.Dim.Text(strconv.Itoa(line))
	}
	number := text.Dim.Text(":" + strconv.Itoa(line))
	return text.Cat(text.Info.Text(o.Origin.CTE).Clip(cells-number.Width()), number)
}

// placeWidth is the width of a column of Places. It is 0 where the engine gives no origins.
func (f Figures) placeWidth() int {
	const most = 16
	if !slices.ContainsFunc(f.Run.Stages, func(s record.Stage) bool { return s.Root != nil && s.Root.Origin != nil }) {
		return 0
	}
	longest := 0
	for _, cte := range f.Run.CTEs {
		longest = max(longest, text.Plain.Text(cte.Name).Width())
	}
	return min(max(longest+1+len(strconv.Itoa(len(f.lines)+1)), len("line")), most)
}

// Names lists the CTEs that a stage does work of, in the order in which rows pass them.
func Names(stage *record.Stage) (names []string) {
	var visit func(*record.Operator)
	visit = func(o *record.Operator) {
		if o == nil || o.Kind == record.OpRead {
			return
		}
		for _, child := range o.Children {
			visit(child)
		}
		if o.Origin != nil && o.Origin.CTE != "" && !slices.Contains(names, o.Origin.CTE) {
			names = append(names, o.Origin.CTE)
		}
	}
	visit(stage.Root)
	return names
}
