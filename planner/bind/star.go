package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/parse"
)

// starModifier gives parse.Exclude, parse.Replace or parse.Rename for a select item that is one, and else "".
func starModifier(n *parse.Node) string {
	if n.Kind() == "FuncCall" && functionName(n) == parse.Exclude {
		return parse.Exclude
	}
	if items := n.Child("subselect").List("targetList"); len(items) > 0 {
		if name := bareName(items[0].Child("val")); name == parse.Replace || name == parse.Rename {
			return name
		}
	}
	return ""
}

// star expands * or table.*, and applies the modifiers at the start of the items that follow it.
func (b *binder) star(n *parse.Node, following []*parse.Node, s *scope) []target {
	qualifier, _ := splitName(n)
	level := s
	for len(qualifier) > 0 && level.outer != nil && !hasTable(level.bindings, qualifier) {
		level = level.outer
	}
	columns := slices.DeleteFunc(slices.Clone(level.bindings), func(c binding) bool { return c.synonym || !c.in(qualifier) })
	switch {
	case len(columns) == 0 && len(qualifier) > 0:
		b.fail(unknownQualifier(n.Location(), qualifier, "", s.bindings))
	case len(columns) == 0:
		b.fail(sqlerr.At(n.Location(), "* stands for no columns here").WithHint("is FROM missing?"))
	}
	targets := mapped(columns, func(c binding) target { return target{name: c.column.Name, value: b.refAt(n.Location(), c.column)} })
	change := func(at int, table []string, name string, apply func(*target)) {
		found := false
		for i, c := range columns {
			if strings.EqualFold(c.column.Name, name) && (len(table) == 0 || c.in(table)) {
				found = true
				apply(&targets[i])
			}
		}
		if !found {
			names := mapped(columns, func(c binding) string { return c.column.Name })
			b.fail(suggest(sqlerr.At(at, "column %q does not exist", name), name, names, "the columns are"))
		}
	}
	changeNamed := func(column *parse.Node, apply func(*target)) {
		if column.Kind() != "ColumnRef" {
			b.fail(sqlerr.At(column.Location(), "EXCLUDE and RENAME take names of columns"))
			return
		}
		table, name := splitName(column)
		change(column.Location(), table, name, apply)
	}
	for ; len(following) > 0 && starModifier(following[0].Child("val")) != ""; following = following[1:] {
		modifier := following[0].Child("val")
		for _, column := range modifier.List("args") {
			changeNamed(column, func(t *target) { t.value = nil })
		}
		for i, item := range modifier.Child("subselect").List("targetList") {
			switch name := item.Text("name"); {
			case i == 0:
			case name == "":
				b.fail(sqlerr.At(item.Location(), "syntax error: each item of REPLACE or RENAME needs AS and a name"))
			case starModifier(modifier) == parse.Rename:
				changeNamed(item.Child("val"), func(t *target) { t.name = name })
			default:
				change(item.Location(), nil, name, func(t *target) { *t = b.selectItem(item, s) })
			}
		}
	}
	return slices.DeleteFunc(targets, func(t target) bool { return t.value == nil })
}
