package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// A line with less than leastShare of the time shows none, and one with hotShare stands out.
const (
	leastShare = 0.005
	hotShare   = 0.25
)

// Costs is a run's figures by line of its SQL. Lines count from 1.
type Costs struct {
	Figures
	Findings []record.Finding
	byLine   map[int]*lineCost
}

// lineCost is what belongs to one line.
type lineCost struct {
	record.Line
	// blocks begin on the line.
	blocks []record.Block
	joins  []*record.Operator
	mark   text.Line
}

// CostsOf sorts a run's figures by line.
func CostsOf(run *record.Run) *Costs {
	c := &Costs{Figures: FiguresOf(run), Findings: run.Findings(), byLine: map[int]*lineCost{}}
	at := func(line int) *lineCost {
		if c.byLine[line] == nil {
			c.byLine[line] = &lineCost{}
		}
		return c.byLine[line]
	}
	for _, line := range run.Lines {
		at(line.Line).Line = line
	}
	for _, block := range slices.Concat(run.CTEs, run.Subqueries) {
		at(block.Line).blocks = append(at(block.Line).blocks, block)
	}
	for _, node := range slices.Backward(c.nodes()) {
		if joinSides(node.Operator) != nil && node.In.IsInPlan() {
			line := at(c.OperatorLine(node.Operator))
			line.joins = append(line.joins, node.Operator)
		}
	}
	for i := range run.Replans {
		at(c.replanLine(&run.Replans[i])).mark = text.Change.Text("↻")
	}
	for _, finding := range slices.Backward(c.Findings) {
		if finding.Line != nil && finding.Severity() > record.SeverityNote {
			at(*finding.Line).mark = findingMark(finding.Severity())
		}
	}
	// A repeated sum is found at the sum, and is mended at the join.
	for _, node := range c.nodes() {
		if slices.ContainsFunc(run.FanOuts, func(f record.FanOut) bool { return f.Join == node.ID }) {
			at(c.OperatorLine(node.Operator)).mark = findingMark(record.SeverityWrong)
		}
	}
	delete(c.byLine, 0)
	return c
}

// FirstLine is the line to look at first: that of the chief finding, or else the slowest.
func (c *Costs) FirstLine() int {
	for _, finding := range c.Findings {
		if finding.Line != nil && finding.Severity() > record.SeverityNote {
			return *finding.Line
		}
	}
	if len(c.Run.Lines) == 0 {
		return 0
	}
	return slices.MaxFunc(c.Run.Lines, func(a, b record.Line) int { return cmp.Compare(a.Seconds, b.Seconds) }).Line
}

// Margin gives the columns that stand beside SQL in a pane of a width.
// While the query runs there are times and no shares, since a share can fall.
func (c *Costs) Margin(cells int) text.Grid {
	share, bar := text.Column{Width: 4, Right: true}, text.Column{Head: "share", Width: 5}
	time := text.Column{Head: "time", Width: 7, Right: true}
	// The width stays the same when the run ends, so that the SQL does not move.
	switch running, wide := c.Run.Status == record.Running, cells >= 96; {
	case running && wide:
		share.Width, bar.Width = 0, 10
	case running:
		share.Width, bar.Width = 0, 2
	case !wide:
		time.Width = 0
	}
	if cells < 70 {
		bar.Width = 0
	}
	return text.Grid{share, bar, time, {Head: "rows", Width: 5, Right: true}, {Width: 2, Right: true}}
}

func heat(share float64) text.Style {
	if share >= hotShare {
		return text.Warn | text.Bold
	}
	return text.Plain
}

// shareCells are a share of the time as a percentage, a bar and a time.
func (c *Costs) shareCells(seconds float64, barCells int) []text.Line {
	share := min(ratio(seconds, c.Total), 1)
	if share < leastShare {
		return make([]text.Line, 3)
	}
	style := heat(share)
	return []text.Line{
		style.Text(figure.Percent(share)), text.Bar(share, barCells, cmp.Or(style, text.Accent)),
		cmp.Or(style, text.Dim).Text(figure.Seconds(seconds)),
	}
}

