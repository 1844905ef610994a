package decorrelate

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// Joiner joins subqueries to some rows, one after another.
type Joiner struct {
	subqueries *Subqueries
	// b is at the place of the subquery that is being joined.
	b    build.Builder
	rows logical.Node
	// shared has the subplans that rows reads, and that Plan has yet to define.
	shared []*build.Shared
	// base is nil until a subquery needs a domain.
	base *base
	// number tells the rows of base apart, once a subquery unnests their columns.
	number expr.Column
	// guard, if not nil, says whether a row reaches the subquery being joined.
	// risky says that the subquery can fail for a row that does not.
	guard *expr.Expr
	risky bool
}

// base is the outer rows as a shared subplan. Joining a subquery keeps each outer row, so the domains of all
// later subqueries can be taken from here, and the plan grows by the same amount with each.
type base struct {
	*build.Shared
	// sources has the column of the definition behind each outer column.
	sources map[expr.ColumnID]expr.ColumnID
	// domains are keyed by the ids of their outer columns.
	domains map[string]*build.Shared
}

// JoinTo starts to join subqueries to an input.
func (s *Subqueries) JoinTo(input logical.Node) *Joiner {
	return &Joiner{subqueries: s, b: build.Builder{IDs: s.ids}, rows: input}
}

// Plan gives the input with all that has been joined to it.
func (j *Joiner) Plan() logical.Node { return build.Define(j.rows, j.shared) }

// Rewriter applies Attach.
func (j *Joiner) Rewriter() build.Rewriter { return build.OnExprs(j.Attach) }

// Attach joins the subqueries that e uses, and gives e without stand-ins.
func (j *Joiner) Attach(e *expr.Expr) *expr.Expr { return j.attach(e, nil) }

// AttachWhere is Attach for an expression that is evaluated only where a condition holds, which may be nil.
func (j *Joiner) AttachWhere(condition, e *expr.Expr) *expr.Expr {
	if condition == nil {
		return j.Attach(e)
	}
	return j.attach(e, &guard{test: is(condition, true)})
}

// join gives the value of a subquery, and joins it if that is still to do.
func (j *Joiner) join(q *Subquery, g *guard) *expr.Expr {
	if q.value != nil {
		return q.value
	}
	if j.subqueries.ctx.Err() != nil {
		return build.Boolean(false)
	}
	q.Test = j.attach(q.Test, g)
	j.b = j.b.At(q.Origin)
	j.prepare(q, g)
	if q.Kind == Scalar {
		q.value = j.joinScalar(q)
	} else {
		q.value = j.joinMark(q)
	}
	j.guard, j.risky = nil, false
	return q.value
}

// apply joins a right side that may read the columns of the rows so far.
func (j *Joiner) apply(kind logical.JoinKind, right logical.Node, condition *expr.Expr) {
	if j.applyUnnest(kind, right, condition) || j.applyAsOf(kind, right, condition) {
		return
	}
	n, isProject := right.(*logical.Project)
	if isProject && kind == logical.Inner && readAt(n, logical.Given(j.rows)) {
		columns := j.rows.Columns()
		j.apply(kind, n.Input, nil)
		j.rows = j.b.Filter(build.Passing(n, j.rows, columns), condition)
		return
	}
	right, belongs := j.decorrelate(right)
	j.rows = j.b.Join(kind, j.rows, right, belongs, condition)
}

// decorrelate gives a plan that reads no column of j.rows, and the condition under which one of its rows
// belongs to one of j.rows. It may replace j.rows by a plan with at least the same columns.
func (j *Joiner) decorrelate(right logical.Node) (logical.Node, *expr.Expr) {
	right = j.byRowNumber(right)
	outer := Correlation(j.rows, right)
	if len(outer) == 0 && !j.risky || j.subqueries.ctx.Err() != nil {
		return right, nil
	}
	if !j.risky {
		if pulled, conditions, ok := (puller{logical.SetOf(outer), j.b}).pull(right); ok {
			return pulled, build.AllOf(j.guard, build.AllOf(conditions...))
		}
	}
	p := &pusher{b: j.b, outer: outer, outerSet: logical.SetOf(outer), carriers: map[int][]expr.Column{}}
	if j.guard != nil {
		// The domain also goes below what reads a query further out. The join needs no guard: a row that fails it
		// may find the result for another row's values, but never reads that.
		p.outerSet, p.isGuarded = freeColumns(right), true
	}
	if len(outer) == 0 {
		p.outer = []expr.Column{j.b.IDs.Column("reached", types.Boolean)}
	}
	p.domain = j.domain(outer)
	pushed, keys := p.push(right)
	return pushed, build.SameValues(outer, keys)
}

// domain gives the distinct values of some columns. Under a guard it has only the values of the rows that pass.
// The domain of no columns is one row if any row passes, and holds TRUE.
func (j *Joiner) domain(outer []expr.Column) *build.Shared {
	guardReads := logical.ColumnSet{}.WithReads(j.guard).Keep(j.rows.Columns())
	read := build.AppendNew(outer, guardReads...)
	if !j.base.has(read) {
		j.shareRows()
	}
	key := fmt.Sprint(expr.IDs(outer))
	if j.guard == nil && j.base.domains[key] != nil {
		return j.base.domains[key]
	}
	ref := j.readBase(read)
	columns := ref.Output
	p := j.b.Extend(j.b.Filter(ref, build.Substituting(read, columns).Expr(j.guard)))
	keys := slices.Clip(columns[:len(outer)])
	if len(keys) == 0 {
		keys = append(keys, p.Column(build.Boolean(true), "reached"))
	}
	domain := j.b.Shared("outer values", j.b.Distinct(p.Finish(), keys), keys)
	if j.shared = append(j.shared, domain); j.guard == nil {
		j.base.domains[key] = domain
	}
	return domain
}

func (b *base) has(columns []expr.Column) bool {
	return b != nil && !slices.ContainsFunc(columns, func(c expr.Column) bool { return b.sources[c.ID] == 0 })
}

// readBase gives a copy of some columns of the outer rows.
func (j *Joiner) readBase(columns []expr.Column) *logical.SharedRef {
	ref := j.b.Read(j.base.Shared, j.b.Fresh(columns))
	ref.Sources = build.Map(columns, func(c expr.Column) expr.ColumnID { return j.base.sources[c.ID] })
	return ref
}

func (j *Joiner) shareRows() {
	columns := j.rows.Columns()
	j.base = &base{
		Shared:  j.b.Share("outer rows", j.rows),
		sources: map[expr.ColumnID]expr.ColumnID{},
		domains: map[string]*build.Shared{},
	}
	j.subqueries.isOuterRows[j.base.ID] = true
	for i, column := range columns {
		j.base.sources[column.ID] = j.base.Sources[i]
	}
	j.rows, j.shared = j.b.Read(j.base.Shared, columns), append(j.shared, j.base.Shared)
}
