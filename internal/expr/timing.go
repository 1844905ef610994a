package expr

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/vector"
)

// Timings measures where the time of one operator's expressions goes: to which condition, select item or call.
// Each is timed once for a batch, which costs little beside the work on thousands of rows.
//
// It is safe for concurrent use. A nil Timings measures nothing.
type Timings struct {
	// Origins is read while expressions are compiled, and must not change then.
	Origins *origin.Table

	mu     sync.Mutex
	timers []*timer
	byKey  map[timerKey]*timer
}

// Timing is the time of one part of an expression, without that of the parts inside it.
type Timing struct {
	Span origin.Span
	// Function is set for a call.
	Function string
	Time     time.Duration
}

type timerKey struct {
	span     origin.Span
	function string
}

type timer struct {
	timerKey
	nanoseconds atomic.Int64
}

// NewEvaluator is the function of that name, for expressions that are timed.
func (t *Timings) NewEvaluator(account *memory.Account, exprs []*Expr, input []Column) (*Evaluator, error) {
	return newEvaluator(newCompiler(account, input, t), exprs)
}

// NewPredicate is the function of that name, for a condition that is timed.
func (t *Timings) NewPredicate(account *memory.Account, e *Expr, input []Column) (*Predicate, error) {
	return newPredicate(newCompiler(account, input, t), e)
}

// Read gives the times so far, in the order in which the parts were compiled.
func (t *Timings) Read() []Timing {
	t.mu.Lock()
	defer t.mu.Unlock()
	read := make([]Timing, len(t.timers))
	for i, timer := range t.timers {
		read[i] = Timing{timer.span, timer.function, time.Duration(timer.nanoseconds.Load())}
	}
	return read
}

// timer gives the one timer that all workers use for a place in the query.
func (t *Timings) timer(id origin.ID, function string) *timer {
	key := timerKey{t.Origins.Get(id).Anchor, function}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKey[key] == nil {
		if t.byKey == nil {
			t.byKey = map[timerKey]*timer{}
		}
		t.byKey[key] = &timer{timerKey: key}
		t.timers = append(t.timers, t.byKey[key])
	}
	return t.byKey[key]
}

var epoch = time.Now()

// stopwatch is one worker's clock. At any moment it runs for the innermost part that is being evaluated, if any.
type stopwatch struct {
	running *timer
	since   time.Duration
}

// switchTo makes the clock run for another timer, or for none, and gives the one that it ran for.
func (w *stopwatch) switchTo(next *timer) (previous *timer) {
	now := time.Since(epoch)
	if w.running != nil {
		w.running.nanoseconds.Add(int64(now - w.since))
	}
	previous, w.running, w.since = w.running, next, now
	return previous
}

// within makes e's origin, if it has one, that of its parts, until the function that it gives is called.
func (c *compiler) within(e *Expr) (leave func()) {
	before := c.origin
	c.origin = cmp.Or(e.Origin, before)
	return func() { c.origin = before }
}

// timerHere gives the timer of the place that is being compiled, or nil if it is not to be timed.
func (c *compiler) timerHere(function string) *timer {
	if c.timings == nil || c.origin == 0 || c.unfolded {
		return nil
	}
	return c.timings.timer(c.origin, function)
}

// timed times work at the place that is being compiled.
func timed[In any](c *compiler, function string, work func(In) error) func(In) error {
	t, watch := c.timerHere(function), c.watch
	if t == nil {
		return work
	}
	return func(in In) error {
		outer := watch.switchTo(t)
		err := work(in)
		watch.switchTo(outer)
		return err
	}
}

// timedTerm times one term of a condition.
func (c *compiler) timedTerm(term *Expr, pick selector) selector {
	defer c.within(term)()
	t, watch := c.timerHere(""), c.watch
	if t == nil || term.Origin == 0 {
		return pick
	}
	return func(b *vector.Batch, rows, out []int32) ([]int32, error) {
		outer := watch.switchTo(t)
		passed, err := pick(b, rows, out)
		watch.switchTo(outer)
		return passed, err
	}
}

// rootTimer gives the timer for the work of an expression that is not in its calls, such as that of a CASE.
func (c *compiler) rootTimer(root *Expr) *timer {
	if len(root.Args) == 0 || root.Op == OpCall {
		return nil
	}
	defer c.within(root)()
	return c.timerHere("")
}
