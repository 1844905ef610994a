-- Four tables, grouped by two text columns of the dimensions
SELECT p_type, n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
FROM lineitem
JOIN part ON p_partkey = l_partkey
JOIN supplier ON s_suppkey = l_suppkey
JOIN nation ON n_nationkey = s_nationkey
GROUP BY p_type, n_name
ORDER BY revenue DESC, p_type, n_name
LIMIT 20
