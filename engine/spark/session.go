package spark

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"golang.org/x/sync/semaphore"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/stages/record"
)

// session is a Spark session with one combination of settings, and the views made in it so far.
type session struct {
	cluster *cluster
	key     sessionKey

	// turn is a lock on the rest, which a cancelled caller stops waiting for.
	turn   *semaphore.Weighted
	remote *connect.Session
	facts  map[string]string
	// made has the views that exist on the server, by their names in lower case.
	made map[string]View
	// warnings are about the files of the query in hand.
	warnings []string
}

func newSession(c *cluster, key sessionKey) *session {
	return &session{cluster: c, key: key, turn: semaphore.NewWeighted(1), remote: c.client.NewSession()}
}

// prepared is a query that Spark has planned.
type prepared struct {
	remote  *connect.Session
	query   *boundQuery
	columns []connect.Column
	tables  plan.Tables
	// initial is the physical plan as first made.
	initial *plan.Node
	run     *record.Run
}

func (s *session) prepare(ctx context.Context, query *boundQuery) (*prepared, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.turn.Release(1)
	if err := s.greet(ctx); err != nil {
		return nil, err
	}
	columns, err := s.resolve(ctx, query)
	if err != nil {
		return nil, err
	}
	text, err := s.remote.Explain(ctx, query.Statement)
	if err != nil {
		return nil, err
	}
	explained := plan.ParseExplain(text)
	if explained.Physical == nil {
		// Spark puts a failure to plan into the text.
		return nil, &connect.ServerError{Message: "Spark gave no plan for the query: " + s.cluster.address.Scrub(text)}
	}
	tables := tableNames(maps.Clone(s.made))
	p := &prepared{
		remote: s.remote, query: query, columns: columns, tables: tables, initial: explained.Physical,
	}
	p.run = &record.Run{
		Format: record.Format, Version: record.Version, SQL: query.text,
		Mode: s.key.mode, Engine: record.EngineSpark, Status: record.Planned, Warnings: s.warnings,
		Settings: describeSettings(s.facts, s.key.join),
		Plans: record.Plans{
			Bound:     plan.Tree(explained.Analyzed, nil),
			Optimized: plan.Tree(explained.Optimized, nil),
		},
		Stages: plan.Split(p.initial, p.tables).Planned(),
	}
	maps.Copy(p.run.Settings.Extra, s.key.chosen())
	for _, column := range columns {
		if err := arrowtype.Check(column.Name, sqlType(column)); err != nil {
			return nil, err
		}
		p.run.Columns = append(p.run.Columns, record.Column{Name: column.Name, Type: sqlType(column).String()})
	}
	return p, nil
}

// greet sends the settings. It starts afresh if the server was restarted or has expired the session.
func (s *session) greet(parent context.Context) error {
	ctx, cancel := context.WithTimeout(parent, greetingTimeout)
	defer cancel()
	err := s.remote.Set(ctx, s.key.settings())
	if errorClass(err) == "INVALID_HANDLE" {
		s.remote, s.facts, s.made = s.cluster.client.NewSession(), nil, nil
		err = s.remote.Set(ctx, s.key.settings())
	}
	if err == nil && s.made == nil {
		s.made = map[string]View{}
	}
	if err == nil && s.facts == nil {
		err = s.setChosen(ctx)
	}
	if err == nil && s.facts == nil {
		s.facts, err = s.askFacts(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) && parent.Err() == nil {
		return fmt.Errorf("%s did not answer within %v; check that it is a Spark Connect server",
			s.cluster.address, greetingTimeout)
	}
	return err
}

func (s *session) askFacts(ctx context.Context) (map[string]string, error) {
	facts, err := s.remote.Get(ctx, partitionsSetting, broadcastSetting, bloomSetting)
	if err != nil {
		return nil, err
	}
	if facts[versionKey], err = s.remote.Version(ctx); err != nil {
		return nil, err
	}
	return facts, nil
}

func (s *session) release(ctx context.Context) {
	if s.turn.Acquire(ctx, 1) != nil {
		return
	}
	defer s.turn.Release(1)
	if s.made != nil {
		_ = s.remote.Release(ctx)
	}
}
