package workbench

import (
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/ui"
)

// Parts lists the CTEs and subqueries of a query in either dialect.
func (w *Workbench) Parts(sql string) ([]ui.Part, error) {
	sql, _, _ = StripExplain(sql)
	statement, err := parse.Query(sql)
	if err != nil {
		var asSQLite error
		if statement, asSQLite = parse.SQLite(sql); asSQLite != nil {
			return nil, err
		}
	}
	var parts []ui.Part
	for _, part := range statement.Parts() {
		parts = append(parts, ui.Part{Name: part.Name, Start: part.Start, End: part.End, SQL: part.SQL})
	}
	return parts, nil
}
