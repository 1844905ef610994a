// Package build makes and rewrites the nodes of a logical plan while a query is being bound. Until its
// subqueries are joined, such a plan may read columns of an outer query. It is not offered to other programs.
package build

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// Builder makes nodes for one place in the query. That place becomes the origin of each node, and of each
// condition that has none yet.
type Builder struct {
	IDs    *logical.IDs
	Origin origin.ID
}

// At gives a builder for another place.
func (b Builder) At(id origin.ID) Builder { return Builder{IDs: b.IDs, Origin: id} }

// LeafOrigin gives an id for the builder's place that no other node has.
func (b Builder) LeafOrigin() origin.ID { return b.IDs.Origins.Copy(b.Origin) }

// Fresh makes new columns like the given ones.
func (b Builder) Fresh(columns []expr.Column) []expr.Column {
	return Map(columns, func(c expr.Column) expr.Column { return b.IDs.Column(c.Name, c.Type) })
}

// Values is literal rows.
func (b Builder) Values(output []expr.Column, rows [][]*expr.Expr) *logical.Values {
	return &logical.Values{Output: output, Rows: rows, Origin: b.LeafOrigin()}
}

// OneRow is the input of a SELECT without FROM.
func (b Builder) OneRow() logical.Node { return b.Values(nil, [][]*expr.Expr{{}}) }

// Filter applies those conditions that are not nil.
func (b Builder) Filter(input logical.Node, conditions ...*expr.Expr) logical.Node {
	if predicate := AllOf(conditions...); predicate != nil {
		return &logical.Filter{Input: input, Predicate: predicate.From(b.Origin), Origin: b.Origin}
	}
	return input
}

// Join joins two sides that do not read each other's columns.
func (b Builder) Join(kind logical.JoinKind, left, right logical.Node, conditions ...*expr.Expr) *logical.Join {
	condition := AllOf(conditions...).From(b.Origin)
	return &logical.Join{Kind: kind, Left: left, Right: right, Condition: condition, Origin: b.Origin}
}

// AsOfJoin pairs each left row with the first right row, in some order, that meets a condition. It adds the sort keys
// to the right side's projection, and lets the comparisons of the condition read them.
func (b Builder) AsOfJoin(left logical.Node, right *Projection, order []Ordering, condition *expr.Expr) *logical.Join {
	keys := logical.Order(right.SortKeys(order))
	terms := Map(condition.Conjuncts(), func(term *expr.Expr) *expr.Expr {
		return MapArgs(term, func(operand *expr.Expr) *expr.Expr {
			if operand.Op != expr.OpColumn && expr.Equal(operand, order[0].Value) {
				return expr.Ref(keys[0].Column)
			}
			return operand
		})
	})
	join := b.Join(logical.AsOf, left, right.Finish(), terms...)
	join.Order = &keys
	return join
}

// Expand gives each input row once for each of rows.
func (b Builder) Expand(input logical.Node, output []expr.Column, rows [][]*expr.Expr) *logical.Expand {
	return &logical.Expand{Input: input, Output: output, Rows: rows, Origin: b.Origin}
}

// Unnest gives each input row once for each element of some sequences.
func (b Builder) Unnest(input logical.Node, sequences ...expr.Sequence) *logical.Unnest {
	unnesting := expr.Unnesting{Sequences: sequences, Ordinality: b.IDs.Column("ordinality", types.BigInt)}
	return &logical.Unnest{Input: input, Unnesting: unnesting, Origin: b.Origin}
}

// Distinct keeps one row for each value of some columns, and only those columns.
func (b Builder) Distinct(input logical.Node, columns []expr.Column) logical.Node {
	own := byID(input.Columns())
	keys := Map(AppendNew(nil, columns...), func(c expr.Column) expr.Column { return own[c.ID] })
	return &logical.Aggregate{Input: input, Keys: keys, Origin: b.Origin}
}

func byID(columns []expr.Column) map[expr.ColumnID]expr.Column {
	found := make(map[expr.ColumnID]expr.Column, len(columns))
	for _, column := range columns {
		found[column.ID] = column
	}
	return found
}

// The frame of a call without a frame clause, and that of a call over its whole partition.
var (
	DefaultFrame = expr.Frame{End: expr.FrameBound{Kind: expr.CurrentRow}}
	WholeFrame   = expr.Frame{End: expr.FrameBound{Kind: expr.UnboundedFollowing}}
)

// Numbered adds a column for row_number or rank.
func (b Builder) Numbered(
	input logical.Node, function string, partition []expr.Column, order []expr.SortKey,
) (logical.Node, expr.Column) {
	number := b.IDs.Column(function, types.BigInt)
	return &logical.Window{
		Input:       input,
		PartitionBy: AppendNew(nil, partition...),
		OrderBy:     order,
		Calls:       []expr.WindowCall{{Func: function, Frame: DefaultFrame, Output: number}},
		Origin:      b.Origin,
	}, number
}

// LimitEnd is the number of the last row that a limit keeps, without overflow.
func LimitEnd(limit *logical.Limit) int64 {
	return limit.Offset + min(limit.Count, math.MaxInt64-limit.Offset)
}

// WithoutSort takes out the Sort that orders a plan's rows, if there is one, and keeps its keys among the columns.
func WithoutSort(node logical.Node) (logical.Node, []expr.SortKey) {
	switch n := node.(type) {
	case *logical.Sort:
		return n.Input, n.Keys
	case *logical.Filter:
		input, keys := WithoutSort(n.Input)
		return n.WithChildren([]logical.Node{input}), keys
	case *logical.Project:
		input, keys := WithoutSort(n.Input)
		return Passing(n, input, Map(keys, func(key expr.SortKey) expr.Column { return key.Column })), keys
	case *logical.Limit:
		if input, keys := WithoutSort(n.Input); keys != nil {
			return n.WithChildren([]logical.Node{&logical.Sort{Input: input, Keys: keys, Origin: n.Origin}}), keys
		}
	}
	return node, nil
}

// Passing copies a Project over another input, of which it passes on some more columns.
func Passing(n *logical.Project, input logical.Node, more []expr.Column) logical.Node {
	output := AppendNew(n.Output, more...)
	exprs := slices.Concat(n.Exprs, expr.Refs(output[len(n.Output):]))
	return &logical.Project{Input: input, Output: output, Exprs: exprs, Origin: n.Origin}
}
