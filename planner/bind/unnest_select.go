package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// The set-returning calls of a select list advance side by side, after grouping and windows, and before DISTINCT and
// ORDER BY. A call within another's argument runs before that one. One that GROUP BY uses runs before the grouping.

// unnestCall is a sequence that a select list reads.
type unnestCall struct {
	expr.Sequence
	syntax *syntax.Call
	// step counts the levels of lists that a recursive call has opened before this one.
	step int
	// level is one more than the highest among the calls that the arguments read.
	level int
	done  bool
}

// unnestInSelect binds a call within an expression.
func (s *scope) unnestInSelect(n *syntax.Call) *expr.Expr {
	element, depth := s.elementOf(n)
	if element.Type.Kind == types.KindStruct && depth > 0 {
		return s.Fail(sqlerr.At(n.At, "this unnest gives the fields of a struct, so it must be a whole select item").
			WithHint("for one field, write struct.field"))
	}
	return element
}

// unnestedFields gives the columns of a select item that unnests a struct. It is nil for any other item.
func (s *scope) unnestedFields(item *syntax.Item) []target {
	n, isCall := item.Value.(*syntax.Call)
	if !isCall || n.Name != "unnest" || !s.returnsSet(n.Name) || n.Over != nil || len(n.Qualifier) > 0 {
		return nil
	}
	element, depth := s.elementOf(n)
	whole := target{name: item.Alias, value: element, item: item, origin: s.at(item.Place).Origin}
	if whole.name == "" {
		whole.name = n.Name
	}
	if element.Type.Kind == types.KindStruct && depth > 0 && element.Volatile() {
		s.Fail(sqlerr.At(n.At, "each field would take a new value").WithHint("compute the struct in a subquery"))
	}
	for _, call := range s.unnests {
		if call.syntax == n && call.Output[0].ID == element.Column {
			call.Output[0].Name, element.Name = whole.name, whole.name // Plans read better with the alias.
		}
	}
	return s.fieldsOf(n.At, whole, depth)
}

// elementOf opens the lists of a call. It gives their element, and how many more levels the call would open.
func (s *scope) elementOf(n *syntax.Call) (element *expr.Expr, depth int) {
	if !s.admitsSets {
		return s.Unsupported(n.At, n.Name+" in this place", "put it in FROM, or in the select list of a subquery"), 0
	}
	n = bareSeries(n)
	call := s.setCall(n)
	switch {
	case s.Failed():
		return build.Null(types.Null), 0
	case isSeries(n.Name):
		return s.addUnnest(n, 0, call.values...), 0
	case len(call.values) > 1:
		return s.Unsupported(n.At, "unnest of several lists in a select list", "call unnest once for each"), 0
	}
	element = call.values[0]
	for ; depth < call.depth && element.Type.Kind == types.KindList; depth++ {
		element = s.addUnnest(n, depth, element)
	}
	return element, call.depth - depth
}

// addUnnest gives the column of a sequence. An alias binds its item's call again, and finds the same column.
func (s *scope) addUnnest(n *syntax.Call, step int, args ...*expr.Expr) *expr.Expr {
	call := &unnestCall{Sequence: s.sequence(n, args...), syntax: n, step: step}
	read, volatile := logical.ColumnSet{}.WithReads(args...), slices.ContainsFunc(args, (*expr.Expr).Volatile)
	for _, other := range s.unnests {
		equal := !volatile && other.Kind == call.Kind && slices.EqualFunc(other.Args, args, expr.Equal)
		if equal || other.syntax == n && other.step == step {
			return expr.Ref(other.Output[0])
		}
		if read.Has(other.Output[0].ID) {
			call.level = max(call.level, other.level+1)
		}
	}
	s.unnests = append(s.unnests, call)
	return expr.Ref(call.Output[0])
}

// isUnnested reports whether a column is that of a call which has run.
func (s *scope) isUnnested(column expr.ColumnID) bool {
	return slices.ContainsFunc(s.unnests, func(call *unnestCall) bool {
		return call.done && call.Output[0].ID == column
	})
}

func (s *scope) waitingUnnests() []*unnestCall {
	return slices.DeleteFunc(slices.Clone(s.unnests), func(call *unnestCall) bool { return call.done })
}

// unnestKeys runs the calls that the keys of a grouping depend on.
func (k *block) unnestKeys(g *groups) {
	var calls []*unnestCall
	read := logical.ColumnSet{}.WithReads(g.keys.Exprs...)
	for _, call := range slices.Backward(k.scope.unnests) {
		if read.Has(call.Output[0].ID) {
			calls, read = slices.Insert(calls, 0, call), read.WithReads(call.Args...)
			if slices.ContainsFunc(call.Args, k.scope.usesCall) {
				k.scope.Fail(sqlerr.At(call.syntax.At, "aggregate and window functions are not allowed in GROUP BY"))
			}
		}
	}
	k.unnest(calls)
}

// unnest adds an Unnest for each level of some calls.
func (k *block) unnest(calls []*unnestCall) {
	for level := 0; len(calls) > 0; level++ {
		var sequences []expr.Sequence
		var places []syntax.Place
		k.attach(func(r build.Rewriter) {
			calls = slices.DeleteFunc(calls, func(call *unnestCall) bool {
				if call.done = call.level == level; call.done {
					call.Args = r.Exprs(call.Args)
					sequences, places = append(sequences, call.Sequence), append(places, call.syntax.Place)
				}
				return call.done
			})
		})
		if len(sequences) > 0 {
			k.rows = k.scope.at(places...).Unnest(k.rows, sequences...)
		}
	}
}
