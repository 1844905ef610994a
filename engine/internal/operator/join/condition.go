package join

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// The residual condition is searched by branches. A branch is an AND of tests that an index can serve, and every pair
// that meets the condition meets at least one branch:
//
//	a = b OR a IS NULL                              a = b    |    a IS NULL
//	t >= since AND (t < until OR until IS NULL)     t >= since, t < until    |    t >= since, until IS NULL
//	abs(a - b) <= 3                                 a - b <= 3, b - a <= 3
//
// This is the disjunctive normal form, except that any test may be left out. That only proposes more pairs, and the
// residual itself decides. So the branches never change what NULL, NaN or an overflow does to a pair that is tested.

const (
	// mostBranches bounds the memory of the index. A longer OR is still searched if it is all that a join has.
	mostBranches = 12
	// mostSteps bounds the analysis of one condition.
	mostSteps = 4000
)

type side int

const (
	probeSide side = iota
	buildSide
)

// branch is tests that must all hold. Arrays of two are indexed by side.
type branch struct {
	// guards each read one side only.
	guards     [2][]*expr.Expr
	equalities []equality
	bounds     []bound
}

type equality struct {
	values     [2]*expr.Expr
	nullsMatch bool
}

func (b branch) linksSides() bool { return len(b.equalities)+len(b.bounds) > 0 }

func (b branch) admitsAll() bool {
	return !b.linksSides() && len(b.guards[probeSide])+len(b.guards[buildSide]) == 0
}

// anyPair is the branches of a condition about which nothing is known.
func anyPair() []branch { return []branch{{}} }

// outcomes is a set of the three truth values.
type outcomes uint8

const (
	isTrue outcomes = 1 << iota
	isFalse
	isNull
	anyOutcome = isTrue | isFalse | isNull
)

func (o outcomes) negated() outcomes { return o&isNull | o&isTrue<<1 | o&isFalse>>1 }

func outcomeOf(v types.Value) outcomes {
	switch {
	case v.Null:
		return isNull
	case v.Bool:
		return isTrue
	}
	return isFalse
}

// findBranches also says whether an index of the residual would be of use.
func (s *Spec) findBranches() (_ []branch, isSearched bool) {
	a := &analysis{spec: s}
	branches := anyPair()
	if s.Residual != nil {
		branches = a.when(s.Residual, isTrue)
	}
	if len(branches) == 0 { // No pair can match, which the residual finds out.
		branches = anyPair()
	}
	switch {
	case len(s.Order) > 0, s.retiresBuildRows():
	case branches[0].admitsAll(), len(s.BuildKeys) > 0 && s.Pairs && !slices.ContainsFunc(branches, branch.linksSides):
		return anyPair(), false
	}
	return branches, true
}

// analysis finds the branches of one condition.
type analysis struct {
	spec  *Spec
	steps int
}

// sideOf gives the one side that e reads. An expression that reads none counts as the probe side's.
func (a *analysis) sideOf(e *expr.Expr) (_ side, alone bool) {
	var reads [2]bool
	for _, id := range e.Columns() {
		reads[types.BoolToInt(expr.Position(a.spec.Build, id) >= 0)] = true
	}
	return side(types.BoolToInt(reads[buildSide])), !reads[probeSide] || !reads[buildSide]
}

func (a *analysis) givesUp(e *expr.Expr) bool {
	a.steps++
	return a.steps > mostSteps || e.Op != expr.OpAnd && e.Volatile()
}

// either gives the branches of an OR.
func (a *analysis) either(lists ...[]branch) []branch {
	all, most := slices.Concat(lists...), mostBranches
	switch {
	case len(a.spec.Order) > 0: // One branch keeps the order of the matches, and several would not.
		most = 1
	case len(a.spec.BuildKeys) == 0:
		most = mostSteps
	}
	if len(all) > most || slices.ContainsFunc(all, branch.admitsAll) {
		return anyPair()
	}
	return all
}

// both gives the branches of an AND. It leaves out a term that would make them too many.
func both(lists ...[]branch) []branch {
	all := anyPair()
	for _, list := range lists {
		if len(all) > 1 && len(list) > 1 && len(all)*len(list) > mostBranches {
			if everyLinksSides(list) && !everyLinksSides(all) {
				all = list
			}
			continue
		}
		var product []branch
		for _, x := range all {
			for _, y := range list {
				product = append(product, branch{
					guards: [2][]*expr.Expr{
						slices.Concat(x.guards[probeSide], y.guards[probeSide]),
						slices.Concat(x.guards[buildSide], y.guards[buildSide]),
					},
					equalities: slices.Concat(x.equalities, y.equalities),
					bounds:     slices.Concat(x.bounds, y.bounds),
				})
			}
		}
		all = product
	}
	return all
}

