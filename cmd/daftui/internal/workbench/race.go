package workbench

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/cmd/daftui/internal/rowdiff"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

// DefaultExamples is how many rows of each kind of difference a screen shows.
const DefaultExamples = 3

// DefaultBudget is how long a race goes on while its verdict is open.
const DefaultBudget = 5 * time.Second

const (
	// mostRounds bounds the records that a race of very quick queries holds.
	mostRounds = 300
	// narrowEnough is the ratio of an interval's ends at which more rounds would add little to a clear verdict.
	narrowEnough = 1.5
	// cutOffGrace is added to the time at which a candidate is cut off, so that a short stall is not enough.
	cutOffGrace = 100 * time.Millisecond
	// progressSteps is the total of a race's progress.
	progressSteps = 100
)

// Variant is one way to get a result: an engine with its sources, and SQL with its settings.
type Variant struct {
	// Name, if set, is what the comparison calls this side.
	Name   string
	Engine *engine.Engine
	Query  engine.Query
}

// Race times two variants by turns. The zero value is ready to use.
type Race struct {
	// Repeat, if set, is the exact number of timed rounds. Otherwise there are at least record.FewestRounds, and
	// more until the verdict is clear or Budget is used up. The warm-up counts towards it.
	Repeat int
	Budget time.Duration
	// Comparisons is the number of verdicts that will be read together, this one included.
	Comparisons int
	// Quick is for trying many candidates. It stops at the first clear verdict, or as soon as the rows differ, and
	// after the first timed round it starts none that would end past the budget.
	Quick bool
	// CutOff, if set, gives up on a candidate that twice in a row takes so many times as long as the baseline.
	CutOff float64
	// FindDifference asks which rows differ, if any do. That takes one more run of each side, outside the budget.
	// Examples is how many rows of each kind of difference are shown, with their values.
	FindDifference bool
	Examples       int
	// Progress, if set, is called after each run. done never goes down.
	Progress func(done, total int)
}

// Run runs each variant once to warm up and to digest its rows, and then in timed rounds. A coin decides which goes
// first in each, so nothing that the machine does periodically can favour a side. The timed runs hash nothing, and
// only their row counts are checked. If a variant fails, the error is its *engine.Error.
func (r Race) Run(ctx context.Context, baseline, candidate Variant) (*record.Comparison, error) {
	r.Budget = cmp.Or(r.Budget, DefaultBudget)
	s := &racing{Race: r, began: time.Now(), lanes: [2]lane{{Variant: baseline}, {Variant: candidate}}}
	err := s.runRounds(ctx)
	if err != nil && !errors.Is(err, errCutOff) {
		return nil, err
	}
	c := record.CompareAmong(r.Comparisons, s.lanes[0].shown(), s.lanes[1].shown())
	c.Baseline.Name, c.Candidate.Name = cmp.Or(baseline.Name, c.Baseline.Name), cmp.Or(candidate.Name, c.Candidate.Name)
	if err != nil {
		c.Verdict, c.Interval, c.CutOffSeconds = record.Slower, nil, new(s.limit().Seconds())
	}
	if err == nil {
		s.examineRows(ctx, c)
	}
	s.report(1)
	return c, ctx.Err()
}

// examineRows matches the rows where that was asked for, and where the digests cannot tell whether they agree,
// because one engine gave as a double what the other gave as a decimal.
func (s *racing) examineRows(ctx context.Context, c *record.Comparison) {
	if c.Rows == record.Agree || c.Order != "" || c.Rows == record.Differ && !s.FindDifference {
		return
	}
	d := rowdiff.Find(ctx, s.lanes[0].side(), s.lanes[1].side(), s.Examples)
	sameShape := !slices.ContainsFunc(d.Schema, func(change record.ColumnChange) bool {
		return change.Baseline == nil || change.Candidate == nil || change.Moved
	})
	// Whole rows are matched by their digits, so without a key the rounding of a decimal would count as a difference.
	switch {
	case c.Rows == record.Differ:
	case d.SameValues() && sameShape:
		c.Rows = record.Agree
		if baseline := s.lanes[0].warmUp; len(baseline.SortedBy) > 0 && len(baseline.OrderHashes) > 0 {
			c.Order = record.Unchecked
		}
	case !sameShape || len(d.Key) > 0 || d.Changed > 0:
		c.Rows = record.Differ
	}
	if c.Rows == record.Differ {
		c.Difference = d
	}
}

