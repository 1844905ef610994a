package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/bind/internal/typing"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// target is an item of the select list, or one column of a star.
type target struct {
	name  string
	value *expr.Expr
	// item is nil for a column of a star.
	item   *syntax.Item
	origin origin.ID
	// facts are those of the value as it was bound, before grouping restates it.
	facts typing.Facts
	// unnamed says that the name is only the item's text, by which no clause can refer to it.
	unnamed bool
}

func (t target) alias() string {
	if t.item == nil {
		return ""
	}
	return t.item.Alias
}

// targets is a select list, in which ORDER BY and GROUP BY can find an item by its name or by its text.
type targets struct {
	all []target
	// Each index is built when it is first needed.
	byName map[string][]int
	byText map[string]int
}

// named lists the items that have a name, in any letter case.
func (t *targets) named(name string) []target {
	if t.byName == nil {
		t.byName = map[string][]int{}
		for i, target := range t.all {
			if key := names.Fold(target.name); !target.unnamed {
				t.byName[key] = append(t.byName[key], i)
			}
		}
	}
	return build.Map(t.byName[names.Fold(name)], func(i int) target { return t.all[i] })
}

// writtenAs gives the value of the first item that says the same as n, or nil.
func (t *targets) writtenAs(n syntax.Expr) *expr.Expr {
	if t.byText == nil {
		t.byText = map[string]int{}
		for i, target := range slices.Backward(t.all) {
			if target.item != nil {
				t.byText[syntax.Fingerprint(target.item.Value)] = i
			}
		}
	}
	if i, found := t.byText[syntax.Fingerprint(n)]; found {
		return t.all[i].value
	}
	return nil
}

func (s *scope) selectList(n *syntax.Select) *targets {
	list := &targets{}
	s.admitsSets = true
	for i, item := range n.Items {
		if !s.dialect.LateAliases {
			s.items = n.Items[:i]
		}
		if star, isStar := item.Value.(*syntax.Star); isStar {
			list.all = append(list.all, s.star(star)...)
		} else if fields := s.unnestedFields(item); fields != nil {
			list.all = append(list.all, fields...)
		} else {
			list.all = append(list.all, s.selectItem(item))
		}
	}
	for i, t := range list.all {
		list.all[i].facts = s.typer.Facts(t.value)
	}
	s.admitsSets = false
	if len(list.all) == 0 {
		s.Fail(sqlerr.At(n.At, "syntax error: the select list is empty").
			WithHint("name some columns after SELECT, or write *"))
	}
	return list
}

func (s *scope) selectItem(item *syntax.Item) target {
	aggregates, windows := len(s.aggregates.all), len(s.windows.all)
	s.onlyRows = s.pivotConditions[item]
	value := s.typer.Value(s.expression(item.Value))
	if s.onlyRows != nil && !s.usesCall(value) {
		s.Fail(sqlerr.At(item.At, "PIVOT needs an aggregate here").WithHint("write sum(...), max(...) or first(...)"))
	}
	s.onlyRows = nil
	t := target{name: item.Alias, value: value, item: item, origin: s.at(item.Place).Origin}
	if item.Alias == "" && s.dialect.NamesByText && !s.isColumn(item.Value) {
		t.name, t.unnamed = s.Text(item.Place), true
		return t
	}
	if item.Alias == "" {
		t.name = outputName(item.Value, s)
		return t
	}
	// Plans read better when a call that is a whole item carries its alias.
	rename := func(output *expr.Column) {
		if output.ID == t.value.Column {
			output.Name, t.value.Name = t.name, t.name
		}
	}
	for _, call := range s.aggregates.all[aggregates:] {
		rename(&call.Output)
	}
	for _, call := range s.windows.all[windows:] {
		rename(&call.Output)
	}
	return t
}

// isColumn reports whether an expression is just a column. In a subquery it may have a collation.
func (s *scope) isColumn(node syntax.Expr) bool {
	if collate, is := node.(*syntax.Collate); is && s.depth > 1 {
		return s.isColumn(collate.Operand)
	}
	ref, isRef := node.(*syntax.ColumnRef)
	return isRef && len(s.find(ref.Qualifier, ref.Name)) > 0
}