func everyLinksSides(branches []branch) bool {
	return !slices.ContainsFunc(branches, func(b branch) bool { return !b.linksSides() })
}

// when gives branches that cover the pairs for which a test has one of some outcomes.
func (a *analysis) when(e *expr.Expr, wanted outcomes) []branch {
	if wanted == 0 {
		return nil
	}
	if wanted == anyOutcome || a.givesUp(e) {
		return anyPair()
	}
	if own, alone := a.sideOf(e); alone && !e.Volatile() {
		return guarded(own, e, wanted)
	}
	switch e.Op {
	case expr.OpNot:
		return a.when(e.Args[0], wanted.negated())
	case expr.OpAnd:
		return a.whenConnected(e.Args, wanted, isTrue)
	case expr.OpOr:
		return a.whenConnected(e.Args, wanted, isFalse)
	case expr.OpCase, expr.OpCoalesce:
		return a.overChoices(e, func(value *expr.Expr) []branch { return a.when(value, wanted) })
	case expr.OpLet:
		if body := writtenOut(e); body != nil {
			return a.when(body, wanted)
		}
	case expr.OpIsNull:
		if wanted&isFalse == 0 {
			return a.whenNull(e.Args[0])
		}
	case expr.OpNotDistinct:
		return a.whenSame(e.Args[0], e.Args[1], wanted)
	case expr.OpEq, expr.OpNe, expr.OpLt, expr.OpLe, expr.OpGt, expr.OpGe:
		return a.whenCompared(e, wanted)
	case expr.OpCall:
		if wanted == isTrue {
			return a.byPrefix(e)
		}
	}
	return anyPair()
}

// guarded is when, for a test of one side.
func guarded(own side, e *expr.Expr, wanted outcomes) []branch {
	if len(e.Columns()) == 0 {
		if value, err := expr.Fold(e); err == nil && wanted&outcomeOf(value) == 0 {
			return nil
		}
		return anyPair()
	}
	var tests []*expr.Expr
	for i, test := range []*expr.Expr{e, expr.Test(expr.OpNot, e), expr.Test(expr.OpIsNull, e)} {
		if wanted&(isTrue<<i) != 0 {
			tests = append(tests, test)
		}
	}
	var b branch
	b.guards[own] = []*expr.Expr{expr.Or(tests...)}
	return []branch{b}
}

// whenConnected is when, for an AND or an OR. It has the outcome neutral only if all of its terms do.
func (a *analysis) whenConnected(terms []*expr.Expr, wanted, neutral outcomes) []branch {
	ofEach := func(wanted outcomes) (lists [][]branch) {
		for _, term := range terms {
			lists = append(lists, a.when(term, wanted))
		}
		return lists
	}
	switch {
	case wanted&neutral.negated() == 0:
		return both(ofEach(wanted | neutral)...)
	case wanted&neutral == 0:
		return a.either(ofEach(wanted)...)
	}
	return anyPair()
}

// overChoices covers each value that a CASE or a COALESCE may choose, under the condition that it does.
func (a *analysis) overChoices(e *expr.Expr, cover func(value *expr.Expr) []branch) []branch {
	var lists [][]branch
	reached, last := anyPair(), len(e.Args)-1
	for i := 0; i < last; i++ {
		if e.Op == expr.OpCoalesce {
			lists = append(lists, both(cover(e.Args[i]), reached))
			reached = both(reached, a.whenNull(e.Args[i]))
			continue
		}
		test := e.Args[i]
		i++
		lists = append(lists, both(cover(e.Args[i]), a.when(test, isTrue), reached))
		if _, alone := a.sideOf(test); alone {
			reached = both(reached, a.when(test, isFalse|isNull))
		}
	}
	return a.either(append(lists, both(cover(e.Args[last]), reached))...)
}

// whenNull covers the pairs for which a value of any type is NULL.
func (a *analysis) whenNull(e *expr.Expr) []branch {
	switch _, alone := a.sideOf(e); {
	case alone:
		return a.when(expr.Test(expr.OpIsNull, e), isTrue)
	case e.Op == expr.OpCoalesce:
		var lists [][]branch
		for _, arg := range e.Args {
			lists = append(lists, a.whenNull(arg))
		}
		return both(lists...)
	case e.Type == types.Boolean:
		return a.when(e, isNull)
	}
	return anyPair()
}

