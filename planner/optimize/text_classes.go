package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// What codes save or cost for one column, in rough nanoseconds.
const (
	savedPerGroupedRow = 3
	savedPerGroup      = 40
	savedPerKeyedRow   = 20
	costPerEncodedRow  = 10
	costPerText        = 50
	costPerDecodedRow  = 5
	leastSavedByCodes  = 500e3
	// Estimates of joins can be far too high. So the largest table must also have rowsPerText rows for each text,
	// which makes codes cheap beside its scan even if they save nothing.
	rowsPerText = 64
	// codebookShare is the part of the memory for hash tables that codebooks may take. They cannot be spilled.
	codebookShare = 0.125
)

// textClass is text columns that have codes of one codebook or none. It is a node of a union-find forest.
type textClass struct {
	parent      *textClass
	saved, cost float64
	// texts is how many the codebook is expected to hold, and bytes what it would take if no text came twice.
	texts, bytes float64
	// barred says that some column cannot have codes.
	barred bool
	book   *function.Codebook
}

func (c *textClass) root() *textClass {
	for ; c.parent != nil; c = c.parent {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
	}
	return c
}

// computedText is a column that a projection computes, and that a scan below it could compute as well.
type computedText struct {
	column expr.Column
	value  *expr.Expr
	scan   *logical.Scan
}

// textSurvey sorts the text columns of a plan into classes, and weighs each, for encodeText.
type textSurvey struct {
	*Optimizer
	classes  map[expr.ColumnID]*textClass
	inOrder  []*textClass
	computed []computedText
	// largestTable is the most rows that a scan reads.
	largestTable float64
}

func (o *Optimizer) surveyText(root logical.Node) *textSurvey {
	s, groupsByText := &textSurvey{Optimizer: o, classes: map[expr.ColumnID]*textClass{}}, false
	logical.Visit(root, func(node logical.Node) {
		if n, ok := node.(*logical.Aggregate); ok {
			groupsByText = groupsByText || slices.ContainsFunc(n.Keys, isText)
		}
	})
	if groupsByText {
		logical.Visit(root, s.visit)
	}
	return s
}

func isText(column expr.Column) bool { return column.Type == types.Text }

// choose gives codebooks to the classes for which they clearly pay, while there is memory.
func (s *textSurvey) choose() (chosen bool) {
	room := codebookShare * s.options.TableBytes
	for _, c := range s.inOrder {
		if c.parent != nil || c.barred || c.saved < max(2*c.cost, leastSavedByCodes) ||
			rowsPerText*c.texts > s.largestTable {
			continue
		}
		if s.options.TableBytes <= 0 || c.bytes <= room {
			c.book, room, chosen = function.NewCodebook(), room-c.bytes, true
		}
	}
	return chosen
}

func (s *textSurvey) class(id expr.ColumnID) *textClass {
	if s.classes[id] == nil {
		s.classes[id] = &textClass{}
		s.inOrder = append(s.inOrder, s.classes[id])
	}
	return s.classes[id].root()
}

func (s *textSurvey) unite(x, y expr.ColumnID) {
	if a, b := s.class(x), s.class(y); a != b {
		a.saved, a.cost, a.barred = a.saved+b.saved, a.cost+b.cost, a.barred || b.barred
		a.texts, a.bytes, b.parent = a.texts+b.texts, a.bytes+b.bytes, a
	}
}

func (s *textSurvey) bar(columns ...expr.Column) {
	for _, column := range only(columns, isText) {
		s.class(column.ID).barred = true
	}
}

func (s *textSurvey) credit(columns []expr.Column, saved float64) {
	for _, column := range only(columns, isText) {
		s.class(column.ID).saved += saved
	}
}

// reads charges for the text that expressions need back.
func (s *textSurvey) reads(rows float64, exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Walk(func(node *expr.Expr) {
			if node.Op == expr.OpColumn && node.Type == types.Text {
				s.class(node.Column).cost += costPerDecodedRow * rows
			}
		})
	}
}

func (s *textSurvey) rowsOf(node logical.Node) float64 { return s.Estimator.Of(node).Rows }

func (s *textSurvey) visit(node logical.Node) {
	switch n := node.(type) {
	case *logical.Scan:
		s.largestTable = max(s.largestTable, estimate.TableRows(n.Table))
		for _, column := range only(n.Columns(), isText) {
			s.encodes(column, expr.Ref(column), n)
		}
	case *logical.Project:
		s.makes(n.Output, n.Exprs, n.Input)
	case *logical.Expand:
		for _, row := range n.Rows {
			s.makes(n.Output, row, n)
		}
	case *logical.Values:
		for _, row := range n.Rows {
			s.makes(n.Output, row, n)
		}
	case *logical.Union:
		for _, sources := range n.Sources {
			s.copies(n.Output, sources)
		}
	case *logical.SharedRef:
		s.copies(n.Output, n.Sources)
	case *logical.Join:
		s.visitJoin(n)
	case *logical.Aggregate:
		s.credit(n.Keys, savedPerGroupedRow*s.rowsOf(n.Input)+savedPerGroup*s.rowsOf(n))
		s.reads(s.rowsOf(n.Input), logical.OwnExprs(n)...)
		s.bar(n.Columns()[len(n.Keys):]...)
	case *logical.Window:
		s.credit(n.PartitionBy, savedPerKeyedRow*s.rowsOf(n))
		s.reads(s.rowsOf(n), logical.OwnExprs(n)...)
		s.bar(n.Columns()[len(n.Input.Columns()):]...)
	case *logical.Unnest:
		s.bar(n.Added()...)
	case *logical.Filter:
		s.reads(s.rowsOf(n.Input), n.Predicate)
	case *logical.Sort, *logical.Limit, *logical.With:
	default:
		s.bar(node.Columns()...)
		for _, child := range node.Children() {
			s.bar(child.Columns()...)
		}
	}
}

