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
)

func (static) Macros() []string { return macros }

var macros = []string{
	"coalesce", "ifnull", "nvl", "nullif", "iif", "if", "typeof", "pg_typeof", "now", "today",
	"transaction_timestamp", "statement_timestamp", "clock_timestamp",
	"likely", "unlikely", "num_nulls", "num_nonnulls", "struct_pack", "struct_insert",
	"struct_update", "list_aggregate", "list_aggr", "array_aggregate", "array_aggr",
}

func (t static) Function(at int, name string, args []*expr.Expr) *expr.Expr {
	count := len(args)
	switch {
	case (name == "ifnull" || name == "nvl" || name == "coalesce") && count > 0:
		return build.Coalesce(t.Merge(at, name, args)...)
	case name == "nullif" && count == 2:
		return t.nullIf(at, args[0], args[1])
	case (name == "iif" || name == "if") && (count == 2 || count == 3):
		return t.SearchedCase(at, name, Row{t.Truth(at, name, args[0])}, append(args[1:], build.Null(types.Null))[:2])
	case (name == "likely" || name == "unlikely") && count == 1:
		return args[0]
	case name == "num_nulls" && count > 0:
		return t.countNulls(at, args)
	case name == "num_nonnulls" && count > 0:
		return t.Call(at, "-", build.Integer(count), t.countNulls(at, args))
	case (name == "typeof" || name == "pg_typeof") && count == 1:
		return build.Text(args[0].Type.String())
	case name == "min":
		return t.unlessAnyNull(at, "least", t.Merge(at, name, args))
	case name == "max":
		return t.unlessAnyNull(at, "greatest", t.Merge(at, name, args))
	case t.Clock(name) != nil && count == 0:
		return t.Clock(name)
	case slices.Contains(macros, name):
		return t.Fail(sqlerr.At(at, "%s cannot take %s", name, figure.Plural(count, "argument")))
	}
	return t.Call(at, name, t.withNow(name, args)...)
}

func (t *Typer) countNulls(at int, args []*expr.Expr) *expr.Expr {
	total := build.Integer(0)
	for _, arg := range args {
		total = t.Call(at, "+", total, t.Cast(build.IsNull(arg), types.Integer))
	}
	return total
}

// unlessAnyNull makes SQLite's min and max of least and greatest, which skip NULLs.
func (t *Typer) unlessAnyNull(at int, name string, args []*expr.Expr) *expr.Expr {
	anyNull := expr.Or(build.Map(args, build.IsNull)...)
	return once(build.OnlyIf(build.Not(anyNull), t.Call(at, name, args...)), args...)
}

// Clock gives the moment at which the query was bound, in UTC, or nil for a name that does not ask for it.
func (t *Typer) Clock(name string) *expr.Expr {
	micros := t.now.UnixMicro()
	days, time := types.SplitTimestamp(micros)
	switch name {
	case "now", "current_timestamp", "transaction_timestamp", "statement_timestamp", "clock_timestamp":
		return expr.Const(types.Value{Type: types.TimestampTZ, I64: micros})
	case "localtimestamp":
		return expr.Const(types.Value{Type: types.Timestamp, I64: micros})
	case "current_date", "today":
		return expr.Const(types.Value{Type: types.Date, I64: days})
	case "current_time", "localtime":
		return expr.Const(types.Value{Type: types.Time, I64: time})
	}
	return nil
}

// withNow fills in the present moment where a date function is given 'now', or no moment at all.
func (t static) withNow(name string, args []*expr.Expr) []*expr.Expr {
	switch name {
	case "age":
		if len(args) == 1 {
			return []*expr.Expr{t.Clock("today"), args[0]}
		}
	case "date", "time", "datetime", "julianday", "unixepoch", "strftime":
		if len(args) == types.BoolToInt(name == "strftime") {
			return append(args, t.Clock("localtimestamp"))
		}
		for i, arg := range args {
			if t.IsLiteral(arg) && strings.EqualFold(arg.Value.Str, "now") {
				args[i] = t.Clock("localtimestamp")
			}
		}
	}
	return args
}

// Call applies a scalar function or an operator of the registry.
func (t *Typer) Call(at int, name string, args ...*expr.Expr) *expr.Expr {
	bound, err := t.resolve(name, Types(args), args)
	if err != nil {
		if texts, changed := t.asTyped(args); changed {
			return t.Call(at, name, texts...)
		}
		if texts, changed := t.asText(args); changed {
			if _, asTextErr := t.resolve(name, Types(texts), texts); asTextErr == nil {
				return t.Call(at, name, texts...)
			}
		}
		return t.FailWith(at, err)
	}
	call := expr.Call(bound, t.castAll(args, bound.Params)...)
	if call.Type.IsNested() {
		return t.nestedResult(at, call)
	}
	return call
}

// resolve picks the form of a function for arguments of some types. After an earlier error it gives that.
func (t *Typer) resolve(name string, argTypes []types.Type, args []*expr.Expr) (*function.Bound, error) {
	if t.Failed() {
		return nil, t.Err()
	}
	constants := build.Map(args, func(e *expr.Expr) *types.Value {
		if e.Op == expr.OpConst {
			return &e.Value
		}
		return nil
	})
	bound, err := t.dialect.Functions.Scalar(name, argTypes, constants)
	if err == nil {
		bound.StopWhenDone(t.Ctx)
		bound.WarnThrough(t.Ctx)
	}
	return bound, err
}

// Aggregate picks an aggregate or window function, and gives its arguments cast and with their defaults.
func (t *Typer) Aggregate(at int, name string, args []*expr.Expr) (*function.Aggregate, []*expr.Expr) {
	args = t.aggregated(at, name, args)
	resolved, err := t.dialect.Functions.Aggregate(name, Types(args))
	if texts, changed := t.asText(args); err != nil && changed {
		if ofText, asTextErr := t.dialect.Functions.Aggregate(name, Types(texts)); asTextErr == nil {
			resolved, args, err = ofText, texts, nil
		}
	}
	if err != nil {
		t.FailWith(at, err)
		return &function.Aggregate{}, args
	}
	return resolved, t.castAll(slices.Concat(args, build.Map(resolved.Defaults, expr.Const)), resolved.Params)
}

// RowKey is a text that is equal for two rows unless they are distinct.
func (t *Typer) RowKey(at int, row Row) *expr.Expr {
	var parts []*expr.Expr
	for _, e := range row {
		switch {
		case e.Type.IsFloat(): // Adding zero turns -0 into 0.
			e = t.Call(at, "+", e, build.Integer(0))
		case e.Type == types.Interval:
			e = t.Call(at, "justify_interval", e)
		case e.Type.IsNested():
			e = t.NestedKey(e)
		case e.Type == types.Text:
			e = t.Call(at, "quote_literal", e)
		}
		parts = append(parts, e, build.Text(","))
	}
	return t.Call(at, "concat", parts...)
}