// whenSame is when, for x IS NOT DISTINCT FROM y. IS TRUE and its kin are spelled so too.
func (a *analysis) whenSame(x, y *expr.Expr, wanted outcomes) []branch {
	switch wanted &^= isNull; {
	case wanted == isTrue|isFalse:
	case wanted == 0:
		return nil
	case y.Op == expr.OpConst && y.Type == types.Boolean && wanted == isTrue:
		return a.when(x, outcomeOf(y.Value))
	case y.Op == expr.OpConst && y.Type == types.Boolean:
		return a.when(x, anyOutcome&^outcomeOf(y.Value))
	case wanted == isTrue:
		return a.compare(expr.OpNotDistinct, x, y)
	case !x.Type.IsNested():
		hasValue := func(e *expr.Expr) []branch { return a.when(expr.Test(expr.OpIsNull, e), isFalse) }
		return a.either(a.compare(expr.OpNe, x, y), both(a.whenNull(x), hasValue(y)), both(hasValue(x), a.whenNull(y)))
	}
	return anyPair()
}

var opposites = [...]expr.Op{
	expr.OpEq: expr.OpNe, expr.OpNe: expr.OpEq,
	expr.OpLt: expr.OpGe, expr.OpGe: expr.OpLt, expr.OpGt: expr.OpLe, expr.OpLe: expr.OpGt,
}

func (a *analysis) whenCompared(e *expr.Expr, wanted outcomes) []branch {
	x, y := e.Args[0], e.Args[1]
	if x.Type.IsNested() && wanted != isTrue { // A NULL inside a value may make the comparison NULL.
		return anyPair()
	}
	var lists [][]branch
	if wanted&isTrue != 0 {
		lists = append(lists, a.compare(e.Op, x, y))
	}
	if wanted&isFalse != 0 {
		lists = append(lists, a.compare(opposites[e.Op], x, y))
	}
	if wanted&isNull != 0 {
		lists = append(lists, a.whenNull(x), a.whenNull(y))
	}
	return a.either(lists...)
}

// compare covers the pairs for which a comparison is true.
func (a *analysis) compare(op expr.Op, x, y *expr.Expr) []branch {
	test := expr.Test(op, x, y)
	if _, alone := a.sideOf(test); alone {
		return a.when(test, isTrue)
	}
	xSide, xAlone := a.sideOf(x)
	_, yAlone := a.sideOf(y)
	chooses := func(e *expr.Expr) bool { return e.Op == expr.OpCase || e.Op == expr.OpCoalesce }
	switch {
	case a.givesUp(test):
	case op == expr.OpGt:
		return a.compare(expr.OpLt, y, x)
	case op == expr.OpGe:
		return a.compare(expr.OpLe, y, x)
	case !xAlone && chooses(x):
		return a.overChoices(x, func(value *expr.Expr) []branch { return a.compare(op, value, y) })
	case !yAlone && chooses(y):
		return a.overChoices(y, func(value *expr.Expr) []branch { return a.compare(op, x, value) })
	case xAlone && yAlone && x.Type.Layout() == y.Type.Layout():
		var values [2]*expr.Expr
		values[xSide], values[1-xSide] = x, y
		if op == expr.OpEq || op == expr.OpNotDistinct {
			return []branch{{equalities: []equality{{values, op == expr.OpNotDistinct}}}}
		}
		return []branch{{bounds: []bound{exactBound(op, values, xSide == probeSide)}}}
	case op == expr.OpLt || op == expr.OpLe:
		return []branch{{bounds: a.linearBounds(x, y)}}
	case op == expr.OpEq && x.Type == types.Text:
		return a.byPrefix(test)
	case op == expr.OpEq:
		return []branch{{bounds: append(a.linearBounds(x, y), a.linearBounds(y, x)...)}}
	}
	return anyPair()
}

// byPrefix covers the pairs for which a test of how a text starts is true.
func (a *analysis) byPrefix(test *expr.Expr) []branch {
	least, key, most := test.PrefixRange()
	if key == nil {
		return anyPair()
	}
	return both(a.compare(expr.OpLe, least, key), a.compare(expr.OpLe, key, most))
}

// writtenOut gives the body of a Let with its definitions in place. It is nil if that might be large.
func writtenOut(let *expr.Expr) *expr.Expr {
	const mostDefinitions = 3
	definitions, body := let.Definitions()
	plain := len(definitions) <= mostDefinitions
	let.Walk(func(e *expr.Expr) { plain = plain && e.Lambda == nil && (e.Op != expr.OpLet || e == let) })
	if !plain {
		return nil
	}
	for _, d := range slices.Backward(definitions) {
		body = body.Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpLocal && e.Slot == d.Local.Slot {
				return d.Value
			}
			return e
		})
	}
	return body
}
