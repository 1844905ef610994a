package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// unregistered lists the functions that the binder spells in other terms, and that the registry therefore lacks.
func (s *scope) unregistered() []string {
	return slices.Concat(s.typer.Macros(), s.setReturning(), derivedAggregates)
}

func (s *scope) call(n *syntax.Call) *expr.Expr {
	if list := s.percentiles(n); list != nil {
		return list
	}
	name := n.Name
	switch kind := s.dialect.Functions.KindOf(name); {
	case n.Keyword:
		return s.keywordCall(n)
	case !slices.Contains([]string{"", "pg_catalog", "main", "public"}, strings.Join(n.Qualifier, ".")):
		return s.Unsupported(n.At, "a call after a dot", "write "+name+"("+strings.Join(n.Qualifier, ".")+", ...)")
	case name == "extract":
		name = "date_part"
	case kind == function.KindUnknown && !slices.Contains(s.unregistered(), name):
		return s.unknownFunction(n)
	case n.Over != nil:
		return s.windowFunction(n)
	case kind == function.KindWindow:
		return s.Fail(sqlerr.At(n.At, "the window function %s needs an OVER clause", name).
			WithHint("write %s(...) OVER (ORDER BY ...)", name))
	case s.isAggregate(n):
		return s.aggregateFunction(n)
	case s.returnsSet(name) && kind != function.KindScalar:
		return s.unnestInSelect(n)
	}
	s.refuseAggregateSyntax(n)
	if e := s.nestedCall(n); e != nil {
		return e
	}
	return s.typer.Function(n.At, name, s.arguments(name, n.Args))
}

// keywordCall binds COALESCE, GREATEST, LEAST and NULLIF.
func (s *scope) keywordCall(n *syntax.Call) *expr.Expr {
	args := s.expressions(n.Args)
	if n.Name != "nullif" {
		args = s.typer.Merge(n.At, strings.ToUpper(n.Name), args)
	}
	return s.typer.Function(n.At, n.Name, args)
}

// arguments also reads make_interval's named arguments, and a unit without quotes, as in datediff(day, a, b).
func (s *scope) arguments(function string, items []syntax.Expr) (args []*expr.Expr) {
	for i, item := range items {
		place := -1
		named, isNamed := item.(*syntax.NamedArg)
		if isNamed && function == "make_interval" {
			place = slices.Index([]string{"years", "months", "weeks", "days", "hours", "mins", "secs"}, named.Name)
		}
		switch word := syntax.BareName(item); {
		case i == 0 && takesUnit(function) && isUnit(word) && len(s.find(nil, word)) == 0:
			args = append(args, build.Text(word))
		case place >= 0:
			for len(args) <= place {
				args = append(args, build.Integer(0))
			}
			args[place] = s.expression(named.Value)
		default:
			args = append(args, s.expression(item))
		}
	}
	return args
}

func takesUnit(function string) bool {
	return slices.Contains(strings.Fields("date_diff datediff date_part datepart date_trunc datetrunc"), function)
}

func isUnit(word string) bool {
	months, days, micros := types.IntervalUnit(strings.ToLower(word))
	return months|days|micros != 0
}

func (s *scope) refuseAggregateSyntax(n *syntax.Call) {
	for _, clause := range [...]struct {
		name    string
		written bool
	}{{"DISTINCT", n.Distinct}, {"*", n.Star}, {"ORDER BY", n.OrderBy != nil}, {"FILTER", n.Filter != nil}} {
		if clause.written {
			s.Fail(sqlerr.At(n.At, "%s is not an aggregate function, so it cannot take %s", n.Name, clause.name))
		}
	}
}

// valueFunction binds a word such as CURRENT_DATE. There are no users here, so USER can only be a column.
func (s *scope) valueFunction(n *syntax.ValueFunction) *expr.Expr {
	if e := s.typer.Clock(n.Name); e != nil {
		return e
	}
	switch found := s.find(nil, n.Name); len(found) {
	case 0:
		return s.Unsupported(n.At, strings.ToUpper(n.Name), "there are no users, roles or schemas to ask about")
	case 1:
		return s.typer.WrittenAt(n.At, expr.Ref(found[0].Column))
	default:
		return s.Fail(names.Ambiguous(n.At, n.Name, found))
	}
}

// substitutes has what to use in place of well-known functions of other systems.
var substitutes = [...]struct{ names, instead string }{
	{"json_agg jsonb_agg json_group_array", "use to_json(array_agg(x))"},
	{"collect_list collect_set", "use array_agg(x) or array_agg(DISTINCT x)"},
	{"percentile_approx percentile", "use quantile_cont(x, fraction)"},
	{"explode", "use unnest(list)"},
	{"regexp_match", "regexp_extract(text, pattern, group) gives one group"},
	{"list_aggregate list_aggr list_reduce", "use list_sum, list_avg, list_min or list_max, or unnest the list"},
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
	{"read_parquet read_csv read_json parquet_metadata delta_scan iceberg_scan read_sql",
		"it is a table function: use it in FROM"},
}

func (s *scope) unknownFunction(n *syntax.Call) *expr.Expr {
	switch {
	case s.readsSQLite && s.dialect.StorageClasses && n.Name == "match":
		return s.HandOver(sqlerr.ReasonFullText, "it has a full-text MATCH")
	case s.readsSQLite && s.dialect.StorageClasses:
		return s.HandOver(sqlerr.ReasonFunction, "the engine lacks the function %s", n.Name)
	}
	return s.Fail(missingFunction(n, slices.Concat(s.dialect.Functions.Names(), s.unregistered())))
}

func missingFunction(n *syntax.Call, known []string) *sqlerr.Error {
	err := sqlerr.At(n.At, "function %s does not exist", n.Name)
	for _, s := range substitutes {
		if slices.Contains(strings.Fields(s.names), n.Name) {
			return err.WithHint("%s", s.instead)
		}
	}
	if nearest := fault.Nearest(n.Name, known); nearest != "" {
		return err.WithHint("did you mean %s?", nearest)
	}
	if strings.HasPrefix(n.Name, "json") {
		return err.WithHint("->, ->> and json_extract read JSON text; SQLite can do more inside read_sql")
	}
	return err.WithHint("docs/functions.md lists the functions")
}
