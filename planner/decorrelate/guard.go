package decorrelate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
)

// guard is the way from the top of an expression down to one operand, as a list from the operand outwards.
// Each step is a test that a row must pass, or the definitions of a Let, which the tests below it may read.
// All rows pass the nil guard.
type guard struct {
	outer       *guard
	test        *expr.Expr
	definitions []expr.Definition
}

func (g *guard) and(test *expr.Expr) *guard { return &guard{outer: g, test: test} }

// is tests a condition without ever giving NULL, so that a later test of the guard runs only if this one passes.
func is(condition *expr.Expr, value bool) *expr.Expr {
	want := build.Boolean(value)
	return expr.Test(expr.OpNotDistinct, expr.Cast(condition, want.Type), want)
}

// condition is true for the rows that reach the operand. It is nil if all do. It is also nil for a volatile
// guard, since computing that a second time could pick other rows.
func (g *guard) condition() (condition *expr.Expr) {
	var tests []*expr.Expr
	collect := func() {
		slices.Reverse(tests)
		condition, tests = build.AllOf(append(tests, condition)...), nil
	}
	for ; g != nil; g = g.outer {
		if g.test != nil {
			tests = append(tests, g.test)
		} else if collect(); condition != nil {
			condition = expr.Let(g.definitions, condition)
		}
	}
	if collect(); condition.Volatile() {
		return nil
	}
	return condition
}

// attach joins the subqueries of a whole expression, each under its guard.
func (j *Joiner) attach(e *expr.Expr, g *guard) *expr.Expr {
	if !j.subqueries.In(e) {
		return e
	}
	uses := map[*Subquery]int{}
	j.eachUse(e, func(q *Subquery) { uses[q]++ })
	repeats := false
	for _, count := range uses {
		repeats = repeats || count > 1
	}
	return j.descend(e, g, repeats)
}

// isAlias tells a definition that other expressions share from one that only its own Let has.
func isAlias(local *expr.Expr) bool { return local.Slot > 0 }

// eachUse visits the stand-ins of an expression, but for those in the definitions of aliases.
func (j *Joiner) eachUse(e *expr.Expr, visit func(*Subquery)) {
	if q := j.subqueries.Of(e); q != nil {
		visit(q)
	}
	for i, arg := range e.Args {
		if e.Op != expr.OpLet || i%2 == 0 || !isAlias(e.Args[i-1]) {
			j.eachUse(arg, visit)
		}
	}
}

func (j *Joiner) descend(e *expr.Expr, g *guard, repeats bool) *expr.Expr {
	if q := j.subqueries.Of(e); q != nil {
		return j.join(q, g).From(e.Origin)
	}
	if repeats {
		j.joinRepeated(e, g)
	}
	args := slices.Clone(e.Args)
	var definitions []expr.Definition
	for i := range args {
		switch last := len(args) - 1; {
		case e.Op == expr.OpCase && i%2 == 1:
			args[i] = j.descend(args[i], g.and(is(args[i-1], true)), repeats)
			g = g.and(build.Not(is(args[i-1], true)))
		case e.Op == expr.OpCoalesce:
			args[i] = j.descend(args[i], g, repeats)
			g = g.and(build.IsNull(args[i]))
		case e.Op == expr.OpAnd || e.Op == expr.OpOr:
			args[i] = j.descend(args[i], g, repeats)
			g = g.and(build.Not(is(args[i], e.Op == expr.OpOr)))
		case e.Op == expr.OpLet && i%2 == 1:
			if isAlias(args[i-1]) {
				// Another expression may need the same subquery for other rows.
				args[i] = j.attach(args[i], &guard{definitions: definitions})
			} else {
				args[i] = j.descend(args[i], g, repeats)
			}
			definitions = append(definitions, expr.Definition{Local: args[i-1], Value: args[i]})
		case e.Op == expr.OpLet && i == last:
			args[i] = j.descend(args[i], &guard{outer: g, definitions: definitions}, repeats)
		default:
			args[i] = j.descend(args[i], g, repeats)
		}
	}
	if slices.Equal(args, e.Args) {
		return e
	}
	attached := *e
	attached.Args = args
	return &attached
}