// star expands * or table.*, and applies its changes.
func (s *scope) star(n *syntax.Star) []target {
	if fields := s.structStar(n); fields != nil {
		return fields
	}
	level := s
	for len(n.Qualifier) > 0 && level.outer != nil && !names.HasTable(level.columns.All, n.Qualifier) {
		level = level.outer
	}
	var columns []names.Binding
	for _, c := range level.columns.All {
		if !c.Synonym && c.In(n.Qualifier) {
			columns = append(columns, c)
		}
	}
	switch {
	case len(columns) == 0 && len(n.Qualifier) > 0:
		s.Fail(names.UnknownQualifier(n.At, n.Qualifier, "", s.columns.All))
	case len(columns) == 0:
		s.Fail(sqlerr.At(n.At, "* stands for no columns here").WithHint("is FROM missing?"))
	}
	id := s.at(n.Place).Origin
	list := build.Map(columns, func(c names.Binding) target {
		return target{name: c.Name(), value: s.typer.Named(s.typer.WrittenAt(n.At, expr.Ref(c.Column))), origin: id}
	})
	for _, change := range n.Changes {
		s.changeStar(change, columns, list)
	}
	return slices.DeleteFunc(list, func(t target) bool { return t.value == nil })
}

// changeStar applies one change to the targets of a star's columns. An excluded one loses its value.
func (s *scope) changeStar(change *syntax.StarChange, columns []names.Binding, list []target) {
	ref, found := change.Column, false
	if change.Replacement != nil {
		ref = &syntax.ColumnRef{Place: change.Place, Name: change.Replacement.Alias}
	}
	for i, c := range columns {
		if !strings.EqualFold(c.Name(), ref.Name) || len(ref.Qualifier) > 0 && !c.In(ref.Qualifier) {
			continue
		}
		switch found = true; {
		case change.Replacement != nil:
			list[i] = s.selectItem(change.Replacement)
		case change.NewName != "":
			list[i].name = change.NewName
		default:
			list[i].value = nil
		}
	}
	if !found {
		err := sqlerr.At(ref.At, "column %q does not exist", ref.Name)
		s.Fail(fault.Suggest(err, ref.Name, build.Map(columns, names.Binding.Name), "the columns are"))
	}
}

const unnamed = "?column?"

// outputName names a select item without an alias, as PostgreSQL does. A column keeps the spelling of its
// source, which the scope knows unless it is nil.
func outputName(node syntax.Expr, s *scope) string {
	spelled := func(qualifier []string, name string) string {
		if found := s.find(qualifier, name); len(found) == 1 {
			return cmp.Or(found[0].Spelling, found[0].Name())
		}
		return name
	}
	switch n := node.(type) {
	case *syntax.ColumnRef:
		if n.AsList != nil && len(s.find(nil, n.Name)) == 0 && !s.hasAlias(n.Name) {
			return outputName(n.AsList, s)
		}
		return spelled(n.Qualifier, n.Name)
	case *syntax.ValueFunction:
		return spelled(nil, n.Name)
	case *syntax.Call:
		return n.Name
	case *syntax.Cast:
		value := n.Value
		for inner, isCast := value.(*syntax.Cast); isCast && !inner.Try; inner, isCast = value.(*syntax.Cast) {
			value = inner.Value
		}
		if name := outputName(value, s); name != unnamed && name != "case" {
			return name
		}
		return n.Type.Name
	case *syntax.Collate:
		return outputName(n.Operand, s)
	case *syntax.Field:
		return n.Name
	case *syntax.Subscript:
		return outputName(n.Value, s)
	case *syntax.Slice:
		return outputName(n.Value, s)
	case *syntax.Array:
		return "array"
	case *syntax.Row:
		return "row"
	case *syntax.Case:
		return "case"
	case *syntax.Grouping:
		return "grouping"
	case *syntax.Exists:
		return "exists"
	case *syntax.Subquery:
		return firstOutputName(n.Query)
	}
	return unnamed
}

func firstOutputName(query *syntax.Query) string {
	switch n := query.Body.(type) {
	case *syntax.SetOperation:
		return firstOutputName(n.Left)
	case *syntax.Select:
		if len(n.Items) > 0 {
			return cmp.Or(n.Items[0].Alias, outputName(n.Items[0].Value, nil))
		}
	}
	return unnamed
}
