package tpch

import (
	"database/sql"
	"strings"
	"testing"
)

func TestSkewedDataHasHotKeysAndWholeReferences(t *testing.T) {
	folder := generate(t, Options{Scale: 0.003, Format: FormatSQLite, Skew: true})
	db, err := sql.Open("sqlite3", dataPath(folder, FormatSQLite))
	must(t, err)
	defer func() { must(t, db.Close()) }()
	for query, want := range map[string]int{
		"SELECT round(20 * avg(o_custkey IN (1, 4, 7, 10, 13))) FROM orders":                                5,
		"SELECT round(20 * avg(l_orderkey <= 5)) FROM lineitem":                                             4,
		"SELECT round(10 * avg(l_partkey <= 20)) FROM lineitem":                                             3,
		"SELECT round(5 * avg(c_nationkey IN (2, 6, 7, 18, 20))) FROM customer":                             4,
		"SELECT count(*) FROM part WHERE p_name LIKE 'green % % % % %' AND p_container = 'MED BOX'":         20,
		"SELECT count(*) FROM lineitem WHERE l_orderkey NOT IN (SELECT o_orderkey FROM orders)":             0,
		"SELECT count(*) FROM (SELECT l_partkey, l_suppkey FROM lineitem EXCEPT " + partsuppKeys + ") AS x": 0,
	} {
		var got int
		if must(t, db.QueryRow(query).Scan(&got)); got != want {
			t.Errorf("%s gives %d, want %d", query, got, want)
		}
	}
}

const partsuppKeys = "SELECT ps_partkey, ps_suppkey FROM partsupp"

func TestSkewedDataIsCachedApart(t *testing.T) {
	useEmptyCache(t)
	plain, err := Cached(t.Context(), 0.001, FormatParquet, nil)
	must(t, err)
	skewed, err := CachedSkewed(t.Context(), 0.001, nil)
	must(t, err)
	if contents(t, plain)["orders.parquet"] == contents(t, skewed)["orders.parquet"] {
		t.Error("the skewed orders are the standard ones")
	}
	if _, err := CachedSkewed(t.Context(), 201, nil); err == nil || !strings.Contains(err.Error(), "0.001 to 200") {
		t.Errorf("scale 201 gives %v", err)
	}
}
