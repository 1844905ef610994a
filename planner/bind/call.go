package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

func functionName(n *parse.Node) string { return strings.ToLower(lastName(n, "funcname")) }

func valueFunctionName(n *parse.Node) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Text("op"), "SVFOP_"), "_N"))
}

// ownFunctions are not in the registry: they become CASE, COALESCE, constants or joins.
var ownFunctions = []string{
	"coalesce", "ifnull", "nvl", "nullif", "iif", "if", "typeof", "pg_typeof", "now", "today",
	"transaction_timestamp", "statement_timestamp", "generate_series",
}

func (b *binder) function(n *parse.Node, s *scope) *expr.Expr {
	name, at := functionName(n), n.Location()
	switch kind := function.KindOf(name); {
	case name == "extract":
		name = "date_part"
	case kind == function.KindUnknown && !slices.Contains(ownFunctions, name) && !slices.Contains(derivedAggregates, name):
		return b.fail(unknownFunction(at, name))
	case n.Child("over") != nil:
		return b.windowFunction(n, s)
	case kind == function.KindWindow:
		return b.fail(sqlerr.At(at, "the window function %s needs an OVER clause", name).WithHint("write %s(...) OVER (ORDER BY ...)", name))
	case isAggregate(name, len(n.List("args"))):
		return b.aggregateFunction(n, s)
	case name == "generate_series":
		return b.seriesInSelect(n, s)
	}
	b.refuseAggregateSyntax(n)
	args := b.expressionList(n.List("args"), s)
	if e := b.ownFunction(at, name, args); e != nil {
		return e
	}
	b.resolveNow(name, args)
	return b.call(at, name, args...)
}

func (b *binder) refuseAggregateSyntax(n *parse.Node) {
	for _, clause := range [...]struct {
		name    string
		written bool
	}{
		{"DISTINCT", n.Flag("agg_distinct")}, {"*", n.Flag("agg_star")},
		{"ORDER BY", n.List("agg_order") != nil}, {"FILTER", n.Child("agg_filter") != nil},
	} {
		if clause.written {
			b.fail(sqlerr.At(n.Location(), "%s is not an aggregate function, so it cannot take %s", functionName(n), clause.name))
		}
	}
}

// ownFunction gives nil for a function of the registry.
func (b *binder) ownFunction(at int, name string, args []*expr.Expr) *expr.Expr {
	count := len(args)
	switch {
	case (name == "ifnull" || name == "nvl" || name == "coalesce") && count > 0:
		return coalesce(b.merge(at, name, args)...)
	case name == "nullif" && count == 2:
		return b.nullIf(at, args[:1], args[1:])
	case (name == "iif" || name == "if") && (count == 2 || count == 3):
		return b.choice(at, name, []*expr.Expr{b.truth(at, name, args[0])}, append(args[1:], null(types.Null))[:2])
	case (name == "typeof" || name == "pg_typeof") && count == 1:
		return text(args[0].Type.String())
	case name == "min" || name == "max":
		// SQLite's, which unlike least and greatest give NULL if any argument is.
		args = b.merge(at, name, args)
		b.repeatableRow(at, args)
		return onlyIf(not(expr.Or(mapped(args, isNull)...)), b.call(at, map[string]string{"min": "least", "max": "greatest"}[name], args...))
	case b.clock(name) != nil && count == 0:
		return b.clock(name)
	case slices.Contains(ownFunctions, name):
		return b.fail(sqlerr.At(at, "%s cannot take %s", name, plural(count, "argument")))
	}
	return nil
}

// valueFunction binds a word such as CURRENT_DATE. There are no users here, so USER can only be a column.
func (b *binder) valueFunction(n *parse.Node, s *scope) *expr.Expr {
	name := valueFunctionName(n)
	if e := b.clock(name); e != nil {
		return e
	}
	switch found := s.find(nil, name); len(found) {
	case 0:
		return b.unsupported(n.Location(), strings.ToUpper(name), "there are no users, roles or schemas to ask about")
	case 1:
		return b.refAt(n.Location(), found[0].column)
	default:
		return b.fail(ambiguous(n.Location(), name, found))
	}
}

// clock gives the moment at which the query was bound, in UTC, or nil for a name that does not ask for it.
func (b *binder) clock(name string) *expr.Expr {
	micros := b.now.UnixMicro()
	days, time := types.SplitTimestamp(micros)
	switch name {
	case "now", "current_timestamp", "transaction_timestamp", "statement_timestamp":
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

// resolveNow reads the 'now' that SQLite's date functions take.
func (b *binder) resolveNow(name string, args []*expr.Expr) {
	if !slices.Contains([]string{"date", "time", "datetime", "julianday", "unixepoch", "strftime"}, name) {
		return
	}
	for i, arg := range args {
		if b.isLiteral(arg) && strings.EqualFold(arg.Value.Str, "now") {
			args[i] = b.clock("localtimestamp")
		}
	}
}

// call applies a scalar function or an operator of the registry.
func (b *binder) call(at int, name string, args ...*expr.Expr) *expr.Expr {
	if b.err != nil {
		return null(types.Null)
	}
	constants := mapped(args, func(e *expr.Expr) *types.Value {
		if e.Op == expr.OpConst {
			return &e.Value
		}
		return nil
	})
	bound, err := function.Resolve(name, typesOf(args), constants)
	if err != nil {
		return b.failWith(at, err)
	}
	return expr.Call(bound, b.castAll(args, bound.Params)...)
}

// resolveCall resolves an aggregate or window function, and gives its arguments complete and cast.
func (b *binder) resolveCall(at int, name string, args []*expr.Expr) (*function.Aggregate, []*expr.Expr) {
	resolved, err := function.ResolveWindow(name, typesOf(args))
	if err != nil {
		b.failWith(at, err)
		return &function.Aggregate{}, args
	}
	return resolved, b.castAll(slices.Concat(args, mapped(resolved.Defaults, expr.Const)), resolved.Params)
}

// substitutes has what to use in place of well-known functions of other systems.
var substitutes = [...]struct{ names, instead string }{
	{"array_agg list json_agg jsonb_agg json_group_array collect_list", "string_agg(x, ', ') collects values as text"},
	{"first last", "use any_value(x), arg_min(x, key) or arg_max(x, key)"},
	{"approx_count_distinct approx_distinct", "use count(DISTINCT x)"},
	{"approx_quantile percentile_approx percentile", "use quantile_cont(x, fraction)"},
	{"unnest explode string_to_array string_split regexp_split_to_table split", "lists are not supported: use split_part with generate_series"},
	{"getdate sysdate curdate", "use now() or current_date"},
	{"dateadd date_add", "add an interval: d + INTERVAL '1 day'"},
	{"convert to_number", "use CAST(x AS type)"},
	{"isnull decode nvl2", "use coalesce or CASE"},
	{"grouping_id", "use GROUPING(a, b)"},
	{"range read_parquet read_sql", "it is a table function: use it in FROM"},
}

func unknownFunction(at int, name string) *sqlerr.Error {
	fault := sqlerr.At(at, "function %s does not exist", name)
	for _, s := range substitutes {
		if slices.Contains(strings.Fields(s.names), name) {
			return fault.WithHint("%s", s.instead)
		}
	}
	if nearest := nearestName(name, slices.Concat(function.Names(), ownFunctions, derivedAggregates)); nearest != "" {
		return fault.WithHint("did you mean %s?", nearest)
	}
	if strings.HasPrefix(name, "json") {
		return fault.WithHint("JSON is not supported, but SQLite can take it apart inside read_sql")
	}
	return fault.WithHint("docs/functions.md lists the functions")
}
