package parse

import "strings"

// PostgreSQL's grammar allows a subscript or a field only after a name or a parenthesis. A cast may follow any operand,
// binds as tightly, and its type takes expressions as sizes. So these pass through the parser as casts to a mark:
//
//	f(x)[1].a              f(x) ::index(1) ::field("a")
//	{a: 1}                 struct_pack("a" => 1)
//	MAP {k: v}             map((k, v))
//	x -> x + 1             lambda("x", x + 1)
//	[x + 1 for x in l]     comprehension(x + 1, "x", l)
//	x IN l                 x IN (container(l))
//	STRUCT(a INT)          struct("a"::INT)
//	MAP(TEXT, INT)         map(NULL::TEXT, NULL::INT)
const (
	markIndex, markSlice    = marker + "index", marker + "slice"
	markField, markAllField = marker + "field", marker + "all fields"
	// markOpenEnd is a column in place of a slice's missing bound.
	markOpenEnd         = marker + "open end"
	markMap, markLambda = marker + "map", marker + "lambda"
	markComprehension   = marker + "comprehension"
	markContainer       = marker + "container"
)

// planNested plans the replacements for the syntax of lists, structs, maps and lambdas.
func (t *translation) planNested() {
	for i, token := range t.tokens {
		if _, planned := t.planned[i]; planned || token.Kind == Identifier {
			continue
		}
		switch t.word(i) {
		case "in":
			t.planContainer(i + 1)
		case "[":
			t.planBracket(i)
		case "{":
			t.planBrace(i)
		case ".":
			t.planField(i)
		case ",":
			t.planLambda(i + 1)
		case "::":
			t.planType(i + 1)
		case "(":
			if t.is(i-1, "cast", "try_cast") {
				t.planType(t.skipTo(i+1, func(i int) bool { return t.is(i, "as", ")") }) + 1)
			}
		}
	}
}

// separators lists the tokens of one spelling that stand directly within the bracket that opens at a token.
func (s *source) separators(open int, spelling string) (found []int) {
	stops := func(i int) bool { return s.text(i) == spelling || s.closes(i) }
	for i := s.skipTo(open+1, stops); s.text(i) == spelling; i = s.skipTo(i+1, stops) {
		found = append(found, i)
	}
	return found
}

// isSubscript tells the bracket of l[1] from one that starts a list.
func (s *source) isSubscript(i int) bool {
	return s.endsOperand(i-1) && (s.tokens[i-1].End == s.tokens[i].Start || s.kind(i-1) == Identifier)
}

func (t *translation) planBracket(i int) {
	end := t.closer(i)
	switch {
	case t.is(i-1, "array"), t.text(end) != "]":
	case !t.isSubscript(i):
		t.planList(i, end)
	case end > i+1: // Empty brackets end a type.
		mark := markIndex
		if colons := t.separators(i, ":"); len(colons) > 0 {
			colon, open := colons[0], doubleQuoted(markOpenEnd)
			mark, t.planned[colon] = markSlice, choose(colon == i+1, open)+","+choose(colon == end-1, open)
		}
		t.planned[i], t.planned[end] = "::"+doubleQuoted(mark)+"(", ")"
	}
}

// planList plans a list that is written out, or a comprehension.
func (t *translation) planList(open, end int) {
	loop := t.skipTo(open+1, func(i int) bool { return i == end || t.is(i, "for", ",") })
	if !t.is(loop, "for") || !t.isName(loop+1) || !t.is(loop+2, "in") {
		t.planned[open] = "ARRAY["
		t.dropTrailingComma(end)
		return
	}
	t.planned[open], t.planned[end] = doubleQuoted(markComprehension)+"(", ")"
	t.planned[loop], t.planned[loop+1], t.planned[loop+2] = ",", t.quoted(t.name(loop+1)), ","
	if test := t.skipTo(loop+4, func(i int) bool { return i >= end || t.is(i, "if") }); test < end {
		t.planned[test] = ","
	}
}

func (t *translation) dropTrailingComma(end int) {
	if t.text(end-1) == "," && !t.opens(end-2) {
		t.planned[end-1] = ""
	}
}

