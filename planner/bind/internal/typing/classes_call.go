package typing

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
)

func (classes) Macros() []string {
	return []string{"coalesce", "ifnull", "nullif", "iif", "if", "typeof", "likely", "unlikely", "likelihood"}
}

func (t classes) Function(at int, name string, args []*expr.Expr) *expr.Expr {
	switch count := len(args); {
	case name == "coalesce" && count > 1, name == "ifnull" && count == 2:
		return t.computed(t.choice(build.Coalesce(t.Merge(at, name, args)...)))
	case name == "nullif" && count == 2:
		value, unwanted := t.Value(args[0]), args[1]
		equal := t.compare(at, expr.OpEq, t.computed(value), t.computed(unwanted), t.firstCollation(args))
		return t.once(t.SearchedCase(at, name, Row{equal}, Row{build.Null(types.Null), value}), value)
	case (name == "iif" || name == "if") && count > 1:
		return t.iif(at, args)
	case (name == "likely" || name == "unlikely") && count == 1, name == "likelihood" && count == 2:
		return t.computed(args[0])
	case name == "typeof" && count == 1:
		return t.typeOf(at, t.Value(args[0]))
	case (name == "min" || name == "max") && count > 1:
		return t.extreme(at, name, args)
	case slices.Contains(t.Macros(), name):
		return t.Fail(sqlerr.At(at, "%s cannot take %s", name, figure.Plural(count, "argument")))
	case (name == "like" || name == "glob" || name == "regexp") && count > 1:
		args[0], args[1] = args[1], args[0]
	}
	result := t.call(at, name, t.withNow(name, args))
	switch name {
	case "date", "datetime":
		return t.With(result, Facts{Moment: true})
	case "abs", "ceil", "ceiling", "floor", "trunc":
		if result.Type != types.Double {
			break
		}
		switch n := t.noteOf(t.Value(args[0])); {
		case n.text != nil:
			return t.integerIf(result, func() *expr.Expr {
				return expr.And(n.isNumber, t.Call(at, "is_integer", n.text))
			})
		case n.Class != AlwaysReal:
			return t.integerIf(result, func() *expr.Expr { return t.isInteger(t.Value(args[0])) })
		}
	}
	return result
}

// computed gives a value as the result of a function, which has no affinity and no collation.
func (t classes) computed(e *expr.Expr) *expr.Expr { return t.With(e, t.Facts(e).OfResult()) }

// iif takes conditions and results in turn, and perhaps a last result for the other rows.
func (t classes) iif(at int, args []*expr.Expr) *expr.Expr {
	if len(args)%2 == 0 {
		args = append(args, build.Null(types.Null))
	}
	var conditions, results []*expr.Expr
	for ; len(args) > 1; args = args[2:] {
		conditions, results = append(conditions, t.Truth(at, "iif", args[0])), append(results, args[1])
	}
	return t.SearchedCase(at, "iif", conditions, append(results, args[0]))
}

func (t classes) typeOf(at int, e *expr.Expr) *expr.Expr {
	number := func(isInteger *expr.Expr) *expr.Expr {
		return build.Case(isInteger, build.Text("integer"), build.Text("real"))
	}
	name := build.Text(strings.ToLower(e.Type.String()))
	if n := t.noteOf(e); n.text != nil {
		e, name = n.text, build.Case(n.isNumber, number(t.Call(at, "is_integer", n.text)), name)
	} else if e.Type.IsNumeric() {
		name = number(t.isInteger(e))
	}
	if isNull(e) {
		return build.Text("null")
	}
	return build.Coalesce(expr.Call(function.IfPresent(e.Type, types.Text), e, name), build.Text("null"))
}

// extreme is min or max of several values. Of equal ones, max gives the first and min the last.
func (t classes) extreme(at int, name string, args []*expr.Expr) *expr.Expr {
	const mostValues = 32 // Each is compared with all those after it.
	if len(args) > mostValues {
		return t.HandOver(sqlerr.ReasonFunction, "it calls %s with over %d values", name, mostValues)
	}
	collation, beats := t.firstCollation(args), expr.OpLt
	if name == "max" {
		beats = expr.OpGe
	}
	values := build.Map(t.Merge(at, name, args), t.computed)
	conditions := Row{expr.Or(build.Map(values, build.IsNull)...)}
	for i, value := range values[:len(values)-1] {
		conditions = append(conditions, expr.And(build.Map(values[i+1:], func(later *expr.Expr) *expr.Expr {
			x, y := t.alike(value, later)
			return expr.Test(beats, t.keyBy(at, collation, x), t.keyBy(at, collation, y))
		})...))
	}
	return t.once(t.SearchedCase(at, name, conditions, slices.Concat(Row{build.Null(types.Null)}, values)), values...)
}

// withNow fills in the present moment where a date function is given 'now', or no moment at all.
func (t classes) withNow(name string, args []*expr.Expr) []*expr.Expr {
	first, last := 0, 0
	switch name {
	case "date", "time", "datetime", "julianday", "unixepoch":
	case "strftime":
		first, last = 1, 1
	case "timediff":
		last = 1
	default:
		return args
	}
	now := build.Text(t.now.UTC().Format("2006-01-02 15:04:05.000Z"))
	if len(args) == first {
		return append(args, now)
	}
	for i := first; i <= min(last, len(args)-1); i++ {
		if arg := t.folded(args[i]); arg.Op == expr.OpConst && strings.EqualFold(arg.Value.Str, "now") {
			args[i] = now
		}
	}
	return args
}

