// Package estimate predicts how many rows each node of a logical plan gives,
// from file statistics and from whatever has been measured so far, and what
// they cost. It is not offered to other programs.
package estimate

import (
	"maps"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// Relation is the estimate for a node's output. It is immutable.
type Relation struct {
	Rows    float64
	Columns []Column
	// Restricted says that some condition has dropped rows on the way here.
	Restricted bool
}

// Column finds a column's estimate; one that is missing may hold anything.
func (r *Relation) Column(id expr.ColumnID) Column {
	for i := range r.Columns {
		if r.Columns[i].ID == id {
			return r.Columns[i]
		}
	}
	return Column{ID: id, Distinct: r.Rows, Domain: r.Rows, Width: 8}
}

// Width is the bytes that the given columns take in one row.
func (r *Relation) Width(columns logical.ColumnSet) float64 {
	width := 0.0
	for i := range r.Columns {
		if columns.Has(r.Columns[i].ID) {
			width += r.Columns[i].Width
		}
	}
	return width
}

// Resized is the relation with rows dropped or repeated at random.
func (r *Relation) Resized(rows float64) *Relation {
	rows = clampRows(rows)
	resized := &Relation{Rows: rows, Columns: slices.Clone(r.Columns), Restricted: r.Restricted}
	if rows < r.Rows {
		for i := range resized.Columns {
			resized.Columns[i].Distinct = Surviving(r.Columns[i].Distinct, r.Rows, rows)
		}
	}
	return resized
}

// Update changes one column of a relation that nobody else holds yet.
func (r *Relation) Update(id expr.ColumnID, change func(*Column)) {
	for i := range r.Columns {
		if r.Columns[i].ID == id {
			change(&r.Columns[i])
		}
	}
}

// Renamed gives each of sources the id of the same place in output.
func (r *Relation) Renamed(sources []expr.ColumnID, output []expr.Column) *Relation {
	renamed := &Relation{Rows: r.Rows, Columns: make([]Column, len(output)), Restricted: r.Restricted}
	for i, source := range sources {
		renamed.Columns[i] = r.Column(source)
		renamed.Columns[i].ID = output[i].ID
	}
	return renamed
}

// Surviving is how many of a column's distinct values remain in a random subset of its rows.
func Surviving(distinct, rows, kept float64) float64 {
	if kept >= rows || distinct <= 1 {
		return distinct
	}
	return max(1, min(kept, -distinct*math.Expm1(rows/distinct*math.Log1p(-kept/rows))))
}

// No estimate is below one row, so that a product of them still tells plans
// apart, or so large that a product of 64 overflows.
func clampRows(rows float64) float64 { return min(max(rows, 1), 1e30) }

// Estimator estimates the nodes of one query's plans. It is for one goroutine.
type Estimator struct {
	tables *tables
	facts  map[logical.Node]*Relation
	memo   map[logical.Node]*Relation
	shared map[int]logical.Node
	// corrections is only appended to, after a copy.
	corrections []Correction
}

// New makes an estimator for a plan and for rewritten forms of it.
func New(root logical.Node) *Estimator {
	e := &Estimator{
		tables: newTables(root),
		facts:  map[logical.Node]*Relation{},
		memo:   map[logical.Node]*Relation{},
		shared: map[int]logical.Node{},
	}
	e.Adopt(root)
	return e
}

// Adopt tells the estimator where a rewritten plan's shared subplans are defined.
func (e *Estimator) Adopt(root logical.Node) {
	logical.Visit(root, func(node logical.Node) {
		switch n := node.(type) {
		case *logical.With:
			e.shared[n.ID] = n.Definition
		case *logical.Recursive:
			e.shared[n.ID] = n
		}
	})
}

// Fork copies the estimator, so that the copy can be given facts that e does not get.
func (e *Estimator) Fork() *Estimator {
	return &Estimator{
		tables: e.tables, facts: maps.Clone(e.facts), memo: map[logical.Node]*Relation{}, shared: e.shared,
		corrections: e.corrections,
	}
}

// Learn replaces a node's estimate by a fact, and forgets every estimate that may rest on the old one.
func (e *Estimator) Learn(node logical.Node, fact *Relation) {
	e.facts[node] = fact
	clear(e.memo)
}

// Assume is Learn for a node above which nothing has been estimated yet.
func (e *Estimator) Assume(node logical.Node, fact *Relation) {
	e.facts[node], e.memo[node] = fact, fact
}

// Learned reports whether a node's estimate came from Learn or Assume.
func (e *Estimator) Learned(node logical.Node) bool { return e.facts[node] != nil }

// Of estimates a node.
func (e *Estimator) Of(node logical.Node) *Relation {
	r := e.memo[node]
	if r == nil {
		if r = e.facts[node]; r == nil {
			r = e.derive(node)
		}
		e.memo[node] = r
	}
	return r
}
