package workbench

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// DefaultSuiteBudget is the time for each query of a suite.
const DefaultSuiteBudget = 2 * time.Second

// Bench compares the modes on a list of queries.
type Bench struct {
	// Numbers are TPC-H queries. Queries are others, which were read from Folder.
	Numbers []int
	Queries []ui.Query
	Folder  string
	// Repeat and Budget are those of each query's Race.
	Repeat   int
	Budget   time.Duration
	Settings engine.Settings
	// Cores, if set, is reported in place of GOMAXPROCS.
	Cores int
	// Program, if set, is the path of daftui, and whole processes of it are timed. Peer may then run each query too.
	Program string
	Peer    Peer
	Version string
	// Progress, if set, gets a copy of the suite whenever a query starts or ends.
	Progress func(*record.Suite)
}

// benchCase is one query of a suite on one data set.
type benchCase struct {
	data  DataSet
	query engine.Query
	// comparisons is the number of cases in the suite.
	comparisons int
}

// Run goes on past a query that fails. If ctx ends, it gives the suite so far with ctx's error.
func (b Bench) Run(ctx context.Context, sets []DataSet) (*record.Suite, error) {
	suite, cases, err := b.plan(ctx, sets)
	if err != nil {
		return nil, err
	}
	outcome := record.Done
	for s := range sets {
		set := &suite.Sets[s]
		for q, c := range cases[s] {
			query := &set.Queries[q]
			query.Status = record.Running
			b.publish(suite)
			b.measure(ctx, c, query)
			if query.Comparison != nil {
				suite.Settings = query.Comparison.Candidate.Run.Settings
			}
			set.Total = record.Total(set.Queries)
			if ctx.Err() != nil {
				suite.Status = record.Cancelled
				return suite, ctx.Err()
			}
			if query.Status == record.Failed {
				outcome = record.Failed
			}
		}
	}
	suite.Status = outcome
	b.publish(suite)
	return suite, nil
}

func (b Bench) plan(ctx context.Context, sets []DataSet) (*record.Suite, [][]benchCase, error) {
	comparisons := len(sets) * (len(b.Numbers) + len(b.Queries))
	suite := &record.Suite{
		Format: record.SuiteFormat, Version: record.Version, Status: record.Running, StartedAt: new(time.Now().UTC()),
		Repeat: cmp.Or(b.Repeat, record.FewestRounds(comparisons)), Processes: b.Program != "", Folder: b.Folder,
		Machine: record.Machine{
			OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: machine.CPU(), Cores: cmp.Or(b.Cores, runtime.GOMAXPROCS(0)),
			Program: b.Version,
		},
	}
	if memory := machine.Memory(); memory > 0 {
		suite.Machine.MemoryBytes = &memory
	}
	if b.Peer != nil {
		suite.Peer = b.Peer.Name()
	}
	cases := make([][]benchCase, len(sets))
	for s, data := range sets {
		set := record.SuiteSet{Name: data.name, Format: data.format, Total: record.Total(nil)}
		add := func(text ui.Query, settings engine.Settings) {
			query := engine.Query{SQL: text.SQL, Label: text.Label, Settings: WithOwnParams(settings, data.engine.Parameters(text.SQL))}
			cases[s] = append(cases[s], benchCase{data, query, comparisons})
			set.Queries = append(set.Queries, record.SuiteQuery{
				Label: text.Label, Title: text.Title, Status: record.Planned,
			})
		}
		for _, n := range b.Numbers {
			text, err := TPCHQuery(n, func() float64 {
				scale, _ := TPCHScale(ctx, data.engine)
				return scale
			})
			if err != nil {
				return nil, nil, cmp.Or(ctx.Err(), err)
			}
			add(text, SettingsFor(text, data.engine, b.Settings))
		}
		for _, text := range b.Queries {
			add(text, b.Settings)
		}
		suite.Sets = append(suite.Sets, set)
	}
	return suite, cases, nil
}

func (b Bench) measure(ctx context.Context, t benchCase, query *record.SuiteQuery) {
	measured, err := Interruptible(ctx, func() (measured record.SuiteQuery, err error) {
		if b.Program != "" {
			return b.timeProcesses(ctx, t)
		}
		race := Race{Repeat: b.Repeat, Budget: cmp.Or(b.Budget, DefaultSuiteBudget), Comparisons: t.comparisons}
		static, adaptive := Modes(t.data.engine, t.query)
		measured.Comparison, err = race.Run(ctx, static, adaptive)
		return measured, err
	})
	switch {
	case ctx.Err() != nil:
		query.Status = record.Cancelled
	case err != nil:
		query.Status, query.Error = record.Failed, err.Error()
	default:
		query.Status, query.Comparison, query.Peer = record.Done, measured.Comparison, measured.Peer
	}
}

// publish gives Progress a copy of the suite. Only the lists that Run goes on changing need copying.
func (b Bench) publish(suite *record.Suite) {
	if b.Progress == nil {
		return
	}
	snapshot := *suite
	snapshot.Sets = slices.Clone(suite.Sets)
	for i := range snapshot.Sets {
		snapshot.Sets[i].Queries = slices.Clone(suite.Sets[i].Queries)
	}
	b.Progress(&snapshot)
}