// joinRepeated joins the subqueries that several operands of e use, as those of BETWEEN do.
// A subquery is joined only once, so its guard must let through the rows of all its uses.
func (j *Joiner) joinRepeated(e *expr.Expr, g *guard) {
	firstUse := map[*Subquery]int{}
	for i, arg := range e.Args {
		if e.Op == expr.OpLet && i%2 == 1 && isAlias(e.Args[i-1]) {
			continue
		}
		j.eachUse(arg, func(q *Subquery) {
			if first, seen := firstUse[q]; !seen {
				firstUse[q] = i
			} else if first != i {
				j.join(q, g)
			}
		})
	}
}

// prepare sets the Joiner's guard if the subquery needs one: if it is correlated, and can fail by an expression
// or by giving a second row.
func (j *Joiner) prepare(q *Subquery, g *guard) {
	var condition *expr.Expr
	if g != nil {
		risky := canFail(q.Plan)
		_, most := rowBounds(q.Plan)
		guardsPlan := risky && len(freeColumns(q.Plan)) > 0 ||
			q.Kind == Scalar && most > 1 && len(Correlation(j.rows, q.Plan)) > 0
		if guardsPlan || q.Test.Fallible() {
			condition = g.condition()
		}
		if guardsPlan && condition != nil {
			j.guard, j.risky = condition, risky
		}
	}
	if q.Test.Volatile() || condition != nil && q.Test.Fallible() {
		j.computeOperands(q, condition)
	}
}

// computeOperands makes columns of the outer operands of ANY that are volatile, or that can fail where a
// condition does not hold. A join would compute them for all rows, and perhaps for each pair.
func (j *Joiner) computeOperands(q *Subquery, condition *expr.Expr) {
	if !logical.Given(q.Plan).Touches(q.Test) {
		return
	}
	p, inner := j.b.Extend(j.rows), logical.Given(q.Plan)
	var precompute func(e *expr.Expr) *expr.Expr
	precompute = func(e *expr.Expr) *expr.Expr {
		switch {
		case !e.Volatile() && (condition == nil || !e.Fallible()):
			return e
		case !inner.Touches(e):
			return expr.Ref(p.Column(build.OnlyIf(condition, e), ""))
		}
		changed := *e
		changed.Args = slices.Clone(e.Args)
		for i := range e.Args {
			if e.Op != expr.OpLet || i < len(e.Args)-1 { // The body of a Let cannot be taken apart.
				changed.Args[i] = precompute(e.Args[i])
			}
		}
		return &changed
	}
	q.Test = precompute(q.Test)
	j.rows = p.Finish()
}

// canFail reports whether a plan has an expression that fails for some values.
//
// Arithmetic on the plan's own columns does not count. It fails only by overflow, and nearly every
// subquery has some, which would then lose the cheap way of decorrelation.
func canFail(plan logical.Node) bool {
	var own logical.ColumnSet
	var fails func(e *expr.Expr) bool
	fails = func(e *expr.Expr) bool {
		switch {
		case !e.Fallible():
			return false
		case build.IsConstant(e) && e.Op != expr.OpLocal:
			_, err := expr.Fold(e)
			return err != nil
		case e.Op == expr.OpCall && e.Func.Fallible && (e.Func.Growth == function.GrowthUnknown || !own.Covers(e)):
			return true
		case e.Op == expr.OpCast && expr.Cast(expr.Ref(expr.Column{Type: e.Args[0].Type}), e.Type).Fallible():
			return true
		}
		return slices.ContainsFunc(e.Args, fails)
	}
	return anyNode(plan, func(n logical.Node) bool {
		own = inputColumns(n)
		join, isJoin := n.(*logical.Join)
		return isJoin && join.Kind == logical.Single || slices.ContainsFunc(logical.OwnExprs(n), fails)
	})
}

// holdsRisk reports whether a condition has a guarded subquery that can fail.
func (s *Subqueries) holdsRisk(condition *expr.Expr) (found bool) {
	condition.Walk(func(e *expr.Expr) {
		if e.Op == expr.OpCase || e.Op == expr.OpCoalesce || e.Op == expr.OpAnd || e.Op == expr.OpOr {
			e.Walk(func(operand *expr.Expr) {
				q := s.Of(operand)
				found = found || q != nil && (canFail(q.Plan) || q.Test.Fallible())
			})
		}
	})
	return found
}
