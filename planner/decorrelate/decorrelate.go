// Package decorrelate turns subqueries into joins whose sides do not read each other's columns.
// It is not offered to other programs.
//
// A subquery is correlated if it reads columns of the query around it, the outer columns. Its meaning is a
// dependent join: for each outer row, run the subquery with that row's values. That takes quadratic time, and
// the engine has no operator for it. There are two ways to an ordinary join.
//
// # Pulling conditions up
//
// If the outer columns appear only in conditions, those conditions can move to the top of the subquery and
// become the condition of the join. An operator that works on many rows at once lets an equality pass by
// taking the equality's inner side as a further key (Kim, "On Optimizing an SQL-like Nested Query", 1982):
//
//	SELECT (SELECT count(*) FROM orders WHERE o_custkey = c_custkey) FROM customer
//
//	Dependent join                           Project coalesce(n, 0)
//	  Scan customer                            Left join on c_custkey = o_custkey
//	  Aggregate n = count(*)           =>        Scan customer
//	    Filter o_custkey = c_custkey             Aggregate by o_custkey, n = count(*)
//	      Scan orders                              Scan orders
//
// A customer without orders has no group, so the join is a left join and a missing count becomes 0.
// This way is tried first. It is in pullup.go.
//
// # Pushing the domain down
//
// The other way works for every subquery (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015). The domain
// is the set of distinct values that the outer columns take. A subquery gives the same rows for equal values, so
// it is enough to compute it once for each value of the domain, and to join the result back on those values.
// The domain is cross joined in below the lowest operators that read an outer column. Each operator above is
// made to keep the values apart: an aggregate groups by them, a window and a limit partition by them, and a join
// matches them.
//
//	SELECT ... FROM customer WHERE EXISTS (SELECT 1 FROM orders WHERE o_total > c_balance OFFSET 5)
//
//	Dependent semi join                      Semi join on c_balance IS NOT DISTINCT FROM d
//	  Scan customer                            customer
//	  Limit offset 5                           Filter n > 5
//	    Filter o_total > c_balance     =>        Window n = row_number() by d
//	      Scan orders                              Filter o_total > d
//	                                                 Cross join
//	                                                   Distinct d = c_balance of customer
//	                                                   Scan orders
//
// The outer rows are read twice, so they become a shared subplan. This way is in domain.go.
//
// An Unnest of outer columns, and the first row in some order, are dealt with before either way is tried.
// See unnest.go and asof.go.
//
// # Stand-ins and guards
//
// The binder meets a subquery within an expression, before it has the rows that the expression will run over.
// It registers the subquery and gets a stand-in: a column that no node makes. A Joiner later joins the subquery
// to those rows, and replaces the stand-in.
//
// A join computes the subquery for all outer rows, while CASE, COALESCE, AND, OR and FILTER promise to evaluate
// an operand for only some. The condition under which the operand is reached is its guard. If a correlated
// subquery can fail, its domain is taken from only the rows that pass the guard. See guard.go.
package decorrelate