var errCutOff = errors.New("the candidate was cut off")

// racing is a race in progress.
type racing struct {
	Race
	began time.Time
	lanes [2]lane
	// reported is the progress so far, from 0 to 1.
	reported float64
}

// lane is a variant and its runs.
type lane struct {
	Variant
	warmUp *record.Run
	schema *arrow.Schema
	timed  []*record.Run
	// latest is the wall time of the last run that ended.
	latest time.Duration
}

// shown gives the timed runs, or the warm-up if there are none.
func (l *lane) shown() []*record.Run {
	if len(l.timed) == 0 {
		return []*record.Run{l.warmUp}
	}
	return l.timed
}

func (l *lane) side() rowdiff.Side {
	return rowdiff.Side{Engine: l.Engine, Query: l.Query, Schema: l.schema, Run: l.warmUp}
}

func (l *lane) timing() record.Timing {
	seconds := make([]float64, 0, len(l.timed))
	for _, run := range l.timed {
		if run.Seconds != nil {
			seconds = append(seconds, *run.Seconds)
		}
	}
	return record.NewTiming(seconds)
}

func (s *racing) runRounds(ctx context.Context) error {
	s.report(0)
	for first, rounds := 0, 0; ; first, rounds = rand.IntN(2), rounds+1 { //nolint:gosec // The coin is no secret.
		for turn := range 2 {
			if err := s.runSide(ctx, (first+turn)%2); err != nil {
				return err
			}
			done := float64(2*rounds+turn+1) / float64(2*(1+cmp.Or(s.Repeat, record.FewestRounds(s.Comparisons))))
			if s.Repeat == 0 {
				done = min(done, time.Since(s.began).Seconds()/s.Budget.Seconds())
			}
			s.report(done)
		}
		if s.isOver(rounds) {
			return nil
		}
	}
}

// isOver decides after so many timed rounds whether to stop.
func (s *racing) isOver(rounds int) bool {
	a, b := &s.lanes[0], &s.lanes[1]
	outOfTime := time.Since(s.began)+a.latest+b.latest > s.Budget
	switch {
	case s.Quick && record.SameRows(a.warmUp, b.warmUp) == record.Differ:
		return true
	case s.Repeat > 0:
		return rounds == s.Repeat
	case rounds < record.FewestRounds(s.Comparisons):
		return s.Quick && outOfTime && rounds > 0
	case outOfTime || rounds == mostRounds:
		return true
	}
	judged := record.Judge(a.timing(), b.timing(), s.Comparisons)
	return judged.Clear && (s.Quick || judged.Interval.High/judged.Interval.Low <= narrowEnough)
}

// limit is the time at which the candidate is cut off.
func (s *racing) limit() time.Duration {
	return time.Duration(s.CutOff*float64(s.lanes[0].latest)) + cutOffGrace
}

func (s *racing) runSide(ctx context.Context, side int) error {
	l := &s.lanes[side]
	if side == 0 || s.CutOff == 0 {
		return l.run(ctx)
	}
	var stopped *engine.Error
	for range 2 {
		limited, cancel := context.WithTimeout(ctx, s.limit())
		err := l.run(limited)
		late := limited.Err() != nil && ctx.Err() == nil
		cancel()
		if !late || !errors.As(err, &stopped) {
			return err
		}
	}
	l.warmUp, l.timed = stopped.Record, nil
	return errCutOff
}

// run makes the warm-up, or one more timed run.
func (l *lane) run(ctx context.Context) error {
	query, began := l.Query, time.Now()
	query.Digest = l.warmUp == nil
	result, err := drain(ctx, l.Engine, query)
	if err != nil {
		return err
	}
	run := result.Record()
	if l.latest = time.Since(began); l.warmUp == nil {
		l.warmUp, l.schema = run, result.Schema()
		return nil
	}
	run.Digest, run.SortedBy, run.OrderHashes = l.warmUp.Digest, l.warmUp.SortedBy, l.warmUp.OrderHashes
	l.timed = append(l.timed, run)
	return nil
}

func (s *racing) report(done float64) {
	if s.reported = min(max(s.reported, done), 1); s.Progress != nil {
		s.Progress(int(s.reported*progressSteps), progressSteps)
	}
}
