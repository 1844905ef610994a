package bind

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// source is a bound item of FROM: its rows, and the names of their columns.
type source struct {
	node     logical.Node
	bindings []names.Binding
	order    rowOrder
	// late has the conditions of inner joins that wait for WHERE, as they use names from outside their join.
	late []syntax.Expr
}

// noSource is what binding goes on with after an error.
func noSource() source { return source{node: noRelation().node} }

func (b *binder) from(n *syntax.Select, outer *scope) source {
	if len(n.From) == 0 {
		return source{node: b.at(n.Place).OneRow()}
	}
	if tables := joinedTables(nil, n.From...); len(tables) > maxTables {
		b.Fail(tooManyTables(tables[maxTables].Span().At))
	}
	all := b.fromItem(n.From[0], nil, outer)
	for _, item := range n.From[1:] {
		right := b.fromItem(item, all.bindings, outer)
		if b.checkTableNames(item, all.bindings, right.bindings); b.Failed() {
			break
		}
		all.node, _ = b.subqueries.Join(b.at(item.Span()), logical.Inner, all.node, right.node, nil)
		all.bindings = append(all.bindings, right.bindings...)
		all.order, all.late = b.nested(all.order, right.order), append(all.late, right.late...)
	}
	return all
}

// joinedTables appends the tables that some items join.
func joinedTables(tables []syntax.Table, items ...syntax.Table) []syntax.Table {
	for _, item := range items {
		if join, isJoin := item.(*syntax.Join); isJoin {
			tables = joinedTables(tables, join.Left, join.Right)
		} else {
			tables = append(tables, item)
		}
	}
	return tables
}

func (b *binder) checkTableNames(item syntax.Table, left, right []names.Binding) {
	for i, c := range right {
		if c.Table == "" || i > 0 && c.Table == right[i-1].Table {
			continue
		}
		if names.HasTable(left, []string{c.Schema, c.Table}) {
			b.Fail(sqlerr.At(item.Span().At, "the table name %q is ambiguous: FROM has it more than once", c.Table).
				WithHint("give each an alias, as in %s AS a", parse.Quote(c.Table)))
		}
	}
}

// fromItem binds a table, subquery, function or join. With LATERAL it sees the items before it.
func (b *binder) fromItem(item syntax.Table, before []names.Binding, outer *scope) source {
	if b.Stopped() {
		return noSource()
	}
	switch n := item.(type) {
	case *syntax.NamedTable:
		return b.sampled(n.Sample, b.namedTable(n, outer), outer)
	case *syntax.File:
		base := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(n.Path), ".gz"), ".zst")
		table := b.openFunction(n.At, catalog.ReadFile, []types.Value{types.TextValue(n.Path)}, map[string]types.Value{})
		return b.scanFunction(n.Place, table, strings.TrimSuffix(base, filepath.Ext(base)), n.Alias)
	case *syntax.TableFunction:
		return outer.within("FROM", before).tableFunction(n)
	case *syntax.DerivedTable:
		s := outer.within("FROM", before)
		if !n.Lateral {
			s.columns.All, s.unreachable = nil, before
		}
		defer b.enter(b.inside.CTE, n.Alias.Name)()
		r := b.query(n.Query, s)
		bindings := b.aliased(n.At, n.Alias, "", b.numbered(r.columns))
		return source{node: r.node, bindings: bindings, order: r.order.read()}
	case *syntax.Join:
		return b.join(n, before, outer)
	case *syntax.Pivot:
		return b.pivot(n, before, outer)
	case *syntax.Unpivot:
		return b.unpivot(n, before, outer)
	case *syntax.Describe:
		return b.describe(n, outer)
	case *syntax.Summarize:
		return b.summarize(n, outer)
	case *syntax.ShowTables:
		return b.showTables(n)
	}
	return noSource()
}

// aliased names an item's columns under its alias, or else under its own name.
func (b *binder) aliased(at int, alias syntax.Alias, name string, columns []expr.Column) []names.Binding {
	name = cmp.Or(alias.Name, name)
	return names.Of(name, b.renamed(at, name, columns, alias.Columns))
}

