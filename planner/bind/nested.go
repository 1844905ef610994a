package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// nestedSyntax binds the constructs of lists, structs and maps. It gives nil for any other.
func (s *scope) nestedSyntax(node syntax.Expr) *expr.Expr {
	optional := func(n syntax.Expr) *expr.Expr {
		if n == nil {
			return nil
		}
		return s.expression(n)
	}
	switch n := node.(type) {
	case *syntax.Array:
		return s.typer.List(n.At, s.expressions(n.Items)...)
	case *syntax.Row:
		return s.typer.Call(n.At, "row", s.expressions(n.Items)...)
	case *syntax.Field:
		return s.typer.Field(n.At, s.expression(n.Value), n.Name)
	case *syntax.Subscript:
		return s.typer.Subscript(n.At, s.expression(n.Value), s.expression(n.Index))
	case *syntax.Slice:
		return s.typer.Slice(n.At, s.expression(n.Value), optional(n.From), optional(n.To))
	case *syntax.QuantifiedValue:
		subject, list := s.expression(n.Subject), s.expression(n.List)
		return s.typer.QuantifiedValue(n.At, n.Operator, n.All, subject, list, s.ids.Column)
	}
	return nil
}

// nestedCall binds a call that takes more than values: names, or a lambda. It gives nil for any other.
func (s *scope) nestedCall(n *syntax.Call) *expr.Expr {
	switch nested := function.NestedTrait(n.Name); {
	case nested == function.AppliesLambda:
		return s.lambdaCall(n)
	case nested == function.MakesList:
		return s.typer.List(n.At, s.expressions(n.Args)...)
	case nested == function.ReadsField && len(n.Args) == 2:
		return s.typer.Subscript(n.At, s.expression(n.Args[0]), s.expression(n.Args[1]))
	case strings.HasSuffix(n.Name, "_aggregate"), strings.HasSuffix(n.Name, "_aggr"):
		return s.listAggregate(n)
	case n.Name == "struct_pack":
		labels, values := s.namedValues(n.Args)
		return s.typer.Struct(n.At, labels, values)
	case (n.Name == "struct_insert" || n.Name == "struct_update") && len(n.Args) > 0:
		into := s.expression(n.Args[0])
		labels, values := s.namedValues(n.Args[1:])
		return s.typer.WithFields(n.At, n.Name, into, labels, values)
	}
	return nil
}

// listAggregate binds list_aggregate(list, 'sum') as list_sum(list).
func (s *scope) listAggregate(n *syntax.Call) *expr.Expr {
	if len(n.Args) < 2 {
		return s.Fail(sqlerr.At(n.At, "%s takes a list and the name of an aggregate", n.Name))
	}
	name := strings.ToLower(s.constant(n.Args[1], types.Text, "the name of an aggregate").Str)
	known := []string{"sum", "avg", "median", "min", "max", "count", "first", "last", "bool_or", "bool_and"}
	if !slices.Contains(known, name) {
		return s.Fail(sqlerr.At(n.At, "%s cannot compute %q", n.Name, name).
			WithHint("it has %s; for others, unnest the list in a subquery", strings.Join(known, ", ")))
	}
	return s.typer.Call(n.At, "list_"+name, s.expressions(slices.Concat(n.Args[:1], n.Args[2:]))...)
}

// percentiles binds a percentile of several fractions as a list of calls. It gives nil for any other call.
func (s *scope) percentiles(n *syntax.Call) *expr.Expr {
	if len(n.Args) == 0 || !function.TraitsOf(n.Name).IsPercentile() {
		return nil
	}
	last := len(n.Args) - 1
	fractions, isList := n.Args[last].(*syntax.Array)
	if !isList || len(fractions.Items) == 0 {
		return nil
	}
	values := build.Map(fractions.Items, func(fraction syntax.Expr) *expr.Expr {
		one := *n
		one.Args = append(slices.Clone(n.Args[:last]), fraction)
		return s.call(&one)
	})
	found := build.Not(build.IsNull(build.Coalesce(values...)))
	return build.OnlyIf(found, s.typer.List(n.At, values...))
}

// namedValues binds the fields of a struct. A column may go without a name, and then gives its own.
func (s *scope) namedValues(args []syntax.Expr) (labels []string, values []*expr.Expr) {
	for _, arg := range args {
		switch n := arg.(type) {
		case *syntax.NamedArg:
			labels, values = append(labels, n.Spelling), append(values, s.expression(n.Value))
		case *syntax.ColumnRef:
			labels, values = append(labels, outputName(n, s)), append(values, s.expression(n))
		default:
			s.Fail(sqlerr.At(n.Span().At, "a struct's field needs a name").
				WithHint("write {name: value}, or row(...) for fields without names"))
		}
	}
	return labels, values
}