func (s *textSurvey) copies(output []expr.Column, sources []expr.ColumnID) {
	for i, column := range output {
		if isText(column) {
			s.unite(column.ID, sources[i])
		}
	}
}

func (s *textSurvey) visitJoin(n *logical.Join) {
	for _, key := range n.Order.Keys() {
		s.bar(key.Column)
	}
	for _, term := range n.Condition.Conjuncts() {
		a, b, isKey := logical.ComparedColumns(term)
		if !isKey {
			s.reads(s.rowsOf(n), term)
		} else if isText(a) != isText(b) {
			s.bar(a, b)
		} else if isText(a) {
			s.unite(a.ID, b.ID)
			s.credit([]expr.Column{a}, savedPerKeyedRow*min(s.rowsOf(n.Left), s.rowsOf(n.Right)))
		}
	}
	// A runtime filter of codes could not reach a scan.
	keys, _ := n.HashKeys()
	for _, key := range keys {
		barScans := func(leaf logical.Node, _ expr.ColumnID) {
			if _, isScan := leaf.(*logical.Scan); isScan {
				s.bar(key.Left)
			}
		}
		if isText(key.Left) && !key.NullsMatch {
			estimate.Descend(n.Left, key.Left.ID, barScans)
			estimate.Descend(n.Right, key.Right.ID, barScans)
		}
	}
}

// makes notes how some columns are computed for each row of a node.
func (s *textSurvey) makes(output []expr.Column, values []*expr.Expr, from logical.Node) {
	for i, value := range values {
		switch column := output[i]; {
		case !isText(column):
			s.reads(s.rowsOf(from), value)
		case value.Op == expr.OpColumn && value.Type == types.Text:
			s.unite(column.ID, value.Column)
		case !isConst(value):
			s.reads(s.rowsOf(from), value)
			s.computes(column, value, from)
		}
	}
}

func (s *textSurvey) computes(column expr.Column, value *expr.Expr, from logical.Node) {
	const mostComputed = 64
	scan := scanOf(from, value)
	if scan == nil || !s.movable(value) || mayLengthen(value) || len(s.computed) == mostComputed {
		s.bar(column)
		return
	}
	// The evaluator computes equal calls once, and does not tell codebooks apart.
	for _, other := range s.computed {
		if expr.Equal(other.value, value) {
			s.unite(other.column.ID, column.ID)
		}
	}
	s.computed = append(s.computed, computedText{column, value, scan})
	s.encodes(column, value, scan)
}

// encodes charges for giving codes to a value of each row of a scan.
func (s *textSurvey) encodes(column expr.Column, value *expr.Expr, scan *logical.Scan) {
	class, rows, tableRows := s.class(column.ID), s.Estimator.Of(scan), estimate.TableRows(scan.Table)
	distinct, width := 1.0, 0.0
	for _, id := range value.Columns() {
		from := rows.Column(id)
		distinct, width = min(distinct*from.Distinct, rows.Rows), width+from.Width
	}
	class.cost += costPerEncodedRow*rows.Rows + costPerText*distinct
	class.texts, class.bytes = class.texts+distinct, class.bytes+tableRows*(function.CodebookEntryBytes+width)
	// A database does not say how long its texts are.
	class.barred = class.barred || catalog.TraitsOf(scan.Table).StoresRows()
}

// scanOf finds the scan that gives all columns of a value, unless a join on the way may put NULLs in their place.
func scanOf(node logical.Node, value *expr.Expr) *logical.Scan {
	switch n := node.(type) {
	case *logical.Scan:
		if len(value.Columns()) > 0 && logical.Given(n).Covers(value) {
			return n
		}
	case *logical.Filter:
		return scanOf(n.Input, value)
	case *logical.Join:
		if n.Kind == logical.Inner && logical.Given(n.Right).Touches(value) {
			return scanOf(n.Right, value)
		} else if n.Kind != logical.Full {
			return scanOf(n.Left, value)
		}
	}
	return nil
}

// mayLengthen reports whether a text could be much longer than those that it is made of.
func mayLengthen(value *expr.Expr) (may bool) {
	value.Walk(func(node *expr.Expr) {
		if node.Op == expr.OpCall && node.Type.Layout() == types.LayoutString {
			f := node.Func
			may = may || f.Trend != function.TrendLeft && f.Trend != function.TrendSubstring && !f.LowersCase
		}
	})
	return may
}
