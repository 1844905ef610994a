package parse

import (
	"strings"

	"github.com/daftui/daftui/planner/syntax"
)

func (p *sqliteParser) startsQuery(i int) bool { return p.is(i, "select", "values", "with") }

// query reads a SELECT statement. Its set operators apply from left to right.
func (p *sqliteParser) query() *syntax.Query {
	first, query := p.next, &syntax.Query{}
	if p.accept("with") {
		// In SQLite, a CTE that reads its own name is recursive with or without the word.
		p.accept("recursive")
		query.With, query.Recursive = commaList(p, p.cte), true
	}
	start := p.next
	query.Body = p.simpleBody()
	for p.sees("union", "intersect", "except") {
		whole := func(body syntax.Body) *syntax.Query { return &syntax.Query{Place: body.Span(), Body: body} }
		at, operator := p.next, syntax.SetOperator(strings.ToUpper(p.word(p.next)))
		p.next++
		all := operator == syntax.Union && p.accept("all")
		keywords := p.since(at, at)
		left, right := whole(query.Body), whole(p.simpleBody())
		query.Body = &syntax.SetOperation{
			Place: p.since(start, at), Keywords: keywords, Operator: operator, All: all, Left: left, Right: right,
		}
	}
	query.OrderBy = p.orderBy()
	if p.accept("limit") {
		switch query.Limit = p.expression(); {
		case p.accept("offset"):
			query.Offset = p.expression()
		case p.accept(","):
			query.Offset, query.Limit = query.Limit, p.expression()
		}
	}
	query.Place = p.since(first, first)
	return query
}

func (p *sqliteParser) cte() *syntax.CTE {
	first, cte := p.next, &syntax.CTE{}
	if cte.Name = p.readName(); p.sees("(") {
		cte.Columns = p.nameList()
	}
	p.expect("as")
	cte.Materialized = !p.accept("not", "materialized") && p.accept("materialized")
	cte.Query = inParentheses(p, p.query)
	cte.Place = p.since(first, first)
	return cte
}

// simpleBody reads one side of a set operation.
func (p *sqliteParser) simpleBody() syntax.Body {
	first := p.next
	if p.accept("values") {
		rows := commaList(p, func() *syntax.Row {
			first := p.next
			items := inParentheses(p, p.expressions)
			return &syntax.Row{Place: p.since(first, first), Items: items}
		})
		return &syntax.Values{Place: p.since(first, first), Rows: rows}
	}
	p.expect("select")
	n := &syntax.Select{Distinct: !p.accept("all") && p.accept("distinct")}
	n.Items = commaList(p, p.item)
	if p.accept("from") {
		n.From = p.tables()
	}
	if p.accept("where") {
		n.Where = p.expression()
	}
	if p.accept("group", "by") {
		n.GroupBy = p.expressions()
	}
	if p.accept("having") {
		n.Having = p.expression()
	}
	if p.accept("window") {
		n.Windows = commaList(p, func() *syntax.Window {
			name := p.readName()
			p.expect("as")
			window := inParentheses(p, p.window)
			window.Name = name
			return window
		})
	}
	n.Place = p.since(first, first)
	return n
}

func (p *sqliteParser) item() *syntax.Item {
	first := p.next
	var qualifier []string
	if p.is(first+1, ".") && p.is(first+2, "*") {
		qualifier = []string{p.readName()}
		p.expect(".")
	}
	if p.accept("*") {
		place := p.since(first, first)
		return &syntax.Item{Place: place, Value: &syntax.Star{Place: place, Qualifier: qualifier}}
	}
	value, alias := p.expression(), p.alias()
	return &syntax.Item{Place: p.since(first, first), Value: value, Alias: alias}
}

func (p *sqliteParser) orderBy() []*syntax.SortKey {
	if !p.accept("order", "by") {
		return nil
	}
	return commaList(p, func() *syntax.SortKey {
		first, key := p.next, &syntax.SortKey{}
		key.Value = p.expression()
		switch key.Descending = !p.accept("asc") && p.accept("desc"); {
		case p.accept("nulls", "first"):
			key.Nulls = syntax.NullsFirst
		case p.accept("nulls", "last"):
			key.Nulls = syntax.NullsLast
		}
		key.Place = p.since(first, first)
		return key
	})
}

var joinWords = []string{"natural", "left", "right", "full", "outer", "inner", "cross"}

// tables reads a FROM clause. A comma holds as tightly as JOIN does, so it gives a list only if it has no other join.
func (p *sqliteParser) tables() []syntax.Table {
	first := p.next
	joined := p.table()
	list := []syntax.Table{joined}
	for p.sees(",", "join") || p.sees(joinWords...) {
		start, join := p.next, &syntax.Join{Left: joined}
		comma := p.accept(",")
		if !comma {
			join.Kind, join.Natural = p.joinOperator()
		}
		switch join.Right = p.table(); {
		case p.accept("on"):
			join.On = p.expression()
		case p.accept("using"):
			join.Using = p.nameList()
		}
		join.Place, join.Clause, joined = p.since(first, start), p.since(start, start), join
		if comma && join.On == nil && join.Using == nil && list != nil {
			list = append(list, join.Right)
		} else {
			list = nil
		}
	}
	if list == nil {
		return []syntax.Table{joined}
	}
	return list
}

