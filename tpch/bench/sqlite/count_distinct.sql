-- Count distinct values
SELECT count(DISTINCT l_partkey) AS parts, count(DISTINCT l_shipdate) AS days FROM lineitem
