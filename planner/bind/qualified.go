package bind

import (
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/syntax"
)

// findTable gives nil if there is no such table.
//
// A name of three parts comes from a warehouse, as in the SQL that dbt compiles. Its database and schema choose a
// source if one is called so, and otherwise mean nothing here. That is safe unless the query tells two tables apart by
// them, which is refused.
func (b *binder) findTable(n *syntax.NamedTable) (table catalog.Table, err error) {
	schemas := []string{n.Schema}
	switch isDefault := isDefaultSchema(n.Schema); {
	case n.Catalog != "" && isDefault:
		schemas = []string{n.Catalog, ""}
	case n.Catalog != "":
		schemas = append(schemas, n.Catalog, "")
	case isDefault:
		schemas = append(schemas, "")
	}
	var source string
	for _, source = range schemas {
		if table, err = b.catalog.Table(b.Ctx, source, n.Name); table != nil || err != nil {
			break
		}
	}
	if table == nil || err != nil || n.Catalog == "" {
		return table, err
	}
	written, key := n.Catalog+"."+n.Schema+"."+n.Name, names.Fold(source+"."+n.Name)
	if other, seen := b.qualified[key]; seen && !strings.EqualFold(other, written) {
		return nil, sqlerr.New("%s and %s would both read the table %s", other, written, table.Name()).
			WithHint("name each source after its schema, as in %s=PATH", n.Schema)
	}
	b.qualified[key] = written
	return table, nil
}

func isDefaultSchema(name string) bool {
	return strings.EqualFold(name, "main") || strings.EqualFold(name, "public")
}
