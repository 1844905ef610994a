package catalog

import "context"

// Affinity is the storage class that SQLite prefers for a column. It decides how a comparison converts its operands.
type Affinity uint8

// The affinities.
const (
	// AffinityNone is that of a computed column, and of every column that is not SQLite's.
	AffinityNone Affinity = iota
	AffinityBlob
	AffinityText
	AffinityNumeric
	AffinityInteger
	AffinityReal
)

// IsNumeric reports whether the affinity turns text that looks like a number into one.
func (a Affinity) IsNumeric() bool { return a >= AffinityNumeric }

// Reading says how a query reads a table whose values have types of their own, as SQLite's do.
type Reading struct {
	// AsStored asks for the values as they are stored: each field is BIGINT, DOUBLE, TEXT or BLOB, whatever its
	// declaration says. The type is chosen from a sample. A scan that meets a value of another storage class
	// returns a *sqlerr.NeedsSQLite.
	AsStored bool
	// Uses reports whether the query may read the column of a name. It is nil if it may read all.
	// No work is spent on the type of any other column, which must not be scanned.
	Uses func(name string) bool
}

// Untyped is implemented by a Table whose fields get their types only once it is known how they are read.
type Untyped interface {
	// Typed gives the table to plan and scan. Equal readings give the same table.
	Typed(ctx context.Context, reading Reading) (Table, error)
}

// Typed gives a table from a Catalog the types with which a query reads it.
func Typed(ctx context.Context, table Table, reading Reading) (Table, error) {
	if untyped, is := table.(Untyped); is {
		return untyped.Typed(ctx, reading)
	}
	return table, nil
}