// call applies a function or an operator of the registry.
func (t classes) call(at int, name string, args []*expr.Expr) *expr.Expr {
	args = build.Map(args, t.Value)
	bound, err := t.resolve(name, Types(args), args)
	if err != nil {
		return t.FailWith(at, err)
	}
	if bound.TakesJSON {
		if bound, err = t.resolve(name, t.markJSON(name, args), args); err != nil {
			return t.FailWith(at, err)
		}
	}
	if t.madeJSON = t.madeJSON || bound.GivesJSON; bound.SeesStorageClass {
		return t.callByClass(at, name, bound, args)
	}
	for i, arg := range args {
		// After an arrow, a number is an index and text is a key.
		if isMember := i == 1 && strings.HasPrefix(name, "->"); !isMember {
			arg = t.unguarded(arg, bound.Params[i])
		}
		args[i] = t.Cast(arg, bound.Params[i])
	}
	result := expr.Call(bound, args...)
	if bound.MixesNumbers {
		return t.integerIf(result, nil)
	}
	if bound.IsNumber == nil {
		return result
	}
	isNumber := expr.Call(bound.IsNumber, args...)
	why := sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "%s gives a number where it could give text", name)
	why.Guess = bound.Guess
	guarded := build.Case(isNumber, expr.Call(function.HandOver(types.Text, types.Text, why), result), result)
	return t.noted(guarded, note{text: result, isNumber: isNumber})
}

// besideNumber stands in for a value out of JSON that must be a number, as in coalesce(meta ->> 'n', 0).
// Its first row refutes the guess that it is text, so that the query starts again with a number.
func (t classes) besideNumber(e *expr.Expr) *expr.Expr {
	text := t.noteOf(e).text
	if text == nil || text.Op != expr.OpCall || text.Func.Guess == "" {
		return e
	}
	why := sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "an expression gives values of several types")
	why.Guess = text.Func.Guess
	return expr.Call(function.HandOver(types.Text, types.BigInt, why), text)
}

// markJSON gives the types of arguments, with JSONText for each that a JSON function has just made.
//
// SQLite marks such a text, so that json_array embeds it and does not quote it. The mark survives CASE, and some
// subqueries and aggregates, but is never stored. So SQLite runs a query in which JSON may arrive by such a way.
func (t classes) markJSON(name string, args []*expr.Expr) []types.Type {
	givesJSON := func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.GivesJSON && e.Type == types.Text }
	marked := Types(args)
	for i, arg := range args {
		if givesJSON(arg) && arg.Func.IsNumber == nil {
			marked[i] = function.JSONText
		} else if arg.Type == types.Text {
			arg.Walk(func(e *expr.Expr) {
				isComputed := e.Op == expr.OpColumn && e.Type == types.Text &&
					t.columns[e.Column].Affinity == catalog.AffinityNone
				if givesJSON(e) || isComputed && t.madeJSON {
					t.HandOver(sqlerr.ReasonMixedTypes, "%s takes a value that may be JSON or plain text", name)
				}
			})
		}
	}
	return marked
}

// callByClass applies a function that tells an integer from an equal real. A DOUBLE that may be either takes two calls.
func (t classes) callByClass(at int, name string, bound *function.Bound, args []*expr.Expr) *expr.Expr {
	const mostUnsure = 4
	var unsure []int
	for i, arg := range args {
		if t.Facts(arg).Class != AlwaysReal {
			unsure = append(unsure, i)
		}
	}
	if len(unsure) == 0 {
		return expr.Call(bound, t.castAll(args, bound.Params)...)
	}
	if len(unsure) > mostUnsure {
		return t.HandOver(sqlerr.ReasonMixedTypes, "%s takes many values that are integers or reals", name)
	}
	i := unsure[0]
	with := func(value *expr.Expr) *expr.Expr {
		return t.call(at, name, slices.Replace(slices.Clone(args), i, i+1, value))
	}
	results := Row{with(t.asInteger(args[i])), with(t.With(args[i], Facts{}))}
	return t.SearchedCase(at, name, Row{t.isInteger(args[i])}, results)
}

// isAtLeast reports whether a value is a constant integer of at least that size.
func (t classes) isAtLeast(e *expr.Expr, least int64) bool {
	e = t.folded(e)
	return e.Op == expr.OpConst && e.Type == types.BigInt && !e.Value.Null && e.Value.I64 >= least
}

func (t classes) aggregated(at int, name string, args []*expr.Expr) []*expr.Expr {
	args = build.Map(args, t.Value)
	switch {
	case len(args) == 0:
	case (name == "lag" || name == "lead") && len(args) > 1 && !t.isAtLeast(args[1], 0),
		(name == "ntile" || name == "nth_value") && !t.isAtLeast(args[len(args)-1], 1):
		t.HandOver(sqlerr.ReasonFunction, "the count of rows in %s is not a plain constant", name)
	case function.TraitsOf(name).Holistic == function.HolisticConcatenation:
		args[0] = t.unguarded(args[0], types.Text)
	case (name == "sum" || name == "avg") && (args[0].Type == types.Text || args[0].Type == types.Blob):
		// Unlike arithmetic, a sum takes text for an integer only if all of it is one.
		text, isText := t.Cast(t.unguarded(args[0], types.Text), types.Text), build.Boolean(args[0].Type == types.Text)
		args[0] = t.integerIf(t.convert(text, types.Double), func() *expr.Expr {
			return expr.And(isText, t.Call(at, "is_number", text), t.Call(at, "is_integer", text))
		})
	}
	return args
}