// numbered makes the names of a subquery's columns differ, where the dialect does: a second x becomes x:1.
func (b *binder) numbered(columns []expr.Column) []expr.Column {
	if !b.dialect.NamesByText {
		return columns
	}
	seen := map[string]int{}
	return build.Map(columns, func(c expr.Column) expr.Column {
		name := names.Fold(c.Name)
		if seen[name]++; seen[name] > 1 {
			c.Name += ":" + strconv.Itoa(seen[name]-1)
		}
		return c
	})
}

func (b *binder) namedTable(n *syntax.NamedTable, s *scope) source {
	if c := s.cte(n.Name); c != nil && n.Schema == "" {
		c.ReadInLoop = c.ReadInLoop || b.recursing > c.recursing
		at := b.named(cmp.Or(n.Alias.Name, n.Name), n.Place)
		columns := b.fresh(c.columns)
		bindings := b.aliased(n.At, n.Alias, c.Name, b.numbered(columns[:c.visible]))
		order := c.order.read().moved(c.columns, columns)
		return source{node: at.Read(c.Shared, columns), bindings: bindings, order: order}
	}
	table, err := b.findTable(n)
	switch {
	case err != nil:
		b.FailWith(n.At, err)
	case table == nil:
		b.Fail(s.unknownTable(n))
	}
	if b.Failed() {
		return noSource()
	}
	return b.scanAs(n.Place, table, n.Schema, n.Name, n.Alias)
}

// scanAs reads a table that is known by its alias, or else as schema.name.
func (b *binder) scanAs(place syntax.Place, table catalog.Table, schema, name string, alias syntax.Alias) source {
	table, err := b.typed(cmp.Or(alias.Name, name), table)
	if err != nil {
		b.FailWith(place.At, err)
		return noSource()
	}
	scan := b.scan(b.named(cmp.Or(alias.Name, name), place), table)
	scan.Alias = alias.Name
	fields, visible := table.Fields(), scan.Read
	if last := len(fields) - 1; last >= 0 && fields[last].Hidden {
		visible = visible[:last]
	}
	bindings, order := b.aliased(place.At, alias, name, visible), rowOrder{}
	if i := slices.IndexFunc(fields, func(f catalog.Field) bool { return f.RowID }); i >= 0 && b.reading.AsStored {
		b.rowIDs[scan.Read[i].ID] = true
		bindings = append(bindings, rowIDNames(cmp.Or(alias.Name, name), scan.Read[i])...)
	}
	if b.dialect.KeepsRowOrder {
		order = b.scanOrder(cmp.Or(alias.Name, name), scan)
	}
	for i := 0; i < len(bindings) && alias.Name == ""; i++ {
		bindings[i].Schema = schema
	}
	return source{node: scan, bindings: bindings, order: order}
}

// rowIDNames gives the names that the rowid has, unless other columns take them.
func rowIDNames(table string, rowID expr.Column) []names.Binding {
	return build.Map([]string{"rowid", "oid", "_rowid_"}, func(name string) names.Binding {
		column := expr.Column{ID: rowID.ID, Name: name, Type: rowID.Type}
		return names.Binding{Table: table, Column: column, Synonym: true, Spelling: rowID.Name}
	})
}

func (b *binder) scan(at build.Builder, table catalog.Table) *logical.Scan {
	fields := table.Fields()
	scan := &logical.Scan{Table: table, Output: len(fields), Origin: at.LeafOrigin()}
	for i, field := range fields {
		scan.Read, scan.Fields = append(scan.Read, b.ids.Column(field.Name, field.Type)), append(scan.Fields, i)
		b.typer.DeclareField(scan.Read[i], field)
	}
	b.readsSQLite = b.readsSQLite || table.Format() == "sqlite"
	b.noteKeys(scan)
	return scan
}

// sampled applies a TABLESAMPLE clause, which may be nil.
func (b *binder) sampled(n *syntax.Sample, table source, outer *scope) source {
	if n == nil {
		return table
	}
	percent := outer.within("TABLESAMPLE", nil).constant(n.Percent, types.Double, "TABLESAMPLE")
	if percent.Null || !(percent.F64 >= 0 && percent.F64 <= 100) {
		b.Fail(sqlerr.At(n.Percent.Span().At, "TABLESAMPLE takes a percentage from 0 to 100, not %s", percent.SQL()))
	}
	drawn := expr.Test(expr.OpLt, b.typer.Call(n.At, "random"), expr.Const(types.DoubleValue(percent.F64/100)))
	table.node = b.at(n.Place).Filter(table.node, drawn)
	return table
}

