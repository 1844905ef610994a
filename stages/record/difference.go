package record

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

// Difference says which rows of two results differ. Only its Examples hold values from the rows.
type Difference struct {
	// Key has the columns by which rows were matched. It is empty where each side has one row, and where no columns
	// tell the rows apart. Whole rows are then matched, and each copy of a row counts.
	Key             []string `json:"key"`
	OnlyInBaseline  int64    `json:"only_in_baseline"`
	OnlyInCandidate int64    `json:"only_in_candidate"`
	// Matched counts the pairs of rows, and Changed those pairs in which a column differs.
	Matched int64 `json:"matched"`
	Changed int64 `json:"changed"`
	// Columns lists only those that differ in some pair.
	Columns []ColumnDifference `json:"columns"`
	// Schema lists the columns that one side lacks, or has with another type or in another place.
	Schema []ColumnChange `json:"schema,omitempty"`
	// Examples are there only if they were asked for.
	Examples []RowExample `json:"examples,omitempty"`
	// Error says why the rows could not be matched. The counts then mean nothing.
	Error string `json:"error,omitempty"`
}

// ColumnDifference is a column, and the number of matched rows in which it differs.
type ColumnDifference struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
}

// ColumnChange is a column of two results. A side that lacks it has nil.
type ColumnChange struct {
	Baseline  *Column `json:"baseline"`
	Candidate *Column `json:"candidate"`
	// Moved says that the column has another place among those that both sides have.
	Moved bool `json:"moved,omitempty"`
}

// RowExample is a row that differs. Its Kind is ChangeRemoved, ChangeAdded or ChangeChanged.
type RowExample struct {
	Kind string `json:"kind"`
	// Row is the whole of a row that one side lacks, and the key of one that changed.
	Row []NamedValue `json:"row"`
	// Changes has the columns that differ.
	Changes []ValueChange `json:"changes,omitempty"`
}

// NamedValue is a column's value as text, or nil for NULL. A long one is cut.
type NamedValue struct {
	Column string  `json:"column"`
	Value  *string `json:"value"`
}

// ValueChange is a column's value on each side.
type ValueChange struct {
	Column    string  `json:"column"`
	Baseline  *string `json:"baseline"`
	Candidate *string `json:"candidate"`
}

// SameValues reports that all rows were matched, with equal values in the columns that both sides have.
func (d *Difference) SameValues() bool {
	return d.Error == "" && d.OnlyInBaseline+d.OnlyInCandidate+d.Changed == 0
}

// WithoutValues gives the comparison without its examples of rows.
func (c *Comparison) WithoutValues() *Comparison {
	own := *c
	if c.Difference != nil {
		own.Difference = Known(*c.Difference)
		own.Difference.Examples = nil
	}
	return &own
}

// DifferenceInWords gives a short sentence for each way in which the rows differ. None holds a value from them.
func (c *Comparison) DifferenceInWords() (sentences []string) {
	d := c.Difference
	if d == nil {
		return nil
	}
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	for _, change := range d.Schema {
		switch a, b := change.Baseline, change.Candidate; {
		case b == nil:
			say("The column %s is only in %s.", a.Name, c.Baseline.Name)
		case a == nil:
			say("The column %s is only in %s.", b.Name, c.Candidate.Name)
		case a.Type != b.Type:
			say("The column %s is %s in %s, and %s in %s.", a.Name, a.Type, c.Baseline.Name, b.Type, c.Candidate.Name)
		default:
			say("The column %s is in another place.", a.Name)
		}
	}
	switch {
	case d.Error != "":
		say("The rows could not be matched: %s.", d.Error)
		return sentences
	case d.SameValues() && len(d.Schema) > 0:
		say("Otherwise the values are equal.")
		return sentences
	case d.SameValues():
		say("When both were run again to match their rows, the values were equal.")
		return sentences
	case len(d.Key) > 0:
		say("Matched by %s: %s, of which %s changed.",
			strings.Join(d.Key, ", "), figure.Plural(d.Matched, "row"), figure.Exact(d.Changed))
	case d.Changed == 0 && d.Matched+min(d.OnlyInBaseline, d.OnlyInCandidate) > 0:
		say("No key matches the rows, so whole rows were compared: %s in both.", figure.Plural(d.Matched, "row"))
	}
	if d.OnlyInBaseline > 0 {
		say("Only in %s: %s.", c.Baseline.Name, figure.Plural(d.OnlyInBaseline, "row"))
	}
	if d.OnlyInCandidate > 0 {
		say("Only in %s: %s.", c.Candidate.Name, figure.Plural(d.OnlyInCandidate, "row"))
	}
	for _, column := range d.Columns {
		say("%s differs in %s.", column.Name, figure.Plural(column.Rows, "row"))
	}
	return sentences
}

// String gives the example on one line: "status = paid: revenue 12.5 → 10".
func (e RowExample) String() string {
	spell := func(value *string) string {
		switch {
		case value == nil:
			return "NULL"
		case *value == "" || *value == "NULL" || strings.TrimSpace(*value) != *value:
			return "'" + *value + "'"
		}
		return *value
	}
	var row, changes []string
	for _, cell := range e.Row {
		row = append(row, cell.Column+" = "+spell(cell.Value))
	}
	for _, change := range e.Changes {
		changes = append(changes, change.Column+" "+spell(change.Baseline)+" → "+spell(change.Candidate))
	}
	if len(row) > 0 && len(changes) > 0 {
		return strings.Join(row, ", ") + ": " + strings.Join(changes, ", ")
	}
	return strings.Join(append(row, changes...), ", ")
}
