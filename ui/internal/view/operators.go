package view

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// OperatorSeconds adds up the time of all operators of a run.
func OperatorSeconds(run *record.Run) float64 {
	total := 0.0
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) { total += figure.Value(o.Seconds) })
	}
	return total
}

// operatorGrid is the columns for operatorCells. A narrow one keeps the rows and the time.
func (f Figures) operatorGrid(cells int, started bool) text.Grid {
	id := text.Column{Head: "id", Width: 4, Right: true}
	operator := text.Column{Head: "operator", Width: 34, Most: cells}
	estimated := text.Column{Head: "est.", Width: 7, Right: true, Spare: 4}
	place := text.Column{Head: "line", Width: f.placeWidth(), Right: true, Spare: 1}
	if !started {
		estimated.Spare = 0
		return text.NewGrid(cells, id, operator, place, estimated)
	}
	if f.Total == 0 && f.Run.Engine != record.EngineLocal {
		return text.NewGrid(cells, id, operator, place, text.Column{}, text.Column{Head: "rows", Width: 6, Right: true})
	}
	return text.NewGrid(cells, id, operator, place, estimated,
		text.Column{Head: "rows", Width: 6, Right: true},
		text.Column{Head: "vs est.", Width: 8, Right: true, Spare: 3},
		text.Column{Head: "time", Width: 7, Right: true},
		text.Column{Head: "share", Width: 11, Right: true, Spare: 2},
		text.Column{Head: "memory", Width: 8, Right: true, Spare: 5})
}

// operatorCells are an operator's id, its label, its place in the SQL, and its figures.
func (f Figures) operatorCells(n Node, label text.Line, grid text.Grid) []text.Line {
	cells := []text.Line{n.Number(), label, f.Place(n.Operator, grid[2].Width), Estimate(n.EstimatedRows)}
	if n.In == nil || !hasStarted(n.In.Status) {
		return cells
	}
	var guess, share, memory text.Line
	if n.In.Status == record.Done {
		guess = f.miss(n.Operator, n.EstimatedRows, n.Rows)
	}
	if part := min(ratio(figure.Value(n.Seconds), f.Total), 0.999); part >= 0.005 {
		share = text.Cat(text.Bar(part, 6, text.StageStyle(n.In.ID)), text.Dim.Text(figure.Percent(part)).Right(4))
	}
	if figure.Value(n.PeakMemoryBytes) > 0 {
		memory = text.Plain.Text(figure.Bytes(*n.PeakMemoryBytes))
	}
	return append(cells, known(n.Rows, figure.Count), guess, OperatorTime(n, f.Total), share, memory)
}

// OperatorTime stands out if it is a large part of totalSeconds, and fades if it is a small one.
func OperatorTime(n Node, totalSeconds float64) text.Line {
	took := known(n.Seconds, figure.Seconds)
	switch part := ratio(figure.Value(n.Seconds), totalSeconds); {
	case n.Seconds == nil:
	case *n.Seconds == 0:
		return text.Faint.Text("·")
	case part >= 0.25:
		return took.As(text.Warn | text.Bold)
	case part < 0.01:
		return took.As(text.Dim)
	}
	return took
}

// OperatorTable draws a heading and one item for each operator of a stage.
func OperatorTable(run *record.Run, nodes []Node, cells int, withRemarks bool) (heads text.Line, items [][]text.Line) {
	figures := FiguresOf(run)
	started := len(nodes) > 0 && hasStarted(nodes[0].In.Status)
	grid := figures.operatorGrid(cells, started)
	for _, node := range nodes {
		label := text.Cat(text.Faint.Text(node.Branch), node.Label())
		item := []text.Line{grid.Row(figures.operatorCells(node, label, grid)...)}
		if withRemarks {
			under := text.Cat(text.Gap(grid.Start(1)), text.Faint.Text(node.Under))
			for _, remark := range node.remarks() {
				item = append(item, text.Cat(under, remark).Clip(cells))
			}
		}
		items = append(items, item)
	}
	return grid.Heads(), items
}

// remarks say what an operator filtered, chose and spilled, one line each.
func (n Node) remarks() []text.Line {
	var remarks []text.Line
	if conditions := n.conditions(); conditions != "" {
		remarks = append(remarks, text.Dim.Text("where "+conditions))
	}
	if scan := n.Scan; scan != nil {
		for _, filter := range scan.JoinFilters {
			remarks = append(remarks, text.Cat(text.Info.Text("runtime filter "), runtimeFilter(filter).As(text.Dim)))
		}
		if read := scanReads(scan); read != "" {
			remarks = append(remarks, text.Dim.Text(read))
		}
	}
	if matches := joinMatches(n.Operator); matches != nil {
		remarks = append(remarks, text.Dotted(matches...))
	}
	notes := text.Dim.Text(strings.Join(n.Notes, ", "))
	if figure.Value(n.SpilledBytes) > 0 {
		notes = text.Dotted(text.Warn.Text("spilled "+figure.Bytes(*n.SpilledBytes)), notes)
	}
	if len(notes) > 0 {
		remarks = append(remarks, notes)
	}
	return remarks
}

