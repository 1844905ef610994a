package record

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Line is the cost of one line of the SQL.
type Line struct {
	// Line counts from 1.
	Line int `json:"line"`
	// Seconds is the time of the operators and expressions that the line spells, summed over workers.
	Seconds float64 `json:"seconds"`
	// Rows is set where a table is read, or rows are joined, filtered or grouped. It is how many are left then.
	Rows *int64 `json:"rows,omitempty"`
}

// Block is a CTE, or a subquery in an expression.
type Block struct {
	// Name is empty for a subquery.
	Name string   `json:"name,omitempty"`
	Line int      `json:"line"`
	Span TextSpan `json:"span"`
	// Seconds is the block's own time. That of a CTE leaves out the CTEs that it reads or defines.
	Seconds *float64 `json:"seconds"`
	// Rows counts what the block's last operator gave. Conditions from outside may have been applied before it.
	Rows *int64 `json:"rows"`
}

// Expression is the time that an operator spent on one condition, one select item or one call.
// It leaves out the calls inside, which are listed themselves.
type Expression struct {
	Span TextSpan `json:"span"`
	// Function is set for a call or an arithmetic operator.
	Function string  `json:"function,omitempty"`
	Seconds  float64 `json:"seconds"`
}

// End is the offset of the first byte after the span.
func (s TextSpan) End() int { return s.Offset + s.Length }

// Holds reports whether a byte of the SQL lies in the span.
func (s TextSpan) Holds(offset int) bool { return s.Offset <= offset && offset < s.End() }

// Text gives the SQL of a span, or nothing if the span does not lie in it.
func (r *Run) Text(span TextSpan) string {
	if span.Offset < 0 || span.Length < 0 || span.Length > len(r.SQL)-span.Offset {
		return ""
	}
	return r.SQL[span.Offset:span.End()]
}

// LineIndex finds the lines of offsets. It has the offset of each line break.
type LineIndex []int

// IndexLines indexes a query's text.
func IndexLines(sql string) (breaks LineIndex) {
	for at := 0; ; at++ {
		next := strings.IndexByte(sql[at:], '\n')
		if next < 0 {
			return breaks
		}
		at += next
		breaks = append(breaks, at)
	}
}

// Line gives the line of a byte, from 1.
func (x LineIndex) Line(offset int) int { return sort.SearchInts(x, offset) + 1 }

// Offset gives the byte of the SQL at which an operator's own time is counted, and false if it has no origin.
func (o *Operator) Offset() (offset int, known bool) {
	if o.Origin == nil || len(o.Origin.Spans) == 0 {
		return 0, false
	}
	return cmp.Or(o.Origin.Anchor, o.Origin.Spans[0]).Offset, true
}

// piece is some of an operator's time, at a byte of the SQL.
type piece struct {
	offset  int
	seconds float64
}

// pieces shares out an operator's time. Each expression gets what was measured for it, and the rest, which is the
// operator's own work, goes to its anchor. The last piece is always at the anchor.
func (o *Operator) pieces() []piece {
	offset, known := o.Offset()
	if !known || o.Seconds == nil {
		return nil
	}
	rest := *o.Seconds
	pieces := make([]piece, 0, len(o.Expressions)+1)
	for _, e := range o.Expressions {
		// While a query runs, an expression's clock can be a batch ahead of its operator's.
		seconds := min(e.Seconds, rest)
		pieces, rest = append(pieces, piece{e.Span.Offset, seconds}), rest-seconds
	}
	if handing, found := o.handOver(); found {
		pieces, rest = append(pieces, handing), 0
	}
	return append(pieces, piece{offset, rest})
}

// handOver gives what a select list took beyond its timed items. That is the work of handing the rows on. It lies at
// the operator that made them, which would have done it if there were no select list.
func (o *Operator) handOver() (handing piece, found bool) {
	if o.Kind != OpProject || o.Seconds == nil || len(o.Expressions) == 0 {
		return handing, false
	}
	handing.seconds = *o.Seconds
	for _, e := range o.Expressions {
		handing.seconds = max(handing.seconds-e.Seconds, 0)
	}
	for o.Kind == OpProject && len(o.Children) == 1 && o.Children[0] != nil {
		o = o.Children[0]
	}
	handing.offset, found = o.Offset()
	return handing, found
}

