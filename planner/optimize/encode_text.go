package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// encodeText gives the text keys of a small table integer codes, before joins repeat them for many rows.
//
//	Aggregate sum(x) by name            Project code_to_text(name), sum(x)
//	  Join on s.item = i.id        →      Aggregate sum(x) by name
//	    Scan s                              Join on s.item = i.id
//	    Scan i                                Scan s
//	                                          Project id, text_to_code(name) AS name
//	                                            Scan i
//
// Columns that are copied or compared for equality share a codebook, in which texts are equal just if their codes are,
// and NULL stays NULL. So groups, window partitions and equalities are the same by codes. Whatever else reads such a
// column, as a sort or a function does, gets the text back first.
var encodeText = Rule{
	Name:        "encode_text",
	Description: "Group by integer codes in place of the text keys of a small table.",
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		o.Estimator.Adopt(root)
		survey := o.surveyText(root)
		if !survey.choose() {
			return root
		}
		e := &textEncoder{textSurvey: survey, codes: map[expr.ColumnID]expr.Column{}}
		return prune(e.withOutput(e.rewrite(root)), o.output)
	},
}

// textEncoder rewrites a plan so that each column of a class with a codebook is replaced by a column of codes.
type textEncoder struct {
	*textSurvey
	codes map[expr.ColumnID]expr.Column
}

func (e *textEncoder) book(id expr.ColumnID) *function.Codebook {
	if class := e.classes[id]; class != nil {
		return class.root().book
	}
	return nil
}

// coded gives the column that stands for one in the new plan.
func (e *textEncoder) coded(column expr.Column) expr.Column {
	book := e.book(column.ID)
	if book == nil {
		return column
	}
	if _, made := e.codes[column.ID]; !made {
		e.codes[column.ID] = e.plan.IDs.Coded(column.Name, book)
	}
	return e.codes[column.ID]
}

func (e *textEncoder) codedID(id expr.ColumnID) expr.ColumnID {
	if code, made := e.codes[id]; made {
		return code.ID
	}
	return id
}

func (e *textEncoder) codedRef(ref *expr.Expr) *expr.Expr {
	clone, code := *ref, e.coded(logical.ReferredColumn(ref))
	clone.Column, clone.Type = code.ID, code.Type
	return &clone
}

// decoding restates an expression over the new columns.
func (e *textEncoder) decoding(value *expr.Expr) *expr.Expr {
	return value.Rewrite(func(node *expr.Expr) *expr.Expr {
		if book := e.book(node.Column); book != nil && node.Op == expr.OpColumn {
			return expr.Call(book.Decoder(), e.codedRef(node))
		}
		return node
	})
}

// row restates the expressions that make some columns.
func (e *textEncoder) row(output []expr.Column, values []*expr.Expr) []*expr.Expr {
	row := make([]*expr.Expr, len(values))
	for i, value := range values {
		switch book := e.book(output[i].ID); {
		case book == nil:
			row[i] = e.decoding(value)
		case value.Op == expr.OpColumn:
			row[i] = e.codedRef(value)
		case isConst(value):
			row[i] = expr.Const(book.Code(value.Value))
		default: // It is computed at its scan.
			row[i] = expr.Ref(e.coded(output[i]))
		}
	}
	return row
}

func (e *textEncoder) rows(output []expr.Column, rows [][]*expr.Expr) [][]*expr.Expr {
	return mapSlice(rows, func(values []*expr.Expr) []*expr.Expr { return e.row(output, values) })
}

