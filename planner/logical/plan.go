// Package logical is the immutable logical plan: what a query computes, in
// terms of query-wide column ids. It is not offered to other programs.
package logical

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// Plan is a whole query.
type Plan struct {
	Root Node
	// Output is the result's columns, named as the user sees them. Each is a
	// column of Root, and one may appear twice.
	Output []expr.Column
	IDs    *IDs
	// Collations has that of each column of Output, or "" where it compares by bytes.
	Collations []string
	// SortedBy is as in a run record.
	SortedBy []int
}

// IDs hands out the ids of one query.
type IDs struct {
	Origins origin.Table
	// Codebooks has that of each column whose values are codes for text.
	Codebooks map[expr.ColumnID]*function.Codebook

	columns, shared int
}

// Column makes a new column.
func (ids *IDs) Column(name string, t types.Type) expr.Column {
	ids.columns++
	return expr.Column{ID: expr.ColumnID(ids.columns), Name: name, Type: t}
}

// Coded makes a new column of codes for text.
func (ids *IDs) Coded(name string, book *function.Codebook) expr.Column {
	if ids.Codebooks == nil {
		ids.Codebooks = map[expr.ColumnID]*function.Codebook{}
	}
	column := ids.Column(name, types.BigInt)
	ids.Codebooks[column.ID] = book
	return column
}

// Shared makes an id for a With or a Recursive.
func (ids *IDs) Shared() int {
	ids.shared++
	return ids.shared
}

// Node is an operator of the plan. Parents find columns by id, never by
// position. A column is made by exactly one node, and may pass through others.
//
// Every node, and every term of a condition, has an Origin: the place in the query that it came from.
type Node interface {
	Columns() []expr.Column
	Children() []Node
	// WithChildren copies the node over other children.
	WithChildren(children []Node) Node
}

type leaf struct{}

func (leaf) Children() []Node { return nil }

// Scan reads a table. Fields has the table's field for each of Read.
type Scan struct {
	leaf
	Table  catalog.Table
	Alias  string
	Read   []expr.Column
	Fields []int
	// Output is how many of Read, from the first, leave the scan. The rest are only for Filters.
	Output  int
	Filters []*expr.Expr
	Origin  origin.ID
}

// Values is literal rows, of which there may be none. Its expressions read no columns.
type Values struct {
	leaf
	Output []expr.Column
	Rows   [][]*expr.Expr
	Origin origin.ID
}

// Filter keeps the rows for which Predicate is true.
type Filter struct {
	Input     Node
	Predicate *expr.Expr
	Origin    origin.ID
}

// Project computes Output[i] as Exprs[i]. A column passes through under its own id.
type Project struct {
	Input  Node
	Output []expr.Column
	Exprs  []*expr.Expr
	Origin origin.ID
}

// JoinKind says which rows and columns a join gives.
type JoinKind uint8

// A right join is a left join with its sides swapped.
const (
	Inner  JoinKind = iota // matching pairs; a cross join has no Condition
	Left                   // those, and unmatched left rows
	Full                   // those, and unmatched right rows
	Semi                   // left rows with a match; left columns only
	Anti                   // left rows without one; left columns only
	Mark                   // every left row, and Join.Mark
	Single                 // as Left, but a second match is an error
	AsOf                   // as Left, but only the first match in Join.Order
)

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "full", "semi", "anti", "mark", "single", "as-of"}[k]
}

// GivesPairs reports whether a join outputs matching pairs, and not only rows of its left side.
func (k JoinKind) GivesPairs() bool { return k != Semi && k != Anti && k != Mark }

// KeepsLeftRows reports whether a join gives every left row, and no row without one.
func (k JoinKind) KeepsLeftRows() bool { return k == Left || k == Mark || k == Single || k == AsOf }

// Order ranks the right rows of an as-of join. A Join holds it by pointer, so that joins can be compared with ==.
type Order []expr.SortKey

// Keys is empty for a nil order.
func (o *Order) Keys() []expr.SortKey {
	if o == nil {
		return nil
	}
	return *o
}

