// Package plan turns what Spark says of a query into the stages, operators and
// re-plans of a run record. It does no I/O.
package plan

import (
	"slices"
	"strings"
)

// Node is an operator of one of Spark's plans.
type Node struct {
	// Name is the operator's class, such as "SortMergeJoin". Text is its line
	// in EXPLAIN, which Spark Connect does not give for a final plan.
	Name, Text string
	// Path is a scan's location in full, where Text may have it cut short.
	Path string
	// Key is the same wherever one exchange or subquery appears in a plan.
	Key     string
	Metrics []Metric

	Children, Subqueries []*Node

	// planned is the node's counterpart in the plan as first made.
	planned *Node
	// droppedJoin is the planned join, if any, whose place this side of it has taken.
	droppedJoin *Node
}

// Metric is one of an operator's SQL metrics.
type Metric struct {
	// Kind is "sum", "size", "timing" (milliseconds), "nsTiming" or "average".
	Name, Kind string
	Value      int64
	// Accumulator is known only in an event log.
	Accumulator int64
}

// Unknown is the Value of a metric that is not known.
const Unknown = -1

// The operators and metrics that mean something here.
const (
	shuffleExchange   = "Exchange"
	broadcastExchange = "BroadcastExchange"
	reusedExchange    = "ReusedExchange"
	shuffleRead       = "AQEShuffleRead"
	subquery          = "Subquery"
	reusedSubquery    = "ReusedSubquery"

	outputRows     = "number of output rows"
	readRows       = "records read"
	writtenRows    = "shuffle records written"
	writtenBytes   = "shuffle bytes written"
	partitionCount = "number of partitions"
)

// ClassName cuts an operator's title or EXPLAIN line down to its first word.
func ClassName(title string) string {
	if end := strings.IndexAny(title, " ([\n"); end >= 0 {
		return title[:end]
	}
	return title
}

func (n *Node) metric(name string) *int64 {
	for _, m := range n.Metrics {
		if m.Name == name && m.Value >= 0 {
			return &m.Value
		}
	}
	return nil
}

// Walk visits n and everything below it, subqueries too, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, below := range slices.Concat(n.Children, n.Subqueries) {
		below.Walk(visit)
	}
}

func (n *Node) is(names ...string) bool { return slices.Contains(names, n.Name) }

// IsExchange reports whether n is a shuffle or a broadcast.
func (n *Node) IsExchange() bool {
	return n.is(shuffleExchange, broadcastExchange) && len(n.Children) == 1
}

func (n *Node) isJoin() bool {
	return len(n.Children) == 2 && (strings.HasSuffix(n.Name, "Join") || n.is("CartesianProduct"))
}

func (n *Node) isScan() bool { return n.is("Scan", "FileScan", "BatchScan") }

func (n *Node) keepsRows() bool {
	return len(n.Children) == 1 && n.is("Project", "Sort", "Window", "Coalesce")
}

// isEmpty reports whether n is what Spark puts in place of a plan that can give no rows.
func (n *Node) isEmpty() bool {
	return n.is("EmptyRelation") || n.is("LocalTableScan") && (n.Text == "" || strings.Contains(n.Text, "<empty>"))
}

// isWrapper reports whether n only says how its child is run.
func (n *Node) isWrapper() bool {
	return len(n.Children) == 1 && (strings.HasSuffix(n.Name, "QueryStage") ||
		n.is("AdaptiveSparkPlan", "WholeStageCodegen", "InputAdapter", "ColumnarToRow", "RowToColumnar",
			reusedExchange, reusedSubquery, "SubqueryBroadcast"))
}

// Simplify removes wrappers from a physical plan, and sets subqueries apart from children.
func Simplify(n *Node) *Node {
	below := slices.Concat(n.Children, n.Subqueries)
	n.Children, n.Subqueries = nil, nil
	if n.is("EmptyRelation") {
		return n // Below it is the logical plan that it replaced.
	}
	for _, child := range below {
		switch {
		case child.is("SubqueryAdaptiveBroadcast", "InMemoryRelation"): // Neither holds a plan that this query runs.
		case strings.Contains(child.Name, subquery) && !n.is(reusedSubquery):
			n.Subqueries = append(n.Subqueries, Simplify(child))
		default:
			n.Children = append(n.Children, Simplify(child))
		}
	}
	switch {
	case n.is("CustomShuffleReader"): // Its name before Spark 3.2.
		n.Name = shuffleRead
	case n.is(subquery) && n.Text != "":
		n.Key, _, _ = strings.Cut(n.Text, ",")
	}
	if !n.isWrapper() {
		return n
	}
	child := n.Children[0]
	switch {
	case child.is(reusedExchange) && n.is("BroadcastQueryStage"):
		child.Key = broadcastExchange // All that is known of which exchange it stands for.
	case child.is(reusedExchange) && n.is("ShuffleQueryStage"):
		child.Key = shuffleExchange
	case n.is("WholeStageCodegen") && len(n.Metrics) == 1:
		duration := n.Metrics[0]
		duration.Name = "time in its compiled pipeline"
		child.Metrics = append(child.Metrics, duration)
	}
	return child
}
