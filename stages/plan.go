package stages

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// Stage is a tree of operators that runs fused, from scans and finished
// exchanges to one exchange.
type Stage struct {
	// ID starts at 1, and is never used again in the query.
	ID   int
	Root Node
	// Exchange is nil for the stage that returns the result. That stage's Root
	// gives the columns of logical.Plan.Output, in order.
	Exchange *Exchange
}

// Exchange is where a stage leaves its rows.
//
// Kind says what the rows are meant for, but any exchange of plain rows can be
// given any role later: the engine repartitions one that does not suit its reader.
type Exchange struct {
	// Kind is one of record's exchange kinds.
	Kind string
	// Keys are columns of the stage's root. A hash exchange is partitioned by
	// them. For any kind, they are the columns that get a distinct count.
	Keys []expr.ColumnID
	// Partitions is any positive number; it is 1 unless Kind is hash or range.
	Partitions int
	// Top, if set, lets the stage drop rows that the window which reads them does not need.
	Top *Top
}

// Top says that of the rows which agree on an exchange's Keys, only the first Rows by Key and their peers are needed.
type Top struct {
	Key  expr.SortKey
	Rows int64
}

// Node is a physical operator.
type Node interface{ Info() *Operator }

// Operator is what all nodes have.
type Operator struct {
	// ID starts at 1, and is unique in the query.
	ID int
	// Columns is the node's output, in the order of its batches.
	Columns       []expr.Column
	EstimatedRows float64
	// Origin is the part of the query whose work the operator does.
	Origin origin.Origin
}

// Info returns the operator itself.
func (o *Operator) Info() *Operator { return o }

// Scan reads a table. Its Columns are the first Request.Output of Request.Columns.
type Scan struct {
	Operator
	Table catalog.Table
	Alias string
	// Request is complete but for RuntimeFilters and Workers, which the engine sets.
	Request        catalog.ScanRequest
	RuntimeFilters []RuntimeFilter
}

// RuntimeFilter lets a leaf drop rows whose Column is NULL or is not among the
// values of Key in a finished stage's exchange. The two columns have one
// layout and scale. The engine ignores a filter that would not pay.
type RuntimeFilter struct {
	Column expr.ColumnID
	// Value, if set, is computed from a scan's Column, and is tested in its place.
	Value *expr.Expr
	Stage int
	// Key is a column of that stage's root; of a PartialAggregate, one of its Keys.
	Key expr.ColumnID
}

// Values gives literal rows.
type Values struct {
	Operator
	Rows [][]*expr.Expr
}

// Read gives the plain rows of a finished stage. Sources[i] is the column of
// that stage's root that becomes Columns[i].
type Read struct {
	Operator
	Stage   int
	Sources []expr.ColumnID
	// RuntimeFilters are ignored on the sides of a Join that must be a Read.
	RuntimeFilters []RuntimeFilter
}

// Filter keeps matching rows. Its Columns are any of its input's.
type Filter struct {
	Operator
	Input     Node
	Predicate *expr.Expr
}

// Project computes Columns[i] as Exprs[i].
type Project struct {
	Operator
	Input Node
	Exprs []*expr.Expr
}

// Expand gives each input row once for each of Rows.
type Expand struct {
	Operator
	Input Node
	Rows  [][]*expr.Expr
}

// Unnest gives each input row once for each element of its sequences. Its Columns
// are any of its input's and of those that it adds, in any order.
type Unnest struct {
	Operator
	Input Node
	expr.Unnesting
}

// Join is a hash join, or without keys a search by its Residual. Its Columns are any of
// those that its kind gives, in any order.
type Join struct {
	Operator
	Kind  logical.JoinKind
	Probe Node
	Build *Read
	// ProbeName and BuildName are what the query calls the two sides. Either may be empty.
	ProbeName, BuildName string
	// BuildIsLeft says that Build is the logical join's left side. Single, as-of and
	// null-aware joins always build on the right.
	BuildIsLeft bool
	Keys        []JoinKey
	// Residual is the rest of the condition, over both sides, or nil.
	Residual  *expr.Expr
	Mark      expr.ColumnID
	NullAware bool
	// Order ranks the build rows of an as-of join.
	Order *logical.Order
	// Shuffled joins partition by partition. Probe is then a *Read too. Otherwise
	// one shared table is built, and the engine falls back to a shuffle if it does not fit.
	Shuffled bool
	// Tasks, if set, merges a shuffled join's small partitions.
	// It needs both exchanges hashed on Keys, in order, into as many partitions.
	Tasks []PartitionTask
}

