package ui

import "github.com/daftui/daftui/stages/record"

// TuneScope says which changes a tuning tries. Its zero value is all.
type TuneScope struct {
	// Kinds are kinds of experiment. Table, if set, is the only one whose data or conditions are changed.
	Kinds []string
	Table string
}

// Tuning is a tuning as far as it has come.
type Tuning struct {
	*record.Tuning
	// Trying is the change that is being tried, of Planned in all. Both are zero at the end.
	Trying  string
	Planned int
	// Inputs has what each experiment ran on, by its change. Those of the query as it is have no name.
	Inputs map[string]Inputs
}

// Inputs are source arguments, and the SQL that reads them.
type Inputs struct {
	Sources []string
	SQL     string
}

// Progress gives the share of the changes that are done, or that of the budget if it is larger.
func (t Tuning) Progress() (done, total int64) {
	const steps = 1000
	tried := float64(len(t.Experiments)+len(t.Untried)) / float64(t.Planned+1)
	return int64(steps * min(max(tried, t.Seconds/t.BudgetSeconds), 1)), steps
}
