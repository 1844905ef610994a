package bind_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/planner/bind"
)

// A query with a few words lost, repeated or out of place gets a plan, or an error that lies within its text.
func TestGarbledQueries(t *testing.T) {
	queries := []string{
		"WITH w AS ( FROM t SELECT a ) FROM w SEMI JOIN t USING ( a ) SELECT DISTINCT a year QUALIFY " +
			"rank ( ) OVER ( ) = 1 LIMIT 1 , 2",
		"SELECT * EXCLUDE ( b ) REPLACE ( a + 1 AS a ) RENAME ( c AS 'd' ) FROM t WHERE c NOT GLOB 'x' " +
			"AND a IN ( ) AND b NOT NULL",
		"SELECT lag ( a IGNORE NULLS ) OVER ( ORDER BY c COLLATE NOCASE ) , first ( a ORDER BY b ) " +
			"FILTER ( a IS 1 ) FROM t GROUP BY a , c",
		"SELECT count ( DISTINCT ( a , c ) ) , now ( ) + INTERVAL ( 2 ) DAY FROM t , unnest ( " +
			"string_to_array ( c , ',' ) ) n , unnest ( ARRAY[ a ] ) m",
		"SELECT make_interval ( days => a ) , strftime ( '%s' , c ) - 1 , c ->> 0 FROM t UNION FROM t " +
			"SELECT NULL , t.a , c ORDER BY t.a",
		"WITH RECURSIVE r ( n ) AS ( VALUES ( '1' ) UNION ALL SELECT max ( a ) FROM r , t LIMIT 3 ) " +
			"SELECT generate_series ( 1 , n ) FROM r",
	}
	tables := catalogtest.New(catalogtest.NewTable("t", "a INTEGER, b BIGINT, c TEXT"))
	vocabulary, r := strings.Fields(strings.Join(queries, " ")), rand.New(rand.NewPCG(1, 2))
	for i := range 6000 {
		words := strings.Fields(queries[i%len(queries)])
		for range r.IntN(3) * min(i/len(queries), 1) {
			at := r.IntN(len(words))
			end, other := min(at+r.IntN(4), len(words)), vocabulary[r.IntN(len(vocabulary)):][:r.IntN(2)]
			words = slices.Replace(words, at, end, other...)
		}
		sql := strings.Join(words, " ")
		var fault *sqlerr.Error
		_, err := bind.Query(t.Context(), sql, tables)
		if err != nil && (i < len(queries) || !errors.As(err, &fault) ||
			fault.Offset+fault.Length > len(sql) || strings.Contains(err.Error(), "\x01")) {
			t.Fatalf("%s\n%q", sql, err)
		}
	}
}
