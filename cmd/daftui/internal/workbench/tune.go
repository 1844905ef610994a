package workbench

// A tuning takes changes from the findings and the optimizer, and times each by turns with the query as it is.
// Of many changes, one will look faster by luck. So the runs that single a change out never count as its proof: a
// change wins only in a race of its own, on fresh runs.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// DefaultTuneBudget is how long a tuning may take.
const DefaultTuneBudget = time.Minute

const (
	// A change that takes tuneCutOff times as long as the query is given up.
	tuneCutOff  = 2
	asItIs      = "as it is"
	outOfBudget = "the budget ran out"
)

// Tuner tries changes on one query.
type Tuner struct {
	// Engine has Sources open, and runs in this process.
	Engine  *engine.Engine
	Sources []string
	Query   engine.Query
	// QueryArgs, if set, name the query on a command line in place of -q and its text.
	QueryArgs []string
	Budget    time.Duration
	// Repeat, if set, is the exact number of timed rounds of each race.
	Repeat int
	Scope  ui.TuneScope
	// Scratch takes the copies, and is the caller's to remove. A copy is removed from it as soon as it has been timed,
	// unless it won and held is set, to which it is then added. If Keep is set, all are moved to that folder, in which
	// Scratch must lie.
	Scratch *safefile.Scratch
	held    *[]heldCopy
	Keep    string
	// Progress, if set, is given a copy of the tuning so far.
	Progress func(ui.Tuning)
}

// tuning is a Tuner at work.
type tuning struct {
	Tuner
	began  time.Time
	result record.Tuning
	inputs map[string]ui.Inputs
	// verdicts is the number of them that may be called a win, and planned that of all changes.
	verdicts, planned int
	// once is how long the query last took as it is.
	once time.Duration
}

// trial is a way to run the query.
type trial struct {
	engine  string
	sources []string
	query   engine.Query
}

// Run tries changes until the budget is used up. If ctx ends after the query has run once, Run gives what it has
// found with the error. If the query itself fails, the error is its *engine.Error.
func (t Tuner) Run(parent context.Context) (*ui.Tuning, error) {
	t.Budget = cmp.Or(t.Budget, DefaultTuneBudget)
	s := &tuning{Tuner: t, began: time.Now(), inputs: map[string]ui.Inputs{"": {Sources: t.Sources, SQL: t.Query.SQL}}}
	s.result = record.Tuning{
		Format: record.TuningFormat, Version: record.Version, Label: t.Query.Label, BudgetSeconds: t.Budget.Seconds(),
	}
	safefile.Sweep(t.Scratch.Parent)
	ctx, cancel := context.WithTimeout(parent, t.Budget)
	defer cancel()
	groups, err := s.survey(ctx)
	if err != nil && ctx.Err() != nil && parent.Err() == nil {
		err = fmt.Errorf("the query did not run twice within the budget of %s; give it a larger one", t.Budget)
	}
	if err != nil {
		return nil, err
	}
	proposals, orders := s.propose(ctx), s.ordersToTry(ctx, groups)
	steps := len(proposals)
	if s.triesMemory() {
		steps++
	}
	s.verdicts, s.planned = steps+min(len(orders), mostFinalists), steps+len(orders)
	// The join orders together get the time of two other changes.
	steps += min(len(orders), 2)
	for i, p := range proposals {
		s.tryProposal(ctx, p, s.left()/time.Duration(steps-i))
	}
	// Without a spill, another limit gains no time, so it gets only what the join orders leave.
	spills := figure.Value(s.result.Baseline.Run.SpilledBytes) > 0
	if s.triesMemory() && spills {
		s.tryMemory(ctx, s.left()/time.Duration(steps-len(proposals)))
	}
	s.tryOrders(ctx, groups, orders)
	if s.triesMemory() && !spills {
		s.tryMemory(ctx, s.left())
	}
	s.planned = 0
	done := s.snapshot("")
	done.Incomplete = parent.Err() != nil
	return &done, parent.Err()
}

func (s *tuning) left() time.Duration { return max(s.Budget-time.Since(s.began), 0) }

func (s *tuning) wants(kind string) bool {
	return len(s.Scope.Kinds) == 0 || slices.Contains(s.Scope.Kinds, kind)
}

func (s *tuning) baseline() Variant { return Variant{Name: asItIs, Engine: s.Engine, Query: s.Query} }

// asGiven is the trial that changes nothing.
func (s *tuning) asGiven() trial {
	return trial{engine: s.Engine.Name(), sources: s.Sources, query: s.Query}
}

// survey runs the query to warm up and to learn its joins, and again for the record from which findings are taken.
func (s *tuning) survey(ctx context.Context) ([]record.JoinGroup, error) {
	query := s.Query
	query.JoinGroups = s.wants(record.ExperimentJoinOrder)
	first, err := runToEnd(ctx, s.Engine, query)
	if err != nil {
		return nil, err
	}
	run, err := s.probeBaseline(ctx)
	if err != nil {
		return nil, err
	}
	s.result.Baseline = record.Side{Name: asItIs, Run: run, Timing: record.NewTiming([]float64{*run.Seconds})}
	return first.JoinGroups, nil
}

