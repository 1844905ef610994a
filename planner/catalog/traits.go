package catalog

// Traits is what the planner knows about how a table is read. The zero value describes a file of columns.
type Traits struct {
	// RowCost is set for a table that is stored by rows, and is paid for every row whatever is read of it.
	// ValueCost is for each value that is then tested or handed over. Both are nanoseconds of one core's time.
	RowCost, ValueCost float64
	// SearchCost is paid in place of RowCost for each row that an index finds.
	SearchCost float64
	// Indexes has the primary key first.
	Indexes []Index
}

// Index is an index of a table, or its primary key.
type Index struct {
	// Name is what a scan that uses the index calls it.
	Name            string
	Keys            []IndexKey
	Primary, Unique bool
	// Where is the condition of a partial index, as it was declared.
	Where string
}

// IndexKey is one of the values by which an index is sorted.
type IndexKey struct {
	// Field is -1 for an expression.
	Field int
	// SQL is the column or the expression, with its collation and direction unless they are the default.
	SQL string
	// Collation is in lower case.
	Collation  string
	Descending bool
}

// TraitsOf gives a table's traits. A table that differs from the zero value has a method Traits.
func TraitsOf(table Table) Traits {
	if with, has := table.(interface{ Traits() Traits }); has {
		return with.Traits()
	}
	return Traits{}
}

// StoresRows reports whether reading one column costs nearly as much as reading all.
func (t Traits) StoresRows() bool { return t.RowCost > 0 }

// Searches reports whether an index finds rows by the value of a field alone.
func (t Traits) Searches(field int) bool {
	for _, index := range t.Indexes {
		if index.Keys[0].Field == field && index.Where == "" {
			return true
		}
	}
	return false
}

// Versioned is a table that has a log. Version names the state that is read, or is empty.
type Versioned interface{ Version() string }