func runtimeFilter(filter record.JoinFilter) text.Line {
	words := fmt.Sprintf("%s ∈ stage %d", filter.Column, filter.Stage)
	if filter.RowsIn != nil && filter.RowsKept != nil {
		words += fmt.Sprintf(": %s → %s", figure.Count(*filter.RowsIn), figure.Count(*filter.RowsKept))
	}
	if filter.Kind != "" {
		words += " (" + filter.Kind + ")"
	}
	return text.Plain.Text(words)
}

func scanReads(scan *record.Scan) string {
	var parts []string
	if scan.Version != "" {
		parts = append(parts, "version "+scan.Version)
	}
	if len(scan.Indexes) > 0 && scan.TaskCount > 0 { // SQLite's own plan has no tasks, and names the index in its detail.
		parts = append(parts, "index "+strings.Join(scan.Indexes, " and "))
	}
	if scan.RowsRead != nil {
		parts = append(parts, "read "+figure.Count(*scan.RowsRead)+" rows")
	}
	if scan.BytesRead != nil {
		parts = append(parts, figure.Bytes(*scan.BytesRead))
	}
	if scan.LeavesSkipped > 0 {
		all := scan.LeavesRead + scan.LeavesSkipped
		parts = append(parts, figure.Exact(scan.LeavesRead)+" of "+figure.Exact(all)+" leaves")
	}
	if skipped := figure.Value(scan.RowGroupsSkipped); skipped > 0 {
		parts = append(parts, figure.Plural(skipped, "row group")+" skipped")
	}
	if skipped := scan.RowsSkippedByPageIndex; skipped > 0 {
		parts = append(parts, figure.Count(skipped)+" rows skipped by page index")
	}
	if skipped := figure.Value(scan.FilesSkipped); skipped > 0 {
		parts = append(parts, figure.Plural(skipped, "file")+" skipped")
	}
	if scan.Remote != nil {
		parts = append(parts, figure.Plural(scan.Remote.Requests, "request"))
		parts = append(parts, "waited "+figure.Seconds(scan.Remote.WaitSeconds))
	}
	return strings.Join(parts, ", ")
}

// OperatorDetail is all that the record holds on an operator.
func OperatorDetail(run *record.Run, n Node, cells int) []text.Line {
	n.Folded = false
	s := sheet{cells: cells, lines: append(n.Label().Wrap(cells), nil)}
	figures := Figures{Run: run, lines: record.IndexLines(run.SQL)}
	s.origin(figures, n.Operator)
	s.say("estimated", figure.Of(n.EstimatedRows, func(rows int64) string { return figure.Plural(rows, "row") }))
	if n.In != nil && hasStarted(n.In.Status) {
		s.say("actual", figure.Of(n.Rows, func(rows int64) string { return figure.Plural(rows, "row") }))
		s.say("time", figure.Of(n.Seconds, func(seconds float64) string {
			return figure.Seconds(seconds) + " over all workers"
		}))
		s.expressions(run, figures.lines, n.Operator)
		s.join(n.Operator)
		s.say("memory", figure.Of(n.PeakMemoryBytes, figure.Bytes))
		s.spill(n.SpilledBytes, n.ReadBackBytes)
	}
	for _, property := range n.Properties {
		s.say(property.Name, property.Value)
	}
	s.say("notes", strings.Join(n.Notes, ", "))
	columns := strings.Join(n.Columns, ", ")
	if more := n.ColumnCount - len(n.Columns); more > 0 {
		columns += " and " + figure.Exact(int64(more)) + " more"
	}
	s.say("columns", columns)
	if n.Scan != nil {
		s.scan(run, n.Scan)
	}
	return s.lines
}

// origin gives an operator's line and CTE, and the text of that line.
func (s *sheet) origin(f Figures, o *record.Operator) {
	line := f.OperatorLine(o)
	if line == 0 {
		return
	}
	place := text.Accent.Textf("line %d", line)
	if o.Origin.CTE != "" {
		place = text.Cat(place, text.Dim.Text(" in "), text.Info.Text(o.Origin.CTE))
	}
	sql := text.Dim.Text(text.OneLine(strings.SplitN(f.Run.SQL, "\n", line+1)[line-1]))
	s.add("SQL", text.Dotted(place, sql).Clip(s.cells-sheetLabel))
}

// expressions lists those that took a part of an operator's time that is worth seeing.
func (s *sheet) expressions(run *record.Run, lines record.LineIndex, o *record.Operator) {
	const most, least = 6, 0.02
	label := "of that"
	for _, e := range costliest(o.Expressions, most) {
		share := min(ratio(e.Seconds, figure.Value(o.Seconds)), 1)
		if share < least {
			return
		}
		took := heat(share).Text(figure.Seconds(e.Seconds)).Fit(7)
		line := text.Join(text.Gap(1), took, text.Bar(share, 5, text.Accent),
			text.Accent.Textf("line %d", lines.Line(e.Span.Offset)), text.Plain.Text(text.OneLine(run.Text(e.Span))))
		s.add(label, line.Clip(s.cells-sheetLabel))
		label = ""
	}
}

