package bind

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// maxTables bounds one FROM clause, as parse.MaxDepth does a chain of JOINs.
const maxTables = parse.MaxDepth

func (b *binder) from(items []*parse.Node, outer *scope) (logical.Node, []binding) {
	if len(items) == 0 {
		return oneRow(), nil
	}
	if len(items) > maxTables {
		b.fail(sqlerr.At(items[maxTables].Location(), "the query is nested too deeply: FROM has more than %d tables", maxTables))
	}
	node, bindings := b.fromItem(items[0], nil, outer)
	for _, item := range items[1:] {
		right, more := b.fromItem(item, bindings, outer)
		b.checkTableNames(item, bindings, more)
		if b.err != nil {
			break
		}
		node, bindings = b.apply(logical.Inner, node, right, nil), append(bindings, more...)
	}
	return node, bindings
}

func (b *binder) checkTableNames(item *parse.Node, left, right []binding) {
	for i, c := range right {
		if c.table == "" || i > 0 && c.table == right[i-1].table {
			continue
		}
		if slices.ContainsFunc(left, func(l binding) bool {
			return strings.EqualFold(l.table, c.table) && strings.EqualFold(l.schema, c.schema)
		}) {
			b.fail(sqlerr.At(item.Location(), "the table name %q is ambiguous: FROM has it more than once", c.table).
				WithHint("give each an alias, as in %s AS a", parse.Quote(c.table)))
		}
	}
}

// fromItem binds a table, subquery, function or join. With LATERAL it sees the items before it.
func (b *binder) fromItem(n *parse.Node, before []binding, outer *scope) (logical.Node, []binding) {
	if b.stopped() {
		return oneRow(), nil
	}
	switch n.Kind() {
	case "RangeVar":
		return b.table(n, outer)
	case "JoinExpr":
		return b.join(n, before, outer)
	case "RangeFunction":
		return b.tableFunction(n, outer.within("FROM", before))
	case "RangeSubselect":
		s := outer.within("FROM", before)
		if !n.Flag("lateral") {
			s.bindings, s.unreachable = nil, before
		}
		r := b.query(n.Child("subquery"), s)
		return r.node, b.aliased(n, "", r.columns)
	case "RangeTableSample":
		return b.tableSample(n, outer)
	}
	b.unsupported(n.Location(), "JSON_TABLE or XMLTABLE", "read a table, a subquery, read_parquet or read_sql")
	return oneRow(), nil
}

// aliased names an item's columns under its alias, or else under its own name.
func (b *binder) aliased(item *parse.Node, name string, columns []expr.Column) []binding {
	alias := item.Child("alias")
	if alias != nil {
		name = alias.Text("aliasname")
	}
	return bindingsOf(name, b.renamed(item.Location(), name, columns, alias.Names("colnames")))
}

func (b *binder) table(n *parse.Node, s *scope) (logical.Node, []binding) {
	schema, name := n.Text("schemaname"), n.Text("relname")
	if c := s.cte(name); c != nil && schema == "" {
		r := b.readCTE(c)
		return r.node, b.aliased(n, c.name, r.columns)
	}
	table, err := b.catalog.Table(b.ctx, schema, name)
	if table == nil && err == nil && (strings.EqualFold(schema, "main") || strings.EqualFold(schema, "public")) {
		table, err = b.catalog.Table(b.ctx, "", name)
	}
	switch {
	case err != nil:
		b.failWith(n.Location(), err)
	case table == nil || n.Text("catalogname") != "":
		b.fail(b.unknownTable(n.Location(), strings.TrimLeft(n.Text("catalogname")+"."+schema+"."+name, "."), s))
	}
	if b.err != nil {
		return oneRow(), nil
	}
	scan := b.scan(table, n.Child("alias").Text("aliasname"))
	bindings := b.aliased(n, name, scan.Read)
	if n.Child("alias") == nil {
		for i := range bindings {
			bindings[i].schema = schema
		}
	}
	return scan, bindings
}

