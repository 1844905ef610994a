package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/syntax"
)

// A set-returning function makes rows, and becomes an Unnest. This file binds such calls, and puts them in FROM.
// unnest_select.go puts them in a select list.

// listMakers has, for each function that stands for unnest(f(...)), that f.
var listMakers = map[string]string{
	"string_to_table": "string_to_array", "regexp_split_to_table": "regexp_split_to_array",
	"json_array_elements": "json_elements", "json_array_elements_text": "json_elements_text",
	"json_each": "json_entries", "json_each_text": "json_entries_text", "json_object_keys": "json_keys",
	"generate_subscripts": "list_places",
}

// listMaker looks a name up in listMakers. Each function of JSON also has a name with jsonb.
func listMaker(name string) string { return listMakers[strings.Replace(name, "jsonb_", "json_", 1)] }

func isSeries(name string) bool { return name == "generate_series" || name == "range" }

// bareSeries gives the series of DuckDB's unnest(generate_series(...)), which has the same rows, or else n itself.
func bareSeries(n *syntax.Call) *syntax.Call {
	if n.Name == "unnest" && len(n.Args) == 1 {
		if inner, isCall := n.Args[0].(*syntax.Call); isCall && isSeries(inner.Name) {
			return inner
		}
	}
	return n
}

// returnsSet reports whether a function makes rows. SQLite's json_each gives each value a type of its own, which no
// column here can hold, so its dialect has only the series.
func (s *scope) returnsSet(name string) bool {
	return isSeries(name) || !s.dialect.StorageClasses && (name == "unnest" || listMaker(name) != "")
}

// setReturning lists those functions, for messages.
func (s *scope) setReturning() []string {
	all := []string{"generate_series", "unnest"}
	for name := range listMakers {
		all = append(all, name, strings.Replace(name, "json_", "jsonb_", 1))
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return !s.returnsSet(name) })
}

// setCall is a bound call of a set-returning function.
type setCall struct {
	// values has the lists, or the bounds of a series. A call of unnest may also have a struct.
	values []*expr.Expr
	// depth is how many levels of lists and structs it opens.
	depth int
}

func (s *scope) setCall(n *syntax.Call) setCall {
	s.refuseAggregateSyntax(n)
	call := setCall{depth: 1}
	switch {
	case isSeries(n.Name):
		call.values = s.seriesBounds(n)
	case n.Name != "unnest":
		name := n.Name
		if name == "json_each" && s.dialect.JSONEachGivesText {
			name = "json_each_text"
		}
		call.values = []*expr.Expr{s.typer.Function(n.At, listMaker(name), s.expressions(n.Args))}
	default:
		for _, arg := range n.Args {
			if option, isNamed := arg.(*syntax.NamedArg); isNamed {
				call.depth = s.unnestDepth(option, call.depth)
			} else {
				call.values = append(call.values, s.unnestable(arg))
			}
		}
		if len(call.values) == 0 {
			s.Fail(sqlerr.At(n.At, "unnest takes a list"))
		}
	}
	return call
}

// unnestDepth applies an option of unnest.
func (s *scope) unnestDepth(option *syntax.NamedArg, depth int) int {
	switch option.Name {
	case "recursive":
		if s.constant(option.Value, types.Boolean, "recursive").Bool && depth == 1 {
			return types.MaxDepth
		}
	case "max_depth":
		if most := s.constant(option.Value, types.BigInt, "max_depth").I64; most > 0 {
			return int(min(most, types.MaxDepth))
		}
		s.Fail(sqlerr.At(option.At, "max_depth must be at least 1"))
	default:
		s.Fail(sqlerr.At(option.At, "unnest has no option %s", option.Name).WithHint("it has recursive and max_depth"))
	}
	return depth
}

func (s *scope) unnestable(arg syntax.Expr) *expr.Expr {
	value := s.expression(arg)
	err := sqlerr.At(arg.Span().At, "unnest takes a list or a struct, not %s", value.Type)
	switch value.Type.Kind {
	case types.KindList, types.KindStruct:
		return value
	case types.KindMap:
		s.Fail(err.WithHint("unnest its map_entries, map_keys or map_values"))
	case types.KindText:
		s.Fail(err.WithHint("json_array_elements takes JSON, and string_to_table splits a text"))
	default:
		if value.Type != types.Null {
			s.Fail(err)
		}
	}
	return build.Null(types.List(types.Null))
}