// mostNameParts is the length of schema.table.column.
const mostNameParts = 3

// splitPath finds the start of a dotted name that is a column, an alias or a lambda's parameter. The rest are fields.
// The longest such start counts, so t.x is a column of the table t before it is a field of the column t.
// Only a parameter hides all others.
func (s *scope) splitPath(n *syntax.ColumnRef) (start *syntax.ColumnRef, fields []string) {
	path := append(slices.Clip(n.Qualifier), n.Name)
	length := min(len(path), mostNameParts)
	if s.parameter(path[0]) != nil {
		length = 1
	}
	for ; length > 0; length-- {
		qualifier, name := path[:length-1], path[length-1]
		if len(s.find(qualifier, name)) > 0 || length == 1 && (s.parameter(name) != nil || s.hasAlias(name)) {
			return &syntax.ColumnRef{Place: n.Place, Qualifier: qualifier, Name: name}, path[length:]
		}
	}
	return nil, nil
}

func (s *scope) hasAlias(name string) bool {
	named := func(item *syntax.Item) bool { return strings.EqualFold(item.Alias, name) }
	return s != nil && (slices.ContainsFunc(s.items, named) || s.outer.hasAlias(name))
}

// reference binds a name: a column or a lambda's parameter, with any fields after it. A name in brackets that is none
// of these may be a list.
func (s *scope) reference(n *syntax.ColumnRef) *expr.Expr {
	if len(n.Qualifier) == 0 && n.AsList == nil && len(s.parameters) == 0 {
		return s.columnRef(n)
	}
	start, fields := s.splitPath(n)
	switch {
	case start == nil && n.AsList != nil && s.startsWithKnownName(n.AsList):
		return s.expression(n.AsList)
	case start == nil:
		return s.columnRef(n)
	}
	var e *expr.Expr
	if parameter := s.parameter(start.Name); parameter != nil && len(start.Qualifier) == 0 {
		e = expr.Ref(*parameter)
	} else {
		e = s.columnRef(start)
	}
	if len(fields) > 0 && !e.Type.IsNested() && s.hasTable(n.Qualifier) {
		return s.columnRef(n) // The table was meant, and lacks the column.
	}
	for _, field := range fields {
		e = s.typer.Field(n.At, e, field)
	}
	return e
}

func (s *scope) hasTable(qualifier []string) bool {
	return s != nil && (names.HasTable(s.columns.All, qualifier) || s.outer.hasTable(qualifier))
}

// startsWithKnownName keeps a misspelt [unit-price] from being reported as a list of unknown columns.
func (s *scope) startsWithKnownName(list syntax.Expr) bool {
	known, decided := true, false
	syntax.Walk(list, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Query, *syntax.Lambda:
			return false
		case *syntax.ColumnRef:
			if start, _ := s.splitPath(n); !decided {
				known, decided = start != nil, true
			}
		}
		return !decided
	})
	return known
}

// structStar gives the fields of s.* or (value).* as select items, or nil if the star is that of a table.
func (s *scope) structStar(n *syntax.Star) []target {
	of := n.Of
	if last := len(n.Qualifier) - 1; last >= 0 && !s.hasTable(n.Qualifier) {
		ref := &syntax.ColumnRef{Place: n.Place, Qualifier: n.Qualifier[:last], Name: n.Qualifier[last]}
		if start, _ := s.splitPath(ref); start != nil {
			of = ref
		}
	}
	if of == nil {
		return nil
	}
	value, list := s.expression(of), []target{}
	switch {
	case value.Type.Kind != types.KindStruct:
		s.Fail(sqlerr.At(n.At, "%s is of type %s, which has no fields", build.Label(value.String()), value.Type))
		return list
	case value.Volatile():
		s.Fail(sqlerr.At(n.At, "each field would take a new value").WithHint("compute the struct in a subquery"))
	}
	id := s.at(n.Place).Origin
	var fields []names.Binding
	for _, name := range typing.FieldNames(value.Type) {
		list = append(list, target{name: name, value: s.typer.Field(n.At, value, name), origin: id})
		fields = append(fields, names.Binding{Column: expr.Column{Name: name}})
	}
	for _, change := range n.Changes {
		s.changeStar(change, fields, list)
	}
	return slices.DeleteFunc(list, func(t target) bool { return t.value == nil })
}
