package expr

import (
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Evaluator computes a list of expressions over batches. It serves one worker.
type Evaluator struct {
	scope        *scope
	narrow, wide []*node
	results      []*vector.Vector
	timers       []*timer
	watch        *stopwatch
	room         *textRoom
	part         vector.Batch
}

// NewEvaluator compiles expressions over batches that have the input columns. A subexpression that occurs several
// times is computed once. Very long text is charged to account, unless that is nil.
func NewEvaluator(account *memory.Account, exprs []*Expr, input []Column) (*Evaluator, error) {
	return newEvaluator(newCompiler(account, input, nil), exprs)
}

func newEvaluator(c *compiler, exprs []*Expr) (*Evaluator, error) {
	e := &Evaluator{scope: &scope{}, results: make([]*vector.Vector, len(exprs)), room: c.room, watch: c.watch}
	for _, root := range exprs {
		n := e.scope.expanded(c.value(e.scope, root))
		e.narrow, e.wide = append(e.narrow, n), append(e.wide, e.scope.widened(n, root.Type))
		e.timers = append(e.timers, c.rootTimer(root))
	}
	return e, c.err
}

// Use borrows some consecutive rows of a batch, and a vector for each expression over those rows.
type Use = func(part *vector.Batch, values []*vector.Vector) error

// Each passes all rows of b to use, in order. It passes them at once unless they make much text.
func (e *Evaluator) Each(b *vector.Batch, use Use) error { return e.each(b, e.wide, use) }

// EachNarrow is Each, except that a wide decimal whose values all fit may come as int64.
func (e *Evaluator) EachNarrow(b *vector.Batch, use Use) error { return e.each(b, e.narrow, use) }

func (e *Evaluator) each(b *vector.Batch, roots []*node, use Use) error {
	defer e.room.release()
	for first := 0; first < b.Rows; {
		n, err := e.room.try(b.Rows-first, func(n int) error { return e.eval(e.part.Slice(b, first, n), roots) })
		if err == nil {
			err = use(e.scope.batch, e.results)
		}
		if err != nil {
			return err
		}
		first += n
	}
	return nil
}

// Eval gives a vector for each expression. They are lent until the next call, and may be b's own.
// It never splits the batch, so it suits only expressions that cannot make long text.
func (e *Evaluator) Eval(b *vector.Batch) ([]*vector.Vector, error) {
	defer e.room.release()
	e.room.begin(false)
	if err := e.eval(b, e.wide); err != nil {
		return nil, err
	}
	return e.results, nil
}

func (e *Evaluator) eval(b *vector.Batch, roots []*node) (err error) {
	e.scope.enter(b)
	for i, root := range roots {
		if t := e.timers[i]; t == nil {
			e.results[i], err = root.eval()
		} else {
			outer := e.watch.switchTo(t)
			e.results[i], err = root.eval()
			e.watch.switchTo(outer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Fold computes an expression that reads no column.
func Fold(e *Expr) (types.Value, error) { return (&compiler{}).fold(e) }

// Predicate finds the rows for which a condition is true. It serves one worker.
type Predicate struct {
	pick selector
	rows []int32
	room *textRoom
}

// NewPredicate compiles a condition over batches that have the input columns.
// A term of an AND or OR runs only for the rows that earlier terms leave open.
// Very long text is charged to account, unless that is nil.
func NewPredicate(account *memory.Account, e *Expr, input []Column) (*Predicate, error) {
	return newPredicate(newCompiler(account, input, nil), e)
}

func newPredicate(c *compiler, e *Expr) (*Predicate, error) {
	pick := c.selector(&scope{}, e, true)
	if e.Op != OpAnd {
		pick = c.timedTerm(e, pick)
	}
	return &Predicate{pick: pick, room: c.room}, c.err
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
	defer p.room.release()
	kept := 0
	for rest := rows; len(rest) > 0; {
		var passed []int32
		n, err := p.room.try(len(rest), func(n int) (err error) {
			passed, err = p.pick(b, rest[:n], p.rows[kept:kept+n])
			return err
		})
		if err != nil || n == len(rows) {
			return passed, err
		}
		kept, rest = kept+copy(p.rows[kept:], passed), rest[n:]
	}
	return p.rows[:kept], nil
}
