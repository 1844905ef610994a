package parse

import (
	"strconv"
	"strings"
)

// restore puts the user's text back into a node: its place in that text, and its names as they were spelled,
// where the parser folded them to lower case or never saw them.
func (t *translation) restore(n *node) {
	own := noToken
	if n.at >= 0 {
		own = t.token(int(n.at))
	}
	t.locate(n, own)
	if len(t.longNames) > 0 {
		t.restoreLongNames(n)
	}
	switch n.kind {
	case "ColumnRef":
		for i, part := range n.list("fields") {
			t.respell(part.field("sval"), own+2*i)
		}
	case "RangeVar":
		if last, isMark := t.skipped[own]; isMark {
			t.cover(n, own, last)
			t.respellAlias(n, n.child("alias"), "aliasname", "colnames", last+1)
			return
		}
		for _, part := range []string{"catalogname", "schemaname", "relname"} {
			if f := n.field(part); f != nil {
				t.respell(f, own)
				t.cover(n, own, own)
				own += 2
			}
		}
		t.respellAlias(n, n.child("alias"), "aliasname", "colnames", own-1)
	case "ResTarget":
		t.respellLabel(n, own)
	case "CommonTableExpr":
		t.respellAlias(n, n, "ctename", "aliascolnames", own)
	case "RangeSubselect", "RangeFunction", "JoinExpr":
		t.respellAlias(n, n.child("alias"), "aliasname", "colnames", int(n.last)+1)
	}
}

func (t *translation) restoreLongNames(n *node) {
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
func (t *translation) respellLabel(item *node, i int) {
	for f := item.field("name"); f != nil && i < len(t.tokens); i++ {
		ends := t.is(i+1, ",") || t.endsList(i+1)
		switch {
		case t.opens(i):
			i = t.closer(i)
		case ends && (t.spells(f, i) || t.kind(i) == String && t.is(i-1, "as")):
			t.respell(f, i)
			t.cover(item, i, i)
			return
		}
	}
}

// respellAlias finds name(column, ...) from a token on, and makes it part of its owner.
func (t *translation) respellAlias(owner, alias *node, nameField, columnsField string, i int) {
	name, columns := alias.field(nameField), alias.list(columnsField)
	matches := func(i int) bool {
		for c, column := range columns {
			if !t.spells(column.field("sval"), i+2+2*c) {
				return false
			}
		}
		return len(columns) == 0 || t.text(i+1) == "("
	}
	for ; name != nil && i < len(t.tokens); i++ {
		if t.spells(name, i) && matches(i) || t.kind(i) == String && t.is(i-1, "as") {
			t.respell(name, i)
			for c, column := range columns {
				t.respell(column.field("sval"), i+2+2*c)
			}
			if owner.at != noToken {
				t.cover(owner, i, i+2*len(columns))
			}
			return
		}
	}
}
