package logical

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
)

// Describe gives a node's kind, as the run record names it, and the details that follow it on one line.
// A node from another package may describe itself with a Describe method of the same results.
func Describe(n Node) (kind, detail string) {
	switch n := n.(type) {
	case *Scan:
		return "Scan", describeScan(n)
	case *Values:
		return "Values", describeValues(n)
	case *Filter:
		return "Filter", n.Predicate.String()
	case *Project:
		return "Project", describeProject(n)
	case *Join:
		return "Join", describeJoin(n)
	case *Aggregate:
		return "Aggregate", DescribeAggregate(n.Keys, n.Calls)
	case *Expand:
		return "Expand", fmt.Sprintf("%d rows for each: %s", len(n.Rows), names(n.Output))
	case *Unnest:
		return "Unnest", n.Describe()
	case *Window:
		if n.Top > 0 {
			return "Window", fmt.Sprintf("%s, top %d", DescribeWindow(n.PartitionBy, n.OrderBy, n.Calls), n.Top)
		}
		return "Window", DescribeWindow(n.PartitionBy, n.OrderBy, n.Calls)
	case *Sort:
		return "Sort", DescribeSortKeys(n.Keys)
	case *Limit:
		return "Limit", describeLimit(n)
	case *Union:
		return "Union", fmt.Sprintf("all of %d inputs", len(n.Inputs))
	case *With:
		return "With", n.Name
	case *SharedRef:
		return "Read", n.Name
	case *Recursive:
		if n.Distinct {
			return "Recursive", n.Name + ", distinct"
		}
		return "Recursive", n.Name
	case interface {
		Describe() (kind, detail string)
	}:
		return n.Describe()
	}
	name := fmt.Sprintf("%T", n)
	return name[strings.LastIndexByte(name, '.')+1:], ""
}

// Format draws a plan as an indented tree, one node a line.
func Format(n Node) string {
	var text strings.Builder
	var write func(n Node, depth int)
	write = func(n Node, depth int) {
		kind, detail := Describe(n)
		text.WriteString(strings.Repeat("  ", depth) + strings.TrimSpace(kind+" "+detail) + "\n")
		for _, child := range n.Children() {
			write(child, depth+1)
		}
	}
	write(n, 0)
	return text.String()
}

func list[T any](items []T, describe func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = describe(item)
	}
	return strings.Join(parts, ", ")
}

func names(columns []expr.Column) string {
	return list(columns, func(c expr.Column) string { return c.Name })
}

// named adds a column's name to what computes it, unless the two read the same.
func named(text string, column expr.Column) string {
	if text == column.Name || strings.HasSuffix(text, "."+column.Name) {
		return text
	}
	return text + " AS " + column.Name
}

func describeScan(n *Scan) string {
	text := n.Table.Name()
	if n.Alias != "" && !strings.EqualFold(n.Alias, text) {
		text += " AS " + n.Alias
	}
	if len(n.Filters) > 0 {
		text += " where " + expr.And(n.Filters...).String()
	}
	return text
}

func describeValues(n *Values) string {
	switch {
	case len(n.Rows) == 0:
		return "no rows"
	case len(n.Rows) > 3:
		return fmt.Sprintf("%d rows", len(n.Rows))
	case len(n.Rows) == 1 && len(n.Output) == 0:
		return "one row"
	}
	return list(n.Rows, func(row []*expr.Expr) string { return "(" + list(row, (*expr.Expr).String) + ")" })
}

func describeProject(n *Project) string {
	parts := make([]string, len(n.Exprs))
	for i, e := range n.Exprs {
		parts[i] = named(e.String(), n.Output[i])
	}
	return strings.Join(parts, ", ")
}

func describeJoin(n *Join) string {
	text := n.Kind.String()
	switch {
	case n.Kind == Inner && n.Condition == nil:
		return "cross"
	case n.NullAware:
		text = "null-aware " + text
	}
	if n.Kind == Mark {
		text += " " + n.Mark.Name
	}
	if n.Condition != nil {
		text += " on " + n.Condition.String()
	}
	if n.Kind == AsOf {
		text += ", first by " + DescribeSortKeys(n.Order.Keys())
	}
	return text
}

func describeLimit(n *Limit) string {
	switch {
	case n.Count == NoLimit:
		return fmt.Sprintf("offset %d", n.Offset)
	case n.Offset > 0:
		return fmt.Sprintf("%d offset %d", n.Count, n.Offset)
	}
	return fmt.Sprint(n.Count)
}

// DescribeSortKeys writes keys as in ORDER BY.
func DescribeSortKeys(keys []expr.SortKey) string {
	return list(keys, func(key expr.SortKey) string {
		text := key.Column.Name
		if key.Descending {
			text += " DESC"
		}
		switch {
		case key.NullsFirst && !key.Descending:
			text += " NULLS FIRST"
		case !key.NullsFirst && key.Descending:
			text += " NULLS LAST"
		}
		return text
	})
}

// DescribeCall writes a call of an aggregate or a window function as SQL.
func DescribeCall(name string, args []*expr.Expr, distinct bool, filter *expr.Expr) string {
	inside := list(args, (*expr.Expr).String)
	switch {
	case distinct:
		inside = "DISTINCT " + inside
	case function.TraitsOf(name).Counts() && len(args) == 0:
		inside = "*"
	}
	if filter != nil {
		return name + "(" + inside + ") FILTER (WHERE " + filter.String() + ")"
	}
	return name + "(" + inside + ")"
}

// DescribeAggregate writes the calls and then the keys of a grouping.
func DescribeAggregate(keys []expr.Column, calls []expr.Aggregate) string {
	text := list(calls, func(c expr.Aggregate) string {
		return named(DescribeCall(c.Func, c.Args, c.Distinct, c.Filter), c.Output)
	})
	switch {
	case len(keys) == 0:
		return text
	case len(calls) == 0:
		return "distinct " + names(keys)
	}
	return text + " by " + names(keys)
}

// DescribeWindow writes the calls, with any frame but the default, and then their partitioning and order.
func DescribeWindow(partitionBy []expr.Column, orderBy []expr.SortKey, calls []expr.WindowCall) string {
	text := list(calls, func(c expr.WindowCall) string {
		call := DescribeCall(c.Func, c.Args, c.Distinct, c.Filter)
		if call == c.Output.Name {
			return call + describeFrame(c.Frame, len(orderBy) > 0)
		}
		return named(call+describeFrame(c.Frame, len(orderBy) > 0), c.Output)
	})
	if len(partitionBy) > 0 {
		text += " partition by " + names(partitionBy)
	}
	if len(orderBy) > 0 {
		text += " order by " + DescribeSortKeys(orderBy)
	}
	return text
}

func describeFrame(frame expr.Frame, ordered bool) string {
	fromFirst := frame.Unit == expr.FrameRange && frame.Start.Kind == expr.UnboundedPreceding
	toPeers := frame.End.Kind == expr.CurrentRow || frame.End.Kind == expr.UnboundedFollowing && !ordered
	if fromFirst && toPeers && frame.Exclude == expr.ExcludeNothing {
		return ""
	}
	bound := func(b expr.FrameBound) string {
		words := [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}
		word := words[b.Kind]
		switch {
		case b.Offset == nil:
			return word
		case frame.Unit == expr.FrameRange:
			return b.Offset.String()
		}
		return b.Offset.String() + " " + word
	}
	unit := [...]string{"RANGE", "ROWS", "GROUPS"}[frame.Unit]
	exclusion := [...]string{"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"}[frame.Exclude]
	return " " + unit + " BETWEEN " + bound(frame.Start) + " AND " + bound(frame.End) + exclusion
}