// ShareOutTime fills Lines, and the figures of CTEs and Subqueries, from the operators. An engine calls it last.
func (r *Run) ShareOutTime() {
	index, lines := IndexLines(r.SQL), map[int]*Line{}
	lineAt := func(offset int) *Line {
		number := index.Line(offset)
		if lines[number] == nil {
			lines[number] = &Line{Line: number}
		}
		return lines[number]
	}
	nestings := []nesting{newNesting(r.CTEs, index), newNesting(r.Subqueries, index)}
	for _, stage := range r.Stages {
		stage.Root.walkUp(func(o *Operator) {
			pieces := o.pieces()
			if pieces == nil {
				return
			}
			for _, p := range pieces {
				lineAt(p.offset).Seconds += p.seconds
			}
			for _, blocks := range nestings {
				blocks.add(o, pieces)
			}
			if stage.Status != Abandoned {
				o.placeRows(lineAt)
			}
		})
	}
	r.Lines = make([]Line, 0, len(lines))
	for _, line := range lines {
		r.Lines = append(r.Lines, *line)
	}
	slices.SortFunc(r.Lines, func(a, b Line) int { return cmp.Compare(a.Line, b.Line) })
}

// walkUp visits operators in the order in which rows pass them.
func (o *Operator) walkUp(visit func(*Operator)) {
	if o == nil {
		return
	}
	for _, child := range o.Children {
		child.walkUp(visit)
	}
	visit(o)
}

// placeRows puts an operator's rows beside the line that decided their number. A later operator on the same line
// replaces them.
func (o *Operator) placeRows(lineAt func(offset int) *Line) {
	if o.Rows == nil {
		return
	}
	anchor, _ := o.Offset()
	lastCondition := o.Origin.Spans[len(o.Origin.Spans)-1].Offset
	switch o.Kind {
	case OpScan:
		if o.Scan != nil && o.Scan.RowsRead != nil && len(o.Scan.Filters) > 0 {
			lineAt(anchor).Rows = Known(*o.Scan.RowsRead)
			anchor = lastCondition
		}
	case OpFilter:
		anchor = lastCondition
	case OpProject, OpRead, OpPartialAggregate, OpSort, OpMerge, OpWindow, OpExpand:
		return
	}
	lineAt(anchor).Rows = Known(*o.Rows)
}

// nesting finds the innermost block around a byte. Its blocks are in the order of their starts.
type nesting struct {
	blocks []Block
	// parents has the position of the block around each, or -1.
	parents []int
}

// newNesting sorts the blocks, and clears their figures.
func newNesting(blocks []Block, index LineIndex) nesting {
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Compare(a.Span.Offset, b.Span.Offset) })
	n := nesting{blocks: blocks, parents: make([]int, len(blocks))}
	for i := range blocks {
		block := &blocks[i]
		block.Line, block.Seconds, block.Rows = index.Line(block.Span.Offset), nil, nil
		n.parents[i] = n.outward(i-1, block.Span.Offset)
	}
	return n
}

// outward gives the first block that holds a byte, from the one at a position outwards, or -1.
func (n nesting) outward(at, offset int) int {
	for at >= 0 && !n.blocks[at].Span.Holds(offset) {
		at = n.parents[at]
	}
	return at
}

func (n nesting) around(offset int) *Block {
	last := sort.Search(len(n.blocks), func(i int) bool { return n.blocks[i].Span.Offset > offset }) - 1
	if at := n.outward(last, offset); at >= 0 {
		return &n.blocks[at]
	}
	return nil
}

// add counts an operator's time, and its rows for each block that it does work of.
func (n nesting) add(o *Operator, pieces []piece) {
	for i, p := range pieces {
		block := n.around(p.offset)
		if block == nil {
			continue
		}
		if block.Seconds == nil {
			block.Seconds = new(float64)
		}
		*block.Seconds += p.seconds
		// A select item that a rule has moved into another block's operator says nothing of its own block's rows.
		isOwn := i == len(pieces)-1 || block.Rows == nil && o.Kind == OpProject
		if isOwn && o.Rows != nil && o.Kind != OpPartialAggregate && o.Kind != OpRead {
			block.Rows = Known(*o.Rows)
		}
	}
}
