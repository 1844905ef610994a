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
	if !p.table.asStored || e.Op != expr.OpCall {
		return nil
	}
	for _, ix := range p.table.indexes {
		for _, key := range ix.keys {
			if key.expression == "" || !slices.Equal(words(p.spell(e)), words(key.expression)) {
				continue
			}
			c := &column{typ: e.Type, regular: true, isExpression: true}
			c.name, c.sql, c.collation, c.inTable = key.expression, "("+key.expression+")", binaryCollation, true
			return p.intern(c)
		}
	}
	return nil
}

// spell writes an expression as an index would declare it. What it cannot write becomes ?, which no index has.
func (p *pushdown) spell(e *expr.Expr) string {
	switch {
	case e.Op == expr.OpColumn:
		return p.columns[e.Column].sql
	case e.Op == expr.OpConst && !e.Value.Null && e.Type == types.Text:
		return quoteText(e.Value.Str)
	case e.Op == expr.OpConst && !e.Value.Null && e.Type.IsInteger():
		return integerLiteral(e.Value.I64)
	case e.Op != expr.OpCall:
		return "?"
	}
	isOperator := e.Func.Precedence != function.PrecedenceNone
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = p.spell(arg); isOperator && arg.Op == expr.OpCall && arg.Func.Precedence != function.PrecedenceNone &&
			(i > 0 || arg.Func.Name != e.Func.Name) {
			args[i] = "(" + args[i] + ")"
		}
	}
	if isOperator && len(args) == 2 {
		return args[0] + " " + e.Func.Name + " " + args[1]
	}
	return e.Func.Name + "(" + strings.Join(args, ", ") + ")"
}