// Beside draws a line's figures in the columns of Margin. They are blank for line 0.
func (c *Costs) Beside(margin text.Grid, line int) text.Line {
	cost := c.byLine[line]
	if cost == nil {
		return margin.Row()
	}
	rows := text.Info.Text(optional(cost.Rows, figure.Count))
	return margin.Row(append(c.shareCells(cost.Seconds, margin[1].Width), rows, cost.mark)...)
}

// After is what follows a line's SQL, if it fits: the rows into and out of its join, or the totals of a CTE or a
// subquery that begins on it.
func (c *Costs) After(line, cells int) text.Line {
	cost := c.byLine[line]
	var notes []text.Line
	switch {
	case cost == nil:
	case len(cost.blocks) > 0:
		notes = []text.Line{c.blockNote(cost.blocks[0])}
	case len(cost.joins) == 1:
		notes = []text.Line{joinFlow(cost.joins[0], true), joinFlow(cost.joins[0], false)}
	}
	for _, note := range notes {
		if note.Width() <= cells {
			return note.As(text.Dim)
		}
	}
	return nil
}

func (c *Costs) blockNote(block record.Block) text.Line {
	if block.Seconds == nil {
		return nil
	}
	cost := c.spent(*block.Seconds)
	rows := text.Dim.Text(optional(block.Rows, rowCount))
	return text.Cat(text.Info.Text(cmp.Or(block.Name, "subquery")+": "), text.Dotted(cost, rows))
}

func rowCount(rows int64) string {
	if rows == 1 {
		return "1 row"
	}
	return figure.Count(rows) + " rows"
}

// spent is a time, and once the run has ended its share.
func (c *Costs) spent(seconds float64) text.Line {
	time := text.Plain.Text(figure.Seconds(seconds))
	if share := min(ratio(seconds, c.Total), 1); c.Run.Status != record.Running && share >= leastShare {
		return text.Cat(time, text.Dim.Text(" ("+figure.Percent(share)+")"))
	}
	return time
}

// About says all that is known of a line: its time, its joins, its costly calls, and the blocks that begin on it.
func (c *Costs) About(line int) (facts []text.Line) {
	cost := c.byLine[line]
	if cost == nil {
		return nil
	}
	if cost.Seconds > 0 {
		facts = append(facts, c.spent(cost.Seconds))
	}
	slowerFirst := func(a, b *record.Operator) int {
		return cmp.Compare(figure.Value(b.Seconds), figure.Value(a.Seconds))
	}
	for _, join := range slices.SortedStableFunc(slices.Values(cost.joins), slowerFirst) {
		facts = append(append(facts, joinFlow(join, true)), joinMatches(join)...)
	}
	if cost.Rows != nil && len(cost.joins) == 0 {
		facts = append(facts, text.Dim.Text(rowCount(*cost.Rows)))
	}
	var calls []record.Expression
	for _, node := range c.nodes() {
		for _, e := range node.Expressions {
			if e.Function != "" && c.lines.Line(e.Span.Offset) == line && ratio(e.Seconds, c.Total) >= leastShare {
				calls = append(calls, e)
			}
		}
	}
	for _, call := range costliest(calls, 3) {
		facts = append(facts, text.Cat(text.Info.Text(call.Function+" "), text.Dim.Text(figure.Seconds(call.Seconds))))
	}
	for _, block := range cost.blocks {
		facts = append(facts, c.blockNote(block))
	}
	return facts
}

func costliest(expressions []record.Expression, most int) []record.Expression {
	sorted := slices.SortedStableFunc(slices.Values(expressions), func(a, b record.Expression) int {
		return cmp.Compare(b.Seconds, a.Seconds)
	})
	return sorted[:min(len(sorted), most)]
}

// Share is a step of a query with its time: a CTE, the query that reads the CTEs, or where there are none a stage.
type Share struct {
	Line    int
	name    text.Line
	seconds float64
	rows    *int64
}

