package parse

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/syntax"
)

// lowering turns PostgreSQL's tree into the typed one. It takes the markers of the translation out again, and
// refuses what the typed tree has no place for. It keeps the first fault and goes on.
type lowering struct {
	*translation
	// bracketedTokens counts the tokens within the names that were also read as lists.
	bracketedTokens int
	// parameters has the name of each parameter, by its offset.
	parameters map[int]string
	refused    *sqlerr.Error
}

func (l *lowering) fail(fault *sqlerr.Error) {
	if l.refused == nil {
		fault.Length, l.refused = l.extent(fault.Offset), fault
	}
}

func (l *lowering) unsupported(n *node, what, instead string) {
	l.fail(Unsupported(l.place(n).At, what, instead))
}

func statementName(n *node) string { return strings.ToUpper(strings.TrimSuffix(n.kind, "Stmt")) }

func (l *lowering) query(n *node) *syntax.Query {
	switch {
	case !isQuery(n):
		l.fail(readOnly(l.place(n).At, statementName(n)))
	case n.child("intoClause") != nil:
		l.fail(readOnly(l.place(n.child("intoClause")).At, "SELECT INTO"))
	case n.list("lockingClause") != nil:
		l.fail(sqlerr.New("FOR UPDATE and FOR SHARE are refused: sources are read-only").
			WithHint("leave the clause out"))
	}
	if l.refused != nil {
		return &syntax.Query{Body: &syntax.Select{}}
	}
	return &syntax.Query{
		Place:     l.place(n),
		With:      each(n.child("withClause").list("ctes"), l.cte),
		Recursive: n.child("withClause").flag("recursive"),
		Body:      l.body(n),
		OrderBy:   each(n.list("sortClause"), l.sortKey),
		Limit:     l.expr(n.child("limitCount")),
		Offset:    l.expr(n.child("limitOffset")),
		WithTies:  n.text("limitOption") == "LIMIT_OPTION_WITH_TIES",
	}
}

func (l *lowering) cte(n *node) *syntax.CTE {
	if n.child("search_clause") != nil || n.child("cycle_clause") != nil {
		l.unsupported(n, "SEARCH or CYCLE", "keep a depth or a path in a column, and test it in WHERE")
	}
	return &syntax.CTE{
		Place:        l.place(n),
		Name:         n.text("ctename"),
		Columns:      n.names("aliascolnames"),
		Materialized: n.text("ctematerialized") == "CTEMaterializeAlways",
		Query:        l.query(n.child("ctequery")),
	}
}

func (l *lowering) body(n *node) syntax.Body {
	// The body is the query without its WITH, ORDER BY and LIMIT.
	inner := &node{kind: n.kind, fields: slices.DeleteFunc(slices.Clone(n.fields), func(f field) bool {
		return slices.Contains([]string{"withClause", "sortClause", "limitCount", "limitOffset"}, f.name)
	})}
	l.locate(inner, noToken)
	place := l.place(inner)
	switch {
	case n.child("larg") != nil:
		return &syntax.SetOperation{
			Place:    place,
			Keywords: l.setKeywords(n.child("rarg")),
			Operator: syntax.SetOperator(strings.TrimPrefix(n.text("op"), "SETOP_")),
			All:      n.flag("all"),
			ByName:   l.byName(l.at(l.setKeywords(n.child("rarg")).End - 1)),
			Left:     l.query(n.child("larg")),
			Right:    l.query(n.child("rarg")),
		}
	case n.list("valuesLists") != nil:
		return &syntax.Values{Place: place, Rows: each(n.list("valuesLists"), func(row *node) *syntax.Row {
			return &syntax.Row{Place: l.place(row), Items: l.exprs(row.list("items"))}
		})}
	}
	return l.selectBody(n, place)
}

func (l *lowering) selectBody(n *node, place syntax.Place) *syntax.Select {
	s := &syntax.Select{
		Place:         place,
		Distinct:      n.list("distinctClause") != nil,
		From:          each(n.list("fromClause"), l.table),
		Items:         l.items(n.list("targetList")),
		Where:         l.expr(n.child("whereClause")),
		GroupBy:       l.exprs(n.list("groupClause")),
		GroupDistinct: n.flag("groupDistinct"),
		Having:        l.expr(n.child("havingClause")),
	}
	// A plain DISTINCT is a list of one empty node.
	if keys := n.list("distinctClause"); s.Distinct && keys[0].kind != "" {
		s.DistinctOn = l.exprs(keys)
	}
	for _, definition := range n.list("windowClause") {
		if definition.text("name") == markQualify {
			s.Qualify = l.expr(definition.list("partitionClause")[0])
			continue
		}
		window := l.window(definition)
		window.Name = definition.text("name")
		s.Windows = append(s.Windows, window)
	}
	return s
}