func (s *scope) tableFunction(n *syntax.TableFunction) source {
	name := n.Call.Name
	switch {
	case s.returnsSet(name):
		return s.unnestItem(n)
	case n.Ordinality:
		s.Unsupported(n.At, "WITH ORDINALITY on "+name, "number the rows with row_number() OVER (ORDER BY ...)")
		return noSource()
	}
	var args []types.Value
	named := map[string]types.Value{}
	for _, arg := range n.Call.Args {
		key, written := namedArgument(arg)
		if value := s.constant(quoteTypeNames(written), types.Null, "an argument of "+name); key != "" {
			named[strings.ToLower(key)] = value
		} else {
			args = append(args, value)
		}
	}
	return s.scanFunction(n.Place, s.openFunction(n.At, name, args, named), name, n.Alias)
}

// quoteTypeNames makes texts of the bare names in a struct, as in DuckDB's hive_types = {'day': DATE}.
func quoteTypeNames(arg syntax.Expr) syntax.Expr {
	call, isCall := arg.(*syntax.Call)
	if !isCall || call.Name != "struct_pack" {
		return arg
	}
	quoted := *call
	quoted.Args = build.Map(call.Args, func(item syntax.Expr) syntax.Expr {
		field, isField := item.(*syntax.NamedArg)
		if !isField || syntax.BareName(field.Value) == "" {
			return item
		}
		changed := *field
		changed.Value = &syntax.Literal{Place: field.Place, Kind: syntax.String, Text: syntax.BareName(field.Value)}
		return &changed
	})
	return &quoted
}

// namedArgument takes apart "name => value" and "name = value". Any other argument has no name.
func namedArgument(arg syntax.Expr) (name string, value syntax.Expr) {
	switch n := arg.(type) {
	case *syntax.NamedArg:
		return n.Name, n.Value
	case *syntax.Binary:
		if n.Operator == "=" && syntax.BareName(n.Left) != "" {
			return syntax.BareName(n.Left), n.Right
		}
	}
	return "", arg
}

// openFunction asks the catalog for a table function. It gives nil after an error.
func (b *binder) openFunction(at int, name string, args []types.Value, named map[string]types.Value) catalog.Table {
	if b.Failed() {
		return nil
	}
	table, err := b.catalog.Function(b.Ctx, name, args, named)
	switch {
	case err != nil:
		b.FailWith(at, err)
		return nil
	case table == nil:
		hint := "there are read_parquet, parquet_metadata, delta_scan, iceberg_scan, read_sql, " +
			"read_csv, read_json, generate_series, range, unnest, string_to_table and json_each"
		if b.dialect.StorageClasses {
			hint = "unnest and string_to_table need the postgres dialect"
		}
		b.Fail(sqlerr.At(at, "table function %q does not exist", name).WithHint("%s", hint))
	}
	return table
}

func (b *binder) scanFunction(place syntax.Place, table catalog.Table, name string, alias syntax.Alias) source {
	if table == nil {
		return noSource()
	}
	// Each call gets a schema of its own, so that two need no aliases as long as their names are not used.
	return b.scanAs(place, table, strconv.Itoa(place.At), name, alias)
}

func (s *scope) unknownTable(n *syntax.NamedTable) *sqlerr.Error {
	var known []string
	for level := s; level != nil; level = level.outer {
		for _, c := range level.ctes {
			known = append(known, c.Name)
		}
	}
	known = slices.Concat(known, s.catalog.Names())
	name := strings.TrimLeft(n.Catalog+"."+n.Schema+"."+n.Name, ".")
	err := sqlerr.At(n.At, "table %q does not exist", name)
	switch lower := strings.ToLower(name); {
	case slices.Contains([]string{".parquet", ".csv", ".tsv", ".json", ".jsonl"}, filepath.Ext(lower)):
		return err.WithHint("to read a file, put its path in single quotes: FROM '%s'", name)
	case lower == "sqlite_master" || lower == "sqlite_schema" || strings.HasPrefix(lower, "information_schema."):
		return err.WithHint("SHOW TABLES lists the tables, and DESCRIBE their columns")
	case len(known) == 0:
		return err.WithHint("no source is open: name a Parquet, CSV, JSON or SQLite file, or tpch:0.1, before the query")
	}
	return fault.Suggest(err, name[strings.LastIndexByte(name, '.')+1:], known, "the tables are")
}
