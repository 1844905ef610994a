package sqlerr

import "fmt"

// Reason is why only SQLite can answer a query. Run records hold its text, so none may be renamed.
type Reason string

// The reasons for a hand-over.
const (
	// ReasonSyntax is text that SQLite's grammar takes and ours does not.
	ReasonSyntax Reason = "syntax"
	// ReasonConstruct is a clause or an operator whose meaning in SQLite the engine lacks.
	ReasonConstruct Reason = "construct"
	// ReasonFunction is a function whose meaning in SQLite the engine lacks.
	ReasonFunction Reason = "function"
	// ReasonFullText is a MATCH, or another use of a full-text index.
	ReasonFullText Reason = "full_text"
	// ReasonMixedTypes is a column or an expression whose values are not all of one type.
	ReasonMixedTypes Reason = "mixed_types"
	// ReasonOverflow is integer arithmetic that SQLite continues in floating point.
	ReasonOverflow Reason = "overflow"
	// ReasonFewRows is a query for which SQLite reads far fewer rows than the engine.
	ReasonFewRows Reason = "few_rows"
	// ReasonValue is any other value on which the engine would fail or differ.
	ReasonValue Reason = "value"
)

// NeedsSQLite says that the engine cannot give a query the meaning that it has in SQLite.
//
// In the sqlite dialect the binder, a function or a scan may return it at any time, wrapped or not. The engine then
// drops its own work and SQLite runs the query. No row has reached the reader by then.
type NeedsSQLite struct {
	Reason Reason
	// Detail completes "SQLite ran the query, because ...". It goes into the run record, so it may name tables,
	// columns and functions, but no value from the data.
	Detail string
	// Guess, if set, names a value out of JSON whose storage class was guessed wrong.
	// The engine may then try the next class before it hands over.
	Guess string
}

// OnlySQLite makes the error that hands a query over to SQLite.
func OnlySQLite(reason Reason, format string, args ...any) *NeedsSQLite {
	return &NeedsSQLite{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (e *NeedsSQLite) Error() string { return "only SQLite can answer this query, because " + e.Detail }