// Join combines two inputs. Neither refers to the other's columns: the binder
// removes all correlation.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// Condition is nil when every pair matches.
	Condition *expr.Expr
	// Mark, in a Mark join, says whether the left row has a match.
	Mark expr.Column
	// NullAware is set only in a Mark join whose Condition is a single equality
	// of a left and a right expression. The mark is then SQL's IN: NULL, not
	// false, when the left value or any right value is NULL and Right has rows.
	NullAware bool
	// Order is set only in an AsOf join.
	Order *Order
	// BuildLeft is the optimizer's choice to build the hash table from Left. An
	// inner join has its sides swapped instead.
	BuildLeft bool
	Origin    origin.ID
}

// Aggregate groups by Keys, which pass through. Without keys it gives exactly
// one row; without calls it is DISTINCT.
type Aggregate struct {
	Input  Node
	Keys   []expr.Column
	Calls  []expr.Aggregate
	Origin origin.ID
}

// Expand gives each input row once for each of Rows, which computes Output. It
// serves grouping sets. Its columns are all new.
type Expand struct {
	Input  Node
	Output []expr.Column
	Rows   [][]*expr.Expr
	Origin origin.ID
}

// Unnest gives each input row once for each of its elements. The input's columns pass through.
type Unnest struct {
	Input Node
	expr.Unnesting
	Origin origin.ID
}

// WithSequences copies the node with a change to each sequence.
func (n Unnest) WithSequences(change func(expr.Sequence) expr.Sequence) *Unnest {
	n.Sequences = slices.Clone(n.Sequences)
	for i, sequence := range n.Sequences {
		n.Sequences[i] = change(sequence)
	}
	return &n
}

// Window adds one column for each call. All calls share one partitioning and order.
type Window struct {
	Input       Node
	PartitionBy []expr.Column
	OrderBy     []expr.SortKey
	Calls       []expr.WindowCall
	// Top, if positive, allows the node to lose rows that have so many rows before their peers in their partition.
	Top    int64
	Origin origin.ID
}

