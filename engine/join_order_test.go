package engine_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
)

func ordersOf(run *record.Run) (orders []string) {
	for _, group := range run.JoinGroups {
		orders = append(orders, group.Order)
	}
	slices.Sort(orders)
	return orders
}

func TestForcedJoinOrders(t *testing.T) {
	text, err := os.ReadFile("testdata/join_order.txt")
	if err != nil {
		t.Fatal(err)
	}
	e := open(t, "tpch:0.001")
	for _, block := range strings.Split(string(text), "\n\n")[1:] {
		sql := ""
		for line := range strings.Lines(block) {
			line = strings.TrimSpace(line)
			if shape, want, refused := strings.Cut(line, " !! "); refused {
				_, err := e.Explain(t.Context(), engine.Query{SQL: sql, Settings: engine.Settings{JoinOrder: shape}})
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s gave %v, want %s", shape, err, want)
				}
			} else if shape, want, forced := strings.Cut(line, " => "); forced {
				if got := strings.Join(ordersOf(runForced(t, e, sql, shape)), "; "); got != want {
					t.Errorf("%s gave %s, want %s", shape, got, want)
				}
			} else {
				sql += line + "\n"
			}
		}
	}
}

// runForced checks that an order gives the query's own rows.
func runForced(t *testing.T, e *engine.Engine, sql, shape string) *record.Run {
	t.Helper()
	free, err := finish(t.Context(), e, engine.Query{SQL: sql, Digest: true})
	if err != nil {
		t.Fatal(err)
	}
	query := engine.Query{SQL: sql, Digest: true, JoinGroups: true, Settings: engine.Settings{JoinOrder: shape}}
	run, err := finish(t.Context(), e, query)
	if err != nil {
		t.Fatalf("%s: %v", shape, err)
	}
	if record.SameRows(free, run) != record.Agree {
		t.Errorf("%s gives other rows", shape)
	}
	return run
}

func TestEveryOrderThatIsOfferedCanBeForced(t *testing.T) {
	e, tried := open(t, "tpch:0.001"), 0
	for _, number := range []int{2, 3, 10, 11, 16, 18, 20, 21} {
		sql, err := tpch.Query(number, 0.001)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := e.Explain(t.Context(), engine.Query{SQL: sql, JoinGroups: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range plan.JoinGroups {
			for _, order := range group.Others {
				if tried++; !slices.Contains(ordersOf(runForced(t, e, sql, order)), order) {
					t.Errorf("Q%d was not joined as %s", number, order)
				}
			}
		}
	}
	if tried < 30 {
		t.Errorf("only %d orders were offered", tried)
	}
}

func TestAForcedOrderHoldsThroughAReplan(t *testing.T) {
	// The planner expects far more of a, and far fewer of c, than there are.
	const sql = `SELECT count(*) FROM range(400000) a(x), range(400000) c(z),
		(SELECT y % 400000 AS i, y // 5 AS j FROM range(2000000) t(y)) b
		WHERE x = i AND z = j AND length(CAST(x AS TEXT)) < 2
		AND z + 1 = 1 + z AND z + 2 = 2 + z AND z + 3 = 3 + z`
	e := open(t)
	plan, err := e.Explain(t.Context(), engine.Query{SQL: sql, JoinGroups: true})
	if err != nil {
		t.Fatal(err)
	}
	free, err := finish(t.Context(), e, engine.Query{SQL: sql, JoinGroups: true})
	if err != nil {
		t.Fatal(err)
	}
	planned := plan.JoinGroups[0].Order
	if free.JoinGroups[0].Order == planned {
		t.Fatalf("no re-plan changed %s", planned)
	}
	if got := runForced(t, e, sql, planned).JoinGroups[0].Order; got != planned {
		t.Errorf("forced as %s, but joined as %s", planned, got)
	}
}

func TestABadOrderIsNotHandedToSQLite(t *testing.T) {
	query := engine.Query{
		SQL:      "SELECT count(*) FROM nation JOIN region ON r_regionkey = n_regionkey",
		Settings: engine.Settings{JoinOrder: "nation part"},
	}
	if _, err := finish(t.Context(), open(t, "tpch-sqlite:0.001"), query); err == nil {
		t.Error("an unknown name was ignored")
	}
}

func TestATimeoutCancelsAQuery(t *testing.T) {
	const endless = "WITH RECURSIVE r(n) AS (SELECT min(r_regionkey) FROM region UNION ALL SELECT n + 1 FROM r) " +
		"SELECT count(*) FROM r"
	local := open(t, "tpch-sqlite:0.001")
	for _, e := range []*engine.Engine{local, local.On(record.EngineSQLite)} {
		for _, limit := range []time.Duration{time.Nanosecond, 100 * time.Millisecond} {
			_, err := finish(t.Context(), e, engine.Query{SQL: endless, Settings: engine.Settings{Timeout: limit}})
			failure, _ := errors.AsType[*engine.Error](err)
			if !errors.Is(err, context.DeadlineExceeded) || failure.Record.Status != record.Cancelled ||
				!strings.HasSuffix(failure.Record.Error.Message, "its timeout of "+limit.String()) {
				t.Errorf("%s gave %v within %s", e.Name(), err, limit)
			}
		}
		quick := engine.Query{SQL: "SELECT 1 FROM region", Settings: engine.Settings{Timeout: time.Hour}}
		if run, err := finish(t.Context(), e, quick); err != nil || run.Status != record.Done || run.Error != nil {
			t.Errorf("%s gave %v for a query that ends in time", e.Name(), err)
		}
	}
}