// items lowers a select list, in which the changes to a star follow it as further items.
func (l *lowering) items(list []*node) (items []*syntax.Item) {
	var star *syntax.Star
	for _, n := range list {
		value := n.child("val")
		changes, isChange := l.starChanges(value)
		switch {
		case !isChange:
			item := l.item(n)
			items = append(items, item)
			star, _ = item.Value.(*syntax.Star)
		case star == nil:
			l.fail(sqlerr.At(l.place(n).At, "syntax error: EXCLUDE, REPLACE and RENAME must follow a star"))
		default:
			star.Changes, star.End = append(star.Changes, changes...), l.place(n).End
			items[len(items)-1].End = star.End
		}
	}
	return items
}

func (l *lowering) item(n *node) *syntax.Item {
	return &syntax.Item{Place: l.place(n), Value: l.expr(n.child("val")), Alias: n.text("name")}
}

func (l *lowering) starChanges(n *node) (changes []*syntax.StarChange, isChange bool) {
	column := func(n *node) *syntax.ColumnRef {
		ref, isRef := l.expr(n).(*syntax.ColumnRef)
		if !isRef {
			l.fail(sqlerr.At(l.place(n).At, "EXCLUDE and RENAME take names of columns"))
		}
		return ref
	}
	if n.lastName("funcname") == markExclude {
		return each(n.list("args"), func(arg *node) *syntax.StarChange {
			return &syntax.StarChange{Place: l.place(arg), Column: column(arg)}
		}), true
	}
	items := n.child("subselect").list("targetList")
	if len(items) == 0 {
		return nil, false
	}
	mark := items[0].child("val").lastName("fields")
	if mark != markReplace && mark != markRename {
		return nil, false
	}
	return each(items[1:], func(item *node) *syntax.StarChange {
		change := &syntax.StarChange{Place: l.place(item)}
		switch {
		case item.text("name") == "":
			l.fail(sqlerr.At(change.At, "syntax error: each item of REPLACE or RENAME needs AS and a name"))
		case mark == markRename:
			change.Column, change.NewName = column(item.child("val")), item.text("name")
		default:
			change.Replacement = l.item(item)
		}
		return change
	}), true
}

func (l *lowering) sortKey(n *node) *syntax.SortKey {
	if n.text("sortby_dir") == "SORTBY_USING" {
		l.unsupported(n, "ORDER BY ... USING", "write ASC or DESC")
	}
	key := &syntax.SortKey{Place: l.place(n), Value: l.expr(n.child("node"))}
	key.Descending = n.text("sortby_dir") == "SORTBY_DESC"
	switch n.text("sortby_nulls") {
	case "SORTBY_NULLS_FIRST":
		key.Nulls = syntax.NullsFirst
	case "SORTBY_NULLS_LAST":
		key.Nulls = syntax.NullsLast
	}
	return key
}

func alias(owner *node) syntax.Alias {
	return syntax.Alias{Name: owner.child("alias").text("aliasname"), Columns: owner.child("alias").names("colnames")}
}

func (l *lowering) table(n *node) syntax.Table {
	switch n.kind {
	case "RangeVar":
		if n.text("relname") == markStatement {
			return l.reshapingStatement(int(n.at))
		}
		return l.namedTable(n)
	case "RangeTableSample":
		return l.sampledTable(n)
	case "JoinExpr":
		if right := n.child("rarg"); right.text("relname") == markSuffix {
			return l.reshapingSuffix(l.table(n.child("larg")), int(right.at), alias(right))
		}
		return l.join(n)
	case "RangeFunction":
		return l.tableFunction(n)
	case "RangeSubselect":
		query := l.query(n.child("subquery"))
		return &syntax.DerivedTable{Place: l.place(n), Lateral: n.flag("lateral"), Query: query, Alias: alias(n)}
	}
	l.unsupported(n, "JSON_TABLE or XMLTABLE", "read a table, a subquery, read_parquet or read_sql")
	return nil
}

func (l *lowering) namedTable(n *node) *syntax.NamedTable {
	if strings.HasPrefix(n.text("relname"), marker) {
		l.fail(sqlerr.At(l.place(n).At, "syntax error: "+
			"a SEMI, ANTI or ASOF JOIN needs a table before it, and ON or USING"))
	}
	return &syntax.NamedTable{
		Place:   l.place(n),
		Catalog: n.text("catalogname"),
		Schema:  n.text("schemaname"),
		Name:    n.text("relname"),
		Alias:   alias(n),
	}
}

func (l *lowering) sampledTable(n *node) *syntax.NamedTable {
	table, method, args := l.namedTable(n.child("relation")), strings.Join(n.names("method"), "."), n.list("args")
	if method != "bernoulli" && method != "system" || len(args) != 1 || n.child("repeatable") != nil {
		l.unsupported(n, "this form of TABLESAMPLE", "write TABLESAMPLE BERNOULLI (percent), without REPEATABLE")
		return table
	}
	table.Sample = &syntax.Sample{Place: l.place(n), Percent: l.expr(args[0])}
	table.Sample.Start, table.End = l.tokens[n.at-1].Start, table.Sample.End
	return table
}