import (
	"context"
	"slices"
	"strconv"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// Kind is the way in which a subquery is used.
type Kind uint8

// The kinds of subquery.
const (
	Scalar Kind = iota
	Exists
	Any // IN too; ALL is NOT ANY of the opposite test
)

// Subquery is bound, and waits to be joined to the rows that use it.
type Subquery struct {
	Kind Kind
	Plan logical.Node
	// Column is the result of a scalar subquery.
	Column expr.Column
	// Test compares the outer operand of ANY with the plan's columns.
	Test *expr.Expr
	// Origin is given to all the nodes that joining it makes.
	Origin origin.ID

	name string
	// value replaces the stand-in, once the subquery is joined.
	value *expr.Expr
}

// Subqueries holds the subqueries of one query by their stand-ins.
type Subqueries struct {
	ctx       context.Context
	ids       *logical.IDs
	byStandIn map[expr.ColumnID]*Subquery
	// isOuterRows has the ids of the shared subplans from which domains are taken.
	isOuterRows map[int]bool
}

// New starts a query. Once ctx is done, the plans that are made are worthless, and the caller must drop them.
func New(ctx context.Context, ids *logical.IDs) *Subqueries {
	return &Subqueries{ctx: ctx, ids: ids, byStandIn: map[expr.ColumnID]*Subquery{}, isOuterRows: map[int]bool{}}
}

// Add registers a subquery, and gives its stand-in.
func (s *Subqueries) Add(q *Subquery) *expr.Expr {
	q.name = [...]string{Scalar: "subquery", Exists: "exists", Any: "in"}[q.Kind] + strconv.Itoa(len(s.byStandIn)+1)
	result := types.Boolean
	if q.Kind == Scalar {
		result = q.Column.Type
	}
	column := s.ids.Column(q.name, result)
	s.byStandIn[column.ID] = q
	return expr.Ref(column)
}

// Of gives the subquery that an expression stands in for, or nil.
func (s *Subqueries) Of(e *expr.Expr) *Subquery { return s.byStandIn[e.Column] }

// In reports whether an expression holds a stand-in.
func (s *Subqueries) In(e *expr.Expr) bool {
	return e != nil && len(s.byStandIn) > 0 && (s.Of(e) != nil || slices.ContainsFunc(e.Args, s.In))
}

// dependsOn reports whether a subquery, or one in its operand, reads any of the columns.
func (s *Subqueries) dependsOn(q *Subquery, columns logical.ColumnSet) bool {
	depends := readIn(q.Plan, columns)
	q.Test.Walk(func(e *expr.Expr) {
		depends = depends || columns.Has(e.Column) || s.Of(e) != nil && s.dependsOn(s.Of(e), columns)
	})
	return depends
}

// Correlation lists the columns of outer that inner reads.
func Correlation(outer, inner logical.Node) []expr.Column {
	var exprs []*expr.Expr
	logical.Visit(inner, func(n logical.Node) { exprs = append(exprs, logical.OwnExprs(n)...) })
	if len(exprs) == 0 {
		return nil
	}
	read := logical.ColumnSet{}.WithReads(exprs...)
	var columns []expr.Column
	for _, column := range outer.Columns() {
		if read.Has(column.ID) {
			columns = append(columns, column)
		}
	}
	return columns
}

// freeColumns is the columns that a plan reads and does not make: those of all the queries around it.
func freeColumns(plan logical.Node) logical.ColumnSet {
	var free []expr.ColumnID
	logical.Visit(plan, func(n logical.Node) {
		supplied := inputColumns(n)
		for _, e := range logical.OwnExprs(n) {
			free = append(free, slices.DeleteFunc(e.Columns(), supplied.Has)...)
		}
	})
	return logical.ColumnSet{}.With(free...)
}

func inputColumns(n logical.Node) (columns logical.ColumnSet) {
	for _, child := range n.Children() {
		columns = columns.WithColumns(child.Columns()...)
	}
	return columns
}

// anyNode reports whether some node of a tree passes a test.
func anyNode(n logical.Node, test func(logical.Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Children(), func(child logical.Node) bool { return anyNode(child, test) })
}

// readAt reports whether one node reads any of the columns.
func readAt(n logical.Node, columns logical.ColumnSet) bool {
	return len(n.Children()) > 0 && slices.ContainsFunc(logical.OwnExprs(n), columns.Touches)
}

func readIn(tree logical.Node, columns logical.ColumnSet) bool {
	return anyNode(tree, func(n logical.Node) bool { return readAt(n, columns) })
}

// inlined puts a Project's expressions into e, or gives false if that would make e large. An expression that
// is read twice is copied, so a stack of projections could otherwise double e at each level.
func inlined(e *expr.Expr, p *logical.Project) (*expr.Expr, bool) {
	const most = 1000
	e = e.Substitute(p.Definitions())
	return e, e == nil || build.Size(e, most) <= most
}
