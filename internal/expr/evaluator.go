package expr

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Evaluator computes a list of expressions over batches. It serves one worker.
type Evaluator struct {
	scope        *scope
	narrow, wide []*node
	results      []*vector.Vector
}

// NewEvaluator compiles expressions over batches that have the input columns.
// A subexpression that occurs several times is computed once.
func NewEvaluator(exprs []*Expr, input []Column) (*Evaluator, error) {
	c := &compiler{input: input}
	e := &Evaluator{scope: &scope{}, results: make([]*vector.Vector, len(exprs))}
	for _, root := range exprs {
		n := e.scope.expanded(c.value(e.scope, root))
		e.narrow, e.wide = append(e.narrow, n), append(e.wide, e.scope.widened(n, root.Type))
	}
	return e, c.err
}

// Eval gives a vector for each expression. They are lent until the next call, and may be b's own.
func (e *Evaluator) Eval(b *vector.Batch) ([]*vector.Vector, error) { return e.eval(b, e.wide) }

// EvalNarrow is Eval, except that a wide decimal whose values all fit may come as int64.
func (e *Evaluator) EvalNarrow(b *vector.Batch) ([]*vector.Vector, error) { return e.eval(b, e.narrow) }

func (e *Evaluator) eval(b *vector.Batch, roots []*node) (_ []*vector.Vector, err error) {
	e.scope.enter(b)
	for i, root := range roots {
		if e.results[i], err = root.eval(); err != nil {
			return nil, err
		}
	}
	return e.results, nil
}

// Fold computes an expression that reads no column.
func Fold(e *Expr) (types.Value, error) { return (&compiler{}).fold(e) }

// Predicate finds the rows for which a condition is true. It serves one worker.
type Predicate struct {
	pick selector
	rows []int32
}

// NewPredicate compiles a condition over batches that have the input columns.
// A term of an AND or OR runs only for the rows that earlier terms leave open.
func NewPredicate(e *Expr, input []Column) (*Predicate, error) {
	c := &compiler{input: input}
	pick := c.selector(&scope{}, e, true)
	return &Predicate{pick: pick}, c.err
}

// Select lists the rows of b that pass, in order. The list is lent until the next call,
// and must not be written. Columns that the condition does not read may be nil.
func (p *Predicate) Select(b *vector.Batch) ([]int32, error) {
	return p.SelectAmong(b, vector.AllRows(b.Rows))
}

// SelectAmong is Select over some rows of b, given in order. It does not write to rows.
func (p *Predicate) SelectAmong(b *vector.Batch, rows []int32) ([]int32, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	p.rows = vector.Resize(p.rows, len(rows))
	return p.pick(b, rows, p.rows)
}