// IsCross reports whether the join gives every pair of rows.
func (n *Join) IsCross() bool {
	return n.Kind == logical.Inner && len(n.Keys) == 0 && n.Residual == nil
}

// JoinKey is a pair of columns, of one layout and scale, that must be equal.
type JoinKey struct {
	Probe, Build expr.ColumnID
	// NullsMatch makes it IS NOT DISTINCT FROM.
	NullsMatch bool
}

// PartitionTask is one worker's share of a hash exchange: Count partitions from
// First, read as one.
type PartitionTask struct{ First, Count int }

// PartialAggregate is only ever a stage's root. It writes keys and partial
// states to an exchange: a hash exchange on Keys, or without keys a gather.
// Its Columns are those of the finished aggregate, Keys and then the calls'
// outputs. No call is Distinct: the optimizer has rewritten those.
type PartialAggregate struct {
	Operator
	Input Node
	Keys  []expr.Column
	Calls []expr.Aggregate
}

// FinalAggregate merges the states of a PartialAggregate's stage, and has its Columns.
type FinalAggregate struct {
	Operator
	Stage int
	// Keys are those of the PartialAggregate.
	Keys []expr.Column
	// Tasks, if set, merges small partitions.
	Tasks []PartitionTask
}

// Sort is only ever a stage's root. It writes sorted runs to a range exchange,
// or with a Limit to a gather. Its Columns are any of its input's.
type Sort struct {
	Operator
	Input Node
	Keys  []expr.SortKey
	// Limit, if positive, says that only so many rows from the start are read.
	Limit int64
}

// Merge gives the rows of a Sort's stage in order, and has its Columns.
type Merge struct {
	Operator
	Stage int
}

// Window reads an exchange hashed on PartitionBy, or without that a gather. Its
// Columns are its input's and then the calls' outputs.
type Window struct {
	Operator
	Input       *Read
	PartitionBy []expr.Column
	OrderBy     []expr.SortKey
	Calls       []expr.WindowCall
}

// Limit skips and keeps rows anywhere in a stage, in its input's order, and
// stops its input once it has enough. It has its input's Columns.
type Limit struct {
	Operator
	Input         Node
	Offset, Count int64
}

// Union runs its inputs one after another. Each gives Columns by position.
type Union struct {
	Operator
	Inputs []Node
}

// Recursive gives Anchor's rows and then those of each round. Anchor and the
// last of Round give Columns by position.
type Recursive struct {
	Operator
	Name   string
	Anchor *Read
	// Working is the stage id under which Round reads the round before, by the ids of Columns.
	Working int
	// Round lists the stages of one round, in order. Its stages may read stages that finished earlier.
	Round    []*Stage
	Distinct bool
}

// Children lists a node's inputs within its stage: for a join, probe and then build.
func Children(node Node) []Node {
	switch n := node.(type) {
	case *Filter:
		return []Node{n.Input}
	case *Project:
		return []Node{n.Input}
	case *Expand:
		return []Node{n.Input}
	case *Unnest:
		return []Node{n.Input}
	case *Join:
		return []Node{n.Probe, n.Build}
	case *PartialAggregate:
		return []Node{n.Input}
	case *Sort:
		return []Node{n.Input}
	case *Window:
		return []Node{n.Input}
	case *Limit:
		return []Node{n.Input}
	case *Union:
		return n.Inputs
	case *Recursive:
		return []Node{n.Anchor}
	}
	return nil
}

// Walk visits a node and everything below it in its stage, parents first.
func Walk(node Node, visit func(Node)) {
	visit(node)
	for _, child := range Children(node) {
		Walk(child, visit)
	}
}
