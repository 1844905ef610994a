package dialect

// Loop is one of the nested loops in SQLite's own plan for a query. The loops decide the order of its rows.
type Loop struct {
	// Table is the alias of the table, or else its name.
	Table string
	// Select is the same for the loops of one SELECT, and 0 for the outermost. Its first loop has the Depth 0.
	Select, Depth int
	// Index is the one through which the rows are read. It is empty for the table itself.
	Index string
	// Fixed is the number of the index's first keys for which one value is looked up.
	Fixed int
	// Irregular says that no index of the table has the order of the rows: SQLite builds one, or uses several.
	Irregular bool
	// SortsGroups and SortsRows say that the SELECT sorts for its GROUP BY, and for all keys of its ORDER BY.
	SortsGroups, SortsRows bool
}

// Following gives the dialect for one query, which SQLite would run as these loops.
func (d *Dialect) Following(loops []Loop) *Dialect {
	own := *d
	own.Loops = loops
	return &own
}
