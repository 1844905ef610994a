package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/parse"
)

// suggest hints at the nearest candidate, or else lists some under a heading.
func suggest(fault *sqlerr.Error, name string, candidates []string, heading string) *sqlerr.Error {
	if nearest := nearestName(name, candidates); nearest != "" {
		return fault.WithHint("did you mean %s?", parse.Quote(nearest))
	}
	const shown = 12
	var names []string
	for _, candidate := range candidates {
		if quoted := parse.Quote(candidate); len(names) <= shown && !slices.Contains(names, quoted) {
			names = append(names, quoted)
		}
	}
	if len(names) > shown {
		names[shown] = "..."
	}
	if len(names) == 0 || heading == "" {
		return fault
	}
	return fault.WithHint("%s %s", heading, strings.Join(names, ", "))
}

// nearestName also finds a name of which only one word was typed: name for n_name.
func nearestName(name string, candidates []string) string {
	if nearest := parse.Nearest(name, candidates); nearest != "" {
		return nearest
	}
	name = strings.ToLower(name)
	for _, candidate := range candidates {
		if lower := strings.ToLower(candidate); strings.HasSuffix(lower, "_"+name) || strings.HasPrefix(lower, name+"_") {
			return candidate
		}
	}
	return ""
}

func (b *binder) unknownColumn(n *parse.Node, s *scope) *sqlerr.Error {
	at := n.Location()
	qualifier, name := splitName(n)
	var visible []binding
	var candidates []string
	for level := s; level != nil; level = level.outer {
		if len(lookup(level.unreachable, qualifier, name)) > 0 {
			return sqlerr.At(at, "column %q cannot be seen from here", strings.Join(n.Names("fields"), ".")).
				WithHint("a subquery in FROM needs LATERAL to use the tables before it, and ON sees only the tables that its JOIN joins")
		}
		visible = append(visible, level.bindings...)
		for _, item := range level.aliases {
			if alias := item.Text("name"); alias != "" && len(qualifier) == 0 {
				candidates = append(candidates, alias)
			}
		}
	}
	if len(qualifier) > 0 && !hasTable(visible, qualifier) {
		return unknownQualifier(at, qualifier, name, visible)
	}
	var columns []string
	for _, c := range visible {
		if c.in(qualifier) && !c.synonym {
			columns = append(columns, c.column.Name)
		}
	}
	candidates = append(columns, candidates...)
	fault := sqlerr.At(at, "column %q does not exist", strings.Join(n.Names("fields"), "."))
	elsewhere := lookup(visible, nil, name)
	switch {
	case len(elsewhere) > 0:
		return fault.WithHint("did you mean %s?", elsewhere[0].qualified())
	case len(qualifier) == 0 && hasTable(visible, []string{name}):
		return fault.WithHint("%s is a table: write %[1]s.* for its columns", parse.Quote(name))
	case strings.EqualFold(name, "rowid"):
		return fault.WithHint("name the table's key column, or use read_sql to have SQLite select rowid")
	case b.statement.DoubleQuoted(at) && len(qualifier) == 0 && nearestName(name, candidates) == "":
		return fault.WithHint("double quotes make a name: for text, write '%s'", strings.ReplaceAll(name, "'", "''"))
	case len(candidates) == 0:
		return fault.WithHint("no table is in reach here: is FROM missing?")
	}
	return suggest(fault, name, candidates, "the columns are")
}

func unknownQualifier(at int, qualifier []string, name string, visible []binding) *sqlerr.Error {
	table := strings.Join(qualifier, ".")
	fault := sqlerr.At(at, "table %q is not in the FROM clause", table)
	if len(lookup(visible, qualifier[:len(qualifier)-1], qualifier[len(qualifier)-1])) > 0 {
		return fault.WithHint("%s is a column; if it is nested, it is JSON text: write %[1]s ->> '%s'", table, name)
	}
	if elsewhere := lookup(visible, nil, name); len(elsewhere) == 1 {
		return fault.WithHint("did you mean %s?", elsewhere[0].qualified())
	}
	var tables []string
	for _, c := range visible {
		if c.table != "" {
			tables = append(tables, c.table)
		}
	}
	return suggest(fault, table, slices.Compact(tables), "it has")
}

func (b *binder) unknownTable(at int, name string, s *scope) *sqlerr.Error {
	var names []string
	for ; s != nil; s = s.outer {
		for _, c := range s.ctes {
			names = append(names, c.name)
		}
	}
	names = append(names, b.catalog.Names()...)
	fault := sqlerr.At(at, "table %q does not exist", name)
	switch lower := strings.ToLower(name); {
	case strings.HasSuffix(lower, ".parquet"):
		return fault.WithHint("to read a file, put its path in single quotes: FROM '%s'", name)
	case lower == "sqlite_master" || lower == "sqlite_schema" || strings.HasPrefix(lower, "information_schema."):
		return fault.WithHint("daftui tables SOURCE lists tables, columns and types")
	case len(names) == 0:
		return fault.WithHint("no source is open: name a Parquet or SQLite file, or tpch:0.1, before the query")
	}
	return suggest(fault, name[strings.LastIndexByte(name, '.')+1:], names, "the tables are")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
