package record

import "io"

// CheckFormat identifies the JSON document of a Check, which shares Version with a run.
const CheckFormat = "daftui.check"

// Check is a folder of queries, judged against a baseline by figures that do not depend on the clock.
type Check struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Tolerance is the share by which a figure may grow, beyond the growth of its tables.
	Tolerance float64 `json:"tolerance"`
	// Settings lists what is set differently than when the baseline was written.
	Settings []SettingChange `json:"settings"`
	Queries  []CheckedQuery  `json:"queries"`
}

// Outcome says how a query stands to its baseline.
type Outcome string

// A new query is not in the baseline, and one that is gone is only there. Neither is judged.
const (
	OutcomeSame   Outcome = "same"
	OutcomeBetter Outcome = "better"
	OutcomeWorse  Outcome = "worse"
	OutcomeFailed Outcome = "failed"
	OutcomeNew    Outcome = "new"
	OutcomeGone   Outcome = "gone"
)

// CheckedQuery is one file of the folder.
type CheckedQuery struct {
	// Name is the file's path in the folder, and File its path as the user would open it.
	Name    string  `json:"name"`
	File    string  `json:"file"`
	Outcome Outcome `json:"outcome"`
	// Before is nil for a new query, and After for one that failed or is gone.
	Before *Work `json:"before"`
	After  *Work `json:"after"`
	// Problems say what got worse, or why the query failed.
	Problems []Problem `json:"problems"`
}

// Work is what a query does, in figures that are the same in every run.
type Work struct {
	RowsRead  *int64 `json:"rows_read"`
	BytesRead *int64 `json:"bytes_read"`
	// FilesRead leaves out the files that were pruned.
	FilesRead *int64 `json:"files_read"`
	// JoinRows adds up, over all joins, the pairs of rows that each tested or the rows that it gave, whichever is more.
	JoinRows     *int64 `json:"join_rows"`
	SpilledBytes *int64 `json:"spilled_bytes"`
	// PagesRead is set where SQLite ran the query.
	PagesRead *int64 `json:"pages_read"`
}

// The kinds of Problem, beside the JSON names of the figures of Work.
const (
	ProblemFinding = "finding"
	ProblemEngine  = "engine"
	ProblemError   = "error"
)

// Problem is one way in which a query got worse.
type Problem struct {
	Kind string `json:"kind"`
	// Line is nil where no one line is at fault.
	Line *int `json:"line"`
	// Message and Advice are for people. Advice may be empty.
	Message string `json:"message"`
	Advice  string `json:"advice"`
}

// Count says how many queries had an outcome.
func (c *Check) Count(outcome Outcome) (count int) {
	for _, query := range c.Queries {
		if query.Outcome == outcome {
			count++
		}
	}
	return count
}

// Write encodes the check as JSON.
func (c *Check) Write(w io.Writer) error {
	own := deepCopy(c)
	own.Format, own.Version = CheckFormat, Version
	neverNull(&own.Settings)
	neverNull(&own.Queries)
	for i := range own.Queries {
		neverNull(&own.Queries[i].Problems)
	}
	return writeJSON(w, own, false)
}
