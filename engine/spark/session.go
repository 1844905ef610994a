package spark

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/internal/arrowtype"
	"github.com/daftui/daftui/stages/record"
)

const (
	adaptiveSetting   = "spark.sql.adaptive.enabled"
	partitionsSetting = "spark.sql.shuffle.partitions"
	broadcastSetting  = "spark.sql.autoBroadcastJoinThreshold"
	bloomSetting      = "spark.sql.optimizer.runtime.bloomFilter.enabled"
	reportSetting     = "spark.connect.progress.reportInterval"
	versionKey        = record.ExtraSparkVersion
)

type sessionKey struct {
	mode, join     string
	partitions     int
	runtimeFilters bool
}

// settings leaves to the server whatever the user did not choose.
func (k sessionKey) settings() map[string]string {
	settings := map[string]string{
		adaptiveSetting:                     strconv.FormatBool(k.mode != record.ModeStatic),
		reportSetting:                       reportInterval.String(),
		"spark.sql.maxMetadataStringLength": "2000",  // so that a plan gives each scan's whole path
		"spark.sql.session.timeZone":        "UTC",   // as on the local engine
		"spark.sql.variable.substitute":     "false", // which would rewrite ${name}, also inside a string
	}
	if k.partitions > 0 {
		settings[partitionsSetting] = strconv.Itoa(k.partitions)
	}
	if threshold, chosen := map[string]string{"shuffle": "-1", "broadcast": "8g"}[k.join]; chosen {
		settings[broadcastSetting], settings["spark.sql.adaptive.autoBroadcastJoinThreshold"] = threshold, threshold
	}
	if !k.runtimeFilters {
		settings[bloomSetting], settings["spark.sql.optimizer.dynamicPartitionPruning.enabled"] = "false", "false"
	}
	return settings
}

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
		s.remote, s.facts = s.cluster.client.NewSession(), nil
		err = s.remote.Set(ctx, s.key.settings())
	}
	if err == nil && s.facts == nil {
		s.made = map[string]View{}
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

// describeSettings takes the version and the settings that shape a plan, and nothing else of Spark's configuration.
func describeSettings(facts map[string]string, join string) record.Settings {
	settings := record.Settings{Join: join, Extra: map[string]string{}}
	if partitions, err := strconv.Atoi(facts[partitionsSetting]); err == nil {
		settings.Partitions = &partitions
	}
	if filters, err := strconv.ParseBool(strings.ToLower(facts[bloomSetting])); err == nil {
		settings.RuntimeFilters = &filters
	}
	for _, key := range []string{versionKey, partitionsSetting, broadcastSetting} {
		if facts[key] != "" {
			settings.Extra[key] = facts[key]
		}
	}
	return settings
}
