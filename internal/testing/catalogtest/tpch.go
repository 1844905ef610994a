package catalogtest

import "github.com/daftui/daftui/planner/catalog"

// tpchColumn is a column and what the metadata of a Parquet file tells of it.
// The number of distinct values is known only where they fit a dictionary.
type tpchColumn struct {
	name, sqlType string
	min, max      any
	distinct      float64
	width         float64
	sorted        bool
}

// TPCH is the eight TPC-H tables without rows, claiming the sizes and
// statistics that they have at a scale factor.
func TPCH(scale float64) *Catalog {
	count := func(atOne float64) int64 { return int64(atOne * scale) }
	parts, suppliers, customers, orders := count(200_000), count(10_000), count(150_000), count(1_500_000)
	key := func(name string, most int64, sorted bool) tpchColumn {
		return tpchColumn{name: name, sqlType: "BIGINT", min: 1, max: most, sorted: sorted}
	}
	ranged := func(name, sqlType string, least, most any, distinct float64) tpchColumn {
		return tpchColumn{name: name, sqlType: sqlType, min: least, max: most, distinct: distinct}
	}
	text := func(name string, distinct, width float64) tpchColumn {
		return tpchColumn{name: name, sqlType: "TEXT", distinct: distinct, width: width}
	}
	nation := func(name string) tpchColumn { return ranged(name, "INTEGER", 0, 24, 25) }
	const money = "DECIMAL(15,2)"
	return New(
		tpchTable("region", 5, ranged("r_regionkey", "INTEGER", 0, 4, 5), text("r_name", 5, 7),
			text("r_comment", 5, 66)),
		tpchTable("nation", 25, nation("n_nationkey"), text("n_name", 25, 7), ranged("n_regionkey", "INTEGER", 0, 4, 5),
			text("n_comment", 25, 74)),
		tpchTable("part", parts, key("p_partkey", parts, true), text("p_name", 0, 33), text("p_mfgr", 5, 14),
			text("p_brand", 25, 8),
			text("p_type", 150, 21), ranged("p_size", "INTEGER", 1, 50, 50), text("p_container", 40, 8),
			ranged("p_retailprice", money, 901, 2099, 0), text("p_comment", 0, 14)),
		tpchTable("supplier", suppliers, key("s_suppkey", suppliers, true), text("s_name", 0, 18),
			text("s_address", 0, 25),
			nation("s_nationkey"), text("s_phone", 0, 15), ranged("s_acctbal", money, -999.99, 9999.99, 0),
			text("s_comment", 0, 63)),
		tpchTable("partsupp", 4*parts, key("ps_partkey", parts, true), key("ps_suppkey", suppliers, false),
			ranged("ps_availqty", "INTEGER", 1, 9999, 9999), ranged("ps_supplycost", money, 1, 1000, 0),
			text("ps_comment", 0, 124)),
		tpchTable("customer", customers, key("c_custkey", customers, true), text("c_name", 0, 18),
			text("c_address", 0, 25),
			nation("c_nationkey"), text("c_phone", 0, 15), ranged("c_acctbal", money, -999.99, 9999.99, 0),
			text("c_mktsegment", 5, 9), text("c_comment", 0, 73)),
		tpchTable("orders", orders, key("o_orderkey", 4*orders, true), key("o_custkey", customers, false),
			text("o_orderstatus", 3, 1),
			ranged("o_totalprice", money, 857.71, 555285.16, 0),
			ranged("o_orderdate", "DATE", "1992-01-01", "1998-08-02", 2406),
			text("o_orderpriority", 5, 8), text("o_clerk", 1000*max(scale, 1), 15),
			ranged("o_shippriority", "INTEGER", 0, 0, 1), text("o_comment", 0, 49)),
		tpchTable("lineitem", count(6_001_215), key("l_orderkey", 4*orders, true), key("l_partkey", parts, false),
			key("l_suppkey", suppliers, false),
			ranged("l_linenumber", "INTEGER", 1, 7, 7), ranged("l_quantity", money, 1, 50, 50),
			ranged("l_extendedprice", money, 901, 104949.5, 0),
			ranged("l_discount", money, 0, 0.1, 11), ranged("l_tax", money, 0, 0.08, 9), text("l_returnflag", 3, 1),
			text("l_linestatus", 2, 1),
			ranged("l_shipdate", "DATE", "1992-01-02", "1998-12-01", 2526),
			ranged("l_commitdate", "DATE", "1992-01-31", "1998-10-31", 2466),
			ranged("l_receiptdate", "DATE", "1992-01-04", "1998-12-31", 2554), text("l_shipinstruct", 4, 12),
			text("l_shipmode", 7, 4), text("l_comment", 0, 27)),
	)
}

func tpchTable(name string, rows int64, columns ...tpchColumn) *Table {
	fields := make([]catalog.Field, len(columns))
	for i, column := range columns {
		fields[i] = catalog.Field{Name: column.name, Type: typeNamed(column.sqlType)}
	}
	table := NewTableOf(name, fields).SetRows(rows, true)
	for i, column := range columns {
		statistics := catalog.Statistics{NoNulls: true, Distinct: column.distinct, Width: column.width,
			Sorted: column.sorted}
		if column.min != nil {
			least, most := valueOf(fields[i].Type, column.min), valueOf(fields[i].Type, column.max)
			statistics.Min, statistics.Max = &least, &most
		}
		table.statistics[i] = statistics
	}
	return table
}