// joinOperator reads the words up to JOIN, which may come in any order.
func (p *sqliteParser) joinOperator() (kind syntax.JoinKind, natural bool) {
	var left, right bool
	for ; p.sees(joinWords...); p.next++ {
		natural = natural || p.sees("natural")
		left, right = left || p.sees("left", "full"), right || p.sees("right", "full")
	}
	switch p.expect("join"); {
	case left && right:
		return syntax.FullJoin, natural
	case left:
		return syntax.LeftJoin, natural
	case right:
		return syntax.RightJoin, natural
	}
	return syntax.InnerJoin, natural
}

func (p *sqliteParser) table() syntax.Table {
	first := p.next
	if p.sees("(") && p.startsQuery(first+1) {
		query, alias := inParentheses(p, p.query), p.alias()
		return &syntax.DerivedTable{Place: p.since(first, first), Query: query, Alias: syntax.Alias{Name: alias}}
	}
	if p.sees("(") {
		tables := inParentheses(p, p.tables)
		if p.alias() != "" {
			p.handOver("an alias for tables in parentheses")
		}
		for _, right := range tables[1:] {
			tables[0] = &syntax.Join{Place: p.since(first, first), Clause: right.Span(), Left: tables[0], Right: right}
		}
		return tables[0]
	}
	table := p.tableName()
	if p.sees("(") {
		call := p.call(first, table.Name)
		alias := syntax.Alias{Name: p.alias()}
		return &syntax.TableFunction{Place: p.since(first, first), Call: call, Alias: alias}
	}
	table.Alias.Name = p.alias()
	// These two only steer SQLite's planner.
	if !p.accept("not", "indexed") && p.accept("indexed", "by") {
		p.readName()
	}
	table.Place = p.since(first, first)
	return table
}

func (p *sqliteParser) tableName() *syntax.NamedTable {
	first, table := p.next, &syntax.NamedTable{}
	if table.Name = p.readName(); p.accept(".") {
		table.Schema, table.Name = table.Name, p.readName()
	}
	table.Place = p.since(first, first)
	return table
}

// window reads what stands in the parentheses of OVER, or of a definition.
func (p *sqliteParser) window() *syntax.Window {
	first, window := p.next, &syntax.Window{}
	if p.seesName() && !p.sees("partition", "range", "rows", "groups") {
		window.Base = p.readName()
	}
	if p.accept("partition", "by") {
		window.PartitionBy = p.expressions()
	}
	switch window.OrderBy = p.orderBy(); {
	case p.accept("range"):
		window.Frame = p.frame(syntax.Range)
	case p.accept("rows"):
		window.Frame = p.frame(syntax.Rows)
	case p.accept("groups"):
		window.Frame = p.frame(syntax.Groups)
	}
	window.Place = p.since(first-1, first-1)
	return window
}

func (p *sqliteParser) frame(unit syntax.FrameUnit) *syntax.Frame {
	frame := &syntax.Frame{Unit: unit, End: syntax.Bound{Kind: syntax.CurrentRow}}
	between := p.accept("between")
	if frame.Start = p.frameBound(); between {
		p.expect("and")
		frame.End = p.frameBound()
	}
	start, end := frame.Start.Kind, frame.End.Kind
	if start > end || start == syntax.UnboundedFollowing || end == syntax.UnboundedPreceding {
		p.fail(p.errorAt(p.next-1, "a frame cannot start after it ends"))
	}
	switch {
	case p.accept("exclude", "no", "others"):
	case p.accept("exclude", "current", "row"):
		frame.Exclude = syntax.ExcludeCurrentRow
	case p.accept("exclude", "group"):
		frame.Exclude = syntax.ExcludeGroup
	case p.accept("exclude", "ties"):
		frame.Exclude = syntax.ExcludeTies
	}
	return frame
}

func (p *sqliteParser) frameBound() syntax.Bound {
	switch {
	case p.accept("unbounded", "preceding"):
		return syntax.Bound{Kind: syntax.UnboundedPreceding}
	case p.accept("unbounded", "following"):
		return syntax.Bound{Kind: syntax.UnboundedFollowing}
	case p.accept("current", "row"):
		return syntax.Bound{Kind: syntax.CurrentRow}
	}
	offset := p.expression()
	if p.accept("preceding") {
		return syntax.Bound{Kind: syntax.Preceding, Offset: offset}
	}
	p.expect("following")
	return syntax.Bound{Kind: syntax.Following, Offset: offset}
}
