package parse

import (
	"cmp"
	"strconv"
	"strings"
)

// restore puts the user's text back into a node: its place in that text, and
// names as they were spelled, where the parser folded or never saw them.
func (t *translation) restore(n *Node) {
	first := -1
	if n.location >= 0 {
		first = t.token(n.location)
		n.location = t.tokens[first].Start
	}
	if len(t.longNames) > 0 {
		t.restoreLongNames(n)
	}
	switch n.kind {
	case "TypeCast":
		if t.is(first, "try_cast") {
			n.kind = "TryCast"
		}
	case "A_Expr":
		t.restorePatternOperator(n, first)
	case "ColumnRef":
		for i, part := range n.List("fields") {
			t.respell(part.field("sval"), first+2*i)
		}
	case "RangeVar":
		for _, part := range []string{"catalogname", "schemaname", "relname"} {
			if f := n.field(part); f != nil {
				t.respell(f, first)
				first += 2
			}
		}
		t.respellAlias(n.Child("alias"), "aliasname", "colnames", first-1)
	case "ResTarget":
		t.respellLabel(n.field("name"), first)
	case "CommonTableExpr":
		t.respellAlias(n, "ctename", "aliascolnames", first)
	case "RangeSubselect", "RangeFunction", "JoinExpr":
		if alias := n.Child("alias"); alias != nil {
			t.respellAlias(alias, "aliasname", "colnames", t.at(n.Location()))
		}
	}
}

// restorePatternOperator gives the LIKE that stood in for GLOB or REGEXP the name of their operator: ~~~ or ~.
func (t *translation) restorePatternOperator(n *Node, i int) {
	negation := ""
	if t.is(i, "not") {
		negation, i = "!", i+1
	}
	if n.Text("kind") == "AEXPR_LIKE" && t.isPatternOperator(i) {
		n.List("name")[0].field("sval").text = negation + cmp.Or(choose(t.is(i, "glob"), "~~~"), "~")
	}
}

func (t *translation) restoreLongNames(n *Node) {
	for i := range n.fields {
		if digits, found := strings.CutPrefix(n.fields[i].text, marker); found {
			if index, err := strconv.Atoi(digits); err == nil && index >= 0 && index < len(t.longNames) {
				n.fields[i].text = t.longNames[index]
			}
		}
	}
}

func (t *translation) spells(f *field, i int) bool {
	return f != nil && t.isName(i) && strings.EqualFold(t.name(i), f.text)
}

func (t *translation) respell(f *field, i int) {
	if t.spells(f, i) {
		f.text = t.name(i)
	}
}

// respellLabel finds the alias that ends the select item starting at a token.
func (t *translation) respellLabel(f *field, i int) {
	for ; f != nil && i < len(t.tokens); i++ {
		if t.text(i) == "(" {
			i = t.closer(i)
		} else if t.spells(f, i) && (t.is(i+1, ",") || t.endsList(i+1)) {
			f.text = t.name(i)
			return
		}
	}
}

// respellAlias finds name(column, ...) from a token on.
func (t *translation) respellAlias(alias *Node, nameField, columnsField string, i int) {
	name, columns := alias.field(nameField), alias.List(columnsField)
	matches := func(i int) bool {
		for c, column := range columns {
			if !t.spells(column.field("sval"), i+2+2*c) {
				return false
			}
		}
		return len(columns) == 0 || t.text(i+1) == "("
	}
	for ; name != nil && i < len(t.tokens); i++ {
		if t.spells(name, i) && matches(i) {
			name.text = t.name(i)
			for c, column := range columns {
				t.respell(column.field("sval"), i+2+2*c)
			}
			return
		}
	}
}