func (s *sheet) join(o *record.Operator) {
	if o.Join == nil {
		return
	}
	s.add("in and out", joinFlow(o, true))
	label := "matches"
	for _, side := range joinMatches(o) {
		s.add(label, side.As(text.Plain))
		label = ""
	}
	if tested, pairs := o.Join.PairsTested, o.Join.Pairs; tested != nil && pairs != nil && *tested > *pairs {
		s.say("pairs", figure.Exact(*pairs)+" of "+figure.Exact(*tested)+" tested")
	}
	if hot := o.Join.HotKey; hot != nil {
		s.add("hot key", text.Warn.Textf("%s made %s of the pairs", hot.Value, figure.Percent(hot.Share)))
	}
}

func (s *sheet) scan(run *record.Run, scan *record.Scan) {
	s.say("format", scan.Format)
	s.say("version", scan.Version)
	s.say("index", strings.Join(scan.Indexes, ", "))
	s.say("table rows", optional(scan.TableRows, figure.Exact))
	s.say("rows read", optional(scan.RowsRead, figure.Exact))
	if scan.RowsDeleted > 0 {
		s.say("deleted rows", figure.Exact(scan.RowsDeleted))
	}
	s.say("bytes read", optional(scan.BytesRead, figure.Bytes))
	s.files(scan)
	if scan.RowGroupsRead != nil || scan.RowGroupsSkipped != nil {
		read, skipped := figure.Of(scan.RowGroupsRead, figure.Exact), figure.Of(scan.RowGroupsSkipped, figure.Exact)
		s.say("row groups", read+" read, "+skipped+" skipped")
	}
	if skipped := scan.RowGroupsSkippedByBloomFilter; skipped > 0 {
		s.say("Bloom filters", figure.Plural(skipped, "row group")+" skipped")
	}
	if skipped := scan.RowsSkippedByPageIndex; skipped > 0 {
		s.say("page index", figure.Plural(skipped, "row")+" skipped")
	}
	s.traffic("remote", scan.Remote)
	s.traffic("to open", openingTraffic(run, scan.Table))
	if scan.LeavesRead > 0 {
		names := strings.Join(scan.Leaves, ", ")
		if more := scan.LeavesRead - int64(len(scan.Leaves)); more > 0 {
			names += " and " + figure.Exact(more) + " more"
		}
		s.say("leaves", figure.Exact(scan.LeavesRead)+" read, "+figure.Exact(scan.LeavesSkipped)+" skipped: "+names)
	}
	s.say("filters", strings.Join(scan.Filters, " AND "))
	s.add("not pushed", text.Warn.Text(strings.Join(scan.Unpushed, " AND ")))
	for _, filter := range scan.JoinFilters {
		s.add("runtime filter", runtimeFilter(filter))
	}
	if scan.SplitIndexed != nil && !*scan.SplitIndexed {
		s.add("split by", text.Warn.Text(scan.SplitColumn+", which has no index"))
	} else {
		s.say("split by", scan.SplitColumn)
	}
	if len(scan.Tasks) > 0 {
		s.lines = append(s.lines, nil, text.Bold.Text(figure.Plural(max(scan.TaskCount, len(scan.Tasks)), "task")))
	}
	for i, task := range scan.Tasks {
		s.lines = append(s.lines, text.Hang(text.Dim.Textf("%3d ", i+1), scanTask(task), s.cells)...)
	}
	if more := scan.TaskCount - len(scan.Tasks); more > 0 && len(scan.Tasks) > 0 {
		s.lines = append(s.lines, text.Dim.Textf("    and %d more", more))
	}
}

var sqlComment = regexp.MustCompile(`^/\*.*?\*/`)

func scanTask(task record.ScanTask) text.Line {
	what := text.OneLine(task.SQL)
	if what == "" && len(task.Paths) > 0 {
		what = filepath.Base(task.Paths[0])
	}
	if len(task.Paths) > 1 {
		what += " and " + figure.Plural(len(task.Paths)-1, "more file")
	}
	var groups []string
	for _, group := range task.RowGroups {
		groups = append(groups, strconv.Itoa(group))
	}
	parts := []text.Line{stress(what, sqlComment.FindString(what), text.Plain, text.Dim)}
	if len(groups) > 0 {
		parts = append(parts, text.Dim.Text("group "+strings.Join(groups, ", ")))
	}
	if task.Rows != nil {
		parts = append(parts, text.Dim.Text(figure.Count(*task.Rows)+" rows"))
	}
	return text.Dotted(parts...)
}
