package joincheck

import (
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/stages"
)

// maxFound bounds each list in a record.
const maxFound = 100

// Counts is what was measured of an operator.
type Counts struct {
	Rows int64
	// These are for a join that gives pairs.
	Pairs, ProbeMatched, BuildMatched int64
	// Unnested is the number of input rows of an unnest that gave at least one row.
	Unnested int64
	// Moved says that a join changed places with others while it ran. Taken and Given are then its rows in and out.
	Moved        bool
	Taken, Given int64
}

// Repeats reports whether a join put a row of either side in several pairs, or an unnest gave a row several times.
// If none did, there is nothing to find.
func (c Counts) Repeats() bool {
	return c.Pairs > min(c.ProbeMatched, c.BuildMatched) || c.Unnested > 0 && c.Rows > c.Unnested
}

// Checker examines one run.
type Checker struct {
	*lineage
	ran     []*stages.Stage
	counts  func(id int) Counts
	origins *origin.Table
}

// New takes the stages in the order in which they ran, and a function that gives an operator's figures by its id.
func New(ran []*stages.Stage, counts func(id int) Counts, origins *origin.Table) *Checker {
	return &Checker{lineage: newLineage(ran), ran: ran, counts: counts, origins: origins}
}
