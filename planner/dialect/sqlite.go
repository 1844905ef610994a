package dialect

import (
	"errors"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/parse"
)

// SQLite is SQLite's meaning. Where the engine cannot give it, binding or running fails with a *sqlerr.NeedsSQLite.
var SQLite = sqlite(false)

// SQLiteIfMeant is SQLite for a query whose dialect nobody has named. Binding may fail with ErrNotMeant.
var SQLiteIfMeant = sqlite(true)

// ErrNotMeant says that a query casts to a date or subtracts dates. SQLite would give only their years,
// so the query was written for another database.
var ErrNotMeant = errors.New("the query was not written for SQLite")

func sqlite(tentative bool) *Dialect {
	return &Dialect{
		Name:           "sqlite",
		Parse:          parse.SQLite,
		Tentative:      tentative,
		StorageClasses: true,
		Collations:     map[string]string{"binary": Binary, "nocase": "nocase", "rtrim": "rtrim"},
		Functions:      function.SQLite,

		QuotedStrings:    true,
		NamesByText:      true,
		LateAliases:      true,
		SortsUnionByItem: true,
		CTEsSeeLater:     true,
		UsingInPlace:     true,
		OnActsAsWhere:    true,

		KeepsRowOrder:    true,
		BareColumns:      true,
		ScalarTakesFirst: true,
		NegativeLimits:   true,
	}
}

// Retry gives the dialect in which to run a query again, if it failed only on a wrong guess, and else nil.
func (d *Dialect) Retry(failure error) *Dialect {
	need, handsOver := errors.AsType[*sqlerr.NeedsSQLite](failure)
	functions, guesses := d.Functions.(function.SQLiteFunctions)
	if !handsOver || !guesses {
		return nil
	}
	functions, worthwhile := functions.After(need.Guess)
	if !worthwhile {
		return nil
	}
	next := *d
	next.Functions = functions
	return &next
}
