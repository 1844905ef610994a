package syntax

// These tables take their columns from another table's columns or rows. Where one is written as a statement, such as
// DESCRIBE t, the tree has SELECT * FROM it.

// Describe is DESCRIBE query.
type Describe struct {
	Place
	Query *Query
}

// Summarize is SUMMARIZE query.
type Summarize struct {
	Place
	Query *Query
}

// ShowTables is SHOW TABLES.
type ShowTables struct{ Place }

// Pivot is PIVOT source ON keys USING aggregates GROUP BY columns,
// or source PIVOT (aggregates FOR keys GROUP BY columns).
type Pivot struct {
	Place
	Source     Table
	Keys       []*PivotKey
	Aggregates []*Item
	GroupBy    []*Item
	Alias      Alias
}

// PivotKey is values [IN (entries)] or value IN (query). With neither, the source's rows give the entries.
type PivotKey struct {
	Place
	Values  []Expr
	Entries []*PivotEntry
	Query   *Query
}

// PivotEntry is value [AS name], or (values) [AS name]. In an Unpivot its only value may be a *Star.
type PivotEntry struct {
	Place
	Values []Expr
	Name   string
	// Selects says that the value stands in COLUMNS(...), and so chooses any number of columns.
	Selects bool
}

// Unpivot is UNPIVOT source ON entries INTO NAME name VALUE values,
// or source UNPIVOT [INCLUDE NULLS] (values FOR name IN (entries)).
type Unpivot struct {
	Place
	Source       Table
	Entries      []*PivotEntry
	Name         string
	Values       []string
	IncludeNulls bool
	Alias        Alias
}

func (*Describe) table()   {}
func (*Summarize) table()  {}
func (*ShowTables) table() {}
func (*Pivot) table()      {}
func (*Unpivot) table()    {}

// SelectAll is SELECT * FROM table.
func SelectAll(table Table) *Query {
	place := table.Span()
	items := []*Item{{Place: place, Value: &Star{Place: place}}}
	return &Query{Place: place, Body: &Select{Place: place, Items: items, From: []Table{table}}}
}
