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

// Bench compares the modes on TPC-H queries.
type Bench struct {
	Queries []int
	// Repeat and Budget are those of each query's Race.
	Repeat   int
	Budget   time.Duration
	Settings engine.Settings
	// Cores, if set, is reported in place of GOMAXPROCS.
	Cores int
	// Peer, if set, runs each query too.
	Peer    *DuckDB
	Version string
	// Progress, if set, gets a copy of the suite whenever a query starts or ends.
	Progress func(*record.Suite)
}

// Run goes on past a query that fails. If ctx ends, it gives the suite so far with ctx's error.
func (b Bench) Run(ctx context.Context, sets []DataSet) (*record.Suite, error) {
	race := Race{Repeat: b.Repeat, Budget: cmp.Or(b.Budget, DefaultSuiteBudget), Comparisons: len(sets) * len(b.Queries)}
	suite, texts, err := b.plan(ctx, sets)
	if err != nil {
		return nil, err
	}
	outcome := record.Done
	for s, data := range sets {
		set := &suite.Sets[s]
		for q, text := range texts[s] {
			query := &set.Queries[q]
			query.Status = record.Running
			b.publish(suite)
			b.measure(ctx, race, data, text, query)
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

func (b Bench) plan(ctx context.Context, sets []DataSet) (*record.Suite, [][]ui.Query, error) {
	suite := &record.Suite{
		Format: record.SuiteFormat, Version: record.Version, Status: record.Running, StartedAt: new(time.Now().UTC()),
		Repeat: cmp.Or(b.Repeat, record.FewestRounds(len(sets)*len(b.Queries))),
		Machine: record.Machine{
			OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: machine.CPU(), Cores: cmp.Or(b.Cores, runtime.GOMAXPROCS(0)),
			Program: b.Version,
		},
	}
	if memory := machine.Memory(); memory > 0 {
		suite.Machine.MemoryBytes = &memory
	}
	if b.Peer != nil {
		suite.Peer = b.Peer.name
	}
	texts := make([][]ui.Query, len(sets))
	for s, data := range sets {
		set := record.SuiteSet{Name: data.name, Format: data.format, Total: record.Total(nil)}
		for _, n := range b.Queries {
			text, err := TPCHQuery(n, func() float64 {
				scale, _ := TPCHScale(ctx, data.engine)
				return scale
			})
			if err != nil {
				return nil, nil, cmp.Or(ctx.Err(), err)
			}
			texts[s] = append(texts[s], text)
			set.Queries = append(set.Queries, record.SuiteQuery{
				Label: text.Label, Title: text.Title, Status: record.Planned,
			})
		}
		suite.Sets = append(suite.Sets, set)
	}
	return suite, texts, nil
}

func (b Bench) measure(ctx context.Context, race Race, data DataSet, text ui.Query, query *record.SuiteQuery) {
	request := engine.Query{SQL: text.SQL, Label: text.Label, Settings: SettingsFor(text, data.engine, b.Settings)}
	comparison, err := Interruptible(ctx, func() (*record.Comparison, error) {
		static, adaptive := Modes(data.engine, request)
		return race.Run(ctx, static, adaptive)
	})
	var peer *record.PeerResult
	if err == nil && b.Peer != nil {
		peer = b.Peer.measure(ctx, data.tables, comparison.Candidate.Run, cmp.Or(b.Repeat, record.FewestRounds(race.Comparisons)),
			cmp.Or(b.Settings.SpillDir, machine.SpillDir()))
	}
	switch {
	case ctx.Err() != nil:
		query.Status = record.Cancelled
	case err != nil:
		query.Status, query.Error = record.Failed, err.Error()
	default:
		query.Status, query.Comparison, query.Peer = record.Done, comparison, peer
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
