package sqlite

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// expression gives a stand-in for e, if an index of the table holds its values. That takes SQLite's dialect, in which
// a function gives what SQLite's function of its name gives.
func (p *pushdown) expression(e *expr.Expr) *column {
	if !p.table.asStored || len(p.table.indexes) == 0 {
		return nil
	}
	call := e
	if j := jsonValueOf(e); j != nil && isNumberOf(e.Args[1], j) && isNullWith(e.Args[2], j) {
		call = j
	} else if e.Op != expr.OpCall {
		return nil
	}
	return p.indexed(call, e.Type)
}

// indexed gives a stand-in of a type for a call, if an index has a key that is spelt alike.
func (p *pushdown) indexed(call *expr.Expr, as types.Type) *column {
	for _, ix := range p.table.indexes {
		for _, key := range ix.keys {
			if key.expression == "" || !slices.Equal(words(p.spell(call)), words(key.expression)) {
				continue
			}
			c := &column{typ: as, regular: call.Func.IsNumber == nil, isExpression: true}
			c.name, c.sql, c.collation, c.inTable = key.expression, "("+key.expression+")", binaryCollation, true
			return p.intern(c)
		}
	}
	return nil
}

// translateLower pushes PostgreSQL's lower(column) = 'ascii' to an index on SQLite's lower, which changes only ASCII
// letters. Two other letters become ASCII in lower case, so a text that has one of them in that place is found too.
func (p *pushdown) translateLower(e *expr.Expr) string {
	if e.Op != expr.OpEq || e.Args[0].Op != expr.OpCall || e.Args[1].Op != expr.OpConst {
		return ""
	}
	call, text := e.Args[0], e.Args[1].Value.Str
	if !call.Func.LowersCase || call.Args[0].Op != expr.OpColumn || !p.table.snapshot.isUTF8 {
		return ""
	}
	// A backslash could be that of a blob which is read as hexadecimal text.
	isOther := func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }
	if !p.columns[call.Args[0].Column].storesOnlyText() || len(text) > maxPushedNodes ||
		strings.ContainsFunc(text, isOther) {
		return ""
	}
	c := p.name(p.indexed(call, types.Text))
	if c == nil {
		return ""
	}
	alternatives := []string{c.sql + " = " + quoteText(text)}
	for i, letter := range text {
		if other, has := map[rune]rune{'i': '\u0130', 'k': '\u212a'}[letter]; has {
			from, to := quoteText(text[:i]+string(other)), quoteText(text[:i]+string(other+1))
			alternatives = append(alternatives, c.sql+" >= "+from+" AND "+c.sql+" < "+to)
		}
	}
	return "(" + strings.Join(alternatives, " OR ") + ")"
}

// jsonValueOf takes apart CASE WHEN j is a number THEN ... ELSE ... END, by which a query compares a JSON value j.
// It gives j, or nil.
func jsonValueOf(e *expr.Expr) (j *expr.Expr) {
	if e.Op != expr.OpCase || len(e.Args) != 3 || e.Args[0].Op != expr.OpCall {
		return nil
	}
	test := e.Args[0]
	e.Walk(func(inner *expr.Expr) {
		if inner.Op == expr.OpCall && inner.Func.IsNumber != nil && inner.Func.IsNumber.Name == test.Func.Name &&
			slices.EqualFunc(inner.Args, test.Args, expr.Equal) {
			j = inner
		}
	})
	return j
}

// isNumberOf reports whether e is the number that the text j spells.
func isNumberOf(e, j *expr.Expr) bool {
	for _, name := range []string{"exact", "as_real"} {
		if e.Op != expr.OpCall || e.Func.Name != name {
			return false
		}
		e = e.Args[0]
	}
	return expr.Equal(e, j)
}

// isNullWith reports whether e is CASE WHEN j IS NOT NULL THEN ... END.
func isNullWith(e, j *expr.Expr) bool {
	return e.Op == expr.OpCase && len(e.Args) == 3 && e.Args[2].Op == expr.OpConst && e.Args[2].Value.Null &&
		expr.Equal(e.Args[0], expr.Test(expr.OpNot, expr.Test(expr.OpIsNull, j)))
}

// spell writes an expression as an index would declare it. What it cannot write becomes ?, which no index has.
func (p *pushdown) spell(e *expr.Expr) string {
	switch {
	case e.Op == expr.OpColumn && !p.columns[e.Column].wholeIsInteger: // A CAST to REAL would not show.
		return p.columns[e.Column].sql
	case e.Op == expr.OpConst && !e.Value.Null && e.Type == types.Text:
		return quoteText(e.Value.Str)
	case e.Op == expr.OpConst && !e.Value.Null && e.Type.IsInteger():
		return integerLiteral(e.Value.I64)
	case e.Op != expr.OpCall:
		return "?"
	}
	isOperator := func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.Precedence != function.PrecedenceNone }
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = p.spell(arg); isOperator(e) && isOperator(arg) && (i > 0 || arg.Func.Name != e.Func.Name) {
			args[i] = "(" + args[i] + ")"
		}
	}
	if isOperator(e) && len(args) == 2 {
		return args[0] + " " + e.Func.Name + " " + args[1]
	}
	return e.Func.Name + "(" + strings.Join(args, ", ") + ")"
}