func (s *tuning) probeBaseline(ctx context.Context) (*record.Run, error) {
	query, began := s.Query, time.Now()
	query.Digest = true
	run, err := runToEnd(ctx, s.Engine, query)
	s.once = time.Since(began)
	return run, err
}

// probe runs the query once under other settings. A run that passes the limit is cancelled, and is no error.
func (s *tuning) probe(ctx context.Context, settings engine.Settings, limit time.Duration) (*record.Run, error) {
	query := s.Query
	query.Settings, query.Digest = settings, true
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	run, err := runToEnd(limited, s.Engine, query)
	if stopped, ok := errors.AsType[*engine.Error](err); ok && limited.Err() != nil && ctx.Err() == nil {
		return stopped.Record, nil
	}
	return run, err
}

// race gives the verdict on a change, within about a share of the budget. One round weeds out a change that gives
// other rows or is far slower.
func (s *tuning) race(ctx context.Context, baseline, changed Variant, share time.Duration) (*record.Comparison, error) {
	began := time.Now()
	c, err := Race{Quick: true, Repeat: 1, CutOff: tuneCutOff}.Run(ctx, baseline, changed)
	if err != nil || c.Rows == record.Differ || c.CutOffSeconds != nil {
		return c, err
	}
	return s.confirm(ctx, c, baseline, changed, share-time.Since(began))
}

// confirm races a change on fresh runs. If the budget ends first, the change stays unproven.
func (s *tuning) confirm(
	ctx context.Context, first *record.Comparison, baseline, changed Variant, share time.Duration,
) (*record.Comparison, error) {
	// A race that the budget's end interrupts has no verdict, so it aims to stop well before.
	const enoughRuns = 30
	budget := max(min(share, s.left()*3/4, max(DefaultBudget, enoughRuns*s.once)), 1)
	fresh, err := Race{Comparisons: s.verdicts, Budget: budget, Repeat: s.Repeat}.Run(ctx, baseline, changed)
	if ctx.Err() != nil {
		first.Verdict, first.Interval = record.Unproven, nil
		return first, nil
	}
	return fresh, err
}

// add lists an experiment with the figures of its comparison. It replaces any earlier one of the same change.
func (s *tuning) add(e record.Experiment, tried trial, c *record.Comparison) {
	e.Speedup, e.Interval, e.Verdict, e.CutOffSeconds = c.Speedup, c.Interval, c.Verdict, c.CutOffSeconds
	e.Rows, e.Order, e.Timing, e.BaselineTiming = c.Rows, c.Order, c.Candidate.Timing, c.Baseline.Timing
	e.Run, e.Comparison, e.Args = c.Candidate.Run, c, s.argsOf(tried)
	if e.Command == "" {
		e.Command = s.runCommand(e.Args).String()
	}
	s.inputs[e.Change] = ui.Inputs{Sources: tried.sources, SQL: tried.query.SQL}
	isSame := func(other record.Experiment) bool { return other.Change == e.Change }
	s.result.Experiments = append(slices.DeleteFunc(s.result.Experiments, isSame), e)
	if timed := c.Baseline.Timing.Seconds; tried.engine == s.Engine.Name() && len(timed) > 1 {
		s.result.Baseline.Timing = record.NewTiming(slices.Concat(s.result.Baseline.Timing.Seconds, timed))
	}
}

// giveUp lists a change that could not be timed.
func (s *tuning) giveUp(ctx context.Context, kind, change string, err error) {
	reason := outOfBudget
	if failure, inQuery := errors.AsType[*engine.Error](err); ctx.Err() == nil && inQuery {
		reason = failure.Record.Error.Message
	} else if ctx.Err() == nil {
		reason = redact.Text(err.Error())
	} else if errors.Is(ctx.Err(), context.Canceled) {
		reason = "the tuning was cancelled"
	}
	s.result.Untried = append(s.result.Untried, record.Untried{Kind: kind, Change: change, Reason: reason})
}

// argsOf gives the arguments of daftui run for a trial, without credentials.
func (s *tuning) argsOf(t trial) (args []string) {
	for _, source := range t.sources {
		args = append(args, redact.Text(source))
	}
	if t.engine != record.EngineLocal {
		args = append(args, "--engine", t.engine)
	}
	for _, flag := range setting.Flags(t.query.Settings, t.engine) {
		args = append(args, redact.Text(flag))
	}
	if t.query.SQL == s.Query.SQL && len(s.QueryArgs) > 0 {
		return append(args, s.QueryArgs...)
	}
	return append(args, "-q", redact.SQL(t.query.SQL))
}

// announce tells what is being tried.
func (s *tuning) announce(change string) {
	if s.Progress != nil {
		s.Progress(s.snapshot(change))
	}
}

func (s *tuning) snapshot(trying string) ui.Tuning {
	t := s.result
	t.Seconds, t.Incomplete = time.Since(s.began).Seconds(), true
	t.Experiments, t.Untried = slices.Clone(t.Experiments), slices.Clone(t.Untried)
	t.JoinRanks, t.Memory = slices.Clone(t.JoinRanks), slices.Clone(t.Memory)
	t.Rank()
	return ui.Tuning{Tuning: &t, Trying: trying, Planned: s.planned, Inputs: maps.Clone(s.inputs)}
}