// sequence is the elements of a call's values: of one list, or between the bounds of a series.
func (s *scope) sequence(n *syntax.Call, args ...*expr.Expr) expr.Sequence {
	kind, element := expr.SequenceSeries, args[0].Type
	if n.Name == "range" {
		kind = expr.SequenceRange
	} else if !isSeries(n.Name) {
		kind, element = expr.SequenceLists, element.Element()
	}
	return expr.Sequence{Kind: kind, Args: args, Output: []expr.Column{s.ids.Column(n.Name, element)}}
}

// fieldsOf opens a struct into its fields, and those that are structs too, down to a depth.
func (s *scope) fieldsOf(at int, whole target, depth int) (fields []target) {
	if whole.value.Type.Kind != types.KindStruct || depth == 0 {
		return []target{whole}
	}
	for _, name := range typing.FieldNames(whole.value.Type) {
		field := target{name: name, value: s.typer.Field(at, whole.value, name), origin: whole.origin}
		fields = append(fields, s.fieldsOf(at, field, depth-1)...)
	}
	return fields
}

// unnestItem binds a set-returning function in FROM.
func (s *scope) unnestItem(n *syntax.TableFunction) source {
	if n.Alias.Name != "" {
		defer s.enter(s.inside.CTE, n.Alias.Name)()
	}
	name, bare := n.Call.Name, *n
	bare.Call, n = bareSeries(n.Call), &bare
	call := s.setCall(n.Call)
	if s.Failed() {
		return noSource()
	}
	r := s.constantSeries(n.Call, call.values)
	if r.node == nil {
		r = s.unnested(n, call)
	}
	if s.Failed() {
		return noSource()
	}
	if isSeries(n.Call.Name) {
		r.columns[0].Name = name
	}
	// As in PostgreSQL, a single column takes the alias of its table.
	single := len(r.columns) == 2 && r.columns[0].Name == name
	synonyms := []string{name, "value"}
	switch {
	case strings.Contains(name, "_array_elements"):
		r.columns[0].Name, synonyms = "value", []string{n.Alias.Name}
	case single && n.Alias.Name != "":
		r.columns[0].Name = n.Alias.Name
	}
	if !n.Ordinality {
		r.columns = r.columns[:len(r.columns)-1]
	}
	bindings := s.aliased(n.At, n.Alias, name, r.columns)
	// DuckDB names the column after the function, and SQLite calls it value.
	for i := 0; single && i < len(synonyms); i++ {
		synonym := bindings[0]
		synonym.Column.Name, synonym.Synonym = synonyms[i], true
		bindings = append(bindings, synonym)
	}
	return source{node: r.node, bindings: bindings}
}

// unnested gives the rows of a call in FROM. The last column is their ordinality.
func (s *scope) unnested(n *syntax.TableFunction, call setCall) relation {
	at := s.at(n.Call.Place)
	joiner := s.subqueries.JoinTo(at.OneRow())
	values := joiner.Rewriter().Exprs(call.values)
	var sequences []expr.Sequence
	switch {
	case isSeries(n.Call.Name):
		sequences = append(sequences, s.sequence(n.Call, values...))
	case call.depth > 1,
		slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.Kind != types.KindList }):
		s.Unsupported(n.At, "unnest of a struct or of several levels in FROM", "write (SELECT unnest(...))")
		return noRelation()
	default:
		sequences = build.Map(values, func(list *expr.Expr) expr.Sequence { return s.sequence(n.Call, list) })
	}
	node := at.Unnest(joiner.Plan(), sequences...)
	columns := node.Added()
	// An element stays a struct, as in DuckDB, unless the alias names its fields, as it may in PostgreSQL.
	named := len(n.Alias.Columns) - types.BoolToInt(n.Ordinality)
	if len(sequences) > 1 || columns[0].Type.Kind != types.KindStruct || n.Call.Name == "unnest" && named <= 1 {
		nameElements(node, n.Alias)
		return relation{node: node, columns: columns}
	}
	p := at.Project(node)
	fields := s.fieldsOf(n.At, target{value: expr.Ref(columns[0])}, 1)
	columns = build.Map(fields, func(field target) expr.Column { return p.Column(field.value, field.name) })
	p.Pass(node.Ordinality)
	return relation{node: p.Finish(), columns: append(columns, node.Ordinality)}
}

// nameElements lets the plan call the elements what the query does.
func nameElements(node *logical.Unnest, alias syntax.Alias) {
	for i, sequence := range node.Sequences {
		if i < len(alias.Columns) {
			sequence.Output[0].Name = alias.Columns[i]
		} else if alias.Name != "" {
			sequence.Output[0].Name = alias.Name
		}
	}
}
