package local

import (
	"context"
	"slices"
	"time"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// planningClock measures the steps of planning. It is also a catalog that times the opening of each table.
type planningClock struct {
	catalog.Catalog
	record.Planning
	since time.Time
}

func newPlanningClock(tables catalog.Catalog) *planningClock {
	return &planningClock{Catalog: tables, Planning: record.Planning{Tables: []record.Opening{}}, since: time.Now()}
}

// lap gives the time since the last lap, without that of opening tables.
func (c *planningClock) lap() float64 {
	began := c.since
	c.since = time.Now()
	return c.since.Sub(began).Seconds()
}

func (c *planningClock) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	return c.timed(ctx, func() (catalog.Table, error) { return c.Catalog.Table(ctx, schema, name) })
}

func (c *planningClock) Function(
	ctx context.Context, name string, args []types.Value, named map[string]types.Value,
) (catalog.Table, error) {
	return c.timed(ctx, func() (catalog.Table, error) { return c.Catalog.Function(ctx, name, args, named) })
}

func (c *planningClock) timed(ctx context.Context, open func() (catalog.Table, error)) (catalog.Table, error) {
	table, err := c.measure(ctx, open)
	if _, isUntyped := table.(catalog.Untyped); isUntyped && err == nil {
		return untyped{table, c}, nil
	}
	return table, err
}

// untyped counts the finding of a table's types, which for a text file is a pass over it, as part of its opening.
type untyped struct {
	catalog.Table
	clock *planningClock
}

func (u untyped) Typed(ctx context.Context, reading catalog.Reading) (catalog.Table, error) {
	return u.clock.measure(ctx, func() (catalog.Table, error) { return catalog.Typed(ctx, u.Table, reading) })
}

func (c *planningClock) measure(ctx context.Context, open func() (catalog.Table, error)) (catalog.Table, error) {
	traffic := catalog.MeterOf(ctx).Traffic
	began, before := time.Now(), describeTraffic(traffic)
	table, err := open()
	if table == nil || err != nil {
		return table, err
	}
	took := time.Since(began)
	at := slices.IndexFunc(c.Tables, func(o record.Opening) bool { return o.Table == table.Name() })
	if at < 0 {
		at, c.Tables = len(c.Tables), append(c.Tables, record.Opening{Table: table.Name()})
	}
	c.Tables[at].Seconds += took.Seconds()
	asked := minus(describeTraffic(traffic), before)
	c.Tables[at].Remote = ifAny(asked.Plus(figure.Value(c.Tables[at].Remote)))
	c.since = c.since.Add(took)
	return table, nil
}