// Sort orders rows. Only Project, Filter, Unnest and Limit keep an order.
type Sort struct {
	Input  Node
	Keys   []expr.SortKey
	Origin origin.ID
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows and keeps Count.
type Limit struct {
	Input         Node
	Offset, Count int64
	Origin        origin.ID
}

// Union is UNION ALL. Sources[i][j] is the column of Inputs[i] that becomes
// Output[j], and has its type. Its columns are all new.
type Union struct {
	Inputs  []Node
	Sources [][]expr.ColumnID
	Output  []expr.Column
	Origin  origin.ID
}

// With computes Definition once, for the SharedRefs with its ID in Body.
type With struct {
	ID               int
	Name             string
	Definition, Body Node
	// Materialized says that the query demands one evaluation: no rule copies or inlines the definition.
	Materialized bool
	Origin       origin.ID
}

// SharedRef reads a With's definition, or the last round of a Recursive.
// Sources[j] is the column there that becomes Output[j], which is new.
type SharedRef struct {
	leaf
	ID      int
	Name    string
	Sources []expr.ColumnID
	Output  []expr.Column
	Origin  origin.ID
}

// Recursive gives Anchor's rows, then Step's again and again until a round adds
// none. A SharedRef in Step reads the round before, by the ids of Output.
type Recursive struct {
	ID                         int
	Name                       string
	Anchor, Step               Node
	AnchorSources, StepSources []expr.ColumnID
	Output                     []expr.Column
	// Distinct drops every row that has been seen before.
	Distinct bool
	Origin   origin.ID
}

// Columns lists the columns that the node gives.
func (n *Scan) Columns() []expr.Column      { return n.Read[:n.Output:n.Output] }
func (n *Values) Columns() []expr.Column    { return n.Output }
func (n *Filter) Columns() []expr.Column    { return n.Input.Columns() }
func (n *Project) Columns() []expr.Column   { return n.Output }
func (n *Expand) Columns() []expr.Column    { return n.Output }
func (n *Sort) Columns() []expr.Column      { return n.Input.Columns() }
func (n *Limit) Columns() []expr.Column     { return n.Input.Columns() }
func (n *Union) Columns() []expr.Column     { return n.Output }
func (n *With) Columns() []expr.Column      { return n.Body.Columns() }
func (n *SharedRef) Columns() []expr.Column { return n.Output }
func (n *Recursive) Columns() []expr.Column { return n.Output }

func (n *Join) Columns() []expr.Column { return slices.Clip(appendColumns(nil, n)) }

func (n *Unnest) Columns() []expr.Column { return slices.Clip(appendColumns(nil, n)) }

func (n *Window) Columns() []expr.Column { return slices.Clip(appendColumns(nil, n)) }

// appendColumns makes one list for a whole stack of the nodes that add to their input's columns.
func appendColumns(columns []expr.Column, node Node) []expr.Column {
	switch n := node.(type) {
	case *Filter:
		return appendColumns(columns, n.Input)
	case *Unnest:
		return append(appendColumns(columns, n.Input), n.Added()...)
	case *Window:
		columns = appendColumns(columns, n.Input)
		for _, call := range n.Calls {
			columns = append(columns, call.Output)
		}
		return columns
	case *Join:
		switch columns = appendColumns(columns, n.Left); n.Kind {
		case Semi, Anti:
			return columns
		case Mark:
			return append(columns, n.Mark)
		}
		return appendColumns(columns, n.Right)
	}
	return append(columns, node.Columns()...)
}

func (n *Aggregate) Columns() []expr.Column {
	columns := slices.Clone(n.Keys)
	for _, call := range n.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

// Children lists the node's inputs.
func (n *Filter) Children() []Node    { return []Node{n.Input} }
func (n *Project) Children() []Node   { return []Node{n.Input} }
func (n *Join) Children() []Node      { return []Node{n.Left, n.Right} }
func (n *Aggregate) Children() []Node { return []Node{n.Input} }
func (n *Expand) Children() []Node    { return []Node{n.Input} }
func (n *Unnest) Children() []Node    { return []Node{n.Input} }
func (n *Window) Children() []Node    { return []Node{n.Input} }
func (n *Sort) Children() []Node      { return []Node{n.Input} }
func (n *Limit) Children() []Node     { return []Node{n.Input} }
func (n *Union) Children() []Node     { return n.Inputs }
func (n *With) Children() []Node      { return []Node{n.Definition, n.Body} }
func (n *Recursive) Children() []Node { return []Node{n.Anchor, n.Step} }

// WithChildren copies the node over other inputs.
func (n *Scan) WithChildren([]Node) Node       { return n }
func (n *Values) WithChildren([]Node) Node     { return n }
func (n *SharedRef) WithChildren([]Node) Node  { return n }
func (n Filter) WithChildren(c []Node) Node    { n.Input = c[0]; return &n }
func (n Project) WithChildren(c []Node) Node   { n.Input = c[0]; return &n }
func (n Join) WithChildren(c []Node) Node      { n.Left, n.Right = c[0], c[1]; return &n }
func (n Aggregate) WithChildren(c []Node) Node { n.Input = c[0]; return &n }
func (n Expand) WithChildren(c []Node) Node    { n.Input = c[0]; return &n }
func (n Unnest) WithChildren(c []Node) Node    { n.Input = c[0]; return &n }
func (n Window) WithChildren(c []Node) Node    { n.Input = c[0]; return &n }
func (n Sort) WithChildren(c []Node) Node      { n.Input = c[0]; return &n }
func (n Limit) WithChildren(c []Node) Node     { n.Input = c[0]; return &n }
func (n Union) WithChildren(c []Node) Node     { n.Inputs = c; return &n }
func (n With) WithChildren(c []Node) Node      { n.Definition, n.Body = c[0], c[1]; return &n }
func (n Recursive) WithChildren(c []Node) Node { n.Anchor, n.Step = c[0], c[1]; return &n }