func (b *binder) scan(table catalog.Table, alias string) *logical.Scan {
	fields := table.Fields()
	scan := &logical.Scan{Table: table, Alias: alias, Output: len(fields)}
	for i, field := range fields {
		scan.Read, scan.Fields = append(scan.Read, b.ids.Column(field.Name, field.Type)), append(scan.Fields, i)
	}
	b.noteKeys(scan)
	return scan
}

func (b *binder) tableSample(n *parse.Node, outer *scope) (logical.Node, []binding) {
	node, bindings := b.table(n.Child("relation"), outer)
	method, args := strings.Join(n.Names("method"), "."), n.List("args")
	if method != "bernoulli" && method != "system" || len(args) != 1 || n.Child("repeatable") != nil {
		b.unsupported(n.Location(), "this form of TABLESAMPLE", "write TABLESAMPLE BERNOULLI (percent), without REPEATABLE")
		return node, bindings
	}
	percent := b.constant(args[0], types.Double, "TABLESAMPLE", outer.within("TABLESAMPLE", nil))
	if percent.Null || !(percent.F64 >= 0 && percent.F64 <= 100) {
		b.fail(sqlerr.At(args[0].Location(), "TABLESAMPLE takes a percentage from 0 to 100, not %s", percent.SQL()))
	}
	return filtered(node, expr.Test(expr.OpLt, b.call(n.Location(), "random"), expr.Const(types.DoubleValue(percent.F64/100)))), bindings
}

func (b *binder) tableFunction(n *parse.Node, s *scope) (logical.Node, []binding) {
	call := n.List("functions")[0].List("items")[0]
	switch {
	case call.Kind() != "FuncCall":
		b.fail(sqlerr.At(call.Location(), "syntax error: FROM needs a table here, not a value").WithHint("write FROM (SELECT ...)"))
	case len(n.List("functions")) > 1 || n.List("coldeflist") != nil:
		b.unsupported(n.Location(), "ROWS FROM or a list of column types", "call one function, and cast its columns")
	case isSeries(functionName(call)):
		return b.seriesItem(n, call, s)
	case n.Flag("ordinality"):
		b.unsupported(n.Location(), "WITH ORDINALITY on "+functionName(call), "number the rows with row_number() OVER (ORDER BY ...)")
	default:
		if table, name := b.openFunction(call, s); table != nil {
			scan := b.scan(table, n.Child("alias").Text("aliasname"))
			bindings := b.aliased(n, name, scan.Read)
			if n.Child("alias") == nil {
				// Two calls need no aliases, so long as their names are not used.
				for i := range bindings {
					bindings[i].schema = strconv.Itoa(n.Location())
				}
			}
			return scan, bindings
		}
	}
	return oneRow(), nil
}

// openFunction asks the catalog for a table function, and gives the name that its table goes by.
func (b *binder) openFunction(call *parse.Node, s *scope) (catalog.Table, string) {
	name := functionName(call)
	var args []types.Value
	named := map[string]types.Value{}
	for _, arg := range call.List("args") {
		what := "an argument of " + name
		switch {
		case arg.Kind() == "NamedArgExpr":
			named[strings.ToLower(arg.Text("name"))] = b.constant(arg.Child("arg"), types.Null, what, s)
		case arg.Kind() == "A_Expr" && operatorName(arg) == "=" && bareName(arg.Child("lexpr")) != "":
			named[strings.ToLower(bareName(arg.Child("lexpr")))] = b.constant(arg.Child("rexpr"), types.Null, what, s)
		default:
			args = append(args, b.constant(arg, types.Null, what, s))
		}
	}
	if b.err != nil {
		return nil, ""
	}
	alias := name
	if name == parse.File {
		base := filepath.Base(args[0].Str)
		name, alias = "read_parquet", strings.TrimSuffix(base, filepath.Ext(base))
	}
	table, err := b.catalog.Function(b.ctx, name, args, named)
	switch {
	case err != nil:
		b.failWith(call.Location(), err)
		return nil, ""
	case table == nil:
		b.fail(sqlerr.At(call.Location(), "table function %q does not exist", name).
			WithHint("there are read_parquet, read_sql, generate_series, range, unnest and string_to_table"))
	}
	return table, alias
}
