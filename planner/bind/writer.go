package bind

import (
	"github.com/daftui/daftui/planner/bind/internal/names"
	"github.com/daftui/daftui/planner/syntax"
)

// writer spells out the plain SQL that a construct such as PIVOT stands for. All of it has that construct's place.
type writer struct{ syntax.Place }

func (w writer) item(value syntax.Expr) *syntax.Item {
	return &syntax.Item{Place: w.Place, Value: value}
}

func (w writer) column(c names.Binding) syntax.Expr {
	ref := &syntax.ColumnRef{Place: w.Place, Name: c.Name()}
	if c.Table != "" {
		ref.Qualifier = []string{c.Table}
	}
	return ref
}

func (w writer) literal(kind syntax.LiteralKind, text string) syntax.Expr {
	return &syntax.Literal{Place: w.Place, Kind: kind, Text: text}
}

func (w writer) call(name string, args ...syntax.Expr) *syntax.Call {
	return &syntax.Call{Place: w.Place, Name: name, Args: args}
}

func (w writer) countRows() syntax.Expr {
	return &syntax.Call{Place: w.Place, Name: "count", Star: true}
}

func (w writer) binary(operator string, left, right syntax.Expr) syntax.Expr {
	return &syntax.Binary{Place: w.Place, Operator: operator, Left: left, Right: right}
}

func (w writer) cast(value syntax.Expr, to string, sizes ...int) syntax.Expr {
	return &syntax.Cast{Place: w.Place, Value: value, Type: syntax.TypeName{Place: w.Place, Name: to, Sizes: sizes}}
}
