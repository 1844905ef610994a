package bind

import "github.com/daftui/daftui/internal/sqlerr"

// The limits that only binding can check. docs/sql.md lists them with those of the parser.
const (
	// maxTables bounds the tables that one FROM clause joins, with commas or with JOIN.
	maxTables = 500
	// maxSubqueries bounds the subqueries in the expressions of one SELECT. Each adds a join.
	maxSubqueries = 500
	// maxCTEs bounds one WITH clause.
	maxCTEs = 2000
	// maxGroupingSets is PostgreSQL's limit too.
	maxGroupingSets = 4096
	// maxPivotColumns bounds the columns that a PIVOT makes. Each tests every row.
	maxPivotColumns = 2000
	// maxWork bounds the nodes of all expressions, where each use of an alias counts the nodes behind it.
	maxWork = 4_000_000
)

func tooLarge(at int) *sqlerr.Error {
	return sqlerr.At(at, "the expression is nested too deeply: its repeated parts grow too large").
		WithHint("compute the inner part in a subquery")
}

func tooManyTables(at int) *sqlerr.Error {
	return sqlerr.At(at, "the query is nested too deeply: FROM has more than %d tables", maxTables)
}

func tooManyCTEs(at int) *sqlerr.Error {
	return sqlerr.At(at, "the query is too large: WITH has more than %d queries", maxCTEs)
}

func tooManyPivotColumns(at int) *sqlerr.Error {
	return sqlerr.At(at, "the query is too large: PIVOT would make more than %d columns", maxPivotColumns).
		WithHint("list the values that you need with IN (...), or use GROUP BY")
}

func tooManySubqueries(at int) *sqlerr.Error {
	return sqlerr.At(at, "the query is too large: one SELECT has more than %d subqueries", maxSubqueries).
		WithHint("compute several values in one subquery in FROM, with FILTER (WHERE ...)")
}