// Shares lists the steps, the slowest first.
func (c *Costs) Shares() (shares []Share) {
	if len(c.Run.CTEs) == 0 {
		for i := range c.Run.Stages {
			stage := &c.Run.Stages[i]
			share := Share{Line: c.StepLine(Step{Stage: stage}), rows: stage.Rows}
			share.name = text.Cat(text.StageStyle(stage.ID).Textf("%d ", stage.ID), stageName(stage))
			stage.Root.Walk(func(o *record.Operator) { share.seconds += figure.Value(o.Seconds) })
			if hasStarted(stage.Status) {
				shares = append(shares, share)
			}
		}
	} else {
		shares = c.cteShares()
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.seconds, a.seconds) })
	return shares
}

func (c *Costs) cteShares() (shares []Share) {
	rest := Share{name: text.Dim.Text("main query"), seconds: c.Total, rows: c.Run.Rows}
	for _, cte := range c.Run.CTEs {
		shares = append(shares, Share{cte.Line, text.Plain.Text(cte.Name), figure.Value(cte.Seconds), cte.Rows})
		rest.seconds = max(rest.seconds-figure.Value(cte.Seconds), 0)
	}
	longest := -1.0
	for _, node := range c.nodes() {
		if node.Origin != nil && node.Origin.CTE == "" && figure.Value(node.Seconds) > longest {
			rest.Line, longest = c.OperatorLine(node.Operator), figure.Value(node.Seconds)
		}
	}
	return append(shares, rest)
}

// ShareTable draws a line for each step.
func (c *Costs) ShareTable(shares []Share, cells int) (heads text.Line, lines []text.Line) {
	widest := len("step")
	for _, share := range shares {
		widest = max(widest, share.name.Width())
	}
	percent, time := text.Column{Width: 4, Right: true}, text.Column{Head: "time", Width: 7, Right: true, Spare: 3}
	if c.Run.Status == record.Running {
		percent.Width, time.Spare = 0, 0
	}
	grid := text.NewGrid(cells, text.Column{Head: "step", Width: min(widest, 12, cells-8), Most: widest}, percent,
		text.Column{Head: "share", Width: 5, Most: 20, Spare: 1}, time,
		text.Column{Head: "rows", Width: 5, Right: true, Spare: 2})
	for _, share := range shares {
		figures := c.shareCells(share.seconds, grid[2].Width)
		rows := text.Info.Text(optional(share.rows, figure.Count))
		lines = append(lines, grid.Row(slices.Concat([]text.Line{share.name}, figures, []text.Line{rows})...))
	}
	return grid.Heads(), lines
}

// report is the SQL with its figures, and then the CTEs by their time.
func (c *Costs) report(cells int) []text.Line {
	if len(c.Run.Lines) == 0 {
		return nil
	}
	margin := c.Margin(cells)
	source := strings.Split(strings.TrimRight(c.Run.SQL, " \t\r\n"), "\n")
	digits := len(strconv.Itoa(len(source)))
	under := text.Gap(margin.Width() + digits + 3)
	lines := append(heading("SQL"), margin.Heads())
	for i, sql := range source {
		head := text.Cat(c.Beside(margin, i+1), text.Dim.Textf(" %*d  ", digits, i+1))
		body := text.Plain.Text(strings.ReplaceAll(strings.TrimSuffix(sql, "\r"), "\t", "    "))
		lines = append(lines, text.Cat(head, body).Clip(max(cells, 4*tableCells)))
		if cost := c.byLine[i+1]; cost != nil {
			indent := text.Cat(under, text.Gap(min(body.Width()-len(strings.TrimLeft(body.String(), " ")), 20)+2))
			for _, join := range cost.joins {
				about := text.Dotted(append([]text.Line{joinFlow(join, true)}, joinMatches(join)...)...)
				lines = append(lines, text.Hang(text.Cat(indent, text.Faint.Text("╰ ")), about, cells)...)
			}
		}
	}
	if len(c.Run.CTEs) == 0 {
		return lines
	}
	heads, steps := c.ShareTable(c.Shares(), min(cells, tableCells))
	return slices.Concat(lines, heading("Steps"), []text.Line{heads}, steps)
}