// planContainer plans what follows IN without parentheses: a name or a list, with any calls, fields and subscripts.
func (t *translation) planContainer(first int) {
	if !t.isName(first) && t.text(first) != "[" || t.is(t.enclosing(first)-1, "position") {
		return
	}
	last := first
	for {
		if t.opens(last) {
			last = t.closer(last)
		}
		switch {
		case t.is(last+1, "(", "["):
			last++
		case t.is(last+1, ".") && t.isName(last+2):
			last += 2
		default:
			t.planned[first-1], t.closing[last] = "IN ("+doubleQuoted(markContainer)+"(", t.closing[last]+2
			return
		}
	}
}

func (t *translation) planField(dot int) {
	switch {
	case !t.closes(dot-1) && !t.isFieldDot(dot-2):
	case t.text(dot+1) == "*":
		t.planned[dot] = "::" + doubleQuoted(markAllField)
	case t.isName(dot + 1):
		t.planned[dot], t.planned[dot+1] = "::"+doubleQuoted(markField)+"(", t.quoted(t.name(dot+1))+")"
	}
}

// isFieldDot tells a dot that planField has replaced from that of a dotted name.
func (t *translation) isFieldDot(i int) bool { return t.text(i) == "." && t.planned[i] != "" }

func (t *translation) planBrace(i int) {
	end, colons := t.closer(i), t.separators(i, ":")
	if t.text(end) != "}" {
		return
	}
	if t.is(i-1, "map") {
		entries := end > i+1
		t.planned[i-1] = doubleQuoted(markMap)
		t.planned[i], t.planned[end] = "("+choose(entries, "("), choose(entries, ")")+")"
		for _, colon := range colons {
			t.planned[colon] = ","
		}
		for _, comma := range t.separators(i, ",") {
			t.planned[comma] = "),("
		}
		t.dropTrailingComma(end)
		return
	}
	t.planned[i], t.planned[end] = "struct_pack(", ")"
	t.dropTrailingComma(end)
	for _, colon := range colons {
		t.planned[colon] = "=>"
		if key := t.text(colon - 1); key[0] == '\'' {
			t.planned[colon-1] = t.quoted(strings.ReplaceAll(key[1:len(key)-1], "''", "'"))
		} else if t.isName(colon - 1) {
			t.planned[colon-1] = t.quoted(t.name(colon - 1))
		}
	}
}

// planLambda plans an argument that starts at a token, if it is a lambda. Since -> also reads JSON, it starts a lambda
// only in the functions that take one.
func (t *translation) planLambda(first int) {
	function := t.enclosing(first-1) - 1
	_, verb, _ := strings.Cut(t.word(function), "_")
	if verb != "transform" && verb != "apply" && verb != "filter" && verb != "reduce" {
		return
	}
	call, arrow := doubleQuoted(markLambda)+"(", first+1
	switch {
	case t.is(first, "lambda") && t.isName(first+1):
		for arrow = first + 2; t.text(arrow) == "," && t.isName(arrow+1); {
			arrow += 2
		}
		if t.text(arrow) != ":" {
			return
		}
	case t.text(first) == "(" && t.text(t.closer(first)+1) == "->":
		arrow, t.planned[t.closer(first)] = t.closer(first)+1, ""
	case t.isName(first) && t.text(arrow) == "->":
		call += t.quoted(t.name(first))
	default:
		return
	}
	t.planned[first], t.planned[arrow] = call, ","
	t.closing[t.skipTo(arrow+1, func(i int) bool { return t.text(i) == "," || t.closes(i) })-1]++
}

// planType plans the type whose name starts at a token.
func (t *translation) planType(name int) {
	next := name + 1
	if t.text(next) == "(" {
		isStruct, isMap := t.is(name, "struct", "row"), t.is(name, "map")
		for _, before := range append(t.separators(next, ","), next) {
			switch {
			case isMap:
				t.planned[before] = t.text(before) + "NULL::"
				t.planType(before + 1)
			case isStruct && t.isName(before+1):
				t.planned[name], t.planned[before+1] = "struct", t.quoted(t.name(before+1))+"::"
				t.planType(before + 2)
			}
		}
		next = t.closer(next) + 1
	}
	// As in PostgreSQL, the size in INTEGER[3] means nothing.
	for ; t.text(next) == "["; next = t.closer(next) + 1 {
		if t.kind(next+1) == Number && t.closer(next) == next+2 {
			t.planned[next] = "["
		}
	}
}