func (e *textEncoder) rewrite(node logical.Node) logical.Node {
	if scan, ok := node.(*logical.Scan); ok {
		return e.encodeScan(scan)
	}
	node = logical.MapChildren(node, e.rewrite)
	codedIDs := func(ids []expr.ColumnID) []expr.ColumnID { return mapSlice(ids, e.codedID) }
	switch n := node.(type) {
	case *logical.Project:
		project := *n
		project.Output, project.Exprs = mapSlice(n.Output, e.coded), e.row(n.Output, n.Exprs)
		return &project
	case *logical.Expand:
		expand := *n
		expand.Output, expand.Rows = mapSlice(n.Output, e.coded), e.rows(n.Output, n.Rows)
		return &expand
	case *logical.Values:
		values := *n
		values.Output, values.Rows = mapSlice(n.Output, e.coded), e.rows(n.Output, n.Rows)
		return &values
	case *logical.Union:
		union := *n
		union.Output, union.Sources = mapSlice(n.Output, e.coded), mapSlice(n.Sources, codedIDs)
		return &union
	case *logical.SharedRef:
		ref := *n
		ref.Output, ref.Sources = mapSlice(n.Output, e.coded), codedIDs(n.Sources)
		return &ref
	case *logical.Join:
		return mapExprs(n, e.condition)
	case *logical.Aggregate:
		grouped := *mapExprs(n, e.decoding).(*logical.Aggregate)
		grouped.Keys = mapSlice(n.Keys, e.coded)
		return &grouped
	case *logical.Window:
		window := *mapExprs(n, e.decoding).(*logical.Window)
		window.PartitionBy = mapSlice(n.PartitionBy, e.coded)
		window.Input, window.OrderBy = e.sortable(n.Input, n.OrderBy)
		return &window
	case *logical.Sort:
		sort := *n
		sort.Input, sort.Keys = e.sortable(n.Input, n.Keys)
		return &sort
	}
	return mapExprs(node, e.decoding)
}

func (e *textEncoder) condition(condition *expr.Expr) *expr.Expr {
	if !slices.ContainsFunc(condition.Columns(), func(id expr.ColumnID) bool { return e.book(id) != nil }) {
		return condition
	}
	return expr.And(mapSlice(condition.Conjuncts(), func(term *expr.Expr) *expr.Expr {
		if _, _, isKey := logical.ComparedColumns(term); isKey {
			key := *term
			key.Args = mapSlice(term.Args, e.codedRef)
			return &key
		}
		return e.decoding(term)
	})...)
}

// sortable adds the text of coded sort keys to an input.
func (e *textEncoder) sortable(input logical.Node, keys []expr.SortKey) (logical.Node, []expr.SortKey) {
	var columns []expr.Column
	var values []*expr.Expr
	keys = slices.Clone(keys)
	for i, key := range keys {
		if e.book(key.Column.ID) != nil {
			keys[i].Column = e.plan.IDs.Column(key.Column.Name, types.Text)
			columns, values = append(columns, keys[i].Column), append(values, e.decoding(expr.Ref(key.Column)))
		}
	}
	if len(columns) == 0 {
		return input, keys
	}
	return extend(input, columns, values), keys
}

func (e *textEncoder) encodeScan(n *logical.Scan) logical.Node {
	// A text column of the result is made again at the top, so the scan gives it under another id.
	scan, renewed := *n, map[expr.ColumnID]*expr.Expr{}
	scan.Read = mapSlice(n.Read, func(column expr.Column) expr.Column {
		if e.book(column.ID) == nil || !e.output.Has(column.ID) {
			return column
		}
		other := e.plan.IDs.Column(column.Name, column.Type)
		e.Estimator.Alias(other.ID, column.ID)
		renewed[column.ID] = expr.Ref(other)
		return other
	})
	scan.Filters = substituted(n.Filters, renewed)
	project, encodes := &logical.Project{Input: &scan, Origin: n.Origin}, false
	add := func(column expr.Column, value *expr.Expr) {
		if book := e.book(column.ID); book != nil {
			value, encodes = expr.Call(book.Encoder(), value.Substitute(renewed)), true
		}
		project.Output, project.Exprs = append(project.Output, e.coded(column)), append(project.Exprs, value)
	}
	for _, column := range n.Columns() {
		add(column, expr.Ref(column))
	}
	for _, text := range e.computed {
		if text.scan == n && e.book(text.column.ID) != nil {
			add(text.column, text.value)
		}
	}
	if !encodes {
		return n
	}
	return project
}

// withOutput gives the result its text columns back.
func (e *textEncoder) withOutput(root logical.Node) logical.Node {
	if with, ok := root.(*logical.With); ok {
		return withChildren(with, with.Definition, e.withOutput(with.Body))
	}
	var columns []expr.Column
	for _, column := range e.plan.Output {
		if e.book(column.ID) != nil && expr.Position(columns, column.ID) < 0 {
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 {
		return root
	}
	return extend(root, columns, mapSlice(expr.Refs(columns), e.decoding))
}