func (l *lowering) tableFunction(n *node) syntax.Table {
	call := n.list("functions")[0].list("items")[0]
	isFile := call.lastName("funcname") == markFile
	switch {
	case !call.is("FuncCall"):
		l.fail(sqlerr.At(l.place(call).At, "syntax error: FROM needs a table here, not a value").
			WithHint("write FROM (SELECT ...)"))
	case len(n.list("functions")) > 1 || n.list("coldeflist") != nil:
		l.unsupported(n, "ROWS FROM or a list of column types", "call one function, and cast its columns")
	case isFile && n.flag("ordinality"):
		l.unsupported(n, "WITH ORDINALITY on a file", "number the rows with row_number() OVER (ORDER BY ...)")
	case isFile:
		return &syntax.File{Place: l.place(n), Path: call.list("args")[0].child("sval").text("sval"), Alias: alias(n)}
	default:
		ordinality := n.flag("ordinality")
		return &syntax.TableFunction{Place: l.place(n), Call: l.call(call), Ordinality: ordinality, Alias: alias(n)}
	}
	return nil
}

func (l *lowering) join(n *node) *syntax.Join {
	left, kind := n.child("larg"), syntax.InnerJoin
	switch mark := left.child("rarg").text("relname"); {
	case mark == markSemi:
		left, kind = left.child("larg"), syntax.SemiJoin
	case mark == markAnti:
		left, kind = left.child("larg"), syntax.AntiJoin
	case n.text("jointype") == "JOIN_LEFT":
		kind = syntax.LeftJoin
	case n.text("jointype") == "JOIN_RIGHT":
		kind = syntax.RightJoin
	case n.text("jointype") == "JOIN_FULL":
		kind = syntax.FullJoin
	}
	isAsOf := left.child("rarg").text("relname") == markAsOf
	if isAsOf {
		left = left.child("larg")
	}
	join := &syntax.Join{
		Place:      l.place(n),
		Clause:     l.place(n),
		Kind:       kind,
		AsOf:       isAsOf,
		Left:       l.table(left),
		Right:      l.table(n.child("rarg")),
		On:         l.expr(n.child("quals")),
		Natural:    n.flag("isNatural"),
		Using:      n.names("usingClause"),
		UsingAlias: n.child("join_using_alias").text("aliasname"),
		Alias:      alias(n),
	}
	if after := l.over(int(left.last), ")") + 1; left.at != noToken && after <= int(n.last) {
		join.Clause.Start = l.tokens[after].Start
	}
	return join
}

// The bits of PostgreSQL's frameOptions. Each bit for a frame's end is the next after that for its start.
const (
	frameWritten            = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameUnboundedPreceding = 0x20
	frameUnboundedFollowing = 0x80
	frameCurrentRow         = 0x200
	framePreceding          = 0x800
	frameExcludeCurrentRow  = 0x8000
	frameExcludeGroup       = 0x10000
	frameExcludeTies        = 0x20000
)

func (l *lowering) window(n *node) *syntax.Window {
	window := &syntax.Window{
		Place:       l.place(n),
		Base:        n.text("refname"),
		PartitionBy: l.exprs(n.list("partitionClause")),
		OrderBy:     each(n.list("orderClause"), l.sortKey),
	}
	options := n.number("frameOptions")
	if options&frameWritten == 0 {
		return window
	}
	window.Frame = &syntax.Frame{
		Start: syntax.Bound{Kind: boundKind(options), Offset: l.expr(n.child("startOffset"))},
		End:   syntax.Bound{Kind: boundKind(options >> 1), Offset: l.expr(n.child("endOffset"))},
	}
	switch {
	case options&frameRows != 0:
		window.Frame.Unit = syntax.Rows
	case options&frameGroups != 0:
		window.Frame.Unit = syntax.Groups
	}
	switch {
	case options&frameExcludeCurrentRow != 0:
		window.Frame.Exclude = syntax.ExcludeCurrentRow
	case options&frameExcludeGroup != 0:
		window.Frame.Exclude = syntax.ExcludeGroup
	case options&frameExcludeTies != 0:
		window.Frame.Exclude = syntax.ExcludeTies
	}
	return window
}

func boundKind(options int) syntax.BoundKind {
	switch {
	case options&frameUnboundedPreceding != 0:
		return syntax.UnboundedPreceding
	case options&frameUnboundedFollowing != 0:
		return syntax.UnboundedFollowing
	case options&frameCurrentRow != 0:
		return syntax.CurrentRow
	case options&framePreceding != 0:
		return syntax.Preceding
	}
	return syntax.Following
}
