package function_test

import (
	"database/sql"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/dialect"
)

// In these, each # is another expression. They have " ; " between them.
const (
	nestedLeaves = `a ; a ; b ; b ; c ; d ; 0 ; 2 ; -3 ; 2.0 ; 0.5 ; '7' ; '1.5x' ; 'ab' ; NULL ; ` +
		`json_extract(e, '$.v') ; json_extract(e, '$.v') ; (e ->> 'v') ; (e -> 'v') ; julianday(f) ; strftime('%m', f)`
	nestedCalls = `(# + #) ; (# - #) ; (# * #) ; (# / #) ; (# % #) ; (- #) ; (# & #) ; (# << 2) ; (# || #) ; ` +
		`(# < #) ; (# = #) ; (# LIKE #) ; (# GLOB '*1*') ; like('1%', #) ; (NOT #) ; ` +
		`CAST(# AS INTEGER) ; CAST(# AS REAL) ; CAST(# AS TEXT) ; CAST(# AS NUMERIC) ; typeof(#) ; ` +
		`coalesce(#, #) ; iif(#, #, #) ; nullif(#, #) ; min(#, #) ; max(#, #) ; ` +
		`abs(#) ; round(#) ; round(#, 1) ; sign(#) ; length(#) ; upper(#) ; substr(#, #) ; substr('abcdef', #, #) ; ` +
		`instr(#, #) ; replace(#, #, #) ; trim(#, #) ; concat(#, #) ; hex(#) ; quote(#) ; ` +
		`printf('%s %d %.2f', #, #, #) ; date(#, 'unixepoch') ; datetime(f, # || ' days') ; julianday(#) ; ` +
		`json_array(#, #) ; json_object('k', #) ; json_quote(#) ; json_valid(#) ; ('[4, 5.5, "x"]' ->> #)`
)

func nestedExpression(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(6) == 0 {
		return oneOf(r, strings.Split(nestedLeaves, " ; ")...)
	}
	sql := oneOf(r, strings.Split(nestedCalls, " ; ")...)
	for range strings.Count(sql, "#") {
		sql = strings.Replace(sql, "#", nestedExpression(r, depth-1), 1)
	}
	return sql
}

// The binder converts arguments, and follows the values whose storage class differs from row to row.
func TestNestedCallsAgainstSQLite(t *testing.T) {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	columns := []class{
		between(-20, 20), reals(func(r *rand.Rand) float64 { return float64(r.IntN(40)-20) / 4 }),
		texts(filled("|12|-3|2.50|1e2|3.0| 4|5 kg|x")), texts(spelt(3, "a|B|1|%")),
		texts(filled(`{"v":`, `47|9|2.0|-1.5|1e2|"47"|"x"|true|null|[1]`, "}")),
		texts(filled("2024-01-31|2023-06-15 12:30:00|never")),
	}
	r, answered, all := rand.New(rand.NewPCG(*sqliteSeed, 0)), 0, *sqliteBatches*50
	for range all {
		expression := nestedExpression(r, 1+r.IntN(3))
		var row []types.Value
		var columnTypes []types.Type
		var params []any
		for _, column := range columns {
			v := column.draw(r)
			row, columnTypes, params = append(row, v), append(columnTypes, v.Type), append(params, asDriverValue(v))
		}
		results, err := evaluateIn(dialect.SQLite, expression, columnTypes, row)
		if _, handsOver := errors.AsType[*sqlerr.NeedsSQLite](err); handsOver {
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		var want any
		query := "SELECT " + expression + " FROM (SELECT ? a, ? b, ? c, ? d, ? e, ? f)"
		if err := db.QueryRow(query, params...).Scan(&want); err != nil {
			continue // The fault may lie in a part that we had no need to compute.
		}
		got := asDriverValue(results[0])
		if n, isInteger := want.(int64); isInteger && got == float64(n) {
			got = n // A DOUBLE may stand for integers and reals.
		}
		if answered++; showDriverValue(got) != showDriverValue(want) && (got != 0.0 || want != 0.0) {
			t.Errorf("%s with %v\n got %s\nwant %s", expression, params, showDriverValue(got), showDriverValue(want))
		}
	}
	if answered < all/2 {
		t.Errorf("%d of %d expressions were answered, and the rest handed over", answered, all)
	}
}
