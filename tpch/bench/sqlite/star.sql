-- A star join
SELECT p_mfgr, n_name, sum(l_extendedprice) AS price
FROM lineitem
JOIN part ON p_partkey = l_partkey
JOIN supplier ON s_suppkey = l_suppkey
JOIN nation ON n_nationkey = s_nationkey
WHERE p_size <= 25
GROUP BY p_mfgr, n_name
ORDER BY p_mfgr, n_name
