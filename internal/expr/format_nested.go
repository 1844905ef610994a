package expr

import (
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// constant writes a value. Of a long nested one it writes only the start.
func (w *writer) constant(v types.Value) {
	const longest = 200
	if v.Type.IsNested() && len(v.Str) > longest {
		w.text("CAST(", v.Brief(), " AS ", v.Type.String(), ")")
	} else {
		w.text(v.SQL())
	}
}

// nestedCall writes a call that has a syntax of its own, and reports whether e is one.
func (w *writer) nestedCall(e *Expr) bool {
	switch e.Func.Nested {
	case function.ReadsField:
		w.expr(e.Args[0], bindsWhole)
		w.text(".", types.QuoteField(e.Args[1].Value.Str))
	case function.ReadsElement, function.ReadsValue:
		w.expr(e.Args[0], bindsWhole)
		w.text("[")
		w.expr(e.Args[1], 0)
		w.text("]")
	case function.MakesList:
		w.text("ARRAY[")
		w.list(e.Args, ", ", 0)
		w.text("]")
	case function.MakesStruct:
		separator := "{"
		for i, field := range e.Type.Fields() {
			w.text(separator, types.QuoteField(field.Name), ": ")
			w.expr(e.Args[i], 0)
			separator = ", "
		}
		w.text("}")
	case function.AppliesLambda:
		w.lambdaCall(e)
	default:
		return false
	}
	return true
}

func (w *writer) lambdaCall(e *Expr) {
	columns, captured := e.Lambda.Columns, map[ColumnID]*Expr{}
	for i, value := range e.Args[1:] {
		captured[columns[function.LambdaParameters+i].ID] = Ref(Column{Name: value.operand(), Type: value.Type})
	}
	w.text(e.Func.Name, "(")
	w.expr(e.Args[0], 0)
	if e.Func.Name == function.Reduce {
		accumulator := columns[function.LambdaParameters]
		delete(captured, accumulator.ID)
		w.text(", (", accumulator.Name, ", ", columns[0].Name, ") -> ")
		w.expr(e.Lambda.Body.Substitute(captured), 0)
		w.text(", ", e.Args[1].operand(), ")")
		return
	}
	if columns[1].Name == "" {
		w.text(", ", columns[0].Name, " -> ")
	} else {
		w.text(", (", columns[0].Name, ", ", columns[1].Name, ") -> ")
	}
	w.expr(e.Lambda.Body.Substitute(captured), 0)
	w.text(")")
}

// operand is e as SQL, in parentheses unless it is a single term.
func (e *Expr) operand() string {
	var w writer
	w.expr(e, bindsWhole)
	return w.String()
}
