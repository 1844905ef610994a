package expr

import (
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/vector"
)

// Lambda is the expression that a call such as list_transform computes for each element. It is closed: its body reads
// only its own columns. What it needs from the row is passed as arguments of the call, after the list. So a rule sees
// a plain call, and never has to look inside.
type Lambda struct {
	// Columns are the element, its place, and one for each further argument. They are numbered from 1.
	Columns []Column
	Body    *Expr
}

// Capture is a value that a lambda takes from the row, and the column that stands for it in the body.
type Capture struct {
	Column Column
	Value  *Expr
}

// CallWithLambda applies f, which was resolved for the types of list and body. The body may read the element, its
// place and the captures, and no other column.
func CallWithLambda(f *function.Bound, list *Expr, element, place Column, captures []Capture, body *Expr) *Expr {
	bound, lambda, args := *f, &Lambda{Columns: []Column{element, place}}, []*Expr{list}
	for _, capture := range captures {
		lambda.Columns, args = append(lambda.Columns, capture.Column), append(args, capture.Value)
	}
	renumbered := map[ColumnID]*Expr{}
	for i, column := range lambda.Columns {
		lambda.Columns[i].ID = ColumnID(i + 1)
		renumbered[column.ID] = Ref(lambda.Columns[i])
	}
	lambda.Body = body.Substitute(renumbered)
	bound.Params, bound.Fallible, bound.Volatile = nil, body.Fallible(), body.Volatile()
	for _, arg := range args {
		bound.Params = append(bound.Params, arg.Type)
	}
	call := Call(&bound, args...)
	call.Lambda = lambda
	return call
}

func (l *Lambda) body() *Expr {
	if l == nil {
		return nil
	}
	return l.Body
}

// lambda compiles a body. Its text goes to the store of the call, so it is bounded along with that of the other calls.
func (c *compiler) lambda(l *Lambda) func(*vector.Batch) (*vector.Vector, error) {
	inner, s := &compiler{input: l.Columns, room: c.room, text: c.text, uncoded: true}, &scope{}
	root := s.expanded(inner.value(s, l.Body))
	if c.err == nil {
		c.err = inner.err
	}
	return func(b *vector.Batch) (*vector.Vector, error) {
		s.enter(b)
		return root.eval()
	}
}
