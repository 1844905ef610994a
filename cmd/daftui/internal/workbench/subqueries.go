package workbench

import (
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/ui"
)

// Subqueries lists the CTEs and subqueries of a query in either dialect.
func (w *Workbench) Subqueries(sql string) ([]ui.Subquery, error) {
	sql, _, _ = StripExplain(sql)
	statement, err := parse.Query(sql)
	if err != nil {
		var asSQLite error
		if statement, asSQLite = parse.SQLite(sql); asSQLite != nil {
			return nil, err
		}
	}
	var subqueries []ui.Subquery
	for _, q := range statement.Subqueries() {
		subqueries = append(subqueries, ui.Subquery{Name: q.Name, Start: q.Start, End: q.End, SQL: q.SQL})
	}
	return subqueries, nil
}
