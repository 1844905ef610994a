// Package names finds the column that a name means among those of a FROM clause.
package names

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/parse"
)

// Binding is a column of a FROM item, under the name by which it is known there.
type Binding struct {
	Schema, Table string
	Column        expr.Column
	// Merged marks one side's own copy of a USING column. It is reached only through its table's name.
	Merged bool
	// Synonym marks a further name of a column, which is used only if nothing else matches.
	Synonym bool
	// Spelling, if set, is the name that a synonym has in a result.
	Spelling string
}

// Of binds columns under a table's name, which may be empty.
func Of(table string, columns []expr.Column) []Binding {
	bindings := make([]Binding, len(columns))
	for i, column := range columns {
		bindings[i] = Binding{Table: table, Column: column}
	}
	return bindings
}

// In reports whether the column is reached through a qualifier: nothing, table, or [database.]schema.table.
func (c Binding) In(qualifier []string) bool {
	switch len(qualifier) {
	case 0:
		return !c.Merged
	case 1:
		return strings.EqualFold(c.Table, qualifier[0])
	}
	last := len(qualifier) - 1
	return last <= 2 && strings.EqualFold(c.Schema, qualifier[last-1]) && strings.EqualFold(c.Table, qualifier[last])
}

// Name is the column's name.
func (c Binding) Name() string { return c.Column.Name }

// Ref refers to the column, which plans will show with its table's name.
func (c Binding) Ref() *expr.Expr {
	e := expr.Ref(c.Column)
	if c.Table != "" {
		e.Name = c.Table + "." + e.Name
	}
	return e
}

// SQL is the column as a user would write it.
func (c Binding) SQL() string {
	if c.Table == "" {
		return parse.Quote(c.Column.Name)
	}
	return parse.Quote(c.Table) + "." + parse.Quote(c.Column.Name)
}

// Lookup lists the columns that a name may mean. Letter case decides only between columns of one table.
func Lookup(bindings []Binding, qualifier []string, name string) []Binding {
	var found []Binding
	for i := range bindings {
		if c := &bindings[i]; strings.EqualFold(c.Column.Name, name) && c.In(qualifier) {
			found = append(found, *c)
		}
	}
	narrow := func(keep func(Binding) bool) {
		if len(found) > 1 && slices.ContainsFunc(found, keep) {
			found = slices.DeleteFunc(found, func(c Binding) bool { return !keep(c) })
		}
	}
	narrow(func(c Binding) bool { return !c.Synonym })
	if !slices.ContainsFunc(found, func(c Binding) bool { return c.Table != found[0].Table }) {
		narrow(func(c Binding) bool { return c.Column.Name == name })
	}
	return slices.CompactFunc(found, func(a, b Binding) bool { return a.Column.ID == b.Column.ID })
}

// HasTable reports whether a qualifier names one of the tables.
func HasTable(bindings []Binding, qualifier []string) bool {
	return slices.ContainsFunc(bindings, func(c Binding) bool { return c.In(qualifier) })
}

// Fold gives the same text for names that differ only in letter case.
func Fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// Set is the bindings of one scope. It builds an index once it has been searched often, so that naming each
// column of a wide table takes linear time, and an ON clause with two names pays for no index.
type Set struct {
	All      []Binding
	searches int
	byName   map[string][]Binding
	ids      map[expr.ColumnID]bool
}

func (s *Set) indexed() bool {
	const searchesPerIndex = 32
	if s.searches++; s.searches > searchesPerIndex && s.byName == nil {
		s.byName, s.ids = map[string][]Binding{}, map[expr.ColumnID]bool{}
		for _, c := range s.All {
			name := Fold(c.Column.Name)
			s.byName[name], s.ids[c.Column.ID] = append(s.byName[name], c), true
		}
	}
	return s.byName != nil
}

// Lookup lists the columns that a name may mean.
func (s *Set) Lookup(qualifier []string, name string) []Binding {
	if len(s.All) > 0 && s.indexed() {
		return Lookup(s.byName[Fold(name)], qualifier, name)
	}
	return Lookup(s.All, qualifier, name)
}

// Has reports whether a column is bound here.
func (s *Set) Has(id expr.ColumnID) bool {
	if s.indexed() {
		return s.ids[id]
	}
	return slices.ContainsFunc(s.All, func(c Binding) bool { return c.Column.ID == id })
}

// Ambiguous is the error for a name that means several columns.
func Ambiguous(at int, name string, found []Binding) *sqlerr.Error {
	err := sqlerr.At(at, "column %q is ambiguous", name)
	if found[0].Table == "" || found[1].Table == "" || found[0].Table == found[1].Table {
		return err.WithHint("give the columns different names with AS")
	}
	return err.WithHint("write %s or %s", found[0].SQL(), found[1].SQL())
}

// UnknownQualifier is the error for qualifier.name where the qualifier is no table.
func UnknownQualifier(at int, qualifier []string, name string, visible []Binding) *sqlerr.Error {
	table := strings.Join(qualifier, ".")
	err := sqlerr.At(at, "table %q is not in the FROM clause", table)
	if elsewhere := Lookup(visible, nil, name); len(elsewhere) == 1 {
		return err.WithHint("did you mean %s?", elsewhere[0].SQL())
	}
	var tables []string
	for _, c := range visible {
		if c.Table != "" {
			tables = append(tables, c.Table)
		}
	}
	return fault.Suggest(err, table, slices.Compact(tables), "it has")
}
