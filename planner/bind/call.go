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
	"transaction_timestamp", "statement_timestamp", "clock_timestamp", "generate_series", "unnest", "string_to_table",
	"likely", "unlikely", "num_nulls", "num_nonnulls",
}

func (b *binder) function(n *parse.Node, s *scope) *expr.Expr {
	name, at := functionName(n), n.Location()
	switch kind, path := function.KindOf(name), n.Names("funcname"); {
	case len(path) > 2 || len(path) == 2 && !slices.Contains([]string{"pg_catalog", "main", "public"}, path[0]):
		return b.unsupported(at, "a call after a dot", "write "+name+"("+strings.Join(path[:len(path)-1], ".")+", ...)")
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
	case isSeries(name):
		return b.seriesInSelect(n, s)
	}
	b.refuseAggregateSyntax(n)
	args := b.arguments(name, n.List("args"), s)
	if e := b.ownFunction(at, name, args); e != nil {
		return e
	}
	return b.call(at, name, b.withNow(name, args)...)
}

// arguments also reads make_interval's named arguments, and a unit without quotes, as in datediff(day, a, b).
func (b *binder) arguments(name string, items []*parse.Node, s *scope) (args []*expr.Expr) {
	takesUnit := slices.Contains([]string{"date_diff", "datediff", "date_part", "datepart", "date_trunc", "datetrunc"}, name)
	for i, item := range items {
		word := bareName(item)
		months, days, micros := types.IntervalUnit(strings.ToLower(word))
		switch place := slices.Index([]string{"years", "months", "weeks", "days", "hours", "mins", "secs"}, item.Text("name")); {
		case i == 0 && takesUnit && months|days|micros != 0 && len(s.find(nil, word)) == 0:
			args = append(args, text(word))
		case name == "make_interval" && item.Kind() == "NamedArgExpr" && place >= 0:
			for len(args) <= place {
				args = append(args, integer(0))
			}
			args[place] = b.expression(item.Child("arg"), s)
		default:
			args = append(args, b.expression(item, s))
		}
	}
	return args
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
	case (name == "likely" || name == "unlikely") && count == 1:
		return args[0]
	case (name == "num_nulls" || name == "num_nonnulls") && count > 0:
		total := integer(0)
		for _, arg := range args {
			total = b.call(at, "+", total, b.cast(isNull(arg), types.Integer))
		}
		if name == "num_nulls" {
			return total
		}
		return b.call(at, "-", integer(count), total)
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

// withNow fills in the present where a date function takes 'now', or leaves a moment out.
func (b *binder) withNow(name string, args []*expr.Expr) []*expr.Expr {
	switch name {
	case "age":
		if len(args) == 1 {
			return []*expr.Expr{b.clock("today"), args[0]}
		}
	case "date", "time", "datetime", "julianday", "unixepoch", "strftime":
		if len(args) == types.BoolToInt(name == "strftime") {
			return append(args, b.clock("localtimestamp"))
		}
		for i, arg := range args {
			if b.isLiteral(arg) && strings.EqualFold(arg.Value.Str, "now") {
				args[i] = b.clock("localtimestamp")
			}
		}
	}
	return args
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
	bound.StopWhenDone(b.ctx)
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
	{"array_agg array_to_string list json_agg jsonb_agg json_group_array collect_list", "string_agg(x, ', ') collects values as text"},
	{"approx_distinct", "use count(DISTINCT x)"},
	{"percentile_approx percentile", "use quantile_cont(x, fraction)"},
	{"explode string_to_array string_split str_split regexp_split_to_table regexp_split_to_array split",
		"lists are not supported: split_part gives one piece, and unnest(string_to_array(text, separator)) a row for each"},
	{"regexp_match regexp_extract_all", "lists are not supported: regexp_extract(text, pattern, group) gives one group"},
	{"overlaps", "write start1 < end2 AND start2 < end1"},
	{"date_sub timediff timestampdiff", "subtract with -, or count units with date_diff('day', from, to)"},
	{"product", "use exp(sum(ln(x)))"},
	{"hash", "use md5(text)"},
	{"try", "use TRY_CAST, or guard the expression with CASE"},
	{"columns", "name the columns, or write * EXCLUDE (...)"},
	{"date_format format_date", "use strftime(x, pattern) or to_char(x, pattern)"},
	{"getdate sysdate curdate", "use now() or current_date"},
	{"dateadd timestampadd add_months", "add an interval: d + INTERVAL '1 day'"},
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
		return fault.WithHint("->, ->> and json_extract read JSON text; SQLite can do more inside read_sql")
	}
	return fault.WithHint("docs/functions.md lists the functions")
}
