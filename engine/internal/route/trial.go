package route

import (
	"context"
	"sync/atomic"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/sqlerr"
)

// trialRows is how many rows the local engine reads before SQLite gets a trial. Fewer take only milliseconds.
const trialRows = 50_000

// trial gives a query's OnRowsRead, which hands it over if SQLite needs only a few look-ups for it.
//
// SQLite's nested loops can search an index anew for each row, and stop at a LIMIT. The local engine finishes one input
// of a join or a subquery first, and may read a large table for that. SQLite's plan does not tell how soon its loops
// end, so it is run for a bounded number of steps. Steps are counted and not timed, so that load changes nothing.
func (b *Backend) trial(ctx context.Context, q backend.Query) func(rows int) error {
	if len(q.TextColumns) > 0 || q.JoinOrder != "" { // SQLite would ignore them.
		return nil
	}
	var read atomic.Int64
	return func(rows int) error {
		total := read.Add(int64(rows))
		if crossed := total >= trialRows && total-int64(rows) < trialRows; !crossed || !b.SQLite.EndsSoon(ctx, q) {
			return nil
		}
		return sqlerr.OnlySQLite(sqlerr.ReasonFewRows, "it reads few rows in SQLite, and many on the local engine")
	}
}
