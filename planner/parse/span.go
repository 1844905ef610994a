package parse

import "github.com/daftui/daftui/planner/syntax"

// PostgreSQL's tree gives one token for a node, and none for some. This file finds the first and the last.
//
// A construct covers its own token and its children. It also covers every parenthesis that it would otherwise
// leave unmatched, which takes in the end of f(a) and the start of (a + b) * c. What remains is the words that
// belong to no child, such as END or DESC, and those are added by the kind of the node.

// locate sets the tokens of a node whose children have theirs. own is its own token, or noToken.
func (t *translation) locate(n *node, own int) {
	n.at, n.first, n.last = int32(own), int32(own), int32(own)
	include := func(child *node) {
		switch {
		case child == nil || child.at == noToken:
		case n.at == noToken:
			n.at, n.first, n.last = child.at, child.first, child.last
		default:
			n.first, n.last = min(n.first, child.first), max(n.last, child.last)
		}
	}
	for _, f := range n.fields {
		include(f.node)
		for _, item := range f.list {
			include(item)
		}
	}
	if n.at != noToken {
		first, last := t.balanced(int(n.first), int(n.last))
		t.cover(n, t.firstWord(n, first, own), t.lastWord(n, last, own))
	}
}

// cover extends a node over some tokens.
func (t *translation) cover(n *node, first, last int) {
	first, last = t.balanced(min(first, int(n.first)), min(max(last, int(n.last)), len(t.tokens)-1))
	n.first, n.last = int32(first), int32(last)
}

// balanced extends a range of tokens until no parenthesis or bracket in it is unmatched.
func (s *source) balanced(first, last int) (int, int) {
	end := func(open int) int { return min(s.closer(open), len(s.tokens)-1) }
	if s.opens(last) {
		last = end(last)
	}
	if s.closes(first) {
		first = max(s.opener(first), 0)
	}
	for s.enclosing(first) != s.enclosing(last) {
		if open := s.enclosing(last); open >= first && end(open) > last {
			last = end(open)
		} else if s.enclosing(first) != noToken {
			first = s.enclosing(first)
		} else {
			break
		}
	}
	return first, last
}

// parenthesized extends a range of tokens over the parentheses that hold nothing else.
func (s *source) parenthesized(first, last int) (int, int) {
	for s.text(first-1) == "(" && s.closer(first-1) == last+1 {
		first, last = first-1, last+1
	}
	return first, last
}

func (t *translation) firstWord(n *node, first, own int) int {
	switch {
	case n.kind == "A_Expr" && t.isUnit(own) && t.is(first-1, "interval"):
		return first - 1
	case n.kind == "RangeSubselect" || n.kind == "RangeFunction":
		if first, _ = t.parenthesized(first, int(n.last)); t.is(first-1, "lateral") {
			return first - 1
		}
	case n.child("withClause") != nil:
		return t.backTo(first, "with")
	case isQuery(n) && (first == t.first || t.planned[first] == selectStatement):
		// No word of the user's begins this query.
	case isQuery(n) && t.text(first) == "(" && t.is(first-1, "in") && t.text(first+1) == ")":
		// The translation made this query of an empty list.
	case isQuery(n) && n.child("larg") == nil:
		return t.backTo(first, "select", "values", "table", "from")
	}
	return first
}

// backTo finds the last of the given words at or before a token.
func (s *source) backTo(i int, words ...string) int {
	for i > 0 && !s.is(i, words...) {
		i--
	}
	return i
}

// isQuery also recognizes the sides of a set operation, which have no kind.
func isQuery(n *node) bool { return n.field("limitOption") != nil }

func (t *translation) lastWord(n *node, last, own int) int {
	switch n.kind {
	case "ColumnRef":
		return own + 2*(len(n.list("fields"))-1)
	case "A_Const":
		return t.endOfLiteral(own)
	case "FuncCall":
		return t.endOfCall(n, last, own)
	case "SQLValueFunction", "RowExpr", "A_ArrayExpr", "GroupingSet":
		if t.opens(last+1) && last == own {
			return last + 1
		}
	case "TypeCast":
		if t.is(own, "cast", "try_cast") {
			return last
		}
		return t.endOfType(n.child("typeName"), last, own)
	case "CaseExpr":
		return last + 1
	case "NullTest", "BooleanTest":
		return t.over(own-1, "is", "not") + 1
	case "CollateClause":
		return own + 2*len(n.list("collname")) - 1
	case "SortBy":
		_, last = t.parenthesized(int(n.first), last)
		if last = t.over(last, "asc", "desc"); t.is(last+1, "nulls") {
			return last + 2
		}
	case "JoinExpr":
		if _, end := t.parenthesized(int(n.child("rarg").first), int(n.child("rarg").last)); t.is(end+1, "using") {
			return end + 2
		}
	case "RangeFunction":
		if n.flag("ordinality") {
			return last + 2
		}
	}
	if isQuery(n) && (n.child("limitCount") != nil || n.child("limitOffset") != nil) {
		return t.over(last, "fetch", "first", "next", "row", "rows", "only", "with", "ties")
	}
	return last
}

// over gives the last of the given words that follow a token, or else that token.
func (s *source) over(i int, words ...string) int {
	for s.is(i+1, words...) {
		i++
	}
	return i
}

// endOfLiteral allows for a minus sign, which the parser makes part of a number, and for a string in pieces.
func (t *translation) endOfLiteral(i int) int {
	for t.is(i, "-", "(") && (t.is(i+1, "-", "(") || t.kind(i+1) == Number) {
		i++
	}
	if t.startsUnicodeEscape(i) {
		i += 2
	}
	for t.kind(i) == String && t.kind(i+1) == String {
		i++
	}
	return i
}

func (t *translation) endOfCall(n *node, last, own int) int {
	open := own + 1
	for t.text(open) == "." {
		open += 2
	}
	if t.opens(open) {
		last = max(last, t.closer(open))
	}
	if n.child("over").text("name") != "" {
		last = max(last, int(n.child("over").last))
	}
	return last
}

// endOfType finds the end of value::type and of INTERVAL 'value' unit.
func (t *translation) endOfType(name *node, last, own int) int {
	if name.lastName("names") == "interval" {
		for t.isUnit(last+1) || t.is(last+1, "to") {
			last++
		}
	}
	if t.text(own) == "::" {
		if last = t.over(last, "precision", "varying"); t.is(last+1, "with", "without") && t.is(last+2, "time") {
			last += 3
		}
		for n := len(name.list("arrayBounds")); n > 0 && t.opens(last+1); n-- {
			last = t.closer(last + 1)
		}
	}
	return last
}

// setKeywords gives the place of the set operator that stands before a right side.
func (s *source) setKeywords(right *node) syntax.Place {
	if right.at == noToken {
		return s.place(right)
	}
	first := int32(s.backTo(int(right.first), "union", "intersect", "except"))
	return s.place(&node{at: first, first: first, last: int32(s.over(int(first), "all", "distinct"))})
}

// place gives the bytes of a node in the user's text.
func (s *source) place(n *node) syntax.Place {
	if n == nil || n.at == noToken {
		return syntax.Place{End: len(s.sql), At: noToken}
	}
	return syntax.Place{Start: s.tokens[n.first].Start, End: s.tokens[n.last].End, At: s.tokens[n.at].Start}
}
